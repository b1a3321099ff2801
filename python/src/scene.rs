//! A level, opened or built.

use std::path::PathBuf;

use navscope::{Piece, Shape, TriangleMesh};
use pyo3::prelude::*;

use crate::agent::Agent;
use crate::convert::{self, Numbers, point, rows_of};
use crate::errors::{of_bake, of_file};
use crate::mesh::NavMesh;
use crate::query::{Query, or_default};
use crate::results::Explanation;
use crate::threads;

/// Names a floor, an obstacle or an area of a scene.
#[pyclass(frozen, eq, hash, module = "navscope")]
#[derive(PartialEq, Hash)]
pub struct PieceId(navscope::PieceId);

/// A level with an agent. Outlines are rows of (x, z).
#[pyclass(module = "navscope")]
pub struct Scene(pub navscope::Scene);

fn shape(outline: &Numbers, holes: Option<Vec<Numbers>>) -> PyResult<Shape> {
    let holes = holes.iter().flatten().map(|hole| rows_of::<2>("a hole", hole)).collect::<PyResult<Vec<_>>>()?;
    Ok(Shape::polygon_with_holes(rows_of::<2>("outline", outline)?, holes))
}

#[pymethods]
impl Scene {
    #[new]
    #[pyo3(signature = (agent=None))]
    fn new(agent: Option<&Agent>) -> Self {
        let mut scene = navscope::Scene::default();
        scene.agent = agent.map_or(scene.agent, |agent| agent.0);
        Self(scene)
    }

    /// Reads a scene file, or a bare level in any format that navscope opens.
    #[staticmethod]
    fn open(py: Python, path: PathBuf) -> PyResult<Self> {
        threads::run(py, || navscope::Scene::open(path)).map(Self).map_err(of_file)
    }

    #[getter]
    fn agent(&self) -> Agent {
        Agent(self.0.agent)
    }

    #[setter]
    fn set_agent(&mut self, agent: &Agent) {
        self.0.agent = agent.0;
    }

    /// The side of a tile. None chooses it from the scene, and 0 makes one tile.
    #[getter]
    fn tile_size(&self) -> Option<f64> {
        self.0.settings.tile_size
    }

    #[setter]
    fn set_tile_size(&mut self, size: Option<f64>) {
        self.0.settings.tile_size = size;
    }

    /// Islands with less area than this are dropped. None chooses it from the agent.
    #[getter]
    fn min_island_area(&self) -> Option<f64> {
        self.0.settings.min_island_area
    }

    #[setter]
    fn set_min_island_area(&mut self, area: Option<f64>) {
        self.0.settings.min_island_area = area;
    }

    /// Two opposite corners, as (x, z), of the only part to bake. Endless terrain needs them.
    #[getter]
    fn bounds(&self) -> Option<[[f64; 2]; 2]> {
        self.0.settings.bounds
    }

    #[setter]
    fn set_bounds(&mut self, corners: Option<[[f64; 2]; 2]>) {
        self.0.settings.bounds = corners;
    }

    /// The agent of one of the scene file's profiles.
    fn profile(&self, name: &str) -> Option<Agent> {
        self.0.profile(name).map(Agent)
    }

    #[pyo3(signature = (outline, *, holes=None, elevation=0.0))]
    fn add_floor(&mut self, outline: Numbers, holes: Option<Vec<Numbers>>, elevation: f64) -> PyResult<PieceId> {
        let mut piece = Piece::floor(shape(&outline, holes)?);
        piece.elevation = elevation;
        Ok(PieceId(self.0.add(piece)))
    }

    #[pyo3(signature = (outline, *, holes=None, name=None, elevation=0.0, height=None))]
    fn add_obstacle(
        &mut self,
        outline: Numbers,
        holes: Option<Vec<Numbers>>,
        name: Option<String>,
        elevation: f64,
        height: Option<f64>,
    ) -> PyResult<PieceId> {
        let mut piece = Piece::obstacle(shape(&outline, holes)?);
        piece.name = name;
        piece.elevation = elevation;
        piece.height = height;
        Ok(PieceId(self.0.add(piece)))
    }

    /// Adds ground that has a name, and a cost for each unit of length.
    #[pyo3(signature = (outline, name, cost=1.0, *, holes=None))]
    fn add_area(&mut self, outline: Numbers, name: &str, cost: f64, holes: Option<Vec<Numbers>>) -> PyResult<PieceId> {
        Ok(PieceId(self.0.add(Piece::area(shape(&outline, holes)?, name, cost))))
    }

    fn remove(&mut self, piece: &PieceId) {
        self.0.remove(piece.0);
    }

    #[pyo3(signature = (start, end, *, name=None, two_way=true, cost=None))]
    fn add_link(
        &mut self,
        start: Numbers,
        end: Numbers,
        name: Option<String>,
        two_way: bool,
        cost: Option<f64>,
    ) -> PyResult<()> {
        let mut link = navscope::Link::new(point("start", &start)?, point("end", &end)?);
        link.name = name;
        link.two_way = two_way;
        link.cost = cost;
        self.0.add_link(link);
        Ok(())
    }

    /// Adds a 3D level or a part of one. With a cost, its ground is an area of that name.
    #[pyo3(signature = (vertices, triangles, *, name="level", cost=None))]
    fn add_triangles(
        &mut self,
        py: Python,
        vertices: Numbers,
        triangles: Numbers,
        name: &str,
        cost: Option<f64>,
    ) -> PyResult<()> {
        let mesh = TriangleMesh::new(rows_of::<3>("vertices", &vertices)?);
        let triangles = convert::triangles(&triangles)?;
        let mesh = match cost {
            Some(cost) => mesh.area(name, cost, triangles),
            None => mesh.part(name, triangles),
        };
        threads::run(py, || self.0.add_triangles(mesh)).map(drop).map_err(of_bake)
    }

    fn bake(&self, py: Python) -> PyResult<NavMesh> {
        let mesh = threads::run(py, || self.0.bake()).map_err(of_bake)?;
        Ok(NavMesh(mesh))
    }

    /// Says why there is no path from `start` to `goal`, and what would open one.
    #[pyo3(signature = (start, goal, query=None))]
    fn explain(&self, py: Python, start: Numbers, goal: Numbers, query: Option<&Query>) -> PyResult<Explanation> {
        let start = point("start", &start)?;
        let goal = point("goal", &goal)?;
        let found = threads::run(py, || self.0.explain(start, goal, &or_default(query))).map_err(of_bake)?;
        Explanation::of(py, found, self.0.agent)
    }
}
