//! Each agent's nearest neighbours, from a hashed grid that is made anew for every step.

use glam::{DVec2, DVec3, IVec2, Vec3Swizzles};

/// The most neighbours that are kept, which is more than can touch one agent.
const MOST: usize = 8;

#[derive(Clone, Copy, Debug, Default)]
pub struct Near {
    count: usize,
    /// Nearest first, with their squared distances.
    agents: [(f32, u32); MOST],
}

impl Near {
    pub fn iter(&self) -> impl Iterator<Item = usize> {
        self.agents[..self.count].iter().map(|agent| agent.1 as usize)
    }

    /// The same neighbours, looked up in the list of all agents.
    pub fn among<'a, T>(&self, all: &'a [T]) -> impl Iterator<Item = &'a T> {
        self.iter().map(move |other| &all[other])
    }

    /// The distance to the nearest.
    pub fn nearest(&self) -> Option<f64> {
        (self.count > 0).then(|| f64::from(self.agents[0].0).sqrt())
    }

    #[inline]
    fn offer(&mut self, agent: (f32, u32)) {
        if self.count == MOST && agent.0 >= self.agents[MOST - 1].0 {
            return;
        }
        self.count = (self.count + 1).min(MOST);
        let mut place = self.count - 1;
        while place > 0 && self.agents[place - 1].0 > agent.0 {
            self.agents[place] = self.agents[place - 1];
            place -= 1;
        }
        self.agents[place] = agent;
    }
}

#[derive(Debug, Default)]
pub struct Neighbors {
    pub of: Vec<Near>,
    starts: Vec<u32>,
    /// Each agent's position and number, sorted by bucket.
    sorted: Vec<(DVec3, u32)>,
}

impl Neighbors {
    /// Agents are neighbours within `reach` in plan and `rise` in height.
    pub fn find(&mut self, places: impl ExactSizeIterator<Item = DVec3> + Clone, reach: f64, rise: f64) {
        // The table is square, so that the three cells of a row are three buckets in a row, and no two of the nine
        // share one.
        let side = ((places.len() as f64).sqrt().ceil() as usize).next_power_of_two().max(4);
        let cell = |place: DVec2| (place / reach + 2_f64.powi(30)).as_i64vec2().as_ivec2();
        let bucket = |cell: IVec2| (cell.y as usize & (side - 1)) * side + (cell.x as usize & (side - 1));
        self.starts.clear();
        self.starts.resize(side * side + 2, 0);
        places.clone().for_each(|place| self.starts[bucket(cell(place.xz())) + 2] += 1);
        (1..self.starts.len()).for_each(|index| self.starts[index] += self.starts[index - 1]);
        self.sorted.resize(places.len(), Default::default());
        for (place, agent) in places.zip(0..) {
            let next = &mut self.starts[bucket(cell(place.xz())) + 1];
            self.sorted[*next as usize] = (place, agent);
            *next += 1;
        }

        self.of.resize(self.sorted.len(), Near::default());
        for &(place, agent) in &self.sorted {
            let (mut near, own) = (Near::default(), cell(place.xz()));
            for step in [(0, 0), (-1, 0), (1, 0), (0, -1), (0, 1), (-1, -1), (1, -1), (-1, 1), (1, 1)] {
                let bucket = bucket(own.wrapping_add(step.into()));
                for &(other, number) in &self.sorted[self.starts[bucket] as usize..self.starts[bucket + 1] as usize] {
                    let distance = place.xz().distance_squared(other.xz());
                    if distance < reach * reach && number != agent && (other.y - place.y).abs() < rise {
                        near.offer((distance as f32, number));
                    }
                }
            }
            self.of[agent as usize] = near;
        }
    }
}
