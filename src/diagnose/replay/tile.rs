//! The replay of a tile's bake.

use glam::{DVec3, IVec2, Vec3Swizzles};
use rustc_hash::{FxHashMap, FxHashSet};

use super::annotations::{Edge, bridges, circle_through, reflex_corners};
use super::{Frame, Phase, Recording};
use crate::bake::{BakeStep, Layer, TileJob, Verdict, record};
use crate::geometry::space::raised;
use crate::geometry::{contains, cycle};
use crate::words::{counted, place};

pub struct TileRecording {
    job: TileJob,
    layer: Option<Layer>,
    phase: Phase,
    steps: Vec<BakeStep>,
    /// The indices in `steps` of the steps that belong to this phase.
    shown: Vec<usize>,
    /// The first step after this phase.
    end: usize,
    bridges: Vec<Edge>,
}

/// The triangles so far, as a map from each directed edge to the third corner on its left.
#[derive(Default)]
struct Triangles(FxHashMap<Edge, IVec2>);

impl Triangles {
    fn add(&mut self, [a, b, c]: [IVec2; 3]) {
        self.0.extend([([a, b], c), ([b, c], a), ([c, a], b)]);
    }

    fn remove(&mut self, triangle: [IVec2; 3]) {
        cycle(&triangle).for_each(|edge| _ = self.0.remove(&edge));
    }

    fn beside(&self, [a, b]: Edge) -> impl Iterator<Item = [IVec2; 3]> {
        [[a, b], [b, a]].into_iter().filter_map(|edge| Some([edge[0], edge[1], *self.0.get(&edge)?]))
    }
}

impl TileRecording {
    pub fn new(job: &TileJob, place: DVec3, phase: Phase) -> Self {
        let height_error = |layer: &Layer| {
            let edges = layer.outlines.iter().flatten().flat_map(|ring| cycle(ring));
            let is_under = contains(edges.map(|ends| ends.map(|end| job.to_world(end))), place.xz());
            if is_under { (layer.height_at(place.xz()) - place.y).abs() } else { f64::MAX }
        };
        let layer = job.layers().into_iter().min_by(|a, b| height_error(a).total_cmp(&height_error(b)));
        let steps = if job.heightfield.is_some() && layer.is_none() { Vec::new() } else { record(job, layer.as_ref()) };
        let phase_of = |step: &BakeStep| match step {
            BakeStep::Outline(_) | BakeStep::Ear(_) | BakeStep::Mended { .. } => Phase::Ears,
            BakeStep::Flip { .. } => Phase::Flips,
            BakeStep::Diagonal { .. } => Phase::Merge,
        };
        let shown = (0..steps.len())
            .filter(|&index| phase_of(&steps[index]) == phase && !matches!(steps[index], BakeStep::Outline(_)))
            .collect();
        let end = steps.partition_point(|step| phase_of(step) as u8 <= phase as u8);
        Self { job: job.clone(), layer, phase, bridges: bridges(&steps), steps, shown, end }
    }

    fn position(&self, point: IVec2) -> DVec3 {
        let at = self.job.to_world(point);
        raised(at, self.layer.as_ref().map_or(0.0, |layer| layer.height_at(at)))
    }

    fn caption(&self, step: Option<&BakeStep>) -> String {
        let at = |point: &IVec2| place(self.job.to_world(*point));
        match (step, self.phase) {
            (None, Phase::Ears) => {
                let bridges = match self.bridges.len() {
                    0 => String::new(),
                    count => {
                        format!(" Its holes are first joined to it by {}, to make one ring.", counted(count, "bridge"))
                    }
                };
                format!(
                    "The walkable outline.{bridges} An ear is a corner under 180° whose triangle holds no other \
                    corner. Ears are cut off until nothing is left."
                )
            }
            (None, Phase::Flips) => {
                "Ears are often slivers. Two triangles swap their shared edge for the other diagonal \
                if the circle through one holds the far corner of the other, which makes both fatter."
                    .to_owned()
            }
            (None | Some(BakeStep::Outline(_)), _) => {
                "Fewer polygons are quicker to search, but each must stay convex, \
                so that any straight line inside it is safe. Each diagonal is tried in turn, the longest first."
                    .to_owned()
            }
            (Some(BakeStep::Ear([_, tip, _])), _) => {
                format!("Cut off the ear at {}: that corner is under 180°, and its triangle holds no other.", at(tip))
            }
            (Some(BakeStep::Mended { by_sweep: false, .. }), _) => {
                "Split the ears whose sides ran past a vertex, so that no T-junction is left.".to_owned()
            }
            (Some(BakeStep::Mended { .. }), _) => {
                "This outline was too large for ear clipping, or its ears failed the proof; a sweep did it.".to_owned()
            }
            (Some(BakeStep::Flip { added: [_, tip], .. }), _) => {
                format!("Flipped an edge: {} lay inside the circle through the triangle across it.", at(tip))
            }
            (Some(BakeStep::Diagonal { verdict, .. }), _) => match verdict {
                Verdict::Removed => "Removed a diagonal: the two polygons make a convex one.".to_owned(),
                Verdict::Needed(corner) => {
                    format!("Kept a diagonal: without it the corner at {} would be over 180°.", at(corner))
                }
                Verdict::Border => "Kept a diagonal: it parts two kinds of ground.".to_owned(),
            },
        }
    }
}

impl Recording for TileRecording {
    fn len(&self) -> usize {
        self.shown.len() + 1
    }

    fn frame(&self, step: usize) -> Frame {
        let last = step.checked_sub(1).map(|shown| &self.steps[self.shown[shown]]);
        let played = &self.steps[..self.shown.get(step).copied().unwrap_or(self.end)];
        let (triangles, verdicts) = play(played);
        let world = |edge: Edge| edge.map(|point| self.position(point));
        let ring = |triangle: [IVec2; 3]| triangle.map(|point| self.position(point)).to_vec();
        let mut frame = Frame { caption: self.caption(last), ..Frame::default() };

        let outlines = self.steps.iter().filter_map(|step| match step {
            BakeStep::Outline(outline) => Some(outline),
            _ => None,
        });
        frame.outline = outlines.flatten().flat_map(|contour| cycle(contour)).map(world).collect();
        for (&[a, b], &c) in &triangles.0 {
            if a.to_array() < b.to_array() && a.to_array() < c.to_array() {
                frame.done.push(ring([a, b, c]));
            }
            if [a, b] == undirected([a, b]) || !triangles.0.contains_key(&[b, a]) {
                let list: &mut Vec<[DVec3; 2]> = match verdicts.get(&undirected([a, b])) {
                    None => &mut frame.edges,
                    Some(Verdict::Removed) => continue,
                    Some(_) => &mut frame.kept,
                };
                list.push(world([a, b]));
            }
        }
        if self.phase == Phase::Ears {
            frame.bridges = self.bridges.iter().copied().map(world).collect();
            frame.dents =
                reflex_corners(&self.steps[played.len()..], &self.bridges).map(|at| self.position(at)).collect();
        }
        let (current, focus, active): (Option<Edge>, Option<IVec2>, Vec<[IVec2; 3]>) = match last {
            Some(&BakeStep::Ear([a, tip, c])) => (Some([a, c]), Some(tip), vec![[a, tip, c]]),
            Some(&BakeStep::Flip { removed, added }) => {
                frame.removed.push(world(removed));
                frame.guide = circle_through([removed[0], removed[1], added[0]].map(|point| self.position(point)));
                (Some(added), Some(added[1]), triangles.beside(added).collect())
            }
            Some(&BakeStep::Diagonal { edge, verdict }) => {
                frame.removed.extend((verdict == Verdict::Removed).then(|| world(edge)));
                let corner = if let Verdict::Needed(corner) = verdict { Some(corner) } else { None };
                ((verdict != Verdict::Removed).then_some(edge), corner, polygons_beside(edge, &triangles, &verdicts))
            }
            _ => (None, None, Vec::new()),
        };
        if step == self.shown.len() {
            let faces = frame.done.len() - verdicts.values().filter(|&&verdict| verdict == Verdict::Removed).count();
            frame.caption += &match self.phase {
                Phase::Ears => format!(" That is all: {}.", counted(faces, "triangle")),
                Phase::Flips => " No edge is left to flip, so the triangles are Delaunay.".to_owned(),
                _ => {
                    let triangles = counted(frame.done.len(), "triangle");
                    format!(" That is all: {triangles} became {}.", counted(faces, "polygon"))
                }
            };
        }
        Frame {
            current: current.map(world),
            focus: focus.map(|point| self.position(point)),
            active: active.into_iter().map(ring).collect(),
            ..frame
        }
    }
}

/// The triangles after `steps`, and the verdict on each diagonal that they have tried.
fn play(steps: &[BakeStep]) -> (Triangles, FxHashMap<Edge, Verdict>) {
    let (mut triangles, mut verdicts) = (Triangles::default(), FxHashMap::default());
    // Ears may overlap until they are mended, so they wait here until their outline is done.
    let mut ears: Vec<[IVec2; 3]> = Vec::new();
    for step in steps {
        if !matches!(step, BakeStep::Ear(_) | BakeStep::Mended { .. }) {
            ears.drain(..).for_each(|ear| triangles.add(ear));
        }
        match *step {
            BakeStep::Outline(_) => {}
            BakeStep::Ear(ear) => ears.push(ear),
            BakeStep::Mended { triangles: ref mended, .. } => ears.clone_from(mended),
            BakeStep::Flip { removed: [a, b], added: [near, far] } => {
                [[a, b, near], [b, a, far]].into_iter().for_each(|old| triangles.remove(old));
                [[far, near, a], [near, far, b]].into_iter().for_each(|new| triangles.add(new));
            }
            BakeStep::Diagonal { edge, verdict } => _ = verdicts.insert(undirected(edge), verdict),
        }
    }
    ears.into_iter().for_each(|ear| triangles.add(ear));
    (triangles, verdicts)
}

/// The triangles that make up the polygons on either side of an edge.
fn polygons_beside(edge: Edge, triangles: &Triangles, verdicts: &FxHashMap<Edge, Verdict>) -> Vec<[IVec2; 3]> {
    let mut found = Vec::new();
    let mut seen = FxHashSet::default();
    let mut pending = vec![edge, [edge[1], edge[0]]];
    while let Some([a, b]) = pending.pop() {
        if let Some(&c) = triangles.0.get(&[a, b]).filter(|_| !seen.contains(&[a, b])) {
            seen.extend(cycle(&[a, b, c]));
            found.push([a, b, c]);
            pending.extend(
                [[c, b], [a, c]].into_iter().filter(|&side| verdicts.get(&undirected(side)) == Some(&Verdict::Removed)),
            );
        }
    }
    found
}

fn undirected([a, b]: Edge) -> Edge {
    if a.to_array() < b.to_array() { [a, b] } else { [b, a] }
}
