//! The tests of `heightfield`.

mod exactness;
mod meshes;
mod props;
mod steps;
