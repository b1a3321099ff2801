//! Tracking progress. An agent gives up in the end if neither it nor any neighbour is getting anywhere.

use super::neighbors::Neighbors;
use super::order::{Ending, Reason};
use super::pace::Pace;
use super::walker::Walker;

/// An agent gives up after this many of a person's seconds without progress.
const PATIENCE: f64 = 90.0;
/// How often an agent may be pushed so far off its path that it needs another.
const MOST_STRAYS: u32 = 100;

/// The agents that give up.
pub fn update(walkers: &mut [Walker], neighbors: &Neighbors, paces: &[Pace]) -> Vec<(usize, Ending)> {
    let mut endings = Vec::new();
    for index in 0..walkers.len() {
        let lost_of =
            |other: usize| walkers[other].order.as_ref().filter(|it| it.corridor.is_some()).map(|it| it.progress.lost);
        let is_hindered = walkers[index].is_hindered();
        let of_others = is_hindered.then(|| neighbors.of[index].iter().filter_map(lost_of).fold(f64::MAX, f64::min));
        let Walker { at, radius, order: Some(order), flight, .. } = &mut walkers[index] else { continue };
        let Some(corridor) = &order.corridor else { continue };
        let (left, progress) = (corridor.left_from(*at, flight.is_some()), &mut order.progress);
        progress.has_just_advanced = (left.0, left.1 + *radius) < progress.least_left;
        if progress.has_just_advanced {
            (progress.least_left, progress.lost) = (left, 0.0);
        } else if let Some(of_others) = of_others {
            progress.lost = progress.lost.min(of_others) + paces[index].dt;
        }
        if progress.lost > PATIENCE || progress.strays > MOST_STRAYS {
            endings.push((index, Ending::Unreachable(Reason::Blocked)));
        }
    }
    endings
}
