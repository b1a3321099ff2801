//! navscope's own mesh format.

use std::io::{self, Write};

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::welded::Welded;
use crate::mesh::{KindId, NavMesh};

#[derive(Serialize)]
struct Document<'a> {
    format: &'static str,
    version: u32,
    vertices: Vec<[f64; 3]>,
    polygons: Vec<Polygon>,
    areas: Vec<Area<'a>>,
    links: Vec<Link<'a>>,
}

#[derive(Serialize)]
struct Polygon {
    vertices: Vec<usize>,
    neighbors: Vec<Option<usize>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    area: Option<usize>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    detail: Vec<[[f64; 3]; 3]>,
}

#[derive(Serialize)]
struct Area<'a> {
    name: Option<&'a str>,
    cost: f64,
}

#[derive(Serialize)]
struct Link<'a> {
    name: Option<&'a str>,
    from: [f64; 3],
    to: [f64; 3],
    from_polygon: usize,
    to_polygon: usize,
    two_way: bool,
    cost: f64,
}

pub fn write(mesh: &NavMesh, out: &mut dyn Write) -> io::Result<()> {
    let kind = |id: KindId| &mesh.kinds[id.0 as usize];
    let Welded { vertices, rings } = Welded::of(mesh);
    let mut areas = Vec::new();
    let mut area_numbers: FxHashMap<KindId, usize> = FxHashMap::default();
    let mut polygons = Vec::with_capacity(mesh.polygon_count());
    for (poly, vertices) in mesh.polys().zip(rings) {
        let neighbors = mesh.upward_ring(poly).map(|(_, next)| next.map(|next| mesh.number_of(next))).collect();
        let is_uneven =
            mesh.has_detail(poly) || mesh.ring(poly).iter().any(|corner| corner.height != mesh.ring(poly)[0].height);
        let detail = mesh.surface(poly).filter(|_| is_uneven).map(|[a, b, c]| [a, c, b].map(Into::into)).collect();
        let area = Some(mesh.kind_of(poly)).filter(|&id| id != KindId::PLAIN).map(|id| {
            *area_numbers.entry(id).or_insert_with(|| {
                areas.push(Area { name: kind(id).name.as_deref(), cost: kind(id).cost });
                areas.len() - 1
            })
        });
        polygons.push(Polygon { vertices, neighbors, area, detail });
    }
    let mut hops: Vec<_> = mesh.links.hops.iter().filter(|hop| !hop.is_return).collect();
    hops.sort_by_key(|hop| hop.link);
    let links = hops.into_iter().map(|hop| Link {
        name: kind(hop.kind).name.as_deref(),
        from: hop.from.position().into(),
        to: hop.to.position().into(),
        from_polygon: mesh.number_of(hop.from.poly),
        to_polygon: mesh.number_of(hop.to.poly),
        two_way: hop.two_way,
        cost: hop.cost,
    });
    let document = Document { format: "navscope-mesh", version: 1, vertices, polygons, areas, links: links.collect() };
    serde_json::to_writer(&mut *out, &document)?;
    writeln!(out)
}
