//! The `check` command.

use std::io::Write;

use clap::Args;
use glam::Vec3Swizzles;
use serde_json::json;

use super::args::{LevelFlags, PlannerFlag, SearchFlags};
use super::level::with_progress;
use super::{Answer, Outcome};
use crate::diagnose::{check_probe, explain, probe_title};
use crate::geometry::Point;
use crate::mesh::island_places;
use crate::words::{self, counted};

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
    let (mesh, islands) = (baked.mesh(), island_places(baked.mesh()));
    let found = if scene.bake_kind().is_finished() { baked.defects().to_vec() } else { mesh.verify() };
    let mut defects: Vec<String> = found.iter().map(ToString::to_string).collect();
    let lost = baked.counts().lost;
    defects.extend((lost > 0).then(|| format!("{} could not be triangulated", counted(lost, "outline"))));
    defects.extend((mesh.polygon_count() == 0).then(|| "nothing is walkable".to_owned()));

    let mut probes = Vec::new();
    for (_, probe) in scene.probes.iter() {
        let result = check_probe(&baked, probe, &query);
        let is_shut_wrongly = probe.reachable && result.length.is_none();
        let why = |progress: &_| explain(&baked, [probe.from, probe.to], &query, progress);
        probes.push((probe, result, is_shut_wrongly.then(|| with_progress("trying other agents", why)).transpose()?));
    }
    let failed = probes.iter().filter(|(_, result, _)| !result.passed).count();
    let passed = defects.is_empty() && failed == 0;

    if options.json {
        let probes = probes.iter().map(|(probe, result, why)| {
            let why = why.as_ref().map(super::explain::to_json);
            json!({"name": probe.name, "passed": result.passed, "length": result.length, "summary": result.summary, "explanation": why})
        });
        let islands: Vec<_> = islands
            .iter()
            .map(|&(island, at)| json!({"area": mesh.islands.areas[island], "at": at.to_array()}))
            .collect();
        let probes: Vec<_> = probes.collect();
        writeln!(out, "{}", json!({"passed": passed, "defects": defects, "islands": islands, "probes": probes}))?;
        return Ok(Answer::from(passed));
    }
    let label = |passed: bool| if passed { "ok  " } else { "FAIL" };
    let polygons = counted(baked.mesh().polygon_count(), "polygon");
    writeln!(out, "{} the mesh has {polygons} and {}", label(defects.is_empty()), counted(defects.len(), "defect"))?;
    defects.iter().take(MOST_DEFECTS_SHOWN).try_for_each(|defect| writeln!(out, "     {defect}"))?;
    if islands.len() > 1 {
        writeln!(out, "note it is in {}", counted(islands.len(), "island"))?;
        for &(island, at) in islands.iter().take(MOST_ISLANDS_SHOWN) {
            let area = words::length(mesh.islands.areas[island]);
            let at = words::point(mesh.relief.map_or(Point::above(at.xz()), |_| at.into()).numbers());
            writeln!(out, "     island {island} has area {area}, round {at}")?;
        }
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
