//! The findings as one page of HTML that needs no other file: a picture of each storey, and the list.

use std::collections::BTreeMap;
use std::fmt::{self, Write};
use std::path::Path;

use base64::Engine;
use glam::DVec2;

use super::markup::escaped;
use super::{CUT_HEIGHT, Picture, Sheet, lost_ground_figure, marks_figure, pane_size, rasterize, storey_pane};
use crate::diagnose::Finding;
use crate::files::{FileError, extension_of, write_atomically};
use crate::geometry::Bounds;
use crate::mesh::storeys;
use crate::words::{counted, grouped, length, printable};
use crate::world::Baked;

const MOST_STOREYS: usize = 8;
const MOST_ROWS: usize = 200;
const WIDTH: f64 = 960.0;
const STYLE: &str = "
body { background: #14171c; color: #dde2ea; font: 15px/1.5 system-ui, sans-serif; max-width: 960px; margin: 2em auto; padding: 0 1em }
h1 { margin-bottom: 0; overflow-wrap: anywhere }
img { width: 100%; border-radius: 6px; margin: 0.5em 0 }
ol > li { border-top: 1px solid #2e343e; padding: 0.7em 0 }
ol > li::marker { color: #ff8f87; font-weight: bold }
p, ul { margin: 0.2em 0 }
small { color: #939dac; font-size: inherit }
@media print { body { background: white; color: black } li { break-inside: avoid } }
";

pub struct Report<'a> {
    pub title: &'a str,
    pub baked: &'a Baked,
    /// The start, in words.
    pub start: String,
    pub findings: &'a [Finding],
}

pub fn check_report_path(path: &Path) -> Result<(), FileError> {
    match extension_of(path).as_str() {
        "html" | "htm" => Ok(()),
        _ => Err(FileError::new(path, "unknown format for a report; navscope writes .html")),
    }
}

impl Report<'_> {
    pub fn save(&self, path: &Path) -> Result<(), FileError> {
        check_report_path(path)?;
        let mut page = String::new();
        self.write(&mut page).map_err(|fmt::Error| FileError::new(path, "a picture could not be drawn"))?;
        write_atomically(path, |out| out.write_all(page.as_bytes()))
    }

    fn write(&self, out: &mut String) -> fmt::Result {
        let title = escaped(&printable(self.title));
        writeln!(out, "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">")?;
        writeln!(out, r#"<meta name="viewport" content="width=device-width, initial-scale=1">"#)?;
        writeln!(out, "<title>{title}: findings</title>\n<style>{STYLE}</style>\n<h1>{title}</h1>")?;
        let verdict = match self.findings.len() {
            0 => "Nothing is wrong. All the ground can be reached, and left again,".to_owned(),
            count => format!("{}, the most harmful first, as seen", counted(count, "finding")),
        };
        writeln!(
            out,
            "<p><small>{verdict} from {}. Ground that is cut off, or a trap, is tinted.</small></p>",
            self.start
        )?;
        for (ceiling, numbers) in self.storeys() {
            self.write_storey(out, ceiling, &numbers)?;
        }
        writeln!(out, "<ol>")?;
        self.findings.iter().take(MOST_ROWS).try_for_each(|finding| self.write_row(out, finding))?;
        writeln!(out, "</ol>")?;
        if self.findings.len() > MOST_ROWS {
            writeln!(out, "<p>There are {} lesser findings.</p>", grouped(self.findings.len() - MOST_ROWS))?;
        }
        writeln!(out, "</html>")
    }

    fn write_row(&self, out: &mut String, finding: &Finding) -> fmt::Result {
        let place = self.baked.place_in_words(finding.place());
        writeln!(out, "<li><b>{}</b> <small>at {place}</small>", escaped(&finding.title))?;
        writeln!(out, "<p>{}</p>\n<ul>", escaped(&finding.why.message))?;
        finding.why.advice.iter().try_for_each(|advice| writeln!(out, "<li>{}</li>", escaped(&advice.message)))?;
        writeln!(out, "</ul></li>")
    }

    /// From the lowest up, the height at which each storey is cut, and the positions of its findings in the list.
    fn storeys(&self) -> Vec<(f64, Vec<usize>)> {
        let listed = 0..self.findings.len().min(MOST_ROWS);
        let mut floors = storeys(self.baked.mesh());
        if !self.baked.has_heights() || floors.is_empty() {
            return vec![(f64::INFINITY, listed.collect())];
        }
        floors.sort_by(f64::total_cmp);
        let floors: Vec<f64> = floors.iter().copied().step_by(floors.len().div_ceil(MOST_STOREYS)).collect();
        let cut = CUT_HEIGHT * self.baked.scene.agent.height;
        let mut storeys: BTreeMap<usize, (f64, Vec<usize>)> =
            floors.iter().map(|floor| (floor + cut, Vec::new())).enumerate().collect();
        for number in listed {
            // The ground that is lost must be in the picture, so it decides the storey.
            let finding = &self.findings[number];
            let height = finding.ground[0].y.max(finding.place().y);
            let storey = floors.iter().rposition(|&floor| floor <= height + cut / 2.0).unwrap_or(0);
            let (ceiling, numbers) = storeys.entry(storey).or_default();
            *ceiling = ceiling.max(height + cut / 4.0);
            numbers.push(number);
        }
        storeys.into_values().collect()
    }

    fn write_storey(&self, out: &mut String, ceiling: f64, numbers: &[usize]) -> fmt::Result {
        let baked = self.baked;
        let size = pane_size(baked.scene.known_extent(), WIDTH).min(DVec2::splat(0.75 * WIDTH).with_x(WIDTH));
        let marks = marks_figure(numbers.iter().map(|&number| (number + 1, &self.findings[number])));
        let figures = vec![marks, lost_ground_figure(self.findings, baked.mesh())];
        let clip = Bounds { min: DVec2::ZERO, max: size };
        let panes = vec![storey_pane(baked, ceiling, &baked.scene.silhouette(), clip, figures)];
        let caption =
            if ceiling.is_finite() { format!("Up to height {}", length(ceiling)) } else { "From above".to_owned() };
        let picture = Picture { size, sheet: Some(Sheet::new(&caption, baked, &panes)), panes };
        let png = rasterize(&picture.to_string(), 1.5).and_then(|pixels| pixels.encode_png().ok()).ok_or(fmt::Error)?;
        let data = base64::engine::general_purpose::STANDARD.encode(png);
        writeln!(out, r#"<img alt="{caption}" src="data:image/png;base64,{data}">"#)
    }
}
