//! The replay of a search: a step for each node that it closes.

use std::collections::BTreeMap;

use super::{Frame, Recording};
use crate::geometry::Point;
use crate::mesh::NavMesh;
use crate::path::{Query, Route, SearchStep};
use crate::words::{counted, length};

pub struct SearchRecording {
    mesh: NavMesh,
    route: Route,
    /// Those of the query's last search.
    steps: Vec<SearchStep>,
    /// The position in `steps` of each closing.
    closings: Vec<usize>,
}

impl SearchRecording {
    pub fn new(mesh: &NavMesh, ends: [Point; 2], query: &Query) -> Self {
        let mut steps = Vec::new();
        let route = mesh.watched_route(ends, query, &mut steps);
        steps.drain(..steps.iter().rposition(|step| *step == SearchStep::Begin).unwrap_or(0));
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
                "The search begins. It always takes the open node with the least cost so far plus estimate."
            };
            return Frame { caption: nothing.to_owned(), ..frame };
        };
        (frame.focus, frame.active) = (Some(node.at), self.mesh.surface(node.poly).map(Vec::from).collect());
        frame.caption = if step == self.closings.len() {
            frame.path.clone_from(&self.route.nodes);
            format!(
                "Reached the end at cost {}, after {}. The way back through them is the corridor.",
                length(node.cost + node.estimate),
                counted(step - 1, "node")
            )
        } else {
            let [cost, estimate, total] = [node.cost, node.estimate, node.cost + node.estimate].map(length);
            format!(
                "Entered polygon {}: cost {cost} + estimate {estimate} = {total}. Opened {opened}; {} waiting.",
                self.mesh.number_of(node.poly),
                frame.open.len()
            )
        };
        frame
    }
}
