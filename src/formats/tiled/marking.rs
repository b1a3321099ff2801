//! Whether a layer's name marks it as solid, and cutting bridges out of the obstacles under them.

use glam::I64Vec2;

use crate::files::error::Fault;
use crate::formats::budget::Budget;
use crate::geometry::{Bounds, BoxIndex, boolean, lattice};
use crate::scene::{Piece, Shape};

const SOLID_WORDS: [&str; 4] = ["colli", "obstacle", "wall", "solid"];
const NEGATIONS: [&str; 4] = ["no", "non", "not", "without"];

/// True for a name such as `Walls`, false for one such as `no_collision`, and `None` for one that says neither.
pub fn says_solid(name: &str) -> Option<bool> {
    let mut spaced = String::new();
    for (before, letter) in std::iter::once(' ').chain(name.chars()).zip(name.chars()) {
        spaced.extend((before.is_lowercase() && letter.is_uppercase()).then_some(' '));
        spaced.extend(if letter.is_alphabetic() { letter } else { ' ' }.to_lowercase());
    }
    let words: Vec<&str> = spaced.split_whitespace().collect();
    let verdicts = words.iter().enumerate().filter_map(|(place, word)| {
        let prefix = &word[..SOLID_WORDS.iter().find_map(|solid| word.find(solid))?];
        let before = if prefix.is_empty() { words[..place].last().copied().unwrap_or_default() } else { prefix };
        let is_denied_after =
            word.ends_with("less") || words.get(place + 1).is_some_and(|it| ["off", "free"].contains(it));
        Some(!NEGATIONS.contains(&before) && !is_denied_after)
    });
    verdicts.max()
}

/// Ground that is open whatever lies under it.
pub struct Bridge {
    pub rings: Vec<Vec<I64Vec2>>,
    /// How many obstacles and areas were drawn before it.
    pub order: usize,
}

/// Each obstacle or area, less the bridges that are drawn over it.
pub fn under_bridges(obstacles: Vec<Piece>, bridges: &[Bridge], corners: &mut Budget) -> Result<Vec<Piece>, Fault> {
    let index =
        BoxIndex::new(bridges.iter().map(|it| Bounds::of(it.rings.iter().flatten().copied().map(lattice::unsnap))));
    let mut left = Vec::new();
    for (order, mut obstacle) in obstacles.into_iter().enumerate() {
        let mut over = Vec::new();
        for bridge in index.overlapping(obstacle.shape.bounds()).map(|found| &bridges[found]) {
            corners.spend(bridge.rings.iter().map(Vec::len).sum())?;
            over.extend(bridge.rings.iter().filter(|_| bridge.order > order).cloned());
        }
        if !over.is_empty() {
            obstacle.shape = Shape::lattice_region(&boolean::without(&obstacle.shape.lattice_rings(true), &over));
        }
        left.extend((obstacle.shape.point_count() > 0).then_some(obstacle));
    }
    Ok(left)
}
