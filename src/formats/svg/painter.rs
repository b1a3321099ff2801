//! What a drawing's paint covers. Dark paint blocks, and light paint over it is floor again.
//!
//! A gradient counts as the mean of its stops. A pattern is a hatched wall if 3% of it is dark; on a shape that covers
//! the page it is taken for paper unless half of it is. A stroke that does not scale is as wide as it looks at the
//! drawing's own size. A solid group is read even if it is hidden, and all its paint blocks, but for white among other
//! colours.

use std::sync::Arc;

use glam::{DAffine2, DVec2};
use rustc_hash::{FxHashMap, FxHashSet};
use usvg::{Group, Node, Paint};

use super::groups::Groups;
use super::outline::{Rings, Tracer, to_affine, to_bounds};
use crate::files::error::Fault;
use crate::formats::budget::Budget;
use crate::formats::names::{PartStatus, Selection};
use crate::geometry::{Bounds, BoxIndex, boolean, lattice, signed_area};
use crate::scene::{Marking, Piece, Shape};
use crate::words;

/// Curves are followed to this share of the drawing's longer side.
const TOLERANCE: f64 = 5e-5;
/// In a solid group, paint that is lighter than this is a hole.
const WHITE: f64 = 0.95;
/// A pattern with this share of dark paint is a hatching, which marks a wall.
const LEAST_HATCHING: f64 = 0.03;
/// A shape that covers this share of the page is its background, and a grid pattern on that is not a hatching.
const PAPER: f64 = 0.9;

/// The fixed cost of a boolean operation, as the number of corners that would take as long.
const CORNERS_OF_A_BOOLEAN: usize = 30;

/// The lightness and the opacity, each from 0 to 1.
type Tone = (f64, f64);

/// One fill or stroke.
struct PaintedShape {
    rings: Rings,
    bounds: Bounds,
    lightness: f64,
    /// A number for the outermost solid group that it is in.
    solid_group: Option<usize>,
    name: Option<Arc<str>>,
}

#[derive(Clone)]
struct Scope {
    place: DAffine2,
    opacity: f64,
    status: PartStatus,
    solid_group: Option<usize>,
    name: Option<Arc<str>>,
    clip: Option<Arc<Rings>>,
}

pub struct Painter<'a> {
    groups: Groups,
    selection: &'a Selection,
    areas: Vec<Piece>,
    tracer: Tracer,
    overlaps: Budget,
    shapes: Vec<PaintedShape>,
    /// By id, the shares of each pattern's tile that are dark, and that are painted at all.
    patterns: FxHashMap<String, [f64; 2]>,
}

impl Scope {
    fn outermost(place: DAffine2, status: PartStatus) -> Self {
        Self { place, opacity: 1.0, status, solid_group: None, name: None, clip: None }
    }
}

fn lightness_of(color: usvg::Color) -> f64 {
    [color.red, color.green, color.blue].map(f64::from).iter().sum::<f64>() / 765.0
}

fn area_of(rings: &Rings) -> f64 {
    rings.iter().map(|ring| signed_area(&ring.iter().copied().map(lattice::unsnap).collect::<Vec<_>>())).sum()
}

fn corner_count(rings: &Rings) -> usize {
    rings.iter().map(Vec::len).sum()
}

impl<'a> Painter<'a> {
    /// `pixel` is the unit of a stroke that does not scale.
    pub fn new(page: Bounds, pixel: f64, groups: Groups, selection: &'a Selection) -> Self {
        let tolerance = (page.size().max_element() * TOLERANCE).max(lattice::STEP);
        Self {
            groups,
            selection,
            areas: Vec::new(),
            tracer: Tracer { tolerance, page, pixel, corners: Budget::of_corners() },
            overlaps: Budget::new(10_000_000, "corners of shapes that clip or cover others"),
            shapes: Vec::new(),
            patterns: FxHashMap::default(),
        }
    }

    /// The obstacles, and then the areas.
    pub fn paint(mut self, root: &Group, place: DAffine2) -> Result<Vec<Piece>, Fault> {
        self.group(root, &Scope::outermost(place, self.selection.outermost()))?;
        Ok([self.obstacles()?, self.areas].concat())
    }

    /// The average tone of a paint. `None` if it paints nothing.
    fn tone_of(&mut self, paint: &Paint, is_paper: bool) -> Result<Option<Tone>, Fault> {
        let stops = match paint {
            Paint::Color(color) => return Ok(Some((lightness_of(*color), 1.0))),
            Paint::LinearGradient(gradient) => gradient.stops(),
            Paint::RadialGradient(gradient) => gradient.stops(),
            Paint::Pattern(pattern) => {
                let [dark, painted] = self.coverage_of(pattern)?;
                let is_dark = dark >= if is_paper { 0.5 } else { LEAST_HATCHING };
                return Ok(if is_dark {
                    Some((0.0, 1.0))
                } else {
                    (painted > 0.0).then_some((0.9 - dark / 2.0, painted))
                });
            }
        };
        let opacity = |stop: &usvg::Stop| f64::from(stop.opacity().get());
        let total: f64 = stops.iter().map(opacity).sum();
        let weighted: f64 = stops.iter().map(|stop| lightness_of(stop.color()) * opacity(stop)).sum();
        Ok((total > 0.0).then(|| (weighted / total, total / stops.len() as f64)))
    }

    /// Paints one tile of a pattern as a page of its own, for the shares of it that are dark and that are painted.
    fn coverage_of(&mut self, pattern: &usvg::Pattern) -> Result<[f64; 2], Fault> {
        const SIDE: f64 = 100.0;
        if let Some(&known) = self.patterns.get(pattern.id()) {
            return Ok(known);
        }
        let size = DVec2::new(pattern.rect().width().into(), pattern.rect().height().into());
        let (tile, place) = (Bounds { min: DVec2::ZERO, max: DVec2::splat(SIDE) }, DAffine2::from_scale(SIDE / size));
        let clip = Some(Arc::new(vec![tile.corners().map(lattice::snap).to_vec()]));
        let outer = (std::mem::take(&mut self.shapes), self.tracer.page, self.tracer.tolerance);
        (self.tracer.page, self.tracer.tolerance) = (tile, SIDE / 500.0);
        self.group(pattern.root(), &Scope { clip, ..Scope::outermost(place, PartStatus::INCLUDED) })?;
        let painted: Rings = self.shapes.iter().flat_map(|shape| shape.rings.clone()).collect();
        let dark: Rings = self.obstacles()?.iter().flat_map(|piece| piece.shape.lattice_rings(true)).collect();
        (self.shapes, self.tracer.page, self.tracer.tolerance) = outer;
        let shares = [dark, painted].map(|rings| area_of(&boolean::enclosed(&rings, false)) / (SIDE * SIDE));
        self.patterns.insert(pattern.id().to_owned(), shares);
        Ok(shares)
    }

    /// `clip`, narrowed by a group's own clip paths and masks.
    fn clip_of(
        &mut self,
        group: &Group,
        place: DAffine2,
        mut clip: Option<Arc<Rings>>,
    ) -> Result<Option<Arc<Rings>>, Fault> {
        let clips = std::iter::successors(group.clip_path(), |clip| clip.clip_path());
        let clips = clips.map(|clip| (clip.root(), place * to_affine(clip.transform()), false));
        let masks = std::iter::successors(group.mask(), |mask| mask.mask());
        let masks = masks.map(|mask| (mask.root(), place, mask.kind() == usvg::MaskType::Luminance));
        for (root, place, by_lightness) in clips.chain(masks) {
            let mut visible = Rings::new();
            self.add_visible_region(root, place, None, by_lightness, &mut visible)?;
            self.overlaps.spend(2 * corner_count(&visible) + CORNERS_OF_A_BOOLEAN)?;
            clip = Some(Arc::new(self.clipped(boolean::enclosed(&visible, false), clip.as_deref())?));
        }
        Ok(clip)
    }

    fn group(&mut self, group: &Group, outer: &Scope) -> Result<(), Fault> {
        let mut scope = outer.clone();
        scope.place *= to_affine(group.transform());
        scope.opacity *= f64::from(group.opacity().get());
        if let Some((status, name)) = self.groups.get(group.id()) {
            (scope.status, scope.name) = (*status, Some(Arc::clone(name)));
            scope.solid_group = scope.solid_group.or(status.is_solid.then_some(self.shapes.len()));
        }
        scope.clip = self.clip_of(group, scope.place, scope.clip)?;
        for node in group.children() {
            match node {
                Node::Group(inner) => self.group(inner, &scope)?,
                Node::Path(path) if path.is_visible() && scope.status.is_included() => {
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

    /// Adds what a clip path or a mask lets through to `visible`. With `by_lightness`, dark paint hides again.
    fn add_visible_region(
        &mut self,
        group: &Group,
        outer: DAffine2,
        clip: Option<Arc<Rings>>,
        by_lightness: bool,
        visible: &mut Rings,
    ) -> Result<(), Fault> {
        let place = outer * to_affine(group.transform());
        let clip = self.clip_of(group, place, clip)?;
        for node in group.children() {
            let path = match node {
                Node::Group(inner) => {
                    self.add_visible_region(inner, place, clip.clone(), by_lightness, visible)?;
                    continue;
                }
                Node::Path(path) if path.is_visible() && place.matrix2.determinant() != 0.0 => path,
                _ => continue,
            };
            for traced in self.tracer.trace(path, place) {
                let (rings, paint, _) = traced?;
                let rings = self.clipped(rings, clip.as_deref())?;
                if by_lightness && self.tone_of(paint, true)?.is_some_and(|tone| tone.0 < 0.5) {
                    self.overlaps.spend(corner_count(visible))?;
                    *visible = boolean::without(visible, &rings);
                } else {
                    visible.extend(rings);
                }
            }
        }
        Ok(())
    }

    fn clipped(&mut self, rings: Rings, clip: Option<&Rings>) -> Result<Rings, Fault> {
        let Some(clip) = clip else { return Ok(rings) };
        self.overlaps.spend(corner_count(&rings) + corner_count(clip) + CORNERS_OF_A_BOOLEAN)?;
        Ok(boolean::common(&rings, clip))
    }

    fn path(&mut self, path: &usvg::Path, scope: &Scope) -> Result<(), Fault> {
        let (page, placed) = (self.tracer.page, |bounds: Bounds| {
            Bounds::of(bounds.corners().map(|it| scope.place.transform_point2(it)))
        });
        let reach = path.stroke_bounding_box().map(|reach| placed(to_bounds(reach)));
        if reach.is_some_and(|reach| !reach.overlaps(page)) || scope.place.matrix2.determinant() == 0.0 {
            return Ok(());
        }
        let covers_page = |rings: &Rings| {
            let most = PAPER * page.size().element_product();
            reach.is_some_and(|reach| reach.intersection(page).size().element_product() > most) && area_of(rings) > most
        };
        let (mut shapes, marking) = (Vec::new(), self.selection.marking(scope.status.mark));
        for traced in self.tracer.trace(path, scope.place) {
            let (rings, paint, opacity) = traced?;
            let (tone, opacity) = (self.tone_of(paint, covers_page(&rings))?, f64::from(opacity.get()));
            // Paint that is less than half opaque is ignored, except in a solid group: collision is often drawn so.
            let lightness = match scope.status.is_solid || marking.is_some() {
                true => (opacity > 0.0).then(|| tone.map_or(0.0, |tone| tone.0)),
                false => tone.filter(|tone| tone.1 * opacity * scope.opacity >= 0.5).map(|tone| tone.0),
            };
            shapes.extend(lightness.map(|lightness| (rings, lightness)));
        }
        if path.paint_order() == usvg::PaintOrder::StrokeAndFill {
            shapes.reverse();
        }
        for (rings, lightness) in shapes {
            let rings = self.clipped(rings, scope.clip.as_deref())?;
            if let Some(area) = marking.as_ref().and_then(Marking::area) {
                self.areas.extend(
                    (!rings.is_empty()).then(|| Piece::area(Shape::lattice_region(&rings), &area.name, area.cost)),
                );
                continue;
            }
            let bounds = Bounds::of(rings.iter().flatten().copied().map(lattice::unsnap));
            let name = if path.id().is_empty() { scope.name.clone() } else { Some(path.id().into()) };
            let shape = PaintedShape { rings, bounds, lightness, solid_group: scope.solid_group, name };
            self.shapes.extend((!bounds.is_empty()).then_some(shape));
        }
        Ok(())
    }

    /// Each dark shape, less the light ones that are painted over it.
    fn obstacles(&mut self) -> Result<Vec<Piece>, Fault> {
        let colored: FxHashSet<usize> =
            self.shapes.iter().filter(|shape| shape.lightness < WHITE).filter_map(|shape| shape.solid_group).collect();
        let blocks = |(_, shape): &(usize, &PaintedShape)| match shape.solid_group {
            Some(group) => shape.lightness < WHITE || !colored.contains(&group),
            None => shape.lightness < 0.5,
        };
        let (dark, light): (Vec<_>, Vec<_>) = self.shapes.iter().enumerate().partition(blocks);
        let index = BoxIndex::new(light.iter().map(|(_, shape)| shape.bounds));
        let mut obstacles = Vec::new();
        for (order, shape) in dark {
            let mut covers = Rings::new();
            for (later, cover) in index.overlapping(shape.bounds).map(|found| light[found]) {
                self.overlaps.spend(if later > order { corner_count(&cover.rings) } else { 1 })?;
                covers.extend(cover.rings.iter().filter(|_| later > order).cloned());
            }
            let left = if covers.is_empty() { shape.rings.clone() } else { boolean::without(&shape.rings, &covers) };
            let name = shape.name.as_deref().map(str::to_owned);
            obstacles
                .extend((!left.is_empty()).then(|| Piece { name, ..Piece::obstacle(Shape::lattice_region(&left)) }));
        }
        Ok(obstacles)
    }
}
