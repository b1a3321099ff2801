//! The `check` command.

use std::io::Write;

use clap::Args;
use serde_json::json;

use super::args::{LevelFlags, PlannerFlag, SearchFlags};
use super::level::with_progress;
use super::{Answer, Outcome, in_axes};
use crate::diagnose::{explained_probes, probe_title};
use crate::mesh::linked_islands;
use crate::words::{counted, grouped, length};

const MOST_DEFECTS_SHOWN: usize = 20;
const MOST_ISLANDS_SHOWN: usize = 8;

#[derive(Args)]
pub struct Options {
    /// Which search measures the probes
    #[arg(long, default_value = "optimal")]
    planner: PlannerFlag,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    search: SearchFlags,
    #[command(flatten)]
    level: LevelFlags,
}

pub fn run(options: &Options, out: &mut impl Write) -> Outcome {
    let scene = options.level.open()?;
    let routes: Vec<_> = scene.probes.iter().map(|(_, probe)| [probe.from, probe.to]).collect();
    let query = options.search.query(options.planner.into(), &scene, &options.level.file)?;
    let baked = options.level.bake_for(&scene, &routes, &query)?;
    let (mesh, islands) = (baked.mesh(), linked_islands(baked.mesh()));
    let found = if scene.bake_kind().is_finished() { baked.defects().to_vec() } else { mesh.verify() };
    let mut defects: Vec<String> = found.iter().map(|defect| baked.defect_in_words(defect)).collect();
    let lost = baked.counts().lost;
    defects.extend((lost > 0).then(|| format!("{} could not be triangulated", counted(lost, "outline"))));
    defects.extend((mesh.polygon_count() == 0).then(|| "nothing is walkable".to_owned()));

    let probes = with_progress("checking probes", |progress| explained_probes(&baked, &query, progress))?;
    let failed = probes.iter().filter(|(_, result, _)| !result.passed).count();
    let passed = defects.is_empty() && failed == 0;

    if options.json {
        let probes = probes.iter().map(|(probe, result, why)| {
            let why = why.as_ref().map(super::explain::to_json);
            json!({"name": probe.name, "agent": probe.agent, "passed": result.passed, "length": result.length, "summary": result.summary, "explanation": why})
        });
        let islands: Vec<_> = islands.iter().map(|&(area, at)| json!({"area": area, "at": at.to_array()})).collect();
        let probes: Vec<_> = probes.collect();
        let report = json!({"passed": passed, "defects": defects, "islands": islands, "probes": probes});
        writeln!(out, "{}", in_axes(report, scene.axes))?;
        return Ok(Answer::from(passed));
    }
    let label = |passed: bool| if passed { "ok  " } else { "FAIL" };
    let polygons = counted(baked.mesh().polygon_count(), "polygon");
    writeln!(out, "{} the mesh has {polygons} and {}", label(defects.is_empty()), counted(defects.len(), "defect"))?;
    write_some(&defects, MOST_DEFECTS_SHOWN, "--json lists them all", out)?;
    if islands.len() > 1 {
        writeln!(out, "note it is in {} that no link joins", counted(islands.len(), "island"))?;
        let lines =
            islands.iter().map(|&(area, at)| format!("area {} round {}", length(area), baked.place_in_words(at)));
        write_some(&lines.collect::<Vec<_>>(), MOST_ISLANDS_SHOWN, "`explain --all` lists them, and says why", out)?;
    }
    for (position, (probe, result, why)) in probes.iter().enumerate() {
        writeln!(out, "{} {} is {}", label(result.passed), probe_title(probe, position), result.summary)?;
        if let Some(why) = why {
            writeln!(out, "     {}", super::explain::with_place(why, &baked))?;
        }
    }
    writeln!(out, "{} of {} passed", probes.len() - failed, counted(probes.len(), "probe"))?;
    Ok(Answer::from(passed))
}

fn write_some(lines: &[String], most: usize, advice: &str, out: &mut impl Write) -> std::io::Result<()> {
    let rest = (lines.len() > most).then(|| format!("and {} more; {advice}", grouped(lines.len() - most)));
    lines.iter().take(most).chain(&rest).try_for_each(|line| writeln!(out, "     {line}"))
}
