//! The ground about one place, for saying why it is not walkable, where it ends and how wide it is.

use glam::{DVec2, DVec3, Vec3Swizzles};
use rustc_hash::FxHashSet;

use super::charts::{FRINGE, Marks, true_corners};
use super::faces::{BEYOND_ALL, Backing, Face, Faces, Facing};
use super::filters::{self, Filter};
use super::limits::{Limits, TOUCHING};
use super::surface::Surface;
use super::{Heightfield, ground};
use crate::bake::{SolidRing, Stopwatch};
use crate::geometry::space::raised;
use crate::geometry::{Bounds, closest_on_segment, cycle, distance_to_ring, distance_to_segment, lattice, signed_area};

/// What ends the ground on one side.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Obstruction {
    /// A ceiling, with the headroom under it.
    Low(f64),
    Steep,
    /// The rise to the next walkable floor, which is negative for a drop.
    Step(f64),
    Wall,
    /// A face that would continue the ground if it did not point down.
    Flipped,
    /// Ground that a mark makes unwalkable.
    Unwalkable,
    /// Nothing is there at any height.
    Void,
}

/// An upward face at one place.
#[derive(Clone, Copy, Debug)]
pub struct Floor {
    pub filter: Filter,
    pub height: f64,
    pub headroom: f64,
}

/// A corner where a wall or a ledge juts into the ground, which is on the left from `before` to `after`.
pub struct ReflexCorner {
    pub before: DVec2,
    pub at: DVec3,
    pub after: DVec2,
    /// The walls that may be seen from it.
    pub walls: Vec<[DVec3; 2]>,
}

/// The faces and the walkable surface of a region. Its methods take and return world coordinates.
pub struct Survey {
    origin: DVec2,
    /// The region in which the survey is valid, measured from the origin.
    region: Bounds,
    faces: Faces,
    surface: Surface,
    /// The edges round the pinholes that rounding leaves, which a bake takes no notice of.
    specks: FxHashSet<u32>,
    limits: Limits,
}

impl Heightfield {
    /// The window that holds everything that can affect the ground in `region`.
    pub fn survey_window(&self, region: Bounds) -> Bounds {
        region.grown(self.input.limits.reach() + 0.1)
    }

    /// `rings` are the shapes in the [window](Self::survey_window).
    pub fn survey(&self, region: Bounds, rings: &[SolidRing]) -> Survey {
        let (origin, window) = (lattice::unsnap(lattice::snap(region.center())), self.survey_window(region));
        let (faces, surface) = ground::surface(&self.input, window, origin, rings, &mut Stopwatch::start());
        let rings = surface.borders(&(0..surface.fragments.len() as u32).collect::<Vec<_>>(), |_| true).into_iter();
        let specks = rings.filter(|ring| true_corners(&surface, ring).len() < 2).flatten().collect();
        Survey { origin, region: region.moved(-origin), faces, surface, specks, limits: self.input.limits }
    }
}

impl Survey {
    /// The floors at a place from the lowest up, without those that other ground lies right on top of.
    pub fn floors(&self, place: DVec2) -> Vec<Floor> {
        let (place, limits) = (place - self.origin, &self.limits);
        let column = self.faces.above(raised(place, f64::NEG_INFINITY));
        let floor = |&(height, number): &(f64, usize)| {
            let mut filter = Filter::Steep;
            match self.faces.all[number].facing {
                Facing::Steep if height < BEYOND_ALL => {}
                Facing::Ground => {
                    let mut nearest = f64::MAX;
                    let face = &self.faces.all[number];
                    let ring = face.plan_within(Bounds::at(place).grown(FRINGE))?;
                    filters::cut(ring, face.plane(), Some(number), &self.faces, limits, |part, found, _| {
                        if distance_to_ring(part, place) < nearest {
                            (nearest, filter) = (distance_to_ring(part, place), found);
                        }
                    });
                }
                _ => return None,
            }
            if filter != Filter::Hidden && filters::is_enclosed(raised(place, height), &self.faces, limits) {
                filter = Filter::Enclosed;
            }
            let ceiling = column.iter().map(|above| above.0).find(|&above| above > height + limits.clearance);
            Some(Floor { filter, height, headroom: ceiling.map_or(f64::INFINITY, |ceiling| ceiling - height) })
        };
        column.iter().filter_map(floor).filter(|floor| floor.filter != Filter::Hidden).collect()
    }

    /// Whether a face lies within a step of `point` that would be ground if it did not point down.
    pub fn is_flipped_at(&self, point: DVec3) -> bool {
        let column = self.faces.above(point - raised(self.origin, self.limits.climb));
        let mut level = column.iter().take_while(|face| face.0 <= point.y + self.limits.climb).peekable();
        let is_flipped = |face: &Face| face.facing == Facing::Down && face.backing == Backing::Nothing;
        level.peek().is_some() && level.all(|face| is_flipped(&self.faces.all[face.1]))
    }

    /// The nearest point of each wall or ledge within `reach` of a point of the ground, nearest first, with a way to ask
    /// what it is.
    pub fn edges(&self, point: DVec3, reach: f64) -> Vec<(DVec3, impl Fn() -> Obstruction)> {
        let (surface, place) = (&self.surface, point.xz() - self.origin);
        let miss = |fragment: u32| {
            let is_over = Bounds::of(surface.corners(fragment)).distance_to(place) <= FRINGE
                && distance_to_ring(&surface.ring(fragment), place) <= FRINGE;
            let miss = (surface[fragment].plane.at(place) - point.y).abs();
            (is_over && miss < self.limits.height / 2.0).then_some((miss, fragment))
        };
        let under = (0..surface.fragments.len() as u32).filter_map(miss).min_by(|a, b| a.0.total_cmp(&b.0));
        let nearest = |edge: u32| {
            let [a, b] = surface.ends(edge);
            let at = closest_on_segment(a, b, place);
            (raised(self.origin + at, surface[surface.owner(edge)].plane.at(at)), move || self.obstruction(edge, at))
        };
        let walls = under.into_iter().flat_map(|(_, fragment)| self.walls_seen(fragment, place, reach));
        let mut edges: Vec<_> = walls.map(nearest).collect();
        edges.sort_by(|a, b| a.0.xz().distance(point.xz()).total_cmp(&b.0.xz().distance(point.xz())));
        edges
    }

    /// The walls within `reach` of a place in a fragment. Going only outward from there keeps to its storey.
    fn walls_seen(&self, fragment: u32, place: DVec2, reach: f64) -> Vec<u32> {
        let faces_it = |edge: u32| {
            let [a, b] = self.surface.ends(edge);
            (b - a).perp_dot(place - a) > -FRINGE * a.distance(b) && distance_to_segment(a, b, place) <= reach
        };
        let (mut reached, mut seen) = (vec![fragment], FxHashSet::from_iter([fragment]));
        self.surface.flood(&mut reached, |edge, other| faces_it(edge) && seen.insert(other));
        let edges = reached.into_iter().flat_map(|fragment| self.surface.edges_of(fragment));
        let is_true =
            |edge: u32| Bounds::of(self.surface.ends(edge)).overlaps(self.region) && !self.specks.contains(&edge);
        edges.filter(|&edge| self.surface.across(edge).is_none() && faces_it(edge) && is_true(edge)).collect()
    }

    /// The reflex corners of the islands that have at least `least_area`, each with the walls within `reach` of it.
    pub fn reflex_corners(&self, reach: f64, least_area: f64) -> impl Iterator<Item = ReflexCorner> {
        let (surface, origin) = (&self.surface, raised(self.origin, 0.0));
        let is_wanted = move |island: &Vec<u32>| {
            island.iter().map(|&fragment| signed_area(&surface.ring(fragment))).sum::<f64>() >= least_area
        };
        let islands = Marks::new(surface).islands(surface).into_iter().filter(is_wanted);
        let rings =
            islands.flat_map(|island| surface.borders(&island, |_| true)).map(|ring| true_corners(surface, &ring));
        let turns = rings
            .filter(|ring| ring.len() > 1)
            .flat_map(|ring| cycle(&cycle(&ring).collect::<Vec<_>>()).collect::<Vec<_>>());
        turns.filter_map(move |[[before, edge], [_, after]]| {
            let [before, at, after] = [before, edge, after].map(|edge| surface.ends(edge)[0]);
            let is_reflex = (at - before).perp_dot(after - at) < 0.0 || before == after;
            (is_reflex && self.region.contains(at)).then(|| {
                let walls = self.walls_seen(surface.owner(edge), at, reach).into_iter();
                ReflexCorner {
                    before: self.origin + before,
                    at: origin + surface.raised_ends(edge)[0],
                    after: self.origin + after,
                    walls: walls.map(|wall| surface.raised_ends(wall).map(|end| origin + end)).collect(),
                }
            })
        })
    }

    /// What ends the ground at a point of a wall, judged by what lies just beyond it.
    fn obstruction(&self, edge: u32, at: DVec2) -> Obstruction {
        let ([a, b], limits) = (self.surface.ends(edge), &self.limits);
        let (at, outward) = (at.move_towards(a.midpoint(b), 4.0 * FRINGE), (a - b).perp().normalize());
        let height = self.surface[self.surface.owner(edge)].plane.at(at);
        let [behind, beyond] = [-1.0, 1.0].map(|side| self.origin + at + outward * side * 8.0 * TOUCHING);
        let own = self.floors(behind).into_iter().find(|floor| (floor.height - height).abs() < 0.1 * limits.height);
        let (ceiling, floors) = (own.map_or(f64::INFINITY, |own| height + own.headroom), self.floors(beyond));
        // A steep face may have risen a little more by there.
        let is_level = |floor: &&Floor| (floor.height - height).abs() <= limits.climb + 100.0 * TOUCHING;
        let mut walkable = floors.iter().filter(|floor| floor.filter == Filter::Walkable);
        // The next floor that has the same open air over it.
        let next =
            walkable.find(|floor| floor.height < ceiling && floor.height + floor.headroom > height + limits.clearance);
        let ahead = self.faces.above(raised(beyond - self.origin, height + limits.clearance));
        let is_under_a_top = ahead.first().is_some_and(|face| self.faces.all[face.1].facing != Facing::Down);
        let opening = |floor: &Floor| ceiling.min(floor.height + floor.headroom) - floor.height.max(height);
        let level = |filter: Filter| floors.iter().filter(is_level).find(|floor| floor.filter == filter);
        match (level(Filter::Low), next) {
            _ if level(Filter::Unwalkable).is_some() => Obstruction::Unwalkable,
            _ if level(Filter::Steep).is_some() => Obstruction::Steep,
            (Some(low), _) if !is_under_a_top || next.is_none() => Obstruction::Low(low.headroom),
            (_, Some(next)) if is_level(&next) && opening(next) < limits.height => Obstruction::Low(opening(next)),
            _ if self.is_flipped_at(raised(beyond, height)) => Obstruction::Flipped,
            (_, Some(next)) if (next.height - height).abs() > 2.0 * limits.slack => {
                Obstruction::Step(next.height - height)
            }
            _ if floors.is_empty() && ahead.is_empty() => Obstruction::Void,
            _ => Obstruction::Wall,
        }
    }
}
