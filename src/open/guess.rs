//! Guessing an agent that suits a level's units, where its file names none.

use std::ops::RangeInclusive;

use rayon::prelude::*;

use crate::scene::{Agent, Level, Model, Profile, Scene, Suggestion};

/// A level that is narrower than this may be a miniature, so several sizes of agent are tried on it.
const SMALL_LEVEL: f64 = 30.0;
/// No sizes are tried on a level with more triangles, since each needs a bake.
const MOST_TRIANGLES_TRIED: usize = 100_000;
/// A person who can walk over this many square metres is in a level of their own size.
const A_ROOM: f64 = 10.0;
/// A given radius or height that is at least this share of the guess means a smaller agent, and not another unit.
const LEAST_SHARE: f64 = 1.0 / 8.0;

/// The guessed agent with the `given` values applied, and words that complete "This file names no agent, so ...".
pub fn agent(scene: &Scene, level: &Level, given: Profile) -> (Agent, String) {
    let (guess, kind) = match (level.suggestion, level.models.first()) {
        (Some(suggestion), _) => return suggested(suggestion, given),
        (None, Some(model)) => person_given(given, || person_for(scene, model, level.metre, given)),
        (None, None) => (Agent::default(), "the usual one"),
    };
    let agent @ Agent { radius, height, max_climb, .. } = given.applied_to(guess);
    (agent, format!("it gets {kind}: radius {radius}, height {height}, climb {max_climb}"))
}

fn suggested(suggestion: Suggestion, given: Profile) -> (Agent, String) {
    let Suggestion { agent: guess, reason } = suggestion;
    let Some(radius) = given.radius else {
        return (given.applied_to(guess), format!("its radius is {}, {reason}", guess.radius));
    };
    let factor =
        Some(radius / guess.radius).filter(|factor| factor.is_normal() && !(0.25..=4.0).contains(&factor.abs()));
    let agent = given.applied_to(suggestion.times(factor.map_or(1.0, f64::abs)).agent);
    (agent, format!("one of radius {radius} gets speed {}", agent.speed))
}

/// A person at `size` times life size, where a metre is `unit` long. A small figure climbs more for its size, as those
/// of toy levels do.
pub fn person(unit: f64, size: f64) -> Agent {
    let centimetres = [30.0 * size, 180.0 * size, 40.0 + 10.0 * size.log2(), 350.0 * size];
    let [radius, height, max_climb, speed] = centimetres.map(|length| (length * unit * 1e4).round() / 1e6);
    Agent { radius, height, max_climb, speed, ..Agent::default() }
}

/// A person in the unit that the `given` values suggest, since they say more of it than the level does. Otherwise
/// `guess`.
fn person_given(given: Profile, guess: impl FnOnce() -> (Agent, &'static str)) -> (Agent, &'static str) {
    let unit_of = |length: Option<f64>, metres: RangeInclusive<f64>| {
        let units = [(1.0, "a person in metres"), (100.0, "a person in centimetres")];
        units.into_iter().find(|(unit, _)| length.is_some_and(|length| metres.contains(&(length / unit))))
    };
    let of_unit = |(unit, kind): (f64, &'static str)| (person(unit, 1.0), kind);
    if let Some(unit) = unit_of(given.height, 1.2..=4.0).or(unit_of(given.radius, 0.2..=2.0)) {
        return of_unit(unit);
    }
    let (guess, kind) = guess();
    let in_metres = |agent: Profile| {
        let usable = |length: &f64| (1e-4..1e6).contains(length);
        let by_height = agent.height.filter(usable).map(|height| height / 1.8);
        by_height.or(agent.radius.filter(usable).map(|radius| radius / 0.3))
    };
    match in_metres(given) {
        Some(unit) if !(LEAST_SHARE..=1.001).contains(&(unit * 1.8 / guess.height)) => {
            (person(unit, 1.0), "a person scaled to what was given")
        }
        Some(_) => (guess, kind),
        // A climb varies too much to tell a size by, and can only show that the unit is wrong.
        None => {
            let is_far_off = |(unit, _): &(f64, &str)| (unit * 1.8 / guess.height).log10().abs() > 1.5;
            unit_of(given.max_climb, 0.1..=1.0).filter(is_far_off).map_or((guess, kind), of_unit)
        }
    }
}

/// A person in metres, unless the level would then be a doll's house, or have walls as high as towers.
fn person_for(scene: &Scene, model: &Model, metre: Option<f64>, given: Profile) -> (Agent, &'static str) {
    let size = model.volume.size();
    let is_built = model.measures.facing[2..].iter().sum::<f64>() > model.measures.facing[0] / 20.0;
    let across = size.x.max(size.z);
    // Maya says centimetres unless it is told otherwise, and many who use it take a unit for a metre.
    if let Some(metre) = metre.filter(|&metre| across >= 2.0 * metre && (!is_built || size.y >= metre)) {
        return (person(metre, 1.0), "a person in the unit that the file states");
    }
    let agent = match across {
        500.0.. if is_built && size.y >= 200.0 => return (person(100.0, 1.0), "a person in centimetres"),
        ..SMALL_LEVEL if model.len() <= MOST_TRIANGLES_TRIED => {
            let unit = if across < 3.0 { 10_f64.powf((across / 3.0).log10().floor()).max(0.01) } else { 1.0 };
            let people = [1.0, 0.5, 0.25].map(|size| person(unit, size));
            match (given.radius, given.height, given.max_climb) {
                // Only the speed is left to guess, and that is worth no bake.
                (Some(_), Some(height), Some(_)) => {
                    people.into_iter().rfind(|it| it.height >= height).unwrap_or(people[0])
                }
                _ => largest_that_reaches_enough(scene, people, unit),
            }
        }
        _ => person(1.0, 1.0),
    };
    (agent, if agent == person(1.0, 1.0) { "a person in metres" } else { "a person scaled to this small level" })
}

/// Levels made of toy kits have no true scale, so smaller sizes are baked if a person has little room. One is only
/// chosen if it reaches far more ground.
fn largest_that_reaches_enough(scene: &Scene, agents: [Agent; 3], unit: f64) -> Agent {
    let reach = |agent: Agent| {
        scene.for_agent(agent).bake().map_or(0.0, |mesh| mesh.islands.areas.iter().copied().fold(0.0, f64::max))
    };
    let mut reaches = vec![reach(agents[0])];
    if reaches[0] < A_ROOM * unit * unit {
        reaches.par_extend(agents[1..].par_iter().copied().map(reach));
    }
    let best = reaches.iter().copied().fold(0.0, f64::max);
    agents[reaches.iter().position(|&reach| reach >= 0.4 * best).unwrap_or(0)]
}
