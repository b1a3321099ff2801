//! The polygons that an agent has yet to cross. They are held by id, so that they outlive a snapshot.

use std::collections::VecDeque;
use std::hash::BuildHasher;
use std::num::NonZeroU32;
use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3Swizzles};
use rustc_hash::FxBuildHasher;

use crate::geometry::{TileCoord, distance_to_segment};
use crate::mesh::{Hop, NavMesh, Poly, PolygonId, Portal, Spot};
use crate::path::{Route, first_bend};

/// How many polygons ahead an agent is looked for after a step, and how many portals the funnel looks through.
const FOUND_WITHIN: usize = 24;
const MOST_PORTALS: usize = 64;
/// How many polygons are searched for a way back, when an agent is pushed out of its corridor.
const MOST_DETOURED: usize = 48;
/// Passing and queuing take ground that is this many radii wide.
const ROOM: f64 = 8.0;

/// The way into a polygon.
#[derive(Clone, Copy, Debug)]
struct Step {
    /// Left, then right.
    portal: [DVec2; 2],
    into: PolygonId,
}

/// A link, taken one way.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LinkCrossing {
    pub start: DVec3,
    pub landing: DVec3,
    /// Whether it lands on an island that has no room to pass or to queue.
    pub is_cramped: bool,
}

/// The next few portals and links that an agent goes through, each as a hash of it and the direction.
pub type Way = [Option<NonZeroU32>; 3];

/// A stretch that is walked.
#[derive(Clone, Debug)]
struct Leg {
    /// The polygon that the agent is in.
    here: PolygonId,
    steps: VecDeque<Step>,
    end: DVec2,
    crossing: Option<LinkCrossing>,
}

#[derive(Clone, Debug)]
pub struct Corridor {
    /// Never empty.
    legs: VecDeque<Leg>,
    /// The path as it was planned, for drawing.
    pub line: Arc<[DVec3]>,
}

impl Corridor {
    pub fn of(route: &Route, mesh: &NavMesh) -> Option<Self> {
        let (stretches, room) = (route.stretches(), ROOM * mesh.body.radius);
        let crossing = |hop: Hop, next_stop: DVec2| {
            let is_cramped =
                mesh.islands.areas[mesh.island_of(hop.to.poly)] < (hop.to.at.distance(next_stop) + room) * room;
            LinkCrossing { start: hop.from.position(), landing: hop.to.position(), is_cramped }
        };
        let legs = stretches.iter().enumerate().map(|(number, (first, portals, end, hop))| Leg {
            here: mesh.id_of(*first),
            steps: portals.iter().map(|portal| Step::through(portal, mesh)).collect(),
            end: *end,
            crossing: hop.zip(stretches.get(number + 1)).map(|(hop, next)| crossing(hop, next.2)),
        });
        let legs: VecDeque<Leg> = legs.collect();
        (!legs.is_empty()).then(|| Self { legs, line: route.points.as_slice().into() })
    }

    /// The way back to a place, for an agent that stands there. It grows as the agent is pushed about.
    pub fn staying_at(spot: Spot, mesh: &NavMesh) -> Self {
        let leg = Leg { here: mesh.id_of(spot.poly), steps: VecDeque::new(), end: spot.at, crossing: None };
        Self { legs: [leg].into(), line: Arc::default() }
    }

    pub fn end(&self) -> DVec2 {
        self.legs[self.legs.len() - 1].end
    }

    /// Where the stretch that is being walked ends.
    pub fn next_stop(&self) -> DVec2 {
        self.legs[0].end
    }

    /// The next link, and those after it for as long as there is no room between them.
    pub fn chain_of_crossings(&self) -> impl Iterator<Item = LinkCrossing> {
        let mut goes_on = true;
        self.legs
            .iter()
            .map_while(move |leg| leg.crossing.filter(|crossing| std::mem::replace(&mut goes_on, crossing.is_cramped)))
    }

    pub fn way(&self) -> Way {
        let leg = &self.legs[0];
        let bits = |step: &Step| step.portal.map(|end| end.to_array().map(f64::to_bits));
        let portals = leg.steps.iter().map(|step| FxBuildHasher.hash_one(bits(step)));
        let ends =
            |crossing: LinkCrossing| [crossing.start, crossing.landing].map(|end| end.to_array().map(f64::to_bits));
        let mut hashes = portals.chain(leg.crossing.map(|crossing| FxBuildHasher.hash_one(ends(crossing))));
        std::array::from_fn(|_| hashes.next().and_then(|hash| NonZeroU32::new((hash ^ hash >> 32) as u32)))
    }

    /// How many portals and ends of links are left, and the distance to the first of them or to the goal.
    pub fn left_from(&self, at: DVec2, is_in_the_air: bool) -> (usize, f64) {
        let (leg, count) = (&self.legs[0], self.legs.iter().map(|leg| leg.steps.len() + 2).sum::<usize>());
        match (leg.crossing.filter(|_| is_in_the_air), leg.steps.front()) {
            (Some(crossing), _) => (count - leg.steps.len() - 1, at.distance(crossing.landing.xz())),
            (None, Some(Step { portal: [left, right], .. })) => (count, distance_to_segment(*left, *right, at)),
            (None, None) => (count, at.distance(leg.end)),
        }
    }

    pub fn has_links(&self) -> bool {
        self.legs.len() > 1
    }

    /// Goes on to the stretch after the next link.
    pub fn land(&mut self) {
        if self.has_links() {
            self.legs.pop_front();
        }
    }

    fn ids(&self) -> impl Iterator<Item = PolygonId> {
        self.legs.iter().flat_map(|leg| std::iter::once(leg.here).chain(leg.steps.iter().map(|step| step.into)))
    }

    /// The first polygon of each stretch through one tile.
    fn firsts(&self) -> impl Iterator<Item = PolygonId> {
        let mut last = None;
        self.ids().filter(move |id| last.replace(id.tile()) != Some(id.tile()))
    }

    pub fn tiles(&self) -> impl Iterator<Item = TileCoord> {
        self.firsts().map(PolygonId::tile)
    }

    pub fn is_on(&self, mesh: &NavMesh) -> bool {
        self.firsts().all(|id| mesh.resolve(id).is_some())
    }

    /// Moves its beginning to the polygon that the agent is now in. Returns false if that is too far from it.
    pub fn follow(&mut self, poly: Poly, mesh: &NavMesh) -> bool {
        let leg = &mut self.legs[0];
        // How many steps are behind an agent in a polygon.
        let passed = |leg: &Leg, id: PolygonId| {
            let step = leg.steps.iter().take(FOUND_WITHIN).rposition(|step| step.into == id);
            step.map(|step| step + 1).or((leg.here == id).then_some(0))
        };
        let mut tried: Vec<(Poly, Option<(usize, Portal)>)> = Vec::new();
        let mut found = passed(leg, mesh.id_of(poly)).map(|count| (count, 0));
        let mut next = 0;
        while found.is_none() && next < MOST_DETOURED {
            tried.extend(tried.is_empty().then_some((poly, None)));
            let Some(&(from, _)) = tried.get(next) else { break };
            for portal in mesh.portals(from) {
                if tried.iter().all(|(known, _)| *known != portal.to) {
                    found = found.max(passed(leg, mesh.id_of(portal.to)).map(|count| (count, tried.len())));
                    tried.push((portal.to, Some((next, portal))));
                }
            }
            next += 1;
        }
        let Some((count, mut last)) = found else { return false };
        leg.steps.drain(..count);
        while let Some(&(_, Some((parent, portal)))) = tried.get(last) {
            leg.steps.push_front(Step::through(&portal, mesh));
            last = parent;
        }
        leg.here = mesh.id_of(poly);
        leg.cut_fan(poly, mesh);
        true
    }

    /// The next corner to walk to. One that is within `passed` counts as reached.
    pub fn aim(&self, from: DVec2, passed: f64) -> DVec2 {
        let leg = &self.legs[0];
        let (mut apex, mut first) = (from, 0);
        loop {
            let end = leg.steps.get(first + MOST_PORTALS).map_or(leg.end, |far| far.portal[0].midpoint(far.portal[1]));
            match first_bend(apex, leg.steps.iter().skip(first).take(MOST_PORTALS).map(|step| step.portal), end) {
                Some(bend) if bend.at.distance(from) <= passed => (apex, first) = (bend.at, first + bend.portal + 1),
                bend => return bend.map_or(end, |bend| bend.at),
            }
        }
    }

    /// The corners that are left for an agent at `from`, with both ends of each link. One in the air has only to land.
    pub fn corners(&self, from: DVec2, is_in_the_air: bool, mesh: &NavMesh) -> Vec<DVec3> {
        let mut corners = Vec::new();
        let mut apex = from;
        for (number, leg) in self.legs.iter().enumerate() {
            if number > 0 || !is_in_the_air {
                leg.add_corners(apex, mesh, &mut corners);
            }
            if let Some(crossing) = leg.crossing {
                corners.push(crossing.landing);
                apex = crossing.landing.xz();
            }
        }
        corners
    }
}

impl Leg {
    fn add_corners(&self, mut apex: DVec2, mesh: &NavMesh, corners: &mut Vec<DVec3>) {
        let on_ground = |id: PolygonId, at: DVec2| Some(mesh.spot(mesh.resolve(id)?, at).position());
        let mut passed = 0;
        while let Some(bend) = first_bend(apex, self.steps.range(passed..).map(|step| step.portal), self.end) {
            let Some(step) = self.steps.get(passed + bend.portal) else { break };
            corners.extend(on_ground(step.into, bend.at));
            apex = bend.at;
            passed += bend.portal + 1;
        }
        corners.extend(on_ground(self.steps.back().map_or(self.here, |step| step.into), self.end));
    }

    /// Where the next steps go round a vertex to a neighbour of `here`, goes straight there. An agent that walked along
    /// that shared edge would otherwise never leave `here`, and keep turning back to the vertex.
    fn cut_fan(&mut self, here: Poly, mesh: &NavMesh) {
        for side in 0..2 {
            let Some(hub) = self.steps.front().map(|step| step.portal[side]) else { return };
            let Some(direct) = mesh.portals(here).find(|portal| [portal.right, portal.left][side] == hub) else {
                continue;
            };
            let mut fan = self.steps.iter().take_while(|step| step.portal[side] == hub);
            if let Some(last) = fan.position(|step| step.into == mesh.id_of(direct.to)) {
                self.steps.drain(..=last);
                return self.steps.push_front(Step::through(&direct, mesh));
            }
        }
    }
}

impl Step {
    fn through(portal: &Portal, mesh: &NavMesh) -> Self {
        Self { portal: [portal.left, portal.right], into: mesh.id_of(portal.to) }
    }
}

/// An agent's way over a link.
#[derive(Clone, Copy, Debug)]
pub struct Flight {
    pub crossing: LinkCrossing,
    pub origin: DVec3,
    pub is_going_back: bool,
}

impl Flight {
    pub fn target(&self) -> DVec3 {
        if self.is_going_back { self.origin } else { self.crossing.landing }
    }
}
