//! What each stroke means, and how that is drawn. Meanings differ in dash, width or shape as well as in colour.

use color::{AlphaColor, Oklch};

use crate::mesh::KindId;

pub type Rgba = [u8; 4];

pub const BACKGROUND: Rgba = [0x12, 0x15, 0x1a, 0xff];
pub const TAG_BACKGROUND: Rgba = [0x0c, 0x0e, 0x12, 0xe6];

/// Three shades for the dark ground of a flat view, and three for a lit level.
const MESH_COLORS: [u32; 6] = [0x1f425d, 0x214662, 0x1d3f59, 0x2f6a98, 0x326f9e, 0x2c6592];
const ISLAND_COLORS: [u32; 8] = [0x2a5d80, 0x7d6226, 0x2a6e5a, 0x74496c, 0x84482a, 0x4a4f8f, 0x666b2c, 0x3d7480];
const STATE_COLORS: [u32; 6] = [0xf2f5f9, 0xffb13d, 0x9aa4b2, 0x3ddbb0, 0xff6f6f, 0xd08cff];
const AREA_COLORS: [u32; 6] = [0xd9a441, 0x4fc9a0, 0xd884bd, 0xe0dc6a, 0xe5794d, 0x9d9bf5];

/// In drawing order, except that every fill goes under every line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Style {
    /// The triangles of a 3D level.
    Level,
    /// Those of a material, in its own colour.
    Material([u8; 3]),
    /// An obstacle with its height.
    Prism,
    Foliage,
    Water,
    /// The inside of a solid, where the view is cut through it.
    Cap,
    /// The tint of the level where it is too steep.
    Steep,
    /// All of the floor, which shows wherever the mesh does not cover it.
    Margin,
    /// Baked, but dropped by `keep` or `min_island_area`.
    Dropped,
    /// The mesh with its fill turned off, which still has to cover the margin.
    Bare,
    /// In three shades, so that polygons can be told apart.
    Walkable(u8),
    Island(u8),
    Area(u8),
    Obstacle,
    /// An obstacle that this agent gets over or under.
    Passable,
    /// The picture that a level was read from, which the fills before it show through.
    Source,
    /// In the picture of a robot's map: the walls that it saw, and the ground that it did not see.
    Scanned,
    Unseen,
    /// The edge of a floor that erases what an import has there.
    Erased,
    /// An obstacle that was drawn over an import.
    Drawn,
    /// A face of a 3D level that a stage of its bake keeps.
    Ground,
    Span,
    Columns,
    TooSteep,
    TooLow,
    Blocked,
    Enclosed,
    Unwalkable,
    Eroded,
    /// A part that does not block, and makes an area.
    Volume,
    Done,
    Explored,
    Corridor,
    Gained,
    Lost,
    CutOff,
    Trap,
    Faulty,
    Active,
    Neighbor,
    /// Hatching over ground that is not baked.
    Unknown,
    Grid,
    Crease,
    CutEdge,
    TileBorder,
    ObstacleEdge,
    FloorBorder,
    AreaEdge(u8),
    EarEdge,
    FlippedEdge,
    MergedEdge,
    Removed,
    Kept,
    Twin,
    Traced,
    Wall,
    Bridge,
    SearchTree,
    ClosedNode,
    OpenNode,
    Portal,
    Gap,
    ShutGap,
    Detour,
    Frontier,
    /// Where the selected agent has been.
    Trail,
    /// A path in a crowd. Its opacity is divided by the number.
    CompletePath(u8),
    PartialPath(u8),
    /// A link that the bake made.
    GeneratedLink,
    Link,
    LinkEnd,
    ProbePassing,
    ProbeFailing,
    NodePath,
    Node,
    Guide,
    ThisPortal,
    LeftSide,
    RightSide,
    /// A reflex corner, which cannot be an ear.
    Dent,
    Current,
    PathHalo,
    Path,
    PathLink,
    ExactPath,
    Unreached,
    /// An agent of a crowd, coloured by its state.
    Body(u8),
    /// A dot on an agent's middle, which stays visible at any zoom.
    Speck(u8),
    /// An agent's heading, or a cross on one that has given up.
    Nose,
    Hover,
    Selection,
    /// A selected part or material of a level.
    Picked,
    /// The agent, where something stops it.
    Stopped,
    Trouble,
    /// A dot on the place of some trouble.
    Pin,
    /// The disc under the number of a finding.
    Finding,
    /// The agent at its true size, where it starts.
    Stature,
    StartRing,
    GoalRing,
    DiscRim,
    Start,
    Goal,
    /// A dark disc over an end that is behind something, which leaves only its rim.
    Veil,
    HandleRim,
    Handle,
    MinorHandle,
    Focus,
}

/// How a style is drawn. Lengths are in pixels, at any zoom.
#[derive(Clone, Copy, Debug)]
pub struct Look {
    /// For fills.
    pub fill: Rgba,
    /// For lines, dots and labels.
    pub line: Rgba,
    pub width: f32,
    /// The dash and the gap after it; no gap is a solid line.
    pub dash: [f32; 2],
    /// How far a line is shifted to the left of its segment.
    pub shift: f32,
    /// Fades out once a typical polygon is smaller than this on the screen.
    fades_below: f32,
}

impl Look {
    const fn new(rgb: u32, opacity: f32, width: f32) -> Self {
        let [_, red, green, blue] = rgb.to_be_bytes();
        let color = [red, green, blue, (opacity * 255.0) as u8];
        Self { fill: color, line: color, width, dash: [0.0; 2], shift: 0.0, fades_below: 0.0 }
    }

    const fn dashed(self, dash: f32, gap: f32) -> Self {
        Self { dash: [dash, gap], ..self }
    }

    const fn fading(self, fades_below: f32) -> Self {
        Self { fades_below, ..self }
    }

    const fn filled(mut self, opacity: f32) -> Self {
        self.fill[3] = (opacity * 255.0) as u8;
        self
    }

    /// The fainter look of a line that is behind something.
    pub fn hidden(mut self) -> Self {
        self.line[3] = (f32::from(self.line[3]) * 0.32) as u8;
        self
    }

    /// The colour of a label.
    pub fn text(self) -> Rgba {
        let [red, green, blue, _] = self.line;
        [red, green, blue, u8::MAX]
    }

    /// The look when a typical polygon is `polygon_size` across on the screen. `None` if it has faded out.
    pub fn zoomed(mut self, polygon_size: f64) -> Option<Self> {
        if self.fades_below > 0.0 {
            let presence = ((polygon_size as f32 / self.fades_below - 0.15) / 0.85).clamp(0.0, 1.0);
            self.line[3] = (f32::from(self.line[3]) * presence) as u8;
            self.width = self.width.min(1.0 + (self.width - 1.0) * presence);
        }
        (self.line[3] > 8).then_some(self)
    }
}

/// A colour with less contrast and less chroma, so that the mesh and the path stay the brightest things.
fn muted([red, green, blue]: [u8; 3]) -> u32 {
    let [lightness, chroma, hue, alpha] =
        AlphaColor::from_rgba8(red, green, blue, u8::MAX).convert::<Oklch>().components;
    let muted = AlphaColor::<Oklch>::new([0.4 + 0.36 * lightness, (0.7 * chroma).min(0.075), hue, alpha]).to_rgba8();
    u32::from_be_bytes([0, muted.r, muted.g, muted.b])
}

impl Style {
    /// The number that `Area` and `AreaEdge` take for a kind of ground.
    pub fn area_shade(kind: KindId) -> u8 {
        (kind.0.saturating_sub(1) as usize % AREA_COLORS.len()) as u8
    }

    /// Whether it has a front and a back, and hides what is behind it.
    pub fn is_solid(self) -> bool {
        self.is_of_the_level() || matches!(self, Self::Prism | Self::Foliage)
    }

    pub fn is_of_the_level(self) -> bool {
        matches!(self, Self::Level | Self::Material(_))
    }

    /// Whether its lines are drawn faintly where something hides them.
    pub fn shows_through(self) -> bool {
        matches!(
            self,
            Self::Speck(_)
                | Self::Path
                | Self::PathLink
                | Self::Link
                | Self::LinkEnd
                | Self::Unreached
                | Self::ProbeFailing
        )
    }

    pub fn look(self) -> Look {
        let look = Look::new;
        let area = |number: u8| AREA_COLORS[usize::from(number) % AREA_COLORS.len()];
        match self {
            Self::Level => look(0x9ba1aa, 1.0, 0.0),
            Self::Material(color) => look(muted(color), 1.0, 0.0),
            Self::Volume => look(0xe0dc6a, 0.7, 1.0).filled(0.22),
            Self::Picked => look(0xffc233, 1.0, 1.6).filled(0.5),
            Self::Prism => look(0x969eab, 1.0, 0.0),
            Self::Cap => look(0x2a2e36, 1.0, 0.0),
            Self::Crease => look(0x14171c, 0.42, 1.0),
            Self::CutEdge => look(0xdfe4ec, 0.8, 1.2),
            Self::Stopped => look(0x3ddbb0, 0.9, 1.3).filled(0.12),
            Self::GeneratedLink => look(0xe6c8ff, 0.9, 1.5),
            Self::Foliage => look(0x62a074, 1.0, 0.0),
            Self::Water => look(0x1b5f66, 1.0, 0.0),
            Self::Unknown => look(0x9aa4b2, 0.26, 1.0),
            Self::Trail => look(0x6cc0ff, 0.9, 2.0),
            Self::Frontier => look(0xf2d45c, 0.95, 2.4),
            Self::CompletePath(faintness) => look(0xffffff, 0.5 / f32::from(faintness), 1.2),
            Self::PartialPath(faintness) => look(0xffb13d, 0.7 / f32::from(faintness), 1.2).dashed(4.0, 4.0),
            Self::Body(state) => look(STATE_COLORS[usize::from(state) % 6], 1.0, 2.5).filled(0.996),
            Self::Speck(state) => look(STATE_COLORS[usize::from(state) % 6], 1.0, 6.0),
            Self::Nose => look(0x10141a, 0.9, 1.4).fading(60.0),
            Self::Steep => look(0xc29572, 1.0, 0.0),
            Self::Ground => look(0x356d94, 1.0, 0.0),
            Self::Span => look(0xf2d25c, 1.0, 0.0),
            Self::Columns => look(0x3f9e8f, 1.0, 0.0),
            Self::TooSteep => look(0xc9853f, 1.0, 0.0),
            Self::TooLow => look(0xb987d6, 1.0, 0.0),
            Self::Blocked => look(0xe8e2c8, 1.0, 0.0),
            Self::Enclosed => look(0x3fa583, 1.0, 0.0),
            Self::Unwalkable => look(0xa8433c, 1.0, 0.0),
            Self::Eroded => look(0xb0794a, 1.0, 0.0),
            Self::Traced => look(0xffb454, 0.95, 1.2),
            Self::Margin => look(0x352c25, 1.0, 0.0),
            Self::Dropped => look(0x22262d, 1.0, 0.0),
            Self::Bare => look(0x191d24, 1.0, 0.0),
            Self::Walkable(shade) => look(MESH_COLORS[usize::from(shade) % MESH_COLORS.len()], 1.0, 0.0),
            Self::Island(number) => look(ISLAND_COLORS[usize::from(number) % ISLAND_COLORS.len()], 1.0, 0.0),
            Self::Area(number) => look(area(number), 0.24, 0.0),
            Self::AreaEdge(number) => look(area(number), 0.8, 1.2).dashed(2.0, 4.0),
            Self::Obstacle => look(0x3e444f, 1.0, 0.0),
            Self::ObstacleEdge => look(0x687180, 1.0, 1.0).fading(14.0),
            Self::Passable => look(0x9aa4b2, 0.7, 1.0).dashed(4.0, 4.0).filled(0.12),
            Self::Source => look(0xd8d8d8, 0.36, 0.0),
            Self::Scanned => look(0xc9d1dc, 0.95, 0.0),
            Self::Unseen => look(0x171a20, 0.78, 0.0),
            Self::Erased => look(0x8fe3ff, 0.8, 1.0).dashed(2.0, 3.0),
            Self::Drawn => Look { fill: look(0x5b5178, 0.92, 0.0).fill, ..look(0xc3b4f2, 1.0, 1.2) },
            Self::CutOff => look(0xe0445c, 0.78, 0.0),
            Self::Trap => look(0xf0c033, 0.72, 0.0),
            Self::Faulty => look(0xff7b72, 0.9, 1.2).filled(0.3),
            Self::FloorBorder => look(0x8d97a6, 1.0, 1.5),
            Self::Done => look(0x25506e, 1.0, 0.0),
            Self::Explored => look(0xa893ff, 0.2, 0.0),
            Self::Corridor => look(0x6db8ee, 0.24, 0.0),
            Self::Gained => look(0x5ce0c0, 1.0, 1.2).filled(0.5),
            Self::Lost => look(0xff5a3c, 1.0, 1.2).dashed(3.0, 4.0).filled(0.8),
            Self::Active => look(0xffe08a, 0.26, 0.0),
            Self::Neighbor => look(0xffffff, 0.035, 0.0),
            Self::Grid => look(0xffffff, 0.07, 1.0),
            Self::TileBorder => look(0xc6ccd6, 0.45, 1.0).dashed(7.0, 6.0),
            Self::EarEdge => look(0xd9a6e0, 0.6, 1.0).fading(12.0),
            Self::FlippedEdge => look(0x7fd6c6, 0.55, 1.0).fading(12.0),
            Self::MergedEdge => look(0x76acd3, 0.55, 1.0).fading(18.0),
            Self::Removed => look(0xff8f8f, 0.85, 1.2).dashed(1.5, 4.5).fading(22.0),
            Self::Kept => look(0xb5e88a, 0.95, 1.8).fading(22.0),
            Self::Twin => Look { shift: 2.5, ..look(0x8fe3ff, 0.7, 1.0).fading(30.0) },
            Self::Wall => look(0x8fc3e8, 0.95, 1.3).fading(6.5),
            Self::Bridge => look(0xffb454, 1.0, 2.0).dashed(5.0, 5.0),
            Self::SearchTree => look(0xb9a8ff, 0.55, 1.0).fading(12.0),
            Self::ClosedNode => look(0xb9a8ff, 0.95, 5.0).fading(22.0),
            Self::OpenNode => look(0xffd166, 1.0, 7.0),
            Self::Portal => look(0xa9d6f8, 0.6, 1.3).fading(14.0),
            Self::Gap => look(0xffd166, 1.0, 1.6),
            Self::ShutGap => look(0xff7b72, 1.0, 1.6),
            Self::Detour => look(0xffd166, 0.45, 1.4).dashed(0.5, 4.5),
            Self::Finding => look(0xff8f87, 1.0, 20.0),
            Self::Pin => look(0xff7b72, 1.0, 12.0),
            Self::Link => look(0xd0a8ff, 0.95, 1.8).dashed(6.0, 5.0),
            Self::LinkEnd => look(0xd0a8ff, 1.0, 7.0),
            Self::ProbePassing => look(0x5ce0c0, 0.8, 1.4).dashed(9.0, 5.0),
            Self::ProbeFailing => look(0xff7b72, 1.0, 1.8).dashed(1.0, 5.0),
            Self::NodePath => look(0xffb13d, 1.0, 1.6).dashed(5.0, 5.0),
            Self::Node => look(0xffb13d, 1.0, 6.0).fading(16.0),
            Self::Guide => look(0xe6eaf0, 0.7, 1.2).dashed(1.0, 4.0),
            Self::ThisPortal => look(0x5ce0c0, 1.0, 3.0),
            Self::LeftSide => look(0xffe08a, 1.0, 2.0),
            Self::RightSide => look(0xe0a8ff, 1.0, 2.0),
            Self::Dent => look(0xff7b72, 1.0, 6.0).fading(30.0),
            Self::Current => look(0xffffff, 1.0, 2.4),
            Self::PathHalo => look(0x0c1118, 0.55, 5.5),
            Self::Path => look(0xffffff, 1.0, 2.6),
            Self::PathLink => look(0xffffff, 1.0, 3.0).dashed(0.5, 7.0),
            Self::ExactPath => look(0xff7ac8, 1.0, 2.4).dashed(1.0, 6.0),
            Self::Unreached => look(0xff9466, 0.85, 1.4).dashed(2.0, 5.0),
            Self::Hover => look(0xcfe8ff, 0.6, 1.2).filled(0.1),
            Self::Selection => look(0x6cc0ff, 1.0, 2.0).filled(0.12),
            Self::Trouble => look(0xff7b72, 1.0, 2.6),
            Self::Stature => look(0xb4ffe8, 1.0, 1.4).filled(0.36),
            Self::StartRing => look(0x3ddbb0, 0.9, 1.3).filled(0.14),
            Self::GoalRing => look(0xff9466, 0.9, 1.3).filled(0.14),
            Self::DiscRim => look(0x0c1118, 0.9, 22.0),
            Self::Start => look(0x3ddbb0, 1.0, 19.0),
            Self::Goal => look(0xff9466, 1.0, 19.0),
            Self::Veil => look(0x0c1118, 0.92, 14.0),
            Self::HandleRim => look(0x0c1118, 1.0, 12.0),
            Self::Handle => look(0xffffff, 1.0, 9.0),
            Self::MinorHandle => look(0x6cc0ff, 1.0, 7.0),
            Self::Focus => look(0xffffff, 1.0, 9.0),
        }
    }
}
