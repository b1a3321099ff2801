//! The points of a portal at which A* may cross it.

use glam::DVec2;

use crate::geometry::touching;
use crate::mesh::Portal;

/// With landmarks the heuristic is weighted by this. A way from crossing to crossing is longer than its funnel path, so
/// even an exact estimate would send the search down every near miss.
pub const HEURISTIC_WEIGHT: f64 = 1.1;

/// The point of a portal on the shortest way from `from` to `goal` that touches it.
#[inline]
pub fn toward_goal(portal: &Portal, from: DVec2, goal: DVec2) -> DVec2 {
    touching(portal.right, portal.left, from, goal)
}

/// Where the way from a point best crosses a segment, and the length of the rest, given that rest at each end. The
/// crossing leans toward the end with less left.
#[inline]
pub fn downhill([right, left]: [DVec2; 2], from: DVec2, [from_right, from_left]: [f64; 2]) -> (DVec2, f64) {
    let (heading, length) = (left - right).normalize_and_length();
    let offset = from - right;
    let fall = ((from_right - from_left) / length).clamp(-0.9999, 0.9999);
    let along = heading.dot(offset) + heading.perp_dot(offset).abs() * fall / (1.0 - fall * fall).sqrt();
    let along = along.clamp(0.0, length);
    (right + heading * along, from_right + (from_left - from_right) * (along / length))
}

/// Points about `spacing` apart along a portal. There is a limit to their number, so a portal that is long for the
/// query gets more of them where it passes the query's ends.
pub fn samples(portal: &Portal, changes_cost: bool, spacing: f64, ends: [DVec2; 2], stops: &mut Vec<DVec2>) {
    let (heading, length) = (portal.left - portal.right).normalize_and_length();
    let (fewest, most) = if changes_cost { (2.0, 16.0) } else { (1.0, 8.0) };
    let count = (length / spacing).ceil().clamp(fewest, most);
    let step = length / count;
    stops.extend([portal.right, portal.left]);
    stops.extend((1..count as usize).map(|index| portal.right + heading * (step * index as f64)));
    for end in ends {
        let (along, away) = (heading.dot(end - portal.right), heading.perp_dot(end - portal.right).abs().max(spacing));
        if away < 2.0 * step {
            let offsets = [0.0, -1.0, 1.0, -3.0, 3.0, -8.0, 8.0].into_iter().map(|times: f64| times * away);
            let near = offsets.filter(|offset| offset.abs() < step).map(|offset| along + offset);
            stops.extend(near.filter(|&at| 0.0 < at && at < length).map(|at| portal.right + heading * at));
        }
    }
}
