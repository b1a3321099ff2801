//! Joining charts into layers, for as long as no layer lies over itself. The widest portals go first, so the seams that
//! are left between layers are few and short.

pub mod charts;
mod overlaps;

use std::collections::BTreeMap;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::bake::heightfield::detail::HeightIndex;
use crate::bake::heightfield::faces::Faces;
use crate::bake::heightfield::ground::Surface;
use crate::bake::heightfield::tolerances::TOUCHING;
use crate::geometry::{Bounds, UnionFind};
use charts::{Chart, FRINGE, Island, Marks, chord};

/// A place where a chart's ground continues in another chart.
#[derive(Clone, Copy, Debug)]
pub struct Portal {
    /// A stretch of the side that their windows share, or their common corner.
    pub place: Bounds,
    pub chart: u32,
}

/// Connected ground that does not lie over itself, before the agent's radius is taken from it.
#[derive(Debug)]
pub struct RawLayer {
    pub charts: Vec<u32>,
    pub bounds: Bounds,
    /// The heights of its lowest and its highest point.
    pub heights: [f64; 2],
    /// Its area in plan. A fragment that a window cuts through counts in full.
    pub area: f64,
    pub has_steps: bool,
    /// Whether it is the whole of its island.
    pub is_island: bool,
    /// Built when heights are first looked up, which on most ledges and table tops is never.
    pub index: OnceLock<HeightIndex>,
}

#[derive(Debug, Default)]
pub struct Layers {
    pub charts: Vec<Chart>,
    /// `portals` and `layer_of` have an entry for each chart.
    pub portals: Vec<Vec<Portal>>,
    pub layer_of: Vec<u32>,
    pub raw_layers: Vec<RawLayer>,
}

impl Layers {
    /// `window` holds all of the surface, with room to spare.
    pub fn new(surface: &Surface, islands: Vec<Vec<u32>>, window: Bounds, faces: &Faces) -> Self {
        let mut layers = Self::default();
        let mut marks = Marks::new(surface);
        for fragments in islands {
            let island = Island::new(surface, fragments, faces);
            layers.add(&island, island.charts(window, &mut marks));
        }
        layers
    }

    fn add(&mut self, island: &Island, charts: Vec<Chart>) {
        let first = self.charts.len() as u32;
        let surface = island.surface;
        self.portals.resize(self.charts.len() + charts.len(), Vec::new());
        let mut joined = UnionFind::new(charts.len());
        if charts.len() > 1 {
            let mut charts_of = ChartsOf::default();
            for (chart, number) in charts.iter().zip(0..) {
                chart.fragments.iter().for_each(|&fragment| charts_of.entry(fragment).or_default().push(number));
            }
            let portals = portals(surface, &charts, &charts_of);
            join(&mut joined, &portals, overlaps(island, &charts, &charts_of));
            for ([a, b], places) in portals {
                for [from, to] in [[a, b], [b, a]] {
                    let found = places.iter().map(|&place| Portal { place, chart: first + to });
                    self.portals[(first + from) as usize].extend(found);
                }
            }
        }
        let is_island = (0..charts.len() as u32).all(|chart| joined.find(chart) == 0);
        for (chart, number) in charts.into_iter().zip(0..) {
            let leader = self.layer_of.get((first + joined.find(number)) as usize).copied();
            self.layer_of.push(leader.unwrap_or_else(|| {
                let bounds = Bounds::EMPTY;
                let heights = [f64::MAX, f64::MIN];
                let index = OnceLock::new();
                self.raw_layers.push(RawLayer {
                    charts: Vec::new(),
                    bounds,
                    heights,
                    area: 0.0,
                    has_steps: false,
                    is_island,
                    index,
                });
                self.raw_layers.len() as u32 - 1
            }));
            let raw = &mut self.raw_layers[self.layer_of[(first + number) as usize] as usize];
            let [lowest, highest] = surface.height_range(&chart.fragments);
            raw.charts.push(first + number);
            raw.area += chart.fragments.iter().map(|&fragment| surface.area(fragment)).sum::<f64>();
            raw.has_steps |= chart.fragments.iter().any(|&fragment| surface[fragment].has_steps);
            raw.bounds = raw.bounds.union(chart.extent);
            raw.heights = [raw.heights[0].min(lowest), raw.heights[1].max(highest)];
            self.charts.push(chart);
        }
    }
}

/// For each fragment, the charts that have a part of it.
type ChartsOf = FxHashMap<u32, SmallVec<[u32; 2]>>;
/// For each pair of charts, the places where one continues in the other.
type Portals = BTreeMap<[u32; 2], Vec<Bounds>>;

/// Two charts meet wherever a fragment of both crosses from one's window into the other's.
fn portals(surface: &Surface, charts: &[Chart], charts_of: &ChartsOf) -> Portals {
    let mut portals = Portals::new();
    for (&fragment, shared) in charts_of.iter().filter(|(_, shared)| shared.len() > 1) {
        let ring = surface.ring(fragment);
        for pair in shared.iter().enumerate().flat_map(|(index, &a)| shared[index + 1..].iter().map(move |&b| [a, b])) {
            let side = charts[pair[0] as usize].window.intersection(charts[pair[1] as usize].window);
            let place = Some(side).filter(|side| !side.is_empty()).map(|side| chord(ring, side));
            place.filter(|place| !place.is_empty()).inspect(|&place| portals.entry(pair).or_default().push(place));
        }
    }
    for places in portals.values_mut() {
        places.sort_unstable_by(|a, b| a.min.element_sum().total_cmp(&b.min.element_sum()));
        places.dedup_by(|later, earlier| {
            let goes_on = earlier.grown(8.0 * TOUCHING).overlaps(*later);
            *earlier = if goes_on { earlier.union(*later) } else { *earlier };
            goes_on
        });
    }
    portals
}

/// For each chart, the charts that lie over or under it, or over or under the fringe round its window.
fn overlaps(island: &Island, charts: &[Chart], charts_of: &ChartsOf) -> Vec<Vec<u32>> {
    let mut rivals = vec![Vec::new(); charts.len()];
    for overlap in &island.overlaps {
        let [lower, upper] = overlap.fragments.map(|fragment| charts_of.get(&fragment).map_or(&[][..], |it| it));
        for (&ours, &theirs) in lower.iter().flat_map(|ours| upper.iter().map(move |theirs| (ours, theirs))) {
            let [our_reach, their_reach] = [ours, theirs].map(|chart| charts[chart as usize].window.grown(FRINGE));
            if ours != theirs && our_reach.intersection(their_reach).overlaps(overlap.bounds) {
                rivals[ours as usize].push(theirs);
                rivals[theirs as usize].push(ours);
            }
        }
    }
    for rivals in &mut rivals {
        rivals.sort_unstable();
        rivals.dedup();
    }
    rivals
}

fn join(joined: &mut UnionFind, portals: &Portals, mut overlaps: Vec<Vec<u32>>) {
    let width = |places: &[Bounds]| places.iter().map(|place| place.size().max_element()).sum::<f64>();
    let mut pairs: Vec<(f64, [u32; 2])> = portals.iter().map(|(&pair, places)| (width(places), pair)).collect();
    pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
    for (_, pair) in pairs.into_iter().filter(|pair| pair.0 > 0.0) {
        let mut sets = pair.map(|chart| joined.find(chart));
        sets.sort_by_key(|&set| overlaps[set as usize].len());
        let [few, many] = sets;
        if few != many && overlaps[few as usize].iter().all(|&rival| joined.find(rival) != many) {
            let [fewer, mut all] = sets.map(|set| std::mem::take(&mut overlaps[set as usize]));
            all.extend(fewer);
            joined.unite(few, many);
            overlaps[few.min(many) as usize] = all;
        }
    }
}
