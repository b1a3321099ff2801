//! A short way as it is measured along uneven ground. The shortest in plan may lead over every hill.
//!
//! It is A* over the corners of the ground's triangles and points along each portal, with a straight leg between any
//! two of one polygon.

use glam::{DVec2, DVec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

use super::filter::Ground;
use super::open_list::OpenList;
use super::{Filter, length_of};
use crate::mesh::{NavMesh, Poly, Spot, profile};

const POINTS_ALONG_A_PORTAL: u32 = 8;
/// The search gives up after laying this many legs on the ground.
const MOST_LEGS: usize = 2_000_000;

struct Node {
    spot: Spot,
    length: f64,
    parent: usize,
    is_closed: bool,
}

#[derive(Default)]
struct Graph {
    nodes: Vec<Node>,
    /// The nodes of each polygon that has been met. A node on a portal lies in the polygon across it.
    polys: FxHashMap<Poly, Vec<usize>>,
}

impl Graph {
    fn add(&mut self, spot: Spot) -> usize {
        self.nodes.push(Node { spot, length: f64::INFINITY, parent: 0, is_closed: false });
        self.nodes.len() - 1
    }

    /// The nodes at which a leg across `poly` may end.
    fn stops_of(&mut self, poly: Poly, ground: &Ground) -> Vec<usize> {
        if !self.polys.contains_key(&poly) {
            let (mesh, mut stops) = (ground.mesh, Vec::new());
            for portal in mesh.portals(poly).filter(|portal| ground.is_open(portal.to)) {
                let along = (0..=POINTS_ALONG_A_PORTAL).map(|step| f64::from(step) / f64::from(POINTS_ALONG_A_PORTAL));
                let spots = along.map(|share| mesh.spot(portal.to, portal.left.lerp(portal.right, share)));
                stops.extend(spots.map(|spot| self.add(spot)));
            }
            let mut corners: Vec<DVec2> = mesh.surface(poly).flatten().map(DVec3::xz).collect();
            corners.sort_by_key(|corner| corner.to_array().map(f64::to_bits));
            corners.dedup();
            stops.extend(corners.into_iter().map(|corner| self.add(mesh.spot(poly, corner))));
            self.polys.insert(poly, stops);
        }
        self.polys[&poly].clone()
    }
}

/// The points of a way that takes no link and is at most `limit` long, if one is found.
pub fn way_within(mesh: &NavMesh, [start, goal]: [Spot; 2], limit: f64, filter: &Filter) -> Option<Vec<DVec3>> {
    let (ground, mut graph, mut open, mut legs) = (Ground::new(mesh, filter), Graph::default(), OpenList::default(), 0);
    let [first, last] = [start, goal].map(|end| graph.add(end));
    let leg = |from: Spot, to: Spot| {
        let mut points = vec![from.position()];
        profile(mesh, from.poly, [from.at, to.at], |point| points.push(point));
        points
    };
    graph.nodes[first].length = 0.0;
    open.push(0.0, first);
    while let Some(id) = open.pop().filter(|&id| id != last && legs < MOST_LEGS) {
        let Node { spot: from, length, .. } = graph.nodes[id];
        if std::mem::replace(&mut graph.nodes[id].is_closed, true) {
            continue;
        }
        let stops = graph.stops_of(from.poly, &ground).into_iter();
        for next in stops.chain((from.poly == goal.poly).then_some(last)) {
            let node = &mut graph.nodes[next];
            let rest = node.spot.position().distance(goal.position());
            let most = node.length.min(limit - rest);
            if length + from.position().distance(node.spot.position()) < most {
                let walked = length + length_of(&leg(from, node.spot));
                legs += 1;
                if walked < most {
                    (node.length, node.parent) = (walked, id);
                    open.push(walked + rest, next);
                }
            }
        }
    }
    graph.nodes[last].length.is_finite().then_some(())?;
    let ids = std::iter::successors(Some(last), |&id| (id != first).then(|| graph.nodes[id].parent));
    let spots: Vec<Spot> = ids.map(|id| graph.nodes[id].spot).collect();
    let legs = spots.windows(2).rev().flat_map(|pair| leg(pair[1], pair[0]).into_iter().skip(1));
    Some(std::iter::once(start.position()).chain(legs).collect())
}
