//! One square of terrain, while a generator fills it and after.

use std::sync::Arc;

use glam::{DVec3, Vec3Swizzles};

use crate::geometry::space::{Triangle, raised};
use crate::geometry::{Bounds, TileCoord, cycle};
use crate::scene::{FaceLabel, MAX_COORDINATE, Model, Piece, Role, TriangleSoup};

/// One square of terrain, as a [`Generator`](crate::Generator) fills it.
///
/// What is added may reach a quarter of the chunk's side beyond it. Anything that reaches farther, or has a number
/// that is not finite, is left out.
#[derive(Debug)]
pub struct Chunk {
    coord: TileCoord,
    bounds: Bounds,
    soup: TriangleSoup,
    pieces: Vec<Arc<Piece>>,
    water: Vec<Triangle>,
}

/// A finished chunk.
#[derive(Debug)]
pub struct ChunkGeometry {
    pub coord: TileCoord,
    pub model: Option<Arc<Model>>,
    pub pieces: Vec<Arc<Piece>>,
    /// The water's surface. It is only drawn, and there is no ground under it.
    pub water: Vec<Triangle>,
}

impl Chunk {
    pub(super) const OVERHANG: f64 = 0.25;

    pub(super) fn new(coord: TileCoord, bounds: Bounds) -> Self {
        Self { coord, bounds, soup: TriangleSoup::default(), pieces: Vec::new(), water: Vec::new() }
    }

    pub(super) fn finish(self) -> ChunkGeometry {
        let model = (!self.soup.triangles.is_empty()).then(|| Arc::new(Model::new(self.soup)));
        ChunkGeometry { coord: self.coord, model, pieces: self.pieces, water: self.water }
    }

    /// Which chunk it is, along x and z. Chunk `[0, 0]` begins at the origin.
    pub fn index(&self) -> [i32; 2] {
        [self.coord.column, self.coord.row]
    }

    /// Its least and its greatest corner, as `[x, z]`.
    pub fn corners(&self) -> [[f64; 2]; 2] {
        [self.bounds.min.into(), self.bounds.max.into()]
    }

    /// Covers it with a grid of `steps` squares a side, from 1 to 256, at the heights that `height(x, z)` gives. There
    /// is no ground below `water`.
    pub fn add_ground(&mut self, steps: usize, water: Option<f64>, height: impl Fn(f64, f64) -> f64) {
        let (steps, Bounds { min, max }) = (steps.clamp(1, 256), self.bounds);
        let place = |x: usize, z: usize| min + (max - min) * glam::DVec2::new(x as f64, z as f64) / steps as f64;
        let places = (0..=steps).flat_map(|z| (0..=steps).map(move |x| place(x, z)));
        let grid: Vec<DVec3> = places.map(|at| raised(at, height(at.x, at.y))).collect();
        self.soup.begin(FaceLabel::default());
        for (x, z) in (0..steps).flat_map(|z| (0..steps).map(move |x| (x, z))) {
            let [a, b, c, d] = [0, steps + 1, steps + 2, 1].map(|corner| grid[z * (steps + 1) + x + corner]);
            // Splitting along the diagonal that rises less follows a cliff's edge, where the other would notch it.
            let halves =
                if (a.y - c.y).abs() <= (b.y - d.y).abs() { [[a, b, c], [a, c, d]] } else { [[a, b, d], [b, c, d]] };
            halves.into_iter().for_each(|triangle| self.add_shore(triangle, water.unwrap_or(f64::MIN)));
        }
    }

    /// Adds the part of a triangle that is above `water` as ground, and the rest as water.
    fn add_shore(&mut self, triangle: Triangle, water: f64) {
        if triangle.iter().all(|corner| corner.y >= water) {
            return self.add_face(triangle);
        }
        let (mut dry, mut wet) = (Vec::new(), Vec::new());
        for [a, b] in cycle(&triangle) {
            if a.y >= water {
                dry.push(a)
            } else {
                wet.push(a.with_y(water))
            }
            if (a.y >= water) != (b.y >= water) {
                let shore = a.lerp(b, (water - a.y) / (b.y - a.y));
                [&mut dry, &mut wet].into_iter().for_each(|ring| ring.push(shore));
            }
        }
        dry.windows(2).skip(1).for_each(|pair| self.add_face([dry[0], pair[0], pair[1]]));
        let fan = wet.windows(2).skip(1).map(|pair| [wet[0], pair[0], pair[1]]);
        self.water.extend(fan.filter(|face| face.iter().all(|corner| corner.is_finite())));
    }

    /// Adds a thing of any shape. A triangle's front is where its corners run counter-clockwise. Explanations use the
    /// name.
    pub fn add_triangles(&mut self, name: &str, triangles: impl IntoIterator<Item = [[f64; 3]; 3]>) {
        self.soup.begin(FaceLabel { name: Some(name.into()), ..FaceLabel::default() });
        triangles.into_iter().for_each(|triangle| self.add_face(triangle.map(DVec3::from)));
    }

    fn add_face(&mut self, triangle: Triangle) {
        if triangle.iter().all(|corner| self.reach().contains(corner.xz()) && corner.y.abs() <= MAX_COORDINATE) {
            self.soup.add(triangle);
        }
    }

    /// Adds a floor or an obstacle. An area is left out, since a mesh's kinds are settled by its scene.
    pub fn add(&mut self, piece: Piece) {
        if piece.role != Role::Area && piece.validate().is_ok() && self.reach().encloses(piece.shape.bounds()) {
            self.pieces.push(Arc::new(piece));
        }
    }

    fn reach(&self) -> Bounds {
        self.bounds.grown(Self::OVERHANG * self.bounds.size().x)
    }
}
