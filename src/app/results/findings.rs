//! What is worked out of the whole level, only while it is on show: what is cut off, and which doors matter.

use std::sync::Arc;

use super::Drawn;
use crate::app::model::{Drawer, Model};
use crate::app::worker::{Pace, Worker};
use crate::diagnose::{self, Diagnosis, Door, Reach};
use crate::geometry::Point;
use crate::overlay::{self, Layer};
use crate::path::{Filter, Query};
use crate::world::{Baked, Progress};

const MOST_TRAPS_MEASURED: usize = 6;

/// What cannot be reached from the start, or why the start is not on the mesh.
pub type Reached = Result<Reach<Diagnosis>, Box<Diagnosis>>;

pub struct Findings {
    /// With the figures of the islands, and of what keeps an agent in the traps.
    pub reach: Worker<(u64, Point, Filter), (Reached, [Drawn; 2])>,
    pub doors: Worker<u64, (Vec<Door>, Drawn)>,
}

impl Default for Findings {
    fn default() -> Self {
        Self { reach: Worker::new(Pace::WHEN_AT_REST), doors: Worker::new(Pace::WHEN_AT_REST) }
    }
}

impl Findings {
    /// `baked` is `None` while a bake is running, which these would slow.
    pub fn update(&mut self, model: &Model, baked: Option<&Arc<Baked>>) {
        let is_open = model.drawer == Some(Drawer::Findings);
        match baked.filter(|baked| is_open && !baked.is_partial).zip(model.ends) {
            None => self.reach.rest(),
            Some((baked, [start, _])) => self.reach.want((baked.serial, start, model.filter.clone()), |_| {
                let (baked, query) = (Arc::clone(baked), Query::default().filter(model.filter.clone()));
                move |progress: &Progress| {
                    let reached = diagnose::reach(&baked, start, &query, progress)?;
                    let figure = reached.as_ref().map(|reach| overlay::reach_figure(reach, baked.mesh()));
                    let mut causes = overlay::Figure::on_top();
                    for trap in reached.iter().flat_map(|reach| &reach.traps).take(MOST_TRAPS_MEASURED) {
                        causes.add(&overlay::explanation_figure(&trap.explanation, &baked));
                    }
                    let drawn = [figure.unwrap_or_default(), causes].map(Drawn::from);
                    Ok((reached, drawn))
                }
            }),
        }
        match baked.filter(|baked| is_open && !baked.is_partial || model.prefs.layers.contains(&Layer::Clearance)) {
            None => self.doors.rest(),
            Some(baked) => self.doors.want(baked.serial, |_| {
                let baked = Arc::clone(baked);
                move |progress: &Progress| {
                    let doors = diagnose::doors(&baked, progress)?;
                    let drawn = overlay::doors_figure(&doors, baked.mesh()).into();
                    Ok((doors, drawn))
                }
            }),
        }
    }

    pub fn is_busy(&self) -> bool {
        self.reach.is_busy() || self.doors.is_busy()
    }
}
