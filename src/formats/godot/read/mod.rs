//! Godot 4 scenes and navigation resources, as a finished mesh: every enabled region and link, where its nodes put it.

mod joins;
mod project;
mod syntax;
mod tree;

use std::path::Path;

use glam::{DAffine3, DMat3, DVec2, DVec3};
use rustc_hash::FxHashMap;
use serde_json::json;

use crate::files::error::Fault;
use crate::formats::budget::Budget;
use crate::formats::export::extras::Extras;
use crate::formats::loose_links::attach;
use crate::geometry::cycle;
use crate::geometry::space::{normal, raised};
use crate::scene::{Face, FinishedMesh, Lacks, Level, Link, MAX_COST, MIN_COST, check_point};
use crate::words;
use project::MapSettings;
use syntax::{Keys, Value};
use tree::{Loader, Node};

/// Godot's defaults in 2D and in 3D: the agent's radius in a bake.
const RADII: [f64; 2] = [10.0, 0.5];
const HEIGHT_IN_3D: f64 = 1.5;
/// How far an export moves the outline to keep its vertices in different cells, in 2D and in 3D.
const PRECISIONS: [f64; 2] = [0.1, 0.004];

pub fn read(text: &str, file: &Path) -> Result<Level, Fault> {
    let mut loader = Loader::new(file);
    let nodes = loader.nodes(text, file, 0)?;
    let is_baked = |node: &&Node| {
        node.mesh.as_ref().is_some_and(|it| it.body.get("polygons").is_some_and(|it| !it.items().is_empty()))
    };
    let regions: Vec<&Node> = nodes.iter().filter(|node| node.flag("enabled", true)).filter(is_baked).collect();
    let Some(first) = regions.iter().find(|region| region.class.ends_with("3D")).or(regions.first()) else {
        return Err(Fault::whole("has no enabled navigation region with polygons; bake one in Godot, and save it"));
    };
    let is_3d = first.class.ends_with("3D");
    let project = loader.project_file();
    let map = MapSettings::read(project.as_deref(), is_3d)?;
    loader.files.extend(project);
    let lacks = Lacks { precision: PRECISIONS[usize::from(is_3d)], ..Lacks::default() };
    let mut mesh = FinishedMesh { has_no_cracks: true, lacks, ..FinishedMesh::default() };
    let mut owners = Vec::new();
    let mut links = Vec::new();
    let mut corners = Budget::of_corners();
    let places = places(&nodes);
    for (number, node) in
        nodes.iter().enumerate().filter(|(_, it)| it.flag("enabled", true) && it.class.ends_with("3D") == is_3d)
    {
        let blame = |cause: String| Fault::whole(format!("the node {}: {cause}", words::quoted(node.name())));
        if node.class.starts_with("NavigationLink") {
            links.push((link(node, places[&*node.path]).map_err(blame)?, [map.link_connection_radius; 2]));
        } else if let Some(resource) = &node.mesh {
            let cost = node.number("travel_cost", 1.0).clamp(MIN_COST, MAX_COST);
            let name = kind_name(node).filter(|_| cost != 1.0 || node.get("metadata/kind").is_some());
            let area = (name.is_some() || cost != 1.0).then(|| mesh.area_number(name, cost));
            let count = add_region(&resource.body, places[&*node.path], is_3d, area, &mut mesh);
            corners.spend(count.map_err(|cause| {
                if node.name().is_empty() { Fault::at(resource.line, cause) } else { blame(cause) }
            })?)?;
            let connects = map.use_edge_connections && node.flag("use_edge_connections", true);
            owners.resize(mesh.faces.len(), connects.then_some(number));
        }
    }
    let crossings = joins::join(&mut mesh, &owners, &map)?;
    let resource = first.mesh.as_ref().map(|resource| &resource.body);
    let length = |key: &str| resource.and_then(|keys| keys.get(key)?.number());
    let metadata =
        resource.filter(|_| first.name().is_empty()).map(|keys| metadata(keys, is_3d)).transpose()?.unwrap_or_default();
    let (radius, height) = (length("agent_radius").unwrap_or(RADII[usize::from(is_3d)]), length("agent_height"));
    let extras = Extras { radius: Some(radius), height: height.or(is_3d.then_some(HEIGHT_IN_3D)), ..metadata };
    let mut level = extras.onto(mesh).map_err(Fault::whole)?;
    level.links.extend(crossings);
    attach(links, &mut level)?;
    if regions.iter().any(|region| region.class.ends_with("3D") != is_3d) {
        level
            .notes
            .push("The scene has regions in 2D and in 3D, which Godot keeps apart. Those in 3D are used.".to_owned());
    }
    loader.missing.sort();
    loader.missing.dedup();
    level.notes.extend(loader.missing.first().map(|first| {
        let (count, name) = (
            words::counted(loader.missing.len(), "instanced scene"),
            first.file_name().unwrap_or_default().to_string_lossy(),
        );
        format!(
            "Any regions in {count}, such as {}, are left out: those files are missing or binary.",
            words::quoted(&name)
        )
    }));
    Ok(Level { files: loader.files, mentioned_files: loader.mentioned_files, ..level })
}

/// The name that navscope wrote for it, or else the node's own.
fn kind_name(node: &Node) -> Option<String> {
    let name = node.get("metadata/kind").and_then(Value::text).unwrap_or(node.name());
    (!name.is_empty()).then(|| name.to_owned())
}

/// A 2D point's (x, y) is the world's (x, z).
fn point(numbers: &[f64]) -> Option<DVec3> {
    match *numbers {
        [x, y] => Some(DVec3::new(x, 0.0, y)),
        [x, y, z] => Some(DVec3::new(x, y, z)),
        _ => None,
    }
}

/// The transform of each node in the world, by its path.
fn places(nodes: &[Node]) -> FxHashMap<&str, DAffine3> {
    let mut places: FxHashMap<&str, DAffine3> = FxHashMap::default();
    for node in nodes {
        let numbers = |key: &str| node.get(key).and_then(Value::numbers).unwrap_or_default();
        let own = match numbers("transform").split_first_chunk::<9>() {
            Some((rows, origin)) => DAffine3::from_mat3_translation(
                DMat3::from_cols_array(rows).transpose(),
                point(origin).unwrap_or_default(),
            ),
            None => {
                let (angle, scale) = (node.number("rotation", 0.0), point(&numbers("scale")).unwrap_or(DVec3::ONE));
                let across = raised(DVec2::from_angle(angle) * scale.x, 0.0);
                let down = raised(DVec2::from_angle(angle + node.number("skew", 0.0)).perp() * scale.z, 0.0);
                DAffine3::from_cols(across, DVec3::Y, down, point(&numbers("position")).unwrap_or_default())
            }
        };
        // A plain node has no place, so its children's places count from the world's origin.
        let is_free = &*node.class == "Node" || node.flag("top_level", false);
        let parent =
            node.path.rmatch_indices('/').find_map(|(end, _)| places.get(&node.path[..end])).filter(|_| !is_free);
        places.insert(&node.path, parent.map_or(own, |parent| *parent * own));
    }
    places
}

/// Returns how many numbers it took.
fn add_region(
    resource: &Keys,
    place: DAffine3,
    is_3d: bool,
    area: Option<usize>,
    mesh: &mut FinishedMesh,
) -> Result<usize, String> {
    let numbers = resource.get("vertices").and_then(Value::numbers).unwrap_or_default();
    let (first, mut work) = (mesh.vertices.len(), numbers.len());
    mesh.vertices
        .extend(numbers.chunks_exact(2 + usize::from(is_3d)).filter_map(point).map(|it| place.transform_point3(it)));
    let vertices = &mesh.vertices[first..];
    vertices
        .iter()
        .try_for_each(|&vertex| check_point(&vertex.into()))
        .map_err(|invalid| format!("a vertex {}", invalid.cause))?;
    for (number, polygon) in resource.get("polygons").map_or(&[][..], Value::items).iter().enumerate() {
        let corner = |index: &Value| index.number().filter(|index| (0.0..vertices.len() as f64).contains(index));
        let ring: Option<Vec<usize>> = polygon.items().iter().map(|index| Some(corner(index)? as usize)).collect();
        let mut ring =
            ring.ok_or_else(|| format!("polygon {number} uses a vertex that is not among the {}", vertices.len()))?;
        // Godot does not mind which way a ring runs, and a mirrored node turns it.
        if cycle(&ring).map(|[a, b]| normal([ring[0], a, b].map(|corner| vertices[corner])).y).sum::<f64>() < 0.0 {
            ring.reverse();
        }
        work += 1 + ring.len();
        let corners: Vec<u32> = ring.into_iter().map(|corner| (first + corner) as u32).collect();
        mesh.faces.extend((corners.len() >= 3).then_some(Face { corners, area, ..Face::default() }));
    }
    Ok(work)
}

fn link(node: &Node, place: DAffine3) -> Result<Link, String> {
    let end = |keys: [&str; 2]| {
        let value = keys.into_iter().find_map(|key| node.get(key));
        place.transform_point3(value.and_then(|it| point(&it.numbers()?)).unwrap_or_default())
    };
    let [from, to] = [["start_position", "start_location"], ["end_position", "end_location"]].map(end);
    let (enter, travel) = (node.number("enter_cost", 0.0), node.number("travel_cost", 1.0));
    let cost = (enter != 0.0 || travel != 1.0).then(|| enter + travel * from.distance(to));
    let link = Link { name: kind_name(node), two_way: node.flag("bidirectional", true), cost, ..Link::new(from, to) };
    link.validate().map_err(|invalid| invalid.to_string())?;
    Ok(link)
}

/// The areas and links that navscope wrote into a resource.
fn metadata(resource: &Keys, is_3d: bool) -> Result<Extras, Fault> {
    let entries = |list: &str, keys: &[&str]| -> Vec<serde_json::Value> {
        let spelt = |key: &str, value: &Value| match value {
            Value::Number(number) => json!(number),
            Value::Text(word) if key == "two_way" => json!(word == "true"),
            Value::Text(text) => json!(text),
            Value::List(..) if key == "polygons" => {
                value.numbers().into_iter().flatten().map(|it| it as usize).collect()
            }
            Value::List(..) => json!(
                value
                    .numbers()
                    .filter(|it| it.len() == 2 + usize::from(is_3d))
                    .and_then(|it| Some(point(&it)?.to_array()))
            ),
        };
        let entry = |entry: &Value| {
            keys.iter()
                .map(|&key| Some((key.to_owned(), spelt(key, entry.get(key)?))))
                .collect::<Option<serde_json::Map<_, _>>>()
        };
        // Entries with other keys are somebody else's metadata.
        resource.get(list).map_or(&[][..], Value::items).iter().filter_map(entry).map(Into::into).collect()
    };
    let areas = entries("metadata/areas", &["name", "cost", "polygons"]);
    let links = entries("metadata/links", &["name", "from", "to", "two_way", "cost"]);
    serde_json::from_value(json!({"areas": areas, "links": links}))
        .map_err(|error| Fault::whole(format!("its metadata: {error}")))
}
