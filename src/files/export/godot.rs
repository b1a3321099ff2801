//! Godot 4 text resources. Godot's faces run clockwise seen from above, in 2D as in 3D.

use std::collections::BTreeMap;
use std::io::{self, Write};

use glam::{DVec3, Vec3Swizzles};
use rustc_hash::FxHashSet;

use crate::files::welded::Faces;
use crate::geometry::cycle;
use crate::mesh::{KindId, NavMesh};

/// Godot joins polygons by the cell that each vertex is in. These are its default cells, in 2D and in 3D.
const CELL_SIZES: [f64; 2] = [1.0, 0.25];

pub fn write(mesh: &NavMesh, Faces { vertices, faces }: &Faces, is_3d: bool, out: &mut dyn Write) -> io::Result<()> {
    let (class, vector) = if is_3d { ("NavigationMesh", "Vector3") } else { ("NavigationPolygon", "Vector2") };
    let numbers = |point: DVec3| {
        if is_3d { listed(point.as_vec3().to_array()) } else { listed([point.x as f32, point.z as f32]) }
    };
    let polygons = faces.iter().map(|(corners, _)| format!("PackedInt32Array({})", listed(corners.iter().rev())));
    writeln!(out, "[gd_resource type=\"{class}\" format=3]\n\n[resource]")?;
    writeln!(out, "vertices = Packed{vector}Array({})", listed(vertices.iter().copied().map(numbers)))?;
    writeln!(out, "polygons = [{}]", listed(polygons))?;
    if is_3d {
        writeln!(out, "agent_height = {:?}", mesh.body.height)?;
    }
    writeln!(out, "agent_radius = {:?}", mesh.body.radius)?;

    let name = |kind: KindId| quoted(mesh.kinds[kind.0 as usize].name.as_deref().unwrap_or_default());
    let mut areas: BTreeMap<KindId, Vec<usize>> = BTreeMap::new();
    for (number, (_, kind)) in faces.iter().enumerate().filter(|(_, face)| face.1 != KindId::PLAIN) {
        areas.entry(*kind).or_default().push(number);
    }
    let areas = areas.into_iter().map(|(kind, polygons)| {
        let (name, cost, polygons) = (name(kind), mesh.kinds[kind.0 as usize].cost, listed(polygons));
        format!("{{\"name\": {name}, \"cost\": {cost:?}, \"polygons\": PackedInt32Array({polygons})}}")
    });
    let links = mesh.links.in_order().into_iter().map(|hop| {
        let [from, to] = [hop.from, hop.to].map(|end| format!("{vector}({})", numbers(end.position())));
        let (name, two_way, cost) = (name(hop.kind), hop.two_way, hop.cost);
        format!("{{\"name\": {name}, \"from\": {from}, \"to\": {to}, \"two_way\": {two_way}, \"cost\": {cost:?}}}")
    });
    writeln!(out, "metadata/areas = [{}]\nmetadata/links = [{}]", listed(areas), listed(links))
}

fn listed(items: impl IntoIterator<Item = impl ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

fn quoted(text: &str) -> String {
    let spelt = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        '\0' => "\u{fffd}".to_owned(),
        _ if c.is_control() => format!("\\u{:04x}", u32::from(c)),
        _ => c.into(),
    };
    format!("\"{}\"", text.chars().map(spelt).collect::<String>())
}

/// A warning, if two edges are so close that Godot's default cells would take them for one.
pub fn warning_of_cells(Faces { vertices, faces }: &Faces, is_3d: bool) -> Option<String> {
    let edges: FxHashSet<[usize; 2]> =
        faces.iter().flat_map(|(corners, _)| cycle(corners)).map(|[a, b]| [a.min(b), a.max(b)]).collect();
    let clash = |scale: f64| {
        let size = CELL_SIZES[usize::from(is_3d)] * scale;
        let cell = |vertex: usize| (vertices[vertex].as_vec3() / size as f32).floor().as_i64vec3().to_array();
        let mut seen = FxHashSet::default();
        edges.iter().find(|&&[a, b]| !seen.insert([cell(a).min(cell(b)), cell(a).max(cell(b))]))
    };
    let place = crate::words::place(vertices[clash(1.0)?[0]].xz());
    let scale = [0.1, 0.01].into_iter().find(|&scale| clash(scale).is_none()).unwrap_or(0.001);
    let setting =
        if is_3d { "navigation/3d/merge_rasterizer_cell_scale" } else { "navigation/2d/merge_rasterizer_cell_scale" };
    Some(format!(
        "Two edges at {place} are so close that Godot would take them for one, and its paths could break there. \
        In Godot's project settings, set {setting} to {scale}."
    ))
}
