//! The tests of `path`.

mod costs;
mod queries;
mod shortest;
