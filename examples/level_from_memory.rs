//! Bakes a level that a game holds in memory, keeps the mesh as bytes, and finds a path on it.

use navscope::{NavMesh, Scene, Status, TriangleMesh};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // A lawn, a strip of mud, and a ramp up to a terrace. Each row is a line across the level: its x and its height.
    let rows: [[f32; 2]; 5] = [[0.0, 0.0], [8.0, 0.0], [12.0, 0.0], [18.0, 2.0], [24.0, 2.0]];
    let vertices = rows.iter().flat_map(|&[x, y]| [[x, y, 0.0], [x, y, 8.0]]);
    let strip = |row: u32| [[0, 1, 3], [0, 3, 2]].map(|triangle| triangle.map(|corner| 2 * row + corner));
    let level = TriangleMesh::new(vertices)
        .part("lawn", strip(0))
        .area("mud", 3.0, strip(1))
        .part("ramp", strip(2))
        .part("terrace", strip(3));

    let mut scene = Scene::default();
    scene.agent.radius = 0.4;
    scene.add_triangles(level)?;
    let bytes = scene.bake()?.to_bytes();

    // A game can ship the bytes, and skip the bake.
    let path = NavMesh::from_bytes(&bytes)?.find_path([2.0, 0.0, 4.0], [22.0, 2.0, 4.0]);
    assert_eq!(path.status, Status::Complete);
    assert!((path.cost - path.length - 8.0).abs() < 0.1, "the 4 units of mud cost 12");
    println!("The path is {:.1} long, and costs {:.1}.", path.length, path.cost);
    Ok(())
}

#[test]
fn it_runs() {
    main().unwrap();
}
