//! The navigation polygons of a tile map's cells.

use std::collections::hash_map::Entry;

use glam::{DAffine3, DMat3, DVec2, DVec3, Vec2Swizzles};
use rustc_hash::FxHashMap;

use super::files::{Project, Resource};
use super::packed;
use super::syntax::Value;
use super::tree::Node;
use crate::files::error::Fault;
use crate::formats::budget::Budget;
use crate::geometry::space::raised;

/// Bits of a cell's alternative.
const FLIP_H: u16 = 1 << 12;
const FLIP_V: u16 = 1 << 13;
const TRANSPOSE: u16 = 1 << 14;

/// A cell's column and row, the source of its tile, that tile's column and row there, and its alternative.
type Cell = [u16; 6];

/// One cell's polygon on one of its tile set's navigation layers.
pub struct CellMesh {
    pub mesh: Resource,
    /// Within the map.
    pub place: DAffine3,
    pub layers: u32,
}

/// `work` counts them.
pub fn cell_meshes(node: &Node, project: &mut Project, work: &mut Budget) -> Result<Vec<CellMesh>, Fault> {
    let Some(owner) = node.section_with("tile_set") else { return Ok(Vec::new()) };
    let Some(set) = project.resource(owner, "tile_set")? else { return Ok(Vec::new()) };
    let masks = (0..).map_while(|layer| set.keys().get(&format!("navigation_layer_{layer}/layers"))?.number());
    let masks: Vec<u32> = masks.map(|mask| mask as u32).collect();
    if masks.is_empty() {
        return Ok(Vec::new());
    }
    let mut of_tiles: FxHashMap<[u16; 4], Vec<(Resource, u32)>> = FxHashMap::default();
    let mut meshes = Vec::new();
    for [x, y, source, column, row, alternative] in cells(node).map_err(Fault::whole)? {
        let tile = [source, column, row, alternative & (FLIP_H - 1)];
        if let Entry::Vacant(entry) = of_tiles.entry(tile) {
            work.spend(masks.len())?;
            entry.insert(meshes_of_tile(tile, &masks, &set, project)?);
        }
        let center = center_of(DVec2::new((x as i16).into(), (y as i16).into()), &set);
        let place = DAffine3::from_mat3_translation(turn_of(alternative), raised(center, 0.0));
        work.spend(of_tiles[&tile].len())?;
        meshes.extend(of_tiles[&tile].iter().map(|(mesh, layers)| CellMesh {
            mesh: mesh.clone(),
            place,
            layers: *layers,
        }));
    }
    Ok(meshes)
}

fn meshes_of_tile(
    [source, column, row, alternative]: [u16; 4],
    masks: &[u32],
    set: &Resource,
    project: &mut Project,
) -> Result<Vec<(Resource, u32)>, Fault> {
    let Some(atlas) = project.resource(set, &format!("sources/{source}"))? else { return Ok(Vec::new()) };
    let mut meshes = Vec::new();
    for (layer, &mask) in masks.iter().enumerate() {
        let key = format!("{column}:{row}/{alternative}/navigation_layer_{layer}/polygon");
        meshes.extend(project.resource(&atlas, &key)?.map(|mesh| (mesh, mask)));
    }
    Ok(meshes)
}

/// A `TileMap` keeps each layer but its first on a navigation map of its own, which no agent uses by default.
fn cells(node: &Node) -> Result<Vec<Cell>, String> {
    let is_a_layer = &*node.class == "TileMapLayer";
    let prefix = if is_a_layer { "" } else { "layer_0/" };
    let is_enabled = ["enabled", "navigation_enabled"].iter().all(|key| node.flag(&format!("{prefix}{key}"), true));
    let key = if is_a_layer { "tile_map_data" } else { "layer_0/tile_data" };
    let Some(data) = node.get(key).filter(|_| is_enabled) else { return Ok(Vec::new()) };
    let numbers = data.items().iter().filter_map(Value::number);
    let bytes: Vec<u8> = match data.items() {
        [Value::Text(text)] => packed::from_base64(text).map_err(|cause| format!("its {key} {cause}"))?,
        _ if is_a_layer => numbers.map(|byte| byte as u8).collect(),
        _ => numbers.flat_map(|number| (number as i64 as u32).to_le_bytes()).collect(),
    };
    let shorts: Vec<u16> = bytes.as_chunks().0.iter().copied().map(u16::from_le_bytes).collect();
    // A layer's data begins with its version.
    let cells = match shorts.split_first().filter(|_| is_a_layer) {
        Some((0, rest)) => rest,
        Some((version, _)) => return Err(format!("its {key} has version {version}, which navscope does not know")),
        None => &shorts,
    };
    match cells.as_chunks() {
        (cells, []) => Ok(cells.to_vec()),
        _ => Err(format!("its {key} is cut short")),
    }
}

fn turn_of(alternative: u16) -> DMat3 {
    let sign = |bit: u16| if alternative & bit == 0 { 1.0 } else { -1.0 };
    let transposed = DMat3::from_cols(DVec3::Z, DVec3::Y, DVec3::X);
    let turn = if alternative & TRANSPOSE == 0 { DMat3::IDENTITY } else { transposed };
    DMat3::from_diagonal(DVec3::new(sign(FLIP_H), 1.0, sign(FLIP_V))) * turn
}

fn center_of(cell: DVec2, set: &Resource) -> DVec2 {
    let choice = |key: &str| set.keys().get(key).and_then(Value::number).unwrap_or(0.0) as u8;
    let size = match set.keys().get("tile_size").and_then(Value::numbers).as_deref() {
        Some(&[width, height]) => DVec2::new(width, height),
        _ => DVec2::splat(16.0),
    };
    // How far apart the rows are, of isometric tiles, of squares that are offset by half, and of hexagons.
    let pitch = match choice("tile_shape") {
        1 => 0.5,
        2 => 1.0,
        3 => 0.75,
        _ => return (cell + 0.5) * size,
    };
    let layout = choice("tile_layout");
    let place = if choice("tile_offset_axis") == 0 {
        in_offset_rows(cell, layout, pitch)
    } else {
        // Offset columns are offset rows with x and y swapped, which also swaps "right" and "down".
        in_offset_rows(cell.yx(), if layout < 2 { layout } else { layout ^ 1 }, pitch).yx()
    };
    (place + 0.5) * size
}

/// The layouts are stacked, stacked offset, stairs right, stairs down, diamond right and diamond down.
fn in_offset_rows(DVec2 { x, y }: DVec2, layout: u8, pitch: f64) -> DVec2 {
    let is_odd = y.rem_euclid(2.0);
    let [across, row] = match layout {
        0 => [x + is_odd / 2.0, y],
        1 => [x + (1.0 - is_odd) / 2.0, y],
        2 => [x + y / 2.0, y],
        3 => [x / 2.0, x + 2.0 * y],
        4 => [(x + y) / 2.0, y - x],
        _ => [(x - y) / 2.0, x + y],
    };
    DVec2::new(across, row * pitch)
}
