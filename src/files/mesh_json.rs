//! navscope's own mesh format.
//!
//! Each entry of `walls` has `lines` of `[x, z]` points. A line bars the way from one side: one that runs toward +X
//! bars it from +Z. An entry of a 3D level has the heights of the ground that it is for as its `floor`.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::sync::Arc;

use glam::DVec3;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::error::Fault;
use super::syntax::{Syntax, deserialize_version, locate};
use super::welded::Welded;
use crate::geometry::{Axes, Interval, SavedWalls, WallLines};
use crate::mesh::{DetourId, KindId, NavMesh};
use crate::scene::{
    self, Agent, DetourPin, DetourPins, Face, FinishedMesh, Invalid, Level, MAX_COST, MIN_COST, PLAIN_GROUND,
    Suggestion, check_point,
};

pub const FORMAT: &str = "navscope-mesh";
const VERSION: u32 = 1;

/// Unknown keys are passed over, so that later releases can add some.
#[derive(Serialize, Deserialize)]
struct Document {
    format: String,
    version: u32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    space: Option<Axes>,
    #[serde(default)]
    agent: Option<Body>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    tolerance: Option<f64>,
    vertices: Vec<[f64; 3]>,
    polygons: Vec<Polygon>,
    #[serde(default)]
    areas: Vec<Area>,
    #[serde(default)]
    links: Vec<Link>,
    #[serde(default, skip_serializing_if = "DetourPins::is_empty")]
    detour: DetourPins,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    layers: BTreeMap<String, Vec<String>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    walls: Vec<Walls>,
}

#[derive(Serialize, Deserialize)]
struct Walls {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    floor: Option<[f64; 2]>,
    lines: Vec<Vec<[f64; 2]>>,
}

impl From<WallLines> for Walls {
    fn from(WallLines { floor, lines }: WallLines) -> Self {
        let lines = lines.into_iter().map(|line| line.into_iter().map(Into::into).collect());
        Self { floor: floor.map(Interval::ends), lines: lines.collect() }
    }
}

impl From<Walls> for WallLines {
    fn from(Walls { floor, lines }: Walls) -> Self {
        let lines = lines.into_iter().map(|line| line.into_iter().map(Into::into).collect());
        Self { floor: floor.map(Interval::of), lines: lines.collect() }
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Body {
    radius: f64,
    height: f64,
}

#[derive(Serialize, Deserialize)]
struct Polygon {
    vertices: Vec<usize>,
    #[serde(default)]
    neighbors: Vec<Option<usize>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    area: Option<usize>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    detail: Vec<[[f64; 3]; 3]>,
}

#[derive(Serialize, Deserialize)]
struct Area {
    name: Option<String>,
    cost: f64,
}

#[derive(Serialize, Deserialize)]
struct Link {
    name: Option<String>,
    from: [f64; 3],
    to: [f64; 3],
    #[serde(default)]
    from_polygon: usize,
    #[serde(default)]
    to_polygon: usize,
    two_way: bool,
    cost: f64,
}

/// `axes` are those that the mesh is in.
pub fn write(mesh: &NavMesh, Welded { vertices, rings }: Welded, axes: Axes, out: &mut dyn Write) -> io::Result<()> {
    let kind = |id: KindId| &mesh.kinds[id.0 as usize];
    let mut areas = Vec::new();
    let mut area_numbers: FxHashMap<KindId, usize> = FxHashMap::default();
    let mut polygons = Vec::with_capacity(mesh.polygon_count());
    for (poly, vertices) in mesh.polys().zip(rings) {
        let neighbors = mesh.upward_ring(poly).map(|(_, next)| next.map(|next| mesh.number_of(next))).collect();
        let is_uneven =
            mesh.has_detail(poly) || mesh.ring(poly).iter().any(|corner| corner.height != mesh.ring(poly)[0].height);
        let detail = mesh.surface(poly).filter(|_| is_uneven).map(|[a, b, c]| [a, c, b].map(Into::into)).collect();
        let area = Some(mesh.kind_of(poly)).filter(|&id| id != KindId::PLAIN).map(|id| {
            *area_numbers.entry(id).or_insert_with(|| {
                areas.push(Area { name: kind(id).name.clone(), cost: kind(id).cost });
                areas.len() - 1
            })
        });
        polygons.push(Polygon { vertices, neighbors, area, detail });
    }
    let links = mesh.links.in_order().into_iter().map(|hop| Link {
        name: kind(hop.kind).name.clone(),
        from: hop.from.position().into(),
        to: hop.to.position().into(),
        from_polygon: mesh.number_of(hop.from.poly),
        to_polygon: mesh.number_of(hop.to.poly),
        two_way: hop.two_way,
        cost: hop.cost,
    });
    let shut = mesh.kinds.iter().filter(|kind| !kind.layers.is_empty());
    let document = Document {
        format: FORMAT.to_owned(),
        version: VERSION,
        space: Some(axes).filter(|&axes| axes != Axes::YUp),
        agent: Some(Body { radius: mesh.body.radius, height: mesh.body.height }),
        tolerance: mesh.relief.map(|relief| relief.tolerance),
        vertices,
        polygons,
        areas,
        links: links.collect(),
        detour: detour_pins(mesh),
        layers: shut.filter_map(|kind| Some((kind.name.clone()?, kind.layers.clone()))).collect(),
        walls: mesh.wall_lines().into_iter().map(Walls::from).collect(),
    };
    serde_json::to_writer(&mut *out, &document)?;
    writeln!(out)
}

/// The numbers of each name's first kind, so that the mesh gives Detour what its scene would.
fn detour_pins(mesh: &NavMesh) -> DetourPins {
    let mut pins = DetourPins::new();
    let plain = Some(&mesh.kinds[0]).filter(|kind| kind.detour != DetourId::default()).map(|kind| (PLAIN_GROUND, kind));
    for (name, kind) in mesh.kinds.iter().filter_map(|kind| Some((kind.name.as_deref()?, kind))).chain(plain) {
        pins.entry(name.to_owned()).or_insert(DetourPin { area: Some(kind.detour.area), flags: kind.detour.flags });
    }
    pins
}

pub fn read(text: &str) -> Result<Level, Fault> {
    let version = |document: &Document| Some(document.version.into());
    let document = deserialize_version(text, Syntax::Json, ("mesh", VERSION.into()), version)?;
    document.validate().map_err(|invalid| locate(text, Syntax::Json, &invalid))?;

    let face = |polygon: &Polygon| Face {
        corners: polygon.vertices.iter().map(|&corner| corner as u32).collect(),
        walls: polygon.neighbors.iter().map(Option::is_none).collect(),
        area: polygon.area,
        detail: polygon.detail.iter().map(|triangle| triangle.map(DVec3::from)).collect(),
    };
    let reason = "as it was for the bake";
    let suggestion = document.agent.map(|body| Suggestion { agent: body.agent(), reason });
    let mesh = FinishedMesh {
        weld: 0.0,
        lacks: Default::default(),
        has_no_cracks: true,
        is_exact: document.polygons.iter().all(|polygon| !polygon.neighbors.is_empty()),
        vertices: document.vertices.into_iter().map(DVec3::from).collect(),
        faces: document.polygons.iter().map(face).collect(),
        areas: document.areas.into_iter().map(|area| (area.name, area.cost)).collect(),
        tolerance: document.tolerance,
        detour: document.detour,
        layers: document.layers,
        level_walls: Arc::new(SavedWalls::new(document.walls.into_iter().map(WallLines::from).collect())),
    };
    let link = |Link { name, from, to, two_way, cost, .. }| scene::Link {
        name,
        two_way,
        cost: Some(cost),
        ..scene::Link::new(from, to)
    };
    let links = document.links.into_iter().map(link).collect();
    Ok(Level { links, suggestion, axes: document.space.unwrap_or_default(), ..Level::of_finished(mesh) })
}

impl Body {
    fn agent(self) -> Agent {
        let usual = Agent::default();
        Agent { radius: self.radius, height: self.height, speed: usual.speed.max(7.0 * self.radius), ..usual }
    }
}

fn each<T>(key: &str, items: &[T], check: impl Fn(&T) -> Result<(), Invalid>) -> Result<(), Invalid> {
    scene::check_each(items, check).map_err(|invalid| invalid.within(key))
}

fn require(holds: bool, cause: impl FnOnce() -> String) -> Result<(), Invalid> {
    if holds { Ok(()) } else { Err(Invalid::new(cause())) }
}

impl Document {
    fn validate(&self) -> Result<(), Invalid> {
        let point = |point: &[f64; 3]| check_point(&(*point).into());
        let index = |number: usize, what: &str, count: usize| {
            require(number < count, || {
                format!("there is no {what} {number}; they are numbered from 0, and there are {count}")
            })
        };
        let cost =
            |cost: f64, least: f64| require((least..=MAX_COST).contains(&cost), || format!("{cost} cannot be a cost"));
        self.agent.map_or(Ok(()), |body| body.agent().validate()).map_err(|invalid| invalid.within("agent"))?;
        let is_sound = self.tolerance.is_none_or(|tolerance| (0.0..=scene::MAX_COORDINATE).contains(&tolerance));
        require(is_sound, || "must be from 0 to 10,000,000".to_owned())
            .map_err(|invalid| invalid.within("tolerance"))?;
        scene::validate_pins(&self.detour).map_err(|invalid| invalid.within("detour"))?;
        each("vertices", &self.vertices, point)?;
        each("walls", &self.walls, |walls| {
            each("lines", &walls.lines, |line| line.iter().try_for_each(|&[x, z]| point(&[x, 0.0, z])))
        })?;
        each("areas", &self.areas, |area| cost(area.cost, MIN_COST))?;
        each("links", &self.links, |link| point(&link.from).and(point(&link.to)).and(cost(link.cost, 0.0)))?;
        each("polygons", &self.polygons, |Polygon { vertices, neighbors, area, detail }| {
            require(vertices.len() >= 3, || "a polygon needs three vertices".to_owned())?;
            require([0, vertices.len()].contains(&neighbors.len()), || {
                "it needs as many neighbors as vertices".to_owned()
            })?;
            each("vertices", vertices, |&corner| index(corner, "vertex", self.vertices.len()))?;
            each("neighbors", neighbors, |next| {
                next.map_or(Ok(()), |next| index(next, "polygon", self.polygons.len()))
            })?;
            area.map_or(Ok(()), |area| index(area, "area", self.areas.len()))?;
            each("detail", detail, |triangle| triangle.iter().try_for_each(point))
        })
    }
}
