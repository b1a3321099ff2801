//! Converting a scene file's keys to a scene, and back.

use glam::{DMat2, DVec2, DVec3};
use serde::Serialize;
use serde_json::Value;

use super::schema::{self, File, Place, unless};
use super::{VERSION, endless};
use crate::geometry::Point;
use crate::geometry::convex::Plane;
use crate::scene::{
    Agent, BakeSettings, Form, Heightmap, Import, Invalid, Link, Mark, Method, Piece, Probe, Profile, Role, Scene,
    Shape, UpAxis,
};

/// The scene that a file describes. The files that it imports are not read.
pub fn to_scene(file: File) -> Result<Scene, Invalid> {
    let mut scene = Scene {
        agent: file.agent.applied_to(Agent::default()),
        profiles: file.agents.clone(),
        settings: to_settings(file.bake).map_err(|invalid| invalid.within("bake"))?,
        terrain: file.terrain.map(endless::to_terrain).transpose().map_err(|invalid| invalid.within("terrain"))?,
        explore: endless::to_explore(file.explore).map_err(|invalid| invalid.within("explore"))?,
        costs: file.costs,
        detour: file.detour,
        ..Scene::default()
    };
    let mut floors = rustc_hash::FxHashSet::from_iter([0.0_f64.to_bits()]);
    for (role, pieces) in Role::ALL.into_iter().zip([file.floor, file.obstacle, file.area]) {
        for (index, piece) in pieces.into_iter().enumerate() {
            let mut piece = to_piece(role, piece).map_err(|invalid| invalid.within(index).within(role.key()))?;
            // An obstacle or an area keeps the height of its points only if a floor lies at that height.
            piece.base.take_if(|base| role != Role::Floor && !floors.contains(&base.offset.to_bits()));
            floors.extend(piece.base.filter(|_| role == Role::Floor).map(|base| base.offset.to_bits()));
            scene.add(piece);
        }
    }
    for schema::Link { name, from, to, two_way, cost } in file.link {
        scene.add_link(Link { name, from: from.0, to: to.0, two_way: two_way.unwrap_or(true), cost });
    }
    for schema::Probe { name, from, to, agent, reachable, max_length } in file.probe {
        let reachable = reachable.unwrap_or(true);
        scene.probes.push(Probe { name, from: from.0, to: to.0, agent, reachable, max_length });
    }
    for (index, import) in file.import.into_iter().enumerate() {
        scene.imports.push(to_import(import).map_err(|invalid| invalid.within(index).within("import"))?);
    }
    Ok(scene)
}

fn to_settings(bake: schema::Bake) -> Result<BakeSettings, Invalid> {
    let schema::Bake { tile_size, cell_size, cell_height, min_island_area, .. } = bake;
    let method = bake
        .method
        .map_or(Ok(Method::Auto), |word| Method::with_key(&word))
        .map_err(|cause| Invalid::new(cause).within("method"))?;
    let bounds = match bake.bounds.as_deref() {
        None => None,
        Some([a, b]) => Some([a.0.plan.into(), b.0.plan.into()]),
        Some(_) => return Err(Invalid::new("must be two opposite corners").within("bounds")),
    };
    let keep = bake.keep.into_iter().flatten().map(|place| place.0).collect();
    Ok(BakeSettings { method, tile_size, min_island_area, keep, bounds, cell_size, cell_height })
}

fn to_piece(role: Role, piece: schema::Piece) -> Result<Piece, Invalid> {
    let schema::Piece { name, cost, polygon, holes, rectangle, circle, wall, height, elevation, erases } = piece;
    let misplaced = [
        ("cost", cost.is_some() && role != Role::Area, "only an area has a cost"),
        ("height", height.is_some() && role == Role::Floor, "a floor has no height"),
        ("elevation", elevation.is_some() && role == Role::Floor, "a floor has no elevation"),
        ("erases", erases.is_some() && role != Role::Floor, "only a floor erases"),
        ("holes", holes.is_some() && polygon.is_none(), "only a polygon has holes"),
    ];
    if let Some((key, _, cause)) = misplaced.into_iter().find(|entry| entry.1) {
        return Err(Invalid::new(cause).within(key));
    }
    let center = rectangle.as_ref().map(|it| &it.center).or(circle.as_ref().map(|it| &it.center));
    let points = polygon.iter().flatten().chain(wall.iter().flat_map(|wall| &wall.points)).chain(center);
    let base = base_of(&points.map(|place| place.0).collect::<Vec<_>>(), role == Role::Floor);
    let flat = |places: Vec<Place>| places.into_iter().map(|place| place.0.plan).collect::<Vec<DVec2>>();
    let form = match (polygon, rectangle, circle, wall) {
        (Some(outline), None, None, None) => {
            Form::Polygon { outline: flat(outline), holes: holes.into_iter().flatten().map(flat).collect() }
        }
        (None, Some(schema::Rectangle { center, size, angle }), None, None) => {
            let [width, depth] = size[..] else {
                return Err(Invalid::new("must be [width, depth]").within("size").within("box"));
            };
            Form::Box { center: center.0.plan, size: DVec2::new(width, depth), angle: angle.unwrap_or(0.0) }
        }
        (None, None, Some(circle), None) => Form::Circle { center: circle.center.0.plan, radius: circle.radius },
        (None, None, None, Some(wall)) => Form::Wall { points: flat(wall.points), thickness: wall.thickness },
        (None, None, None, None) => return Err(Invalid::new("needs a shape: polygon, box, circle or wall")),
        _ => return Err(Invalid::new("has more than one of polygon, box, circle and wall; it takes exactly one")),
    };
    let elevation = elevation.unwrap_or(0.0);
    let erases = erases.unwrap_or(false);
    Ok(Piece { name, height, elevation, cost, erases, base, ..Piece::new(role, Shape(form)) })
}

/// The plane that best fits those of a shape's points that have a height. Unless it `may_slope`, it is level.
fn base_of(points: &[Point], may_slope: bool) -> Option<Plane> {
    let known: Vec<(DVec2, f64)> = points.iter().filter_map(|point| Some((point.plan, point.height? + 0.0))).collect();
    let lowest = known.iter().map(|point| point.1).reduce(f64::min)?;
    if !may_slope || known.iter().all(|point| point.1 == lowest) {
        return Some(Plane::default() + lowest);
    }
    let count = known.len() as f64;
    let (middle, mean) = known.iter().fold((DVec2::ZERO, 0.0), |sum, it| (sum.0 + it.0 / count, sum.1 + it.1 / count));
    let offsets = || known.iter().map(|&(plan, height)| (plan - middle, height - mean));
    let spread: DMat2 = offsets().map(|(plan, _)| DMat2::from_cols(plan * plan.x, plan * plan.y)).sum();
    // Collinear points, such as a straight wall's, do not fix the slope across their line. This makes that slope level.
    let spread = spread + DMat2::IDENTITY * (1e-12 * (spread.x_axis.x + spread.y_axis.y) + 1e-30);
    Some(Plane::new(middle, mean, spread.inverse() * offsets().map(|(plan, rise)| plan * rise).sum::<DVec2>()))
}

fn to_import(import: schema::Import) -> Result<Import, Invalid> {
    let up = match import.up.map(|axis| axis.to_lowercase()).as_deref() {
        None | Some("y") => UpAxis::Y,
        Some("z") => UpAxis::Z,
        Some(_) => return Err(Invalid::new("must be \"y\" or \"z\"").within("up")),
    };
    let offset = import.offset.map_or(DVec3::ZERO, |place| place.0.xyz().into());
    let heightmap = import.heightmap.map(|map| Heightmap { height: map.height, size: map.size.map(DVec2::from) });
    Ok(Import {
        path: import.path,
        scale: import.scale.unwrap_or(1.0),
        offset,
        up,
        layers: import.layers.unwrap_or_default(),
        solid: import.solid.unwrap_or_default(),
        exclude: import.exclude.unwrap_or_default(),
        marks: import.mark.into_iter().flatten().map(to_mark).collect(),
        simplify: import.simplify.unwrap_or(0.0),
        as_mesh: import.as_mesh.unwrap_or(false),
        weld: import.weld.unwrap_or(0.0),
        heightmap,
        ..Import::default()
    })
}

fn to_mark(schema::Mark { parts, materials, greys, area, cost, walkable, ignore, volume, link }: schema::Mark) -> Mark {
    let [parts, materials] = [parts, materials].map(Option::unwrap_or_default);
    Mark {
        parts,
        materials,
        greys,
        area,
        cost,
        walkable,
        ignore: ignore.unwrap_or(false),
        volume: volume.unwrap_or(false),
        link,
    }
}

/// The file's keys for a scene. Most of what is at its default is left out.
pub fn to_value(scene: &Scene) -> Value {
    let pieces = |role: Role| {
        scene.pieces().filter(|(_, piece)| piece.role == role).map(|(_, piece)| from_piece(piece)).collect()
    };
    let agent = Profile { radius: Some(0.0), ..Profile::default() }.turning(Agent::default(), scene.agent);
    let mut value = tidy(File {
        version: Some(VERSION),
        agent,
        agents: scene.profiles.clone(),
        bake: from_settings(&scene.settings),
        terrain: scene.terrain.as_ref().and_then(|terrain| terrain.recipe).map(endless::from_recipe),
        explore: endless::from_explore(&scene.explore),
        costs: scene.costs.clone(),
        detour: scene.detour.clone(),
        import: scene.imports.iter().map(from_import).collect(),
        floor: pieces(Role::Floor),
        obstacle: pieces(Role::Obstacle),
        area: pieces(Role::Area),
        link: scene.links().map(|(_, link)| from_link(link.clone())).collect(),
        probe: scene.probes.iter().map(|(_, probe)| from_probe(Probe::clone(probe))).collect(),
    });
    if let Some(keys) = value.as_object_mut() {
        keys.retain(|_, value| {
            !value.as_array().is_some_and(Vec::is_empty) && !value.as_object().is_some_and(|keys| keys.is_empty())
        });
    }
    value
}

/// Serializes `keys`, leaving out the absent ones and writing whole numbers as integers.
fn tidy(keys: impl Serialize) -> Value {
    fn walk(value: &mut Value) {
        match value {
            Value::Object(keys) => {
                keys.retain(|_, value| !value.is_null());
                keys.values_mut().for_each(walk);
            }
            Value::Array(items) => items.iter_mut().for_each(walk),
            _ => {
                if let Some(whole) = value.as_f64().filter(|number| number.fract() == 0.0 && number.abs() < 1e15) {
                    *value = Value::from(whole as i64);
                }
            }
        }
    }
    let mut value = serde_json::to_value(keys).unwrap_or_default();
    walk(&mut value);
    value
}

fn from_settings(settings: &BakeSettings) -> schema::Bake {
    let BakeSettings { tile_size, cell_size, cell_height, min_island_area, .. } = *settings;
    let method = unless(Method::Auto, settings.method).map(|method| method.key().to_owned());
    let keep = (!settings.keep.is_empty()).then(|| settings.keep.iter().copied().map(Place).collect());
    let bounds = settings.bounds.map(|corners| corners.map(|[x, z]| Place(Point::plan(x, z))).into());
    schema::Bake { method, tile_size, cell_size, cell_height, min_island_area, keep, bounds }
}

fn from_piece(piece: &Piece) -> schema::Piece {
    let height = |base: Plane, plan: DVec2| {
        if base.gradient == DVec2::ZERO { base.offset } else { (base.at(plan) * 1e6).round() / 1e6 }
    };
    let place = |&plan: &DVec2| Place(Point { plan, height: piece.base.map(|base| height(base, plan)) });
    let places = |points: &Vec<DVec2>| points.iter().map(place).collect::<Vec<_>>();
    let mut keys = schema::Piece {
        name: piece.name.clone(),
        cost: piece.cost.filter(|_| piece.role == Role::Area),
        erases: unless(false, piece.is_an_eraser()),
        ..Default::default()
    };
    if piece.role != Role::Floor {
        (keys.height, keys.elevation) = (piece.height, unless(0.0, piece.elevation));
    }
    match &piece.shape.0 {
        Form::Polygon { outline, holes } => {
            (keys.polygon, keys.holes) =
                (Some(places(outline)), (!holes.is_empty()).then(|| holes.iter().map(places).collect()));
        }
        Form::Box { center, size, angle } => {
            keys.rectangle = Some(schema::Rectangle {
                center: place(center),
                size: size.to_array().into(),
                angle: unless(0.0, *angle),
            });
        }
        Form::Circle { center, radius } => {
            keys.circle = Some(schema::Circle { center: place(center), radius: *radius })
        }
        Form::Wall { points, thickness } => {
            keys.wall = Some(schema::Wall { points: places(points), thickness: *thickness })
        }
        Form::Region { .. } => unreachable!("only an imported level holds a region, and it is saved as its import"),
    }
    keys
}

fn from_link(Link { name, from, to, two_way, cost }: Link) -> schema::Link {
    schema::Link { name, from: Place(from), to: Place(to), two_way: unless(true, two_way), cost }
}

fn from_probe(Probe { name, from, to, agent, reachable, max_length }: Probe) -> schema::Probe {
    schema::Probe { name, from: Place(from), to: Place(to), agent, reachable: unless(true, reachable), max_length }
}

fn from_import(import: &Import) -> schema::Import {
    schema::Import {
        path: import.path.clone(),
        scale: unless(1.0, import.scale),
        offset: unless(DVec3::ZERO, import.offset).map(|offset| Place(offset.into())),
        up: (import.up == UpAxis::Z).then(|| "z".to_owned()),
        layers: unless(Vec::new(), import.layers.clone()),
        solid: unless(Vec::new(), import.solid.clone()),
        exclude: unless(Vec::new(), import.exclude.clone()),
        mark: (!import.marks.is_empty()).then(|| import.marks.iter().cloned().map(from_mark).collect()),
        simplify: unless(0.0, import.simplify),
        as_mesh: unless(false, import.as_mesh),
        weld: unless(0.0, import.weld),
        heightmap: import.heightmap.map(|map| schema::Heightmap { height: map.height, size: map.size.map(Into::into) }),
    }
}

fn from_mark(Mark { parts, materials, greys, area, cost, walkable, ignore, volume, link }: Mark) -> schema::Mark {
    let [parts, materials] = [parts, materials].map(|names| unless(Vec::new(), names));
    schema::Mark {
        parts,
        materials,
        greys,
        area,
        cost,
        walkable,
        ignore: unless(false, ignore),
        volume: unless(false, volume),
        link,
    }
}
