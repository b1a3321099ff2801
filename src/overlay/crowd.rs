//! Figures of a crowd, and of the ground that it has not baked yet.

use std::collections::BTreeSet;
use std::f64::consts::TAU;

use glam::{DVec2, DVec3, FloatExt, Vec3Swizzles};
use rustc_hash::FxHashSet;

use super::{Figure, Style};
use crate::crowd::{AgentId, AgentState, Crowd, Outcome, ProfileId};
use crate::geometry::space::raised;
use crate::geometry::{TileCoord, distance_to_segment};
use crate::mesh::draped;
use crate::world::Baked;

/// A larger crowd is drawn more plainly.
const FEW: usize = 1_000;
/// The most segments that a crowd's paths have in all, so in a large crowd each path is cut short.
const MOST_LEGS: usize = 40_000;
const MOST_HATCHED_TILES: f64 = 4_000.0;

/// The style of each state, and what to call it.
pub const STATES: [(Style, &str); 6] = [
    (Style::Body(0), "on a complete path"),
    (Style::Body(1), "on a partial path"),
    (Style::Body(2), "waiting or idle"),
    (Style::Body(3), "arrived"),
    (Style::Body(4), "unreachable"),
    (Style::Body(5), "out of budget"),
];

/// The position of a state in [`STATES`].
pub fn state_number(state: Option<AgentState>) -> usize {
    match state {
        Some(AgentState::Walking) => 0,
        Some(AgentState::Exploring) => 1,
        Some(AgentState::Done(Outcome::Arrived)) => 3,
        Some(AgentState::Done(Outcome::Unreachable)) => 4,
        Some(AgentState::Done(Outcome::OutOfBudget)) => 5,
        _ => 2,
    }
}

pub fn agents_figure(crowd: &Crowd, selected: Option<AgentId>) -> Figure {
    let (mut figure, is_few) = (Figure::on(crowd.mesh()), crowd.agents().len() <= FEW);
    figure.slack += crowd.body(ProfileId::default()).radius;
    let sides = if is_few { 14 } else { 6 };
    let ring: Vec<DVec3> =
        (0..sides).map(|side| raised(DVec2::from_angle(f64::from(side) * TAU / f64::from(sides)), 0.0)).collect();
    // After a great change of radius thousands may overlap, and filling each would paint the view thousands of times.
    let mut filled = FxHashSet::default();
    for agent in crowd.agents() {
        let (at, state) = (DVec3::from(crowd.position(agent).unwrap_or_default()), state_number(crowd.state(agent)));
        let profile = crowd.profile(agent).unwrap_or_default();
        let body = crowd.body(profile);
        if filled.insert((profile, (at / body.radius).floor().as_i64vec3())) {
            figure.convex(STATES[state].0, ring.iter().map(|corner| at + *corner * body.radius));
        }
        // A dot keeps the agent visible when the view is zoomed far out.
        figure.dots(if is_few { Style::Speck(state as u8) } else { STATES[state].0 }, [at]);
        if is_few {
            let heading = DVec3::from(crowd.velocity(agent).unwrap_or_default()) / body.speed;
            let cross = [0.7, -0.7].map(|z| [-1.0, 1.0].map(|end| at + DVec3::new(0.7, 0.0, z) * body.radius * end));
            let nose = (heading.length() > 0.05).then_some([at, at + heading * body.radius]);
            let has_given_up = state >= 4;
            figure.segments(Style::Nose, nose.into_iter().chain(cross.into_iter().filter(|_| has_given_up)));
        }
        if selected == Some(agent) {
            figure.disc(Style::Selection, at, 1.7 * body.radius);
            figure.tag(Style::Selection, at, format!("agent {}", agent.0 + 1));
        }
    }
    figure
}

/// What is left of the path of the selected agent, and if `shows_all`, of every other.
pub fn paths_figure(crowd: &Crowd, shows_all: bool, selected: Option<AgentId>) -> Figure {
    let (mut figure, share) = (Figure::on(crowd.mesh()), (MOST_LEGS / crowd.agents().len().max(1)).max(2));
    // Thousands of paths would hide the level, so each is fainter among more.
    let faintness = (crowd.agents().len() as f64 / 50.0).sqrt().clamp(1.0, 12.0) as u8;
    for agent in crowd.agents().filter(|&agent| shows_all || selected == Some(agent)) {
        let (Some(line), at) = (crowd.line(agent), DVec3::from(crowd.position(agent).unwrap_or_default())) else {
            continue;
        };
        let miss = |leg: usize| {
            distance_to_segment(line[leg].xz(), line[leg + 1].xz(), at.xz())
                + (at.y - at.y.clamp(line[leg].y.min(line[leg + 1].y), line[leg].y.max(line[leg + 1].y))).abs()
        };
        let passed = (0..line.len() - 1).min_by(|&a, &b| miss(a).total_cmp(&miss(b))).unwrap_or(0);
        let (is_complete, is_selected) = (crowd.state(agent) == Some(AgentState::Walking), selected == Some(agent));
        let points: Vec<DVec3> = std::iter::once(at)
            .chain(line[passed + 1..].iter().copied().take(if is_selected { usize::MAX } else { share }))
            .collect();
        let style = match (is_selected, is_complete) {
            (true, true) => Style::Path,
            (true, false) => Style::NodePath,
            (false, true) => Style::CompletePath(faintness),
            (false, false) => Style::PartialPath(faintness),
        };
        figure.polyline(style, &points);
    }
    // An agent that cannot arrive shows where it was going, even if it is not selected.
    let is_stuck = |agent: &AgentId| shows_all && matches!(state_number(crowd.state(*agent)), 4..);
    let unarrived = selected.filter(|&agent| crowd.state(agent) != Some(AgentState::Done(Outcome::Arrived)));
    for agent in unarrived.into_iter().chain(crowd.agents().filter(is_stuck).take(FEW)) {
        let (Some(goal), Some(at)) = (crowd.goal(agent), crowd.position(agent)) else { continue };
        let end = crowd.line(agent).and_then(<[_]>::last).copied().unwrap_or(at.into());
        let goal = raised(goal.plan, goal.height.unwrap_or(end.y));
        figure.segments(Style::Unreached, [[end, goal]]);
        figure.dots(Style::MinorHandle, [goal]);
        if selected == Some(agent) {
            figure.tag(Style::Unreached, goal, "its goal");
        }
    }
    figure
}

/// Hatches the tiles that are not baked, and marks where known ground runs up to them.
pub fn unknown_figure(baked: &Baked) -> Figure {
    let (mesh, extent, grid) = (baked.mesh(), baked.scene.extent(), baked.grid);
    let mut figure = Figure::on(mesh);
    let is_unknown = |coord: &TileCoord| {
        baked.tile(*coord).is_none() && (baked.scene.is_endless() || grid.bounds(*coord).grown(-1e-6).overlaps(extent))
    };
    for tile in mesh.patches().map(|patch| &patch.tile).filter(|tile| tile.coord.neighbors().iter().any(is_unknown)) {
        for edge in mesh.polys_in(tile.coord).flat_map(|poly| mesh.edges(poly)).filter(|edge| edge.neighbor.is_none()) {
            let beyond = edge.start.midpoint(edge.end) - (edge.end - edge.start).normalize().perp() * 1e-3;
            if tile.frame.has_on_side([edge.start, edge.end]) && is_unknown(&grid.tile_at(beyond)) {
                figure.segments(Style::Frontier, draped(mesh, edge.owner, [edge.start, edge.end]));
            }
        }
    }

    let around = |coord: TileCoord| {
        (-2..=2).flat_map(move |row| {
            (-2..=2).map(move |column| TileCoord { row: coord.row + row, column: coord.column + column })
        })
    };
    let edge_tiles =
        baked.tiles.iter().map(|tile| tile.job.coord).filter(|coord| coord.neighbors().iter().any(is_unknown));
    let whole = grid.tiles_in(extent).take(if grid.count_in(extent) <= MOST_HATCHED_TILES { usize::MAX } else { 0 });
    let unknown: BTreeSet<TileCoord> = edge_tiles.flat_map(around).chain(whole).filter(is_unknown).collect();
    // Terrain is only drawn where it is known. An imported level is drawn whole, so its hatching lies over it.
    let height =
        if baked.scene.terrain.is_some() { baked.heights[0].lerp(baked.heights[1], 0.4) } else { baked.heights[1] };
    for frame in unknown.into_iter().map(|coord| grid.bounds(coord)) {
        let frame = if baked.scene.is_endless() { frame } else { frame.intersection(extent) };
        let step = grid.side() / 4.0;
        let diagonals = ((frame.min.element_sum() / step).ceil() as i64
            ..=(frame.max.element_sum() / step).floor() as i64)
            .map(|line| line as f64 * step);
        let ends = |sum: f64| {
            [frame.min.x.max(sum - frame.max.y), frame.max.x.min(sum - frame.min.y)]
                .map(|x| DVec3::new(x, height, sum - x))
        };
        figure.segments(Style::Unknown, diagonals.map(ends).filter(|[a, b]| a != b));
    }
    figure
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Piece, Scene, Shape};

    #[test]
    fn agents_that_stand_apart_are_each_filled_and_a_pile_of_them_only_a_few_times() {
        let mut scene = Scene::default();
        scene.add(Piece::floor(Shape::rectangle([0.0, 0.0], [100.0, 100.0], 0.0)));
        let mut crowd = Crowd::on(&scene.bake().unwrap(), scene.agent).unwrap();
        let spacing = 1.6 * scene.agent.radius;
        (0..400)
            .for_each(|place| _ = crowd.add([f64::from(place % 20) * spacing, 0.0, f64::from(place / 20) * spacing]));
        let discs = |crowd: &Crowd| agents_figure(crowd, None).fills.values().map(Vec::len).sum::<usize>() / 12;
        assert_eq!(discs(&crowd), 400);
        scene.agent.radius = 10.0;
        crowd.set_body(ProfileId::default(), scene.agent);
        assert_eq!(discs(&crowd), 4);
    }
}
