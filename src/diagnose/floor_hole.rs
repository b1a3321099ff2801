//! Whether only a hole in the floor lies between two places.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::gaps::Gap;
use super::walkability::wall_between;
use crate::geometry::space::{Ray, normal, raised};
use crate::geometry::{Bounds, Point};
use crate::words;
use crate::world::Baked;

const SAMPLES: u32 = 100;

/// A hole in the floor, with nothing else in the way.
#[derive(Clone, Debug, PartialEq)]
pub struct FloorHole {
    /// A point on the mesh at each side of the hole.
    pub link: [Point; 2],
    pub gap: Gap,
    /// Completes "There is ...".
    pub words: String,
}

impl FloorHole {
    /// `None` if the two places are not about level, or a wall is between them.
    pub fn between(baked: &Baked, ends @ [from, to]: [DVec3; 2]) -> Option<Self> {
        let is_level = (from.y - to.y).abs() <= baked.scene.agent.max_climb + baked.tolerances()[1];
        (is_level && wall_between(baked, ends).is_none()).then(|| hole_between(baked, ends))?
    }
}

fn hole_between(baked: &Baked, [from, to]: [DVec3; 2]) -> Option<FloorHole> {
    let climb = baked.scene.agent.max_climb + baked.unmasked.relief.map_or(1e-3, |relief| relief.tolerance);
    let heights = [from.y.min(to.y) - climb, from.y.max(to.y) + climb];
    let at = |step: f64| from.xz().lerp(to.xz(), step / f64::from(SAMPLES));
    let grounds: Vec<_> = (0..=SAMPLES).map(|step| ground_at(baked, at(step.into()), heights)).collect();
    let (first, last) = (grounds.iter().position(Option::is_none)?, grounds.iter().rposition(Option::is_none)?);
    let titles = [grounds.get(first.checked_sub(1)?)?, grounds.get(last + 1)?].map(|ground| ground.clone().flatten());
    let ends = [first as f64 - 0.5, last as f64 + 0.5].map(at);
    let gap = Gap { ends, height: from.y.midpoint(to.y), passes: 0.0 };
    let sides = match titles {
        [Some(near), Some(far)] if near != far => format!(" between {near} and {far}"),
        [Some(only), _] | [_, Some(only)] => format!(" at {only}"),
        _ => String::new(),
    };
    let words = format!("a hole about {:.2} wide{sides}", gap.width());
    let tidy = |end: DVec3| {
        let end = (end * 1e3).round() / 1e3;
        Point { plan: end.xz(), height: baked.has_heights().then_some(end.y) }
    };
    Some(FloorHole { link: [from, to].map(tidy), gap, words })
}

/// The ground at a place between two heights: `None` if there is none, and otherwise its quoted name, if it has one.
fn ground_at(baked: &Baked, at: DVec2, [low, high]: [f64; 2]) -> Option<Option<String>> {
    let ray = Ray::between(raised(at, high), raised(at, low));
    let name = match baked.scene.first_hit(ray, |triangle| normal(triangle).y > 0.0) {
        Some(hit) => hit.name.map(|name| name.to_string()),
        None => {
            let (gives_ground, rings) = (baked.scene.gives_ground(), baked.rings_near(Bounds::at(at)));
            let mut pieces = rings.iter().map(|ring| ring.piece()).filter(|piece| gives_ground(piece));
            let is_level = |top: f64| !baked.has_heights() || (low..=high).contains(&top);
            pieces.find(|piece| is_level(piece.heights()[1]) && piece.shape.contains(at))?.name.clone()
        }
    };
    Some(name.as_deref().map(words::quoted))
}
