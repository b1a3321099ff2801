//! A navmesh that was made earlier, or by another tool, as its file has it.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{DAffine3, DVec3};

use super::{DetourPins, Marking, Model, TriangleSoup};
use crate::geometry::SavedWalls;
use crate::geometry::space::Triangle;

#[derive(Clone, Debug, Default)]
pub struct FinishedMesh {
    pub vertices: Vec<DVec3>,
    pub faces: Vec<Face>,
    /// The name and the cost of each kind of ground.
    pub areas: Vec<(Option<String>, f64)>,
    /// How far it may be from the ground that it was baked on, if that was uneven.
    pub tolerance: Option<f64>,
    /// Whether its file says what is joined, or navscope wrote it, so that a hairline between two faces is a thin wall.
    pub has_no_cracks: bool,
    /// Whether its numbers were never rounded to 32 bits.
    pub is_exact: bool,
    /// The widest crack that is to be mended.
    pub weld: f64,
    pub lacks: Lacks,
    /// The numbers that its kinds have for Detour, if its file says.
    pub detour: DetourPins,
    /// For the name of each kind that is shut to a default query, the navigation layers of which any one opens it.
    pub layers: BTreeMap<String, Vec<String>>,
    /// Those of its level, if its file has them.
    pub level_walls: Arc<SavedWalls>,
}

/// What the format of a finished mesh cannot hold.
#[derive(Clone, Copy, Debug, Default)]
pub struct Lacks {
    pub areas: bool,
    pub names: bool,
    pub costs: bool,
    pub links: bool,
    /// How far the outline may have been moved to suit it.
    pub precision: f64,
}

impl Lacks {
    pub fn or(self, other: Self) -> Self {
        Self {
            areas: self.areas || other.areas,
            names: self.names || other.names,
            costs: self.costs || other.costs,
            links: self.links || other.links,
            precision: self.precision.max(other.precision),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Face {
    /// Three or more indices of vertices. They should run counter-clockwise seen from above.
    pub corners: Vec<u32>,
    /// Whether the edge from each corner is a wall. Empty if the file does not say.
    pub walls: Vec<bool>,
    pub area: Option<usize>,
    pub detail: Vec<Triangle>,
}

impl FinishedMesh {
    /// A mesh of those of the faces that are walkable. Vertices that none of them uses are left out.
    pub fn of_faces<'a>(vertices: &[DVec3], faces: impl Iterator<Item = (Vec<u32>, Option<&'a Marking>)>) -> Self {
        let (mut mesh, mut numbers) = (Self::default(), vec![None; vertices.len()]);
        for (mut corners, marking) in faces.filter(|face| matches!(face.1, None | Some(Marking::Area(_)))) {
            for corner in &mut corners {
                *corner = *numbers[*corner as usize].get_or_insert_with(|| {
                    mesh.vertices.push(vertices[*corner as usize]);
                    mesh.vertices.len() as u32 - 1
                });
            }
            let area =
                marking.and_then(Marking::area).map(|area| mesh.area_number(Some(area.name.to_string()), area.cost));
            mesh.faces.push(Face { corners, area, ..Face::default() });
        }
        mesh
    }

    /// The number of a kind of ground, which is added if it is new.
    pub fn area_number(&mut self, name: Option<String>, cost: f64) -> usize {
        self.areas.iter().position(|area| area.0 == name && area.1 == cost).unwrap_or_else(|| {
            self.areas.push((name, cost));
            self.areas.len() - 1
        })
    }

    /// A transformed copy. `transform` must scale uniformly.
    pub fn transformed(&self, transform: DAffine3) -> Self {
        let mut mesh = self.clone();
        let details = mesh.faces.iter_mut().flat_map(|face| face.detail.iter_mut().flatten());
        mesh.vertices.iter_mut().chain(details).for_each(|point| *point = transform.transform_point3(*point));
        mesh.level_walls = Arc::new(self.level_walls.transformed(transform));
        mesh.lacks.precision *= transform.x_axis.length();
        Self { tolerance: mesh.tolerance.map(|tolerance| tolerance * transform.x_axis.length()), ..mesh }
    }

    /// A copy with x negated, whose faces still face up.
    pub fn mirrored(&self) -> Self {
        let mut mesh = self.transformed(DAffine3::from_scale(DVec3::new(-1.0, 1.0, 1.0)));
        for Face { corners, walls, detail, .. } in &mut mesh.faces {
            corners[1..].reverse();
            walls.reverse();
            detail.iter_mut().for_each(|triangle| triangle.reverse());
        }
        mesh
    }

    /// Its surface with every triangle facing up, for framing and picking.
    pub fn surface(&self) -> Model {
        let mut soup = TriangleSoup::default();
        soup.vertices.clone_from(&self.vertices);
        for Face { corners, detail, .. } in &self.faces {
            let fan = corners[1..].windows(2).map(|pair| [corners[0], pair[0], pair[1]]);
            soup.triangles.extend(fan.filter(|_| detail.is_empty()));
            for triangle in detail {
                soup.triangles.push([0, 1, 2].map(|corner| soup.vertices.len() as u32 + corner));
                soup.vertices.extend(triangle);
            }
        }
        for corners in &mut soup.triangles {
            if crate::geometry::space::normal(corners.map(|corner| soup.vertices[corner as usize])).y < 0.0 {
                corners.reverse();
            }
        }
        Model::new(soup)
    }
}
