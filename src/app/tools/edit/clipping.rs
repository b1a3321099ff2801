//! Copies of pieces, holes and links, for moving several at once, and for the clipboard.

use glam::DVec2;

use super::handles::cleaned;
use super::{EditTool, Selection, holes};
use crate::app::model::Model;
use crate::app::tools::to_multiple;
use crate::geometry::{Bounds, Point};
use crate::scene::{Link, Piece, Scene, Shape};

/// A move keeps this much of a length, so that no float noise reaches the file.
const FINEST: f64 = 1e-6;

#[derive(Clone)]
pub enum Clipping {
    Piece(Piece),
    Hole(Shape),
    Link(Link),
}

impl Clipping {
    pub fn of(selection: Selection, scene: &Scene) -> Option<Self> {
        match selection {
            Selection::Piece(id) => scene.piece(id).cloned().map(Self::Piece),
            Selection::Hole(..) => selection.shape(scene).map(Self::Hole),
            Selection::Link(id) => scene.links.get(id).cloned().map(Self::Link),
        }
    }

    pub fn bounds(&self) -> Bounds {
        match self {
            Self::Piece(piece) => piece.shape.bounds(),
            Self::Hole(shape) => shape.bounds(),
            Self::Link(link) => Bounds::of([link.from.plan, link.to.plan]),
        }
    }

    /// `None` if that would take it out of the world.
    pub fn moved(&self, by: DVec2) -> Option<Self> {
        let end = |end: Point| Point { plan: to_multiple(end.plan + by, FINEST), ..end };
        let moved = |shape: &Shape| cleaned(shape.transformed(DVec2::ZERO, 1.0, 0.0, by));
        match self {
            Self::Piece(piece) => Some(Piece { shape: moved(&piece.shape), ..piece.clone() })
                .filter(|piece| piece.validate().is_ok())
                .map(Self::Piece),
            Self::Hole(shape) => Some(Self::Hole(moved(shape))),
            Self::Link(link) => Some(Link { from: end(link.from), to: end(link.to), ..link.clone() })
                .filter(|link| link.validate().is_ok())
                .map(Self::Link),
        }
    }

    pub fn replace(self, selection: Selection, scene: &mut Scene) {
        match (self, selection) {
            (Self::Piece(piece), Selection::Piece(id)) => scene.replace(id, piece),
            (Self::Hole(shape), _) => selection.reshape(shape, scene),
            (Self::Link(link), Selection::Link(id)) => scene.links.replace(id, link),
            _ => {}
        }
    }
}

impl EditTool {
    /// A hole is left out if its piece is selected too, since it goes with that.
    pub(super) fn clippings(&self, scene: &Scene) -> Vec<(Selection, Clipping)> {
        let goes_along =
            |selected| matches!(selected, Selection::Hole(id, _) if self.selection.contains(&Selection::Piece(id)));
        let apart = self.selection.iter().copied().filter(|&selected| !goes_along(selected));
        apart.filter_map(|selected| Some((selected, Clipping::of(selected, scene)?))).collect()
    }

    fn copies(&self, scene: &Scene) -> Vec<Clipping> {
        self.clippings(scene).into_iter().map(|(_, clipping)| clipping).collect()
    }

    pub(super) fn copy(&mut self, scene: &Scene) {
        self.clipboard = Some(self.copies(scene)).filter(|copied| !copied.is_empty()).unwrap_or(self.clipboard.clone());
    }

    pub(super) fn paste(&mut self, model: &mut Model) {
        let takes_shapes = !model.is_finished();
        let fitting: Vec<Clipping> =
            self.clipboard.iter().filter(|it| takes_shapes || matches!(it, Clipping::Link(_))).cloned().collect();
        if fitting.len() < self.clipboard.len() {
            model.refuse("A finished mesh takes links, but no shapes.");
        }
        self.add(&fitting, self.pointer, &mut model.document.scene);
    }

    pub(super) fn duplicate(&mut self, scene: &mut Scene) {
        self.add(&self.copies(scene), None, scene);
    }

    /// Adds copies round `middle`, or else beside the originals, and selects them.
    fn add(&mut self, clippings: &[Clipping], middle: Option<DVec2>, scene: &mut Scene) {
        let bounds = clippings.iter().map(Clipping::bounds).fold(Bounds::EMPTY, Bounds::union);
        let beside = DVec2::splat(bounds.size().min_element().max(0.1) / 2.0).max(self.grid.step);
        let mut added = Vec::new();
        for clipping in clippings {
            // A copy of a hole must lie clear of that hole, to be in a piece at all.
            let beside = if let Clipping::Hole(_) = clipping { beside + bounds.size().with_y(0.0) } else { beside };
            let by = self.grid.shift(middle.map_or(beside, |middle| middle - bounds.center()));
            added.extend(clipping.moved(by).and_then(|copy| match copy {
                Clipping::Piece(piece) => Some(Selection::Piece(scene.add(piece))),
                Clipping::Hole(shape) => holes::cut(&shape, &self.selection, scene),
                Clipping::Link(link) => Some(Selection::Link(scene.links.push(link))),
            }));
        }
        self.selection = added;
    }
}
