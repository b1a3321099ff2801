//! A level's triangles as a game holds them in memory.

use std::sync::Arc;

use glam::DVec3;

use super::invalid::{Invalid, between, check_each, check_point};
use super::limits::{MAX_COST, MAX_TRIANGLES, MIN_COST};
use super::{FaceArea, FaceLabel, Marking, Model, TriangleSoup};

/// Names a [`TriangleMesh`] of one scene, and of its clones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TriangleMeshId(pub(crate) usize);

/// Vertices, and named parts whose triangles index them. A triangle's front is where its corners run
/// counter-clockwise. Give all the faces of a closed solid in one mesh, so that the floor inside it is not walkable.
///
/// ```
/// use navscope::{Scene, TriangleMesh};
///
/// let corners = [[0.0, 0.0, 0.0], [0.0, 0.0, 9.0], [9.0, 0.0, 9.0], [9.0, 0.0, 0.0]];
/// let mut scene = Scene::default();
/// scene.add_triangles(TriangleMesh::new(corners).part("lawn", [[0, 1, 2]]).area("pond", 5.0, [[0, 2, 3]]))?;
/// let path = scene.bake()?.find_path([6.0, 0.0, 1.0], [8.0, 0.0, 1.0]);
/// assert_eq!((path.length, path.cost), (2.0, 10.0));
/// # Ok::<(), navscope::BakeError>(())
/// ```
#[derive(Clone, Debug)]
pub struct TriangleMesh(TriangleSoup);

impl TriangleMesh {
    /// The vertices are in world space, as `f32` or `f64`.
    pub fn new(vertices: impl IntoIterator<Item = [impl Into<f64>; 3]>) -> Self {
        let mut soup = TriangleSoup::default();
        soup.vertices.extend(vertices.into_iter().map(|vertex| DVec3::from(vertex.map(Into::into))));
        Self(soup)
    }

    /// Adds triangles. Explanations call them by `name`.
    #[must_use]
    pub fn part(self, name: &str, triangles: impl IntoIterator<Item = [u32; 3]>) -> Self {
        self.with(name, None, triangles)
    }

    /// Adds triangles whose ground is an area: a unit of length on them costs `cost`, and a query can reprice or
    /// exclude them by `name`. The storeys above and below them are not in it.
    #[must_use]
    pub fn area(self, name: &str, cost: f64, triangles: impl IntoIterator<Item = [u32; 3]>) -> Self {
        self.with(name, Some(Marking::Area(FaceArea { name: Arc::from(name), cost })), triangles)
    }

    /// Adds triangles that do not block. The ground in or under them is an area, as with [`Mark::volume`](crate::Mark::volume).
    #[must_use]
    pub fn volume(self, name: &str, cost: f64, triangles: impl IntoIterator<Item = [u32; 3]>) -> Self {
        self.with(name, Some(Marking::Volume(FaceArea { name: Arc::from(name), cost })), triangles)
    }

    /// Adds the triangles of ladders, which get links as with [`Mark::ladder`](crate::Mark::ladder).
    #[must_use]
    pub fn ladder(self, name: &str, cost: f64, triangles: impl IntoIterator<Item = [u32; 3]>) -> Self {
        self.with(name, Some(Marking::Ladder(FaceArea { name: Arc::from(name), cost })), triangles)
    }

    /// Adds triangles that block, and give no ground.
    #[must_use]
    pub fn unwalkable(self, name: &str, triangles: impl IntoIterator<Item = [u32; 3]>) -> Self {
        self.with(name, Some(Marking::Unwalkable), triangles)
    }

    fn with(mut self, name: &str, marking: Option<Marking>, triangles: impl IntoIterator<Item = [u32; 3]>) -> Self {
        self.0.begin(FaceLabel { name: Some(name.into()), material: None, marking });
        self.0.triangles.extend(triangles);
        self
    }

    pub(super) fn into_model(self) -> Result<Model, Invalid> {
        let (Self(soup), refuse) = (self, |cause: String| Err(Invalid::new(cause)));
        let count = soup.vertices.len();
        check_each(&soup.vertices, |&vertex| check_point(&vertex.into())).map_err(|it| it.within("vertices"))?;
        let has_vertices = |corners: &[u32; 3]| match corners.iter().find(|&&corner| corner as usize >= count) {
            Some(corner) => refuse(format!("uses vertex {corner}, but there are {count}")),
            None => Ok(()),
        };
        check_each(&soup.triangles, has_vertices).map_err(|invalid| invalid.within("triangles"))?;
        if soup.triangles.len() > MAX_TRIANGLES {
            refuse(format!("a mesh may have at most {} triangles", crate::words::grouped(MAX_TRIANGLES)))?;
        }
        let model = Model::new(soup);
        let check_cost = |area: &FaceArea| {
            between(area.cost, MIN_COST, MAX_COST).map_err(|it| it.within("cost").within(&*area.name))
        };
        model.areas().chain(model.ladders()).try_for_each(check_cost)?;
        Ok(model)
    }
}
