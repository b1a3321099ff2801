//! Rasterises a pane's fills with a depth buffer and no GPU, since SVG cannot hide one triangle behind another.

use glam::{DVec2, DVec3, Vec3Swizzles};
use resvg::tiny_skia::{Pixmap, PremultipliedColorU8};

use super::depth::{CEILING_RISE, Depth, FLATTEST_VIEW, light};
use super::{BACKGROUND, Figure, Rgba, Style, Viewport};
use crate::geometry::space::{Triangle, normal};
use crate::geometry::{Bounds, cycle};

/// The most pixels that a backdrop has.
const MOST_PIXELS: f64 = 16e6;
/// The most pixels for each unit of the picture's width.
const MOST_SAMPLING: f64 = 2.0;

pub struct Backdrop {
    pub pixels: Pixmap,
    /// The pane's viewport, scaled to the backdrop's pixels.
    viewport: Viewport,
    sampling: f64,
    depth: Depth,
    /// How far into the screen each pixel is, in world units.
    distances: Vec<f32>,
}

impl Backdrop {
    pub fn draw(figures: &[Figure], viewport: Viewport, depth: Depth) -> Option<Self> {
        let sampling = (MOST_PIXELS / viewport.size.element_product()).sqrt().min(MOST_SAMPLING);
        let viewport =
            Viewport { size: (viewport.size * sampling).round(), scale: viewport.scale * sampling, ..viewport };
        let mut pixels = Pixmap::new(viewport.size.x as u32, viewport.size.y as u32)?;
        pixels.pixels_mut().fill(opaque(BACKGROUND)?);
        let distances = vec![f32::MAX; pixels.pixels().len()];
        let mut backdrop = Self { pixels, viewport, sampling, depth, distances };
        let mut fills: Vec<_> =
            figures.iter().flat_map(|figure| figure.fills.iter().map(|fill| (fill, figure.slack))).collect();
        fills.sort_by_key(|((style, _), _)| **style);
        for ((&style, triangles), slack) in fills {
            let lift = Depth::lift(slack, style, false, &Viewport { scale: viewport.scale / sampling, ..viewport });
            triangles.iter().for_each(|&triangle| backdrop.fill(triangle, style, lift));
        }
        Some(backdrop)
    }

    /// The part of a convex ring that is in front of the eye and under the ceiling.
    fn clipped(&self, ring: &[DVec3], lift: f64) -> Vec<DVec3> {
        let view = &self.viewport;
        let in_front = |point: DVec3| 1.0 + view.seen(point).z * view.convergence() - 1.01 * Viewport::NEAREST;
        let under = |point: DVec3| if lift.is_finite() { (view.ceiling - point.y).min(1e9) } else { 1.0 };
        [&in_front as &dyn Fn(DVec3) -> f64, &under].iter().fold(ring.to_vec(), |ring, inside| {
            let kept = cycle(&ring).flat_map(|[a, b]| {
                let crossing = (inside(a) * inside(b) < 0.0).then(|| a.lerp(b, inside(a) / (inside(a) - inside(b))));
                (inside(a) >= 0.0).then_some(a).into_iter().chain(crossing)
            });
            kept.collect()
        })
    }

    /// A point's depth, brought forward by `lift`.
    fn distance(&self, point: DVec3, lift: f64) -> f64 {
        let view = &self.viewport;
        let steepness = view
            .orbit
            .map_or(1.0, |_| (point - view.target() + view.basis()[2] / view.convergence()).normalize().y.abs());
        view.seen(point).z - lift.min(1e12) / steepness.max(FLATTEST_VIEW)
    }

    fn fill(&mut self, triangle: Triangle, style: Style, lift: f64) {
        let (view, [shade, rise]) = (self.viewport, light(triangle, style).map(f64::from));
        let toward = view.basis()[2] + (triangle[0] - view.target()) * view.convergence();
        let is_back = style.is_solid() && normal(triangle).dot(toward) > 0.0;
        if is_back && rise < CEILING_RISE && style.is_of_the_level() {
            return;
        }
        let is_steep = style.is_of_the_level() && (0.02..self.depth.least_rise).contains(&rise) && !is_back;
        let color = if is_steep { Style::Steep } else { style }.look().fill;
        let hides = color[3] == u8::MAX && lift.is_finite() && (style.is_solid() || self.depth.has_storeys);
        // Gives a corner's place on the screen, and its depth, its tone and 1 for perspective-correct interpolation.
        let corner = |point: DVec3| {
            let values = DVec3::new(
                self.distance(point, lift),
                if is_back { 0.42 } else { shade * self.depth.tone(point.y) },
                1.0,
            );
            Some((view.to_screen(point)?, values / (1.0 + view.seen(point).z * view.convergence())))
        };
        let corners: Vec<(DVec2, DVec3)> = self.clipped(&triangle, lift).into_iter().filter_map(corner).collect();
        for pair in corners.windows(2).skip(1) {
            self.scan([corners[0], pair[0], pair[1]], color, hides);
        }
    }

    fn scan(&mut self, corners: [(DVec2, DVec3); 3], color: Rgba, hides: bool) {
        let [a, b, c] = corners.map(|corner| corner.0);
        let (area, size) = ((b - a).perp_dot(c - a), self.viewport.size);
        let bounds = Bounds::of([a, b, c]).intersection(Bounds { min: DVec2::ZERO, max: size });
        if area == 0.0 || bounds.is_empty() {
            return;
        }
        for row in (bounds.min.y - 0.5).ceil() as usize..(bounds.max.y - 0.5).ceil() as usize {
            let y = row as f64 + 0.5;
            let crossings = [[a, b], [b, c], [c, a]].into_iter().filter(|[p, q]| (p.y <= y) != (q.y <= y));
            let along = crossings
                .map(|[p, q]| if p.y < q.y { [p, q] } else { [q, p] })
                .map(|[p, q]| p.x + (q.x - p.x) * (y - p.y) / (q.y - p.y));
            let [left, right] = along.fold([f64::MAX, f64::MIN], |all, x| [all[0].min(x), all[1].max(x)]);
            for column in (left - 0.5).ceil() as usize..(right.min(size.x) - 0.5).ceil() as usize {
                let at = DVec2::new(column as f64 + 0.5, y);
                let shares = [(b - at).perp_dot(c - at), (c - at).perp_dot(a - at), (a - at).perp_dot(b - at)];
                let values: DVec3 = corners.iter().zip(shares).map(|(corner, share)| corner.1 * share).sum();
                let (index, [distance, tone]) = (row * size.x as usize + column, (values.xy() / values.z).to_array());
                if distance as f32 <= self.distances[index] {
                    self.blend(index, color, tone);
                    self.distances[index] = if hides { distance as f32 } else { self.distances[index] };
                }
            }
        }
    }

    fn blend(&mut self, index: usize, color: Rgba, tone: f64) {
        let (pixel, share) = (&mut self.pixels.pixels_mut()[index], f64::from(color[3]) / 255.0);
        let under = [pixel.red(), pixel.green(), pixel.blue(), u8::MAX];
        let mixed = std::array::from_fn(|channel| {
            (f64::from(color[channel]) * tone * share + f64::from(under[channel]) * (1.0 - share)) as u8
        });
        *pixel = opaque(mixed).unwrap_or(*pixel);
    }

    /// Whether something stands well in front of a place on the ground.
    pub fn hides(&self, at: DVec3) -> bool {
        let pixel = self.viewport.to_screen(at).map(|it| it.y as usize * self.viewport.size.x as usize + it.x as usize);
        let nearest = pixel.and_then(|pixel| self.distances.get(pixel));
        nearest.is_some_and(|&nearest| self.viewport.seen(at).z - f64::from(nearest) > self.depth.agent_height / 2.0)
    }

    /// Splits a segment into visible and hidden stretches, and reports each on the screen with whether it is visible.
    pub fn stretches(&self, ends: [DVec3; 2], lift: f64, report: &mut impl FnMut([DVec2; 2], bool)) {
        let view = &self.viewport;
        let kept = self.clipped(&ends, f64::INFINITY);
        let along = |a: &&DVec3, b: &&DVec3| a.distance_squared(ends[0]).total_cmp(&b.distance_squared(ends[0]));
        let Some((&from, &to)) = kept.iter().min_by(along).zip(kept.iter().max_by(along)) else { return };
        let place = |share: f64| view.to_screen(from.lerp(to, share)).unwrap_or_default();
        let count = (place(0.0).distance(place(1.0)) / 3.0).ceil().clamp(1.0, 2_000.0) as usize;
        let is_seen = |step: usize| {
            let share = (step as f64 + 0.5) / count as f64;
            let (point, pixel) = (from.lerp(to, share), place(share).clamp(DVec2::ZERO, view.size - 1.0));
            let known = self.distances[pixel.y as usize * view.size.x as usize + pixel.x as usize];
            lift.is_infinite() || point.y <= view.ceiling && self.distance(point, lift) as f32 <= known
        };
        let (mut first, seen): (usize, Vec<bool>) = (0, (0..count).map(is_seen).collect());
        for run in seen.chunk_by(bool::eq) {
            report([first, first + run.len()].map(|step| place(step as f64 / count as f64) / self.sampling), run[0]);
            first += run.len();
        }
    }
}

fn opaque([red, green, blue, _]: Rgba) -> Option<PremultipliedColorU8> {
    PremultipliedColorU8::from_rgba(red, green, blue, u8::MAX)
}
