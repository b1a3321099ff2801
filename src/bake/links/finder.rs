//! Trying the ledges of one tile, and keeping no more links than a path needs.

use glam::{DVec2, DVec3, I64Vec2, Vec3Swizzles};
use rustc_hash::FxHashMap;

use super::crossing::{Crossing, Verdict};
use super::ledge_probe::LedgeProbe;
use super::ledges::{Aim, Ledge, Target};
use super::{GRAZE, GeneratedLink, LinkGenerator};
use crate::bake::heightfield::faces::Faces;
use crate::geometry::space::Volume;
use crate::geometry::{Interval, Linear};
use crate::mesh::Spot;
use crate::scene::Traversal;

/// How a way from a corner is turned to get round something, in radians.
const TURNS: [f64; 8] = [0.08, -0.08, 0.18, -0.18, 0.3, -0.3, 0.45, -0.45];

pub struct Finder<'a> {
    search: LinkGenerator<'a>,
    origin: DVec2,
    faces: &'a Faces,
    pub links: Vec<GeneratedLink>,
    known: Known,
}

/// Each link from its edge to its landing, and a two-way one back too, by the cell in which that begins.
#[derive(Default)]
struct Known(FxHashMap<I64Vec2, Vec<(Traversal, [Spot; 2])>>);

impl<'a> Finder<'a> {
    /// The faces are measured from `origin`.
    pub fn new(search: LinkGenerator<'a>, faces: &'a Faces, origin: DVec2) -> Self {
        Self { search, origin, faces, links: Vec::new(), known: Known::default() }
    }

    /// Adds the links that leave a ledge.
    pub fn leave(&mut self, ledge: &Ledge, traversals: &[Traversal]) {
        let search = self.search;
        let probe = LedgeProbe::new(&ledge.edge, self.faces, self.origin);
        let first_step = lane(&search, ledge, traversals, search.half_width(), 2.0 * (search.half_width() + GRAZE));
        for stretch in probe.free(ledge.edge.whole(), first_step, 0, search.half_width()) {
            for (along, target) in tries(&search, ledge, stretch) {
                let start = search.mesh.closest_in(ledge.poly, ledge.edge.at(along).xz());
                let crossed = target.crossed_at(along);
                let crossing = Crossing {
                    search: &search,
                    probe: &probe,
                    edge: &ledge.edge,
                    along,
                    start,
                    target: target.poly,
                    crossed,
                    is_entered_from_the_mesh: target.is_entered_from_the_mesh(along),
                };
                self.cross(&crossing, traversals);
            }
        }
    }

    /// Adds the links from a corner to one polygon. If something only grazes the straight way, it looks to each side.
    pub fn leave_corner(&mut self, aim: &Aim, traversals: &[Traversal]) {
        let search = self.search;
        let Some(straight) = search.ledge_for(aim, 0.0, traversals) else { return };
        let target = &straight.targets[0];
        if target.is_entered_from_the_mesh(straight.edge.length / 2.0) && aim.way.length() > 2.0 * search.margin() {
            return;
        }
        let start = search.mesh.spot(straight.poly, straight.edge.start);
        let landing = search.mesh.spot(target.poly, start.at + aim.way);
        let is_at_its_height = |traversal: Traversal| {
            let Interval { from, to } = search.falls(traversal);
            (from..=to).contains(&(start.height - landing.height))
        };
        if !traversals.iter().any(|&it| is_at_its_height(it) && self.is_new(it, [start, landing])) {
            return;
        }
        let probe = LedgeProbe::new(&straight.edge, self.faces, self.origin);
        let is_clear =
            |half_width: f64| probe.is_clear(lane(&search, &straight, traversals, half_width, aim.way.length()));
        if !is_clear(0.0) {
            return;
        }
        if !is_clear(search.half_width()) {
            let turned = TURNS.into_iter().filter_map(|turn| search.ledge_for(aim, turn, traversals));
            turned.for_each(|ledge| self.leave(&ledge, traversals));
        } else if !aim.is_faced_by_an_edge {
            self.leave(&straight, traversals);
        }
    }

    fn is_new(&self, traversal: Traversal, [start, landing]: [Spot; 2]) -> bool {
        let search = &self.search;
        !self.known.has_one_like(search, traversal, [start, landing])
            && !search.is_walk(start, landing, search.spacing() / 4.0)
    }

    fn cross(&mut self, crossing: &Crossing, traversals: &[Traversal]) {
        let Crossing { search, start, .. } = *crossing;
        let mut drop_was: Option<Verdict> = None;
        for &traversal in traversals {
            let is_new = |landing: Spot| self.is_new(traversal, [start, landing]);
            // A mantle is a drop that is taken backward, so what was found for that mostly holds.
            let verdict = match drop_was.take().filter(|_| traversal == Traversal::Mantle) {
                Some(Verdict::Shut) if search.limit(traversal) <= search.limit(Traversal::Drop) => Verdict::Shut,
                Some(Verdict::Open(landing, [fall, _, width, _]))
                    if fall <= search.limit(traversal) && is_new(landing) =>
                {
                    Verdict::Open(landing, [0.0, fall, width, 0.0])
                }
                _ => crossing.judge(traversal, is_new),
            };
            drop_was = Some(verdict);
            let Verdict::Open(landing, needs) = verdict else { continue };
            self.known.add(search, traversal, [start, landing]);
            let ends = if traversal == Traversal::Mantle { [landing, start] } else { [start, landing] };
            self.links.push(GeneratedLink { traversal, ends: ends.map(|end| end.position()), needs });
        }
    }
}

/// The places along a stretch to try, each with a target. The later, closer tries only add a link where
/// something is in the way of the first.
fn tries<'a>(search: &LinkGenerator, ledge: &'a Ledge, stretch: Interval) -> Vec<(f64, &'a Target)> {
    let length = stretch.to - stretch.from;
    let evenly = |step: f64| {
        let count = (length / step).ceil();
        let places = Linear { start: stretch.from, rate: length / count };
        (0..count as usize).map(move |place| places.at(place as f64 + 0.5))
    };
    let fine = search.agent.radius.max(search.spacing() / 6.0);
    let mut tries = Vec::new();
    for along in evenly(search.spacing()).chain(evenly(fine)).filter(|_| length > fine) {
        let ahead = ledge.targets.iter().filter(|target| (target.volume.min.x..target.volume.max.x).contains(&along));
        tries.extend(ahead.map(|target| (along, target)));
    }
    tries.extend(ledge.targets.iter().filter_map(|target| Some((target.nearest_along(stretch)?, target))));
    tries
}

/// The space before a ledge that a body takes, whichever way it goes. Most edges are at the foot of a wall, and a look at
/// this shows that.
fn lane(search: &LinkGenerator, ledge: &Ledge, traversals: &[Traversal], half_width: f64, length: f64) -> Volume {
    let tolerances = &search.heightfield.input.tolerances;
    let heights = Interval::of(ledge.edge.whole().ends().map(|along| ledge.edge.height.at(along)));
    let [feet, head] = match traversals {
        [Traversal::Vault] => [search.limit(Traversal::Vault), tolerances.knee + tolerances.height],
        _ => [tolerances.climb + tolerances.knee, tolerances.height],
    };
    Volume {
        min: DVec3::new(-half_width, heights.to + feet, 0.0),
        max: DVec3::new(ledge.edge.length + half_width, heights.from + head, length),
    }
}

impl Known {
    fn cell(search: &LinkGenerator, at: DVec2) -> I64Vec2 {
        (at / (2.0 * search.spacing())).floor().as_i64vec2()
    }

    fn has_one_like(&self, search: &LinkGenerator, traversal: Traversal, ends: [Spot; 2]) -> bool {
        let first = Self::cell(search, ends[0].at - search.spacing());
        let steps = [[0, 0], [1, 0], [0, 1], [1, 1]];
        let cells = steps.into_iter().filter_map(|step| self.0.get(&(first + I64Vec2::from(step))));
        cells.flatten().any(|&(other, theirs)| other == traversal && search.are_alike(ends, theirs))
    }

    fn add(&mut self, search: &LinkGenerator, traversal: Traversal, [start, landing]: [Spot; 2]) {
        let back = traversal.is_two_way().then_some([landing, start]);
        for way in back.into_iter().chain([[start, landing]]) {
            self.0.entry(Self::cell(search, way[0].at)).or_default().push((traversal, way));
        }
    }
}
