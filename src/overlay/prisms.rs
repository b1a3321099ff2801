//! A scene's own shapes as solids, for views that have depth.

use std::collections::BTreeMap;

use glam::{DVec2, DVec3};

use super::{Figure, Style};
use crate::bake::{Solid, SolidRing, TileJob, triangles_of};
use crate::geometry::space::raised;
use crate::geometry::{cycle, lattice};
use crate::scene::{Piece, Role};
use crate::world::Baked;

/// An obstacle with no top is drawn this many times as tall as the agent.
const TALL: f64 = 1.15;

/// The heights at which a piece's underside and top are drawn.
pub fn drawn_heights(piece: &Piece, baked: &Baked) -> [f64; 2] {
    let [bottom, top] = if baked.kind.is_heightfield() || piece.role == Role::Floor {
        baked.scene.heights_of(piece)
    } else {
        [piece.elevation.max(0.0), piece.top()]
    };
    let [lowest, highest] = baked.heights;
    [
        bottom.max(lowest.min(top)),
        if top.is_finite() { top } else { bottom.max(highest) + TALL * baked.scene.agent.height },
    ]
}

/// Draws the tile's pieces of one role, floors or obstacles, as prisms.
pub fn draw(figure: &mut Figure, baked: &Baked, job: &TileJob, role: Role) {
    let ramp = |piece: &Piece| piece.base.filter(|base| baked.kind.is_heightfield() && base.gradient != DVec2::ZERO);
    // Level shapes of the same heights are drawn as one.
    let key = |solid: &Solid| {
        let own = ramp(&solid.piece).map(|_| solid.serial);
        (solid.piece.role == role).then(|| (drawn_heights(&solid.piece, baked).map(f64::to_bits), own))
    };
    let mut groups: BTreeMap<([u64; 2], Option<u64>), Vec<SolidRing>> = BTreeMap::new();
    for ring in &job.rings {
        if let Some(key) = key(&ring.solid) {
            groups.entry(key).or_default().push(ring.clone());
        }
    }
    let frame = job.grid.bounds(job.coord).intersection(job.window()).grown(8.0 * lattice::STEP);
    let frame = baked.scene.settings.confine(frame);
    let style = if role == Role::Floor { Style::Level } else { Style::Prism };
    for ((heights, _), rings) in groups {
        let ramp = ramp(rings[0].piece());
        let [bottom, top] = if ramp.is_some() { [0.0; 2] } else { heights.map(f64::from_bits) };
        let part = TileJob { rings, heightfield: None, ..*job };
        for outline in part.footprint(frame, |_| true) {
            let at = |point, height: f64| -> DVec3 {
                raised(job.to_world(point), ramp.map_or(height, |ramp| ramp.at(job.to_world(point))))
            };
            let triangles = triangles_of(&outline);
            figure.triangles(style, triangles.iter().map(|&[a, b, c]| [a, c, b].map(|corner| at(corner, top))));
            let sides = outline
                .iter()
                .flat_map(|ring| cycle(ring))
                .filter(|ends| !frame.has_on_side(ends.map(|end| job.to_world(end))));
            for [a, b] in sides.filter(|_| top > bottom) {
                figure.convex(style, [at(a, bottom), at(a, top), at(b, top), at(b, bottom)]);
                figure.segments(Style::ObstacleEdge, [[at(a, top), at(b, top)]]);
            }
        }
    }
}
