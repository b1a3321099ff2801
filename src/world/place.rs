//! Baking one small place of a level again for another agent. It costs the same however large the level is.

use std::sync::Arc;

use super::walls::Walls;
use super::{Baked, body_and_relief};
use crate::bake::{self, GroundCache, Heightfield, Stage, TileJob};
use crate::geometry::{Bounds, TileGrid, lattice};
use crate::mesh::NavMesh;
use crate::scene::Agent;

/// A part of a baked level. Its bakes have no links, and drop no islands.
pub struct Place<'a> {
    whole: &'a Baked,
    grid: TileGrid,
    frame: Bounds,
    /// That of the last bake, whose ground may serve for the next.
    heightfield: Option<(Arc<Heightfield>, Arc<GroundCache>)>,
}

impl<'a> Place<'a> {
    pub fn new(whole: &'a Baked, region: Bounds) -> Self {
        let [min, max] = [region.min, region.max].map(|corner| lattice::unsnap(lattice::snap(corner)));
        let grid = TileGrid::single(region);
        let tile = grid.bounds(grid.tile_at(region.center()));
        let frame = whole.scene.settings.confine(Bounds { min, max }.intersection(tile));
        Self { whole, grid, frame, heightfield: None }
    }

    pub fn bake(&mut self, agent: Agent) -> Baked {
        let Self { whole, grid, frame, .. } = *self;
        let mut scene = whole.scene.for_agent(agent);
        scene.settings.bounds = Some([frame.min.into(), frame.max.into()]);
        if whole.kind.is_heightfield() {
            let earlier = self.heightfield.as_ref().map(|(heightfield, _)| &**heightfield);
            self.heightfield = Some(Heightfield::new(&scene, grid, earlier));
        }
        let heightfield = self.heightfield.as_ref().map(|(heightfield, _)| Arc::clone(heightfield));
        let coord = grid.tile_at(frame.center());
        // The place shares the whole bake's kinds, which only tell crouched ground apart if its own agent crouches.
        let kind_count = whole.tiles.first().filter(|_| whole.scene.crouches()).map_or(0, |tile| tile.job.kind_count);
        let mut job =
            TileJob { grid, coord, frame, agent, rings: Vec::new(), heightfield: heightfield.clone(), kind_count };
        job.rings = whole.rings_near(job.window()).into_iter().cloned().collect();
        let tile = Arc::new(bake::bake_tile(job, &[Stage::Merged]));

        let walls = Arc::new(Walls { scene: scene.clone(), grid, tiles: Arc::new([Arc::clone(&tile)]) });
        let placed = Vec::from_iter(tile.stage(Stage::Merged).map(|merged| (coord, merged)));
        let kinds = Arc::clone(&whole.unmasked.kinds);
        let body = body_and_relief(&scene, heightfield.as_deref());
        let mesh = NavMesh::assemble(grid, &placed, kinds, std::iter::empty(), body, Some(walls.clone()), None);
        let mut meshes: [Option<NavMesh>; 3] = Default::default();
        meshes[Stage::Merged as usize] = Some(mesh.clone());
        Baked {
            serial: crate::serial::next(),
            scene,
            grid,
            heightfield,
            tiles: Arc::clone(&walls.tiles),
            walls,
            unmasked: mesh,
            meshes,
            last: Stage::Merged,
            ..whole.clone()
        }
    }
}
