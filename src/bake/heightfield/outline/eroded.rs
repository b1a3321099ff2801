//! What one radius leaves of some ground. It is kept, so that moving a prop or an area redoes little.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::erode::Erosion;
use crate::bake::heightfield::detail::Heights;
use crate::bake::heightfield::ground::Ground;
use crate::bake::heightfield::{Heightfield, TileInput};
use crate::bake::{Phase, Stopwatch};
use crate::geometry::Bounds;
use crate::geometry::boolean::{Contour, Outline};
use crate::mesh::{Corner, Fit};

/// A prop that is dragged about leaves fits behind. All are forgotten when there are this many.
const MOST_FITS: usize = 8_192;

#[derive(Debug)]
pub struct Eroded {
    settings: Settings,
    /// The outlines of each raw layer that has any, with its number.
    layers: Vec<(u32, Arc<[Outline]>)>,
    /// By a hash of the raw layer's number and the polygon's corners.
    fits: Mutex<FxHashMap<u64, Fit>>,
}

/// All that outlines and fits depend on, besides the ground.
#[derive(Debug, PartialEq)]
struct Settings {
    radius: f64,
    cell: f64,
    tolerance: f64,
    frame: Bounds,
    props: Vec<Contour>,
}

/// A raw layer, and its exact outlines.
pub struct ErodedLayer {
    pub ground: Arc<Ground>,
    pub eroded: Arc<Eroded>,
    /// Its position among the ground's raw layers.
    pub raw_index: u32,
    pub outlines: Arc<[Outline]>,
}

impl Heightfield {
    /// `props` has the walls of any props that the rounding of corners must allow for.
    pub(in crate::bake::heightfield) fn eroded(
        &self,
        ground: &Arc<Ground>,
        tile: TileInput,
        props: Vec<Contour>,
        clock: &mut Stopwatch,
    ) -> Vec<ErodedLayer> {
        let frame = tile.frame.moved(-ground.origin);
        let settings = Settings { radius: tile.radius, cell: self.cell, tolerance: self.tolerance, frame, props };
        let kept = lock(&ground.last_erosion).clone().filter(|kept| kept.settings == settings);
        let eroded = kept.unwrap_or_else(|| Arc::new(Eroded::new(ground, settings)));
        if eroded.settings.props.is_empty() {
            *lock(&ground.last_erosion) = Some(Arc::clone(&eroded));
        }
        clock.lap(Phase::Erosion);
        let layer = |(raw_index, outlines): &(u32, Arc<[Outline]>)| ErodedLayer {
            ground: Arc::clone(ground),
            eroded: Arc::clone(&eroded),
            raw_index: *raw_index,
            outlines: Arc::clone(outlines),
        };
        eroded.layers.iter().map(layer).collect()
    }
}

impl Eroded {
    fn new(ground: &Ground, settings: Settings) -> Self {
        let erosion = Erosion::new(&ground.layers, settings.radius, settings.cell, &settings.props);
        let raw_layers = ground.layers.raw_layers.par_iter().enumerate();
        let layers = raw_layers.map(|(number, raw)| (number as u32, Arc::<[_]>::from(erosion.of(raw, settings.frame))));
        let layers = layers.filter(|(_, outlines)| !outlines.is_empty()).collect();
        Self { settings, layers, fits: Mutex::default() }
    }
}

impl ErodedLayer {
    pub fn heights(&self) -> Heights<'_> {
        Heights { ground: &self.ground, raw: &self.ground.layers.raw_layers[self.raw_index as usize] }
    }

    /// The fit that a polygon of this layer had before, or else a new one.
    pub fn kept_fit(&self, ring: &[Corner], make: impl FnOnce() -> Fit) -> Fit {
        let corners: Vec<[u64; 2]> = ring.iter().map(|corner| corner.at.to_array().map(f64::to_bits)).collect();
        let key = BuildHasherDefault::<DefaultHasher>::new().hash_one((self.raw_index, corners));
        if let Some(fit) = lock(&self.eroded.fits).get(&key) {
            return fit.clone();
        }
        let fit = make();
        let mut fits = lock(&self.eroded.fits);
        if fits.len() == MOST_FITS {
            fits.clear();
        }
        fits.insert(key, fit.clone());
        fit
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
