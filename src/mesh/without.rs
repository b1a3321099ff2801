//! Taking areas and links out of a mesh.

use std::sync::Arc;

use super::{Hop, KindId, LinkPlan, NavMesh, Placed, Tile};

impl NavMesh {
    /// The same mesh without the areas and links that have one of `names`, as for an export in which a door is shut.
    /// A link that ends on such an area goes too. Names that the mesh lacks are passed over.
    #[must_use]
    pub fn without(&self, names: &[impl AsRef<str>]) -> Self {
        let is_named = |own: &str| names.iter().any(|name| name.as_ref() == own);
        let stays = |kind: KindId| !self.kinds[kind.0 as usize].names().any(is_named);
        let trimmed = |tile: &Arc<Tile>| match tile.kinds.iter().all(|&kind| stays(kind)) {
            true => Arc::clone(tile),
            false => Arc::new(tile.with_only(|polygon| stays(tile.kinds[polygon]))),
        };
        let tiles: Vec<Arc<Tile>> =
            self.patches().map(|patch| trimmed(&patch.tile)).filter(|tile| !tile.kinds.is_empty()).collect();
        let tiles: Vec<Placed> = tiles.iter().map(|tile| (tile.coord, tile)).collect();
        let is_kept =
            |hop: &&Hop| [hop.kind, self.kind_of(hop.from.poly), self.kind_of(hop.to.poly)].into_iter().all(stays);
        let links = self.links.in_order().into_iter().filter(is_kept).map(
            |&Hop { link, id, from, to, cost, kind, two_way, is_generated, .. }| {
                (
                    link,
                    LinkPlan {
                        id,
                        ends: [from, to].map(|end| self.point_of(end)),
                        two_way,
                        cost: Some(cost),
                        factor: 1.0,
                        kind,
                        is_generated,
                    },
                )
            },
        );
        Self::assemble(
            self.grid,
            &tiles,
            Arc::clone(&self.kinds),
            links,
            (self.body, self.relief),
            self.barriers.clone(),
            Some(self),
        )
    }
}
