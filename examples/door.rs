//! Shuts and opens a door. Each time, only the tiles round the door are baked again.

use navscope::{Piece, Query, Scene, Shape, Status, World};

fn main() -> Result<(), navscope::BakeError> {
    let mut scene = Scene::default();
    scene.settings.tile_size = Some(8.0);
    scene.add(Piece::floor(Shape::rectangle([0.0, 0.0], [80.0, 40.0], 0.0)));
    scene.add(Piece::obstacle(Shape::wall([[0.0, -20.0], [0.0, -1.0]], 0.4)));
    scene.add(Piece::obstacle(Shape::wall([[0.0, 1.0], [0.0, 20.0]], 0.4)));
    let (hall, vault) = ([-30.0, 0.0, 5.0], [30.0, 0.0, 5.0]);

    let mut world = World::new(&scene)?;
    let open = world.mesh();
    assert_eq!(open.find_path(hall, vault).status, Status::Complete);

    let door = scene.add(Piece::obstacle(Shape::rectangle([0.0, 0.0], [0.2, 2.0], 0.0)).named("vault door"));
    world.update(&scene)?;
    let shut = world.mesh();
    assert_eq!(shut.find_path(hall, vault).status, Status::Partial);
    println!("{}", scene.explain(hall, vault, &Query::default())?);

    // A polygon's id holds for as long as its tile is not baked again.
    let kept = open.polygons().filter(|&polygon| shut.index_of(polygon).is_some()).count();
    assert!(kept > open.polygon_count() * 3 / 4);
    println!("{kept} of {} polygons were kept.", open.polygon_count());

    scene.remove(door);
    world.update(&scene)?;
    assert_eq!(world.mesh().find_path(hall, vault).status, Status::Complete);
    Ok(())
}

#[test]
fn it_runs() {
    main().unwrap();
}
