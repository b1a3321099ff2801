//! Parts that are marked as volumes.

use fastrand::Rng;

use crate::testing::levels::{Faces, Pose, cuboid, flipped, marked_scene, quad, ramp, sheet};
use crate::testing::scenes::seeds;
use crate::{Filter, NavMesh, Query, Status, TriangleMesh};

fn baked(random: &mut Rng, pose: Pose, level: Faces, volume: Faces) -> NavMesh {
    let mut scene =
        marked_scene(pose.level(level), pose.level(volume), |mesh, faces| TriangleMesh::volume(mesh, "it", 2.0, faces));
    scene.settings.tile_size = Some([0.0, 3.0][random.usize(..2)]);
    scene.bake().unwrap()
}

#[test]
fn a_door_is_open_until_it_is_excluded_and_the_other_storeys_are_open_either_way() {
    let leaf = |[z0, z1]: [f64; 2], bottom: f64| cuboid([5.0, z0, 5.05, z1], [bottom, 5.1]);
    let doors = [
        ("a leaf", leaf([2.0, 4.0], 3.0)),
        ("a leaf that hangs", leaf([2.0, 4.0], 3.6)),
        ("a leaf that is sunk", leaf([1.5, 4.5], 2.9)),
        ("two leaves", [leaf([2.02, 2.99], 3.01), leaf([3.01, 3.98], 3.01)].concat()),
        ("bars", (0..10).map(|bar| 2.1 + 0.2 * f64::from(bar)).flat_map(|z| leaf([z, z + 0.04], 3.0)).collect()),
        ("one face", quad([[5.0, 3.0, 2.0], [5.0, 3.0, 4.0], [5.0, 5.1, 4.0], [5.0, 5.1, 2.0]])),
    ];
    for seed in seeds(6) {
        let mut random = Rng::with_seed(seed);
        let pose = Pose::random(&mut random);
        for (name, door) in &doors {
            let floors = [0.0, 3.0, 6.0].map(|y| sheet([0.0, 0.0, 10.0, 6.0], y));
            let walls = [[-1.0, 2.0], [4.0, 7.0]].map(|[z0, z1]| cuboid([4.9, z0, 5.1, z1], [3.0, 5.9]));
            let mesh = baked(&mut random, pose, [floors.concat(), walls.concat()].concat(), door.clone());
            let path = |y: f64, filter: Filter| {
                let [from, to] = [2.0, 8.0].map(|x| pose.point([x, y, 3.0]));
                mesh.find_path_with(from, to, &Query::default().filter(filter))
            };
            assert!((path(3.0, Filter::default()).length - 6.0).abs() < 0.02, "seed {seed}: {name}");
            assert_eq!(path(3.0, Filter::default().exclude("it")).status, Status::Partial, "seed {seed}: {name}");
            for y in [0.0, 6.0] {
                assert!(
                    (path(y, Filter::default().cost("it", 100.0)).cost - 6.0).abs() < 1e-3,
                    "seed {seed}: {name} at {y}"
                );
            }
        }
    }
}

#[test]
fn water_takes_its_bed_however_deep_and_not_its_banks_its_bridge_or_the_cellar_below() {
    let plan = [-1.0, -1.0, 21.0, 7.0];
    let waters = [
        ("a sheet", sheet(plan, -1.0)),
        ("a flipped sheet", flipped(sheet(plan, -1.0))),
        ("a block", cuboid(plan, [-5.0, -1.0])),
    ];
    for seed in seeds(6) {
        let mut random = Rng::with_seed(seed);
        let pose = Pose::random(&mut random);
        for (name, water) in &waters {
            let bed = [
                ramp([0.0, 0.0, 8.0, 6.0], [0.0, -4.0]),
                sheet([8.0, 0.0, 12.0, 6.0], -4.0),
                ramp([12.0, 0.0, 20.0, 6.0], [-4.0, 0.0]),
            ];
            let others = [3.0, -5.5, -8.0].map(|y| sheet([0.0, 0.0, 20.0, 6.0], y));
            let mesh = baked(&mut random, pose, [bed.concat(), others.concat()].concat(), water.clone());
            let wet = |y: f64| {
                let path = mesh.find_path(pose.point([1.0, y, 3.0]), pose.point([19.0, y, 3.0]));
                path.cost - path.length
            };
            assert!((wet(-0.5) - 4.0 - 2.0 * 45_f64.sqrt()).abs() < 0.2, "seed {seed}: {name}, {}", wet(-0.5));
            assert!(wet(3.0).abs() < 1e-6 && wet(-8.0).abs() < 1e-6, "seed {seed}: {name}");
        }
    }
}
