//! Baking enough of endless terrain to answer for some routes.

use glam::DVec2;

use super::trial::Attempt;
use crate::geometry::{Bounds, Point};
use crate::path::Query;
use crate::scene::{MAX_COORDINATE, Scene};
use crate::world::Baked;

/// The first and the last margin that is baked round the routes, in chunks of the terrain.
const MARGINS: [f64; 2] = [2.0, 16.0];

/// Bakes a scene for some routes. On endless terrain, the baked part grows until no ground outside it could change a
/// route's answer.
pub fn bake_for<E>(
    scene: &Scene,
    routes: &[[Point; 2]],
    query: &Query,
    bake: impl Fn(&Scene) -> Result<Baked, E>,
) -> Result<Baked, E> {
    let Some(chunk) = chunk_size(scene) else { return bake(scene) };
    let mut margin = MARGINS[0] * chunk;
    loop {
        let baked = bake(&excerpt(scene, routes.iter().flatten().copied(), margin))?;
        margin *= 2.0;
        if margin > MARGINS[1] * chunk || routes.iter().all(|&ends| Attempt::new(&baked, ends, query).is_final()) {
            return Ok(baked);
        }
    }
}

/// Gives endless terrain bounds round `points`, so that it can be baked at once.
pub fn bound_round(scene: &mut Scene, points: impl IntoIterator<Item = Point>) {
    if let Some(chunk) = chunk_size(scene) {
        *scene = excerpt(scene, points, MARGINS[0] * chunk);
    }
}

/// The side of the terrain's chunks. `None` unless the scene is endless.
fn chunk_size(scene: &Scene) -> Option<f64> {
    scene.terrain.as_ref().filter(|_| scene.is_endless()).map(|terrain| terrain.chunk_size())
}

fn excerpt(scene: &Scene, points: impl IntoIterator<Item = Point>, margin: f64) -> Scene {
    let region = Some(Bounds::of(points.into_iter().map(|point| point.plan))).filter(|region| !region.is_empty());
    let Bounds { min, max } =
        region.map_or_else(|| scene.extent(), |region| region.grown(margin.max(region.size().max_element() / 4.0)));
    let in_range = |corner: DVec2| corner.clamp(DVec2::splat(-MAX_COORDINATE), DVec2::splat(MAX_COORDINATE)).into();
    let mut part = Scene { is_excerpt: true, ..scene.clone() };
    part.settings.bounds = Some([min.floor(), max.ceil()].map(in_range));
    part
}
