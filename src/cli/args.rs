//! The flags that several commands share.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};

use super::Failure;
use crate::geometry::{Axes, Point};
use crate::open::level_under;
use crate::path::Planner;
use crate::scene::{Heightmap, Import, MAX_COORDINATE, MAX_COST, MIN_COST, Mark, Method, Scene, UpAxis, check_point};

#[derive(Args)]
pub struct LevelFlags {
    /// A scene (.toml, .json), a flat level (.tmx, .tmj, .svg, .png, .pgm, a ROS .yaml, .map, .mesh), a 3D level
    /// (.obj, .gltf, .glb, .fbx, .ply) or a finished mesh (.json, Detour's .bin, .mmtile or folder of tiles, Godot's .tscn, .tres or .res)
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
    /// Make all of this layer block, or take this part though a 3D file hides it; may be repeated
    #[arg(long, value_name = "NAME", requires = "file")]
    solid: Vec<String>,
    /// Make a part, layer or group an area, as in 'pond*=water:5'; begin with material: or grey: for one of those; may
    /// be repeated
    #[arg(long, value_name = "NAME=AREA[:COST]", value_parser = area_mark, requires = "file")]
    mark: Vec<Mark>,
    /// Make a part not block, and the ground in or under it an area, as for a door leaf; may be repeated
    #[arg(long, value_name = "NAME=AREA[:COST]", value_parser = area_mark, requires = "file")]
    volume: Vec<Mark>,
    /// Link the ground at the foot of a part to the ground at its top; may be repeated
    #[arg(long, value_name = "NAME", value_parser = marked, requires = "file")]
    ladder: Vec<Mark>,
    /// Make a part, layer or group unwalkable; begin with material: or grey: for one of those; may be repeated
    #[arg(long, value_name = "NAME", value_parser = marked, requires = "file")]
    unwalkable: Vec<Mark>,
    /// Leave a part, layer or group out; begin with material: or grey: for one of those; may be repeated
    #[arg(long, value_name = "NAME", value_parser = marked, requires = "file")]
    ignore: Vec<Mark>,
    /// Use a 3D file as a finished navmesh, with no bake
    #[arg(long, requires = "file")]
    as_mesh: bool,
    /// Use the file as a finished navmesh, and first mend its T-junctions, and its cracks up to this wide
    #[arg(long, value_name = "LENGTH", value_parser = distance, allow_hyphen_values = true, requires = "file")]
    weld: Option<f64>,
    /// Show a finished mesh over this level, and ask the level why the mesh has no path. The other import flags are
    /// then for the level, but for --as-mesh and --weld
    #[arg(long, value_name = "LEVEL", requires = "file")]
    pub level: Option<PathBuf>,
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
    /// Those for the file itself.
    pub fn options(&self) -> Import {
        let of_a_level = if self.level.is_some() { Import::default() } else { self.of_a_level() };
        Import { as_mesh: self.as_mesh || self.weld.is_some(), weld: self.weld.unwrap_or(0.0), ..of_a_level }
    }

    /// The import that `--level` adds to a scene.
    pub fn level_under(&self, scene: &Scene) -> Result<Option<Import>, Failure> {
        let Some(level) = &self.level else { return Ok(None) };
        if scene.finished().is_none() {
            return Err(Failure::Usage(
                "--level is for a finished mesh, such as a .bin, or an .obj with --as-mesh".into(),
            ));
        }
        Ok(Some(level_under(level, &self.of_a_level())?))
    }

    fn of_a_level(&self) -> Import {
        let volumes = self.volume.iter().cloned().map(|mark| Mark { volume: true, ..mark });
        let ladders = self.ladder.iter().cloned().map(|mark| mark.ladder("ladder", 1.0));
        let unwalkable = self.unwalkable.iter().cloned().map(Mark::unwalkable);
        let ignored = self.ignore.iter().cloned().map(Mark::ignored);
        Import {
            layers: self.layer.clone(),
            solid: self.solid.clone(),
            marks: self.mark.iter().cloned().chain(volumes).chain(ladders).chain(unwalkable).chain(ignored).collect(),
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
    /// Make links down ledges up to this high, in a 3D level
    #[arg(long, value_name = "LENGTH", allow_hyphen_values = true)]
    pub max_drop: Option<f64>,
    /// Make links up ledges up to this high
    #[arg(long, value_name = "LENGTH", allow_hyphen_values = true)]
    pub max_mantle: Option<f64>,
    /// Make links over gaps up to this wide
    #[arg(long, value_name = "LENGTH", allow_hyphen_values = true)]
    pub max_jump: Option<f64>,
    /// Make links over fences and thin walls up to this high
    #[arg(long, value_name = "LENGTH", allow_hyphen_values = true)]
    pub max_vault: Option<f64>,
    /// Make ground with this much headroom, but less than the height, the area "crouch"
    #[arg(long, value_name = "LENGTH", allow_hyphen_values = true)]
    pub crouch_height: Option<f64>,
    /// The side of a tile; 0 makes one tile [default: chosen from the scene]
    #[arg(long, value_name = "LENGTH", allow_hyphen_values = true)]
    pub tile_size: Option<f64>,
    /// How much ground a heightfield's outline may give up to save a vertex [default: half the radius]
    #[arg(long, value_name = "LENGTH", allow_hyphen_values = true)]
    pub cell_size: Option<f64>,
    /// How closely a heightfield's mesh follows the ground [default: half the climb]
    #[arg(long, value_name = "LENGTH", allow_hyphen_values = true)]
    pub cell_height: Option<f64>,
    /// How the level becomes outlines
    #[arg(long, ignore_case = true, value_parser = methods())]
    pub method: Option<Method>,
    /// The axes of the points that are given and printed. With unity, Detour and JSON exports are mirrored too
    /// [default: y-up]
    #[arg(long, value_name = "NAME", ignore_case = true, value_parser = spaces(), help_heading = "Points")]
    pub space: Option<Axes>,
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
    /// Also use this navigation layer of a Godot scene, such as 'layer 2'; may be repeated
    #[arg(long, value_name = "LAYER")]
    pub allow: Vec<String>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum PlannerFlag {
    /// A* over the polygons, then the funnel: fast, and nearly the shortest
    Astar,
    /// The shortest path in plan, where no area's cost bears on it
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

fn methods() -> impl TypedValueParser<Value = Method> {
    PossibleValuesParser::new(Method::ALL.map(Method::key)).try_map(|key| Method::with_key(&key))
}

fn spaces() -> impl TypedValueParser<Value = Axes> {
    let named = |key: String| Axes::ALL.into_iter().find(|axes| axes.key().eq_ignore_ascii_case(&key));
    let values = Axes::ALL.map(|axes| PossibleValue::new(axes.key()).help(axes.title()));
    PossibleValuesParser::new(values).try_map(move |key| named(key).ok_or("unknown space"))
}

/// Its numbers are taken as they are typed, and are yet to be read in the axes of `--space`.
pub fn point(text: &str) -> Result<Point, String> {
    let numbers: Result<Vec<f64>, _> =
        text.trim_matches(['[', ']', '(', ')', ' ']).split(',').map(|number| number.trim().parse()).collect();
    let point =
        numbers.ok().and_then(|numbers| Point::from_numbers(&numbers)).ok_or("a point is X,Z or X,Y,Z, like -3,4.5")?;
    check_point(&point).map(|()| point).map_err(|invalid| format!("a coordinate {invalid}"))
}

/// Parses a number in `range`, or fails with `complaint`.
pub fn number_in(text: &str, range: RangeInclusive<f64>, complaint: &str) -> Result<f64, String> {
    text.parse().ok().filter(|value| range.contains(value)).ok_or_else(|| complaint.to_owned())
}

fn distance(text: &str) -> Result<f64, String> {
    number_in(text, 0.0..=10.0 * MAX_COORDINATE, "it must be a number from 0 to 100,000,000")
}

fn price(text: &str) -> Result<(String, f64), String> {
    let (name, factor) = text.rsplit_once('=').ok_or("it must be NAME=FACTOR, like mud=4")?;
    Ok((name.to_owned(), self::factor(factor)?))
}

fn factor(text: &str) -> Result<f64, String> {
    number_in(text.trim(), MIN_COST..=MAX_COST, "the factor must be a positive number, from 1e-12 to 1e15")
}

/// A mark that names a part, `material:NAME`, or `grey:DARKEST-LIGHTEST`, and does nothing yet.
fn marked(text: &str) -> Result<Mark, String> {
    let Some(greys) = text.strip_prefix("grey:") else {
        return Ok(text
            .strip_prefix("material:")
            .map_or_else(|| Mark::parts(&[text]), |name| Mark::materials(&[name])));
    };
    let (darkest, lightest) = greys.split_once('-').unwrap_or((greys, greys));
    let range = darkest.trim().parse().and_then(|darkest| Ok(darkest..=lightest.trim().parse()?));
    range.map(Mark::greys).map_err(|_| "greys are from 0 to 255, like grey:128 or grey:100-200".to_owned())
}

fn area_mark(text: &str) -> Result<Mark, String> {
    let (name, area) = text.rsplit_once('=').ok_or("it must be NAME=AREA or NAME=AREA:COST, like pond=water:5")?;
    let (area, cost) =
        area.rsplit_once(':').map_or(Ok((area, 1.0)), |(area, cost)| factor(cost).map(|cost| (area, cost)))?;
    Ok(marked(name)?.area(area, cost))
}
