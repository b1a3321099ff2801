//! The core as a WebAssembly module that imports nothing.

use navscope::{Cause, Crowd, NavMesh, Outcome, Piece, Query, Scene, Shape, TriangleMesh};

/// Bakes a floor with a crate on it, walks an agent round that, and returns the length of its path. A panic traps.
#[unsafe(no_mangle)]
pub extern "C" fn path_length() -> f64 {
    let corners = [[-9.0, 0.0, -9.0], [-9.0, 0.0, 9.0], [9.0, 0.0, 9.0], [9.0, 0.0, -9.0]];
    let (mut scene, from, to) = (Scene::default(), [-6.0, 0.0, 0.0], [6.0, 0.0, 0.0]);
    scene.agent.radius = 0.0;
    scene.add_triangles(TriangleMesh::new(corners).part("floor", [[0, 1, 2], [0, 2, 3]])).unwrap();
    scene.add(Piece::obstacle(Shape::rectangle([0.0, 0.0], [4.0, 6.0], 0.0)));
    assert_eq!(scene.explain(from, to, &Query::default()).unwrap().cause, Cause::None);

    let mesh = NavMesh::from_bytes(&scene.bake().unwrap().to_bytes()).unwrap();
    let mut crowd = Crowd::exploring(&scene).unwrap();
    let agent = crowd.add(from);
    crowd.send(agent, to);
    (0..300).for_each(|_| crowd.tick());
    assert_eq!(crowd.take_outcomes(), [(agent, Outcome::Arrived)]);
    mesh.find_path(from, to).length
}
