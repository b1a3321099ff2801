//! The interval search with no goal, which measures the distances from a landmark.

use glam::DVec2;

use super::{Exact, Id, Landing, Node, Search, length_to, span_of};
use crate::geometry::{NEAR, Side, side};
use crate::mesh::{Edge, Pockets, Portal, Spot};
use crate::path::Ground;

impl Exact {
    /// Lowers `lengths` to the distance of each vertex that is not shut off. `ends` has the vertices of each edge.
    pub fn flood(&mut self, ground: &Ground, pockets: &Pockets, start: Spot, ends: &[[u32; 2]], lengths: &mut [f64]) {
        let report = |lengths: &mut [f64], edge: &Edge, length: f64| {
            let known = &mut lengths[ends[edge.number][0] as usize];
            *known = known.min(length);
        };
        let mut watch = ();
        let mut search = Search { pockets: Some(pockets), ..self.begin(ground, None, Vec::new(), &mut watch) };
        search.land(Landing { hop: None, length: 0.0, parent: None }, 0.0);
        while let Some(id) = search.next() {
            let number = match id {
                Id::Node(number) => number,
                Id::Landing(number) => {
                    let Landing { hop, length, .. } = search.state.landings[number as usize];
                    let spot = hop.map_or(start, |hop| ground.mesh.links.hops[hop].to);
                    ground
                        .mesh
                        .edges(spot.poly)
                        .for_each(|edge| report(lengths, &edge, length + spot.at.distance(edge.start)));
                    search.set_out(spot, length, None);
                    continue;
                }
            };
            let node @ Node { root, cone, .. } = search.state.nodes[number as usize];
            let span = span_of(&node);
            // A way by an end of the portal may beat this one to all of its span: the filter of Xin and Wang,
            // "Improving Chen and Han's Algorithm on the Discrete Geodesic Problem" (2009).
            let beats = |(vertex, at, far): (u32, DVec2, DVec2)| {
                lengths[vertex as usize] + at.distance(far) < root.length + root.at.distance(far) - 100.0 * NEAR
            };
            let Portal { left, right, to, .. } = node.portal;
            let entry = ground.mesh.edges(to).find(|edge| edge.start == left && edge.end == right && cone.is_some());
            if entry
                .map(|edge| ends[edge.number])
                .is_some_and(|[a, b]| beats((a, left, span[0])) || beats((b, right, span[1])))
            {
                continue;
            }
            for edge in ground.mesh.edges(node.portal.to) {
                let via = match cone {
                    Some([right, _]) if side(root.at, right, edge.start) == Side::Right => span[0],
                    Some([_, left]) if side(root.at, left, edge.start) == Side::Left => span[1],
                    _ => edge.start,
                };
                report(lengths, &edge, root.length + root.at.distance(via) + via.distance(edge.start));
            }
            search.leave_polygon(node.portal.to, root, None, |target| length_to(&node, target));
            search.expand(id, &node);
        }
    }
}
