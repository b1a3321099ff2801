//! Where the start's ground and the goal's come closest, and whether only a hole in the floor separates them there.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::gaps::Gap;
use super::walkability::is_parted;
use crate::geometry::space::{Ray, normal, raised};
use crate::geometry::{Bounds, BoxIndex, Point, closest_on_segment};
use crate::mesh::{Edge, NavMesh, Spot, islands_reached};
use crate::path::Query;
use crate::words;
use crate::world::Baked;

/// The widest hole to report, in agent heights. A wider one is unlikely to be a mistake in the level.
const WIDEST: f64 = 1.5;
const MOST_TRIED: usize = 64;
const SAMPLES: u32 = 200;

/// A hole in the floor, with nothing else in the way.
#[derive(Clone, Debug, PartialEq)]
pub struct FloorHole {
    /// A point on the mesh at each side of the hole.
    pub link: [Point; 2],
    pub gap: Gap,
    /// Completes "There is ...".
    pub words: String,
}

/// Pairs of a place on the edge of the start's ground and one on the goal's, the nearest first.
pub struct ClosestPairs(Vec<[DVec3; 2]>);

impl ClosestPairs {
    pub fn find(baked: &Baked, ends: [Point; 2], query: &Query) -> Self {
        let (mesh, agent) = (&baked.unmasked, baked.scene.agent);
        let [near, far] = ends.map(|end| {
            let spot = mesh.snap(end, query.snap.unwrap_or(mesh.body.snap));
            islands_reached(mesh, spot.map(|spot| spot.poly), |_| true)
        });
        let walls = |is_wanted: &dyn Fn(usize) -> bool| -> Vec<Edge> {
            let polys = mesh.polys().filter(|&poly| is_wanted(mesh.island_of(poly)));
            polys.flat_map(|poly| mesh.edges(poly)).filter(|edge| edge.neighbor.is_none()).collect()
        };
        let (ours, theirs) = (walls(&|island| near[island]), walls(&|island| far[island] && !near[island]));
        let bounds = |edge: &Edge| Bounds::of([edge.start, edge.end]);
        let (index, reach) = (BoxIndex::new(theirs.iter().map(bounds)), 2.0 * agent.radius + WIDEST * agent.height);
        let nearest = |edge: &Edge| {
            let pairs = index
                .overlapping(bounds(edge).grown(reach))
                .flat_map(|other| closest_points(mesh, edge, &theirs[other]));
            pairs.filter(|pair| pair.0 <= reach).min_by(|a, b| a.0.total_cmp(&b.0))
        };
        let mut pairs: Vec<(f64, [DVec3; 2])> = ours.iter().filter_map(nearest).collect();
        pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
        Self(pairs.into_iter().take(MOST_TRIED).map(|pair| pair.1).collect())
    }

    /// The point of the nearest pair that is on the start's ground.
    pub fn nearest(&self) -> Option<DVec3> {
        self.0.first().map(|pair| pair[0])
    }

    /// The nearest hole whose two sides differ by at most `rise` in height.
    pub fn hole(&self, baked: &Baked, rise: f64) -> Option<FloorHole> {
        let slack = baked.unmasked.relief.map_or(0.0, |relief| relief.tolerance);
        let level = self.0.iter().filter(|[from, to]| (from.y - to.y).abs() <= rise + slack);
        level.filter(|[from, to]| !is_parted(baked, (*from).into(), *to)).find_map(|&ends| hole_between(baked, ends))
    }
}

/// Candidates for the closest points of two edges, each with its distance. An edge's midpoint counts as a little
/// nearer, so that it wins where the edges run side by side.
fn closest_points(mesh: &NavMesh, ours: &Edge, theirs: &Edge) -> impl Iterator<Item = (f64, [DVec3; 2])> {
    let onto = |edge: &Edge, point: DVec2| closest_on_segment(edge.start, edge.end, point);
    let stops = |edge: &Edge| [(edge.start.midpoint(edge.end), 0.9), (edge.start, 1.0), (edge.end, 1.0)];
    let forth = stops(ours).map(|(at, weight)| ([at, onto(theirs, at)], weight));
    let back = stops(theirs).map(|(at, weight)| ([onto(ours, at), at], weight));
    forth.into_iter().chain(back).map(|([near, far], weight)| {
        let ends = [mesh.spot(ours.owner, near), mesh.spot(theirs.owner, far)].map(|spot: Spot| spot.position());
        (ends[0].distance(ends[1]) * weight, ends)
    })
}

fn hole_between(baked: &Baked, [from, to]: [DVec3; 2]) -> Option<FloorHole> {
    let climb = baked.scene.agent.max_climb + baked.unmasked.relief.map_or(1e-3, |relief| relief.tolerance);
    let heights = [from.y.min(to.y) - climb, from.y.max(to.y) + climb];
    let at = |step: f64| from.xz().lerp(to.xz(), step / f64::from(SAMPLES));
    let grounds: Vec<_> = (0..=SAMPLES).map(|step| ground_at(baked, at(step.into()), heights)).collect();
    let (first, last) = (grounds.iter().position(Option::is_none)?, grounds.iter().rposition(Option::is_none)?);
    let titles = [grounds.get(first.checked_sub(1)?)?, grounds.get(last + 1)?].map(|ground| ground.clone().flatten());
    let ends = [first as f64 - 0.5, last as f64 + 0.5].map(at);
    let gap = Gap { ends, height: from.y.midpoint(to.y), passes: 0.0 };
    let sides = match titles {
        [Some(near), Some(far)] if near != far => format!(" between {near} and {far}"),
        [Some(only), _] | [_, Some(only)] => format!(" at {only}"),
        _ => String::new(),
    };
    let words = format!("a hole about {:.2} wide{sides}", gap.width());
    let tidy = |end: DVec3| {
        let end = (end * 1e3).round() / 1e3;
        Point { plan: end.xz(), height: baked.has_heights().then_some(end.y) }
    };
    Some(FloorHole { link: [from, to].map(tidy), gap, words })
}

/// The ground at a place between two heights: `None` if there is none, and otherwise its quoted name, if it has one.
fn ground_at(baked: &Baked, at: DVec2, [low, high]: [f64; 2]) -> Option<Option<String>> {
    let ray = Ray::between(raised(at, high), raised(at, low));
    let name = match baked.scene.first_hit(ray, |triangle| normal(triangle).y > 0.0) {
        Some(hit) => hit.name.map(|name| name.to_string()),
        None => {
            let (gives_ground, rings) = (baked.scene.gives_ground(), baked.rings_near(Bounds::at(at)));
            let mut pieces = rings.iter().map(|ring| ring.piece()).filter(|piece| gives_ground(piece));
            let is_level = |top: f64| !baked.has_heights() || (low..=high).contains(&top);
            pieces.find(|piece| is_level(piece.heights()[1]) && piece.shape.contains(at))?.name.clone()
        }
    };
    Some(name.as_deref().map(words::quoted))
}
