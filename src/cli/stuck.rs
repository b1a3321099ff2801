//! The agents of a simulation that did not arrive, and why.

use serde_json::{Value, json};

use super::explain::{with_explanation, with_place};
use crate::crowd::{AgentId, AgentState, Crowd, Outcome};
use crate::diagnose::{Cause, Diagnosis, bound_round, explain_all};
use crate::geometry::Point;
use crate::path::Query;
use crate::scene::Scene;
use crate::world::{Baked, Cancelled, Progress, World};

/// On endless terrain each route needs a bake of its own, so only this many of each profile are explained.
const MOST_ON_TERRAIN: usize = 8;

/// One size of agent in the crowd.
pub struct Profile {
    pub name: Option<String>,
    pub scene: Scene,
    /// `None` if its agents bake on demand.
    pub baked: Option<Baked>,
}

pub struct Stuck {
    agent: AgentId,
    /// Why no path leads from where it stands to its goal, and that with its place as a sentence.
    why: Option<(Diagnosis, String)>,
}

pub fn stuck(crowd: &Crowd, profiles: &[Profile], query: &Query, progress: &Progress) -> Result<Vec<Stuck>, Cancelled> {
    let agents = crowd.agents().filter(|&agent| crowd.state(agent) != Some(AgentState::Done(Outcome::Arrived)));
    let mut stuck: Vec<Stuck> = agents.map(|agent| Stuck { agent, why: None }).collect();
    for (id, profile) in crowd.profiles().zip(profiles) {
        let own = stuck.iter_mut().filter(|stuck| crowd.profile(stuck.agent) == Some(id));
        let mut failed: Vec<_> = own.filter_map(|stuck| Some((crowd.failed_route(stuck.agent)?, stuck))).collect();
        let (size, most) = if profile.scene.is_endless() { (1, MOST_ON_TERRAIN) } else { (usize::MAX, 1) };
        for together in failed.chunks_mut(size).take(most) {
            let routes: Vec<[Point; 2]> = together.iter().map(|(route, _)| *route).collect();
            let Some(baked) = profile.bake_for(&routes, progress)? else { continue };
            for ((_, stuck), why) in together.iter_mut().zip(explain_all(&baked, &routes, query, progress)?) {
                stuck.why = (why.cause != Cause::None).then(|| (why.clone(), with_place(&why, &baked)));
            }
        }
    }
    Ok(stuck)
}

impl Profile {
    /// `None` if the routes span too much to bake at once.
    fn bake_for(&self, routes: &[[Point; 2]], progress: &Progress) -> Result<Option<Baked>, Cancelled> {
        let mut scene = self.scene.clone();
        bound_round(&mut scene, routes.iter().flatten().copied());
        let is_far = self.scene.is_endless()
            && routes.iter().any(|[from, to]| from.plan.distance(to.plan) > 100.0 * scene.agent.height);
        let world = || World::new(&scene).ok().filter(|_| !is_far);
        self.baked.clone().map(Ok).or_else(|| Some(world()?.bake(progress))).transpose()
    }
}

impl Stuck {
    pub fn in_words(&self, crowd: &Crowd) -> String {
        let words = self.why.as_ref().map(|why| why.1.clone()).or_else(|| crowd.describe(self.agent));
        format!("agent {}: {}", self.agent.0 + 1, words.unwrap_or_default())
    }

    pub fn to_json(&self, crowd: &Crowd, profiles: &[Profile]) -> Value {
        let state = match crowd.state(self.agent) {
            Some(AgentState::Done(Outcome::Unreachable)) => "unreachable",
            Some(AgentState::Done(Outcome::OutOfBudget)) => "out_of_budget",
            _ => "walking",
        };
        let row = json!({
            "index": self.agent.0, "agent": crowd.profile(self.agent).and_then(|id| profiles[id.0].name.as_ref()), "state": state,
            "position": crowd.position(self.agent), "goal": crowd.goal(self.agent).map(Point::xyz),
            "cause": null, "message": crowd.describe(self.agent),
        });
        self.why.iter().fold(row, |row, (why, _)| with_explanation(row, why))
    }
}
