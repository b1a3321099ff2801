//! Tilesets: what each tile blocks, and how it is placed.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use glam::{DAffine2, DVec2};
use rustc_hash::FxHashMap;

use super::layout::{Layout, Orientation};
use super::node::Node;
use super::project::Project;
use crate::files::error::Fault;
use crate::files::paths::beside;
use crate::geometry::{Bounds, lattice};
use crate::scene::Shape;

const FLIPPED_ACROSS: u32 = 1 << 31;
const FLIPPED_DOWN: u32 = 1 << 30;
/// On a hexagonal map, turned by 60 degrees.
const FLIPPED_DIAGONALLY: u32 = 1 << 29;
const TURNED_120_DEGREES: u32 = 1 << 28;
const FLAGS: u32 = 0xf << 28;
/// Up to this many tiles with a false `collides` are bridges, however small their tileset.
const MOST_BRIDGES: usize = 8;

#[derive(Default)]
pub struct Tile {
    /// Its collision shapes, in the pixels of its image, winding counter-clockwise round their insides.
    pub rings: Vec<Vec<DVec2>>,
    /// Whether it blocks, by its own property or else by its class.
    pub collides: Option<bool>,
    /// In a collection of images, the part of its own image that the tile shows.
    part: Option<Bounds>,
    image: Option<Rc<Path>>,
}

#[derive(Default)]
pub struct Tileset {
    tile_size: DVec2,
    offset: DVec2,
    alignment: String,
    is_drawn_at_grid_size: bool,
    keeps_aspect: bool,
    tiles: FxHashMap<u32, Tile>,
    /// Whether a false `collides` marks a bridge. Many tilesets give every tile the property, and then false is only
    /// the default.
    marks_bridges: bool,
    /// The one image that all its tiles are cut from, if that exists.
    sheet: Option<Rc<Path>>,
    columns: u32,
    margin: f64,
    spacing: f64,
}

pub fn existing_image(name: &str, file: &Path) -> Option<Rc<Path>> {
    beside(file, name).ok().filter(|path| path.is_file()).map(PathBuf::into)
}

impl Tileset {
    /// `file` is the one that holds `node`. `read_shape` reads a collision shape, which may have a template, in a layout
    /// and at an offset.
    pub fn read(
        node: Node,
        file: &Path,
        project: &Project,
        mut read_shape: impl FnMut(Node, &Layout, DVec2) -> Result<Option<Shape>, Fault>,
    ) -> Result<Self, Fault> {
        let pair_in = |key: &str, keys| node.child(key).map_or(Ok(DVec2::ZERO), |child| child.pair(keys, DVec2::ZERO));
        let tile_size = node.pair(["tilewidth", "tileheight"], DVec2::ZERO)?;
        let (margin, spacing) = (node.number("margin")?.unwrap_or(0.0), node.number("spacing")?.unwrap_or(0.0));
        let sheet = node.image()?;
        let fitting = sheet.map_or(0.0, |(_, size)| (size.x - margin + spacing) / (tile_size.x + spacing));
        let is_isometric = node.child("grid").is_some_and(|grid| grid.word("orientation") == "isometric");
        let grid = Some(pair_in("grid", ["width", "height"])?).filter(|grid| is_isometric && grid.min_element() >= 1.0);

        let mut tiles: FxHashMap<u32, Tile> = FxHashMap::default();
        let mut described = node.numbered("tiles");
        for tile in node.list(&["tile"], "tiles") {
            described.push((tile.unsigned("id")?.ok_or_else(|| tile.fault("a tile has no id"))?, tile));
        }
        for (id, tile) in described {
            let image = tile.image()?;
            let corner = tile.pair(["x", "y"], DVec2::ZERO)?;
            let own_file = image.and_then(|(name, _)| existing_image(name, file));
            // Old maps do not say how large a tile's own image is.
            let measured =
                || image::image_dimensions(own_file.as_ref()?).ok().map(|(x, y)| DVec2::new(x.into(), y.into()));
            let stated = image.map(|(_, size)| size).filter(|size| size.min_element() > 0.0);
            let whole = stated.or_else(measured).unwrap_or(tile_size);
            let size = tile.pair(["width", "height"], whole)?;
            // An isometric grid stands on the foot of the image.
            let shift = grid.map_or(DVec2::ZERO, |grid| DVec2::Y * (size.y - grid.y));
            let mut rings = Vec::new();
            for object in tile.child("objectgroup").map(|group| group.list(&["object"], "objects")).unwrap_or_default()
            {
                let shape = read_shape(object, &Layout::of_tile(grid), shift)?;
                if shape.as_ref().is_some_and(|shape| !super::is_in_range(shape.bounds())) {
                    return Err(object.fault("a collision shape reaches more than 10,000,000 from 0"));
                }
                let filled = shape.into_iter().flat_map(|shape| shape.lattice_rings(true));
                rings.extend(filled.map(|ring| ring.into_iter().map(lattice::unsnap).collect()));
            }
            let part = image.map(|_| Bounds { min: corner, max: corner + size });
            let collides = tile.collides().or(project.collides(tile.class()));
            tiles.insert(id, Tile { rings, collides, part, image: own_file });
        }
        for (id, properties) in node.numbered("tileproperties") {
            tiles.entry(id).or_default().collides = properties.flag("collides");
        }
        let passable = tiles.values().filter(|tile| tile.collides == Some(false)).count();
        let count = node.unsigned("tilecount")?.map_or(tiles.len(), |count| count as usize);
        Ok(Self {
            tile_size,
            offset: pair_in("tileoffset", ["x", "y"])?,
            alignment: node.word("objectalignment"),
            is_drawn_at_grid_size: node.word("tilerendersize") == "grid",
            keeps_aspect: node.word("fillmode") == "preserve-aspect-fit",
            tiles,
            marks_bridges: passable <= MOST_BRIDGES.max(count / 4),
            sheet: sheet.and_then(|(name, _)| existing_image(name, file)),
            columns: node.unsigned("columns")?.unwrap_or(fitting as u32).max(1),
            margin,
            spacing,
        })
    }
}

/// The tilesets of a map or a template, each with its first gid, in order.
#[derive(Default)]
pub struct Tilesets {
    pub list: Vec<(u32, Rc<Tileset>)>,
    /// An empty tileset, for a gid that none of them has.
    unknown: Rc<Tileset>,
}

impl Tilesets {
    pub fn resolve(&self, gid: u32) -> TileRef {
        let number = gid & !FLAGS;
        let earlier = &self.list[..self.list.partition_point(|(first, _)| *first <= number)];
        let (first, tileset) = earlier.last().map_or((0, &self.unknown), |(first, tileset)| (*first, tileset));
        TileRef { tileset: Rc::clone(tileset), id: number - first, flags: gid & FLAGS }
    }
}

/// A tile as a cell or an object uses it.
#[derive(Clone)]
pub struct TileRef {
    tileset: Rc<Tileset>,
    id: u32,
    flags: u32,
}

impl TileRef {
    /// The tile's own data. `None` if its tileset says nothing of it.
    pub fn tile(&self) -> Option<&Tile> {
        self.tileset.tiles.get(&self.id)
    }

    pub fn collides(&self) -> Option<bool> {
        self.tile()?.collides.filter(|&collides| collides || self.tileset.marks_bridges)
    }

    pub fn size(&self) -> DVec2 {
        self.tile().and_then(|tile| tile.part).map_or(self.tileset.tile_size, Bounds::size).max(DVec2::ONE)
    }

    /// Its image, if that exists, and the part of that which it shows.
    pub fn picture(&self) -> Option<(&Rc<Path>, Bounds)> {
        let Tileset { sheet: Some(sheet), columns, margin, spacing, tile_size, .. } = &*self.tileset else {
            return self.tile().and_then(|tile| tile.image.as_ref().zip(tile.part));
        };
        let min = DVec2::new((self.id % columns).into(), (self.id / columns).into()) * (tile_size + spacing) + margin;
        Some((sheet, Bounds { min, max: min + tile_size }))
    }

    /// The anchor of a tile object within its rectangle, as shares of the width and the height.
    pub fn alignment(&self, layout: &Layout) -> DVec2 {
        let word = match self.tileset.alignment.as_str() {
            "" | "unspecified" if layout.orientation == Orientation::Isometric => "bottom",
            "" | "unspecified" => "bottomleft",
            word => word,
        };
        let share =
            |near: &str, far: &str| 0.5 + (f64::from(word.contains(far)) - f64::from(word.contains(near))) / 2.0;
        DVec2::new(share("left", "right"), share("top", "bottom"))
    }

    /// The transform from the tile's pixels to the picture, where it stands on the lower left corner of a cell's box.
    pub fn place_in_cell(&self, cell: Bounds, layout: &Layout) -> DAffine2 {
        let size = if self.tileset.is_drawn_at_grid_size { layout.tile } else { self.size() };
        let min = DVec2::new(cell.min.x, cell.max.y - size.y);
        self.place(Bounds { min, max: min + size }, layout)
    }

    /// The transform from the tile's pixels to the picture, where it fills `target`.
    pub fn place(&self, target: Bounds, layout: &Layout) -> DAffine2 {
        let has = |flag: u32| self.flags & flag != 0;
        let (size, mut flips) = (target.max - target.min, [has(FLIPPED_ACROSS), has(FLIPPED_DOWN)]);
        let stretch = size / self.size();
        let scale = if self.tileset.keeps_aspect { DVec2::splat(stretch.min_element()) } else { stretch };
        let (mut center, mut turn) = (target.center() + self.tileset.offset * scale, DVec2::X);
        if layout.is_hexagonal() {
            let degrees = 60.0 * f64::from(has(FLIPPED_DIAGONALLY)) + 120.0 * f64::from(has(TURNED_120_DEGREES));
            turn = DVec2::from_angle(degrees.to_radians());
        } else if has(FLIPPED_DIAGONALLY) {
            (turn, flips) = (DVec2::Y, [flips[1], !flips[0]]);
            center += (size.y - size.x) / 2.0;
        }
        let scale = scale * DVec2::from(flips.map(|is_flipped| if is_flipped { -1.0 } else { 1.0 }));
        DAffine2::from_cols(turn * scale.x, turn.perp() * scale.y, center)
            * DAffine2::from_translation(-self.size() / 2.0)
    }
}
