//! What a game asks of one agent.

use glam::DVec3;

use super::order::{Ending, Reason};
use super::walker::Walker;
use super::{AgentId, AgentState, Crowd, ProfileId};
use crate::geometry::Point;
use crate::scene::LinkId;

/// The link that an agent is on, where a game plays its jump or its climb.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct OnLink {
    /// What [`Scene::add_link`](crate::Scene::add_link) returned. `None` if it was generated, imported or loaded.
    pub id: Option<LinkId>,
    /// The link's own name.
    pub name: Option<String>,
    /// Where the agent left the ground.
    pub from: [f64; 3],
    /// Where it lands.
    pub to: [f64; 3],
    /// How far along it is, from 0 to 1. This falls while an agent that is blocked turns back.
    pub progress: f64,
}

impl Crowd {
    /// Every agent, in the order in which they were added.
    pub fn agents(&self) -> impl ExactSizeIterator<Item = AgentId> + use<> {
        self.walkers.iter().map(|walker| walker.id).collect::<Vec<_>>().into_iter()
    }

    /// Where an agent's feet are.
    pub fn position(&self, agent: AgentId) -> Option<[f64; 3]> {
        self.walker(agent).map(|walker| walker.position().into())
    }

    /// Level, in units a second.
    pub fn velocity(&self, agent: AgentId) -> Option<[f64; 3]> {
        self.walker(agent).map(|walker| [walker.velocity.x, 0.0, walker.velocity.y])
    }

    /// What an agent is doing.
    pub fn state(&self, agent: AgentId) -> Option<AgentState> {
        self.walker(agent).map(Walker::state)
    }

    /// What is left of an agent's path: where it stands, the corners ahead with both ends of each link, and the end. It
    /// is empty while the agent has no path.
    pub fn path(&self, agent: AgentId) -> Vec<[f64; 3]> {
        let Some((walker, corridor)) = self.walker(agent).and_then(|walker| Some((walker, walker.corridor()?))) else {
            return Vec::new();
        };
        let mut points = corridor.corners(walker.at, walker.flight.is_some(), &self.groups[walker.group].mesh);
        points.insert(0, walker.position());
        points.dedup();
        points.into_iter().map(Into::into).collect()
    }

    /// The link that an agent is on, if any.
    pub fn link(&self, agent: AgentId) -> Option<OnLink> {
        let walker = self.walker(agent)?;
        let flight = walker.flight?;
        let mesh = &self.groups[walker.group].mesh;
        let ends = [flight.crossing.start, flight.crossing.landing];
        let hop = mesh.links.hops.iter().find(|hop| [hop.from.position(), hop.to.position()] == ends);
        let length = flight.origin.distance(flight.crossing.landing);
        Some(OnLink {
            id: hop.and_then(|hop| hop.id).map(LinkId),
            name: hop.and_then(|hop| mesh.kinds[hop.kind.0 as usize].name.clone()),
            from: flight.origin.into(),
            to: flight.crossing.landing.into(),
            progress: (flight.origin.distance(walker.position()) / length).min(1.0),
        })
    }

    /// The profile that an agent was added as.
    pub fn profile(&self, agent: AgentId) -> Option<ProfileId> {
        self.walker(agent).map(|walker| ProfileId(walker.group))
    }

    pub(crate) fn describe(&self, agent: AgentId) -> Option<String> {
        self.walker(agent).map(Walker::describe)
    }

    /// An agent's path as it was planned.
    pub(crate) fn line(&self, agent: AgentId) -> Option<&[DVec3]> {
        Some(&self.walker(agent)?.corridor()?.line)
    }

    /// The goal of an agent's last order. If that was unreachable, [`Scene::explain`](crate::Scene::explain) from the
    /// agent's position to this says why.
    pub fn goal(&self, agent: AgentId) -> Option<Point> {
        self.walker(agent)?.goal
    }

    /// Where an agent stands and where it was sent, if it has found that no path joins them.
    pub(crate) fn failed_route(&self, agent: AgentId) -> Option<[Point; 2]> {
        let walker = self.walker(agent)?;
        let has_no_path = match &walker.order {
            Some(order) => order.doom.is_some(),
            None => matches!(walker.ending?, Ending::Unreachable(reason) if reason != Reason::Blocked),
        };
        let height = walker.height.filter(|_| self.groups[walker.group].mesh.relief.is_some());
        has_no_path.then_some([Point { plan: walker.at, height }, walker.goal?])
    }
}
