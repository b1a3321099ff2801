//! The `bake` command.

use std::io::Write;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};
use serde_json::json;

use super::args::LevelFlags;
use super::level::check_kinds;
use super::watch::watch;
use super::{Answer, Failure, Outcome};
use crate::bake::Stage;
use crate::files::check_not_a_source;
use crate::formats::{Export, Written, write_mesh};
use crate::scene::Scene;
use crate::words::{counted, duration, length};
use crate::world::Baked;

#[derive(Args)]
pub struct Options {
    /// Write the mesh to this file: .json, .obj, .glb, .bin (Detour), .tscn or .tres (Godot), .mesh (Polyanya), or .yaml (a mask for Nav2)
    #[arg(long, value_name = "MESH")]
    out: Option<PathBuf>,
    /// The format to write [default: by the extension; a file for Godot is 3D if the ground has heights]
    #[arg(long, requires = "out", ignore_case = true, value_parser = formats())]
    format: Option<Export>,
    /// Leave the areas and links of this name out of the file, or put them in a keep-out mask. May be repeated
    #[arg(long, value_name = "NAME", requires = "out")]
    exclude: Vec<String>,
    /// Keep running, and bake again whenever the file or one of its imports changes
    #[arg(long)]
    watch: bool,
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

fn formats() -> impl TypedValueParser<Value = Export> {
    let values = Export::all().map(|export| PossibleValue::new(export.key()).help(export.title()));
    PossibleValuesParser::new(values).try_map(|key| Export::with_key(&key).ok_or("unknown format"))
}

pub fn run(options: &Options, out: &mut impl Write) -> Outcome {
    let read_at = SystemTime::now();
    let scene = options.level.open()?;
    bake(options, &scene, out)?;
    if options.watch {
        out.flush()?;
        watch(&options.level, &scene, read_at, |scene| {
            bake(options, scene, out)?;
            Ok(out.flush()?)
        });
    }
    Ok(Answer::Yes)
}

fn bake(options: &Options, scene: &Scene, out: &mut impl Write) -> Result<(), Failure> {
    let target = |path: &PathBuf| {
        check_not_a_source(path, &options.level.file, scene)?;
        options.format.map_or_else(|| Export::of(path, None, scene), Ok)
    };
    let format = options.out.as_ref().map(target).transpose()?;
    check_kinds("--exclude", &options.exclude, scene, &options.level.file)?;
    let stage = match options.stage {
        StageFlag::Ears => Stage::Ears,
        StageFlag::Triangles => Stage::Flipped,
        StageFlag::Polygons => Stage::Merged,
    };
    let baked = options.level.bake(scene, &[stage])?;
    let written = options.out.as_ref().zip(format).map(|(path, format)| match format {
        Export::Mesh(format) => write_mesh(&baked.mesh().without(&options.exclude), path, format, scene.axes),
        Export::Mask(mask) => mask.write(scene, &options.exclude, path),
    });
    let written = written.transpose()?;
    written.iter().flat_map(|written| &written.losses).for_each(|loss| super::remark("warning", loss));
    if options.json {
        writeln!(out, "{}", report(&baked, written.as_ref()))?;
        return Ok(());
    }
    let (mesh, counts) = (baked.mesh(), baked.counts());
    let tiling = baked.grid.tile_size().map_or_else(String::new, |side| format!(" of size {}", length(side)));
    let time = duration(baked.elapsed.as_secs_f64());
    writeln!(out, "Baked {} at radius {} in {time}", options.level.file.display(), scene.agent.radius)?;
    writeln!(out, "  {} from {}", counted(mesh.polygon_count(), "polygon"), counted(counts.triangles, "triangle"))?;
    let (islands, tiles) = (counted(mesh.island_count(), "island"), counted(baked.tile_count(), "tile"));
    writeln!(out, "  area {} in {islands}, on {tiles}{tiling}", length(mesh.area()))?;
    if let Some(heightfield) = &baked.heightfield {
        let (cell, tolerance) = (length(heightfield.cell), length(heightfield.tolerance));
        writeln!(out, "  by heightfield: within {cell} of the exact outline, and {tolerance} of the ground")?;
    }
    writeln!(out, "  {}: {} repaired, {} swept", counted(counts.outlines, "outline"), counts.repaired, counts.swept)?;
    let times =
        baked.stage_times().into_iter().map(|(stage, time)| format!("{stage} {}", duration(time.as_secs_f64())));
    writeln!(out, "  {}", times.collect::<Vec<_>>().join(", "))?;
    if let (Some(path), Some(format), Some(written)) = (&options.out, format, written) {
        let noun = if let Export::Mask(_) = format { "marked cell" } else { "face" };
        writeln!(out, "Wrote {} ({}, {})", path.display(), format.title(), counted(written.faces, noun))?;
    }
    Ok(())
}

fn report(baked: &Baked, written: Option<&Written>) -> serde_json::Value {
    let (mesh, counts) = (baked.mesh(), baked.counts());
    let millis = |(stage, time): (&str, Duration)| (stage.to_owned(), json!(time.as_micros() as f64 / 1e3));
    let times = std::iter::once(("total", baked.elapsed)).chain(baked.stage_times());
    let rows = written.map_or(&[][..], |written| &written.detour).iter();
    let table: serde_json::Map<_, _> =
        rows.map(|row| (row.name.clone(), json!({"area": row.area, "flags": row.flags, "cost": row.cost}))).collect();
    json!({
        "triangles": counts.triangles,
        "polygons": mesh.polygon_count(),
        "faces": written.map(|written| written.faces),
        "islands": mesh.island_count(),
        "area": mesh.area(),
        "tiles": baked.tile_count(),
        "tile_size": baked.grid.tile_size().unwrap_or(0.0),
        "radius": baked.scene.agent.radius,
        "height": baked.scene.agent.height,
        "max_climb": baked.scene.agent.max_climb,
        "max_slope": baked.scene.agent.max_slope,
        "method": baked.kind.key(),
        "cell_size": baked.heightfield.as_ref().map(|heightfield| heightfield.cell),
        "cell_height": baked.heightfield.as_ref().map(|heightfield| heightfield.tolerance),
        "outlines": {"total": counts.outlines, "repaired": counts.repaired, "swept": counts.swept},
        "detour": (!table.is_empty()).then_some(table),
        "millis": times.map(millis).collect::<serde_json::Map<_, _>>(),
        "warnings": ([baked.warnings(), written.map_or(&[], |written| &written.losses)].concat()),
    })
}
