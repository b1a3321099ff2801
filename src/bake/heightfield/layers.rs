//! Splitting a tile's ground into layers, none of which lies over itself.
//!
//! Layers are made of whole runs along x. So two layers meet only on straight seams that go from wall to wall, and a
//! seam costs the mesh no more than one diagonal.

use std::ops::Range;

use glam::IVec2;

use super::erode::Erosion;
use super::field::{Field, NO_SPAN};
use crate::geometry::Sets;

pub const NO_LAYER: u32 = u32::MAX;

/// Linked spans along x.
struct Run {
    first: u32,
    row: i32,
    cells: Range<i32>,
    /// The positions of its contacts with the row before.
    contacts: Range<usize>,
    onward: u32,
    region: u32,
}

/// Two runs in neighbouring rows, and how many links join them.
#[derive(Clone, Copy)]
struct Contact {
    runs: [u32; 2],
    width: u32,
}

pub struct Layers {
    /// For each span. Those that are eroded or outside the tile have `NO_LAYER`.
    pub of_span: Vec<u32>,
    /// For each layer, its first cell and the one past its last.
    pub extents: Vec<[IVec2; 2]>,
}

impl Layers {
    /// `frame` is the tile's first cell and the one past its last.
    pub fn of(field: &Field, erosion: &Erosion, frame: [IVec2; 2]) -> Self {
        let mut of_span = vec![NO_LAYER; field.spans.len()];
        let (mut runs, contacts) = find_runs(field, erosion, frame, &mut of_span);
        let regions = chain_runs(&mut runs, &contacts);
        let mut sets = unite_regions(regions, &runs, &contacts);

        let (mut numbers, mut extents) = (vec![NO_LAYER; regions], Vec::new());
        for run in &runs {
            let number = &mut numbers[sets.find(run.region) as usize];
            if *number == NO_LAYER {
                *number = extents.len() as u32;
                extents.push([IVec2::MAX, IVec2::MIN]);
            }
            let [min, end] = &mut extents[*number as usize];
            (*min, *end) =
                (min.min(IVec2::new(run.cells.start, run.row)), end.max(IVec2::new(run.cells.end, run.row + 1)));
            let mut span = run.first;
            for _ in run.cells.clone() {
                of_span[span as usize] = *number;
                span = field[span].links[0];
            }
        }
        Self { of_span, extents }
    }

    #[inline]
    pub fn of_span(&self, span: u32) -> u32 {
        self.of_span.get(span as usize).copied().unwrap_or(NO_LAYER)
    }
}

/// In the order of their first cells. Leaves each span's run in `run_of`.
fn find_runs(field: &Field, erosion: &Erosion, [min, end]: [IVec2; 2], run_of: &mut [u32]) -> (Vec<Run>, Vec<Contact>) {
    let (mut runs, mut contacts): (Vec<Run>, Vec<Contact>) = Default::default();
    for row in min.y..end.y {
        for first in field.row(IVec2::new(min.x, row), end.x - min.x) {
            if run_of[first as usize] != NO_LAYER || !erosion.keeps(first) {
                continue;
            }
            let (number, start, known) = (runs.len() as u32, field[first].cell.x, contacts.len());
            let (mut span, mut x) = (first, start);
            while x < end.x && erosion.keeps(span) {
                run_of[span as usize] = number;
                let behind = field[span].links[3];
                if behind != NO_SPAN && run_of[behind as usize] != NO_LAYER {
                    let earlier = run_of[behind as usize];
                    match contacts[known..].last_mut().filter(|last| last.runs[0] == earlier) {
                        Some(last) => last.width += 1,
                        None => contacts.push(Contact { runs: [earlier, number], width: 1 }),
                    }
                }
                (span, x) = (field[span].links[0], x + 1);
            }
            contacts[known..].iter().for_each(|contact| runs[contact.runs[0] as usize].onward += 1);
            runs.push(Run { first, row, cells: start..x, contacts: known..contacts.len(), onward: 0, region: 0 });
        }
    }
    (runs, contacts)
}

/// A run that neither forks nor joins carries on the region of the one before. Returns the number of regions.
fn chain_runs(runs: &mut [Run], contacts: &[Contact]) -> usize {
    let mut count = 0;
    for run in 0..runs.len() {
        runs[run].region = match contacts[runs[run].contacts.clone()] {
            [only] if runs[only.runs[0] as usize].onward == 1 => runs[only.runs[0] as usize].region,
            _ => {
                count += 1;
                count - 1
            }
        };
    }
    count as usize
}

/// For each region, those that cannot share its layer: they lie over it, or over a run that it touches.
fn rivals(regions: usize, runs: &[Run], contacts: &[Contact]) -> Vec<Vec<u32>> {
    let mut touching: Vec<smallvec::SmallVec<[u32; 4]>> =
        runs.iter().map(|run| smallvec::smallvec![run.region]).collect();
    for &Contact { runs: [a, b], .. } in contacts {
        if runs[a as usize].region != runs[b as usize].region {
            touching[a as usize].push(runs[b as usize].region);
            touching[b as usize].push(runs[a as usize].region);
        }
    }
    let mut pairs: rustc_hash::FxHashSet<[u32; 2]> = Default::default();
    for (index, run) in runs.iter().enumerate() {
        let later = runs.iter().enumerate().skip(index + 1);
        for (other, over) in later.take_while(|(_, over)| over.row == run.row && over.cells.start < run.cells.end) {
            pairs.extend(touching[index].iter().map(|&region| [region, over.region]));
            pairs.extend(touching[other].iter().map(|&region| [region, run.region]));
        }
    }
    let mut rivals = vec![Vec::new(); regions];
    for [a, b] in pairs {
        rivals[a as usize].push(b);
        rivals[b as usize].push(a);
    }
    rivals
}

/// The widest contacts are closed first, which leaves the seams in doors and on stairs.
fn unite_regions(regions: usize, runs: &[Run], contacts: &[Contact]) -> Sets {
    let mut rivals = rivals(regions, runs, contacts);
    let ends = |contact: &Contact| contact.runs.map(|run| runs[run as usize].region);
    let mut seams: Vec<&Contact> = contacts.iter().filter(|contact| ends(contact)[0] != ends(contact)[1]).collect();
    seams.sort_by_key(|contact| std::cmp::Reverse(contact.width));
    let mut sets = Sets::new(regions);
    for seam in seams {
        let mut pair = ends(seam).map(|region| sets.find(region));
        pair.sort_by_key(|&set| rivals[set as usize].len());
        let [few, many] = pair;
        if few != many && rivals[few as usize].iter().all(|&rival| sets.find(rival) != many) {
            let mut all = std::mem::take(&mut rivals[many as usize]);
            all.append(&mut rivals[few as usize]);
            sets.unite(few, many);
            rivals[sets.find(few) as usize] = all;
        }
    }
    sets
}
