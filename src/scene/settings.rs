//! The agent, its named profiles, and the settings of a bake.

use serde::{Deserialize, Serialize};

use crate::geometry::{Bounds, Point, lattice};

/// The body that a mesh is baked for. Lengths are in the level's units.
///
/// ```
/// # let mut scene = navscope::Scene::default();
/// # scene.add(navscope::Piece::floor(navscope::Shape::rectangle([0.0, 0.0], [21.0, 11.0], 0.0)));
/// scene.agent.radius = 1.5; // on a floor of 21 by 11
/// assert!((scene.bake()?.area() - 18.0 * 8.0).abs() < 0.1);
/// # Ok::<(), navscope::BakeError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Agent {
    /// How far the mesh keeps from walls, from 0 to 10,000. Default 0.5. A gap passes the agent if it is wider than
    /// twice this.
    pub radius: f64,
    /// The headroom it needs; above 0. Default 2. An obstacle that hangs at least this high does not block it.
    pub height: f64,
    /// The highest step it takes; 0 or more. Default 0.4. An obstacle no taller than this does not block it.
    pub max_climb: f64,
    /// The steepest ground it walks on, from 0 to 90 degrees. Default 45. Flat scenes have no slopes.
    pub max_slope: f64,
    /// Units a second; above 0. Default 3.5. It gives a path its walking time, and does not change the mesh.
    pub speed: f64,
    /// How far it drops off a ledge. In a 3D level, this makes one-way links named `drop`. Default 0, which makes none.
    pub max_drop: f64,
    /// How high a ledge it pulls itself onto. This makes one-way links named `mantle`. Default 0.
    pub max_mantle: f64,
    /// How wide a gap it jumps, from edge to edge of the ground. This makes links named `jump`. Default 0.
    pub max_jump: f64,
    /// How high a fence or thin wall it vaults. This makes links named `vault`. Default 0.
    pub max_vault: f64,
    /// The headroom it needs when it crouches. Ground with this much, but less than `height`, is the area `crouch`.
    /// Default 0, with which it never crouches.
    pub crouch_height: f64,
}

/// A way of leaving the ground, for which a bake makes links.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Traversal {
    Drop,
    Mantle,
    Jump,
    Vault,
}

/// A length for each of [`Traversal::ALL`].
pub type LinkLimits = [f64; 4];

impl Traversal {
    pub const ALL: [Self; 4] = [Self::Drop, Self::Mantle, Self::Jump, Self::Vault];

    pub fn is_two_way(self) -> bool {
        matches!(self, Self::Jump | Self::Vault)
    }

    /// The name of its links.
    pub fn name(self) -> &'static str {
        ["drop", "mantle", "jump", "vault"][self as usize]
    }
}

impl Default for Agent {
    fn default() -> Self {
        Self {
            radius: 0.5,
            height: 2.0,
            max_climb: 0.4,
            max_slope: 45.0,
            speed: 3.5,
            max_drop: 0.0,
            max_mantle: 0.0,
            max_jump: 0.0,
            max_vault: 0.0,
            crouch_height: 0.0,
        }
    }
}

impl Agent {
    pub(crate) fn link_limits(&self) -> LinkLimits {
        [self.max_drop, self.max_mantle, self.max_jump, self.max_vault]
    }

    pub(crate) fn with_link_limits(self, [max_drop, max_mantle, max_jump, max_vault]: LinkLimits) -> Self {
        Self { max_drop, max_mantle, max_jump, max_vault, ..self }
    }

    /// An agent that is no taller than its `crouch_height` has no need to.
    pub(crate) fn crouches(&self) -> bool {
        0.0 < self.crouch_height && self.crouch_height < self.height
    }

    /// The least headroom that it passes under.
    pub(crate) fn headroom(&self) -> f64 {
        if self.crouches() { self.crouch_height } else { self.height }
    }

    /// The same agent, if it could not crouch.
    pub(crate) fn upright(self) -> Self {
        Self { crouch_height: 0.0, ..self }
    }

    /// How far the end of a path or a link may move to reach the mesh, unless a query says otherwise.
    pub(crate) fn snap(&self) -> f64 {
        (2.0 * self.radius).max(0.01)
    }

    /// The height above the ground at which a thing is in the agent's way, and is not stepped over.
    pub(crate) fn knee(&self) -> f64 {
        (1.25 * self.max_climb).clamp(self.height / 8.0, self.height / 2.0)
    }

    /// The least `y` of the unit normal of walkable ground. Files hold rounded numbers, so a ramp that was drawn at the
    /// limit may be a hundredth of a degree over it.
    pub(crate) fn least_rise(&self) -> f64 {
        (self.max_slope + 0.01).to_radians().cos()
    }
}

/// Changes to an agent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "a table of the agent's limits")]
pub struct Profile {
    pub radius: Option<f64>,
    pub height: Option<f64>,
    pub max_climb: Option<f64>,
    pub max_slope: Option<f64>,
    pub speed: Option<f64>,
    pub max_drop: Option<f64>,
    pub max_mantle: Option<f64>,
    pub max_jump: Option<f64>,
    pub max_vault: Option<f64>,
    pub crouch_height: Option<f64>,
}

impl Profile {
    pub fn applied_to(&self, agent: Agent) -> Agent {
        Agent {
            radius: self.radius.unwrap_or(agent.radius),
            height: self.height.unwrap_or(agent.height),
            max_climb: self.max_climb.unwrap_or(agent.max_climb),
            max_slope: self.max_slope.unwrap_or(agent.max_slope),
            speed: self.speed.unwrap_or(agent.speed),
            max_drop: self.max_drop.unwrap_or(agent.max_drop),
            max_mantle: self.max_mantle.unwrap_or(agent.max_mantle),
            max_jump: self.max_jump.unwrap_or(agent.max_jump),
            max_vault: self.max_vault.unwrap_or(agent.max_vault),
            crouch_height: self.crouch_height.unwrap_or(agent.crouch_height),
        }
    }

    /// This profile, changed as little as it must be to turn `base` into `wanted`.
    pub fn turning(&self, base: Agent, wanted: Agent) -> Self {
        let keep = |own: Option<f64>, base: f64, wanted: f64| (own.is_some() || base != wanted).then_some(wanted);
        Self {
            radius: keep(self.radius, base.radius, wanted.radius),
            height: keep(self.height, base.height, wanted.height),
            max_climb: keep(self.max_climb, base.max_climb, wanted.max_climb),
            max_slope: keep(self.max_slope, base.max_slope, wanted.max_slope),
            speed: keep(self.speed, base.speed, wanted.speed),
            max_drop: keep(self.max_drop, base.max_drop, wanted.max_drop),
            max_mantle: keep(self.max_mantle, base.max_mantle, wanted.max_mantle),
            max_jump: keep(self.max_jump, base.max_jump, wanted.max_jump),
            max_vault: keep(self.max_vault, base.max_vault, wanted.max_vault),
            crouch_height: keep(self.crouch_height, base.crouch_height, wanted.crouch_height),
        }
    }
}

/// How a level becomes walkable outlines.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// Chosen from the scene.
    #[default]
    Auto,
    /// Exact booleans on flat shapes.
    Planar,
    /// The level's own triangles, with slopes, stairs and storeys. `Auto` chooses it if there is a 3D import,
    /// terrain, or a floor that is not at height 0.
    Heightfield,
}

impl Method {
    pub(crate) const ALL: [Self; 3] = [Self::Auto, Self::Planar, Self::Heightfield];

    /// The name of the method in a scene file and for `--method`.
    pub(crate) fn key(self) -> &'static str {
        ["auto", "planar", "heightfield"][self as usize]
    }

    pub(crate) fn with_key(key: &str) -> Result<Self, String> {
        let unknown = || format!("{} is not a method; use auto, planar or heightfield", crate::words::quoted(key));
        Self::ALL.into_iter().find(|method| method.key().eq_ignore_ascii_case(key)).ok_or_else(unknown)
    }
}

/// How a mesh is made. The defaults suit most scenes.
///
/// ```
/// # let mut scene = navscope::Scene::default();
/// # scene.add(navscope::Piece::floor(navscope::Shape::rectangle([0.0, 0.0], [21.0, 11.0], 0.0)));
/// scene.settings.method = navscope::Method::Planar;
/// scene.settings.bounds = Some([[0.0, 0.0], [4.0, 2.0]]);
/// assert_eq!(scene.bake()?.area(), 8.0);
/// # Ok::<(), navscope::BakeError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct BakeSettings {
    /// How the level becomes outlines.
    pub method: Method,
    /// The side of a tile. `None` chooses it from the scene, and 0 makes one tile. Small tiles bake in parallel and
    /// make edits cheap, and add polygons along their borders.
    pub tile_size: Option<f64>,
    /// Islands with less area than this are dropped. `None` drops none in a planar bake, and in a heightfield those
    /// under half the square of the agent's height that no link or keep point is on.
    pub min_island_area: Option<f64>,
    /// If there are any, only the ground that can be reached from these points is kept.
    pub keep: Vec<Point>,
    /// Two opposite corners, as `[x, z]`, of the only part to bake. The mesh runs up to its sides with no margin.
    pub bounds: Option<[[f64; 2]; 2]>,
    /// How much open ground a heightfield's outline may give up to save a vertex; 0.004 or more. `None` is half the
    /// agent's radius. More makes fewer polygons. It never shuts a passage, nor brings the mesh nearer to a wall.
    pub cell_size: Option<f64>,
    /// How far a heightfield's mesh may be above or below the ground. `None` is half the agent's climb, and it is never
    /// more than 0.6 of that. Less makes more detail triangles. Steps and headroom are judged exactly whatever it is.
    pub cell_height: Option<f64>,
}

impl BakeSettings {
    /// The part of `region` that is to be baked.
    pub(crate) fn confine(&self, region: Bounds) -> Bounds {
        let on_lattice = |corner: [f64; 2]| lattice::unsnap(lattice::snap(corner.into()));
        self.bounds.map_or(region, |corners| region.intersection(Bounds::of(corners.map(on_lattice))))
    }
}
