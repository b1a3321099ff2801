//! Drawing a new shape or link.

use glam::DVec2;

use super::door::{Aim, Doorway};
use super::selection::is_level_with;
use super::{EditTool, Grid, Pen, Selection, holes};
use crate::app::model::{Model, Tone};
use crate::app::tools::{GRIP, Gesture, Pointer};
use crate::geometry::Point;
use crate::scene::{Link, Piece, Role, Scene, Shape};

impl EditTool {
    pub(super) fn sketch(&mut self, gesture: Gesture, pointer: &Pointer, model: &mut Model) {
        let grid = Grid::of(&pointer.viewport, model);
        let at = grid.point(pointer.at);
        let ground = Point { plan: grid.point(pointer.ground.plan), ..pointer.rounded() };
        self.grounds = [if self.draft.is_empty() { ground } else { self.grounds[0] }, ground];
        let is_on = |end: Option<&DVec2>| end.is_some_and(|&end| pointer.is_on(end) || end == at);
        let is_a_loop = self.draft.len() > 2 && is_on(self.draft.first());
        let is_closing = is_a_loop || is_on(self.draft.last());
        match (gesture, self.pen.is_by_clicks()) {
            (Gesture::Press { is_secondary }, true) if is_secondary || is_closing && self.draft.len() > 1 => {
                if is_a_loop && self.pen == Pen::Wall {
                    self.draft.push(self.draft[0]);
                }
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
            (Some(hole), None) => match holes::cut(&hole, &self.selection, &mut model.document.scene) {
                Some(hole) => hole,
                None => {
                    return model
                        .refuse("A hole needs one of your own shapes under it. To clear an import, draw a floor.");
                }
            },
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
            Piece { erases: role == Role::Floor && scene.has_imported_obstacles(), ..Piece::new(role, shape) }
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

    pub(super) fn doorway(&self, pointer: &Pointer, model: &Model) -> Result<Doorway, &'static str> {
        let grid = Grid::of(&pointer.viewport, model);
        let aim = Aim { at: pointer.seen, reach: pointer.points(GRIP), width: self.door_width(model), grid };
        Doorway::find(&aim, &model.document.scene, |piece| is_level_with(piece, pointer))
    }

    pub(super) fn cut_door(&mut self, pointer: &Pointer, model: &mut Model) {
        match self.doorway(pointer, model) {
            Ok(doorway) => {
                doorway.cut(&mut model.document.scene);
                model.notice.take_if(|notice| notice.tone == Tone::Refusal);
            }
            Err(why_not) => model.refuse(why_not),
        }
        self.selection.clear();
    }

    /// Until it is chosen, it is half as much again as the agent needs, or on a map of tiles the fewest that do.
    pub fn door_width(&self, model: &Model) -> f64 {
        let radius = model.document.agent().radius;
        let roomy = (3.0 * radius).max(4.0 * wall_thickness(model));
        let tile = model.document.scene.imports.iter().find_map(|import| Some(import.cell()?[1].min_element()));
        let usual = match tile.filter(|&tile| tile > radius) {
            Some(tile) => ((2.1 * radius / tile).floor() + 1.0) * tile,
            None => format!("{roomy:.1e}").parse().unwrap_or(roomy),
        };
        self.chosen_door_width.unwrap_or(usual)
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
