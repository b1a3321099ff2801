//! Tiled maps, as XML or JSON. They are read here because the `tiled` crate has no JSON, and panics on some bad files.

mod cells;
mod layout;
mod library;
mod node;
mod object;
mod tileset;

use std::collections::BTreeMap;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use glam::{DAffine2, DVec2, IVec2};
use rustc_hash::FxHashMap;

use super::budget::Budget;
use super::error::Fault;
use super::names::{Selection, Standing};
use crate::geometry::{Bounds, Mosaic, signed_area};
use crate::scene::{Artwork, Collage, Form, Level, MAX_COORDINATE, Origin, Part, Piece, Shape, Sprite, Suggestion};
use crate::words;
use layout::{Layout, Orientation};
use library::Library;
use node::Node;
use object::Outline;
use tileset::{Stamp, Tilesets};

const MAX_CELLS: usize = 100_000_000;
/// A map with more is not shown under its mesh.
const MOST_SPRITES: usize = 1_000_000;
const SOLID_WORDS: [&str; 4] = ["colli", "obstacle", "wall", "solid"];
const MOST_LAYERS_LISTED: usize = 20;
/// With no solid layer, obstacles that cover less of a map than this are likely its props, and not its walls.
const SHARE_OF_PROPS: f64 = 0.03;

/// What a layer takes over from the groups that it is in.
#[derive(Clone, Copy)]
struct Scope {
    standing: Standing,
    offset: DVec2,
    is_hidden: bool,
}

struct Reader<'a> {
    file: &'a Path,
    layout: Layout,
    size: IVec2,
    is_infinite: bool,
    tilesets: Rc<Tilesets>,
    library: Library,
    selection: Selection,
    cells: Budget,
    /// The first and the last cell that the layers at each offset use.
    used: BTreeMap<[u64; 2], [IVec2; 2]>,
    obstacles: Vec<Piece>,
    collage: Collage,
    image_numbers: FxHashMap<Rc<Path>, usize>,
}

pub fn read(text: &str, file: &Path, selection: Selection) -> Result<Level, Fault> {
    node::with_root(text, |map| {
        if !matches!(map.kind(), "map" | "") {
            return Err(map.fault(format!("is a {}, not a Tiled map", words::quoted(map.kind()))));
        }
        let (size, mut library) = (cells::size_of(map, IVec2::ZERO)?, Library::new());
        let scope = Scope { standing: selection.outermost(), offset: DVec2::ZERO, is_hidden: false };
        let mut reader = Reader {
            file,
            layout: Layout::of_map(map, size.y)?,
            size,
            is_infinite: map.flag("infinite") == Some(true),
            tilesets: Rc::new(library.tilesets(map, file)?),
            library,
            selection,
            cells: Budget::new(MAX_CELLS, "cells in all layers"),
            used: BTreeMap::new(),
            obstacles: Vec::new(),
            collage: Collage::default(),
            image_numbers: FxHashMap::default(),
        };
        reader.layers(map, scope)?;
        reader.finish(map)
    })
}

fn is_in_range(bounds: Bounds) -> bool {
    bounds.is_empty() || Bounds::at(DVec2::ZERO).grown(MAX_COORDINATE).encloses(bounds)
}

impl Reader<'_> {
    fn layers(&mut self, holder: Node, outer: Scope) -> Result<(), Fault> {
        for layer in holder.list(&["layer", "objectgroup", "group", "imagelayer"], "layers") {
            let name = layer.text("name").unwrap_or_default();
            let blame = |fault: Fault| Fault {
                line: fault.line.or_else(|| layer.fault("").line),
                cause: format!("layer {}: {}", words::quoted(name), fault.cause),
            };
            let scope = self.enter(layer, outer).map_err(blame)?;
            match layer.kind() {
                "group" => self.layers(layer, scope)?,
                "layer" | "tilelayer" => self.tiles(layer, name, scope).map_err(blame)?,
                "objectgroup" if scope.standing.is_included() => self.objects(layer, name, scope).map_err(blame)?,
                "imagelayer" => {
                    let image = layer.image()?.and_then(|(image, _)| tileset::existing_image(image, self.file));
                    image.into_iter().for_each(|image| self.draw(&image, None, DAffine2::IDENTITY, scope));
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn enter(&mut self, layer: Node, outer: Scope) -> Result<Scope, Fault> {
        let says_solid = |key: &str| SOLID_WORDS.iter().any(|word| layer.word(key).contains(word));
        let mut standing = outer.standing;
        standing.is_solid |= layer.collides().unwrap_or_else(|| says_solid("name") || says_solid("class"));
        Ok(Scope {
            standing: self.selection.enter(standing, layer.text("name").unwrap_or_default()).0,
            offset: outer.offset + layer.pair(["offsetx", "offsety"], DVec2::ZERO)?,
            is_hidden: outer.is_hidden || layer.flag("visible") == Some(false),
        })
    }

    fn tiles(&mut self, layer: Node, name: &str, scope: Scope) -> Result<(), Fault> {
        let (mut mosaic, whole_cell) = (Mosaic::default(), [self.layout.cell_outline()]);
        for block in cells::blocks_of(layer, self.size, self.is_infinite, &mut self.cells)? {
            for (cell, gid) in block.cells() {
                if self.is_infinite {
                    let used = self.used.entry(scope.offset.to_array().map(f64::to_bits)).or_insert([cell; 2]);
                    *used = [used[0].min(cell), used[1].max(cell)];
                }
                let (stamp, cell) = (self.tilesets.stamp(gid), self.layout.cell_box(cell));
                if let Some((image, part)) = stamp.picture() {
                    self.draw(image, Some(part), stamp.place_in_cell(cell, &self.layout), scope);
                }
                let (rings, place) = match stamp.tile() {
                    _ if !scope.standing.is_included() => continue,
                    Some(tile) if !tile.rings.is_empty() => (&tile.rings[..], stamp.place_in_cell(cell, &self.layout)),
                    tile if scope.standing.is_solid || tile.is_some_and(|tile| tile.collides) => {
                        (&whole_cell[..], DAffine2::from_translation(cell.min))
                    }
                    _ => continue,
                };
                self.add_rings(&mut mosaic, rings, DAffine2::from_translation(scope.offset) * place)?;
            }
        }
        self.add_obstacle(mosaic, name);
        Ok(())
    }

    fn objects(&mut self, layer: Node, layer_name: &str, scope: Scope) -> Result<(), Fault> {
        let tilesets = Rc::clone(&self.tilesets);
        for node in layer.list(&["object"], "objects") {
            let number = node.whole("id")?.map_or_else(String::new, |id| format!(" {id}"));
            let blame = |fault: Fault| Fault { cause: format!("object{number}: {}", fault.cause), ..fault };
            let object = self.library.object(node, self.file, Some(&tilesets)).map_err(blame)?;
            let name =
                if object.name.is_empty() { format!("{layer_name} object{number}") } else { object.name.clone() };
            let is_solid = scope.standing.is_solid || object.collides;
            if let Outline::Tile(stamp) = &object.outline {
                let scope = Scope { is_hidden: scope.is_hidden || object.is_hidden, ..scope };
                self.tile_object(stamp, object.tile_place(stamp, &self.layout), is_solid, &name, scope)
                    .map_err(blame)?;
            } else if let Some(shape) = object.shape(&self.layout, scope.offset).filter(|_| is_solid) {
                if !is_in_range(shape.bounds()) {
                    return Err(blame(node.fault("it reaches more than 10,000,000 from 0")));
                }
                self.obstacles.push(Piece::obstacle(shape).named(&name));
            }
        }
        Ok(())
    }

    fn tile_object(
        &mut self,
        stamp: &Stamp,
        place: DAffine2,
        is_solid: bool,
        name: &str,
        scope: Scope,
    ) -> Result<(), Fault> {
        stamp.picture().into_iter().for_each(|(image, part)| self.draw(image, Some(part), place, scope));
        let whole = [Bounds { min: DVec2::ZERO, max: stamp.size() }.corners().to_vec()];
        let rings = match stamp.tile() {
            Some(tile) if !tile.rings.is_empty() => &tile.rings[..],
            tile if is_solid || tile.is_some_and(|tile| tile.collides) => &whole[..],
            _ => return Ok(()),
        };
        let mut mosaic = Mosaic::default();
        self.add_rings(&mut mosaic, rings, DAffine2::from_translation(scope.offset) * place)?;
        self.add_obstacle(mosaic, name);
        Ok(())
    }

    fn add_rings(&mut self, mosaic: &mut Mosaic, rings: &[Vec<DVec2>], place: DAffine2) -> Result<(), Fault> {
        for ring in rings {
            self.library.corners.spend(ring.len())?;
            let mut ring: smallvec::SmallVec<[DVec2; 8]> = ring.iter().map(|&at| place.transform_point2(at)).collect();
            if !ring.iter().all(|&corner| corner.abs().cmple(DVec2::splat(MAX_COORDINATE)).all()) {
                return Err(Fault::whole("a tile reaches more than 10,000,000 from 0"));
            } else if place.matrix2.determinant() < 0.0 {
                ring.reverse();
            }
            mosaic.add_ring(&ring);
        }
        Ok(())
    }

    fn add_obstacle(&mut self, mosaic: Mosaic, name: &str) {
        let rings = mosaic.into_rings();
        self.obstacles.extend((!rings.is_empty()).then(|| Piece::obstacle(Shape(Form::Region { rings })).named(name)));
    }

    fn draw(&mut self, image: &Rc<Path>, part: Option<Bounds>, place: DAffine2, scope: Scope) {
        let Collage { images, sprites } = &mut self.collage;
        if !scope.is_hidden && sprites.len() <= MOST_SPRITES {
            let image = *self.image_numbers.entry(Rc::clone(image)).or_insert_with(|| {
                images.push(image.to_path_buf());
                images.len() - 1
            });
            sprites.push(Sprite { image, part, place: DAffine2::from_translation(scope.offset) * place });
        }
    }

    fn finish(mut self, map: Node) -> Result<Level, Fault> {
        let (mut floor, mut blocks) = (Mosaic::default(), std::mem::take(&mut self.used));
        blocks.extend(blocks.is_empty().then_some(([0; 2], [IVec2::ZERO, self.size - 1])));
        for (offset, [first, last]) in blocks {
            if !(0..cells::MAX_SIDE as i32).contains(&(last - first).max_element()) || (last - first).min_element() < 0
            {
                return Err(map.fault("a map's width and height must be from 1 to 100,000 cells"));
            }
            let cover = self.layout.cover(first, last);
            self.add_rings(&mut floor, &cover, DAffine2::from_translation(offset.map(f64::from_bits).into()))?;
        }
        self.library.files.extend(self.collage.images.iter().map(|image| super::paths::identity(image)));
        let floor = Piece::floor(Shape(Form::Region { rings: floor.into_rings() })).named("map edge");

        let (parts, frame) = (self.selection.into_parts(), floor.shape.bounds());
        let has_artwork = (1..=MOST_SPRITES).contains(&self.collage.sprites.len());
        let radius = 0.375 * self.layout.tile.min_element();
        Ok(Level {
            origin: Origin::Tiled,
            notes: Vec::from_iter(lack_of_collision(&parts, &self.obstacles, frame)),
            tile_size: (self.layout.orientation == Orientation::Orthogonal).then_some(self.layout.tile),
            pieces: std::iter::once(floor).chain(self.obstacles).map(Arc::new).collect(),
            parts,
            artwork: Vec::from_iter(has_artwork.then(|| Artwork::of_collage(self.collage, frame))),
            suggestion: Some(Suggestion::scaled(radius, "which fits a passage one tile wide")),
            files: self.library.files,
            ..Level::default()
        })
    }
}

/// A warning, if the map's walls seem not to be marked.
fn lack_of_collision(layers: &[Part], obstacles: &[Piece], map: Bounds) -> Option<String> {
    let rings = obstacles.iter().flat_map(|obstacle| obstacle.shape.drawn_rings(true));
    let are_props = layers.len() > 1
        && layers.iter().all(|layer| !layer.is_solid)
        && rings.map(|ring| signed_area(&ring).abs()).sum::<f64>() < SHARE_OF_PROPS * map.size().element_product();
    let lack = match obstacles {
        [] => "Nothing in the map marks collision, so all of it is floor.",
        _ if are_props => "Only a few shapes in the map mark collision, and no layer is solid.",
        _ => return None,
    };
    let mut names: Vec<String> =
        layers.iter().take(MOST_LAYERS_LISTED).map(|layer| words::quoted(&layer.name)).collect();
    names.extend((layers.len() > names.len()).then(|| "…".to_owned()));
    let advice = match names.is_empty() {
        true => "It has no layers.".to_owned(),
        false => {
            format!("If a layer holds walls, make it solid in the Import panel or with --solid: {}.", names.join(", "))
        }
    };
    Some(format!("{lack} {advice}"))
}
