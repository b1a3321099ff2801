//! What a click selects.

use crate::app::tools::{GRIP, Pointer};
use crate::geometry::{cycle, distance_to_segment};
use crate::scene::{Piece, PieceId, Role, Scene, Shape};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Selection {
    Piece(PieceId),
    Link(usize),
}

/// Links first, then the smallest piece under the pointer, floors last. A thin piece counts when the pointer is near.
pub fn pick(pointer: &Pointer, scene: &Scene) -> Option<Selection> {
    let (at, reach) = (pointer.ground.plan, pointer.points(GRIP / 2.0));
    if let Some((id, _)) = scene.links.iter().find(|(_, link)| {
        distance_to_segment(pointer.on_screen(link.from), pointer.on_screen(link.to), pointer.screen) <= GRIP
    }) {
        return Some(Selection::Link(id));
    }
    let is_seen = |piece: &Piece| pointer.piece.as_ref().is_some_and(|seen| **seen == *piece);
    if let Some((id, _)) = scene.pieces().find(|(_, piece)| piece.role == Role::Obstacle && is_seen(piece)) {
        return Some(Selection::Piece(id));
    }
    let is_level = |piece: &Piece| {
        pointer
            .ground
            .height
            .is_none_or(|height| (piece.heights()[0] - 0.5..=piece.heights()[1] + 0.01).contains(&height))
    };
    let is_near_edge = |shape: &Shape| {
        shape.drawn_rings(true).iter().flat_map(|ring| cycle(ring)).any(|[a, b]| distance_to_segment(a, b, at) <= reach)
    };
    let near = scene.pieces().filter(|(_, piece)| piece.shape.bounds().distance_to(at) <= reach && is_level(piece));
    let under = near.filter(|(_, piece)| piece.shape.contains(at) || is_near_edge(&piece.shape));
    let order = |piece: &Piece| {
        (piece.role == Role::Floor, piece.role == Role::Area, piece.shape.bounds().size().element_product().to_bits())
    };
    under.min_by_key(|(id, piece)| (order(piece), std::cmp::Reverse(*id))).map(|(id, _)| Selection::Piece(id))
}
