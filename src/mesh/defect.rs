//! What can be wrong with a mesh.

use std::fmt;

use glam::DVec2;

use crate::words;

/// Something wrong with a mesh. It prints as a sentence.
///
/// ```
/// # let mut scene = navscope::Scene::default();
/// # scene.add(navscope::Piece::floor(navscope::Shape::rectangle([0.0, 0.0], [21.0, 11.0], 0.0)));
/// let defects: Vec<String> = scene.bake()?.verify().iter().map(|defect| defect.to_string()).collect();
/// assert!(defects.is_empty(), "{defects:?}");
/// # Ok::<(), navscope::BakeError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Defect {
    /// The position of the polygon in [`NavMesh::polygons`](crate::NavMesh::polygons).
    pub polygon: usize,
    /// Where to look.
    pub at: [f64; 3],
    pub(crate) fault: Fault,
}

impl fmt::Display for Defect {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.described_at(&words::place(DVec2::new(self.at[0], self.at[2]))))
    }
}

impl Defect {
    pub(crate) fn described_at(&self, place: &str) -> String {
        let fault = match self.fault {
            Fault::NoArea => "has no area, repeats a vertex or faces down",
            Fault::NotConvex => "is not convex",
            Fault::NotWelded => "names a neighbour that does not share the edge",
            Fault::Overlap => "overlaps another",
            Fault::TJunction => "has a wall where another polygon begins (a T-junction)",
            Fault::Crack => "is parted from another by a crack",
            Fault::Step => "meets another at a step, which no path crosses,",
            Fault::Flipped => "faces down",
            Fault::Dropped => return format!("a face with no area seen from above was left out at {place}"),
        };
        format!("polygon {} {fault} at {place}", self.polygon)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fault {
    NoArea,
    NotConvex,
    NotWelded,
    Overlap,
    /// Walls that touch, or all but do, where the polygons should be joined.
    TJunction,
    Crack,
    /// Walls that touch in plan, with one higher than the other.
    Step,
    Flipped,
    /// A face of a file that has no area seen from above. The polygon is the one after it.
    Dropped,
}

impl Fault {
    /// The fault's name, as a noun whose plural ends in s.
    pub fn title(self) -> &'static str {
        match self {
            Self::NoArea => "flat face",
            Self::Dropped => "upright face",
            Self::NotConvex => "dented face",
            Self::NotWelded => "unwelded edge",
            Self::Overlap => "overlap",
            Self::TJunction => "T-junction",
            Self::Crack => "crack",
            Self::Step => "unjoined step",
            Self::Flipped => "flipped face",
        }
    }

    /// Whether it lies between polygons, and keeps a path from crossing.
    pub fn parts_faces(self) -> bool {
        matches!(self, Self::TJunction | Self::Crack | Self::Step | Self::Dropped)
    }
}

/// What is known to be wrong with a mesh that was read from a file.
#[derive(Clone, Debug)]
pub struct Flaws {
    /// How far the file's rounding may have moved a vertex.
    pub slack: f64,
    /// Whether a hairline between two faces is known to be a thin wall.
    pub has_no_cracks: bool,
    /// The defects that were mended as the mesh was read.
    pub defects: Vec<Defect>,
}
