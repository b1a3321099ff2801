//! Drawing, selecting and reshaping pieces and links. The scene changes at every step of a drag, so the mesh follows.

use egui_macroquad::egui::{CursorIcon, Key, Modifiers};
use glam::DVec2;

use super::handles::{self, Handle, Rounding};
use super::{GRIP, Gesture, Pen, Pointer, Tool, to_multiple};
use crate::app::model::Model;
use crate::geometry::space::raised;
use crate::geometry::{Point, cycle, distance_to_segment};
use crate::overlay::{Figure, Ink, Viewport};
use crate::scene::{Link, Piece, PieceId, Role, Scene, Shape};

/// Grid lines are at most this far apart on the screen.
const GRID_ROOM: f64 = 24.0;
/// A press that moves less than this on the screen is a click.
const SLACK: f64 = 3.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Selection {
    Piece(PieceId),
    Link(usize),
}

enum Held {
    Shape {
        id: PieceId,
        before: Shape,
        handle: Handle,
    },
    /// Which of its two ends move.
    Link {
        id: usize,
        before: Link,
        moves: [bool; 2],
    },
}

pub struct EditTool {
    pub pen: Pen,
    /// Of the next piece that is drawn.
    pub role: Role,
    pub selection: Option<Selection>,
    /// The points of a shape that is being drawn.
    draft: Vec<DVec2>,
    /// What was under the pointer when it was begun, and at its latest point.
    grounds: [Point; 2],
    /// With where it was grabbed, and whether it has moved since.
    held: Option<(Held, DVec2, bool)>,
}

impl Default for EditTool {
    fn default() -> Self {
        Self {
            pen: Pen::Select,
            role: Role::Obstacle,
            selection: None,
            draft: Vec::new(),
            grounds: [Point::plan(0.0, 0.0); 2],
            held: None,
        }
    }
}

pub fn rounding(viewport: &Viewport, model: &Model) -> Rounding {
    match model.prefs.snaps_to_grid {
        true => Rounding { length: viewport.round_length(GRID_ROOM), degrees: 15.0 },
        false => Rounding { length: viewport.round_length(1.0), degrees: 0.5 },
    }
}

impl EditTool {
    pub fn take_up(&mut self, pen: Pen) {
        (self.pen, self.draft, self.held) = (pen, Vec::new(), None);
    }

    pub fn delete(&mut self, scene: &mut Scene) {
        match self.selection.take() {
            Some(Selection::Piece(id)) => scene.remove(id),
            Some(Selection::Link(id)) => scene.links.remove(id),
            None => {}
        }
    }

    pub fn duplicate(&mut self, scene: &mut Scene) {
        if let Some((_, piece)) = self.piece(scene) {
            // Whole units keep a shape that is on the grid on it.
            let beside = piece.shape.bounds().size().min_element().max(0.1) / 2.0;
            let beside = if beside > 0.25 { beside.ceil() } else { beside };
            let shape = handles::dragged(
                &piece.shape,
                Handle::Body,
                [DVec2::ZERO, DVec2::splat(beside)],
                Rounding { length: 0.05, degrees: 1.0 },
            );
            self.selection = Some(Selection::Piece(scene.add(Piece { shape, ..piece.clone() })));
        }
    }

    fn piece<'a>(&self, scene: &'a Scene) -> Option<(PieceId, &'a Piece)> {
        if let Selection::Piece(id) = self.selection? { Some((id, scene.piece(id)?)) } else { None }
    }

    /// The height that shapes are drawn and handled at: that of the ground for a new one, and else the selected one's top.
    fn plane(&self, pointer: Option<&Pointer>, usual: f64, model: &Model) -> f64 {
        let top = self.piece(&model.document.scene).map(|(_, piece)| piece.heights()[1]).filter(|top| top.is_finite());
        let height = match self.pen {
            _ if !model.is_heightfield() => None,
            Pen::Select => top.map(|top| top.min(model.ceiling.unwrap_or(top))).or(self.grounds[0].height),
            _ if self.draft.is_empty() => pointer.and_then(|pointer| pointer.ground.height),
            _ => self.grounds[0].height,
        };
        height.unwrap_or(usual)
    }

    fn levelled(&self, pointer: &Pointer, model: &Model) -> Pointer {
        pointer.on_plane(self.plane(Some(pointer), pointer.height, model))
    }

    fn handle_under(&self, pointer: &Pointer, scene: &Scene) -> Option<Handle> {
        let near = handles::handles(&self.piece(scene)?.1.shape, pointer.points(1.0))
            .into_iter()
            .filter(|(_, at)| pointer.is_on(*at));
        near.min_by(|a, b| a.1.distance(pointer.at).total_cmp(&b.1.distance(pointer.at))).map(|(handle, _)| handle)
    }

    fn grab(&mut self, is_secondary: bool, pointer: &Pointer, scene: &mut Scene) -> Option<Held> {
        if let Some(((id, piece), handle)) = self.piece(scene).zip(self.handle_under(pointer, scene)) {
            if let (true, Handle::Vertex { ring, index }) = (is_secondary, handle) {
                scene
                    .replace(id, Piece { shape: handles::without_vertex(&piece.shape, ring, index)?, ..piece.clone() });
                return None;
            }
            return Some(Held::Shape { id, before: piece.shape.clone(), handle });
        }
        let was_selected = std::mem::replace(&mut self.selection, pick(pointer, scene)) == self.selection;
        match self.selection? {
            Selection::Link(id) => {
                let before = scene.links.get(id)?.clone();
                let on_ends = [before.from, before.to].map(|end| pointer.screen_distance(end) <= GRIP);
                Some(Held::Link {
                    id,
                    before,
                    moves: if on_ends == [false; 2] { [true; 2] } else { [on_ends[0], !on_ends[0]] },
                })
            }
            // A floor is under every click, so it only moves once it has been selected.
            Selection::Piece(id) => {
                let piece = scene.piece(id).filter(|piece| was_selected || piece.role != Role::Floor)?;
                Some(Held::Shape { id, before: piece.shape.clone(), handle: Handle::Body })
            }
        }
    }

    fn drag(&mut self, pointer: &Pointer, model: &mut Model) {
        let Some((held, from, has_moved)) = &mut self.held else { return };
        *has_moved |= from.distance(pointer.at) > pointer.points(SLACK);
        let (rounding, scene) = (rounding(&pointer.viewport, model), &mut model.document.scene);
        match held {
            _ if !*has_moved => {}
            Held::Shape { id, before, handle } => {
                let changed = scene.piece(*id).map(|piece| Piece {
                    shape: handles::dragged(before, *handle, [*from, pointer.at], rounding),
                    ..piece.clone()
                });
                changed
                    .filter(|piece| piece.validate().is_ok())
                    .into_iter()
                    .for_each(|piece| scene.replace(*id, piece));
            }
            Held::Link { id, before, moves } => {
                let moves_whole = *moves == [true; 2];
                let moved = |end: Point, moves: bool| {
                    if moves && end.height.is_some() && pointer.ground.height.is_some() && !moves_whole {
                        Point { plan: to_multiple(pointer.ground.plan, rounding.length), ..pointer.tidy() }
                    } else if moves {
                        Point { plan: to_multiple(end.plan + pointer.at - *from, rounding.length), ..end }
                    } else {
                        end
                    }
                };
                scene.links.replace(
                    *id,
                    Link { from: moved(before.from, moves[0]), to: moved(before.to, moves[1]), ..before.clone() },
                );
            }
        }
    }

    fn sketch(&mut self, gesture: Gesture, pointer: &Pointer, model: &mut Model) {
        let at = to_multiple(pointer.at, rounding(&pointer.viewport, model).length);
        let ground = Point {
            plan: to_multiple(pointer.ground.plan, rounding(&pointer.viewport, model).length),
            ..pointer.tidy()
        };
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

    fn finish(&mut self, model: &mut Model) {
        let storey = model.ceiling.and(self.grounds[0].height).map(|ground| (ground, model.document.agent().height));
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
                // With a storey chosen by the cut-away, the shape belongs to that one.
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

    fn draw_selection(&self, viewport: &Viewport, scene: &Scene, figure: &mut Figure) {
        self.selection.into_iter().for_each(|selection| outline(selection, scene, Ink::Selection, figure));
        let grips =
            self.piece(scene).map_or_else(Vec::new, |(_, piece)| handles::handles(&piece.shape, 1.0 / viewport.scale));
        for (handle, at) in grips.into_iter().filter(|(_, at)| viewport.bounds().contains(*at)) {
            figure.dots(Ink::HandleRim, [at]);
            figure.dots(
                if matches!(handle, Handle::Midpoint { .. } | Handle::Turn | Handle::Scale) {
                    Ink::MinorHandle
                } else {
                    Ink::Handle
                },
                [at],
            );
            match handle {
                Handle::Turn => figure.tag(Ink::MinorHandle, at, "turn"),
                Handle::Scale => figure.tag(Ink::MinorHandle, at, "scale"),
                _ => {}
            }
        }
    }
}

impl Tool for EditTool {
    fn handle(&mut self, gesture: Gesture, pointer: &Pointer, model: &mut Model) {
        let pointer = &self.levelled(pointer, model);
        match gesture {
            _ if self.pen != Pen::Select => self.sketch(gesture, pointer, model),
            Gesture::Press { is_secondary } => {
                let before = self.selection;
                let held = self.grab(is_secondary, pointer, &mut model.document.scene).filter(|_| !is_secondary);
                self.grounds[0] = if self.selection == before { self.grounds[0] } else { pointer.ground };
                self.held = held.map(|held| (held, self.levelled(pointer, model).at, false));
            }
            Gesture::Drag => self.drag(pointer, model),
            Gesture::Release => self.held = None,
        }
    }

    fn hint(&self, _: &Model) -> &'static str {
        self.pen.hint()
    }

    fn key(&mut self, key: Key, modifiers: Modifiers, model: &mut Model) -> bool {
        match key {
            Key::Enter if !self.draft.is_empty() => self.finish(model),
            Key::Backspace | Key::Delete if !self.draft.is_empty() => _ = self.draft.pop(),
            Key::Z if modifiers.command && !self.draft.is_empty() => _ = self.draft.pop(),
            Key::Backspace | Key::Delete => self.delete(&mut model.document.scene),
            Key::D if modifiers.command => self.duplicate(&mut model.document.scene),
            Key::G if !modifiers.command => model.prefs.snaps_to_grid ^= true,
            Key::Escape if self.pen != Pen::Select => self.take_up(Pen::Select),
            Key::Escape if self.selection.is_some() => self.selection = None,
            _ => return false,
        }
        true
    }

    fn cursor(&self, pointer: &Pointer, model: &Model) -> CursorIcon {
        match self.pen {
            Pen::Select if self.handle_under(&self.levelled(pointer, model), &model.document.scene).is_some() => {
                CursorIcon::PointingHand
            }
            Pen::Select => CursorIcon::Default,
            _ => CursorIcon::Crosshair,
        }
    }

    fn draw(&self, pointer: Option<&Pointer>, viewport: &Viewport, height: f64, model: &Model, marks: &mut Figure) {
        let (levelled, height) =
            (pointer.map(|pointer| self.levelled(pointer, model)), self.plane(pointer, height, model));
        let (pointer, mut flat) = (levelled.as_ref(), Figure::default());
        self.draw_on_plane(pointer, viewport, model, &mut flat);
        flat.raise(height);
        marks.add(&flat);
        // A link's ends have heights of their own.
        let place = |end: Point| raised(end.plan, end.height.filter(|_| model.is_heightfield()).unwrap_or(height));
        let hovered = pointer
            .filter(|_| self.held.is_none() && self.pen == Pen::Select)
            .and_then(|pointer| pick(pointer, &model.document.scene));
        if let Some(Selection::Piece(id)) = hovered.filter(|_| hovered != self.selection) {
            let top = model
                .document
                .scene
                .piece(id)
                .map(|piece| piece.heights()[1])
                .filter(|top| top.is_finite() && model.is_heightfield());
            let mut ring = Figure::default();
            outline(Selection::Piece(id), &model.document.scene, Ink::Hover, &mut ring);
            ring.raise(top.or(pointer.and_then(|pointer| pointer.ground.height)).unwrap_or(height));
            marks.add(&ring);
        }
        for (selection, ink) in [(hovered, Ink::Hover), (self.selection, Ink::Selection)] {
            if let Some(Selection::Link(id)) = selection
                && let Some(ends) = model.document.scene.links.get(id).map(|link| [link.from, link.to].map(place))
            {
                marks.segments(ink, [ends]);
                [Ink::HandleRim, Ink::Handle]
                    .into_iter()
                    .filter(|_| ink == Ink::Selection)
                    .for_each(|ink| marks.dots(ink, ends));
            }
        }
        if let Some(pointer) = pointer.filter(|_| self.pen == Pen::Link) {
            let ends =
                [if self.draft.is_empty() { pointer.ground } else { self.grounds[0] }, pointer.ground].map(place);
            marks.segments(Ink::Selection, [ends]);
            marks.dots(Ink::Handle, ends);
        }
    }
}

impl EditTool {
    fn draw_on_plane(&self, pointer: Option<&Pointer>, viewport: &Viewport, model: &Model, figure: &mut Figure) {
        let (scene, step) = (&model.document.scene, rounding(viewport, model).length);
        if model.prefs.snaps_to_grid {
            draw_grid(viewport, step, figure);
        }
        if self.pen == Pen::Select {
            return self.draw_selection(viewport, scene, figure);
        } else if self.pen == Pen::Link {
            return;
        }
        let mut points: Vec<DVec2> =
            self.draft.iter().copied().chain(pointer.map(|pointer| to_multiple(pointer.at, step))).collect();
        points.dedup();
        figure.dots(Ink::Handle, points.iter().copied());
        match self.pen.shape(&points, wall_thickness(model)) {
            Some(shape) => {
                figure.segments(Ink::Selection, shape.drawn_rings(true).iter().flat_map(|ring| cycle(ring)));
                let [width, depth] = shape.bounds().size().to_array().map(crate::words::length);
                figure.tag(
                    Ink::Selection,
                    shape.bounds().center().with_y(shape.bounds().min.y),
                    format!("{width} × {depth}"),
                );
            }
            None => figure.polyline(Ink::Selection, &points),
        }
    }
}

/// Links first, then the smallest piece under the pointer, floors last. A thin piece counts when the pointer is near.
fn pick(pointer: &Pointer, scene: &Scene) -> Option<Selection> {
    let (at, reach) = (pointer.ground.plan, pointer.points(GRIP / 2.0));
    if let Some((id, _)) = scene.links.iter().find(|(_, link)| {
        distance_to_segment(pointer.on_screen(link.from), pointer.on_screen(link.to), pointer.screen) <= GRIP
    }) {
        return Some(Selection::Link(id));
    }
    let is_seen = |piece: &Piece| pointer.piece.as_ref().is_some_and(|seen| **seen == *piece);
    if let Some((id, _)) = scene.pieces().find(|(_, piece)| piece.role == Role::Obstacle && is_seen(piece)) {
        return Some(Selection::Piece(id));
    }
    let is_level = |piece: &Piece| {
        pointer
            .ground
            .height
            .is_none_or(|height| (piece.heights()[0] - 0.5..=piece.heights()[1] + 0.01).contains(&height))
    };
    let is_near_edge = |shape: &Shape| {
        shape.drawn_rings(true).iter().flat_map(|ring| cycle(ring)).any(|[a, b]| distance_to_segment(a, b, at) <= reach)
    };
    let near = scene.pieces().filter(|(_, piece)| piece.shape.bounds().distance_to(at) <= reach && is_level(piece));
    let under = near.filter(|(_, piece)| piece.shape.contains(at) || is_near_edge(&piece.shape));
    let order = |piece: &Piece| {
        (piece.role == Role::Floor, piece.role == Role::Area, piece.shape.bounds().size().element_product().to_bits())
    };
    under.min_by_key(|(id, piece)| (order(piece), std::cmp::Reverse(*id))).map(|(id, _)| Selection::Piece(id))
}

fn outline(selection: Selection, scene: &Scene, ink: Ink, figure: &mut Figure) {
    if let Selection::Piece(id) = selection {
        let rings = scene.piece(id).into_iter().flat_map(|piece| piece.shape.drawn_rings(true));
        rings.for_each(|ring| figure.segments(ink, cycle(&ring)));
    }
}

fn draw_grid(viewport: &Viewport, step: f64, figure: &mut Figure) {
    let view = viewport.bounds();
    for axis in 0..2 {
        let lines = ((view.min[axis] / step).ceil() as i64..=(view.max[axis] / step).floor() as i64).map(|line| {
            let mut ends = [view.min, view.max];
            ends.iter_mut().for_each(|end| end[axis] = line as f64 * step);
            ends
        });
        figure.segments(Ink::Grid, lines);
    }
}

/// A round tenth of the widest radius, which suits the scene's units.
fn wall_thickness(model: &Model) -> f64 {
    ((model.document.widest_radius * 10.0).round() / 100.0).max(0.01)
}

fn unused_area_name(scene: &Scene) -> String {
    let names = scene.kind_names();
    (1..).map(|number| format!("area {number}")).find(|name| !names.contains(name)).unwrap_or_default()
}
