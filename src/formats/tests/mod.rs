//! The tests of `formats`.

mod images;
mod models;
