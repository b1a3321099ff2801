//! Where the start's ground and the goal's come closest.

use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::geometry::closest_on_segment;
use crate::mesh::{Edge, NavMesh, Poly, islands_leading_to, islands_reached};

const MOST_EDGES: usize = 200;
const MOST_PAIRS: usize = 12;

/// A mesh, with the walls of each of its islands.
pub struct Shores<'a> {
    pub mesh: &'a NavMesh,
    walls: Vec<Vec<Edge>>,
}

impl<'a> Shores<'a> {
    pub fn of(mesh: &'a NavMesh) -> Self {
        let mut walls = vec![Vec::new(); mesh.island_count()];
        for poly in mesh.polys() {
            walls[mesh.island_of(poly)].extend(mesh.edges(poly).filter(|edge| edge.neighbor.is_none()));
        }
        Self { mesh, walls }
    }

    /// Pairs of a place that can be reached from `start` and one from which `goal` can, the nearest first.
    pub fn closest_pairs(&self, start: Poly, goal: Poly) -> Vec<[DVec3; 2]> {
        let mesh = self.mesh;
        let near = islands_reached(mesh, [start], |_| true);
        let far = islands_leading_to(mesh, goal, |_| true);
        let area =
            |set: &[bool]| mesh.islands.areas.iter().zip(set).filter(|(_, is_in)| **is_in).map(|it| it.0).sum::<f64>();
        // The smaller side has fewer walls to look from.
        let is_turned = area(&far) < area(&near);
        let [ours, theirs] = if is_turned { [far, near] } else { [near, far] };
        let own = self.walls.iter().zip(&ours).filter(|(_, is_ours)| **is_ours);
        let walls: Vec<&Edge> = own.flat_map(|(walls, _)| walls).collect();
        let nearest = |from: DVec3, set: &[bool]| {
            mesh.locate_where(from.into(), f64::INFINITY, |island| set[island], |_| true).map(|spot| spot.position())
        };
        let mut pairs: Vec<(f64, [DVec3; 2])> = Vec::new();
        for wall in walls.iter().step_by(walls.len().div_ceil(MOST_EDGES).max(1)) {
            let from = |at: DVec2| mesh.spot(wall.owner, at).position();
            let middle = from(wall.start.midpoint(wall.end));
            let Some(across) = nearest(middle, &theirs) else { continue };
            // A middle counts as a little nearer, so that it wins where two edges run side by side.
            pairs.push((0.99 * middle.distance(across), [middle, across]));
            let back = from(closest_on_segment(wall.start, wall.end, across.xz()));
            pairs.extend(nearest(back, &theirs).map(|across| (back.distance(across), [back, across])));
        }
        pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
        let in_order = |(_, [from, to]): (f64, [DVec3; 2])| if is_turned { [to, from] } else { [from, to] };
        pairs.into_iter().take(MOST_PAIRS).map(in_order).collect()
    }
}
