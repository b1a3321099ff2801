//! What the searches have in common: their moves, and the steps that a replay records.

use glam::{DVec2, DVec3};

use crate::mesh::{Poly, Portal};

/// How a search got from one polygon to the next.
#[derive(Clone, Copy, Debug)]
pub enum Move {
    /// Through a portal, at this point of it.
    Cross(Portal, DVec2),
    /// Over the link at this position in the mesh's hops.
    Hop(usize),
}

/// A node of a search: a place where a way enters a polygon.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SearchNode {
    pub id: usize,
    pub at: DVec3,
    /// Where the way to it comes from.
    pub from: DVec3,
    pub poly: Poly,
    pub cost: f64,
    /// The least that the rest of the way can cost.
    pub estimate: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SearchStep {
    /// A search begins, and any earlier one of this query is over.
    Begin,
    Open(SearchNode),
    Close(SearchNode),
}
