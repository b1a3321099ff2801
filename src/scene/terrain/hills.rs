//! Hills with cliffs, lakes, rocks and trees.

use std::f64::consts::TAU;

use fastnoise_lite::{FastNoiseLite, FractalType};
use glam::{DVec2, DVec3};

use super::{Chunk, Generator, Recipe, random_at};
use crate::geometry::space::raised;

const STEPS: usize = 16;
const CLIFF_HEIGHT: f64 = 4.5;
/// A chunk has this many plots along each side, and each plot may hold a tree or a rock.
const PLOTS: usize = 8;

pub struct Hills {
    recipe: Recipe,
    land: FastNoiseLite,
    plateaus: FastNoiseLite,
    ramps: FastNoiseLite,
    woods: FastNoiseLite,
}

fn smooth_step(from: f64, to: f64, value: f64) -> f64 {
    let share = ((value - from) / (to - from)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

fn sample(noise: &FastNoiseLite, at: DVec2) -> f64 {
    noise.get_noise_2d(at.x, at.y).into()
}

impl Hills {
    pub fn new(recipe: Recipe) -> Self {
        let noise = |purpose: u8, wavelength: f32, octaves: i32| {
            let mut noise = FastNoiseLite::with_seed(random_at(recipe.seed, [0, 0], purpose).i32(0..1 << 30));
            noise.set_frequency(Some(1.0 / wavelength));
            noise.set_fractal_type(Some(FractalType::FBm));
            noise.set_fractal_octaves(Some(octaves));
            noise.set_fractal_gain(Some(0.4));
            noise
        };
        Self {
            recipe,
            land: noise(1, 190.0, 4),
            plateaus: noise(2, 170.0, 2),
            ramps: noise(3, 70.0, 1),
            woods: noise(4, 110.0, 2),
        }
    }

    fn water(&self) -> f64 {
        self.recipe.relief * (4.0 * self.recipe.water - 8.0)
    }

    fn height(&self, at: DVec2) -> f64 {
        // A plateau's rim is sheer in some places and a ramp in others, so that most of them can be climbed.
        let rim = 0.008 + 0.22 * smooth_step(0.0, 0.55, sample(&self.ramps, at));
        let plateau = smooth_step(0.38 - rim, 0.38 + rim, sample(&self.plateaus, at));
        let height = 8.0 * sample(&self.land, at) + CLIFF_HEIGHT * plateau;
        // Agents begin at the origin, so it is kept out of the water.
        let dry = 1.0 - smooth_step(20.0, 70.0, at.length());
        self.recipe.relief * (height + dry * (-1.0 - height).max(0.0))
    }
}

impl Generator for Hills {
    fn generate(&self, chunk: &mut Chunk) {
        chunk.add_ground(STEPS, Some(self.water()), |x, z| self.height(DVec2::new(x, z)));
        let ([min, max], mut random) =
            (chunk.corners().map(DVec2::from), random_at(self.recipe.seed, chunk.index(), 0));
        for plot in 0..PLOTS * PLOTS {
            let [across, along, luck, size, turn] = [(); 5].map(|()| random.f64());
            let (column, row) = ((plot % PLOTS) as f64, (plot / PLOTS) as f64);
            let in_plots = DVec2::new(column + 0.15 + 0.7 * across, row + 0.15 + 0.7 * along);
            let at = min + (max - min) * in_plots / PLOTS as f64;
            let foot = raised(at, self.height(at));
            let is_level =
                [DVec2::X, DVec2::Y].iter().all(|&step| (self.height(at + step) - self.height(at - step)).abs() < 1.0);
            let tree_odds = self.recipe.trees * (0.015 + 0.45 * smooth_step(0.1, 0.6, sample(&self.woods, at)));
            if foot.y < self.water() + 0.3 || !is_level {
                continue;
            } else if luck < tree_odds {
                let (crown, tall) = (1.1 + 0.6 * size, 6.0 + 2.5 * size);
                chunk.add_triangles("trunk", lathe(foot, turn, &[(0.3, -1.0), (0.26, 3.0)]));
                chunk.add_triangles("tree", lathe(foot, turn, &[(crown, 2.9), (0.0, tall)]));
            } else if 1.0 - luck < 0.03 * self.recipe.rocks {
                let radius = 0.7 + 1.3 * size * size;
                let rings = [(radius, -1.0), (0.85 * radius, 0.4 + 0.6 * radius), (0.3 * radius, 0.6 + radius)];
                chunk.add_triangles("rock", lathe(foot, turn, &rings));
            }
        }
    }
}

/// A closed solid with six sides, through rings that are each a radius and a height.
fn lathe(foot: DVec3, turn: f64, rings: &[(f64, f64)]) -> Vec<[[f64; 3]; 3]> {
    let capped: Vec<(f64, f64)> =
        [(0.0, rings[0].1)].into_iter().chain(rings.iter().copied()).chain([(0.0, rings[rings.len() - 1].1)]).collect();
    let point = |(radius, height): (f64, f64), side: u8| {
        (foot + raised(DVec2::from_angle((turn + f64::from(side % 6)) * TAU / 6.0) * radius, height)).to_array()
    };
    let mut faces = Vec::new();
    for (pair, side) in capped.windows(2).flat_map(|pair| (0..6).map(move |side| (pair, side))) {
        let [low, high] = [pair[0], pair[1]];
        faces.extend((low.0 > 0.0).then(|| [point(low, side), point(high, side), point(low, side + 1)]));
        faces.extend((high.0 > 0.0).then(|| [point(high, side), point(high, side + 1), point(low, side + 1)]));
    }
    faces
}
