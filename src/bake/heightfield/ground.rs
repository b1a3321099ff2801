//! All that a tile's bake knows before the agent's radius is taken from it, and the stages that make that.

use glam::DVec2;

use super::faces::{Faces, Facing};
use super::input::LevelInput;
use super::layers::Layers;
use super::pieces::{Piece, Pieces, Source};
use super::steps::Steps;
use super::surface::Surface;
use super::{TileInput, spans, treads};
use crate::bake::{Phase, SolidRing, Stopwatch};
use crate::geometry::Bounds;
use crate::mesh::KindId;

#[derive(Debug)]
pub struct Ground {
    /// The tile's centre, from which its places are measured.
    pub origin: DVec2,
    pub surface: Surface,
    pub layers: Layers,
}

impl Ground {
    pub fn new(level: &LevelInput, tile: TileInput, clock: &mut Stopwatch) -> Self {
        let origin = tile.origin;
        let (_, surface) = surface(level, tile.window, origin, tile.rings, clock);
        let Bounds { min, max } = tile.window.moved(-origin).grown(1.0);
        let layers = Layers::new(&surface, Bounds { min: min.floor(), max: max.ceil() }, &level.limits);
        clock.lap(Phase::Layers);
        Self { origin, surface, layers }
    }

    /// About how much memory it takes, with its indexes.
    pub fn bytes(&self) -> usize {
        self.surface.bytes() + 64 * self.surface.fragments.len() + 400 * self.layers.charts.len() + 200
    }
}

/// The faces and the walkable surface in `window`, measured from `origin`. `rings` has all the shapes that meet it.
pub fn surface(
    level: &LevelInput,
    window: Bounds,
    origin: DVec2,
    rings: &[SolidRing],
    clock: &mut Stopwatch,
) -> (Faces, Surface) {
    let (faces, limits) = (Faces::gather(level, window, origin, rings), &level.limits);
    let ground: Vec<u32> =
        (0..).zip(&faces.all).filter(|(_, face)| face.facing == Facing::Ground).map(|it| it.0).collect();
    let (mut pieces, window) = (Pieces::default(), window.moved(-origin));
    pieces.par_extend(&ground, |pieces, &number| {
        let face = &faces.all[number as usize];
        if let Some(ring) = face.plan_within(window) {
            pieces.add_filtered(ring, Piece { plane: face.plane(), source: Source::Face(number) }, &faces, limits);
        }
    });
    clock.lap(Phase::Filters);

    let mut steps = Steps::default();
    _ = steps.join(&pieces, &faces, limits);
    clock.lap(Phase::Steps);
    spans::lay(&mut pieces, &mut steps, &faces, limits);
    remove_unwalkable(&mut pieces, &mut steps, &faces);
    clock.lap(Phase::Spans);

    let mut surface = Surface::new(&pieces, &steps.all, &faces);
    if let Some(steps) = treads::with_treads(&steps.all, &pieces, &surface, &faces, limits) {
        surface = Surface::new(&pieces, &steps, &faces);
    }
    clock.lap(Phase::Steps);
    (faces, surface)
}

/// Unwalkable ground is only taken out after the spans are laid, or a strip of it would be walked over as a groove is.
fn remove_unwalkable(pieces: &mut Pieces, steps: &mut Steps, faces: &Faces) {
    let face_of =
        |piece: u32| if let Source::Face(face) = pieces.all[piece as usize].source { Some(face) } else { None };
    let is_marked =
        |piece: &u32| face_of(*piece).is_some_and(|face| faces.all[face as usize].kind == KindId::UNWALKABLE);
    let mut marked: Vec<u32> = pieces.numbers().filter(is_marked).collect();
    if marked.is_empty() {
        return;
    }
    let joined = steps.all.iter().map(|step| step.sides.map(|side| pieces.owner(side)));
    marked.extend(joined.filter(|pair| pair.iter().any(is_marked)).flatten().filter(|&piece| face_of(piece).is_none()));
    marked.into_iter().for_each(|piece| pieces.remove(piece));
    steps.all.retain(|step| step.sides.iter().all(|&side| pieces.has(side)));
}
