//! Pinned routes, checked against a bake.

use super::trial::Attempt;
use crate::path::{Planner, Query, Route};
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
    pub route: Route,
}

/// What `navscope check` uses when it is given no flags. A probe is saved, so no passing filter may bear on it.
pub fn probe_query() -> Query {
    Query::default().planner(Planner::Optimal)
}

pub fn check_probe(baked: &Baked, probe: &Probe, query: &Query) -> ProbeResult {
    let attempt = Attempt::new(baked, [probe.from, probe.to], query);
    let found = attempt.gets_through().then(|| attempt.route.length());
    let (passed, summary) = match (found, probe.reachable, probe.max_length) {
        (Some(found), true, Some(most)) if found > most => {
            (false, format!("{} long, over the limit of {}", length(found), length(most)))
        }
        (Some(found), true, _) => (true, format!("{} long", length(found))),
        (Some(found), false, _) => (false, format!("open, {} long, but should be shut", length(found))),
        (None, true, _) => (false, "shut".to_owned()),
        (None, false, _) => (true, "shut, as it should be".to_owned()),
    };
    ProbeResult { passed, length: found, summary, route: attempt.route }
}

/// `position` counts from 0.
pub fn probe_title(probe: &Probe, position: usize) -> String {
    probe.name.as_deref().map_or_else(|| format!("probe {}", position + 1), words::quoted)
}
