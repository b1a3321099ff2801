//! Finding the face that shuts a way only because it points down.

use glam::{DVec3, Vec3Swizzles};

use super::advice::Advice;
use super::explanation::{Cause, Diagnosis};
use super::search::Search;
use super::trial::Trials;
use crate::geometry::space::{Ray, normal};
use crate::geometry::{Bounds, Point};
use crate::words;
use crate::world::Cancelled;

const SAMPLES: u32 = 24;

/// The diagnosis if a face between two places points down, and would join them if it did not.
pub fn flipped_face(search: &Search, [from, to]: [DVec3; 2]) -> Result<Option<Diagnosis>, Cancelled> {
    let Search { baked, query, progress, .. } = *search;
    let agent = baked.scene.agent;
    let reach = DVec3::Y * (agent.max_climb.max(agent.height / 20.0) + agent.radius * (from.y - to.y).abs().min(1.0));
    let under = |at: DVec3, sign: f64| {
        baked.scene.first_hit(Ray::between(at + reach, at - reach), |it| sign * normal(it).y > 0.0)
    };
    let samples = (1..SAMPLES).map(|step| from.lerp(to, f64::from(step) / f64::from(SAMPLES)));
    let mut bare = samples.filter(|&at| under(at, 1.0).is_none()).filter_map(|at| under(at, -1.0));
    let Some(hit) = bare.find(|hit| !hit.is_of_a_solid) else { return Ok(None) };

    let mut two_sided = baked.clone();
    two_sided.scene.is_two_sided = true;
    let region = Bounds::of([from.xz(), to.xz()]).grown(agent.height);
    if !Trials::new(&two_sided, region, [from, to].map(Point::from), query, progress).attempt(agent)?.gets_through() {
        return Ok(None);
    }
    let owner = hit.name.map_or_else(String::new, |name| format!(" of {}", words::quoted(&name)));
    let place = baked.place_in_words(hit.at);
    let problem = format!("There is a flipped face{owner} at {place}: it points down, so it is not ground.");
    let advice = vec![Advice::level(hit.at, "Turn the face over.".to_owned())];
    Ok(Some(Diagnosis { advice, ..Diagnosis::new(Cause::Separated, Some(hit.at), problem) }))
}
