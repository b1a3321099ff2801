//! Optimal reciprocal collision avoidance, by van den Berg, Guy, Lin and Manocha, "Reciprocal n-body Collision
//! Avoidance" (2011). Lengths are in radii, and velocities in full speeds.

use glam::DVec2;
use smallvec::SmallVec;

/// How far ahead agents look out for each other.
pub const HORIZON: f64 = 6.5;
/// How far apart two agents try to stay, and how soon two that are nearer try to be there.
const BERTH: f64 = 2.04;
const PARTING: f64 = 1.1;
const PARALLEL: f64 = 1e-9;

/// The velocities `v` for which `v.dot(normal) >= least`.
#[derive(Clone, Copy)]
pub struct HalfPlane {
    normal: DVec2,
    least: f64,
}

impl HalfPlane {
    /// The velocities that keep an agent clear of another at `offset`, if it takes on `share` of the avoiding. `size`
    /// is the mean of their radii.
    pub fn avoiding(offset: DVec2, size: f64, [own, theirs]: [DVec2; 2], share: f64) -> Self {
        let berth = BERTH * size;
        let (closing, tangent_squared) = (own - theirs, offset.length_squared() - berth * berth);
        // The velocities that collide are a cone, with its tip cut off by a circle.
        let haste = if tangent_squared > 0.0 { 1.0 / HORIZON } else { 1.0 / PARTING };
        let outward = closing - offset * haste;
        let along = outward.dot(offset);
        let meets_the_tip = along < 0.0 && along * along > berth * berth * outward.length_squared();
        let (normal, depth) = if tangent_squared <= 0.0 || meets_the_tip {
            let (normal, distance) = outward.normalize_and_length();
            (normal, berth * haste - distance)
        } else {
            let side = offset.perp_dot(closing).signum();
            let leg = offset.rotate(DVec2::new(tangent_squared.sqrt(), side * berth)) * offset.length_squared().recip();
            (side * leg.perp(), -side * leg.perp_dot(closing))
        };
        Self { normal, least: own.dot(normal) + share * depth }
    }

    fn shortfall(&self, velocity: DVec2) -> f64 {
        self.least - velocity.dot(self.normal)
    }
}

/// The velocity nearest to `wish` that is in every half-plane. In a jam, the one whose worst shortfall is least.
pub fn best_velocity(planes: &[HalfPlane], wish: DVec2) -> DVec2 {
    nearest(planes, wish).unwrap_or_else(|(failed, mut best)| {
        let mut worst = 0.0;
        for (index, plane) in planes.iter().enumerate().skip(failed) {
            if plane.shortfall(best) > worst {
                let no_worse = |other: &HalfPlane| {
                    let (normal, length) = (other.normal - plane.normal).normalize_and_length();
                    (length > PARALLEL).then(|| HalfPlane { normal, least: (other.least - plane.least) / length })
                };
                let others: SmallVec<[HalfPlane; 8]> = planes[..index].iter().filter_map(no_worse).collect();
                best = nearest(&others, plane.normal * 1e6).unwrap_or(best);
                worst = plane.shortfall(best);
            }
        }
        best
    })
}

/// Adds the half-planes one by one. It fails with the first that leaves no room, and the answer up to there.
fn nearest(planes: &[HalfPlane], wish: DVec2) -> Result<DVec2, (usize, DVec2)> {
    planes.iter().enumerate().try_fold(wish.clamp_length_max(1.0), |best, (index, plane)| {
        if plane.shortfall(best) <= 0.0 {
            return Ok(best);
        }
        // The answer is now on this one's edge, within the chord that full speed allows.
        let (foot, along) = (plane.normal * plane.least, plane.normal.perp());
        let mut high = (plane.least.abs() <= 1.0).then(|| (1.0 - plane.least.powi(2)).sqrt()).ok_or((index, best))?;
        let mut low = -high;
        for other in &planes[..index] {
            match (other.normal.dot(along), other.shortfall(foot)) {
                (rate, shortfall) if rate > PARALLEL => low = low.max(shortfall / rate),
                (rate, shortfall) if rate < -PARALLEL => high = high.min(shortfall / rate),
                (_, shortfall) if shortfall > 0.0 => return Err((index, best)),
                _ => {}
            }
        }
        (low <= high).then(|| foot + along * wish.dot(along).clamp(low, high)).ok_or((index, best))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_that_each_keep_to_their_half_plane_stay_apart() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut within =
            |low: f64, high: f64| DVec2::from_angle(7.0 * random.f64()) * (low + (high - low) * random.f64());
        for _ in 0..2_000 {
            let (offset, [own, theirs, wish, their_wish]) = (within(2.1, 9.0), [(); 4].map(|()| within(0.0, 0.5)));
            let ours = best_velocity(&[HalfPlane::avoiding(offset, 1.0, [own, theirs], 0.5)], wish);
            let closing = ours - best_velocity(&[HalfPlane::avoiding(-offset, 1.0, [theirs, own], 0.5)], their_wish);
            assert!(crate::geometry::distance_to_segment(DVec2::ZERO, closing * HORIZON, offset) > BERTH - 1e-9);
        }
    }
}
