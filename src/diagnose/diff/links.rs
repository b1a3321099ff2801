//! The links that came, went or turned, and the routes that were lost.

use std::collections::{BTreeMap, BTreeSet};

use glam::{DVec3, Vec3Swizzles};

use super::{Change, ChangeKind};
use crate::diagnose::occupancy::spot_under;
use crate::geometry::{Bounds, BoxIndex};
use crate::mesh::{Hop, NavMesh, Poly, islands_reached};
use crate::words;
use crate::world::Baked;

/// Only the routes between the largest pieces of ground are named, and so many are tried.
const MOST_ROUTES_TRIED: usize = 500;
/// Links that are apart by up to this many times the slack may be the same.
const UNSURE: f64 = 1.5;

/// The ways over one mesh's links, each in one direction.
struct Hops<'a> {
    hops: &'a [Hop],
    starts: BoxIndex,
    /// How far an end may have moved.
    slack: f64,
}

impl<'a> Hops<'a> {
    fn new(mesh: &'a NavMesh, slack: f64) -> Self {
        let hops = &mesh.links.hops[..];
        Self { hops, starts: BoxIndex::new(hops.iter().map(|hop| Bounds::at(hop.from.at))), slack }
    }

    /// `None` if the nearest link is neither clearly the same nor clearly another, where a rounding could tip it.
    fn lead(&self, [from, to]: [DVec3; 2]) -> Option<bool> {
        let apart = |hop: &Hop| hop.from.position().distance(from).max(hop.to.position().distance(to));
        let near = self.starts.overlapping(Bounds::at(from.xz()).grown(UNSURE * self.slack));
        let least = near.map(|found| apart(&self.hops[found])).fold(f64::MAX, f64::min);
        (least <= self.slack || least > UNSURE * self.slack).then_some(least <= self.slack)
    }

    /// Whether a link leads forth, and back.
    fn ways(&self, [from, to]: [DVec3; 2]) -> [Option<bool>; 2] {
        [self.lead([from, to]), self.lead([to, from])]
    }
}

pub fn changes(before: &Baked, after: &Baked) -> Vec<Change> {
    let meshes = [before.mesh(), after.mesh()];
    let off = |mesh: &NavMesh| mesh.body.radius / 2.0 + mesh.relief.map_or(0.0, |relief| relief.tolerance);
    let slack = meshes.map(off).into_iter().fold(0.01, f64::max);
    let [old, new] = meshes.map(|mesh| Hops::new(mesh, slack));
    let mut changes = Vec::new();
    for (side, hops) in [old.hops, new.hops].into_iter().enumerate() {
        for hop in hops.iter().filter(|hop| !hop.is_return) {
            let ends = [hop.from.position(), hop.to.position()];
            let [had, has] = [old.ways(ends), new.ways(ends)];
            let settled = |ours: [Option<bool>; 2], theirs: [Option<bool>; 2]| {
                [0, 1].map(|way| ours[way].or(theirs[way]) == Some(true))
            };
            let (kind, what) = match (side, settled(had, has), settled(has, had)) {
                (0, _, [false, false]) => (ChangeKind::LinkLost, "is gone"),
                (1, [false, false], _) => (ChangeKind::LinkGained, "is new"),
                (0, [true, true], [true, false]) => (ChangeKind::LinkTurned, "no longer leads back"),
                (0, _, [false, true]) => (ChangeKind::LinkTurned, "now only leads the other way"),
                (0, [true, false], [true, true]) => (ChangeKind::LinkTurned, "now leads back too"),
                _ => continue,
            };
            let name = meshes[side].kinds[hop.kind.0 as usize].name.as_deref();
            let name = name.map_or_else(String::new, |name| format!(" {}", words::quoted(name)));
            let [from, to] = ends.map(|end| after.place_in_words(end));
            let message = format!("The link{name} from {from} to {to} {what}.");
            changes.push(Change { kind, at: ends[0].midpoint(ends[1]).into(), message });
        }
    }
    changes
}

/// Ground that is in one island of each mesh.
#[derive(Clone, Copy, Default)]
struct Common {
    area: f64,
    /// Its largest polygon: that one's area, its middle, and the polygon there in the later mesh.
    largest: Option<(f64, DVec3, Poly)>,
}

/// The routes within an island, or over a link from one to the next, that no longer have a way.
pub fn lost_routes(before: &Baked, after: &Baked) -> Vec<Change> {
    let [old, new] = [before.mesh(), after.mesh()];
    let mut common: BTreeMap<[usize; 2], Common> = BTreeMap::new();
    for poly in old.polys() {
        let middle = old.middle_of(poly);
        let Some(spot) = spot_under(new, middle.into()) else { continue };
        let known = common.entry([old.island_of(poly), new.island_of(spot.poly)]).or_default();
        let area = old.area_of(poly);
        known.area += area;
        if known.largest.is_none_or(|largest| largest.0 < area) {
            known.largest = Some((area, middle, spot.poly));
        }
    }
    let mut pieces: Vec<(usize, f64, DVec3, Poly)> = Vec::new();
    for ([island, _], Common { area, largest }) in common {
        pieces.extend(largest.map(|(_, middle, poly)| (island, area, middle, poly)));
    }
    pieces.sort_by(|a, b| b.1.total_cmp(&a.1));

    // An island's largest piece stands for it.
    let mut leaders: BTreeMap<usize, usize> = BTreeMap::new();
    let mut routes: BTreeSet<[usize; 2]> = BTreeSet::new();
    for (number, piece) in pieces.iter().enumerate() {
        let leader = *leaders.entry(piece.0).or_insert(number);
        routes.extend([[leader, number], [number, leader]]);
    }
    for hop in &old.links.hops {
        let [from, to] = [hop.from, hop.to].map(|end| leaders.get(&old.island_of(end.poly)));
        routes.extend(from.zip(to).map(|(&from, &to)| [from, to]));
    }
    let mut routes: Vec<[usize; 2]> = routes.into_iter().filter(|[from, to]| from != to).collect();
    routes.sort_by_key(|&[from, to]| (from.max(to), from));
    routes.truncate(MOST_ROUTES_TRIED);
    routes.retain(|&[from, to]| !islands_reached(new, [pieces[from].3], |_| true)[new.island_of(pieces[to].3)]);

    let described = |&[from, to]: &[usize; 2]| {
        let is_both = routes.contains(&[to, from]);
        let [start, goal] = [from, to].map(|end| after.place_in_words(pieces[end].2));
        let area = words::length(pieces[from.max(to)].1);
        let way = if is_both { format!("between {start} and {goal}") } else { format!("from {start} to {goal}") };
        let message = format!("The route {way} is lost. The smaller side has area {area}.");
        (!is_both || from < to).then(|| Change {
            kind: ChangeKind::RouteLost,
            at: pieces[from.max(to)].2.into(),
            message,
        })
    };
    routes.iter().filter_map(described).collect()
}
