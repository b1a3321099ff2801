//! Answers about a bake: why there is no path or no mesh, where it is tight, what changed, and how it was made.
//!
//! ```text
//!                   +--> crossings --> blame --+
//! ends --> search --+                          +--> link_fixes --> advise --> reach, findings
//!                   +--> closest, separation --+
//! ```

mod advice;
mod advise;
mod against_level;
mod audit;
mod blame;
mod blockage;
mod closest;
mod crossings;
mod crouching;
mod diff;
mod doors;
mod ends;
mod excerpt;
mod explain;
mod explanation;
mod findings;
mod fittings;
mod fix;
mod flipped;
mod floor_hole;
mod gaps;
mod limits;
mod link_fixes;
mod occupancy;
mod probe;
mod reach;
mod replay;
mod room;
mod rounding;
mod search;
mod separation;
#[cfg(test)]
mod tests;
mod trial;
mod walkability;
mod walls;

pub use advice::{Advice, Remedy};
pub use audit::{Audit, Sample, audit};
pub use diff::{Change, ChangeKind, Diff, Difference, ProbeChange, StoreyChange, diff};
pub use doors::{Door, Stake, doors};
pub use excerpt::{bake_for, bound_round};
pub use explain::{explain, explain_all};
pub use explanation::{Cause, Diagnosis, Explanation};
pub use findings::{Finding, Trouble, findings};
pub use fix::Fix;
pub use occupancy::{cover_at, spot_under};
pub use probe::{ProbeResult, check_own_probes, check_probe, explained_probes, probe_query, probe_title};
pub use reach::{Island, Reach, reach};
pub use replay::{Frame, Phase, Replay};
pub use rounding::round_down;
pub use trial::Attempt;
pub use walkability::steepness;
