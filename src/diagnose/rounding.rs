//! The round numbers that a fix is given in.

/// The relative precision of a fix. With the 4% that corners may take, a radius stays within 5% of the best.
const PRECISION: f64 = 0.012;

/// The step between round numbers near `value`, as a multiple of 1, 2 or 5 over a power of ten.
fn round_step(value: f64) -> (f64, f64) {
    let wanted = (value * PRECISION).max(1e-4);
    let scale = 10_f64.powi(-(wanted.log10().floor() as i32));
    ([5.0, 2.0].into_iter().find(|multiple| multiple / scale <= wanted).unwrap_or(1.0), scale)
}

pub fn round_down(value: f64) -> f64 {
    let (multiple, scale) = round_step(value);
    ((value * scale / multiple).floor() * multiple / scale).max(0.0)
}

/// A round number near the middle of `low` and `high`. `None` if they are already as close as the search needs.
pub fn round_between(low: f64, high: f64) -> Option<f64> {
    let (multiple, scale) = round_step(high);
    let middle = (low.midpoint(high) * scale / multiple).round() * multiple / scale;
    (low < middle && middle < high).then_some(middle)
}

pub fn round_up(value: f64) -> f64 {
    let (multiple, scale) = round_step(value);
    (value * scale / multiple).ceil() * multiple / scale
}
