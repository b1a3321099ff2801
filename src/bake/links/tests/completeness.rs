//! No link is missing: against a slow search of the ledges, and from one agent to an abler one.

use fastrand::Rng;
use glam::{DVec2, DVec3, Vec3Swizzles};

use super::joins;
use crate::testing::levels::{Faces, Pose, cuboid, moved, ramp, scene_of, sheet};
use crate::testing::scenes::{between, seeds};
use crate::{Agent, NavMesh, Scene};

/// The slow search stays this far within every limit.
const SPARE: f64 = 0.06;
const STEP: f64 = 0.04;

/// A block that rises from far below.
#[derive(Clone, Copy, Debug)]
struct Pillar {
    center: DVec2,
    half: DVec2,
    degrees: f64,
    top: f64,
}

impl Pillar {
    fn faces(self) -> Faces {
        let block = cuboid([-self.half.x, -self.half.y, self.half.x, self.half.y], [-9.0, self.top]);
        moved(block, self.degrees, [self.center.x, 0.0, self.center.y])
    }

    /// It is negative inside.
    fn distance(self, at: DVec2) -> f64 {
        let beyond = DVec2::from_angle(self.degrees.to_radians()).rotate(at - self.center).abs() - self.half;
        beyond.max(DVec2::ZERO).length() + beyond.max_element().min(0.0)
    }

    /// Points round its top that are `inset` from its sides, or outside them if that is negative.
    fn rim(self, inset: f64) -> Vec<DVec2> {
        let half = self.half - inset;
        let corners = [half, half * DVec2::new(-1.0, 1.0), -half, half * DVec2::new(1.0, -1.0), half];
        let points = corners.windows(2).flat_map(|side| march(side[0], side[1], 2.0 * STEP));
        points.map(|point| self.center + DVec2::from_angle(-self.degrees.to_radians()).rotate(point)).collect()
    }
}

fn march(from: DVec2, to: DVec2, step: f64) -> impl Iterator<Item = DVec2> + Clone {
    let count = (from.distance(to) / step).ceil().max(1.0);
    (0..=count as u32).map(move |number| from.lerp(to, f64::from(number) / count))
}

/// Half of the levels are square to the axes, where edges face each other along every length.
fn pillars(random: &mut Rng) -> Vec<Pillar> {
    let is_square = random.bool();
    let mut all = Vec::new();
    for _ in 0..6 {
        let center = DVec2::new(between(random, 0.0, 9.0), between(random, 0.0, 9.0));
        let half = DVec2::new(between(random, 0.6, 2.0), between(random, 0.6, 2.0));
        let degrees = if is_square { 0.0 } else { between(random, 0.0, 90.0) };
        all.push(Pillar { center, half, degrees, top: [0.0, 0.0, 1.0, 2.0][random.usize(..4)] });
    }
    all
}

struct SlowSearch<'a> {
    pillars: &'a [Pillar],
    agent: Agent,
}

impl SlowSearch<'_> {
    fn has_room(&self, at: DVec2, feet: f64) -> bool {
        self.pillars.iter().all(|it| it.top <= feet || it.distance(at) >= self.agent.radius + SPARE)
    }

    /// The places on a pillar that are beside an edge, or beside another pillar.
    fn places(&self, pillar: Pillar) -> Vec<DVec2> {
        let inset = self.agent.radius + SPARE + 1e-6;
        let mut places = pillar.rim(inset);
        places.extend(self.pillars.iter().filter(|other| other.top > pillar.top).flat_map(|other| other.rim(-inset)));
        places.retain(|&at| pillar.distance(at) <= -inset + 1e-9 && self.has_room(at, pillar.top));
        places
    }

    /// Whether a jump or a drop leads straight from one place to the other, whichever way that is.
    fn is_crossed(&self, from: DVec3, to: DVec3) -> bool {
        let way = march(from.xz(), to.xz(), STEP);
        let is_held = |at: &DVec2| self.pillars.iter().any(|it| it.top >= to.y && it.distance(*at) <= 0.0);
        let voids: Vec<DVec2> = way.clone().filter(|at| !is_held(at)).collect();
        let gap = voids.first().zip(voids.last()).map_or(0.0, |(first, last)| first.distance(*last) + STEP);
        let length = from.xz().distance(to.xz());
        (from.y > to.y || gap > self.agent.max_climb)
            && gap <= self.agent.max_jump - 2.0 * SPARE
            && length <= gap + 3.0 * self.agent.radius
            && length <= self.agent.max_jump + 2.0 * self.agent.radius
            && way.into_iter().all(|at| self.has_room(at, from.y))
    }

    /// Some ways from one pillar to another that is no higher.
    fn ways(&self, upper: Pillar, lower: Pillar) -> Vec<[DVec3; 2]> {
        let [starts, landings] =
            [upper, lower].map(|it| self.places(it).into_iter().map(move |at| DVec3::new(at.x, it.top, at.y)));
        let landings: Vec<DVec3> = landings.collect();
        let longest = self.agent.max_jump + 2.0 * self.agent.radius;
        let way = |start: DVec3| {
            let mut near = landings.iter().filter(|landing| landing.xz().distance(start.xz()) <= longest);
            Some([start, *near.find(|&&landing| self.is_crossed(start, landing))?])
        };
        starts.filter_map(way).collect()
    }
}

fn baked(mut scene: Scene, agent: Agent) -> NavMesh {
    scene.agent = agent;
    scene.settings.min_island_area = Some(0.0);
    scene.bake().unwrap()
}

#[test]
fn every_way_that_a_slow_search_finds_between_platforms_has_links() {
    let mut count = 0;
    for seed in seeds(40) {
        let mut random = Rng::with_seed(seed);
        let pillars = pillars(&mut random);
        let pose = Pose::random(&mut random);
        let mut scene = scene_of(&pillars.iter().map(|pillar| pose.level(pillar.faces())).collect::<Vec<_>>());
        scene.settings.tile_size = Some([0.0, 4.0][random.usize(..2)]);
        let radius = [0.15, 0.3, 0.5][random.usize(..3)];
        let agent = Agent { radius, max_drop: 2.2, max_jump: between(&mut random, 0.8, 2.0), ..scene.agent };
        let mesh = baked(scene, agent);
        let search = SlowSearch { pillars: &pillars, agent };
        for (number, &upper) in pillars.iter().enumerate() {
            let others = pillars.iter().enumerate().filter(|(other, it)| *other != number && it.top <= upper.top);
            for way in others.flat_map(|(_, &lower)| search.ways(upper, lower)) {
                let [from, to] = way.map(|end| pose.point(end.into()));
                assert!(joins(&mesh, from, to), "seed {seed}: {way:?}, radius {radius}, jump {}", agent.max_jump);
                count += 1;
            }
        }
    }
    assert!(count > 1000, "{count}");
}

#[test]
fn two_platforms_have_a_jump_from_its_very_width_however_they_are_offset() {
    for seed in seeds(60) {
        let mut random = Rng::with_seed(seed);
        let pose = Pose::random(&mut random);
        let gap = between(&mut random, 0.5, 1.5);
        let offset = between(&mut random, -1.5, 1.5);
        let level = [sheet([0.0, 0.0, 4.0, 4.0], 0.0), sheet([4.0 + gap, 4.0 + offset, 9.0, 9.0], 0.0)].concat();
        let scene = scene_of(&[pose.level(level)]);
        let width = gap.hypot(offset.max(0.0));
        for (spare, is_joined) in [(0.03, true), (-0.03, false)] {
            let mesh = baked(scene.clone(), Agent { max_jump: width + spare, ..scene.agent });
            let [from, to] = [[2.0, 0.0, 2.0], [7.5, 0.0, 7.5]].map(|at| pose.point(at));
            assert_eq!(joins(&mesh, from, to), is_joined, "seed {seed}: {gap} across and {offset} along");
        }
    }
}

/// A ledge with a kerb or a bank, over ground that slopes away from it or toward it, with a ditch or a crate at its foot.
fn cliff(random: &mut Rng) -> (Faces, f64) {
    let height = between(random, 0.8, 3.0);
    let foot = if random.bool() { 0.0 } else { between(random, 0.1, 0.9) * height };
    let shore = foot + if random.bool() { 0.0 } else { between(random, 0.1, 1.2) };
    let rise = between(random, -1.0, 1.0);
    let mut parts =
        vec![cuboid([-6.0, 0.0, 0.0, 4.0], [-3.0, height]), ramp([shore, 0.0, shore + 3.0, 4.0], [0.0, rise])];
    parts.push(sheet([shore + 3.0, 0.0, 12.0, 4.0], rise));
    parts.extend((foot > 0.0).then(|| ramp([0.0, 0.0, foot, 4.0], [height, 0.0])));
    match random.u8(..4) {
        0 => parts.push(cuboid([-0.2, 0.0, 0.0, 4.0], [height, height + between(random, 0.1, 0.3)])),
        1 => {
            parts.push(cuboid([foot, 0.0, foot + between(random, 0.1, 0.5), 4.0], [-1.0, between(random, 0.0, height)]))
        }
        _ => {}
    }
    (parts.concat(), rise)
}

#[test]
fn a_thinner_or_shorter_agent_keeps_every_drop() {
    let mut count = 0;
    for seed in seeds(120) {
        let mut random = Rng::with_seed(seed);
        let pose = Pose::random(&mut random);
        let (faces, rise) = cliff(&mut random);
        let height = faces[0].iter().map(|corner| corner.y).fold(f64::MIN, f64::max);
        let [from, to] = [[-3.0, height, 2.0], [10.0, rise, 2.0]].map(|at| pose.point(at));
        let scene = scene_of(&[pose.level(faces)]);
        let max_drop = height + between(&mut random, -0.6, 0.8);
        let max_jump = [0.0, 1.0][random.usize(..2)];
        let radius = between(&mut random, 0.3, 0.8);
        let agent = Agent { radius, max_drop, max_jump, ..scene.agent };
        if !joins(&baked(scene.clone(), agent), from, to) {
            continue;
        }
        count += 1;
        for abler in
            [Agent { radius: radius / 2.0, ..agent }, Agent { radius: 0.05, ..agent }, Agent { height: 0.9, ..agent }]
        {
            assert!(
                joins(&baked(scene.clone(), abler), from, to),
                "seed {seed}: {agent:?} has a way, and not {abler:?}"
            );
        }
    }
    assert!(count > 20, "{count}");
}
