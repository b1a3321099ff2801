//! Rays, steps and distances on a mesh.

use fastrand::Rng;
use glam::DVec2;

use crate::geometry::distance_to_segment;
use crate::testing::grid::Grid;
use crate::testing::scenes::{self, block, room};
use crate::{Piece, Point};

fn plan(position: [f64; 3]) -> DVec2 {
    DVec2::new(position[0], position[2])
}

#[test]
fn a_ray_stops_exactly_where_the_cells_stop_it() {
    for seed in 0..100 {
        let mut random = Rng::with_seed(seed);
        let grid = Grid::random(&mut random);
        let mesh = grid.scene(f64::from(random.u8(..5))).bake().unwrap();
        for _ in 0..100 {
            let [from, to] = [(); 2].map(|()| grid.free_place(&mut random));
            let hit = mesh.raycast(mesh.nearest(Point::above(from), 0.0).unwrap(), Point::above(to));
            assert_eq!(hit.is_none(), grid.is_clear(from, to), "seed {seed}: {from} to {to}");
            if let Some(hit) = hit {
                let along = |distance: f64| from + (to - from).normalize() * distance;
                assert!(
                    grid.is_clear(from, along((hit.distance - 1e-3).max(0.0)))
                        && !grid.is_clear(from, along(hit.distance + 1e-3)),
                    "seed {seed}: {from} to {to}, {hit:?}"
                );
                assert!(plan(hit.normal).dot(to - from) < 0.0);
            }
        }
    }
}

#[test]
fn the_nearest_point_and_the_nearest_wall_agree_with_brute_force() {
    for seed in 0..40 {
        let mut random = Rng::with_seed(seed);
        let mesh = scenes::clutter(&mut random).bake().unwrap();
        let walls: Vec<_> =
            mesh.polys().flat_map(|poly| mesh.edges(poly)).filter(|edge| edge.neighbor.is_none()).collect();
        for _ in 0..60 {
            let at = scenes::place(&mut random) * 1.5;
            let to_wall =
                walls.iter().map(|wall| distance_to_segment(wall.start, wall.end, at)).fold(f64::INFINITY, f64::min);
            let Some(nearest) = mesh.nearest(Point::above(at), f64::INFINITY) else { continue };
            let found = if plan(nearest.position) == at {
                mesh.distance_to_wall(nearest, f64::INFINITY).unwrap().distance
            } else {
                plan(nearest.position).distance(at)
            };
            assert!((found - to_wall).abs() < 1e-9, "seed {seed} at {at}");
        }
    }
}

#[test]
fn a_step_slides_along_a_wall_and_never_through_it() {
    let mut scene = room(10.0, 10.0, 0.0);
    scene.settings.tile_size = Some(2.0);
    scene.add(Piece::obstacle(block(5.0, 0.0, 5.25, 9.0)));
    let mesh = scene.bake().unwrap();
    let step = |to: [f64; 3]| mesh.move_along_surface(mesh.nearest([4.5, 0.0, 3.5], 0.0).unwrap(), to).position;
    assert_eq!((step([6.0, 0.0, 4.5]), step([3.0, 0.0, 5.0])), ([5.0, 0.0, 4.5], [3.0, 0.0, 5.0]));
}

#[test]
fn random_points_are_even_and_repeatable() {
    let mut scene = room(10.0, 10.0, 0.0);
    scene.settings.tile_size = Some(7.0);
    scene.add(Piece::obstacle(block(1.0, 1.0, 5.0, 6.0)));
    let mesh = scene.bake().unwrap();
    let in_the_west = (0..8000).filter(|&seed| mesh.random_point(seed).unwrap().position[0] < 5.0).count();
    assert!(in_the_west.abs_diff(3000) < 150, "{in_the_west}");
    assert_eq!(mesh.random_point(7), mesh.random_point(7));
    assert_eq!(room(1.0, 1.0, 2.0).bake().unwrap().random_point(7), None);
}
