//! Answers about a bake: why there is no path or no mesh, where it is tight, what changed, and how it was made.

mod audit;
mod batch;
mod blockage;
mod diff;
mod doors;
mod excerpt;
mod explain;
mod explanation;
mod flipped;
mod floor_hole;
mod gaps;
mod leaps;
mod limits;
mod occupancy;
mod probe;
mod reach;
mod replay;
mod room;
mod rounding;
mod separation;
#[cfg(test)]
mod tests;
mod trial;
mod walkability;
mod walls;

pub use audit::{Audit, Sample, audit};
pub use batch::explain_all;
pub use diff::{Diff, Difference, ProbeChange, StoreyChange, diff};
pub use doors::{Door, Stake, doors};
pub use excerpt::{bake_for, bound_round};
pub use explain::explain;
pub use explanation::{Cause, Diagnosis, Explanation, Fix};
pub use occupancy::{cover_at, spot_under};
pub use probe::{ProbeResult, check_own_probes, check_probe, probe_query, probe_title};
pub use reach::{Island, Reach, reach};
pub use replay::{Frame, Phase, Replay};
pub use rounding::round_down;
pub use trial::Attempt;
pub use walkability::steepness;
