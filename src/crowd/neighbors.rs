//! Each agent's nearest neighbours, from a hashed grid that is made anew for every step.

use glam::{DVec2, DVec3, IVec2, Vec3Swizzles};
use smallvec::SmallVec;

/// The most neighbours that are kept, which is more than can touch one agent: among equals, and among smaller ones.
const MOST: usize = 8;
const MOST_IF_MIXED: usize = 24;

/// An agent as its neighbours see it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Presence {
    pub at: DVec3,
    pub radius: f32,
    pub height: f32,
    /// How wide a gap between itself and another it still looks across.
    pub sight: f32,
}

impl Presence {
    /// The squared distance to another, in the mean of their radii, and whether it sees that one.
    #[inline]
    fn looks_at(&self, other: &Self) -> (f32, bool) {
        let offset = (other.at - self.at).as_vec3();
        let width = self.radius + other.radius;
        let distance = offset.xz().length_squared();
        let is_level = (-0.9 * other.height < offset.y) & (offset.y < 0.9 * self.height);
        (4.0 * distance / (width * width), is_level & (distance < (width + self.sight).powi(2)) & (other.radius > 0.0))
    }
}

/// Nearest first, each with its squared distance in the mean of the two radii.
#[derive(Clone, Debug, Default)]
pub struct Near(SmallVec<[(f32, u32); MOST]>);

impl Near {
    pub fn iter(&self) -> impl Iterator<Item = usize> {
        self.0.iter().map(|agent| agent.1 as usize)
    }

    /// The same neighbours, looked up in the list of all agents.
    pub fn among<'a, T>(&self, all: &'a [T]) -> impl Iterator<Item = &'a T> {
        self.iter().map(move |other| &all[other])
    }

    /// The distance to the nearest, in radii.
    pub fn nearest(&self) -> Option<f64> {
        self.0.first().map(|agent| f64::from(agent.0).sqrt())
    }

    /// Those that were within so many radii.
    pub fn within(&self, radii: f64) -> impl Iterator<Item = usize> {
        self.0.iter().take_while(move |agent| f64::from(agent.0) < radii * radii).map(|agent| agent.1 as usize)
    }
}

#[derive(Debug, Default)]
pub struct Neighbors {
    pub of: Vec<Near>,
    starts: Vec<u32>,
    /// Each agent with its number, sorted by bucket.
    sorted: Vec<(Presence, u32)>,
    /// Those that one agent sees. Each is its squared distance and its number in one, which sorts without a branch.
    seen: Vec<u64>,
}

impl Neighbors {
    /// An agent with no radius has no neighbours, and is nobody's.
    pub fn find(&mut self, places: impl ExactSizeIterator<Item = Presence> + Clone) {
        let widest = places.clone().map(|it| it.radius).fold(0.0, f32::max);
        let most = if places.clone().all(|it| it.radius == widest) { MOST } else { MOST_IF_MIXED };
        let reach = f64::from(places.clone().map(|it| it.radius + widest + it.sight).fold(1e-3, f32::max));
        // The table is square, so that the three cells of a row are three buckets in a row, and no two of the nine
        // share one.
        let side = ((places.len() as f64).sqrt().ceil() as usize).next_power_of_two().max(4);
        let cell = |place: DVec2| (place / reach + 2_f64.powi(30)).as_i64vec2().as_ivec2();
        let bucket = |cell: IVec2| (cell.y as usize & (side - 1)) * side + (cell.x as usize & (side - 1));
        self.starts.clear();
        self.starts.resize(side * side + 2, 0);
        places.clone().for_each(|place| self.starts[bucket(cell(place.at.xz())) + 2] += 1);
        (1..self.starts.len()).for_each(|index| self.starts[index] += self.starts[index - 1]);
        self.sorted.resize(places.len(), Default::default());
        for (place, agent) in places.zip(0..) {
            let next = &mut self.starts[bucket(cell(place.at.xz())) + 1];
            self.sorted[*next as usize] = (place, agent);
            *next += 1;
        }

        self.of.resize(self.sorted.len(), Near::default());
        self.seen.resize(self.sorted.len(), 0);
        for &(place, agent) in &self.sorted {
            let own = cell(place.at.xz());
            let mut count = 0;
            for row in (-1..=1).filter(|_| place.radius > 0.0) {
                let [west, middle, east] = [-1, 0, 1].map(|column| bucket(own.wrapping_add(IVec2::new(column, row))));
                // At the table's edge, one of the three is at its other side.
                let runs = match (west < middle, middle < east) {
                    (true, true) => [west..east + 1, 0..0],
                    (true, false) => [west..middle + 1, east..east + 1],
                    (false, _) => [middle..east + 1, west..west + 1],
                };
                for run in runs {
                    for (other, number) in &self.sorted[self.starts[run.start] as usize..self.starts[run.end] as usize]
                    {
                        let (distance, is_seen) = place.looks_at(other);
                        self.seen[count] = u64::from(distance.to_bits()) << 32 | u64::from(*number);
                        count += usize::from(is_seen & (*number != agent));
                    }
                }
            }
            let seen = &mut self.seen[..count];
            seen.sort_unstable();
            let near = &mut self.of[agent as usize].0;
            near.clear();
            seen.iter().take(most).for_each(|&key| near.push((f32::from_bits((key >> 32) as u32), key as u32)));
        }
    }
}
