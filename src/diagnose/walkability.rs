//! Why a place in a 3D level is or is not walkable.

use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::walls::edges_near;
use crate::bake::{Filter, Floor, Obstruction};
use crate::geometry::space::{Ray, normal, raised, slope};
use crate::geometry::{Bounds, Point, crossing, cycle, segments_cross};
use crate::scene::{Piece, Role};
use crate::words::{self, length};
use crate::world::{Baked, ON_THE_WALL};

const UNWALKABLE: &str = "ground that is marked unwalkable";
const FLIPPED: &str = "a flipped face, which points down";

/// Whether some agent could stand at a place that is off the mesh, and words that complete "This place is ...". `None`
/// for a planar bake.
pub fn occupancy_in_3d(baked: &Baked, point: Point) -> Option<(bool, String)> {
    let (agent, cell) = (baked.scene.agent, baked.heightfield.as_ref()?.cell);
    let around = baked.query_ground(Bounds::at(point.plan).grown(agent.radius))?;
    let distance = |height: f64| point.height.map_or(height, |wanted| (wanted - height).abs());
    let nearest =
        around.floors(point.plan).into_iter().min_by(|a, b| distance(a.height).total_cmp(&distance(b.height)));
    if around.is_flipped_at(baked.position_of(point)) {
        return Some((false, format!("on {FLIPPED}")));
    }
    let Some(Floor { filter, height, headroom }) = nearest else { return Some((false, "off the floor".to_owned())) };
    let ground = raised(point.plan, height);

    let rise = point.height.map_or(0.0, |wanted| wanted - height);
    let is_sunk = -rise > agent.snap().max(agent.max_climb.min(agent.height / 2.0));
    let is_near = !is_sunk && rise.abs() <= agent.snap().max(agent.max_climb) + agent.height / 16.0;
    let knee = if is_near { height + agent.max_climb.min(agent.height / 2.0) } else { height + rise };
    if let Some(piece) = piece_at(baked, raised(point.plan, knee)) {
        return Some((false, format!("inside {}", baked.scene.title_of(&piece))));
    }
    let up = Ray { origin: raised(point.plan, knee + 1e-3), heading: DVec3::Y, reach: f64::MAX };
    let above = name_hit_by(baked, up);
    let words = match filter {
        _ if is_sunk && baked.scene.first_hit(up, |_| true).is_some_and(|hit| hit.is_of_a_solid) => {
            format!("{} below the ground, inside {}", length(-rise), above.as_deref().unwrap_or("a closed solid"))
        }
        _ if !is_near => off_the_ground(rise),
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
            format!("where the headroom{under} is {}; this agent needs {}", length(headroom), length(agent.headroom()))
        }
        Filter::Walkable => match around.edges(ground, agent.radius).first() {
            Some((edge, what)) => {
                let (distance, title) = (edge.xz().distance(point.plan), edge_title(baked, ground, *edge, what()));
                format!("{} from {title}; the agent's radius is {}", length(distance), length(agent.radius))
            }
            None if rise.abs() > cell => return Some((false, off_the_ground(rise))),
            None => format!("just outside the outline, which gives up as much as cell_size {}", length(cell)),
        },
    };
    Some((is_near && matches!(filter, Filter::Walkable), words))
}

/// Completes "This place is ...".
pub fn off_the_ground(rise: f64) -> String {
    format!("{} {} the ground", length(rise.abs()), if rise > 0.0 { "above" } else { "below" })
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
    let pieces = baked.rings_near(window).into_iter().map(|ring| Arc::clone(&ring.solid.piece));
    pieces.filter(move |piece| blocks_at(baked, piece, height))
}

fn blocks_at(baked: &Baked, piece: &Piece, height: f64) -> bool {
    let [underside, top] = baked.scene.heights_of(piece);
    piece.role == Role::Obstacle && (underside..top).contains(&height)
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

/// Something that the agent cannot step over.
pub struct Wall {
    pub at: DVec3,
    pub title: Option<String>,
    pub thickness: f64,
    /// Whether the ground on its two sides is within a step.
    pub stands_on_the_level: bool,
}

impl Wall {
    /// To begin a sentence with.
    pub fn subject(&self) -> String {
        match &self.title {
            Some(title) if title.starts_with('\'') => format!("The wall {title}"),
            Some(title) => format!("A wall, {title},"),
            None => "A wall".to_owned(),
        }
    }
}

/// What stands on the straight way between two places, at the knee of an agent on the higher.
pub fn wall_between(baked: &Baked, [from, to]: [DVec3; 2]) -> Option<Wall> {
    let agent = baked.scene.agent;
    let knee = from.y.max(to.y) + agent.knee();
    let leg = [from.xz(), to.xz()];
    let [near, far] = leg.map(|end| raised(end, knee));
    // Each is a place on the way, the normal of what is met there, and its title.
    let mut met: Vec<(DVec2, DVec2, Option<String>)> = Vec::new();
    for ray in [Ray::between(near, far), Ray::between(far, near)] {
        let hit = baked.scene.first_hit(ray, |_| true);
        met.extend(hit.map(|hit| (hit.at.xz(), normal(hit.triangle).xz(), hit.name.as_deref().map(words::quoted))));
    }
    let blocks = |piece: &Piece| match baked.kind.is_heightfield() {
        true => blocks_at(baked, piece, knee),
        false => piece.blocks(&agent),
    };
    for ring in baked.rings_near(Bounds::of(leg)).into_iter().filter(|ring| blocks(ring.piece())) {
        for [a, b] in edges_near(ring, Bounds::of(leg).grown(ON_THE_WALL)).filter(|&edge| segments_cross(leg, edge)) {
            met.push((crossing(a, b, leg[0], leg[1]), (b - a).perp(), Some(baked.scene.title_of(ring.piece()))));
        }
    }
    met.sort_by(|a, b| a.0.distance(leg[0]).total_cmp(&b.0.distance(leg[0])));
    let last = met.last()?.0;
    let (first, across, title) = met.swap_remove(0);
    Some(Wall {
        at: raised(first.midpoint(last), from.y.max(to.y)),
        title,
        thickness: (last - first).dot(across.normalize_or_zero()).abs(),
        stands_on_the_level: (from.y - to.y).abs() <= agent.max_climb,
    })
}
