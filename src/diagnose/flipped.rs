//! Finding the face that shuts a way only because it points down.

use glam::{DVec3, Vec3Swizzles};

use super::blockage::samples_of;
use super::trial::Attempt;
use crate::geometry::Bounds;
use crate::geometry::space::{Ray, normal};
use crate::words;
use crate::world::Baked;

pub struct FlippedFace {
    pub at: DVec3,
    /// Completes "There is ...".
    pub words: String,
}

/// The same bake with a scene in which both sides of each open surface are ground. `None` if no face points down.
pub fn with_two_sides(baked: &Baked) -> Option<Baked> {
    let mut two_sided = baked.scene.models().any(|model| model.measures.facing[1] > 0.0).then(|| baked.clone())?;
    two_sided.scene.is_two_sided = true;
    Some(two_sided)
}

/// If an `attempt` [with two sides](with_two_sides) gets through, the first face along it that points down is to blame.
pub fn flipped_face(baked: &Baked, attempt: &Attempt) -> Option<FlippedFace> {
    let agent = baked.scene.agent;
    let samples = if attempt.gets_through() { samples_of(&attempt.route, agent.height / 20.0) } else { Vec::new() };
    let reach = DVec3::Y * agent.max_climb.max(agent.height / 20.0);
    let under = |at: DVec3, sign: f64| {
        baked.scene.first_hit(Ray::between(at + reach, at - reach), |it| sign * normal(it).y > 0.0)
    };
    let mut bare = samples.into_iter().filter(|&at| under(at, 1.0).is_none()).filter_map(|at| under(at, -1.0));
    let is_flipped = |at: DVec3| baked.survey(Bounds::at(at.xz())).is_some_and(|survey| survey.is_flipped_at(at));
    bare.find(|hit| is_flipped(hit.at)).map(|hit| {
        let owner = hit.name.map_or_else(String::new, |name| format!(" of {}", words::quoted(&name)));
        let place = baked.place_in_words(hit.at);
        let words = format!("a flipped face{owner} at {place}: it points down, so it is not ground");
        FlippedFace { at: hit.at, words }
    })
}
