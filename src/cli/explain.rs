//! The `explain` command.

use std::io::Write;
use std::path::PathBuf;

use clap::Args;
use serde_json::{Map, Value, json};

use super::args::{LevelFlags, SearchFlags, point};
use super::level::with_progress;
use super::{Answer, Failure, Outcome, in_axes};
use crate::diagnose::{Advice, Cause, Diagnosis, Fix, Island, Reach, Remedy, explain, findings, reach};
use crate::files::check_not_a_source;
use crate::geometry::Point;
use crate::overlay::{Report, check_report_path};
use crate::path::Planner;
use crate::scene::{Link, Mark};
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
    /// With --all, also write the findings as one page with pictures: .html
    #[arg(long, value_name = "REPORT", requires = "all", conflicts_with = "to")]
    out: Option<PathBuf>,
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
    if let Some(path) = &options.out {
        check_report_path(path).and_then(|()| check_not_a_source(path, &options.level.file, &scene))?;
    }
    let query = options.search.query(Planner::AStar, &scene, &options.level.file)?;
    let ends @ [from, _] = [options.from, options.to.unwrap_or(options.from)].map(|end| scene.axes.meant(end));
    let baked = options.level.bake_for(&scene, &[ends], &query)?;
    if options.all {
        let found = with_progress("trying other agents", |progress| reach(&baked, from, &query, progress))?;
        let found = found.map_err(|why| Failure::Usage(format!("--from: {}", why.message)))?;
        if let Some(path) = &options.out {
            let findings =
                with_progress("measuring gaps", |progress| findings(&baked, Some(&found), &query, progress))?;
            let title = options.level.file.file_name().unwrap_or_default().to_string_lossy();
            let start = baked.place_in_words(baked.position_of(from));
            Report { title: &title, baked: &baked, start, findings: &findings }.save(path)?;
        }
        return list(&found, &baked, options.json, out);
    }
    let explanation = with_progress("trying other agents", |progress| explain(&baked, ends, &query, progress))?;
    if options.json {
        writeln!(out, "{}", in_axes(to_json(&explanation), scene.axes))?;
    } else {
        let verdict = if explanation.cause == Cause::None { "There is a path." } else { "There is no path." };
        write!(out, "{verdict} ")?;
        write_in_full(&explanation, &baked, "", out)?;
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
        writeln!(out, "{}", in_axes(json!({"cut_off": cut_off, "traps": traps}), baked.scene.axes))?;
        return Ok(answer);
    }
    for (islands, what) in [(cut_off, "cannot be reached"), (traps, "can be reached, but not left")] {
        writeln!(out, "{} {what}{}", counted(islands.len(), "island"), if islands.is_empty() { "." } else { ":" })?;
        for Island { area, point, explanation } in islands {
            writeln!(out, "  area {} round {}", length(*area), baked.place_in_words((*point).into()))?;
            write!(out, "    ")?;
            write_in_full(explanation, baked, "    ", out)?;
        }
    }
    Ok(answer)
}

/// An object with the keys of an explanation after its own.
pub fn with_explanation(mut object: Value, explanation: &Diagnosis) -> Value {
    to_json(explanation).as_object().into_iter().flatten().for_each(|(key, value)| object[key] = value.clone());
    object
}

/// The problem and its place, and then a line for each piece of advice.
fn write_in_full(explanation: &Diagnosis, baked: &Baked, indent: &str, out: &mut impl Write) -> std::io::Result<()> {
    writeln!(out, "{}{}", explanation.message, directions(explanation, baked))?;
    explanation.advice.iter().try_for_each(|advice| writeln!(out, "{indent}  - {advice}"))
}

/// The problem, the likeliest advice and the place, on one line.
pub fn with_place(explanation: &Diagnosis, baked: &Baked) -> String {
    format!("{}{}", explanation.summary(), directions(explanation, baked))
}

fn directions(explanation: &Diagnosis, baked: &Baked) -> String {
    explanation.directions(baked).map_or_else(String::new, |directions| format!(" {directions}"))
}

fn advice_to_json(Advice { message, remedy }: &Advice) -> Value {
    match remedy {
        Remedy::Level { at, .. } => json!({"kind": "level", "message": message, "at": at}),
        Remedy::Marks { at, marks } => {
            let row = |mark: &Mark| {
                let mut row = json!({"parts": mark.parts});
                match &mark.link {
                    Some(link) => row["link"] = json!(link),
                    None => [row["volume"], row["area"]] = [json!(true), json!(mark.area)],
                }
                row
            };
            json!({"kind": "level", "message": message, "at": at, "marks": marks.iter().map(row).collect::<Vec<_>>()})
        }
        Remedy::Links(links) => {
            let row = |link: &Link| json!({"from": link.from.xyz(), "to": link.to.xyz(), "two_way": link.two_way});
            json!({"kind": "links", "message": message, "links": links.iter().map(row).collect::<Vec<_>>()})
        }
        Remedy::Agent(fixes) => {
            let limits: Map<_, _> =
                fixes.iter().filter_map(Fix::setting).map(|(key, value)| (key.into(), json!(value))).collect();
            json!({"kind": "agent", "message": message, "agent": limits})
        }
    }
}

pub fn to_json(explanation: &Diagnosis) -> Value {
    let mut answer = json!({"cause": explanation.cause.key(), "message": explanation.summary()});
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
    for fix in explanation.fix.iter().chain(explanation.link_fix.iter().flat_map(|link_fix| &link_fix.fixes)) {
        match fix {
            Fix::Radius(radius) => answer["max_radius"] = json!(radius),
            Fix::Height(height) => answer["max_height"] = json!(height),
            Fix::Climb(climb) => answer["min_climb"] = json!(climb),
            Fix::Slope(slope) => answer["min_slope"] = json!(slope),
            Fix::Drop(depth) => answer["min_drop"] = json!(depth),
            Fix::Mantle(height) => answer["min_mantle"] = json!(height),
            Fix::Jump(width) => answer["min_jump"] = json!(width),
            Fix::Vault(height) => answer["min_vault"] = json!(height),
            Fix::Crouch(height) => answer["max_crouch_height"] = json!(height),
            Fix::Allow(names) => answer["allow"] = json!(names),
        }
    }
    if explanation.cause == Cause::Several {
        answer["fixes"] = explanation.parts.iter().map(to_json).collect();
    }
    answer["advice"] = explanation.advice.iter().map(advice_to_json).collect();
    answer
}
