//! Booleans on edges that nearly all cross each other: in a heap of shapes, or under a radius far larger than they are.
//!
//! One boolean would find every crossing, which is quadratic. Uniting near neighbours first, then those unions, and so
//! on, buries most edges before they can meet.

use glam::{DVec2, IVec2};
use rustc_hash::FxHashSet;

use super::offset::Offset;
use crate::geometry::boolean::{self, Contour};
use crate::geometry::{Bounds, cycle};

/// A boolean tests each pair of edges whose bounds meet. Past this many for each edge, uniting in stages is quicker.
const MOST_NEIGHBORS: usize = 40;
const EDGES_IN_A_STROKE: usize = 12;
const LEAVES_IN_A_UNION: usize = 4;

/// The ground that one obstacle or one stretch of wall takes, as contours that wind once round it.
type Margin = Vec<Contour>;

/// Tests each edge against one random other. The total of hits estimates how many neighbours one edge has.
pub fn is_crowded(contours: &[Contour]) -> bool {
    let boxes: Vec<[IVec2; 2]> =
        contours.iter().flat_map(|contour| cycle(contour)).map(|[a, b]| [a.min(b), a.max(b)]).collect();
    let mut random = fastrand::Rng::with_seed(0);
    let meets_another = |[min, max]: &&[IVec2; 2]| {
        let [other_min, other_max] = boxes[random.u32(..boxes.len() as u32) as usize];
        min.cmple(other_max).all() && other_min.cmple(*max).all()
    };
    boxes.iter().filter(meets_another).count() > MOST_NEIGHBORS
}

/// The union of the obstacles, each a list of contours, and of all ground within the radius of them or of a floor's edge.
/// It is right only within `frame`.
pub fn unusable(floors: &[Contour], obstacles: Vec<Vec<Contour>>, offset: &Offset, frame: [IVec2; 2]) -> Vec<Contour> {
    let taken = Taken::near(floors.iter().chain(obstacles.iter().flatten()).flatten().copied(), offset.radius, frame);
    let mut margins: Vec<Margin> = floors.iter().flat_map(|contour| strokes(&unrolled(contour), offset)).collect();
    for contours in obstacles {
        match contours.as_slice() {
            [only] if only.len() <= 6 * EDGES_IN_A_STROKE => margins.push(vec![offset.rightward(only)]),
            _ => {
                margins.extend(contours.iter().flat_map(|contour| strokes(&unrolled(contour), offset)));
                margins.push(contours);
            }
        }
    }
    let count = margins.len();
    margins.retain(|margin| !taken.hides(margin));
    margins.extend((margins.len() < count).then(|| taken.contours()));
    union(margins)
}

/// The cells of a coarse grid that are wholly within the radius of some vertex. In noise, as in a raw scan, that is
/// nearly all of them, and the margins there need not be united.
struct Taken {
    side: i32,
    cells: FxHashSet<IVec2>,
    /// The first and the last cell that matter.
    frame: [IVec2; 2],
}

impl Taken {
    fn near(vertices: impl Iterator<Item = IVec2>, radius: f64, frame: [IVec2; 2]) -> Self {
        // No point of the nine cells round a vertex is as much as three sides from it.
        let side = ((radius / 3.0) as i32).max(1);
        let cell = |point: IVec2| point.div_euclid(IVec2::splat(side));
        let (middles, [first, last]): (FxHashSet<IVec2>, _) =
            (vertices.filter(|_| side > 1).map(cell).collect(), frame.map(cell));
        let cells = middles.iter().flat_map(|&middle| (0..9).map(move |it| middle + IVec2::new(it % 3, it / 3) - 1));
        Self { side, cells: cells.filter(|cell| cell.clamp(first, last) == *cell).collect(), frame: [first, last] }
    }

    fn hides(&self, margin: &Margin) -> bool {
        let cells = margin.iter().flatten().map(|point| point.div_euclid(IVec2::splat(self.side)));
        let [min, max] = cells.fold([IVec2::MAX, IVec2::MIN], |[min, max], cell| [min.min(cell), max.max(cell)]);
        let [min, max] = [min.max(self.frame[0]), max.min(self.frame[1])];
        (min.y..=max.y).all(|y| (min.x..=max.x).all(|x| self.cells.contains(&IVec2::new(x, y))))
    }

    /// A rectangle for each run of cells.
    fn contours(&self) -> Margin {
        let mut cells: Vec<IVec2> = self.cells.iter().copied().collect();
        cells.sort_unstable_by_key(|cell| (cell.y, cell.x));
        let rectangle = |run: &[IVec2]| {
            let [min, max] = [run[0], run[run.len() - 1] + 1].map(|corner| corner * self.side);
            vec![min, max.with_y(min.y), max, min.with_y(max.y)]
        };
        cells.chunk_by(|a, b| a + IVec2::X == *b).map(rectangle).collect()
    }
}

pub fn union(margins: Vec<Margin>) -> Vec<Contour> {
    let middle = |margin: &Margin| Bounds::of(margin.iter().flatten().map(|point| point.as_dvec2())).center();
    let margins = margins.into_iter().filter(|margin| !margin.is_empty());
    unite(&mut margins.map(|margin| (middle(&margin), margin)).collect::<Vec<_>>())
}

/// The union of all ground within the radius of some lines, on both their sides.
pub fn around_lines(lines: impl Iterator<Item = Contour>, offset: &Offset) -> Vec<Contour> {
    union(lines.flat_map(|line| strokes(&line, offset)).collect())
}

/// A ring as a line that ends where it began.
pub fn unrolled(contour: &Contour) -> Contour {
    contour.iter().chain(contour.first()).copied().collect()
}

/// Short runs of a line, each thickened on both sides and rounded at its ends, so that they overlap amply.
fn strokes(line: &Contour, offset: &Offset) -> Vec<Margin> {
    let stroke = |first: usize| {
        let last = (first + EDGES_IN_A_STROKE).min(line.len() - 1);
        let there_and_back: Contour = (first..=last).chain((first + 1..last).rev()).map(|index| line[index]).collect();
        vec![offset.rightward(&there_and_back)]
    };
    (0..line.len().saturating_sub(1)).step_by(EDGES_IN_A_STROKE).map(stroke).collect()
}

fn unite(margins: &mut [(DVec2, Margin)]) -> Vec<Contour> {
    let contours: Vec<Contour> = if margins.len() <= LEAVES_IN_A_UNION {
        margins.iter_mut().flat_map(|(_, margin)| std::mem::take(margin)).collect()
    } else {
        let axis = Bounds::of(margins.iter().map(|margin| margin.0)).size().max_position();
        margins.sort_by(|a, b| a.0[axis].total_cmp(&b.0[axis]));
        let (low, high) = margins.split_at_mut(margins.len() / 2);
        [unite(low), unite(high)].concat()
    };
    boolean::positive(&contours, None).into_iter().flatten().collect()
}
