//! Other tools' files, with a module for each format that holds its reader and any writer. Readers that need further
//! crates are a feature.

mod bitmap;
mod budget;
mod conventions;
mod detour;
mod export;
mod faces;
#[cfg(feature = "formats")]
mod fbx;
mod format;
mod gltf;
mod godot;
#[cfg(feature = "formats")]
mod greys;
#[cfg(feature = "formats")]
mod heightmap;
#[cfg(feature = "formats")]
mod images;
mod level;
mod loose_links;
mod marks;
mod moving_ai;
mod names;
#[cfg(feature = "app")]
mod nav2;
mod obj;
#[cfg(feature = "app")]
mod paint;
#[cfg(feature = "app")]
mod palette;
#[cfg(feature = "formats")]
mod ply;
mod polyanya;
#[cfg(feature = "formats")]
mod ros;
#[cfg(feature = "formats")]
mod svg;
#[cfg(all(test, feature = "formats"))]
mod tests;
#[cfg(feature = "formats")]
mod tiled;
#[cfg(feature = "formats")]
mod xml;

pub use export::{MeshFormat, Written, mirrored, write_mesh};
pub use format::{EXTENSIONS, Format};
pub use level::{parse_level, read_level};
pub use marks::{Markable, set_included};
pub use names::{check_names, forget_stray_names};
#[cfg(feature = "app")]
pub use {
    export::Export,
    images::{MAX_PIXELS, read as read_image},
    nav2::{Mask, map_of as ros_map_of},
    palette::Palette,
    svg::parse_tree as parse_svg,
    xml::escaped as escaped_for_xml,
};
