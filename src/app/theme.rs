//! Fonts, colours and spacing.

use std::sync::Arc;

use egui_macroquad::egui::{self, Color32, FontData, FontDefinitions, FontFamily, FontId, Stroke, TextStyle, vec2};

use crate::overlay::{FONT, Rgba};

pub const PANEL: Color32 = Color32::from_rgb(0x1b, 0x1f, 0x26);
pub const RULE: Color32 = Color32::from_rgb(0x2e, 0x34, 0x3e);
pub const TEXT: Color32 = Color32::from_rgb(0xdd, 0xe2, 0xea);
pub const WEAK: Color32 = Color32::from_rgb(0x93, 0x9d, 0xac);
pub const ACCENT: Color32 = Color32::from_rgb(0x2f, 0x74, 0xb5);
pub const GOOD: Color32 = Color32::from_rgb(0x5c, 0xe0, 0xc0);
pub const CAUTION: Color32 = Color32::from_rgb(0xff, 0xd1, 0x66);
pub const TROUBLE: Color32 = Color32::from_rgb(0xff, 0x8f, 0x87);

const STRONG: &str = "strong";

pub fn color([red, green, blue, alpha]: Rgba) -> Color32 {
    // The colour is blended without gamma, as the canvas blends it.
    Color32::from_rgb(red, green, blue).gamma_multiply(f32::from(alpha) / 255.0)
}

pub fn strong_font(size: f32) -> FontId {
    FontId::new(size, FontFamily::Name(STRONG.into()))
}

pub fn strong(text: impl Into<String>) -> egui::RichText {
    egui::RichText::new(text).font(strong_font(13.0)).color(TEXT)
}

/// The frame of whatever floats over the canvas.
pub fn card() -> egui::Frame {
    let shadow = egui::Shadow { offset: [0, 4], blur: 16, spread: 0, color: Color32::from_black_alpha(110) };
    egui::Frame::new()
        .fill(Color32::from_rgb(0x22, 0x27, 0x30))
        .stroke(Stroke::new(1.0, RULE))
        .corner_radius(8)
        .inner_margin(12)
        .shadow(shadow)
}

pub fn bar() -> egui::Frame {
    egui::Frame::new().fill(PANEL).inner_margin(egui::Margin::symmetric(10, 5))
}

/// The button that the user most likely wants.
pub fn primary_button(ui: &mut egui::Ui, text: &str) -> egui::Response {
    ui.add(egui::Button::new(egui::RichText::new(text).color(Color32::WHITE)).fill(ACCENT))
}

pub fn install(ctx: &egui::Context) {
    let mut fonts = FontDefinitions::default();
    let fallbacks = fonts.families[&FontFamily::Proportional].clone();
    let faces: [(&str, &[u8], FontFamily); 2] = [
        ("regular", FONT, FontFamily::Proportional),
        (STRONG, include_bytes!("../../assets/fonts/Inter-SemiBold.otf"), FontFamily::Name(STRONG.into())),
    ];
    for (name, bytes, family) in faces {
        fonts.font_data.insert(name.to_owned(), Arc::new(FontData::from_static(bytes)));
        fonts.families.insert(family, std::iter::once(name.to_owned()).chain(fallbacks.clone()).collect());
    }
    ctx.set_fonts(fonts);
    // The wheel and its keys zoom the scene, not the panels.
    ctx.options_mut(|options| options.zoom_with_keyboard = false);
    ctx.set_theme(egui::Theme::Dark);
    ctx.style_mut(|style| {
        let sizes = [(TextStyle::Body, 13.0), (TextStyle::Button, 13.0), (TextStyle::Small, 11.5)];
        style.text_styles.extend(sizes.map(|(text, size)| (text, FontId::proportional(size))));
        style.text_styles.insert(TextStyle::Heading, strong_font(16.0));
        style.interaction.selectable_labels = false;
        style.spacing.item_spacing = vec2(6.0, 5.0);
        style.spacing.button_padding = vec2(8.0, 3.0);
        style.spacing.interact_size.y = 22.0;
        style.spacing.slider_rail_height = 4.0;
        style.spacing.tooltip_width = 320.0;
        style.spacing.scroll = egui::style::ScrollStyle::thin();
        paint_style(&mut style.visuals);
    });
}

fn paint_style(visuals: &mut egui::Visuals) {
    (visuals.panel_fill, visuals.window_fill, visuals.window_stroke) = (PANEL, card().fill, card().stroke);
    visuals.extreme_bg_color = Color32::from_rgb(0x12, 0x15, 0x1a);
    visuals.selection = egui::style::Selection { bg_fill: ACCENT, stroke: Stroke::new(0.0, Color32::WHITE) };
    visuals.slider_trailing_fill = true;
    visuals.indent_has_left_vline = false;
    let widgets = &mut visuals.widgets;
    widgets.noninteractive.bg_stroke = Stroke::new(1.0, RULE);
    widgets.noninteractive.fg_stroke.color = TEXT;
    // Weak text and disabled controls are halfway to this.
    widgets.noninteractive.weak_bg_fill = Color32::from_rgb(0x22, 0x28, 0x32);
    for (widget, grey) in [
        (&mut widgets.inactive, 0x2f),
        (&mut widgets.hovered, 0x3b),
        (&mut widgets.active, 0x42),
        (&mut widgets.open, 0x36),
    ] {
        let fill = Color32::from_rgb(grey, grey + 6, grey + 16);
        (widget.bg_fill, widget.weak_bg_fill, widget.corner_radius, widget.expansion) = (fill, fill, 4.into(), 0.0);
        (widget.fg_stroke.color, widget.bg_stroke) = (TEXT, Stroke::NONE);
    }
}
