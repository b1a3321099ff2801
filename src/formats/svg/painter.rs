//! What a drawing's paint covers. Dark paint blocks, and light paint over it is floor again.

use std::sync::Arc;

use glam::{DAffine2, DVec2};
use rustc_hash::{FxHashMap, FxHashSet};
use usvg::{Group, Node, Paint};

use super::groups::Groups;
use super::outline::{Rings, Tracer, to_affine, to_bounds};
use crate::files::error::Fault;
use crate::formats::budget::Budget;
use crate::formats::names::PartStatus;
use crate::geometry::{Bounds, BoxIndex, boolean, lattice, signed_area};
use crate::scene::{Form, Piece, Shape};
use crate::words;

/// Curves are followed to this share of the drawing's longer side.
const TOLERANCE: f64 = 5e-5;
/// In a solid group, paint that is lighter than this is a hole.
const WHITE: f64 = 0.95;
/// A pattern with this share of dark paint is a hatching, which marks a wall.
const LEAST_HATCHING: f64 = 0.03;
/// A shape that covers this share of the page is its paper, and a grid on that is no hatching.
const PAPER: f64 = 0.9;

/// Even the least boolean takes as long as this many corners do.
const CORNERS_OF_A_BOOLEAN: usize = 30;

/// The lightness and the opacity, each from 0 to 1.
type Tone = (f64, f64);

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
    standing: PartStatus,
    solid_group: Option<usize>,
    name: Option<Arc<str>>,
    clip: Option<Arc<Rings>>,
}

pub struct Painter {
    groups: Groups,
    tracer: Tracer,
    overlaps: Budget,
    coats: Vec<Coat>,
    /// By id, the shares of each pattern's tile that are dark, and that are painted at all.
    patterns: FxHashMap<String, [f64; 2]>,
}

impl Scope {
    fn outermost(place: DAffine2, standing: PartStatus) -> Self {
        Self { place, opacity: 1.0, standing, solid_group: None, name: None, clip: None }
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

impl Painter {
    /// `pixel` is the unit of a stroke that does not scale.
    pub fn new(page: Bounds, pixel: f64, groups: Groups) -> Self {
        let tolerance = (page.size().max_element() * TOLERANCE).max(lattice::STEP);
        Self {
            groups,
            tracer: Tracer { tolerance, page, pixel, corners: Budget::of_corners() },
            overlaps: Budget::new(10_000_000, "corners of shapes that clip or cover others"),
            coats: Vec::new(),
            patterns: FxHashMap::default(),
        }
    }

    pub fn paint(mut self, root: &Group, place: DAffine2, standing: PartStatus) -> Result<Vec<Piece>, Fault> {
        self.group(root, &Scope::outermost(place, standing))?;
        self.obstacles()
    }

    /// `None` if it paints nothing.
    fn tone_of(&mut self, paint: &Paint, is_paper: bool) -> Result<Option<Tone>, Fault> {
        let stops = match paint {
            Paint::Color(color) => return Ok(Some((lightness_of(*color), 1.0))),
            Paint::LinearGradient(gradient) => gradient.stops(),
            Paint::RadialGradient(gradient) => gradient.stops(),
            Paint::Pattern(pattern) => {
                let [dark, painted] = self.shares_of(pattern)?;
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

    /// Paints one tile as a page of its own.
    fn shares_of(&mut self, pattern: &usvg::Pattern) -> Result<[f64; 2], Fault> {
        const SIDE: f64 = 100.0;
        if let Some(&known) = self.patterns.get(pattern.id()) {
            return Ok(known);
        }
        let size = DVec2::new(pattern.rect().width().into(), pattern.rect().height().into());
        let (tile, place) = (Bounds { min: DVec2::ZERO, max: DVec2::splat(SIDE) }, DAffine2::from_scale(SIDE / size));
        let clip = Some(Arc::new(vec![tile.corners().map(lattice::snap).to_vec()]));
        let outer = (std::mem::take(&mut self.coats), self.tracer.page, self.tracer.tolerance);
        (self.tracer.page, self.tracer.tolerance) = (tile, SIDE / 500.0);
        self.group(pattern.root(), &Scope { clip, ..Scope::outermost(place, PartStatus::INCLUDED) })?;
        let painted: Rings = self.coats.iter().flat_map(|coat| coat.rings.clone()).collect();
        let dark: Rings = self.obstacles()?.iter().flat_map(|piece| piece.shape.lattice_rings(true)).collect();
        (self.coats, self.tracer.page, self.tracer.tolerance) = outer;
        let shares = [dark, painted].map(|rings| area_of(&boolean::enclosed(&rings, false)) / (SIDE * SIDE));
        self.patterns.insert(pattern.id().to_owned(), shares);
        Ok(shares)
    }

    /// What is left of `clip` by a group's own clip paths and masks.
    fn window_of(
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
            let mut window = Rings::new();
            self.add_window(root, place, None, by_lightness, &mut window)?;
            self.overlaps.spend(2 * corner_count(&window) + CORNERS_OF_A_BOOLEAN)?;
            clip = Some(Arc::new(self.clipped(boolean::enclosed(&window, false), clip.as_deref())?));
        }
        Ok(clip)
    }

    fn group(&mut self, group: &Group, outer: &Scope) -> Result<(), Fault> {
        let mut scope = outer.clone();
        scope.place *= to_affine(group.transform());
        scope.opacity *= f64::from(group.opacity().get());
        if let Some((standing, name)) = self.groups.get(group.id()) {
            (scope.standing, scope.name) = (*standing, Some(Arc::clone(name)));
            scope.solid_group = scope.solid_group.or(standing.is_solid.then_some(self.coats.len()));
        }
        scope.clip = self.window_of(group, scope.place, scope.clip)?;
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
        clip: Option<Arc<Rings>>,
        by_lightness: bool,
        window: &mut Rings,
    ) -> Result<(), Fault> {
        let place = outer * to_affine(group.transform());
        let clip = self.window_of(group, place, clip)?;
        for node in group.children() {
            let path = match node {
                Node::Group(inner) => {
                    self.add_window(inner, place, clip.clone(), by_lightness, window)?;
                    continue;
                }
                Node::Path(path) if path.is_visible() && place.matrix2.determinant() != 0.0 => path,
                _ => continue,
            };
            let fill = path.fill().map(|fill| Ok((self.tracer.fill(path, fill.rule(), place)?, fill.paint())));
            let line = path.stroke().map(|line| Ok((self.tracer.stroke(path, line, place)?, line.paint())));
            for coat in [fill, line].into_iter().flatten() {
                let (rings, paint) = coat?;
                let rings = self.clipped(rings, clip.as_deref())?;
                if by_lightness && self.tone_of(paint, true)?.is_some_and(|tone| tone.0 < 0.5) {
                    self.overlaps.spend(corner_count(window))?;
                    *window = boolean::without(window, &rings);
                } else {
                    window.extend(rings);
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
        let fill = path
            .fill()
            .map(|fill| Ok((self.tracer.fill(path, fill.rule(), scope.place)?, fill.paint(), fill.opacity())));
        let line =
            path.stroke().map(|line| Ok((self.tracer.stroke(path, line, scope.place)?, line.paint(), line.opacity())));
        let mut coats = Vec::new();
        for coat in [fill, line].into_iter().flatten() {
            let (rings, paint, opacity) = coat?;
            let (tone, opacity) = (self.tone_of(paint, covers_page(&rings))?, f64::from(opacity.get()));
            // What is nearer clear than opaque hides nothing, but a collision layer is often drawn that way.
            let lightness = match scope.standing.is_solid {
                true => (opacity > 0.0).then(|| tone.map_or(0.0, |tone| tone.0)),
                false => tone.filter(|tone| tone.1 * opacity * scope.opacity >= 0.5).map(|tone| tone.0),
            };
            coats.extend(lightness.map(|lightness| (rings, lightness)));
        }
        if path.paint_order() == usvg::PaintOrder::StrokeAndFill {
            coats.reverse();
        }
        for (rings, lightness) in coats {
            let rings = self.clipped(rings, scope.clip.as_deref())?;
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
