//! Why there is no path, where, and what would fix it. For a path that works, how much room it has.

use glam::DVec2;

use super::cover::{Cover, ON_THE_WALL, cover_at, nearest_wall, wall_title};
use super::gaps::Gap;
use super::limits::{Bracket, Limit, round_down};
use super::trial::{Attempt, Trials};
use crate::geometry::{Bounds, Point, closest_on_segment, crossing, cycle, segments_cross};
use crate::path::Query;
use crate::scene::{Agent, MAX_RADIUS};
use crate::words::{self, length};
use crate::world::{Baked, Cancelled, Progress};

const END_NAMES: [&str; 2] = ["start", "goal"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    None,
    TooNarrow,
    TooLow,
    StepTooHigh,
    Several,
    Excluded,
    Separated,
    OffMesh,
}

impl Cause {
    /// As JSON spells it.
    pub fn key(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::TooNarrow => "too_narrow",
            Self::TooLow => "too_low",
            Self::StepTooHigh => "step_too_high",
            Self::Several => "several",
            Self::Excluded => "excluded",
            Self::Separated => "separated",
            Self::OffMesh => "off_mesh",
        }
    }
}

/// A change that opens the way.
#[derive(Clone, Debug, PartialEq)]
pub enum Fix {
    Radius(f64),
    Height(f64),
    Climb(f64),
    Allow(Vec<String>),
}

impl std::fmt::Display for Fix {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Radius(radius) => write!(out, "radius {radius}"),
            Self::Height(height) => write!(out, "height {height}"),
            Self::Climb(climb) => write!(out, "climb {climb}"),
            Self::Allow(names) => {
                out.write_str(&names.iter().map(|name| words::quoted(name)).collect::<Vec<_>>().join(" and "))
            }
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Explanation {
    pub cause: Cause,
    pub message: String,
    pub at: Option<DVec2>,
    pub gap: Option<Gap>,
    /// The route through the gap, if it is not the one that this agent takes.
    pub detour: Vec<DVec2>,
    /// With [`Cause::None`], this is the largest radius that still gets through.
    pub fix: Option<Fix>,
    /// With [`Cause::Several`], the causes, whose fixes only work together.
    pub parts: Vec<Explanation>,
}

impl Explanation {
    fn new(cause: Cause, at: Option<DVec2>, message: String) -> Self {
        Self { cause, message, at, gap: None, detour: Vec::new(), fix: None, parts: Vec::new() }
    }

    /// Every change that the fix needs.
    pub fn fixes(&self) -> impl Iterator<Item = &Fix> {
        self.fix.iter().chain(self.parts.iter().filter_map(|part| part.fix.as_ref()))
    }
}

pub fn explain(baked: &Baked, ends: [Point; 2], query: &Query, progress: &Progress) -> Result<Explanation, Cancelled> {
    let attempt = Attempt::new(baked, ends, query);
    if attempt.gets_through() {
        return room_to_spare(attempt, query, progress);
    }
    if let Some(explanation) = misplaced_end(&attempt, ends, query).or_else(|| exclusion(baked, ends, query)) {
        return Ok(explanation);
    }
    let mut trials = Trials::new(baked, ends, query, progress);
    if let Some(explanation) = one_limit(&attempt, &mut trials)? {
        return Ok(explanation);
    }
    Ok(several_limits(baked, &mut trials)?.unwrap_or_else(|| separation(&attempt, ends, query)))
}

fn misplaced_end(attempt: &Attempt, ends: [Point; 2], query: &Query) -> Option<Explanation> {
    let baked = &attempt.baked;
    let is_only_dropped = Attempt::on(baked, &baked.unmasked, ends, query).gets_through();
    let blame = |end: usize| {
        let (at, cover) = (ends[end].plan, cover_at(baked, ends[end].plan));
        let is_aloft = attempt.stranded[end]
            && ends[end].height.is_some_and(|height| height.abs() > query.snap.unwrap_or(baked.scene.agent.snap()));
        let place = match ends[end].height {
            Some(height) if is_aloft => {
                format!("{} {} the ground", length(height.abs()), if height > 0.0 { "above" } else { "below" })
            }
            _ if !cover.is_free() || is_only_dropped && attempt.stranded[end] => cover.describe(baked),
            _ => return None,
        };
        Some(Explanation::new(Cause::OffMesh, Some(at), format!("The {} is {place}.", END_NAMES[end])))
    };
    blame(0).or_else(|| blame(1))
}

fn exclusion(baked: &Baked, ends: [Point; 2], query: &Query) -> Option<Explanation> {
    if query.filter.excluded.is_empty() {
        return None;
    }
    // Dear instead of shut, so that the route crosses as little of them as it can.
    let mut open = query.clone();
    open.filter.costs.extend(std::mem::take(&mut open.filter.excluded).into_iter().map(|name| (name, 1e6)));
    let attempt = Some(Attempt::new(baked, ends, &open)).filter(Attempt::gets_through)?;
    let (mesh, route) = (baked.mesh(), &attempt.route);
    let grounds = route.corridor().map(|poly| (mesh.kind_of(poly), mesh.center_of(poly)));
    let kinds = grounds.chain(route.hops.iter().map(|(_, hop)| (hop.kind, hop.from.at)));
    let named = kinds.filter_map(|(kind, at)| Some((mesh.kinds[kind.0 as usize].name.clone()?, at)));
    let (mut names, places): (Vec<String>, Vec<DVec2>) =
        named.filter(|(name, _)| query.filter.excluded.contains(name)).unzip();
    names.sort();
    names.dedup();
    let fix = Fix::Allow(names);
    let message = format!("The way leads through {fix}, which this query excludes.");
    Some(Explanation { fix: Some(fix), ..Explanation::new(Cause::Excluded, Some(*places.first()?), message) })
}

/// Of the limits that open the way on their own, the one that must change least.
fn one_limit(shut: &Attempt, trials: &mut Trials) -> Result<Option<Explanation>, Cancelled> {
    let (baked, agent) = (&shut.baked, shut.baked.scene.agent);
    let mut best: Option<(f64, Limit, Bracket)> = None;
    for limit in [Limit::Radius, Limit::Height, Limit::Climb] {
        let Some(&loosest) = limit.easings(&baked.scene).last() else { continue };
        let open = trials.attempt(limit.set(agent, loosest))?;
        if open.gets_through() {
            let bracket = Bracket { open, shut: shut.clone() }.narrow(limit, trials)?;
            let change = (limit.of(bracket.agent()) - limit.of(agent)).abs() / limit.of(agent);
            if best.as_ref().is_none_or(|best| change < best.0) {
                best = Some((change, limit, bracket));
            }
        }
    }
    Ok(best.map(|(_, limit, bracket)| blame_limit(baked, limit, &bracket, trials.ends)))
}

/// Eases every limit as far as it goes, then takes back as much of each as the way allows.
fn several_limits(baked: &Baked, trials: &mut Trials) -> Result<Option<Explanation>, Cancelled> {
    let agent = baked.scene.agent;
    let loosest = |limit: Limit| Some((limit, *limit.easings(&baked.scene).last()?));
    let limits: Vec<(Limit, f64)> =
        [Limit::Climb, Limit::Height, Limit::Radius].into_iter().filter_map(loosest).collect();
    if limits.len() < 2 {
        return Ok(None);
    }
    let mut open = trials.attempt(limits.iter().fold(agent, |eased, &(limit, value)| limit.set(eased, value)))?;
    if !open.gets_through() {
        return Ok(None);
    }
    let mut parts = Vec::new();
    for (limit, _) in limits {
        let restored = trials.attempt(limit.set(open.baked.scene.agent, limit.of(agent)))?;
        if restored.gets_through() {
            open = restored;
        } else {
            let bracket = Bracket { open, shut: restored }.narrow(limit, trials)?;
            parts.push(blame_limit(baked, limit, &bracket, trials.ends));
            open = bracket.open;
        }
    }
    let problems: Vec<&str> = parts.iter().filter_map(|part| Some(part.message.rsplit_once(". ")?.0)).collect();
    let fixes: Vec<String> = parts.iter().flat_map(Explanation::fixes).map(Fix::to_string).collect();
    let message =
        format!("No one change opens the way. {}. Together, {} get through.", problems.join(". "), fixes.join(" and "));
    let at = parts.first().and_then(|part| part.at);
    Ok(Some(Explanation { parts, ..Explanation::new(Cause::Several, at, message) }))
}

fn blame_limit(baked: &Baked, limit: Limit, bracket: &Bracket, ends: [Point; 2]) -> Explanation {
    let (had, value) = (limit.of(baked.scene.agent), limit.of(bracket.agent()));
    let (cause, fix) = match limit {
        Limit::Radius => (Cause::TooNarrow, Fix::Radius(value)),
        Limit::Height => (Cause::TooLow, Fix::Height(value)),
        Limit::Climb => (Cause::StepTooHigh, Fix::Climb(value)),
    };
    let (gap, at, message) = if limit == Limit::Radius {
        let (gap, at, problem) = narrow_place(baked, bracket, ends);
        (gap, at, format!("{problem} Radius {value} gets through."))
    } else {
        let (title, at) = obstacle_passed(baked, limit, bracket);
        let message = match limit {
            Limit::Height => format!(
                "The headroom under {title} is {}; this agent needs {}. Height {value} gets through.",
                length(value),
                length(had)
            ),
            _ => format!(
                "The step onto {title} is {}; this agent climbs {}. Climb {value} gets through.",
                length(value),
                length(had)
            ),
        };
        (None, at, message)
    };
    Explanation { gap, fix: Some(fix), ..Explanation::new(cause, Some(at), message) }
}

fn narrow_place(baked: &Baked, bracket: &Bracket, ends: [Point; 2]) -> (Option<Gap>, DVec2, String) {
    let needs = 2.0 * baked.scene.agent.radius;
    let was_dropped = |end: usize| bracket.shut.baked.unmasked.locate(ends[end], ON_THE_WALL).is_some();
    if let Some(end) = (0..2).find(|&end| bracket.shut.stranded[end] && !was_dropped(end)) {
        return (
            None,
            ends[end].plan,
            format!("The {} is in a space too tight for this agent, which needs {}.", END_NAMES[end], length(needs)),
        );
    }
    // The trials baked only part of the level, so the gaps are measured on the whole, as the eased agent finds it.
    let mut whole = baked.clone();
    whole.scene.agent = bracket.agent();
    let (gap, at) = bracket.tightest(&whole);
    let problem = match gap {
        Some(gap) => {
            let to_spare = if gap.width() > needs - ON_THE_WALL { ", and a little to spare" } else { "" };
            format!(
                "The gap {} is {}; this agent needs {}{to_spare}.",
                gap.describe(baked),
                gap.spelt_width(),
                length(needs)
            )
        }
        None => format!("The way closes near {} for this agent, which needs {}.", words::place(at), length(needs)),
    };
    (gap, at, problem)
}

/// Of the obstacles that the eased limit has just cleared, the one nearest to the route, and where.
fn obstacle_passed(baked: &Baked, limit: Limit, bracket: &Bracket) -> (String, DVec2) {
    let (route, agent): (_, Agent) = (&bracket.open.route, bracket.agent());
    let window = Bounds::of(route.plan()).grown(2.0 * agent.radius + ON_THE_WALL);
    let mut best = (f64::INFINITY, "an obstacle".to_owned(), route.plan()[0]);
    for ring in baked.rings_near(window) {
        if !ring.piece().blocks(&bracket.shut.baked.scene.agent)
            || ring.piece().blocks(&agent)
            || limit.threshold(ring.piece()).is_none()
        {
            continue;
        }
        for (leg, [a, b]) in route
            .walked_legs()
            .flat_map(|leg| cycle(&ring.ring().near(window)).map(|edge| (leg, edge)).collect::<Vec<_>>())
        {
            let at = if segments_cross(leg, [a, b]) { crossing(a, b, leg[0], leg[1]) } else { a };
            let distance = closest_on_segment(leg[0], leg[1], at).distance(at);
            if distance < best.0 - ON_THE_WALL {
                best = (distance, baked.scene.title_of(ring.piece()), at);
            }
        }
    }
    (best.1, best.2)
}

fn separation(attempt: &Attempt, ends: [Point; 2], query: &Query) -> Explanation {
    let (baked, whole) = (&attempt.baked, &attempt.baked.unmasked);
    let last = whole.route(ends, query).plan().last().copied();
    let mut message = if Attempt::on(baked, whole, [ends[1], ends[0]], query).gets_through() {
        "A one-way link joins the goal to the start, but nothing leads from the start to the goal.".to_owned()
    } else {
        let wall = last.and_then(|at| nearest_wall(baked, at, 1.1 * baked.scene.agent.radius + 0.01));
        let stop =
            wall.map_or_else(String::new, |(piece, _)| format!(" The way ends at {}.", wall_title(baked, &piece)));
        format!("The start and the goal are on separate ground, which no agent can cross, however thin.{stop}")
    };
    for (end, name) in ends.iter().zip(END_NAMES) {
        if let cover @ Cover::Dropped { .. } = cover_at(baked, end.plan) {
            message += &format!(" The {name} is {}.", cover.describe(baked));
        }
    }
    Explanation::new(Cause::Separated, last, message)
}

/// The largest agent that gets from where this one starts to where it ends.
fn room_to_spare(open: Attempt, query: &Query, progress: &Progress) -> Result<Explanation, Cancelled> {
    let (baked, radius) = (open.baked.clone(), open.baked.scene.agent.radius);
    let spots = [0, 1].map(|end| open.route.ends[end].expect("a route that gets through has both ends"));
    let rooms = spots.map(|spot| {
        baked.mesh().nearest_wall(spot, f64::INFINITY).map_or(0.0, |(wall, _)| wall.at.distance(spot.at)) + radius
    });
    let tighter = usize::from(rooms[1] < rooms[0]);
    let most = round_down(rooms[tighter].min(MAX_RADIUS)).max(radius);

    let mut trials = Trials::new(&baked, spots.map(|spot| Point::above(spot.at)), query, progress);
    let legs: Vec<[DVec2; 2]> = open.route.walked_legs().collect();
    let mut open = open;
    // Growing by steps keeps each trial's margins, and so its time, in proportion to the answer.
    while open.baked.scene.agent.radius < most {
        let wider = round_down((2.0 * open.baked.scene.agent.radius).max(most / 16.0).max(0.001)).min(most);
        trials.query.snap = Some(0.05 * wider + ON_THE_WALL);
        let attempt = trials.attempt(Limit::Radius.set(baked.scene.agent, wider))?;
        if !attempt.gets_through() {
            let bracket = Bracket { open, shut: attempt }.narrow(Limit::Radius, &mut trials)?;
            let ((gap, at), widest) = (bracket.tightest(&baked), bracket.agent().radius);
            let place = gap.map_or_else(
                || format!("near {}", words::place(at)),
                |gap| format!("the gap of {} {}", gap.spelt_width(), gap.describe(&baked)),
            );
            let is_elsewhere = gap.is_some_and(|gap| !legs.iter().any(|&leg| segments_cross(leg, gap.ends)));
            let (how, detour) =
                if is_elsewhere { (", by another route", bracket.open.route.plan()) } else { ("", Vec::new()) };
            let message =
                format!("The largest agent that gets through has radius {widest}{how}. Its tightest place is {place}.");
            return Ok(Explanation {
                gap,
                detour,
                fix: Some(Fix::Radius(widest)),
                ..Explanation::new(Cause::None, Some(at), message)
            });
        }
        open = attempt;
    }
    let message = format!(
        "The largest agent that stands at the {} has radius {most}, and it gets through. The way may take a larger one.",
        END_NAMES[tighter]
    );
    Ok(Explanation { fix: Some(Fix::Radius(most)), ..Explanation::new(Cause::None, Some(spots[tighter].at), message) })
}
