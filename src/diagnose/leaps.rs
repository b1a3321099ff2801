//! Finding the least drop, mantle or jump that would open a way. It takes no bake.

use std::borrow::Cow;

use glam::DVec3;
use rustc_hash::FxHashMap;

use super::explanation::{Fix, LeapFix};
use super::rounding::round_up;
use crate::geometry::Point;
use crate::mesh::NavMesh;
use crate::path::{OpenList, Query};
use crate::scene::Leap;
use crate::world::Baked;

/// The most that is offered of a drop, a mantle and a jump, in the agent's heights.
const MOST: [f64; 3] = [5.0, 2.5, 2.5];
/// A drop is the least to ask of an agent.
const EFFORTS: [f64; 3] = [0.5, 1.0, 1.0];

/// A link that there is or could be, or a chain of them.
#[derive(Clone, Copy)]
struct Way {
    to: usize,
    needs: [f64; 3],
    /// The effort that its hardest link takes beyond what the agent has, and that link.
    hardest: (f64, [DVec3; 2]),
}

/// A mesh without what a query excludes, so that its islands are those that the query meets.
pub fn open_ground<'a>(mesh: &'a NavMesh, query: &Query) -> Cow<'a, NavMesh> {
    let names: Vec<&String> = query.filter.excluded.iter().collect();
    if names.is_empty() { Cow::Borrowed(mesh) } else { Cow::Owned(mesh.without(&names)) }
}

/// For each route, the limits for generated links that would open it.
pub fn leap_fixes(baked: &Baked, routes: &[[Point; 2]], query: &Query) -> Vec<Option<LeapFix>> {
    let (mesh, had) = (open_ground(&baked.unmasked, query), baked.scene.agent.leaps());
    let is_wanted = |leap: usize| !query.filter.excluded.contains(Leap::ALL[leap].name());
    let most =
        [0, 1, 2].map(|leap| if is_wanted(leap) { had[leap].max(MOST[leap] * baked.scene.agent.height) } else { 0.0 });
    let island = |at: Point| Some(mesh.island_of(mesh.snap(at, query.snap.unwrap_or(mesh.body.snap))?.poly));
    let mut ways: Vec<Vec<Way>> = vec![Vec::new(); mesh.island_count()];
    for hop in &mesh.links.hops {
        let way = Way { to: mesh.island_of(hop.to.poly), needs: [0.0; 3], hardest: (0.0, [DVec3::ZERO; 2]) };
        ways[mesh.island_of(hop.from.poly)].push(way);
    }
    let is_kept = |island: &usize| mesh.islands.areas[*island] >= baked.scene.settings.min_island_area.unwrap_or(0.0);
    for link in baked.leaps_between_islands(most) {
        let on_mesh = |end: DVec3| Some(mesh.island_of(mesh.locate(end.into(), 0.01)?.poly)).filter(is_kept);
        let [Some(from), Some(to)] = link.ends.map(on_mesh) else { continue };
        // Heights are kept in 32 bits, and a limit allows for that.
        let needs = link.needs.map(|need| need - 2e-4);
        let effort = (0..3).filter(|&leap| needs[leap] > had[leap]).map(|leap| needs[leap] * EFFORTS[leap]).sum();
        ways[from].push(Way { to, needs, hardest: (effort, link.ends) });
        ways[to].extend((link.leap == Leap::Jump).then_some(Way { to: from, needs, hardest: (effort, link.ends) }));
    }
    let mut searches = FxHashMap::default();
    let fix = |&[from, to]: &[Point; 2]| {
        let start = island(from)?;
        let way: Way = *searches.entry(start).or_insert_with(|| easiest_ways(&ways, start)).get(&island(to)?)?;
        let beyond = (0..3).filter(|&leap| way.needs[leap] > had[leap]);
        let fixes: Vec<Fix> =
            beyond.map(|leap| [Fix::Drop, Fix::Mantle, Fix::Jump][leap](round_up(way.needs[leap]))).collect();
        (!fixes.is_empty()).then_some(LeapFix { fixes, link: way.hardest.1 })
    };
    routes.iter().map(fix).collect()
}

/// For each island that can be reached, the way to it whose hardest link is easiest.
fn easiest_ways(ways: &[Vec<Way>], start: usize) -> FxHashMap<usize, Way> {
    let (mut found, mut open) = (FxHashMap::default(), OpenList::default());
    let mut chains = vec![Way { to: start, needs: [0.0; 3], hardest: (0.0, [DVec3::ZERO; 2]) }];
    open.push(0.0, 0);
    while let Some(chain) = open.pop().map(|number| chains[number]) {
        if found.contains_key(&chain.to) {
            continue;
        }
        found.insert(chain.to, chain);
        for way in ways[chain.to].iter().filter(|way| !found.contains_key(&way.to)) {
            let needs = [0, 1, 2].map(|leap| chain.needs[leap].max(way.needs[leap]));
            let hardest = if way.hardest.0 > chain.hardest.0 { way.hardest } else { chain.hardest };
            // Of two that are as hard, the one that asks for fewer sorts of leap goes first.
            open.push(hardest.0 + 1e-3 * needs.iter().sum::<f64>(), chains.len());
            chains.push(Way { to: way.to, needs, hardest });
        }
    }
    found
}
