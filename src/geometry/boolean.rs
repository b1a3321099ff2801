//! Polygon booleans and the sweep triangulator, on the lattice. The only user of i_overlay and i_triangle.
//!
//! Their float interfaces recentre the input on each call, so neighbouring tiles would disagree on their border.

use glam::{I64Vec2, IVec2};
use i_overlay::core::fill_rule::FillRule;
use i_overlay::core::overlay::{IntOverlayOptions, Overlay, ShapeType};
use i_overlay::core::overlay_rule::OverlayRule;
use i_overlay::i_float::int::point::IntPoint;
use i_overlay::string::overlay::StringOverlay;
use i_overlay::string::rule::StringRule;
use i_triangle::int::triangulatable::IntTriangulatable;

/// A closed curve within a tile.
pub type Contour = Vec<IVec2>;

/// A counter-clockwise outer contour, then its clockwise holes. Contours may touch, but never cross.
pub type Outline = Vec<Contour>;

/// The region inside `outer` by the non-zero rule, less each hole. The rings that are returned wind once round it.
pub fn fill(outer: &[I64Vec2], holes: &[Vec<I64Vec2>]) -> Vec<Vec<I64Vec2>> {
    let resolved = |ring: &[I64Vec2]| enclosed(&[ring.to_vec()], false);
    // Holes of opposite winding would cancel where they overlap, so each is filled on its own first.
    let holes: Vec<_> = holes.iter().flat_map(|hole| resolved(hole)).collect();
    if holes.is_empty() { resolved(outer) } else { without(&resolved(outer), &holes) }
}

/// The region inside the rings by the non-zero or the even-odd rule. The rings that are returned wind once round it.
pub fn enclosed(rings: &[Vec<I64Vec2>], is_even_odd: bool) -> Vec<Vec<I64Vec2>> {
    combined([rings, &[]], OverlayRule::Subject, if is_even_odd { FillRule::EvenOdd } else { FillRule::NonZero })
}

pub fn common(rings: &[Vec<I64Vec2>], others: &[Vec<I64Vec2>]) -> Vec<Vec<I64Vec2>> {
    combined([rings, others], OverlayRule::Intersect, FillRule::NonZero)
}

pub fn without(rings: &[Vec<I64Vec2>], others: &[Vec<I64Vec2>]) -> Vec<Vec<I64Vec2>> {
    combined([rings, others], OverlayRule::Difference, FillRule::NonZero)
}

fn combined(operands: [&[Vec<I64Vec2>]; 2], rule: OverlayRule, fill: FillRule) -> Vec<Vec<I64Vec2>> {
    let mut overlay = Overlay::<i64>::new(operands.iter().copied().flatten().map(Vec::len).sum());
    for (rings, role) in operands.into_iter().zip([ShapeType::Subject, ShapeType::Clip]) {
        rings
            .iter()
            .for_each(|ring| overlay.add_path_iter(ring.iter().map(|point| IntPoint::new(point.x, point.y)), role));
    }
    let shapes = overlay.overlay(rule, fill);
    shapes.iter().flatten().map(|ring| ring.iter().map(|point| I64Vec2::new(point.x, point.y)).collect()).collect()
}

/// The region where the contours' winding number is positive, cut to `frame` if there is one.
pub fn positive(contours: &[Contour], frame: Option<[IVec2; 4]>) -> Vec<Outline> {
    match frame {
        Some(frame) => both(contours, &[frame.to_vec()]),
        None => positive_overlay([contours, &[]], OverlayRule::Subject),
    }
}

/// The region where both lists of contours have a positive winding number.
pub fn both(contours: &[Contour], others: &[Contour]) -> Vec<Outline> {
    positive_overlay([contours, others], OverlayRule::Intersect)
}

/// The region where the contours have a positive winding number, and the others do not.
pub fn outside(contours: &[Contour], others: &[Contour]) -> Vec<Outline> {
    positive_overlay([contours, others], OverlayRule::Difference)
}

fn positive_overlay(operands: [&[Contour]; 2], rule: OverlayRule) -> Vec<Outline> {
    let mut overlay = Overlay::<i32>::new(operands.iter().copied().flatten().map(Vec::len).sum());
    for (contours, role) in operands.into_iter().zip([ShapeType::Subject, ShapeType::Clip]) {
        contours.iter().for_each(|contour| overlay.add_path_iter(contour.iter().map(to_int), role));
    }
    to_outlines(&overlay.overlay(rule, FillRule::Positive))
}

/// Cuts `outlines` along `cuts`. Faces that share a border share every vertex of it.
pub fn slice(outlines: &[Outline], cuts: &[Contour]) -> Vec<Outline> {
    let mut overlay = StringOverlay::<i32>::new(0);
    for contour in outlines.iter().flatten() {
        overlay.add_shape_contour_iter(contour.iter().map(to_int));
    }
    for cut in cuts {
        overlay.add_string_contour(&cut.iter().map(to_int).collect::<Vec<_>>());
    }
    let Some(graph) = overlay.build_graph_view(FillRule::NonZero) else { return Vec::new() };
    to_outlines(&graph.extract_shapes_custom(StringRule::Slice, IntOverlayOptions::keep_output_points()))
}

/// Triangulates in O(n log n), whatever the number of holes. Vertices along a straight side may be left out.
pub fn sweep_triangles(outline: &Outline) -> Vec<[IVec2; 3]> {
    let shape: Vec<Vec<IntPoint>> = outline.iter().map(|contour| contour.iter().map(to_int).collect()).collect();
    let triangulation = shape.triangulate();
    let corner = |index: usize| from_int(&triangulation.points()[index]);
    triangulation.triangle_indices::<usize>().chunks_exact(3).map(|c| [c[0], c[1], c[2]].map(corner)).collect()
}

fn to_int(point: &IVec2) -> IntPoint {
    IntPoint::new(point.x, point.y)
}

fn from_int(point: &IntPoint) -> IVec2 {
    IVec2::new(point.x, point.y)
}

fn to_outlines(shapes: &[Vec<Vec<IntPoint>>]) -> Vec<Outline> {
    shapes.iter().map(|shape| shape.iter().map(|ring| ring.iter().map(from_int).collect()).collect()).collect()
}
