//! The settings of Godot's navigation map, as `project.godot` has them.

use std::path::Path;

use glam::DVec3;

use super::syntax::{Keys, Value, parse};
use crate::files::error::Fault;
use crate::files::text;
use crate::scene::FinishedMesh;

/// The least and the most that a length or a scale may be.
const SMALLEST: f64 = 1e-6;
const LARGEST: f64 = 1e6;
/// Godot takes any larger scale for this one.
const MOST_MERGE_SCALE: f64 = 0.1;

pub struct MapSettings {
    /// Vertices in one cell of this size are taken for one.
    pub merge_cell: DVec3,
    pub use_edge_connections: bool,
    /// How near the free edges of two regions must be to be connected.
    pub edge_connection_margin: f64,
    /// How far a link's end may be from a region.
    pub link_connection_radius: f64,
    /// Those of the 32 navigation layers.
    layer_names: Vec<String>,
}

impl MapSettings {
    /// Outside a project, Godot's defaults.
    pub fn read(project: Option<&Path>, is_3d: bool) -> Result<Self, Fault> {
        let Some(file) = project else {
            return Self::from_keys(&Keys::default(), is_3d);
        };
        let text = text::read(file).map_err(|error| Fault::whole(error.to_string()))?;
        let settings = navigation_keys(&text.content).and_then(|keys| Self::from_keys(&keys, is_3d));
        settings.map_err(|fault| Fault::whole(fault.in_file(file).to_string()))
    }

    /// A project stores only what differs from the defaults, which are those of Godot 4.5.1 and later.
    fn from_keys(keys: &Keys, is_3d: bool) -> Result<Self, Fault> {
        let map = if is_3d { "3d" } else { "2d" };
        let number = |name: &str, default: f64, least: f64| match keys.get(&format!("{map}/{name}")) {
            None => Ok(default),
            Some(&Value::Number(number)) if (least..=LARGEST).contains(&number) => Ok(number),
            Some(_) => Err(Fault::whole(format!("navigation/{map}/{name} must be a number from {least} to {LARGEST}"))),
        };
        let size = number("default_cell_size", if is_3d { 0.25 } else { 1.0 }, SMALLEST)?;
        let height = number("default_cell_height", 0.25, SMALLEST)?;
        let scale = number("merge_rasterizer_cell_scale", MOST_MERGE_SCALE, SMALLEST)?.min(MOST_MERGE_SCALE);
        let connects = keys.get(&format!("{map}/use_edge_connections")).and_then(Value::text);
        let layer_name = |layer: u32| {
            let given = keys.get(&format!("{map}_navigation/layer_{layer}")).and_then(Value::text);
            given.filter(|name| !name.is_empty()).map_or_else(|| format!("layer {layer}"), str::to_owned)
        };
        Ok(Self {
            layer_names: (1..=u32::BITS).map(layer_name).collect(),
            merge_cell: DVec3::new(size, height, size) * scale,
            use_edge_connections: connects != Some("false"),
            edge_connection_margin: number("default_edge_connection_margin", if is_3d { 0.25 } else { 1.0 }, 0.0)?,
            link_connection_radius: number("default_link_connection_radius", if is_3d { 1.0 } else { 4.0 }, 0.0)?,
        })
    }

    /// The name of the kind for what is only on some layers, if a default query does not use those. `mesh` notes them.
    pub fn shut_kind(&self, layers: u32, mesh: &mut FinishedMesh) -> Option<String> {
        if layers & 1 == 1 || layers == 0 {
            return None;
        }
        let own = self.layer_names.iter().enumerate().filter(|(bit, _)| layers >> bit & 1 == 1);
        let names: Vec<String> = own.map(|(_, name)| name.clone()).collect();
        let kind = names.join(" or ");
        mesh.layers.insert(kind.clone(), names);
        Some(kind)
    }
}

/// The other sections are blanked, so that nothing in them can keep a scene from opening.
fn navigation_keys(text: &str) -> Result<Keys, Fault> {
    let mut kept = String::new();
    let mut is_inside = false;
    for line in text.lines().map(str::trim) {
        if line.starts_with('[') {
            is_inside = line.starts_with("[navigation]") || line.starts_with("[layer_names]");
        }
        kept += if is_inside { line } else { "" };
        kept.push('\n');
    }
    Ok(parse(&kept)?.into_iter().flat_map(|section| section.body).collect())
}
