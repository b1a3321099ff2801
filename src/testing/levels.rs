//! 3D levels to test on, and an oracle that looks at every one of their triangles.

use std::f64::consts::TAU;
use std::sync::Arc;

use fastrand::Rng;
use glam::{DAffine3, DVec2, DVec3, Vec3Swizzles};

use super::scenes;
use super::scenes::between;
use crate::geometry::Bounds;
use crate::scene::{Import, Level, Model, TriangleSoup};
use crate::{Agent, NavMesh, Scene, TriangleMesh};

pub type Faces = Vec<[DVec3; 3]>;

pub fn quad(corners: [[f64; 3]; 4]) -> Faces {
    let [a, b, c, d] = corners.map(DVec3::from);
    vec![[a, b, c], [a, c, d]]
}

/// An upward sheet that is at one height along `x0` and another along `x1`.
pub fn ramp([x0, z0, x1, z1]: [f64; 4], [y0, y1]: [f64; 2]) -> Faces {
    quad([[x0, y0, z0], [x0, y0, z1], [x1, y1, z1], [x1, y1, z0]])
}

pub fn sheet(plan: [f64; 4], height: f64) -> Faces {
    ramp(plan, [height; 2])
}

pub fn flipped(faces: Faces) -> Faces {
    faces.into_iter().map(|[a, b, c]| [a, c, b]).collect()
}

pub fn cuboid(plan @ [x0, z0, x1, z1]: [f64; 4], [bottom, top]: [f64; 2]) -> Faces {
    let ring = [[x0, z0], [x0, z1], [x1, z1], [x1, z0], [x0, z0]];
    let sides = ring.windows(2).flat_map(|pair| {
        let ([ax, az], [bx, bz]) = (pair[0], pair[1]);
        quad([[ax, bottom, az], [bx, bottom, bz], [bx, top, bz], [ax, top, az]])
    });
    sides.chain(sheet(plan, top)).chain(flipped(sheet(plan, bottom))).collect()
}

pub fn spiral(turns: f64, [inner, outer]: [f64; 2], pitch: f64) -> Faces {
    let rim = |step: f64, radius: f64| {
        [radius * (step * TAU / 32.0).cos(), step * pitch / 32.0, radius * (step * TAU / 32.0).sin()]
    };
    let steps = (0..(turns * 32.0) as u32).map(f64::from);
    steps
        .flat_map(|step| quad([rim(step, inner), rim(step + 1.0, inner), rim(step + 1.0, outer), rim(step, outer)]))
        .collect()
}

/// Boards along x that are each `depth` deep, with `gap` between them, and `rise` above the last.
pub fn flight(count: u32, depth: f64, gap: f64, rise: f64, width: f64) -> Faces {
    let board = |number: f64| {
        let (x, top) = (number * (depth + gap), (number + 1.0) * rise);
        cuboid([x, 0.0, x + depth, width], [top - 0.04, top])
    };
    (0..count).map(f64::from).flat_map(board).collect()
}

/// A closed lump about the origin, with faces at every slope.
pub fn boulder(random: &mut Rng, size: [f64; 3]) -> Faces {
    let mut corner = |ring: u32, side: u32| {
        let (tilt, turn) = (f64::from(ring) * TAU / 8.0, f64::from(side) * TAU / 7.0);
        let bulge = if ring.is_multiple_of(4) { 1.0 } else { between(random, 0.8, 1.2) };
        (DVec3::new(tilt.sin() * turn.cos(), tilt.cos(), tilt.sin() * turn.sin()) * bulge * DVec3::from(size))
            .to_array()
    };
    let rings: Vec<Vec<[f64; 3]>> = (0..=4).map(|ring| (0..7).map(|side| corner(ring, side)).collect()).collect();
    let band = |pair: &[Vec<[f64; 3]>]| -> Faces {
        (0..7)
            .flat_map(|side| quad([pair[0][side], pair[0][(side + 1) % 7], pair[1][(side + 1) % 7], pair[1][side]]))
            .collect()
    };
    rings.windows(2).flat_map(band).collect()
}

/// The same surface in more triangles, with T-junctions, in another order.
pub fn retessellated(random: &mut Rng, mut faces: Faces) -> Faces {
    for _ in 0..2 * faces.len() {
        let (face, first) = (random.usize(..faces.len()), random.usize(..3));
        let [a, b, c] = [0, 1, 2].map(|turn| faces[face][(first + turn) % 3]);
        let cut = a.lerp(b, between(random, 0.05, 0.95));
        faces[face] = [a, cut, c];
        faces.push([cut, b, c]);
    }
    random.shuffle(&mut faces);
    faces
}

/// As a file with six decimals holds them.
pub fn rounded(faces: Faces) -> Faces {
    faces.into_iter().map(|face| face.map(|corner| (corner * 1e6).round() / 1e6)).collect()
}

/// A turn and a shift, for levels and for points of them.
#[derive(Clone, Copy)]
pub struct Pose(f64, [f64; 3]);

impl Pose {
    pub fn random(random: &mut Rng) -> Self {
        let degrees = if random.u8(..5) == 0 { 0.0 } else { between(random, 0.0, 360.0) };
        Self(degrees, [(); 3].map(|()| between(random, -40.0, 40.0)))
    }

    pub fn level(self, faces: Faces) -> Faces {
        rounded(moved(faces, self.0, self.1))
    }

    pub fn point(self, at: [f64; 3]) -> [f64; 3] {
        moved(vec![[at.into(); 3]], self.0, self.1)[0][0].into()
    }
}

pub fn moved(faces: Faces, degrees: f64, offset: [f64; 3]) -> Faces {
    let transform = DAffine3::from_translation(offset.into()) * DAffine3::from_rotation_y(degrees.to_radians());
    faces.into_iter().map(|face| face.map(|corner| transform.transform_point3(corner))).collect()
}

pub fn hills(side: u32, height: impl Fn(f64, f64) -> f64) -> Faces {
    let at = |x: u32, z: u32| [f64::from(2 * x), height(f64::from(2 * x), f64::from(2 * z)), f64::from(2 * z)];
    let cells = (0..side).flat_map(|x| (0..side).map(move |z| (x, z)));
    cells.flat_map(|(x, z)| quad([at(x, z), at(x, z + 1), at(x + 1, z + 1), at(x + 1, z)])).collect()
}

pub fn scene_of(parts: &[Faces]) -> Scene {
    let mut soup = TriangleSoup::default();
    soup.vertices.extend(parts.iter().flatten().flatten());
    soup.triangles.extend((0..soup.vertices.len() as u32 / 3).map(|face| [3 * face, 3 * face + 1, 3 * face + 2]));
    let level = Arc::new(Level { models: vec![Arc::new(Model::new(soup))], ..Level::default() });
    let agent = Agent { radius: 0.3, height: 1.8, max_climb: 0.35, ..Agent::default() };
    Scene { agent, imports: vec![Import { level, path: String::new(), ..Import::default() }], ..Scene::default() }
}

/// A level with some more faces, which `mark` adds to a mesh.
pub fn marked_scene(level: Faces, marked: Faces, mark: impl Fn(TriangleMesh, Vec<[u32; 3]>) -> TriangleMesh) -> Scene {
    let mesh = TriangleMesh::new(marked.iter().flatten().map(DVec3::to_array));
    let triangles = (0..marked.len() as u32).map(|face| [3 * face, 3 * face + 1, 3 * face + 2]).collect();
    let mut scene = scene_of(&[level]);
    scene.add_triangles(mark(mesh, triangles)).unwrap();
    scene
}

/// Ground, with decks, ramps, stairs, planks, boulders, panes, crates, beams and spirals thrown onto it. Half of the
/// levels are on a grid, where faces coincide with each other and with the tiles.
pub fn jumble(random: &mut Rng) -> (Scene, Faces) {
    let is_on_grid = random.bool();
    let swell = if random.bool() { 0.0 } else { between(random, 0.2, 1.6) };
    let mut parts = vec![hills(8, |x, z| swell * (x / 2.3).sin() * (z / 3.1).cos())];
    for _ in 0..random.usize(2..12) {
        let mut length = |low: f64, high: f64| {
            let value = between(random, low, high);
            if is_on_grid { (value * 2.0).ceil() / 2.0 } else { value }
        };
        let plan = [0.0, 0.0, length(0.3, 7.0), length(0.3, 5.0)];
        let height = length(0.1, 4.0);
        let place = [length(1.0, 14.0), 0.0, length(1.0, 14.0)];
        let stair = |step: f64| cuboid([0.4 * step, 0.0, 0.4 * (step + 1.0), plan[3]], [0.0, 0.25 * (step + 1.0)]);
        let part = match random.u8(..12) {
            0 => [ramp([-1.4 * height, 0.0, 0.0, plan[3]], [0.0, height]), sheet(plan, height)].concat(),
            1 => (0..8).map(f64::from).flat_map(stair).collect(),
            2 => cuboid(plan, [height, height + 0.3]),
            3 => spiral(between(random, 0.7, 2.4), [1.0, 3.0], 2.5),
            4 => ramp(plan, [0.0, height]),
            5 => flight(8, between(random, 0.17, 0.3), between(random, 0.01, 0.1), between(random, 0.1, 0.3), plan[3]),
            6 => {
                let planks = flight(10, between(random, 0.1, 0.4), between(random, 0.01, 0.1), 0.0, plan[3]);
                moved(planks, 0.0, [0.0, height / 3.0, 0.0])
            }
            7 => boulder(random, [plan[2] / 3.0, height / 2.0, plan[3] / 3.0]),
            8 => quad([[0.0, -2.0, 0.0], [plan[2], -2.0, 0.0], [plan[2], height, 0.0], [0.0, height, 0.0]]),
            _ => cuboid(plan, [-2.0 * swell, height]),
        };
        let degrees = if is_on_grid { 90.0 * f64::from(random.u8(..4)) } else { between(random, 0.0, 360.0) };
        parts.push(moved(part, degrees, place));
    }
    let mut scene = scene_of(&parts);
    scene.agent.radius = [0.0, 0.05, 0.2, 0.3, 0.5, 0.8][random.usize(..6)];
    scene.settings.cell_size = [None, Some(0.25), Some(0.3), Some(0.17)][random.usize(..4)];
    scene.settings.tile_size = Some([0.0, 2.0, 3.3, 8.0][random.usize(..4)]);
    (scene, parts.concat())
}

/// The height and the rise of the normal of every face over or under a place.
pub fn column(faces: &Faces, at: DVec2) -> Vec<(f64, f64)> {
    let crossing = |&[a, b, c]: &[DVec3; 3]| {
        let shares = [[b, c], [c, a], [a, b]].map(|[p, q]| (q - p).xz().perp_dot(at - p.xz()));
        let whole: f64 = shares.iter().sum();
        let is_inside = whole.abs() > 1e-9 && shares.iter().all(|share| share / whole >= -1e-9);
        is_inside.then(|| {
            ((a.y * shares[0] + b.y * shares[1] + c.y * shares[2]) / whole, (b - a).cross(c - a).normalize().y)
        })
    };
    faces.iter().filter_map(crossing).collect()
}

/// In plan, to the nearest part of any face that is between two heights.
pub fn clearance(faces: &Faces, at: DVec2, [low, high]: [f64; 2]) -> f64 {
    let cut = |ring: Vec<DVec3>, depth: &dyn Fn(DVec3) -> f64| -> Vec<DVec3> {
        let edges = (0..ring.len()).map(|index| (ring[index], ring[(index + 1) % ring.len()]));
        let kept = edges.flat_map(|(a, b)| {
            let crossing = (depth(a) * depth(b) < 0.0).then(|| a.lerp(b, depth(a) / (depth(a) - depth(b))));
            [(depth(a) >= 0.0).then_some(a), crossing]
        });
        kept.flatten().collect()
    };
    let distance = |face: &[DVec3; 3]| {
        let ring = cut(cut(face.to_vec(), &|point| point.y - low), &|point| high - point.y);
        let edges = (0..ring.len()).map(|index| [ring[index].xz(), ring[(index + 1) % ring.len()].xz()]);
        let share = |a: DVec2, b: DVec2| ((at - a).dot(b - a) / a.distance_squared(b).max(1e-18)).clamp(0.0, 1.0);
        edges.map(|[a, b]| at.distance(a.lerp(b, share(a, b)))).fold(f64::MAX, f64::min)
    };
    let is_covered = column(faces, at).iter().any(|(height, _)| (low..high).contains(height));
    if is_covered { 0.0 } else { faces.iter().map(distance).fold(f64::MAX, f64::min) }
}

/// Whether the mesh is at the very place in plan, and within `reach` of its height.
pub fn is_over(mesh: &NavMesh, at: [f64; 3], reach: f64) -> bool {
    let at = DVec3::from(at);
    let mut spots = mesh.polys_near(Bounds::at(at.xz())).map(|poly| mesh.closest_in(poly, at.xz()));
    spots.any(|spot| spot.at.distance(at.xz()) < 1e-6 && (spot.height - at.y).abs() <= reach)
}

/// Flat clutter, a jumble of solids or hills, in several tiles.
pub fn any_mesh(seed: u64) -> NavMesh {
    any_scene(seed).bake().unwrap()
}

pub fn any_scene(seed: u64) -> Scene {
    let mut random = Rng::with_seed(seed);
    let mut scene = match seed % 3 {
        0 => scenes::clutter(&mut random),
        1 => jumble(&mut random).0,
        _ => scene_of(&[hills(24, |x, z| (0.4 * x + seed as f64).sin() + (0.5 * z).cos())]),
    };
    scene.settings.tile_size = Some(5.0 + 6.0 * random.f64());
    scene
}
