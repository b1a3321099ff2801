//! What the user has chosen. Everything on screen is derived from it.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use glam::DVec3;

use super::document::Document;
use super::prefs::{Prefs, Remembered};
use crate::bake::Stage;
use crate::diagnose::{Fix, Phase};
use crate::formats::MeshFormat;
use crate::geometry::Point;
use crate::overlay::{Layer, Shown};
use crate::path::{Filter, Query};
use crate::scene::{Agent, BakeSettings, Import, check_point};
use crate::world::Baked;

pub struct Model {
    pub document: Document,
    /// Changes when another scene is opened.
    pub opening: u64,
    pub prefs: Prefs,
    /// The start and the goal, once there is a mesh to choose them on.
    pub ends: Option<[Point; 2]>,
    pub filter: Filter,
    pub comparison: Option<Comparison>,
    pub pinned: Option<Arc<Baked>>,
    pub replay: Option<Playback>,
    pub crowd: CrowdChoice,
    pub wants_audit: bool,
    pub shows_help: bool,
    /// What the camera should show next.
    pub to_frame: Option<Vec<DVec3>>,
    /// Whether the view is in perspective, and not from above.
    pub is_3d: bool,
    /// Whatever is higher is cut away.
    pub ceiling: Option<f64>,
    pub notice: Option<Notice>,
    /// Imports whose options have been changed, by position, until their files have been read again.
    pub changed_imports: BTreeMap<usize, Import>,
    pub commands: Vec<Command>,
}

pub const MOST_AGENTS: usize = 10_000;

pub struct CrowdChoice {
    /// Whether there is one. An on-demand scene always has.
    pub is_on: bool,
    /// Whether its tool is in hand, so that the single route is out of the way.
    pub has_focus: bool,
    pub is_paused: bool,
    pub speed: f64,
    pub shows_paths: bool,
    pub brush_radius: f64,
    pub actions: Vec<CrowdAction>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CrowdAction {
    SetCount(usize),
    /// Selects the agent within that distance, or else spawns one.
    Click(Point, f64),
    Deselect,
    /// With no agent selected, all of them go.
    Send {
        goal: Point,
        only_selected: bool,
    },
    Scatter,
    /// These two have a radius.
    Bake(Point, f64),
    Erase(Point, f64),
    Step,
}

impl CrowdChoice {
    pub fn step(&mut self) {
        self.is_paused = true;
        self.actions.push(CrowdAction::Step);
    }
}

/// Work with files, which `files` carries out.
#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    New,
    Builtin(usize),
    Open(PathBuf),
    Choose(Purpose),
    TypePath(Purpose),
    Save,
    Quit,
}

/// What a file is being chosen for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Open,
    SaveAs,
    ExportMesh(MeshFormat),
    ExportView,
}

pub struct Notice {
    pub text: String,
    pub tone: Tone,
    pub since: Instant,
}

/// All but good news stays until it is dismissed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tone {
    Good,
    Caution,
    Error,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Comparison {
    pub sides: [Side; 2],
    /// Where the wipe is, from 0 to 1. `None` puts the two side by side.
    pub wipe: Option<f32>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Side {
    pub source: Source,
    pub shown: Shown,
    pub paths: Paths,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Source {
    #[default]
    Current,
    Pinned,
    /// A profile, or the scene's own agent.
    Agent(Option<String>),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Paths {
    #[default]
    AsTicked,
    Nodes,
    Funnel,
}

pub struct Playback {
    pub phase: Phase,
    /// The step, with the fraction of the next that has passed.
    pub position: f64,
    pub is_playing: bool,
    /// Steps a second.
    pub speed: f64,
    /// A point of the tile whose bake is replayed.
    pub place: Point,
}

impl Playback {
    pub fn step_by(&mut self, steps: f64) {
        (self.position, self.is_playing) = ((self.position.floor() + steps).max(0.0), false);
    }
}

impl Model {
    pub fn new(document: Document, prefs: Prefs) -> Self {
        let is_3d = document.scene.has_heights();
        let brush_radius = document.side / 12.0;
        let mut model = Self {
            crowd: CrowdChoice {
                is_on: false,
                has_focus: false,
                is_paused: false,
                speed: 1.0,
                shows_paths: true,
                brush_radius,
                actions: Vec::new(),
            },
            to_frame: Some(document.scene.silhouette()),
            is_3d,
            ceiling: None,
            document,
            opening: crate::serial::next(),
            prefs,
            ends: None,
            filter: Filter::default(),
            comparison: None,
            pinned: None,
            replay: None,
            wants_audit: false,
            shows_help: false,
            notice: None,
            changed_imports: BTreeMap::new(),
            commands: Vec::new(),
        };
        model.recall_level();
        model
    }

    pub fn open(&mut self, document: Document) {
        self.remember_level();
        *self = Self::new(document, self.prefs.clone());
    }

    fn recall_level(&mut self) {
        let (identity, document) = (self.document.identity(), &mut self.document);
        document.source.iter().for_each(|source| self.prefs.add_recent(source));
        let Some(level) = self.prefs.levels.iter().find(|level| level.identity == identity) else { return };
        let extent = document.scene.extent();
        self.ends = level
            .ends
            .as_ref()
            .and_then(|[from, to]| Some([Point::from_numbers(from)?, Point::from_numbers(to)?]))
            .filter(|ends| ends.iter().all(|end| extent.contains(end.plan)));
        if let Some([radius, height, max_climb, max_slope, speed]) = level.agent.filter(|_| document.path().is_none()) {
            let agent = Agent { radius, height, max_climb, max_slope, speed };
            let settings = BakeSettings {
                tile_size: level.tile_size,
                min_island_area: level.min_island_area,
                cell_size: level.cell_size,
                cell_height: level.cell_height,
                ..document.scene.settings.clone()
            };
            if agent.validate().and(settings.validate()).is_ok() {
                (document.scene.agent, document.scene.settings) = (agent, settings);
                document.forget_history();
            }
        }
    }

    pub fn remember_level(&mut self) {
        let (document, scene) = (&self.document, &self.document.scene);
        let Agent { radius, height, max_climb, max_slope, speed } = scene.agent;
        self.prefs.remember(Remembered {
            identity: document.identity(),
            ends: self.ends.map(|ends| ends.map(Point::numbers)),
            agent: document.path().is_none().then_some([radius, height, max_climb, max_slope, speed]),
            tile_size: scene.settings.tile_size,
            min_island_area: scene.settings.min_island_area,
            cell_size: scene.settings.cell_size,
            cell_height: scene.settings.cell_height,
        });
    }

    pub fn query(&self) -> Query {
        let (planner, measure) = self.prefs.search.planner_and_measure();
        Query { planner, measure, snap: None, filter: self.filter.clone() }
    }

    pub fn is_heightfield(&self) -> bool {
        self.document.scene.is_baked_by_heightfield()
    }

    /// Whether the mesh was read as it is, and so has no stages.
    pub fn is_finished(&self) -> bool {
        self.document.scene.finished().is_some()
    }

    /// The stage that a single pane shows.
    pub fn shown(&self) -> Shown {
        if self.is_finished() {
            return Shown::Merged;
        }
        Shown::all_for(self.is_heightfield()).find(|&shown| shown == self.prefs.shown).unwrap_or(Shown::Outline)
    }

    pub fn frame_scene(&mut self) {
        let under_the_cut = |point: DVec3| point.with_y(point.y.min(self.ceiling.unwrap_or(point.y)));
        self.to_frame = Some(self.document.scene.silhouette().into_iter().map(under_the_cut).collect());
    }

    /// Moves the cut-away up or down by steps of half the agent's height. Over the level it is gone.
    pub fn move_ceiling(&mut self, steps: f64) {
        let [lowest, highest] = self.document.scene.heights();
        let ceiling = self.ceiling.unwrap_or(highest) + steps * self.document.agent().height / 2.0;
        self.ceiling = (ceiling < highest).then_some(ceiling.max(lowest + self.document.agent().max_climb));
    }

    /// `end` is 0 for the start and 1 for the goal.
    pub fn set_end(&mut self, end: usize, at: Point) {
        if check_point(&at).is_ok() {
            self.ends.get_or_insert([at; 2])[end] = at;
        }
    }

    /// One for each pane.
    pub fn sides(&self) -> Vec<Side> {
        match &self.comparison {
            Some(comparison) if self.replay.is_none() => comparison.sides.to_vec(),
            _ => vec![Side { shown: self.shown(), ..Side::default() }],
        }
    }

    /// Those that are on screen.
    pub fn stages(&self) -> Vec<Stage> {
        self.sides()
            .iter()
            .map(|side| side.shown.stage())
            .chain(self.prefs.layers.iter().filter_map(|layer| layer.triangles()))
            .collect()
    }

    pub fn toggle(&mut self, layer: Layer) {
        if !self.prefs.layers.remove(&layer) {
            self.prefs.layers.insert(layer);
        }
    }

    pub fn show_stage(&mut self, shown: Shown) {
        (self.prefs.shown, self.comparison) = (shown, None);
        self.prefs.layers = shown.applied_to(&self.prefs.layers);
    }

    /// Keeps the layout of any comparison that is showing.
    pub fn compare(&mut self, sides: [Side; 2], wipe: Option<f32>) {
        let wipe = self.comparison.as_ref().map_or(wipe, |comparison| comparison.wipe);
        (self.comparison, self.replay) = (Some(Comparison { sides, wipe }), None);
    }

    pub fn unpin(&mut self) {
        self.pinned = None;
        self.comparison.take_if(|comparison| comparison.sides.iter().any(|side| side.source == Source::Pinned));
    }

    pub fn start_replay(&mut self, place: Point) {
        let phase = if self.is_finished() { Phase::Search } else { Phase::Ears };
        self.replay = Some(Playback { phase, position: 0.0, is_playing: true, speed: 8.0, place });
    }

    pub fn apply(&mut self, fix: &Fix) {
        let mut agent = self.document.agent();
        match fix {
            Fix::Radius(radius) => agent.radius = *radius,
            Fix::Height(height) => agent.height = *height,
            Fix::Climb(climb) => agent.max_climb = *climb,
            Fix::Slope(slope) => agent.max_slope = *slope,
            Fix::Allow(names) => self.filter.excluded.retain(|name| !names.contains(name)),
        }
        self.document.set_agent(agent);
    }

    pub fn tell(&mut self, text: impl Into<String>) {
        self.notice = Some(Notice { text: text.into(), tone: Tone::Good, since: Instant::now() });
    }

    pub fn caution(&mut self, text: String) {
        self.notice = Some(Notice { text, tone: Tone::Caution, since: Instant::now() });
    }

    pub fn complain(&mut self, error: impl ToString) {
        self.notice = Some(Notice { text: error.to_string(), tone: Tone::Error, since: Instant::now() });
    }
}
