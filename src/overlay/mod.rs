//! Turns bakes, routes and findings into fills, lines and labels, each tagged with its meaning. The window draws
//! them, and `picture` writes the same as SVG or PNG.

mod backdrop;
mod cache;
mod crowd;
mod depth;
mod figure;
mod findings;
mod ink;
mod layer;
mod live;
mod picture;
mod poster;
mod prisms;
mod replay;
mod route;
mod sheets;
mod shown;
mod stages;
mod terrain;
mod viewport;

pub use cache::SheetCache;
pub use crowd::{STATES, agents_figure, paths_figure, state_number};
pub use depth::{CEILING_RISE, Depth, FLATTEST_VIEW, light};
pub use figure::{Figure, Label, LabelKind, Poster};
pub use findings::{diff_figure, explanation_figure, level_figure, whole_layer};
pub use ink::{BACKGROUND, Ink, Rgba, TAG_BACKGROUND};
pub use layer::{Layer, Layers};
pub use live::LiveDrawing;
pub use picture::{FONT, Pane, Picture, caption_height, check_picture_path, rasterize};
pub use poster::source_figure;
pub use prisms::drawn_heights;
pub use replay::{frame_figure, key_of_replay};
pub use route::{Search, ends_figure};
pub use sheets::{Sheet, View, typical_polygon};
pub use shown::Shown;
pub use stages::{is_drawn_in_part, key_of};
pub use viewport::{Orbit, Viewport};
