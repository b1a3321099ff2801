//! What is worked out of the whole level, only while it is on show: the findings, and the doors that matter.

use std::sync::Arc;

use super::Drawn;
use crate::app::model::{Drawer, Model};
use crate::app::worker::{Pace, Worker};
use crate::diagnose::{self, Door, Finding};
use crate::geometry::Point;
use crate::overlay::{self, Layer};
use crate::path::{Filter, Query};
use crate::world::{Baked, Cancelled, Progress};

/// The drawer lists no more findings than this, and the first few have their numbers in the view.
pub const MOST_ROWS: usize = 100;
const MOST_MARKED: usize = 20;

/// The findings of one bake, with their figures.
pub struct Listed {
    pub rows: Vec<Finding>,
    /// Why the start is not on the mesh, if it is not.
    pub problem: Option<String>,
    pub ground: Drawn,
    pub marks: Drawn,
    /// The figure of each row's cause.
    pub causes: Vec<Drawn>,
}

pub struct Findings {
    /// Only its fresh value is ever shown, so no row is of another agent than the mesh.
    pub list: Worker<(u64, Point, Filter), Listed>,
    pub doors: Worker<u64, (Vec<Door>, Drawn)>,
}

impl Default for Findings {
    fn default() -> Self {
        Self { list: Worker::new(Pace::WHEN_AT_REST), doors: Worker::new(Pace::WHEN_AT_REST) }
    }
}

impl Findings {
    /// `baked` is `None` while a bake is running, which these would slow.
    pub fn update(&mut self, model: &Model, baked: Option<&Arc<Baked>>) {
        let is_open = model.drawer == Some(Drawer::Findings);
        match baked.filter(|baked| is_open && !baked.is_partial).zip(model.ends) {
            None => self.list.rest(),
            Some((baked, [start, _])) => self.list.want((baked.serial, start, model.filter.clone()), |_| {
                let baked = Arc::clone(baked);
                let query = Query::default().filter(model.filter.clone());
                move |progress: &Progress| listed(&baked, start, &query, progress)
            }),
        }
        match baked.filter(|_| model.prefs.layers.contains(&Layer::Clearance)) {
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

    /// The position of the finding that is open in the drawer.
    pub fn open_row(&self, model: &Model) -> Option<usize> {
        let rows = &self.list.fresh()?.rows;
        rows.iter().take(MOST_ROWS).position(|row| Some((row.trouble, row.ground[0])) == model.finding)
    }

    pub fn is_busy(&self) -> bool {
        self.list.is_busy() || self.doors.is_busy()
    }
}

fn listed(baked: &Baked, start: Point, query: &Query, progress: &Progress) -> Result<Listed, Cancelled> {
    let reach = diagnose::reach(baked, start, query, progress)?;
    let rows = diagnose::findings(baked, reach.as_ref().ok(), query, progress)?;
    Ok(Listed {
        problem: reach.err().map(|why| why.message),
        ground: overlay::lost_ground_figure(&rows, baked.mesh()).into(),
        marks: overlay::marks_figure((1..).zip(&rows).take(MOST_MARKED)).into(),
        causes: rows.iter().take(MOST_ROWS).map(|row| overlay::explanation_figure(&row.why, baked).into()).collect(),
        rows,
    })
}
