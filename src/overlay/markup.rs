//! Text and colours as SVG spells them.

use super::Rgba;

pub(super) fn escaped(text: &str) -> String {
    crate::formats::escaped_for_xml(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}

pub(super) fn paint(property: &str, [red, green, blue, alpha]: Rgba) -> String {
    let opacity = if alpha == u8::MAX {
        String::new()
    } else {
        format!(r#" {property}-opacity="{:.2}""#, f32::from(alpha) / 255.0)
    };
    format!(r##"{property}="#{red:02x}{green:02x}{blue:02x}"{opacity}"##)
}
