//! Everything that is worked out from the model, each on a worker of its own.

mod baker;
mod crowd;
mod drawn;
mod findings;
mod first_route;
mod pane;
mod report;
mod runner;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::SystemTime;

pub use baker::Baker;
pub use drawn::{Drawn, SAME_FRAME};
pub use findings::MOST_ROWS;
pub use pane::PaneResults;
pub use report::{Report, Sample};

use super::document::palette_of;
use super::model::{Before, Model};
use super::worker::{Pace, Worker};
use crate::bake::Stage;
use crate::diagnose::{self, Audit, Diagnosis, Diff, Phase, ProbeResult, Replay, probe_query};
use crate::formats::{Markable, Palette};
use crate::geometry::space::Volume;
use crate::geometry::{Bounds, Point, TileCoord};
use crate::overlay::{self, Layer};
use crate::path::{Filter, Query};
use crate::scene::{Level, Piece};
use crate::world::{Baked, Progress};

const AUDITED_ROUTES: usize = 1000;
/// The side of a texture that every desktop GPU takes.
const LARGEST_TEXTURE: u32 = 4096;

/// One for each import.
type Palettes = Arc<[Palette]>;

#[derive(Clone, PartialEq)]
pub enum ReplayKey {
    Tile(u64, Point, Phase),
    Query(u64, Stage, [Point; 2], Query, Phase),
}

/// A `u64` in a key is the serial of a bake.
pub struct Results {
    opening: u64,
    replayed_tile: Option<TileCoord>,
    pub baker: Baker,
    /// It bakes what a comparison holds the scene against, if that is another agent or file, or a stage that an earlier
    /// bake did not keep.
    before_baker: Baker,
    pub before: Option<Arc<Baked>>,
    pub findings: findings::Findings,
    pub cut: Worker<(u64, f64), Drawn>,
    pub selected_part: Worker<(Arc<Level>, Markable), Drawn>,
    pub crowd: crowd::CrowdResults,
    pub panes: [PaneResults; 2],
    pub explanation: Worker<(u64, [Point; 2], Filter), (Diagnosis, Drawn)>,
    /// The colours of each import's materials, keyed by when their files were read and what those are.
    pub palettes: Worker<(SystemTime, Vec<Vec<PathBuf>>), Palettes>,
    /// The figure of the imported triangles, keyed by the imported levels and their colours.
    pub level: Worker<(Vec<Arc<Level>>, Palettes), Drawn>,
    /// The figure of the images that those levels were read from, keyed also by the floors that erase them.
    pub source: Worker<(Vec<Arc<Level>>, Vec<Piece>), Drawn>,
    pub probes: Worker<u64, Vec<ProbeResult>>,
    pub audit: Worker<(u64, Stage, Query), Audit>,
    pub diff: Worker<[u64; 2], (Diff, Drawn)>,
    pub replay: Worker<ReplayKey, Arc<Replay>>,
    /// The caption and the figure of one step of a replay.
    pub step: Worker<(ReplayKey, usize), (String, Drawn)>,
}

impl Default for Results {
    fn default() -> Self {
        Self {
            opening: 0,
            replayed_tile: None,
            baker: Baker::default(),
            before_baker: Baker::default(),
            before: None,
            findings: Default::default(),
            cut: Worker::new(Pace::LIVE),
            selected_part: Worker::new(Pace::LIVE),
            crowd: Default::default(),
            panes: Default::default(),
            explanation: Worker::new(Pace::WHEN_AT_REST),
            palettes: Worker::new(Pace::LIVE),
            level: Worker::new(Pace::LIVE),
            source: Worker::new(Pace::LIVE),
            probes: Worker::new(Pace::LIVE),
            audit: Worker::new(Pace::WHEN_AT_REST),
            diff: Worker::new(Pace::LIVE),
            replay: Worker::new(Pace::LIVE),
            step: Worker::new(Pace::LIVE),
        }
    }
}

impl Results {
    /// `view` is the part of the world that is on screen, and `pointer` the place that was last pointed at.
    pub fn update(&mut self, model: &mut Model, view: Bounds, pointer: Point) {
        if self.opening != model.opening {
            *self = Self { opening: model.opening, ..Self::default() };
        }
        self.crowd.update(model, self.baker.baked());
        if model.document.scene.is_on_demand() {
            self.baker.show_explored(self.crowd.report.as_ref().and_then(|report| report.baked.clone()));
        } else {
            let route = self.panes.iter().find_map(PaneResults::found).map(|search| &search.route);
            let focus = || {
                route.iter().flat_map(|route| route.portals()).map(|portal| portal.left).chain([pointer.plan]).collect()
            };
            self.baker.want(model.scene_to_bake(), &model.stages(), focus);
        }
        let levels: Vec<Arc<Level>> =
            model.document.scene.imports.iter().map(|import| Arc::clone(&import.level)).collect();
        if model.prefs.layers.contains(&Layer::Source) {
            let scene = &model.document.scene;
            let erasers = scene.artwork().take(1).flat_map(|_| scene.erasers()).cloned().collect();
            self.source.want((levels.clone(), erasers), |_| {
                let scene = scene.clone();
                move |_: &Progress| Ok(overlay::source_figure(&scene, LARGEST_TEXTURE).into())
            });
        } else {
            self.source.rest();
        }
        self.want_level(model, levels);
        let Some(baked) = self.baker.baked().cloned() else { return };
        // A bake from before an import was turned or scaled has its ground elsewhere.
        if model.ends.is_none() && baked.scene.imports == model.document.scene.imports {
            model.ends = first_route::choose(&baked);
            if let Some(ends) =
                model.ends.filter(|_| baked.has_heights() && !baked.is_partial && model.view.ceiling.is_none())
            {
                model.view.show_ends(ends.map(|end| baked.position_of(end)), &model.document);
            }
        }
        self.before = self.bake_before(model, &baked);
        let sides = model.sides();
        let shown = self.of_selected_agent(model).map_or(&baked, |(_, baked)| baked).clone();
        for (side, pane) in [sides.first(), sides.get(1)].into_iter().zip(&mut self.panes) {
            pane.update(
                side,
                model,
                if side.is_some_and(|side| side.is_before) { self.before.as_ref() } else { Some(&shown) },
                view,
            );
        }
        self.want_sections(model, &baked);
        self.findings.update(model, Some(&baked).filter(|baked| self.baker.is_fresh() || baked.is_partial));
        // Ground of two radii would give verdicts that are true of neither.
        if !self.baker.shows_preview() {
            if !baked.is_partial {
                self.want_probes(&baked);
            }
            self.want_diff(model, &baked);
        }
        self.want_replay(model, &baked, view);
        // The explanation and the audit use every core, so they wait while a bake runs.
        let is_at_rest = self.baker.is_fresh() || baked.is_partial;
        match self.route_to_explain(model).filter(|_| is_at_rest) {
            Some((baked, ends)) => self.want_explanation(model, baked, ends),
            None => self.explanation.rest(),
        }
        if self.baker.is_fresh() && !model.crowd.has_focus {
            self.want_audit(model, &baked);
        } else {
            self.audit.rest();
        }
    }

    /// The level is grey until its textures have been read.
    fn want_level(&mut self, model: &Model, levels: Vec<Arc<Level>>) {
        let scene = &model.document.scene;
        let files = levels.iter().map(|level| Palette::files(level)).collect();
        self.palettes.want((model.document.read_at, files), |_| {
            let imports = scene.imports.clone();
            move |_: &Progress| Ok(imports.iter().map(palette_of).collect())
        });
        let palettes = self.palettes.value().cloned().unwrap_or_default();
        self.level.want((levels, Arc::clone(&palettes)), |_| {
            let scene = scene.clone();
            move |_: &Progress| Ok(overlay::level_figure(&scene, &palettes).into())
        });
    }

    fn bake_before(&mut self, model: &Model, current: &Arc<Baked>) -> Option<Arc<Baked>> {
        let (document, stages) = (&model.document, model.stages());
        let scene = match model.before() {
            Some(Before::Agent(profile)) => document.scene.for_profile(profile.as_deref()),
            Some(Before::File(file)) if file.takes_the_agent => file.scene.for_agent(document.agent()),
            Some(Before::File(file)) => file.scene.clone(),
            Some(Before::Bake(earlier)) if !stages.iter().all(|&stage| earlier.has(stage)) => earlier.scene.clone(),
            other => {
                if self.before_baker.baked().is_some() || self.before_baker.is_busy() {
                    self.before_baker = Baker::default();
                }
                return Some(Arc::clone(if let Before::Bake(earlier) = other? { earlier } else { current }));
            }
        };
        self.before_baker.want(scene, &stages, Vec::new);
        self.before_baker.baked().cloned()
    }

    /// The figures of where the level is cut, and of its selected part.
    fn want_sections(&mut self, model: &Model, baked: &Arc<Baked>) {
        match model.view.ceiling {
            None => self.cut.rest(),
            Some(ceiling) => self.cut.want((baked.serial, ceiling), |_| {
                let baked = Arc::clone(baked);
                move |_: &Progress| Ok(overlay::cut_figure(&baked, ceiling).into())
            }),
        }
        self.cut.poll(SAME_FRAME);
        let selected = model.selected_part.as_ref();
        match selected.and_then(|(import, part)| {
            Some((Arc::clone(&model.document.scene.imports.get(*import)?.level), part.clone()))
        }) {
            None => self.selected_part.rest(),
            Some(key) => self
                .selected_part
                .want(key.clone(), |_| move |_: &Progress| Ok(overlay::part_figure(&key.0, &key.1).into())),
        }
    }

    /// The profile and the bake of the crowd's selected agent, if they are to be shown in place of the chosen ones.
    pub fn of_selected_agent(&self, model: &Model) -> Option<(&Option<String>, &Arc<Baked>)> {
        let selected = self.crowd.report.as_ref()?.selected.as_ref()?;
        let is_wanted =
            model.crowd.has_focus && model.comparison.is_none() && selected.profile != model.document.profile;
        let baked = selected.baked.as_ref().filter(|baked| model.stages().iter().all(|&stage| baked.has(stage)));
        baked.filter(|_| is_wanted).map(|baked| (&selected.profile, baked))
    }

    /// The route between the markers, or in the Crowd tool that of the selected agent if it is stuck.
    pub fn route_to_explain(&self, model: &Model) -> Option<(Arc<Baked>, [Point; 2])> {
        match model.crowd.has_focus {
            true => self.crowd.report.as_ref()?.selected.as_ref()?.failed_route.clone(),
            false => self.baker.baked().filter(|baked| !baked.is_partial).cloned().zip(model.ends),
        }
    }

    pub fn is_busy(&self) -> bool {
        self.baker.is_busy()
            || self.before_baker.is_busy()
            || self.findings.is_busy()
            || self.cut.is_busy()
            || self.selected_part.is_busy()
            || self.panes.iter().any(PaneResults::is_busy)
            || self.explanation.is_busy()
            || self.probes.is_busy()
            || self.palettes.is_busy()
            || self.level.is_busy()
            || self.source.is_busy()
            || self.crowd.is_behind()
            || self.audit.is_busy()
            || self.diff.is_busy()
            || self.replay.is_busy()
            || self.step.is_busy()
    }

    /// The pane whose numbers the side panel shows: the right one of a comparison.
    pub fn main_pane(&self) -> &PaneResults {
        &self.panes[usize::from(self.panes[1].baked.is_some())]
    }

    /// The explanation of the route that is on screen, which may be of an earlier bake.
    pub fn explanation_of(&self, model: &Model) -> Option<&(Diagnosis, Drawn)> {
        let (_, ends) = self.route_to_explain(model)?;
        self.explanation.last().filter(|(key, _)| key.1 == ends && key.2 == model.filter).map(|(_, found)| found)
    }

    fn want_explanation(&mut self, model: &Model, baked: Arc<Baked>, ends: [Point; 2]) {
        self.explanation.want((baked.serial, ends, model.filter.clone()), |_| {
            let query = Query::default().filter(model.filter.clone());
            move |progress: &Progress| {
                let explanation = diagnose::explain(&baked, ends, &query, progress)?;
                let figure = overlay::explanation_figure(&explanation, &baked);
                Ok((explanation, figure.into()))
            }
        });
    }

    fn want_probes(&mut self, baked: &Arc<Baked>) {
        self.probes.want(baked.serial, |_| {
            let baked = Arc::clone(baked);
            move |progress: &Progress| diagnose::check_own_probes(&baked, &probe_query(), progress)
        });
    }

    fn want_audit(&mut self, model: &Model, baked: &Arc<Baked>) {
        if !model.wants_audit {
            return self.audit.rest();
        }
        self.audit.want((baked.serial, model.shown().stage(), model.query()), |(_, stage, query)| {
            let (mesh, query) = (baked.stage(*stage).clone(), query.clone());
            move |progress: &Progress| diagnose::audit(&mesh, &query, AUDITED_ROUTES, progress)
        });
    }

    fn want_diff(&mut self, model: &Model, baked: &Arc<Baked>) {
        let before = self.before.as_ref().filter(|_| model.before().is_some_and(Before::is_another_mesh));
        let Some(before) = before else {
            self.diff.rest();
            return self.diff.forget();
        };
        self.diff.want([before.serial, baked.serial], |_| {
            let (before, baked) = (Arc::clone(before), Arc::clone(baked));
            move |progress: &Progress| {
                let diff = diagnose::diff(&before, &baked, &probe_query(), progress)?;
                let figure = overlay::diff_figure(&diff, [&before, &baked]);
                Ok((diff, figure.into()))
            }
        });
    }

    fn want_replay(&mut self, model: &mut Model, baked: &Arc<Baked>, view: Bounds) {
        let Some(playback) = &model.replay else { return self.rest_replay() };
        let (phase, stage) = (playback.phase, model.shown().stage());
        if phase.is_of_the_bake() {
            let nearest = baked
                .mesh()
                .locate(playback.place, f64::INFINITY)
                .map(|spot| Point::from(baked.mesh().middle_of(spot.poly)));
            let Some((place, tile)) = nearest.and_then(|place| Some((place, Arc::clone(baked.tile_at(place.plan)?))))
            else {
                return self.rest_replay();
            };
            let is_another_tile = self.replayed_tile.replace(tile.job.coord) != Some(tile.job.coord);
            if is_another_tile && 3.0 * tile.job.frame.size().x < view.size().min_element() {
                let around = tile.job.frame.grown(tile.job.frame.size().x / 4.0);
                model.view.to_frame = Some(Volume::over(around, [place.xyz()[1]; 2]).corners());
            }
            self.replay.want(ReplayKey::Tile(baked.serial, place, phase), |_| {
                move |_: &Progress| Ok(Arc::new(Replay::of_tile(&tile.job, place.xyz().into(), phase)))
            });
        } else {
            let Some(ends) = model.ends else { return self.rest_replay() };
            self.replay.want(ReplayKey::Query(baked.serial, stage, ends, model.query(), phase), |_| {
                let (mesh, query) = (baked.stage(stage).clone(), model.query());
                move |_: &Progress| Ok(Arc::new(Replay::of_query(&mesh, ends, &query, phase)))
            });
        }
        self.replay.poll(SAME_FRAME);
        if let Some((key, replay)) = self.replay.last().filter(|_| self.replay.fresh().is_some()) {
            let step = (playback.position as usize).min(replay.last_step());
            self.step.want((key.clone(), step), |_| {
                let replay = Arc::clone(replay);
                move |_: &Progress| {
                    let frame = replay.frame(step);
                    let figure = overlay::frame_figure(&frame, phase);
                    Ok((frame.caption, figure.into()))
                }
            });
            self.step.poll(SAME_FRAME);
        }
    }

    fn rest_replay(&mut self) {
        self.replay.rest();
        self.step.rest();
        self.step.forget();
        self.replayed_tile = None;
    }
}
