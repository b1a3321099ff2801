//! The simple stupid funnel algorithm: the shortest line through a row of portals.

use glam::DVec2;

use crate::geometry::{Side, side};
use crate::mesh::Portal;
use crate::watch::Watch;

/// A vertex at which the line turns.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bend {
    pub at: DVec2,
    /// A portal that ends at it.
    pub portal: usize,
    /// Which end of that portal it is.
    pub side: Side,
}

/// What one portal did to the funnel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FunnelMove {
    /// Which of the left and the right side moved in.
    Narrowed([bool; 2]),
    /// One side crossed the other, whose end is the new apex.
    Turned,
    Arrived,
}

/// The funnel after a portal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FunnelStep<Place = DVec2> {
    /// The position of the portal, or the number of portals for the goal.
    pub index: usize,
    pub portal: [Place; 2],
    pub apex: Place,
    pub sides: [Place; 2],
    pub what: FunnelMove,
}

pub fn pull(start: DVec2, portals: &[Portal], goal: DVec2, watch: &mut impl Watch<FunnelStep>) -> Vec<Bend> {
    const OUTWARD: [Side; 2] = [Side::Left, Side::Right];
    let mut bends = Vec::new();
    let mut apex = start;
    // The left and the right side: where each ends, and at which portal.
    let mut sides = [(start, 0); 2];
    let mut index = 0;
    while index <= portals.len() {
        let portal = portals.get(index).map_or([goal; 2], |portal| [portal.left, portal.right]);
        let (mut narrowed, mut turn) = ([false; 2], None);
        for (own, other) in [(0, 1), (1, 0)] {
            if side(apex, sides[own].0, portal[own]) == OUTWARD[own] {
                continue;
            }
            if side(apex, sides[other].0, portal[own]) == OUTWARD[other] {
                turn = Some(Bend { at: sides[other].0, portal: sides[other].1, side: OUTWARD[other] });
                break;
            }
            narrowed[own] = sides[own].0 != portal[own];
            sides[own] = (portal[own], index);
        }
        if let Some(bend) = turn {
            (apex, sides) = (bend.at, [(bend.at, bend.portal); 2]);
            bends.push(bend);
        }
        let what = match turn {
            Some(_) => FunnelMove::Turned,
            None if index == portals.len() => FunnelMove::Arrived,
            None => FunnelMove::Narrowed(narrowed),
        };
        watch.see(|| FunnelStep { index, portal, apex, sides: sides.map(|side| side.0), what });
        index = turn.map_or(index, |bend| bend.portal) + 1;
    }
    bends
}
