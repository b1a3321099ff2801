//! Reading FBX and PLY, and leaving a material out.
//!
//! Blender 3.4 wrote the `crates` files from one scene: a floor of 12 by 8, of which 16 is water, and two instances of a
//! wooden unit cube under a turned parent. One of those is mirrored and stretched.

use glam::DVec3;

use super::models::{facing, imported};
use crate::geometry::space::{Triangle, Volume, normal};

const CRATES: &[u8] = include_bytes!("../../../tests/fixtures/crates.fbx");
const CRATES_X_UP: &[u8] = include_bytes!("../../../tests/fixtures/crates-x-up.fbx");
const CRATES_PLY: &[u8] = include_bytes!("../../../tests/fixtures/crates.ply");
/// In centimetres, with Z up, and with a hidden copy.
const DECK: &str = include_str!("../../../tests/fixtures/deck.fbx");
const SCAN: &str = "ply\nformat ascii 1.0\ncomment a scan\nelement vertex 5\nproperty float x\nproperty float y\n\
    property float z\nproperty uchar red\nelement face 1\nproperty list uchar int vertex_indices\nend_header\n\
    0 0 0 9\n0 0 3 9\n4 0 3 9\n4 0 0 9\n7 7 7 9\n4 0 1 2 3\n";

/// The least and the greatest corner of what faces up at a height.
fn top_at(triangles: &[Triangle], height: f64) -> [[f64; 3]; 2] {
    let tops = triangles.iter().filter(|it| normal(**it).y > 0.1 && (it[0].y - height).abs() < 1e-4);
    let volume = tops.fold(Volume::EMPTY, |all, &top| all.union(Volume::of(top)));
    [volume.min, volume.max].map(|corner: DVec3| ((corner * 1e4).round() / 1e4).to_array())
}

#[test]
fn instances_stand_where_they_did_in_blender_whatever_the_axes_of_the_file() {
    for file in [("a.fbx", CRATES), ("A.FBX", CRATES_X_UP)] {
        let triangles = imported("", file).unwrap();
        assert_eq!(top_at(&triangles, 1.0), [[1.0, 1.0, -4.0], [2.0, 1.0, -3.0]], "{}", file.0);
        assert_eq!(top_at(&triangles, 1.5), [[4.0, 1.5, -6.0], [5.0, 1.5, -4.0]], "{}", file.0);
        assert_eq!(facing(&triangles), [99.0, 3.0], "{}", file.0);
    }
}

#[test]
fn a_ply_from_blender_has_z_up() {
    let triangles = imported("up = 'z'", ("a.ply", CRATES_PLY)).unwrap();
    assert_eq!(top_at(&triangles, 1.0), [[1.0, 1.0, -4.0], [2.0, 1.0, -3.0]]);
    assert_eq!(facing(&triangles), [99.0, 3.0]);
}

#[test]
fn parts_and_materials_are_left_out_by_name() {
    let ground = |keys: &str| facing(&imported(keys, ("a.fbx", CRATES)).unwrap())[0];
    assert_eq!(ground("exclude = ['props']"), 96.0);
    assert_eq!(ground("exclude = ['mirrored*']"), 97.0);
    assert_eq!(ground("mark = [{ materials = ['WATER'], ignore = true }]"), 83.0);
    assert_eq!(ground("mark = [{ parts = ['props'], ignore = true }]"), 96.0);
    assert_eq!(ground("mark = [{ materials = ['w*'], ignore = true }, { parts = ['crate'], walkable = true }]"), 81.0);
    let both = imported("mark = [{ materials = ['wood'], ignore = true, area = 'a' }]", ("a.fbx", CRATES));
    assert!(both.unwrap_err().contains("cannot be ignored"));
}

#[test]
fn a_text_fbx_has_its_unit_and_axes_however_it_was_saved() {
    for text in [DECK.to_owned(), format!("\u{feff}{}", DECK.replace('\n', "\r\n"))] {
        let triangles = imported("", ("a.fbx", text.as_bytes())).unwrap();
        assert_eq!(top_at(&triangles, 0.0), [[0.0, 0.0, -3.0], [4.0, 0.0, 0.0]]);
    }
    assert_eq!(facing(&imported("solid = ['draft']", ("a.fbx", DECK.as_bytes())).unwrap()), [24.0, 0.0]);
}

#[test]
fn a_ply_reads_the_same_however_it_was_saved() {
    let header = SCAN.split_inclusive("end_header\n").next().unwrap();
    let mut big_endian = header.replace("ascii", "binary_big_endian").into_bytes();
    for vertex in [[0.0, 0.0, 0.0], [0.0, 0.0, 3.0], [4.0, 0.0, 3.0], [4.0, 0.0, 0.0], [f32::NAN; 3]] {
        big_endian.extend(vertex.into_iter().flat_map(f32::to_be_bytes).chain([9]));
    }
    big_endian.extend([4].into_iter().chain((0..4).flat_map(i32::to_be_bytes)));
    let texts = [
        SCAN.to_owned(),
        format!("\u{feff}{}", SCAN.replace('\n', "\r\n")),
        SCAN.replace(' ', " \t").replace('\n', " \n\n"),
        SCAN.trim_end().replace("vertex_indices", "vertex_index").replace("float", "double"),
        SCAN.replace("element face", "element tristrips").replace("4 0 1 2 3", "5 0 1 3 2 -1"),
    ];
    for bytes in texts.map(String::into_bytes).into_iter().chain([big_endian]) {
        let triangles = imported("", ("a.ply", &bytes));
        assert_eq!(triangles.map(|it| facing(&it)), Ok([12.0, 0.0]), "{}", String::from_utf8_lossy(&bytes));
    }
}

#[test]
fn a_damaged_file_is_refused_with_its_cause() {
    let cases = [
        ("a.ply", SCAN.replace("1 2 3\n", "1 2 5\n").into_bytes(), "line 17: face 0: there is no vertex 5"),
        ("a.ply", SCAN.replace("4 0 3 9", "4 0 x 9").into_bytes(), "line 14: vertex 2"),
        ("a.ply", SCAN.replace("face 1", "face 0").into_bytes(), "point cloud"),
        ("a.ply", SCAN.replace("vertex 5", "vertex 9000000000").into_bytes(), "more than"),
        ("a.ply", SCAN.replace("float y", "fleet y").into_bytes(), "line 6"),
        ("a.ply", CRATES_PLY[..CRATES_PLY.len() - 9].to_vec(), "cut short"),
        ("a.fbx", CRATES[..CRATES.len() / 2].to_vec(), "cut short"),
        ("a.fbx", DECK.replace("0,1,2,-4", "0,1,7,-4").into_bytes(), "is damaged"),
        ("a.fbx", DECK.replace("400,300", "1e30,300").into_bytes(), "'deck': a coordinate is huge"),
        ("a.fbx", DECK[..DECK.len() - 14].into(), "cut short"),
        ("a.fbx", SCAN.into(), "not an FBX"),
    ];
    for (name, bytes, cause) in cases {
        let error = imported("", (name, &bytes)).unwrap_err();
        assert!(error.contains(name) && error.contains(cause), "{cause}: {error}");
    }
}
