//! The answer to a query.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::corridor::{Exit, Run};
use super::filter::Ground;
use super::{FunnelStep, Move, funnel};
use crate::geometry::{Point, distance_to_segment, lattice, polyline_length};
use crate::mesh::{Hop, Location, NavMesh, Poly, PolygonId, Portal, Spot};
use crate::scene::LinkId;
use crate::words;

/// A bend this slight is the rounding of a straight wall where it crosses a tile's border, and no true corner.
const SLIGHTEST_BEND: f64 = 1.5 * lattice::STEP;

/// How a query ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// The path joins start and goal.
    Complete,
    /// The goal cannot be reached. The path ends at the reachable point nearest to it.
    Partial,
    /// The start or the goal is farther from the mesh than the snap distance. The path has no points.
    #[default]
    OffMesh,
    /// The query's budget ran out. The path ends where the search came nearest to the goal.
    OutOfBudget,
}

impl Status {
    /// As JSON spells it.
    pub(crate) fn key(self) -> &'static str {
        match self {
            Self::Complete => "complete",
            Self::Partial => "partial",
            Self::OffMesh => "off_mesh",
            Self::OutOfBudget => "out_of_budget",
        }
    }
}

/// A way over a mesh.
///
/// ```
/// # let mut scene = navscope::Scene::default();
/// # scene.add(navscope::Piece::floor(navscope::Shape::rectangle([0.0, 0.0], [21.0, 11.0], 0.0)));
/// let path = scene.bake()?.find_path([0.0, 0.0, 0.0], [3.0, 0.0, 4.0]);
/// assert_eq!((path.status, path.length), (navscope::Status::Complete, 5.0));
/// assert_eq!(path.points, [[0.0, 0.0, 0.0], [3.0, 0.0, 4.0]]);
/// # Ok::<(), navscope::BakeError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Path {
    /// Whether it reaches the goal.
    pub status: Status,
    /// The two ends, the corners between them, and enough points to follow uneven ground. One point if the ends are the
    /// same.
    pub points: Vec<[f64; 3]>,
    /// Measured along the points.
    pub length: f64,
    /// The length weighted by the costs of the ground, with each link at its own cost.
    pub cost: f64,
    /// The polygons that it passes, each a neighbour of the last or linked to it.
    pub corridor: Vec<PolygonId>,
    /// Which legs are links. Leg `i` goes from point `i` to point `i + 1`.
    pub link_legs: Vec<usize>,
    /// The links that it takes, in order.
    pub links: Vec<PathLink>,
    /// How far the start moved to reach the mesh.
    pub start_moved: f64,
    /// How far the goal moved to reach the mesh.
    pub goal_moved: f64,
    /// Whether no path could cost less: [`Planner::Optimal`](crate::Planner) ran, and no area's cost or hill bore on it.
    pub is_exact: bool,
}

/// A link on a [`Path`], where a game plays its jump or climbs its ladder.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PathLink {
    /// It leads from the path's point of this number to the next.
    pub leg: usize,
    /// What [`Scene::add_link`](crate::Scene::add_link) returned. `None` if it came from an import or a loaded mesh.
    pub id: Option<LinkId>,
    /// The link's own name.
    pub name: Option<String>,
    /// Whether the path takes it from its `to` to its `from`.
    pub is_reversed: bool,
}

/// A link of a mesh, with its ends where they lie on the mesh.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct MeshLink {
    /// What [`Scene::add_link`](crate::Scene::add_link) returned. `None` if it was generated, imported or loaded.
    pub id: Option<LinkId>,
    /// The link's own name. A generated one has that of its kind, such as `"jump"`.
    pub name: Option<String>,
    /// Where it begins.
    pub from: Location,
    /// Where it ends.
    pub to: Location,
    /// Whether it can be taken back too.
    pub two_way: bool,
    /// What it costs a query with no filter.
    pub cost: f64,
}

impl MeshLink {
    pub(super) fn of(hop: &Hop, mesh: &NavMesh) -> Self {
        let kind = &mesh.kinds[hop.kind.0 as usize];
        Self {
            id: hop.id.map(LinkId),
            name: kind.name.clone(),
            from: mesh.location_of(hop.from),
            to: mesh.location_of(hop.to),
            two_way: hop.two_way,
            cost: hop.cost * kind.cost,
        }
    }
}

/// A [`Path`] with the workings that the window and the explanations draw on.
#[derive(Clone, Debug, Default)]
pub struct Route {
    pub status: Status,
    /// Where the start and the goal are on the mesh.
    pub ends: [Option<Spot>; 2],
    pub moved: [f64; 2],
    pub points: Vec<DVec3>,
    /// Each leg that is a link, by its number.
    pub hops: Vec<(usize, Hop)>,
    /// The search's own way, before the funnel, once [`Self::with_nodes`] has laid it on the ground.
    pub nodes: Vec<DVec3>,
    pub cost: f64,
    pub is_exact: bool,
    /// Whether no path is shorter as seen from above.
    pub is_shortest_in_plan: bool,
    pub expanded: usize,
    pub(super) runs: Vec<Run>,
    pub(super) moves: Vec<Move>,
}

impl Route {
    pub(super) fn along(ground: &Ground, ends: [Spot; 2], moves: Vec<Move>) -> Self {
        let mesh = ground.mesh;
        let mut route = Self { runs: super::corridor::smooth(ground, ends, &moves), moves, ..Self::default() };
        let mut walk: Vec<DVec3> = Vec::new();
        for run in &route.runs {
            if let Some(relief) = mesh.relief {
                let points = super::drape::along(mesh, run, relief.tolerance);
                let (length, in_plan) = (length_of(&points), run.length());
                route.cost += if in_plan > 0.0 { run.charged(ground) * length / in_plan } else { 0.0 };
                let is_joined =
                    route.hops.last().is_none_or(|hop| hop.0 + 1 < route.points.len()) && !route.points.is_empty();
                match route.points.is_empty() {
                    true => route.points = points,
                    false => route.points.extend(&points[usize::from(is_joined)..]),
                }
            } else {
                let last = run.poly_after(run.portals.len());
                let bends =
                    run.bends.iter().map(|bend| (run.portals.get(bend.portal).map_or(last, |it| it.to), bend.at));
                let stops = std::iter::once((run.first, run.start)).chain(bends).chain([(last, run.end)]);
                walk.extend(stops.map(|(poly, at)| mesh.spot(poly, at).position()));
                route.cost += run.charged(ground);
                if run.border().is_none() {
                    add_corners(&std::mem::take(&mut walk), &mut route.points);
                }
            }
            if let Some(Exit::Link { hop, toll }) = run.exit {
                route.hops.push((route.points.len() - 1, hop));
                route.cost += toll;
            }
        }
        if route.runs.len() == 1 && ground.has_one_cost {
            route.cost = ground.base * route.length();
        }
        route
    }

    pub fn with_nodes(mut self, mesh: &NavMesh) -> Self {
        let Some((first, last)) = self.runs.first().zip(self.runs.last()) else { return self };
        self.nodes.push(mesh.spot(first.first, first.start).position());
        let hops = &mesh.links.hops;
        for step in &self.moves {
            match *step {
                Move::Cross(portal, at) => self.nodes.push(mesh.spot(portal.to, at).position()),
                Move::Hop(index) => self.nodes.extend([hops[index].from.position(), hops[index].to.position()]),
            }
        }
        self.nodes.push(mesh.spot(last.poly_after(last.portals.len()), last.end).position());
        self
    }

    pub fn length(&self) -> f64 {
        length_of(&self.points)
    }

    /// The route's cost if all ground cost the base rate. Links keep their own costs.
    pub(super) fn cost_without_areas(&self, ground: &Ground) -> f64 {
        let tolls = self.hops.iter().filter_map(|(_, hop)| ground.hop_cost(hop));
        ground.base * self.walked().map(|[a, b]| a.distance(b)).sum::<f64>() + tolls.sum::<f64>()
    }

    /// The length seen from above, which is what the planners minimise.
    pub fn length_in_plan(&self) -> f64 {
        polyline_length(&self.plan())
    }

    pub fn plan(&self) -> Vec<DVec2> {
        self.points.iter().map(|point| point.xz()).collect()
    }

    /// The legs that are not links, seen from above.
    pub fn walked_legs(&self) -> impl Iterator<Item = [DVec2; 2]> {
        self.walked().map(|leg| leg.map(DVec3::xz))
    }

    /// The legs that are not links.
    pub fn walked(&self) -> impl Iterator<Item = [DVec3; 2]> {
        let legs = self.points.windows(2).enumerate();
        legs.filter(|(leg, _)| self.hops.binary_search_by_key(leg, |hop| hop.0).is_err())
            .map(|(_, pair)| [pair[0], pair[1]])
    }

    pub fn corridor(&self) -> impl Iterator<Item = Poly> {
        self.runs.iter().flat_map(Run::polys)
    }

    pub fn portals(&self) -> impl Iterator<Item = Portal> {
        portals_of(&self.runs)
    }

    /// The parts between links, each as its first polygon, its portals, its end, and the link that begins there.
    pub fn stretches(&self) -> Vec<(Poly, Vec<Portal>, DVec2, Option<Hop>)> {
        let stretch = |runs: &[Run]| {
            let last = &runs[runs.len() - 1];
            let hop = if let Some(Exit::Link { hop, .. }) = last.exit { Some(hop) } else { None };
            (runs[0].first, portals_of(runs).collect(), last.end, hop)
        };
        self.runs.split_inclusive(|run| run.border().is_none()).map(stretch).collect()
    }

    /// The funnel's last pull through each stretch of the corridor, step by step, after that stretch's start.
    pub fn funnel_steps(&self, mesh: &NavMesh) -> Vec<(DVec3, Vec<FunnelStep<DVec3>>)> {
        let steps_of = |run: &Run| {
            let (mut steps, polys): (Vec<FunnelStep>, Vec<Poly>) = (Vec::new(), run.polys().collect());
            funnel::pull(run.start, &run.portals, run.end, &mut steps);
            // Every point of a step is the start, or an end of a portal that has been met.
            let start = mesh.spot(run.first, run.start).position();
            let key = |at: DVec2| at.to_array().map(f64::to_bits);
            let mut places = rustc_hash::FxHashMap::from_iter([(key(run.start), start)]);
            let raise = |FunnelStep { index, portal, apex, sides, what }: FunnelStep| {
                places.extend(portal.map(|end| (key(end), mesh.spot(polys[index], end).position())));
                let place = |at: DVec2| places[&key(at)];
                FunnelStep { index, portal: portal.map(place), apex: place(apex), sides: sides.map(place), what }
            };
            (start, steps.into_iter().map(raise).collect())
        };
        self.runs.iter().map(steps_of).collect()
    }

    /// How it ended, as a sentence.
    pub fn outcome(&self, goal: Point) -> String {
        let (walked, cost) = (words::length(self.length()), words::length(self.cost));
        let priced = if cost == walked { String::new() } else { format!(", at cost {cost}") };
        match (self.status, self.points.last(), self.ends) {
            (Status::Complete, ..) => format!("Complete: {walked} long{priced}."),
            (_, Some(last), _) => {
                format!("Partial: it stops {} short of the goal.", words::length(goal.distance_to(*last)))
            }
            (.., [None, None]) => "The start and the goal are off the mesh.".to_owned(),
            (.., [start, _]) => format!("The {} is off the mesh.", if start.is_none() { "start" } else { "goal" }),
        }
    }

    /// Which ends moved to reach the mesh, as a sentence.
    pub fn moves(&self, mesh: &NavMesh) -> Option<String> {
        let least = 0.001 + mesh.relief.map_or(0.0, |relief| relief.tolerance);
        let moved = ["start", "goal"].iter().zip(self.moved).filter(|(_, distance)| *distance >= least);
        let moved: Vec<String> =
            moved.map(|(end, distance)| format!("{end} moved {}", words::length(distance))).collect();
        (!moved.is_empty()).then(|| format!("The {} to reach the mesh.", moved.join(" and the ")))
    }

    pub fn to_path(&self, mesh: &NavMesh) -> Path {
        let mut corridor = Vec::with_capacity(self.runs.iter().map(|run| run.portals.len() + 1).sum());
        self.corridor().for_each(|poly| corridor.push(mesh.id_of(poly)));
        let link = |&(leg, hop): &(usize, Hop)| PathLink {
            leg,
            id: hop.id.map(LinkId),
            name: mesh.kinds[hop.kind.0 as usize].name.clone(),
            is_reversed: hop.is_return,
        };
        Path {
            links: self.hops.iter().map(link).collect(),
            status: self.status,
            points: self.points.iter().map(|point| point.to_array()).collect(),
            length: self.length(),
            cost: self.cost,
            corridor,
            link_legs: self.hops.iter().map(|hop| hop.0).collect(),
            start_moved: self.moved[0],
            goal_moved: self.moved[1],
            is_exact: self.is_exact,
        }
    }
}

fn portals_of(runs: &[Run]) -> impl Iterator<Item = Portal> {
    runs.iter().flat_map(|run| run.portals.iter().copied().chain(run.border()))
}

pub fn length_of(points: &[DVec3]) -> f64 {
    points.windows(2).fold(0.0, |length, pair| length + pair[0].distance(pair[1]))
}

/// Adds the ends of a walk and its true corners.
fn add_corners(walk: &[DVec3], points: &mut Vec<DVec3>) {
    let mut anchor = 0;
    points.push(walk[0]);
    for index in 1..walk.len() - 1 {
        let is_passed =
            |point: &DVec3| distance_to_segment(walk[anchor].xz(), walk[index + 1].xz(), point.xz()) <= SLIGHTEST_BEND;
        if !walk[anchor + 1..=index].iter().all(is_passed) {
            points.push(walk[index]);
            anchor = index;
        }
    }
    points.extend(walk.last().filter(|&&end| end != walk[anchor]));
}
