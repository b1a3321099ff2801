//! The tests of `diagnose`.

#[cfg(feature = "app")]
mod flat;
mod in_3d;
