//! Naming what is under the pointer.

use glam::DVec2;

use crate::app::compose::PaneContent;
use crate::app::model::Model;
use crate::bake::Stage;
use crate::diagnose::cover_at;
use crate::geometry::{Point, cycle};
use crate::mesh::{NavMesh, Poly};
use crate::overlay::{Figure, Ink};
use crate::words::{length, quoted};
use crate::world::Baked;

const MOST_NEIGHBORS_NAMED: usize = 8;

pub struct Hover {
    pub at: DVec2,
    pub text: String,
    poly: Option<Poly>,
    /// The bake and the stage that this was found in.
    found_in: (u64, Stage),
}

impl Hover {
    pub fn at(at: DVec2, baked: &Baked, stage: Stage, last: Option<Self>) -> Self {
        let (mesh, found_in) = (baked.stage(stage), (baked.serial, stage));
        last.filter(|last| last.at == at && last.found_in == found_in).unwrap_or_else(|| {
            let poly = mesh.locate(Point::above(at), 0.0).map(|spot| spot.poly);
            let text = poly.map_or_else(
                || format!("No mesh: {}", cover_at(baked, at).describe(baked)),
                |poly| describe(mesh, poly, stage),
            );
            Self { at, text, poly, found_in }
        })
    }

    pub fn draw(&self, pane: &PaneContent, model: &Model, figure: &mut Figure) {
        let mesh = pane.baked.stage(pane.stage);
        if model.replay.as_ref().is_some_and(|playback| playback.phase.is_of_the_bake()) {
            let tile = pane.baked.tile_at(self.at).filter(|_| pane.baked.tile_count() > 1);
            tile.into_iter().for_each(|tile| figure.segments(Ink::Hover, cycle(&tile.job.frame.corners())));
        } else if let Some(poly) = self.poly {
            figure.patch(Ink::Hover, &mesh.outline(poly));
            mesh.portals(poly).for_each(|portal| figure.convex(Ink::Neighbor, mesh.outline(portal.to)));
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
