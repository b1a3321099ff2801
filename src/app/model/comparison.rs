//! Before and after: what is compared, and what each side of the view shows.

use std::sync::Arc;

use crate::overlay::Shown;
use crate::scene::Scene;
use crate::world::Baked;

#[derive(Clone)]
pub struct Comparison {
    pub before: Before,
    pub layout: Layout,
}

/// What the view is held against.
#[derive(Clone)]
pub enum Before {
    /// An earlier stage of this bake, against its merged polygons.
    Stage(Shown),
    /// A*'s node path, against the funnel path.
    Nodes,
    Bake(Arc<Baked>),
    /// A profile, or the scene's own agent.
    Agent(Option<String>),
    File(Arc<OtherFile>),
}

pub struct OtherFile {
    pub title: String,
    pub scene: Scene,
    /// Whether it is a bare level, which is then baked for the open scene's agent.
    pub takes_the_agent: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Layout {
    /// One view, with the ground that was lost and gained marked on it.
    Changes,
    /// One view, with a divider at this share of its width.
    Wipe(f32),
    SideBySide,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Side {
    pub is_before: bool,
    pub shown: Shown,
    pub paths: Paths,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Paths {
    #[default]
    AsTicked,
    Nodes,
    Funnel,
}

impl Before {
    pub fn title(&self) -> &'static str {
        match self {
            Self::Stage(_) => "Triangles and polygons",
            Self::Nodes => "A* node path and funnel path",
            Self::Bake(_) => "An earlier bake",
            Self::Agent(_) => "Another agent",
            Self::File(_) => "Another file",
        }
    }

    /// Whether it has ground of its own, which may differ.
    pub fn is_another_mesh(&self) -> bool {
        !matches!(self, Self::Stage(_) | Self::Nodes)
    }
}

impl Comparison {
    /// With the layout that shows it best.
    pub fn new(before: Before) -> Self {
        let layout = match before {
            Before::Stage(_) => Layout::Wipe(0.5),
            Before::Nodes | Before::Agent(_) => Layout::SideBySide,
            Before::Bake(_) | Before::File(_) => Layout::Changes,
        };
        Self { before, layout }
    }

    /// `shown` is the stage that a single view would show.
    pub fn sides(&self, shown: Shown) -> Vec<Side> {
        let [before, after] = [true, false].map(|is_before| Side { is_before, shown, paths: Paths::AsTicked });
        match self.before {
            _ if self.layout == Layout::Changes => vec![after],
            Before::Stage(shown) => vec![Side { shown, ..before }, Side { shown: Shown::Merged, ..after }],
            Before::Nodes => vec![Side { paths: Paths::Nodes, ..before }, Side { paths: Paths::Funnel, ..after }],
            _ => vec![before, after],
        }
    }
}
