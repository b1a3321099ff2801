//! An order to go somewhere: how far it has got, and how it ends.

use glam::DVec2;

use super::corridor::Corridor;
use super::explore::Ticket;
use super::explore::frontier::Waypoint;
use crate::geometry::{Point, TileCoord};

/// How an order ended. Each ends exactly once.
///
/// ```
/// # let mut scene = navscope::Scene::default();
/// # scene.add(navscope::Piece::floor(navscope::Shape::rectangle([0.0, 0.0], [21.0, 11.0], 0.0)));
/// use navscope::{Crowd, Outcome};
///
/// let mut crowd = Crowd::on(&scene.bake()?, scene.agent)?;
/// let [walker, victim] = [-2.0, 2.0].map(|z| crowd.add([0.0, 0.0, z]));
/// crowd.send(walker, [5.0, 0.0, -2.0]);
/// crowd.send(victim, [5.0, 0.0, 2.0]);
/// crowd.remove(victim);
/// while crowd.is_busy() {
///     crowd.tick();
/// }
/// assert_eq!(crowd.take_outcomes(), [(victim, Outcome::Replaced), (walker, Outcome::Arrived)]);
/// # Ok::<(), navscope::BakeError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// The agent is within twice its radius of the goal, or in a group that has gathered there.
    Arrived,
    /// There is no way, the agent or its goal is off the mesh, or others block the way for good. The agent has walked
    /// as near as it can.
    Unreachable,
    /// It hit a [limit on exploring](crate::ExploreSettings).
    OutOfBudget,
    /// It was given another order, stopped or removed.
    Replaced,
}

/// What an order is waiting for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Awaiting {
    /// The order has yet to ask for the ground under the agent and its goal.
    Begin,
    Baking(Ticket),
    Queued,
    /// A search is running, for the request of this number.
    Searching(u64),
    /// The agent is walking its corridor.
    Nothing,
}

#[derive(Debug)]
pub struct Order {
    pub serial: u64,
    pub progress: Progress,
    pub began: u64,
    pub goal: Point,
    pub snap: f64,
    pub awaiting: Awaiting,
    pub corridor: Option<Corridor>,
    /// Whether the order is over at the end of its corridor.
    pub is_complete: bool,
    /// Why the goal cannot be reached, once that is known.
    pub doom: Option<Reason>,
    pub itinerary: Vec<Waypoint>,
    pub near_goal: Option<TileCoord>,
    /// Attempts in a row that brought it no nearer than `nearest`.
    pub attempts: u32,
    pub nearest: f64,
    /// How far the agent has walked without a complete path.
    pub explored: f64,
    /// For how many seconds it has gone round a group at its goal.
    pub skirted: f64,
}

impl Order {
    /// Forgets its path, and begins again from where the agent is.
    pub fn restart(&mut self) {
        (self.awaiting, self.corridor, self.is_complete, self.doom) = (Awaiting::Begin, None, false, None);
    }
}

/// How an order ended, with the detail that its words need.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ending {
    /// The agent reached the end of its path, which was at this place on the mesh.
    Arrived(DVec2),
    Unreachable(Reason),
    TooManyAttempts,
    TooFar,
    Trapped,
    Replaced,
}

impl Ending {
    pub fn outcome(self) -> Outcome {
        match self {
            Self::Arrived(_) => Outcome::Arrived,
            Self::Unreachable(_) => Outcome::Unreachable,
            Self::TooManyAttempts | Self::TooFar | Self::Trapped => Outcome::OutOfBudget,
            Self::Replaced => Outcome::Replaced,
        }
    }
}

pub fn describe_ending(ending: Option<Ending>) -> &'static str {
    match ending {
        None | Some(Ending::Replaced) => "It has no order.",
        Some(Ending::Arrived(_)) => "It has arrived.",
        Some(Ending::Unreachable(Reason::StartOffMesh)) => "Unreachable: it is off the mesh itself.",
        Some(Ending::Unreachable(Reason::GoalOffMesh)) => "Unreachable: its goal is off the mesh.",
        Some(Ending::Unreachable(Reason::StartSealed)) => "Unreachable: no frontier is left on its side.",
        Some(Ending::Unreachable(Reason::GoalSealed)) => "Unreachable: its goal is walled in.",
        Some(Ending::Unreachable(Reason::Separated)) => "Unreachable: no path leads to its goal.",
        Some(Ending::Unreachable(Reason::Blocked)) => "Unreachable: others block its way, and cannot make room.",
        Some(Ending::TooManyAttempts) => "Out of budget: too many attempts in a row brought it no nearer.",
        Some(Ending::TooFar) => "Out of budget: it walked as far as it may without finding a complete path.",
        Some(Ending::Trapped) => {
            "Out of budget: it is trapped at the known point nearest its goal, and may bake no farther."
        }
    }
}

/// Why a goal cannot be reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    StartOffMesh,
    GoalOffMesh,
    StartSealed,
    GoalSealed,
    Separated,
    /// Other agents block the way.
    Blocked,
}

#[derive(Clone, Copy, Debug)]
pub struct Progress {
    /// The least that has ever been left of its path: the number of portals and links, and the distance to the next.
    pub least_left: (usize, f64),
    /// For how long the agent has been hindered since it, or one that it waits behind, last made progress.
    pub lost: f64,
    pub has_just_advanced: bool,
    /// How often it has been pushed so far off its path that it needed another.
    pub strays: u32,
}

impl Default for Progress {
    fn default() -> Self {
        Self { least_left: (usize::MAX, 0.0), lost: 0.0, has_just_advanced: false, strays: 0 }
    }
}

impl Progress {
    pub fn start_a_new_path(&mut self) {
        self.least_left = Self::default().least_left;
    }
}
