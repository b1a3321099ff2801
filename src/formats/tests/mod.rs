//! The tests of `formats`.

mod deliveries;
mod images;
mod models;
