//! Polygons, boxes, circles and walls, and their outlines.

use std::f64::consts::{PI, TAU};

use glam::{DVec2, I64Vec2};

use super::wall;
use crate::geometry::{Bounds, boolean, contains, cycle, lattice, signed_area};

/// The least thickness of a shape. Anything thinner could round away to nothing, and stop blocking.
const THINNEST: f64 = 3.0 * lattice::STEP;

/// A footprint on the ground. Points are `[x, z]`, and angles are degrees that turn +x toward +z.
///
/// ```
/// use navscope::{Piece, Scene, Shape};
///
/// let square = |side: f64| [[-side, -side], [side, -side], [side, side], [-side, side]];
/// let mut scene = Scene::default();
/// scene.agent.radius = 0.0;
/// scene.add(Piece::floor(Shape::polygon_with_holes(square(5.0), [square(1.0)])));
/// scene.add(Piece::obstacle(Shape::wall([[-4.0, 3.0], [4.0, 3.0]], 0.5)));
/// assert_eq!(scene.bake()?.area(), 100.0 - 4.0 - 4.0);
/// # Ok::<(), navscope::BakeError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Shape(pub(crate) Form);

#[derive(Clone, Debug, PartialEq)]
pub enum Form {
    Polygon {
        outline: Vec<DVec2>,
        holes: Vec<Vec<DVec2>>,
    },
    Box {
        center: DVec2,
        size: DVec2,
        angle: f64,
    },
    Circle {
        center: DVec2,
        radius: f64,
    },
    Wall {
        points: Vec<DVec2>,
        thickness: f64,
    },
    /// What a level file holds: rings that together wind counter-clockwise round the inside, and may abut.
    Region {
        rings: Vec<Vec<DVec2>>,
    },
}

impl Shape {
    /// What a ring encloses by the non-zero rule. It may wind either way and cross itself.
    pub fn polygon(outline: impl IntoIterator<Item = impl Into<[f64; 2]>>) -> Self {
        Self(Form::Polygon { outline: to_vectors(outline), holes: Vec::new() })
    }

    /// A polygon, less what each of `holes` encloses.
    pub fn polygon_with_holes<R, P>(outline: R, holes: impl IntoIterator<Item = R>) -> Self
    where
        R: IntoIterator<Item = P>,
        P: Into<[f64; 2]>,
    {
        Self(Form::Polygon { outline: to_vectors(outline), holes: holes.into_iter().map(to_vectors).collect() })
    }

    /// A rectangle turned about its centre: a scene file's `box`.
    pub fn rectangle(center: impl Into<[f64; 2]>, size: impl Into<[f64; 2]>, angle: f64) -> Self {
        Self(Form::Box { center: center.into().into(), size: size.into().into(), angle })
    }

    /// A disc. It is baked as a polygon within 2% of it, on the safe side.
    pub fn circle(center: impl Into<[f64; 2]>, radius: f64) -> Self {
        Self(Form::Circle { center: center.into().into(), radius })
    }

    /// A thick line with flat ends and mitred bends.
    pub fn wall(points: impl IntoIterator<Item = impl Into<[f64; 2]>>, thickness: f64) -> Self {
        Self(Form::Wall { points: to_vectors(points), thickness })
    }

    /// A region whose rings together wind counter-clockwise round its inside.
    pub(crate) fn region(rings: Vec<Vec<DVec2>>) -> Self {
        Self(Form::Region { rings })
    }

    /// A region from rings on the lattice.
    pub(crate) fn lattice_region(rings: &[Vec<I64Vec2>]) -> Self {
        Self::region(rings.iter().map(|ring| ring.iter().copied().map(lattice::unsnap).collect()).collect())
    }

    /// The rings as the user would draw them: they may cross. The first is filled, and the rest are holes, except in
    /// a region. A circle's polygon lies round it if `outward`, and otherwise within it.
    pub(crate) fn drawn_rings(&self, outward: bool) -> Vec<Vec<DVec2>> {
        match &self.0 {
            Form::Polygon { outline, holes } => std::iter::once(outline).chain(holes).cloned().collect(),
            Form::Box { center, size, angle } => {
                let half = if size.min_element() > 0.0 { size.max(DVec2::splat(THINNEST)) } else { *size } / 2.0;
                let turn = DVec2::from_angle(angle.to_radians());
                vec![Bounds { min: -half, max: half }.corners().map(|corner| *center + turn.rotate(corner)).to_vec()]
            }
            Form::Circle { center, radius } => vec![circle_ring(*center, *radius, outward)],
            Form::Wall { points, thickness } if *thickness > 0.0 => vec![wall::ring(points, thickness.max(THINNEST))],
            Form::Wall { .. } => vec![Vec::new()],
            Form::Region { rings } => rings.clone(),
        }
    }

    /// Lattice rings that wind counter-clockwise round the inside, and not at all round the outside. If `outward`,
    /// curves and slivers err toward covering too much.
    pub(crate) fn lattice_rings(&self, outward: bool) -> Vec<Vec<I64Vec2>> {
        let drawn = self.drawn_rings(outward);
        let mut rings: Vec<Vec<I64Vec2>> =
            drawn.iter().map(|ring| ring.iter().copied().map(lattice::snap).collect()).collect();
        if matches!(self.0, Form::Region { .. }) {
            return rings;
        }
        if let [only] = rings.as_mut_slice()
            && let Some(counter_clockwise) = convex_winding(only)
        {
            if !counter_clockwise {
                only.reverse();
            }
            return rings;
        }
        let filled = boolean::fill(&rings[0], &rings[1..]);
        if filled.is_empty() && outward && matches!(&self.0, Form::Polygon { holes, .. } if holes.is_empty()) {
            return sliver_rings(&drawn[0]);
        }
        filled
    }

    pub(crate) fn bounds(&self) -> Bounds {
        match &self.0 {
            Form::Polygon { outline, .. } => Bounds::of(outline.iter().copied()),
            Form::Region { rings } => Bounds::of(rings.iter().flatten().copied()),
            Form::Box { center, size, angle } => {
                let (sin, cos) = if *angle == 0.0 { (0.0, 1.0) } else { angle.to_radians().sin_cos() };
                let half = (*size * cos.abs() + DVec2::new(size.y, size.x) * sin.abs()) / 2.0;
                Bounds { min: *center - half, max: *center + half }
            }
            Form::Circle { center, radius } => Bounds::at(*center).grown(*radius),
            Form::Wall { .. } => Bounds::of(self.drawn_rings(true).into_iter().flatten()),
        }
    }

    pub(crate) fn contains(&self, point: DVec2) -> bool {
        let rings = self.drawn_rings(true);
        match self.0 {
            Form::Region { .. } => contains(rings.iter().flat_map(|ring| cycle(ring)), point),
            _ => contains(cycle(&rings[0]), point) && !rings[1..].iter().any(|hole| contains(cycle(hole), point)),
        }
    }

    pub(crate) fn point_count(&self) -> usize {
        match &self.0 {
            Form::Polygon { outline, holes } => outline.len() + holes.iter().map(Vec::len).sum::<usize>(),
            Form::Box { .. } => 4,
            Form::Circle { radius, .. } => circle_sides(*radius),
            Form::Wall { points, .. } => 2 * points.len(),
            Form::Region { rings } => rings.iter().map(Vec::len).sum(),
        }
    }

    /// Scaled by a positive factor and turned by `degrees`, both about `pivot`, then moved by `shift`.
    pub(crate) fn transformed(&self, pivot: DVec2, scale: f64, degrees: f64, shift: DVec2) -> Self {
        let turn = DVec2::from_angle(degrees.to_radians()) * scale;
        let moved = |point: DVec2| pivot + turn.rotate(point - pivot) + shift;
        let all = |points: &Vec<DVec2>| points.iter().copied().map(moved).collect::<Vec<_>>();
        Self(match &self.0 {
            Form::Polygon { outline, holes } => {
                Form::Polygon { outline: all(outline), holes: holes.iter().map(all).collect() }
            }
            Form::Box { center, size, angle } => {
                Form::Box { center: moved(*center), size: *size * scale, angle: angle + degrees }
            }
            Form::Circle { center, radius } => Form::Circle { center: moved(*center), radius: radius * scale },
            Form::Wall { points, thickness } => Form::Wall { points: all(points), thickness: thickness * scale },
            Form::Region { rings } => Form::Region { rings: rings.iter().map(all).collect() },
        })
    }
}

/// How many sides a circle's polygon has: enough to stay within 0.02 of it, from 16 to 64. A multiple of four makes it
/// flat where it meets a wall along an axis.
fn circle_sides(radius: f64) -> usize {
    ((PI / (radius / (radius + 0.02)).acos()).ceil() as usize).clamp(16, 64).next_multiple_of(4)
}

fn circle_ring(center: DVec2, radius: f64, outward: bool) -> Vec<DVec2> {
    let sides = circle_sides(radius);
    let step = TAU / sides as f64;
    let reach = if outward && radius > 0.0 { radius.max(THINNEST) / (step / 2.0).cos() } else { radius };
    (0..sides).map(|corner| center + DVec2::from_angle((corner as f64 + 0.5) * step) * reach).collect()
}

/// Whether a strictly convex ring runs counter-clockwise; `None` for any other ring.
fn convex_winding(ring: &[I64Vec2]) -> Option<bool> {
    let edges: Vec<I64Vec2> = cycle(ring).map(|[a, b]| b - a).collect();
    let turn = |[u, v]: [I64Vec2; 2]| (i128::from(u.x) * i128::from(v.y) - i128::from(u.y) * i128::from(v.x)).signum();
    let first = cycle(&edges).map(turn).next().filter(|&sign| sign != 0)?;
    // A star also turns one way throughout, but it goes round more than once.
    let laps = cycle(&edges).filter(|[u, v]| u.y < 0 && v.y >= 0).count();
    (laps == 1 && cycle(&edges).all(|pair| turn(pair) == first)).then_some(first > 0)
}

/// A polygon too thin for the lattice, as the thinnest wall along it. One with no area at all stays nothing.
fn sliver_rings(ring: &[DVec2]) -> Vec<Vec<I64Vec2>> {
    let perimeter: f64 = cycle(ring).map(|[a, b]| a.distance(b)).sum();
    if ring.len() < 3 || signed_area(ring).abs() <= perimeter * crate::geometry::NEAR {
        return Vec::new();
    }
    Shape(Form::Wall { points: ring.to_vec(), thickness: THINNEST }).lattice_rings(true)
}

fn to_vectors(points: impl IntoIterator<Item = impl Into<[f64; 2]>>) -> Vec<DVec2> {
    points.into_iter().map(|point| DVec2::from(point.into())).collect()
}
