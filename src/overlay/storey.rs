//! A level from above, cut away over one storey, as a pane of a picture.

use glam::{DVec2, DVec3};

use super::{Depth, Figure, Layer, Pane, View, Viewport, cut_figure, level_figure, source_figure, typical_polygon};
use crate::bake::Stage;
use crate::geometry::Bounds;
use crate::world::Baked;

/// How far over a floor a storey is cut, as a share of the agent's height: above its steps, and under the tops of its
/// doors.
pub const CUT_HEIGHT: f64 = 0.7;

/// Shows all of `silhouette` within `clip`, with `figures` over the mesh.
pub fn storey_pane(baked: &Baked, ceiling: f64, silhouette: &[DVec3], clip: Bounds, mut figures: Vec<Figure>) -> Pane {
    let layers = Layer::drawn(&Layer::of_a_plain_mesh(), &baked.scene);
    let viewport =
        Viewport { size: clip.size(), z_points_up: baked.scene.z_points_up(), ceiling, ..Viewport::default() };
    let viewport = viewport.framing(silhouette, 30.0);
    let depth = Depth::of(baked, &viewport);
    figures.push(cut_figure(baked, ceiling));
    figures.extend(layers.contains(&Layer::Level).then(|| level_figure(&baked.scene, &[])));
    let is_a_scan = baked.scene.imports.iter().any(|import| import.level.map_frame.is_some());
    figures.extend((is_a_scan && depth.is_none()).then(|| source_figure(&baked.scene, 2 * clip.size().x as u32)));
    let view =
        View { baked, stage: Stage::Merged, layers: &layers, bounds: viewport.reach(), has_depth: depth.is_some() };
    figures.extend(view.figures());
    let typical_polygon = typical_polygon(baked.mesh());
    Pane { figures, depth, viewport, corner: clip.min, clip, typical_polygon, caption: None }
}

/// The size of a pane of this width that suits an extent.
pub fn pane_size(extent: Bounds, width: f64) -> DVec2 {
    DVec2::new(1.0, (extent.size().y / extent.size().x).clamp(0.3, 1.5)) * width
}
