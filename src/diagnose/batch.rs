//! Explaining many routes for the price of a few bakes.
//!
//! Each trial bakes the whole level, and answers for every route at once. There is a budget of trials for narrowing
//! the fixes, and each goes where the most routes want it. So every fix has been baked, but it may not be the least.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::explain::{blame_limit, explain, several_limits, with_fix, with_hole, with_remarks, without_trials};
use super::explanation::{Cause, Diagnosis};
use super::flipped::{flipped_face, with_two_sides};
use super::leaps::{leap_fixes, open_ground};
use super::limits::{Bracket, Limit, high_climbs, relaxed_together};
use super::separation::separation;
use super::trial::{Attempt, Trials};
use crate::geometry::Point;
use crate::mesh::{NavMesh, Poly, islands_reached};
use crate::path::Query;
use crate::scene::Agent;
use crate::world::{Baked, Cancelled, Passage, Progress, World};

/// Finding the very place takes a look at the level, so past this many routes the goal is given as the place.
const MOST_PLACED: usize = 100;
/// The budget is about this many triangles' worth of baking, planar and in 3D, within the range of `TRIALS`.
const WORK: [usize; 2] = [2_000_000, 20_000];
const TRIALS: [usize; 2] = [4, 100];
/// About how many trials it takes to find several limits for one route.
const TRIALS_FOR_SEVERAL: usize = 25;

/// The polygons that a route's ends stand in. `None` if one is off the mesh, or inside something.
fn footing(baked: &Baked, mesh: &NavMesh, ends: [Point; 2], query: &Query) -> Option<[Poly; 2]> {
    let stands = |end: Point| {
        let spot = mesh.snap(end, query.snap.unwrap_or(mesh.body.snap))?;
        (baked.walls.passage(end, spot) == Passage::Clear).then_some(spot.poly)
    };
    Some([stands(ends[0])?, stands(ends[1])?])
}

/// A bake for one agent, and which of the routes it opens.
struct Trial {
    baked: Baked,
    opens: Vec<bool>,
}

struct Batch<'a> {
    baked: &'a Baked,
    routes: Vec<[Point; 2]>,
    query: &'a Query,
    progress: &'a Progress,
}

/// The trials of one limit, from the slightest change to the greatest.
struct Ladder {
    limit: Limit,
    thresholds: Vec<f64>,
    /// Whether it is only blamed if no other is.
    is_last_resort: bool,
    world: World,
    trials: Vec<Trial>,
}

impl Ladder {
    fn value(&self, rung: usize) -> f64 {
        self.limit.of(self.trials[rung].baked.scene.agent)
    }

    /// The first trial that opens a route.
    fn rung(&self, route: usize) -> Option<usize> {
        self.trials.iter().position(|trial| trial.opens[route])
    }
}

/// Explains routes that are given from the most important down. One that has a path gets [`Cause::None`] and no more.
pub fn explain_all(
    baked: &Baked,
    routes: &[[Point; 2]],
    query: &Query,
    progress: &Progress,
) -> Result<Vec<Diagnosis>, Cancelled> {
    // Routes between the same two islands have one explanation.
    let (mesh, mut distinct, mut numbers) = (open_ground(baked.mesh(), query), Vec::new(), FxHashMap::default());
    let number = |&ends: &[Point; 2]| {
        let islands = footing(baked, &mesh, ends, query).map(|polys| polys.map(|poly| mesh.island_of(poly)));
        *numbers.entry(islands.ok_or_else(|| ends.map(|end| end.xyz().map(f64::to_bits)))).or_insert_with(|| {
            distinct.push(ends);
            distinct.len() - 1
        })
    };
    let numbers: Vec<usize> = routes.iter().map(number).collect();
    let all = Batch { baked, routes: distinct, query, progress };
    let opens = all.trial(baked.clone()).opens;
    let at_once = |(number, &ends): (usize, &[Point; 2])| {
        let is_plain = !baked.kind.is_finished()
            && query.filter.excluded.is_empty()
            && footing(baked, &mesh, ends, query).is_some();
        match number {
            _ if opens[number] => Some(Diagnosis::new(Cause::None, None, String::new())),
            _ if is_plain => None,
            MOST_PLACED.. if baked.kind.is_finished() => Some(unplaced_separation(baked, ends)),
            _ => without_trials(&Attempt::new(baked, ends, query), ends, query),
        }
    };
    let known: Vec<Option<Diagnosis>> = all.routes.par_iter().enumerate().map(at_once).collect();
    let rest = all.routes.iter().zip(&known).filter(|(_, known)| known.is_none()).map(|(&ends, _)| ends);
    let rest = Batch { routes: rest.collect(), ..all };
    let mut tried = match rest.routes[..] {
        [] => Vec::new(),
        [ends] => vec![explain(baked, ends, query, progress)?],
        _ => rest.explain()?,
    }
    .into_iter();
    let found: Vec<Diagnosis> = known.into_iter().filter_map(|known| known.or_else(|| tried.next())).collect();
    Ok(numbers.into_iter().map(|number| found[number].clone()).collect())
}

fn unplaced_separation(baked: &Baked, ends: [Point; 2]) -> Diagnosis {
    let message = "The start and the goal are on separate ground.".to_owned();
    Diagnosis::new(Cause::Separated, Some(baked.position_of(ends[1])), message)
}

impl Batch<'_> {
    fn trial(&self, baked: Baked) -> Trial {
        let (mesh, mut reached) = (open_ground(baked.mesh(), self.query), FxHashMap::default());
        let opens = |&ends: &[Point; 2]| {
            footing(&baked, &mesh, ends, self.query).is_some_and(|[from, to]| {
                reached.entry(mesh.island_of(from)).or_insert_with(|| islands_reached(&mesh, [from], |_| true))
                    [mesh.island_of(to)]
            })
        };
        Trial { opens: self.routes.iter().map(opens).collect(), baked: baked.clone() }
    }

    fn try_agent(&self, world: &mut World, agent: Agent) -> Result<Trial, Cancelled> {
        Ok(self.trial(world.bake_again(self.baked, agent, self.progress)?))
    }

    fn climb(&self, ladder: &mut Ladder, value: f64) -> Result<(), Cancelled> {
        let (limit, agent) = (ladder.limit, self.baked.scene.agent);
        let trial = self.try_agent(&mut ladder.world, limit.set(agent, value))?;
        let place = (0..ladder.trials.len())
            .filter(|&rung| limit.change(agent, ladder.value(rung)) < limit.change(agent, value));
        ladder.trials.insert(place.count(), trial);
        Ok(())
    }

    /// A ladder that has been tried at its greatest value, if it has any.
    fn ladder(&self, limit: Limit, thresholds: Vec<f64>, is_last_resort: bool) -> Result<Ladder, Cancelled> {
        let mut ladder =
            Ladder { limit, thresholds, is_last_resort, world: World::resuming(self.baked), trials: Vec::new() };
        ladder.thresholds.last().copied().map_or(Ok(()), |value| self.climb(&mut ladder, value))?;
        Ok(ladder)
    }

    /// The ladder and the rung that open a route with the least change.
    fn best<'l>(&self, ladders: &'l [Ladder], route: usize) -> Option<(&'l Ladder, usize)> {
        let change = |&(ladder, rung): &(&Ladder, usize)| {
            (ladder.is_last_resort, ladder.limit.change(self.baked.scene.agent, ladder.value(rung)))
        };
        let open = ladders.iter().filter_map(|ladder| Some((ladder, ladder.rung(route)?)));
        open.min_by(|a, b| change(a).0.cmp(&change(b).0).then(change(a).1.total_cmp(&change(b).1)))
    }

    /// The trial that the routes most want next, as a ladder's number and a value.
    fn most_wanted(&self, ladders: &[Ladder]) -> Option<(usize, f64)> {
        let (agent, mut votes) = (self.baked.scene.agent, FxHashMap::<_, f64>::default());
        for route in 0..self.routes.len() {
            let Some((best, rung)) = self.best(ladders, route) else { continue };
            let to_beat = best.limit.change(agent, best.value(rung));
            for (number, ladder) in
                ladders.iter().enumerate().filter(|(_, it)| it.is_last_resort == best.is_last_resort)
            {
                let (limit, Some(rung)) = (ladder.limit, ladder.rung(route)) else { continue };
                let [open, shut] =
                    [ladder.value(rung), rung.checked_sub(1).map_or(limit.of(agent), |rung| ladder.value(rung))];
                let next = limit.between([open, shut], &ladder.thresholds, self.baked.kind);
                if let Some(value) = next.filter(|_| limit.change(agent, shut) < to_beat) {
                    let doubt = (open - shut).abs() / open.max(shut) * if ladder.is_last_resort { 0.1 } else { 1.0 };
                    *votes.entry((number, value.to_bits())).or_default() += doubt / (route as f64 + 1.0).sqrt();
                }
            }
        }
        let winner = votes.into_iter().max_by(|a, b| a.1.total_cmp(&b.1).then(b.0.cmp(&a.0)));
        winner.map(|((number, bits), _)| (number, f64::from_bits(bits)))
    }

    fn explain(&self) -> Result<Vec<Diagnosis>, Cancelled> {
        let (baked, scene, count) = (self.baked, &self.baked.scene, self.routes.len());
        let size = baked.counts().triangles + scene.models().map(|model| model.len()).sum::<usize>();
        let mut budget = (WORK[usize::from(baked.kind.is_heightfield())] / size.max(1)).clamp(TRIALS[0], TRIALS[1]);
        let ladders = Limit::ALL.into_iter().map(|limit| self.ladder(limit, limit.relaxed_values(scene), false));
        let mut ladders: Vec<Ladder> = ladders.collect::<Result<_, _>>()?;
        let unsolved =
            |ladders: &[Ladder]| (0..count).filter(|&route| self.best(ladders, route).is_none()).collect::<Vec<_>>();
        let mut two_sided = None;
        if !unsolved(&ladders).is_empty() {
            two_sided =
                with_two_sides(baked).map(|it| self.try_agent(&mut World::resuming(&it), scene.agent)).transpose()?;
            ladders.push(self.ladder(Limit::Climb, high_climbs(scene), true)?);
        }
        while let Some((number, value)) = self.most_wanted(&ladders).filter(|_| budget > 0) {
            self.climb(&mut ladders[number], value)?;
            budget -= 1;
        }
        let leaps = leap_fixes(baked, &self.routes, self.query);
        let mut several =
            self.several(unsolved(&ladders).into_iter().filter(|&route| leaps[route].is_none()).collect(), budget)?;
        let several: Vec<Option<Diagnosis>> = (0..count).map(|route| several.remove(&route)).collect();
        let diagnose = |(route, (leaps, several)): (usize, (_, Option<Diagnosis>))| {
            self.progress.check()?;
            let (ends, best) = (self.routes[route], self.best(&ladders, route));
            if route >= MOST_PLACED {
                let blamed =
                    best.map(|(ladder, rung)| with_fix(self.unplaced(route, ladder.limit, ladder.value(rung))));
                return Ok(blamed.or(several).unwrap_or_else(|| unplaced_separation(baked, ends)).with_leaps(leaps));
            }
            let attempt = |baked: &Baked| Attempt::new(baked, ends, self.query);
            let shut = attempt(baked);
            let blamed = best.map(|(ladder, rung)| {
                let below =
                    rung.checked_sub(1).map_or_else(|| shut.clone(), |rung| attempt(&ladder.trials[rung].baked));
                let bracket = Bracket { open: attempt(&ladder.trials[rung].baked), shut: below };
                with_hole(with_fix(blame_limit(baked, ladder.limit, &bracket, ends)), baked, ends, self.query)
            });
            let diagnosis = blamed.or(several).unwrap_or_else(|| separation(&shut, ends, self.query));
            let flipped = two_sided
                .as_ref()
                .filter(|trial| trial.opens[route])
                .and_then(|it| flipped_face(baked, &attempt(&it.baked)));
            Ok(with_remarks(diagnosis.with_leaps(leaps), &shut, flipped))
        };
        leaps.into_par_iter().zip(several).enumerate().map(diagnose).collect()
    }

    fn unplaced(&self, route: usize, limit: Limit, value: f64) -> Diagnosis {
        let ((cause, fix), at) = (limit.blamed(value), self.baked.position_of(self.routes[route][1]));
        Diagnosis { fix: Some(fix), ..Diagnosis::new(cause, Some(at), "This agent has no way there.".to_owned()) }
    }

    /// The diagnoses of those of `routes` that several changes together open.
    fn several(&self, mut routes: Vec<usize>, mut budget: usize) -> Result<FxHashMap<usize, Diagnosis>, Cancelled> {
        let (mut found, mut world, had) = (FxHashMap::default(), World::resuming(self.baked), self.baked.scene.agent);
        for agent in relaxed_together(&self.baked.scene, &[0, usize::MAX]) {
            let Some(trial) = (!routes.is_empty()).then(|| self.try_agent(&mut world, agent)).transpose()? else {
                break;
            };
            for route in routes.extract_if(.., |route| trial.opens[*route]) {
                let mut exact = None;
                if let Some(left) = budget.checked_sub(TRIALS_FOR_SEVERAL) {
                    let mut trials = Trials::new(self.baked, self.routes[route], self.query, self.progress);
                    (exact, budget) = (several_limits(self.baked, &mut trials)?, left);
                }
                found.insert(
                    route,
                    exact.unwrap_or_else(|| {
                        let changed = Limit::ALL.into_iter().filter(|limit| limit.of(agent) != limit.of(had));
                        let parts: Vec<Diagnosis> =
                            changed.map(|limit| self.unplaced(route, limit, limit.of(agent))).collect();
                        let fixes: Vec<String> =
                            parts.iter().flat_map(Diagnosis::fixes).map(ToString::to_string).collect();
                        let message =
                            format!("No one change opens the way. Together, {} get through.", fixes.join(" and "));
                        let at = parts[0].at;
                        Diagnosis { parts, ..Diagnosis::new(Cause::Several, at, message) }
                    }),
                );
            }
        }
        Ok(found)
    }
}
