//! Describing and highlighting what is under the pointer.

use glam::DVec2;

use super::pick::{Picked, pick};
use crate::app::compose::PaneContent;
use crate::app::model::Model;
use crate::bake::Stage;
use crate::diagnose::{cover_at, spot_under, steepness};
use crate::geometry::cycle;
use crate::geometry::space::{raised, slope};
use crate::mesh::{NavMesh, Poly, draped};
use crate::overlay::{Figure, Style, Viewport};
use crate::words::{length, quoted};
use crate::world::Baked;

/// A face that is steeper than this is called a wall.
const WALL_ANGLE: f64 = 88.0;
const MOST_NEIGHBORS_NAMED: usize = 8;

pub struct Hover {
    pub screen: DVec2,
    pub picked: Picked,
    pub text: String,
    poly: Option<Poly>,
    /// The bake's serial, the stage and the view that this was found in. It is reused while they stay the same.
    found_in: (u64, Stage, Viewport),
}

impl Hover {
    pub fn at(screen: DVec2, viewport: Viewport, baked: &Baked, stage: Stage, last: Option<Self>) -> Self {
        let (mesh, found_in) = (baked.stage(stage), (baked.serial, stage, viewport));
        last.filter(|last| last.screen == screen && last.found_in == found_in).unwrap_or_else(|| {
            let picked = pick(screen, &viewport, Some(baked));
            let piece = picked.piece.as_ref().filter(|_| baked.kind.is_heightfield());
            let side = piece.filter(|(_, is_side)| *is_side);
            let angle = picked.face.as_ref().map(|face| slope(face.triangle)).or(side.map(|_| 90.0));
            let is_ground = picked.is_on_something && angle.is_none_or(|angle| angle < WALL_ANGLE);
            let poly = spot_under(mesh, picked.point).filter(|_| is_ground).map(|spot| spot.poly);
            let face_name = picked.face.as_ref().and_then(|face| face.name.as_deref());
            let name = face_name.or(piece.and_then(|(piece, _)| piece.name.as_deref()));
            let name = name.map_or_else(String::new, |name| format!(" · {}", quoted(name)));
            let text = match (poly, angle) {
                (Some(poly), Some(angle)) => format!("{} · slope {angle:.0}°", describe(mesh, poly, stage)),
                (Some(poly), None) => describe(mesh, poly, stage),
                _ if baked.is_partial && baked.tile_at(picked.point.plan).is_none() => "Not baked yet".to_owned(),
                _ if !picked.is_on_something && baked.scene.terrain.is_none() => "No mesh: off the level".to_owned(),
                (_, Some(angle)) if angle > 180.0 - WALL_ANGLE => "No mesh: this face points down".to_owned(),
                (_, Some(WALL_ANGLE..)) => "No mesh: a wall".to_owned(),
                (_, Some(angle))
                    if angle.to_radians().cos() < baked.scene.agent.least_rise() && baked.kind.is_heightfield() =>
                {
                    format!("No mesh: {}", steepness(Some(angle), baked.scene.agent.max_slope))
                }
                _ => format!("No mesh: {}", cover_at(baked, picked.point).describe(baked)),
            };
            Self { screen, picked, text: text + &name, poly, found_in }
        })
    }

    pub fn draw(&self, pane: &PaneContent, model: &Model, figure: &mut Figure) {
        let mesh = pane.baked.stage(pane.stage);
        if model.is_replaying_bake() {
            if let Some(tile) = pane.baked.tile_at(self.picked.point.plan).filter(|_| pane.baked.tile_count() > 1) {
                let corners = tile.job.frame.corners().map(|corner| raised(corner, self.picked.position().y));
                figure.segments(Style::Hover, cycle(&corners));
            }
        } else if let Some(poly) = self.poly.filter(|_| !pane.layers.iter().any(|layer| layer.is_ground_stage())) {
            figure.polygons(Style::Hover, mesh, [poly]);
            figure.segments(Style::Hover, mesh.edges(poly).flat_map(|edge| draped(mesh, poly, [edge.start, edge.end])));
            figure.polygons(Style::Neighbor, mesh, mesh.portals(poly).map(|portal| portal.to));
        }
    }
}

fn describe(mesh: &NavMesh, poly: Poly, stage: Stage) -> String {
    let mut neighbors: Vec<String> = mesh.portals(poly).map(|portal| mesh.number_of(portal.to).to_string()).collect();
    if neighbors.len() > MOST_NEIGHBORS_NAMED {
        neighbors.splice(MOST_NEIGHBORS_NAMED.., ["…".to_owned()]);
    }
    let neighbors =
        if neighbors.is_empty() { "no neighbours".to_owned() } else { format!("next to {}", neighbors.join(", ")) };
    let kind = &mesh.kinds[mesh.kind_of(poly).0 as usize];
    let ground =
        kind.name.as_deref().map_or_else(String::new, |name| format!(" · {} at cost {}", quoted(name), kind.cost));
    let noun = if stage == Stage::Merged { "Polygon" } else { "Triangle" };
    format!(
        "{noun} {} · area {} · {neighbors} · island {}{ground}",
        mesh.number_of(poly),
        length(mesh.area_of(poly)),
        mesh.island_of(poly)
    )
}
