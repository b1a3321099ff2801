//! The Finished mesh section: a list of defects, each a link to its place.

use egui_macroquad::egui::{self, Ui};
use glam::{DVec3, Vec3Swizzles};

use super::widgets::note;
use crate::app::model::Model;
use crate::app::named::Named;
use crate::geometry::Bounds;
use crate::geometry::space::Volume;
use crate::overlay::typical_polygon;
use crate::words::{self, counted};
use crate::world::Baked;

const ROW_HEIGHT: f32 = 18.0;

pub fn show(ui: &mut Ui, model: &mut Model, baked: &Baked) {
    let (mesh, defects) = (baked.mesh(), baked.defects());
    let counts = [(mesh.polygon_count(), "polygon"), (mesh.island_count(), "island"), (defects.len(), "defect")];
    note(ui, counts.map(|(count, noun)| counted(count, noun)).join(" · "));
    ui.spacing_mut().interact_size.y = ROW_HEIGHT;
    let area = egui::ScrollArea::vertical().id_salt("defects").auto_shrink([false, true]).max_height(8.5 * ROW_HEIGHT);
    area.show_rows(ui, ROW_HEIGHT, defects.len(), |ui, rows| {
        for (number, defect) in defects.iter().enumerate().skip(rows.start).take(rows.len()) {
            let at = DVec3::from(defect.at);
            let link = ui.link(format!("{} at {}", defect.fault.title(), words::place(at.xz())));
            if link.on_hover_text(defect.to_string()).named(&format!("defect {number}")).clicked() {
                let reach = typical_polygon(mesh).min(model.document.side);
                model.view.to_frame = Some(Volume::over(Bounds::at(at.xz()).grown(2.0 * reach), [at.y; 2]).corners());
            }
        }
    });
}
