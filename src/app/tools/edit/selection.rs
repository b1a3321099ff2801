//! What a click or a box selects.

use glam::DVec2;

use super::holes;
use crate::app::tools::{GRIP, Pointer};
use crate::formats::Markable;
use crate::geometry::{Bounds, contains, cycle, distance_to_ring, distance_to_segment};
use crate::scene::{Piece, PieceId, Role, Scene, Shape};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Selection {
    Piece(PieceId),
    /// One of a piece's holes.
    Hole(PieceId, usize),
    Link(usize),
}

/// Of the things under the pointer, the first of these is picked.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Obstacle,
    Area,
    /// A hole in an obstacle or an area, through which the floor shows.
    Opening,
    Floor,
}

impl Selection {
    /// The piece that it is, or is a hole of.
    pub fn piece(self) -> Option<PieceId> {
        if let Self::Piece(id) | Self::Hole(id, _) = self { Some(id) } else { None }
    }

    pub fn shape(self, scene: &Scene) -> Option<Shape> {
        let piece = scene.piece(self.piece()?)?;
        match self {
            Self::Hole(_, index) => holes::of(piece).get(index).map(|ring| holes::shape_of(ring)),
            _ => Some(piece.shape.clone()),
        }
    }

    /// Does nothing if the shape would be out of the world.
    pub fn reshape(self, shape: Shape, scene: &mut Scene) {
        match self {
            Self::Piece(id) => {
                let changed = scene.piece(id).map(|piece| Piece { shape, ..piece.clone() });
                changed.filter(|piece| piece.validate().is_ok()).into_iter().for_each(|it| scene.replace(id, it));
            }
            Self::Hole(id, index) if self.shape(scene).is_some() => {
                holes::edit(id, scene, |holes| holes[index] = holes::ring_of(&shape))
            }
            _ => {}
        }
    }

    /// The later holes of its piece get other numbers.
    pub fn remove(self, scene: &mut Scene) {
        match self {
            Self::Piece(id) => scene.remove(id),
            Self::Link(id) => scene.links.remove(id),
            Self::Hole(id, index) if self.shape(scene).is_some() => {
                holes::edit(id, scene, |holes| drop(holes.remove(index)))
            }
            Self::Hole(..) => {}
        }
    }

    /// Whether it is ground that other things lie on, and so is under most clicks.
    pub fn is_ground(self, scene: &Scene) -> bool {
        self.rank(scene) >= Rank::Opening
    }

    fn rank(self, scene: &Scene) -> Rank {
        match (self, self.piece().and_then(|id| scene.piece(id)).map(|piece| piece.role)) {
            (Self::Hole(..), Some(Role::Floor)) => Rank::Obstacle,
            (Self::Hole(..), _) => Rank::Opening,
            (_, Some(Role::Floor)) => Rank::Floor,
            (_, Some(Role::Area)) => Rank::Area,
            _ => Rank::Obstacle,
        }
    }
}

/// Whether a piece is on the storey that is seen under the pointer.
pub fn is_level_with(piece: &Piece, pointer: &Pointer) -> bool {
    let [underside, top] = piece.heights();
    pointer.ground.height.is_none_or(|height| (underside - 0.5..=top + 0.01).contains(&height))
}

/// Links first, then the smallest shape under the pointer, floors last. A thin one counts when the pointer is near.
pub fn pick(pointer: &Pointer, scene: &Scene) -> Option<Selection> {
    if let Some((id, _)) = scene.links.iter().find(|(_, link)| {
        distance_to_segment(pointer.on_screen(link.from), pointer.on_screen(link.to), pointer.screen) <= GRIP
    }) {
        return Some(Selection::Link(id));
    }
    let is_seen = |piece: &Piece| pointer.piece.as_ref().is_some_and(|seen| **seen == *piece);
    if let Some((id, _)) = scene.pieces().find(|(_, piece)| piece.role == Role::Obstacle && is_seen(piece)) {
        return Some(Selection::Piece(id));
    }
    let at = pointer.ground.plan;
    let reach = pointer.points(GRIP / 2.0);
    let is_near = |ring: &[DVec2]| distance_to_ring(ring, at) <= reach;
    let mut under = Vec::new();
    for (id, piece) in scene.pieces() {
        let shape = &piece.shape;
        if shape.bounds().distance_to(at) <= reach
            && is_level_with(piece, pointer)
            && (shape.contains(at) || is_near(&shape.drawn_rings(true)[0]))
        {
            under.push((Selection::Piece(id), shape.bounds()));
        }
        for (index, ring) in holes::of(piece).iter().enumerate() {
            if (contains(cycle(ring), at) || is_near(ring)) && is_level_with(piece, pointer) {
                under.push((Selection::Hole(id, index), Bounds::of(ring.iter().copied())));
            }
        }
    }
    let order =
        |(picked, bounds): &(Selection, Bounds)| (picked.rank(scene), bounds.size().element_product().to_bits());
    under.into_iter().rev().min_by_key(order).map(|(picked, _)| picked)
}

/// All that lies wholly within a box. The holes of a piece that does go with it.
pub fn within(bounds: Bounds, scene: &Scene) -> Vec<Selection> {
    let mut all = Vec::new();
    for (id, piece) in scene.pieces() {
        if bounds.encloses(piece.shape.bounds()) {
            all.push(Selection::Piece(id));
            continue;
        }
        let holes = holes::of(piece).iter().enumerate();
        let enclosed = holes.filter(|(_, ring)| bounds.encloses(Bounds::of(ring.iter().copied())));
        all.extend(enclosed.map(|(index, _)| Selection::Hole(id, index)));
    }
    let links = scene.links.iter().filter(|(_, link)| bounds.encloses(Bounds::of([link.from.plan, link.to.plan])));
    all.extend(links.map(|(id, _)| Selection::Link(id)));
    all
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
