//! A query's costs and exclusions, and the mesh as they make it.

use std::collections::{BTreeMap, BTreeSet};

use glam::DVec2;
use smallvec::SmallVec;

use crate::geometry::Bounds;
use crate::mesh::{Hop, Kind, KindId, LandmarkBounds, NavMesh, Poly, Spot, Surface, islands_reached};
use crate::scene::{MAX_COST, MIN_COST};

/// Prices or excludes kinds of area and link for one query, with no rebake. Names that a mesh lacks have no effect.
///
/// ```
/// # let mut scene = navscope::Scene::default();
/// # scene.add(navscope::Piece::floor(navscope::Shape::rectangle([0.0, 0.0], [21.0, 11.0], 0.0)));
/// use navscope::{Filter, Piece, Query, Shape, Status};
///
/// scene.add(Piece::area(Shape::rectangle([0.0, 0.0], [2.0, 11.0], 0.0), "door", 1.0));
/// let mesh = scene.bake()?;
/// let path = |filter| mesh.find_path_with([-5.0, 0.0, 0.0], [5.0, 0.0, 0.0], &Query::default().filter(filter));
/// assert_eq!(path(Filter::default().cost("door", 3.0)).cost.round(), 8.0 + 2.0 * 3.0);
/// assert_eq!(path(Filter::default().exclude("door")).status, Status::Partial);
/// # Ok::<(), navscope::BakeError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Filter {
    pub(crate) costs: BTreeMap<String, f64>,
    pub(crate) excluded: BTreeSet<String>,
    pub(crate) allowed: BTreeSet<String>,
}

impl Filter {
    /// Areas of this name cost `factor` for each unit of length, in place of their own cost. Links of this name cost
    /// `factor` times their own. The factor is held between 1e-12 and 1e15, and NaN is ignored.
    #[must_use]
    pub fn cost(mut self, name: &str, factor: f64) -> Self {
        if !factor.is_nan() {
            self.costs.insert(name.to_owned(), factor.clamp(MIN_COST, MAX_COST));
        }
        self
    }

    /// No path crosses an area, or takes a link, of this name.
    #[must_use]
    pub fn exclude(mut self, name: &str) -> Self {
        self.excluded.insert(name.to_owned());
        self
    }

    /// Opens the ground and links of a Godot scene that are on this navigation layer. As in Godot, a query only uses
    /// the first layer unless it is told otherwise. The others are `"layer 2"` and so on, or have the project's names.
    #[must_use]
    pub fn allow(mut self, layer: &str) -> Self {
        self.allowed.insert(layer.to_owned());
        self
    }

    fn allows(&self, kind: &Kind) -> bool {
        kind.layers.is_empty() || kind.layers.iter().chain(&kind.name).any(|it| self.allowed.contains(it))
    }

    pub(crate) fn shuts(&self, kind: &Kind) -> bool {
        !self.allows(kind) || kind.names().any(|name| self.excluded.contains(name))
    }

    /// The names by which it shuts kinds of a mesh.
    pub(crate) fn shut_names(&self, mesh: &NavMesh) -> Vec<String> {
        let mut names = Vec::new();
        for kind in mesh.kinds.iter() {
            names.extend(
                kind.names().filter(|&name| !self.allows(kind) || self.excluded.contains(name)).map(str::to_owned),
            );
        }
        names
    }

    /// Opens the kinds of a name, whatever shut them.
    pub(crate) fn open(&mut self, name: &str) {
        self.excluded.remove(name);
        self.allowed.insert(name.to_owned());
    }

    /// Infinite for a kind that is shut.
    pub(crate) fn cost_of(&self, kind: &Kind) -> f64 {
        let own = kind.priced_as().and_then(|name| self.costs.get(name)).copied().unwrap_or(kind.cost);
        if self.shuts(kind) { f64::INFINITY } else { own }
    }
}

/// A mesh as one filter prices it.
pub struct Ground<'a> {
    pub mesh: &'a NavMesh,
    /// By kind.
    pub costs: SmallVec<[f64; 8]>,
    /// The cost of plain ground, or of the cheapest if there is none.
    pub base: f64,
    pub has_one_cost: bool,
    pub has_excluded_areas: bool,
}

impl<'a> Ground<'a> {
    pub fn new(mesh: &'a NavMesh, filter: &Filter) -> Self {
        let costs: SmallVec<[f64; 8]> = mesh.kinds.iter().map(|kind| filter.cost_of(kind)).collect();
        let present =
            costs.iter().zip(mesh.kind_bounds.iter()).filter(|(_, bounds)| !bounds.is_empty()).map(|(&cost, _)| cost);
        let cheapest = present.clone().filter(|cost| cost.is_finite()).reduce(f64::min);
        let base = cheapest.filter(|_| mesh.kind_bounds[0].is_empty()).unwrap_or(costs[0]);
        let has_one_cost = present.clone().all(|cost| cost == base || cost.is_infinite());
        let has_excluded_areas = present.clone().any(f64::is_infinite);
        Self { mesh, costs, base, has_one_cost, has_excluded_areas }
    }

    #[inline]
    pub fn cost(&self, poly: Poly) -> f64 {
        self.costs[self.mesh.kind_of(poly).0 as usize]
    }

    #[inline]
    pub fn is_open(&self, poly: Poly) -> bool {
        !self.has_excluded_areas || self.cost(poly).is_finite()
    }

    /// `None` if the link is excluded, or lands on ground that is.
    pub fn hop_cost(&self, hop: &Hop) -> Option<f64> {
        let factor = self.costs[hop.kind.0 as usize];
        (factor.is_finite() && self.is_open(hop.to.poly)).then_some(hop.cost * factor)
    }

    pub fn slide(&self, start: Spot, target: DVec2) -> Spot {
        self.surface().slide(start, target)
    }

    pub fn surface(&self) -> Surface<'a, impl Fn(Poly) -> bool> {
        Surface { mesh: self.mesh, is_open: |poly| self.is_open(poly) }
    }

    /// For each polygon by its number, whether a path leads there from `start`.
    fn polys_reached(&self, start: Poly) -> Vec<bool> {
        let mesh = self.mesh;
        let mut reached = vec![false; mesh.polygon_count()];
        let mut pending = vec![start];
        while let Some(poly) = pending.pop() {
            if self.is_open(poly) && !std::mem::replace(&mut reached[mesh.number_of(poly)], true) {
                let hops = &mesh.links.hops[mesh.hops_leaving(poly, 0.0, f64::INFINITY)];
                pending.extend(hops.iter().filter(|hop| self.hop_cost(hop).is_some()).map(|hop| hop.to.poly));
                pending.extend(mesh.portals(poly).map(|portal| portal.to));
            }
        }
        reached
    }

    /// A test of whether a path leads from `start` to a polygon. Islands tell that, unless an area is shut.
    pub fn reach_from(&self, start: Poly) -> impl Fn(Poly) -> bool {
        let reached = match self.has_excluded_areas {
            true => self.polys_reached(start),
            false => islands_reached(self.mesh, [start], |hop| self.hop_cost(hop).is_some()),
        };
        move |poly| reached[if self.has_excluded_areas { self.mesh.number_of(poly) } else { self.mesh.island_of(poly) }]
    }

    /// The cost of a kind, relative to plain ground.
    pub fn factor(&self, kind: KindId) -> f64 {
        self.costs[kind.0 as usize] / self.base
    }

    /// `None` if the mesh has no landmarks, or if a link is now so cheap that it could beat their bounds.
    pub fn landmark_bounds(&self, goal: Spot) -> Option<LandmarkBounds<'a>> {
        let landmarks = self.mesh.landmarks.as_deref()?;
        let holds = landmarks.link_factors.iter().all(|&(kind, measured)| self.factor(kind) >= measured);
        holds.then(|| landmarks.toward(self.mesh, goal, &landmarks.distances, 1.0))
    }

    /// `None` unless the mesh has landmarks that were measured at these very costs.
    pub fn priced_bounds(&self, goal: Spot) -> Option<LandmarkBounds<'a>> {
        let landmarks = self.mesh.landmarks.as_deref()?;
        let priced = landmarks.priced.as_ref().filter(|priced| priced.costs == self.costs[..])?;
        Some(landmarks.toward(self.mesh, goal, &priced.distances, self.cost(goal.poly) / self.base))
    }

    /// A lower bound on the cost of reaching `goal`, which allows for links, and for areas too if `with_areas`.
    pub fn estimate(&self, goal: DVec2, with_areas: bool) -> Estimate {
        let is_cheap = |rate: f64| rate < self.base * (1.0 - 1e-12);
        let (mut rate, mut shortcuts, mut least_finish) = (self.base, Bounds::EMPTY, f64::INFINITY);
        for (&cost, &bounds) in self.costs.iter().zip(self.mesh.kind_bounds.iter()) {
            if with_areas && is_cheap(cost) && !bounds.is_empty() {
                (rate, shortcuts, least_finish) = (rate.min(cost), shortcuts.union(bounds), 0.0);
            }
        }
        let (ground_rate, mut least_toll) = (rate, f64::INFINITY);
        for (hop, toll) in self.mesh.links.hops.iter().filter_map(|hop| Some((hop, self.hop_cost(hop)?))) {
            let own = toll / hop.from.at.distance(hop.to.at);
            least_toll = least_toll.min(toll);
            if is_cheap(own) {
                (rate, shortcuts) = (rate.min(own), shortcuts.union(Bounds::of([hop.from.at, hop.to.at])));
                least_finish = least_finish.min(toll + self.base * hop.to.at.distance(goal));
            }
        }
        let goal_to_shortcuts = shortcuts.distance_to(goal);
        Estimate { goal, base: self.base, ground_rate, rate, shortcuts, goal_to_shortcuts, least_finish, least_toll }
    }
}

/// A*'s heuristic. The straight line overestimates if there are shortcuts: areas or links that cost less than plain
/// ground. But a way that uses one must walk at full cost to the rectangle that holds them all, and from there to the
/// goal.
pub struct Estimate {
    goal: DVec2,
    base: f64,
    /// The least cost of a unit of length on the ground, and by any means.
    pub ground_rate: f64,
    rate: f64,
    shortcuts: Bounds,
    goal_to_shortcuts: f64,
    /// The least cost from the start of a shortcut to the goal.
    least_finish: f64,
    least_toll: f64,
}

impl Estimate {
    #[inline]
    pub fn from(&self, point: DVec2) -> f64 {
        let direct = self.base * point.distance(self.goal);
        if self.rate == self.base { direct } else { direct.min(self.by_shortcut(point)) }
    }

    pub fn has_shortcuts(&self) -> bool {
        self.rate < self.base
    }

    /// A lower bound on the cost of a way that takes a shortcut. Infinite if there is none.
    pub fn by_shortcut(&self, point: DVec2) -> f64 {
        let approach = self.shortcuts.distance_to(point);
        let outside = approach + self.goal_to_shortcuts;
        let across = self.base * outside + self.rate * (point.distance(self.goal) - outside).max(0.0);
        across.max(self.base * approach + self.least_finish)
    }

    pub fn has_cheap_ground(&self) -> bool {
        self.ground_rate < self.base
    }

    /// How far off a link may begin, and still be on a way that costs less than `budget`.
    pub fn reach_for_links(&self, budget: f64) -> f64 {
        if budget.is_finite() { (budget - self.least_toll) / self.ground_rate } else { budget }
    }
}
