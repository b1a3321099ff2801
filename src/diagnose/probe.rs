//! Pinned routes, checked against a bake. What is not proved does not pass.

use glam::DVec3;

use super::cover::is_only_unfit;
use super::explain::misplaced_end;
use super::trial::{Attempt, BEYOND};
use crate::path::way_within;
use crate::path::{Planner, Query, length_of};
use crate::scene::Probe;
use crate::words::{self, length};
use crate::world::Baked;

#[derive(Clone, Debug)]
pub struct ProbeResult {
    pub passed: bool,
    /// `None` if there is no way through.
    pub length: Option<f64>,
    /// Completes "The probe's route is ...".
    pub summary: String,
    /// Of its route, as far as that goes.
    pub points: Vec<DVec3>,
}

/// What `navscope check` uses when it is given no flags. A probe is saved, so no passing filter may bear on it.
pub fn probe_query() -> Query {
    Query::default().planner(Planner::Optimal)
}

pub fn check_probe(baked: &Baked, probe: &Probe, query: &Query) -> ProbeResult {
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
    ProbeResult { passed, length: found, summary, points }
}

/// Where only the hills on the shortest route in plan make that too long, a way round them may not be.
fn way_within_limit(attempt: &Attempt, probe: &Probe, query: &Query) -> Option<Vec<DVec3>> {
    let (route, limit) = (&attempt.route, probe.max_length?);
    let is_worth_it = route.is_shortest_in_plan && (route.length_in_plan()..route.length()).contains(&limit);
    let ends = route.ends[0].zip(route.ends[1]).filter(|_| is_worth_it && attempt.gets_through())?;
    way_within(attempt.baked.mesh(), ends.into(), limit, &query.filter)
}

/// Why it proves nothing that no route was found, as a sentence.
fn doubt(attempt: &Attempt, probe: &Probe, query: &Query) -> Option<String> {
    let ends = [probe.from, probe.to];
    let misplaced = misplaced_end(attempt, ends, query)
        .filter(|found| !found.at.is_some_and(|at| is_only_unfit(&attempt.baked, at)));
    misplaced.map(|found| found.message).or_else(|| attempt.may_lead_beyond().then(|| BEYOND.to_owned()))
}

/// `position` counts from 0.
pub fn probe_title(probe: &Probe, position: usize) -> String {
    probe.name.as_deref().map_or_else(|| format!("probe {}", position + 1), words::quoted)
}
