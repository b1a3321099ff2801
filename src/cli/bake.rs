use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, ValueEnum};
use serde_json::json;

use super::args::LevelFlags;
use super::{Answer, Outcome};
use crate::bake::Stage;
use crate::formats::{self, check_not_a_source};
use crate::words::{counted, duration, length};
use crate::world::Baked;

#[derive(Args)]
pub struct Options {
    /// Write the mesh to this .json file
    #[arg(long, value_name = "MESH")]
    out: Option<PathBuf>,
    /// Where to stop
    #[arg(long, default_value = "polygons")]
    stage: StageFlag,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    level: LevelFlags,
}

#[derive(Clone, Copy, ValueEnum)]
enum StageFlag {
    /// Triangles as they were clipped
    Ears,
    /// Triangles after the Delaunay flips
    Triangles,
    /// Convex polygons after the Hertel-Mehlhorn merge
    Polygons,
}

pub fn run(options: &Options, out: &mut impl Write) -> Outcome {
    let scene = options.level.open()?;
    if let Some(path) = &options.out {
        formats::check_mesh_path(path).and_then(|()| check_not_a_source(path, &options.level.file, &scene))?;
    }
    let stage = match options.stage {
        StageFlag::Ears => Stage::Ears,
        StageFlag::Triangles => Stage::Flipped,
        StageFlag::Polygons => Stage::Merged,
    };
    let baked = options.level.bake(&scene, &[stage])?;
    if let Some(path) = &options.out {
        baked.mesh().export(path)?;
    }
    if options.json {
        writeln!(out, "{}", report(&baked))?;
        return Ok(Answer::Yes);
    }
    let (mesh, census) = (baked.mesh(), baked.census());
    let tiling = baked.grid.tile_size().map_or_else(String::new, |side| format!(" of size {}", length(side)));
    writeln!(
        out,
        "Baked {} at radius {} in {}",
        options.level.file.display(),
        scene.agent.radius,
        duration(baked.elapsed.as_secs_f64())
    )?;
    writeln!(out, "  {} from {}", counted(mesh.polygon_count(), "polygon"), counted(census.triangles, "triangle"))?;
    writeln!(
        out,
        "  area {} in {}, on {}{tiling}",
        length(mesh.area()),
        counted(mesh.island_count(), "island"),
        counted(baked.tile_count(), "tile")
    )?;
    if let Some(heightfield) = &baked.heightfield {
        let (cell, tolerance) = (length(heightfield.cell.length()), length(heightfield.tolerance));
        writeln!(out, "  by heightfield: cells of {cell}, within {tolerance} of the ground")?;
    }
    writeln!(out, "  {}: {} repaired, {} swept", counted(census.outlines, "outline"), census.repaired, census.swept)?;
    writeln!(
        out,
        "  {}",
        baked
            .stage_times()
            .iter()
            .map(|(stage, time)| format!("{stage} {}", duration(time.as_secs_f64())))
            .collect::<Vec<_>>()
            .join(", ")
    )?;
    if let Some(path) = &options.out {
        writeln!(out, "Wrote {}", path.display())?;
    }
    Ok(Answer::Yes)
}

fn report(baked: &Baked) -> serde_json::Value {
    let (mesh, census) = (baked.mesh(), baked.census());
    let millis = |(stage, time): (&str, Duration)| (stage.to_owned(), json!(time.as_micros() as f64 / 1e3));
    let times = std::iter::once(("total", baked.elapsed)).chain(baked.stage_times());
    json!({
        "triangles": census.triangles,
        "polygons": mesh.polygon_count(),
        "islands": mesh.island_count(),
        "area": mesh.area(),
        "tiles": baked.tile_count(),
        "tile_size": baked.grid.tile_size().unwrap_or(0.0),
        "radius": baked.scene.agent.radius,
        "method": if baked.heightfield.is_some() { "heightfield" } else { "planar" },
        "cell_size": baked.heightfield.as_ref().map(|heightfield| heightfield.cell.length()),
        "cell_height": baked.heightfield.as_ref().map(|heightfield| heightfield.tolerance),
        "outlines": {"total": census.outlines, "repaired": census.repaired, "swept": census.swept},
        "millis": times.map(millis).collect::<serde_json::Map<_, _>>(),
        "warnings": baked.warnings(),
    })
}
