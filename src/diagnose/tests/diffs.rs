//! What differs between two levels besides their outlines.

use crate::testing::levels::{cuboid, scene_of, sheet};
use crate::testing::scenes::block;
use crate::{ChangeKind, Link, Piece, Scene};

/// A pond, and a ladder to a terrace.
fn yard(terrace: f64) -> Scene {
    let mut scene = scene_of(&[sheet([0.0, 0.0, 10.0, 8.0], 0.0), cuboid([10.0, 0.0, 16.0, 8.0], [-1.0, terrace])]);
    scene.add(Piece::area(block(2.0, 2.0, 5.0, 5.0), "deep pond", 3.0));
    scene
}

fn with_ladder(mut scene: Scene, two_way: bool) -> Scene {
    scene.add_link(Link { two_way, ..Link::new([9.0, 0.0, 4.0], [11.0, 2.0, 4.0]) });
    scene
}

fn kinds(before: &Scene, after: &Scene) -> Vec<ChangeKind> {
    let found = before.diff(after).unwrap();
    assert_eq!((found.lost, found.gained), (0.0, 0.0));
    assert_eq!(found.is_empty(), found.changes.is_empty());
    found.changes.iter().map(|change| change.kind).collect()
}

#[test]
fn links_routes_heights_and_areas_each_make_a_difference() {
    let level = with_ladder(yard(2.0), true);
    assert_eq!(kinds(&level, &level), []);
    assert_eq!(kinds(&level, &yard(2.0)), [ChangeKind::RouteLost, ChangeKind::LinkLost]);
    assert_eq!(kinds(&yard(2.0), &level), [ChangeKind::LinkGained]);
    assert_eq!(kinds(&level, &with_ladder(yard(2.0), false)), [ChangeKind::RouteLost, ChangeKind::LinkTurned]);
    assert_eq!(kinds(&yard(2.0), &yard(2.8)), [ChangeKind::Height]);
    assert_eq!(kinds(&yard(2.0), &yard(2.05)), []);
    for (name, cost) in [("lava", 100.0), ("deep pond", 3.0)] {
        let mut marked = level.clone();
        marked.add(Piece::area(block(6.0, 2.0, 8.0, 4.0), name, cost));
        assert_eq!(kinds(&level, &marked), [ChangeKind::Area]);
    }
}

#[test]
#[cfg(feature = "formats")]
fn a_level_equals_its_export_and_a_new_area_does_not() {
    let folder = tempfile::tempdir().unwrap();
    let mut level = with_ladder(yard(2.0), true);
    level.agent.max_drop = 2.5;
    level.add(Piece::area(block(12.0, 2.0, 14.0, 4.0), "mud", 1.7));
    let mut marked = level.clone();
    marked.add(Piece::area(block(6.0, 2.0, 8.0, 4.0), "lava", 100.0));
    for extension in ["json", "bin", "tscn", "tres", "glb", "obj"] {
        let path = folder.path().join(format!("mesh.{extension}"));
        level.bake().unwrap().export(&path).unwrap();
        let shipped = Scene::open(&path).unwrap();
        assert_eq!(shipped.diff(&level).unwrap().changes, [], "{extension}");
        let is_seen = shipped.diff(&marked).unwrap().changes.iter().any(|it| it.kind == ChangeKind::Area);
        assert_eq!(is_seen, extension != "obj", "{extension}");
    }
}
