//! Why there is no path, where, and what would fix it.

use glam::DVec3;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::advice::{Advice, Remedy};
use super::advise::advise;
use super::against_level::{lost_in_the_bake, shut_in_the_level};
use super::blame::Blame;
use super::closest::Shores;
use super::crouching::crouching;
use super::ends::misplaced_end;
use super::excerpt::bake_for;
use super::explanation::{Cause, Diagnosis, END_NAMES, Explanation};
use super::fittings::marks_that_open;
use super::fix::Fix;
use super::floor_hole::FloorHole;
use super::limits::Limit;
use super::link_fixes::{link_fixes, open_ground};
use super::room::room_to_spare;
use super::search::{Mending, Search, bits};
use super::separation::separation;
use super::trial::{Attempt, BEYOND, stands};
use crate::geometry::{IntoPoint, Point};
use crate::mesh::islands_reached;
use crate::path::Query;
use crate::scene::{BakeError, Scene, check_point};
use crate::words::length;
use crate::world::{Baked, Cancelled, Progress, World};

impl Scene {
    /// Says why there is no path between two points, where to look, and what opens the way. It takes about as long
    /// as a handful of bakes.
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
    pub fn explain<A, B>(
        &self,
        from: impl IntoPoint<A>,
        to: impl IntoPoint<B>,
        query: &Query,
    ) -> Result<Explanation, BakeError> {
        let ends = [from.into_point(), to.into_point()];
        self.diagnosed(&[ends], query, |baked, progress| Ok(explain(baked, ends, query, progress)?.into()))
    }

    /// Bakes the scene, or enough of endless terrain for `routes`, and asks something of that.
    pub(crate) fn diagnosed<T>(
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
        return room_to_spare(&attempt, query, progress);
    }
    Ok(explain_all(baked, &[ends], query, progress)?.remove(0))
}

/// Explains routes that are given from the most important down. One that has a path gets [`Cause::None`] and no more.
pub fn explain_all(
    baked: &Baked,
    routes: &[[Point; 2]],
    query: &Query,
    progress: &Progress,
) -> Result<Vec<Diagnosis>, Cancelled> {
    let mesh = open_ground(baked.mesh(), query);
    let mut shut: Vec<[Point; 2]> = Vec::new();
    // Routes between the same two islands have one explanation.
    let mut known = FxHashMap::default();
    let mut number_of = |ends: [Point; 2]| {
        let [from, to] = ends.map(|end| stands(baked, &mesh, end, query.snap.unwrap_or(mesh.body.snap)));
        let islands = from.zip(to).map(|(from, to)| [from, to].map(|spot| mesh.island_of(spot.poly)));
        *known.entry(islands.ok_or(bits(ends))).or_insert_with(|| {
            let reached = islands_reached(&mesh, from.map(|spot| spot.poly), |_| true);
            islands.is_none_or(|[_, to]| !reached[to]).then(|| {
                shut.push(ends);
                (shut.len() - 1, islands.is_some())
            })
        })
    };
    let numbers: Vec<Option<(usize, bool)>> = routes.iter().map(|&ends| number_of(ends)).collect();
    let mut found: Vec<Option<Diagnosis>> = vec![None; shut.len()];
    for (number, has_footing) in known.into_values().flatten() {
        if !has_footing || !query.filter.shut_names(baked.mesh()).is_empty() {
            let misplaced = misplaced_end(&Attempt::new(baked, shut[number], query), shut[number], query);
            found[number] = misplaced.or_else(|| exclusion(baked, shut[number], query));
        }
    }
    let rest: Vec<[Point; 2]> = shut.iter().zip(&found).filter(|(_, it)| it.is_none()).map(|(&ends, _)| ends).collect();
    let mut parted = parted_ground(&Search { baked, mesh: &mesh, query, progress }, &rest)?.into_iter();
    let mut found: Vec<Diagnosis> = found.into_iter().filter_map(|found| found.or_else(|| parted.next())).collect();
    if baked.scene.is_over_its_level() && !shut.is_empty() {
        found = with_its_level(&Search { baked, mesh: &mesh, query, progress }, &shut, found)?;
    }
    let open = || Diagnosis::new(Cause::None, None, String::new());
    Ok(numbers.into_iter().map(|number| number.map_or_else(open, |(number, _)| found[number].clone())).collect())
}

/// Improves on what a finished mesh `alone` tells of some routes, by baking its level for the same agent.
fn with_its_level(search: &Search, routes: &[[Point; 2]], alone: Vec<Diagnosis>) -> Result<Vec<Diagnosis>, Cancelled> {
    let Search { baked, mesh, query, progress } = *search;
    let Ok(mut world) = World::new(&baked.scene.level_alone()) else { return Ok(alone) };
    let level = world.bake(progress)?;
    let of_the_level = explain_all(&level, routes, query, progress)?;
    let mut found = Vec::new();
    for ((&ends, alone), theirs) in routes.iter().zip(alone).zip(of_the_level) {
        let lost = || lost_in_the_bake([baked, &level], mesh, ends, query, &alone);
        found.push(match theirs.cause {
            _ if alone.cause == Cause::Excluded => alone,
            Cause::None => lost().map(|lost| advise(lost, baked, query)).unwrap_or(alone),
            _ => shut_in_the_level(theirs, alone),
        });
    }
    Ok(found)
}

/// The diagnoses of routes whose ends are where an agent may be, but on ground that is not joined.
fn parted_ground(search: &Search, routes: &[[Point; 2]]) -> Result<Vec<Diagnosis>, Cancelled> {
    let Search { baked, query, progress, .. } = *search;
    if routes.is_empty() {
        return Ok(Vec::new());
    }
    let mendings = if baked.kind.is_finished() { Vec::new() } else { search.mendings(routes)? };
    let unmasked = open_ground(&baked.unmasked, query);
    let shores = Shores::of(&unmasked);
    // Nobody would jump or climb round a door that is a little too small.
    let is_a_door = |blame: &Blame| {
        matches!(blame.limit, Limit::Radius | Limit::Height) && blame.limit.allows(baked.scene.agent, blame.value)
    };
    let has_only_doors =
        |number: usize| mendings.get(number).and_then(Option::as_ref).is_some_and(|it| it.blames.iter().all(is_a_door));
    let mut offers = vec![None; routes.len()];
    if !(0..routes.len()).all(has_only_doors) {
        let found = link_fixes(baked, routes, query).into_iter().enumerate();
        offers = found.map(|(number, fix)| fix.filter(|_| !has_only_doors(number))).collect();
    }
    let marks = marks_that_open(search, routes)?;
    let diagnose = |(number, link_fix): (usize, _)| {
        progress.check()?;
        let ends: [Point; 2] = routes[number];
        let mut diagnosis = match mendings.get(number) {
            Some(Some(mending)) => mended(baked, mending),
            known => separation(search, &shores, ends, known.is_some())?,
        };
        if (baked.is_partial || baked.scene.is_excerpt) && Attempt::new(baked, ends, query).may_lead_beyond() {
            diagnosis.message += &format!(" {BEYOND}");
        }
        let mut advised = advise(Diagnosis { link_fix, ..diagnosis }, baked, query);
        if let Some(Some(mending)) = mendings.get(number) {
            let crouch = crouching(search, mending, advised.fixes().cloned())?;
            // It is the same creature still, so it comes before any other change to the agent.
            let place = advised.advice.iter().take_while(|it| matches!(it.remedy, Remedy::Level { .. })).count();
            advised.advice.splice(place..place, crouch);
        }
        advised.advice.splice(0..0, marks[number].clone());
        Ok(advised)
    };
    offers.into_par_iter().enumerate().map(diagnose).collect()
}

fn mended(baked: &Baked, mending: &Mending) -> Diagnosis {
    let parts: Vec<Diagnosis> = mending.hardest().into_iter().map(|blame| blame.diagnosis.clone()).collect();
    let mut diagnosis = match &parts[..] {
        [only] => only.clone(),
        _ => {
            let problems: Vec<&str> = parts.iter().map(|part| part.message.as_str()).collect();
            let message = format!("No one change opens the way. {}", problems.join(" "));
            let first = Diagnosis::new(Cause::Several, parts[0].at, message);
            Diagnosis { parts, ..first }
        }
    };
    let changes = mending.blames.iter().flat_map(|blame| &blame.diagnosis.advice).cloned();
    diagnosis.advice = Vec::from_iter(changes.reduce(Advice::and));
    if mending.crossings.iter().all(|crossing| !crossing.islands.contains(&None)) {
        diagnosis.links = mending.crossings.iter().map(|crossing| crossing.ends).collect();
    }
    // A better climber strides over a wider hole, but the hole is what is wrong with the level.
    if let (Some(Fix::Climb(_)), [only]) = (&diagnosis.fix, &mending.crossings[..])
        && let Some(hole) = FloorHole::between(baked, only.ends.map(|end| baked.position_of(end)))
    {
        let most = length(baked.scene.agent.max_climb / 3.0);
        diagnosis.message = format!("There is {}; this agent steps over {most}, a third of its climb.", hole.words);
        diagnosis = Diagnosis { measure: None, ..diagnosis }.with_hole(hole);
    }
    diagnosis
}

/// The diagnosis if only the areas and links that the query excludes shut the way.
fn exclusion(baked: &Baked, ends: [Point; 2], query: &Query) -> Option<Diagnosis> {
    let shut = query.filter.shut_names(baked.mesh());
    if shut.is_empty() {
        return None;
    }
    // The excluded kinds are allowed at a high cost, so that the route crosses as little of them as it can.
    let mut open = query.clone();
    for name in &shut {
        open.filter.open(name);
        open.filter.costs.insert(name.clone(), 1e6);
    }
    let attempt = Some(Attempt::new(baked, ends, &open)).filter(Attempt::gets_through)?;
    let (mesh, route) = (baked.mesh(), &attempt.route);
    let grounds = route.corridor().map(|poly| (mesh.kind_of(poly), mesh.middle_of(poly)));
    let kinds = grounds.chain(route.hops.iter().map(|(_, hop)| (hop.kind, hop.from.position())));
    let named = kinds.flat_map(|(kind, at)| mesh.kinds[kind.0 as usize].names().map(move |name| (name.to_owned(), at)));
    let (mut names, places): (Vec<String>, Vec<DVec3>) = named.filter(|(name, _)| shut.contains(name)).unzip();
    names.sort();
    names.dedup();
    let fix = Fix::Allow(names);
    let message = format!("The way leads through {fix}, which this query excludes.");
    let at = *places.first()?;
    let advice = vec![Advice::level(at, format!("Allow {fix}, or make a way round."))];
    Some(Diagnosis { fix: Some(fix), advice, ..Diagnosis::new(Cause::Excluded, Some(at), message) })
}
