//! The middle of the window: its panes, its camera, and what the pointer does there.

mod annotate;
mod camera;
mod hover;
mod pick;

use egui_macroquad::egui::{self, CursorIcon, Event, Key, PointerButton, Pos2, Rect};
use glam::DVec2;

use super::compose::{PaneContent, Part};
use super::model::{Layout, Model, Sight};
use super::results::{Drawn, Results};
use super::tools::{Gesture, Pointer, Tools};
use crate::geometry::Point;
use crate::overlay::{Figure, Orbit, Viewport};
use crate::world::Baked;
use hover::Hover;
use pick::to_vector;

const FRAMING_MARGIN: f64 = 26.0;
/// A press that moves less than this is a click.
const CLICK_SLACK: f32 = 4.0;
const WIPE_GRIP: f32 = 7.0;

#[derive(Clone, Copy)]
enum Drag {
    Pan(Pos2),
    /// Where the pointer last was, and whether it has moved. If it never does, the press was a click.
    Orbit(Pos2, bool),
    Wipe,
    /// The active tool has the drag, which began in this pane.
    Tool(usize),
}

pub struct Canvas {
    /// Shared by both panes.
    pub camera: Viewport,
    rect: Rect,
    /// The points that the camera frames, until the user moves it. They are framed again if the panes change size.
    framed: Option<Vec<glam::DVec3>>,
    /// How the 3D view was last turned.
    orbit: Orbit,
    drag: Option<(Drag, PointerButton)>,
    pub hover: Option<Hover>,
    /// For each pane, the last figures of the tool's marks and of the markers, so that unchanged ones are not uploaded
    /// again.
    marks: [[Drawn; 2]; 2],
}

impl Default for Canvas {
    fn default() -> Self {
        Self {
            camera: Viewport::default(),
            orbit: Orbit::default(),
            rect: Rect::ZERO,
            framed: None,
            drag: None,
            hover: None,
            marks: Default::default(),
        }
    }
}

impl Canvas {
    pub fn rect(&self) -> Rect {
        self.rect
    }

    /// The place under the pointer, or else the middle of the view.
    pub fn pointer(&self) -> Point {
        self.hover.as_ref().map_or(self.camera.target().into(), |hover| hover.picked.point)
    }

    /// Where a place is on the screen, in each pane.
    pub fn on_screen(&self, at: glam::DVec3, model: &Model) -> Vec<Pos2> {
        let Some(offset) = self.camera.to_screen(at).map(|offset| offset.as_vec2()) else { return Vec::new() };
        self.layout(model).iter().map(|[pane, _]| pane.min + egui::vec2(offset.x, offset.y)).collect()
    }

    /// What is in the middle of the view.
    pub fn middle(&self, results: &Results) -> Point {
        pick::pick(self.camera.size / 2.0, &self.camera, results.baker.baked().map(|baked| &**baked)).point
    }

    pub fn show(
        &mut self,
        ctx: &egui::Context,
        model: &mut Model,
        results: &mut Results,
        tools: &mut Tools,
        is_menu_open: bool,
    ) -> Vec<PaneContent> {
        let contents = |ui: &mut egui::Ui| {
            let response = ui.allocate_rect(ui.max_rect(), egui::Sense::click_and_drag());
            self.rect = response.rect;
            let (baked, is_free) = (results.baker.baked().cloned(), !is_menu_open);
            self.fit_camera(model, baked.as_deref());
            let followed = results.crowd.report.as_ref().and_then(|report| report.selected.as_ref()?.trail.back());
            if let Some(&at) = followed.filter(|_| model.crowd.follows) {
                self.framed = None;
                self.camera.shift(at - self.camera.target());
            }
            self.follow_pointer(ui, model, tools, baked.as_deref(), is_free);
            let position = ui
                .input(|input| input.pointer.latest_pos())
                .filter(|&position| self.drag.is_some() || is_free && owns(ui, position));
            self.move_camera(ui, model, baked.as_deref(), position);

            results.update(model, self.camera.bounds(), self.pointer());
            let layout = self.layout(model);
            let pane_under = self.hover_at(position, ui.input(|input| input.modifiers), model, results, tools);
            if let Some(position) = position {
                ctx.set_cursor_icon(self.cursor(ui, position, model, tools, baked.as_deref()));
            }
            let panes = self.compose(&layout, pane_under, model, results, tools);
            annotate::paint(ui, &panes, self.wipe(model), model.document.unit());
            panes
        };
        egui::CentralPanel::default().frame(egui::Frame::NONE).show(ctx, contents).inner
    }

    /// Finds what is under the pointer now, so that a key does not act on where that was a frame ago.
    pub fn catch_up(&mut self, ctx: &egui::Context, model: &mut Model, results: &Results, tools: &mut Tools) {
        let is_pressed = |event: &Event| matches!(event, Event::Key { pressed: true, .. });
        if ctx.input(|input| input.events.iter().any(is_pressed)) {
            let (position, modifiers) = ctx.input(|input| (input.pointer.latest_pos(), input.modifiers));
            let is_uncovered =
                |position: Pos2| ctx.layer_id_at(position).is_none_or(|layer| layer == egui::LayerId::background());
            let position = position.filter(|&position| self.rect.contains(position) && is_uncovered(position));
            self.hover_at(position, modifiers, model, results, tools);
        }
    }

    /// Updates the hover for the pointer at `position`, and returns the index of the pane there.
    fn hover_at(
        &mut self,
        position: Option<Pos2>,
        modifiers: egui::Modifiers,
        model: &mut Model,
        results: &Results,
        tools: &mut Tools,
    ) -> Option<usize> {
        let layout = self.layout(model);
        let pane = position.map(|position| pane_at(&layout, position));
        self.hover = pane.zip(position).and_then(|(pane, position)| {
            let (screen, baked) = (to_vector(position - layout[pane][0].min), results.panes.get(pane)?.baked.as_ref()?);
            Some(Hover::at(screen, self.camera, baked, model.sides()[pane].shown.stage(), self.hover.take()))
        });
        tools.active_mut().hover(self.hovering(results.baker.baked().map(|baked| &**baked)).as_ref(), modifiers, model);
        pane
    }

    /// For each pane, its viewport's rectangle and its clip rectangle. They differ only under a wipe.
    fn layout(&self, model: &Model) -> Vec<[Rect; 2]> {
        let whole = self.rect;
        match (model.sides().len(), self.wipe(model)) {
            (1, _) => vec![[whole; 2]],
            (_, Some(x)) => <[Rect; 2]>::from(whole.split_left_right_at_x(x)).map(|clip| [whole, clip]).into(),
            (_, None) => <[Rect; 2]>::from(whole.split_left_right_at_fraction(0.5)).map(|half| [half; 2]).into(),
        }
    }

    /// The screen x of the wipe, which is the divider that can be dragged across a comparison.
    fn wipe(&self, model: &Model) -> Option<f32> {
        let Layout::Wipe(share) = model.comparing()?.layout else { return None };
        Some(egui::lerp(self.rect.x_range(), share).round())
    }

    fn fit_camera(&mut self, model: &mut Model, baked: Option<&Baked>) {
        self.orbit = self.camera.orbit.unwrap_or(self.orbit);
        self.framed = model.view.to_frame.take().or(self.framed.take());
        let camera = Viewport {
            size: to_vector(self.layout(model)[0][0].size()).max(DVec2::ONE),
            z_points_up: model.document.scene.z_points_up(),
            orbit: model.view.is_3d.then_some(self.orbit),
            ceiling: model.view.ceiling.filter(|_| model.has_heights()).unwrap_or(f64::INFINITY),
            ..self.camera
        };
        let points = self.framed.as_ref();
        let framed = |camera: Viewport| points.map_or(camera, |points| camera.framing(points, FRAMING_MARGIN));
        let camera = framed(camera);
        self.camera = camera;
        // A camera that the user has moved is left alone.
        if let Some((sight, baked)) = model.view.sight.take().filter(|_| self.framed.is_some()).zip(baked) {
            let (turned, shows_all) = camera::with_sight(self.camera, &sight, framed, baked);
            self.camera = turned;
            if let Some(ceiling) = sight.cut.filter(|_| !shows_all) {
                (model.view.ceiling, model.view.sight) = (Some(ceiling), Some(Sight { cut: None, ..sight }));
                model.view.frame(&model.document.scene);
            }
        }
    }

    fn move_camera(&mut self, ui: &egui::Ui, model: &Model, baked: Option<&Baked>, position: Option<Pos2>) {
        let (before, layout) = (self.camera, self.layout(model));
        let has_keys = !ui.ctx().wants_keyboard_input() && ui.memory(|memory| memory.top_modal_layer().is_none());
        ui.input(|input| {
            if let Some(position) = position {
                let screen = to_vector(position - layout[pane_at(&layout, position)][0].min);
                camera::scroll(&mut self.camera, input, |camera| pick::pick(screen, camera, baked).position());
            }
            if has_keys {
                camera::follow_keys(&mut self.camera, input, model.replay.is_none());
            }
        });
        self.framed.take_if(|_| self.camera != before);
    }

    /// Goes through the frame's events in order, so that a click shorter than a frame is still a click.
    fn follow_pointer(
        &mut self,
        ui: &egui::Ui,
        model: &mut Model,
        tools: &mut Tools,
        baked: Option<&Baked>,
        is_free: bool,
    ) {
        let (events, modifiers, is_space_down) =
            ui.input(|input| (input.events.clone(), input.modifiers, input.key_down(Key::Space)));
        let layout = self.layout(model);
        for event in events {
            let (position, gesture) = match event {
                Event::PointerButton { pos, button, pressed: true, .. }
                    if self.drag.is_none_or(|(_, held)| held == button) && is_free && owns(ui, pos) =>
                {
                    let drag = match self.wipe(model) {
                        _ if button == PointerButton::Middle || is_space_down => Drag::Pan(pos),
                        _ if model.view.is_3d && (button == PointerButton::Secondary || modifiers.alt) => {
                            Drag::Orbit(pos, false)
                        }
                        Some(x) if (x - pos.x).abs() <= WIPE_GRIP && button == PointerButton::Primary => Drag::Wipe,
                        _ => Drag::Tool(pane_at(&layout, pos)),
                    };
                    self.drag = Some((drag, button));
                    (pos, Gesture::Press { is_secondary: button == PointerButton::Secondary })
                }
                Event::PointerButton { pos, button, pressed: false, .. }
                    if self.drag.is_some_and(|(_, held)| held == button) =>
                {
                    (pos, Gesture::Release)
                }
                Event::PointerMoved(pos) => (pos, Gesture::Drag),
                _ => continue,
            };
            let pointer = |canvas: &Self, pane: usize| {
                let screen = to_vector(position - layout[pane.min(layout.len() - 1)][0].min);
                canvas.pointer_at(screen, pick::pick(screen, &canvas.camera, baked), baked, modifiers.shift)
            };
            match &mut self.drag {
                Some((Drag::Pan(last), _)) => {
                    self.camera.pan(to_vector(position - std::mem::replace(last, position)));
                    self.framed = None;
                }
                Some((Drag::Orbit(last, has_moved), _)) if *has_moved || last.distance(position) > CLICK_SLACK => {
                    if !std::mem::replace(has_moved, true) {
                        self.framed = None;
                        let middle = pick::pick(self.camera.size / 2.0, &self.camera, baked);
                        middle.is_on_something.then(|| self.camera.focus(middle.position()));
                    }
                    camera::orbit(&mut self.camera, to_vector(position - std::mem::replace(last, position)));
                }
                Some((Drag::Orbit(..), PointerButton::Secondary)) if gesture == Gesture::Release => {
                    let pointer = pointer(self, pane_at(&layout, position));
                    tools.handle(Gesture::Press { is_secondary: true }, &pointer, model);
                    tools.handle(Gesture::Release, &pointer, model);
                }
                Some((Drag::Wipe, _)) => {
                    let share = egui::remap_clamp(position.x, self.rect.x_range(), 0.0..=1.0).clamp(0.02, 0.98);
                    model.comparison.iter_mut().for_each(|comparison| comparison.layout = Layout::Wipe(share));
                }
                &mut Some((Drag::Tool(pane), _)) => tools.handle(gesture, &pointer(self, pane), model),
                Some((Drag::Orbit(..), _)) | None => {}
            }
            self.drag.take_if(|_| gesture == Gesture::Release);
        }
    }

    fn cursor(&self, ui: &egui::Ui, position: Pos2, model: &Model, tools: &Tools, baked: Option<&Baked>) -> CursorIcon {
        match (self.drag, self.hovering(baked)) {
            (Some((Drag::Wipe, _)), _) => CursorIcon::ResizeHorizontal,
            (None, _) if self.wipe(model).is_some_and(|x| (x - position.x).abs() <= WIPE_GRIP) => {
                CursorIcon::ResizeHorizontal
            }
            (Some((Drag::Pan(_) | Drag::Orbit(_, true), _)), _) => CursorIcon::Move,
            _ if ui.input(|input| input.key_down(Key::Space)) => CursorIcon::Move,
            (_, Some(pointer)) => tools.active().cursor(&pointer, model),
            _ => CursorIcon::Default,
        }
    }

    fn hovering(&self, baked: Option<&Baked>) -> Option<Pointer> {
        self.hover.as_ref().map(|hover| self.pointer_at(hover.screen, hover.picked.clone(), baked, false))
    }

    fn pointer_at(&self, screen: DVec2, picked: pick::Picked, baked: Option<&Baked>, shift: bool) -> Pointer {
        let height = pick::working_height(&self.camera, baked);
        Pointer {
            at: self.camera.on_plane(screen, height),
            height,
            ground: picked.point,
            seen: picked.seen,
            piece: picked.piece.map(|(piece, _)| piece),
            part: picked.face.and_then(|face| face.name),
            screen,
            viewport: self.camera,
            shift,
        }
    }

    fn compose(
        &mut self,
        layout: &[[Rect; 2]],
        hovered: Option<usize>,
        model: &Model,
        results: &Results,
        tools: &Tools,
    ) -> Vec<PaneContent> {
        let mut panes = Vec::new();
        for (index, side) in model.sides().iter().enumerate() {
            let pane = &results.panes[index];
            let content = PaneContent::new(side, pane, model, results, layout[index], self.camera);
            let Some(mut content) = content else { continue };
            let markers = content.markers(model, pane, |at| pick::is_hidden(at, &self.camera, &content.baked));
            let mut marks = Figure::on_top();
            let baked = Some(&*content.baked);
            let height = pick::working_height(&self.camera, baked);
            tools.active().draw(self.hovering(baked).as_ref(), &self.camera, height, model, &mut marks);
            let is_inspecting = hovered == Some(index) && self.drag.is_none() && tools.inspects();
            if let Some(hover) = self.hover.as_ref().filter(|_| is_inspecting) {
                hover.draw(&content, model, &mut marks);
            }
            let fresh = [(Part::Tool, marks), (Part::Markers, markers)];
            for ((part, figure), known) in fresh.into_iter().zip(&mut self.marks[index]) {
                if figure != *known.figure {
                    *known = figure.into();
                }
                content.figures.insert(0, (part, known.clone()));
            }
            panes.push(content);
        }
        panes
    }
}

/// Whether a position is on the canvas, and under no card, menu or dialog.
fn owns(ui: &egui::Ui, position: Pos2) -> bool {
    let is_uncovered = ui.ctx().layer_id_at(position).is_none_or(|layer| layer == ui.layer_id());
    ui.max_rect().contains(position) && is_uncovered && ui.memory(|memory| memory.top_modal_layer().is_none())
}

fn pane_at(layout: &[[Rect; 2]], position: Pos2) -> usize {
    layout.iter().rposition(|[_, clip]| clip.min.x <= position.x).unwrap_or(0)
}
