//! Finding the least drop, mantle, jump or vault that would open a way. It takes no bake.

use std::borrow::Cow;

use glam::DVec3;
use rustc_hash::FxHashMap;

use super::explanation::LinkFix;
use super::fix::Fix;
use super::rounding::round_up;
use crate::geometry::Point;
use crate::mesh::NavMesh;
use crate::path::{OpenList, Query};
use crate::scene::{LinkLimits, Traversal};
use crate::world::Baked;

/// The most that is offered of each traversal, in the agent's heights.
const MOST: LinkLimits = [5.0, 2.0, 1.25, 0.75];
/// A drop is the least to ask of an agent.
const EFFORTS: [f64; 4] = [0.5, 1.0, 1.0, 1.0];

/// A link that there is or could be.
#[derive(Clone, Copy)]
struct Way {
    to: usize,
    needs: LinkLimits,
    /// What it takes beyond what the agent has.
    effort: f64,
    /// `None` if it is there already.
    ends: Option<[DVec3; 2]>,
}

/// A way, with the needs and the effort of the hardest on the chain that leads to it.
#[derive(Clone, Copy)]
struct Chain {
    last: Way,
    from: Option<usize>,
}

/// A mesh without what a query excludes, so that its islands are those that the query meets.
pub fn open_ground<'a>(mesh: &'a NavMesh, query: &Query) -> Cow<'a, NavMesh> {
    let names = query.filter.shut_names(mesh);
    if names.is_empty() { Cow::Borrowed(mesh) } else { Cow::Owned(mesh.without(&names)) }
}

/// The greatest limits for links that are offered.
pub fn most_link_limits(baked: &Baked, query: &Query) -> LinkLimits {
    let agent = baked.scene.agent;
    let is_wanted = |traversal: usize| !query.filter.excluded.contains(Traversal::ALL[traversal].name());
    [0, 1, 2, 3].map(|traversal| {
        if is_wanted(traversal) { agent.link_limits()[traversal].max(MOST[traversal] * agent.height) } else { 0.0 }
    })
}

/// For each route, the limits for generated links that would open it.
pub fn link_fixes(baked: &Baked, routes: &[[Point; 2]], query: &Query) -> Vec<Option<LinkFix>> {
    let mesh = open_ground(&baked.unmasked, query);
    let had = baked.scene.agent.link_limits();
    let ways = ways(baked, &mesh, most_link_limits(baked, query));
    let island = |at: Point| Some(mesh.island_of(mesh.snap(at, query.snap.unwrap_or(mesh.body.snap))?.poly));
    let mut searches = FxHashMap::default();
    let fix = |&[from, to]: &[Point; 2]| {
        let start = island(from)?;
        let chains = searches.entry(start).or_insert_with(|| easiest_chains(&ways, start));
        let chain = chains.get(&island(to)?)?;
        let needs = chain.last.needs;
        let beyond = (0..4).filter(|&traversal| needs[traversal] > had[traversal]);
        let fixes: Vec<Fix> = beyond
            .map(|traversal| [Fix::Drop, Fix::Mantle, Fix::Jump, Fix::Vault][traversal](round_up(needs[traversal])))
            .collect();
        let backward = std::iter::successors(Some(chain), |chain| chains.get(&chain.from?));
        let mut links: Vec<[DVec3; 2]> = backward.filter_map(|chain| chain.last.ends).collect();
        links.reverse();
        (!fixes.is_empty()).then_some(LinkFix { fixes, links })
    };
    routes.iter().map(fix).collect()
}

/// For each island, the ways that lead from it.
fn ways(baked: &Baked, mesh: &NavMesh, most: LinkLimits) -> Vec<Vec<Way>> {
    let had = baked.scene.agent.link_limits();
    let mut ways: Vec<Vec<Way>> = vec![Vec::new(); mesh.island_count()];
    for hop in &mesh.links.hops {
        let way = Way { to: mesh.island_of(hop.to.poly), needs: [0.0; 4], effort: 0.0, ends: None };
        ways[mesh.island_of(hop.from.poly)].push(way);
    }
    let is_kept = |island: &usize| mesh.islands.areas[*island] >= baked.scene.settings.min_island_area.unwrap_or(0.0);
    for link in baked.links_between_islands(most) {
        let on_mesh = |end: DVec3| Some(mesh.island_of(mesh.locate(end.into(), 0.01)?.poly)).filter(is_kept);
        let [Some(from), Some(to)] = link.ends.map(on_mesh) else { continue };
        // Heights are kept in 32 bits, and a limit allows for that.
        let needs = link.needs.map(|need| need - 2e-4);
        let effort = (0..4)
            .filter(|&traversal| needs[traversal] > had[traversal])
            .map(|traversal| needs[traversal] * EFFORTS[traversal])
            .sum();
        ways[from].push(Way { to, needs, effort, ends: Some(link.ends) });
        if link.traversal.is_two_way() {
            ways[to].push(Way { to: from, needs, effort, ends: Some([link.ends[1], link.ends[0]]) });
        }
    }
    ways
}

/// For each island that can be reached, the chain to it whose hardest link is easiest.
fn easiest_chains(ways: &[Vec<Way>], start: usize) -> FxHashMap<usize, Chain> {
    let mut found = FxHashMap::default();
    let mut open = OpenList::default();
    let mut chains =
        vec![(Chain { last: Way { to: start, needs: [0.0; 4], effort: 0.0, ends: None }, from: None }, 0.0)];
    open.push(0.0, 0);
    while let Some((chain, count)) = open.pop().map(|number| chains[number]) {
        let here = chain.last;
        if found.contains_key(&here.to) {
            continue;
        }
        found.insert(here.to, chain);
        for way in ways[here.to].iter().filter(|way| !found.contains_key(&way.to)) {
            let needs = [0, 1, 2, 3].map(|traversal| here.needs[traversal].max(way.needs[traversal]));
            let last = Way { needs, effort: here.effort.max(way.effort), ..*way };
            // Of two that are as hard, the one with fewer links and fewer sorts of traversal goes first.
            open.push(last.effort + 1e-3 * (count + needs.iter().sum::<f64>()), chains.len());
            chains.push((Chain { last, from: Some(here.to) }, count + 1.0));
        }
    }
    found
}
