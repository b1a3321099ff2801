//! A bake's layers, a tile at a time, so that only what changed is drawn anew.

use std::hash::{BuildHasher, Hash};

use glam::{DVec2, DVec3};
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::{Figure, Layer, Layers, Style, prisms};
use crate::bake::{BakedTile, Solid, Stage, TileJob, triangles_of};
use crate::diagnose::spot_under;
use crate::geometry::{Bounds, TileCoord, cycle, lattice};
use crate::mesh::{Across, KindId, NavMesh, Patch, Poly, draped};
use crate::scene::Role;
use crate::world::Baked;

/// One layer of one tile, not yet drawn.
#[derive(Clone, Copy)]
pub struct TileLayer<'a> {
    pub layer: Layer,
    /// The stage, if the layer differs from stage to stage.
    pub stage: Option<Stage>,
    /// A hash that changes whenever the figure would.
    pub version: u64,
    baked: &'a Baked,
    job: &'a TileJob,
    /// Whether the floor is drawn as margin, which the mesh's fill must then cover.
    has_margin: bool,
    is_filled: bool,
    /// Whether polygons get different shades. With no edges shown, the ground should look like one piece.
    is_shaded: bool,
    has_depth: bool,
    /// Whether this pass draws the polygons that only follow the ground roughly, or those that lie exactly on it.
    is_uneven: bool,
}

/// Some layers of some part of a bake.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub baked: &'a Baked,
    pub stage: Stage,
    pub layers: &'a Layers,
    pub bounds: Bounds,
    /// Whether obstacles are drawn as prisms.
    pub has_depth: bool,
}

impl<'a> View<'a> {
    /// All of the merged mesh, from above.
    pub(super) fn whole(baked: &'a Baked, layers: &'a Layers) -> Self {
        Self { baked, stage: Stage::Merged, layers, bounds: Bounds::EVERYWHERE, has_depth: false }
    }

    /// Draws every layer of every tile in view, with no cache.
    pub fn figures(&self) -> impl Iterator<Item = Figure> {
        self.tiles().flat_map(|(tile, _)| self.tile_layers_of(tile)).flat_map(|tile_layer| tile_layer.figures())
    }

    /// All that the drawn height of an obstacle depends on.
    fn prism_key(&self) -> Option<[u64; 3]> {
        self.has_depth
            .then(|| [self.baked.heights[0], self.baked.heights[1], self.baked.scene.agent.height].map(f64::to_bits))
    }

    /// The tiles in view, each with a hash that changes whenever one of its layers does.
    pub(super) fn tiles(&self) -> impl Iterator<Item = (&'a BakedTile, u64)> {
        let Self { baked, stage, layers, bounds, .. } = *self;
        let (choice, has_islands) = (hash((stage, layers, self.prism_key())), layers.contains(&Layer::Islands));
        let meshes: Vec<&NavMesh> = baked.meshes().collect();
        baked.tiles.iter().filter(move |tile| tile.job.frame.overlaps(bounds)).map(move |tile| {
            let coord = tile.job.coord;
            let welds = meshes.iter().fold(0, |all, mesh| hash((all, mesh.version_at(coord))));
            (&**tile, hash((choice, tile.serial, welds, has_islands.then(|| baked.stage(stage).islands_in(coord)))))
        })
    }

    pub(super) fn tile_layers_of(&self, tile: &'a BakedTile) -> impl Iterator<Item = TileLayer<'a>> + use<'a> {
        let (Self { baked, stage, layers, has_depth, .. }, job) = (*self, &tile.job);
        let (has_margin, is_filled) = (layers.contains(&Layer::Margin), layers.contains(&Layer::Walkable));
        let is_shaded = [Layer::Ears, Layer::Flipped, Layer::Merged].iter().any(|layer| layers.contains(layer));
        // The Walkable layer also draws the walls and covers the margin, so it is drawn even with its fill turned off.
        let wanted = layers
            .iter()
            .copied()
            .chain((!is_filled && !layers.iter().any(|layer| layer.is_ground_stage())).then_some(Layer::Walkable));
        let prism_key = self.prism_key();
        wanted.filter_map(move |layer| {
            let weld = |stage: Stage| baked.stage(stage).version_at(job.coord);
            let (stage, version) = match layer {
                Layer::Level | Layer::FloorBorder | Layer::Margin => (
                    None,
                    hash((tile.fingerprint(Role::Floor), baked.scene.terrain.as_ref().map(|terrain| terrain.serial()))),
                ),
                Layer::Obstacles => (None, hash((tile.fingerprint(Role::Obstacle), prism_key))),
                Layer::Tiles if job.heightfield.is_some() => (None, weld(Stage::Merged)?),
                Layer::Tiles => (None, hash([job.frame.min, job.frame.max].map(lattice::snap))),
                Layer::Ears => (None, weld(Stage::Ears)?),
                Layer::Flipped => (None, weld(Stage::Flipped)?),
                Layer::Merged | Layer::Kept => (None, weld(Stage::Merged)?),
                Layer::Removed => (None, hash((weld(Stage::Merged)?, weld(Stage::Flipped)))),
                Layer::Areas => (None, hash((tile.fingerprint(Role::Area), weld(Stage::Merged)))),
                Layer::Walkable => (
                    Some(stage),
                    hash((baked.unmasked.version_at(job.coord)?, weld(stage), has_margin, is_filled, is_shaded)),
                ),
                Layer::Twins => (Some(stage), weld(stage)?),
                Layer::Islands => (Some(stage), hash((weld(stage)?, baked.stage(stage).islands_in(job.coord)))),
                _ => return None,
            };
            Some(TileLayer {
                layer,
                stage,
                version,
                baked,
                job,
                has_margin,
                is_filled,
                is_shaded,
                has_depth,
                is_uneven: false,
            })
        })
    }
}

/// How far across a typical polygon is, in world units.
pub fn typical_polygon(mesh: &NavMesh) -> f64 {
    if mesh.polygon_count() == 0 { f64::INFINITY } else { (mesh.area() / mesh.polygon_count() as f64).sqrt() }
}

pub(super) fn hash(value: impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}

impl TileLayer<'_> {
    pub(super) fn coord(&self) -> TileCoord {
        self.job.coord
    }

    /// The [figures](Self::figures) of one layer of several tiles, joined.
    pub fn figures_of(tile_layers: &[Self]) -> Vec<Figure> {
        let join = |mut all: Vec<Figure>, more: Vec<Figure>| {
            all.iter_mut().zip(&more).for_each(|(all, more)| all.add(more));
            all
        };
        tile_layers.iter().map(Self::figures).reduce(join).unwrap_or_default()
    }

    /// One figure for the polygons that lie exactly on the ground, and one with slack for the rest, if the mesh has
    /// heights. They are kept apart because slack lets a polygon show through a thin wall.
    pub fn figures(&self) -> Vec<Figure> {
        let mut figures = vec![self.figure(0.0)];
        if let Some(relief) =
            self.baked.unmasked.relief.filter(|_| !matches!(self.layer, Layer::Level | Layer::Obstacles))
        {
            figures.push(Self { is_uneven: true, ..*self }.figure(1.1 * relief.tolerance));
        }
        figures
    }

    fn polys<'m>(&self, mesh: &'m NavMesh) -> impl Iterator<Item = (usize, Poly)> + use<'m> {
        let (tile, is_uneven) = (mesh.patch_at(self.job.coord).map(|patch| &patch.tile), self.is_uneven);
        let error = move |polygon: usize| tile.and_then(|tile| tile.fits.get(polygon)).map_or(0.0, |fit| fit.error);
        // Another tool's mesh does not say which of its polygons lie exactly on the level.
        let is_foreign = self.baked.scene.is_over_its_level() && mesh.relief.is_some();
        let polys = mesh.polys_in(self.job.coord).enumerate();
        polys.filter(move |&(polygon, _)| (is_foreign || error(polygon) > 1e-4) == is_uneven)
    }

    fn figure(&self, slack: f64) -> Figure {
        let mut figure = Figure::within(slack);
        let agent = &self.job.agent;
        let is_floor = |solid: &Solid| solid.piece.role == Role::Floor;
        match self.layer {
            Layer::FloorBorder => {
                self.footprint(&mut figure, None, Style::FloorBorder.into(), is_floor);
                let erases = |solid: &Solid| solid.piece.is_an_eraser();
                self.footprint(&mut figure, None, Style::Erased.into(), erases);
            }
            Layer::Margin => self.footprint(&mut figure, Style::Margin.into(), None, is_floor),
            Layer::Level => {
                prisms::draw(&mut figure, self.baked, self.job, Role::Floor);
                if let Some(terrain) = &self.baked.scene.terrain {
                    super::terrain::draw(&mut figure, terrain, self.job.frame);
                }
            }
            Layer::Obstacles if self.has_depth => prisms::draw(&mut figure, self.baked, self.job, Role::Obstacle),
            Layer::Obstacles => {
                // What is drawn over an import must show over that import's picture.
                let imported: usize = self.baked.scene.imports.iter().map(|import| import.level.pieces.len()).sum();
                let is_drawn = |solid: &Solid| {
                    let id = solid.rank.checked_sub(imported).filter(|_| imported > 0);
                    id.is_some_and(|id| self.baked.scene.pieces.get(id).is_some())
                };
                let blocks = |solid: &Solid| solid.piece.blocks(agent) && is_drawn(solid);
                self.footprint(&mut figure, Style::Drawn.into(), Style::Drawn.into(), blocks);
                let blocks = |solid: &Solid| solid.piece.blocks(agent) && !is_drawn(solid);
                self.footprint(&mut figure, Style::Obstacle.into(), Style::ObstacleEdge.into(), blocks);
                let is_passable = |solid: &Solid| solid.piece.role == Role::Obstacle && !solid.piece.blocks(agent);
                self.footprint(&mut figure, Style::Passable.into(), Style::Passable.into(), is_passable);
            }
            Layer::Tiles if self.baked.grid.tile_size().is_some() => match self.baked.heightfield {
                Some(_) => figure.segments(Style::TileBorder, self.border_portals(Stage::Merged)),
                None => figure.segments(Style::TileBorder, tile_sides(self.job.frame)),
            },
            Layer::Ears => figure.segments(Style::EarEdge, self.inner_edges(Stage::Ears)),
            Layer::Flipped => figure.segments(Style::FlippedEdge, self.inner_edges(Stage::Flipped)),
            Layer::Merged => figure.segments(Style::MergedEdge, self.inner_edges(Stage::Merged)),
            Layer::Kept => figure.segments(Style::Kept, self.diagonals(Stage::Merged)),
            Layer::Removed => {
                let key = |edge: [DVec3; 2]| edge.map(|end| end.to_array().map(|value| (value * 1e4).round() as i64));
                let kept: FxHashSet<_> =
                    self.diagonals(Stage::Merged).flat_map(|[a, b]| [key([a, b]), key([b, a])]).collect();
                let removed = self.diagonals(Stage::Flipped).filter(|&edge| !kept.contains(&key(edge)));
                figure.segments(Style::Removed, removed);
            }
            Layer::Areas => self.areas(&mut figure),
            _ => self.stage.into_iter().for_each(|stage| self.stage_layer(stage, &mut figure)),
        }
        figure
    }

    fn patch(&self, stage: Stage) -> Option<&Patch> {
        self.baked.stage(stage).patch_at(self.job.coord).map(|patch| &**patch)
    }

    /// The edges that `wanted` accepts, given their polygon's number and what lies across them, draped on the ground.
    fn edges(
        &self,
        stage: Stage,
        wanted: impl Fn(usize, Option<(usize, u32)>) -> bool + Copy,
    ) -> impl Iterator<Item = [DVec3; 2]> {
        let mesh = self.baked.stage(stage);
        self.polys(mesh).flat_map(move |(polygon, poly)| {
            let chosen = cycle(mesh.ring(poly)).filter(move |[start, _]| wanted(polygon, start.across.target()));
            chosen.flat_map(move |[start, end]| draped(mesh, poly, [start.at, end.at]))
        })
    }

    /// Edges between two polygons of this tile, once each.
    fn diagonals(&self, stage: Stage) -> impl Iterator<Item = [DVec3; 2]> {
        self.edges(
            stage,
            |polygon, across| matches!(across, Some((Across::SAME_TILE, other)) if polygon < other as usize),
        )
    }

    /// The portals on two of the tile's sides. Its neighbours draw the other two.
    fn border_portals(&self, stage: Stage) -> impl Iterator<Item = [DVec3; 2]> {
        self.edges(stage, |_, across| matches!(across, Some((0 | 2, _))))
    }

    fn inner_edges(&self, stage: Stage) -> impl Iterator<Item = [DVec3; 2]> {
        self.diagonals(stage).chain(self.border_portals(stage))
    }

    fn stage_layer(&self, stage: Stage, figure: &mut Figure) {
        let whole = self.baked.unmasked.patch_at(self.job.coord).filter(|_| self.layer == Layer::Walkable);
        if whole.is_some_and(|whole| self.patch(Stage::Merged).is_none_or(|kept| kept.tile.serial != whole.tile.serial))
        {
            // Dropped islands are only marked if the user's own settings dropped them.
            let (whole, settings) = (&self.baked.unmasked, &self.baked.scene.settings);
            let is_dropped = |&poly: &_| spot_under(self.baked.mesh(), whole.middle_of(poly).into()).is_none();
            let is_marked = settings.min_island_area.is_some() || !settings.keep.is_empty();
            let dropped = self.polys(whole).map(|(_, poly)| poly).filter(|poly| is_marked && is_dropped(poly));
            figure.polygons(Style::Dropped, whole, dropped);
        }
        let Some(patch) = self.patch(stage) else { return };
        let mut fill = |style: &dyn Fn(usize) -> Style| {
            self.polys(self.baked.stage(stage))
                .for_each(|(polygon, _)| figure.triangles(style(polygon), patch.tile.surface(polygon)));
        };
        match self.layer {
            Layer::Walkable => {
                if self.is_filled || self.has_margin {
                    let shades = if self.is_shaded { 3 } else { 1 };
                    fill(&|polygon| {
                        if self.is_filled {
                            Style::Walkable((polygon % shades) as u8 + 3 * u8::from(self.baked.has_heights()))
                        } else {
                            Style::Bare
                        }
                    });
                }
                figure.segments(Style::Wall, self.edges(stage, |_, across| across.is_none()));
            }
            Layer::Islands => {
                let islands = self.baked.stage(stage).islands_in(self.job.coord);
                fill(&|polygon| Style::Island((islands[patch.tile.parts[polygon] as usize] % 8) as u8));
            }
            _ => {
                let mesh = self.baked.stage(stage);
                let shared = self.polys(mesh).flat_map(|(_, poly)| mesh.portals(poly));
                let inner = |portal: crate::mesh::Portal| {
                    draped(mesh, portal.from, [0.12, 0.88].map(|share| portal.right.lerp(portal.left, share)))
                };
                figure.segments(Style::Twin, shared.flat_map(inner));
            }
        }
    }

    /// The ground that each kind really got, inside the outlines that the user drew.
    fn areas(&self, figure: &mut Figure) {
        let (number, mesh) = (Style::area_shade, self.baked.stage(Stage::Merged));
        for (_, poly) in self.polys(mesh).filter(|&(_, poly)| mesh.kind_of(poly) != KindId::PLAIN) {
            let kind = mesh.kind_of(poly);
            figure.polygons(Style::Area(number(kind)), mesh, [poly]);
            // What the user drew has no height of its own, so on uneven ground the border is the mesh's.
            let borders = mesh.portals(poly).filter(|portal| mesh.relief.is_some() && mesh.kind_of(portal.to) != kind);
            let borders = borders.flat_map(|portal| draped(mesh, poly, [portal.left, portal.right]));
            figure.segments(Style::AreaEdge(number(kind)), borders);
        }
        if mesh.relief.is_some() {
            return;
        }
        let mut kinds: Vec<KindId> =
            self.job.rings.iter().filter(|ring| ring.piece().role == Role::Area).map(|ring| ring.solid.kind).collect();
        kinds.sort_unstable();
        kinds.dedup();
        for kind in kinds {
            self.footprint(figure, None, Style::AreaEdge(number(kind)).into(), |solid| {
                solid.piece.role == Role::Area && solid.kind == kind
            });
        }
    }

    fn footprint(
        &self,
        figure: &mut Figure,
        fill: Option<Style>,
        edge: Option<Style>,
        wanted: impl Fn(&Solid) -> bool,
    ) {
        let job = self.job;
        if !job.rings.iter().any(|ring| wanted(&ring.solid)) {
            return;
        }
        // Taken a little beyond the tile, so that a shape which really ends on the tile's side keeps that edge.
        let frame = job.frame.grown(8.0 * lattice::STEP);
        for outline in job.footprint(frame, wanted) {
            if let Some(style) = fill {
                let triangles = triangles_of(&outline).into_iter();
                figure.triangles(style, triangles.map(|triangle| triangle.map(|corner| job.to_world(corner))));
            }
            if let Some(style) = edge {
                let edges = outline.iter().flat_map(|ring| cycle(ring)).map(|ends| ends.map(|end| job.to_world(end)));
                figure.segments(style, edges.filter(|&ends| !frame.has_on_side(ends)));
            }
        }
    }
}

/// Each side runs the same way as its neighbour's, so that their dashes fall on each other.
fn tile_sides(frame: Bounds) -> [[DVec2; 2]; 4] {
    let [a, b, c, d] = frame.corners();
    [[a, b], [d, c], [a, d], [b, c]]
}
