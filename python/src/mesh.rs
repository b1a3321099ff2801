//! A baked mesh and its queries.

use std::path::PathBuf;

use navscope::{Filtered, Location, Point};
use numpy::{PyArray3, PyArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use rayon::prelude::*;

use crate::convert::{Numbers, Rows, Vector, point, points, rows, vector};
use crate::errors::of_file;
use crate::query::{Query, or_default};
use crate::results::{Hit, Link, Path};
use crate::threads;

/// Well above real use, and well below what would exhaust memory.
const MOST_POINTS: u64 = 100_000_000;

/// Convex polygons that cover the ground where an agent's centre may be. It never changes.
#[pyclass(frozen, module = "navscope")]
pub struct NavMesh(pub navscope::NavMesh);

impl NavMesh {
    fn filtered(&self, query: Option<&Query>) -> Filtered<'_> {
        self.0.filtered(&or_default(query).filter)
    }

    /// Where a query begins: the place to which a path's end would move.
    fn located(&self, name: &str, given: &Numbers, query: Option<&Query>) -> PyResult<Location> {
        let place = point(name, given)?;
        self.0.snapped(place, &or_default(query)).ok_or_else(|| {
            PyValueError::new_err(format!("{name} is off the mesh; `nearest` finds the nearest point that is on it"))
        })
    }
}

#[pymethods]
impl NavMesh {
    /// Reads a finished mesh from a file, with no bake.
    #[staticmethod]
    fn load(py: Python, path: PathBuf) -> PyResult<Self> {
        threads::run(py, || navscope::NavMesh::load(path)).map(Self).map_err(of_file)
    }

    /// Reads what `to_bytes` gave.
    #[staticmethod]
    fn from_bytes(py: Python, data: &[u8]) -> PyResult<Self> {
        threads::run(py, || navscope::NavMesh::from_bytes(data)).map(Self).map_err(of_file)
    }

    fn to_bytes<'py>(&self, py: Python<'py>) -> Bound<'py, PyBytes> {
        PyBytes::new(py, &threads::run(py, || self.0.to_bytes()))
    }

    /// Writes the format that the extension names. Returns a sentence on each thing that it could not hold.
    fn export(&self, py: Python, path: PathBuf) -> PyResult<Vec<String>> {
        threads::run(py, || self.0.export(path)).map_err(of_file)
    }

    /// The walkable area, seen from above.
    #[getter]
    fn area(&self) -> f64 {
        self.0.area()
    }

    #[getter]
    fn polygon_count(&self) -> usize {
        self.0.polygon_count()
    }

    #[getter]
    fn island_count(&self) -> usize {
        self.0.island_count()
    }

    /// Its surface, with the shape (triangles, 3 corners, 3 coordinates).
    fn triangles<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray3<f64>>> {
        let triangles: Vec<_> = self.0.polygons().filter_map(|id| self.0.triangles(id)).flatten().collect();
        let count = triangles.len();
        rows(py, triangles.into_flattened()).reshape([count, 3, 3])
    }

    fn links(&self, py: Python) -> Vec<Link> {
        self.0.links().into_iter().map(|link| Link::of(py, link)).collect()
    }

    #[pyo3(signature = (start, goal, query=None))]
    fn find_path(&self, py: Python, start: Numbers, goal: Numbers, query: Option<&Query>) -> PyResult<Path> {
        let start = point("start", &start)?;
        let goal = point("goal", &goal)?;
        Ok(Path::of(py, py.detach(|| self.0.find_path_with(start, goal, &or_default(query)))))
    }

    /// One path for each row of `starts` and `goals`, found on all cores.
    #[pyo3(signature = (starts, goals, query=None))]
    fn find_paths(&self, py: Python, starts: Numbers, goals: Numbers, query: Option<&Query>) -> PyResult<Vec<Path>> {
        let starts = points("starts", &starts)?;
        let goals = points("goals", &goals)?;
        if starts.len() != goals.len() {
            return Err(PyValueError::new_err(format!("there are {} starts, but {} goals", starts.len(), goals.len())));
        }
        let routes: Vec<[Point; 2]> = starts.into_iter().zip(goals).map(Into::into).collect();
        let query = or_default(query);
        let paths: Vec<_> = threads::run(py, || {
            let mesh = self.0.prepared_for(&routes, &query);
            routes.par_iter().map(|&[start, goal]| mesh.find_path_with(start, goal, &query)).collect()
        });
        Ok(paths.into_iter().map(|path| Path::of(py, path)).collect())
    }

    /// The row of the goal that is cheapest to reach, and the path to it. None if no goal is reached.
    #[pyo3(signature = (start, goals, query=None))]
    fn find_path_to_nearest(
        &self,
        py: Python,
        start: Numbers,
        goals: Numbers,
        query: Option<&Query>,
    ) -> PyResult<Option<(usize, Path)>> {
        let start = point("start", &start)?;
        let goals = points("goals", &goals)?;
        let found = py.detach(|| self.0.find_path_to_nearest(start, goals, &or_default(query)));
        Ok(found.map(|(row, path)| (row, Path::of(py, path))))
    }

    /// The nearest point of the mesh. None if there is none within `reach`.
    #[pyo3(signature = (at, reach=None, query=None))]
    fn nearest<'py>(
        &self,
        at: Numbers<'py>,
        reach: Option<f64>,
        query: Option<&Query>,
    ) -> PyResult<Option<Vector<'py>>> {
        let found = self.filtered(query).nearest(point("at", &at)?, reach.unwrap_or(f64::INFINITY));
        Ok(found.map(|found| vector(at.py(), found.position)))
    }

    /// The first wall on the straight way. None if the way is clear.
    #[pyo3(signature = (start, toward, query=None))]
    fn raycast(&self, py: Python, start: Numbers, toward: Numbers, query: Option<&Query>) -> PyResult<Option<Hit>> {
        let hit = self.filtered(query).raycast(self.located("start", &start, query)?, point("toward", &toward)?);
        Ok(hit.map(|hit| Hit::of(py, hit)))
    }

    /// One step of a character, which slides along walls.
    #[pyo3(signature = (start, toward, query=None))]
    fn move_along_surface<'py>(
        &self,
        start: Numbers<'py>,
        toward: Numbers,
        query: Option<&Query>,
    ) -> PyResult<Vector<'py>> {
        let from = self.located("start", &start, query)?;
        Ok(vector(start.py(), self.filtered(query).move_along_surface(from, point("toward", &toward)?).position))
    }

    /// The nearest edge of the mesh. None if there is none within `reach`.
    #[pyo3(signature = (at, reach=None, query=None))]
    fn distance_to_wall(
        &self,
        py: Python,
        at: Numbers,
        reach: Option<f64>,
        query: Option<&Query>,
    ) -> PyResult<Option<Hit>> {
        let hit =
            self.filtered(query).distance_to_wall(self.located("at", &at, query)?, reach.unwrap_or(f64::INFINITY));
        Ok(hit.map(|hit| Hit::of(py, hit)))
    }

    /// Points drawn evenly from the mesh, or from the ground that is reached within `radius` of `near`.
    #[pyo3(signature = (count, *, seed=0, near=None, radius=None, query=None))]
    fn random_points<'py>(
        &self,
        py: Python<'py>,
        count: u64,
        seed: u32,
        near: Option<Numbers>,
        radius: Option<f64>,
        query: Option<&Query>,
    ) -> PyResult<Rows<'py>> {
        if count > MOST_POINTS {
            return Err(PyValueError::new_err(format!("count must be at most {MOST_POINTS}, but is {count}")));
        } else if near.is_none() && radius.is_some() {
            return Err(PyValueError::new_err("a radius needs a place to be `near`"));
        }
        let center = near.map(|near| self.located("near", &near, query)).transpose()?;
        let mesh = self.filtered(query);
        let draw = |number: u64| {
            // No two seeds share a draw.
            let seed = u64::from(seed) << 32 | number;
            match center {
                Some(center) => Some(mesh.random_point_near(center, radius.unwrap_or(f64::INFINITY), seed)),
                None => mesh.random_point(seed),
            }
        };
        Ok(rows(py, py.detach(|| (0..count).map_while(draw).map(|found| found.position).collect())))
    }

    /// Whether a path leads from `start` to `goal`. It is far quicker than finding that path.
    #[pyo3(signature = (start, goal, query=None))]
    fn are_joined(&self, start: Numbers, goal: Numbers, query: Option<&Query>) -> PyResult<bool> {
        let snapped =
            |name: &str, given: &Numbers| PyResult::Ok(self.0.snapped(point(name, given)?, &or_default(query)));
        let ends = snapped("start", &start)?.zip(snapped("goal", &goal)?);
        Ok(ends.is_some_and(|(start, goal)| self.filtered(query).are_joined(start, goal)))
    }

    /// The name of the area at a place. None for plain ground.
    fn area_name(&self, at: Numbers) -> PyResult<Option<&str>> {
        Ok(self.0.area_name(self.located("at", &at, None)?.polygon))
    }

    /// The number of the island at a place.
    fn island(&self, at: Numbers) -> PyResult<Option<usize>> {
        Ok(self.0.island(self.located("at", &at, None)?.polygon))
    }

    fn __reduce__<'py>(this: &Bound<'py, Self>) -> PyResult<(Bound<'py, PyAny>, (Bound<'py, PyBytes>,))> {
        Ok((this.get_type().getattr("from_bytes")?, (this.get().to_bytes(this.py()),)))
    }

    fn __repr__(&self) -> String {
        format!(
            "<NavMesh: polygons {}, islands {}, area {:.1}>",
            self.polygon_count(),
            self.island_count(),
            self.area()
        )
    }

    fn _repr_svg_(&self, py: Python) -> String {
        py.detach(|| crate::picture::svg(&self.0))
    }
}
