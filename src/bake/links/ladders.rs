//! Finding the ladders among a level's marked faces, and the ground that each leads to.

use std::collections::BTreeMap;

use glam::{DVec3, I64Vec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

use super::LinkGenerator;
use crate::bake::SolidRing;
use crate::bake::heightfield::faces::Faces;
use crate::geometry::space::{Ray, Triangle, Volume, normal};
use crate::geometry::{Bounds, UnionFind, cycle};
use crate::scene::{FaceArea, Marking};

/// Rails, rungs and sections that are this close, in heights of the agent, are one ladder.
const JOINT: f64 = 1.0 / 6.0;
/// A ladder may begin this many heights over the ground, as a fire escape does, and end a third as far under it.
const HANG: f64 = 1.5;
/// The most points that are taken along one edge, which bounds the work if a whole level is marked.
const MOST_POINTS: f64 = 128.0;

#[derive(Clone, Debug)]
pub struct Ladder {
    pub kind: FaceArea,
    pub foot: DVec3,
    /// The places on the mesh at which it is got on and off, from the lowest up. With fewer than two it leads nowhere.
    pub landings: Vec<DVec3>,
}

/// A place on the mesh beside a ladder.
#[derive(Clone, Copy)]
struct Landing {
    at: DVec3,
    /// Whether it is on a crate or a sill, and not on a floor.
    is_a_speck: bool,
    /// Whether it is got to over a parapet.
    is_behind_a_rail: bool,
}

impl LinkGenerator<'_> {
    /// `rings` gives the shapes that meet a window.
    pub fn ladders(&self, rings: &dyn Fn(Bounds) -> Vec<SolidRing>) -> Vec<Ladder> {
        let level = &self.heightfield.input;
        let joint = JOINT * self.agent.height;
        let mut ladders = Vec::new();
        for kind in FaceArea::distinct(level.models.iter().flat_map(|model| model.ladders())) {
            let is_marked = |marking: Option<&Marking>| marking.and_then(Marking::ladder) == Some(&kind);
            let faces = level.models.iter().flat_map(|model| model.labelled(|label| is_marked(label.marking.as_ref())));
            for points in clusters(faces, joint) {
                let [foot, top] = ends(&points, joint);
                let window = Bounds::of([foot.xz(), top.xz()]).grown(self.ladder_reach());
                let faces = Faces::gather(level, window, glam::DVec2::ZERO, &rings(window));
                let near = self.landings_beside([foot, top], window, &faces);
                ladders.push(Ladder { kind: kind.clone(), foot, landings: self.chosen(near, [foot, top]) });
            }
        }
        ladders
    }

    /// How far from a ladder, in plan, an agent may get on it.
    fn ladder_reach(&self) -> f64 {
        self.margin() + self.agent.height / 2.0
    }

    /// The nearest place of each polygon from which the ladder is in reach and in sight.
    fn landings_beside(&self, [foot, top]: [DVec3; 2], window: Bounds, faces: &Faces) -> Vec<Landing> {
        let (mesh, height) = (self.mesh, self.agent.height);
        let rung = |y: f64| foot.lerp(top, ((y - foot.y) / (top.y - foot.y).max(1e-9)).clamp(0.0, 1.0)).with_y(y);
        let mut landings = Vec::new();
        for poly in mesh.polys_near(window) {
            let at = mesh.closest_in(poly, rung(mesh.closest_in(poly, foot.xz()).height).xz()).position();
            let is_in_reach = at.distance(rung(at.y)) <= self.ladder_reach()
                && (foot.y - HANG * height..=top.y + HANG * height / 3.0).contains(&at.y);
            let is_seen = |share: f64| {
                is_in_sight([rung(at.y), at].map(|end| end + DVec3::Y * share * self.agent.headroom()), faces)
            };
            if is_in_reach && is_seen(0.9) {
                let is_a_speck = mesh.islands.areas[mesh.island_of(poly)] < height * height / 2.0;
                landings.push(Landing { at, is_a_speck, is_behind_a_rail: !is_seen(0.4) });
            }
        }
        landings
    }

    /// The best landing at each end, and one on each open floor between them.
    fn chosen(&self, mut near: Vec<Landing>, [foot, top]: [DVec3; 2]) -> Vec<DVec3> {
        let best = |end: DVec3, fits: &dyn Fn(f64) -> bool| {
            let fitting = near.iter().filter(|landing| fits(landing.at.y));
            fitting.min_by_key(|it| (it.is_a_speck, it.at.distance(end).to_bits())).map(|it| it.at)
        };
        let middle = foot.y.midpoint(top.y);
        let Some(lowest) = best(foot, &|y| y < middle) else { return Vec::new() };
        let Some(highest) = best(top, &|y| y > lowest.y + self.agent.max_climb && y > foot.y.midpoint(middle)) else {
            return vec![lowest];
        };
        let mut landings = vec![lowest, highest];
        near.retain(|it| !it.is_a_speck && !it.is_behind_a_rail && (lowest.y..highest.y).contains(&it.at.y));
        near.sort_by_key(|it| it.at.xz().distance(foot.midpoint(top).xz()).to_bits());
        for Landing { at, .. } in near {
            if landings.iter().all(|known| (known.y - at.y).abs() >= self.agent.height) {
                landings.push(at);
            }
        }
        landings.sort_by(|a, b| a.y.total_cmp(&b.y));
        landings
    }
}

/// A ladder may be sunk into its wall, so only the front of a face hides what is behind it.
fn is_in_sight([from, to]: [DVec3; 2], faces: &Faces) -> bool {
    let ray = Ray::between(from - (to - from) * 1e-3, to);
    !faces.any_within(Volume::of([ray.origin, to]), |face| {
        let is_a_ladder = faces.marking(face.id).and_then(Marking::ladder).is_some();
        !is_a_ladder && normal(face.corners).dot(to - from) < 0.0 && ray.meets(face.corners).is_some()
    })
}

/// Points along the faces' edges, in groups that are about `joint` or more apart.
fn clusters(faces: impl Iterator<Item = Triangle>, joint: f64) -> Vec<Vec<DVec3>> {
    let mut cells: FxHashMap<I64Vec3, u32> = FxHashMap::default();
    let mut points: Vec<(u32, DVec3)> = Vec::new();
    let mut pairs: Vec<[u32; 2]> = Vec::new();
    for face in faces {
        let first = points.len();
        for [from, to] in cycle(&face) {
            let count = (from.distance(to) / joint).ceil().clamp(1.0, MOST_POINTS);
            for point in (0..count as u32).map(|step| from.lerp(to, f64::from(step) / count)) {
                let next = cells.len() as u32;
                points.push((*cells.entry((point / joint).floor().as_i64vec3()).or_insert(next), point));
            }
        }
        pairs.extend(points[first..].windows(2).map(|pair| [pair[0].0, pair[1].0]));
    }
    for (&cell, &number) in &cells {
        let around = (0..27).map(|step| cell + I64Vec3::new(step % 3, step / 3 % 3, step / 9) - 1);
        pairs.extend(around.filter_map(|other| Some([number, *cells.get(&other)?])));
    }
    let mut joined = UnionFind::new(cells.len());
    pairs.into_iter().for_each(|[a, b]| joined.unite(a, b));
    let mut groups: BTreeMap<u32, Vec<DVec3>> = BTreeMap::new();
    points.into_iter().for_each(|(cell, point)| groups.entry(joined.find(cell)).or_default().push(point));
    groups.into_values().collect()
}

/// The middle of a ladder's foot, and of its top.
fn ends(points: &[DVec3], joint: f64) -> [DVec3; 2] {
    let whole = Volume::of(points.iter().copied());
    [whole.min.y, whole.max.y].map(|y| {
        let near = points.iter().copied().filter(|point| (point.y - y).abs() <= joint);
        Volume::of(near).center().with_y(y)
    })
}
