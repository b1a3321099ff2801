//! The controls that several panels share.

use std::ops::RangeInclusive;

use egui_macroquad::egui::{self, Align, Layout, Response, RichText, Ui};

use crate::app::named::Named;
use crate::app::theme;
use crate::diagnose::round_down;

pub const LABEL_WIDTH: f32 = 66.0;
const RESET_WIDTH: f32 = 20.0;
const NUMBER_WIDTH: f32 = 88.0;
/// What a number and its reset button take at the end of a row.
pub const TAIL_WIDTH: f32 = NUMBER_WIDTH + RESET_WIDTH + 12.0;

/// A panel whose contents can never widen it.
pub fn fixed_panel(ctx: &egui::Context, panel: egui::SidePanel, width: f32, contents: impl FnOnce(&mut Ui)) {
    let frame =
        egui::Frame::new().fill(theme::PANEL).inner_margin(egui::Margin { left: 12, right: 2, top: 4, bottom: 0 });
    panel
        .exact_width(width)
        .resizable(false)
        .frame(frame)
        .show(ctx, |ui| contents(&mut ui.new_child(egui::UiBuilder::new())));
}

/// Shows `contents` disabled if there is a reason why they would do nothing. Pointing at them then gives it.
pub fn unless<T>(ui: &mut Ui, why_not: Option<&str>, contents: impl FnOnce(&mut Ui) -> T) -> T {
    let shown = ui.add_enabled_ui(why_not.is_none(), contents);
    if let Some(why_not) = why_not {
        ui.interact(shown.response.rect, shown.response.id.with("why not"), egui::Sense::hover())
            .on_hover_text(why_not);
    }
    shown.inner
}

/// Controls that are seldom needed, under a quiet heading.
pub fn fold(ui: &mut Ui, title: &str, is_open: bool, contents: impl FnOnce(&mut Ui)) {
    let header = egui::CollapsingHeader::new(RichText::new(title).color(theme::WEAK)).id_salt((title, is_open));
    header.default_open(is_open).show_unindented(ui, contents).header_response.named(title);
}

/// One line, which shows the rest of itself when it is pointed at.
pub fn brief(ui: &mut Ui, text: impl Into<String>) -> Response {
    ui.add(egui::Label::new(RichText::new(text).small().color(theme::WEAK)).truncate())
}

pub fn section(ui: &mut Ui, title: &str, is_open: bool, contents: impl FnOnce(&mut Ui)) {
    let shown = egui::CollapsingHeader::new(theme::strong(title)).default_open(is_open).show_unindented(ui, contents);
    shown.header_response.named(title);
    ui.separator();
}

/// A label of the common width, and controls after it.
pub fn row<T>(ui: &mut Ui, label: &str, tip: &str, contents: impl FnOnce(&mut Ui) -> T) -> T {
    let line = |ui: &mut Ui| {
        let size = egui::vec2(LABEL_WIDTH, ui.spacing().interact_size.y);
        ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Center), |ui| {
            ui.set_min_width(LABEL_WIDTH);
            ui.label(label).on_hover_text(tip);
        });
        contents(ui)
    };
    ui.horizontal(line).inner
}

pub fn note(ui: &mut Ui, text: impl Into<String>) -> Response {
    ui.label(RichText::new(text).small().color(theme::WEAK))
}

/// Gives `contents` a fixed height, so that the controls below do not jump as its text changes.
pub fn fixed_height<T>(ui: &mut Ui, height: f32, contents: impl FnOnce(&mut Ui) -> T) {
    ui.allocate_ui(egui::vec2(ui.available_width(), height), |ui| {
        ui.set_min_height(height);
        contents(ui)
    });
}

/// A plot that starts at zero and cannot be moved or zoomed.
pub fn fixed_plot(name: &str) -> egui_plot::Plot<'static> {
    let plot = egui_plot::Plot::new(name).include_y(0.0).show_y(false);
    plot.allow_zoom(false).allow_drag(false).allow_scroll(false).allow_boxed_zoom(false)
}

/// A button that is only shown while the value differs from its default. Returns whether it was clicked.
pub fn reset_button(ui: &mut Ui, is_changed: bool, tip: &str) -> bool {
    let button = egui::Button::new("↺").frame(false).min_size(egui::vec2(RESET_WIDTH, 0.0));
    ui.add_visible(is_changed, button).on_hover_text(tip).clicked()
}

/// One setting: a slider over its likely range, a field for any allowed value, and a reset button.
pub struct Setting<'a> {
    pub label: &'a str,
    pub tip: &'a str,
    pub unit: &'a str,
    pub likely: RangeInclusive<f64>,
    pub allowed: RangeInclusive<f64>,
    pub default: f64,
}

impl Setting<'_> {
    /// Shows the label, the slider, the field and the reset button in one row.
    pub fn show(&self, ui: &mut Ui, value: &mut f64) {
        row(ui, self.label, self.tip, |ui| {
            self.slider(ui, value, ui.available_width() - TAIL_WIDTH);
            self.number(ui, value);
        });
    }

    pub fn slider(&self, ui: &mut Ui, value: &mut f64, width: f32) -> Response {
        ui.spacing_mut().slider_width = width;
        let slider = egui::Slider::new(value, self.likely.clone()).show_value(false);
        let slider = slider.clamping(egui::SliderClamping::Edits).smart_aim(true);
        let response = ui.add(slider).on_hover_text(self.tip).named(&format!("{} slider", self.label));
        if let Some(share) = tapped_at(&response) {
            *value = round_down(egui::lerp(self.likely.clone(), share));
        }
        response
    }

    /// The field and the reset button.
    pub fn number(&self, ui: &mut Ui, value: &mut f64) {
        let speed = (self.likely.end() - self.likely.start()) / 400.0;
        number(ui, value, self.allowed.clone(), speed, self.unit).on_hover_text(self.tip).named(self.label);
        if reset_button(ui, *value != self.default, &format!("Back to {}", self.default)) {
            *value = self.default;
        }
    }
}

/// The stretch of a slider that its handle's centre moves along.
pub fn rail(slider: egui::Rect) -> egui::Rangef {
    slider.x_range().shrink(slider.height() / 2.5)
}

/// How far along a slider was tapped. egui misses a press and a release that fall in one frame, as a trackpad's do.
pub fn tapped_at(slider: &Response) -> Option<f64> {
    let tap = slider.ctx.input(|input| {
        input.pointer.interact_pos().filter(|_| input.pointer.primary_pressed() && input.pointer.primary_released())
    });
    tap.filter(|_| slider.contains_pointer()).map(|at| egui::remap_clamp(at.x, rail(slider.rect), 0.0..=1.0).into())
}

/// A number that can be dragged or typed, with a comma or a point.
pub fn number(ui: &mut Ui, value: &mut f64, allowed: RangeInclusive<f64>, speed: f64, unit: &str) -> Response {
    number_or(ui, value, allowed, speed, unit, None)
}

/// Like [`number`], with words to show in place of 0.
pub fn number_or(
    ui: &mut Ui,
    value: &mut f64,
    allowed: RangeInclusive<f64>,
    speed: f64,
    unit: &str,
    zero: Option<&str>,
) -> Response {
    let words = zero.filter(|_| *value == 0.0);
    let unit = if words.is_some() { "" } else { unit };
    let suffix = if unit.starts_with(char::is_alphabetic) { format!(" {unit}") } else { unit.to_owned() };
    // A field grows with its text, and would widen the panel. Text that is left as it is keeps the value as it is.
    let spelt = |value: f64| {
        let scale =
            10_f64.powf((if unit.ends_with('²') { 2.0 } else { 3.0 } - value.abs().log10().floor()).clamp(0.0, 8.0));
        ((value * scale).round() / scale).to_string()
    };
    let shown = spelt(*value);
    let parsed = |text: &str| text.trim().replace(',', ".").parse().ok().filter(|value: &f64| value.is_finite());
    let field = egui::DragValue::new(value)
        .range(allowed)
        .clamp_existing_to_range(false)
        .speed(speed)
        .suffix(suffix)
        .update_while_editing(false)
        .custom_formatter(|value, _| words.map_or_else(|| spelt(value), str::to_owned))
        .custom_parser(|text| parsed(text).filter(|_| text != shown));
    ui.add_sized([NUMBER_WIDTH, ui.spacing().interact_size.y], field)
}

/// A number with a checkbox, labelled `unset`, that makes it `None`. `first` is the value that it starts from.
pub fn optional_number(
    ui: &mut Ui,
    value: &mut Option<f64>,
    unset: &str,
    first: f64,
    allowed: RangeInclusive<f64>,
    unit: &str,
) {
    let mut is_unset = value.is_none();
    let mut shown = value.unwrap_or(first);
    let speed = shown.abs().max(0.5) / 100.0;
    let is_changed = ui.add_enabled_ui(!is_unset, |ui| number(ui, &mut shown, allowed, speed, unit).changed()).inner;
    if ui.checkbox(&mut is_unset, unset).named(unset).changed() || is_changed {
        *value = (!is_unset).then_some(shown);
    }
}

/// A field that keeps what is being typed until `parse` accepts it. Returns the new value, when there is one.
pub fn parsed_field<T>(
    ui: &mut Ui,
    name: &str,
    shown: String,
    width: f32,
    parse: impl Fn(&str) -> Option<T>,
) -> Option<T> {
    let id = ui.id().with(name);
    let mut text = ui
        .data(|data| data.get_temp::<String>(id))
        .filter(|_| ui.memory(|memory| memory.has_focus(id)))
        .unwrap_or(shown);
    let color = if parse(&text).is_some() { theme::TEXT } else { theme::TROUBLE };
    let response =
        ui.add(egui::TextEdit::singleline(&mut text).id(id).desired_width(width).text_color(color)).named(name);
    let value = parse(&text).filter(|_| response.changed());
    ui.data_mut(|data| data.insert_temp(id, text));
    value
}

/// A field for a name, which is `None` when the field is empty.
pub fn name_field(ui: &mut Ui, name: &mut Option<String>, hint: &str, width: f32) -> Response {
    let mut text = name.clone().unwrap_or_default();
    let field = ui.add(egui::TextEdit::singleline(&mut text).hint_text(hint).desired_width(width)).named("name");
    if field.changed() {
        *name = Some(text).filter(|text| !text.is_empty());
    }
    field
}

/// Gives a field the keyboard, with all of its text selected.
pub fn select_all(field: &Response) {
    field.request_focus();
    let mut state = egui::TextEdit::load_state(&field.ctx, field.id).unwrap_or_default();
    let [start, end] = [0, usize::MAX].map(egui::text::CCursor::new);
    state.cursor.set_char_range(Some(egui::text::CCursorRange::two(start, end)));
    state.store(&field.ctx, field.id);
}

/// A drop-down list of values with their titles.
pub fn choice<T: PartialEq + Clone>(
    ui: &mut Ui,
    name: &str,
    value: &mut T,
    options: &[(T, impl AsRef<str>)],
    width: f32,
) -> Response {
    let title = options.iter().find(|option| option.0 == *value).map_or("", |option| option.1.as_ref());
    let list = |ui: &mut Ui| {
        for (option, title) in options {
            ui.selectable_value(value, option.clone(), title.as_ref()).named(title.as_ref());
        }
    };
    let combo = egui::ComboBox::from_id_salt(name).selected_text(title).width(width).truncate();
    combo.show_ui(ui, list).response.named(name)
}

/// A button that stays lit while it is chosen.
pub fn tab(ui: &mut Ui, is_selected: bool, title: &str, tip: &str) -> Response {
    ui.add(egui::Button::new(title).selected(is_selected)).on_hover_text(tip).named(title)
}
