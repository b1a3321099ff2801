//! A bake's layers, a tile at a time, so that only what changed is drawn anew.

use std::hash::{BuildHasher, Hash};

use glam::DVec2;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::{Figure, Ink, Layer, Layers};
use crate::bake::{BakedTile, Solid, Stage, TileJob, triangles_of};
use crate::geometry::{Bounds, cycle, lattice};
use crate::mesh::{Across, Corner, KindId, NavMesh, Patch};
use crate::scene::Role;
use crate::world::Baked;

/// One layer of one tile, not yet drawn.
#[derive(Clone, Copy)]
pub struct Sheet<'a> {
    pub layer: Layer,
    /// For a layer that differs by stage.
    pub stage: Option<Stage>,
    /// The same for as long as the figure is.
    pub version: u64,
    baked: &'a Baked,
    job: &'a TileJob,
    /// Whether the floor is drawn as margin, which the mesh's fill must then cover.
    has_margin: bool,
    is_filled: bool,
    /// Whether polygons get different shades. With no edges shown, the ground should look like one piece.
    is_shaded: bool,
}

/// Some layers of some part of a bake.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub baked: &'a Baked,
    pub stage: Stage,
    pub layers: &'a Layers,
    pub bounds: Bounds,
}

impl<'a> View<'a> {
    pub fn sheets(&self) -> impl Iterator<Item = Sheet<'a>> {
        self.tiles().flat_map(|(tile, _)| self.sheets_of(tile))
    }

    /// The tiles in view, each with a number that stays the same for as long as all of its sheets do.
    pub(super) fn tiles(&self) -> impl Iterator<Item = (&'a BakedTile, u64)> {
        let Self { baked, stage, layers, bounds } = *self;
        let (choice, has_islands) = (hash((stage, layers)), layers.contains(&Layer::Islands));
        let meshes: Vec<&NavMesh> = baked.meshes().collect();
        baked.tiles.iter().filter(move |tile| tile.job.frame.overlaps(bounds)).map(move |tile| {
            let coord = tile.job.coord;
            let welds = meshes.iter().fold(0, |all, mesh| hash((all, mesh.version_at(coord))));
            (&**tile, hash((choice, tile.serial, welds, has_islands.then(|| baked.stage(stage).islands_in(coord)))))
        })
    }

    pub(super) fn sheets_of(&self, tile: &'a BakedTile) -> impl Iterator<Item = Sheet<'a>> + use<'a> {
        let (Self { baked, stage, layers, .. }, job) = (*self, &tile.job);
        let (has_margin, is_filled) = (layers.contains(&Layer::Margin), layers.contains(&Layer::Walkable));
        let is_shaded = [Layer::Ears, Layer::Flipped, Layer::Merged].iter().any(|layer| layers.contains(layer));
        // The mesh's own sheet has its walls, and hides the margin, so it is there even with its fill turned off.
        let wanted = layers.iter().copied().chain((!is_filled).then_some(Layer::Walkable));
        wanted.filter_map(move |layer| {
            let weld = |stage: Stage| baked.stage(stage).version_at(job.coord);
            let (stage, version) = match layer {
                Layer::FloorBorder | Layer::Margin => (None, tile.fingerprint(Role::Floor)),
                Layer::Obstacles => (None, tile.fingerprint(Role::Obstacle)),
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
            Some(Sheet { layer, stage, version, baked, job, has_margin, is_filled, is_shaded })
        })
    }
}

/// How far across a typical polygon is, in world units.
pub fn typical_polygon(mesh: &NavMesh) -> f64 {
    if mesh.polygon_count() == 0 { f64::INFINITY } else { (mesh.area() / mesh.polygon_count() as f64).sqrt() }
}

fn hash(value: impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}

impl Sheet<'_> {
    pub fn figure(&self) -> Figure {
        let mut figure = Figure::default();
        let agent = &self.job.agent;
        let is_floor = |solid: &Solid| solid.piece.role == Role::Floor;
        match self.layer {
            Layer::FloorBorder => self.footprint(&mut figure, None, Ink::FloorBorder.into(), is_floor),
            Layer::Margin => self.footprint(&mut figure, Ink::Margin.into(), None, is_floor),
            Layer::Obstacles => {
                self.footprint(&mut figure, Ink::Obstacle.into(), Ink::ObstacleEdge.into(), |solid| {
                    solid.piece.blocks(agent)
                });
                let is_passable = |solid: &Solid| solid.piece.role == Role::Obstacle && !solid.piece.blocks(agent);
                self.footprint(&mut figure, Ink::Passable.into(), Ink::Passable.into(), is_passable);
            }
            Layer::Tiles if self.baked.grid.tile_size().is_some() => {
                figure.segments(Ink::TileBorder, tile_sides(self.job.frame))
            }
            Layer::Ears => figure.segments(Ink::EarEdge, self.inner_edges(Stage::Ears)),
            Layer::Flipped => figure.segments(Ink::FlippedEdge, self.inner_edges(Stage::Flipped)),
            Layer::Merged => figure.segments(Ink::MergedEdge, self.inner_edges(Stage::Merged)),
            Layer::Kept => figure.segments(Ink::Kept, self.diagonals(Stage::Merged)),
            Layer::Removed => {
                let key = |edge: [DVec2; 2]| edge.map(|end| end.to_array().map(f64::to_bits));
                let kept: FxHashSet<_> =
                    self.diagonals(Stage::Merged).flat_map(|[a, b]| [key([a, b]), key([b, a])]).collect();
                figure
                    .segments(Ink::Removed, self.diagonals(Stage::Flipped).filter(|&edge| !kept.contains(&key(edge))));
            }
            Layer::Areas => self.areas(&mut figure),
            _ => self.stage.into_iter().for_each(|stage| self.stage_layer(stage, &mut figure)),
        }
        figure
    }

    fn patch(&self, stage: Stage) -> Option<&Patch> {
        self.baked.stage(stage).patch_at(self.job.coord).map(|patch| &**patch)
    }

    /// Each edge of each polygon: the polygon's number, the edge's ends, and what lies across it.
    fn half_edges(&self, stage: Stage) -> impl Iterator<Item = (usize, [DVec2; 2], Option<(usize, u32)>)> {
        let rings = self.patch(stage).into_iter().flat_map(|patch| patch.polygons.rings().enumerate());
        rings.flat_map(|(polygon, ring)| {
            cycle(ring).map(move |[start, end]| (polygon, [start.at, end.at], start.across.target()))
        })
    }

    /// Edges between two polygons of this tile, once each.
    fn diagonals(&self, stage: Stage) -> impl Iterator<Item = [DVec2; 2]> {
        let is_first =
            |polygon: usize, across| matches!(across, Some((Across::SAME_TILE, other)) if polygon < other as usize);
        self.half_edges(stage).filter(move |&(polygon, _, across)| is_first(polygon, across)).map(|edge| edge.1)
    }

    /// The diagonals, and the portals on two of the tile's sides. Its neighbours draw the other two.
    fn inner_edges(&self, stage: Stage) -> impl Iterator<Item = [DVec2; 2]> {
        self.diagonals(stage)
            .chain(self.half_edges(stage).filter(|edge| matches!(edge.2, Some((0 | 2, _)))).map(|edge| edge.1))
    }

    fn stage_layer(&self, stage: Stage, figure: &mut Figure) {
        let whole = self.baked.unmasked.patch_at(self.job.coord).filter(|_| self.layer == Layer::Walkable);
        if let Some(whole) =
            whole.filter(|whole| self.patch(Stage::Merged).is_none_or(|kept| kept.tile.serial != whole.tile.serial))
        {
            whole.polygons.rings().for_each(|ring| figure.convex(Ink::Dropped, corners(ring)));
        }
        let Some(patch) = self.patch(stage) else { return };
        let mut fill = |ink: &dyn Fn(usize) -> Ink| {
            patch.polygons.rings().enumerate().for_each(|(polygon, ring)| figure.convex(ink(polygon), corners(ring)));
        };
        match self.layer {
            Layer::Walkable => {
                if self.is_filled || self.has_margin {
                    let shades = if self.is_shaded { 3 } else { 1 };
                    fill(&|polygon| if self.is_filled { Ink::Walkable((polygon % shades) as u8) } else { Ink::Bare });
                }
                figure.segments(Ink::Wall, self.half_edges(stage).filter(|edge| edge.2.is_none()).map(|edge| edge.1));
            }
            Layer::Islands => {
                let islands = self.baked.stage(stage).islands_in(self.job.coord);
                fill(&|polygon| Ink::Island((islands[patch.tile.parts[polygon] as usize] % 8) as u8));
            }
            _ => {
                let shared = self.half_edges(stage).filter(|edge| edge.2.is_some());
                figure.segments(Ink::Twin, shared.map(|(_, [a, b], _)| [a.lerp(b, 0.12), a.lerp(b, 0.88)]));
            }
        }
    }

    /// The ground that each kind really got, inside the outlines that the user drew.
    fn areas(&self, figure: &mut Figure) {
        let number = Ink::area_shade;
        let grounds =
            self.patch(Stage::Merged).into_iter().flat_map(|patch| patch.polygons.rings().zip(&patch.tile.kinds));
        grounds
            .filter(|(_, kind)| **kind != KindId::PLAIN)
            .for_each(|(ring, &kind)| figure.convex(Ink::Area(number(kind)), corners(ring)));
        let mut kinds: Vec<KindId> =
            self.job.rings.iter().filter(|ring| ring.piece().role == Role::Area).map(|ring| ring.solid.kind).collect();
        kinds.sort_unstable();
        kinds.dedup();
        for kind in kinds {
            self.footprint(figure, None, Ink::AreaEdge(number(kind)).into(), |solid| {
                solid.piece.role == Role::Area && solid.kind == kind
            });
        }
    }

    fn footprint(&self, figure: &mut Figure, fill: Option<Ink>, edge: Option<Ink>, wanted: impl Fn(&Solid) -> bool) {
        let job = self.job;
        if !job.rings.iter().any(|ring| wanted(&ring.solid)) {
            return;
        }
        // Taken a little beyond the tile, so that a shape which really ends on the tile's side keeps that edge.
        let frame = job.frame.grown(8.0 * lattice::STEP);
        for outline in job.footprint(frame, wanted) {
            if let Some(ink) = fill {
                figure.triangles(
                    ink,
                    triangles_of(&outline).into_iter().map(|triangle| triangle.map(|corner| job.to_world(corner))),
                );
            }
            if let Some(ink) = edge {
                let edges = outline.iter().flat_map(|ring| cycle(ring)).map(|ends| ends.map(|end| job.to_world(end)));
                figure.segments(ink, edges.filter(|&ends| !frame.has_on_side(ends)));
            }
        }
    }
}

fn corners(ring: &[Corner]) -> impl Iterator<Item = DVec2> {
    ring.iter().map(|corner| corner.at)
}

/// Each side runs the same way as its neighbour's, so that their dashes fall on each other.
fn tile_sides(frame: Bounds) -> [[DVec2; 2]; 4] {
    let [a, b, c, d] = frame.corners();
    [[a, b], [d, c], [a, d], [b, c]]
}
