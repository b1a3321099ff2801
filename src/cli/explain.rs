//! The `explain` command.

use std::io::Write;

use clap::Args;
use serde_json::{Value, json};

use super::args::{LevelFlags, SearchFlags, point};
use super::level::with_progress;
use super::{Answer, Failure, Outcome};
use crate::diagnose::{Cause, Diagnosis, Fix, Island, Reach, explain, reach};
use crate::geometry::Point;
use crate::path::Planner;
use crate::words::{counted, length};
use crate::world::Baked;

#[derive(Args)]
pub struct Options {
    /// The start, as X,Z or X,Y,Z
    #[arg(long, value_name = "POINT", value_parser = point, allow_hyphen_values = true)]
    from: Point,
    /// The goal
    #[arg(long, value_name = "POINT", value_parser = point, allow_hyphen_values = true, required_unless_present = "all")]
    to: Option<Point>,
    /// List all the ground that cannot be reached from the start, and all that cannot be left
    #[arg(long, conflicts_with = "to")]
    all: bool,
    /// Print the answer as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    search: SearchFlags,
    #[command(flatten)]
    level: LevelFlags,
}

pub fn run(options: &Options, out: &mut impl Write) -> Outcome {
    let scene = options.level.open()?;
    let query = options.search.query(Planner::AStar, &scene, &options.level.file)?;
    let ends = [options.from, options.to.unwrap_or(options.from)];
    let baked = options.level.bake_for(&scene, &[ends], &query)?;
    if options.all {
        let found = with_progress("trying other agents", |progress| reach(&baked, options.from, &query, progress))?;
        return list(
            &found.map_err(|why| Failure::Usage(format!("--from: {}", why.message)))?,
            &baked,
            options.json,
            out,
        );
    }
    let explanation = with_progress("trying other agents", |progress| explain(&baked, ends, &query, progress))?;
    if options.json {
        writeln!(out, "{}", to_json(&explanation))?;
    } else {
        let verdict = if explanation.cause == Cause::None { "There is a path." } else { "There is no path." };
        writeln!(out, "{verdict} {}", with_place(&explanation, &baked))?;
    }
    Ok(Answer::from(explanation.cause == Cause::None))
}

fn list(Reach { cut_off, traps }: &Reach<Diagnosis>, baked: &Baked, as_json: bool, out: &mut impl Write) -> Outcome {
    let answer = Answer::from(cut_off.is_empty() && traps.is_empty());
    if as_json {
        let row = |island: &Island<Diagnosis>| {
            with_explanation(json!({"area": island.area, "point": island.point}), &island.explanation)
        };
        let [cut_off, traps] = [cut_off, traps].map(|islands| islands.iter().map(row).collect::<Vec<_>>());
        writeln!(out, "{}", json!({"cut_off": cut_off, "traps": traps}))?;
        return Ok(answer);
    }
    for (islands, what) in [(cut_off, "cannot be reached"), (traps, "can be reached, but not left")] {
        writeln!(out, "{} {what}{}", counted(islands.len(), "island"), if islands.is_empty() { "." } else { ":" })?;
        for Island { area, point, explanation } in islands {
            writeln!(out, "  area {} round {}", length(*area), baked.place_in_words((*point).into()))?;
            writeln!(out, "    {}", with_place(explanation, baked))?;
        }
    }
    Ok(answer)
}

/// An object with the keys of an explanation after its own.
pub fn with_explanation(mut object: Value, explanation: &Diagnosis) -> Value {
    to_json(explanation).as_object().into_iter().flatten().for_each(|(key, value)| object[key] = value.clone());
    object
}

pub fn with_place(explanation: &Diagnosis, baked: &Baked) -> String {
    let directions = explanation.directions(baked).map_or_else(String::new, |directions| format!(" {directions}"));
    format!("{}{directions}", explanation.message)
}

pub fn to_json(explanation: &Diagnosis) -> Value {
    let mut answer = json!({"cause": explanation.cause.key(), "message": explanation.message});
    if let Some(at) = explanation.at {
        answer["at"] = json!(at.to_array());
    }
    if let Some(gap) = explanation.gap {
        answer["gap"] = json!(gap.width());
    }
    if let Some(hole) = &explanation.hole {
        let [from, to] = hole.link.map(Point::xyz);
        answer["hole"] = json!({"width": hole.gap.width(), "from": from, "to": to});
    }
    for fix in explanation.fix.iter().chain(explanation.leaps.iter().flat_map(|leaps| &leaps.fixes)) {
        match fix {
            Fix::Radius(radius) => answer["max_radius"] = json!(radius),
            Fix::Height(height) => answer["max_height"] = json!(height),
            Fix::Climb(climb) => answer["min_climb"] = json!(climb),
            Fix::Slope(slope) => answer["min_slope"] = json!(slope),
            Fix::Drop(depth) => answer["min_drop"] = json!(depth),
            Fix::Mantle(height) => answer["min_mantle"] = json!(height),
            Fix::Jump(width) => answer["min_jump"] = json!(width),
            Fix::Allow(names) => answer["allow"] = json!(names),
        }
    }
    if explanation.cause == Cause::Several {
        answer["fixes"] = explanation.parts.iter().map(to_json).collect();
    }
    answer
}
