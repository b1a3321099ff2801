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

const OUTWARD: [Side; 2] = [Side::Left, Side::Right];

struct Funnel {
    apex: DVec2,
    /// The left and the right side: where each ends, and at which portal.
    sides: [(DVec2, usize); 2],
}

impl Funnel {
    fn at(apex: DVec2, portal: usize) -> Self {
        Self { apex, sides: [(apex, portal); 2] }
    }

    /// Returns which sides moved in, or else the bend at which one crossed the other.
    #[inline(always)]
    fn pass(&mut self, portal: [DVec2; 2], index: usize) -> Result<[bool; 2], Bend> {
        let mut narrowed = [false; 2];
        for (own, other) in [(0, 1), (1, 0)] {
            if side(self.apex, self.sides[own].0, portal[own]) == OUTWARD[own] {
                continue;
            }
            if side(self.apex, self.sides[other].0, portal[own]) == OUTWARD[other] {
                return Err(Bend { at: self.sides[other].0, portal: self.sides[other].1, side: OUTWARD[other] });
            }
            narrowed[own] = self.sides[own].0 != portal[own];
            self.sides[own] = (portal[own], index);
        }
        Ok(narrowed)
    }
}

pub fn pull(start: DVec2, portals: &[Portal], goal: DVec2, watch: &mut impl Watch<FunnelStep>) -> Vec<Bend> {
    let (mut bends, mut funnel, mut index) = (Vec::with_capacity(portals.len().min(16)), Funnel::at(start, 0), 0);
    while index <= portals.len() {
        let portal = portals.get(index).map_or([goal; 2], |portal| [portal.left, portal.right]);
        let (what, next) = match funnel.pass(portal, index) {
            Ok(_) if index == portals.len() => (FunnelMove::Arrived, index + 1),
            Ok(narrowed) => (FunnelMove::Narrowed(narrowed), index + 1),
            Err(bend) => {
                funnel = Funnel::at(bend.at, bend.portal);
                bends.push(bend);
                (FunnelMove::Turned, bend.portal + 1)
            }
        };
        watch.see(|| FunnelStep { index, portal, apex: funnel.apex, sides: funnel.sides.map(|side| side.0), what });
        index = next;
    }
    bends
}

pub fn taut_length(start: DVec2, portals: &[Portal], goal: DVec2) -> f64 {
    let stops = pull(start, portals, goal, &mut ()).into_iter().map(|bend| bend.at).chain([goal]);
    stops.fold((0.0, start), |(length, last), at| (length + last.distance(at), at)).0
}

/// Each portal is its left end, then its right.
pub fn first_bend(start: DVec2, portals: impl Iterator<Item = [DVec2; 2]>, goal: DVec2) -> Option<Bend> {
    let mut funnel = Funnel::at(start, 0);
    portals.chain([[goal; 2]]).enumerate().find_map(|(index, portal)| funnel.pass(portal, index).err())
}
