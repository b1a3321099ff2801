//! Why there is no path, where, and what would fix it. For a path that works, how much room it has.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::closure::{Closure, closure};
use super::cover::{Cover, ON_THE_WALL, cover_at, nearest_wall, wall_title};
use super::footing::edge_title;
use super::gaps::Gap;
use super::limits::{Bracket, Limit, leaps, round_down};
use super::trial::{Attempt, Trials};
use crate::geometry::space::raised;
use crate::geometry::{Bounds, Point, closest_on_segment, crossing, cycle, segments_cross};
use crate::mesh::Fault;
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
    TooSteep,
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
            Self::TooSteep => "too_steep",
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
    Slope(f64),
    Allow(Vec<String>),
}

impl std::fmt::Display for Fix {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Radius(radius) => write!(out, "radius {radius}"),
            Self::Height(height) => write!(out, "height {height}"),
            Self::Climb(climb) => write!(out, "climb {climb}"),
            Self::Slope(slope) => write!(out, "slope {slope}°"),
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
    pub at: Option<DVec3>,
    pub gap: Option<Gap>,
    /// The route through the gap, if it is not the one that this agent takes.
    pub detour: Vec<DVec3>,
    /// With [`Cause::None`], this is the largest radius that still gets through.
    pub fix: Option<Fix>,
    /// With [`Cause::Several`], the causes, whose fixes only work together.
    pub parts: Vec<Explanation>,
}

impl Explanation {
    fn new(cause: Cause, at: Option<DVec3>, message: String) -> Self {
        Self { cause, message, at, gap: None, detour: Vec::new(), fix: None, parts: Vec::new() }
    }

    /// Every change that the fix needs.
    pub fn fixes(&self) -> impl Iterator<Item = &Fix> {
        self.fix.iter().chain(self.parts.iter().filter_map(|part| part.fix.as_ref()))
    }
}

pub fn explain(baked: &Baked, ends: [Point; 2], query: &Query, progress: &Progress) -> Result<Explanation, Cancelled> {
    let attempt = Attempt::new(baked, ends, query);
    let is_finished = baked.scene.finished().is_some();
    if attempt.gets_through() && is_finished {
        return Ok(Explanation::new(Cause::None, None, "There is a path.".to_owned()));
    } else if attempt.gets_through() {
        return room_to_spare(attempt, query, progress);
    }
    if let Some(explanation) = misplaced_end(&attempt, ends, query).or_else(|| exclusion(baked, ends, query)) {
        return Ok(explanation);
    } else if is_finished {
        return Ok(separation(&attempt, ends, query));
    }
    let mut trials = Trials::new(baked, ends, query, progress);
    let easings =
        [Limit::Radius, Limit::Height, Limit::Slope, Limit::Climb].map(|limit| (limit, limit.easings(&baked.scene)));
    if let Some(explanation) = one_limit(&attempt, easings.into(), &mut trials)? {
        return Ok(explanation);
    }
    if let Some(explanation) = several_limits(baked, &mut trials)? {
        return Ok(explanation);
    }
    let leap = one_limit(&attempt, vec![(Limit::Climb, leaps(&baked.scene))], &mut trials)?;
    Ok(leap.unwrap_or_else(|| separation(&attempt, ends, query)))
}

fn misplaced_end(attempt: &Attempt, ends: [Point; 2], query: &Query) -> Option<Explanation> {
    let baked = &attempt.baked;
    let is_only_dropped = Attempt::on(baked, &baked.unmasked, ends, query).gets_through();
    let blame = |end: usize| {
        let (at, cover) = (baked.position_of(ends[end]), cover_at(baked, ends[end]));
        let is_aloft = attempt.stranded[end]
            && !baked.has_heights()
            && ends[end].height.is_some_and(|height| height.abs() > query.snap.unwrap_or(baked.scene.agent.snap()));
        let place = match ends[end].height {
            Some(height) if is_aloft => {
                format!("{} {} the ground", length(height.abs()), if height > 0.0 { "above" } else { "below" })
            }
            // On uneven ground an end that is a little off, such as on a kerb's face, is no cause if it reaches the mesh.
            _ if !cover.is_free()
                && (attempt.stranded[end] || baked.heightfield.is_none() && baked.scene.finished().is_none())
                || is_only_dropped && attempt.stranded[end] =>
            {
                cover.describe(baked)
            }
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
    let grounds = route.corridor().map(|poly| (mesh.kind_of(poly), mesh.middle_of(poly)));
    let kinds = grounds.chain(route.hops.iter().map(|(_, hop)| (hop.kind, hop.from.position())));
    let named = kinds.filter_map(|(kind, at)| Some((mesh.kinds[kind.0 as usize].name.clone()?, at)));
    let (mut names, places): (Vec<String>, Vec<DVec3>) =
        named.filter(|(name, _)| query.filter.excluded.contains(name)).unzip();
    names.sort();
    names.dedup();
    let fix = Fix::Allow(names);
    let message = format!("The way leads through {fix}, which this query excludes.");
    Some(Explanation { fix: Some(fix), ..Explanation::new(Cause::Excluded, Some(*places.first()?), message) })
}

/// Of the limits that open the way on their own, the one that must change least.
fn one_limit(
    shut: &Attempt,
    easings: Vec<(Limit, Vec<f64>)>,
    trials: &mut Trials,
) -> Result<Option<Explanation>, Cancelled> {
    let (baked, agent) = (&shut.baked, shut.baked.scene.agent);
    let mut best: Option<(f64, Limit, Bracket)> = None;
    for (limit, mut easings) in easings {
        let change_to = |value: f64| (value - limit.of(agent)).abs() / limit.of(agent);
        if baked.heightfield.is_none() {
            easings.drain(..easings.len().saturating_sub(1));
        }
        let mut shut = shut.clone();
        for value in easings {
            if best.as_ref().is_some_and(|best| change_to(limit.of(shut.baked.scene.agent)) >= best.0) {
                break;
            }
            let attempt = trials.attempt(limit.set(agent, value))?;
            if !attempt.gets_through() {
                shut = attempt;
                continue;
            }
            let bracket = Bracket { open: attempt, shut }.narrow(limit, trials)?;
            let change = change_to(limit.of(bracket.agent()));
            if best.as_ref().is_none_or(|best| change < best.0) {
                best = Some((change, limit, bracket));
            }
            break;
        }
    }
    best.map(|(_, limit, bracket)| blame_limit(baked, limit, &bracket, trials)).transpose()
}

/// Eases every limit as far as it goes, then takes back as much of each as the way allows.
fn several_limits(baked: &Baked, trials: &mut Trials) -> Result<Option<Explanation>, Cancelled> {
    let agent = baked.scene.agent;
    let limits: Vec<(Limit, Vec<f64>)> = [Limit::Climb, Limit::Slope, Limit::Height, Limit::Radius]
        .into_iter()
        .map(|limit| (limit, limit.easings(&baked.scene)))
        .filter(|(_, easings)| !easings.is_empty())
        .collect();
    let rungs = if baked.heightfield.is_some() { &[0, 1, 2, usize::MAX][..] } else { &[usize::MAX] };
    let mut open = None;
    for &rung in rungs.iter().filter(|_| limits.len() >= 2) {
        let eased =
            limits.iter().fold(agent, |eased, (limit, easings)| limit.set(eased, easings[rung.min(easings.len() - 1)]));
        open = Some(trials.attempt(eased)?).filter(Attempt::gets_through);
        if open.is_some() {
            break;
        }
    }
    let Some(mut open) = open else { return Ok(None) };
    let mut parts = Vec::new();
    for (limit, _) in limits {
        let restored = trials.attempt(limit.set(open.baked.scene.agent, limit.of(agent)))?;
        if restored.gets_through() {
            open = restored;
        } else {
            let bracket = Bracket { open, shut: restored }.narrow(limit, trials)?;
            parts.push(blame_limit(baked, limit, &bracket, trials)?);
            open = bracket.open;
        }
    }
    if parts.len() < 2 {
        return Ok(parts.pop());
    }
    let problems: Vec<&str> = parts.iter().filter_map(|part| Some(part.message.rsplit_once(". ")?.0)).collect();
    let fixes: Vec<String> = parts.iter().flat_map(Explanation::fixes).map(Fix::to_string).collect();
    let message =
        format!("No one change opens the way. {}. Together, {} get through.", problems.join(". "), fixes.join(" and "));
    let at = parts.first().and_then(|part| part.at);
    Ok(Some(Explanation { parts, ..Explanation::new(Cause::Several, at, message) }))
}

fn blame_limit(baked: &Baked, limit: Limit, bracket: &Bracket, trials: &mut Trials) -> Result<Explanation, Cancelled> {
    let (had, value) = (limit.of(baked.scene.agent), limit.of(bracket.agent()));
    let Closure { at, gap, title } = match limit {
        Limit::Radius => return narrow_place(baked, bracket, trials),
        _ if baked.heightfield.is_some() => closure(bracket, limit, trials)?,
        _ => {
            let (title, at) = obstacle_passed(baked, limit, bracket);
            Closure { at: raised(at, 0.0), gap: None, title: Some(title) }
        }
    };
    let named = |word: &str| title.as_ref().map_or_else(String::new, |title| format!(" {word} {title}"));
    let (is, needs) = (length(value), length(had));
    let (cause, fix, message) = match limit {
        Limit::Height => {
            let message = format!("The headroom{} is {is}; this agent needs {needs}. Height {value}", named("under"));
            (Cause::TooLow, Fix::Height(value), message)
        }
        Limit::Slope => {
            let message =
                format!("The slope{} is {value}°; this agent walks up to {had}°. Slope {value}°", named("of"));
            (Cause::TooSteep, Fix::Slope(value), message)
        }
        _ => {
            let message = format!("The step{} is {is}; this agent climbs {needs}. Climb {value}", named("onto"));
            (Cause::StepTooHigh, Fix::Climb(value), message)
        }
    };
    Ok(Explanation { gap, fix: Some(fix), ..Explanation::new(cause, Some(at), format!("{message} gets through.")) })
}

fn narrow_place(baked: &Baked, bracket: &Bracket, trials: &mut Trials) -> Result<Explanation, Cancelled> {
    let (needs, radius, ends) = (2.0 * baked.scene.agent.radius, bracket.agent().radius, trials.ends);
    let explanation = |gap: Option<Gap>, at: DVec3, problem: String| Explanation {
        gap,
        fix: Some(Fix::Radius(radius)),
        ..Explanation::new(Cause::TooNarrow, Some(at), format!("{problem} Radius {radius} gets through."))
    };
    let was_dropped = |end: usize| bracket.shut.baked.unmasked.locate(ends[end], ON_THE_WALL).is_some();
    if let Some(end) = (0..2).find(|&end| bracket.shut.stranded[end] && !was_dropped(end)) {
        let problem =
            format!("The {} is in a space too tight for this agent, which needs {}.", END_NAMES[end], length(needs));
        return Ok(explanation(None, baked.position_of(ends[end]), problem));
    }
    let Closure { at, gap, title } = tightest(baked, bracket, trials)?;
    let problem = match gap.zip(title) {
        Some((gap, title)) => {
            let to_spare = match &baked.heightfield {
                _ if gap.width() <= needs - ON_THE_WALL => String::new(),
                Some(heightfield) => {
                    format!(
                        ", and up to two cells more, so a cell_size under {} may open it too",
                        length(heightfield.cell.length())
                    )
                }
                None => ", and a little to spare".to_owned(),
            };
            format!("The gap {title} is {}; this agent needs {}{to_spare}.", gap.spelt_width(), length(needs))
        }
        None => format!("The way closes near {} for this agent, which needs {}.", words::place(at.xz()), length(needs)),
    };
    Ok(explanation(gap, at, problem))
}

fn tightest(baked: &Baked, bracket: &Bracket, trials: &mut Trials) -> Result<Closure, Cancelled> {
    if baked.heightfield.is_some() {
        return closure(bracket, Limit::Radius, trials);
    }
    // The trials baked only part of the level, so the gaps are measured on the whole, as the eased agent finds it.
    let mut whole = baked.clone();
    whole.scene.agent = bracket.agent();
    let (gap, at) = bracket.tightest(&whole);
    Ok(Closure { at: raised(at, 0.0), gap, title: gap.map(|gap| gap.describe(baked)) })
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
    let last = whole.route(ends, query).points.last().copied();
    let mut message = if Attempt::on(baked, whole, [ends[1], ends[0]], query).gets_through() {
        "A one-way link joins the goal to the start, but nothing leads from the start to the goal.".to_owned()
    } else if baked.scene.finished().is_some() {
        let cracks =
            baked.defects().iter().filter(|defect| defect.fault == Fault::Crack).map(|defect| DVec3::from(defect.at));
        let nearest = last.and_then(|last| cracks.min_by(|a, b| a.distance(last).total_cmp(&b.distance(last))));
        let hint = nearest
            .map(|at| format!(" The nearest T-junction, which no path crosses, is at {}.", words::place(at.xz())));
        format!("The start and the goal are on separate islands of this finished mesh.{}", hint.unwrap_or_default())
    } else {
        let reach = 1.1 * baked.scene.agent.radius + 0.01;
        let wall = last.and_then(|at| match baked.survey(at.xz(), reach) {
            Some(survey) => survey.nearest_edge(at).map(|(edge, what)| edge_title(baked, at, edge, what)),
            None => nearest_wall(baked, at.xz(), reach).map(|(piece, _)| wall_title(baked, &piece)),
        });
        let stop = wall.map_or_else(String::new, |title| format!(" The way ends at {title}."));
        format!("The start and the goal are on separate ground, which no agent can cross, however thin.{stop}")
    };
    for (end, name) in ends.iter().zip(END_NAMES) {
        if let cover @ Cover::Dropped { .. } = cover_at(baked, *end) {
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

    let mut trials = Trials::new(&baked, spots.map(|spot| spot.position().into()), query, progress);
    let legs: Vec<[DVec2; 2]> = open.route.walked_legs().collect();
    let mut open = open;
    // Growing by steps keeps each trial's margins, and so its time, in proportion to the answer.
    while open.baked.scene.agent.radius < most {
        let wider = round_down((2.0 * open.baked.scene.agent.radius).max(most / 16.0).max(0.001)).min(most);
        trials.query.snap = Some(
            0.05 * wider
                + ON_THE_WALL
                + baked.heightfield.as_ref().map_or(0.0, |field| (wider / 2.0).max(2.0 * field.cell.length())),
        );
        let attempt = trials.attempt(Limit::Radius.set(baked.scene.agent, wider))?;
        if !attempt.gets_through() {
            let bracket = Bracket { open, shut: attempt }.narrow(Limit::Radius, &mut trials)?;
            let (Closure { at, gap, title }, widest) =
                (tightest(&baked, &bracket, &mut trials)?, bracket.agent().radius);
            let place = gap.zip(title).map_or_else(
                || format!("near {}", words::place(at.xz())),
                |(gap, title)| format!("the gap of {} {title}", gap.spelt_width()),
            );
            let is_elsewhere = gap.is_some_and(|gap| !legs.iter().any(|&leg| segments_cross(leg, gap.ends)));
            let (how, detour) =
                if is_elsewhere { (", by another route", bracket.open.route.points.clone()) } else { ("", Vec::new()) };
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
    Ok(Explanation {
        fix: Some(Fix::Radius(most)),
        ..Explanation::new(Cause::None, Some(spots[tighter].position()), message)
    })
}
