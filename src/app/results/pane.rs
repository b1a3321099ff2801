//! What one side of the view shows: its bake, its layers and its path.

use std::sync::Arc;

use super::{Drawn, SAME_FRAME};
use crate::app::model::{Before, Model, Paths, Side};
use crate::app::worker::Worker;
use crate::bake::Stage;
use crate::geometry::{Bounds, Point};
use crate::overlay::{self, Layer, Layers, Search};
use crate::path::{Query, Status};
use crate::world::{Baked, Progress};

type Figures = Vec<(Layer, Drawn)>;
/// The flags say whether the explored nodes and the exact path are wanted.
type SearchKey = (u64, Stage, [Point; 2], Query, [bool; 2]);

#[derive(Default)]
pub struct PaneResults {
    /// `None` while the pane is not in use, or has nothing to show yet.
    pub baked: Option<Arc<Baked>>,
    pub layers: Layers,
    pub search: Worker<SearchKey, (Search, Figures)>,
    whole_layers: Worker<(u64, Stage, Layers, Option<Bounds>), Figures>,
}

impl PaneResults {
    pub fn update(&mut self, side: Option<&Side>, model: &Model, baked: Option<&Arc<Baked>>, view: Bounds) {
        self.baked = side.and(baked).cloned();
        let Some((side, baked)) = side.zip(self.baked.clone()) else {
            self.search.rest();
            return self.whole_layers.rest();
        };
        let stage = side.shown.stage();
        self.layers = Layer::drawn(&layers_of(side, model), &baked.scene);

        let has_ground_stage = self.layers.iter().any(|&layer| layer.is_ground_stage() || layer == Layer::Traced);
        let is_local = has_ground_stage && overlay::is_drawn_in_part(&baked);
        let region = is_local.then(|| stable_region(view));
        self.whole_layers.want((baked.serial, stage, self.layers.clone(), region), |_| {
            let (baked, layers) = (Arc::clone(&baked), self.layers.clone());
            let figure = move |layer: Layer| {
                Some((layer, overlay::whole_layer(&baked, stage, layer, region.unwrap_or(view))?.into()))
            };
            move |_: &Progress| Ok(layers.into_iter().filter_map(figure).collect())
        });

        let Some(ends) = model.ends else { return };
        let extras = [Layer::Explored, Layer::ExactPath].map(|layer| self.layers.contains(&layer));
        self.search.want((baked.serial, stage, ends, model.query(), extras), |_| {
            let (layers, query) = (self.layers.clone(), model.query());
            move |_: &Progress| {
                let mut search = Search::run(baked.stage(stage), ends, &query, |layer| layers.contains(&layer));
                let figures = search.figures.drain(..).map(|(layer, figure)| (layer, figure.into())).collect();
                Ok((search, figures))
            }
        });
        self.search.poll(SAME_FRAME);
    }

    pub fn figures(&self) -> impl Iterator<Item = &(Layer, Drawn)> {
        let all =
            self.search.value().map(|(_, figures)| figures).into_iter().chain(self.whole_layers.value()).flatten();
        all.filter(|(layer, _)| self.layers.contains(layer))
    }

    pub fn found(&self) -> Option<&Search> {
        self.search.value().map(|(search, _)| search)
    }

    pub fn has_complete_path(&self) -> bool {
        self.found().is_some_and(|search| search.route.status == Status::Complete)
    }

    pub fn is_busy(&self) -> bool {
        self.search.is_busy() || self.whole_layers.is_busy()
    }
}

fn layers_of(side: &Side, model: &Model) -> Layers {
    let ticked = &model.prefs.layers;
    if let Some(playback) = &model.replay {
        return ticked.iter().copied().filter(|layer| layer.stays_in_replay(playback.phase)).collect();
    }
    let mut layers = if matches!(model.before(), Some(Before::Stage(_))) || model.is_finished() {
        side.shown.applied_to(ticked)
    } else {
        ticked.clone()
    };
    if model.crowd.has_focus {
        layers.retain(|layer| !layer.shows_route());
    } else if side.paths != Paths::AsTicked {
        layers.retain(|layer| !matches!(layer, Layer::NodePath | Layer::FunnelPath));
        layers.insert(if side.paths == Paths::Nodes { Layer::NodePath } else { Layer::FunnelPath });
    }
    layers
}

/// A region round the view that stays the same through small pans and zooms.
fn stable_region(view: Bounds) -> Bounds {
    let step = (view.size().max_element() / 8.0).max(1e-3).log2().ceil().exp2();
    Bounds { min: (view.min / step).floor() * step, max: (view.max / step).ceil() * step }
}
