//! Why a place in a 3D level is or is not walkable.

use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::bake::{Footing, Obstruction};
use crate::geometry::space::{Ray, normal, raised, slope};
use crate::geometry::{Bounds, Point, cycle, segments_cross};
use crate::scene::{Piece, Role, Strike};
use crate::words::{self, length};
use crate::world::Baked;

/// For a place that is not on the mesh: whether some agent could stand there, and words that complete "This place
/// is ...". `None` for a planar bake.
pub fn cover_in_3d(baked: &Baked, point: Point) -> Option<(bool, String)> {
    let (agent, cell) = (baked.scene.agent, baked.heightfield.as_ref()?.cell.length());
    let survey = baked.survey(point.plan, agent.radius + 2.0 * cell)?;
    let surfaces = survey.surfaces(point.plan);
    let distance = |height: f64| point.height.map_or(height, |wanted| (wanted - height).abs());
    let nearest = surfaces.into_iter().min_by(|a, b| distance(a.1).total_cmp(&distance(b.1)));
    let Some((footing, height, headroom)) = nearest else { return Some((false, "off the floor".to_owned())) };
    let ground = raised(point.plan, height);
    let told = |is_free: bool, words: String| Some((is_free, words));

    let rise = point.height.map_or(0.0, |wanted| wanted - height);
    let is_near =
        rise.abs() <= agent.snap().max(agent.max_climb) + if footing == Footing::Steep { 8.0 * cell } else { cell };
    let knee = if is_near { height + agent.max_climb.min(agent.height / 2.0) } else { height + rise };
    if let Some(piece) = piece_at(baked, raised(point.plan, knee)) {
        return told(false, format!("inside {}", baked.scene.title_of(&piece)));
    }
    let above = baked
        .scene
        .strike(Ray { origin: raised(point.plan, knee + 1e-3), heading: DVec3::Y, reach: f64::MAX }, |_| true);
    let title = title_of(above.as_ref());
    let is_under_a_top = above.as_ref().is_some_and(|above| normal(above.triangle).y > 0.0);
    match footing {
        _ if !is_near => {
            told(false, format!("{} {} the ground", length(rise.abs()), if rise > 0.0 { "above" } else { "below" }))
        }
        Footing::Enclosed => told(
            false,
            format!("inside {}", title.map_or("a closed solid".to_owned(), |title| format!("{title}, a closed solid"))),
        ),
        Footing::Steep | Footing::Bevel => {
            let down =
                Ray { origin: ground + DVec3::Y * agent.height / 2.0, heading: DVec3::NEG_Y, reach: agent.height };
            let angle =
                baked.scene.strike(down, |triangle| normal(triangle).y > 0.0).map(|strike| slope(strike.triangle));
            told(false, steepness(angle.filter(|&angle| angle > agent.max_slope), agent.max_slope))
        }
        Footing::Low => {
            let under = title.map_or_else(String::new, |title| format!(" under {title}"));
            told(
                false,
                format!("where the headroom{under} is {}; this agent needs {}", length(headroom), length(agent.height)),
            )
        }
        Footing::Wall if is_under_a_top && above.is_some_and(|above| above.t < agent.height) => {
            told(false, format!("inside {}", title.as_deref().unwrap_or("something too high to step over")))
        }
        Footing::Wall => told(true, format!("against a wall, in the same cell of {}", length(cell))),
        Footing::Walkable => told(
            true,
            match survey.nearest_edge(ground) {
                Some((edge, what)) if edge.xz().distance(point.plan) < agent.radius => {
                    let distance = length(edge.xz().distance(point.plan));
                    format!(
                        "{distance} from {}; the agent's radius is {}",
                        edge_title(baked, ground, edge, what),
                        length(agent.radius)
                    )
                }
                _ => format!("just outside the outline, which is true to a cell of {}", length(cell)),
            },
        ),
    }
}

/// Completes "This place is ...".
pub fn steepness(angle: Option<f64>, max_slope: f64) -> String {
    match angle {
        Some(angle) => format!("on a slope of {angle:.1}°; this agent walks up to {max_slope}°"),
        None => format!("on a slope steeper than this agent's {max_slope}°"),
    }
}

fn title_of(strike: Option<&Strike>) -> Option<String> {
    strike?.name.as_deref().map(words::quoted)
}

/// What to call the thing at which the ground ends, as it is seen from `ground`.
pub fn edge_title(baked: &Baked, ground: DVec3, edge: DVec3, what: Obstruction) -> String {
    let name = name_toward(baked, ground, edge);
    match what {
        Obstruction::Low(headroom) => format!("a place with {} of headroom", length(headroom)),
        Obstruction::Steep => "a slope that is too steep".to_owned(),
        Obstruction::Step(rise) if rise < 0.0 => format!("a drop of {}", length(-rise)),
        Obstruction::Step(rise) if rise < baked.scene.agent.height => {
            format!("a step of {}{}", length(rise), name.map_or_else(String::new, |name| format!(" onto {name}")))
        }
        Obstruction::Void => "the level's edge".to_owned(),
        Obstruction::Step(_) | Obstruction::Wall => name.unwrap_or_else(|| "a wall".to_owned()),
    }
}

/// The name of what stands just beyond `edge`, if it has one.
pub fn name_toward(baked: &Baked, ground: DVec3, edge: DVec3) -> Option<String> {
    let (agent, cell) = (baked.scene.agent, baked.heightfield.as_ref()?.cell.length());
    let beyond: DVec2 = edge.xz() + (edge - ground).xz().normalize_or_zero() * cell;
    [agent.max_climb.min(agent.height) * 0.9 + 1e-3, agent.height / 2.0, agent.height * 0.95].into_iter().find_map(
        |lift| {
            let ends = [ground.xz(), beyond].map(|end| raised(end, edge.y + lift));
            let piece = piece_across(baked, ends).map(|piece| baked.scene.title_of(&piece));
            piece.or_else(|| title_of(baked.scene.strike(Ray::between(ends[0], ends[1]), |_| true).as_ref()))
        },
    )
}

/// The scene's own obstacles that are near `window` and reach `height`.
fn obstacles_about(baked: &Baked, window: Bounds, height: f64) -> impl Iterator<Item = Arc<Piece>> {
    let reaches = move |piece: &Arc<Piece>| {
        piece.role == Role::Obstacle && piece.heights()[0] <= height && height < piece.heights()[1]
    };
    baked.rings_near(window).into_iter().map(|ring| Arc::clone(&ring.solid.piece)).filter(reaches)
}

/// The scene's own obstacle that a point is in.
pub fn piece_at(baked: &Baked, point: DVec3) -> Option<Arc<Piece>> {
    obstacles_about(baked, Bounds::at(point.xz()), point.y).find(|piece| piece.shape.contains(point.xz()))
}

fn piece_across(baked: &Baked, [from, to]: [DVec3; 2]) -> Option<Arc<Piece>> {
    let leg = [from.xz(), to.xz()];
    obstacles_about(baked, Bounds::of(leg), from.y.max(to.y)).find(|piece| {
        piece.shape.drawn_rings(true).iter().flat_map(|ring| cycle(ring)).any(|edge| segments_cross(leg, edge))
    })
}

/// Whether something that the agent cannot step over is between two places.
pub fn is_parted(baked: &Baked, from: Point, to: DVec3) -> bool {
    let agent = baked.scene.agent;
    let knee = DVec3::Y * (1.25 * agent.max_climb).clamp(agent.height / 8.0, agent.height / 2.0);
    let ends = [raised(from.plan, from.height.unwrap_or(to.y)) + knee, to + knee];
    baked.scene.strike(Ray::between(ends[0], ends[1]), |_| true).is_some() || piece_across(baked, ends).is_some()
}
