//! What a game tells one agent.

use std::sync::Arc;

use glam::DVec2;

use super::order::{Awaiting, Ending, Order, Progress};
use super::walker::{Control, Walker};
use super::{AgentId, Crowd, ProfileId, in_range_or_far};
use crate::geometry::{IntoPoint, Point};
use crate::path::Filter;
use crate::scene::{Agent, MAX_COORDINATE, check_point};

impl Crowd {
    /// Adds an agent, which moves to the nearest mesh within the query's snap distance once there is any.
    pub fn add<N>(&mut self, at: impl IntoPoint<N>) -> AgentId {
        self.add_as(ProfileId::default(), at)
    }

    /// Like [`Self::add`], for an agent of one of this crowd's profiles. For any other profile nobody is added, and the
    /// id names no agent.
    pub fn add_as<N>(&mut self, profile: ProfileId, at: impl IntoPoint<N>) -> AgentId {
        let id = self.new_id();
        if let Some(group) = self.groups.get(profile.0) {
            let mut walker = Walker::new(id, profile.0, group.agent, in_range_or_far(at.into_point()));
            group.place(&mut walker, &self.query);
            self.walkers.push(walker);
        }
        id
    }

    /// Adds somebody whom the agents avoid, and whom only [`Self::place`] moves. A player needs no mesh and takes no
    /// order, and is as tall as the crowd's first profile.
    pub fn add_player<N>(&mut self, at: impl IntoPoint<N>, radius: f64) -> AgentId {
        let id = self.new_id();
        let place = in_range_or_far(at.into_point());
        let body = Agent { radius: in_range_or_zero(radius), speed: 0.0, ..self.groups[0].agent };
        let control = Control::Player { was_at: place.plan };
        self.walkers.push(Walker { control, ..Walker::new(id, 0, body, place) });
        self.place(id, place);
        id
    }

    fn new_id(&mut self) -> AgentId {
        self.ever_added += 1;
        AgentId(self.ever_added - 1)
    }

    /// Takes an agent away. Any order that it has ends as [replaced](crate::Outcome::Replaced).
    pub fn remove(&mut self, agent: AgentId) {
        if let Some(index) = self.index_of(agent) {
            self.end_order(index, Ending::Replaced);
            self.walkers.remove(index);
        }
    }

    /// Has an agent stand where it is. Any order that it has ends as [replaced](crate::Outcome::Replaced).
    pub fn stop(&mut self, agent: AgentId) {
        self.take_control(agent, Control::Orders);
    }

    /// Has an agent walk with a velocity, in units a second, until it is sent, stopped or steered again. It keeps to
    /// its speed, slides along walls and avoids the others. Any order that it has ends as
    /// [replaced](crate::Outcome::Replaced).
    pub fn steer<N>(&mut self, agent: AgentId, velocity: impl IntoPoint<N>) {
        let velocity = Some(velocity.into_point()).filter(|it| check_point(it).is_ok());
        self.take_control(agent, Control::Velocity(velocity.map_or(DVec2::ZERO, |it| it.plan)));
    }

    /// Ends what an agent was doing. Returns its position in the list, unless it is a player.
    fn take_control(&mut self, agent: AgentId, control: Control) -> Option<usize> {
        let index = self.index_of(agent).filter(|&index| !self.walkers[index].is_player())?;
        self.end_order(index, Ending::Replaced);
        let walker = &mut self.walkers[index];
        walker.control = control;
        walker.home = None;
        walker.is_astray = false;
        walker.rests_at = None;
        Some(index)
    }

    /// Puts an agent where physics or a teleporter has left it, and from there on the nearest mesh. It keeps its order,
    /// which ends as unreachable if there is no mesh.
    ///
    /// An agent on a link stays on it unless the place is beyond the snap distance, seen from above. A place that is
    /// no number is ignored.
    pub fn place<N>(&mut self, agent: AgentId, at: impl IntoPoint<N>) {
        let place = at.into_point();
        let Some(index) = self.index_of(agent).filter(|_| check_point(&place).is_ok()) else { return };
        let walker = &mut self.walkers[index];
        let group = &self.groups[walker.group];
        let snap = self.query.snap.unwrap_or(group.mesh.body.snap);
        let is_near = place.plan.distance(walker.at) <= snap;
        if walker.is_player() {
            let ground = || Some(group.mesh.locate(place, snap)?.height);
            walker.height = place.height.or_else(ground).or(walker.height);
            walker.at = place.plan;
            return;
        } else if is_near && walker.flight.is_some() {
            return;
        }
        // In a jump, or given from above, a place that is near stays on the agent's own floor.
        let heights = [place.height.or(walker.height), walker.height].into_iter().filter(|_| is_near);
        match heights.filter_map(|height| group.locate(walker, Point { height, ..place }, snap, &self.query)).next() {
            Some(spot) => walker.stand(spot, &group.mesh),
            None => {
                walker.teleport(place);
                group.place(walker, &self.query);
            }
        }
    }

    /// Gives an agent its own top speed. At 0 it stands, and keeps its order.
    pub fn set_speed(&mut self, agent: AgentId, speed: f64) {
        if let Some(index) = self.index_of(agent).filter(|_| !speed.is_nan()) {
            self.walkers[index].speed = in_range_or_zero(speed);
        }
    }

    /// Gives an agent its own costs and exclusions in place of the crowd's, or with `None` the crowd's again. It plans
    /// again.
    pub fn set_filter(&mut self, agent: AgentId, filter: impl Into<Option<Filter>>) {
        if let Some(index) = self.index_of(agent) {
            let walker = &mut self.walkers[index];
            walker.filter = filter.into().map(Arc::new);
            walker.order.iter_mut().for_each(|order| order.restart());
        }
    }

    /// Of two agents that meet, the one of higher priority keeps its line, and goes first where only one fits. All begin
    /// at 0.
    pub fn set_priority(&mut self, agent: AgentId, priority: i32) {
        if let Some(index) = self.index_of(agent) {
            self.walkers[index].priority = priority;
        }
    }

    /// Gives an agent an order, in place of any that it has.
    pub fn send<N>(&mut self, agent: AgentId, goal: impl IntoPoint<N>) {
        self.send_near(agent, goal.into_point(), None);
    }

    /// `snap` is how far the goal may move to reach the mesh, if not as far as the query says.
    pub(crate) fn send_near(&mut self, agent: AgentId, goal: Point, snap: Option<f64>) {
        if let Some(index) = self.take_control(agent, Control::Orders) {
            self.serial += 1;
            let (walker, goal) = (&mut self.walkers[index], in_range_or_far(goal));
            walker.goal = Some(goal);
            walker.order = Some(Box::new(Order {
                serial: self.serial,
                progress: Progress::default(),
                began: self.tick,
                goal,
                snap: snap.or(self.query.snap).unwrap_or(self.groups[walker.group].mesh.body.snap),
                awaiting: Awaiting::Begin,
                corridor: None,
                is_complete: false,
                doom: None,
                itinerary: Vec::new(),
                near_goal: None,
                attempts: 0,
                nearest: f64::MAX,
                explored: 0.0,
                skirted: 0.0,
            }));
        }
    }
}

fn in_range_or_zero(number: f64) -> f64 {
    if number > 0.0 { number.min(MAX_COORDINATE) } else { 0.0 }
}
