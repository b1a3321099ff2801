//! The outline of a thick line.

use glam::DVec2;

/// A mitre is cut off this many half thicknesses from its bend. Otherwise a hairpin would grow an endless spike.
const MITRE_LIMIT: f64 = 5.0;

/// One ring that winds round every stretch and every mitre of the wall. It crosses itself at bends.
pub fn ring(points: &[DVec2], thickness: f64) -> Vec<DVec2> {
    let mut line = points.to_vec();
    line.dedup();
    if line.len() < 2 {
        return Vec::new();
    }
    if line.len() > 3 && line.first() == line.last() {
        // Going over the first stretch again mitres the bend where a loop closes.
        line.push(line[1]);
    }
    let mut ring = Vec::new();
    add_right_side(&line, thickness / 2.0, &mut ring);
    line.reverse();
    add_right_side(&line, thickness / 2.0, &mut ring);
    ring
}

fn add_right_side(line: &[DVec2], half: f64, ring: &mut Vec<DVec2>) {
    let headings: Vec<DVec2> = line.windows(2).map(|pair| (pair[1] - pair[0]).normalize_or(DVec2::X)).collect();
    ring.push(line[0] - headings[0].perp() * half);
    for (&bend, pair) in line[1..].iter().zip(headings.windows(2)) {
        let (arriving, leaving) = (pair[0], pair[1]);
        let (end, start) = (bend - arriving.perp() * half, bend - leaving.perp() * half);
        let turn = arriving.perp_dot(leaving).atan2(arriving.dot(leaving));
        let (sin, cos) = (turn / 2.0).sin_cos();
        if turn < 0.0 {
            ring.extend([end, bend, start]);
        } else if cos * MITRE_LIMIT >= 1.0 {
            ring.push(end + arriving * (half * sin / cos));
        } else {
            let reach = half * (MITRE_LIMIT - cos) / sin;
            ring.extend([end + arriving * reach, start - leaving * reach]);
        }
    }
    ring.push(line[line.len() - 1] - headings[headings.len() - 1].perp() * half);
}
