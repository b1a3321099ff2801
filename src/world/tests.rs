//! Edits, against fresh bakes.

use fastrand::Rng;

use crate::testing::scenes::{self, exported, room};
use crate::{Piece, Point, Shape, World};

#[test]
fn any_sequence_of_edits_gives_the_mesh_of_a_fresh_bake() {
    for seed in 0..40 {
        let mut random = Rng::with_seed(seed);
        let mut scene = scenes::clutter(&mut random);
        let mut world = World::new(&scene).unwrap();
        for step in 0..25 {
            scenes::edit(&mut scene, &mut random);
            world.update(&scene).unwrap();
            if random.bool() {
                assert!(exported(&world.mesh()) == exported(&scene.bake().unwrap()), "seed {seed}, step {step}");
            }
        }
    }
}

#[test]
fn an_edit_replaces_only_the_tiles_that_it_touches_and_their_ids_go_stale() {
    let mut scene = room(100.0, 100.0, 0.5);
    scene.settings.tile_size = Some(10.0);
    let mut world = World::new(&scene).unwrap();
    let before = world.mesh();
    scene.add(Piece::obstacle(Shape::circle([20.0, 15.0], 1.0)));
    world.update(&scene).unwrap();
    let after = world.mesh();
    assert_eq!(before.polygons().filter(|&id| after.index_of(id).is_none()).count(), 2);
    let stale = before.nearest(Point::plan(15.0, 15.0), 0.0).unwrap();
    assert!(after.vertices(stale.polygon).is_none() && before.raycast(stale, Point::plan(25.0, 15.0)).is_none());
    assert!((after.raycast(stale, Point::plan(25.0, 15.0)).unwrap().distance - 3.5).abs() < 0.01);
}

#[test]
fn a_refused_edit_leaves_the_world_as_it_was() {
    let mut scene = room(10.0, 10.0, 0.0);
    scene.settings.tile_size = Some(1.0);
    let mut world = World::new(&scene).unwrap();
    for (radius, cause) in [
        (f64::NAN, "floor[1].circle.radius: must be a finite number"),
        (1e6, "bake.tile_size: tiles of size 1 would number"),
    ] {
        let mut broken = scene.clone();
        broken.add(Piece::floor(Shape::circle([0.0, 0.0], radius)));
        assert!(world.update(&broken).unwrap_err().to_string().starts_with(cause));
        assert_eq!(world.mesh().area(), 100.0);
    }
}

#[test]
fn forgetting_a_tile_by_its_corners_leaves_its_neighbours() {
    let mut scene = scenes::room(24.0, 24.0, 0.0);
    scene.settings.tile_size = Some(8.0);
    let mut world = World::new(&scene).unwrap();
    world.mesh();
    world.forget_within([[8.0; 2], [16.0; 2]]);
    assert_eq!(world.mesh_within([[0.0; 2], [8.0; 2]]).unwrap().area(), 24.0 * 24.0 - 64.0);
}

#[test]
fn a_preview_has_the_new_radius_near_its_places_first_and_the_bake_after_it_is_whole() {
    let mut scene = crate::testing::scenes::room(400.0, 400.0, 0.5);
    scene.settings.tile_size = Some(4.0);
    let mut world = World::new(&scene).unwrap();
    assert!(world.preview(&[], std::time::Duration::ZERO).is_none(), "there is nothing yet to show round it");
    world.mesh();
    scene.agent.radius = 1.5;
    world.update(&scene).unwrap();
    let (near, far) = (glam::DVec2::new(399.0, 201.0), glam::DVec2::new(1.0, 201.0));
    let preview = world.preview(&[near], std::time::Duration::ZERO).unwrap();
    assert_eq!([near, far].map(|at| crate::testing::scenes::on_mesh(preview.mesh(), at)), [false, true]);
    assert_eq!(world.mesh().area(), 397.0 * 397.0);
}
