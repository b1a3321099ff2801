//! Copies of pieces and links, for moving several at once, and for the clipboard.

use glam::DVec2;

use super::handles::{self, Handle, Rounding};
use super::{EditTool, Selection};
use crate::app::model::Model;
use crate::app::tools::to_multiple;
use crate::geometry::{Bounds, Point};
use crate::scene::{Link, Piece, Scene};

/// A move keeps this much of a length, so that no float noise reaches the file.
const FINEST: f64 = 1e-6;

#[derive(Clone)]
pub enum Clipping {
    Piece(Piece),
    Link(Link),
}

impl Clipping {
    pub fn of(selection: Selection, scene: &Scene) -> Option<Self> {
        match selection {
            Selection::Piece(id) => scene.piece(id).cloned().map(Self::Piece),
            Selection::Link(id) => scene.links.get(id).cloned().map(Self::Link),
        }
    }

    pub fn bounds(&self) -> Bounds {
        match self {
            Self::Piece(piece) => piece.shape.bounds(),
            Self::Link(link) => Bounds::of([link.from.plan, link.to.plan]),
        }
    }

    /// `None` if that would take it out of the world.
    pub fn moved(&self, by: DVec2) -> Option<Self> {
        let end = |end: Point| Point { plan: to_multiple(end.plan + by, FINEST), ..end };
        match self {
            Self::Piece(piece) => {
                let shape = handles::dragged(
                    &piece.shape,
                    Handle::Body,
                    [DVec2::ZERO, by],
                    Rounding { length: FINEST, degrees: 1.0 },
                );
                Some(Piece { shape, ..piece.clone() }).filter(|piece| piece.validate().is_ok()).map(Self::Piece)
            }
            Self::Link(link) => Some(Link { from: end(link.from), to: end(link.to), ..link.clone() })
                .filter(|link| link.validate().is_ok())
                .map(Self::Link),
        }
    }

    pub fn replace(self, selection: Selection, scene: &mut Scene) {
        match (self, selection) {
            (Self::Piece(piece), Selection::Piece(id)) => scene.replace(id, piece),
            (Self::Link(link), Selection::Link(id)) => scene.links.replace(id, link),
            _ => {}
        }
    }
}

impl EditTool {
    fn clippings(&self, scene: &Scene) -> Vec<Clipping> {
        self.selection.iter().filter_map(|&selected| Clipping::of(selected, scene)).collect()
    }

    pub(super) fn copy(&mut self, scene: &Scene) {
        self.clipboard =
            Some(self.clippings(scene)).filter(|copied| !copied.is_empty()).unwrap_or(self.clipboard.clone());
    }

    pub(super) fn paste(&mut self, model: &mut Model) {
        let takes_shapes = !model.is_finished();
        let fitting: Vec<Clipping> =
            self.clipboard.iter().filter(|it| takes_shapes || matches!(it, Clipping::Link(_))).cloned().collect();
        self.add(&fitting, self.pointer, &mut model.document.scene);
    }

    pub fn duplicate(&mut self, scene: &mut Scene) {
        self.add(&self.clippings(scene), None, scene);
    }

    /// Adds copies round `middle`, or else beside the originals, and selects them.
    fn add(&mut self, clippings: &[Clipping], middle: Option<DVec2>, scene: &mut Scene) {
        let bounds = clippings.iter().map(Clipping::bounds).fold(Bounds::EMPTY, Bounds::union);
        let beside = DVec2::splat(bounds.size().min_element().max(0.1) / 2.0);
        // A move in whole units keeps the copies on the grid if the originals are.
        let by = to_multiple(
            middle.map_or(beside, |middle| middle - bounds.center()),
            if beside.x >= 0.5 { 1.0 } else { 0.05 },
        );
        let added = clippings.iter().filter_map(|clipping| clipping.moved(by)).map(|copy| match copy {
            Clipping::Piece(piece) => Selection::Piece(scene.add(piece)),
            Clipping::Link(link) => Selection::Link(scene.links.push(link)),
        });
        self.selection = added.collect();
    }
}
