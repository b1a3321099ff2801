//! The ground that is in or under parts which are marked as volumes, such as door leaves and water.
//!
//! An area reaches down to the bed, however deep, but not through a floor. A drawn area counts before any volume.

use std::cell::LazyCell;
use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::area_clip;
use crate::bake::heightfield::TileInput;
use crate::bake::heightfield::detail::Heights;
use crate::bake::heightfield::faces::Faces;
use crate::bake::heightfield::ground::Fragment;
use crate::bake::heightfield::input::LevelInput;
use crate::bake::heightfield::tolerances::{LEAST_RADIUS, Tolerances};
use crate::bake::offset::Offset;
use crate::geometry::boolean::{self, Contour, Outline};
use crate::geometry::convex::{Convex, SLIVER, clip, inner_point, keeps_out, sides, within};
use crate::geometry::space::{Ray, Triangle, Volume, normal, raised};
use crate::geometry::{Bounds, Interval, contains, cycle, lattice};
use crate::mesh::KindId;
use crate::scene::{FaceArea, Model};

/// A leaf that is one upright face is given this thickness to each side, in heights of the agent.
const LEAF: f64 = 1.0 / 180.0;

/// A point of the ground, and a face of a volume that is over it.
struct Sample<'a> {
    at: DVec3,
    model: &'a Model,
    face: Triangle,
}

/// For each area that volumes make, its ground in a layer. Later ones lie over earlier ones.
pub fn ground_in(level: &Arc<LevelInput>, heights: Heights, tile: TileInput) -> Vec<(KindId, Vec<Outline>)> {
    let space = Volume::over(
        heights.raw.bounds.moved(tile.origin),
        [heights.raw.heights[0] - level.tolerances.slack, f64::MAX],
    );
    let near: Vec<&Model> =
        level.volumes.iter().map(Arc::as_ref).filter(|model| model.volume.overlaps(space)).collect();
    let mut areas = FaceArea::distinct(near.iter().flat_map(|model| model.areas()));
    areas.sort_by_key(|area| level.volume_names.iter().rposition(|name| **name == *area.name));
    let faces = LazyCell::new(|| Faces::gather(level, tile.window, tile.origin, tile.rings));
    let mut grounds = Vec::new();
    for area in areas {
        let (mut outlines, samples) = below(&area, &near, heights, tile.origin, &level.tolerances);
        // Water fills all that it is joined to, under a wreck too, but not the storey below its bed.
        outlines.retain(|outline| {
            let bounds = Bounds::of(outline[0].iter().map(|&corner| lattice::unsnap(corner.into())));
            let mut own =
                samples.iter().filter(|sample| bounds.contains(sample.at.xz()) && holds(outline, sample.at.xz()));
            own.any(|sample| sample.is_reached(tile.origin, &faces))
        });
        if !outlines.is_empty() {
            grounds.push((level.kind_of(&area), closed(outlines.concat(), tile.radius)));
        }
    }
    grounds
}

/// All of a layer that has a face of the area's volumes over it, however far, and a sample of each piece.
fn below<'a>(
    area: &FaceArea,
    models: &[&'a Model],
    heights: Heights,
    origin: DVec2,
    tolerances: &Tolerances,
) -> (Vec<Outline>, Vec<Sample<'a>>) {
    let mut samples = Vec::new();
    let thickness = (LEAF * tolerances.height).max(LEAST_RADIUS);
    let outlines = area_clip::outlines_of(heights, |Fragment { plane, bounds, .. }, ring| {
        let lowest = ring.iter().map(|&corner| plane.at(corner)).fold(f64::MAX, f64::min) - tolerances.slack;
        let space = Volume::over(bounds.grown(thickness).moved(origin), [lowest, f64::MAX]);
        let mut parts: Vec<Convex> = Vec::new();
        for &model in models {
            model.within(space, |index, face| {
                if model.label_of(index).and_then(|label| label.marking.as_ref()?.area()) != Some(area) {
                    return;
                }
                let local = face.map(|corner| corner - raised(origin, 0.0));
                let over = clip(&local, |corner| corner.y - plane.at(corner.xz()) + tolerances.slack);
                let thickness = if model.is_of_a_solid(index) { 0.0 } else { thickness };
                let Some(sides) = footprint(&over, thickness).map(|plan| sides(&plan)) else { return };
                if !keeps_out(&sides, ring, SLIVER) {
                    let part = within(ring, &sides);
                    let place = (part.len() > 2).then(|| inner_point(&part));
                    samples.extend(place.map(|place| Sample { at: raised(place, plane.at(place)), model, face }));
                    parts.push(part);
                }
            });
        }
        if parts.iter().any(|part| **part == *ring) { vec![Convex::from_slice(ring)] } else { parts }
    });
    (outlines, samples)
}

/// A flat piece of a face as it is seen from above, counter-clockwise. One that is about upright gets a `thickness` to
/// each side, and is `None` if that is 0.
fn footprint(piece: &[DVec3], thickness: f64) -> Option<Convex> {
    let mut plan: Convex = piece.iter().map(|corner| corner.xz()).collect();
    plan.dedup_by(|a, b| a.distance(*b) < SLIVER);
    if plan.len() > 1 && plan[0].distance(plan[plan.len() - 1]) < SLIVER {
        plan.pop();
    }
    let [a, b] = cycle(&plan).max_by(|[a, b], [c, d]| a.distance(*b).total_cmp(&c.distance(*d)))?;
    let heading = (b - a).try_normalize()?;
    let depth = plan.iter().map(|&corner| heading.perp_dot(corner - a)).max_by(|a, b| a.abs().total_cmp(&b.abs()))?;
    if depth.abs() > thickness.max(SLIVER) {
        if depth < 0.0 {
            plan.reverse();
        }
        return Some(plan);
    }
    let reach = Interval::of(plan.iter().map(|&corner| heading.dot(corner - a)));
    let [first, last] = reach.ends().map(|along| a + heading * along);
    let side = heading.perp() * thickness;
    (thickness > 0.0).then(|| Convex::from_slice(&[first - side, last - side, last + side, first + side]))
}

impl Sample<'_> {
    /// Whether it is inside the volume, or has none of the level between it and the volume.
    fn is_reached(&self, origin: DVec2, faces: &Faces) -> bool {
        let Tolerances { height, climb, slack, .. } = *faces.tolerances();
        let feet = self.at + raised(origin, slack);
        let first = |end: f64| self.model.first_hit(Ray::between(feet, feet.with_y(end)), |_| true);
        let is_inside =
            first(self.model.volume.min.y - 1.0).is_some_and(|hit| hit.is_of_a_solid && normal(hit.triangle).y < 0.0);
        let underside = first(self.model.volume.max.y + 1.0).map_or(Volume::of(self.face).min.y, |hit| hit.at.y);
        // A door leaf is often sunk a little into its floor.
        let between = feet.y + height / 2.0..underside + climb;
        is_inside
            || underside < feet.y + height / 2.0
            || faces.column(self.at.xz()).iter().all(|(at, _)| !between.contains(at))
    }
}

fn holds(outline: &Outline, place: DVec2) -> bool {
    let edges = outline.iter().flat_map(|contour| cycle(contour));
    contains(edges.map(|edge| edge.map(|end| lattice::unsnap(end.into()))), place)
}

/// A region with its slits filled. No agent passes between two leaves or bars that are closer than it is wide.
fn closed(mut region: Vec<Contour>, radius: f64) -> Vec<Outline> {
    let radius = (radius.max(LEAST_RADIUS) * lattice::STEPS).ceil();
    let grown = Offset::new(radius).grown(&region).concat();
    // Taking back a little more leaves no noise along the region's own sides.
    region.extend(Offset::fine(radius + f64::from(4 * lattice::ROUNDING)).shrunk(&grown).concat());
    boolean::positive(&region, None)
}
