//! The limits on a scene's size and on its numbers.

pub const MAX_TRIANGLES: usize = 20_000_000;
pub const MAX_COORDINATE: f64 = 10_000_000.0;
pub const MAX_COST: f64 = 1e15;
pub const MAX_RADIUS: f64 = 10_000.0;
pub const MIN_COST: f64 = 1e-12;
