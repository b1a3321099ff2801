//! Every length by which the 3D bake judges ground. The figures in brackets are for a person in metres.

use crate::geometry::convex::Plane;
use crate::geometry::lattice;
use crate::scene::{Recipe, Scene};

/// Edges that lie this close together touch. It is well above what cutting shaves off.
pub const TOUCHING: f64 = 2.5e-4;
/// Walls are thickened by this much, so the ground on the two sides of one never touches, however thin it is.
pub const SKIN: f64 = 1.5 * TOUCHING;
/// How far a wall may move when it is straightened.
pub const STRAIGHT: f64 = 6.0 * lattice::STEP;
/// The two sides of a thin wall are straightened separately, and may cross. Eroding by this much parts them again.
pub const LEAST_RADIUS: f64 = 3.0 * STRAIGHT;

/// The agent stands this far beyond its upright ground, since two bakes may round one corner differently (0.007).
pub const LOW_MARGIN: f64 = 60.0 * lattice::STEP;

/// Wherever it stands, a disc with a radius of this many columns covers the one under its centre.
pub const COVERS_A_COLUMN: f64 = std::f64::consts::SQRT_2;
/// This one also covers the four columns beside that. It is the root of 5.
pub const COVERS_A_CROSS: f64 = 2.237;

/// Each length follows from one of the agent's own limits, in such a way that a more able agent keeps its routes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tolerances {
    /// Heights that differ by no more than this are the same. It covers the rounding of a file's numbers.
    pub slack: f64,
    /// The headroom that is enough.
    pub height: f64,
    /// The highest step from one floor onto another.
    pub climb: f64,
    /// The highest thing that is stepped over. That is never more than the agent is tall, however well it climbs.
    pub knee: f64,
    /// The least y of the unit normal of walkable ground.
    pub least_rise: f64,
    /// The same slope, as a rise for each unit of run.
    pub grade: f64,
    pub is_two_sided: bool,
    /// Ground of this depth always holds a foot, and ground of 0.4 times this never does (0.15).
    pub tread: f64,
    /// The side of a column of rough ground. It is less than a tread, so neighbours are at most a step apart (0.13).
    pub cell: f64,
    /// Heights within this of each other are one surface to a foot (0.06).
    pub bump: f64,
    /// The widest gap that is always walked over (0.13).
    pub gap: f64,
    /// The side of the largest square hole that is walked over (0.3).
    pub hole: f64,
    /// The widest groove or sloping riser that is walked over (0.6).
    pub stride: f64,
    /// Within a square of this side, the agent cannot tell obstacles from their convex hull (0.13).
    pub hull: f64,
    /// A corner of an obstacle that stands out by less than this is cut off (0.003).
    pub flat: f64,
    /// The greatest of a few radii that the agent is not under. Only ground that such a disc can touch is cut (0.3).
    pub least_radius: f64,
    /// Ground that winds over itself within this distance has no room for the agent (0.2).
    pub knot: f64,
}

impl Tolerances {
    pub fn of(scene: &Scene) -> Self {
        let agent = scene.agent;
        let ends = scene.models().flat_map(|model| [model.volume.min.y, model.volume.max.y]);
        let farthest = ends.fold(0.0, |farthest, end| end.abs().max(farthest));
        let slack = (2.0 * TOUCHING + farthest * 4.0 * f64::from(f32::EPSILON)).min(agent.headroom() / 8.0);
        // A tile of terrain generates every chunk that these lengths reach, so they are capped for a giant agent.
        let grain = scene.grain_of.unwrap_or(agent);
        let size = grain.height.min(if scene.has_built_in_terrain() { Recipe::MOST_RADIUS / 4.0 } else { f64::MAX });
        let pace = agent.max_climb.min(size);
        let tread = (size / 12.0).clamp(32.0 * lattice::STEP, 256.0);
        // A flat, wide agent that climbs well has no use for columns as fine as its treads.
        let girth = grain.radius.min(grain.max_climb).min(512.0);
        let cell = round_size(0.9 * tread.max((girth / 2.0).min(girth - size / 3.0)));
        let gap = (pace / 3.0).max(8.0 * TOUCHING) + TOUCHING;
        let least_rise = agent.least_rise();
        // It goes by halves, so that the ground that is kept serves while the radius is dragged.
        let halvings = (1.7 * cell / grain.radius).log2().ceil().clamp(0.0, 3.0);
        let radii = [COVERS_A_CROSS * cell, COVERS_A_COLUMN * cell];
        let least_radius = radii.into_iter().find(|&radius| radius <= agent.radius).unwrap_or(0.0);
        let hull = cell / halvings.exp2();
        Self {
            slack,
            height: agent.headroom() - slack,
            climb: agent.max_climb + slack,
            knee: (agent.max_climb + slack).min(agent.headroom() - 2.0 * slack),
            least_rise,
            grade: least_rise.max(1e-3).acos().tan(),
            is_two_sided: scene.is_two_sided,
            tread,
            cell,
            bump: (size / 30.0).min(pace / 3.0) + slack,
            gap,
            hole: 0.75 * pace,
            stride: (1.5 * pace).max(gap),
            hull,
            flat: cell / 40.0,
            least_radius,
            knot: least_radius.max(if halvings < 3.0 { 1.7 * hull } else { 0.0 }) / 1.5,
        }
    }

    /// How far away a face can still decide whether a place is ground.
    pub fn reach(&self) -> f64 {
        self.stride + 3.0 * self.cell
    }

    /// How many empty columns in a row are walked over. No gap that is as wide as the agent climbs has so few.
    pub fn columns_in_a_gap(&self) -> usize {
        (self.gap / self.cell).min(3.0 * self.gap / self.cell - 2.0) as usize
    }

    /// Whether a gap that must stop the agent can be so narrow that no column lies wholly in it.
    pub fn has_fine_gaps(&self) -> bool {
        3.0 * self.gap < 2.2 * self.cell
    }

    /// Whether the agent's radius is surely at least this many columns.
    pub fn covers(&self, columns: f64) -> bool {
        self.least_radius >= columns * self.cell
    }

    /// The greatest step between a column's floor and the ground beside it. A floor carries its plane across any crease
    /// in its column, and that must not stop an agent that climbs nothing.
    pub fn step_between(&self, floor: Plane, other: Plane) -> f64 {
        let crease = 1.5 * self.cell * (floor.gradient - other.gradient).length();
        self.climb.max(crease.min(3.0 * self.cell * self.grade))
    }
}

/// `length` rounded down to five binary digits, so that the lines between columns are exact numbers.
fn round_size(length: f64) -> f64 {
    let step = length.log2().floor().exp2() / 16.0;
    (length / step).floor() * step
}
