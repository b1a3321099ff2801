//! Godot 4 scenes and navigation resources, as a finished mesh: every enabled region and link, where its nodes put it.
//!
//! ```text
//! syntax, binary --> files --> tree --> regions, tile_map --> joins
//! ```

mod binary;
mod files;
mod joins;
mod metadata;
mod packed;
mod project;
mod regions;
mod syntax;
mod tile_map;
mod tree;
mod uid;

use std::path::{Path, PathBuf};

use glam::DAffine3;

use crate::files::error::Fault;
use crate::formats::budget::Budget;
use crate::formats::export::extras::Extras;
use crate::formats::loose_links::attach;
use crate::scene::{FinishedMesh, Lacks, Level, Link};
use crate::words;
use files::Project;
use project::MapSettings;
use regions::{Region, kind_name, layers_of};
use syntax::point;
use tree::{Node, Tree};

/// Godot's defaults in 2D and in 3D: the agent's radius in a bake.
const RADII: [f64; 2] = [10.0, 0.5];
const HEIGHT_IN_3D: f64 = 1.5;
/// How far an export moves the outline to keep its vertices in different cells, in 2D and in 3D.
const PRECISIONS: [f64; 2] = [0.1, 0.004];

pub fn read(bytes: &[u8], path: &Path) -> Result<Level, Fault> {
    let mut project = Project::of(path);
    let file = project.parse(bytes, path)?;
    let mut tree = Tree::new(&mut project);
    let nodes = tree.nodes(&file, 0)?;
    let mut notes = Vec::from_iter(missing_in_words(tree.missing));
    let places = tree::places(&nodes);
    let enabled = || nodes.iter().filter(|node| node.flag("enabled", true));

    let mut regions = Vec::from_iter(Region::of_resource(&file));
    let mut work = Budget::new(1_000_000, "polygons in the cells of tile maps");
    for node in enabled() {
        match Region::of_node(node, places[&*node.path], &mut project, &mut work) {
            Ok(own) => regions.extend(own),
            // Most tile sets are only pictures, and a scene is often passed on without them.
            Err(_) if lacks_its_tile_set(node, &project) => {
                notes.push(format!(
                    "Any navigation in {} is left out: its tile set is missing.",
                    words::quoted(node.name())
                ));
            }
            Err(fault) => return Err(node.blame(fault.cause)),
        }
    }
    regions.retain(|region| !region.polygons().is_empty() && region.layers != 0);
    let is_3d = regions.iter().any(|region| region.is_3d);
    if regions.iter().any(|region| region.is_3d != is_3d) {
        notes.push("The scene has regions in 2D and in 3D, which Godot keeps apart. Those in 3D are used.".to_owned());
        regions.retain(|region| region.is_3d);
    }
    let Some(first) = regions.first() else {
        return Err(Fault::whole("has no enabled navigation region with polygons; bake one in Godot, and save it"));
    };

    let settings_file = project.settings_file();
    let map = MapSettings::read(settings_file.as_deref(), is_3d)?;
    project.files.extend(settings_file);
    let (mut mesh, crossings) = joined(&regions, &map)?;
    let mut links = Vec::new();
    for node in enabled().filter(|node| node.class.starts_with("NavigationLink") && node.is_3d() == is_3d) {
        let mut link = link(node, places[&*node.path]).map_err(|cause| node.blame(cause))?;
        link.name = map.shut_kind(layers_of(node), &mut mesh).or(link.name);
        links.extend((layers_of(node) != 0).then_some((link, [map.link_connection_radius; 2])));
    }
    let mut level = extras(first)?.onto(mesh).map_err(Fault::whole)?;
    level.links.extend(crossings);
    attach(links, &mut level)?;
    level.notes.extend(notes);
    Ok(Level { is_a_2d_mesh: !is_3d, files: project.files, mentioned_files: project.mentioned_files, ..level })
}

fn lacks_its_tile_set(node: &Node, project: &Project) -> bool {
    let owner = node.section_with("tile_set").zip(node.get("tile_set"));
    owner.and_then(|(owner, value)| project.path_of(value, &owner.file)).is_some_and(|file| !file.exists())
}

/// The mesh of all regions, and a link for each gap that Godot's paths cross.
fn joined(regions: &[Region], map: &MapSettings) -> Result<(FinishedMesh, Vec<Link>), Fault> {
    let lacks = Lacks { precision: PRECISIONS[usize::from(regions[0].is_3d)], ..Lacks::default() };
    let mut mesh = FinishedMesh { has_no_cracks: true, lacks, ..FinishedMesh::default() };
    let mut owners = Vec::new();
    let mut corners = Budget::of_corners();
    for (number, region) in regions.iter().enumerate() {
        let name = map.shut_kind(region.layers, &mut mesh).or_else(|| region.kind_name());
        let area = (name.is_some() || region.cost() != 1.0).then(|| mesh.area_number(name, region.cost()));
        corners.spend(region.add_to(&mut mesh, area)?)?;
        let connects = region.node.is_none_or(|node| node.flag("use_edge_connections", true));
        owners.resize(mesh.faces.len(), (connects && map.use_edge_connections).then_some(number));
    }
    let crossings = joins::join(&mut mesh, &owners, map)?;
    Ok((mesh, crossings))
}

/// The agent of a region's bake, and for a resource on its own, its metadata.
fn extras(region: &Region) -> Result<Extras, Fault> {
    let keys = region.mesh.keys();
    let length = |key: &str| keys.get(key)?.number();
    let metadata = if region.node.is_none() { metadata::read(keys, region.is_3d)? } else { Extras::default() };
    Ok(Extras {
        radius: length("agent_radius").or(Some(RADII[usize::from(region.is_3d)])),
        height: length("agent_height").or(region.is_3d.then_some(HEIGHT_IN_3D)),
        ..metadata
    })
}

fn missing_in_words(mut scenes: Vec<PathBuf>) -> Option<String> {
    scenes.sort();
    scenes.dedup();
    let first = words::quoted(&scenes.first()?.file_name().unwrap_or_default().to_string_lossy());
    let count = words::counted(scenes.len(), "instanced scene");
    Some(format!("Any regions in {count}, such as {first}, are left out: those files are missing or binary."))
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
