//! What a fill or a stroke covers, as rings on the lattice.

use glam::{DAffine2, DVec2, I64Vec2};
use kurbo::{BezPath, Cap, Join, PathEl, Shape as _};
use usvg::tiny_skia_path::PathSegment;

use crate::files::error::Fault;
use crate::formats::budget::Budget;
use crate::geometry::{Bounds, boolean, lattice};
use crate::scene::MAX_COORDINATE;

/// Rings that wind once round their inside, counter-clockwise.
pub type Rings = Vec<Vec<I64Vec2>>;

pub struct Tracer {
    /// How far a polygon may stray from its curve, in the world.
    pub tolerance: f64,
    pub page: Bounds,
    /// The unit of a stroke that does not scale.
    pub pixel: f64,
    pub corners: Budget,
}

pub fn to_affine(matrix: usvg::Transform) -> DAffine2 {
    DAffine2::from_cols_array(&[matrix.sx, matrix.ky, matrix.kx, matrix.sy, matrix.tx, matrix.ty].map(f64::from))
}

pub fn to_bounds(rect: usvg::Rect) -> Bounds {
    Bounds::of([[rect.left(), rect.top()], [rect.right(), rect.bottom()]].map(|corner| corner.map(f64::from).into()))
}

fn curves_of(path: &usvg::Path) -> BezPath {
    let point = |point: usvg::tiny_skia_path::Point| kurbo::Point::new(point.x.into(), point.y.into());
    let element = |segment: PathSegment| match segment {
        PathSegment::MoveTo(to) => PathEl::MoveTo(point(to)),
        PathSegment::LineTo(to) => PathEl::LineTo(point(to)),
        PathSegment::QuadTo(control, to) => PathEl::QuadTo(point(control), point(to)),
        PathSegment::CubicTo(first, second, to) => PathEl::CurveTo(point(first), point(second), point(to)),
        PathSegment::Close => PathEl::ClosePath,
    };
    path.data().segments().map(element).collect()
}

fn stretch_of(place: DAffine2) -> f64 {
    place.x_axis.length().max(place.y_axis.length())
}

impl Tracer {
    /// The fill and then the stroke of a path, if it has them, each with its paint and its opacity.
    pub fn trace<'p>(
        &mut self,
        path: &'p usvg::Path,
        place: DAffine2,
    ) -> impl Iterator<Item = Result<(Rings, &'p usvg::Paint, usvg::Opacity), Fault>> + use<'p> {
        let fill = path.fill().map(|fill| Ok((self.fill(path, fill.rule(), place)?, fill.paint(), fill.opacity())));
        let line = path.stroke().map(|line| Ok((self.stroke(path, line, place)?, line.paint(), line.opacity())));
        fill.into_iter().chain(line)
    }

    fn fill(&mut self, path: &usvg::Path, rule: usvg::FillRule, place: DAffine2) -> Result<Rings, Fault> {
        let lines = self.flattened(&curves_of(path), place)?;
        Ok(boolean::enclosed(&rings_of(&lines, place)?, rule == usvg::FillRule::EvenOdd))
    }

    fn stroke(&mut self, path: &usvg::Path, stroke: &usvg::Stroke, mut place: DAffine2) -> Result<Rings, Fault> {
        let mut curves = curves_of(path);
        // This marks a stroke that does not scale (see `plain::NON_SCALING`). It is placed first, and then stroked.
        if path.rendering_mode() == usvg::ShapeRendering::OptimizeSpeed {
            let screen = DAffine2::from_scale(DVec2::splat(self.pixel));
            curves.apply_affine(kurbo::Affine::new((screen.inverse() * place).to_cols_array()));
            place = screen;
        }
        let mut lines = self.flattened(&curves, place)?;
        // A hairline must not round away.
        let width = f64::from(stroke.width().get()).max(4.0 * lattice::STEP / stretch_of(place));
        if let Some(dashes) = stroke.dasharray() {
            let dashes: Vec<f64> = dashes.iter().copied().map(f64::from).collect();
            let period: f64 = dashes.iter().sum();
            // Dashes too fine to see are a line, and so are those whose caps meet.
            let has_gaps =
                stroke.linecap() == usvg::LineCap::Butt || dashes.iter().skip(1).step_by(2).any(|&gap| gap > width);
            if has_gaps && period * stretch_of(place) > 10.0 * self.tolerance {
                let subpaths = lines.iter().filter(|element| matches!(element, PathEl::MoveTo(_))).count();
                self.corners
                    .spend((2.0 * (lines.perimeter(1.0) / period + subpaths as f64) * dashes.len() as f64) as usize)?;
                let offset = f64::from(stroke.dashoffset()).rem_euclid(period);
                lines = kurbo::dash(lines.iter(), if offset.is_finite() { offset } else { 0.0 }, &dashes).collect();
            }
        }
        let join = match stroke.linejoin() {
            usvg::LineJoin::Round => Join::Round,
            usvg::LineJoin::Bevel => Join::Bevel,
            _ => Join::Miter,
        };
        let cap = match stroke.linecap() {
            usvg::LineCap::Butt => Cap::Butt,
            usvg::LineCap::Round => Cap::Round,
            usvg::LineCap::Square => Cap::Square,
        };
        let style =
            kurbo::Stroke::new(width).with_join(join).with_caps(cap).with_miter_limit(stroke.miterlimit().get().into());
        let tolerance = (self.tolerance / stretch_of(place)).max(width * 1e-4);
        let window = self.page.grown(width * stretch_of(place) * style.miter_limit.max(1.0));
        let is_near = |subpath: &&[PathEl]| {
            let points = subpath.iter().filter_map(PathEl::end_point);
            Bounds::of(points.map(|point| place.transform_point2(DVec2::new(point.x, point.y)))).overlaps(window)
        };
        let lines =
            lines.elements().chunk_by(|_, next| !matches!(next, PathEl::MoveTo(_))).filter(is_near).flatten().copied();
        let outline = kurbo::stroke(lines, &style, &kurbo::StrokeOpts::default(), tolerance);
        Ok(boolean::enclosed(&rings_of(&self.flattened(&outline, place)?, place)?, false))
    }

    fn flattened(&mut self, curves: &BezPath, place: DAffine2) -> Result<BezPath, Fault> {
        let size = curves.control_box().size().max_side();
        if !(size * stretch_of(place)).is_finite() || !curves.is_finite() {
            return Err(too_far());
        }
        // The lower bound keeps one curve to a few hundred segments.
        let tolerance = (self.tolerance / stretch_of(place)).max(size * 1e-5);
        let (mut lines, mut last) = (Vec::new(), None);
        for &element in curves.elements() {
            let before = lines.len();
            match (element, last) {
                (PathEl::QuadTo(..) | PathEl::CurveTo(..), Some(from)) => {
                    let keep = |piece: PathEl| lines.extend(matches!(piece, PathEl::LineTo(_)).then_some(piece));
                    kurbo::flatten([PathEl::MoveTo(from), element], tolerance, keep);
                }
                _ => lines.extend([element].into_iter().filter(|_| before > 0 || matches!(element, PathEl::MoveTo(_)))),
            }
            last = element.end_point();
            self.corners.spend(lines.len() - before)?;
        }
        Ok(BezPath::from_vec(lines))
    }
}

fn too_far() -> Fault {
    Fault::whole("it reaches more than 10,000,000 from 0")
}

fn rings_of(lines: &BezPath, place: DAffine2) -> Result<Rings, Fault> {
    let mut rings: Rings = Vec::new();
    for element in lines {
        rings.extend(matches!(element, PathEl::MoveTo(_)).then(Vec::new));
        if let Some((ring, point)) = rings.last_mut().zip(element.end_point()) {
            let point = place.transform_point2(DVec2::new(point.x, point.y));
            if !point.abs().cmple(DVec2::splat(MAX_COORDINATE)).all() {
                return Err(too_far());
            }
            ring.push(lattice::snap(point));
        }
    }
    Ok(rings)
}
