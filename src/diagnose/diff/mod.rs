//! What changed between two bakes.

mod ground;
mod links;
mod surfaces;

use glam::DVec3;

use super::probe::{check_probes, probe_query, probe_title};
use crate::path::Query;
use crate::scene::{BakeError, Lacks, Probe, Scene};
use crate::words::length;
use crate::world::{Baked, Cancelled, Progress};
use ground::{Ground, by_storey, only_in};

/// What [`Scene::diff`] found. Areas are as seen from above.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Difference {
    /// The area of the ground that only the earlier mesh has.
    pub lost: f64,
    /// The area of the ground that only the later mesh has.
    pub gained: f64,
    /// The same for each storey that changed, from the lowest up.
    pub storeys: Vec<StoreyChange>,
    /// The probes, of either scene, that pass on one mesh and fail on the other.
    pub probes: Vec<ProbeChange>,
    /// What differs besides the outline of the ground.
    pub changes: Vec<Change>,
}

/// A difference in links, routes, or ground that both meshes have.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Change {
    /// What sort it is.
    pub kind: ChangeKind,
    /// Where to look.
    pub at: [f64; 3],
    /// A sentence for people.
    pub message: String,
}

/// The sorts of [`Change`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ChangeKind {
    /// There was a way from one piece of ground to another, and there is none now.
    RouteLost,
    /// Only the earlier mesh has a link.
    LinkLost,
    /// Only the later mesh has a link.
    LinkGained,
    /// A link became one-way or two-way, or was turned round.
    LinkTurned,
    /// Ground is of another area, or has another cost.
    Area,
    /// Ground moved up or down by more than the meshes' tolerances.
    Height,
}

impl ChangeKind {
    /// Its name in JSON output.
    pub(crate) fn key(self) -> &'static str {
        match self {
            Self::RouteLost => "route_lost",
            Self::LinkLost => "link_lost",
            Self::LinkGained => "link_gained",
            Self::LinkTurned => "link_turned",
            Self::Area => "area",
            Self::Height => "height",
        }
    }
}

/// The ground that was lost and gained nearest to one height.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct StoreyChange {
    /// The height of its floor.
    pub height: f64,
    /// The area that was lost.
    pub lost: f64,
    /// The area that was gained.
    pub gained: f64,
    /// A place in the largest change.
    pub at: [f64; 3],
}

/// A probe whose verdict changed.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ProbeChange {
    /// Its own name.
    pub name: Option<String>,
    /// Whether it passed before. It does the opposite after.
    pub passed_before: bool,
}

impl Difference {
    /// Whether nothing differs.
    pub fn is_empty(&self) -> bool {
        self.storeys.is_empty() && self.probes.is_empty() && self.changes.is_empty()
    }
}

/// A [`Difference`] with all that is drawn and said of it.
#[derive(Clone, Debug)]
pub struct Diff {
    pub difference: Difference,
    pub gained: Ground,
    pub lost: Ground,
    /// Every difference, and each probe whose length changed. The worst come first.
    pub rows: Vec<Row>,
}

#[derive(Clone, Debug)]
pub struct Row {
    pub message: String,
    pub at: DVec3,
    pub is_worse: bool,
}

impl StoreyChange {
    pub(crate) fn in_words(&self) -> String {
        format!("At height {}: {} lost, {} gained", length(self.height), length(self.lost), length(self.gained))
    }
}

impl Scene {
    /// Bakes this scene and a later one, and compares their ground, links and probes. Either may be a finished mesh.
    ///
    /// ```
    /// use navscope::{Piece, Scene, Shape};
    ///
    /// let mut before = Scene::default();
    /// before.agent.radius = 0.0;
    /// before.add(Piece::floor(Shape::rectangle([0.0, 0.0], [20.0, 6.0], 0.0)));
    /// let mut after = before.clone();
    /// after.add(Piece::obstacle(Shape::rectangle([0.0, 0.0], [2.0, 3.0], 0.0)));
    /// assert_eq!(before.diff(&after)?.lost, 6.0);
    /// # Ok::<(), navscope::BakeError>(())
    /// ```
    pub fn diff(&self, after: &Self) -> Result<Difference, BakeError> {
        let query = probe_query();
        let before = self.diagnosed(&[], &query, |baked, _| Ok(baked.clone()))?;
        after.diagnosed(&[], &query, |after, progress| Ok(diff(&before, after, &query, progress)?.difference))
    }
}

pub fn diff(before: &Baked, after: &Baked, query: &Query, progress: &Progress) -> Result<Diff, Cancelled> {
    let [old, new] = [before.mesh(), after.mesh()];
    // What one file cannot hold is no difference.
    let [ours, theirs] =
        [before, after].map(|baked| baked.scene.finished().map_or_else(Lacks::default, |mesh| mesh.lacks));
    let lacks = ours.or(theirs);
    let gained = only_in([new, old], lacks, progress)?;
    let lost = only_in([old, new], lacks, progress)?;
    let storeys = by_storey([&lost, &gained], if old.area() > new.area() { old } else { new });
    let mut changes = Vec::new();
    if !lacks.links {
        changes.extend(links::lost_routes(before, after));
        changes.extend(links::changes(before, after));
    }
    changes.extend(surfaces::changes(old, after, lacks, progress)?);

    let of_changes = changes.iter().map(|change| Row {
        message: change.message.clone(),
        at: change.at.into(),
        is_worse: change.kind != ChangeKind::LinkGained,
    });
    let of_storeys = storeys.iter().map(|storey| Row {
        message: format!("{}, most round {}.", storey.in_words(), after.place_in_words(storey.at.into())),
        at: storey.at.into(),
        is_worse: storey.lost > 0.0,
    });
    let rows: Vec<Row> = of_changes.chain(of_storeys).collect();
    let difference = Difference { lost: lost.area(), gained: gained.area(), storeys, probes: Vec::new(), changes };
    let mut diff = Diff { difference, gained, lost, rows: Vec::new() };
    diff.add_probes([before, after], query, progress)?;
    diff.rows.extend(rows);
    diff.rows.sort_by_key(|row| !row.is_worse);
    Ok(diff)
}

impl Diff {
    fn add_probes(
        &mut self,
        [before, after]: [&Baked; 2],
        query: &Query,
        progress: &Progress,
    ) -> Result<(), Cancelled> {
        let mut probes: Vec<&Probe> = after.scene.probes.iter().map(|(_, probe)| &**probe).collect();
        let is_gone = |old: &&Probe| !probes.iter().any(|new| new == old || new.name.is_some() && new.name == old.name);
        let gone: Vec<&Probe> = before.scene.probes.iter().map(|(_, probe)| &**probe).filter(is_gone).collect();
        probes.extend(gone);
        let check =
            |baked: &Baked, other: &Baked| check_probes(baked, probes.iter().copied(), &other.scene, query, progress);
        for (position, (old, new)) in check(before, after)?.into_iter().zip(check(after, before)?).enumerate() {
            let probe = probes[position];
            let title = probe_title(probe, position);
            let at = new.points.last().copied().unwrap_or_else(|| after.position_of(probe.to));
            if old.passed != new.passed {
                self.difference.probes.push(ProbeChange { name: probe.name.clone(), passed_before: old.passed });
                let change = if old.passed { "broken" } else { "mended" };
                self.rows.push(Row {
                    message: format!("{title} is {change}: {}", new.summary),
                    at,
                    is_worse: old.passed,
                });
            } else if let Some((was, is)) = old.length.zip(new.length).filter(|(was, is)| (is - was).abs() >= 0.005) {
                let change = if is > was { "longer" } else { "shorter" };
                let message = format!("{title} is {change}: {} to {}", length(was), length(is));
                self.rows.push(Row { message, at, is_worse: is > was });
            }
        }
        Ok(())
    }
}
