//! A scene's pieces on the lattice, indexed by place and kept up to date edit by edit.

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;
use rstar::{AABB, RTree, RTreeObject};

use super::detour_ids;
use super::kinds::KindTable;
use crate::bake::{GeneratedLink, Ladder, Solid, SolidRing};
use crate::geometry::{Bounds, Point};
use crate::mesh::{Kind, KindId, LinkPlan};
use crate::scene::{Link, Piece, Role, Scene};

#[derive(Debug)]
struct Entry {
    ring: SolidRing,
    bounds: Bounds,
}

impl RTreeObject for Entry {
    type Envelope = AABB<[f64; 2]>;

    fn envelope(&self) -> Self::Envelope {
        envelope(self.bounds)
    }
}

impl PartialEq for Entry {
    fn eq(&self, other: &Self) -> bool {
        self.ring.solid.serial == other.ring.solid.serial && self.ring.index == other.ring.index
    }
}

fn envelope(bounds: Bounds) -> AABB<[f64; 2]> {
    AABB::from_corners(bounds.min.to_array(), bounds.max.to_array())
}

fn entries(solid: &Arc<Solid>) -> impl Iterator<Item = Entry> {
    let rings = solid.rings.iter().enumerate().filter(|(_, ring)| !ring.bounds().is_empty());
    rings.map(|(index, ring)| Entry { ring: SolidRing { solid: Arc::clone(solid), index }, bounds: ring.bounds() })
}

/// A piece's rank is its position among the imported pieces, or their number plus its id.
#[derive(Debug)]
pub struct Solids {
    by_rank: Vec<Option<Arc<Solid>>>,
    imported: usize,
    areas: BTreeMap<usize, Arc<Piece>>,
    table: KindTable,
    /// The kind of each area of a finished mesh.
    pub finished_kinds: Vec<KindId>,
    tree: RTree<Entry>,
}

/// What an edit does to the solids.
pub struct Change {
    removed: Vec<Arc<Solid>>,
    added: Vec<Arc<Solid>>,
    /// The new areas and their table, if any area changed.
    areas: Option<(BTreeMap<usize, Arc<Piece>>, KindTable)>,
}

impl Change {
    pub fn added(&self) -> impl Iterator<Item = &Solid> {
        self.added.iter().map(Arc::as_ref)
    }

    pub fn removed(&self) -> impl Iterator<Item = &Solid> {
        self.removed.iter().map(Arc::as_ref)
    }
}

impl Solids {
    pub fn new(scene: &Scene) -> Self {
        let imported = scene.erased_pieces();
        let own = scene.pieces.iter().map(|(id, piece)| (imported.len() + id, piece));
        let pieces: Vec<(usize, &Arc<Piece>)> = imported.iter().enumerate().chain(own).collect();
        let areas = pieces.iter().filter(|(_, piece)| piece.role == Role::Area);
        let areas = areas.map(|&(rank, piece)| (rank, Arc::clone(piece))).collect();
        let (mut table, kinds) = kinds_of(scene, &areas);
        let finished = scene.finished().into_iter().flat_map(|mesh| &mesh.areas);
        let finished_kinds = finished.map(|(name, cost)| table.number(name.clone(), *cost)).collect();
        let solid = |&(rank, piece): &(usize, &Arc<Piece>)| {
            Arc::new(Solid::new(Arc::clone(piece), kind_at(&kinds, rank), rank))
        };
        let made: Vec<Arc<Solid>> = pieces.par_iter().with_min_len(64).map(solid).collect();
        let tree = RTree::bulk_load(made.iter().flat_map(entries).collect());
        let mut solids = Self { by_rank: Vec::new(), imported: imported.len(), areas, table, finished_kinds, tree };
        made.into_iter().for_each(|solid| solids.place(solid));
        solids
    }

    pub fn all(&self) -> impl Iterator<Item = &Solid> + Clone {
        self.by_rank.iter().flatten().map(Arc::as_ref)
    }

    /// How many kinds of area there are, with plain ground.
    pub fn kind_count(&self) -> u32 {
        self.table.kinds.len() as u32
    }

    /// The rings that meet `window`, in the scene's order whatever order they were indexed in.
    pub fn near(&self, window: Bounds) -> Vec<SolidRing> {
        let mut rings: Vec<SolidRing> =
            self.tree.locate_in_envelope_intersecting(envelope(window)).map(|entry| entry.ring.clone()).collect();
        rings.sort_unstable_by_key(|ring| (ring.solid.rank, ring.index));
        rings
    }

    /// `old` is the scene that the solids stand for, and `new` has the same imports.
    pub fn change(&self, old: &Scene, new: &Scene) -> Change {
        let mut changed: BTreeMap<usize, Option<&Arc<Piece>>> =
            new.pieces.differences(&old.pieces).map(|id| (self.imported + id, new.pieces.shared(id))).collect();
        let erased = erased_anew(old, new);
        changed.extend(erased.iter().map(|(rank, piece)| (*rank, Some(piece))));
        let is_area = |piece: &&Arc<Piece>| piece.role == Role::Area;
        let mut kinds = BTreeMap::new();
        let mut new_areas = None;
        if changed.iter().any(|(rank, piece)| self.areas.contains_key(rank) || piece.filter(is_area).is_some()) {
            let mut areas = self.areas.clone();
            areas.retain(|rank, _| !changed.contains_key(rank));
            areas.extend(changed.iter().filter_map(|(&rank, piece)| Some((rank, Arc::clone(piece.filter(is_area)?)))));
            let table;
            (table, kinds) = kinds_of(new, &areas);
            // An area that was left alone still changes if its kind has another number now.
            for (&rank, piece) in &self.areas {
                if self.at(rank).is_some_and(|solid| solid.kind != kind_at(&kinds, rank)) {
                    changed.entry(rank).or_insert(Some(piece));
                }
            }
            new_areas = Some((areas, table));
        }
        let solid = |(&rank, piece): (&usize, &Option<&Arc<Piece>>)| {
            Some(Arc::new(Solid::new(Arc::clone((*piece)?), kind_at(&kinds, rank), rank)))
        };
        Change {
            removed: changed.keys().filter_map(|&rank| self.at(rank).cloned()).collect(),
            added: changed.iter().filter_map(solid).collect(),
            areas: new_areas,
        }
    }

    pub fn apply(&mut self, change: Change) {
        for solid in &change.removed {
            self.by_rank[solid.rank] = None;
            entries(solid).for_each(|entry| drop(self.tree.remove(&entry)));
        }
        for solid in change.added {
            entries(&solid).for_each(|entry| self.tree.insert(entry));
            self.place(solid);
        }
        if let Some(areas) = change.areas {
            (self.areas, self.table) = areas;
        }
    }

    /// The kinds of the areas, then those of the links, which no tile depends on.
    pub fn kinds_and_links(
        &self,
        scene: &Scene,
        generated: &[GeneratedLink],
        ladders: &[Ladder],
    ) -> (Arc<[Kind]>, Vec<LinkPlan>) {
        let crouched = scene.crouches().then(|| self.table.with_crouched());
        let mut table = crouched.as_ref().unwrap_or(&self.table).priced(&scene.costs);
        let factor = |name: Option<&str>| name.and_then(|name| scene.costs.get(name)).copied().unwrap_or(1.0);
        // Flat ground has one height, so there a link's ends are placed from above.
        let has_heights = scene.has_heights();
        let plan = |(id, link): (Option<usize>, &Link)| LinkPlan {
            id,
            ends: [link.from, link.to].map(|end| if has_heights { end } else { Point::above(end.plan) }),
            two_way: link.two_way,
            cost: link.cost,
            factor: factor(link.name.as_deref()),
            kind: table.number(link.name.clone(), 1.0),
            is_generated: false,
        };
        let imported = scene.imported_links().map(|link| (None, link));
        let mut links: Vec<LinkPlan> =
            imported.chain(scene.links().map(|(id, link)| (Some(id.0), link))).map(plan).collect();
        let climbed: Vec<KindId> =
            scene.ladders().iter().map(|it| table.number(Some(it.name.to_string()), 1.0)).collect();
        for Ladder { kind: own, landings, .. } in ladders {
            let kind = table.number(Some(own.name.to_string()), 1.0);
            links.extend(landings.windows(2).map(|ends| LinkPlan {
                id: None,
                ends: [ends[0].into(), ends[1].into()],
                two_way: true,
                cost: Some(own.cost * ends[0].distance(ends[1])),
                factor: factor(Some(&own.name)),
                kind,
                is_generated: true,
            }));
        }
        for traversal in scene.bake_kind().traversals_of(scene.agent) {
            let (kind, two_way) = (table.number(Some(traversal.name().to_owned()), 1.0), traversal.is_two_way());
            let ends =
                generated.iter().filter(|link| link.traversal == traversal).map(|link| link.ends.map(Point::from));
            let factor = factor(Some(traversal.name()));
            links.extend(ends.map(|ends| LinkPlan {
                id: None,
                ends,
                two_way,
                cost: None,
                factor,
                kind,
                is_generated: true,
            }));
        }
        for kind in &mut table.kinds {
            let layers = scene.finished().zip(kind.name.as_ref()).and_then(|(mesh, name)| mesh.layers.get(name));
            kind.layers = layers.cloned().unwrap_or_default();
        }
        detour_ids::assign(&mut table.kinds, scene, self.kinds_by_origin(scene, &links, climbed));
        (table.kinds.into(), links)
    }

    /// The kinds that imports bring, those of the scene's own areas, and those of its own links.
    fn kinds_by_origin(&self, scene: &Scene, links: &[LinkPlan], ladders: Vec<KindId>) -> [Vec<KindId>; 3] {
        let kind_of = |(&rank, _): (&usize, _)| Some(self.at(rank)?.kind);
        let mut imported: Vec<KindId> = (1..=scene.face_areas().len() as u32).map(KindId).collect();
        imported.extend(self.areas.range(..self.imported).filter_map(kind_of));
        imported.extend(self.finished_kinds.iter().chain(&ladders));
        imported.extend(links.iter().filter(|link| link.id.is_none() && !link.is_generated).map(|link| link.kind));
        let own_links = links.iter().filter(|link| link.id.is_some()).map(|link| link.kind);
        [imported, self.areas.range(self.imported..).filter_map(kind_of).collect(), own_links.collect()]
    }

    fn at(&self, rank: usize) -> Option<&Arc<Solid>> {
        self.by_rank.get(rank)?.as_ref()
    }

    fn place(&mut self, solid: Arc<Solid>) {
        let rank = solid.rank;
        self.by_rank.resize(self.by_rank.len().max(rank + 1), None);
        self.by_rank[rank] = Some(solid);
    }
}

/// The imported pieces that a changed eraser reaches or reached, with their ranks.
fn erased_anew(old: &Scene, new: &Scene) -> Vec<(usize, Arc<Piece>)> {
    let versions = new.pieces.differences(&old.pieces).flat_map(|id| [old.pieces.get(id), new.pieces.get(id)]);
    let changed: Vec<&Piece> = versions.flatten().filter(|piece| piece.is_an_eraser()).collect();
    if changed.is_empty() {
        return Vec::new();
    }
    let erasers = new.erasers();
    let is_reached = |piece: &Piece| changed.iter().any(|eraser| piece.is_in_reach_of(eraser));
    let reached = new.imported_pieces().enumerate().filter(|(_, piece)| is_reached(piece));
    reached.map(|(rank, piece)| (rank, piece.erased_by(&erasers))).collect()
}

fn kinds_of(scene: &Scene, areas: &BTreeMap<usize, Arc<Piece>>) -> (KindTable, BTreeMap<usize, KindId>) {
    let (table, kinds) = KindTable::of_areas(&scene.face_areas(), areas.values().map(Arc::as_ref));
    (table, areas.keys().copied().zip(kinds).collect())
}

fn kind_at(kinds: &BTreeMap<usize, KindId>, rank: usize) -> KindId {
    kinds.get(&rank).copied().unwrap_or(KindId::PLAIN)
}
