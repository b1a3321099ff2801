//! What makes terrain: a program's own generator, or the recipe of a built-in one.

use super::Chunk;

/// Makes endless terrain. See [`Scene::set_terrain`](crate::Scene::set_terrain).
///
/// ```
/// use navscope::{Chunk, Generator, Piece, Scene, Shape, World};
///
/// struct Orchard;
///
/// impl Generator for Orchard {
///     fn generate(&self, chunk: &mut Chunk) {
///         let [[x, z], _] = chunk.corners();
///         chunk.add_ground(1, None, |_, _| 0.0);
///         chunk.add(Piece::obstacle(Shape::circle([x + 16.0, z + 16.0], 1.0)));
///     }
/// }
///
/// let mut scene = Scene::default();
/// scene.set_terrain(Orchard);
/// let mesh = World::new(&scene)?.mesh_within([[0.0, 0.0], [32.0, 32.0]])?;
/// assert!(mesh.nearest([8.0, 0.0, 8.0], 0.1).is_some() && mesh.nearest([16.0, 0.0, 16.0], 0.1).is_none());
/// # Ok::<(), navscope::BakeError>(())
/// ```
pub trait Generator: Send + Sync + 'static {
    /// Fills one chunk. It must always fill the same chunk in the same way, since chunks are forgotten and made again,
    /// on any thread and in any order.
    fn generate(&self, chunk: &mut Chunk);

    /// The side of a chunk, from 1 to 10,000.
    fn chunk_size(&self) -> f64 {
        32.0
    }

    /// Whether it only ever adds floors and obstacles, so that the planar method can bake it.
    fn is_flat(&self) -> bool {
        false
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum TerrainKind {
    #[default]
    Hills,
    Dungeon,
}

/// The settings of one of the built-in generators.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Recipe {
    pub kind: TerrainKind,
    pub seed: i64,
    /// These four are factors on the usual amount, and are for hills.
    pub relief: f64,
    pub water: f64,
    pub trees: f64,
    pub rocks: f64,
}

impl Recipe {
    /// The largest agent radius on terrain. A tile's bake generates every chunk that its margin reaches.
    pub const MOST_RADIUS: f64 = 32.0;
}

impl Default for Recipe {
    fn default() -> Self {
        Self { kind: TerrainKind::Hills, seed: 0, relief: 1.0, water: 1.0, trees: 1.0, rocks: 1.0 }
    }
}

/// Random numbers that depend on nothing but a seed and a place.
pub fn random_at(seed: i64, place: [i32; 2], purpose: u8) -> fastrand::Rng {
    // Each step is a full mix, which is the same on every platform.
    [place[0] as u64, place[1] as u64, purpose.into()]
        .into_iter()
        .fold(fastrand::Rng::with_seed(seed as u64), |mut random, part| fastrand::Rng::with_seed(random.u64(..) ^ part))
}
