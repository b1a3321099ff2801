//! What makes a picture stand alone: a title and the agent above it, and a legend and a scale bar below.

use std::collections::BTreeSet;
use std::fmt;

use clap::ValueEnum;
use glam::DVec2;

use super::markup::{escaped, paint};
use super::{Label, Layer, Pane, Style, key_of};
use crate::mesh::KindId;
use crate::scene::Agent;
use crate::words::printable;
use crate::world::Baked;

const TEXT: [u8; 4] = [0xdd, 0xe2, 0xea, 0xff];
const WEAK: [u8; 4] = [0x93, 0x9d, 0xac, 0xff];
const MARGIN: f64 = 16.0;
const ROW: f64 = 20.0;
const SWATCH: f64 = 18.0;
/// The longest that the scale bar is drawn, and the room that it takes with its words.
const SCALE_BAR: [f64; 2] = [110.0, 190.0];

/// The meanings of styles that are no layer's own.
const MEANINGS: [(Style, &str); 12] = [
    (Style::Drawn, "Drawn obstacles"),
    (Style::Erased, "Erased"),
    (Style::CutOff, "Cut off"),
    (Style::Trap, "Trap"),
    (Style::GeneratedLink, "Generated links"),
    (Style::Start, "Start"),
    (Style::Goal, "Goal"),
    (Style::Lost, "Ground lost"),
    (Style::Gained, "Ground gained"),
    (Style::ShutGap, "Shut door"),
    (Style::Trouble, "Cause"),
    (Style::Unreached, "Not reached"),
];

pub struct Sheet {
    title: String,
    agent: String,
    legend: Vec<(Style, String)>,
    /// The scale bar's length on the sheet, and what it stands for.
    bar: Option<(f64, String)>,
}

impl Sheet {
    /// The height of the title's band.
    pub const TOP: f64 = 48.0;

    /// Its legend has the styles that the panes really draw.
    pub fn new(title: &str, baked: &Baked, panes: &[Pane]) -> Self {
        let figures = || panes.iter().flat_map(|pane| &pane.figures);
        let fills = figures().flat_map(|it| &it.fills).filter(|fill| !fill.1.is_empty()).map(|fill| *fill.0);
        let lines = figures().flat_map(|it| &it.lines).filter(|line| !line.1.is_empty()).map(|line| *line.0);
        let drawn: BTreeSet<Style> = fills.chain(lines).collect();
        let is_listed = |layer: &&Layer| {
            !layer.is_ground_stage() && !matches!(layer, Layer::Areas | Layer::Defects | Layer::Traced)
        };
        let of_layers =
            Layer::value_variants().iter().filter(is_listed).map(|layer| (layer.legend().1, layer.legend().0));
        let of_stages = [Layer::Filters, Layer::Spans, Layer::Erosion].into_iter().flat_map(key_of).copied();
        let mut legend: Vec<(Style, String)> =
            of_layers.chain(of_stages).chain(MEANINGS).map(|(style, name)| (style, name.to_owned())).collect();
        let mesh = baked.mesh();
        for (kind, number) in
            mesh.kinds.iter().zip(0..).filter(|&(_, number)| !mesh.kind_bounds[number as usize].is_empty())
        {
            let named = kind.name.as_deref().map(|name| format!("{} ×{}", printable(name), kind.cost));
            legend.extend(named.map(|name| (Style::Area(Style::area_shade(KindId(number))), name)));
        }
        let mut seen = BTreeSet::new();
        let is_drawn = |style: &Style| {
            drawn
                .iter()
                .any(|other| other == style || matches!([other, style], [Style::Walkable(_), Style::Walkable(_)]))
        };
        legend.retain(|(style, _)| is_drawn(style) && (seen.insert(*style) || matches!(style, Style::Area(_))));
        let bar = panes.first().map(|pane| pane.viewport.scale_bar(SCALE_BAR[0], baked.scene.unit()));
        Self { title: printable(title), agent: agent_in_words(baked), legend, bar }
    }

    /// The left end of each entry of the legend, on a sheet of this width.
    fn places(&self, width: f64) -> Vec<DVec2> {
        let mut next = DVec2::new(MARGIN + SCALE_BAR[1], ROW * 0.75);
        let place = |(_, name): &(Style, String)| {
            let room = SWATCH + 2.0 * Label::half_width(name) + 6.0;
            next = if next.x + room > width { DVec2::new(MARGIN, next.y + ROW) } else { next };
            next.x += room;
            next.with_x(next.x - room)
        };
        self.legend.iter().map(place).collect()
    }

    /// The height of the legend's band.
    pub fn bottom(&self, width: f64) -> f64 {
        self.places(width).last().map_or(ROW * 0.75, |last| last.y) + ROW * 0.75
    }

    /// `size` is that of the panes together, which lie under the title.
    pub fn write(&self, out: &mut fmt::Formatter, size: DVec2) -> fmt::Result {
        let text = |out: &mut fmt::Formatter, at: DVec2, size: f64, color: [u8; 4], words: &str| {
            let (y, words) = (at.y + 0.36 * size, escaped(words));
            writeln!(
                out,
                r#"<text x="{}" y="{y:.1}" font-size="{size}" text-anchor="start" {}>{words}</text>"#,
                at.x,
                paint("fill", color)
            )
        };
        text(out, DVec2::new(MARGIN, 17.0), 15.0, TEXT, &self.title)?;
        text(out, DVec2::new(MARGIN, 36.0), Label::TEXT_SIZE, WEAK, &self.agent)?;
        let band = DVec2::new(0.0, Self::TOP + size.y);
        if let Some((length, words)) = &self.bar {
            let (y, stroke) = (band.y + ROW * 0.75, paint("stroke", WEAK));
            writeln!(
                out,
                r#"<path class="ScaleBar" fill="none" {stroke} d="M{MARGIN},{}v5h{length:.1}v-5"/>"#,
                y - 2.0
            )?;
            text(out, DVec2::new(MARGIN + length + 7.0, y), Label::TEXT_SIZE, WEAK, words)?;
        }
        for ((style, name), place) in self.legend.iter().zip(self.places(size.x)) {
            let (look, DVec2 { x, y }) = (style.look(), band + place);
            if look.width == 0.0 || look.fill != look.line {
                writeln!(
                    out,
                    r#"<rect x="{x:.1}" y="{}" width="14" height="11" rx="2" {}/>"#,
                    y - 5.5,
                    paint("fill", look.fill)
                )?;
            } else {
                let (stroke, [dash, gap]) = (paint("stroke", look.text()), look.dash.map(|length| length.min(4.0)));
                let (width, line) = if look.width > 4.0 { (10.0, "m7,0h0") } else { (look.width.max(1.5), "h14") };
                writeln!(
                    out,
                    r#"<path {stroke} stroke-width="{width}" stroke-dasharray="{dash} {gap}" d="M{x:.1},{y}{line}"/>"#
                )?;
            }
            text(out, DVec2::new((x + SWATCH + 2.0).round(), y), Label::TEXT_SIZE, TEXT, name)?;
        }
        Ok(())
    }
}

fn agent_in_words(baked: &Baked) -> String {
    let agent @ Agent { radius, height, max_climb, max_slope, .. } = baked.scene.agent;
    if baked.kind.is_finished() {
        return format!("A finished mesh, for an agent of radius {radius}");
    }
    let slope = if baked.kind.is_heightfield() { format!(" · slope {max_slope}°") } else { String::new() };
    let traversals = baked
        .kind
        .traversals_of(agent)
        .map(|traversal| format!(" · {} {}", traversal.name(), agent.link_limits()[traversal as usize]));
    let crouch = if agent.crouches() { format!(" · crouch {}", agent.crouch_height) } else { String::new() };
    format!(
        "Agent: radius {radius} · height {height}{crouch} · climb {max_climb}{slope}{}",
        traversals.collect::<String>()
    )
}
