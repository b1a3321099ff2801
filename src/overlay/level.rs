//! Figures of a 3D level itself: its faces, its creases, and what a cut through it lays bare.

use glam::{DVec2, DVec3, I64Vec2, Vec3Swizzles};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{CEILING_RISE, Figure, Style, drawn_heights};
use crate::bake::triangles_of;
use crate::formats::{Markable, Palette};
use crate::geometry::space::Volume;
use crate::geometry::space::{Triangle, normal, raised};
use crate::geometry::{Bounds, Ring, TileGrid, boolean, cycle, lattice};
use crate::scene::{FaceLabel, Level, Marking, Role, Scene};
use crate::world::Baked;

/// Faces whose normals are nearer than this cosine are one surface.
const SMOOTH: f64 = 0.8;
/// A level with more triangles is drawn without its creases, which would be too fine to see.
const MOST_CREASED: usize = 300_000;

/// The imported triangles. `palettes` has one for each of the scene's imports, or none.
pub fn level_figure(scene: &Scene, palettes: &[Palette]) -> Figure {
    let mut figure = Figure::default();
    let imports = scene.imports.iter().enumerate().filter(|(_, import)| import.level.finished.is_none());
    let imported =
        imports.flat_map(|(number, it)| it.level.models.iter().map(move |model| (model, palettes.get(number))));
    for (model, palette) in imported.chain(scene.own_models.iter().map(|(_, model)| (model, None))) {
        let style = |label: &FaceLabel| match label.marking {
            Some(Marking::Unwalkable) => Some(Style::Unwalkable),
            _ => palette?.color_of(label.material.as_deref()?).map(Style::Material),
        };
        for (label, faces) in model.runs() {
            figure.triangles(label.and_then(style).unwrap_or(Style::Level), faces);
        }
    }
    let scene = &scene.level_alone();
    for volumes in scene.volumes() {
        figure.triangles(Style::Volume, volumes.triangles());
        figure.segments(Style::Volume, creases(volumes.triangles().take(MOST_CREASED)));
    }
    if scene.models().map(|model| model.len()).sum::<usize>() <= MOST_CREASED {
        figure.segments(Style::Crease, creases(scene.models().flat_map(|model| model.triangles())));
    }
    figure
}

/// The same, reading the colours first.
pub fn painted_level_figure(scene: &Scene) -> Figure {
    let palettes: Vec<Palette> = scene.imports.iter().map(|import| Palette::of(&import.level)).collect();
    level_figure(scene, &palettes)
}

/// Picks out one part or material of an import. A part takes those inside it along.
pub fn part_figure(level: &Level, part: &Markable) -> Figure {
    let mut figure = Figure::on_top();
    let names: FxHashSet<&str> = match part {
        Markable::Part(name) => level.part_and_inner(name).collect(),
        _ => FxHashSet::default(),
    };
    let is_named = |name: Option<&str>| name.is_some_and(|name| names.contains(name));
    let is_chosen = |label: &FaceLabel| {
        is_named(label.name.as_deref()) || label.material.clone().map(Markable::Material).as_ref() == Some(part)
    };
    let faces: Vec<Triangle> = level
        .models
        .iter()
        .flat_map(|model| model.volumes.iter().chain([model]))
        .flat_map(|model| model.labelled(is_chosen))
        .take(MOST_CREASED)
        .collect();
    figure.segments(Style::Picked, creases(faces.iter().copied()));
    figure.triangles(Style::Picked, faces);
    let shapes = level
        .pieces
        .iter()
        .filter(|piece| is_named(piece.name.as_deref()))
        .flat_map(|piece| piece.shape.drawn_rings(true));
    shapes.for_each(|ring| figure.segments(Style::Picked, cycle(&ring)));
    figure
}

/// The edges at which faces meet at an angle. They tell one step of a stair from the next.
fn creases(triangles: impl Iterator<Item = Triangle>) -> Vec<[DVec3; 2]> {
    let (mut first_faces, mut creases) = (FxHashMap::default(), Vec::new());
    for (triangle, up) in triangles.filter_map(|triangle| Some((triangle, normal(triangle).try_normalize()?))) {
        for edge in cycle(&triangle) {
            let [a, b] = edge.map(|end| (end * 1e4).round().as_i64vec3().to_array());
            let other = *first_faces.entry([a.min(b), a.max(b)]).or_insert(up);
            creases.extend((up.dot(other) < SMOOTH && up.y.max(other.y) > CEILING_RISE).then_some(edge));
        }
    }
    creases
}

/// The section through the level's solids at a height, so that they do not look hollow, and through its other faces.
pub fn cut_figure(baked: &Baked, ceiling: f64) -> Figure {
    let (mut figure, window) = (Figure::default(), baked.scene.extent().grown(1.0));
    if !ceiling.is_finite() || !baked.kind.is_heightfield() || window.size().max_element() > TileGrid::MAX_SIDE {
        return figure;
    }
    let height = ceiling - baked.scene.agent.height / 500.0;
    let mut onward: FxHashMap<I64Vec2, Vec<I64Vec2>> = FxHashMap::default();
    for model in baked.scene.models() {
        model.within(Volume::over(Bounds::EVERYWHERE, [height; 2]), |face, triangle| {
            let Some(ends) = section(triangle, height) else { return };
            let is_closed = model.is_of_a_solid(face);
            figure.segments(Style::CutEdge, [ends.map(|end| raised(end, height))]);
            onward.entry(lattice::snap(ends[0])).or_default().extend(is_closed.then(|| lattice::snap(ends[1])));
        });
    }
    let mut rings: Vec<Vec<I64Vec2>> = Vec::new();
    for start in onward.keys().copied().collect::<Vec<_>>() {
        let ring: Vec<I64Vec2> = std::iter::successors(Some(start), |at| onward.get_mut(at)?.pop()).collect();
        rings.extend((ring.len() > 3 && ring.last() == Some(&start)).then_some(ring));
    }
    for ring in baked.rings_near(window).into_iter().filter(|ring| ring.piece().role == Role::Obstacle) {
        let [bottom, top] = drawn_heights(ring.piece(), baked);
        rings.extend(
            (bottom..top).contains(&height).then(|| ring.ring().near(window).into_iter().map(lattice::snap).collect()),
        );
    }
    let origin = lattice::snap(window.center());
    let contours: Vec<_> = rings.into_iter().map(|ring| Ring::new(ring).clipped(window, origin)).collect();
    let triangles = boolean::positive(&contours, None).into_iter().flat_map(|outline| triangles_of(&outline));
    figure.triangles(
        Style::Cap,
        triangles.map(|it| it.map(|corner| raised(lattice::unsnap(origin + corner.as_i64vec2()), height))),
    );
    figure
}

/// Where a face crosses a height, with what lies behind the face on the left.
fn section(triangle: Triangle, height: f64) -> Option<[DVec2; 2]> {
    let crossing = |is_rising: bool| {
        let [from, to] =
            cycle(&triangle).find(|[from, to]| (from.y < height) == is_rising && (to.y < height) != is_rising)?;
        // From the lower end, so that the two faces on an edge find the very same point.
        let [low, high] = if is_rising { [from, to] } else { [to, from] };
        Some(low.lerp(high, (height - low.y) / (high.y - low.y)).xz())
    };
    Some([crossing(true)?, crossing(false)?])
}
