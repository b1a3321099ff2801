//! Turning a grid of blocked cells into a floor and its walls.

use std::sync::Arc;

use glam::{DAffine2, DVec2, IVec2};

use super::budget::Budget;
use crate::files::error::Fault;
use crate::geometry::Bounds;
use crate::scene::{Piece, Shape};

/// The search for the end of a staircase stops after this many corners in a row that cannot end it.
const LOOK_AHEAD: usize = 64;

pub struct Bitmap {
    pub size: IVec2,
    /// Whether each cell is blocked, row after row.
    pub blocked: Vec<bool>,
}

impl Bitmap {
    /// The floor and the walls. `place` must not mirror.
    pub fn pieces(&self, place: DAffine2, simplify: f64, walls_name: &str) -> Result<Vec<Arc<Piece>>, Fault> {
        let frame = Bounds { min: DVec2::ZERO, max: self.size.as_dvec2() };
        let floor = Shape::polygon(frame.corners().map(|corner| place.transform_point2(corner)));
        let walls = self.region(place, simplify)?;
        Ok([Piece::floor(floor).named("map edge"), Piece::obstacle(walls).named(walls_name)].map(Arc::new).into())
    }

    /// The blocked cells. Staircase outlines become diagonals, which may take up to `simplify` cells of the rest.
    pub fn region(&self, place: DAffine2, simplify: f64) -> Result<Shape, Fault> {
        let mut rings = self.trace()?;
        if simplify > 0.0 {
            rings = rings.iter().map(|ring| without_stairs(ring, simplify)).filter(|ring| ring.len() > 2).collect();
        }
        rings.iter_mut().flatten().for_each(|corner| *corner = place.transform_point2(*corner));
        Ok(Shape::region(rings))
    }

    /// Traces the outlines, as rings with the blocked cells on their left.
    fn trace(&self) -> Result<Vec<Vec<DVec2>>, Fault> {
        // Each heading is a left turn from the one before.
        const HEADINGS: [IVec2; 4] = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];
        const FIRST_CORNERS: [IVec2; 4] = [IVec2::ZERO, IVec2::X, IVec2::ONE, IVec2::Y];
        let (size, mut budget) = (self.size, Budget::of_corners());
        let number = |cell: IVec2| cell.y as usize * size.x as usize + cell.x as usize;
        let is_blocked =
            |cell: IVec2| cell.cmpge(IVec2::ZERO).all() && cell.cmplt(size).all() && self.blocked[number(cell)];
        let is_edge = |corner: IVec2, heading: usize| {
            let left = corner - FIRST_CORNERS[heading];
            is_blocked(left) && !is_blocked(left + HEADINGS[(heading + 3) % 4])
        };
        // Every ring has an edge heading +x, so only those need marking.
        let mut traced = vec![false; self.blocked.len()];
        let mut rings = Vec::new();
        for first in (0..size.y).flat_map(|y| (0..size.x).map(move |x| IVec2::new(x, y))) {
            if !is_edge(first, 0) || traced[number(first)] {
                continue;
            }
            let (mut ring, mut corner, mut heading) = (Vec::new(), first, 0);
            loop {
                if heading == 0 {
                    traced[number(corner)] = true;
                }
                corner += HEADINGS[heading];
                // Left first, which keeps cells that only touch at a corner in small rings of their own.
                let [left, right] = [1, 3].map(|turns| (heading + turns) % 4);
                let onward = [left, heading].into_iter().find(|&next| is_edge(corner, next)).unwrap_or(right);
                if onward != heading {
                    budget.spend(1)?;
                    ring.push(corner.as_dvec2());
                }
                heading = onward;
                if corner == first && heading == 0 {
                    break;
                }
            }
            rings.push(ring);
        }
        Ok(rings)
    }
}

/// Replaces staircases with chords. Every dropped corner is on the blocked side of its chord, so the ring only grows.
fn without_stairs(ring: &[DVec2], tolerance: f64) -> Vec<DVec2> {
    let corner = |index: usize| ring[index % ring.len()];
    let heading = |index: usize| (corner(index + 1) - corner(index)).normalize();
    let (mut kept, mut start) = (Vec::new(), 0);
    while start < ring.len() {
        kept.push(corner(start));
        // The angles from the first heading that a chord may have.
        let (mut least, mut most, mut end) = (f64::MIN, f64::MAX, start + 1);
        for next in start + 1..=ring.len() {
            let is_stairs = next < start + 3 || heading(next - 1) == heading(next - 3);
            if !is_stairs || least > most || next > end + LOOK_AHEAD {
                break;
            }
            let offset = corner(next) - corner(start);
            let angle = heading(start).perp_dot(offset).atan2(heading(start).dot(offset));
            if least <= angle && angle <= most {
                end = next;
            }
            // The small addition keeps exactly collinear corners from being lost to rounding.
            most = most.min(angle + 1e-12);
            least = least.max(angle - (tolerance / offset.length()).min(1.0).asin());
        }
        start = end;
    }
    kept
}
