//! Keeps what was made of each sheet of a view, so that it is made again only when the sheet changes.

use rustc_hash::FxHashMap;

use super::Layer;
use super::sheets::{Sheet, View};
use crate::bake::Stage;
use crate::geometry::{TileCoord, TileGrid};

struct Held<T> {
    slot: (Layer, Option<Stage>),
    version: u64,
    /// One that is hidden stays, in case its layer is shown again.
    is_shown: bool,
    drawing: T,
}

struct CachedTile<T> {
    /// `None` while some of its sheets are waiting.
    version: Option<u64>,
    /// The last update that had it in view.
    update: u64,
    held: Vec<Held<T>>,
}

pub struct SheetCache<T> {
    grid: Option<TileGrid>,
    tiles: FxHashMap<TileCoord, CachedTile<T>>,
    update: u64,
}

impl<T> Default for SheetCache<T> {
    fn default() -> Self {
        Self { grid: None, tiles: FxHashMap::default(), update: 0 }
    }
}

impl<T> SheetCache<T> {
    /// Calls `draw` for each sheet that is new. It may put one off by returning `None`, and then so does this, with
    /// `false`. Meanwhile the old drawing stands in, if it was just on show.
    pub fn update(&mut self, view: &View, mut draw: impl FnMut(&Sheet) -> Option<T>) -> bool {
        if self.grid.replace(view.baked.grid) != Some(view.baked.grid) {
            self.tiles.clear();
        }
        // Tiles that a crowd has dropped must not pile up here.
        if self.tiles.len() > view.baked.tiles.len() + view.baked.tiles.len() / 4 + 16 {
            self.tiles.retain(|&coord, _| view.baked.tile(coord).is_some());
        }
        self.update += 1;
        let mut is_complete = true;
        for (tile, version) in view.tiles() {
            let cached =
                self.tiles.entry(tile.job.coord).or_insert(CachedTile { version: None, update: 0, held: Vec::new() });
            let was_in_view = std::mem::replace(&mut cached.update, self.update) + 1 == self.update;
            if cached.version != Some(version) {
                let is_done = cached.refresh(view.sheets_of(tile), was_in_view, &mut draw);
                cached.version = is_done.then_some(version);
                is_complete &= is_done;
            }
        }
        is_complete
    }

    /// The drawings of the last update's view.
    pub fn shown(&self) -> impl Iterator<Item = &T> {
        let in_view = self.tiles.values().filter(|tile| tile.update == self.update);
        in_view.flat_map(|tile| &tile.held).filter(|held| held.is_shown).map(|held| &held.drawing)
    }
}

impl<T> CachedTile<T> {
    fn refresh<'a>(
        &mut self,
        sheets: impl Iterator<Item = Sheet<'a>>,
        was_in_view: bool,
        draw: &mut impl FnMut(&Sheet) -> Option<T>,
    ) -> bool {
        let mut earlier = std::mem::take(&mut self.held);
        let mut is_done = true;
        for sheet in sheets {
            let (slot, version) = ((sheet.layer, sheet.stage), sheet.version);
            match earlier.iter().position(|held| held.slot == slot).map(|found| earlier.swap_remove(found)) {
                Some(held) if held.version == version => self.held.push(Held { is_shown: true, ..held }),
                stale => {
                    let fresh = draw(&sheet).map(|drawing| Held { slot, version, is_shown: true, drawing });
                    is_done &= fresh.is_some();
                    self.held.extend(fresh.or(stale.filter(|held| held.is_shown && was_in_view)));
                }
            }
        }
        self.held.extend(earlier.into_iter().map(|held| Held { is_shown: false, ..held }));
        is_done
    }
}
