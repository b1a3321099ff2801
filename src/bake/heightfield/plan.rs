//! Choosing cells and tiles for a scene, and refusing what would take too many.

use std::sync::Arc;

use super::cells::CellSize;
use super::erode::Erosion;
use crate::geometry::{Bounds, TileGrid};
use crate::scene::{Agent, Invalid, Model, Recipe, Role, Scene};
use crate::words;

/// Cells that nobody set grow until a bake takes no more than this many.
const MOST_CHOSEN_CELLS: f64 = 25e6;
/// A level gets cells of half the size if that makes no more than this many, since they find narrower doors.
const MOST_FINE_CELLS: f64 = 3e5;
const MOST_CELLS: f64 = 1e9;
/// In one tile with its halo, which is all in memory at once.
const MOST_CELLS_AT_ONCE: f64 = 16e6;
const TILE_CELLS: f64 = 256.0;
/// A level that is no wider than this many cells is one tile.
const SMALL_LEVEL: f64 = 400.0;

/// How much there is to rasterise.
struct Load {
    extent: Bounds,
    area: f64,
    length: f64,
}

impl Load {
    fn of(scene: &Scene) -> Self {
        let extent = scene.extent();
        let mut load = Self { extent, area: 0.0, length: 0.0 };
        let share = |part: Bounds| {
            let within = part.grown(1e-3).intersection(extent.grown(1e-3)).size().element_product();
            within / part.grown(1e-3).size().element_product()
        };
        for Model { volume, measures, .. } in scene.models().map(Arc::as_ref) {
            load.area += measures.plan_area * share(volume.plan());
            load.length += measures.plan_length * share(volume.plan());
        }
        let floors = scene.all_pieces().filter(|piece| piece.role == Role::Floor);
        load.area +=
            floors.map(|floor| floor.shape.bounds().intersection(extent).size().element_product()).sum::<f64>();
        load.area +=
            scene.terrain.as_ref().filter(|_| !scene.is_endless()).map_or(0.0, |_| extent.size().element_product());
        load
    }

    fn cells(&self, size: f64) -> f64 {
        self.area / (size * size) + self.length / size / 8.0
    }
}

/// The cell size that suits an agent. It is a power of two, so that it stays the same over a wide range of radii, and
/// so that walls on whole numbers fall between cells.
pub fn cell_for_agent(scene: &Scene) -> f64 {
    let Agent { radius, height, max_climb, .. } = scene.agent;
    // A thin agent is no reason for dust, and a tall one none for cells wider than a stair's tread.
    let least = (height / 12.0).min((max_climb / 2.5).max(radius / 2.0).max(height / 96.0));
    (radius / 3.0).max(least).max(4.0 * CellSize::LEAST).log2().floor().exp2()
}

/// How closely the mesh follows the ground. With a path's own share on top, it stays within the agent's climb.
pub fn tolerance(scene: &Scene) -> f64 {
    let agent = scene.agent;
    let wanted = scene.settings.cell_height.unwrap_or(agent.max_climb / 2.0);
    wanted.min(0.6 * agent.max_climb).min(agent.height / 4.0).max(agent.height / 200.0).max(1e-4)
}

pub fn choose_cell(scene: &Scene) -> Result<CellSize, Invalid> {
    let load = Load::of(scene);
    let sizes = |least: f64| std::iter::successors(Some(least), |size| Some(2.0 * size)).take(64);
    let fits = |size: f64, most: f64| load.cells(size) <= most && at_once(scene, &load, size) <= MOST_CELLS_AT_ONCE;
    let most_side =
        if scene.has_built_in_terrain() { Recipe::MOST_CELL_SIZE } else { TileGrid::MAX_SIDE / TILE_CELLS / 2.0 };
    let Some(size) = scene.settings.cell_size else {
        let suited = cell_for_agent(scene);
        // Terrain has no doors, and is baked while agents wait for it.
        let finest = match scene.terrain {
            Some(_) => 2.0 * suited,
            None if fits(suited / 2.0, MOST_FINE_CELLS) => suited / 2.0,
            None => suited,
        };
        let fitting = sizes(finest).find(|&size| fits(size, MOST_CHOSEN_CELLS) || size > most_side / 2.0);
        return Ok(CellSize::near(fitting.unwrap_or(most_side).min(most_side)));
    };
    let refuse = |cause: String| Err(Invalid::new(cause).within("cell_size").within("bake"));
    if size > most_side {
        return refuse(format!("must be at most {}, but is {size}", most_side.floor()));
    } else if size >= CellSize::LEAST && fits(size, MOST_CELLS) {
        return Ok(CellSize::near(size));
    }
    let round_sizes = (-3..6).flat_map(|power| [1.0, 2.0, 5.0].map(|digit| digit * 1e3_f64 * 10_f64.powi(power) / 1e3));
    let enough = round_sizes.into_iter().find(|&other| other >= CellSize::LEAST && fits(other, MOST_CELLS));
    let advice = format!("use {} or more", words::length(enough.unwrap_or(most_side)));
    refuse(if load.cells(size) > MOST_CELLS {
        format!("cells of size {size} would number {:.1e}, and the limit is {MOST_CELLS:e}; {advice}", load.cells(size))
    } else if size < CellSize::LEAST {
        format!("cells of size {size} are too fine for a bake to tell apart; {advice}")
    } else {
        format!(
            "cells of size {size} would be too many for one tile and the agent's radius round it; {advice}, or smaller tiles"
        )
    })
}

/// The cells in the largest tile with its halo.
fn at_once(scene: &Scene, load: &Load, size: f64) -> f64 {
    let side = scene.settings.tile_size.map_or(SMALL_LEVEL * size, |side| if side > 0.0 { side } else { f64::MAX });
    let halo = 2.0 * f64::from(Erosion::halo(scene.agent.radius / size));
    (if scene.is_endless() {
        glam::DVec2::splat(side.min(TileGrid::MAX_SIDE))
    } else {
        load.extent.size().min(glam::DVec2::splat(side))
    } / size
        + halo)
        .element_product()
}

/// Tiles hold whole cells.
pub fn choose_grid(scene: &Scene, cell: CellSize) -> TileGrid {
    let (extent, size) = (scene.extent(), cell.length());
    let single = TileGrid::single(extent);
    let fits_one = single.count_in(extent.grown(size)) <= 1.0 && !scene.is_endless();
    let cells = match scene.settings.tile_size {
        None if scene.terrain.is_some() => TILE_CELLS / 2.0,
        None if fits_one && extent.size().max_element() <= SMALL_LEVEL * size => return single,
        None => TILE_CELLS,
        Some(side) if side > 0.0 && side < TileGrid::MAX_SIDE => (side / size).round().max(4.0),
        Some(_) if fits_one => return single,
        Some(_) => f64::MAX,
    };
    TileGrid::new(cells.min((TileGrid::MAX_SIDE / size).floor() - 1.0) * size)
}
