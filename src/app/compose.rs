//! What each pane shows, in a form that both the GPU and an exported picture can take.

use std::sync::Arc;

use egui_macroquad::egui::{Pos2, Rect};
use glam::{DVec2, DVec3};

use super::model::{Before, Layout, Model, Side};
use super::results::{Drawn, PaneResults, Results};
use crate::bake::Stage;
use crate::diagnose::Cause;
use crate::geometry::Bounds;
use crate::overlay::{self, Depth, Figure, Layer, Layers, Picture, Sheet, Style, Viewport};
use crate::words;
use crate::world::Baked;

/// Which role a figure has in a pane. On the GPU, a new figure replaces the old one of the same part.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Part {
    Layer(Layer),
    /// The imported triangles.
    Level,
    Cut,
    Selection,
    Diagnosis,
    LostGround,
    /// The numbers of the findings, or the cause of the one that is open.
    Findings,
    Diff,
    Replay,
    /// The ends and the keep points.
    Markers,
    /// What a tool and the pointer show, which is no part of an exported picture.
    Tool,
    Agents,
    CrowdPaths,
}

#[derive(Clone)]
pub struct PaneContent {
    /// Where the viewport is on the screen.
    pub rect: Rect,
    /// The part of `rect` that this pane draws on.
    pub clip: Rect,
    pub viewport: Viewport,
    pub baked: Arc<Baked>,
    pub stage: Stage,
    pub layers: Layers,
    /// Where labels overlap, those of earlier figures win.
    pub figures: Vec<(Part, Drawn)>,
    pub caption: Option<String>,
    /// The caption of a replay's step, for an exported picture. The window shows it under the panes.
    pub step: Option<String>,
    /// The colour key, for colours that the side panel does not explain.
    pub key: Vec<(Style, &'static str)>,
}

impl PaneContent {
    pub fn new(
        side: &Side,
        pane: &PaneResults,
        model: &Model,
        results: &Results,
        [rect, clip]: [Rect; 2],
        viewport: Viewport,
    ) -> Option<Self> {
        let baked = Arc::clone(pane.baked.as_ref()?);
        let of_agent = results.of_selected_agent(model);
        let is_current = of_agent.is_some() || results.baker.baked().is_some_and(|it| it.serial == baked.serial);
        let mut figures = Vec::new();
        if model.replay.is_some() {
            figures.extend(results.step.value().map(|(_, drawn)| (Part::Replay, drawn.clone())));
        } else if is_current {
            let selected = results.selected_part.value().filter(|_| model.selected_part.is_some());
            figures.extend(selected.map(|drawn| (Part::Selection, drawn.clone())));
            if let Some(report) = &results.crowd.report {
                figures.extend([(Part::Agents, report.agents.clone()), (Part::CrowdPaths, report.paths.clone())]);
            }
            // A diagnosis of an older bake stays while it agrees on whether there is a path, so that it does not
            // flicker.
            let still_holds = |found: &&(crate::diagnose::Diagnosis, Drawn)| {
                results.explanation.fresh().is_some() || (found.0.cause == Cause::None) == pane.has_complete_path()
            };
            // While the agent gets through, its tightest place is only marked where nothing else claims the eye.
            let is_wanted = |found: &&(crate::diagnose::Diagnosis, Drawn)| {
                found.0.cause != Cause::None || model.comparison.is_none() && !pane.layers.contains(&Layer::Clearance)
            };
            let open_row = results.findings.open_row(model);
            let diagnosis =
                results.explanation_of(model).filter(still_holds).filter(is_wanted).filter(|_| open_row.is_none());
            figures.extend(diagnosis.map(|(_, drawn)| (Part::Diagnosis, drawn.clone())));
            let doors = results.findings.doors.value().filter(|_| pane.layers.contains(&Layer::Clearance));
            figures.extend(doors.map(|(_, drawn)| (Part::Layer(Layer::Clearance), drawn.clone())));
            if let Some(listed) = results.findings.list.fresh() {
                let shown = open_row.map_or(&listed.marks, |row| &listed.causes[row]);
                figures.extend([(Part::Findings, shown.clone()), (Part::LostGround, listed.ground.clone())]);
            }
            let diff =
                results.diff.value().filter(|_| model.comparing().is_some_and(|it| it.layout == Layout::Changes));
            figures.extend(diff.map(|(_, drawn)| (Part::Diff, drawn.clone())));
        }
        figures.extend(pane.figures().map(|(layer, drawn)| (Part::Layer(*layer), drawn.clone())));
        let is_this_level = !side.is_before || !matches!(model.before(), Some(Before::File(_)));
        let level = results.level.value().filter(|_| pane.layers.contains(&Layer::Level) && is_this_level);
        figures.extend(level.map(|drawn| (Part::Level, drawn.clone())));
        let cut = results.cut.value().filter(|_| viewport.ceiling.is_finite() && level.is_some());
        figures.extend(cut.map(|drawn| (Part::Cut, drawn.clone())));
        let has_source =
            pane.layers.contains(&Layer::Source) && is_this_level && Depth::of(&baked, &viewport).is_none();
        let source = results.source.value().filter(|_| has_source);
        figures.extend(source.map(|drawn| (Part::Layer(Layer::Source), drawn.clone())));
        let caption = (model.sides().len() > 1).then(|| caption(side, pane, &baked, model));
        let caption = caption.or(of_agent.map(|(name, baked)| format!("The mesh of {}", agent_title(name, baked))));
        let of_layers = pane.layers.iter().flat_map(|&layer| overlay::key_of(layer));
        let of_replay = model.replay.iter().flat_map(|playback| overlay::key_of_replay(playback.phase));
        Some(Self {
            rect,
            clip,
            viewport,
            step: results.step.value().filter(|_| model.replay.is_some()).map(|(sentence, _)| sentence.clone()),
            key: of_layers.chain(of_replay).copied().collect(),
            baked,
            stage: side.shown.stage(),
            layers: pane.layers.clone(),
            figures,
            caption,
        })
    }

    pub fn view(&self) -> overlay::View<'_> {
        overlay::View {
            baked: &self.baked,
            stage: self.stage,
            layers: &self.layers,
            bounds: self.viewport.reach(),
            has_depth: self.depth().is_some(),
        }
    }

    pub fn depth(&self) -> Option<Depth> {
        Depth::of(&self.baked, &self.viewport)
    }

    pub fn typical_polygon(&self) -> f64 {
        overlay::typical_polygon(self.baked.stage(self.stage))
    }

    /// The start, the goal and the keep points.
    pub fn markers(&self, model: &Model, pane: &PaneResults, is_hidden: impl Fn(DVec3) -> bool) -> Figure {
        let mut figure = Figure::on_top();
        if model.is_replaying_bake() {
            return figure;
        }
        if let Some(ends) = model.ends.filter(|_| !model.crowd.has_focus) {
            let found = pane.search.last().filter(|(key, _)| key.2 == ends).map(|(_, (search, _))| search.stances);
            figure = overlay::ends_figure(&self.baked, ends, found.unwrap_or_default(), is_hidden);
        }
        if model.ends.is_none() && self.baked.kind.is_heightfield() && !self.baked.is_partial {
            let agent = self.baked.scene.agent;
            figure.cylinder(Style::Stature, model.where_the_agent_stands(&self.baked), agent.radius, agent.height);
        }
        for point in &self.baked.scene.settings.keep {
            figure.dots(Style::MinorHandle, [self.baked.position_of(*point)]);
            figure.tag(Style::MinorHandle, self.baked.position_of(*point), "keep");
        }
        figure
    }
}

fn agent_title(profile: &Option<String>, baked: &Baked) -> String {
    let name = words::printable(profile.as_deref().unwrap_or("default"));
    format!("{name}, radius {}", words::length(baked.scene.agent.radius))
}

fn caption(side: &Side, pane: &PaneResults, baked: &Baked, model: &Model) -> String {
    let source = match model.before() {
        Some(Before::Agent(name)) => {
            Some(agent_title(if side.is_before { name } else { &model.document.profile }, baked))
        }
        Some(Before::Bake(_)) => Some(format!("radius {}", words::length(baked.scene.agent.radius))),
        Some(Before::File(file)) => {
            Some(words::printable(if side.is_before { &file.title } else { &model.document.title }))
        }
        _ => None,
    };
    let counts = (!matches!(model.before(), Some(Before::Nodes))).then(|| side.shown.counts(baked));
    let parts = [source, counts, pane.found().map(|search| search.lengths(&pane.layers))];
    format!(
        "{}: {}",
        if side.is_before { "Before" } else { "After" },
        parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
    )
}

pub fn picture(panes: &[PaneContent], title: &str) -> Picture {
    let whole = panes.iter().fold(Rect::NOTHING, |whole, pane| whole.union(pane.rect));
    let place = |position: Pos2| DVec2::new((position.x - whole.min.x).into(), (position.y - whole.min.y).into());
    let pane = |content: &PaneContent| {
        let exported = content.figures.iter().filter(|(part, _)| !matches!(part, Part::Tool | Part::Selection));
        let mut figures: Vec<Figure> = exported.map(|(_, drawn)| Figure::clone(&drawn.figure)).collect();
        figures.extend(content.view().figures());
        let clip = Bounds { min: place(content.clip.min), max: place(content.clip.max) };
        let (typical_polygon, caption) = (content.typical_polygon(), content.caption.clone().or(content.step.clone()));
        overlay::Pane {
            figures,
            depth: content.depth(),
            viewport: content.viewport,
            corner: place(content.rect.min),
            clip,
            typical_polygon,
            caption,
        }
    };
    let drawn: Vec<overlay::Pane> = panes.iter().map(pane).collect();
    Picture {
        size: if panes.is_empty() { DVec2::ONE } else { place(whole.max) },
        sheet: panes.last().map(|last| Sheet::new(title, &last.baked, &drawn)),
        panes: drawn,
    }
}
