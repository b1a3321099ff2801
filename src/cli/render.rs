//! The `render` command.

use std::io::Write;
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use glam::DVec2;

use super::args::{LevelFlags, PlannerFlag, SearchFlags, number_in, point};
use super::level::with_progress;
use super::{Answer, Failure, Outcome};
use crate::bake::Stage;
use crate::diagnose::{self, Phase, Replay};
use crate::files::check_not_a_source;
use crate::geometry::space::Volume;
use crate::geometry::{Bounds, Point};
use crate::overlay::{self, Depth, Figure, Layer, Layers, Orbit, Pane, Picture, Search, Sheet, Shown, Viewport};
use crate::path::{Query, Status};
use crate::world::Baked;

const MARGIN: f64 = 16.0;

#[derive(Args)]
pub struct Options {
    /// The picture to write: .svg or .png
    #[arg(long, value_name = "PICTURE")]
    out: PathBuf,
    /// The stage to draw and search. Several, with commas between, go side by side
    #[arg(long, default_value = "merged", value_delimiter = ',')]
    stage: Vec<Shown>,
    /// The start of a route to draw, as X,Z or X,Y,Z. If it has no path, the cause is marked
    #[arg(long, value_name = "POINT", value_parser = point, allow_hyphen_values = true, requires = "to")]
    from: Option<Point>,
    /// The goal of the route
    #[arg(long, value_name = "POINT", value_parser = point, allow_hyphen_values = true, requires = "from")]
    to: Option<Point>,
    /// Which search to use
    #[arg(long, default_value = "astar")]
    planner: PlannerFlag,
    /// Layers to add, with commas between
    #[arg(long, value_name = "LAYERS", value_delimiter = ',')]
    show: Vec<Layer>,
    /// Layers to leave out
    #[arg(long, value_name = "LAYERS", value_delimiter = ',', hide_possible_values = true)]
    hide: Vec<Layer>,
    /// Draw a step of an algorithm in place of its result
    #[arg(long, value_name = "PHASE", requires = "step", requires_ifs = [("search", "from"), ("funnel", "from")])]
    replay: Option<PhaseFlag>,
    /// The step to draw. A bake's replay is of the tile in the middle of the view
    #[arg(long, requires = "replay")]
    step: Option<usize>,
    /// Two opposite corners of the part to draw [default: all of the floor]
    #[arg(long, value_name = "POINT", value_parser = point, allow_hyphen_values = true, num_args = 2, action = clap::ArgAction::Set)]
    view: Vec<Point>,
    /// Look in perspective: from this many degrees round, and this many above the horizon [default: from above]
    #[arg(long, value_name = "TURN,TILT", value_parser = orbit, allow_hyphen_values = true)]
    angle: Option<Orbit>,
    /// Cut away whatever is higher than this, to see lower storeys
    #[arg(long, value_name = "HEIGHT", value_parser = height, allow_hyphen_values = true)]
    cut: Option<f64>,
    /// Leave out the title, the legend and the scale bar
    #[arg(long)]
    plain: bool,
    /// The width of the picture, in pixels
    #[arg(long, default_value_t = 1200, value_parser = clap::value_parser!(u32).range(100..=8000))]
    width: u32,
    #[command(flatten)]
    search: SearchFlags,
    #[command(flatten)]
    level: LevelFlags,
}

#[derive(Clone, Copy, ValueEnum)]
enum PhaseFlag {
    Ears,
    Flips,
    Merge,
    Search,
    Funnel,
}

fn orbit(text: &str) -> Result<Orbit, String> {
    let angles = text
        .split_once(',')
        .and_then(|(turn, tilt)| Some(Orbit { turn: turn.trim().parse().ok()?, tilt: tilt.trim().parse().ok()? }));
    angles
        .filter(|orbit| orbit.turn.is_finite() && orbit.tilt.abs() <= 90.0)
        .ok_or_else(|| "it must be TURN,TILT in degrees, like 25,50, with a tilt of at most 90".to_owned())
}

fn height(text: &str) -> Result<f64, String> {
    number_in(text, f64::MIN..=f64::MAX, "it must be a number")
}

pub fn run(options: &Options, out: &mut impl Write) -> Outcome {
    overlay::check_picture_path(&options.out)?;
    let mut scene = options.level.open()?;
    let axes = scene.axes;
    let typed = options.view.iter().chain(&options.from).chain(&options.to);
    crate::diagnose::bound_round(&mut scene, typed.map(|&point| axes.meant(point)));
    check_not_a_source(&options.out, &options.level.file, &scene)?;
    let query = options.search.query(options.planner.into(), &scene, &options.level.file)?;
    if let Some(shown) =
        options.stage.iter().find(|shown| Shown::GROUND_STAGES.contains(shown) && !scene.bake_kind().is_heightfield())
    {
        let stage = shown.title().to_lowercase();
        return Err(Failure::Usage(match scene.finished() {
            Some(_) => format!("--stage: a finished mesh has no {stage}"),
            None => format!("--stage: a planar bake has no {stage}; add --method heightfield"),
        }));
    }
    let baked = options.level.bake(&scene, &Stage::ALL)?;

    let view = if options.view.is_empty() {
        scene.extent()
    } else {
        Bounds::of(options.view.iter().map(|&corner| axes.meant(corner).plan))
    };
    if !options.view.is_empty() && view.size().min_element() == 0.0 {
        return Err(Failure::Usage("--view: the two corners must differ in both x and z".to_owned()));
    }
    let has_captions = options.stage.len() > 1 || options.replay.is_some();
    let width = f64::from(options.width) / options.stage.len() as f64;
    let aspect = Some(view.size().y / view.size().x).filter(|ratio| ratio.is_finite()).unwrap_or(1.0).clamp(0.1, 2.0);
    let aspect = if options.angle.is_some() { 0.7 } else { aspect };
    let size = DVec2::new(width, ((width - 2.0 * MARGIN).max(1.0) * aspect + 2.0 * MARGIN).round());
    let points = if options.view.is_empty() { scene.silhouette() } else { Volume::over(view, baked.heights).corners() };
    let ceiling = options.cut.unwrap_or(f64::INFINITY);
    let viewport =
        Viewport { size, z_points_up: scene.z_points_up(), orbit: options.angle, ceiling, ..Viewport::default() };
    let viewport = viewport
        .framing(&points.into_iter().map(|point| point.with_y(point.y.min(ceiling))).collect::<Vec<_>>(), MARGIN);
    let drawn = options.stage.iter().map(|&shown| options.draw(&baked, shown, &query, &viewport));
    let drawn = drawn.collect::<Result<Vec<_>, _>>()?;
    let captions = drawn.iter().filter(|_| has_captions).map(|(_, caption)| caption);
    let top = captions.map(|caption| overlay::caption_height(caption, width)).fold(0.0, f64::max);

    let mut picture = Picture { size: DVec2::new(options.width.into(), size.y + top), panes: Vec::new(), sheet: None };
    for (number, (shown, (figures, caption))) in options.stage.iter().zip(drawn).enumerate() {
        let corner = DVec2::new(number as f64 * width, top);
        let clip = Bounds { min: corner.with_y(0.0), max: corner + size };
        let typical_polygon = overlay::typical_polygon(baked.stage(shown.stage()));
        picture.panes.push(Pane {
            figures,
            depth: Depth::of(&baked, &viewport),
            viewport,
            corner,
            clip,
            typical_polygon,
            caption: has_captions.then_some(caption),
        });
    }
    let title = options.level.file.file_name().unwrap_or_default().to_string_lossy();
    picture.sheet = (!options.plain).then(|| Sheet::new(&title, &baked, &picture.panes));
    picture.save(&options.out, 1.0)?;
    writeln!(out, "Wrote {}", options.out.display())?;
    Ok(Answer::Yes)
}

impl Options {
    fn draw(
        &self,
        baked: &Baked,
        shown: Shown,
        query: &Query,
        viewport: &Viewport,
    ) -> Result<(Vec<Figure>, String), Failure> {
        let mesh = baked.stage(shown.stage());
        let phase = self.replay.map(|flag| Phase::ALL[flag as usize]);
        let mut layers: Layers = shown.applied_to(&Layer::defaults());
        layers.extend(&self.show);
        layers.retain(|layer| !self.hide.contains(layer) && phase.is_none_or(|phase| layer.stays_in_replay(phase)));

        let layers = Layer::drawn(&layers, &baked.scene);
        let (mut figures, mut caption) = (Vec::new(), shown.counts(baked));
        let ends = self.from.zip(self.to).map(|(from, to)| [from, to].map(|end| baked.scene.axes.meant(end)));
        if let Some(ends) = ends {
            let search = Search::run(mesh, ends, query, |layer| layers.contains(&layer));
            figures.push(overlay::ends_figure(baked, ends, search.stances, |_| false));
            if search.route.status != Status::Complete {
                let explanation =
                    with_progress("trying other agents", |progress| diagnose::explain(baked, ends, query, progress))?;
                figures.push(overlay::explanation_figure(&explanation, baked));
            }
            caption = format!("{caption} · {}", search.lengths(&layers));
            figures
                .extend(search.figures.into_iter().filter(|(layer, _)| layers.contains(layer)).map(|(_, part)| part));
        }
        if let Some(phase) = phase {
            let middle = mesh.locate(Point::above(viewport.center), f64::INFINITY);
            let middle = middle.map_or(viewport.target(), |spot| mesh.middle_of(spot.poly));
            let replay = match (ends, baked.tile_at(viewport.center)) {
                (Some(ends), _) if !phase.is_of_the_bake() => Replay::of_query(mesh, ends, query, phase),
                (_, Some(tile)) => Replay::of_tile(&tile.job, middle, phase),
                _ => return Err(Failure::Usage("--replay: there is no tile in the middle of the view".to_owned())),
            };
            if self.step > Some(replay.last_step()) {
                super::remark("note", &format!("The last step is {}, so that one is drawn.", replay.last_step()));
            }
            let frame = replay.frame(self.step.unwrap_or(0));
            figures.push(overlay::frame_figure(&frame, phase));
            caption = frame.caption;
        }
        if layers.contains(&Layer::Clearance) {
            let doors = with_progress("measuring gaps", |progress| diagnose::doors(baked, progress))?;
            figures.push(overlay::doors_figure(&doors, mesh));
        }
        figures.push(overlay::cut_figure(baked, viewport.ceiling));
        figures.extend(
            layers.iter().filter_map(|&layer| overlay::whole_layer(baked, shown.stage(), layer, viewport.bounds())),
        );
        figures.extend(layers.contains(&Layer::Level).then(|| overlay::painted_level_figure(&baked.scene)));
        let has_depth = Depth::of(baked, viewport).is_some();
        let has_source = layers.contains(&Layer::Source) && !has_depth;
        figures.extend(has_source.then(|| overlay::source_figure(&baked.scene, 2 * self.width.min(2048))));
        let view = overlay::View { baked, stage: shown.stage(), layers: &layers, bounds: viewport.reach(), has_depth };
        figures.extend(view.figures());
        Ok((figures, caption))
    }
}
