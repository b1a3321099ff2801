//! Parts, materials, layers, groups and greys that are made areas, or unwalkable.

use crate::NavMesh;
use crate::testing::files::{assert_area, assert_refused, imported};

/// A bank and a pond, each 4 by 4, and a deck 3 over the pond.
const POND: &str = "o bank\nusemtl Grass\nv 0 0 0\nv 0 0 4\nv 4 0 4\nv 4 0 0\nf -4 -3 -2 -1
o pond\nusemtl Water\nv 4 0 0\nv 4 0 4\nv 8 0 4\nv 8 0 0\nf -4 -3 -2 -1
o deck\nusemtl Wood\nv 4 3 0\nv 4 3 4\nv 8 3 4\nv 8 3 0\nf -4 -3 -2 -1\n";

#[track_caller]
fn assert_cost(mesh: &NavMesh, from: [f64; 3], to: [f64; 3], cost: f64) {
    let found = mesh.find_path(from, to).cost;
    assert!((found - cost).abs() < 0.02, "it costs {found}, not {cost}");
}

#[test]
fn a_mark_follows_its_faces_so_the_deck_over_a_pond_stays_dry() {
    for names in ["materials = ['water']", "parts = ['P*']"] {
        let mesh = imported(&format!("mark = [{{ {names}, area = 'wet', cost = 5 }}]"), &[("pond.obj", POND)]);
        assert_cost(&mesh, [1.0, 0.0, 2.0], [7.0, 0.0, 2.0], 3.0 + 3.0 * 5.0);
        assert_cost(&mesh, [5.0, 3.0, 2.0], [7.0, 3.0, 2.0], 2.0);
        let mesh = imported(&format!("mark = [{{ {names}, walkable = false }}]"), &[("pond.obj", POND)]);
        assert_area(&mesh, 32.0, 0.2);
    }
}

#[test]
fn a_later_mark_overrules_an_earlier_one() {
    let marks = "mark = [{ parts = ['*'], walkable = false }, { materials = ['Wood'], walkable = true }]";
    assert_area(&imported(marks, &[("pond.obj", POND)]), 16.0, 0.2);
}

#[test]
fn a_name_that_matches_nothing_is_refused_with_the_nearest() {
    let scene = "[[import]]\npath = 'pond.obj'\nmark = [{ materials = ['Watter'], area = 'wet' }]";
    assert_refused(&[("scene.toml", scene), ("pond.obj", POND)], "'Water'");
}

#[test]
#[cfg(feature = "formats")]
fn a_layer_a_group_and_a_range_of_greys_are_areas() {
    let map = r#"{"width": 4, "height": 1, "tilewidth": 1, "tileheight": 1, "layers": [
        {"type": "tilelayer", "name": "walls", "data": [0, 0, 0, 1]},
        {"type": "tilelayer", "name": "mud", "data": [0, 1, 0, 0]}]}"#;
    let plan = r#"<svg xmlns="http://www.w3.org/2000/svg" width="4" height="1" viewBox="0 0 4 1">
        <g id="walls"><rect x="3" width="1" height="1"/></g><g id="mud"><rect x="1" width="1" height="1"/></g></svg>"#;
    let files = [
        ("parts = ['mud']", ("map.tmj", map)),
        ("parts = ['mud']", ("plan.svg", plan)),
        ("greys = [90, 110]", ("mask.pgm", "P2 4 1 255 255 100 255 0")),
    ];
    for (names, file) in files {
        let mesh = imported(&format!("mark = [{{ {names}, area = 'slow', cost = 4 }}]"), &[file]);
        assert_cost(&mesh, [0.5, 0.0, 0.5], [2.5, 0.0, 0.5], 5.0);
    }
}
