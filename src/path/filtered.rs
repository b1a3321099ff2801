//! A mesh as one filter leaves it, for queries other than paths.

use super::{Filter, Ground};
use crate::geometry::IntoPoint;
use crate::mesh::{Hit, Location, NavMesh};

/// A mesh with a [`Filter`], under which the edge of an excluded area is a wall. Its methods are those of [`NavMesh`].
///
/// Making one looks up the filter's names, so keep it for many queries. A step that begins on excluded ground may
/// go on until it has left it.
///
/// ```
/// # let mut scene = navscope::Scene::default();
/// # scene.add(navscope::Piece::floor(navscope::Shape::rectangle([0.0, 0.0], [21.0, 11.0], 0.0)));
/// use navscope::{Filter, Piece, Shape};
///
/// scene.add(Piece::area(Shape::rectangle([0.0, 0.0], [2.0, 11.0], 0.0), "door", 1.0));
/// let mesh = scene.bake()?;
/// let shut = mesh.filtered(&Filter::default().exclude("door"));
/// let [west, east] = [-5.0, 5.0].map(|x| mesh.nearest([x, 0.0, 0.0], 1.0).expect("there is ground"));
/// assert_eq!(shut.raycast(west, east.position).map(|hit| hit.distance), Some(4.0));
/// assert!(mesh.are_joined(west, east) && !shut.are_joined(west, east));
/// # Ok::<(), navscope::BakeError>(())
/// ```
pub struct Filtered<'a>(Ground<'a>);

impl std::fmt::Debug for Filtered<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_struct("Filtered").finish_non_exhaustive()
    }
}

impl NavMesh {
    /// The mesh for rays, steps, and nearest and random points that keep to a filter.
    pub fn filtered(&self, filter: &Filter) -> Filtered<'_> {
        Filtered(Ground::new(self, filter))
    }

    /// Whether a path leads from one place to the other, by links too. It is far quicker than finding that path.
    pub fn are_joined(&self, from: Location, to: Location) -> bool {
        self.filtered(&Filter::default()).are_joined(from, to)
    }
}

impl Filtered<'_> {
    /// See [`NavMesh::nearest`].
    pub fn nearest<N>(&self, point: impl IntoPoint<N>, reach: f64) -> Option<Location> {
        self.0.surface().nearest(point.into_point(), reach)
    }

    /// See [`NavMesh::raycast`].
    pub fn raycast<N>(&self, from: Location, toward: impl IntoPoint<N>) -> Option<Hit> {
        self.0.surface().raycast(from, toward.into_point())
    }

    /// See [`NavMesh::move_along_surface`].
    pub fn move_along_surface<N>(&self, from: Location, toward: impl IntoPoint<N>) -> Location {
        self.0.surface().move_along(from, toward.into_point())
    }

    /// See [`NavMesh::distance_to_wall`].
    pub fn distance_to_wall(&self, from: Location, reach: f64) -> Option<Hit> {
        self.0.surface().distance_to_wall(from, reach)
    }

    /// See [`NavMesh::random_point`].
    pub fn random_point(&self, seed: u64) -> Option<Location> {
        self.0.surface().random_point(seed)
    }

    /// See [`NavMesh::random_point_near`].
    pub fn random_point_near(&self, from: Location, radius: f64, seed: u64) -> Location {
        self.0.surface().random_point_near(from, radius, seed)
    }

    /// See [`NavMesh::are_joined`]. If an area is excluded, this visits all the ground that `from` is joined to.
    pub fn are_joined(&self, from: Location, to: Location) -> bool {
        let mesh = self.0.mesh;
        let ends = mesh.spot_of(from).zip(mesh.spot_of(to));
        ends.is_some_and(|(from, to)| self.0.reach_from(from.poly)(to.poly))
    }
}
