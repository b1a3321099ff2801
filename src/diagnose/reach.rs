//! What cannot be reached from a place, and what cannot be left.
//!
//! Past the first 150 islands, a flat level's get their own place as that of the cause, and a 3D level's are only
//! measured.

use super::ends::{misplaced_end, without_mesh};
use super::explain::explain_all;
use super::explanation::{Diagnosis, Explanation};
use super::link_fixes::open_ground;
use super::trial::Attempt;
use crate::geometry::{IntoPoint, Point};
use crate::mesh::{island_places, islands_leading_to, islands_reached};
use crate::path::Query;
use crate::scene::{BakeError, Invalid, Scene};
use crate::world::{Baked, Cancelled, Progress};

/// What [`Scene::reach`] found. Both lists go from the largest island down.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Reach<Why = Explanation> {
    /// The islands that cannot be reached, each with the explanation of the way there.
    pub cut_off: Vec<Island<Why>>,
    /// The islands that can be reached, and from which there is no way back, each with the explanation of that way.
    pub traps: Vec<Island<Why>>,
}

/// Ground that can be walked within.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Island<Why = Explanation> {
    /// Seen from above.
    pub area: f64,
    /// A point on it.
    pub point: [f64; 3],
    /// Why there is no way.
    pub explanation: Why,
}

impl Scene {
    /// Lists all the ground that cannot be reached from a point, and all that cannot be left. It takes a few bakes,
    /// however many islands there are. Each fix works, but [`Self::explain`] may find a smaller one. It fails if the
    /// point is off the mesh.
    ///
    /// ```
    /// use navscope::{Cause, Piece, Query, Scene, Shape};
    ///
    /// let mut scene = Scene::default();
    /// scene.add(Piece::floor(Shape::rectangle([0.0, 0.0], [20.0, 6.0], 0.0)));
    /// scene.add(Piece::obstacle(Shape::rectangle([0.0, 0.4], [1.0, 5.2], 0.0)));
    /// let reach = scene.reach([-8.0, 0.0, 0.0], &Query::default())?;
    /// assert_eq!(reach.cut_off[0].explanation.cause, Cause::TooNarrow);
    /// # Ok::<(), navscope::BakeError>(())
    /// ```
    pub fn reach<N>(&self, from: impl IntoPoint<N>, query: &Query) -> Result<Reach, BakeError> {
        let from = from.into_point();
        let found = self.diagnosed(&[[from; 2]], query, |baked, progress| reach(baked, from, query, progress))?;
        let Reach { cut_off, traps } = found.map_err(|why| BakeError(Invalid::new(why.message)))?;
        let plain = |Island { area, point, explanation }: Island<Diagnosis>| Island {
            area,
            point,
            explanation: explanation.into(),
        };
        let [cut_off, traps] = [cut_off, traps].map(|islands| islands.into_iter().map(plain).collect());
        Ok(Reach { cut_off, traps })
    }
}

/// The inner error says why `from` is not on the mesh.
pub fn reach(
    baked: &Baked,
    from: Point,
    query: &Query,
    progress: &Progress,
) -> Result<Result<Reach<Diagnosis>, Box<Diagnosis>>, Cancelled> {
    let (mesh, standing) = (open_ground(baked.mesh(), query), Attempt::new(baked, [from; 2], query));
    let start = standing.route.ends[0]
        .filter(|_| standing.gets_through())
        .and_then(|spot| mesh.locate(mesh.point_of(spot), 0.01));
    let Some(start) = start else {
        let why = misplaced_end(&standing, [from; 2], query).unwrap_or_else(|| without_mesh(baked, [from; 2], 0));
        return Ok(Err(Box::new(why)));
    };
    let (reached, leads_back) =
        (islands_reached(&mesh, [start.poly], |_| true), islands_leading_to(&mesh, start.poly, |_| true));
    let places = island_places(&mesh).into_iter().filter(|&(island, _)| !reached[island] || !leads_back[island]);
    let places: Vec<_> = places.collect();
    let route = |&(island, at): &(usize, glam::DVec3)| {
        let there = Point { height: mesh.relief.map(|_| at.y), ..at.into() };
        if reached[island] { [there, from] } else { [from, there] }
    };
    let routes: Vec<[Point; 2]> = places.iter().map(route).collect();
    let mut reach = Reach { cut_off: Vec::new(), traps: Vec::new() };
    for ((island, at), explanation) in places.into_iter().zip(explain_all(baked, &routes, query, progress)?) {
        let list = if reached[island] { &mut reach.traps } else { &mut reach.cut_off };
        list.push(Island { area: mesh.islands.areas[island], point: at.into(), explanation });
    }
    Ok(Ok(reach))
}
