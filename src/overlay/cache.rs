//! Caches the drawing of each layer of each tile, so that it is made again only when that layer changes.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Layer;
use super::tile_layers::{TileLayer, View, hash};
use crate::bake::{BakedTile, Stage};
use crate::geometry::{TileCoord, TileGrid};

/// Each drawing costs a call to the GPU in every frame, so past this many tiles a square of 8 by 8 shares its drawings.
const MOST_LONE_TILES: usize = 4096;
const SQUARE_SIDE: i32 = 8;

type Slot = (Layer, Option<Stage>);

struct Cached<T> {
    slot: Slot,
    version: u64,
    /// A drawing whose layer is turned off is kept, in case the layer is shown again.
    is_shown: bool,
    drawing: T,
}

struct Square<T> {
    /// The version that is drawn, or `None` while some of its layers are still to be drawn.
    version: Option<u64>,
    /// The version of its tiles that are in view.
    wanted: u64,
    /// The number of the last update that had the square in view.
    update: u64,
    /// Whether the update before that one had it in view too.
    was_in_view: bool,
    cached: Vec<Cached<T>>,
}

pub struct TileLayerCache<T> {
    /// The grid that the squares were made for, and the number of tiles on a square's side.
    layout: Option<(TileGrid, i32)>,
    squares: FxHashMap<TileCoord, Square<T>>,
    update: u64,
}

impl<T> Default for TileLayerCache<T> {
    fn default() -> Self {
        Self { layout: None, squares: FxHashMap::default(), update: 0 }
    }
}

impl<T> TileLayerCache<T> {
    /// Calls `draw` for each layer of a square that has changed. `draw` may put one off by returning `None`; this then
    /// returns `false`, and the old drawing stays if it was shown in the last update.
    pub fn update(&mut self, view: &View, mut draw: impl FnMut(&[TileLayer]) -> Option<T>) -> bool {
        let tiles = &view.baked.tiles;
        let side = if tiles.len() > MOST_LONE_TILES { SQUARE_SIDE } else { 1 };
        let square_of = |tile: &BakedTile| TileCoord {
            row: tile.job.coord.row.div_euclid(side),
            column: tile.job.coord.column.div_euclid(side),
        };
        if self.layout.replace((view.baked.grid, side)) != Some((view.baked.grid, side)) {
            self.squares.clear();
        }
        // Tiles that a crowd has dropped must not pile up here.
        if self.squares.len() > tiles.len() + tiles.len() / 4 + 16 {
            let living: FxHashSet<TileCoord> = tiles.iter().map(|tile| square_of(tile)).collect();
            self.squares.retain(|coord, _| living.contains(coord));
        }
        self.update += 1;
        let mut in_view = Vec::new();
        for (tile, version) in view.tiles() {
            let unseen = || Square { version: None, wanted: 0, update: 0, was_in_view: false, cached: Vec::new() };
            let square = self.squares.entry(square_of(tile)).or_insert_with(unseen);
            if square.update != self.update {
                (square.was_in_view, square.wanted) = (square.update + 1 == self.update, 0);
            }
            (square.update, square.wanted) = (self.update, hash((square.wanted, version)));
            in_view.push((square_of(tile), tile));
        }
        in_view
            .retain(|(coord, _)| self.squares.get(coord).is_some_and(|square| square.version != Some(square.wanted)));
        in_view.sort_by_key(|(coord, _)| *coord);
        // Once a drawing has been put off, only squares that have old drawings to show or hide need a visit.
        let mut is_complete = true;
        for stale in in_view.chunk_by(|a, b| a.0 == b.0) {
            if let Some(square) =
                self.squares.get_mut(&stale[0].0).filter(|square| is_complete || !square.cached.is_empty())
            {
                is_complete &= square.refresh(stale.iter().flat_map(|(_, tile)| view.tile_layers_of(tile)), &mut draw);
            }
        }
        is_complete
    }

    /// The drawings of the last update's view.
    pub fn shown(&self) -> impl Iterator<Item = &T> {
        let in_view = self.squares.values().filter(|square| square.update == self.update);
        in_view.flat_map(|square| &square.cached).filter(|cached| cached.is_shown).map(|cached| &cached.drawing)
    }
}

impl<T> Square<T> {
    fn refresh<'a>(
        &mut self,
        tile_layers: impl Iterator<Item = TileLayer<'a>>,
        draw: &mut impl FnMut(&[TileLayer]) -> Option<T>,
    ) -> bool {
        let mut slots: FxHashMap<Slot, Vec<TileLayer>> = FxHashMap::default();
        tile_layers
            .for_each(|tile_layer| slots.entry((tile_layer.layer, tile_layer.stage)).or_default().push(tile_layer));
        let mut earlier = std::mem::take(&mut self.cached);
        let mut is_done = true;
        for (slot, tile_layers) in slots {
            let version =
                tile_layers.iter().fold(0, |all, tile_layer| hash((all, tile_layer.coord(), tile_layer.version)));
            match earlier.iter().position(|cached| cached.slot == slot).map(|found| earlier.swap_remove(found)) {
                Some(cached) if cached.version == version => self.cached.push(Cached { is_shown: true, ..cached }),
                stale => {
                    let fresh = draw(&tile_layers).map(|drawing| Cached { slot, version, is_shown: true, drawing });
                    is_done &= fresh.is_some();
                    self.cached.extend(fresh.or(stale.filter(|cached| cached.is_shown && self.was_in_view)));
                }
            }
        }
        self.cached.extend(earlier.into_iter().map(|cached| Cached { is_shown: false, ..cached }));
        self.version = is_done.then_some(self.wanted);
        is_done
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3Swizzles;

    use super::*;
    use crate::geometry::signed_area;
    use crate::overlay::{Figure, Style};
    use crate::{Piece, Scene, Shape, World};

    #[test]
    fn ten_thousand_tiles_are_a_few_hundred_drawings_that_cover_the_mesh_after_an_edit_too() {
        let mut scene = Scene::default();
        scene.settings.tile_size = Some(1.0);
        scene.add(Piece::floor(Shape::rectangle([0.0, 0.0], [100.0, 100.0], 0.0)));
        let (mut world, mut cache) = (World::new(&scene).unwrap(), TileLayerCache::<Vec<Figure>>::default());
        for squares_drawn in [14 * 14, 1] {
            let (baked, layers) = (world.bake(&Default::default()).unwrap(), [Layer::Walkable].into_iter().collect());
            let view = View::whole(&baked, &layers);
            let mut drawn = 0;
            assert!(cache.update(&view, |tile_layers| {
                drawn += 1;
                Some(TileLayer::figures_of(tile_layers))
            }));
            let fills = cache.shown().flatten().flat_map(|figure| &figure.fills[&Style::Walkable(0)]);
            let area: f64 = fills.map(|triangle| signed_area(&triangle.map(|corner| corner.xz())).abs()).sum();
            assert!(drawn == squares_drawn && (area - baked.mesh().area()).abs() < 1e-6, "{drawn}, {area}");
            scene.add(Piece::obstacle(Shape::circle([4.0, 4.0], 1.0)));
            world.update(&scene).unwrap();
        }
    }
}
