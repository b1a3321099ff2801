//! Measuring, over many random routes, how much longer A*'s paths are than the shortest ones.

use rayon::prelude::*;

use crate::geometry::Point;
use crate::mesh::{NavMesh, random_spot};
use crate::path::{Planner, Query, Status};
use crate::world::{Cancelled, Progress};

/// How many random goals are tried to find one on the start's island.
const MOST_DRAWS: usize = 50;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sample {
    pub ends: [Point; 2],
    /// How much longer A*'s path is, as a share of the shortest length.
    pub excess: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Audit {
    /// The worst comes first. Routes that take links, or that area costs affect, are left out.
    pub samples: Vec<Sample>,
}

impl Audit {
    pub fn mean(&self) -> f64 {
        self.samples.iter().map(|sample| sample.excess).sum::<f64>() / self.samples.len().max(1) as f64
    }
}

pub fn audit(mesh: &NavMesh, query: &Query, routes: usize, progress: &Progress) -> Result<Audit, Cancelled> {
    let [quick, exact] = [Planner::AStar, Planner::Optimal].map(|planner| query.clone().planner(planner));
    let draw = |seed: usize| {
        let mut random = fastrand::Rng::with_seed(seed as u64);
        let start = random_spot(mesh, &mut random)?;
        let mut goals = std::iter::from_fn(|| random_spot(mesh, &mut random)).take(MOST_DRAWS);
        let goal = goals.find(|goal| mesh.island_of(goal.poly) == mesh.island_of(start.poly))?;
        Some([start, goal].map(|end| mesh.point_of(end)))
    };
    let routes: Vec<[Point; 2]> = (0..routes).into_par_iter().filter_map(draw).collect();
    progress.begin(routes.len());
    // A* is audited as the window runs it, so only the exact planner gets any landmarks.
    let prepared = mesh.prepared_for(&routes, &exact);
    let sample = |ends: [Point; 2]| {
        progress.check().ok()?;
        progress.advance();
        let best = Some(prepared.route(ends, &exact)).filter(|best| {
            best.is_shortest_in_plan
                && best.hops.is_empty()
                && best.status == Status::Complete
                && best.length_in_plan() > 0.0
        })?;
        Some(Sample {
            ends,
            excess: (mesh.route(ends, &quick).length_in_plan() / best.length_in_plan() - 1.0).max(0.0),
        })
    };
    let mut samples: Vec<Sample> = routes.into_par_iter().filter_map(sample).collect();
    progress.check()?;
    samples.sort_by(|a, b| b.excess.total_cmp(&a.excess));
    Ok(Audit { samples })
}
