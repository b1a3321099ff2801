//! The settings for baking on demand.

/// Where an agent heads while the known ground holds no complete path.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Strategy {
    /// It heads for the most promising border to ground that is not baked yet, and arrives whenever there is a way.
    #[default]
    Frontier,
    /// It heads for the known point nearest to the goal, and is trapped by any dead end deeper than its bake radius.
    Nearest,
}

/// How a [`Crowd`](crate::Crowd) bakes on demand.
///
/// ```
/// # let mut scene = navscope::Scene::default();
/// # scene.add(navscope::Piece::floor(navscope::Shape::rectangle([0.0, 0.0], [21.0, 11.0], 0.0)));
/// scene.explore.bake_radius = Some(8.0);
/// scene.explore.memory = 16.0;
/// assert_eq!(navscope::Crowd::exploring(&scene)?.mesh().polygon_count(), 0);
/// # Ok::<(), navscope::BakeError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ExploreSettings {
    /// Whether the program starts with nothing baked. Endless terrain always does. Default false.
    pub(crate) on_demand: bool,
    /// Where to head.
    pub(crate) strategy: Strategy,
    /// How far round itself an agent bakes; at most 16 tiles are used. `None` is the side of a tile. More gives better
    /// paths, and bakes more ground that nobody walks on.
    pub bake_radius: Option<f64>,
    /// The factor on that radius after each attempt that brings it no nearer; 1 to 100. Default 1.5.
    pub growth: f64,
    /// The most that the radius grows to. `None` is three times the bake radius.
    pub max_bake_radius: Option<f64>,
    /// How many attempts in a row may bring it no nearer before it gives up. Default 200.
    pub max_attempts: u32,
    /// How far it may walk for one order while it has no complete path. Default 10,000.
    pub max_distance: f64,
    /// The megabytes of tiles to keep. Past that, those that no agent has needed for longest are dropped. Default 64.
    pub memory: f64,
}

impl Default for ExploreSettings {
    fn default() -> Self {
        Self {
            on_demand: false,
            strategy: Strategy::Frontier,
            bake_radius: None,
            growth: 1.5,
            max_bake_radius: None,
            max_attempts: 200,
            max_distance: 10_000.0,
            memory: 64.0,
        }
    }
}

impl ExploreSettings {
    /// The first and the greatest bake radius.
    pub(crate) fn radii(&self, tile_side: f64) -> [f64; 2] {
        let first = self.bake_radius.unwrap_or(tile_side);
        [first, self.max_bake_radius.unwrap_or(3.0 * first).max(first)].map(|radius| radius.min(16.0 * tile_side))
    }
}
