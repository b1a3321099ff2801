//! Which of the agent's limits shut one crossing, by how much, and in what words. Only that place is baked.

use glam::DVec3;

use super::advice::Advice;
use super::advise::{door_width, widening};
use super::blockage::{Blockage, find_blockage};
use super::crossings::Crossing;
use super::explanation::{Cause, Diagnosis, END_NAMES};
use super::fix::Fix;
use super::limits::{Bracket, Limit, differences, relaxed};
use super::rounding::round_up;
use super::trial::{Attempt, Trials};
use super::walkability::wall_between;
use crate::geometry::space::Ray;
use crate::geometry::{Interval, Point};
use crate::mesh::islands_reached;
use crate::path::Query;
use crate::scene::Agent;
use crate::words::length;
use crate::world::{Baked, Cancelled, ON_THE_WALL, Progress};

/// One limit that shuts a crossing.
#[derive(Clone, Debug)]
pub struct Blame {
    pub limit: Limit,
    /// The least change of it that opens the crossing.
    pub value: f64,
    pub diagnosis: Diagnosis,
}

/// The limit that must change least, or else those that must change together, if `takes_several`. None goes farther than
/// in `abler`. Returns `None` if they do not open the crossing.
pub fn blame(
    baked: &Baked,
    crossing: &Crossing,
    abler: Agent,
    takes_several: bool,
    query: &Query,
    progress: &Progress,
) -> Result<Option<Vec<Blame>>, Cancelled> {
    let agent = baked.scene.agent;
    let mut trials = Trials::new(baked, crossing.region(agent.radius), crossing.ends, query, progress);
    let shut = trials.attempt(agent)?;
    if shut.gets_through() {
        return Ok(Some(Vec::new()));
    }
    let limits = suspects(baked, crossing, abler);
    if let Some((limit, bracket)) = one_limit(&shut, &limits, abler, &mut trials)? {
        return Ok(Some(vec![described(baked, limit, &bracket, crossing.ends)]));
    }
    if limits.len() < 2 || !takes_several {
        return Ok(None);
    }
    // In 3D, nobody would change several limits beyond all likeness to this agent.
    let likely = relaxed(agent, &limits, |limit| limit.stricter(limit.of(abler), limit.plausible(agent)));
    let abler = if baked.kind.is_heightfield() { likely } else { abler };
    several_limits(baked, &limits, abler, &mut trials)
}

/// Blames every limit in which `abler` differs, with no more of a place than the goal.
pub fn unplaced(baked: &Baked, goal: Point, abler: Agent) -> Vec<Blame> {
    let at = baked.position_of(goal);
    let of_limit = |limit: Limit| {
        let value = limit.of(abler);
        let (cause, fix) = limit.blamed(value);
        let advice = vec![Advice::level(at, "Explain the way here on its own, to see what to change.".to_owned())];
        let problem = format!("The way is shut: {}.", cause.title());
        Blame {
            limit,
            value,
            diagnosis: Diagnosis { fix: Some(fix), advice, ..Diagnosis::new(cause, Some(at), problem) },
        }
    };
    differences(baked.scene.agent, abler).into_iter().map(of_limit).collect()
}

/// The limits that may be to blame, the likeliest first.
fn suspects(baked: &Baked, crossing: &Crossing, abler: Agent) -> Vec<Limit> {
    let agent = baked.scene.agent;
    let mut limits = differences(agent, abler);
    // A shorter agent is the slowest to bake for.
    let is_roofed = |&at: &DVec3| {
        let ray = Ray::between(at + DVec3::Y * abler.height / 2.0, at + DVec3::Y * (agent.height + agent.max_climb));
        baked.scene.first_hit(ray, |_| true).is_some()
    };
    let steps = crossing.way.windows(2).flat_map(|leg| (0..8).map(|step| leg[0].lerp(leg[1], f64::from(step) / 8.0)));
    let points: Vec<DVec3> = steps.chain(crossing.way.last().copied()).collect();
    if baked.rings_near(crossing.region(agent.radius)).is_empty() && !points.iter().any(is_roofed) {
        limits.retain(|&limit| limit != Limit::Height);
    }
    let [from, to] = crossing.ends.map(|end| baked.position_of(end));
    if (from.y - to.y).abs() > agent.max_climb {
        limits.sort_by_key(|limit| matches!(limit, Limit::Radius | Limit::Height));
    }
    limits
}

/// The limit that must change least, among those that open the way on their own.
fn one_limit(
    shut: &Attempt,
    limits: &[Limit],
    abler: Agent,
    trials: &mut Trials,
) -> Result<Option<(Limit, Bracket)>, Cancelled> {
    let agent = shut.baked.scene.agent;
    let mut best: Option<(Limit, Bracket)> = None;
    for &limit in limits {
        let mut value = limit.of(abler);
        if let Some((rival, bracket)) = &best {
            value = limit.stricter(value, limit.short_of(agent, rival.change(agent, rival.of(bracket.agent()))));
        }
        if value == limit.of(agent) {
            continue;
        }
        let open = trials.attempt(limit.set(agent, value))?;
        if open.gets_through() {
            best = Some((limit, Bracket { open, shut: shut.clone() }.narrow(limit, trials)?));
        }
    }
    Ok(best)
}

/// Relaxes all the limits, then takes back as much of each change as the way allows.
fn several_limits(
    baked: &Baked,
    limits: &[Limit],
    abler: Agent,
    trials: &mut Trials,
) -> Result<Option<Vec<Blame>>, Cancelled> {
    let agent = baked.scene.agent;
    let mut open = trials.attempt(relaxed(agent, limits, |limit| limit.of(abler)))?;
    if !open.gets_through() {
        return Ok(None);
    }
    let mut blames = Vec::new();
    for &limit in limits.iter().rev() {
        let restored = trials.attempt(limit.set(open.baked.scene.agent, limit.of(agent)))?;
        if restored.gets_through() {
            open = restored;
        } else {
            let bracket = Bracket { open, shut: restored }.narrow(limit, trials)?;
            blames.push(described(baked, limit, &bracket, trials.ends));
            open = bracket.open;
        }
    }
    Ok(Some(blames))
}

fn described(baked: &Baked, limit: Limit, bracket: &Bracket, ends: [Point; 2]) -> Blame {
    let value = limit.of(bracket.agent());
    let (cause, fix) = limit.blamed(value);
    if let Some(end) = bracket.shut.stranded.iter().position(|&is_stranded| is_stranded && limit == Limit::Radius) {
        return Blame { limit, value, diagnosis: cramped_end(baked, ends, end, value) };
    }
    let blockage = find_blockage(baked, bracket, limit);
    let Blockage { at, gap, measure, .. } = blockage;
    let (problem, advice) = match gap {
        Some(gap) => (narrowness(baked, &blockage), widening(baked, gap)),
        None => {
            // A bracket that was left wide only bounds what is in the way.
            let bounds = Interval::of([value, limit.of(bracket.shut.baked.scene.agent)]);
            let measured =
                measure.map(|[low, high]| low.distance(high)).filter(|it| (bounds.from..bounds.to).contains(it));
            let is_wide = bounds.to - bounds.from > bounds.to / 50.0;
            let [problem, mending] =
                in_words(baked, limit, measured.filter(|_| is_wide).unwrap_or(value), &blockage, ends);
            (problem, Advice::level(at, mending))
        }
    };
    let mesh = baked.mesh();
    let reached = islands_reached(mesh, mesh.snap(ends[0], mesh.body.snap).map(|start| start.poly), |_| true);
    let reach = 4.0 * mesh.body.snap.max(mesh.body.height);
    let stand = mesh.locate_where(at.into(), reach, |island| reached[island], |_| true);
    let diagnosis = Diagnosis {
        gap,
        measure: measure.or((limit == Limit::Height).then(|| [at, at + DVec3::Y * value])),
        stopped_at: stand.map(|spot| spot.position()),
        fix: Some(fix),
        advice: vec![advice],
        ..Diagnosis::new(cause, Some(at), problem)
    };
    Blame { limit, value, diagnosis }
}

fn cramped_end(baked: &Baked, ends: [Point; 2], end: usize, radius: f64) -> Diagnosis {
    let needs = length(2.0 * baked.scene.agent.radius);
    let name = END_NAMES[end];
    let at = baked.position_of(ends[end]);
    let problem = format!("The {name} is in a space too tight for this agent, which needs {needs}.");
    let advice = Advice::level(at, format!("Move the {name}, or clear a space {needs} wide round it."));
    Diagnosis {
        fix: Some(Fix::Radius(radius)),
        advice: vec![advice],
        ..Diagnosis::new(Cause::TooNarrow, Some(at), problem)
    }
}

/// The problem, and the change to the level that mends it.
fn in_words(baked: &Baked, limit: Limit, value: f64, blockage: &Blockage, ends: [Point; 2]) -> [String; 2] {
    let agent = baked.scene.agent;
    let had = limit.of(agent);
    let named = |word: &str| blockage.title.as_ref().map_or_else(String::new, |title| format!(" {word} {title}"));
    let short = length((value - had).abs());
    let [is, needs] = [value, had].map(length);
    match limit {
        Limit::Radius => {
            let place = baked.place_in_words(blockage.at);
            let more = length(round_up(2.0 * (had - value)));
            [narrowness(baked, blockage), format!("Widen the way near {place} by {more}.")]
        }
        Limit::Height => [
            format!("The headroom{} is {is}; this agent needs {needs}.", named("under")),
            format!("Raise {} by {short}.", blockage.title.as_deref().unwrap_or("the ceiling")),
        ],
        Limit::Slope => [
            format!("The slope{} is {value}°; this agent walks up to {had}°.", named("of")),
            format!("Flatten the slope{} to {had}°, or cut steps into it.", named("of")),
        ],
        Limit::Climb => match wall_between(baked, ends.map(|end| baked.position_of(end))) {
            Some(wall) if wall.thickness < agent.radius && wall.stands_on_the_level => [
                format!("{} is {is} high; this agent climbs {needs}.", wall.subject()),
                format!("Cut an opening {} wide in it, or lower it by {short}.", length(door_width(baked))),
            ],
            _ => [
                format!("The step{} is {is}; this agent climbs {needs}.", named("onto")),
                format!("Lower the step{} by {short}, or put another before it.", named("onto")),
            ],
        },
    }
}

fn narrowness(baked: &Baked, Blockage { at, gap, title, .. }: &Blockage) -> String {
    let needs = 2.0 * baked.scene.agent.radius;
    let Some((gap, title)) = gap.zip(title.as_ref()) else {
        let place = baked.place_in_words(*at);
        return format!("The way closes near {place} for this agent, which needs {}.", length(needs));
    };
    let to_spare = if gap.width() <= needs - ON_THE_WALL { "" } else { ", and a little to spare" };
    format!("The gap {title} is {}; this agent needs {}{to_spare}.", gap.spelt_width(), length(needs))
}
