//! The steps of a bake, as they are recorded for a replay.

use glam::IVec2;

/// One step of a tile's bake, in the tile's own coordinates.
#[derive(Clone, Debug, PartialEq)]
pub enum BakeStep {
    /// Work begins on these contours.
    Outline(Vec<Vec<IVec2>>),
    /// The middle corner was clipped off.
    Ear([IVec2; 3]),
    /// The triangles of the latest outline are these instead.
    Mended {
        triangles: Vec<[IVec2; 3]>,
        by_sweep: bool,
    },
    Flip {
        removed: [IVec2; 2],
        added: [IVec2; 2],
    },
    Diagonal {
        edge: [IVec2; 2],
        verdict: Verdict,
    },
}

/// What the merge made of a diagonal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    Removed,
    /// Without it the polygon would have a dent at this corner.
    Needed(IVec2),
    /// It parts two kinds of ground, or two layers.
    Border,
}
