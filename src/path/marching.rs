//! The cost from one vertex to all the others, over ground of many costs.
//!
//! It is Dijkstra's search, in which a way may also begin within an edge whose ends are known, as in fast marching. So a
//! way need not bend at every vertex.

use super::{Ground, OpenList, crossing};
use crate::mesh::{Edge, Poly, Spot};

pub struct Marching<'a> {
    ground: &'a Ground<'a>,
    /// The two vertices of each edge. One that is not measured has a number past all others.
    ends: &'a [[u32; 2]],
    /// The open polygons round each vertex.
    around: Vec<Vec<Poly>>,
    open_list: OpenList,
    /// As lengths of plain ground.
    costs: Vec<f64>,
}

impl<'a> Marching<'a> {
    pub fn new(ground: &'a Ground<'a>, ends: &'a [[u32; 2]], vertex_count: usize) -> Self {
        let mut around = vec![Vec::new(); vertex_count];
        for edge in ground.mesh.polys().filter(|&poly| ground.is_open(poly)).flat_map(|poly| ground.mesh.edges(poly)) {
            if let Some(polys) = around.get_mut(ends[edge.number][0] as usize) {
                polys.push(edge.owner);
            }
        }
        Self { ground, ends, around, open_list: OpenList::default(), costs: Vec::new() }
    }

    /// The cost from the nearest of the sources, which is infinite for a vertex that is not reached.
    pub fn costs_from(&mut self, sources: impl Iterator<Item = usize>) -> &[f64] {
        self.costs = vec![f64::INFINITY; self.around.len()];
        sources.for_each(|source| self.offer(source as u32, 0.0));
        let mut is_closed = vec![false; self.around.len()];
        while let Some(vertex) = self.open_list.pop() {
            if !std::mem::replace(&mut is_closed[vertex], true) {
                for index in 0..self.around[vertex].len() {
                    self.cross(self.around[vertex][index], vertex as u32, &is_closed);
                }
            }
        }
        &self.costs
    }

    /// Goes on over a polygon, from its two edges at a vertex that has just been closed.
    fn cross(&mut self, poly: Poly, vertex: u32, is_closed: &[bool]) {
        let mesh = self.ground.mesh;
        let rate = self.rate(poly);
        let cost = self.costs[vertex as usize];
        for edge in mesh.edges(poly) {
            let ends = self.ends[edge.number];
            if ends[0] == vertex {
                self.spread(Spot { poly, at: edge.start, height: 0.0 }, cost);
                self.take_links(&edge, cost);
            }
            if ends.contains(&vertex) && ends.iter().all(|&end| is_closed.get(end as usize) == Some(&true)) {
                let known = ends.map(|end| self.costs[end as usize] / rate);
                for other in mesh.edges(poly) {
                    let target = self.ends[other.number][0];
                    if is_closed.get(target as usize) == Some(&false) {
                        let (at, rest) = crossing::downhill([edge.start, edge.end], other.start, known);
                        self.offer(target, cost.max(rate * (rest + at.distance(other.start))));
                    }
                }
            }
        }
    }

    fn take_links(&mut self, from: &Edge, cost: f64) {
        let mesh = self.ground.mesh;
        for hop in &mesh.links.hops[mesh.hops_leaving(from.owner, 0.0, f64::INFINITY)] {
            if let Some(toll) = self.ground.hop_cost(hop) {
                let walk = self.rate(from.owner) * from.start.distance(hop.from.at);
                self.spread(hop.to, cost + walk + toll / self.ground.base);
            }
        }
    }

    /// Walks straight to each corner of a spot's polygon.
    fn spread(&mut self, spot: Spot, cost: f64) {
        let rate = self.rate(spot.poly);
        for edge in self.ground.mesh.edges(spot.poly) {
            self.offer(self.ends[edge.number][0], cost + rate * spot.at.distance(edge.start));
        }
    }

    fn rate(&self, poly: Poly) -> f64 {
        self.ground.cost(poly) / self.ground.base
    }

    fn offer(&mut self, vertex: u32, cost: f64) {
        if let Some(known) = self.costs.get_mut(vertex as usize).filter(|known| cost < **known) {
            *known = cost;
            self.open_list.push(cost, vertex as usize);
        }
    }
}
