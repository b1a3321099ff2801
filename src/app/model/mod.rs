//! What the user has chosen. Everything on screen is derived from it.

mod command;
mod comparison;
mod crowd;
mod memory;
mod notice;
mod playback;
mod view;

use std::collections::BTreeMap;
use std::path::PathBuf;

use glam::DVec3;

pub use command::{Command, Purpose};
pub use comparison::{Before, Comparison, Layout, OtherFile, Paths, Side};
pub use crowd::{CrowdAction, CrowdChoice, MOST_AGENTS};
pub use notice::{Notice, Tone};
pub use playback::Playback;
pub use view::{Sight, View};

use super::document::Document;
use super::prefs::{ExportChoices, Prefs};
use crate::bake::Stage;
use crate::diagnose::{Fix, Phase, Trouble};
use crate::formats::{Export, Markable};
use crate::geometry::space::raised;
use crate::geometry::{Axes, Point};
use crate::overlay::{Layer, Shown};
use crate::path::{Filter, Measure, Planner, Query};
use crate::scene::{Import, Scene, check_point};
use crate::world::Baked;

/// What the drawer lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Drawer {
    Findings,
    Level,
}

pub struct Model {
    pub document: Document,
    /// A number that changes when another scene is opened.
    pub opening: u64,
    pub prefs: Prefs,
    /// The start and the goal, once there is a mesh to choose them on.
    pub ends: Option<[Point; 2]>,
    pub filter: Filter,
    /// Those in which points are typed and shown.
    pub axes: Axes,
    /// Whether an exported mesh leaves out the areas and links that the filter shuts.
    pub exports_without_shut: bool,
    pub comparison: Option<Comparison>,
    /// `None` while it is shut.
    pub drawer: Option<Drawer>,
    /// The finding that is open in the drawer, by its sort and its ground.
    pub finding: Option<(Trouble, DVec3)>,
    /// What is selected of an imported file, with that import's position.
    pub selected_part: Option<(usize, Markable)>,
    pub replay: Option<Playback>,
    pub crowd: CrowdChoice,
    pub wants_audit: bool,
    pub shows_help: bool,
    pub view: View,
    pub notice: Option<Notice>,
    /// Imports whose options have been changed, by position, until their files have been read again.
    pub changed_imports: BTreeMap<usize, Import>,
    /// Where this level's mesh or mask was last written.
    pub last_export: Option<(PathBuf, Export)>,
    /// The exports that are written again when the level's files change.
    pub followers: BTreeMap<PathBuf, (Export, ExportChoices)>,
    pub commands: Vec<Command>,
}

impl Model {
    pub fn new(document: Document, prefs: Prefs) -> Self {
        let mut model = Self {
            crowd: CrowdChoice::new(document.side),
            view: View::of(&document.scene),
            axes: document.scene.axes,
            document,
            opening: crate::serial::next(),
            prefs,
            ends: None,
            filter: Filter::default(),
            exports_without_shut: false,
            comparison: None,
            drawer: None,
            finding: None,
            selected_part: None,
            replay: None,
            wants_audit: false,
            shows_help: false,
            notice: None,
            changed_imports: BTreeMap::new(),
            last_export: None,
            followers: BTreeMap::new(),
            commands: Vec::new(),
        };
        model.recall_level();
        model.point_to_saved_work();
        model
    }

    pub fn open(&mut self, document: Document) {
        self.remember_level();
        *self = Self { drawer: self.drawer, ..Self::new(document, self.prefs.clone()) };
    }

    /// The scene for the chosen profile.
    pub fn scene_to_bake(&self) -> Scene {
        Scene { axes: self.axes, ..self.document.scene.for_agent(self.document.agent()) }
    }

    pub fn export_choices(&self) -> ExportChoices {
        let shut = self.filter.excluded.iter().filter(|_| self.exports_without_shut).cloned().collect();
        ExportChoices { profile: self.document.profile.clone(), axes: self.axes, shut }
    }

    /// The names of the numbers of a point, with or without a height.
    pub fn axis_names(&self, has_height: bool) -> &'static [&'static str] {
        match has_height {
            true => &["x", "y", "z"],
            false if self.axes.is_z_up() || self.document.second_axis() == "y" => &["x", "y"],
            false => &["x", "z"],
        }
    }

    pub fn query(&self) -> Query {
        let (planner, measure) = match (self.prefs.search.planner_and_measure(), self.before()) {
            // The usual search already cuts corners, so its nodes would show nothing of what the funnel does.
            ((_, Measure::Crossings), Some(Before::Nodes)) => (Planner::AStar, Measure::Midpoints),
            (chosen, _) => chosen,
        };
        Query { planner, measure, filter: self.filter.clone(), ..Query::default() }
    }

    pub fn is_heightfield(&self) -> bool {
        self.document.scene.bake_kind().is_heightfield()
    }

    /// At the start, or in the middle of a level that has no ground for it.
    pub fn where_the_agent_stands(&self, baked: &Baked) -> DVec3 {
        let middle = || raised(baked.scene.extent().center(), baked.heights[0]);
        self.ends.map_or_else(middle, |[start, _]| baked.position_of(start))
    }

    /// Whether places have heights, as in a 3D level or its finished mesh.
    pub fn has_heights(&self) -> bool {
        self.document.scene.has_heights()
    }

    /// Whether the mesh was read as it is, and so has no stages.
    pub fn is_finished(&self) -> bool {
        self.document.scene.bake_kind().is_finished()
    }

    /// The stage that a single pane shows.
    pub fn shown(&self) -> Shown {
        if self.is_finished() {
            return Shown::Merged;
        }
        Shown::all_for(self.is_heightfield()).find(|&shown| shown == self.prefs.shown).unwrap_or(Shown::Outline)
    }

    /// `end` is 0 for the start and 1 for the goal.
    pub fn set_end(&mut self, end: usize, at: Point) {
        if check_point(&at).is_ok() {
            self.ends.get_or_insert([at; 2])[end] = at;
        }
    }

    /// What each pane shows.
    pub fn sides(&self) -> Vec<Side> {
        let single = || vec![Side { shown: self.shown(), ..Side::default() }];
        self.comparing().map_or_else(single, |comparison| comparison.sides(self.shown()))
    }

    /// The comparison that is on show. A replay hides it.
    pub fn comparing(&self) -> Option<&Comparison> {
        self.comparison.as_ref().filter(|_| self.replay.is_none())
    }

    pub fn before(&self) -> Option<&Before> {
        self.comparing().map(|comparison| &comparison.before)
    }

    /// The stages that the panes and the ticked layers need.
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
        self.prefs.shown = shown;
        self.comparison.take_if(|comparison| matches!(comparison.before, Before::Stage(_)));
        self.prefs.layers = shown.applied_to(&self.prefs.layers);
    }

    pub fn compare(&mut self, before: Before) {
        (self.comparison, self.replay) = (Some(Comparison::new(before)), None);
    }

    /// A bare level whose agent is still a guess takes the other file's, as it does in the `diff` command.
    pub fn compare_with(&mut self, file: OtherFile) {
        let is_guessed = self.document.is_a_bare_level() && self.document.agent() == self.document.saved().agent;
        if is_guessed && !file.takes_the_agent && file.scene.agent != self.document.agent() {
            self.document.set_agent(file.scene.agent);
            self.tell(format!("This level now has the agent of {}.", crate::words::printable(&file.title)));
        }
        self.compare(Before::File(file.into()));
    }

    /// Puts a level under the finished mesh, in place of any other.
    pub fn show_over(&mut self, level: Import) {
        let scene = &mut self.document.scene;
        scene.imports.retain(|import| import.level.finished.is_some());
        scene.imports.push(level);
        self.view = View::of(scene);
        self.selected_part = None;
        self.prefs.layers.insert(Layer::Level);
        self.document.measure_again();
    }

    pub fn toggle_drawer(&mut self, drawer: Drawer) {
        self.drawer = Some(drawer).filter(|_| self.drawer != Some(drawer));
    }

    pub fn start_replay(&mut self, place: Point) {
        let phase = if self.is_finished() { Phase::Search } else { Phase::Ears };
        self.replay = Some(Playback { phase, position: 0.0, is_playing: false, speed: 3.0, place });
    }

    /// Whether a replay shows a stage of the bake, and not a search.
    pub fn is_replaying_bake(&self) -> bool {
        self.replay.as_ref().is_some_and(|playback| playback.phase.is_of_the_bake())
    }

    /// Changes the agent of a profile, or the scene's own.
    pub fn apply(&mut self, fix: &Fix, profile: Option<&String>) {
        if let Fix::Allow(names) = fix {
            names.iter().for_each(|name| self.filter.open(name));
        }
        let chosen = std::mem::replace(&mut self.document.profile, profile.cloned());
        self.document.set_agent(fix.applied_to(self.document.agent()));
        self.document.profile = chosen;
    }

    pub fn tell(&mut self, text: impl Into<String>) {
        self.notify(text.into(), Tone::Good, None);
    }

    pub fn refuse(&mut self, why: &str) {
        self.notify(why.to_owned(), Tone::Refusal, None);
    }

    pub fn caution(&mut self, text: String) {
        self.notify(text, Tone::Caution, None);
    }

    pub fn offer(&mut self, text: String, tone: Tone, button: String, command: Command) {
        self.notify(text, tone, Some((button, command)));
    }

    pub fn complain(&mut self, error: impl ToString) {
        self.notify(error.to_string(), Tone::Error, None);
    }

    fn notify(&mut self, text: String, tone: Tone, action: Option<(String, Command)>) {
        self.notice = Some(Notice { text, tone, since: std::time::Instant::now(), action });
    }
}
