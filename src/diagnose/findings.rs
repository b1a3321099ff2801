//! All that is wrong with a level, as one list with the most harmful first. One cause is one row.
//!
//! Cut-off ground and traps weigh their area. A shut door weighs the area of a square that its detour could go round,
//! and less the farther it is from being open.

use glam::DVec3;
use rustc_hash::FxHashMap;

use super::advise::{advise, widening};
use super::doors::{Door, Stake, doors};
use super::explanation::{Cause, Diagnosis};
use super::fix::Fix;
use super::gaps::Gap;
use super::probe::{explained_probes, probe_query, probe_title};
use super::reach::{Island, Reach};
use crate::geometry::Point;
use crate::mesh::Spot;
use crate::path::{Query, Status};
use crate::words::{counted, length};
use crate::world::{Baked, Cancelled, Progress};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trouble {
    Probe,
    CutOff,
    Trap,
    Detour,
    Defect,
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub trouble: Trouble,
    /// What is lost, in a few words.
    pub title: String,
    /// A point on each piece of ground that it is about.
    pub ground: Vec<DVec3>,
    pub why: Diagnosis,
    /// The profile that it is about, if that is not the bake's own.
    pub profile: Option<String>,
    /// As an area of ground.
    harm: f64,
}

impl Finding {
    /// Where to mark it.
    pub fn place(&self) -> DVec3 {
        self.why.at.unwrap_or(self.ground[0])
    }

    /// Its cause in a few words.
    pub fn cause(&self) -> String {
        let why = &self.why;
        match (&why.hole, why.gap, why.measure) {
            _ if self.trouble == Trouble::Defect || why.cause == Cause::None => String::new(),
            _ if why.cause == Cause::Separated && !why.detour.is_empty() => "open in the level".to_owned(),
            (Some(hole), ..) => format!("a hole of {:.2}", hole.gap.width()),
            (_, Some(gap), _) => format!("a gap of {}", gap.spelt_width()),
            (.., Some([low, high])) if why.cause == Cause::TooLow => format!("headroom {:.2}", low.distance(high)),
            (.., Some([low, high])) if why.fix.is_none() => format!("a ledge of {:.2}", low.distance(high)),
            (.., Some([low, high])) => format!("a step of {:.2}", low.distance(high)),
            _ if why.is_a_wall => "a wall".to_owned(),
            _ if why.cause == Cause::Separated => "no way there".to_owned(),
            _ => why.cause.title().to_owned(),
        }
    }
}

/// `reach` is that of the start, if that is on the mesh.
pub fn findings(
    baked: &Baked,
    reach: Option<&Reach<Diagnosis>>,
    query: &Query,
    progress: &Progress,
) -> Result<Vec<Finding>, Cancelled> {
    let mut rows = Vec::new();
    if let Some(Reach { cut_off, traps }) = reach {
        rows.extend(of_islands(baked, cut_off, Trouble::CutOff));
        rows.extend(of_islands(baked, traps, Trouble::Trap));
    }
    // A door that cuts ground off is already the cause of that island's row.
    let shut = doors(baked, progress)?.into_iter().filter(|door| !door.is_open);
    let doors: Vec<Finding> = shut.filter_map(|door| of_door(baked, &door, query)).collect();
    let is_listed = |door: &Finding, rows: &[Finding]| rows.iter().any(|row| is_one_place(baked, row, door));
    let doors: Vec<Finding> = doors.into_iter().filter(|door| !is_listed(door, &rows)).collect();
    rows.extend(doors);
    for probe in of_probes(baked, progress)? {
        match rows.iter_mut().find(|row| probe.profile.is_none() && is_one_place(baked, row, &probe)) {
            Some(row) => {
                *row = Finding { title: format!("{}; {}", row.title, probe.title), harm: probe.harm, ..row.clone() }
            }
            None => rows.push(probe),
        }
    }
    rows.extend(baked.defects().iter().map(|defect| Finding {
        trouble: Trouble::Defect,
        title: defect.fault.title().to_owned(),
        ground: vec![defect.at.into()],
        why: Diagnosis::new(Cause::None, Some(defect.at.into()), baked.defect_in_words(defect)),
        profile: None,
        harm: 0.0,
    }));
    rows.sort_by(|a, b| b.harm.total_cmp(&a.harm));
    Ok(rows)
}

fn is_one_place(baked: &Baked, ours: &Finding, theirs: &Finding) -> bool {
    let near = ours.why.gap.map_or(baked.scene.agent.radius / 2.0, |gap| gap.width());
    ours.why.cause == theirs.why.cause && ours.place().distance(theirs.place()) <= near
}

/// The islands that lie behind one cause share a row.
fn of_islands(baked: &Baked, islands: &[Island<Diagnosis>], trouble: Trouble) -> Vec<Finding> {
    let mut rows: Vec<Finding> = Vec::new();
    let mut places = FxHashMap::default();
    for Island { area, point, explanation } in islands {
        let place = explanation.at.unwrap_or((*point).into()).to_array().map(f64::to_bits);
        let row = *places.entry(place).or_insert(rows.len());
        match rows.get_mut(row) {
            Some(row) => {
                row.ground.push((*point).into());
                row.harm += area;
            }
            None => {
                let ground = vec![(*point).into()];
                rows.push(Finding {
                    trouble,
                    title: String::new(),
                    ground,
                    why: explanation.clone(),
                    profile: None,
                    harm: *area,
                });
            }
        }
    }
    for row in &mut rows {
        let decimals = [100.0, 1.0, 0.1].into_iter().filter(|&size| row.harm < size).count();
        // A sliver is not nothing.
        let area = format!("{:.decimals$} {}²", row.harm.max(0.001), baked.scene.unit());
        row.title = match (trouble, row.ground.len()) {
            (Trouble::Trap, _) => format!("A trap of {area}"),
            (_, 1) => format!("{area} cut off"),
            (_, count) => format!("{area} in {}", counted(count, "island")),
        };
    }
    rows
}

fn of_door(baked: &Baked, door: &Door, query: &Query) -> Option<Finding> {
    let Stake::Detour(detour) = door.stake else { return None };
    let gap = door.gap;
    let radius = baked.scene.agent.radius;
    // A gap of less than half the agent's width was never meant for it.
    let share = Some(gap.width() / (2.0 * radius)).filter(|&share| share >= 0.5)?;
    let link = link_through(baked, gap);
    // Doors know nothing of links, and one may have cut the way round short.
    let way_round = link.map(|ends| baked.mesh().route(ends, query));
    if way_round.is_some_and(|route| route.status == Status::Complete && route.length() < detour / 2.0) {
        return None;
    }
    let needs = length(2.0 * radius);
    let problem = format!(
        "The gap {} is {}; this agent needs {needs}. The way round is about {detour:.0} longer.",
        gap.describe(baked),
        gap.spelt_width()
    );
    let why = Diagnosis {
        gap: Some(gap),
        fix: Some(Fix::Radius(door.max_radius)),
        advice: vec![widening(baked, gap)],
        links: Vec::from_iter(link),
        ..Diagnosis::new(Cause::TooNarrow, Some(gap.center()), problem)
    };
    Some(Finding {
        trouble: Trouble::Detour,
        title: format!("A detour of {detour:.0} {}", baked.scene.unit()),
        ground: vec![gap.center()],
        why: advise(why, baked, query),
        profile: None,
        // A detour weighs as much as the square that it could go round, and the more for being nearly open.
        harm: (detour / 4.0).powi(2) * share.min(1.0).powi(4),
    })
}

/// The nearest mesh on the two sides of a gap.
fn link_through(baked: &Baked, gap: Gap) -> Option<[Point; 2]> {
    let mesh = baked.mesh();
    let onward = (gap.ends[1] - gap.ends[0]).perp();
    let [before, beyond] = [-1.0, 1.0].map(|side| {
        let is_on_side = |spot: Spot| side * onward.dot(spot.at - gap.middle()) > 0.0;
        mesh.locate_where(gap.center().into(), 8.0 * mesh.body.radius, |_| true, is_on_side)
    });
    Some([before?, beyond?].map(|spot| mesh.point_of(spot)))
}

/// A probe is a route that somebody has asked for, so a failing one comes before all else.
fn of_probes(baked: &Baked, progress: &Progress) -> Result<Vec<Finding>, Cancelled> {
    let query = probe_query();
    let mut rows = Vec::new();
    for (position, (probe, result, why)) in explained_probes(baked, &query, progress)?.into_iter().enumerate() {
        if !result.passed {
            let ground: Vec<DVec3> = [probe.to, probe.from].map(|end| baked.position_of(end)).into();
            let verdict = Diagnosis::new(Cause::None, None, format!("Its route is {}.", result.summary));
            rows.push(Finding {
                trouble: Trouble::Probe,
                title: format!("{} fails", probe_title(probe, position)),
                ground,
                why: why.unwrap_or(verdict),
                profile: probe.agent.clone(),
                harm: f64::INFINITY,
            });
        }
    }
    Ok(rows)
}
