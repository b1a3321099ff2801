//! The holes of polygons, as shapes of their own.

use glam::DVec2;

use super::Selection;
use crate::app::tools::to_multiple;
use crate::geometry::cycle;
use crate::scene::{Form, Piece, PieceId, Scene, Shape};

/// A hole keeps this much of a length.
const FINEST: f64 = 1e-6;

pub fn of(piece: &Piece) -> &[Vec<DVec2>] {
    if let Form::Polygon { holes, .. } = &piece.shape.0 { holes } else { &[] }
}

/// A file has only a hole's corners. If they make a rectangle, it is edited as a box.
pub fn shape_of(ring: &[DVec2]) -> Shape {
    let sides: Vec<DVec2> = cycle(ring).map(|[a, b]| b - a).collect();
    let is_square_corner = |[a, b]: [DVec2; 2]| a.normalize().perp_dot(b.normalize()) > 1.0 - 1e-9;
    if ring.len() != 4 || !cycle(&sides).all(is_square_corner) {
        return Shape::polygon(ring.iter().copied());
    }
    let size = DVec2::new(sides[0].length(), sides[1].length());
    let angle = (sides[0].to_angle().to_degrees() * 100.0).round() / 100.0;
    Shape::rectangle(to_multiple(ring[0].midpoint(ring[2]), 1e-5), to_multiple(size, 1e-5), angle)
}

pub fn ring_of(shape: &Shape) -> Vec<DVec2> {
    shape.drawn_rings(true).swap_remove(0).into_iter().map(|corner| to_multiple(corner, FINEST)).collect()
}

/// Changes the holes of a piece, which becomes a polygon if it was not one.
pub fn edit(id: PieceId, scene: &mut Scene, change: impl FnOnce(&mut Vec<Vec<DVec2>>)) {
    let Some(piece) = scene.piece(id) else { return };
    let mut holes = of(piece).to_vec();
    change(&mut holes);
    let changed = Piece { shape: Shape::polygon_with_holes(ring_of(&piece.shape), holes), ..piece.clone() };
    if changed.validate().is_ok() {
        scene.replace(id, changed);
    }
}

/// Cuts a hole in a selected piece if it lies in one, and otherwise in the smallest piece that it does lie in.
pub fn cut(hole: &Shape, selection: &[Selection], scene: &mut Scene) -> Option<Selection> {
    let bounds = hole.bounds();
    let order = |(id, piece): &(PieceId, &Piece)| {
        let is_selected = selection.iter().any(|selected| selected.piece() == Some(*id));
        let around = piece.shape.bounds();
        (!is_selected, !around.encloses(bounds), around.size().element_product().to_bits())
    };
    let (id, piece) = scene.pieces().filter(|(_, piece)| piece.shape.contains(bounds.center())).min_by_key(order)?;
    let added = Selection::Hole(id, of(piece).len());
    edit(id, scene, |holes| holes.push(ring_of(hole)));
    Some(added)
}
