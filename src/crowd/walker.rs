//! One agent, and what it has been told to do.

use glam::{DVec2, DVec3};

use super::corridor::{Corridor, Way};
use super::explorer::Ticket;
use super::frontier::Waypoint;
use super::planner::Reason;
use super::progress::Progress;
use super::traffic::Flight;
use crate::geometry::space::raised;
use crate::geometry::{Point, TileCoord};
use crate::mesh::{NavMesh, Poly, PolygonId, Spot};
use crate::words::{counted, length};

/// Agents this many radii apart are touching.
pub const TOUCHING: f64 = 2.5;
/// No step ever brings two agents nearer than this many radii.
pub const NEAREST: f64 = 1.6;
/// After this many of a person's seconds of getting nowhere an agent settles for where it is, if that will do.
pub const SETTLES_AFTER: f64 = 0.5;
/// After this many, it shoves.
pub const SHOVES_AFTER: f64 = 0.9;

/// Names an agent of one crowd. No later agent takes the id of one that was removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AgentId(pub(crate) u64);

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
    /// There is no way, the agent or its goal is off the mesh, or others block the way for good.
    Unreachable,
    /// It hit a [limit on exploring](crate::ExploreSettings).
    OutOfBudget,
    /// It was given another order, stopped or removed.
    Replaced,
}

/// What an agent is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum AgentState {
    /// It has never had an order.
    Idle,
    /// It stands until ground has been baked or a path found.
    Waiting,
    /// It is on a path to the edge of known ground.
    Exploring,
    /// It is on a path to its goal.
    Walking,
    /// Its last order ended like this.
    Done(Outcome),
}

/// What an order is waiting for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Errand {
    /// To ask for the ground under the agent and its goal.
    Begin,
    Baking(Ticket),
    Queued,
    /// With the number of the request.
    Searching(u64),
    None,
}

#[derive(Debug)]
pub struct Order {
    pub serial: u64,
    pub progress: Progress,
    pub began: u64,
    pub goal: Point,
    pub snap: f64,
    pub errand: Errand,
    pub corridor: Option<Corridor>,
    pub is_complete: bool,
    pub itinerary: Vec<Waypoint>,
    pub near_goal: Option<TileCoord>,
    /// Attempts in a row that brought it no nearer than `nearest`.
    pub attempts: u32,
    pub nearest: f64,
    pub explored: f64,
    /// For how many seconds it has gone round a group at its goal.
    pub skirted: f64,
}

/// How an order ended, with the detail that its words need.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ending {
    /// With where the goal was on the mesh.
    Arrived(DVec2),
    Unreachable(Reason),
    TooManyAttempts,
    TooFar,
    Trapped,
    Replaced,
}

/// Being told to make way.
#[derive(Clone, Copy, Debug)]
pub struct Shove {
    /// Of the agent that it is making way for. The lower one has the right of way.
    pub rank: u64,
    pub heading: DVec2,
    /// For how much longer.
    pub left: f64,
}

#[derive(Debug)]
pub struct Walker {
    pub id: AgentId,
    pub at: DVec2,
    /// `None` until it has stood on a mesh, if it was placed from above.
    pub height: Option<f64>,
    /// In the crowd's current snapshot.
    pub footing: Option<(Poly, PolygonId)>,
    pub has_stood: bool,
    /// Over the last tick, which may be several steps.
    pub velocity: DVec2,
    pub last_step: DVec2,
    pub order: Option<Order>,
    pub ending: Option<Ending>,
    /// The corner that it is walking to, unless that must be found again.
    pub aim: Option<DVec2>,
    /// With no order, its way back to where it was pushed aside from.
    pub post: Option<Corridor>,
    /// For how many seconds in all, since traffic last passed.
    pub kept_from_post: f64,
    /// Whether it is so far from its post that it may shove others to get there.
    pub is_astray: bool,
    /// For how many seconds it has hardly got on.
    pub stalled: f64,
    /// For how many it has walked freely.
    pub unhindered: f64,
    pub way: Way,
    /// Its [right of way](super::right_of_way), if it needs any.
    pub ticket: Option<u64>,
    pub shove: Option<Shove>,
    /// 0 if it makes way or queues. If it stands behind one who does, how old its word of that is.
    pub hold_up: Option<f64>,
    /// Whether it waits for its turn on a link.
    pub is_queuing: bool,
    /// Whether it has its turn on the links that it is crossing.
    pub has_claim: bool,
    pub flight: Option<Flight>,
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

impl Order {
    /// Forgets its path, and begins again from where the agent is.
    pub fn restart(&mut self) {
        (self.errand, self.corridor, self.is_complete) = (Errand::Begin, None, false);
    }
}

impl Walker {
    pub fn new(id: AgentId, place: Point) -> Self {
        Self {
            id,
            at: place.plan,
            height: place.height,
            footing: None,
            has_stood: false,
            velocity: DVec2::ZERO,
            order: None,
            ending: None,
            aim: None,
            post: None,
            is_astray: false,
            kept_from_post: 0.0,
            stalled: 0.0,
            last_step: DVec2::ZERO,
            unhindered: 0.0,
            way: Way::default(),
            ticket: None,
            shove: None,
            hold_up: None,
            is_queuing: false,
            has_claim: false,
            flight: None,
        }
    }

    pub fn position(&self) -> DVec3 {
        raised(self.at, self.height.unwrap_or(0.0))
    }

    pub fn spot(&self) -> Option<Spot> {
        Some(Spot { poly: self.footing?.0, at: self.at, height: self.height? })
    }

    pub fn corridor(&self) -> Option<&Corridor> {
        self.order.as_ref()?.corridor.as_ref()
    }

    pub fn is_waiting(&self) -> bool {
        self.hold_up.is_some()
    }

    pub fn is_hindered(&self) -> bool {
        self.stalled > 0.0 || self.is_waiting() || self.shove.is_some()
    }

    /// Whether the two are about to go the same way through one portal or link.
    pub fn goes_with(&self, other: &Self) -> bool {
        self.way[0].is_some() && other.way.contains(&self.way[0])
            || other.way[0].is_some() && self.way.contains(&other.way[0])
    }

    pub fn stand(&mut self, spot: Spot, mesh: &NavMesh) {
        if let Some(order) = self.order.as_mut().filter(|order| !order.is_complete) {
            order.explored += self.at.distance(spot.at);
        }
        (self.at, self.height) = (spot.at, Some(spot.height));
        if self.footing.is_none_or(|(poly, _)| poly != spot.poly) {
            (self.footing, self.aim) = (Some((spot.poly, mesh.id_of(spot.poly))), None);
            self.post.take_if(|post| !post.follow(spot.poly, mesh));
            if let Some(order) = &mut self.order
                && order.corridor.as_mut().is_some_and(|corridor| !corridor.follow(spot.poly, mesh))
            {
                order.restart();
                order.progress.strays += 1;
            }
        }
    }

    pub fn state(&self) -> AgentState {
        match (&self.order, self.ending) {
            (Some(order), _) if order.corridor.is_none() => AgentState::Waiting,
            (Some(order), _) if order.is_complete => AgentState::Walking,
            (Some(_), _) => AgentState::Exploring,
            (None, Some(ending)) => AgentState::Done(ending.outcome()),
            (None, None) => AgentState::Idle,
        }
    }

    /// As sentences.
    pub fn describe(&self) -> String {
        let Some(order) = &self.order else { return describe_ending(self.ending).to_owned() };
        let doing = match (order.errand, &order.corridor) {
            _ if self.flight.is_some() => "It is taking a link.".to_owned(),
            _ if self.shove.is_some() => "It is making way for another.".to_owned(),
            _ if self.is_waiting() => "It is waiting for its turn.".to_owned(),
            (Errand::Begin | Errand::Baking(_), None) => "It is waiting for ground to be baked.".to_owned(),
            (_, None) => "It is waiting for a path.".to_owned(),
            _ if self.stalled > 1.0 => "It is held up by others.".to_owned(),
            _ if order.is_complete => "It is walking a complete path.".to_owned(),
            (_, Some(corridor)) => {
                let place = if order.itinerary.is_empty() { "the known point nearest its goal" } else { "a frontier" };
                format!("It is walking a partial path to {place}, {} away.", length(corridor.end().distance(self.at)))
            }
        };
        let tries = match order.attempts {
            2.. if !order.is_complete => {
                format!(" {} in a row have brought it no nearer.", counted(order.attempts as usize, "attempt"))
            }
            _ => String::new(),
        };
        format!("{doing} Its goal is {} away.{tries}", length(order.goal.plan.distance(self.at)))
    }
}

fn describe_ending(ending: Option<Ending>) -> &'static str {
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
