//! Tiled maps, as XML or JSON. They are read here because the `tiled` crate has no JSON, and panics on some bad files.
//!
//! An object's own `collides` overrules its tile's, and a layer's overrules its name. A polyline blocks as the thinnest
//! wall, and points and text block nothing. An infinite map's floor is the smallest block of cells that holds its
//! tiles.

mod cells;
mod layout;
mod library;
mod marking;
mod node;
mod object;
mod project;
#[cfg(test)]
mod tests;
mod tileset;

use std::collections::BTreeMap;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use glam::{DAffine2, DVec2, IVec2};
use rustc_hash::FxHashMap;

use super::budget::Budget;
use super::names::{PartStatus, Selection};
use crate::files::error::Fault;
use crate::geometry::{Bounds, EdgeUnion, signed_area};
use crate::scene::{
    Artwork, Collage, Level, MAX_COORDINATE, Marking, Origin, Part, Piece, Role, Shape, Sprite, Suggestion,
};
use crate::words;
use layout::{Layout, Orientation, is_in_range};
use library::Library;
use marking::{Bridge, says_solid};
use node::Node;
use object::Outline;
use tileset::{TileRef, Tilesets};

const MAX_CELLS: usize = 100_000_000;
/// A map with more sprites is not shown under its mesh.
const MOST_SPRITES: usize = 1_000_000;
const MOST_LAYERS_LISTED: usize = 20;
/// With no solid layer, obstacles that cover less of a map than this are likely its props, and not its walls.
const SHARE_OF_PROPS: f64 = 0.03;

/// What a layer inherits from the groups that it is in.
#[derive(Clone, Copy)]
struct Scope {
    status: PartStatus,
    offset: DVec2,
    is_hidden: bool,
    /// Whether its name says that nothing in it blocks.
    is_passable: bool,
    /// Whether all of it opens what lies under it.
    is_bridge: bool,
    /// Whether a mark says what all of it is, whatever its tiles and objects say.
    is_marked: bool,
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
    /// The obstacles and the areas, in the order in which they are drawn.
    pieces: Vec<Piece>,
    bridges: Vec<Bridge>,
    collage: Collage,
    image_numbers: FxHashMap<Rc<Path>, usize>,
}

pub fn read(text: &str, file: &Path, selection: Selection) -> Result<Level, Fault> {
    node::with_root(text, |map| {
        if !matches!(map.kind(), "map" | "") {
            return Err(map.fault(format!("is a {}, not a Tiled map", words::quoted(map.kind()))));
        }
        let (size, mut library) = (cells::size_of(map, IVec2::ZERO)?, Library::of_map(map, file)?);
        let scope = Scope {
            status: selection.outermost(),
            offset: DVec2::ZERO,
            is_hidden: false,
            is_passable: false,
            is_bridge: false,
            is_marked: false,
        };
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
            pieces: Vec::new(),
            bridges: Vec::new(),
            collage: Collage::default(),
            image_numbers: FxHashMap::default(),
        };
        reader.layers(map, scope)?;
        reader.finish(map)
    })
}

impl Reader<'_> {
    fn layers(&mut self, holder: Node, outer: Scope) -> Result<(), Fault> {
        for layer in holder.list(&["layer", "objectgroup", "group", "imagelayer"], "layers") {
            let name = layer.text("name").unwrap_or_default();
            let blame = |fault: Fault| Fault {
                line: fault.line.or_else(|| layer.fault("").line),
                cause: format!("layer {}: {}", words::quoted(name), fault.cause),
                ..fault
            };
            let scope = self.enter(layer, outer).map_err(blame)?;
            match layer.kind() {
                "group" => self.layers(layer, scope)?,
                "layer" | "tilelayer" => self.tiles(layer, name, scope).map_err(blame)?,
                "objectgroup" if scope.status.is_included() => self.objects(layer, name, scope).map_err(blame)?,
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
        let [name, class] = ["name", "class"].map(|key| layer.text(key).unwrap_or_default());
        let collides = layer.collides().or(self.library.project.collides(Some(class)));
        let named = says_solid(name).or(says_solid(class));
        let is_solid = collides.or(named).unwrap_or(outer.status.is_solid);
        let status = self.selection.enter(PartStatus { is_solid, ..outer.status }, name).0;
        let names_a_bridge = [name, class].iter().any(|text| text.to_lowercase().contains("bridge"));
        Ok(Scope {
            status,
            is_passable: !status.is_solid && (outer.is_passable || collides.is_none() && named == Some(false)),
            is_bridge: !status.is_solid && (outer.is_bridge || collides == Some(false) && names_a_bridge),
            is_marked: self.selection.marking(status.mark).is_some(),
            offset: outer.offset + layer.pair(["offsetx", "offsety"], DVec2::ZERO)?,
            is_hidden: outer.is_hidden || layer.flag("visible") == Some(false),
        })
    }

    /// An area if its layer is marked as one, and otherwise an obstacle.
    fn piece(&self, shape: Shape, name: &str, scope: Scope) -> Piece {
        match self.selection.marking(scope.status.mark) {
            Some(Marking::Area(area) | Marking::Volume(area)) => Piece::area(shape, &area.name, area.cost),
            _ => Piece::obstacle(shape).named(name),
        }
    }

    fn tiles(&mut self, layer: Node, name: &str, scope: Scope) -> Result<(), Fault> {
        let ([mut union, mut bridge], whole_cell) = (<[EdgeUnion; 2]>::default(), [self.layout.cell_outline()]);
        for block in cells::blocks_of(layer, self.size, self.is_infinite, &mut self.cells)? {
            for (cell, gid) in block.cells() {
                if self.is_infinite {
                    let used = self.used.entry(scope.offset.to_array().map(f64::to_bits)).or_insert([cell; 2]);
                    *used = [used[0].min(cell), used[1].max(cell)];
                }
                let (tile_ref, cell) = (self.tilesets.resolve(gid), self.layout.cell_box(cell));
                if let Some((image, part)) = tile_ref.picture() {
                    self.draw(image, Some(part), tile_ref.place_in_cell(cell, &self.layout), scope);
                }
                if !scope.status.is_included() {
                    continue;
                } else if (tile_ref.collides() == Some(false) || scope.is_bridge)
                    && (!scope.is_marked || !scope.status.is_solid)
                {
                    self.add_rings(&mut bridge, &whole_cell, DAffine2::from_translation(scope.offset + cell.min))?;
                }
                let (rings, place) = match tile_ref.tile() {
                    _ if scope.is_marked => (&whole_cell[..], DAffine2::from_translation(cell.min)),
                    _ if scope.is_passable => continue,
                    Some(tile) if !tile.rings.is_empty() => {
                        (&tile.rings[..], tile_ref.place_in_cell(cell, &self.layout))
                    }
                    _ if tile_ref.collides().unwrap_or(scope.status.is_solid) => {
                        (&whole_cell[..], DAffine2::from_translation(cell.min))
                    }
                    _ => continue,
                };
                self.add_rings(&mut union, rings, DAffine2::from_translation(scope.offset) * place)?;
            }
        }
        self.add_bridge(&Shape::region(bridge.into_rings()));
        let rings = union.into_rings();
        self.pieces.extend((!rings.is_empty()).then(|| self.piece(Shape::region(rings), name, scope)));
        Ok(())
    }

    fn objects(&mut self, layer: Node, layer_name: &str, scope: Scope) -> Result<(), Fault> {
        let tilesets = Rc::clone(&self.tilesets);
        for node in layer.list(&["object"], "objects") {
            let number = node.unsigned("id")?.map_or_else(String::new, |id| format!(" {id}"));
            let blame = |fault: Fault| Fault { cause: format!("object{number}: {}", fault.cause), ..fault };
            let object = self.library.object(node, self.file, Some(&tilesets)).map_err(blame)?;
            let name =
                if object.name.is_empty() { format!("{layer_name} object{number}") } else { object.name.clone() };
            let tile_ref = if let Outline::Tile(tile_ref) = &object.outline { Some(tile_ref) } else { None };
            let of_class = self.library.project.collides(object.class.as_deref());
            let collides = object.collides.or(tile_ref.and_then(TileRef::collides)).or(of_class);
            let (whole, own) = match tile_ref {
                Some(tile_ref) => {
                    let place = object.tile_place(tile_ref, &self.layout);
                    let is_hidden = scope.is_hidden || object.is_hidden;
                    self.tile_object(tile_ref, place, Scope { is_hidden, ..scope }).map_err(blame)?
                }
                None => (object.shape(&self.layout, scope.offset), None),
            };
            let is_bridge = collides.map_or(scope.is_bridge, |collides| !collides);
            let blocks = collides.unwrap_or(scope.status.is_solid);
            let whole = whole.filter(|_| is_bridge || blocks || scope.is_marked);
            if whole.as_ref().is_some_and(|shape| !is_in_range(shape.bounds())) {
                return Err(blame(node.fault("it reaches more than 10,000,000 from 0")));
            }
            whole.iter().filter(|_| is_bridge).for_each(|shape| self.add_bridge(shape));
            let shape = match scope.is_marked {
                true => whole,
                false => own.or(whole.filter(|_| blocks)).filter(|_| object.collides.unwrap_or(!scope.is_passable)),
            };
            self.pieces.extend(shape.map(|shape| self.piece(shape, &name, scope)));
        }
        Ok(())
    }

    /// Draws a tile object, and returns its whole rectangle and its tile's collision shapes.
    fn tile_object(
        &mut self,
        tile_ref: &TileRef,
        place: DAffine2,
        scope: Scope,
    ) -> Result<(Option<Shape>, Option<Shape>), Fault> {
        tile_ref.picture().into_iter().for_each(|(image, part)| self.draw(image, Some(part), place, scope));
        let (place, mut union) = (DAffine2::from_translation(scope.offset) * place, EdgeUnion::default());
        let whole =
            Bounds { min: DVec2::ZERO, max: tile_ref.size() }.corners().map(|corner| place.transform_point2(corner));
        self.add_rings(&mut union, tile_ref.tile().map_or(&[], |tile| &tile.rings), place)?;
        let own = Some(union.into_rings()).filter(|rings| !rings.is_empty());
        Ok((Some(Shape::polygon(whole)), own.map(Shape::region)))
    }

    fn add_bridge(&mut self, shape: &Shape) {
        let rings = shape.lattice_rings(false);
        self.bridges.extend((!rings.is_empty()).then_some(Bridge { rings, order: self.pieces.len() }));
    }

    fn add_rings(&mut self, union: &mut EdgeUnion, rings: &[Vec<DVec2>], place: DAffine2) -> Result<(), Fault> {
        for ring in rings {
            self.library.corners.spend(ring.len())?;
            let mut ring: smallvec::SmallVec<[DVec2; 8]> = ring.iter().map(|&at| place.transform_point2(at)).collect();
            if !ring.iter().all(|&corner| corner.abs().cmple(DVec2::splat(MAX_COORDINATE)).all()) {
                return Err(Fault::whole("a tile reaches more than 10,000,000 from 0"));
            } else if place.matrix2.determinant() < 0.0 {
                ring.reverse();
            }
            union.add_ring(&ring);
        }
        Ok(())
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
        let (mut floor, mut blocks) = (EdgeUnion::default(), std::mem::take(&mut self.used));
        blocks.extend(blocks.is_empty().then_some(([0; 2], [IVec2::ZERO, self.size - 1])));
        for (offset, [first, last]) in blocks {
            if !(0..cells::MAX_SIDE as i32).contains(&(last - first).max_element()) || (last - first).min_element() < 0
            {
                return Err(map.fault("a map's width and height must be from 1 to 100,000 cells"));
            }
            let cover = self.layout.rings_covering(first, last);
            self.add_rings(&mut floor, &cover, DAffine2::from_translation(offset.map(f64::from_bits).into()))?;
        }
        self.library.files.extend(self.collage.images.iter().map(|image| crate::files::paths::identity(image)));
        let floor = Piece::floor(Shape::region(floor.into_rings())).named("map edge");

        self.pieces = marking::under_bridges(self.pieces, &self.bridges, &mut self.library.corners)?;
        let (parts, frame) = (self.selection.into_level().parts, floor.shape.bounds());
        let has_artwork = (1..=MOST_SPRITES).contains(&self.collage.sprites.len());
        let radius = 0.375 * self.layout.tile.min_element();
        Ok(Level {
            origin: Origin::Tiled,
            notes: Vec::from_iter(lack_of_collision(&parts, &self.pieces, frame)),
            tile_size: (self.layout.orientation == Orientation::Orthogonal).then_some(self.layout.tile),
            pieces: std::iter::once(floor).chain(self.pieces).map(Arc::new).collect(),
            parts,
            artwork: Vec::from_iter(has_artwork.then(|| Artwork::of_collage(self.collage, frame))),
            suggestion: Some(Suggestion::scaled(radius, "which fits a passage one tile wide")),
            files: self.library.files,
            mentioned_files: self.library.mentioned_files.into_iter().collect(),
            ..Level::default()
        })
    }
}

/// A warning, if the map's walls seem not to be marked.
fn lack_of_collision(layers: &[Part], pieces: &[Piece], map: Bounds) -> Option<String> {
    let obstacles: Vec<&Piece> = pieces.iter().filter(|piece| piece.role == Role::Obstacle).collect();
    let rings = obstacles.iter().flat_map(|obstacle| obstacle.shape.drawn_rings(true));
    let are_props = layers.len() > 1
        && layers.iter().all(|layer| !layer.is_solid)
        && rings.map(|ring| signed_area(&ring).abs()).sum::<f64>() < SHARE_OF_PROPS * map.size().element_product();
    let lack = match obstacles[..] {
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
            format!("If a layer holds walls, make it solid in the Level drawer or with --solid: {}.", names.join(", "))
        }
    };
    Some(format!("{lack} {advice}"))
}
