//! The `clearance` command.

use std::io::Write;

use clap::Args;
use serde_json::json;

use super::args::LevelFlags;
use super::level::with_progress;
use super::{Answer, Failure, Outcome, in_axes};
use crate::diagnose::{Door, Stake, doors};
use crate::path::Query;
use crate::words::{counted, length};

#[derive(Args)]
pub struct Options {
    /// Print the list as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    level: LevelFlags,
}

pub fn run(options: &Options, out: &mut impl Write) -> Outcome {
    let scene = options.level.open()?;
    if scene.bake_kind().is_finished() {
        let file = options.level.file.display();
        return Err(Failure::Usage(format!("{file} is a finished mesh, which does not know the level's walls")));
    }
    let baked = options.level.bake_for(&scene, &[], &Query::default())?;
    let doors = with_progress("measuring gaps", |progress| doors(&baked, progress))?;
    if options.json {
        let row = |door: &Door| {
            let (key, stake) = match door.stake {
                Stake::Ground(area) => ("ground", area),
                Stake::Detour(length) => ("detour", length),
            };
            json!({"at": door.at, "width": door.width, "open": door.is_open, "max_radius": door.max_radius, key: stake})
        };
        writeln!(out, "{}", in_axes(json!({"doors": doors.iter().map(row).collect::<Vec<_>>()}), scene.axes))?;
        return Ok(Answer::Yes);
    }
    let (shut, width) = (doors.iter().filter(|door| !door.is_open).count(), length(2.0 * scene.agent.radius));
    writeln!(out, "{} of {} shut for an agent {width} wide", shut, counted(doors.len(), "door"))?;
    for Door { is_open, gap, stake, .. } in &doors {
        let (state, place) = (if *is_open { "open" } else { "SHUT" }, baked.place_in_words(gap.center()));
        writeln!(out, "{state} {} wide at {place}: {stake}", gap.spelt_width())?;
    }
    Ok(Answer::Yes)
}
