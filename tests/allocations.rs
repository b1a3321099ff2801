//! The queries that a game makes every frame allocate nothing.

use navscope::{Filter, Scene};

#[test]
fn rays_steps_and_random_points_allocate_nothing() {
    for (file, tile_size) in [("scenes/harbour.toml", 0.0), ("scenes/harbour.toml", 4.0), ("scenes/maze.toml", 0.0)] {
        let mut scene = Scene::open(file).unwrap();
        scene.settings.tile_size = Some(tile_size);
        let mesh = scene.bake().unwrap();
        let filtered = mesh.filtered(&Filter::default().exclude("mud"));
        let mut hits = 0;
        let counted = allocation_counter::measure(|| {
            for seed in 0..500 {
                let from = mesh.random_point(seed).unwrap();
                let far = filtered.random_point(seed + 500).unwrap().position;
                let [x, y, z] = from.position;
                hits += [mesh.raycast(from, far), filtered.raycast(from, far)].iter().flatten().count();
                std::hint::black_box(mesh.move_along_surface(from, [x + 0.5, y, z + 0.5]));
                std::hint::black_box(filtered.move_along_surface(from, [x - 0.5, y, z]));
            }
        });
        assert!(hits > 0);
        assert_eq!(counted.count_total, 0, "{file}");
    }
}
