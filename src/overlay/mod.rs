//! Turns bakes, routes and findings into fills, lines and labels, each tagged with its meaning. The window draws
//! them, and `picture` writes the same as SVG or PNG.

mod backdrop;
mod cache;
mod crowd;
mod depth;
mod figure;
mod findings;
mod ground_image;
mod layer;
mod level;
mod live;
mod markup;
mod pane;
mod picture;
mod prisms;
mod replay;
mod route;
mod sheet;
mod shown;
mod stages;
mod style;
mod terrain;
mod tile_layers;
mod viewport;

pub use cache::TileLayerCache;
pub use crowd::{STATES, agents_figure, paths_figure, state_number};
pub use depth::{CEILING_RISE, Depth, FLATTEST_VIEW, light};
pub use figure::{Figure, GroundImage, Label, LabelKind};
pub use findings::{diff_figure, doors_figure, explanation_figure, reach_figure, whole_layer};
pub use ground_image::source_figure;
pub use layer::{Layer, Layers};
pub use level::{cut_figure, level_figure, part_figure};
pub use live::LiveDrawing;
pub use pane::Pane;
pub use picture::{FONT, Picture, caption_height, check_picture_path, rasterize};
pub use prisms::drawn_heights;
pub use replay::{frame_figure, key_of_replay};
pub use route::{Search, ends_figure};
pub use sheet::Sheet;
pub use shown::Shown;
pub use stages::{is_drawn_in_part, key_of};
pub use style::{BACKGROUND, Rgba, Style, TAG_BACKGROUND};
pub use tile_layers::{TileLayer, View, typical_polygon};
pub use viewport::{Orbit, Viewport};
