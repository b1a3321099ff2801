use rustc_hash::FxHashMap;

use crate::mesh::{Kind, KindId};
use crate::scene::Piece;

/// Numbers the kinds of a scene. Areas that share a name but not a cost get a kind each, and a filter names both.
#[derive(Clone, Debug)]
pub struct KindTable {
    pub kinds: Vec<Kind>,
    numbers: FxHashMap<(Option<String>, u64), KindId>,
}

impl KindTable {
    /// The table, and the kind of each of `areas`.
    pub fn of_areas<'a>(areas: impl Iterator<Item = &'a Piece> + Clone) -> (Self, Vec<KindId>) {
        let mut table = Self { kinds: Vec::new(), numbers: FxHashMap::default() };
        table.number(None, 1.0);
        let mut first_costs: FxHashMap<&String, f64> = FxHashMap::default();
        for (name, cost) in areas.clone().filter_map(|area| area.name.as_ref().zip(area.cost)) {
            first_costs.entry(name).or_insert(cost);
        }
        let cost_of = |area: &Piece| area.cost.or_else(|| first_costs.get(area.name.as_ref()?).copied()).unwrap_or(1.0);
        let kinds = areas.map(|area| table.number(area.name.clone(), cost_of(area))).collect();
        (table, kinds)
    }

    pub fn number(&mut self, name: Option<String>, cost: f64) -> KindId {
        *self.numbers.entry((name.clone(), cost.to_bits())).or_insert_with(|| {
            self.kinds.push(Kind { name, cost });
            KindId(self.kinds.len() as u32 - 1)
        })
    }
}
