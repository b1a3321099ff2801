//! Seeded starts and goals.

use std::f64::consts::TAU;

use glam::{DVec2, DVec3, I64Vec2, Vec3Swizzles};
use rustc_hash::FxHashMap;

use crate::geometry::space::Triangle;
use crate::geometry::{Bounds, Point, signed_area};
use crate::mesh::NavMesh;
use crate::scene::{BakeError, Scene, Terrain};
use crate::world::{Progress, World};

/// The least distance between two starts, in radii.
const SPACING: f64 = 2.2;
/// On endless terrain, how far off a goal is, and how far it may move to reach the mesh.
const GOAL_DISTANCES: [f64; 2] = [55.0, 145.0];
const GOAL_SNAP: f64 = 4.0;
/// How many chunks from its centre a survey of endless terrain looks for room.
const FARTHEST_SURVEY: f64 = 16.0;

/// The largest island of a mesh, or of the terrain round a place, to draw points from.
pub struct Places {
    /// Each triangle, with the running total of area up to and including it.
    triangles: Vec<(f64, Triangle)>,
    has_heights: bool,
    radius: f64,
    /// The terrain, if it is endless, with the agent's steepest slope.
    terrain: Option<(Terrain, f64)>,
}

impl Places {
    pub fn on(mesh: &NavMesh, radius: f64) -> Self {
        Self::within(mesh, radius, |_| true)
    }

    fn within(mesh: &NavMesh, radius: f64, wanted: impl Fn(DVec2) -> bool) -> Self {
        let areas = &mesh.islands.areas;
        let largest = (0..areas.len()).max_by(|&a, &b| areas[a].total_cmp(&areas[b]));
        let surface =
            mesh.polys().filter(|&poly| Some(mesh.island_of(poly)) == largest).flat_map(|poly| mesh.surface(poly));
        let summed =
            surface.filter(|triangle| wanted(triangle.iter().sum::<DVec3>().xz() / 3.0)).scan(0.0, |sum, triangle| {
                *sum += signed_area(&triangle.map(DVec3::xz));
                Some((*sum, triangle))
            });
        Self { triangles: summed.collect(), has_heights: mesh.relief.is_some(), radius, terrain: None }
    }

    /// Bakes a mesh of its own to draw from: all of a level, or on endless terrain room for `count` agents round
    /// `center`.
    pub fn survey(scene: &Scene, center: DVec2, count: usize, progress: &Progress) -> Result<Self, BakeError> {
        let (mut world, radius) = (World::new(scene)?, scene.agent.radius);
        let Some(terrain) = scene.terrain.clone().filter(|_| scene.is_endless()) else {
            return Ok(Self::on(&world.mesh_until(progress), radius));
        };
        let room = count as f64 * (3.0 * SPACING * radius).powi(2);
        let farthest = FARTHEST_SURVEY * terrain.chunk_size();
        let mut reach = (room / 3.0).sqrt().clamp(terrain.chunk_size() * 0.6, farthest);
        for round in 1.. {
            let Bounds { min, max } = Bounds::at(center).grown(reach);
            let mesh = world.mesh_within_until([min.into(), max.into()], progress)?;
            let places = Self::within(&mesh, radius, |at| at.distance(center) <= reach);
            if places.area() > room / 2.0 || round == 4 || reach >= farthest {
                return Ok(Self { terrain: Some((terrain, scene.agent.max_slope)), ..places });
            }
            reach = (1.6 * reach).min(farthest);
        }
        unreachable!("the last round returns")
    }

    fn area(&self) -> f64 {
        self.triangles.last().map_or(0.0, |last| last.0)
    }

    fn draw(&self, random: &mut fastrand::Rng) -> Option<DVec3> {
        let share = random.f64() * self.area();
        let (_, [a, b, c]) = *self.triangles.get(self.triangles.partition_point(|entry| entry.0 < share))?;
        let (s, t) = crate::geometry::space::random_shares(random);
        Some(a + (b - a) * s + (c - a) * t)
    }

    /// Points that keep clear of each other and of those that are `taken`. There are fewer if there is no more room.
    pub fn apart(&self, count: usize, taken: impl Iterator<Item = DVec3>, random: &mut fastrand::Rng) -> Vec<Point> {
        let spacing = (SPACING * self.radius).max(1e-3);
        let cell = |at: DVec3| (at.xz() / spacing).floor().as_i64vec2();
        let mut grid: FxHashMap<I64Vec2, Vec<DVec3>> = FxHashMap::default();
        taken.for_each(|at| grid.entry(cell(at)).or_default().push(at));
        let draws = std::iter::from_fn(|| self.draw(random)).take(40 * count + 400);
        let clear = draws.filter(|&at| {
            let around = (-1..=1).flat_map(|x| (-1..=1).map(move |z| cell(at) + I64Vec2::new(x, z)));
            let is_apart =
                |other: &DVec3| other.xz().distance(at.xz()) >= spacing || (other.y - at.y).abs() > 2.0 * spacing;
            let is_clear = around.filter_map(|cell| grid.get(&cell)).flatten().all(is_apart);
            if is_clear {
                grid.entry(cell(at)).or_default().push(at);
            }
            is_clear
        });
        clear.take(count).map(|at| Point { plan: at.xz(), height: self.has_heights.then_some(at.y) }).collect()
    }

    /// A goal for an agent at each of `starts`, and how far each may move to reach the mesh.
    pub fn goals(&self, starts: &[DVec2], random: &mut fastrand::Rng) -> (Vec<Point>, Option<f64>) {
        let Some((terrain, max_slope)) = &self.terrain else {
            let goals = self.apart(starts.len(), std::iter::empty(), random);
            return (goals.iter().copied().cycle().take(starts.len()).collect(), None);
        };
        let goal = |&start: &DVec2| {
            let [least, most] = GOAL_DISTANCES;
            let mut draws = std::iter::repeat_with(|| {
                start + DVec2::from_angle(random.f64() * TAU) * (least + (most - least) * random.f64())
            });
            let on_ground = draws.by_ref().take(30).find(|&at| terrain.has_ground_at(at, *max_slope));
            Point::above(on_ground.or_else(|| draws.next()).unwrap_or(start))
        };
        (starts.iter().map(goal).collect(), Some(GOAL_SNAP + 2.0 * self.radius))
    }
}
