//! The tests of `heightfield`.

mod crouching;
mod exactness;
mod meshes;
mod props;
mod steps;
mod volumes;
