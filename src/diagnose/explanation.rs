//! What `explain` finds.

use glam::{DVec3, Vec3Swizzles};

use super::breach::Breach;
use super::gaps::Gap;
use crate::words;
use crate::world::Baked;

pub const END_NAMES: [&str; 2] = ["start", "goal"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    None,
    TooNarrow,
    TooLow,
    TooSteep,
    StepTooHigh,
    Several,
    Excluded,
    Separated,
    OffMesh,
}

impl Cause {
    /// As JSON spells it.
    pub fn key(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::TooNarrow => "too_narrow",
            Self::TooLow => "too_low",
            Self::TooSteep => "too_steep",
            Self::StepTooHigh => "step_too_high",
            Self::Several => "several",
            Self::Excluded => "excluded",
            Self::Separated => "separated",
            Self::OffMesh => "off_mesh",
        }
    }
}

/// A change that opens the way.
#[derive(Clone, Debug, PartialEq)]
pub enum Fix {
    Radius(f64),
    Height(f64),
    Climb(f64),
    Slope(f64),
    Allow(Vec<String>),
}

impl std::fmt::Display for Fix {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Radius(radius) => write!(out, "radius {radius}"),
            Self::Height(height) => write!(out, "height {height}"),
            Self::Climb(climb) => write!(out, "climb {climb}"),
            Self::Slope(slope) => write!(out, "slope {slope}°"),
            Self::Allow(names) => {
                out.write_str(&names.iter().map(|name| words::quoted(name)).collect::<Vec<_>>().join(" and "))
            }
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Explanation {
    pub cause: Cause,
    pub message: String,
    pub at: Option<DVec3>,
    pub gap: Option<Gap>,
    /// The route through the gap, if it is not the one that this agent takes.
    pub detour: Vec<DVec3>,
    /// With [`Cause::None`], this is the largest radius that still gets through.
    pub fix: Option<Fix>,
    /// With [`Cause::Several`], the causes, whose fixes only work together.
    pub parts: Vec<Explanation>,
    /// A hole in the floor that parts the ends, which a link could cross.
    pub breach: Option<Breach>,
}

impl Explanation {
    pub(super) fn new(cause: Cause, at: Option<DVec3>, message: String) -> Self {
        Self { cause, message, at, gap: None, detour: Vec::new(), fix: None, parts: Vec::new(), breach: None }
    }

    /// Where to look, as a sentence.
    pub fn directions(&self, baked: &Baked) -> Option<String> {
        let place = |at: DVec3| {
            let point = baked.place_in_words(at);
            let tile = baked.scene.imports.iter().find_map(|import| import.tile_at(at.xz()));
            tile.map_or(point.clone(), |tile| format!("{point}, in the map's tile {}, {}", tile.x, tile.y))
        };
        let places = self.at.into_iter().chain(self.parts.iter().skip(1).filter_map(|part| part.at));
        Some(format!("Look at {}.", places.map(place).reduce(|all, next| format!("{all} and {next}"))?))
    }

    /// Every change that the fix needs.
    pub fn fixes(&self) -> impl Iterator<Item = &Fix> {
        self.fix.iter().chain(self.parts.iter().filter_map(|part| part.fix.as_ref()))
    }
}
