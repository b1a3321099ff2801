//! What `explain` finds.

use glam::{DVec3, Vec3Swizzles};

use super::advice::Advice;
use super::fix::Fix;
use super::floor_hole::FloorHole;
use super::gaps::Gap;
use crate::geometry::Point;
use crate::world::Baked;

pub const END_NAMES: [&str; 2] = ["start", "goal"];

/// Why there is no path. In 3D, a limit can be the cause though no agent that was tried gets through.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cause {
    /// Nothing is wrong: there is a path.
    None,
    /// A thinner agent gets through.
    TooNarrow,
    /// A shorter agent gets through.
    TooLow,
    /// An agent that walks steeper ground gets through.
    TooSteep,
    /// A better climber gets through.
    StepTooHigh,
    /// Only several changes together open a way.
    Several,
    /// The way leads through an area or a link that the query excludes.
    Excluded,
    /// No agent gets through: a wall or a hole is in the way.
    Separated,
    /// The start or the goal is inside an obstacle, off the floor, or on ground that was dropped.
    OffMesh,
}

impl Cause {
    /// The cause in a few words, for a label.
    pub(crate) fn title(self) -> &'static str {
        match self {
            Self::None => "open",
            Self::TooNarrow => "too narrow",
            Self::TooLow => "too low",
            Self::TooSteep => "too steep",
            Self::StepTooHigh => "step too high",
            Self::Several => "several causes",
            Self::Excluded => "excluded",
            Self::Separated => "the ground ends here",
            Self::OffMesh => "off the mesh",
        }
    }

    /// The name of the cause in JSON output.
    pub(crate) fn key(self) -> &'static str {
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

/// What [`Scene::explain`](crate::Scene::explain) found. It prints as its message.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Explanation {
    /// Why there is no path.
    pub cause: Cause,
    /// The cause and the likeliest advice in sentences, for people.
    pub message: String,
    /// Where to look.
    pub at: Option<[f64; 3]>,
    /// The width of the gap that is too narrow, or of the tightest one on the way.
    pub gap: Option<f64>,
    /// The changes that open the way, if all are made. With [`Cause::None`], the largest radius that gets through.
    pub fixes: Vec<Fix>,
    /// Limits for generated links that together open the way too, with no other change.
    pub leaps: Vec<Fix>,
    /// The two ends of a link that would cross a hole in the floor, if only that hole separates the start and the goal.
    pub link: Option<[Point; 2]>,
    /// What a designer could do, the likeliest first. It is only empty if there is a path.
    pub advice: Vec<Advice>,
}

impl std::fmt::Display for Explanation {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&self.message)
    }
}

impl From<Diagnosis> for Explanation {
    fn from(found: Diagnosis) -> Self {
        Self {
            cause: found.cause,
            message: found.summary(),
            at: found.at.map(Into::into),
            gap: found.gap.map(|gap| gap.width()),
            fixes: found.fixes().cloned().collect(),
            leaps: found.link_fix.map_or_else(Vec::new, |link_fix| link_fix.fixes),
            link: found.hole.map(|hole| hole.link),
            advice: found.advice,
        }
    }
}

/// An [`Explanation`] with all that the window draws of it.
#[derive(Clone, Debug, PartialEq)]
pub struct Diagnosis {
    pub cause: Cause,
    /// The problem alone.
    pub message: String,
    pub advice: Vec<Advice>,
    pub at: Option<DVec3>,
    pub gap: Option<Gap>,
    /// The two ends of the headroom or the step that is in the way.
    pub measure: Option<[DVec3; 2]>,
    /// Where the agent stands when it is stopped.
    pub stopped_at: Option<DVec3>,
    /// The route through the gap, if it is not the one that this agent takes.
    pub detour: Vec<DVec3>,
    /// With [`Cause::None`], this is the largest radius that still gets through.
    pub fix: Option<Fix>,
    /// With [`Cause::Several`], the causes, whose fixes only work together.
    pub parts: Vec<Diagnosis>,
    /// A hole in the floor between the start and the goal, which a link could cross.
    pub hole: Option<FloorHole>,
    /// Whether it is a wall that parts the two.
    pub is_a_wall: bool,
    pub link_fix: Option<LinkFix>,
    /// The ends of some links that would open the way.
    pub links: Vec<[Point; 2]>,
}

impl Diagnosis {
    /// Its cause in a few words.
    pub fn title(&self) -> &'static str {
        match self.cause {
            Cause::Separated if !self.detour.is_empty() => "the mesh is broken here",
            Cause::Separated if self.is_a_wall => "a wall is in the way",
            cause => cause.title(),
        }
    }

    pub(super) fn new(cause: Cause, at: Option<DVec3>, message: String) -> Self {
        Self {
            cause,
            message,
            at,
            gap: None,
            measure: None,
            stopped_at: None,
            detour: Vec::new(),
            fix: None,
            parts: Vec::new(),
            hole: None,
            is_a_wall: false,
            link_fix: None,
            advice: Vec::new(),
            links: Vec::new(),
        }
    }

    pub(super) fn with_hole(self, hole: FloorHole) -> Self {
        let at = hole.gap.center();
        let advice = vec![Advice::level(at, format!("Bridge the hole with floor, {:.2} across.", hole.gap.width()))];
        Self { at: Some(at), links: vec![hole.link], hole: Some(hole), advice, ..self }
    }

    /// The problem, and the likeliest advice.
    pub fn summary(&self) -> String {
        self.advice.first().map_or_else(|| self.message.clone(), |advice| format!("{} {advice}", self.message))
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

/// The limits for generated links that open a way.
#[derive(Clone, Debug, PartialEq)]
pub struct LinkFix {
    pub fixes: Vec<Fix>,
    /// The links that they would make on the way.
    pub links: Vec<[DVec3; 2]>,
}
