//! Offering to crouch, where a shorter agent gets through.

use super::advice::{Advice, Remedy};
use super::fix::Fix;
use super::limits::{Limit, differences};
use super::search::{Mending, Search};
use super::trial::Trials;
use crate::scene::Agent;
use crate::words::CROUCH;
use crate::world::Cancelled;

/// The lowest that an agent is asked to crouch, as a share of its height. That is a crawl.
const LOWEST: f64 = 1.0 / 3.0;

/// A mending's `fixes` with a crouch in place of a lesser height, if that opens all its crossings too.
pub fn crouching(
    search: &Search,
    mending: &Mending,
    fixes: impl Iterator<Item = Fix>,
) -> Result<Option<Advice>, Cancelled> {
    let Search { baked, query, progress, .. } = *search;
    let agent = baked.scene.agent;
    let fixes: Vec<Fix> =
        fixes.map(|fix| if let Fix::Height(height) = fix { Fix::Crouch(height) } else { fix }).collect();
    let changed: Agent = fixes.iter().fold(agent, |agent, fix| fix.applied_to(agent));
    let is_plausible = |limit: &Limit| limit.allows(agent, limit.of(changed));
    let is_wanted = (LOWEST * agent.height..agent.headroom()).contains(&changed.headroom())
        && differences(agent, changed).iter().all(is_plausible)
        && !query.filter.excluded.contains(CROUCH);
    if !is_wanted || mending.crossings.is_empty() {
        return Ok(None);
    }
    for crossing in &mending.crossings {
        let mut trials = Trials::new(baked, crossing.region(agent.radius), crossing.ends, query, progress);
        if !trials.attempt(changed)?.gets_through() {
            return Ok(None);
        }
    }
    let message = match &fixes[..] {
        [_] => format!("Crouching to {} gets there.", changed.crouch_height),
        _ => format!("An agent with {} gets through.", Fix::listed(&fixes)),
    };
    Ok(Some(Advice { message, remedy: Remedy::Agent(fixes) }))
}
