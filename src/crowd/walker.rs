//! One agent, and what it has been told to do.

use std::sync::Arc;

use glam::{DVec2, DVec3};

use super::corridor::{Corridor, Flight, Way};
use super::order::{Awaiting, Ending, Order, Outcome, describe_ending};
use super::right_of_way::Rank;
use crate::geometry::Point;
use crate::geometry::space::raised;
use crate::mesh::{NavMesh, Poly, PolygonId, Spot};
use crate::path::Filter;
use crate::scene::Agent;
use crate::words::{counted, length};

/// Agents this many radii apart are touching.
pub const TOUCHING: f64 = 2.5;
/// No step ever brings two agents nearer than this many radii.
pub const NEAREST: f64 = 1.6;
/// After this many of a person's seconds of getting nowhere an agent settles for where it is, if that will do.
pub const SETTLES_AFTER: f64 = 0.5;
/// After this many, it shoves.
pub const SHOVES_AFTER: f64 = 0.9;
/// A player who moves more radii than this in one frame has been teleported.
const LONGEST_PLAYER_STEP: f64 = 8.0;

/// Names an agent of one crowd. No later agent takes the id of one that was removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AgentId(pub(crate) u64);

/// What an agent is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum AgentState {
    /// It has never had an order.
    Idle,
    /// It stands until ground has been baked or a path found.
    Waiting,
    /// It is on a partial path: to the edge of known ground, or as near as it can get to a goal that is out of reach.
    Exploring,
    /// It is on a path to its goal.
    Walking,
    /// Its last order ended like this.
    Done(Outcome),
    /// The game moves it: it was given a [velocity](crate::Crowd::steer), or is a [player](crate::Crowd::add_player).
    Steered,
}

/// Who decides where an agent goes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Control {
    Orders,
    Velocity(DVec2),
    /// The game alone moves it. `was_at` is where it stood when time last moved on.
    Player {
        was_at: DVec2,
    },
}

/// A demand that an agent make way.
#[derive(Clone, Copy, Debug)]
pub struct Shove {
    /// The rank of the agent that it is making way for.
    pub rank: Rank,
    pub heading: DVec2,
    /// For how much longer the shove lasts.
    pub left: f64,
}

#[derive(Debug)]
pub struct Walker {
    pub id: AgentId,
    /// The position of its profile among the crowd's.
    pub group: usize,
    /// Its profile's radius and height, which its neighbours need at every step.
    pub radius: f64,
    pub stature: f64,
    pub speed: f64,
    pub priority: i32,
    /// `None` if it has the crowd's.
    pub filter: Option<Arc<Filter>>,
    pub control: Control,
    pub at: DVec2,
    /// `None` until it has stood on a mesh, if it was placed from above.
    pub height: Option<f64>,
    /// The polygon that it stands in, in the crowd's current snapshot.
    pub polygon: Option<(Poly, PolygonId)>,
    pub has_stood: bool,
    /// The mean over the time that last passed, which may be several steps.
    pub velocity: DVec2,
    /// That of its last step.
    pub motion: DVec2,
    /// Boxed, since its neighbours read an agent at every step and a small one is quicker to read.
    pub order: Option<Box<Order>>,
    pub ending: Option<Ending>,
    /// The goal of its last order.
    pub goal: Option<Point>,
    /// The end of the path that it has walked to the end of. Others that come there gather round it.
    pub rests_at: Option<DVec2>,
    /// The corner that it is walking to, unless that must be found again.
    pub aim: Option<DVec2>,
    /// The way back to where it was pushed aside from, if it has no order.
    pub home: Option<Corridor>,
    /// The share of its patience that it has spent on getting home, since traffic last passed.
    pub kept_from_home: f64,
    /// Whether it is so far from home that it may shove others to get there.
    pub is_astray: bool,
    /// For how many seconds it has hardly moved the way that it wants to.
    pub stalled: f64,
    /// For how many seconds it has walked freely.
    pub unhindered: f64,
    pub way: Way,
    /// Its [right of way](super::right_of_way), if it needs any.
    pub ticket: Option<u64>,
    pub shove: Option<Shove>,
    /// `None` unless it is waiting. It is 0 if it makes way or queues itself, and grows by a step's time with each
    /// agent that stands between it and one that does.
    pub hold_up: Option<f64>,
    /// Whether it waits for its turn on a link.
    pub is_queuing: bool,
    /// Whether it has its turn on the links that it is crossing.
    pub has_claim: bool,
    pub flight: Option<Flight>,
}

impl Walker {
    pub fn new(id: AgentId, group: usize, agent: Agent, place: Point) -> Self {
        Self {
            id,
            group,
            radius: agent.radius,
            stature: agent.height,
            speed: agent.speed,
            priority: 0,
            filter: None,
            control: Control::Orders,
            at: place.plan,
            height: place.height,
            polygon: None,
            has_stood: false,
            velocity: DVec2::ZERO,
            order: None,
            ending: None,
            goal: None,
            rests_at: None,
            aim: None,
            home: None,
            is_astray: false,
            kept_from_home: 0.0,
            stalled: 0.0,
            motion: DVec2::ZERO,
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

    /// The radius in which distances between the two are counted.
    pub fn radius_with(&self, other: &Self) -> f64 {
        self.radius.midpoint(other.radius)
    }

    pub fn spot(&self) -> Option<Spot> {
        Some(Spot { poly: self.polygon?.0, at: self.at, height: self.height? })
    }

    pub fn corridor(&self) -> Option<&Corridor> {
        self.order.as_ref()?.corridor.as_ref()
    }

    pub fn is_player(&self) -> bool {
        matches!(self.control, Control::Player { .. })
    }

    /// Whether it has nowhere to go but home.
    pub fn is_idle(&self) -> bool {
        self.order.is_none() && self.flight.is_none() && self.control == Control::Orders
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
        if self.polygon.is_none_or(|(poly, _)| poly != spot.poly) {
            (self.polygon, self.aim) = (Some((spot.poly, mesh.id_of(spot.poly))), None);
            self.home.take_if(|home| !home.follow(spot.poly, mesh));
            if let Some(order) = &mut self.order
                && order.corridor.as_mut().is_some_and(|corridor| !corridor.follow(spot.poly, mesh))
            {
                order.restart();
                order.progress.strays += 1;
            }
        }
    }

    /// Takes it off the mesh and any link, to a place from which it plans again.
    pub fn teleport(&mut self, place: Point) {
        self.at = place.plan;
        self.height = place.height;
        self.polygon = None;
        self.has_stood = false;
        self.flight = None;
        self.has_claim = false;
        self.home = None;
        self.rests_at = None;
        self.motion = DVec2::ZERO;
        self.order.iter_mut().for_each(|order| order.restart());
    }

    /// A player's velocity is how far the game has moved it, unless that was a leap.
    pub fn begin_frame(&mut self, seconds: f64) {
        self.velocity = DVec2::ZERO;
        if let Control::Player { was_at } = &mut self.control {
            let step = self.at - std::mem::replace(was_at, self.at);
            self.motion = if step.length() <= LONGEST_PLAYER_STEP * self.radius { step / seconds } else { DVec2::ZERO };
        }
    }

    pub fn state(&self) -> AgentState {
        match (&self.order, self.ending) {
            _ if self.control != Control::Orders => AgentState::Steered,
            (Some(order), _) if order.corridor.is_none() => AgentState::Waiting,
            (Some(order), _) if order.is_complete && order.doom.is_none() => AgentState::Walking,
            (Some(_), _) => AgentState::Exploring,
            (None, Some(ending)) => AgentState::Done(ending.outcome()),
            (None, None) => AgentState::Idle,
        }
    }

    /// What the agent is doing, as sentences.
    pub fn describe(&self) -> String {
        let Some(order) = &self.order else { return describe_ending(self.ending).to_owned() };
        let doing = match (order.awaiting, &order.corridor) {
            _ if self.flight.is_some() => "It is taking a link.".to_owned(),
            _ if self.shove.is_some() => "It is making way for another.".to_owned(),
            _ if self.is_waiting() => "It is waiting for its turn.".to_owned(),
            (Awaiting::Begin | Awaiting::Baking(_), None) => "It is waiting for ground to be baked.".to_owned(),
            (_, None) => "It is waiting for a path.".to_owned(),
            _ if self.stalled > 1.0 => "It is held up by others.".to_owned(),
            _ if order.doom.is_some() => "It cannot reach its goal, and is walking as near as it can.".to_owned(),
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
