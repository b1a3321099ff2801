//! Turns bakes, routes and findings into fills, lines and labels, each tagged with its meaning. The window draws
//! them, and `picture` writes the same as SVG or PNG.

mod cache;
mod figure;
mod findings;
mod ink;
mod layer;
mod live;
mod picture;
mod route;
mod sheets;
mod viewport;

pub use cache::SheetCache;
pub use figure::{Figure, Label, LabelKind};
pub use findings::{diff_figure, explanation_figure, frame_figure, whole_layer};
pub use ink::{BACKGROUND, Ink, Rgba, TAG_BACKGROUND};
pub use layer::{Layer, Layers, Shown};
pub use live::LiveDrawing;
pub use picture::{FONT, Pane, Picture, check_picture_path, rasterize};
pub use route::{Search, ends_figure};
pub use sheets::{View, typical_polygon};
pub use viewport::Viewport;
