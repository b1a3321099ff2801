//! A mesh from above, for a notebook.

use std::collections::BTreeMap;

use navscope::NavMesh;

/// In pixels.
const SIDE: f64 = 640.0;
const MARGIN: f64 = 8.0;
const PLAIN: &str = "#9fd3c7";
const AREAS: [&str; 5] = ["#e9c46a", "#f4a582", "#b8a9e0", "#8fbce6", "#c5d86d"];

struct Face<'a> {
    corners: Vec<[f64; 3]>,
    area: Option<&'a str>,
}

pub fn svg(mesh: &NavMesh) -> String {
    let face = |id| Some(Face { corners: mesh.vertices(id)?, area: mesh.area_name(id) });
    let mut faces: Vec<Face> = mesh.polygons().filter_map(face).collect();
    // An upper storey covers a lower one.
    faces.sort_by(|a, b| a.corners[0][1].total_cmp(&b.corners[0][1]));
    let range = |axis: usize| {
        let values = || faces.iter().flat_map(|face| &face.corners).map(|corner| corner[axis]);
        [values().reduce(f64::min).unwrap_or(0.0), values().reduce(f64::max).unwrap_or(1.0)]
    };
    let [west, east] = range(0);
    let [north, south] = range(2);
    let scale = SIDE / (east - west).max(south - north);
    let pixel =
        |&[x, _, z]: &[f64; 3]| format!("{:.1},{:.1}", MARGIN + (x - west) * scale, MARGIN + (z - north) * scale);

    let [width, height] = [east - west, south - north].map(|length| (length * scale + 2.0 * MARGIN).ceil());
    let mut svg = format!(r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}">"#);
    svg += r##"<g stroke="#35605a" stroke-width="0.4" stroke-linejoin="round">"##;
    let mut colours = BTreeMap::from([(None, PLAIN)]);
    for face in &faces {
        let next = AREAS[(colours.len() - 1) % AREAS.len()];
        let colour = colours.entry(face.area).or_insert(next);
        let corners: Vec<String> = face.corners.iter().map(pixel).collect();
        svg += &format!(r#"<polygon fill="{colour}" points="{}"/>"#, corners.join(" "));
    }
    for link in mesh.links() {
        let ends = [link.from, link.to].map(|end| pixel(&end.position));
        svg += &format!(r##"<polyline stroke="#c2417a" stroke-width="1.5" points="{}"/>"##, ends.join(" "));
    }
    svg + "</g></svg>"
}
