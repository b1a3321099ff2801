//! Drawing a new shape or link.

use super::{EditTool, Pen, Selection, rounding};
use crate::app::model::Model;
use crate::app::tools::{Gesture, Pointer, to_multiple};
use crate::geometry::Point;
use crate::scene::{Link, Piece, PieceId, Role, Scene, Shape};

impl EditTool {
    pub(super) fn sketch(&mut self, gesture: Gesture, pointer: &Pointer, model: &mut Model) {
        let step = rounding(&pointer.viewport, model).length;
        let at = to_multiple(pointer.at, step);
        let ground = Point { plan: to_multiple(pointer.ground.plan, step), ..pointer.rounded() };
        self.grounds = [if self.draft.is_empty() { ground } else { self.grounds[0] }, ground];
        let is_closing = [self.draft.first().filter(|_| self.pen == Pen::Polygon), self.draft.last()]
            .into_iter()
            .flatten()
            .any(|&end| pointer.is_on(end) || end == at);
        match (gesture, self.pen.is_by_clicks()) {
            (Gesture::Press { is_secondary }, true) if is_secondary || is_closing && self.draft.len() > 1 => {
                self.finish(model)
            }
            (Gesture::Press { .. }, true) => self.draft.extend((!is_closing).then_some(at)),
            (Gesture::Press { is_secondary: false }, false) => self.draft = vec![at],
            (Gesture::Release, false) if !self.draft.is_empty() => {
                self.draft.push(at);
                self.finish(model);
            }
            _ => {}
        }
    }

    /// The pen stays chosen, for the next shape.
    pub(super) fn finish(&mut self, model: &mut Model) {
        let points = std::mem::take(&mut self.draft);
        let added = match (self.pen.shape(&points, wall_thickness(model)), self.role) {
            (None, _) if self.pen == Pen::Link && points.len() == 2 && self.grounds[0] != self.grounds[1] => {
                Selection::Link(model.document.scene.links.push(Link::new(self.grounds[0], self.grounds[1])))
            }
            (None, _) => return,
            (Some(hole), None) => return self.cut(&hole, model),
            (Some(shape), Some(role)) => {
                let piece = self.piece_of(shape, role, model);
                Selection::Piece(model.document.scene.add(piece))
            }
        };
        self.selection = vec![added];
        model.selected_part = None;
    }

    fn piece_of(&self, shape: Shape, role: Role, model: &Model) -> Piece {
        let scene = &model.document.scene;
        let piece = if role == Role::Area {
            Piece::area(shape, &unused_area_name(scene), 2.0)
        } else {
            Piece::new(role, shape)
        };
        // An area stays on the storey that it is drawn on. So does an obstacle, if the view is cut away to one.
        let is_confined =
            role == Role::Area && scene.terrain.is_none() || role == Role::Obstacle && model.view.ceiling.is_some();
        let (Some(first), height) = (self.grounds[0].height.filter(|_| is_confined), model.document.agent().height)
        else {
            return piece;
        };
        // The drag may have ended on a slope, or out over the edge.
        let last =
            self.grounds[1].height.filter(|last| role == Role::Area && (last - first).abs() < height).unwrap_or(first);
        Piece {
            elevation: first.min(last),
            height: Some(((height + (first - last).abs()) * 1e3).round() / 1e3),
            ..piece
        }
    }

    /// Cuts the hole in the selected piece if it lies in that, and otherwise in the smallest that it does lie in.
    fn cut(&mut self, hole: &Shape, model: &mut Model) {
        let (scene, rings) = (&mut model.document.scene, hole.drawn_rings(true));
        let holds_it = |(_, piece): &(PieceId, &Piece)| piece.shape.contains(hole.bounds().center());
        let order = |(id, piece): &(PieceId, &Piece)| {
            let is_round_it = piece.shape.bounds().encloses(hole.bounds());
            (
                !self.selection.contains(&Selection::Piece(*id)),
                !is_round_it,
                piece.shape.bounds().size().element_product().to_bits(),
            )
        };
        let Some((id, piece)) = scene.pieces().filter(holds_it).min_by_key(order) else {
            return model.tell("Draw a hole inside one of the scene's own shapes.");
        };
        let all = piece.shape.drawn_rings(true).into_iter().chain(rings);
        let mut all = all.map(|ring| ring.into_iter().map(|corner| to_multiple(corner, 1e-4)).collect::<Vec<_>>());
        scene.replace(
            id,
            Piece { shape: Shape::polygon_with_holes(all.next().unwrap_or_default(), all), ..piece.clone() },
        );
        self.selection = vec![Selection::Piece(id)];
    }
}

/// A round tenth of the widest radius, which suits the scene's units.
pub fn wall_thickness(model: &Model) -> f64 {
    ((model.document.widest_radius * 10.0).round() / 100.0).max(0.01)
}

fn unused_area_name(scene: &Scene) -> String {
    let names = scene.kind_names();
    (1..).map(|number| format!("area {number}")).find(|name| !names.contains(name)).unwrap_or_default()
}
