//! What the agents of one profile share: a body, and the ground that fits it.

use super::explore::Explorer;
use super::planner;
use super::walker::Walker;
use crate::geometry::Point;
use crate::mesh::{NavMesh, Spot};
use crate::path::{Ground, Query};
use crate::scene::{Agent, BakeError};

/// Names one size of agent in a crowd. The default is the one that the crowd was made with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ProfileId(pub(crate) usize);

pub struct Group {
    pub agent: Agent,
    pub mesh: NavMesh,
    /// `None` on a finished mesh.
    pub explorer: Option<Explorer>,
}

impl Group {
    pub fn on(mesh: &NavMesh, agent: Agent) -> Result<Self, BakeError> {
        agent.validate().map_err(|invalid| BakeError(invalid.within("agent")))?;
        Ok(Self { agent, mesh: mesh.clone(), explorer: None })
    }

    pub fn least_island(&self) -> f64 {
        self.explorer.as_ref().map_or(0.0, |explorer| explorer.scene().least_island_area())
    }

    /// Takes up its explorer's newest snapshot.
    pub fn refresh(&mut self) {
        self.explorer.iter().for_each(|explorer| self.mesh = explorer.baked.mesh().clone());
    }

    /// The nearest ground that is open to an agent. `query` is the crowd's.
    pub fn locate(&self, walker: &Walker, place: Point, reach: f64, query: &Query) -> Option<Spot> {
        let ground = Ground::new(&self.mesh, walker.filter.as_deref().unwrap_or(&query.filter));
        planner::locate(&ground, place, reach, self.least_island())
    }

    /// Finds the mesh under an agent, once the ground there is known.
    pub fn place(&self, walker: &mut Walker, query: &Query) {
        let snap = query.snap.unwrap_or(self.mesh.body.snap);
        let is_unknown = self.explorer.as_ref().is_some_and(|explorer| !explorer.knows(walker.at, snap));
        if walker.flight.is_some() || walker.is_player() || is_unknown {
            return;
        }
        let place = Point { plan: walker.at, height: walker.height };
        // An agent that an edit has built over is moved out to the nearest side.
        let mut reaches = [snap, 16.0 * snap].into_iter().take(1 + usize::from(walker.has_stood));
        if let Some(spot) = reaches.find_map(|reach| self.locate(walker, place, reach, query)) {
            walker.polygon = Some((spot.poly, self.mesh.id_of(spot.poly)));
            (walker.at, walker.home, walker.height, walker.has_stood, walker.aim) =
                (spot.at, None, Some(spot.height), true, None);
        }
    }
}
