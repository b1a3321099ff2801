//! Writes panes of figures as SVG, or as PNG by way of that SVG.

use std::collections::BTreeMap;
use std::fmt::{self, Write};
use std::path::Path;

use base64::Engine;
use glam::{DVec2, DVec3};
use resvg::{tiny_skia, usvg};

use super::backdrop::Backdrop;
use super::markup::{escaped, paint};
use super::{BACKGROUND, Depth, Label, LabelKind, Pane, Rgba, Sheet, Style, TAG_BACKGROUND};
use crate::files::{FileError, extension_of, write_atomically};
use crate::geometry::Bounds;
use crate::geometry::space::raised;

pub const FONT: &[u8] = include_bytes!("../../assets/fonts/Inter-Regular.otf");
const CAPTION_LINE: f64 = 20.0;

/// One or more views, side by side or overlapping.
#[derive(Default)]
pub struct Picture {
    /// The size of the panes together.
    pub size: DVec2,
    pub panes: Vec<Pane>,
    pub sheet: Option<Sheet>,
}

pub fn check_picture_path(path: &Path) -> Result<(), FileError> {
    match extension_of(path).as_str() {
        "svg" | "png" => Ok(()),
        _ => Err(FileError::new(path, "unknown format for a picture; navscope draws .svg and .png")),
    }
}

/// Draws an SVG at `scale` pixels for each of its units.
pub fn rasterize(svg: &str, scale: f32) -> Option<tiny_skia::Pixmap> {
    let mut fonts = usvg::fontdb::Database::new();
    fonts.load_font_data(FONT.to_vec());
    let fonts = usvg::FontdbResolver::new(|| fonts);
    let tree =
        usvg::Tree::from_str(svg, &usvg::Options::default(), &usvg::Resolvers { font: &fonts, ..Default::default() })
            .ok()?;
    let mut pixels = tiny_skia::Pixmap::new(
        (tree.size().width() * scale).round() as u32,
        (tree.size().height() * scale).round() as u32,
    )?;
    resvg::render(&tree, tiny_skia::Transform::from_scale(scale, scale), &mut pixels.as_mut());
    Some(pixels)
}

impl Picture {
    /// A PNG has `scale` pixels for each unit of the picture's size.
    pub fn save(&self, path: &Path, scale: f32) -> Result<(), FileError> {
        check_picture_path(path)?;
        let svg = self.to_string();
        let bytes = match extension_of(path).as_str() {
            "svg" => svg.into_bytes(),
            _ => rasterize(&svg, scale)
                .and_then(|pixels| pixels.encode_png().ok())
                .ok_or_else(|| FileError::new(path, "the picture could not be drawn"))?,
        };
        write_atomically(path, |out| out.write_all(&bytes))
    }
}

/// As SVG.
impl fmt::Display for Picture {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let [top, bottom] = self.sheet.as_ref().map_or([0.0; 2], |sheet| [Sheet::TOP, sheet.bottom(self.size.x)]);
        let [width, height] = (self.size + DVec2::Y * (top + bottom)).round().to_array();
        write!(
            out,
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}""#
        )?;
        writeln!(
            out,
            r#" font-family="Inter, sans-serif" font-size="{}" text-anchor="middle" stroke-linecap="round">"#,
            Label::TEXT_SIZE
        )?;
        writeln!(out, r#"<rect width="{width}" height="{height}" {}/>"#, paint("fill", BACKGROUND))?;
        self.sheet.iter().try_for_each(|sheet| sheet.write(out, self.size))?;
        for (number, pane) in self.panes.iter().enumerate() {
            writeln!(
                out,
                r#"<clipPath id="pane{number}"><rect {}/></clipPath><g transform="translate(0 {top})" clip-path="url(#pane{number})">"#,
                rectangle(pane.clip)
            )?;
            pane.write(out)?;
            writeln!(out, "</g>")?;
        }
        writeln!(out, "</svg>")
    }
}

impl Pane {
    fn place(&self, point: DVec3) -> DVec2 {
        self.viewport.to_screen(point).unwrap_or_default() + self.corner
    }

    fn is_in_view(&self, points: &[DVec2]) -> bool {
        Bounds::of(points.iter().copied()).overlaps(self.clip.grown(12.0))
    }

    /// One path for each style, so that no seam shows between its triangles.
    fn write_fills(&self, out: &mut fmt::Formatter, wanted: impl Fn(Style) -> bool) -> fmt::Result {
        let mut paths: BTreeMap<Style, String> = BTreeMap::new();
        for (&style, triangles) in self.figures.iter().flat_map(|figure| &figure.fills).filter(|fill| wanted(*fill.0)) {
            let placed = triangles.iter().map(|triangle| triangle.map(|corner| self.place(corner)));
            for [a, b, c] in placed.filter(|corners| self.is_in_view(corners)) {
                write!(paths.entry(style).or_default(), "M{} {} {}z", Pair(a), Pair(b), Pair(c))?;
            }
        }
        paths.iter().try_for_each(|(style, data)| {
            let fill = style.look().fill;
            // Opaque fills of different styles abut too, so they overlap by a hair.
            let seam = if fill[3] == u8::MAX {
                format!(r#" {} stroke-width="0.6" stroke-linejoin="round""#, paint("stroke", fill))
            } else {
                String::new()
            };
            writeln!(out, r#"<path class="{}" {}{seam} d="{data}"/>"#, class(style), paint("fill", fill))
        })
    }

    fn write_ground_images(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for ground_image in self.figures.iter().flat_map(|figure| &figure.ground_images) {
            let Ok(png) = ground_image.pixels.encode_png() else { continue };
            let place = |pixel: DVec2| self.place(raised(ground_image.place.transform_point2(pixel), 0.0));
            let (size, origin) = (ground_image.size(), place(DVec2::ZERO));
            let [across, down] = DVec2::AXES.map(|axis| place(axis) - origin);
            let matrix = [across, down, origin].map(|column| format!("{} {}", column.x, column.y)).join(" ");
            writeln!(
                out,
                r#"<image class="Source" {} transform="matrix({matrix})" href="data:image/png;base64,{}"/>"#,
                rectangle(Bounds { min: DVec2::ZERO, max: size }),
                base64::engine::general_purpose::STANDARD.encode(png)
            )?;
        }
        Ok(())
    }

    fn write_lines(&self, out: &mut fmt::Formatter, backdrop: Option<&Backdrop>) -> fmt::Result {
        // The path data for each style, apart for visible and for hidden lines.
        let mut paths: BTreeMap<(Style, bool), String> = BTreeMap::new();
        let handedness = if self.viewport.z_points_up && self.viewport.orbit.is_none() { -1.0 } else { 1.0 };
        for figure in &self.figures {
            for (&style, segments) in &figure.lines {
                let mut add = |[a, b]: [DVec2; 2], is_seen: bool| {
                    let shift = (b - a).normalize_or_zero().perp() * f64::from(style.look().shift) * handedness;
                    if self.is_in_view(&[a, b]) && (is_seen || style.shows_through()) {
                        let line = format!("M{} {}", Pair(a + shift), Pair(b + shift));
                        paths.entry((style, is_seen)).or_default().push_str(&line);
                    }
                };
                let lift = Depth::lift(figure.slack, style, true, &self.viewport);
                segments.iter().for_each(|&ends| match backdrop {
                    Some(backdrop) => backdrop
                        .stretches(ends, lift, &mut |ends, is_seen| add(ends.map(|end| end + self.corner), is_seen)),
                    None => add(ends.map(|end| self.place(end)), true),
                });
            }
        }
        for ((style, is_seen), data) in &paths {
            let Some(look) = style.look().zoomed(self.typical_polygon * self.viewport.scale) else { continue };
            let look = if *is_seen { look } else { look.hidden() };
            let dash = if look.dash[1] > 0.0 {
                format!(r#" stroke-dasharray="{} {}""#, look.dash[0], look.dash[1])
            } else {
                String::new()
            };
            let (class, stroke) = (class(style), paint("stroke", look.line));
            writeln!(
                out,
                r#"<path class="{class}" fill="none" {stroke} stroke-width="{}"{dash} d="{data}"/>"#,
                look.width
            )?;
        }
        Ok(())
    }

    fn write(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let backdrop = self.depth.and_then(|depth| Backdrop::draw(&self.figures, self.viewport, depth));
        match backdrop.as_ref().and_then(|backdrop| backdrop.pixels.encode_png().ok()) {
            Some(png) => writeln!(
                out,
                r#"<image {} href="data:image/png;base64,{}"/>"#,
                rectangle(Bounds { min: self.corner, max: self.corner + self.viewport.size }),
                base64::engine::general_purpose::STANDARD.encode(png)
            )?,
            None => {
                self.write_fills(out, |style| style < Style::Source)?;
                self.write_ground_images(out)?;
                self.write_fills(out, |style| style > Style::Source)?;
            }
        }
        self.write_lines(out, backdrop.as_ref())?;
        let is_hidden = |at: DVec3| backdrop.as_ref().is_some_and(|backdrop| backdrop.hides(at));
        for (label, plate) in Label::placed(&self.figures, &self.viewport, self.clip.moved(-self.corner), is_hidden) {
            let plate = Bounds { min: plate.min + self.corner, max: plate.max + self.corner };
            match label.kind {
                LabelKind::Letter => write_text(out, &label.text, plate, None, BACKGROUND)?,
                LabelKind::Tag(style) => {
                    write_text(out, &label.text, plate, Some(TAG_BACKGROUND), style.look().text())?
                }
            }
        }
        let lines = self.caption.iter().flat_map(|caption| wrapped(caption, self.clip.size().x / 2.0));
        lines.zip(0..).try_for_each(|(line, row)| {
            let center = DVec2::new(self.clip.center().x, self.clip.min.y + 16.0 + CAPTION_LINE * f64::from(row));
            let half = DVec2::new(Label::half_width(&line), CAPTION_LINE / 2.0);
            let plate = Bounds { min: center - half, max: center + half };
            write_text(out, &line, plate, Some(TAG_BACKGROUND), [0xe6, 0xea, 0xf0, 0xff])
        })
    }
}

fn write_text(
    out: &mut fmt::Formatter,
    text: &str,
    plate: Bounds,
    background: Option<Rgba>,
    color: Rgba,
) -> fmt::Result {
    if let Some(background) = background {
        write!(out, r#"<rect {} rx="4" {}/>"#, rectangle(plate), paint("fill", background))?;
    }
    let escaped = escaped(text);
    let at = plate.center() + DVec2::Y * Label::TEXT_SIZE * 0.36;
    writeln!(out, r#"<text x="{:.1}" y="{:.1}" {}>{escaped}</text>"#, at.x, at.y, paint("fill", color))
}

/// The room that a caption needs over a pane of this width.
pub fn caption_height(caption: &str, width: f64) -> f64 {
    2.0 + CAPTION_LINE * wrapped(caption, width / 2.0).len() as f64
}

fn wrapped(text: &str, half_width: f64) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split(' ') {
        match lines.last_mut().filter(|line| Label::half_width(&format!("{line} {word}")) <= half_width) {
            Some(line) => *line += &format!(" {word}"),
            None => lines.push(word.to_owned()),
        }
    }
    lines
}

struct Pair(DVec2);

impl fmt::Display for Pair {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let [x, y] = ((self.0 * 10.0).round() / 10.0 + 0.0).to_array();
        write!(out, "{x},{y}")
    }
}

fn class(style: &Style) -> String {
    format!("{style:?}").replace('(', "-").replace(')', "")
}

fn rectangle(bounds: Bounds) -> String {
    let ([x, y], [width, height]) = (bounds.min.to_array(), bounds.size().to_array());
    format!(r#"x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{height:.1}""#)
}
