//! The tests of `heightfield`.

mod exactness;
mod leaps;
mod meshes;
mod steps;
