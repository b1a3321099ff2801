//! Floors at several heights.

use crate::Status;
use crate::testing::files::baked;

const LOWER: &str = "[[floor]]\npolygon = [[0, 0], [10, 0], [10, 6], [0, 6]]\n";
const UPPER: &str = "[[floor]]\npolygon = [[0, 3, 0], [10, 3, 0], [10, 3, 6], [0, 3, 6]]\n";

fn wall(y: f64) -> String {
    format!("[[obstacle]]\nwall = {{ points = [[5, {y}, 0], [5, {y}, 6]], thickness = 0.2 }}\n")
}

#[test]
fn a_wall_parts_only_its_own_storey() {
    let flat = format!("{LOWER}[[obstacle]]\nbox = {{ center = [5, 3], size = [0.2, 6] }}");
    let stacked = |first: f64, second: f64| {
        format!(
            "import = [{{ path = 'walled.toml', offset = [0, {first}, 0] }}, {{ path = 'open.toml', offset = [0, {second}, 0] }}]"
        )
    };
    let cases = [
        (format!("{LOWER}{UPPER}{}", wall(0.0)), [Status::Partial, Status::Complete]),
        (format!("{LOWER}{UPPER}{}", wall(3.0)), [Status::Complete, Status::Partial]),
        (stacked(0.0, 3.0), [Status::Partial, Status::Complete]),
        (stacked(3.0, 0.0), [Status::Complete, Status::Partial]),
    ];
    for (text, expected) in cases {
        let mesh = baked(&[("a.toml", &text), ("walled.toml", &flat), ("open.toml", LOWER)]);
        assert_eq!([0.0, 3.0].map(|y| mesh.find_path([1.0, y, 3.0], [9.0, y, 3.0]).status), expected, "{text}");
        assert_eq!(mesh.find_path([1.0, 0.0, 3.0], [1.0, 3.0, 3.0]).status, Status::Partial);
    }
}

#[test]
fn a_sloping_floor_joins_two_storeys() {
    let ramp = "[[floor]]\npolygon = [[10, 0, 0], [20, 3, 0], [20, 3, 6], [10, 0, 6]]\n";
    let landing = "[[floor]]\nbox = { center = [25, 3, 3], size = [10, 6] }\n";
    let path = baked(&[("a.toml", &[LOWER, ramp, landing].concat())]).find_path([5.0, 0.0, 3.0], [25.0, 3.0, 3.0]);
    assert!(path.status == Status::Complete && (path.length - 10.0 - 109_f64.sqrt()).abs() < 0.1, "{path:?}");
}
