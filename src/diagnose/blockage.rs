//! Where the way closes between an agent that gets through and one that does not.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::gaps::{Gap, gaps_within};
use super::limits::{Bracket, Limit};
use super::trial::Attempt;
use super::walkability::{name_hit_by, name_toward, piece_at};
use super::walls::edges_near;
use crate::bake::Obstruction;
use crate::geometry::space::{Ray, raised};
use crate::geometry::{Bounds, Point, crossing, distance_to_segment, segments_cross};
use crate::mesh::islands_reached;
use crate::path::Route;
use crate::scene::Agent;
use crate::world::{Baked, ON_THE_WALL};

const MOST_SAMPLES: f64 = 20_000.0;
/// How many edges are asked what obstructs them. Each question searches the level's triangles.
const MOST_EDGES_ASKED: usize = 400;

pub struct Blockage {
    pub at: DVec3,
    /// The gap that is too narrow, if the limit is the radius.
    pub gap: Option<Gap>,
    /// What is in the way, if it has a name.
    pub title: Option<String>,
    /// The two ends of the headroom or the step there, if that was measured.
    pub measure: Option<[DVec3; 2]>,
}

/// Finds what stops the agent of `bracket.shut` but not that of `bracket.open`. The two differ only in `limit`.
pub fn find_blockage(baked: &Baked, bracket: &Bracket, limit: Limit) -> Blockage {
    // A trial bakes only part of the level, so measurements use the full bake with that trial's agent.
    let as_in = |attempt: &Attempt| {
        let mut whole = baked.clone();
        (whole.scene.agent, whole.heightfield) = (attempt.baked.scene.agent, attempt.baked.heightfield.clone());
        whole
    };
    match limit {
        Limit::Radius => tightest_gap(&as_in(&bracket.open), bracket),
        _ if baked.kind.is_heightfield() => wall_passed(&as_in(&bracket.shut), limit, bracket),
        _ => {
            let (title, at) = obstacle_passed(baked, limit, bracket);
            let measure = Some([0.0, limit.of(bracket.agent())].map(|height| raised(at, height)));
            Blockage { at: raised(at, 0.0), gap: None, title: Some(title), measure }
        }
    }
}

/// Points along a route, about `step` apart unless it is very long.
pub fn samples_of(route: &Route, step: f64) -> Vec<DVec3> {
    let step = step.max(route.length() / MOST_SAMPLES);
    let mut samples = vec![route.points[0]];
    for [a, b] in route.walked() {
        let count = (a.distance(b) / step).ceil().max(1.0);
        samples.extend((0..=count as usize).map(|index| a.lerp(b, index as f64 / count)));
    }
    samples
}

/// Points along the open route, and the index of the last one that the stopped agent can reach. Earlier places on the
/// route may be as tight, but have a way round.
fn last_in_reach(bracket: &Bracket, step: f64) -> (Vec<DVec3>, usize) {
    let (samples, shut) = (samples_of(&bracket.open.route, step), &bracket.shut);
    let (mesh, radius) = (shut.baked.mesh(), shut.baked.scene.agent.radius);
    // Two bakes simplify their outlines differently, so a route that grazes one may be just outside the other.
    let within = radius / 2.0 + shut.baked.tolerances().iter().sum::<f64>();
    let reach = islands_reached(mesh, shut.route.ends[0].map(|start| start.poly), |_| true);
    let is_reached =
        |at: &DVec3| mesh.locate(Point::from(*at), within).is_some_and(|spot| reach[mesh.island_of(spot.poly)]);
    let last = samples.iter().rposition(is_reached).unwrap_or(0);
    (samples, last)
}

/// The gap on the open route that stops the wider agent. If none is found, only roughly where that agent is stopped.
fn tightest_gap(baked: &Baked, bracket: &Bracket) -> Blockage {
    let (route, Agent { radius: wide, height, .. }) = (&bracket.open.route, bracket.shut.baked.scene.agent);
    let step = (wide / 2.0).max(route.length() / MOST_SAMPLES);
    let (samples, last) = last_in_reach(bracket, step);
    let (here, widest) = (samples[last], 2.0 * wide * 1.05 + 2.0 * ON_THE_WALL);
    let crossed = |gap: Gap| {
        let place = |[a, b]: [DVec3; 2]| {
            let at = crossing(a.xz(), b.xz(), gap.ends[0], gap.ends[1]);
            let at = raised(at, a.y + (b.y - a.y) * at.distance(a.xz()) / a.xz().distance(b.xz()));
            (meets([a.xz(), b.xz()], gap.ends) && (at.y - gap.height).abs() < height / 2.0).then_some(at)
        };
        Some((gap, route.walked().find_map(place)?.distance(here)))
    };
    let gap = samples[last.saturating_sub(8)..].chunks(16).find_map(|stretch| {
        let gaps = gaps_within(baked, Bounds::of(stretch.iter().map(|at| at.xz())).grown(widest + step), widest);
        Some(gaps.into_iter().filter_map(crossed).min_by(|a, b| a.1.total_cmp(&b.1))?.0)
    });
    Blockage { at: gap.map_or(here, |gap| gap.center()), gap, title: gap.map(|gap| gap.describe(baked)), measure: None }
}

/// Whether a leg of a route crosses a gap, or ends on it.
pub fn meets(leg: [DVec2; 2], gap @ [a, b]: [DVec2; 2]) -> bool {
    segments_cross(leg, gap) || leg.iter().any(|&end| distance_to_segment(a, b, end) <= ON_THE_WALL)
}

/// The title and the place of the obstacle nearest to the route, among those that only the relaxed limit clears.
fn obstacle_passed(baked: &Baked, limit: Limit, bracket: &Bracket) -> (String, DVec2) {
    let (route, agent) = (&bracket.open.route, bracket.agent());
    let window = Bounds::of(route.plan()).grown(2.0 * agent.radius + ON_THE_WALL);
    let mut best = (f64::INFINITY, "an obstacle".to_owned(), route.plan()[0]);
    for ring in baked.rings_near(window) {
        if !ring.piece().blocks(&bracket.shut.baked.scene.agent)
            || ring.piece().blocks(&agent)
            || limit.threshold(ring.piece()).is_none()
        {
            continue;
        }
        for (leg, [a, b]) in route.walked_legs().flat_map(|leg| edges_near(ring, window).map(move |edge| (leg, edge))) {
            let at = if segments_cross(leg, [a, b]) { crossing(a, b, leg[0], leg[1]) } else { a };
            let distance = distance_to_segment(leg[0], leg[1], at);
            if distance < best.0 - ON_THE_WALL {
                best = (distance, baked.scene.title_of(ring.piece()), at);
            }
        }
    }
    (best.1, best.2)
}

/// The nearest wall or ledge that stops the agent of `baked`, and that the relaxed limit takes away.
fn wall_passed(baked: &Baked, limit: Limit, bracket: &Bracket) -> Blockage {
    let (agent, relaxed) = (baked.scene.agent, bracket.agent());
    let margin = agent.radius + baked.tolerances().iter().sum::<f64>();
    let (samples, last) = last_in_reach(bracket, margin / 8.0);
    // The last sample may already be past the wall, so the walls are looked at from a little way back.
    let (here, before, reach) = (samples[last], samples[last.saturating_sub(8)], 2.5 * margin);
    let blockage = Blockage { at: here, gap: None, title: None, measure: None };
    let Some(around) = baked.query_ground(Bounds::at(before.xz()).grown(reach)) else {
        return blockage;
    };
    let mut edges = around.edges(before, reach);
    edges.sort_by(|a, b| a.0.distance(here).total_cmp(&b.0.distance(here)));
    let is_to_blame = |what: Obstruction| match (limit, what) {
        (Limit::Height, Obstruction::Low(_)) | (Limit::Slope, Obstruction::Steep) => true,
        (Limit::Climb, Obstruction::Step(rise)) => rise.abs() <= 1.05 * relaxed.max_climb,
        _ => false,
    };
    let blamed = edges.iter().take(MOST_EDGES_ASKED).find(|(_, what)| is_to_blame(what()));
    let Some(&(at, _)) = blamed.or(edges.first()) else { return blockage };
    let outward = (at - before).with_y(0.0).normalize_or_zero();
    let place = at + outward * 5.0 * ON_THE_WALL;
    let [from, to] = match limit {
        Limit::Height => [relaxed.height / 2.0, agent.height + agent.max_climb],
        Limit::Climb => [1.1 * relaxed.max_climb, agent.max_climb / 2.0],
        _ => [agent.height / 2.0, -agent.height / 2.0],
    };
    let ray = Ray::between(place + DVec3::Y * from, place + DVec3::Y * to);
    let own = || (0..8).find_map(|step| piece_at(baked, ray.at(f64::from(step) / 8.0)));
    let name = name_hit_by(baked, ray).or_else(|| Some(baked.scene.title_of(&*own()?)));
    let title = name.or_else(|| name_toward(baked, before, at).filter(|_| limit != Limit::Slope));
    let measure = blamed.and_then(|(_, what)| match what() {
        Obstruction::Low(measure) | Obstruction::Step(measure) => Some([at, at + DVec3::Y * measure]),
        _ => None,
    });
    Blockage { at, gap: None, title, measure }
}
