//! Floors that erase the imported obstacles under them.

use std::sync::Arc;

use super::{Piece, Role, Scene, Shape};
use crate::geometry::boolean;

impl Piece {
    pub(crate) fn is_an_eraser(&self) -> bool {
        self.erases && self.role == Role::Floor
    }

    /// Whether it is an obstacle that an eraser may touch: one on the eraser's storey, or on none.
    pub(crate) fn is_in_reach_of(&self, eraser: &Self) -> bool {
        self.role == Role::Obstacle
            && self.base.is_none_or(|base| base.offset == eraser.base.unwrap_or_default().offset)
            && self.shape.bounds().overlaps(eraser.shape.bounds())
    }

    /// An imported piece, less what `erasers` take from it.
    pub(crate) fn erased_by(self: &Arc<Self>, erasers: &[&Self]) -> Arc<Self> {
        let near = erasers.iter().filter(|eraser| self.is_in_reach_of(eraser));
        let erased: Vec<_> = near.flat_map(|eraser| eraser.shape.lattice_rings(false)).collect();
        if erased.is_empty() {
            return Arc::clone(self);
        }
        let left = boolean::without(&self.shape.lattice_rings(true), &erased);
        Arc::new(Self { shape: Shape::lattice_region(&left), name: self.name.clone(), ..**self })
    }
}

impl Scene {
    pub(crate) fn erasers(&self) -> Vec<&Piece> {
        self.pieces().map(|(_, piece)| piece).filter(|piece| piece.is_an_eraser()).collect()
    }

    /// The pieces of its imports, as their files have them.
    pub(crate) fn imported_pieces(&self) -> impl Iterator<Item = &Arc<Piece>> {
        self.imports.iter().flat_map(|import| &import.level.pieces)
    }

    /// The same pieces, as they are baked.
    pub(crate) fn erased_pieces(&self) -> Vec<Arc<Piece>> {
        let erasers = self.erasers();
        self.imported_pieces().map(|piece| piece.erased_by(&erasers)).collect()
    }

    pub(crate) fn has_imported_obstacles(&self) -> bool {
        self.imported_pieces().any(|piece| piece.role == Role::Obstacle)
    }
}
