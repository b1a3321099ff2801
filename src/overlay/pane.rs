//! One view of a picture.

use glam::DVec2;

use super::{Depth, Figure, Viewport};
use crate::geometry::Bounds;

pub struct Pane {
    /// Where labels overlap, those of earlier figures win.
    pub figures: Vec<Figure>,
    pub depth: Option<Depth>,
    pub viewport: Viewport,
    /// Where the viewport's top left corner is in the picture.
    pub corner: DVec2,
    /// The part of the picture that it may draw on.
    pub clip: Bounds,
    /// See [`typical_polygon`](super::typical_polygon).
    pub typical_polygon: f64,
    pub caption: Option<String>,
}
