//! Whether an agent is getting anywhere. One that is not, and has nobody near it who is, gives up in the end.

use super::neighbors::Neighbors;
use super::pace::Pace;
use super::planner::Reason;
use super::walker::{Ending, Walker};

/// In a person's seconds.
const PATIENCE: f64 = 90.0;
/// How often an agent may be pushed so far off its path that it needs another.
const MOST_STRAYS: u32 = 100;

#[derive(Clone, Copy, Debug)]
pub struct Progress {
    /// The least that has been left of its path: the portals and links, and the distance to the next.
    least_left: (usize, f64),
    /// For how long it has been hindered since it, or one that it waits behind, last got farther than ever.
    pub lost: f64,
    pub has_just_advanced: bool,
    pub strays: u32,
}

impl Default for Progress {
    fn default() -> Self {
        Self { least_left: (usize::MAX, 0.0), lost: 0.0, has_just_advanced: false, strays: 0 }
    }
}

impl Progress {
    pub fn start_a_new_path(&mut self) {
        self.least_left = Self::default().least_left;
    }
}

/// The agents that give up.
pub fn update(walkers: &mut [Walker], neighbors: &Neighbors, pace: &Pace) -> Vec<(usize, Ending)> {
    let mut endings = Vec::new();
    for index in 0..walkers.len() {
        let lost_of =
            |other: usize| walkers[other].order.as_ref().filter(|it| it.corridor.is_some()).map(|it| it.progress.lost);
        let is_hindered = walkers[index].is_hindered();
        let of_others = is_hindered.then(|| neighbors.of[index].iter().filter_map(lost_of).fold(f64::MAX, f64::min));
        let Walker { at, order: Some(order), flight, .. } = &mut walkers[index] else { continue };
        let Some(corridor) = &order.corridor else { continue };
        let (left, progress) = (corridor.left_from(*at, flight.is_some()), &mut order.progress);
        progress.has_just_advanced = (left.0, left.1 + pace.radius) < progress.least_left;
        if progress.has_just_advanced {
            (progress.least_left, progress.lost) = (left, 0.0);
        } else if let Some(of_others) = of_others {
            progress.lost = progress.lost.min(of_others) + pace.beat;
        }
        if progress.lost > PATIENCE || progress.strays > MOST_STRAYS {
            endings.push((index, Ending::Unreachable(Reason::Blocked)));
        }
    }
    endings
}
