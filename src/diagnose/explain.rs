//! Why there is no path, where, and what would fix it.

use glam::DVec3;

use super::blockage::{Blockage, find_blockage};
use super::excerpt::bake_for;
use super::explanation::{Cause, Diagnosis, END_NAMES, Explanation, Fix};
use super::flipped::{FlippedFace, flipped_face, with_two_sides};
use super::floor_hole::ClosestPairs;
use super::leaps::leap_fixes;
use super::limits::{Bracket, Limit, high_climbs, relaxed_together};
use super::occupancy::cover_at;
use super::room::room_to_spare;
use super::separation::separation;
use super::trial::{Attempt, BEYOND, Trials};
use crate::geometry::Point;
use crate::mesh::islands_reached;
use crate::path::Query;
use crate::scene::{BakeError, BakeKind, Scene, check_point};
use crate::words::length;
use crate::world::{Baked, Cancelled, ON_THE_WALL, Progress, World};

impl Scene {
    /// Says why there is no path between two points, where to look, and what opens the way. It bakes the scene for
    /// other agents, so it takes as long as some dozens of bakes of the ground between the points.
    ///
    /// ```
    /// use navscope::{Cause, Fix, Piece, Query, Scene, Shape};
    ///
    /// let mut scene = Scene::default();
    /// scene.add(Piece::floor(Shape::rectangle([0.0, 0.0], [20.0, 6.0], 0.0)));
    /// scene.add(Piece::obstacle(Shape::rectangle([0.0, 0.4], [1.0, 5.2], 0.0)).named("crate"));
    /// let why = scene.explain([-8.0, 0.0, 0.0], [8.0, 0.0, 0.0], &Query::default())?;
    /// assert_eq!((why.cause, why.fixes), (Cause::TooNarrow, vec![Fix::Radius(0.398)]));
    /// # Ok::<(), navscope::BakeError>(())
    /// ```
    pub fn explain(
        &self,
        from: impl Into<Point>,
        to: impl Into<Point>,
        query: &Query,
    ) -> Result<Explanation, BakeError> {
        let ends = [from.into(), to.into()];
        self.diagnosed(&[ends], query, |baked, progress| Ok(explain(baked, ends, query, progress)?.into()))
    }

    /// Bakes the scene, or enough of endless terrain for `routes`, and asks something of that.
    pub(super) fn diagnosed<T>(
        &self,
        routes: &[[Point; 2]],
        query: &Query,
        ask: impl FnOnce(&Baked, &Progress) -> Result<T, Cancelled>,
    ) -> Result<T, BakeError> {
        const FINISHES: &str = "nothing else holds the progress, so nothing cancels it";
        let progress = Progress::default();
        for (end, name) in routes.iter().flat_map(|ends| ends.iter().zip(END_NAMES)) {
            check_point(end).map_err(|invalid| BakeError(invalid.within(name)))?;
        }
        let baked = bake_for(self, routes, query, |part| Ok(World::new(part)?.bake(&progress).expect(FINISHES)))?;
        Ok(ask(&baked, &progress).expect(FINISHES))
    }
}

pub fn explain(baked: &Baked, ends: [Point; 2], query: &Query, progress: &Progress) -> Result<Diagnosis, Cancelled> {
    let attempt = Attempt::new(baked, ends, query);
    let is_finished = baked.kind.is_finished();
    if attempt.gets_through() && is_finished {
        return Ok(Diagnosis::new(Cause::None, None, "A finished mesh cannot be tried with other agents.".to_owned()));
    } else if attempt.gets_through() {
        return room_to_spare(attempt, query, progress);
    }
    if let Some(diagnosis) = without_trials(&attempt, ends, query) {
        return Ok(diagnosis);
    }
    let diagnosis = blame_agent(&attempt, ends, query, progress)?;
    let two_sided = with_two_sides(baked).map(|it| Trials::new(&it, ends, query, progress).attempt(baked.scene.agent));
    let flipped = two_sided.transpose()?.and_then(|two_sided| flipped_face(baked, &two_sided));
    let leaps = leap_fixes(baked, &[ends], query).pop().flatten();
    Ok(with_remarks(diagnosis.with_leaps(leaps), &attempt, flipped))
}

/// The diagnosis of a shut route, if no other agent need be tried for it.
pub(super) fn without_trials(shut: &Attempt, ends: [Point; 2], query: &Query) -> Option<Diagnosis> {
    let diagnosis = misplaced_end(shut, ends, query).or_else(|| exclusion(&shut.baked, ends, query));
    diagnosis.or_else(|| shut.baked.kind.is_finished().then(|| separation(shut, ends, query)))
}

pub(super) fn with_remarks(mut diagnosis: Diagnosis, shut: &Attempt, flipped: Option<FlippedFace>) -> Diagnosis {
    if shut.may_lead_beyond() {
        diagnosis.message += &format!(" {BEYOND}");
    }
    match flipped {
        None => diagnosis,
        Some(FlippedFace { at, words }) if diagnosis.fixes().next().is_none() => {
            let message = format!("There is {words}. Turning it over opens the way.");
            Diagnosis::new(diagnosis.cause, Some(at), message)
        }
        Some(FlippedFace { words, .. }) => {
            let message = format!("{} There is also {words}. Turning it over opens the way.", diagnosis.message);
            Diagnosis { message, ..diagnosis }
        }
    }
}

/// Finds which of the agent's limits shut the way, by trying other agents from the slightest change to the greatest.
fn blame_agent(shut: &Attempt, ends: [Point; 2], query: &Query, progress: &Progress) -> Result<Diagnosis, Cancelled> {
    let (baked, mut trials) = (&shut.baked, Trials::new(&shut.baked, ends, query, progress));
    let candidates = Limit::ALL.map(|limit| (limit, limit.relaxed_values(&baked.scene)));
    if let Some(diagnosis) = one_limit(shut, candidates.into(), &mut trials)? {
        return Ok(with_hole(diagnosis, baked, ends, query));
    }
    if let Some(diagnosis) = several_limits(baked, &mut trials)? {
        return Ok(diagnosis);
    }
    let high_climb = one_limit(shut, vec![(Limit::Climb, high_climbs(&baked.scene))], &mut trials)?;
    Ok(high_climb.map_or_else(|| separation(shut, ends, query), |high_climb| with_hole(high_climb, baked, ends, query)))
}

/// Adds a hole in the floor to a diagnosis that blames the climb. A better climber may stride over a hole or get round
/// it, but the hole is what is wrong with the level.
pub(super) fn with_hole(mut diagnosis: Diagnosis, baked: &Baked, ends: [Point; 2], query: &Query) -> Diagnosis {
    if diagnosis.cause == Cause::StepTooHigh && baked.has_heights() {
        diagnosis.hole = ClosestPairs::find(baked, ends, query).hole(baked, baked.scene.agent.max_climb);
    }
    let (Some(hole), Some(Fix::Climb(climb))) = (&diagnosis.hole, &diagnosis.fix) else { return diagnosis };
    if hole.gap.width() <= 1.05 * climb / 3.0 {
        let (title, most) = (&hole.words, length(baked.scene.agent.max_climb / 3.0));
        diagnosis.at = Some(hole.gap.center());
        diagnosis.message = format!(
            "There is {title}; this agent steps over {most}, a third of its climb. A link or more floor would cross it, \
            and so would an agent with climb {climb}."
        );
    } else {
        diagnosis.message += &format!(" So would a link, or more floor: there is {}.", hole.words);
    }
    diagnosis
}

/// The diagnosis if the start or the goal is somewhere that the agent cannot stand.
pub fn misplaced_end(attempt: &Attempt, ends: [Point; 2], query: &Query) -> Option<Diagnosis> {
    let baked = &attempt.baked;
    let is_only_dropped = Attempt::on(baked, &baked.unmasked, ends, query).gets_through();
    let blame = |end: usize| {
        let (at, occupancy) = (baked.position_of(ends[end]), cover_at(baked, ends[end]));
        let is_aloft = attempt.stranded[end]
            && !baked.has_heights()
            && ends[end].height.is_some_and(|height| height.abs() > query.snap.unwrap_or(baked.scene.agent.snap()));
        let place = match ends[end].height {
            Some(height) if is_aloft => {
                format!("{} {} the ground", length(height.abs()), if height > 0.0 { "above" } else { "below" })
            }
            // On uneven ground, an end that is slightly off, as on a kerb's face, is not to blame if it snaps to the
            // mesh.
            _ if !occupancy.is_free() && (attempt.stranded[end] || baked.kind == BakeKind::Planar)
                || is_only_dropped && attempt.stranded[end] =>
            {
                occupancy.describe(baked)
            }
            _ => return None,
        };
        Some(Diagnosis::new(Cause::OffMesh, Some(at), format!("The {} is {place}.", END_NAMES[end])))
    };
    blame(0).or_else(|| blame(1))
}

/// The diagnosis if only the areas and links that the query excludes shut the way.
fn exclusion(baked: &Baked, ends: [Point; 2], query: &Query) -> Option<Diagnosis> {
    if query.filter.excluded.is_empty() {
        return None;
    }
    // The excluded kinds are allowed at a high cost, so that the route crosses as little of them as it can.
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
    Some(Diagnosis { fix: Some(fix), ..Diagnosis::new(Cause::Excluded, Some(*places.first()?), message) })
}

/// Blames the limit that must change least, among those that open the way on their own.
fn one_limit(
    shut: &Attempt,
    candidates: Vec<(Limit, Vec<f64>)>,
    trials: &mut Trials,
) -> Result<Option<Diagnosis>, Cancelled> {
    let (baked, agent) = (&shut.baked, shut.baked.scene.agent);
    let mut best: Option<(f64, Limit, Bracket)> = None;
    for (limit, mut values) in candidates {
        let change_to = |value: f64| limit.change(agent, value);
        if !baked.kind.is_heightfield() {
            values.drain(..values.len().saturating_sub(1));
        }
        let mut shut = shut.clone();
        for value in values {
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
    Ok(best.map(|(_, limit, bracket)| with_fix(blame_limit(baked, limit, &bracket, trials.ends))))
}

/// Relaxes every limit until the way opens, then takes back as much of each change as the way allows.
pub(super) fn several_limits(baked: &Baked, trials: &mut Trials) -> Result<Option<Diagnosis>, Cancelled> {
    let (agent, mut open) = (baked.scene.agent, None);
    for relaxed in relaxed_together(&baked.scene, &[0, 1, 2, usize::MAX]) {
        open = Some(trials.attempt(relaxed)?).filter(Attempt::gets_through);
        if open.is_some() {
            break;
        }
    }
    let Some(mut open) = open else { return Ok(None) };
    let mut parts = Vec::new();
    for limit in Limit::ALL.into_iter().rev() {
        if limit.of(open.baked.scene.agent) == limit.of(agent) {
            continue;
        }
        let restored = trials.attempt(limit.set(open.baked.scene.agent, limit.of(agent)))?;
        if restored.gets_through() {
            open = restored;
        } else {
            let bracket = Bracket { open, shut: restored }.narrow(limit, trials)?;
            parts.push(blame_limit(baked, limit, &bracket, trials.ends));
            open = bracket.open;
        }
    }
    if parts.len() < 2 {
        return Ok(parts.pop().map(with_fix));
    }
    let problems: Vec<&str> = parts.iter().map(|part| part.message.as_str()).collect();
    let fixes: Vec<String> = parts.iter().flat_map(Diagnosis::fixes).map(Fix::to_string).collect();
    let message =
        format!("No one change opens the way. {} Together, {} get through.", problems.join(" "), fixes.join(" and "));
    let at = parts.first().and_then(|part| part.at);
    let parts = parts.into_iter().map(with_fix).collect();
    Ok(Some(Diagnosis { parts, ..Diagnosis::new(Cause::Several, at, message) }))
}

pub(super) fn with_fix(mut diagnosis: Diagnosis) -> Diagnosis {
    if let Some(fix) = &diagnosis.fix {
        diagnosis.message += &format!(" An agent with {fix} gets through.");
    }
    diagnosis
}

/// The diagnosis for one limit. Its message states only the problem; `with_fix` adds the fix.
pub(super) fn blame_limit(baked: &Baked, limit: Limit, bracket: &Bracket, ends: [Point; 2]) -> Diagnosis {
    let (had, value) = (limit.of(baked.scene.agent), limit.of(bracket.agent()));
    let needs = length(if limit == Limit::Radius { 2.0 * had } else { had });
    let was_dropped = |end: usize| bracket.shut.baked.unmasked.locate(ends[end], ON_THE_WALL).is_some();
    if let Some(end) = (0..2).find(|&end| limit == Limit::Radius && bracket.shut.stranded[end] && !was_dropped(end)) {
        let problem = format!("The {} is in a space too tight for this agent, which needs {needs}.", END_NAMES[end]);
        let at = Some(baked.position_of(ends[end]));
        return Diagnosis { fix: Some(Fix::Radius(value)), ..Diagnosis::new(Cause::TooNarrow, at, problem) };
    }
    let blockage = find_blockage(baked, bracket, limit);
    let named = |word: &str| blockage.title.as_ref().map_or_else(String::new, |title| format!(" {word} {title}"));
    // A bracket that was not narrowed all the way only bounds what is in the way.
    let is_wide = limit.between(bracket.values(limit), &limit.relaxed_values(&baked.scene), baked.kind).is_some();
    let bound = if !is_wide {
        ""
    } else if limit == Limit::Height {
        "at least "
    } else {
        "at most "
    };
    let is = blockage
        .measure
        .filter(|_| is_wide)
        .map_or_else(|| format!("{bound}{}", length(value)), |[low, high]| length(low.distance(high)));
    let problem = match limit {
        Limit::Radius => narrowness(baked, &blockage),
        Limit::Height => format!("The headroom{} is {is}; this agent needs {needs}.", named("under")),
        Limit::Slope => format!("The slope{} is {bound}{value}°; this agent walks up to {had}°.", named("of")),
        Limit::Climb => format!("The step{} is {is}; this agent climbs {needs}.", named("onto")),
    };
    let (cause, fix) = limit.blamed(value);
    let (mesh, &Blockage { gap, measure, .. }) = (baked.mesh(), &blockage);
    let measure = measure.or((limit == Limit::Height).then(|| [blockage.at, blockage.at + glam::DVec3::Y * value]));
    let reached = islands_reached(mesh, mesh.snap(ends[0], mesh.body.snap).map(|start| start.poly), |_| true);
    let stand = mesh.locate_where(
        blockage.at.into(),
        4.0 * mesh.body.snap.max(mesh.body.height),
        |island| reached[island],
        |_| true,
    );
    Diagnosis {
        gap,
        measure,
        stopped_at: stand.map(|spot| spot.position()),
        fix: Some(fix),
        ..Diagnosis::new(cause, Some(blockage.at), problem)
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
