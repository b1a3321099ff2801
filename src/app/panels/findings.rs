//! The Findings drawer: all that is wrong with the level, worst first. A click goes there and offers the fix.

use egui_macroquad::egui::{self, Color32, Id, RichText, Ui};
use glam::DVec3;

use super::fixes;
use super::widgets::note;
use crate::app::model::{Drawer, Model};
use crate::app::named::Named;
use crate::app::results::Results;
use crate::app::theme;
use crate::diagnose::{Cause, Diagnosis, Door, Fix, Island, ProbeResult, probe_title};
use crate::geometry::Point;
use crate::mesh::Defect;
use crate::overlay::Layer;
use crate::scene::Probe;
use crate::words::{counted, grouped, length};
use crate::world::Baked;

/// The rows of a group that are shown at first, and when more are asked for. The commands list all.
const FIRST_ROWS: usize = 6;
const MOST_ROWS: usize = 100;

enum Finding<'a> {
    Probe(String, &'a Probe, &'a ProbeResult),
    CutOff(&'a Island<Diagnosis>),
    Trap(&'a Island<Diagnosis>),
    Door(&'a Door),
    Defect(&'a Defect),
}

/// The finding that is open.
#[derive(Clone, Copy, Default)]
struct Chosen {
    place: Option<DVec3>,
    /// The route that opening it set.
    ends: Option<[Point; 2]>,
    /// Whether the camera has gone to the cause of that route.
    is_inspected: bool,
}

fn chosen(ui: &Ui) -> Chosen {
    ui.data(|data| data.get_temp(Id::NULL)).unwrap_or_default()
}

/// Whether the route between the markers is that of the finding that is open.
pub fn is_in_the_drawer(ui: &Ui, model: &Model) -> bool {
    model.drawer == Some(Drawer::Findings) && chosen(ui).ends.is_some() && chosen(ui).ends == model.ends
}

pub fn show(ui: &mut Ui, model: &mut Model, results: &Results) {
    let Some(baked) = results.baker.baked() else {
        note(ui, "Baking…");
        return;
    };
    let found = &results.findings;
    let reach = found.reach.value().and_then(|(reach, _)| reach.as_ref().ok());
    let probes = baked.scene.probes.iter().zip(results.probes.value().into_iter().flatten()).enumerate();
    let probes = probes.filter(|(_, (_, result))| !result.passed);
    let groups: [(&str, Color32, Vec<Finding>); 5] = [
        (
            "failing probe",
            theme::TROUBLE,
            probes.map(|(at, ((_, probe), result))| Finding::Probe(probe_title(probe, at), probe, result)).collect(),
        ),
        (
            "cut-off island",
            theme::TROUBLE,
            reach.iter().flat_map(|reach| &reach.cut_off).map(Finding::CutOff).collect(),
        ),
        ("trap", theme::CAUTION, reach.iter().flat_map(|reach| &reach.traps).map(Finding::Trap).collect()),
        (
            "shut door",
            theme::CAUTION,
            found.doors.value().iter().flat_map(|it| &it.0).filter(|it| !it.is_open).map(Finding::Door).collect(),
        ),
        ("defect", theme::CAUTION, baked.defects().iter().map(Finding::Defect).collect()),
    ];
    match found.reach.value() {
        _ if baked.is_partial => {
            _ = note(ui, "Ground that is baked on demand is never whole, so only warnings are listed.")
        }
        _ if found.is_busy() || !results.baker.is_fresh() => _ = note(ui, "Looking over the level…"),
        Some((Err(why), _)) => {
            _ = ui.colored_label(theme::CAUTION, format!("{} Put it on the mesh to see what is cut off.", why.message))
        }
        _ if groups.iter().all(|group| group.2.is_empty()) && baked.mesh().polygon_count() > 0 => {
            ui.colored_label(theme::GOOD, "✓ All the ground can be reached from the start, and left again.")
                .named("all well");
        }
        _ => _ = note(ui, "For this agent, from the start marker."),
    }
    egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        for (noun, color, findings) in groups.iter().filter(|group| !group.2.is_empty()) {
            ui.add_space(4.0);
            let heading = theme::strong(counted(findings.len(), noun)).color(*color);
            egui::CollapsingHeader::new(heading).id_salt(noun).default_open(true).show_unindented(ui, |ui| {
                ui.spacing_mut().item_spacing.y = 2.0;
                let rows = ui.data(|data| data.get_temp(ui.id())).unwrap_or(FIRST_ROWS);
                for (number, finding) in findings.iter().enumerate().take(rows) {
                    finding.row(ui, &format!("{noun} {number}"), baked, model, results);
                }
                if findings.len() > rows {
                    let more =
                        egui::Link::new(RichText::new(format!("and {} more", grouped(findings.len() - rows))).small());
                    if ui.add_enabled(rows < MOST_ROWS, more).named(&format!("more {noun}")).clicked() {
                        ui.data_mut(|data| data.insert_temp(ui.id(), MOST_ROWS));
                    }
                }
                if let (Finding::CutOff(_), Some([start, _])) = (&findings[0], model.ends) {
                    let tip = "Keeps only the ground that can be reached from the start. Keep, under Bake, undoes it.";
                    let is_wanted =
                        ui.button("Drop them all from the mesh").on_hover_text(tip).named("drop cut off").clicked();
                    model.document.scene.settings.keep.extend(is_wanted.then_some(start));
                }
            });
        }
        let is_guessed = model.document.agent() == model.document.saved().agent;
        let notes = baked
            .warnings()
            .iter()
            .map(|text| (text, theme::CAUTION))
            .chain(model.document.note.iter().filter(|_| is_guessed).map(|text| (text, theme::WEAK)));
        for (number, (text, color)) in notes.enumerate().take(MOST_ROWS) {
            ui.separator();
            ui.label(RichText::new(text).small().color(color)).named(&format!("warning {number}"));
        }
    });
}

impl Finding<'_> {
    fn place(&self, baked: &Baked) -> DVec3 {
        match self {
            Self::Probe(_, probe, _) => baked.position_of(probe.to),
            Self::CutOff(island) | Self::Trap(island) => island.point.into(),
            Self::Door(door) => door.at.into(),
            Self::Defect(defect) => defect.at.into(),
        }
    }

    /// What it is, and what is wrong with it.
    fn titles(&self, exact: Option<&Diagnosis>, model: &Model, baked: &Baked) -> [String; 2] {
        let area = |area: f64| {
            format!(
                "{area:.0$} {1}²",
                [100.0, 1.0, 0.1].iter().filter(|&&size| area < size).count(),
                model.document.unit()
            )
        };
        let remedy = |why: &Diagnosis| match (&why.leaps, why.cause) {
            (Some(leaps), Cause::Separated | Cause::StepTooHigh) => format!("needs {}", leaps.fixes[0]),
            (_, Cause::Separated) => "no way there".to_owned(),
            (_, cause) => why.gap.map_or(cause.title().to_owned(), |gap| format!("door {} wide", gap.spelt_width())),
        };
        match self {
            Self::Probe(title, _, result) => [title.replace('\'', ""), result.summary.clone()],
            Self::CutOff(island) | Self::Trap(island) => {
                [area(island.area), remedy(exact.unwrap_or(&island.explanation))]
            }
            Self::Door(door) => [
                format!("{} wide", length(door.width)),
                match door.stake {
                    crate::Stake::Ground(ground) => format!("to {}", area(ground)),
                    crate::Stake::Detour(detour) => format!("a detour of {detour:.0}"),
                },
            ],
            Self::Defect(defect) => [defect.fault.title().to_owned(), baked.place_in_words(defect.at.into())],
        }
    }

    fn row(&self, ui: &mut Ui, name: &str, baked: &Baked, model: &mut Model, results: &Results) {
        let place = self.place(baked);
        let is_open = chosen(ui).place == Some(place);
        // One route on its own is explained more exactly than all are together.
        let exact = results.explanation.fresh().map(|(it, _)| it);
        let exact = exact.filter(|it| is_open && is_in_the_drawer(ui, model) && it.cause != Cause::None);
        if let Some(exact) = exact.filter(|_| !chosen(ui).is_inspected) {
            model.view.inspect_cause(exact, &model.document);
            let inspected = Chosen { is_inspected: true, ..chosen(ui) };
            ui.data_mut(|data| data.insert_temp(Id::NULL, inspected));
        }
        let [title, detail] = self.titles(exact, model, baked);
        let button =
            egui::Button::new(title).shortcut_text(RichText::new(detail).small().color(theme::WEAK)).truncate();
        let button = button
            .fill(if is_open { theme::RULE } else { Color32::TRANSPARENT })
            .min_size(egui::vec2(ui.available_width() - 6.0, 22.0));
        if ui.add(button).named(name).clicked() {
            let chosen = match is_open {
                true => Chosen::default(),
                false => Chosen { place: Some(place), ends: self.visit(place, baked, model), is_inspected: false },
            };
            ui.data_mut(|data| data.insert_temp(Id::NULL, chosen));
        }
        if is_open {
            egui::Frame::new()
                .inner_margin(egui::Margin { left: 8, right: 8, top: 2, bottom: 8 })
                .show(ui, |ui| self.details(ui, exact, model));
        }
    }

    /// Goes to the place. Returns the route that it puts the markers on, if any.
    fn visit(&self, place: DVec3, baked: &Baked, model: &mut Model) -> Option<[Point; 2]> {
        model.view.inspect(place, &model.document);
        let ends = match self {
            Self::Probe(_, probe, _) => {
                model.document.profile = probe.agent.clone().or(model.document.profile.take());
                model.view.to_frame = Some([probe.from, probe.to].map(|end| baked.position_of(end)).into());
                [probe.from, probe.to]
            }
            Self::CutOff(island) => {
                model.view.inspect_cause(&island.explanation, &model.document);
                [model.ends?[0], Point { height: model.has_heights().then_some(place.y), ..place.into() }]
            }
            Self::Door(_) => {
                model.prefs.layers.insert(Layer::Clearance);
                return None;
            }
            Self::Trap(island) => {
                model.view.inspect_cause(&island.explanation, &model.document);
                return None;
            }
            Self::Defect(_) => return None,
        };
        model.ends = Some(ends);
        model.ends
    }

    fn details(&self, ui: &mut Ui, exact: Option<&Diagnosis>, model: &mut Model) {
        let (profile, small) =
            (model.document.profile.clone(), |ui: &mut Ui, text: &str| _ = ui.label(RichText::new(text).small()));
        let diagnosis = match self {
            Self::Probe(_, _, result) if exact.is_none() => {
                return small(ui, &format!("Its route is {}.", result.summary));
            }
            Self::Probe(..) => exact,
            Self::CutOff(island) => exact.or(Some(&island.explanation)),
            Self::Trap(island) => {
                small(ui, "An agent can get here, and cannot get back.");
                Some(&island.explanation)
            }
            Self::Defect(defect) => return small(ui, &defect.to_string()),
            Self::Door(door) => {
                small(
                    ui,
                    &format!("This agent needs {}, and {}.", length(2.0 * model.document.agent().radius), door.stake),
                );
                let fix = Fix::Radius(door.max_radius);
                if theme::primary_button(ui, &format!("Use {fix}")).named("fix").clicked() {
                    model.apply(&fix, profile.as_ref());
                }
                None
            }
        };
        if let Some(diagnosis) = diagnosis {
            small(ui, &diagnosis.message);
            ui.horizontal_wrapped(|ui| fixes::buttons(ui, diagnosis, profile.as_ref(), model));
        }
    }
}
