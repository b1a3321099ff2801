//! What was baked: tiles of convex polygons, joined into a snapshot that can be searched, with its own verifier.

mod assemble;
mod connectivity;
mod defect;
mod handles;
mod islands;
mod landmarks;
mod links;
mod locate;
mod patch;
mod pockets;
mod polygons;
mod profile;
mod random;
mod relief;
mod snap;
mod surface;
#[cfg(test)]
mod tests;
mod tile;
mod verify;
mod without;

use std::fmt::Debug;
use std::ops::Range;
use std::panic::RefUnwindSafe;
use std::sync::Arc;

use glam::DVec2;

pub use assemble::Placed;
pub use connectivity::{
    island_places, islands_leading_to, islands_reached, islands_that_border, linked_islands, shared_corners, storeys,
};
pub use defect::{Defect, Fault, Flaws};
pub use handles::{Edge, Poly, PolygonId, Portal, Spot};
pub use islands::Islands;
pub use landmarks::{Distances, LANDMARKS, LandmarkBounds, Landmarks, Priced};
pub use links::{Hop, LinkPlan, Links};
pub use patch::Patch;
use patch::Slot;
pub use pockets::{Pockets, WayIn};
use polygons::area_within;
pub use polygons::{Across, Corner, Polygons};
pub use profile::{draped, profile};
pub use random::random_spot;
pub use relief::{Detail, Facet, Fit, Relief};
pub use surface::{Hit, Location, Surface, flood};
pub use tile::{BorderEdge, DetourId, Kind, KindId, Tile};

use crate::geometry::space::Triangle;
use crate::geometry::{Bounds, Interval, Point, TileCoord, TileGrid, WallLines};

/// The level that a mesh was baked from. The mesh alone cannot tell a thin wall from the margin beside one.
pub trait Barriers: Debug + Send + Sync + RefUnwindSafe {
    /// Whether the straight way from a point to the mesh goes through a wall, or over a hole in the floor.
    fn lie_between(&self, from: Point, to: Spot) -> bool;

    /// The same walls as lines, for saving with the mesh.
    fn lines(&self, mesh: &NavMesh) -> Vec<WallLines>;
}

/// The agent that a mesh is for.
#[derive(Clone, Copy, Debug, Default)]
pub struct Body {
    pub radius: f64,
    pub height: f64,
    pub climb: f64,
    /// How far the end of a path may move, unless its query says otherwise.
    pub snap: f64,
}

/// Convex polygons that cover the ground where an agent's centre may be.
///
/// A mesh never changes, is cheap to clone, and can be searched from many threads at once.
///
/// ```
/// # let mut scene = navscope::Scene::default();
/// # scene.add(navscope::Piece::floor(navscope::Shape::rectangle([0.0, 0.0], [21.0, 11.0], 0.0)));
/// let mesh = scene.bake()?; // of one empty room
/// for polygon in mesh.polygons() {
///     assert_eq!(mesh.vertices(polygon).map(|corners| corners.len()), Some(4));
///     assert_eq!(mesh.neighbors(polygon), Some(vec![None; 4]));
/// }
/// # Ok::<(), navscope::BakeError>(())
/// ```
#[derive(Clone, Debug)]
pub struct NavMesh {
    /// In the order of their coordinates.
    slots: Arc<[Slot]>,
    pub(crate) grid: TileGrid,
    pub(crate) kinds: Arc<[Kind]>,
    /// Where each kind of ground lies.
    pub(crate) kind_bounds: Arc<[Bounds]>,
    pub(crate) islands: Arc<Islands>,
    pub(crate) links: Arc<Links>,
    pub(crate) body: Body,
    pub(crate) landmarks: Option<Arc<Landmarks>>,
    /// `None` if the ground is flat.
    pub(crate) relief: Option<Relief>,
    barriers: Option<Arc<dyn Barriers>>,
}

impl NavMesh {
    /// The number of polygons.
    pub fn polygon_count(&self) -> usize {
        self.slots.last().map_or(0, |last| last.first_polygon + last.patch.polygons.len())
    }

    /// The number of parts that cannot be walked between without a link.
    pub fn island_count(&self) -> usize {
        self.islands.areas.len()
    }

    /// The walkable area, seen from above.
    pub fn area(&self) -> f64 {
        self.islands.areas.iter().fold(0.0, |sum, area| sum + area)
    }

    /// Every polygon, in the order of the exported mesh.
    pub fn polygons(&self) -> impl Iterator<Item = PolygonId> {
        self.polys().map(|poly| self.id_of(poly))
    }

    /// A polygon's position in [`Self::polygons`]. `None` if the id is stale.
    pub fn index_of(&self, id: PolygonId) -> Option<usize> {
        self.resolve(id).map(|poly| self.number_of(poly))
    }

    /// A polygon's corners, counter-clockwise seen from above. `None` if the id is stale.
    pub fn vertices(&self, id: PolygonId) -> Option<Vec<[f64; 3]>> {
        self.resolve(id).map(|poly| self.upward_ring(poly).map(|(vertex, _)| vertex).collect())
    }

    /// What lies across the edge from each of a polygon's [vertices](Self::vertices) to the next: `None` for a wall.
    /// `None` in all if the id is stale.
    pub fn neighbors(&self, id: PolygonId) -> Option<Vec<Option<PolygonId>>> {
        self.resolve(id).map(|poly| self.upward_ring(poly).map(|(_, next)| next.map(|next| self.id_of(next))).collect())
    }

    /// Triangles that cover a polygon and follow the ground under it, counter-clockwise seen from above. `None` if the
    /// id is stale.
    pub fn triangles(&self, id: PolygonId) -> Option<Vec<[[f64; 3]; 3]>> {
        self.resolve(id).map(|poly| self.surface(poly).map(|[a, b, c]| [a, c, b].map(Into::into)).collect())
    }

    /// The name of the area that a polygon lies in. `None` for plain ground, or if the id is stale.
    pub fn area_name(&self, id: PolygonId) -> Option<&str> {
        self.kinds[self.kind_of(self.resolve(id)?).0 as usize].name.as_deref()
    }

    /// The number of a polygon's [island](Self::island_count), from 0. `None` if the id is stale.
    pub fn island(&self, id: PolygonId) -> Option<usize> {
        self.resolve(id).map(|poly| self.island_of(poly))
    }

    pub(crate) fn wall_lines(&self) -> Vec<WallLines> {
        self.barriers.as_ref().map_or_else(Vec::new, |barriers| barriers.lines(self))
    }

    /// The triangles of a polygon's surface, counter-clockwise in plan as rings are.
    pub(crate) fn surface(&self, poly: Poly) -> impl Iterator<Item = Triangle> {
        self.tile_of(poly).surface(poly.index as usize)
    }

    pub(crate) fn is_crouched(&self, poly: Poly) -> bool {
        self.kinds[self.kind_of(poly).0 as usize].is_crouched()
    }

    /// From the lowest to the highest point of its surface.
    pub(crate) fn heights_of(&self, poly: Poly) -> Interval {
        let detail = self.tile_of(poly).detail(poly.index as usize).into_iter().flat_map(|detail| &detail.points);
        Interval::of(self.ring(poly).iter().map(|corner| corner.position().y).chain(detail.map(|point| point.y)))
    }

    pub(crate) fn has_detail(&self, poly: Poly) -> bool {
        self.tile_of(poly).detail(poly.index as usize).is_some()
    }

    /// Each vertex with the neighbour after it, in the outside world's winding, which is the reverse of ours.
    pub(crate) fn upward_ring(&self, poly: Poly) -> impl Iterator<Item = ([f64; 3], Option<Poly>)> {
        let ring = self.ring(poly);
        (0..ring.len()).rev().map(move |index| {
            let end = ring[(index + 1) % ring.len()];
            (end.position().into(), self.follow(poly, ring[index].across))
        })
    }

    pub(crate) fn id_of(&self, poly: Poly) -> PolygonId {
        let tile = self.tile_of(poly);
        PolygonId { tile: tile.coord, serial: tile.serial, index: poly.index }
    }

    pub(crate) fn resolve(&self, id: PolygonId) -> Option<Poly> {
        let slot = self.slot_at(id.tile).filter(|&slot| self.slots[slot].patch.tile.serial == id.serial)?;
        Some(Poly { slot: slot as u32, index: id.index })
    }

    /// A polygon's tile, and its number there.
    pub(crate) fn place_of(&self, poly: Poly) -> (TileCoord, usize) {
        (self.slots[poly.slot as usize].coord, poly.index as usize)
    }

    pub(crate) fn bytes(&self) -> usize {
        self.patches().map(|patch| patch.tile.bytes()).sum()
    }

    fn slot_at(&self, coord: TileCoord) -> Option<usize> {
        self.slots.binary_search_by_key(&coord, |slot| slot.coord).ok()
    }

    pub(crate) fn patches(&self) -> impl ExactSizeIterator<Item = &Arc<Patch>> {
        self.slots.iter().map(|slot| &slot.patch)
    }

    pub(crate) fn patch_at(&self, coord: TileCoord) -> Option<&Arc<Patch>> {
        self.slot_at(coord).map(|slot| &self.slots[slot].patch)
    }

    /// A number that changes only when a tile's polygons, or their links to its neighbours, do.
    pub(crate) fn version_at(&self, coord: TileCoord) -> Option<u64> {
        self.slot_at(coord).map(|slot| self.slots[slot].serial)
    }

    pub(crate) fn polys(&self) -> impl Iterator<Item = Poly> {
        (0..self.slots.len()).flat_map(|slot| self.polys_of_slot(slot))
    }

    pub(crate) fn polys_in(&self, coord: TileCoord) -> impl Iterator<Item = Poly> {
        self.slot_at(coord).into_iter().flat_map(|slot| self.polys_of_slot(slot))
    }

    fn polys_of_slot(&self, slot: usize) -> impl Iterator<Item = Poly> + Clone + use<> {
        (0..self.slots[slot].patch.polygons.len() as u32).map(move |index| Poly { slot: slot as u32, index })
    }

    #[inline]
    pub(crate) fn number_of(&self, poly: Poly) -> usize {
        self.slots[poly.slot as usize].first_polygon + poly.index as usize
    }

    #[inline]
    pub(crate) fn edge_count(&self) -> usize {
        self.slots.last().map_or(0, |last| last.first_edge + last.patch.polygons.corner_count())
    }

    #[inline]
    fn tile_of(&self, poly: Poly) -> &Tile {
        &self.slots[poly.slot as usize].patch.tile
    }

    #[inline]
    pub(crate) fn ring(&self, poly: Poly) -> &[Corner] {
        self.slots[poly.slot as usize].patch.polygons.ring(poly.index as usize)
    }

    pub(crate) fn outline(&self, poly: Poly) -> Vec<DVec2> {
        self.ring(poly).iter().map(|corner| corner.at).collect()
    }

    #[inline]
    fn follow(&self, poly: Poly, across: Across) -> Option<Poly> {
        let (direction, index) = across.target()?;
        Some(Poly { slot: self.slots[poly.slot as usize].around[direction], index })
    }

    #[inline]
    pub(crate) fn edges(&self, poly: Poly) -> impl Iterator<Item = Edge> {
        self.edges_of(poly, 0..self.ring(poly).len())
    }

    /// The edges that begin at a range of the polygon's corners.
    #[inline]
    pub(crate) fn edges_of(&self, poly: Poly, corners: Range<usize>) -> impl Iterator<Item = Edge> {
        let slot = &self.slots[poly.slot as usize];
        let first = slot.first_edge + slot.patch.polygons.first_corner(poly.index as usize);
        let ring = slot.patch.polygons.ring(poly.index as usize);
        corners.map(move |index| Edge {
            owner: poly,
            start: ring[index].at,
            end: ring.get(index + 1).unwrap_or(&ring[0]).at,
            neighbor: ring[index]
                .across
                .target()
                .map(|(direction, index)| Poly { slot: slot.around[direction], index }),
            number: first + index,
        })
    }

    /// The edge of that number, if it is one of the polygon's.
    #[inline]
    pub(crate) fn edge(&self, poly: Poly, number: usize) -> Option<Edge> {
        let slot = &self.slots[poly.slot as usize];
        let index = number.checked_sub(slot.first_edge + slot.patch.polygons.first_corner(poly.index as usize))?;
        self.edges_of(poly, index..self.ring(poly).len()).next()
    }

    #[inline]
    pub(crate) fn portals(&self, poly: Poly) -> impl Iterator<Item = Portal> {
        self.edges(poly).filter_map(|edge| edge.portal())
    }

    /// Whether a polygon has at most one portal.
    #[inline]
    pub(crate) fn is_dead_end(&self, poly: Poly) -> bool {
        self.ring(poly).iter().filter(|corner| corner.across != Across::WALL).nth(1).is_none()
    }

    #[inline]
    pub(crate) fn kind_of(&self, poly: Poly) -> KindId {
        self.tile_of(poly).kinds[poly.index as usize]
    }

    pub(crate) fn island_of(&self, poly: Poly) -> usize {
        self.islands.of_slot(poly.slot as usize)[self.tile_of(poly).parts[poly.index as usize] as usize] as usize
    }

    /// The island of each of a tile's parts.
    pub(crate) fn islands_in(&self, coord: TileCoord) -> &[u32] {
        self.slot_at(coord).map_or(&[], |slot| self.islands.of_slot(slot))
    }

    pub(crate) fn area_of(&self, poly: Poly) -> f64 {
        area_within(self.ring(poly))
    }

    /// The mean of the corners, which is inside the polygon.
    pub(crate) fn center_of(&self, poly: Poly) -> DVec2 {
        let ring = self.ring(poly);
        ring.iter().map(|corner| corner.at).sum::<DVec2>() / ring.len() as f64
    }

    pub(crate) fn bounds(&self) -> Bounds {
        self.patches().fold(Bounds::EMPTY, |bounds, patch| bounds.union(patch.tile.index.bounds()))
    }
}
