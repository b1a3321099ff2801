//! What a click or a box selects.

use crate::app::tools::{GRIP, Pointer};
use crate::formats::Markable;
use crate::geometry::{Bounds, cycle, distance_to_segment};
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

/// All that lies wholly within a box.
pub fn within(bounds: Bounds, scene: &Scene) -> Vec<Selection> {
    let pieces =
        scene.pieces().filter(|(_, piece)| bounds.encloses(piece.shape.bounds())).map(|(id, _)| Selection::Piece(id));
    let links = scene.links.iter().filter(|(_, link)| bounds.encloses(Bounds::of([link.from.plan, link.to.plan])));
    pieces.chain(links.map(|(id, _)| Selection::Link(id))).collect()
}

/// The imported part under the pointer, with its import's position.
pub fn pick_part(pointer: &Pointer, scene: &Scene) -> Option<(usize, Markable)> {
    scene.imports.iter().enumerate().find_map(|(number, import)| {
        let mut flat = import
            .level
            .pieces
            .iter()
            .rev()
            .filter(|it| it.role != Role::Floor && it.shape.contains(pointer.ground.plan));
        let name = pointer.part.as_deref().or_else(|| flat.next()?.name.as_deref())?;
        let part = import.level.parts.iter().find(|part| *part.name == *name)?;
        Some((number, Markable::Part(part.name.clone())))
    })
}
