//! The agent, areas and links of a mesh, as a GLB's `extras` and a Godot resource's metadata hold them.

use serde::{Deserialize, Serialize};

use crate::files::welded::Faces;
use crate::formats::loose_links::attach;
use crate::mesh::{KindId, NavMesh};
use crate::scene::{self, FinishedMesh, Level, MAX_COST, MIN_COST, Suggestion};

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Extras {
    pub radius: Option<f64>,
    pub height: Option<f64>,
    pub areas: Vec<Area>,
    pub links: Vec<Link>,
}

#[derive(Serialize, Deserialize)]
pub struct Area {
    name: String,
    cost: f64,
    /// The numbers of its faces.
    polygons: Vec<usize>,
}

#[derive(Serialize, Deserialize)]
pub struct Link {
    name: String,
    from: [f64; 3],
    to: [f64; 3],
    two_way: bool,
    cost: f64,
}

impl Extras {
    pub fn of(mesh: &NavMesh, faces: &Faces) -> Self {
        let name = |kind: KindId| mesh.kinds[kind.0 as usize].name.clone().unwrap_or_default();
        let areas = faces.by_kind().into_iter().filter(|area| area.0 != KindId::PLAIN);
        let areas =
            areas.map(|(kind, polygons)| Area { name: name(kind), cost: mesh.kinds[kind.0 as usize].cost, polygons });
        let links = mesh.links.in_order().into_iter().map(|hop| {
            let [from, to] = [hop.from, hop.to].map(|end| end.position().to_array());
            Link { name: name(hop.kind), from, to, two_way: hop.two_way, cost: hop.cost }
        });
        Self {
            radius: Some(mesh.body.radius),
            height: Some(mesh.body.height),
            areas: areas.collect(),
            links: links.collect(),
        }
    }

    /// A level of `mesh`, with these on it.
    pub fn onto(self, mut mesh: FinishedMesh) -> Result<Level, String> {
        let named = |name: String| Some(name).filter(|name| !name.is_empty());
        for (number, Area { name, cost, polygons }) in self.areas.into_iter().enumerate() {
            if !(MIN_COST..=MAX_COST).contains(&cost) {
                return Err(format!("area {number}: {cost} cannot be a cost"));
            }
            for polygon in polygons {
                let face = mesh
                    .faces
                    .get_mut(polygon)
                    .ok_or_else(|| format!("area {number}: there is no polygon {polygon}"))?;
                face.area = Some(mesh.areas.len());
            }
            mesh.areas.push((named(name), cost));
        }
        let link = |Link { name, from, to, two_way, cost }| scene::Link {
            name: named(name),
            two_way,
            cost: Some(cost),
            ..scene::Link::new(from, to)
        };
        let suggestion = self.radius.and_then(|radius| Suggestion::of_a_bake(radius, self.height, None));
        // The file's triangles are not quite the surface that the links were on.
        let reach = suggestion.map_or(0.0, |suggestion| suggestion.agent.height / 4.0).max(2.0 * mesh.lacks.precision);
        let links = self.links.into_iter().map(|own| (link(own), [reach; 2])).collect();
        let mut level = Level { suggestion, ..Level::of_finished(mesh) };
        attach(links, &mut level).map_err(|fault| fault.cause)?;
        Ok(level)
    }
}
