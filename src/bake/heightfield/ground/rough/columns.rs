//! Sorting the faces of rough blocks into columns.

use glam::{DVec2, I64Vec2, IVec2};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::raster::{self, BLOCK, Entry};
use crate::bake::heightfield::faces::{Face, FaceId, Faces};
use crate::bake::heightfield::ground::divide::Rough;
use crate::bake::heightfield::tolerances::{SKIN, Tolerances};
use crate::geometry::space::{Triangle, Volume};
use crate::geometry::{Bounds, Interval, VolumeTree};

const COLUMNS_IN_A_BLOCK: usize = (BLOCK * BLOCK) as usize;
/// Each column has a list of the entries that may be stood on, and a list of the rest.
const LISTS: usize = 2 * COLUMNS_IN_A_BLOCK;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Column(pub u32);

impl Column {
    #[inline]
    pub fn block(self) -> usize {
        self.0 as usize / COLUMNS_IN_A_BLOCK
    }
}

struct Block {
    corner: DVec2,
    /// The heights between which its ground is rough.
    storeys: SmallVec<[Interval; 2]>,
    /// The nine blocks round it, row by row.
    around: [Option<u32>; 9],
    entries: Vec<Entry>,
    /// Where each list begins in `entries`.
    starts: [u32; LISTS + 1],
}

pub struct Columns<'a> {
    pub faces: &'a Faces,
    pub tolerances: Tolerances,
    blocks: Vec<Block>,
}

impl<'a> Columns<'a> {
    pub fn new(mut rough: Vec<Rough>, window: Bounds, centre: DVec2, faces: &'a Faces) -> Self {
        let tolerances = *faces.tolerances();
        rough.sort_by_key(|rough| (rough.block.y, rough.block.x));
        let stacks: Vec<&[Rough]> = rough.chunk_by(|a, b| a.block == b.block).collect();
        let numbers: FxHashMap<I64Vec2, u32> = stacks.iter().map(|stack| stack[0].block).zip(0..).collect();
        let block = |stack: &&[Rough]| {
            let place = stack[0].block;
            let beside = |index: usize| place + I64Vec2::new(index as i64 % 3, index as i64 / 3) - 1;
            Block {
                corner: place.as_dvec2() * f64::from(BLOCK) * tolerances.cell - centre,
                storeys: stack.iter().map(|rough| rough.heights).collect(),
                around: std::array::from_fn(|index| numbers.get(&beside(index)).copied()),
                entries: Vec::with_capacity(6 * COLUMNS_IN_A_BLOCK),
                starts: [0; LISTS + 1],
            }
        };
        let mut blocks: Vec<Block> = stacks.iter().map(block).collect();
        fill(&mut blocks, window, faces);
        Self { faces, tolerances, blocks }
    }

    pub fn len(&self) -> usize {
        self.blocks.len() * COLUMNS_IN_A_BLOCK
    }

    pub fn all(&self) -> impl Iterator<Item = Column> + use<> {
        (0..self.len() as u32).map(Column)
    }

    /// A column's block, and its place in that.
    #[inline]
    fn locate(&self, column: Column) -> (&Block, IVec2) {
        let index = (column.0 % COLUMNS_IN_A_BLOCK as u32) as i32;
        (&self.blocks[column.block()], IVec2::new(index % BLOCK, index / BLOCK))
    }

    /// The column that is at most a block away from another. `None` if no ground there is rough.
    #[inline]
    pub fn beside(&self, column: Column, step: IVec2) -> Option<Column> {
        let (block, place) = self.locate(column);
        let [x, z] = (place + step + BLOCK).to_array().map(|value| value as u32);
        let side = BLOCK as u32;
        let block = block.around[(z / side * 3 + x / side) as usize]?;
        Some(Column(block * COLUMNS_IN_A_BLOCK as u32 + z % side * side + x % side))
    }

    #[inline]
    pub fn square(&self, column: Column) -> Bounds {
        let (block, place) = self.locate(column);
        let min = block.corner + place.as_dvec2() * self.tolerances.cell;
        Bounds { min, max: min + self.tolerances.cell }
    }

    #[inline]
    pub fn middle(&self, column: Column) -> DVec2 {
        self.square(column).center()
    }

    #[inline]
    pub fn entries(&self, column: Column) -> &[Entry] {
        self.lists(column, 2)
    }

    /// The entries that may be stood on, from the highest down.
    #[inline]
    pub fn ground(&self, column: Column) -> &[Entry] {
        self.lists(column, 1)
    }

    #[inline]
    fn lists(&self, column: Column, count: usize) -> &[Entry] {
        let block = self.locate(column).0;
        let first = column.0 as usize % COLUMNS_IN_A_BLOCK * 2;
        &block.entries[block.starts[first] as usize..block.starts[first + count] as usize]
    }

    #[inline(always)]
    pub fn face(&self, entry: &Entry) -> Face {
        self.faces.known_face(entry.face, entry.facing)
    }

    #[inline]
    pub fn faces(&self, entry: &Entry) -> impl Iterator<Item = Face> + use<'a> {
        let faces = self.faces;
        let Entry { face, count, facing, .. } = *entry;
        let ids = (face.0..face.0 + u32::from(count)).map(FaceId);
        ids.map(move |id| if count == 1 { faces.known_face(id, facing) } else { faces.face(id) })
    }

    /// Their corners alone, which is quicker.
    #[inline]
    pub fn triangles(&self, entry: &Entry) -> impl Iterator<Item = Triangle> + use<'a> {
        self.faces.triangles(entry.face, entry.count.into())
    }

    /// Whether ground at this height is rough. Clean ground in the same block is at least a storey away.
    #[inline]
    pub fn is_rough_at(&self, column: Column, height: f64) -> bool {
        let margin = self.tolerances.height / 2.0;
        self.locate(column)
            .0
            .storeys
            .iter()
            .any(|storey| storey.from - margin <= height && height <= storey.to + margin)
    }
}

impl Block {
    /// The space in which a face can matter to it.
    fn volume(&self, window: Bounds, tolerances: &Tolerances) -> Volume {
        let Tolerances { cell, height, knee, .. } = *tolerances;
        let all = Interval::of(self.storeys.iter().flat_map(|storey| storey.ends()));
        let bounds = Bounds { min: self.corner, max: self.corner + f64::from(BLOCK) * cell };
        Volume::over(bounds.intersection(window).grown(SKIN), [all.from - knee, all.to + height + knee])
    }

    /// Empties the columns that reach out of `window`. Their walls may be missing, and ground would leak round those.
    fn keep_within(&mut self, window: Bounds, cell: f64) {
        let square = |place: IVec2, side: i32| {
            let min = self.corner + place.as_dvec2() * cell;
            Bounds { min, max: min + f64::from(side) * cell }
        };
        if !window.encloses(square(IVec2::ZERO, BLOCK)) {
            let place = |column: i32| IVec2::new(column % BLOCK, column / BLOCK);
            self.entries.retain(|entry| window.encloses(square(place(entry.column.into()), 1)));
        }
    }

    /// A counting sort of its entries. `room` is only for working in.
    fn sort(&mut self, room: &mut Vec<Entry>) {
        let list = |entry: &Entry| 2 * usize::from(entry.column) + usize::from(entry.cover == 0.0);
        let mut ends = [0; LISTS];
        self.entries.iter().for_each(|entry| ends[list(entry)] += 1);
        for (list, end) in ends.iter_mut().enumerate() {
            self.starts[list + 1] = self.starts[list] + std::mem::replace(end, self.starts[list]);
        }
        room.clone_from(&self.entries);
        for entry in room.iter() {
            self.entries[ends[list(entry)] as usize] = *entry;
            ends[list(entry)] += 1;
        }
        for ends in self.starts.chunks_exact(2) {
            self.entries[ends[0] as usize..ends[1] as usize].sort_unstable_by(|a, b| b.high.total_cmp(&a.high));
        }
    }
}

/// Gives each block an entry for each of its columns that a face passes through.
fn fill(blocks: &mut [Block], window: Bounds, faces: &Faces) {
    let tolerances = faces.tolerances();
    let volumes: Vec<Volume> = blocks.iter().map(|block| block.volume(window, tolerances)).collect();
    let tree = VolumeTree::new(volumes.len(), |block| volumes[block]);
    let mut near = Vec::new();
    faces.runs_within(volumes.iter().copied().fold(Volume::EMPTY, Volume::union), |run| {
        near.clear();
        tree.within(run.volume(), |block| near.push(block));
        if let Some(grit) = run.as_grit() {
            for &block in &near {
                let Block { corner, entries, .. } = &mut blocks[block];
                raster::add_grit(&grit, *corner, tolerances.cell, entries);
            }
        } else if !near.is_empty() {
            for face in run.faces() {
                let volume = face.volume();
                for &block in near.iter().filter(|&&block| volumes[block].overlaps(volume)) {
                    let Block { corner, entries, .. } = &mut blocks[block];
                    raster::add_face(&face, *corner, tolerances, entries);
                }
            }
        }
    });
    let mut room = Vec::new();
    for block in blocks {
        block.keep_within(window, tolerances.cell);
        block.sort(&mut room);
    }
}
