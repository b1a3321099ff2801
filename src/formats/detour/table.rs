//! What a game must know of a Detour file's kinds: each one's area id, flags and cost.

use std::collections::BTreeMap;

use crate::mesh::{Hop, Kind, KindId, NavMesh};
use crate::scene::{JUMP, PLAIN_GROUND, WALK};
use crate::words;

#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    /// No two rows have the same.
    pub name: String,
    pub area: u8,
    pub flags: u16,
    /// For `setAreaCost`.
    pub cost: f64,
}

pub fn flags_of(kind: &Kind, is_a_link: bool) -> u16 {
    // Plain ground and plain links are one kind, whose pin is for the ground.
    kind.detour.flags.filter(|_| !is_a_link || kind.name.is_some()).unwrap_or(if is_a_link { JUMP } else { WALK })
}

/// A row for plain ground, and one for each other kind that the mesh uses.
pub fn rows(mesh: &NavMesh) -> Vec<Row> {
    let rates = link_rates(mesh);
    let mut rows: Vec<Row> = Vec::new();
    let mut uses: BTreeMap<&str, usize> = BTreeMap::new();
    for (kind, id) in mesh.kinds.iter().zip((0..).map(KindId)) {
        let is_ground = id == KindId::PLAIN || !mesh.kind_bounds[id.0 as usize].is_empty();
        if !is_ground && !rates.contains_key(&id) {
            continue;
        }
        let name = kind.name.as_deref().unwrap_or(if id == KindId::PLAIN { PLAIN_GROUND } else { "unnamed" });
        let count = *uses.entry(name).and_modify(|count| *count += 1).or_insert(1);
        rows.push(Row {
            name: if count == 1 { name.to_owned() } else { format!("{name} ({count})") },
            area: kind.detour.area,
            flags: flags_of(kind, !is_ground),
            cost: if is_ground { kind.cost } else { rates[&id] },
        });
    }
    rows
}

/// For each kind of link, the cost of a unit of length that most of them have.
fn link_rates(mesh: &NavMesh) -> BTreeMap<KindId, f64> {
    let mut rates: BTreeMap<KindId, Vec<f64>> = BTreeMap::new();
    for hop in mesh.links.in_order() {
        let rate = (hop.cost / length_of(hop) * 1e6).round() / 1e6;
        rates.entry(hop.kind).or_default().push(if rate.is_normal() { rate } else { 1.0 });
    }
    rates.values_mut().for_each(|rates| rates.sort_by(f64::total_cmp));
    rates.into_iter().map(|(kind, rates)| (kind, rates[rates.len() / 2])).collect()
}

fn length_of(hop: &Hop) -> f64 {
    hop.from.position().distance(hop.to.position())
}

/// The table, and the costs that it cannot give, as sentences.
pub fn remarks(mesh: &NavMesh) -> impl Iterator<Item = String> {
    let rows = rows(mesh);
    let told = |Row { name, area, flags, cost }: &Row| {
        format!("area {area} is {} at cost {cost}, with flags {flags}", words::quoted(name))
    };
    let all: Vec<String> = rows[1..].iter().take(64).map(told).collect();
    let table = (!all.is_empty())
        .then(|| format!("Detour keeps costs in a query's filter, so set them there: {}.", all.join("; ")));

    let rate_of = |hop: &Hop| rows.iter().find(|row| row.area == mesh.kinds[hop.kind.0 as usize].detour.area);
    let is_mispriced = |hop: &&Hop| {
        let paid = length_of(hop) * rate_of(hop).map_or(1.0, |row| row.cost);
        (hop.cost - paid).abs() > 1e-5 * (1.0 + hop.cost)
    };
    let count = mesh.links.in_order().into_iter().filter(is_mispriced).count();
    let links = (count > 0).then(|| {
        let links = words::counted(count, "link");
        format!("Detour prices a link by its length and its area, so the cost of {links} is lost.")
    });
    table.into_iter().chain(links)
}
