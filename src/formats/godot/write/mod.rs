//! Godot 4 text resources and scenes. Godot's faces run clockwise seen from above, in 2D as in 3D.

mod spacing;

use std::io::{self, Write};

use glam::{DVec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

use crate::files::welded::Faces;
use crate::formats::export::convex::Ring;
use crate::geometry::{UnionFind, cycle};
use crate::mesh::{Hop, KindId, NavMesh};
use crate::words;
use spacing::spaced;

/// From Godot 4.5.1 on, vertices in one cell of this size are taken for one: in 2D, and in 3D.
const MERGE_CELLS: [f64; 2] = [0.1, 0.025];
/// A NavigationAgent gives up after searching this many polygons, unless it is told otherwise.
const MOST_SEARCHED: usize = 4096;

pub struct Godot<'a> {
    mesh: &'a NavMesh,
    is_3d: bool,
    pub faces: Faces,
    /// A place where vertices could not be kept apart.
    crowded: Option<DVec3>,
}

impl<'a> Godot<'a> {
    pub fn new(mesh: &'a NavMesh, faces: Faces, is_3d: bool) -> Self {
        let (faces, crowded) = spaced(faces, MERGE_CELLS[usize::from(is_3d)], is_3d);
        Self { mesh, is_3d, faces, crowded }
    }

    fn dimensions(&self) -> u8 {
        2 + u8::from(self.is_3d)
    }

    fn class(&self) -> &'static str {
        if self.is_3d { "NavigationMesh" } else { "NavigationPolygon" }
    }

    fn numbers(&self, point: DVec3) -> String {
        if self.is_3d { listed(point.as_vec3().to_array()) } else { listed(point.xz().as_vec2().to_array()) }
    }

    fn ends(&self, hop: &Hop) -> [String; 2] {
        [hop.from, hop.to].map(|end| format!("Vector{}({})", self.dimensions(), self.numbers(end.position())))
    }

    fn name(&self, kind: KindId) -> &str {
        self.mesh.kinds[kind.0 as usize].name.as_deref().unwrap_or_default()
    }

    fn write_polygons<'r>(&self, rings: impl Iterator<Item = &'r Ring>, out: &mut dyn Write) -> io::Result<()> {
        let (mut vertices, mut numbers) = (Vec::new(), FxHashMap::default());
        let mut number = |&corner: &usize| {
            *numbers.entry(corner).or_insert_with(|| {
                vertices.push(self.numbers(self.faces.vertices[corner]));
                vertices.len() - 1
            })
        };
        // Reversed about the second corner, so that the same three come first.
        let reversed = |ring: &'r Ring| ring[..3].iter().rev().chain(ring[3..].iter().rev());
        let polygons =
            listed(rings.map(|ring| format!("PackedInt32Array({})", listed(reversed(ring).map(&mut number)))));
        writeln!(
            out,
            "vertices = PackedVector{}Array({})\npolygons = [{polygons}]",
            self.dimensions(),
            listed(vertices)
        )?;
        if self.is_3d {
            writeln!(out, "agent_height = {:?}", self.mesh.body.height)?;
        }
        writeln!(out, "agent_radius = {:?}", self.mesh.body.radius)
    }

    /// One resource, with the areas and links in its metadata.
    pub fn write_resource(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "[gd_resource type=\"{}\" format=3]\n\n[resource]", self.class())?;
        self.write_polygons(self.faces.faces.iter().map(|face| &face.0), out)?;
        let areas = self.faces.by_kind().into_iter().filter(|area| area.0 != KindId::PLAIN).map(|(kind, polygons)| {
            let (name, cost, polygons) =
                (quoted(self.name(kind)), self.mesh.kinds[kind.0 as usize].cost, listed(polygons));
            format!("{{\"name\": {name}, \"cost\": {cost:?}, \"polygons\": PackedInt32Array({polygons})}}")
        });
        let links = self.mesh.links.in_order().into_iter().map(|hop @ &Hop { two_way, cost, .. }| {
            let (name, [from, to]) = (quoted(self.name(hop.kind)), self.ends(hop));
            format!("{{\"name\": {name}, \"from\": {from}, \"to\": {to}, \"two_way\": {two_way}, \"cost\": {cost:?}}}")
        });
        writeln!(out, "metadata/areas = [{}]\nmetadata/links = [{}]", listed(areas), listed(links))
    }

    /// A scene with a region for each kind of ground, and a node for each link.
    pub fn write_scene(&self, out: &mut dyn Write) -> io::Result<()> {
        let (kinds, dimensions) = (self.faces.by_kind(), self.dimensions());
        writeln!(out, "[gd_scene format=3]")?;
        for (kind, faces) in &kinds {
            writeln!(out, "\n[sub_resource type=\"{}\" id=\"ground_{}\"]", self.class(), kind.0)?;
            self.write_polygons(faces.iter().map(|&face| &self.faces.faces[face].0), out)?;
        }
        writeln!(out, "\n[node name=\"Navigation\" type=\"Node{dimensions}D\"]")?;
        let mut uses: FxHashMap<String, usize> = FxHashMap::default();
        let mut node = |kind: KindId, unnamed: &str, class: &str| {
            // Siblings need different names, and Godot allows no punctuation of a node's path in one.
            let name = Some(self.name(kind)).filter(|name| !name.is_empty()).unwrap_or(unnamed);
            let name = name.replace(|letter: char| !letter.is_alphanumeric() && letter != ' ', "_");
            let count = *uses.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1);
            let name = if count == 1 { name } else { format!("{name}-{count}") };
            let own_name = quoted(self.name(kind));
            format!("\n[node name=\"{name}\" type=\"{class}{dimensions}D\" parent=\".\"]\nmetadata/kind = {own_name}")
        };
        let key = if self.is_3d { "navigation_mesh" } else { "navigation_polygon" };
        for &kind in kinds.keys() {
            writeln!(out, "{}\n{key} = SubResource(\"ground_{}\")", node(kind, "Ground", "NavigationRegion"), kind.0)?;
            // The regions share their edges exactly. Joining edges that are only near would open thin walls.
            writeln!(out, "use_edge_connections = false\ntravel_cost = {:?}", self.mesh.kinds[kind.0 as usize].cost)?;
        }
        for hop in self.mesh.links.in_order() {
            let ([from, to], length) = (self.ends(hop), hop.from.position().distance(hop.to.position()));
            // Godot's search takes no notice of `enter_cost`, so that is only for a link with no length.
            let [enter, travel] = if length > 0.0 { [0.0, hop.cost / length] } else { [hop.cost, 1.0] };
            writeln!(out, "{}\nbidirectional = {}", node(hop.kind, "Link", "NavigationLink"), hop.two_way)?;
            writeln!(
                out,
                "start_position = {from}\nend_position = {to}\nenter_cost = {enter:?}\ntravel_cost = {travel:?}"
            )?;
        }
        Ok(())
    }

    pub fn warnings(&self) -> Vec<String> {
        let crowded = self.crowded.map(|at| {
            format!(
                "Vertices at {} are too close for Godot to tell apart, and its paths could break there. Export a larger \
                level, or set navigation/{}d/merge_rasterizer_cell_scale to 0.01 in Godot's project settings.",
                words::place(at.xz()),
                self.dimensions()
            )
        });
        let large = Some(self.largest_island()).filter(|&count| count > MOST_SEARCHED).map(|count| {
            format!(
                "One island has {} polygons, and Godot gives up a search after {}. For long routes, set \
                path_search_max_polygons to 0 on each NavigationAgent.",
                words::grouped(count),
                words::grouped(MOST_SEARCHED)
            )
        });
        crowded.into_iter().chain(large).collect()
    }

    /// The number of faces that a search could reach. With links, that may be all of them.
    fn largest_island(&self) -> usize {
        let Faces { vertices, faces } = &self.faces;
        let (mut joined, mut counts) = (UnionFind::new(vertices.len()), vec![0; vertices.len()]);
        faces.iter().flat_map(|face| cycle(&face.0)).for_each(|[a, b]| joined.unite(a as u32, b as u32));
        faces.iter().for_each(|face| counts[joined.find(face.0[0] as u32) as usize] += 1);
        if self.mesh.links.hops.is_empty() { counts.into_iter().max().unwrap_or(0) } else { faces.len() }
    }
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
