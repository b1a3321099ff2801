//! Giving each kind an area id for Detour. A game's code holds those, so a new kind must not renumber the others.
//!
//! A scene file has no order among its imports, its areas and its links, so each of the three has a range of its own.

use std::ops::RangeInclusive;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::mesh::{DetourId, Kind, KindId};
use crate::scene::{CROUCH_PIN, DetourPin, DetourPins, Mark, PLAIN_GROUND, Scene, Traversal, WALK};
use crate::words::{AND_CROUCH, CROUCH};

const OF_AREAS: RangeInclusive<u8> = 1..=19;
const OF_IMPORTS: RangeInclusive<u8> = 20..=39;
const OF_LINKS: RangeInclusive<u8> = 40..=54;
/// Kinds for which no id is left share this one. Those above it are for the kinds that a bake makes.
const SHARED_AREA: u8 = 55;

/// The three lists have the kinds that imports bring, and those of the scene's own areas and links, in order.
pub fn assign(kinds: &mut [Kind], scene: &Scene, [mut imported, areas, links]: [Vec<KindId>; 3]) {
    let pins = pins_of(scene);
    let mut taken: FxHashSet<u8> = pins.values().filter_map(|pin| pin.area).collect();
    let mut ids: Vec<Option<u8>> = vec![None; kinds.len()];
    let mut is_claimed = FxHashSet::default();
    let mut name_of_plain = Some(PLAIN_GROUND);
    for (kind, id) in kinds.iter_mut().zip(&mut ids) {
        let name = name_of_plain.take().or(kind.name.as_deref()).unwrap_or_default();
        let pin = pins.get(name).copied().unwrap_or_default();
        // Areas of one name and two costs need two ids.
        *id = pin.area.filter(|_| is_claimed.insert(name.to_owned()));
        kind.detour = DetourId { area: 0, flags: pin.flags };
    }
    ids[0].get_or_insert(0);

    let mut is_seen = FxHashSet::from_iter([KindId::PLAIN]);
    sort_by_marks(&mut imported, kinds, scene);
    for (named, range) in [(imported, OF_IMPORTS), (areas, OF_AREAS), (links, OF_LINKS)] {
        // A pinned kind keeps its place in the range, so that pinning it moves no other.
        for (kind, usual) in named.into_iter().filter(|&kind| is_seen.insert(kind)).zip(range) {
            let id = &mut ids[kind.0 as usize];
            *id = id.or_else(|| taken.insert(usual).then_some(usual));
        }
    }
    let mut free = (1..SHARED_AREA).rev().filter(|id| !taken.contains(id));
    for (number, id) in ids.into_iter().enumerate() {
        match upright(&kinds[number], &kinds[..number]).filter(|_| id.is_none()) {
            Some(DetourId { area, flags }) => {
                let low = pins[CROUCH].flags.unwrap_or_default() & !WALK;
                kinds[number].detour = DetourId { area, flags: Some(flags.unwrap_or(WALK) | low) };
            }
            None => kinds[number].detour.area = id.or_else(|| free.next()).unwrap_or(SHARED_AREA),
        }
    }
}

/// An area keeps its id where the agent crouches, and only gains a flag.
fn upright(kind: &Kind, earlier: &[Kind]) -> Option<DetourId> {
    let name = kind.name.as_deref()?.strip_suffix(AND_CROUCH)?;
    Some(earlier.iter().find(|other| other.name.as_deref() == Some(name) && other.cost == kind.cost)?.detour)
}

/// The scene's own pins count before those of a finished mesh, and those before the pins of the kinds that a bake makes.
fn pins_of(scene: &Scene) -> DetourPins {
    let generated = Traversal::ALL.map(|traversal| (traversal.name().to_owned(), traversal.detour_pin()));
    let mut pins = DetourPins::from(generated);
    pins.insert(CROUCH.to_owned(), CROUCH_PIN);
    for (name, pin) in scene.finished().into_iter().flat_map(|mesh| &mesh.detour).chain(&scene.detour) {
        let known = pins.entry(name.clone()).or_default();
        *known = DetourPin { area: pin.area.or(known.area), flags: pin.flags.or(known.flags) };
    }
    pins
}

/// The kinds that files bring by themselves come first, and then those of marks, in the marks' order.
fn sort_by_marks(imported: &mut [KindId], kinds: &[Kind], scene: &Scene) {
    let marks = scene.imports.iter().flat_map(|import| &import.marks).filter_map(Mark::kind_name);
    let mut ranks: FxHashMap<&str, usize> = FxHashMap::default();
    for (rank, name) in marks.enumerate() {
        ranks.entry(name).or_insert(rank);
    }
    imported.sort_by_key(|kind| kinds[kind.0 as usize].name.as_deref().and_then(|name| ranks.get(name)));
}
