//! Images as masks, and ROS maps.

use std::io::Cursor;

use fastrand::Rng;
use glam::DVec2;
use image::{DynamicImage, ImageFormat, RgbaImage};

use crate::testing::files::{assert_area, assert_ground, assert_refused, baked, imported, opened};
use crate::testing::scenes::{on_mesh, seeds};

/// Occupied at the top left, and unknown at the bottom right.
const PGM: &str = "P2\n# by hand\n3 2\n255\n0 254 254\n254 254 205\n";

fn ros(keys: &str) -> crate::NavMesh {
    baked(&[("a.yaml", &format!("image: map.pgm\nresolution: 0.5\n{keys}")), ("map.pgm", PGM)])
}

#[test]
fn dark_pixels_block_in_every_kind_of_image() {
    let pixels = [[20, 20, 90, 255], [200, 200, 100, 255], [255; 4], [140; 4], [255; 4], [0, 0, 0, 255]];
    let image = DynamicImage::from(RgbaImage::from_raw(3, 2, pixels.concat()).unwrap());
    let forms = [
        ("a.png", ImageFormat::Png, image.clone()),
        ("a.PNG", ImageFormat::Png, image.to_luma16().into()),
        ("a.png", ImageFormat::Png, image.to_luma_alpha8().into()),
        ("a.bmp", ImageFormat::Bmp, image.to_rgb8().into()),
        ("a.pgm", ImageFormat::Pnm, image.to_luma8().into()),
    ];
    for (name, format, image) in forms {
        let mut bytes = Cursor::new(Vec::new());
        image.write_to(&mut bytes, format).unwrap();
        let mesh = opened(&[(name, bytes.get_ref())]).unwrap().bake().unwrap();
        assert_area(&mesh, 4.0, 0.0);
        assert_ground(&mesh, &[], &[[0.5, 0.5], [2.5, 1.5]]);
    }
    assert_area(&baked(&[("a.pgm", "\u{feff}P2\r\n3 1\r\n15\r\n7 8 15\r\n")]), 2.0, 0.0);
    let mut clear = Cursor::new(Vec::new());
    RgbaImage::new(2, 2).write_to(&mut clear, ImageFormat::Png).unwrap();
    assert_area(&opened(&[("a.png", clear.get_ref())]).unwrap().bake().unwrap(), 4.0, 0.0);
}

#[test]
fn a_ros_map_stands_on_its_origin_with_its_first_row_at_the_top() {
    let mesh = ros("origin: [10, 20, -nan]");
    assert_area(&mesh, 1.0, 0.0);
    assert_ground(&mesh, &[[10.25, 20.25]], &[[10.25, 20.75], [11.25, 20.25]]);
    let turned = ros("origin:\n  - 10\n  - 20\n  - 1.5707963267948966");
    assert_ground(&turned, &[[9.75, 20.25], [9.25, 21.25]], &[[9.25, 20.25], [9.75, 21.25], [10.25, 20.25]]);
    let slanted = ros("origin: [0, 0, 0.7]");
    assert!(slanted.island_count() == 1 && (slanted.area() - 1.0).abs() < 0.005);
}

#[test]
fn thresholds_negate_and_mode_decide_what_is_free() {
    let cases = [
        ("free_thresh: 0.25", 5.0),
        ("free_thresh: 0.196\nmode: Scale", 4.0),
        ("negate: 1", 1.0),
        ("negate: false", 4.0),
        ("mode: raw", 1.0),
        ("free_thresh: 0\nnegate: 1", 1.0),
        ("origin: [0, 0, .nan]", 4.0),
    ];
    cases.into_iter().for_each(|(keys, pixels)| assert_area(&ros(keys), pixels / 4.0, 0.0));
    assert_area(
        &baked(&[("a.yml", "%YAML:1.0\nimage: /home/robot/map.pgm\nresolution:\t1"), ("map.pgm", PGM)]),
        4.0,
        0.0,
    );
}

#[test]
fn simplifying_never_frees_blocked_ground_and_keeps_what_is_far_from_it() {
    const SIDE: i32 = 40;
    let mut counts = [0, 0];
    for seed in seeds(20) {
        let mut random = Rng::with_seed(seed);
        let discs: Vec<(DVec2, f64)> =
            (0..5).map(|_| (DVec2::new(random.f64(), random.f64()) * f64::from(SIDE), 12.0 * random.f64())).collect();
        let cells = || (0..SIDE * SIDE).map(|index| DVec2::new((index % SIDE).into(), (index / SIDE).into()) + 0.5);
        let mut is_blocked =
            |at: DVec2| discs.iter().any(|disc| disc.0.distance(at) < disc.1) != (random.u8(..60) == 0);
        let blocked: Vec<bool> = cells().map(&mut is_blocked).collect();
        let text = format!(
            "P2 {SIDE} {SIDE} 1\n{}",
            blocked.iter().map(|&is| if is { "0 " } else { "1 " }).collect::<String>()
        );
        let tolerance = 0.5 + 2.0 * random.f64();
        let meshes = [0.0, tolerance].map(|pixels| imported(&format!("simplify = {pixels}"), &[("a.pgm", &text)]));
        counts = [0, 1].map(|which| counts[which] + meshes[which].polygon_count());
        let walls: Vec<DVec2> = cells().zip(&blocked).filter(|cell| *cell.1).map(|cell| cell.0).collect();
        for at in cells() {
            let gap =
                walls.iter().map(|wall| ((*wall - at).abs() - 0.5).max(DVec2::ZERO).length()).fold(f64::MAX, f64::min);
            let corners =
                [[-0.49, -0.49], [0.49, -0.49], [0.49, 0.49], [-0.49, 0.49]].map(|offset| at + DVec2::from(offset));
            assert!(gap > 0.0 || corners.iter().all(|&corner| !on_mesh(&meshes[1], corner)), "seed {seed}: {at}");
            assert!(gap <= tolerance + 0.01 || on_mesh(&meshes[1], at), "seed {seed}: {at}");
        }
    }
    assert!(counts[1] < counts[0] * 4 / 5, "{counts:?}");
}

#[test]
fn a_bad_image_or_ros_map_is_refused_by_cause() {
    assert_refused(&[("a.pgm", "P5 9000 9000 255\nab")], "too short for an image of 9000 by 9000");
    assert_refused(&[("a.pgm", "P5 90000 90000 255\nab")], "100,000,000 pixels");
    assert_refused(&[("a.pgm", "P2 2 2 255\n1 2 3")], "not a whole image");
    let mut jpeg = Cursor::new(Vec::new());
    image::GrayImage::from_fn(64, 64, |x, y| [(x * y) as u8].into()).write_to(&mut jpeg, ImageFormat::Jpeg).unwrap();
    let jpeg = jpeg.into_inner();
    assert!(opened(&[("a.jpg", &jpeg)]).is_ok() && opened(&[("a.jpg", &jpeg[..jpeg.len() - 99])]).is_err());
    assert_refused(&[("a.png", "hello")], "is not a PNG");
    let cases = [
        ("image: map.pgm\nresolution: 0", "line 2: resolution: must be a length above 0"),
        ("image: map.pgm\nresolution: 1\norigin: [1]", "line 3: origin"),
        ("image: map.pgm\nresolution: 1\norigin: [1, .inf, 0]", "line 3"),
        ("image: map.pgm\nresolution: 1\nfree_thresh: 20", "from 0 to 1"),
        ("resolution: 1\nimage: gone.pgm", "gone.pgm: cannot be read"),
        ("name: ci", "has no 'image' key"),
        ("image: [", "is not YAML"),
    ];
    cases.into_iter().for_each(|(text, words)| assert_refused(&[("a.yaml", text), ("map.pgm", PGM)], words));
    assert_refused(
        &[("s.toml", "[[import]]\npath = 'map.pgm'\nas_mesh = true"), ("map.pgm", PGM)],
        "cannot be used as a finished mesh",
    );
}
