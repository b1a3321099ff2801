//! Drawing a new shape or link.

use super::{EditTool, Pen, Selection, rounding};
use crate::app::model::Model;
use crate::app::tools::{Gesture, Pointer, to_multiple};
use crate::geometry::Point;
use crate::scene::{Link, Piece, Role, Scene};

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

    pub(super) fn finish(&mut self, model: &mut Model) {
        let storey =
            model.view.ceiling.and(self.grounds[0].height).map(|ground| (ground, model.document.agent().height));
        let (points, thickness, scene) =
            (std::mem::take(&mut self.draft), wall_thickness(model), &mut model.document.scene);
        let added = match (self.pen, points.as_slice()) {
            (Pen::Link, &[_, _]) if self.grounds[0] != self.grounds[1] => {
                Some(Selection::Link(scene.links.push(Link::new(self.grounds[0], self.grounds[1]))))
            }
            _ => self.pen.shape(&points, thickness).map(|shape| {
                let piece = if self.role == Role::Area {
                    Piece::area(shape, &unused_area_name(scene), 2.0)
                } else {
                    Piece::new(self.role, shape)
                };
                // If the view is cut away to one storey, the shape is confined to that storey.
                Selection::Piece(scene.add(match storey.filter(|_| self.role != Role::Floor) {
                    Some((elevation, height)) => Piece { elevation, height: Some(height), ..piece },
                    None => piece,
                }))
            }),
        };
        if added.is_some() {
            (self.selection, self.pen) = (added, Pen::Select);
        }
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
