//! The replay of a search: a step for each node that it closes.

use std::collections::BTreeMap;

use glam::Vec3Swizzles;

use super::{Frame, Recording};
use crate::geometry::Point;
use crate::mesh::NavMesh;
use crate::path::{Query, Route, SearchStep, recorded_route};
use crate::words::{counted, length};

pub struct SearchRecording {
    mesh: NavMesh,
    route: Route,
    /// The steps of the query's last search.
    steps: Vec<SearchStep>,
    /// The index in `steps` of each step that closes a node.
    closings: Vec<usize>,
}

impl SearchRecording {
    pub fn new(mesh: &NavMesh, ends: [Point; 2], query: &Query) -> Self {
        let (route, steps) = recorded_route(mesh, ends, query);
        let closings = (0..steps.len()).filter(|&index| matches!(steps[index], SearchStep::Close(_))).collect();
        Self { mesh: mesh.clone(), route, steps, closings }
    }
}

impl Recording for SearchRecording {
    fn len(&self) -> usize {
        self.closings.len() + 1
    }

    fn frame(&self, step: usize) -> Frame {
        let mut frame = Frame::default();
        let mut open = BTreeMap::new();
        let mut opened = 0;
        for event in &self.steps[..self.closings.get(step).copied().unwrap_or(self.steps.len())] {
            match *event {
                SearchStep::Begin => {}
                SearchStep::Open(node) => {
                    open.insert(node.id, node);
                    opened += 1;
                }
                SearchStep::Close(node) => {
                    open.remove(&node.id);
                    frame.closed.push(node);
                    opened = 0;
                }
            }
        }
        frame.open = open.into_values().collect();
        let mut polys: Vec<_> = frame.closed.iter().map(|node| node.poly).collect();
        polys.sort_unstable();
        polys.dedup();
        frame.done = polys.into_iter().flat_map(|poly| self.mesh.surface(poly)).map(Vec::from).collect();

        let Some(node) = frame.closed.last().copied() else {
            let nothing = if self.route.points.is_empty() {
                "There is nothing to search: an end is off the mesh."
            } else {
                "A node is a place where a way enters a polygon. The search always takes the waiting node with the least \
                total: the cost of the way so far, plus an estimate of the rest."
            };
            return Frame { caption: nothing.to_owned(), ..frame };
        };
        (frame.focus, frame.active) = (Some(node.at), self.mesh.surface(node.poly).map(Vec::from).collect());
        frame.caption = if step == self.closings.len() {
            frame.path.clone_from(&self.route.nodes);
            format!(
                "Reached the goal at cost {}, after {}. Following them back gives the corridor, which the funnel \
                then pulls taut.",
                length(node.cost + node.estimate),
                counted(step - 1, "node")
            )
        } else {
            let [cost, estimate, total] = [node.cost, node.estimate, node.cost + node.estimate].map(length);
            let goal = self.route.points.last().copied();
            frame.guide = goal.into_iter().flat_map(|goal| [node.at, goal]).collect();
            let is_straight = goal.is_some_and(|goal| (goal.xz().distance(node.at.xz()) - node.estimate).abs() < 0.005);
            format!(
                "Took the least total, into polygon {}: {cost} so far + {estimate} {} = {total}. It adds {}, and {} now \
                wait{}.",
                self.mesh.number_of(node.poly),
                if is_straight { "in a straight line to the goal" } else { "estimated for the rest" },
                counted(opened, "node"),
                frame.open.len(),
                if frame.open.len() == 1 { "s" } else { "" }
            )
        };
        frame
    }
}
