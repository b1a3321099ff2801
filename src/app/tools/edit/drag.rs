//! Taking hold of a shape or a link, and moving it.

use super::clipping::Clipping;
use super::handles::{self, Handle};
use super::selection::{pick, pick_part, within};
use super::{EditTool, Grid, Selection};
use crate::app::model::Model;
use crate::app::tools::{GRIP, Pointer};
use crate::geometry::{Bounds, Point};
use crate::scene::{Link, Scene, Shape};

/// A press that moves less than this on the screen is a click.
const SLACK: f64 = 3.0;

/// What is being dragged, as it was before the drag.
pub enum Held {
    /// The box that selects what it encloses, which began at the place of the press.
    Box,
    Several(Vec<(Selection, Clipping)>),
    Shape {
        selection: Selection,
        before: Shape,
        handle: Handle,
    },
    /// `moves` says which of the link's two ends move.
    Link {
        id: usize,
        before: Link,
        moves: [bool; 2],
    },
}

impl EditTool {
    pub(super) fn handle_under(&self, pointer: &Pointer, scene: &Scene) -> Option<Handle> {
        let near = handles::handles(&self.shape(scene)?.1, pointer.points(1.0))
            .into_iter()
            .filter(|(_, at)| pointer.is_on(*at));
        near.min_by(|a, b| a.1.distance(pointer.at).total_cmp(&b.1.distance(pointer.at))).map(|(handle, _)| handle)
    }

    pub(super) fn grab(&mut self, is_secondary: bool, pointer: &Pointer, model: &mut Model) -> Option<Held> {
        let scene = &mut model.document.scene;
        if let Some(((selection, before), handle)) = self.shape(scene).zip(self.handle_under(pointer, scene)) {
            if let (true, Handle::Vertex(index)) = (is_secondary, handle) {
                selection.reshape(handles::without_vertex(&before, index)?, scene);
                return None;
            }
            return Some(Held::Shape { selection, before, handle });
        }
        let picked = pick(pointer, scene);
        let is_floor = picked.is_some_and(|picked| picked.is_ground(scene));
        let erases = picked.and_then(|picked| scene.piece(picked.piece()?)).is_some_and(|piece| piece.is_an_eraser());
        let was_selected = picked.is_some_and(|picked| self.selection.contains(&picked));
        model.selected_part = pick_part(pointer, scene).filter(|_| picked.is_none() || is_floor && !erases);
        let picked = picked.filter(|_| model.selected_part.is_none());
        // A floor is under every click, so it only moves once it has been selected. Until then, a drag on it is a box.
        if picked.is_none() || is_floor && !was_selected || pointer.shift {
            self.select(picked.filter(|_| !is_floor || !pointer.shift), pointer.shift);
            return (picked.is_none() || is_floor).then_some(Held::Box);
        } else if was_selected && self.selection.len() > 1 {
            return Some(Held::Several(self.clippings(scene)));
        }
        self.select(picked, false);
        match picked? {
            Selection::Link(id) => {
                let before = scene.links.get(id)?.clone();
                let on_ends = [before.from, before.to].map(|end| pointer.screen_distance(end) <= GRIP);
                let moves = if on_ends == [false; 2] { [true; 2] } else { [on_ends[0], !on_ends[0]] };
                Some(Held::Link { id, before, moves })
            }
            selection => Some(Held::Shape { selection, before: selection.shape(scene)?, handle: Handle::Body }),
        }
    }

    pub(super) fn release(&mut self, pointer: &Pointer, model: &mut Model) {
        if let Some((Held::Box, from, true)) = self.held.take() {
            let enclosed = within(Bounds::of([from, pointer.at]), &model.document.scene);
            self.selection.retain(|selected| pointer.shift && !enclosed.contains(selected));
            self.selection.extend(enclosed);
            model.selected_part = None;
        }
    }

    pub(super) fn drag(&mut self, pointer: &Pointer, model: &mut Model) {
        let Some((held, from, has_moved)) = &mut self.held else { return };
        *has_moved |= from.distance(pointer.at) > pointer.points(SLACK);
        let grid = Grid::of(&pointer.viewport, model);
        let scene = &mut model.document.scene;
        match held {
            _ if !*has_moved => {}
            Held::Box => {}
            Held::Several(all) => {
                let by = grid.shift(pointer.at - *from);
                all.iter()
                    .filter_map(|(id, before)| Some((*id, before.moved(by)?)))
                    .for_each(|(id, moved)| moved.replace(id, scene));
            }
            Held::Shape { selection, before, handle } => {
                selection.reshape(handles::dragged(before, *handle, [*from, pointer.at], grid), scene)
            }
            Held::Link { id, before, moves } => {
                let moves_whole = *moves == [true; 2];
                let moved = |end: Point, moves: bool| {
                    if moves && end.height.is_some() && pointer.ground.height.is_some() && !moves_whole {
                        Point { plan: grid.point(pointer.ground.plan), ..pointer.rounded() }
                    } else if moves {
                        Point { plan: grid.point(end.plan + pointer.at - *from), ..end }
                    } else {
                        end
                    }
                };
                let link =
                    Link { from: moved(before.from, moves[0]), to: moved(before.to, moves[1]), ..before.clone() };
                scene.links.replace(*id, link);
            }
        }
    }
}
