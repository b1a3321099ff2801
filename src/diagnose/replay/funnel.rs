//! The replay of the funnel: a step for each portal that it looks at.

use glam::{DVec3, Vec3Swizzles};

use super::{Frame, Recording};
use crate::geometry::Point;
use crate::mesh::NavMesh;
use crate::path::{FunnelMove, FunnelStep, Query};
use crate::words::{counted, length, place};

pub struct FunnelRecording {
    /// The frame before the first step.
    corridor: Frame,
    /// Each step, with the point at which its stretch of the corridor starts.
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
            false => format!(
                "The search gave a corridor of polygons, with {} between them. The funnel is all that can be seen \
                through the portals so far from its apex, which begins at the start.",
                counted(edges.len(), "portal")
            ),
        };
        let corridor = Frame {
            caption,
            edges,
            done: route.corridor().flat_map(|poly| mesh.surface(poly)).map(Vec::from).collect(),
            ..Frame::default()
        };
        let stretches = route.funnel_steps(mesh).into_iter();
        let steps = stretches.flat_map(|(start, steps)| steps.into_iter().map(move |step| (start, step)));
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
                "The goal is inside the funnel, so the last leg is straight. The path has {} and is {} long.",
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
        let before = step.checked_sub(2).map(|earlier| self.steps[earlier].1);
        let is_opening = before.is_none_or(|before| !matches!(before.what, FunnelMove::Narrowed(_)));
        // The funnel's own left and right are those of a plan with z up, which is the world's mirror image.
        let names = ["right", "left"];
        let (mut shown, mut crossing) = (now, None);
        let what = match (now.what, before) {
            (FunnelMove::Narrowed(_), _) if is_opening => "the funnel opens from its apex to the two ends".to_owned(),
            (FunnelMove::Narrowed([true, true]), _) => {
                "both its ends are inside the funnel, so both sides move in".to_owned()
            }
            (FunnelMove::Narrowed([false, false]), _) => {
                "it would not narrow the funnel, so both sides stay".to_owned()
            }
            (FunnelMove::Narrowed([_, is_second]), _) => {
                let [moves, stays] = [is_second, !is_second].map(|side| names[usize::from(side)]);
                format!("its {moves} end is inside the funnel, so that side moves in. The {stays} side stays")
            }
            (FunnelMove::Turned, Some(before)) => {
                let crossed = usize::from(before.sides[1] == now.apex);
                (shown, crossing) = (before, Some([before.apex, now.portal[1 - crossed]]));
                format!(
                    "the {} side would cross the {}, so it is hidden behind the corner at {}. The path turns there, \
                    and the funnel starts again from that corner, at {}",
                    names[1 - crossed],
                    names[crossed],
                    place(now.apex.xz()),
                    title_of(&self.steps[step].1).to_lowercase()
                )
            }
            _ => "this stretch ends at a link, or where the cost changes".to_owned(),
        };
        Frame {
            caption: format!("{}: {what}.", title_of(&now)),
            current: Some(now.portal),
            focus: Some(now.apex),
            active: vec![vec![shown.apex, shown.sides[1], shown.sides[0]]],
            sides: Some([1, 0].map(|side| [shown.apex, shown.sides[side]])),
            crossing,
            ..frame
        }
    }
}

/// The goal is taken as one more portal, of no width.
fn title_of(step: &FunnelStep<DVec3>) -> String {
    if step.portal[0] == step.portal[1] { "The goal".to_owned() } else { format!("Portal {}", step.index + 1) }
}
