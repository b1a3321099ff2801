//! What the tool shows: the grid, the selection and its handles, and the shape that is being drawn.

use glam::DVec2;

use super::door::Doorway;
use super::drag::Held;
use super::handles::{self, Handle};
use super::selection::pick;
use super::sketch::wall_thickness;
use super::{EditTool, Grid, Pen, Selection};
use crate::app::model::Model;
use crate::app::tools::Pointer;
use crate::geometry::space::raised;
use crate::geometry::{Bounds, Point, cycle};
use crate::overlay::{Figure, Style, Viewport};
use crate::scene::Scene;

impl EditTool {
    pub(super) fn draw_marks(
        &self,
        pointer: Option<&Pointer>,
        viewport: &Viewport,
        height: f64,
        model: &Model,
        marks: &mut Figure,
    ) {
        let (on_edit_plane, height) =
            (pointer.map(|pointer| self.on_edit_plane(pointer, model)), self.plane(pointer, height, model));
        let (pointer, mut flat) = (on_edit_plane.as_ref(), Figure::default());
        self.draw_on_plane(pointer, viewport, model, &mut flat);
        flat.raise(height);
        marks.add(&flat);
        // A link's ends have heights of their own.
        let place = |end: Point| raised(end.plan, end.height.filter(|_| model.has_heights()).unwrap_or(height));
        let hovered = pointer
            .filter(|_| self.held.is_none() && self.pen == Pen::Select)
            .and_then(|pointer| pick(pointer, &model.document.scene));
        if let Some(hovered) = hovered.filter(|hovered| !self.selection.contains(hovered)) {
            let top = hovered.piece().and_then(|id| model.document.scene.piece(id)).map(|piece| piece.heights()[1]);
            let top = top.filter(|top| top.is_finite() && model.has_heights());
            let mut ring = Figure::default();
            outline(hovered, &model.document.scene, Style::Hover, &mut ring);
            ring.raise(top.or(pointer.and_then(|pointer| pointer.ground.height)).unwrap_or(height));
            marks.add(&ring);
        }
        let selected = self.selection.iter().map(|&selected| (selected, Style::Selection));
        for (selection, style) in hovered.map(|hovered| (hovered, Style::Hover)).into_iter().chain(selected) {
            if let Selection::Link(id) = selection
                && let Some(ends) = model.document.scene.links.get(id).map(|link| [link.from, link.to].map(place))
            {
                marks.segments(style, [ends]);
                if style == Style::Selection {
                    marks.dots(Style::HandleRim, ends);
                    marks.dots(Style::Handle, ends);
                }
            }
        }
        if let Some(pointer) = pointer.filter(|_| self.pen == Pen::Link) {
            let ends =
                [if self.draft.is_empty() { pointer.ground } else { self.grounds[0] }, pointer.ground].map(place);
            marks.segments(Style::Selection, [ends]);
            marks.dots(Style::Handle, ends);
        }
    }

    fn draw_handles(&self, viewport: &Viewport, scene: &Scene, figure: &mut Figure) {
        let grips =
            self.shape(scene).map_or_else(Vec::new, |(_, shape)| handles::handles(&shape, 1.0 / viewport.scale));
        for (handle, at) in grips.into_iter().filter(|(_, at)| viewport.bounds().contains(*at)) {
            figure.dots(Style::HandleRim, [at]);
            let is_minor = matches!(handle, Handle::Midpoint(_) | Handle::Turn | Handle::Scale);
            figure.dots(if is_minor { Style::MinorHandle } else { Style::Handle }, [at]);
            match handle {
                Handle::Turn => figure.tag(Style::MinorHandle, at, "turn"),
                Handle::Scale => figure.tag(Style::MinorHandle, at, "scale"),
                _ => {}
            }
        }
    }

    fn draw_on_plane(&self, pointer: Option<&Pointer>, viewport: &Viewport, model: &Model, figure: &mut Figure) {
        let scene = &model.document.scene;
        let grid = Grid::of(viewport, model);
        if model.prefs.snaps_to_grid {
            grid.draw(viewport, figure);
        }
        self.selection.iter().for_each(|&selection| outline(selection, scene, Style::Selection, figure));
        if let (Some((Held::Box, from, true)), Some(pointer)) = (&self.held, pointer) {
            let corners = Bounds::of([*from, pointer.at]).corners();
            figure.convex(Style::Hover, corners);
            figure.segments(Style::Hover, cycle(&corners));
        }
        match self.pen {
            Pen::Select => return self.draw_handles(viewport, scene, figure),
            Pen::Door => {
                return self.preview.iter().flat_map(|(_, found)| found).for_each(|it| draw_doorway(it, figure));
            }
            Pen::Link => return,
            _ => {}
        }
        let mut points: Vec<DVec2> =
            self.draft.iter().copied().chain(pointer.map(|pointer| grid.point(pointer.at))).collect();
        points.dedup();
        figure.dots(Style::Handle, points.iter().copied());
        match self.pen.shape(&points, wall_thickness(model)) {
            Some(shape) => {
                figure.segments(Style::Selection, shape.drawn_rings(true).iter().flat_map(|ring| cycle(ring)));
                let bounds = shape.bounds();
                let [width, depth] = bounds.size().to_array().map(crate::words::length);
                figure.tag(Style::Selection, bounds.center().with_y(bounds.min.y), format!("{width} × {depth}"));
            }
            None => figure.polyline(Style::Selection, &points),
        }
    }
}

fn outline(selection: Selection, scene: &Scene, style: Style, figure: &mut Figure) {
    let rings = selection.shape(scene).into_iter().flat_map(|shape| shape.drawn_rings(true));
    rings.for_each(|ring| figure.segments(style, cycle(&ring)));
}

fn draw_doorway(doorway: &Doorway, figure: &mut Figure) {
    let shape = doorway.shape();
    figure.segments(Style::Current, cycle(&shape.drawn_rings(true)[0]));
    let bounds = shape.bounds();
    figure.tag(Style::Selection, bounds.center().with_y(bounds.min.y), crate::words::length(doorway.width));
}
