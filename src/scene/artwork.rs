//! The picture that a flat level was read from, which can be shown with its mesh.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::{DAffine2, DVec2};

use crate::geometry::Bounds;

#[derive(Clone, Debug)]
pub struct Artwork {
    pub content: Arc<Content>,
    /// The part to show, in the content's own units.
    pub frame: Bounds,
    /// The transform from the content's units to the ground.
    pub place: DAffine2,
}

#[derive(Debug)]
pub enum Content {
    /// The text of an SVG.
    Drawing(String),
    Collage(Collage),
    /// The image of an occupancy map, and what each of its greys means.
    Scan(PathBuf, Box<[Occupancy; 256]>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Occupancy {
    Free,
    Unknown,
    Occupied,
}

/// Parts of images, with later ones over earlier ones. The images are only read when they are shown.
#[derive(Debug, Default)]
pub struct Collage {
    pub images: Vec<PathBuf>,
    pub sprites: Vec<Sprite>,
}

#[derive(Clone, Copy, Debug)]
pub struct Sprite {
    pub image: usize,
    /// The part of the image to show. `None` shows all of it.
    pub part: Option<Bounds>,
    /// The transform from the pixels of that part to the collage.
    pub place: DAffine2,
}

impl Artwork {
    pub fn of_drawing(text: String, frame: Bounds, place: DAffine2) -> Self {
        Self { content: Arc::new(Content::Drawing(text)), frame, place }
    }

    pub fn of_collage(collage: Collage, frame: Bounds) -> Self {
        Self { content: Arc::new(Content::Collage(collage)), frame, place: DAffine2::IDENTITY }
    }

    pub fn of_image(path: &Path, size: DVec2, place: DAffine2) -> Self {
        let sprites = vec![Sprite { image: 0, part: None, place: DAffine2::IDENTITY }];
        let collage = Collage { images: vec![path.to_owned()], sprites };
        Self { place, ..Self::of_collage(collage, Bounds { min: DVec2::ZERO, max: size }) }
    }
}
