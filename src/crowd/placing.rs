//! Finding the mesh under an agent.

use super::explore::Explorer;
use super::planner;
use super::walker::Walker;
use crate::geometry::Point;
use crate::path::Ground;

pub fn least_island(explorer: Option<&Explorer>) -> f64 {
    explorer.map_or(0.0, |explorer| explorer.scene().least_island_area())
}

/// Finds the mesh under an agent, once the ground there is known.
pub fn place_on_mesh(walker: &mut Walker, ground: &Ground, explorer: Option<&Explorer>, snap: Option<f64>) {
    let snap = snap.unwrap_or(ground.mesh.body.snap);
    if walker.flight.is_some() || explorer.is_some_and(|explorer| !explorer.knows(walker.at, snap)) {
        return;
    }
    let place = Point { plan: walker.at, height: walker.height };
    // An agent that an edit has built over is moved out to the nearest side.
    let reaches = [snap, 16.0 * snap].into_iter().take(1 + usize::from(walker.has_stood));
    if let Some(spot) = reaches.filter_map(|reach| planner::locate(ground, place, reach, least_island(explorer))).next()
    {
        walker.polygon = Some((spot.poly, ground.mesh.id_of(spot.poly)));
        (walker.at, walker.home, walker.height, walker.has_stood, walker.aim) =
            (spot.at, None, Some(spot.height), true, None);
    }
}
