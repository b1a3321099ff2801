//! Asking what the bake made of the ground, for explanations and pictures.

mod query;
mod view;

pub use query::{Floor, GroundQuery, Obstruction, ReflexCorner};
pub use view::{Fate, Part};
