//! A change to the agent or the query.

use crate::scene::Agent;
use crate::words;

/// A change that opens the way. It has been baked, and found to work.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Fix {
    /// This radius, or less.
    Radius(f64),
    /// This height, or less.
    Height(f64),
    /// This `max_climb`, or more.
    Climb(f64),
    /// This `max_slope`, or more.
    Slope(f64),
    /// This `max_drop`, or more.
    Drop(f64),
    /// This `max_mantle`, or more.
    Mantle(f64),
    /// This `max_jump`, or more.
    Jump(f64),
    /// This `max_vault`, or more.
    Vault(f64),
    /// This `crouch_height`, or less.
    Crouch(f64),
    /// A query that does not exclude these names.
    Allow(Vec<String>),
}

impl Fix {
    /// The agent with this change made.
    pub fn applied_to(&self, mut agent: Agent) -> Agent {
        match *self {
            Self::Radius(radius) => agent.radius = radius,
            Self::Height(height) => agent.height = height,
            Self::Climb(climb) => agent.max_climb = climb,
            Self::Slope(slope) => agent.max_slope = slope,
            Self::Drop(depth) => agent.max_drop = depth,
            Self::Mantle(height) => agent.max_mantle = height,
            Self::Jump(width) => agent.max_jump = width,
            Self::Vault(height) => agent.max_vault = height,
            Self::Crouch(height) => agent.crouch_height = height,
            Self::Allow(_) => {}
        }
        agent
    }

    /// The key of a scene's agent that it sets, and the value.
    pub(crate) fn setting(&self) -> Option<(&'static str, f64)> {
        match *self {
            Self::Radius(radius) => Some(("radius", radius)),
            Self::Height(height) => Some(("height", height)),
            Self::Climb(climb) => Some(("max_climb", climb)),
            Self::Slope(slope) => Some(("max_slope", slope)),
            Self::Drop(depth) => Some(("max_drop", depth)),
            Self::Mantle(height) => Some(("max_mantle", height)),
            Self::Jump(width) => Some(("max_jump", width)),
            Self::Vault(height) => Some(("max_vault", height)),
            Self::Crouch(height) => Some(("crouch_height", height)),
            Self::Allow(_) => None,
        }
    }

    pub(crate) fn listed(fixes: &[Self]) -> String {
        let mut words: Vec<String> = fixes.iter().map(Self::to_string).collect();
        let last = words.pop().unwrap_or_default();
        if words.is_empty() { last } else { format!("{} and {last}", words.join(", ")) }
    }
}

impl std::fmt::Display for Fix {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Radius(radius) => write!(out, "radius {radius}"),
            Self::Height(height) => write!(out, "height {height}"),
            Self::Climb(climb) => write!(out, "climb {climb}"),
            Self::Slope(slope) => write!(out, "slope {slope}°"),
            Self::Drop(depth) => write!(out, "a drop of {depth}"),
            Self::Mantle(height) => write!(out, "a mantle of {height}"),
            Self::Jump(width) => write!(out, "a jump of {width}"),
            Self::Vault(height) => write!(out, "a vault of {height}"),
            Self::Crouch(height) => write!(out, "crouching to {height}"),
            Self::Allow(names) => {
                out.write_str(&names.iter().map(|name| words::quoted(name)).collect::<Vec<_>>().join(" and "))
            }
        }
    }
}
