//! The `diff` command.

use std::io::Write;
use std::path::PathBuf;

use clap::Args;
use glam::DVec2;
use serde_json::json;

use super::args::{LevelFlags, SearchFlags};
use super::level::{bake_quietly, with_progress};
use super::{Answer, Failure, Outcome, in_axes};
use crate::bake::Stage;
use crate::diagnose::{Diff, StoreyChange, bound_round, diff};
use crate::files::check_not_a_source;
use crate::formats::Format;
use crate::geometry::Bounds;
use crate::open::{open_with, share_agent};
use crate::overlay::{self, CUT_HEIGHT, Pane, Picture, Sheet};
use crate::path::Planner;
use crate::scene::Import;
use crate::words::length;
use crate::world::Baked;

/// A picture shows this many storeys at most: those that changed most.
const MOST_STOREYS: usize = 6;
const MOST_ROWS: usize = 40;
const WIDTH: f64 = 1200.0;

#[derive(Args)]
#[command(mut_arg("file", |file| file.value_name("BEFORE").index(1)))]
pub struct Options {
    #[command(flatten)]
    level: LevelFlags,
    /// The level or mesh to compare it with
    #[arg(index = 2, help_heading = None)]
    after: PathBuf,
    /// Draw what was lost and gained, storey by storey: .svg or .png
    #[arg(long, value_name = "PICTURE", help_heading = None)]
    out: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long, help_heading = None)]
    json: bool,
    #[command(flatten)]
    search: SearchFlags,
}

pub fn run(options: &Options, out: &mut impl Write) -> Outcome {
    options.out.iter().try_for_each(|picture| overlay::check_picture_path(picture))?;
    if options.level.import.level.is_some() {
        return Err(Failure::Usage(
            "--level: to compare a mesh with its level, give those as the two files".to_owned(),
        ));
    }
    options.level.bake.set_threads()?;
    let files = [&options.level.file, &options.after];
    let open = |file: &PathBuf| {
        let format = Format::of(file)?;
        let is_level = !matches!(format, Format::Scene(_)) && !format.is_finished();
        open_with(
            file,
            &if is_level { options.level.import.options() } else { Import::default() },
            options.level.bake.given(),
        )
    };
    let mut opened = [open(files[0])?, open(files[1])?];
    share_agent(&mut opened);
    let [before, after] = opened;
    let scenes = [options.level.adjusted(before, files[0])?, options.level.adjusted(after, files[1])?];
    let ends: Vec<_> =
        scenes.iter().flat_map(|it| it.probes.iter()).flat_map(|(_, probe)| [probe.from, probe.to]).collect();
    let query = |side: usize| options.search.query(Planner::Optimal, &scenes[side], files[side]);
    let query = query(1).or_else(|_| query(0))?;
    let bake = |side: usize| -> Result<Baked, Failure> {
        let mut scene = scenes[side].clone();
        options.out.iter().try_for_each(|picture| check_not_a_source(picture, files[side], &scene))?;
        bound_round(&mut scene, ends.iter().copied());
        bake_quietly(&scene, &[Stage::Merged], files[side])
    };
    let (before, after) = (bake(0)?, bake(1)?);
    let diff = with_progress("comparing", |progress| diff(&before, &after, &query, progress))?;
    if let Some(path) = &options.out {
        let title = files.map(|file| file.file_name().unwrap_or_default().to_string_lossy()).join(" to ");
        picture(&diff, [&before, &after], &title).save(path, 1.0)?;
    }
    let found = &diff.difference;
    if options.json {
        let storeys = found
            .storeys
            .iter()
            .map(|it| json!({"height": it.height, "lost": it.lost, "gained": it.gained, "at": it.at}));
        let probes = found
            .probes
            .iter()
            .map(|it| json!({"name": it.name, "before": it.passed_before, "after": !it.passed_before}));
        let changes = found.changes.iter().map(|it| json!({"kind": it.kind.key(), "at": it.at, "message": it.message}));
        let [storeys, probes, changes]: [Vec<_>; 3] = [storeys.collect(), probes.collect(), changes.collect()];
        let report = json!({"lost": found.lost, "gained": found.gained, "storeys": storeys, "probes": probes, "changes": changes});
        writeln!(out, "{}", in_axes(report, after.scene.axes))?;
    } else if found.is_empty() {
        writeln!(out, "No ground, link or probe differs.")?;
    } else {
        writeln!(out, "Ground: {} lost, {} gained", length(found.lost), length(found.gained))?;
        diff.rows.iter().take(MOST_ROWS).try_for_each(|row| writeln!(out, "  {}", row.message))?;
        if diff.rows.len() > MOST_ROWS {
            writeln!(out, "  and {} more, which --json lists", diff.rows.len() - MOST_ROWS)?;
        }
    }
    Ok(Answer::from(found.is_empty()))
}

/// The later level from above, cut away over each storey that changed.
fn picture(diff: &Diff, [before, after]: [&Baked; 2], title: &str) -> Picture {
    let mut storeys: Vec<Option<&StoreyChange>> =
        diff.difference.storeys.iter().filter(|_| after.has_heights()).map(Some).collect();
    let change = |storey: &Option<&StoreyChange>| storey.map_or(0.0, |storey| storey.lost + storey.gained);
    storeys.sort_by(|a, b| change(b).total_cmp(&change(a)));
    storeys.resize(storeys.len().clamp(1, MOST_STOREYS), None);
    let (columns, extent) = (storeys.len().min(2), before.scene.extent().union(after.scene.extent()));
    let size = overlay::pane_size(extent, WIDTH / columns as f64);
    let silhouette = [before.scene.silhouette(), after.scene.silhouette()].concat();
    let pane = |(number, storey): (usize, &Option<&StoreyChange>)| {
        let over = |storey: &StoreyChange| storey.height.max(storey.at[1]) + CUT_HEIGHT * after.scene.agent.height;
        let corner = size * DVec2::new((number % columns) as f64, (number / columns) as f64);
        let clip = Bounds { min: corner, max: corner + size };
        let figures = vec![overlay::diff_figure(diff, [before, after])];
        let pane = overlay::storey_pane(after, storey.map_or(f64::INFINITY, over), &silhouette, clip, figures);
        Pane { caption: storey.map(StoreyChange::in_words), ..pane }
    };
    let panes: Vec<Pane> = storeys.iter().enumerate().map(pane).collect();
    let size = size * DVec2::new(columns as f64, storeys.len().div_ceil(columns) as f64);
    Picture { size, sheet: Some(Sheet::new(title, after, &panes)), panes }
}
