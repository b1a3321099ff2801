//! Where the way closes between an agent that gets through and one that does not.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::footing::{name_toward, piece_at};
use super::gaps::{Gap, gaps_within};
use super::limits::{Bracket, Limit};
use super::rounding::round_down;
use super::trial::Trials;
use super::walls::ON_THE_WALL;
use crate::bake::Obstruction;
use crate::geometry::space::{Ray, raised};
use crate::geometry::{Bounds, Point, closest_on_segment, crossing, cycle, segments_cross};
use crate::mesh::{NavMesh, Spot};
use crate::path::Route;
use crate::scene::Agent;
use crate::words;
use crate::world::{Baked, Cancelled};

const MOST_SAMPLES: f64 = 20_000.0;
/// Each takes a look at the level's own triangles.
const MOST_EDGES_ASKED: usize = 400;

pub struct Closure {
    pub at: DVec3,
    /// If the limit is the radius.
    pub gap: Option<Gap>,
    /// What is in the way, if it has a name.
    pub title: Option<String>,
}

/// The two sides of `bracket` differ in `limit`.
pub fn closure(baked: &Baked, bracket: &Bracket, limit: Limit, trials: &mut Trials) -> Result<Closure, Cancelled> {
    match limit {
        _ if baked.heightfield.is_some() => in_heightfield(bracket, limit, trials),
        Limit::Radius => Ok(tightest_gap(baked, bracket)),
        _ => {
            let (title, at) = obstacle_passed(baked, limit, bracket);
            Ok(Closure { at: raised(at, 0.0), gap: None, title: Some(title) })
        }
    }
}

/// Points along a route, at most about `step` apart.
fn samples_of(route: &Route, step: f64) -> Vec<DVec3> {
    let mut samples = vec![route.points[0]];
    for [a, b] in route.walked() {
        let count = (a.distance(b) / step).ceil().max(1.0);
        samples.extend((0..=count as usize).map(|index| a.lerp(b, index as f64 / count)));
    }
    samples
}

/// The position of the sample at which a route leaves for good what can be reached from `start`. Other places on the
/// way may be as tight, but have a way round.
fn last_in_reach(samples: &[DVec3], mesh: &NavMesh, start: Option<Spot>, within: f64) -> usize {
    let reach = mesh.islands_reached(start.map(|start| start.poly), |_| true);
    let is_reached =
        |at: &DVec3| mesh.locate(Point::from(*at), within).is_some_and(|spot| reach[mesh.island_of(spot.poly)]);
    samples.iter().rposition(is_reached).unwrap_or(0)
}

/// The gap on the open route that stops the wider agent, and failing that, roughly where it is stopped.
fn tightest_gap(baked: &Baked, bracket: &Bracket) -> Closure {
    // The trials baked only part of the level, so the gaps are measured on the whole, as the eased agent finds it.
    let mut whole = baked.clone();
    whole.scene.agent = bracket.agent();
    let (route, shut, wide) = (&bracket.open.route, &bracket.shut, bracket.shut.baked.scene.agent.radius);
    let (legs, step) = (route.walked_legs().collect::<Vec<_>>(), (wide / 2.0).max(route.length() / MOST_SAMPLES));
    let samples = samples_of(route, step);
    let last = last_in_reach(&samples, shut.baked.mesh(), shut.route.ends[0], wide / 2.0);
    let (here, widest) = (samples[last], 2.0 * wide * 1.05 + ON_THE_WALL);
    let crossed = |gap: Gap| {
        let [a, b] = *legs.iter().find(|&&leg| segments_cross(leg, gap.ends))?;
        Some((gap, crossing(a, b, gap.ends[0], gap.ends[1]).distance(here.xz())))
    };
    let gap = samples[last.saturating_sub(6)..].chunks(16).find_map(|stretch| {
        let gaps = gaps_within(&whole, Bounds::of(stretch.iter().map(|at| at.xz())).grown(widest + step), widest);
        Some(gaps.into_iter().filter_map(crossed).min_by(|a, b| a.1.total_cmp(&b.1))?.0)
    });
    Closure { at: gap.map_or(here, |gap| gap.center()), gap, title: gap.map(|gap| gap.describe(baked)) }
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

fn in_heightfield(bracket: &Bracket, limit: Limit, trials: &mut Trials) -> Result<Closure, Cancelled> {
    let (route, agent) = (&bracket.open.route, bracket.shut.baked.scene.agent);
    let mut closure = Closure { at: route.points[0], gap: None, title: None };
    let Some(shut) = trials.bake(agent, Bounds::of(route.plan()).grown(4.0 * agent.radius))? else {
        return Ok(closure);
    };
    let Some(heightfield) = &shut.heightfield else { return Ok(closure) };
    let (mesh, cell) = (&shut.unmasked, heightfield.cell.length());

    let step = (cell / 2.0).max(route.length() / MOST_SAMPLES);
    let samples = samples_of(route, step);
    // The two outlines are simplified differently, so a route that grazes one may be just outside the other.
    let within = 1.5 * cell + agent.radius / 2.0 + heightfield.tolerance;
    let last = last_in_reach(&samples, mesh, mesh.locate(samples[0].into(), mesh.body.snap), within);
    let (here, near) = (samples[last], 2.0 * agent.radius + 4.0 * cell);
    closure.at = here;
    let Some(survey) = shut.survey(here.xz(), 2.0 * near) else { return Ok(closure) };

    if limit == Limit::Radius {
        let stride = ((near / step) as usize / 40).max(1);
        let stretch = samples[last.saturating_sub((near / step) as usize)..]
            .iter()
            .step_by(stride)
            .take_while(|sample| sample.distance(here) <= 1.1 * near);
        let span = |&sample: &DVec3| Some((sample, survey.width_at(sample)?));
        let width = |(_, [a, b]): &(DVec3, [DVec3; 2])| a.xz().distance(b.xz());
        let narrowest = stretch.filter_map(span).min_by(|a, b| width(a).total_cmp(&width(b)));
        if let Some(found @ (sample, ends)) = narrowest.filter(|found| width(found) <= 2.0 * agent.radius + 2.0 * cell)
        {
            let gap = Gap { ends: ends.map(DVec3::xz), height: sample.y, passes: round_down(width(&found) / 2.0) };
            let titles = match ends.map(|end| name_toward(&shut, sample, end)) {
                [Some(first), Some(second)] if first != second => format!("between {first} and {second}"),
                [Some(only), _] | [_, Some(only)] => format!("at {only}"),
                _ => format!("at {}", words::place(gap.middle())),
            };
            closure = Closure { at: gap.center(), gap: Some(gap), title: Some(titles) };
        }
        return Ok(closure);
    }

    let mut edges: Vec<_> = survey.edges(here).collect();
    edges.sort_by(|a, b| a.0.distance_squared(here).total_cmp(&b.0.distance_squared(here)));
    let is_to_blame = |what: Obstruction| match (limit, what) {
        (Limit::Height, Obstruction::Low(_)) | (Limit::Slope, Obstruction::Steep) => true,
        (Limit::Climb, Obstruction::Step(rise)) => (0.0..=1.05 * bracket.agent().max_climb).contains(&rise),
        _ => false,
    };
    let mut close_by = edges.iter().take(MOST_EDGES_ASKED).take_while(|edge| edge.0.distance(here) <= near);
    if let Some(&(at, _)) =
        close_by.find(|(_, what)| is_to_blame(what())).or(edges.first().filter(|edge| edge.0.distance(here) <= near))
    {
        let (cell, eased) = (heightfield.cell.length(), bracket.agent());
        let ahead = (samples[(last + 2).min(samples.len() - 1)] - samples[last.saturating_sub(2)])
            .with_y(0.0)
            .normalize_or_zero();
        let name_at = |beyond: f64| {
            let place = at + ahead * beyond * cell;
            let ray = match limit {
                Limit::Height => Ray::between(
                    place + DVec3::Y * eased.height / 2.0,
                    place + DVec3::Y * (agent.height + agent.max_climb),
                ),
                Limit::Climb => {
                    Ray::between(place + DVec3::Y * 1.1 * eased.max_climb, place + DVec3::Y * agent.max_climb / 2.0)
                }
                _ => Ray::between(place + DVec3::Y * agent.height / 2.0, place - DVec3::Y * agent.height / 2.0),
            };
            let own = || {
                (0..8)
                    .find_map(|step| piece_at(&shut, ray.at(f64::from(step) / 8.0)))
                    .map(|piece| shut.scene.title_of(&piece))
            };
            shut.scene
                .strike(ray, |_| true)
                .and_then(|strike| strike.name)
                .map(|name| words::quoted(&name))
                .or_else(own)
        };
        let name = [0.3, -0.3, 0.6, -0.6, 1.2, -1.2].into_iter().find_map(name_at);
        closure = Closure {
            at,
            gap: None,
            title: name.or_else(|| name_toward(&shut, here, at).filter(|_| limit != Limit::Slope)),
        };
    }
    Ok(closure)
}
