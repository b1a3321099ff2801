//! The generated links of a world. Each tile's are kept until something near it changes.

use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;

use glam::Vec3Swizzles;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::walls::Walls;
use crate::bake::{BakedTile, GeneratedLink, LinkGenerator};
use crate::geometry::{Bounds, TileCoord};

/// Each tile's links, with a hash of all that they were made from.
#[derive(Debug, Default)]
pub struct GeneratedLinks(FxHashMap<TileCoord, (u64, Arc<[GeneratedLink]>)>);

impl GeneratedLinks {
    pub fn find(&mut self, search: LinkGenerator, walls: &Walls) -> Vec<GeneratedLink> {
        let of_tile = |tile: &Arc<BakedTile>| {
            let (coord, mut hasher) = (tile.job.coord, FxBuildHasher.build_hasher());
            search.agent.link_limits().map(f64::to_bits).hash(&mut hasher);
            walls
                .tiles_near(tile.job.frame.grown(search.reach()))
                .iter()
                .for_each(|near| near.serial.hash(&mut hasher));
            let known = self.0.get(&coord).filter(|known| known.0 == hasher.finish()).cloned();
            let rings = |window: Bounds| walls.rings_near(window).into_iter().cloned().collect();
            (coord, known.unwrap_or_else(|| (hasher.finish(), search.in_tile(coord, tile.job.frame, rings).into())))
        };
        self.0 = walls.tiles.par_iter().map(of_tile).collect();
        let kept = |coord: TileCoord| {
            let (generated, search) = (&*self, &search);
            generated.0[&coord].1.iter().filter(move |link| !generated.is_repeated(link, coord, search))
        };
        walls.tiles.iter().flat_map(|tile| kept(tile.job.coord)).copied().collect()
    }

    /// A two-way link from one tile to another is found from both, and the earlier tile's is the one to keep.
    fn is_repeated(&self, link: &GeneratedLink, coord: TileCoord, search: &LinkGenerator) -> bool {
        let (other, mesh) = (search.mesh.grid.tile_at(link.ends[1].xz()), search.mesh);
        let spots = |link: &GeneratedLink| {
            Some([mesh.locate(link.ends[0].into(), 0.01)?, mesh.locate(link.ends[1].into(), 0.01)?])
        };
        let is_its_return = |theirs: &GeneratedLink| {
            let is_near = theirs.traversal == link.traversal && theirs.ends[0].distance(link.ends[1]) < search.reach();
            is_near
                && spots(link).zip(spots(theirs)).is_some_and(|(ours, [from, to])| search.are_alike(ours, [to, from]))
        };
        link.traversal.is_two_way()
            && other < coord
            && self.0.get(&other).is_some_and(|known| known.1.iter().any(is_its_return))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::levels::{cuboid, scene_of, sheet};
    use crate::testing::scenes::block;
    use crate::{Piece, World};

    #[test]
    fn an_edit_finds_again_only_the_links_near_it() {
        let mut scene = scene_of(&[sheet([0.0, 0.0, 80.0, 12.0], 0.0), cuboid([0.0, 0.0, 80.0, 5.0], [0.0, 2.0])]);
        (scene.agent.max_drop, scene.settings.tile_size) = (2.5, Some(8.0));
        let mut world = World::new(&scene).unwrap();
        world.mesh();
        let before = world.generated.0.clone();
        scene.add(Piece::obstacle(block(2.0, 5.0, 5.0, 8.0)));
        world.update(&scene).unwrap();
        world.mesh();
        let is_kept = |coord: &TileCoord| Arc::ptr_eq(&before[coord].1, &world.generated.0[coord].1);
        let redone: Vec<f64> = before.keys().filter(|it| !is_kept(it)).map(|&it| world.grid.bounds(it).min.x).collect();
        assert!(!redone.is_empty() && redone.iter().all(|&x| x < 24.0), "{redone:?}");
    }
}
