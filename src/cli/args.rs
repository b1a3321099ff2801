//! The arguments, and the text of `--help`.

use std::path::{Path, PathBuf};

use clap::{Args, CommandFactory, Parser, Subcommand, ValueEnum};

use crate::geometry::Point;
use crate::path::Planner;
use crate::scene::{Heightmap, Import, MAX_COORDINATE, MAX_COST, MIN_COST, Method, UpAxis, check_point};
use crate::words;

const AFTER_HELP: &str = "\
Examples:
  navscope                                  Open the window on a built-in scene
  navscope level.toml                       Open the window on a level
  navscope bake level.toml --out mesh.json
  navscope path level.toml --from 1,18 --to 29,1
  navscope explain level.toml --from 1,18 --to 29,1 --radius 0.6

A point is X,Z or X,Y,Z, with Y up.
Exit status: 0 done, 1 the answer is no, 2 bad input or usage.";

/// Bake navigation meshes live, see every stage, and find out why a path fails.
#[derive(Parser)]
#[command(name = "navscope", version, after_help = AFTER_HELP, args_conflicts_with_subcommands = true, max_term_width = 110)]
pub struct Arguments {
    /// A scene, a level or a finished mesh to open in the window
    pub file: Option<PathBuf>,
    #[command(flatten)]
    pub import: ImportFlags,
    #[command(flatten)]
    pub bake: BakeFlags,
    #[command(subcommand)]
    pub command: Option<Command>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Bake a mesh, report on it, and export it
    Bake(super::bake::Options),
    /// Find a path, or one for each line of a file
    Path(super::path::Options),
    /// Say why there is no path, where, and what would fix it
    Explain(super::explain::Options),
    /// Verify the mesh and run the scene's probes
    Check(super::check::Options),
    /// Draw a stage or a route to SVG or PNG, with no display
    Render(super::render::Options),
    /// Walk a crowd with no display, on a finished mesh or baking on demand
    Simulate(super::simulate::Options),
}

#[derive(Args)]
pub struct LevelFlags {
    /// A scene (.toml, .json), a flat level (.tmx, .tmj, .svg, .png, .pgm, a ROS .yaml, .map, .mesh), a 3D level
    /// (.obj, .gltf, .glb) or an exported mesh (.json)
    pub file: PathBuf,
    #[command(flatten)]
    pub import: ImportFlags,
    #[command(flatten)]
    pub bake: BakeFlags,
}

#[derive(Args)]
#[command(next_help_heading = "Import (for a level file; a scene sets these in its [[import]])")]
pub struct ImportFlags {
    /// Take only this layer, group or node, and in a flat file make all of it block; may be repeated
    #[arg(long, value_name = "NAME", requires = "file")]
    layer: Vec<String>,
    /// Use an OBJ or glTF file as a finished navmesh, with no bake
    #[arg(long, requires = "file")]
    as_mesh: bool,
    /// Multiply the file's lengths by this
    #[arg(long, value_name = "FACTOR", allow_hyphen_values = true, requires = "file")]
    scale: Option<f64>,
    /// The axis that points up in a 3D file [default: y]
    #[arg(long, value_name = "AXIS", value_parser = ["y", "z"], ignore_case = true, requires = "file")]
    up: Option<String>,
    /// Turn pixel stairs into slopes, giving up at most this much free ground
    #[arg(long, value_name = "PIXELS", allow_hyphen_values = true, requires = "file")]
    simplify: Option<f64>,
    /// Use an image as a landscape, in which white is this high
    #[arg(long, value_name = "HEIGHT", allow_hyphen_values = true, requires = "file")]
    heightmap: Option<f64>,
}

impl ImportFlags {
    pub fn options(&self) -> Import {
        Import {
            layers: self.layer.clone(),
            as_mesh: self.as_mesh,
            scale: self.scale.unwrap_or(1.0),
            up: if self.up.as_ref().is_some_and(|axis| axis.eq_ignore_ascii_case("z")) { UpAxis::Z } else { UpAxis::Y },
            simplify: self.simplify.unwrap_or(0.0),
            heightmap: self.heightmap.map(|height| Heightmap { height, size: None }),
            ..Import::default()
        }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Bake (these override the file)")]
pub struct BakeFlags {
    /// Use the scene's [agents.NAME] profile
    #[arg(long, value_name = "NAME")]
    pub agent: Option<String>,
    /// How far the mesh keeps from walls; 0 is allowed
    #[arg(long, value_name = "LENGTH", allow_hyphen_values = true)]
    pub radius: Option<f64>,
    /// The headroom that the agent needs
    #[arg(long, value_name = "LENGTH", allow_hyphen_values = true)]
    pub height: Option<f64>,
    /// The highest step that the agent takes
    #[arg(long, value_name = "LENGTH", allow_hyphen_values = true)]
    pub max_climb: Option<f64>,
    /// The steepest walkable ground
    #[arg(long, value_name = "DEGREES", allow_hyphen_values = true)]
    pub max_slope: Option<f64>,
    /// The side of a tile; 0 makes one tile [default: chosen from the scene]
    #[arg(long, value_name = "LENGTH", allow_hyphen_values = true)]
    pub tile_size: Option<f64>,
    /// The side of a heightfield's cells [default: chosen from the agent]
    #[arg(long, value_name = "LENGTH", allow_hyphen_values = true)]
    pub cell_size: Option<f64>,
    /// How closely a heightfield's mesh follows the ground [default: half the climb]
    #[arg(long, value_name = "LENGTH", allow_hyphen_values = true)]
    pub cell_height: Option<f64>,
    /// How the level becomes outlines: auto, planar or heightfield
    #[arg(long)]
    pub method: Option<Method>,
    /// How many threads to bake on; 0 is one for each core. The mesh is the same for any number
    #[arg(long, value_name = "COUNT", value_parser = clap::value_parser!(u16).range(..=1024))]
    pub threads: Option<u16>,
}

#[derive(Args)]
#[command(next_help_heading = "Search")]
pub struct SearchFlags {
    /// How far an end may move to reach the mesh [default: twice the radius, and at least 0.01]
    #[arg(long, value_name = "LENGTH", value_parser = distance, allow_hyphen_values = true)]
    pub snap: Option<f64>,
    /// Price the areas of a name at FACTOR a unit, and its links at FACTOR times their cost; may be repeated
    #[arg(long, value_name = "NAME=FACTOR", value_parser = price)]
    pub cost: Vec<(String, f64)>,
    /// Keep off the areas and links of a name; may be repeated
    #[arg(long, value_name = "NAME")]
    pub exclude: Vec<String>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum PlannerFlag {
    /// A* over the polygons, then the funnel: fast, and nearly the shortest
    Astar,
    /// The exact shortest path, where no cost or link bears on it
    Optimal,
}

impl From<PlannerFlag> for Planner {
    fn from(flag: PlannerFlag) -> Self {
        match flag {
            PlannerFlag::Astar => Self::AStar,
            PlannerFlag::Optimal => Self::Optimal,
        }
    }
}

/// Any first word could be a file to open, so clap cannot tell a mistyped command.
pub fn misspelt_command(word: &str) -> Option<String> {
    let program = Arguments::command();
    let names = || program.get_subcommands().map(|command| command.get_name()).chain(["help"]);
    let is_stray =
        word.chars().all(char::is_alphabetic) && names().all(|name| name != word) && !Path::new(word).exists();
    let nearest = words::nearest(word, names()).filter(|_| is_stray)?;
    Some(format!("{} is neither a command nor a file; the nearest command is '{nearest}'", words::quoted(word)))
}

pub fn point(text: &str) -> Result<Point, String> {
    let numbers: Result<Vec<f64>, _> =
        text.trim_matches(['[', ']', '(', ')', ' ']).split(',').map(|number| number.trim().parse()).collect();
    let point =
        numbers.ok().and_then(|numbers| Point::from_numbers(&numbers)).ok_or("a point is X,Z or X,Y,Z, like -3,4.5")?;
    check_point(&point).map(|()| point).map_err(|invalid| format!("a coordinate {invalid}"))
}

fn distance(text: &str) -> Result<f64, String> {
    text.parse()
        .ok()
        .filter(|value| (0.0..=10.0 * MAX_COORDINATE).contains(value))
        .ok_or_else(|| "it must be a number from 0 to 100,000,000".to_owned())
}

fn price(text: &str) -> Result<(String, f64), String> {
    let (name, factor) = text.rsplit_once('=').ok_or("it must be NAME=FACTOR, like mud=4")?;
    let factor = factor.trim().parse().ok().filter(|factor| (MIN_COST..=MAX_COST).contains(factor));
    Ok((name.to_owned(), factor.ok_or("the factor must be a positive number, from 1e-12 to 1e15")?))
}
