//! The replay of the funnel: a step for each portal that it looks at.

use glam::{DVec3, Vec3Swizzles};

use super::{Frame, Recording};
use crate::geometry::Point;
use crate::mesh::NavMesh;
use crate::path::{FunnelMove, FunnelStep, Query};
use crate::words::{counted, length, place};

pub struct FunnelRecording {
    /// How things stand before the first step.
    corridor: Frame,
    /// Each with the start of its stretch of the corridor.
    steps: Vec<(DVec3, FunnelStep<DVec3>)>,
    result: Vec<DVec3>,
    length: f64,
}

impl FunnelRecording {
    pub fn new(mesh: &NavMesh, ends: [Point; 2], query: &Query) -> Self {
        let route = mesh.route(ends, query);
        let edges: Vec<[DVec3; 2]> = route
            .portals()
            .map(|portal| [portal.left, portal.right].map(|end| mesh.spot(portal.to, end).position()))
            .collect();
        let caption = match route.points.is_empty() {
            true => "There is no corridor: an end is off the mesh.".to_owned(),
            false => format!("The corridor has {}. The funnel opens from the start.", counted(edges.len(), "portal")),
        };
        let corridor = Frame {
            caption,
            edges,
            done: route.corridor().flat_map(|poly| mesh.surface(poly)).map(Vec::from).collect(),
            ..Frame::default()
        };
        let steps = route
            .funnel_steps(mesh)
            .into_iter()
            .flat_map(|(start, steps)| steps.into_iter().map(move |step| (start, step)));
        Self { corridor, steps: steps.collect(), result: route.points.clone(), length: route.length() }
    }
}

impl Recording for FunnelRecording {
    fn len(&self) -> usize {
        self.steps.len() + 1
    }

    fn frame(&self, step: usize) -> Frame {
        let mut frame = self.corridor.clone();
        let Some(&(_, now)) = self.steps[..step].last() else { return frame };
        if step == self.steps.len() {
            let caption = format!(
                "The end is inside the funnel. The path has {} and is {} long.",
                counted(self.steps.iter().filter(|(_, step)| step.what == FunnelMove::Turned).count(), "turn"),
                length(self.length)
            );
            return Frame { caption, path: self.result.clone(), ..frame };
        }
        let mut is_new_stretch = true;
        for (start, earlier) in &self.steps[..step] {
            frame.path.extend(is_new_stretch.then_some(*start));
            match earlier.what {
                FunnelMove::Turned => frame.path.push(earlier.apex),
                FunnelMove::Arrived => frame.path.push(earlier.portal[0]),
                FunnelMove::Narrowed(_) => {}
            }
            is_new_stretch = earlier.what == FunnelMove::Arrived;
        }
        let what = match now.what {
            FunnelMove::Narrowed([true, true]) => "both sides move in".to_owned(),
            FunnelMove::Narrowed([false, false]) => "it would only widen the funnel, so both sides stay".to_owned(),
            FunnelMove::Narrowed(_) => "one side moves in, and the other stays".to_owned(),
            FunnelMove::Turned => {
                format!("one side crosses the other, so the path turns at {}, the new apex", place(now.apex.xz()))
            }
            FunnelMove::Arrived => "this stretch ends at a link, or where the cost changes".to_owned(),
        };
        Frame {
            caption: format!("Portal {}: {what}.", now.index + 1),
            current: Some(now.portal),
            focus: Some(now.apex),
            active: vec![vec![now.apex, now.sides[1], now.sides[0]]],
            sides: Some(now.sides.map(|side| [now.apex, side])),
            ..frame
        }
    }
}
