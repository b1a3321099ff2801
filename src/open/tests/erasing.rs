//! Floors that erase what an import has under them.

use std::sync::Arc;

use fastrand::Rng;

use crate::scene::{Import, Level};
use crate::testing::files::{assert_area, assert_refused, baked};
use crate::testing::scenes::{self, exported, on_mesh};
use crate::{Piece, Role, Scene, World};

const WALLED: &str =
    "[[floor]]\nbox = { center = [5, 3], size = [10, 6] }\n[[obstacle]]\nbox = { center = [5, 3], size = [2, 6] }";
const PATCH: &str = "import = [{ path = 'walled.toml' }]\n[[floor]]\nbox = { center = [5, 3], size = [4, 1] }\n";

#[test]
fn a_floor_erases_only_if_it_says_so_and_only_its_own_scene_s_imports() {
    let erasing = format!("{PATCH}erases = true\n");
    let with_its_own = format!("{erasing}[[obstacle]]\nbox = {{ center = [5, 3], size = [1, 1] }}");
    let cases = [
        (PATCH, 48.0),
        (&erasing, 50.0),
        (&with_its_own, 49.0),
        ("import = [{ path = 'erasing.toml' }]", 50.0),
        ("import = [{ path = 'erasing.toml' }, { path = 'walled.toml' }]", 48.0),
    ];
    for (text, area) in cases {
        assert_area(&baked(&[("a.toml", text), ("erasing.toml", &erasing), ("walled.toml", WALLED)]), area, 1e-9);
    }
    assert_refused(&[("a.toml", &format!("{WALLED}\nerases = true"))], "only a floor erases");
}

#[test]
fn erasers_that_come_move_and_go_give_the_ground_that_their_shapes_say() {
    for seed in scenes::seeds(12) {
        let mut random = Rng::with_seed(seed);
        let level = scenes::clutter(&mut random);
        let pieces = level.all_pieces().cloned().collect();
        let import = Import { level: Arc::new(Level { pieces, ..Level::default() }), ..Import::default() };
        let mut scene = Scene { imports: vec![import], settings: level.settings.clone(), ..Scene::default() };
        scene.agent.radius = 0.0;
        let mut world = World::new(&scene).unwrap();
        for step in 0..8 {
            let eraser = Piece { erases: true, ..Piece::floor(scenes::shape(&mut random)) };
            let last = scene.pieces().last().map(|(id, _)| id);
            match (last, random.u8(..4)) {
                (Some(id), 0) => scene.remove(id),
                (Some(id), 1) => scene.replace(id, eraser),
                _ => _ = scene.add(eraser),
            }
            world.update(&scene).unwrap();
            assert!(exported(&world.mesh()) == exported(&scene.bake().unwrap()), "seed {seed}, step {step}");
        }
        let is_free = |at| {
            let has = |scene: &Scene, role| scene.pieces().any(|(_, it)| it.role == role && it.shape.contains(at));
            has(&scene, Role::Floor) || has(&level, Role::Floor) && !has(&level, Role::Obstacle)
        };
        let mesh = world.mesh();
        for at in std::iter::repeat_with(|| scenes::place(&mut random)).take(300) {
            let near = crate::geometry::Bounds::at(at).grown(0.05).corners();
            if near.into_iter().all(|corner| is_free(corner) == is_free(at)) {
                assert_eq!(on_mesh(&mesh, at), is_free(at), "seed {seed}, at {at}");
            }
        }
    }
}
