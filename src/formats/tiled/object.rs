//! Tiled's objects, and the shapes that they have in the picture of the map.

use std::f64::consts::{PI, TAU};

use glam::{DAffine2, DVec2};

use super::layout::Layout;
use super::node::Node;
use super::tileset::TileRef;
use crate::files::error::Fault;
use crate::geometry::{Bounds, lattice};
use crate::scene::Shape;

/// The polygon round an ellipse is within 0.5% of it.
const SIDES_OF_AN_ELLIPSE: u32 = 32;

#[derive(Clone, Default)]
pub enum Outline {
    #[default]
    Rectangle,
    Ellipse,
    Capsule,
    Polygon(Vec<DVec2>),
    Polyline(Vec<DVec2>),
    Tile(TileRef),
    /// A point or a text.
    Mark,
}

#[derive(Clone, Default)]
pub struct Object {
    pub name: String,
    at: DVec2,
    size: DVec2,
    /// In degrees, about `at`.
    rotation: f64,
    pub outline: Outline,
    pub collides: Option<bool>,
    pub class: Option<String>,
    pub is_hidden: bool,
}

impl Object {
    /// Reads an object, taking what `node` does not say from `template`. `tile_of` finds the tile of a gid.
    pub fn read(node: Node, template: &Self, tile_of: impl Fn(u32) -> Option<TileRef>) -> Result<Self, Fault> {
        let has = |key: &str| node.child(key).is_some();
        let outline = match (node.child("polygon"), node.child("polyline"), node.unsigned("gid")?) {
            (Some(points), ..) => Outline::Polygon(points.points()?),
            (_, Some(points), _) => Outline::Polyline(points.points()?),
            (.., Some(gid @ 1..)) => tile_of(gid).map_or(Outline::Mark, Outline::Tile),
            _ if has("ellipse") => Outline::Ellipse,
            _ if has("capsule") => Outline::Capsule,
            _ if has("point") || has("text") => Outline::Mark,
            _ => template.outline.clone(),
        };
        Ok(Self {
            name: node.text("name").unwrap_or(&template.name).to_owned(),
            at: node.pair(["x", "y"], DVec2::ZERO)?,
            size: node.pair(["width", "height"], template.size)?,
            rotation: node.number("rotation")?.unwrap_or(template.rotation),
            outline,
            collides: node.collides().or(template.collides),
            class: node.class().filter(|class| !class.is_empty()).map(str::to_owned).or_else(|| template.class.clone()),
            is_hidden: node.flag("visible").map_or(template.is_hidden, |is_visible| !is_visible),
        })
    }

    pub fn corner_count(&self) -> usize {
        match &self.outline {
            Outline::Polygon(points) | Outline::Polyline(points) => points.len(),
            Outline::Ellipse | Outline::Capsule => SIDES_OF_AN_ELLIPSE as usize,
            _ => 4,
        }
    }

    /// The transform from the object's own frame to the picture. Tiled rotates an object after it has projected it.
    fn frame(&self, layout: &Layout) -> DAffine2 {
        DAffine2::from_angle_translation(self.rotation.to_radians(), layout.projection().transform_point2(self.at))
    }

    /// For a tile object, the transform from the pixels of its image to the picture.
    pub fn tile_place(&self, tile_ref: &TileRef, layout: &Layout) -> DAffine2 {
        let size = DVec2::select(self.size.cmpeq(DVec2::ZERO), tile_ref.size(), self.size);
        let min = -size * tile_ref.alignment(layout);
        self.frame(layout) * tile_ref.place(Bounds { min, max: min + size }, layout)
    }

    /// The object's shape in the picture. `None` for a tile, and for an object that takes no room.
    pub fn shape(&self, layout: &Layout, offset: DVec2) -> Option<Shape> {
        let place =
            DAffine2::from_translation(offset) * self.frame(layout) * DAffine2::from_mat2(layout.projection().matrix2);
        let placed = |points: &[DVec2]| points.iter().map(|&point| place.transform_point2(point)).collect::<Vec<_>>();
        let half = self.size.abs() / 2.0;
        Some(match &self.outline {
            Outline::Polygon(points) if points.len() > 2 => Shape::polygon(placed(points)),
            Outline::Polygon(points) | Outline::Polyline(points) => Shape::wall(placed(points), lattice::STEP),
            Outline::Tile(_) | Outline::Mark => return None,
            _ if self.size == DVec2::ZERO => return None,
            _ if half.min_element() == 0.0 => Shape::wall(placed(&[DVec2::ZERO, self.size]), lattice::STEP),
            Outline::Rectangle => Shape::polygon(placed(&Bounds::of([DVec2::ZERO, self.size]).corners())),
            Outline::Ellipse => Shape::polygon(placed(&self.rounded(half))),
            Outline::Capsule => Shape::polygon(placed(&self.rounded(DVec2::splat(half.min_element())))),
        })
    }

    /// A polygon round the object's rectangle, with quarter ellipses of `radii` for corners.
    fn rounded(&self, radii: DVec2) -> Vec<DVec2> {
        let (sides, straight) = (f64::from(SIDES_OF_AN_ELLIPSE), self.size.abs() / 2.0 - radii);
        let corner = |step: u32| {
            let outward = DVec2::from_angle((f64::from(step) + 0.5) * TAU / sides);
            self.size / 2.0 + outward.signum() * straight + outward * radii / (PI / sides).cos()
        };
        (0..SIDES_OF_AN_ELLIPSE).map(corner).collect()
    }
}
