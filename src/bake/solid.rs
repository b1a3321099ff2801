//! A scene's shapes, rounded to the lattice for baking.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::sync::Arc;

use crate::geometry::Ring;
use crate::mesh::KindId;
use crate::scene::{Form, Piece, Role};

/// A piece on the lattice. It does not depend on the agent, so it outlives a change of radius.
#[derive(Debug)]
pub struct Solid {
    pub piece: Arc<Piece>,
    /// Different for every solid that this process makes.
    pub serial: u64,
    pub rings: Vec<Ring>,
    /// For an area, its kind; of two areas, the one with the higher rank wins.
    pub kind: KindId,
    pub rank: usize,
}

impl Solid {
    pub fn new(piece: Arc<Piece>, kind: KindId, rank: usize) -> Self {
        let rings = piece.shape.lattice_rings(piece.role != Role::Floor).into_iter().map(Ring::new).collect();
        Self { piece, serial: crate::serial::next(), rings, kind, rank }
    }

    /// Each tile makes its own copy of a generated piece, so the copies take their serial and rank from its `identity`.
    pub fn generated(piece: Arc<Piece>, identity: impl Hash) -> Self {
        let serial = BuildHasherDefault::<DefaultHasher>::new().hash_one(identity) | 1 << 63;
        Self { serial, ..Self::new(piece, KindId::PLAIN, serial as usize) }
    }

    /// Whether its rings may overlap or abut, and so need a union before their edges can be taken for walls.
    pub fn may_have_seams(&self) -> bool {
        matches!(self.piece.shape.0, Form::Region { .. })
    }
}

/// One ring of a solid. A tile takes only the rings near it, since the others wind round none of its points.
#[derive(Clone, Debug)]
pub struct SolidRing {
    pub solid: Arc<Solid>,
    pub index: usize,
}

impl SolidRing {
    pub fn ring(&self) -> &Ring {
        &self.solid.rings[self.index]
    }

    pub fn piece(&self) -> &Piece {
        &self.solid.piece
    }
}
