//! The ground about one place, for saying why it is not walkable, where it ends and how wide it is.

use glam::{DVec2, DVec3, Vec3Swizzles};
use rustc_hash::FxHashSet;

use crate::bake::heightfield::Heightfield;
use crate::bake::heightfield::faces::{BEYOND_ALL, Face, Faces, Facing, Origin};
use crate::bake::heightfield::ground::{Filter, Islands, Surface, is_enclosed, is_walked_over, notches};
use crate::bake::heightfield::layers::charts::{FRINGE, true_corners};
use crate::bake::heightfield::tolerances::{TOUCHING, Tolerances};
use crate::bake::{SolidRing, Stopwatch};
use crate::geometry::space::{Volume, raised};
use crate::geometry::{
    Bounds, Interval, closest_on_segment, cycle, distance_to_ring, distance_to_segment, lattice, signed_area,
};
use crate::mesh::KindId;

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
pub struct GroundQuery {
    origin: DVec2,
    /// The region in which its answers are valid, measured from the origin.
    region: Bounds,
    faces: Faces,
    surface: Surface,
    islands: Vec<Vec<u32>>,
    /// The edges round the holes and notches that are walked over, which a bake takes no notice of.
    specks: FxHashSet<u32>,
    tolerances: Tolerances,
}

impl Heightfield {
    /// The window that holds everything that can affect the ground in `region`.
    pub fn query_window(&self, region: Bounds) -> Bounds {
        region.grown(self.input.tolerances.reach() + 0.1)
    }

    /// `rings` are the shapes in the [window](Self::query_window).
    pub fn query_ground(&self, region: Bounds, rings: &[SolidRing]) -> GroundQuery {
        let origin = lattice::unsnap(lattice::snap(region.center()));
        let window = self.query_window(region);
        let faces = Faces::gather(&self.input, window, origin, rings);
        let space = Volume::over(window.moved(-origin), Interval::ALL.ends());
        let Islands { surface, islands, .. } = Islands::new(&faces, space, origin, false, &mut Stopwatch::start());
        let rings = surface.borders(&(0..surface.fragments.len() as u32).collect::<Vec<_>>(), |_| true).into_iter();
        let mut specks = FxHashSet::default();
        for ring in rings {
            if true_corners(&surface, &ring).len() < 2 || is_walked_over(&ring, &surface, &faces) {
                specks.extend(ring);
            } else {
                specks.extend(notches(&ring, &surface, &faces).concat());
            }
        }
        GroundQuery {
            origin,
            region: region.moved(-origin),
            faces,
            surface,
            islands,
            specks,
            tolerances: self.input.tolerances,
        }
    }
}

impl GroundQuery {
    /// The floors at a place from the lowest up, without those that other ground lies right on top of.
    pub fn floors(&self, place: DVec2) -> Vec<Floor> {
        let place = place - self.origin;
        let Tolerances { knee, height: needed, .. } = self.tolerances;
        let column = self.faces.column(place);
        let mut floors = Vec::new();
        for (index, &(height, face)) in column.iter().enumerate() {
            let above = &column[index + 1..];
            let is_hidden = above.iter().any(|other| other.1.facing == Facing::Ground && other.0 <= height + knee);
            if !face.facing.is_up() || height >= BEYOND_ALL || is_hidden {
                continue;
            }
            let ceiling = above.iter().find(|other| other.0 > height + knee);
            let headroom = ceiling.map_or(f64::INFINITY, |ceiling| ceiling.0 - height);
            let filter = match ceiling {
                _ if is_enclosed(raised(place, height), &self.faces) => Filter::Enclosed,
                _ if face.facing == Facing::Steep && self.fragment_under(place, height, knee).is_none() => {
                    Filter::Steep
                }
                Some((_, ceiling)) if headroom < needed && ceiling.volume().min.y > height + knee => Filter::Low,
                Some(_) if headroom < needed => Filter::Blocked,
                _ if self.faces.kind(face.id) == KindId::UNWALKABLE => Filter::Unwalkable,
                _ => Filter::Walkable,
            };
            floors.push(Floor { filter, height, headroom });
        }
        floors
    }

    /// Whether a face lies within a step of `point` that would be ground if it did not point down.
    pub fn is_flipped_at(&self, point: DVec3) -> bool {
        let mut column = self.faces.column(point.xz() - self.origin);
        column.retain(|face| (face.0 - point.y).abs() <= self.tolerances.climb);
        let is_flipped = |face: &Face| {
            let (source, index) = self.faces.source(face.id);
            face.facing == Facing::Down && source.origin == Origin::Level && !source.model.is_of_a_solid(index)
        };
        !column.is_empty() && column.iter().all(|face| is_flipped(&face.1))
    }

    /// The fragment at a place that is nearest to `height`, if it is within `reach` of that.
    fn fragment_under(&self, place: DVec2, height: f64, reach: f64) -> Option<u32> {
        let surface = &self.surface;
        let miss = |fragment: u32| {
            let is_over = Bounds::of(surface.corners(fragment)).distance_to(place) <= FRINGE
                && distance_to_ring(surface.ring(fragment), place) <= FRINGE;
            let miss = (surface[fragment].plane.at(place) - height).abs();
            (is_over && miss < reach).then_some((miss, fragment))
        };
        (0..surface.fragments.len() as u32).filter_map(miss).min_by(|a, b| a.0.total_cmp(&b.0)).map(|found| found.1)
    }

    /// The nearest point of each wall or ledge within `reach` of a point of the ground, nearest first, with a way to ask
    /// what it is.
    pub fn edges(&self, point: DVec3, reach: f64) -> Vec<(DVec3, impl Fn() -> Obstruction)> {
        let surface = &self.surface;
        let place = point.xz() - self.origin;
        let under = self.fragment_under(place, point.y, self.tolerances.height / 2.0);
        let nearest = |edge: u32| {
            let [a, b] = surface.ends(edge);
            let at = closest_on_segment(a, b, place);
            (raised(self.origin + at, surface[surface.owner(edge)].plane.at(at)), move || self.obstruction(edge, at))
        };
        let walls = under.into_iter().flat_map(|fragment| self.walls_seen(fragment, place, reach));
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
        let mut reached = vec![fragment];
        let mut seen = FxHashSet::from_iter([fragment]);
        self.surface.flood(&mut reached, |edge, other| faces_it(edge) && seen.insert(other));
        let edges = reached.into_iter().flat_map(|fragment| self.surface.edges_of(fragment));
        let is_true =
            |edge: u32| Bounds::of(self.surface.ends(edge)).overlaps(self.region) && !self.specks.contains(&edge);
        edges.filter(|&edge| self.surface.across(edge).is_none() && faces_it(edge) && is_true(edge)).collect()
    }

    /// The reflex corners of the islands that have at least `least_area`, each with the walls within `reach` of it.
    pub fn reflex_corners(&self, reach: f64, least_area: f64) -> impl Iterator<Item = ReflexCorner> {
        let surface = &self.surface;
        let origin = raised(self.origin, 0.0);
        let is_wanted = move |island: &&Vec<u32>| {
            island.iter().map(|&fragment| signed_area(surface.ring(fragment))).sum::<f64>() >= least_area
        };
        let islands = self.islands.iter().filter(is_wanted);
        let rings = islands
            .flat_map(|island| surface.borders(island, |_| true))
            .filter(|ring| !ring.iter().all(|edge| self.specks.contains(edge)));
        let rings = rings.map(|ring| true_corners(surface, &ring));
        let turns = rings
            .filter(|ring| ring.len() > 1)
            .flat_map(|ring| cycle(&cycle(&ring).collect::<Vec<_>>()).collect::<Vec<_>>());
        turns.filter_map(move |[[before, edge], [_, after]]| {
            let [before, at, after] = [before, edge, after].map(|edge| surface.start(edge));
            let is_reflex = (at - before).perp_dot(after - at) < 0.0 || before == after;
            (is_reflex && !self.specks.contains(&edge) && self.region.contains(at)).then(|| {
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
        let [a, b] = self.surface.ends(edge);
        let tolerances = &self.tolerances;
        let at = at.move_towards(a.midpoint(b), 4.0 * FRINGE);
        let outward = (a - b).perp().normalize();
        let height = self.surface[self.surface.owner(edge)].plane.at(at);
        let [behind, beyond] = [-1.0, 1.0].map(|side| self.origin + at + outward * side * 8.0 * TOUCHING);
        let own = self.floors(behind).into_iter().find(|floor| (floor.height - height).abs() < 0.1 * tolerances.height);
        let ceiling = own.map_or(f64::INFINITY, |own| height + own.headroom);
        let floors = self.floors(beyond);
        // A steep face may have risen a little more by there.
        let is_level = |floor: &&Floor| (floor.height - height).abs() <= tolerances.climb + 100.0 * TOUCHING;
        let mut walkable = floors.iter().filter(|floor| floor.filter == Filter::Walkable);
        // The next floor that has the same open air over it.
        let next =
            walkable.find(|floor| floor.height < ceiling && floor.height + floor.headroom > height + tolerances.knee);
        let mut ahead = self.faces.column(beyond - self.origin);
        ahead.retain(|face| face.0 > height + tolerances.knee);
        let is_under_a_top = ahead.first().is_some_and(|face| face.1.facing != Facing::Down);
        let opening = |floor: &Floor| ceiling.min(floor.height + floor.headroom) - floor.height.max(height);
        let level = |filter: Filter| floors.iter().filter(is_level).find(|floor| floor.filter == filter);
        match (level(Filter::Low), next) {
            _ if level(Filter::Unwalkable).is_some() => Obstruction::Unwalkable,
            _ if level(Filter::Steep).is_some() => Obstruction::Steep,
            (Some(low), _) if !is_under_a_top || next.is_none() => Obstruction::Low(low.headroom),
            (_, Some(next)) if is_level(&next) && opening(next) < tolerances.height => Obstruction::Low(opening(next)),
            _ if self.is_flipped_at(raised(beyond, height)) => Obstruction::Flipped,
            (_, Some(next)) if (next.height - height).abs() > 2.0 * tolerances.slack => {
                Obstruction::Step(next.height - height)
            }
            _ if floors.is_empty() && ahead.is_empty() => Obstruction::Void,
            _ => Obstruction::Wall,
        }
    }
}
