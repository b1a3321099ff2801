//! What occupies a place: mesh, an obstacle, the margin round a wall, or nothing.

use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::walkability::occupancy_in_3d;
use super::walls::{edges_near, nearest_wall, wall_title};
use crate::bake::{Filter, Floor, SolidRing, TileJob};
use crate::geometry::{Bounds, Point, contains};
use crate::mesh::{NavMesh, Spot};
use crate::scene::{Piece, Role};
use crate::words;
use crate::world::{Baked, ON_THE_WALL};

#[derive(Clone, Debug)]
pub enum Occupancy {
    Mesh,
    Inside(Arc<Piece>),
    /// Nearer to a wall than the agent's radius. It holds the wall's piece and its distance, if they are known.
    Margin(Option<(Arc<Piece>, f64)>),
    /// Baked, but dropped by `keep` or by `min_island_area`.
    Dropped {
        island_area: f64,
    },
    /// Any other place where a thinner agent could stand. The words complete "This place is ...".
    Free(String),
    /// Any other place where the agent cannot stand, with words of the same kind.
    Blocked(String),
}

pub fn cover_at(baked: &Baked, point: Point) -> Occupancy {
    let (at, agent) = (point.plan, &baked.scene.agent);
    let point = if baked.has_heights() { point } else { Point::above(at) };
    if spot_under(baked.mesh(), point).is_some() {
        return Occupancy::Mesh;
    }
    if let Some(spot) = spot_under(&baked.unmasked, point) {
        return Occupancy::Dropped { island_area: baked.unmasked.islands.areas[baked.unmasked.island_of(spot.poly)] };
    }
    let (here, blocked) = (Bounds::at(at).grown(ON_THE_WALL), |words: &str| Occupancy::Blocked(words.to_owned()));
    if baked.scene.settings.confine(here).is_empty() {
        return blocked("outside the bake's bounds");
    } else if baked.kind.is_finished() {
        return blocked("off the mesh");
    } else if baked.is_partial && baked.tile_at(at).is_none() {
        return blocked("not baked yet");
    } else if baked.scene.terrain.as_ref().is_some_and(|terrain| terrain.has_water_at(at)) {
        return blocked("in water");
    } else if let Some((is_free, words)) = occupancy_in_3d(baked, point) {
        return if is_free { Occupancy::Free(words) } else { Occupancy::Blocked(words) };
    }
    let rings = baked.rings_near(here);
    let solids = || rings.chunk_by(|a, b| a.solid.serial == b.solid.serial);
    let holds =
        |solid: &[&SolidRing], point: DVec2| contains(solid.iter().flat_map(|ring| edges_near(ring, here)), point);
    let blocker = |point: DVec2| solids().find(|solid| solid[0].piece().blocks(agent) && holds(solid, point));
    let has_floor = |point: DVec2| solids().any(|solid| solid[0].piece().role == Role::Floor && holds(solid, point));
    let is_free = here.corners().into_iter().chain([at]).any(|point| has_floor(point) && blocker(point).is_none());
    match blocker(at) {
        _ if is_free => Occupancy::Margin(nearest_wall(baked, at, TileJob::halo(agent))),
        Some(solid) => Occupancy::Inside(Arc::clone(&solid[0].solid.piece)),
        None => blocked("off the floor"),
    }
}

/// The spot on the mesh that is exactly at `point` in plan, and at about its height.
pub fn spot_under(mesh: &NavMesh, point: Point) -> Option<Spot> {
    let Some(relief) = mesh.relief else { return mesh.locate(Point::above(point.plan), 0.0) };
    let near = mesh.polys_near(Bounds::at(point.plan)).map(|poly| mesh.closest_in(poly, point.plan));
    let is_level = |spot: &Spot| {
        point.height.is_none_or(|height| (height - spot.height).abs() <= relief.storey / 4.0 + relief.tolerance)
    };
    near.filter(|spot| spot.at == point.plan && is_level(spot)).min_by(|a, b| a.height.total_cmp(&b.height))
}

impl Occupancy {
    /// Whether some agent could stand here.
    pub fn is_free(&self) -> bool {
        matches!(self, Self::Mesh | Self::Margin(_) | Self::Dropped { .. } | Self::Free(_))
    }

    /// Completes "This place is ...".
    pub fn describe(&self, baked: &Baked) -> String {
        let (scene, agent) = (&baked.scene, &baked.scene.agent);
        match self {
            Self::Mesh => "on the mesh".to_owned(),
            Self::Free(words) | Self::Blocked(words) => words.clone(),
            Self::Inside(piece) if piece.elevation > agent.max_climb => {
                let [underside, height] = [piece.elevation, agent.headroom()].map(words::length);
                let title = scene.title_of(piece);
                format!("under {title}, which leaves {underside} of headroom; this agent needs {height}")
            }
            Self::Inside(piece) if piece.top() < agent.height => {
                let [top, climb] = [piece.top(), agent.max_climb].map(words::length);
                format!("inside {}, which is {top} high; this agent climbs {climb}", scene.title_of(piece))
            }
            Self::Inside(piece) => format!("inside {}", scene.title_of(piece)),
            Self::Margin(Some((piece, distance))) if *distance < agent.radius => {
                let [distance, radius] = [*distance, agent.radius].map(words::length);
                format!("{distance} from {}; the agent's radius is {radius}", wall_title(baked, piece))
            }
            Self::Margin(Some((piece, _))) => {
                format!("just within the margin round a corner of {}", wall_title(baked, piece))
            }
            Self::Margin(None) => "within the agent's radius of a wall".to_owned(),
            Self::Dropped { island_area } if *island_area < scene.least_island_area() => {
                let [area, least] = [*island_area, scene.least_island_area()].map(words::length);
                format!("on an island of area {area}, which min_island_area {least} drops")
            }
            Self::Dropped { .. } => "on ground that is dropped, since no keep point reaches it".to_owned(),
        }
    }
}

/// Whether a place is a floor of the level that is only too low or too steep for this agent.
pub fn is_only_unfit(baked: &Baked, at: DVec3) -> bool {
    let agent = baked.scene.agent;
    let Some(around) = baked.query_ground(Bounds::at(at.xz())) else {
        return matches!(cover_at(baked, at.into()), Occupancy::Inside(piece) if piece.elevation > agent.max_climb);
    };
    let is_unfit = |floor: &Floor| matches!(floor.filter, Filter::Low | Filter::Steep);
    around.floors(at.xz()).iter().any(|floor| is_unfit(floor) && (floor.height - at.y).abs() <= agent.height / 2.0)
}
