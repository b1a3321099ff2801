//! Why a place in a 3D level is or is not walkable.

use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::bake::{Filter, Floor, Obstruction};
use crate::geometry::space::{Ray, normal, raised, slope};
use crate::geometry::{Bounds, Point, cycle, segments_cross};
use crate::scene::{Piece, Role};
use crate::words::{self, length};
use crate::world::{Baked, ON_THE_WALL};

const UNWALKABLE: &str = "ground that is marked unwalkable";
const FLIPPED: &str = "a flipped face, which points down";

/// Whether some agent could stand at a place that is off the mesh, and words that complete "This place is ...". `None`
/// for a planar bake.
pub fn occupancy_in_3d(baked: &Baked, point: Point) -> Option<(bool, String)> {
    let (agent, cell) = (baked.scene.agent, baked.heightfield.as_ref()?.cell);
    let survey = baked.survey(Bounds::at(point.plan).grown(agent.radius))?;
    let distance = |height: f64| point.height.map_or(height, |wanted| (wanted - height).abs());
    let nearest =
        survey.floors(point.plan).into_iter().min_by(|a, b| distance(a.height).total_cmp(&distance(b.height)));
    if survey.is_flipped_at(baked.position_of(point)) {
        return Some((false, format!("on {FLIPPED}")));
    }
    let Some(Floor { filter, height, headroom }) = nearest else { return Some((false, "off the floor".to_owned())) };
    let ground = raised(point.plan, height);

    let rise = point.height.map_or(0.0, |wanted| wanted - height);
    let is_near = rise.abs() <= agent.snap().max(agent.max_climb) + agent.height / 16.0;
    let knee = if is_near { height + agent.max_climb.min(agent.height / 2.0) } else { height + rise };
    if let Some(piece) = piece_at(baked, raised(point.plan, knee)) {
        return Some((false, format!("inside {}", baked.scene.title_of(&piece))));
    }
    let up = Ray { origin: raised(point.plan, knee + 1e-3), heading: DVec3::Y, reach: f64::MAX };
    let above = name_hit_by(baked, up);
    let words = match filter {
        _ if !is_near => format!("{} {} the ground", length(rise.abs()), if rise > 0.0 { "above" } else { "below" }),
        Filter::Enclosed => {
            format!("inside {}", above.map_or("a closed solid".to_owned(), |name| format!("{name}, a closed solid")))
        }
        Filter::Steep => {
            let down = Ray::between(ground + DVec3::Y * ON_THE_WALL, ground - DVec3::Y * ON_THE_WALL);
            let angle = baked.scene.first_hit(down, |triangle| normal(triangle).y > 0.0).map(|hit| slope(hit.triangle));
            steepness(angle.filter(|&angle| angle > agent.max_slope), agent.max_slope)
        }
        Filter::Unwalkable => format!("on {UNWALKABLE}"),
        Filter::Low | Filter::Blocked => {
            let under = above.map_or_else(String::new, |name| format!(" under {name}"));
            format!("where the headroom{under} is {}; this agent needs {}", length(headroom), length(agent.height))
        }
        Filter::Walkable => match survey.edges(ground, agent.radius).first() {
            Some((edge, what)) => {
                let (distance, title) = (edge.xz().distance(point.plan), edge_title(baked, ground, *edge, what()));
                format!("{} from {title}; the agent's radius is {}", length(distance), length(agent.radius))
            }
            None => format!("just outside the outline, which gives up as much as cell_size {}", length(cell)),
        },
    };
    Some((is_near && matches!(filter, Filter::Walkable), words))
}

/// Completes "This place is ...".
pub fn steepness(angle: Option<f64>, max_slope: f64) -> String {
    match angle {
        Some(angle) => format!("on a slope of {angle:.1}°; this agent walks up to {max_slope}°"),
        None => format!("on a slope steeper than this agent's {max_slope}°"),
    }
}

/// The quoted name of the first triangle that `ray` hits, if it has one.
pub fn name_hit_by(baked: &Baked, ray: Ray) -> Option<String> {
    baked.scene.first_hit(ray, |_| true)?.name.as_deref().map(words::quoted)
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
        Obstruction::Flipped => FLIPPED.to_owned(),
        Obstruction::Unwalkable => UNWALKABLE.to_owned(),
        Obstruction::Void => "the level's edge".to_owned(),
        Obstruction::Step(_) | Obstruction::Wall => name.unwrap_or_else(|| "a wall".to_owned()),
    }
}

/// The name of what stands just beyond `edge`, if it has one.
pub fn name_toward(baked: &Baked, ground: DVec3, edge: DVec3) -> Option<String> {
    let agent = baked.scene.agent;
    let beyond: DVec2 = edge.xz() + (edge - ground).xz().normalize_or_zero() * agent.height / 16.0;
    let lifts = [agent.max_climb.min(agent.height) * 0.9 + 1e-3, agent.height / 2.0, agent.height * 0.95];
    lifts.into_iter().find_map(|lift| {
        let ends = [ground.xz(), beyond].map(|end| raised(end, edge.y + lift));
        let piece = piece_across(baked, ends).map(|piece| baked.scene.title_of(&piece));
        piece.or_else(|| name_hit_by(baked, Ray::between(ends[0], ends[1])))
    })
}

/// The scene's own obstacles that are near `window` and reach `height`.
fn obstacles_about(baked: &Baked, window: Bounds, height: f64) -> impl Iterator<Item = Arc<Piece>> {
    let reaches = move |piece: &Arc<Piece>| {
        let [underside, top] = baked.scene.heights_of(piece);
        piece.role == Role::Obstacle && (underside..top).contains(&height)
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
    let knee = DVec3::Y * baked.scene.agent.knee();
    let ends = [raised(from.plan, from.height.unwrap_or(to.y)) + knee, to + knee];
    baked.scene.first_hit(Ray::between(ends[0], ends[1]), |_| true).is_some() || piece_across(baked, ends).is_some()
}
