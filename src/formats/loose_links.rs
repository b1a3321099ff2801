//! Attaching the links of an engine's mesh, as that engine would.

use glam::{DVec3, Vec3Swizzles};

use super::budget::Budget;
use crate::files::error::Fault;
use crate::geometry::space::{Volume, closest_on_triangle};
use crate::geometry::{Bounds, Point};
use crate::scene::{Level, Link};
use crate::words;

/// A link, and how far in plan and in height its ends may move to reach the mesh.
pub type LooseLink = (Link, [f64; 2]);

/// Puts the ends of links on a level's mesh. A note tells of those that the engine would drop.
pub fn attach(links: Vec<LooseLink>, level: &mut Level) -> Result<(), Fault> {
    let mut work = Budget::new(100_000_000, "triangles near the ends of links");
    let mut dropped: Vec<Point> = Vec::new();
    for (link, [reach, rise]) in links {
        let mut ends = [None; 2];
        for (end, point) in ends.iter_mut().zip([link.from, link.to].map(|end| DVec3::from(end.xyz()))) {
            let (mut best, mut count) = (f64::INFINITY, 0);
            for model in &level.models {
                model.within(Volume::over(Bounds::at(point.xz()).grown(reach), [f64::MIN, f64::MAX]), |_, triangle| {
                    let near = closest_on_triangle(triangle, point);
                    let (offset, distance) = (near - point, near.distance(point));
                    if distance < best && offset.xz().length() <= reach && offset.y.abs() <= rise {
                        (best, *end) = (distance, Some(Point::from(near)));
                    }
                    count += 1;
                });
            }
            work.spend(count)?;
        }
        match ends {
            [Some(from), Some(to)] => level.links.push(Link { from, to, ..link }),
            [from, _] => dropped.push(if from.is_some() { link.to } else { link.from }),
        }
    }
    level.notes.extend(dropped.first().map(|first| {
        let (count, place) = (words::counted(dropped.len(), "link"), words::point(first.numbers()));
        format!("The engine would drop {count}, for an end that is too far from the mesh. The first is at {place}.")
    }));
    Ok(())
}
