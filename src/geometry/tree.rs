//! Finding things in three dimensions by place.

use std::ops::Range;

use glam::{DVec3, Vec3, Vec3A, Vec4};

use super::convex::{greater, lesser};
use super::space::{Ray, Triangle, Volume, normal};

/// The children of a node: as many as one SIMD register holds.
const BRANCH: usize = 4;
/// Sorting fewer items than this is quicker than waking another thread.
const ITEMS_FOR_A_THREAD: usize = 2048;

/// The least corner of a box and then its greatest, measured from the tree's origin.
type Sides = [f32; 6];

/// The boxes of a node's children, a side at a time, so that all are tested at once.
type Node = [Vec4; 6];

/// A bounding volume hierarchy over a list of items, which are named by their position in it.
#[derive(Debug)]
pub struct VolumeTree {
    order: Vec<u32>,
    /// The leaves' level comes first. Node `i` has the children from `BRANCH * i` on, in the level below or in `order`.
    levels: Vec<Vec<Node>>,
    /// A point among the items, which keeps the boxes tight in a level that lies far away.
    origin: DVec3,
}

impl VolumeTree {
    pub fn new(count: usize, volume: impl Fn(usize) -> Volume) -> Self {
        let near = (0..count).map(|item| volume(item).center()).find(|middle| middle.is_finite());
        let origin = near.unwrap_or(DVec3::ZERO).with_y(0.0);
        let boxes: Vec<Sides> = (0..count).map(|item| rounded(volume(item), origin)).collect();
        let mut keys: Vec<u64> = (0..count as u64).collect();
        arrange(&mut keys, &boxes);
        let order: Vec<u32> = keys.into_iter().map(|key| key as u32).collect();
        let leaf = |items: &[u32]| node(items.iter().map(|&item| boxes[item as usize]));
        let mut levels: Vec<Vec<Node>> = vec![order.chunks(BRANCH).map(leaf).collect()];
        while let Some(below) = levels.last().filter(|level| level.len() > 1) {
            let whole = |node: &Node| {
                std::array::from_fn(|side| if side < 3 { node[side].min_element() } else { node[side].max_element() })
            };
            levels.push(below.chunks(BRANCH).map(|nodes| node(nodes.iter().map(whole))).collect());
        }
        Self { order, levels, origin }
    }

    /// Visits every item whose box meets `volume`, and some that miss it by a rounding.
    #[inline]
    pub fn within(&self, volume: Volume, mut visit: impl FnMut(usize)) {
        self.any_within(volume, |item| {
            visit(item);
            false
        });
    }

    /// The same, until an item is found.
    #[inline]
    pub fn any_within(&self, volume: Volume, is_found: impl FnMut(usize) -> bool) -> bool {
        let sides = rounded(volume, self.origin).map(Vec4::splat);
        let meets = |node: &Node| {
            let along = |axis: usize| node[axis].cmple(sides[axis + 3]) & sides[axis].cmple(node[axis + 3]);
            (along(0) & along(1) & along(2)).bitmask()
        };
        self.descend(meets, is_found)
    }

    /// Visits every item whose box `ray` meets, and some that it only passes.
    pub fn along(&self, ray: Ray, mut visit: impl FnMut(usize)) {
        let meets = |node: &Node, child: usize| {
            let [min, max] = [0, 3].map(|first| Vec3::from([0, 1, 2].map(|axis| node[first + axis][child])).as_dvec3());
            let pad = min.abs().max(max.abs()) * f64::from(f32::EPSILON) + 1e-6;
            min.x <= max.x
                && ray.within(Volume { min: self.origin + min - pad, max: self.origin + max + pad }).is_some()
        };
        let children = |node: &Node| (0..BRANCH).map(|child| u32::from(meets(node, child)) << child).sum();
        self.descend(children, |item| {
            visit(item);
            false
        });
    }

    /// `meets` gives a bit for each child of a node that is to be entered.
    #[inline]
    fn descend(&self, meets: impl Fn(&Node) -> u32, mut is_found: impl FnMut(usize) -> bool) -> bool {
        let top = self.levels.len() - 1;
        let Some(root) = self.levels[top].first() else { return false };
        // The bits of the children that are still to be entered: four for each level on the way down to `node`.
        let (mut level, mut node, mut waiting) = (top, 0, u64::from(meets(root)));
        while waiting != 0 {
            if waiting & 0xf == 0 {
                (level, node, waiting) = (level + 1, node / BRANCH, waiting >> BRANCH);
                continue;
            }
            let child = node * BRANCH + waiting.trailing_zeros() as usize;
            waiting &= waiting - 1;
            if level > 0 {
                (level, node) = (level - 1, child);
                waiting = waiting << BRANCH | u64::from(meets(&self.levels[level][node]));
            } else if is_found(self.order[child] as usize) {
                return true;
            }
        }
        false
    }
}

/// A tree of triangles. Those that follow each other in a file are mostly neighbours, so each leaf is a run of them,
/// and the tree is several times quicker to build.
#[derive(Debug)]
pub struct TriangleTree {
    runs: Vec<TriangleRun>,
    tree: VolumeTree,
}

/// Triangles that follow each other, and lie close together.
#[derive(Clone, Copy, Debug)]
pub struct TriangleRun {
    pub volume: Volume,
    /// The area in plan of those that face up, and of those that face down.
    pub areas: [f32; 2],
    first: u32,
    count: u32,
}

impl TriangleRun {
    #[inline]
    pub fn indices(&self) -> Range<usize> {
        self.first as usize..(self.first + self.count) as usize
    }
}

impl TriangleTree {
    const LONGEST_RUN: u32 = 32;
    /// How many times as large as its largest triangle a run may be.
    const LOOSEST: f64 = 4.0;
    /// A run may always be this share of the size of all the triangles.
    const SMALL_SHARE: f64 = 1.0 / 512.0;

    /// `whole` holds all the triangles.
    pub fn new(triangles: impl Iterator<Item = Triangle>, whole: Volume) -> Self {
        let small = whole.size().element_sum() * Self::SMALL_SHARE;
        let mut runs = Vec::new();
        let mut run = TriangleRun { volume: Volume::EMPTY, areas: [0.0; 2], first: 0, count: 0 };
        let mut largest = 0.0;
        for triangle in triangles {
            let own = Volume::of_triangle(triangle);
            let size = (own.max - own.min).element_sum();
            let joined = run.volume.union(own);
            // A small run ends where it would stop being small, so that a bake may take it as one.
            let is_small = run.count > 2 && (run.volume.max - run.volume.min).element_sum() <= small;
            let room = match is_small || run.count >= Self::LONGEST_RUN / 3 {
                true => small,
                false => greater(small, Self::LOOSEST * lesser(largest, 2.0 * size)),
            };
            if run.count == 0 || run.count < Self::LONGEST_RUN && (joined.max - joined.min).element_sum() <= room {
                run.volume = joined;
                largest = greater(largest, size);
            } else {
                runs.push(run);
                run = TriangleRun { volume: own, areas: [0.0; 2], first: run.first + run.count, count: 0 };
                largest = size;
            }
            let area = normal(triangle).y / 2.0;
            run.areas[0] += greater(area, 0.0) as f32;
            run.areas[1] += greater(-area, 0.0) as f32;
            run.count += 1;
        }
        runs.extend(Some(run).filter(|run| run.count > 0));
        Self { tree: VolumeTree::new(runs.len(), |run| runs[run].volume), runs }
    }

    /// Tries every triangle whose box meets `volume`, and some others near it, until one is found.
    #[inline]
    pub fn any_within(&self, volume: Volume, mut is_found: impl FnMut(usize) -> bool) -> bool {
        self.tree.any_within(volume, |run| self.runs[run].indices().any(&mut is_found))
    }

    /// The runs whose boxes meet `volume`, in order.
    pub fn runs_within(&self, volume: Volume) -> impl Iterator<Item = &TriangleRun> {
        let mut is_met = vec![0_u64; self.runs.len().div_ceil(64)];
        self.tree.within(volume, |run| is_met[run / 64] |= 1 << (run % 64));
        let chunks = self.runs.chunks(64).zip(is_met).filter(|&(_, bits)| bits != 0);
        chunks.flat_map(|(runs, bits)| runs.iter().zip(0..).filter(move |(_, bit)| bits >> bit & 1 == 1).map(|it| it.0))
    }

    /// Visits every triangle that `ray` meets, and some others near it.
    pub fn along(&self, ray: Ray, mut visit: impl FnMut(usize)) {
        self.tree.along(ray, |run| self.runs[run].indices().for_each(&mut visit));
    }
}

/// Splits the items recursively by the side of their boxes that varies most. Using sides, and not centres, also
/// separates a few vast boxes from many small ones. The low half of a key is its item.
fn arrange(keys: &mut [u64], boxes: &[Sides]) {
    if keys.len() <= BRANCH {
        return;
    }
    let mut least = [Vec3A::MAX; 2];
    let mut most = [Vec3A::MIN; 2];
    for &key in keys.iter().step_by(keys.len().div_ceil(12)) {
        let sides = &boxes[key as u32 as usize];
        for (end, corner) in [Vec3A::from_slice(&sides[..3]), Vec3A::from_slice(&sides[3..])].into_iter().enumerate() {
            least[end] = least[end].min(corner);
            most[end] = most[end].max(corner);
        }
    }
    let spreads = [most[0] - least[0], most[1] - least[1]];
    let end = usize::from(spreads[1].max_element() > spreads[0].max_element());
    let side = 3 * end + spreads[end].max_position();
    for key in keys.iter_mut() {
        let item = *key as u32;
        *key = u64::from(in_order(boxes[item as usize][side])) << 32 | u64::from(item);
    }
    if keys.len() <= BRANCH * BRANCH {
        return keys.sort_unstable();
    }
    // Every part but the last fills its nodes.
    let middle = keys.len().next_power_of_two() / 2;
    keys.select_nth_unstable(middle);
    let (low, high) = keys.split_at_mut(middle);
    if high.len() < ITEMS_FOR_A_THREAD {
        arrange(low, boxes);
        arrange(high, boxes);
    } else {
        rayon::join(|| arrange(low, boxes), || arrange(high, boxes));
    }
}

/// A whole number that sorts as `value` does.
#[inline]
pub fn in_order(value: f32) -> u32 {
    value.to_bits() ^ if value.is_sign_negative() { u32::MAX } else { 1 << 31 }
}

/// A child that is missing has a box that no other meets.
fn node(children: impl Iterator<Item = Sides>) -> Node {
    let mut node: Node = std::array::from_fn(|side| if side < 3 { Vec4::INFINITY } else { Vec4::NEG_INFINITY });
    for (child, sides) in children.enumerate() {
        (0..6).for_each(|side| node[side][child] = sides[side]);
    }
    node
}

/// Rounding keeps the order of numbers, so boxes that met still do.
#[inline]
fn rounded(volume: Volume, origin: DVec3) -> Sides {
    let [min, max] = [volume.min, volume.max].map(|corner| (corner - origin).as_vec3().min(Vec3::MAX).max(Vec3::MIN));
    [min.x, min.y, min.z, max.x, max.y, max.z]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_finds_what_a_look_at_every_box_finds() {
        for count in [0, 1, 4, 5, 17, 64, 65, 700, 5000] {
            let mut random = fastrand::Rng::with_seed(count as u64);
            let mut volume = |_| {
                let [corner, size] = [40, 4].map(|most| DVec3::from([(); 3].map(|()| random.u8(..most).into())));
                Volume { min: corner + 3e5, max: corner + size + 3e5 }
            };
            let volumes: Vec<Volume> = (0..count).map(&mut volume).collect();
            let tree = VolumeTree::new(count, |item| volumes[item]);
            for query in (0..50).map(&mut volume) {
                let ray = Ray::between(query.min, query.max);
                let (mut met, mut passed) = (Vec::new(), Vec::new());
                tree.within(query, |item| met.push(item));
                tree.along(ray, |item| passed.push(item));
                met.sort_unstable();
                let meets = |it: Volume| it.min.cmple(query.max).all() && query.min.cmple(it.max).all();
                assert_eq!(met, (0..count).filter(|&item| meets(volumes[item])).collect::<Vec<_>>());
                assert!((0..count).all(|item| ray.within(volumes[item]).is_none() || passed.contains(&item)));
            }
        }
    }
}
