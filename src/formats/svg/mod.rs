//! SVG floor plans. Dark paint blocks, and light paint over it is floor again.

mod colors;
mod outline;
mod prepare;

use std::sync::Arc;

use glam::{DAffine2, DVec2};
use rustc_hash::{FxHashMap, FxHashSet};
use usvg::{Group, Node, Paint};

use super::budget::Budget;
use super::error::Fault;
use super::names::{Selection, Standing};
use super::xml;
use crate::geometry::{Bounds, BoxIndex, boolean, lattice};
use crate::scene::{Artwork, Form, Level, MAX_COORDINATE, Origin, Piece, Shape, Suggestion};
use crate::words;
use outline::{Rings, Tracer, to_affine};

/// Curves are followed to this share of the drawing's longer side.
const TOLERANCE: f64 = 5e-5;
/// In a solid group, paint that is lighter than this is a hole.
const WHITE: f64 = 0.95;

/// One fill or stroke.
struct Coat {
    rings: Rings,
    bounds: Bounds,
    lightness: f64,
    /// Which outermost solid group it is in.
    solid_group: Option<usize>,
    name: Option<Arc<str>>,
}

#[derive(Clone)]
struct Scope {
    place: DAffine2,
    opacity: f64,
    standing: Standing,
    solid_group: Option<usize>,
    name: Option<Arc<str>>,
    clip: Option<Arc<Rings>>,
}

struct Painter {
    frame: Bounds,
    groups: FxHashMap<String, (Standing, Arc<str>)>,
    tracer: Tracer,
    overlaps: Budget,
    coats: Vec<Coat>,
}

/// Nothing outside the text is ever read, and no filter counts.
pub fn parse_tree(text: &str, with_images: bool) -> Result<usvg::Tree, usvg::Error> {
    let style_sheet = Some("* { filter: none !important }".to_owned());
    let options = usvg::Options { style_sheet, max_depth: xml::MAX_DEPTH as u32, ..Default::default() };
    let mut resolvers = usvg::Resolvers::default();
    resolvers.image_href.resolve_string = Box::new(|_, _, _| None);
    let embedded = resolvers.image_href.resolve_data;
    resolvers.image_href.resolve_data = Box::new(move |kind, data, options, resolvers| {
        let is_wanted = with_images && matches!(kind, "image/png" | "image/jpeg");
        is_wanted.then(|| embedded(kind, data, options, resolvers))?
    });
    usvg::Tree::from_str(text, &options, &resolvers)
}

pub fn read(text: &str, mut selection: Selection) -> Result<Level, Fault> {
    let prepare::Prepared { text, view_box, groups } = prepare::prepare(&colors::simplified(text), &mut selection)?;
    let tree = parse_tree(&text, false).map_err(|error| match error {
        usvg::Error::InvalidSize => Fault::whole("needs a viewBox, or a width and a height, above 0"),
        _ => Fault::whole("has more than 1,000,000 elements, or more than 200 inside each other, with their copies"),
    })?;
    let page = Bounds { min: DVec2::ZERO, max: DVec2::new(tree.size().width().into(), tree.size().height().into()) };
    let frame = view_box.unwrap_or(page);
    if !Bounds::at(DVec2::ZERO).grown(MAX_COORDINATE).encloses(frame) {
        return Err(Fault::whole("its viewBox, width or height reaches more than 10,000,000 from 0"));
    }
    let side = frame.size().max_element();
    let mut painter = Painter {
        frame,
        groups,
        tracer: Tracer { tolerance: (side * TOLERANCE).max(lattice::STEP), page: frame, corners: Budget::of_corners() },
        overlaps: Budget::new(10_000_000, "corners of shapes that clip or cover others"),
        coats: Vec::new(),
    };
    let (place, standing) = (DAffine2::from_translation(frame.min), selection.outermost());
    painter.group(tree.root(), &Scope { place, opacity: 1.0, standing, solid_group: None, name: None, clip: None })?;

    let obstacles = painter.obstacles()?;
    let note = "Nothing in the drawing is dark, so all of it is floor. Make one of its groups solid, in the Import panel or with --layer.";
    let floor = Piece::floor(Shape::polygon(frame.corners())).named("page edge");
    Ok(Level {
        origin: Origin::Svg,
        notes: obstacles
            .is_empty()
            .then(|| note.to_owned())
            .into_iter()
            .chain(colors::note_on_unknown(&text))
            .collect(),
        pieces: std::iter::once(floor).chain(obstacles).map(Arc::new).collect(),
        parts: selection.into_parts(),
        artwork: vec![Artwork::of_drawing(text, page, place)],
        suggestion: Some(Suggestion::scaled(side / 200.0, "to suit the drawing's size")),
        ..Level::default()
    })
}

/// The lightness and the opacity, each from 0 to 1. A pattern has neither.
fn tone_of(paint: &Paint) -> Option<(f64, f64)> {
    let lightness =
        |color: usvg::Color| [color.red, color.green, color.blue].map(f64::from).iter().sum::<f64>() / 765.0;
    let stops = match paint {
        Paint::Color(color) => return Some((lightness(*color), 1.0)),
        Paint::LinearGradient(gradient) => gradient.stops(),
        Paint::RadialGradient(gradient) => gradient.stops(),
        Paint::Pattern(_) => return None,
    };
    let opacity = |stop: &usvg::Stop| f64::from(stop.opacity().get());
    let total: f64 = stops.iter().map(opacity).sum();
    let weighted: f64 = stops.iter().map(|stop| lightness(stop.color()) * opacity(stop)).sum();
    (total > 0.0).then(|| (weighted / total, total / stops.len() as f64))
}

fn corner_count(rings: &Rings) -> usize {
    rings.iter().map(Vec::len).sum()
}

impl Painter {
    fn group(&mut self, group: &Group, outer: &Scope) -> Result<(), Fault> {
        let mut scope = outer.clone();
        scope.place *= to_affine(group.transform());
        scope.opacity *= f64::from(group.opacity().get());
        if let Some((standing, name)) = self.groups.get(group.id()) {
            (scope.standing, scope.name) = (*standing, Some(Arc::clone(name)));
            scope.solid_group = scope.solid_group.or(standing.is_solid.then_some(self.coats.len()));
        }
        for clip in std::iter::successors(group.clip_path(), |clip| clip.clip_path()) {
            let mut window = Rings::new();
            self.add_window(clip.root(), scope.place * to_affine(clip.transform()), false, &mut window)?;
            scope.clip = Some(Arc::new(self.clipped(boolean::enclosed(&window, false), &scope)?));
        }
        for mask in std::iter::successors(group.mask(), |mask| mask.mask()) {
            let mut window = Rings::new();
            self.add_window(mask.root(), scope.place, mask.kind() == usvg::MaskType::Luminance, &mut window)?;
            scope.clip = Some(Arc::new(self.clipped(boolean::enclosed(&window, false), &scope)?));
        }
        for node in group.children() {
            match node {
                Node::Group(inner) => self.group(inner, &scope)?,
                Node::Path(path) if path.is_visible() && scope.standing.is_included() => {
                    self.path(path, &scope).map_err(|fault| {
                        let name =
                            Some(path.id()).filter(|id| !id.is_empty()).map_or("with no id".into(), words::quoted);
                        Fault::whole(format!("the shape {name}: {}", fault.cause))
                    })?
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// What a clip path or a mask lets through. In a mask `by_lightness`, dark paint covers up again.
    fn add_window(
        &mut self,
        group: &Group,
        outer: DAffine2,
        by_lightness: bool,
        window: &mut Rings,
    ) -> Result<(), Fault> {
        let place = outer * to_affine(group.transform());
        for node in group.children() {
            let path = match node {
                Node::Group(inner) => {
                    self.add_window(inner, place, by_lightness, window)?;
                    continue;
                }
                Node::Path(path) if path.is_visible() && place.matrix2.determinant() != 0.0 => path,
                _ => continue,
            };
            let fill = path.fill().map(|fill| Ok((self.tracer.fill(path, fill.rule(), place)?, fill.paint())));
            let line = path.stroke().map(|line| Ok((self.tracer.stroke(path, line, place)?, line.paint())));
            for coat in [fill, line].into_iter().flatten() {
                let (rings, paint) = coat?;
                if by_lightness && tone_of(paint).is_some_and(|tone| tone.0 < 0.5) {
                    self.overlaps.spend(corner_count(window))?;
                    *window = boolean::without(window, &rings);
                } else {
                    window.extend(rings);
                }
            }
        }
        Ok(())
    }

    fn clipped(&mut self, rings: Rings, scope: &Scope) -> Result<Rings, Fault> {
        let Some(clip) = &scope.clip else { return Ok(rings) };
        self.overlaps.spend(corner_count(clip))?;
        Ok(boolean::common(&rings, clip))
    }

    fn path(&mut self, path: &usvg::Path, scope: &Scope) -> Result<(), Fault> {
        let reach = path.stroke_bounding_box().map(|reach| {
            let [min, max] =
                [[reach.left(), reach.top()], [reach.right(), reach.bottom()]].map(|at| at.map(f64::from).into());
            Bounds::of(Bounds { min, max }.corners().map(|corner| scope.place.transform_point2(corner)))
        });
        if reach.is_some_and(|reach| !reach.overlaps(self.frame)) || scope.place.matrix2.determinant() == 0.0 {
            return Ok(());
        }
        // What is nearer clear than opaque hides nothing, but a collision layer is often drawn that way.
        let lightness = |paint: &Paint, opacity: usvg::Opacity| match (tone_of(paint), scope.standing.is_solid) {
            (tone, true) => (opacity.get() > 0.0).then(|| tone.map_or(0.0, |tone| tone.0)),
            (tone, false) => {
                tone.filter(|tone| tone.1 * f64::from(opacity.get()) * scope.opacity >= 0.5).map(|tone| tone.0)
            }
        };
        let mut coats = Vec::new();
        if let Some((fill, lightness)) =
            path.fill().and_then(|fill| Some((fill, lightness(fill.paint(), fill.opacity())?)))
        {
            coats.push((self.tracer.fill(path, fill.rule(), scope.place)?, lightness));
        }
        if let Some((line, lightness)) =
            path.stroke().and_then(|line| Some((line, lightness(line.paint(), line.opacity())?)))
        {
            coats.push((self.tracer.stroke(path, line, scope.place)?, lightness));
        }
        if path.paint_order() == usvg::PaintOrder::StrokeAndFill {
            coats.reverse();
        }
        for (rings, lightness) in coats {
            let rings = self.clipped(rings, scope)?;
            let bounds = Bounds::of(rings.iter().flatten().copied().map(lattice::unsnap));
            let name = if path.id().is_empty() { scope.name.clone() } else { Some(path.id().into()) };
            let coat = Coat { rings, bounds, lightness, solid_group: scope.solid_group, name };
            self.coats.extend((!bounds.is_empty()).then_some(coat));
        }
        Ok(())
    }

    /// Each dark coat, less the light ones that come after it.
    fn obstacles(&mut self) -> Result<Vec<Piece>, Fault> {
        let colored: FxHashSet<usize> =
            self.coats.iter().filter(|coat| coat.lightness < WHITE).filter_map(|coat| coat.solid_group).collect();
        let blocks = |(_, coat): &(usize, &Coat)| match coat.solid_group {
            Some(group) => coat.lightness < WHITE || !colored.contains(&group),
            None => coat.lightness < 0.5,
        };
        let (dark, light): (Vec<_>, Vec<_>) = self.coats.iter().enumerate().partition(blocks);
        let index = BoxIndex::new(light.iter().map(|(_, coat)| coat.bounds));
        let mut obstacles = Vec::new();
        for (order, coat) in dark {
            let mut covers = Rings::new();
            for (later, cover) in index.overlapping(coat.bounds).map(|found| light[found]) {
                self.overlaps.spend(if later > order { corner_count(&cover.rings) } else { 1 })?;
                covers.extend(cover.rings.iter().filter(|_| later > order).cloned());
            }
            let left = if covers.is_empty() { coat.rings.clone() } else { boolean::without(&coat.rings, &covers) };
            let rings: Vec<Vec<DVec2>> =
                left.iter().map(|ring| ring.iter().copied().map(lattice::unsnap).collect()).collect();
            let name = coat.name.as_deref().map(str::to_owned);
            obstacles
                .extend((!rings.is_empty()).then(|| Piece { name, ..Piece::obstacle(Shape(Form::Region { rings })) }));
        }
        Ok(obstacles)
    }
}
