//! The tests of `path`.

mod costs;
mod shortest;
