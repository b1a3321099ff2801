//! Doors in walls of every kind.

use glam::DVec2;

use super::{Aim, Doorway};
use crate::app::tools::edit::grid::Grid;
use crate::geometry::Bounds;
use crate::scene::{Piece, Scene, Shape};

fn with_door(shapes: &[Shape], at: DVec2, width: f64) -> Result<Scene, &'static str> {
    let mut scene = Scene::default();
    scene.add(Piece::floor(Shape::rectangle([0.0, 0.0], [60.0, 60.0], 0.0)));
    shapes.iter().for_each(|shape| _ = scene.add(Piece::obstacle(shape.clone())));
    let aim = Aim { at, reach: 0.2, width, grid: Grid::square(0.5, 15.0) };
    Doorway::find(&aim, &scene, |_| true)?.cut(&mut scene);
    Ok(scene)
}

fn shapes(scene: &Scene) -> Vec<Shape> {
    scene.pieces().skip(1).map(|(_, piece)| piece.shape.clone()).collect()
}

#[test]
fn a_room_with_a_door_is_still_one_wall() {
    let room = Shape::wall([[0.0, 0.0], [8.0, 0.0], [8.0, 6.0], [0.0, 6.0], [0.0, 0.0]], 0.2);
    let scene = with_door(std::slice::from_ref(&room), DVec2::new(8.05, 3.1), 1.0).unwrap();
    let line = [[8.0, 3.5], [8.0, 6.0], [0.0, 6.0], [0.0, 0.0], [8.0, 0.0], [8.0, 2.5]];
    assert_eq!(shapes(&scene), [Shape::wall(line, 0.2)]);
    assert!(with_door(std::slice::from_ref(&room), DVec2::new(4.0, 3.0), 1.0).is_err(), "no wall is there");
}

#[test]
fn a_door_slides_away_from_a_corner_or_an_end_and_takes_a_double_wall_as_one() {
    let wall = |points: &[[f64; 2]]| Shape::wall(points.iter().copied(), 0.2);
    let cases = [
        (
            vec![wall(&[[0.0, 2.0], [0.0, 0.0], [6.0, 0.0]])],
            vec![wall(&[[0.0, 2.0], [0.0, 0.0], [0.5, 0.0]]), wall(&[[2.0, 0.0], [6.0, 0.0]])],
        ),
        (vec![wall(&[[-6.0, 0.0], [1.0, 0.0]])], vec![wall(&[[-6.0, 0.0], [-0.5, 0.0]])]),
        (
            vec![wall(&[[-6.0, 0.0], [1.5, 0.0]]), wall(&[[-6.0, 0.4], [1.5, 0.4]])],
            vec![wall(&[[-6.0, 0.0], [0.0, 0.0]]), wall(&[[-6.0, 0.4], [0.0, 0.4]])],
        ),
    ];
    for (before, after) in cases {
        assert_eq!(shapes(&with_door(&before, DVec2::new(0.6, 0.05), 1.5).unwrap()), after);
    }
    assert!(with_door(&[Shape::circle([0.0, 0.0], 0.3)], DVec2::ZERO, 1.5).is_err(), "a post is no wall");
}

#[test]
fn a_door_is_square_to_a_slanted_wall_of_pixels() {
    let pixel = |step: i32, beside: i32| [step + beside, step].map(|cell| 0.05 * f64::from(cell));
    let pixels = (-60..60).flat_map(|step| (0..3).map(move |beside| pixel(step, beside)));
    let mut scene = Scene::default();
    pixels.for_each(|at| _ = scene.add(Piece::obstacle(Shape::rectangle(at, [0.05, 0.05], 0.0))));
    let aim = Aim { at: DVec2::new(0.05, 0.0), reach: 0.1, width: 0.8, grid: Grid::square(0.05, 15.0) };
    let doorway = Doorway::find(&aim, &scene, |_| true).unwrap();
    assert!(doorway.along.abs_diff_eq(DVec2::ONE.normalize(), 1e-9), "{}", doorway.along);
}

#[test]
fn a_door_is_as_wide_as_asked_through_any_wall_at_any_angle() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..60 {
        let thickness = 0.05 + random.f64();
        let width = 0.8 + random.f64();
        let corners = Bounds { min: DVec2::new(-50.0, -thickness / 2.0), max: DVec2::new(50.0, thickness / 2.0) };
        let kinds = [
            Shape::wall([[-50.0, 0.0], [0.0, 0.0], [50.0, 0.0]], thickness),
            Shape::rectangle([0.0, 0.0], [thickness, 100.0], 90.0),
            Shape::polygon(corners.corners()),
        ];
        // Rooms that were drawn side by side have two walls in one place.
        let degrees = 360.0 * random.f64();
        let turned = |_| kinds[random.usize(..3)].transformed(DVec2::ZERO, 1.0, degrees, DVec2::ZERO);
        let walls = [(); 2].map(turned);
        let along = DVec2::from_angle(degrees.to_radians());
        let mut scene = with_door(&walls, along * (4.0 * random.f64() - 2.0), width).unwrap();
        for (spare, islands) in [(-0.01, 1), (0.01, 2)] {
            scene.agent.radius = width / 2.0 + spare;
            assert_eq!(scene.bake().unwrap().island_count(), islands, "{walls:?}, {width} wide");
        }
    }
}
