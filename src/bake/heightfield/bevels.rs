//! Telling a sloping riser or a groove between two floors, which an agent steps across, from a hillside.
//!
//! With coarse cells such a face shares a cell with a floor. Without this, finer cells would break the stairs.

use super::cells::Parts;
use super::column::Footing;
use super::field::{Field, NO_SPAN};

/// Cuts every bevel loose that does not lie, along x or z, in a short run between two floors within a step.
pub fn settle(field: &mut Field, longest_run: usize) {
    let bevels = (0..field.spans.len() as u32).filter(|&span| field[span].floor.footing == Footing::Bevel);
    let hillside: Vec<u32> =
        bevels.filter(|&span| !(0..2).any(|axis| is_stepped_over(field, span, axis, longest_run))).collect();
    for span in hillside {
        let own = &mut field.spans[span as usize];
        (own.floor.footing, own.floor.open) = (Footing::Steep, Parts::NONE);
        for (direction, other) in std::mem::replace(&mut own.links, [NO_SPAN; 4]).into_iter().enumerate() {
            field
                .spans
                .get_mut(other as usize)
                .into_iter()
                .for_each(|other| other.links[(direction + 2) % 4] = NO_SPAN);
        }
    }
}

fn is_stepped_over(field: &Field, bevel: u32, axis: usize, longest_run: usize) -> bool {
    let (mut lowest_top, mut highest_foot, mut left) = (f32::MAX, f32::MIN, longest_run + 2);
    for direction in [axis, axis + 2] {
        let mut span = bevel;
        loop {
            let Some(floor) = field.spans.get(span as usize).filter(|_| left > 0).map(|span| span.floor) else {
                return false;
            };
            (lowest_top, highest_foot) = (lowest_top.min(floor.high), highest_foot.max(floor.low));
            if floor.footing != Footing::Bevel {
                break;
            }
            (span, left) = (field.link(span, direction), left - 1);
        }
    }
    highest_foot - lowest_top <= field.limits.climb
}
