//! An obstacle that is cut from the outlines gives the ground that it would as a part of the level.

use fastrand::Rng;
use glam::{DVec2, DVec3};

use crate::mesh::random_spot;
use crate::testing::levels::{Faces, cuboid, flipped, hills, is_over, jumble, scene_of, sheet};
use crate::testing::scenes::{between, block, seeds};
use crate::{NavMesh, Piece, Scene, Status, World};

/// Enough triangles to make a level a detailed one, well below the rest of it and facing down.
fn far_hills() -> Faces {
    flipped(hills(46, |_, _| -50.0))
}

fn obstacle([x0, z0, x1, z1]: [f64; 4], [underside, top]: [f64; 2]) -> Piece {
    let mut piece = Piece::obstacle(block(x0, z0, x1, z1));
    piece.elevation = underside;
    piece.height = Some(top - underside);
    piece
}

fn grounds_made(world: &World) -> usize {
    world.heightfield().unwrap().cache().unwrap().made()
}

/// How many of a mesh's places that are well inside it the other lacks.
fn missing(mesh: &NavMesh, other: &NavMesh, random: &mut Rng) -> usize {
    let spots = (0..1_500).filter_map(|_| random_spot(mesh, random));
    let places = spots.map(|spot| DVec3::new(spot.at.x, spot.height, spot.at.y));
    let is_inside = |at: &DVec3| {
        let around = [DVec3::X, DVec3::Z, DVec3::NEG_X, DVec3::NEG_Z].map(|way| *at + 0.15 * way);
        around.iter().all(|near| is_over(mesh, near.to_array(), 0.4))
    };
    places.filter(is_inside).filter(|at| !is_over(other, at.to_array(), 0.4)).count()
}

#[test]
fn drawn_crates_leave_the_ground_that_modelled_ones_do() {
    for seed in seeds(12) {
        let mut random = Rng::with_seed(seed);
        let (settings, faces) = jumble(&mut random);
        let mut parts = vec![faces, far_hills()];
        let mut drawn = scene_of(&parts);
        for _ in 0..8 {
            let corner = DVec2::new(between(&mut random, 3.0, 11.0), between(&mut random, 3.0, 11.0));
            let size = DVec2::new(between(&mut random, 0.2, 2.5), between(&mut random, 0.2, 2.5));
            let plan = [corner.x, corner.y, corner.x + size.x, corner.y + size.y];
            let underside = if random.u8(..4) == 0 { between(&mut random, 0.0, 3.0) } else { -2.0 };
            let heights = [underside, underside.max(0.0) + between(&mut random, 0.1, 2.5)];
            drawn.add(obstacle(plan, heights));
            parts.push(cuboid(plan, heights));
        }
        let [drawn, modelled] = [drawn, scene_of(&parts)].map(|mut scene| {
            scene.agent.radius = settings.agent.radius;
            scene.settings.tile_size = Some(if seed % 3 == 0 { 8.0 } else { 0.0 });
            scene.settings.cell_size = Some(0.004);
            scene.settings.min_island_area = Some(0.0);
            scene.bake().unwrap()
        });
        assert_eq!(drawn.verify(), [], "seed {seed}");
        assert_eq!(missing(&drawn, &modelled, &mut random), 0, "seed {seed}");
        assert_eq!(missing(&modelled, &drawn, &mut random), 0, "seed {seed}");
        assert!((drawn.area() / modelled.area() - 1.0).abs() < 0.005, "seed {seed}");
    }
}

fn yard() -> Scene {
    scene_of(&[sheet([0.0, 0.0, 12.0, 12.0], 0.0), cuboid([8.0, 8.0, 12.0, 12.0], [0.0, 1.0]), far_hills()])
}

#[test]
fn a_moved_crate_keeps_the_ground_and_gives_the_mesh_of_a_fresh_bake() {
    let mut scene = yard();
    let id = scene.add(obstacle([2.0, 2.0, 4.0, 4.0], [0.0, 1.0]));
    let mut world = World::new(&scene).unwrap();
    world.mesh();
    let made = grounds_made(&world);
    for x in [2.5, 3.0, 7.0] {
        scene.replace(id, obstacle([x, 2.0, x + 2.0, 4.0], [0.0, 1.0]));
        world.update(&scene).unwrap();
        let mesh = world.mesh();
        assert!(is_over(&mesh, [x + 1.0, 1.0, 3.0], 0.01) && !is_over(&mesh, [x - 0.25, 0.0, 3.0], 0.5));
        assert!(mesh.to_bytes() == scene.bake().unwrap().to_bytes());
    }
    assert_eq!(grounds_made(&world), made);
}

#[test]
fn a_crate_is_walked_onto_from_a_deck_or_from_another_crate() {
    let mut scene = yard();
    scene.add(obstacle([6.0, 9.0, 8.0, 11.0], [0.0, 1.1]));
    scene.add(obstacle([4.0, 9.0, 6.0, 11.0], [0.0, 0.9]));
    let path = scene.bake().unwrap().find_path([10.0, 1.0, 10.0], [5.0, 0.9, 10.0]);
    assert_eq!(path.status, Status::Complete);
    assert!(path.length < 5.1);
}

#[test]
fn the_corner_of_a_crate_leaves_a_gap_its_width() {
    for (width, status) in [(0.605, Status::Complete), (0.595, Status::Partial)] {
        let step = width / 2_f64.sqrt();
        let walls = [cuboid([-1.0, -1.0, 5.0, 5.0], [0.0, 3.0]), cuboid([6.0, 6.0, 13.0, 13.0], [0.0, 3.0])];
        let mut scene = scene_of(&[sheet([0.0, 0.0, 12.0, 12.0], 0.0), walls.concat(), far_hills()]);
        scene.add(obstacle([5.0 + step, 5.0 + step, 7.0, 7.0], [0.0, 1.0]));
        assert_eq!(scene.bake().unwrap().find_path([9.0, 0.0, 2.0], [2.0, 0.0, 9.0]).status, status);
    }
}
