//! A scene file's keys. A key that is absent stays absent, so that it is not written back.

use std::collections::BTreeMap;
use std::fmt;

use serde::de::{Error, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::geometry::Point;
use crate::scene::{DetourPins, Profile};

#[derive(Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, expecting = "a scene")]
pub struct File {
    pub version: Option<f64>,
    pub agent: Profile,
    pub agents: BTreeMap<String, Profile>,
    pub bake: Bake,
    pub terrain: Option<Terrain>,
    pub explore: Explore,
    pub costs: BTreeMap<String, f64>,
    pub detour: DetourPins,
    pub import: Vec<Import>,
    pub floor: Vec<Piece>,
    pub obstacle: Vec<Piece>,
    pub area: Vec<Piece>,
    pub link: Vec<Link>,
    pub probe: Vec<Probe>,
}

#[derive(Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "a table of bake settings")]
pub struct Bake {
    pub method: Option<String>,
    pub tile_size: Option<f64>,
    pub cell_size: Option<f64>,
    pub cell_height: Option<f64>,
    pub min_island_area: Option<f64>,
    pub keep: Option<Vec<Place>>,
    pub bounds: Option<Vec<Place>>,
}

#[derive(Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "a table of the terrain's keys")]
pub struct Terrain {
    pub kind: Option<String>,
    pub seed: Option<i64>,
    pub relief: Option<f64>,
    pub water: Option<f64>,
    pub trees: Option<f64>,
    pub rocks: Option<f64>,
}

#[derive(Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "a table of settings for exploring")]
pub struct Explore {
    pub on_demand: Option<bool>,
    pub strategy: Option<String>,
    pub bake_radius: Option<f64>,
    pub growth: Option<f64>,
    pub max_bake_radius: Option<f64>,
    pub max_attempts: Option<u32>,
    pub max_distance: Option<f64>,
    pub memory: Option<f64>,
}

#[derive(Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "a table with a polygon, box, circle or wall")]
pub struct Piece {
    pub name: Option<String>,
    pub cost: Option<f64>,
    pub polygon: Option<Vec<Place>>,
    pub holes: Option<Vec<Vec<Place>>>,
    #[serde(rename = "box")]
    pub rectangle: Option<Rectangle>,
    pub circle: Option<Circle>,
    pub wall: Option<Wall>,
    pub height: Option<f64>,
    pub elevation: Option<f64>,
    pub erases: Option<bool>,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "a table with center and size")]
pub struct Rectangle {
    pub center: Place,
    pub size: Vec<f64>,
    pub angle: Option<f64>,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "a table with center and radius")]
pub struct Circle {
    pub center: Place,
    pub radius: f64,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "a table with points and thickness")]
pub struct Wall {
    pub points: Vec<Place>,
    pub thickness: f64,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "a table with from and to")]
pub struct Link {
    pub name: Option<String>,
    pub from: Place,
    pub to: Place,
    pub two_way: Option<bool>,
    pub cost: Option<f64>,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "a table with from and to")]
pub struct Probe {
    pub name: Option<String>,
    pub from: Place,
    pub to: Place,
    pub agent: Option<String>,
    pub reachable: Option<bool>,
    pub max_length: Option<f64>,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "a table with a path")]
pub struct Import {
    pub path: String,
    pub scale: Option<f64>,
    pub offset: Option<Place>,
    pub up: Option<String>,
    pub layers: Option<Vec<String>>,
    pub solid: Option<Vec<String>>,
    pub exclude: Option<Vec<String>>,
    pub mark: Option<Vec<Mark>>,
    pub simplify: Option<f64>,
    pub as_mesh: Option<bool>,
    pub weld: Option<f64>,
    pub heightmap: Option<Heightmap>,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "a table with parts, materials or greys")]
pub struct Mark {
    pub parts: Option<Vec<String>>,
    pub materials: Option<Vec<String>>,
    pub greys: Option<[u8; 2]>,
    pub area: Option<String>,
    pub cost: Option<f64>,
    pub walkable: Option<bool>,
    pub ignore: Option<bool>,
    pub volume: Option<bool>,
    pub link: Option<String>,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "a table with the height of white")]
pub struct Heightmap {
    pub height: f64,
    pub size: Option<[f64; 2]>,
}

/// `value`, or `None` if it is the usual one, so that its key is left out of the file.
pub fn unless<T: PartialEq>(usual: T, value: T) -> Option<T> {
    (value != usual).then_some(value)
}

/// `[x, z]` or `[x, y, z]`.
#[derive(Clone, Copy)]
pub struct Place(pub Point);

impl Serialize for Place {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.numbers().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Place {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(PlaceVisitor)
    }
}

struct PlaceVisitor;

impl<'de> Visitor<'de> for PlaceVisitor {
    type Value = Place;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a point: [x, z] or [x, y, z]")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Place, A::Error> {
        let (mut numbers, mut count) = ([0.0; 3], 0);
        while let Some(number) = items.next_element()? {
            numbers[count.min(2)] = number;
            count += 1;
        }
        let point = numbers.get(..count).and_then(Point::from_numbers);
        let point =
            point.ok_or_else(|| A::Error::custom(format!("a point has 2 or 3 numbers, but this has {count}")))?;
        // The range is checked here, since a shape may drop its points' heights before the scene is validated.
        crate::scene::check_point(&point).map_err(A::Error::custom)?;
        Ok(Place(point))
    }
}

pub const VERSION: f64 = 1.0;
