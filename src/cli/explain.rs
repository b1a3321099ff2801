//! The `explain` command.

use std::io::Write;

use clap::Args;
use serde_json::{Value, json};

use super::args::{LevelFlags, SearchFlags, point};
use super::level::with_progress;
use super::{Answer, Outcome};
use crate::diagnose::{Cause, Diagnosis, Fix, explain};
use crate::geometry::Point;
use crate::path::Planner;
use crate::world::Baked;

#[derive(Args)]
pub struct Options {
    /// The start, as X,Z or X,Y,Z
    #[arg(long, value_name = "POINT", value_parser = point, allow_hyphen_values = true)]
    from: Point,
    /// The goal
    #[arg(long, value_name = "POINT", value_parser = point, allow_hyphen_values = true)]
    to: Point,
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
    let baked = options.level.bake_for(&scene, &[[options.from, options.to]], &query)?;
    let explanation =
        with_progress("trying other agents", |progress| explain(&baked, [options.from, options.to], &query, progress))?;
    if options.json {
        writeln!(out, "{}", to_json(&explanation))?;
    } else {
        let verdict = if explanation.cause == Cause::None { "There is a path." } else { "There is no path." };
        writeln!(out, "{verdict} {}", with_place(&explanation, &baked))?;
    }
    Ok(Answer::from(explanation.cause == Cause::None))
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
    match &explanation.fix {
        Some(Fix::Radius(radius)) => answer["max_radius"] = json!(radius),
        Some(Fix::Height(height)) => answer["max_height"] = json!(height),
        Some(Fix::Climb(climb)) => answer["min_climb"] = json!(climb),
        Some(Fix::Slope(slope)) => answer["min_slope"] = json!(slope),
        Some(Fix::Allow(names)) => answer["allow"] = json!(names),
        None => {}
    }
    if explanation.cause == Cause::Several {
        answer["fixes"] = explanation.parts.iter().map(to_json).collect();
    }
    answer
}
