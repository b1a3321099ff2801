//! Numbering a scene's kinds of area and link.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::mesh::{Kind, KindId};
use crate::scene::{FaceArea, Piece};

/// Numbers the kinds of a scene. Areas that share a name but not a cost get a kind each, and a filter names both.
#[derive(Clone, Debug)]
pub struct KindTable {
    pub kinds: Vec<Kind>,
    numbers: FxHashMap<(Option<String>, u64), KindId>,
}

impl KindTable {
    /// The table, and the kind of each of `areas`. The areas made of faces are numbered straight after plain ground.
    pub fn of_areas<'a>(of_faces: &[FaceArea], areas: impl Iterator<Item = &'a Piece> + Clone) -> (Self, Vec<KindId>) {
        let mut table = Self { kinds: Vec::new(), numbers: FxHashMap::default() };
        table.number(None, 1.0);
        of_faces.iter().for_each(|area| _ = table.number(Some(area.name.to_string()), area.cost));
        let mut first_costs: FxHashMap<&str, f64> = FxHashMap::default();
        let of_shapes = areas.clone().filter_map(|area| area.name.as_deref().zip(area.cost));
        for (name, cost) in of_shapes.chain(of_faces.iter().map(|area| (&*area.name, area.cost))) {
            first_costs.entry(name).or_insert(cost);
        }
        let cost_of =
            |area: &Piece| area.cost.or_else(|| first_costs.get(area.name.as_deref()?).copied()).unwrap_or(1.0);
        let kinds = areas.map(|area| table.number(area.name.clone(), cost_of(area))).collect();
        (table, kinds)
    }

    /// The same kinds, and then each once more as ground where the agent crouches.
    pub fn with_crouched(&self) -> Self {
        let mut table = self.clone();
        table.kinds.extend(self.kinds.iter().map(Kind::crouched));
        table
    }

    /// The same kinds, of which those that `costs` names have those costs.
    pub fn priced(&self, costs: &BTreeMap<String, f64>) -> Self {
        let mut table = Self { kinds: self.kinds.clone(), numbers: FxHashMap::default() };
        for (kind, number) in table.kinds.iter_mut().zip(0..) {
            kind.cost = kind.priced_as().and_then(|name| costs.get(name)).copied().unwrap_or(kind.cost);
            table.numbers.entry((kind.name.clone(), kind.cost.to_bits())).or_insert(KindId(number));
        }
        table
    }

    pub fn number(&mut self, name: Option<String>, cost: f64) -> KindId {
        *self.numbers.entry((name.clone(), cost.to_bits())).or_insert_with(|| {
            self.kinds.push(Kind { name, cost, ..Kind::default() });
            KindId(self.kinds.len() as u32 - 1)
        })
    }
}
