//! What a scene is made of: floors, obstacles, areas, links and probes.

use super::{Agent, Shape};
use crate::geometry::convex::Plane;
use crate::geometry::{IntoPoint, Point};

/// Names a piece of one scene, and of its clones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PieceId(pub(crate) usize);

/// Names a link of one scene, and of its clones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LinkId(pub(crate) usize);

/// What a piece does to the ground under it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Role {
    /// Makes it walkable.
    Floor,
    /// Takes it away from the agents that cannot get over or under the piece.
    Obstacle,
    /// Gives it a name and a cost.
    Area,
}

impl Role {
    pub(crate) const ALL: [Self; 3] = [Self::Floor, Self::Obstacle, Self::Area];

    /// The key in a scene file.
    pub(crate) fn key(self) -> &'static str {
        match self {
            Self::Floor => "floor",
            Self::Obstacle => "obstacle",
            Self::Area => "area",
        }
    }
}

/// A floor, an obstacle or an area.
///
/// ```
/// # let mut scene = navscope::Scene::default();
/// # scene.add(navscope::Piece::floor(navscope::Shape::rectangle([0.0, 0.0], [21.0, 11.0], 0.0)));
/// use navscope::{Piece, Shape};
///
/// let open = scene.bake()?.area();
/// let mut kerb = Piece::obstacle(Shape::rectangle([0.0, 0.0], [1.0, 11.0], 0.0));
/// kerb.height = Some(0.2); // lower than the agent's climb
/// scene.add(kerb);
/// assert_eq!(scene.bake()?.area(), open);
/// # Ok::<(), navscope::BakeError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Piece {
    /// What it does.
    pub role: Role,
    /// Its footprint.
    pub shape: Shape,
    /// Used in explanations. Areas and links of one name are one kind, which a [`Filter`](crate::Filter) can name.
    pub name: Option<String>,
    /// From its underside to its top, for an obstacle or an area. `None` has no top.
    pub height: Option<f64>,
    /// The height of its underside, for an obstacle or an area.
    pub elevation: f64,
    /// What a unit of length costs in an area. `None` takes the cost of another area of its name, or else 1.
    pub cost: Option<f64>,
    /// For a floor: whether it erases the obstacles of imported flat levels under it, such as a scan's specks.
    pub erases: bool,
    /// The plane of this floor, or of the floor that this piece was drawn on. Only a floor's own plane may slope.
    /// `None` if the piece was drawn from above, on no storey.
    pub(crate) base: Option<Plane>,
}

impl Piece {
    pub(crate) fn new(role: Role, shape: Shape) -> Self {
        Self { role, shape, name: None, height: None, elevation: 0.0, cost: None, erases: false, base: None }
    }

    /// Walkable ground.
    pub fn floor(shape: Shape) -> Self {
        Self::new(Role::Floor, shape)
    }

    /// An obstacle that blocks every agent.
    pub fn obstacle(shape: Shape) -> Self {
        Self::new(Role::Obstacle, shape)
    }

    /// Ground of a kind, at `cost` for each unit of length.
    pub fn area(shape: Shape, name: &str, cost: f64) -> Self {
        Self { cost: Some(cost), ..Self::new(Role::Area, shape).named(name) }
    }

    /// The same piece with a name.
    #[must_use]
    pub fn named(self, name: &str) -> Self {
        Self { name: Some(name.to_owned()), ..self }
    }

    pub(crate) fn top(&self) -> f64 {
        self.elevation + self.height.unwrap_or(f64::INFINITY)
    }

    /// Its underside and top in a 3D level. With no storey, elevation or height it reaches every storey.
    pub(crate) fn heights(&self) -> [f64; 2] {
        let base = self.base.unwrap_or_default();
        match self.role {
            Role::Floor if base.gradient == glam::DVec2::ZERO => [base.offset; 2],
            Role::Floor => {
                let heights = self.shape.drawn_rings(true).into_iter().flatten().map(|corner| base.at(corner));
                heights.fold([f64::MAX, f64::MIN], |[low, high], height| [low.min(height), high.max(height)])
            }
            _ if self.height.is_none() && self.elevation == 0.0 && self.base.is_none() => {
                [f64::NEG_INFINITY, f64::INFINITY]
            }
            _ => [base.offset + self.elevation, base.offset + self.top()],
        }
    }

    /// For a floor that is not at height 0, the height of its point that is farthest from 0.
    pub(crate) fn storey(&self) -> Option<f64> {
        let is_raised = self.role == Role::Floor && self.base.is_some_and(|base| base != Plane::default());
        is_raised.then(|| self.heights()).map(|[low, high]| if high > -low { high } else { low })
    }

    /// Like [`Self::heights`], but a piece with no top that was drawn on a storey ends just under the next of `storeys`
    /// that is at least `headroom` above it.
    pub(crate) fn heights_among(&self, storeys: &[f64], headroom: f64) -> [f64; 2] {
        let [underside, top] = self.heights();
        let next = storeys.iter().find(|&&storey| storey >= underside + headroom);
        [
            underside,
            next.filter(|_| top.is_infinite() && self.base.is_some()).map_or(top, |storey| storey - headroom / 100.0),
        ]
    }

    pub(crate) fn blocks(&self, agent: &Agent) -> bool {
        self.role == Role::Obstacle && self.top() > agent.max_climb && self.elevation < agent.headroom()
    }

    /// Whether this is an area that reaches flat ground, which lies at height 0.
    pub(crate) fn marks_ground(&self, agent: &Agent) -> bool {
        self.role == Role::Area && self.elevation <= agent.max_climb && self.top() >= 0.0
    }

    /// Whether this is an area that reaches ground between two heights of a 3D level.
    pub(crate) fn marks_between(&self, [lowest, highest]: [f64; 2], agent: &Agent, storeys: &[f64]) -> bool {
        let [underside, top] = self.heights_among(storeys, agent.height);
        self.role == Role::Area && underside <= highest + agent.max_climb && top >= lowest - 1e-3
    }
}

/// A way between two places that does not follow the ground: a jump, a ladder or a teleporter.
///
/// ```
/// # let mut scene = navscope::Scene::default();
/// # scene.add(navscope::Piece::floor(navscope::Shape::rectangle([0.0, 0.0], [21.0, 11.0], 0.0)));
/// use navscope::{Link, Piece, Shape, Status};
///
/// let (west, east) = ([-2.0, 0.0, 0.0], [2.0, 0.0, 0.0]);
/// scene.add(Piece::obstacle(Shape::rectangle([0.0, 0.0], [1.0, 11.0], 0.0)));
/// let vault = scene.add_link(Link::new(west, east));
/// assert_eq!(scene.bake()?.find_path(west, east).link_legs, [0]);
///
/// scene.remove_link(vault);
/// assert_eq!(scene.bake()?.find_path(west, east).status, Status::Partial);
/// # Ok::<(), navscope::BakeError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Link {
    /// Its kind, which a [`Filter`](crate::Filter) can name.
    pub name: Option<String>,
    /// Where it begins. An end attaches to the nearest mesh within twice the agent's radius.
    pub from: Point,
    /// Where it ends.
    pub to: Point,
    /// Whether it also leads back.
    pub two_way: bool,
    /// The cost of taking it. `None` is its length.
    pub cost: Option<f64>,
}

impl Link {
    /// A link that goes both ways and costs its length.
    pub fn new<A, B>(from: impl IntoPoint<A>, to: impl IntoPoint<B>) -> Self {
        Self { name: None, from: from.into_point(), to: to.into_point(), two_way: true, cost: None }
    }
}

/// A route that must stay open, or stay shut.
#[derive(Clone, Debug, PartialEq)]
pub struct Probe {
    pub name: Option<String>,
    pub from: Point,
    pub to: Point,
    /// The profile that it is for. `None` is whichever agent the scene is baked for.
    pub agent: Option<String>,
    pub reachable: bool,
    pub max_length: Option<f64>,
}
