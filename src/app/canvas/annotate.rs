//! What is painted over the panes: labels, captions, colour keys, the divider and the scale bar.

use egui_macroquad::egui::{self, Align2, Color32, FontId, Painter, Pos2, Rect, Stroke, pos2, vec2};

use super::pick::{is_hidden, to_vector};
use crate::app::compose::PaneContent;
use crate::app::theme;
use crate::geometry::Bounds;
use crate::overlay::{BACKGROUND, Label, LabelKind, TAG_BACKGROUND};

pub fn paint(ui: &egui::Ui, panes: &[PaneContent], wipe: Option<f32>, unit: &str) {
    for (index, pane) in panes.iter().enumerate() {
        let painter = ui.painter_at(pane.clip);
        let (figures, view) =
            (pane.figures.iter().map(|(_, drawn)| &*drawn.figure), pane.clip.translate(-pane.rect.min.to_vec2()));
        let view = Bounds { min: to_vector(view.min.to_vec2()), max: to_vector(view.max.to_vec2()) };
        for (label, plate) in
            Label::placed(figures, &pane.viewport, view, |at| is_hidden(at, &pane.viewport, &pane.baked))
        {
            let center = pane.rect.min + vec2(plate.center().x as f32, plate.center().y as f32);
            match label.kind {
                LabelKind::Letter => {
                    let (font, color) = (theme::strong_font(12.0), theme::color(BACKGROUND));
                    painter.text(center, Align2::CENTER_CENTER, &label.text, font, color);
                }
                LabelKind::Tag(style) => {
                    let color = theme::color(style.look().text());
                    plate_text(&painter, center, Align2::CENTER_CENTER, &label.text, Label::TEXT_SIZE as f32, color);
                }
            }
        }
        if let Some(caption) = &pane.caption {
            let (x, align) = match wipe {
                Some(x) if index == 0 => (x - 16.0, Align2::RIGHT_CENTER),
                Some(x) => (x + 16.0, Align2::LEFT_CENTER),
                None => (pane.clip.center().x, Align2::CENTER_CENTER),
            };
            plate_text(&painter, pos2(x, pane.clip.top() + 18.0), align, caption, 13.0, theme::TEXT);
        }
    }
    let painter = ui.painter_at(ui.max_rect());
    if let [_, right] = panes {
        divider(&painter, right.clip, wipe.is_some());
    }
    if let Some(pane) = panes.first() {
        scale_bar(&painter, pane, unit);
    }
    panes.iter().for_each(|pane| color_key(&painter, pane));
}

fn color_key(painter: &Painter, pane: &PaneContent) {
    for (&(style, meaning), row) in pane.key.iter().zip(0_u8..) {
        let corner =
            pane.clip.left_top() + vec2(16.0, if pane.caption.is_some() { 48.0 } else { 20.0 } + 21.0 * f32::from(row));
        plate_text(painter, corner + vec2(24.0, 0.0), Align2::LEFT_CENTER, meaning, 12.0, theme::TEXT);
        crate::app::panels::swatch(painter, Rect::from_center_size(corner + vec2(7.0, 0.0), vec2(14.0, 12.0)), style);
    }
}

fn plate_text(painter: &Painter, anchor: Pos2, align: Align2, text: &str, size: f32, color: Color32) {
    let galley = painter.layout_no_wrap(text.to_owned(), FontId::proportional(size), color);
    let rect = align.anchor_size(anchor, galley.size());
    painter.rect_filled(rect.expand2(vec2(5.0, 2.0)), 4.0, theme::color(TAG_BACKGROUND));
    painter.galley(rect.min, galley, color);
}

fn divider(painter: &Painter, right: Rect, has_grip: bool) {
    let stroke = if has_grip { Stroke::new(1.5, theme::TEXT) } else { Stroke::new(1.0, theme::RULE) };
    painter.vline(right.left(), right.y_range(), stroke);
    if has_grip {
        let center = right.left_center();
        painter.rect_filled(Rect::from_center_size(center, vec2(14.0, 34.0)), 7.0, theme::TEXT);
        for offset in [-2.0, 2.0] {
            painter.vline(center.x + offset, center.y - 7.0..=center.y + 7.0, Stroke::new(1.0, theme::PANEL));
        }
    }
}

fn scale_bar(painter: &Painter, pane: &PaneContent, unit: &str) {
    let (width, words) = pane.viewport.scale_bar(110.0, unit);
    let (start, width) = (pane.rect.left_bottom() + vec2(14.0, -12.0), width as f32);
    let corners = vec![start - vec2(0.0, 5.0), start, start + vec2(width, 0.0), start + vec2(width, -5.0)];
    painter.line(corners, Stroke::new(1.0, theme::WEAK));
    let (anchor, font) = (start + vec2(width + 7.0, -3.0), FontId::proportional(11.5));
    painter.text(anchor, Align2::LEFT_CENTER, words, font, theme::WEAK);
}
