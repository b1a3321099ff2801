//! Dead ends, however deep: the polygons that lie on no loop, and on no way to a link.
//!
//! A shortest path only enters a pocket that holds its goal. What is not in any pocket is the core. A pocket with a
//! narrow mouth is shut off: to find it is to find its mouth, so landmarks need not measure it.

use smallvec::SmallVec;

use super::{Edge, NavMesh, Poly, Portal};

/// A mouth is narrow if it is less than this share of the side of a square of the mesh's area.
const NARROW: f64 = 1.0 / 100.0;

#[derive(Clone, Copy, Debug, Default)]
struct Place {
    /// How many portals lie between it and the core.
    depth: u32,
    /// The number of its edge that leads toward the core.
    exit: u32,
    is_shut_off: bool,
}

/// By the numbers of the polygons.
#[derive(Debug)]
pub struct Pockets(Vec<Place>);

/// The way from the core to one polygon.
pub struct WayIn<'a> {
    mesh: &'a NavMesh,
    pockets: &'a Pockets,
    /// From the shallowest down.
    polys: SmallVec<[Poly; 16]>,
    /// The first narrow mouth on the way.
    pub mouth: Option<Edge>,
}

impl Pockets {
    /// Peels off each polygon that has one portal left.
    pub fn of(mesh: &NavMesh) -> Self {
        let mut ways: Vec<usize> = mesh.polys().map(|poly| mesh.portals(poly).count()).collect();
        for end in mesh.links.hops.iter().flat_map(|hop| [hop.from, hop.to]) {
            ways[mesh.number_of(end.poly)] += 2;
        }
        let mut leaves: Vec<Poly> = mesh.polys().filter(|&poly| ways[mesh.number_of(poly)] == 1).collect();
        let mut peeled: Vec<(Edge, Poly)> = Vec::new();
        while let Some(leaf) = leaves.pop() {
            let exit = |edge: Edge| {
                Some((edge, edge.neighbor.filter(|&next| next != leaf && ways[mesh.number_of(next)] > 0)?))
            };
            let Some((edge, next)) = mesh.edges(leaf).find_map(exit).filter(|_| ways[mesh.number_of(leaf)] == 1) else {
                continue;
            };
            ways[mesh.number_of(leaf)] = 0;
            ways[mesh.number_of(next)] -= 1;
            leaves.extend((ways[mesh.number_of(next)] == 1).then_some(next));
            peeled.push((edge, next));
        }
        let (mut places, narrow) = (vec![Place::default(); ways.len()], NARROW * mesh.area().sqrt());
        for (edge, next) in peeled.into_iter().rev() {
            let outer = places[mesh.number_of(next)];
            let is_shut_off = outer.is_shut_off || edge.start.distance(edge.end) < narrow;
            places[mesh.number_of(edge.owner)] =
                Place { depth: outer.depth + 1, exit: edge.number as u32, is_shut_off };
        }
        Self(places)
    }

    pub fn is_shut_off(&self, mesh: &NavMesh, poly: Poly) -> bool {
        self.0[mesh.number_of(poly)].is_shut_off
    }

    pub fn way_to<'a>(&'a self, mesh: &'a NavMesh, goal: Poly) -> WayIn<'a> {
        let exit = |poly: Poly| {
            let place = Some(self.0[mesh.number_of(poly)]).filter(|place| place.depth > 0)?;
            mesh.edge(poly, place.exit as usize)
        };
        let mut way = WayIn { mesh, pockets: self, polys: SmallVec::new(), mouth: None };
        for edge in std::iter::successors(exit(goal), |edge| exit(edge.neighbor?)) {
            way.polys.push(edge.owner);
            way.mouth = Some(edge).filter(|_| self.is_shut_off(mesh, edge.owner)).or(way.mouth);
        }
        way.polys.reverse();
        way
    }
}

impl WayIn<'_> {
    /// Whether a portal leads deeper into a pocket, and off the way.
    #[inline]
    pub fn is_left_by(&self, portal: &Portal) -> bool {
        let depth = |poly: Poly| self.pockets.0[self.mesh.number_of(poly)].depth as usize;
        let deeper = depth(portal.to);
        deeper > 0 && deeper > depth(portal.from) && self.polys.get(deeper - 1) != Some(&portal.to)
    }
}
