//! Reading CSS values, and rewriting them in the simple forms that usvg knows. It takes any other colour for black.

use std::f64::consts::{PI, TAU};
use std::rc::Rc;

use color::{AlphaColor, Srgb};
use cssparser::Token;
use glam::{DAffine2, DMat2, DVec2};

use super::tokens::{Component, components, spelt};
use crate::geometry::Bounds;

/// Variables that use others can double at each step.
const MOST_SUBSTITUTIONS: usize = 64;
const LONGEST_VARIABLE: usize = 10_000;

/// `value` with each `var()` replaced. `None` if a variable has no value.
pub fn substituted(value: &str, variable: &impl Fn(&str) -> Option<Rc<str>>) -> Option<String> {
    fn expand(parts: &[Component], variable: &impl Fn(&str) -> Option<Rc<str>>, left: &mut usize) -> Option<String> {
        let one = |part: &Component| match part.name() {
            Some(name) if name == "var" && !part.inner.is_empty() => {
                *left = left.checked_sub(1)?;
                let comma = part.inner.iter().position(|it| it.token == Token::Comma);
                match variable(spelt(part.arguments()[0]).as_str()).filter(|value| value.len() <= LONGEST_VARIABLE) {
                    Some(value) => expand(&components(&value), variable, left),
                    None => expand(&part.inner[comma? + 1..], variable, left),
                }
            }
            Some(name) if !part.inner.is_empty() => Some(format!("{name}({})", expand(&part.inner, variable, left)?)),
            _ => Some(part.text.to_owned()),
        };
        parts.iter().map(one).collect()
    }
    Some(expand(&components(value), variable, &mut { MOST_SUBSTITUTIONS })?.trim().to_owned())
}

/// A fill, a stroke or a colour, in a form that usvg knows. `None` if it is not valid CSS.
pub fn paint(value: &str) -> Option<String> {
    let parts = components(value);
    let first = parts.first()?;
    if let Some(id) = target(first) {
        let fallback = paint(spelt(&parts[1..]).trim_start()).unwrap_or_default();
        return Some(format!("url(#{id}) {fallback}").trim_end().to_owned());
    }
    match first.name().as_deref() {
        Some("currentcolor") => Some("currentColor".to_owned()),
        Some(word @ ("none" | "context-fill" | "context-stroke")) => Some(word.to_owned()),
        _ => color(first).map(|color| format!("#{:08x}", u32::from_be_bytes(color.to_rgba8().to_u8_array()))),
    }
}

/// The id that a `url()` names.
pub fn target(part: &Component) -> Option<String> {
    match (&part.token, part.arguments()[0]) {
        (Token::UnquotedUrl(url), _) | (Token::Function(_), [Component { token: Token::QuotedString(url), .. }]) => {
            Some(url.rsplit_once('#')?.1.to_owned())
        }
        _ => None,
    }
}

fn color(part: &Component) -> Option<AlphaColor<Srgb>> {
    match (part.name().as_deref(), &part.arguments()[..]) {
        (Some("canvas"), _) => Some(AlphaColor::WHITE),
        (Some("canvastext"), _) => Some(AlphaColor::BLACK),
        (Some("light-dark"), [[light], _]) => color(light),
        // The colour space is ignored, since it hardly changes whether the mix is light or dark.
        (Some("color-mix"), [.., first, second]) => {
            let share = |parts: &[Component]| {
                parts.iter().find_map(|part| number(part).filter(|_| part.text.ends_with('%'))).map(|it| it.0 / 100.0)
            };
            let of_second = match (share(first), share(second)) {
                (Some(first), Some(second)) => second / (first + second),
                (first, second) => second.or(first.map(|first| 1.0 - first)).unwrap_or(0.5),
            };
            Some(first.iter().find_map(color)?.lerp_rect(second.iter().find_map(color)?, of_second as f32))
        }
        _ => color::parse_color(&part.text.to_ascii_lowercase()).ok().map(|color| color.to_alpha_color()),
    }
}

/// A number, with its unit in lower case.
fn number(part: &Component) -> Option<(f64, String)> {
    match &part.token {
        &Token::Number { value, .. } => Some((value.into(), String::new())),
        &Token::Percentage { unit_value, .. } => Some((100.0 * f64::from(unit_value), "%".to_owned())),
        Token::Dimension { value, unit, .. } => Some(((*value).into(), unit.to_ascii_lowercase())),
        _ => None,
    }
}

/// A length in pixels. A percentage is of `whole`.
pub fn length(part: &Component, whole: f64) -> Option<f64> {
    let (value, unit) = number(part)?;
    let pixels = match unit.as_str() {
        "" | "px" => 1.0,
        "%" => whole / 100.0,
        "in" => 96.0,
        "cm" => 96.0 / 2.54,
        "mm" => 96.0 / 25.4,
        "pt" => 96.0 / 72.0,
        "pc" | "em" | "rem" => 16.0,
        _ => return None,
    };
    Some(value * pixels)
}

fn radians(part: &Component) -> Option<f64> {
    let (value, unit) = number(part)?;
    let units = [("", PI / 180.0), ("deg", PI / 180.0), ("rad", 1.0), ("grad", PI / 200.0), ("turn", TAU)];
    Some(value * units.iter().find(|known| known.0 == unit)?.1)
}

fn words<'p, 'a>(parts: &'p [Component<'a>]) -> Vec<&'p Component<'a>> {
    parts.iter().filter(|part| !part.is_space() && part.token != Token::Comma).collect()
}

/// The matrix of a list of transforms, as CSS or SVG writes it. Percentages are of `size`.
pub fn transform(value: &str, size: DVec2) -> Option<DAffine2> {
    let one = |function: &Component| {
        let (name, arguments) = (function.name()?, words(&function.inner));
        let numbers = || arguments.iter().map(|part| length(part, 1.0)).collect::<Option<Vec<f64>>>();
        let shift = |axis: usize, place: usize| arguments.get(place).map_or(Some(0.0), |part| length(part, size[axis]));
        let angle = |place: usize| arguments.get(place).map_or(Some(0.0), |part| radians(part));
        let skew = |x: f64, y: f64| DAffine2::from_mat2(DMat2::from_cols_array(&[1.0, y.tan(), x.tan(), 1.0]));
        let factor = |place: usize| numbers()?.get(place).copied();
        Some(match name.as_str() {
            "none" | "translatez" | "scalez" => DAffine2::IDENTITY,
            "matrix" => DAffine2::from_cols_array(&numbers()?.try_into().ok()?),
            "matrix3d" => {
                let all: [f64; 16] = numbers()?.try_into().ok()?;
                DAffine2::from_cols_array(&[0, 1, 4, 5, 12, 13].map(|place| all[place]))
            }
            "translate" | "translate3d" | "translatex" => {
                DAffine2::from_translation([shift(0, 0)?, shift(1, 1)?].into())
            }
            "translatey" => DAffine2::from_translation(DVec2::Y * shift(1, 0)?),
            "scale" | "scale3d" => DAffine2::from_scale([factor(0)?, factor(1).or(factor(0))?].into()),
            "scalex" => DAffine2::from_scale([factor(0)?, 1.0].into()),
            "scaley" => DAffine2::from_scale([1.0, factor(0)?].into()),
            "rotatex" => DAffine2::from_scale([1.0, angle(0)?.cos()].into()),
            "rotatey" => DAffine2::from_scale([angle(0)?.cos(), 1.0].into()),
            "rotate" | "rotatez" => {
                let pivot = DVec2::new(shift(0, 1)?, shift(1, 2)?);
                DAffine2::from_angle_translation(angle(0)?, pivot) * DAffine2::from_translation(-pivot)
            }
            "skew" | "skewx" => skew(angle(0)?, angle(1)?),
            "skewy" => skew(0.0, angle(0)?),
            _ => return None,
        })
    };
    words(&components(value)).into_iter().try_fold(DAffine2::IDENTITY, |all, function| Some(all * one(function)?))
}

/// The point of `frame` that a `transform-origin` names.
pub fn origin(value: &str, frame: Bounds) -> Option<DVec2> {
    let parts = components(value);
    let mut parts: Vec<Option<&Component>> = words(&parts).into_iter().map(Some).chain([None]).take(2).collect();
    let is = |part: Option<&Component>, names: [&str; 2]| {
        part.and_then(Component::name).is_some_and(|it| names.contains(&&*it))
    };
    if is(parts[0], ["top", "bottom"]) || is(*parts.get(1)?, ["left", "right"]) {
        parts.reverse();
    }
    let along = |axis: usize| match (parts[axis].map(|part| (part, part.name())), frame.size()[axis]) {
        (Some((part, None)), side) => length(part, side),
        _ if is(parts[axis], ["left", "top"]) => Some(0.0),
        (_, side) if is(parts[axis], ["right", "bottom"]) => Some(side),
        (_, side) => Some(side / 2.0),
    };
    Some(frame.min + DVec2::new(along(0)?, along(1)?))
}
