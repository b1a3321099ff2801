//! Ground that both meshes have, but at another height or of another kind.

use std::collections::BTreeMap;

use glam::DVec3;

use super::ground::thinnest_change;
use super::{Change, ChangeKind};
use crate::geometry::convex::{middle, sides, width, within};
use crate::geometry::{Bounds, signed_area};
use crate::mesh::{KindId, NavMesh, Poly};
use crate::scene::Lacks;
use crate::words::{self, length};
use crate::world::{Baked, Cancelled, Progress};

/// Some ground, with its largest part's area and middle, and how far that rose.
#[derive(Clone, Copy, Default)]
struct Patch {
    area: f64,
    largest: f64,
    at: DVec3,
    rise: f64,
}

impl Patch {
    fn add(&mut self, area: f64, at: DVec3, rise: f64) {
        if area > self.largest {
            *self = Self { largest: area, at, rise, ..*self };
        }
        self.area += area;
    }
}

pub fn changes(old: &NavMesh, after: &Baked, lacks: Lacks, progress: &Progress) -> Result<Vec<Change>, Cancelled> {
    let new = after.mesh();
    let relief = old.relief.zip(new.relief);
    let tolerance = relief.map_or(f64::INFINITY, |(old, new)| old.tolerance + new.tolerance);
    let storey = relief.map_or(f64::INFINITY, |(old, new)| old.storey.min(new.storey) / 2.0);
    let has_kinds = |mesh: &NavMesh| mesh.kind_bounds.iter().skip(1).any(|bounds| !bounds.is_empty());
    if relief.is_none() && !has_kinds(old) && !has_kinds(new) {
        return Ok(Vec::new());
    }
    let mut kinds: BTreeMap<[KindId; 2], Patch> = BTreeMap::new();
    // By island, and by whether it rose.
    let mut moved: BTreeMap<(usize, bool), Patch> = BTreeMap::new();
    for poly in old.polys() {
        progress.check()?;
        let outline = old.outline(poly);
        let inside = sides(&outline);
        for other in new.polys_near(Bounds::of(outline.iter().copied())) {
            let part = within(&new.outline(other), &inside);
            let area = if part.len() > 2 { signed_area(&part) } else { 0.0 };
            if area <= 0.0 || width(&part) <= thinnest_change(lacks) {
                continue;
            }
            let height = |mesh: &NavMesh, poly: Poly| mesh.closest_in(poly, middle(&part)).position();
            let at = height(new, other);
            let rise = at.y - height(old, poly).y;
            if rise.abs() < storey {
                kinds.entry([old.kind_of(poly), new.kind_of(other)]).or_default().add(area, at, rise);
                if rise.abs() > tolerance {
                    moved.entry((old.island_of(poly), rise > 0.0)).or_default().add(area, at, rise);
                }
            }
        }
    }
    let place = |at: DVec3| after.place_in_words(at);
    let mut changes = Vec::new();
    for Patch { area, at, rise, .. } in moved.into_values() {
        let way = if rise > 0.0 { "up" } else { "down" };
        let message =
            format!("Ground of area {} round {} moved {way} by {}.", length(area), place(at), length(rise.abs()));
        changes.push(Change { kind: ChangeKind::Height, at: at.into(), message });
    }
    for (&pair, &Patch { area, at, .. }) in
        kinds.iter().filter(|(pair, _)| !is_one_kind([old, new], **pair, &kinds, lacks))
    {
        let [was, is] = [title(old, pair[0], lacks), title(new, pair[1], lacks)];
        let message = format!("Ground of area {} round {} was {was}, and is {is}.", length(area), place(at));
        changes.push(Change { kind: ChangeKind::Area, at: at.into(), message });
    }
    Ok(changes)
}

/// Whether a kind of the earlier mesh and one of the later are the same, as far as their files can tell.
fn is_one_kind(
    meshes: [&NavMesh; 2],
    pair: [KindId; 2],
    overlaps: &BTreeMap<[KindId; 2], Patch>,
    lacks: Lacks,
) -> bool {
    if lacks.areas {
        return true;
    } else if lacks.names {
        // With only numbers to go by, two kinds are one if each lies mostly on the other.
        let rivals = overlaps.iter().filter(|(other, _)| other[0] == pair[0] || other[1] == pair[1]);
        let mut areas = rivals.filter(|(other, _)| !other.contains(&KindId::PLAIN));
        let is_best = areas.all(|(_, patch)| patch.area <= overlaps[&pair].area);
        return pair == [KindId::PLAIN; 2] || !pair.contains(&KindId::PLAIN) && is_best;
    }
    let [was, is] = [0, 1].map(|side| &meshes[side].kinds[pair[side].0 as usize]);
    // A file may spell a name with fewer letters, and keep a cost in 32 bits.
    let letters = |name: &Option<String>| {
        name.iter().flat_map(|name| name.chars()).filter(|it| it.is_alphanumeric()).collect::<String>()
    };
    letters(&was.name) == letters(&is.name) && (lacks.costs || (was.cost / is.cost - 1.0).abs() < 1e-5)
}

fn title(mesh: &NavMesh, kind: KindId, lacks: Lacks) -> String {
    let known = &mesh.kinds[kind.0 as usize];
    let name = known.name.as_deref().map_or_else(|| "an area".to_owned(), words::quoted);
    match kind {
        KindId::PLAIN => "plain ground".to_owned(),
        _ if lacks.costs => name,
        _ => format!("{name} of cost {}", known.cost),
    }
}
