//! Walking round each layer.
//!
//! A wall's points lie between the centre of a kept cell and that of its neighbour, where the clearance equals the
//! radius, as in marching squares. So outlines never cross, and move smoothly as the radius does. Seams and tile
//! borders lie on the cells' own edges.

use glam::{DVec2, IVec2, Vec2};

use super::cells::DIRECTIONS;
use super::erode::Erosion;
use super::field::{Field, NO_SPAN};
use super::layers::{Layers, NO_LAYER};

/// Points keep this far from centres and from the edges that they must not reach, in cells.
const MARGIN: f32 = 1.0 / 32.0;
const SHORT_OF_THE_EDGE: f32 = 0.5 - MARGIN;

/// What lies beyond a stretch of outline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Beyond {
    Wall,
    Tile,
    Layer(u32),
}

/// A point of an outline, in cells, and the stretch that begins there.
#[derive(Clone, Copy, Debug)]
pub struct Post {
    pub at: DVec2,
    pub beyond: Beyond,
}

pub struct Tracer<'a> {
    pub field: &'a Field,
    pub erosion: &'a Erosion,
    pub layers: &'a Layers,
    pub frame: [IVec2; 2],
}

/// The edge of a span's cell in one direction.
#[derive(Clone, Copy, PartialEq)]
struct Side {
    span: u32,
    out: usize,
}

impl Tracer<'_> {
    /// For each layer, its outer ring and then its holes.
    pub fn rings(&self) -> Vec<Vec<Vec<Post>>> {
        let mut rings = vec![Vec::new(); self.layers.extents.len()];
        let mut walked = vec![0_u8; self.field.spans.len()];
        for (span, &layer) in (0..).zip(&self.layers.of_span).filter(|(_, layer)| **layer != NO_LAYER) {
            // A layer's first span has its outer ring toward -z.
            for out in [3, 0, 1, 2] {
                if self.layers.of_span(self.field[span].links[out]) != layer && walked[span as usize] & 1 << out == 0 {
                    rings[layer as usize].push(self.ring(Side { span, out }, &mut walked));
                }
            }
        }
        rings
    }

    fn ring(&self, first: Side, walked: &mut [u8]) -> Vec<Post> {
        let mut posts = Vec::new();
        let mut side = first;
        loop {
            walked[side.span as usize] |= 1 << side.out;
            let (next, moves) = self.after(side);
            match self.beyond(side) {
                Beyond::Wall => self.post_wall(side, next, moves, &mut posts),
                beyond => {
                    for (along, beyond) in [((side.out + 3) % 4, beyond), ((side.out + 1) % 4, Beyond::Wall)] {
                        let offset = |far: f32| heading(side.out) / 2.0 + heading(along) * far;
                        posts.extend(self.way_ends(side, along).map(|far| self.post(side.span, offset(far), beyond)));
                    }
                }
            }
            side = next;
            if side == first {
                return posts;
            }
        }
    }

    /// The next side along the outline, and how many cells lie between: none round a corner of the ground, one
    /// straight on, and more round a corner of a wall.
    fn after(&self, side: Side) -> (Side, usize) {
        let layer = self.layers.of_span(side.span);
        let (mut next, mut moves) = (Side { out: (side.out + 1) % 4, ..side }, 0);
        while self.layers.of_span(self.across(next)) == layer {
            (next, moves) = (Side { span: self.across(next), out: (next.out + 3) % 4 }, moves + 1);
        }
        (next, moves)
    }

    fn across(&self, side: Side) -> u32 {
        self.field[side.span].links[side.out]
    }

    fn beyond(&self, side: Side) -> Beyond {
        match self.layers.of_span(self.across(side)) {
            _ if !self.erosion.keeps(self.across(side)) => Beyond::Wall,
            NO_LAYER => Beyond::Tile,
            layer => Beyond::Layer(layer),
        }
    }

    fn post(&self, span: u32, offset: Vec2, beyond: Beyond) -> Post {
        Post { at: self.field[span].cell.as_dvec2() + 0.5 + offset.as_dvec2(), beyond }
    }

    fn post_wall(&self, side: Side, next: Side, moves: usize, posts: &mut Vec<Post>) {
        let mut post = |span: u32, offset: Vec2| posts.push(self.post(span, offset, Beyond::Wall));
        let (offset, ahead) = (heading(side.out) * self.reach(side), heading(side.out + 1));
        post(side.span, offset);
        if moves == 1 || self.beyond(next) != Beyond::Wall {
            return;
        }
        let next_offset = heading(next.out) * self.reach(next);
        match moves {
            0 if self.has_corner(side, next, offset + next_offset) => post(side.span, offset + next_offset),
            // With no eroded cell between, a straight cut would cross the corner of the wall itself.
            2 if self.across(side) == NO_SPAN || self.across(next) == NO_SPAN => {
                post(side.span, offset + ahead + next_offset)
            }
            3 => {
                post(side.span, offset + ahead / 2.0);
                post(next.span, next_offset + ahead / 2.0);
            }
            _ => {}
        }
    }

    /// Whether the agent can reach a point toward the diagonal neighbour, as it can in the corner of a room.
    fn has_corner(&self, side: Side, next: Side, offset: Vec2) -> bool {
        let diagonal = self.field[side.span].cell + DIRECTIONS[side.out] + DIRECTIONS[next.out];
        let is_level =
            |other: u32| self.field[other].floor.step_to(&self.field[side.span].floor) < self.field.limits.height;
        let is_taken = self.field.column(diagonal).any(|other| self.erosion.keeps(other) && is_level(other));
        let known = [side.span, self.across(side), self.across(next)];
        (offset.abs().max_element() < 0.5 || !is_taken && self.ground_of(side.span, diagonal).is_none())
            && self.erosion.clearance(self.field, &known, offset) >= self.erosion.radius - 2.0 * MARGIN
    }

    /// The span in a cell that is of the same layer as `span`.
    fn ground_of(&self, span: u32, cell: IVec2) -> Option<u32> {
        let layer = self.layers.of_span(span);
        self.field.column(cell).find(|&other| layer != NO_LAYER && self.layers.of_span(other) == layer)
    }

    /// Whether a span's ground may reach into the cell on one side.
    fn may_enter(&self, side: Side) -> bool {
        let (cell, axis) = (self.field[side.span].cell + DIRECTIONS[side.out], side.out % 2);
        let is_in_tile = (self.frame[0][axis]..self.frame[1][axis]).contains(&cell[axis]);
        // The outline cuts across the corners of the cells beside that one, which may be the foot of a cliff.
        let is_level = |turn: usize| {
            self.ground_of(side.span, cell + DIRECTIONS[(side.out + turn) % 4])
                .is_none_or(|beside| beside == self.field.link(self.across(side), side.out + turn))
        };
        self.across(side) != NO_SPAN
            && is_in_tile
            && self.ground_of(side.span, cell).is_none()
            && is_level(1)
            && is_level(3)
    }

    fn reach(&self, side: Side) -> f32 {
        self.reach_within(side, self.may_enter(side))
    }

    fn reach_within(&self, side: Side, may_enter: bool) -> f32 {
        let most = if may_enter { 1.0 - MARGIN } else { SHORT_OF_THE_EDGE };
        self.erosion.reach(self.field, side.span, side.out).clamp(MARGIN, most)
    }

    /// How far `along` from the middle of a side the way across it ends, unless it goes on in the next cell. The
    /// answer is the same from both sides of the way.
    fn way_ends(&self, side: Side, along: usize) -> Option<f32> {
        let sides = [side.span, self.across(side)].map(|span| Side { span, out: along });
        let (nexts, facing) = (sides.map(|side| self.across(side)), [side.out, (side.out + 2) % 4]);
        let face_each_other = self.field.link(nexts[0], side.out) == nexts[1] && nexts[1] != NO_SPAN;
        let stays_in_layer = self.layers.of_span(nexts[0]) == self.layers.of_span(side.span);
        let (far, may_enter) = match nexts.map(|next| self.erosion.keeps(next)) {
            [true, true] => return (!face_each_other || !stays_in_layer).then_some(0.5),
            [false, false] => {
                let may_enter = sides.iter().all(|&side| self.may_enter(side));
                (self.reach_within(sides[0], may_enter).midpoint(self.reach_within(sides[1], may_enter)), may_enter)
            }
            [goes_on, _] => {
                let (stopped, onward) = (usize::from(goes_on), usize::from(!goes_on));
                let near = self.reach_within(sides[stopped], true);
                let inward = self.reach_within(Side { span: nexts[onward], out: facing[onward] }, false);
                let may_enter = face_each_other && self.may_enter(sides[stopped]) && (stays_in_layer || !goes_on);
                let slant = if nexts[stopped] == NO_SPAN { 0.0 } else { (1.0 - near) / (2.0 - 2.0 * inward) };
                (near + slant, may_enter)
            }
        };
        Some(far.min(if may_enter { 1.0 - MARGIN } else { SHORT_OF_THE_EDGE }))
    }
}

fn heading(direction: usize) -> Vec2 {
    DIRECTIONS[direction % 4].as_vec2()
}
