//! Checking a probe against a bake. A probe passes only if the bake proves what it expects.

use std::collections::btree_map::{BTreeMap, Entry};
use std::sync::Arc;

use glam::DVec3;

use super::ends::misplaced_end;
use super::explain::explain_all;
use super::explanation::Diagnosis;
use super::occupancy::is_only_unfit;
use super::trial::{Attempt, BEYOND};
use crate::path::{Planner, Query, length_of, way_within};
use crate::scene::{Probe, Scene};
use crate::words::{self, length};
use crate::world::{Baked, Cancelled, Progress, World};

#[derive(Clone, Debug)]
pub struct ProbeResult {
    pub passed: bool,
    /// `None` if there is no way through.
    pub length: Option<f64>,
    /// Completes "The probe's route is ...".
    pub summary: String,
    /// The points of the probe's route, as far as that goes.
    pub points: Vec<DVec3>,
    /// The bake that it was checked on.
    pub baked: Arc<Baked>,
}

/// The query that `navscope check` uses without flags. A probe is saved with its scene, so no temporary filter applies.
pub fn probe_query() -> Query {
    Query::default().planner(Planner::Optimal)
}

/// Checks probes, each on a bake for the profile that it names. A profile that the bake's scene lacks is `source`'s.
pub fn check_probes<'a>(
    baked: &Baked,
    probes: impl IntoIterator<Item = &'a Probe>,
    source: &Scene,
    query: &Query,
    progress: &Progress,
) -> Result<Vec<ProbeResult>, Cancelled> {
    let mut bakes = BTreeMap::from([(None, Arc::new(baked.clone()))]);
    let check = |probe: &'a Probe| {
        progress.check()?;
        if let Entry::Vacant(entry) = bakes.entry(probe.agent.as_ref()) {
            let agent =
                probe.agent.as_ref().and_then(|name| baked.scene.profile(name).or_else(|| source.profile(name)));
            let other = agent.filter(|&agent| agent != baked.scene.agent);
            let again = other.map(|agent| World::resuming(baked).bake_again(baked, agent, progress)).transpose()?;
            entry.insert(Arc::new(again.unwrap_or_else(|| baked.clone())));
        }
        Ok(check_probe(&bakes[&probe.agent.as_ref()], probe, query))
    };
    probes.into_iter().map(check).collect()
}

/// Checks the probes of a bake's own scene, in their order.
pub fn check_own_probes(baked: &Baked, query: &Query, progress: &Progress) -> Result<Vec<ProbeResult>, Cancelled> {
    check_probes(baked, baked.scene.probes.iter().map(|(_, probe)| &**probe), &baked.scene, query, progress)
}

/// Checks a probe on this very bake, whichever profile it names.
pub fn check_probe(baked: &Arc<Baked>, probe: &Probe, query: &Query) -> ProbeResult {
    let attempt = Attempt::new(baked, [probe.from, probe.to], query);
    let points = way_within_limit(&attempt, probe, query).unwrap_or_else(|| attempt.route.points.clone());
    let found = attempt.gets_through().then(|| length_of(&points));
    let (passed, summary) = match (found, probe.reachable, probe.max_length) {
        (Some(found), true, Some(most)) if found > most => {
            (false, format!("{} long, over the limit of {}", length(found), length(most)))
        }
        (Some(found), true, _) => (true, format!("{} long", length(found))),
        (Some(found), false, _) => (false, format!("open, {} long, but should be shut", length(found))),
        (None, true, _) => (false, "shut".to_owned()),
        (None, false, _) => match doubt(&attempt, probe, query) {
            Some(doubt) => (false, format!("not proved to be shut. {doubt}")),
            None => (true, "shut, as it should be".to_owned()),
        },
    };
    ProbeResult { passed, length: found, summary, points, baked: Arc::clone(baked) }
}

/// A way within the probe's length limit. If only hills make the shortest route in plan too long, one may go round
/// them.
fn way_within_limit(attempt: &Attempt, probe: &Probe, query: &Query) -> Option<Vec<DVec3>> {
    let (route, limit) = (&attempt.route, probe.max_length?);
    let is_worth_it = route.is_shortest_in_plan && (route.length_in_plan()..route.length()).contains(&limit);
    let ends = route.ends[0].zip(route.ends[1]).filter(|_| is_worth_it && attempt.gets_through())?;
    way_within(attempt.baked.mesh(), ends.into(), limit, &query.filter)
}

/// A sentence on why finding no route does not prove that the way is shut. `None` if it does prove that.
fn doubt(attempt: &Attempt, probe: &Probe, query: &Query) -> Option<String> {
    let ends = [probe.from, probe.to];
    let misplaced = misplaced_end(attempt, ends, query)
        .filter(|found| !found.at.is_some_and(|at| is_only_unfit(&attempt.baked, at)));
    misplaced.map(|found| found.message).or_else(|| attempt.may_lead_beyond().then(|| BEYOND.to_owned()))
}

/// What to call a probe in a sentence. `position` counts from 0.
pub fn probe_title(probe: &Probe, position: usize) -> String {
    let title = probe.name.as_deref().map_or_else(|| format!("probe {}", position + 1), words::quoted);
    probe.agent.iter().fold(title, |title, agent| format!("{title} for {}", words::printable(agent)))
}

/// A probe with its result, and why it has no path if it should have one.
pub type Checked<'a> = (&'a Probe, ProbeResult, Option<Diagnosis>);

pub fn explained_probes<'a>(
    baked: &'a Baked,
    query: &Query,
    progress: &Progress,
) -> Result<Vec<Checked<'a>>, Cancelled> {
    let results = baked.scene.probes.iter().zip(check_own_probes(baked, query, progress)?);
    let mut probes: Vec<_> = results.map(|((_, probe), result)| (&**probe, result, None)).collect();
    let mut shut: Vec<_> =
        probes.iter_mut().filter(|(probe, result, _)| probe.reachable && result.length.is_none()).collect();
    shut.sort_by_key(|(probe, ..)| &probe.agent);
    for of_a_profile in shut.chunk_by_mut(|a, b| a.0.agent == b.0.agent) {
        let routes: Vec<_> = of_a_profile.iter().map(|(probe, ..)| [probe.from, probe.to]).collect();
        let explanations = explain_all(&of_a_profile[0].1.baked, &routes, query, progress)?;
        of_a_profile.iter_mut().zip(explanations).for_each(|(probe, why)| probe.2 = Some(why));
    }
    Ok(probes)
}
