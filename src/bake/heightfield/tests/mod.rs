//! The tests of `heightfield`.

mod exactness;
mod meshes;
mod steps;
