//! The pages of a drawing, which are its floor.

use glam::DVec2;
use roxmltree::Node;

use super::tokens::components;
use super::values::length;
use crate::geometry::Bounds;

pub fn view_box(node: Node) -> Option<Bounds> {
    let words = node.attribute("viewBox")?.split([',', ' ']).filter(|word| !word.is_empty());
    rectangle(words.map(|word| word.parse().ok()).collect::<Option<Vec<f64>>>()?.try_into().ok()?)
}

fn rectangle([x, y, width, height]: [f64; 4]) -> Option<Bounds> {
    (width > 0.0 && height > 0.0).then(|| Bounds { min: DVec2::new(x, y), max: DVec2::new(x + width, y + height) })
}

fn pixels(node: Node, attribute: &str) -> Option<f64> {
    length(components(node.attribute(attribute)?.trim()).first()?, 0.0).filter(|pixels| pixels.is_finite())
}

/// The page that the root's `width` and `height` give.
pub fn size(root: Node) -> Option<Bounds> {
    rectangle([0.0, 0.0, pixels(root, "width")?, pixels(root, "height")?])
}

/// How long a pixel of the screen is in user units, when the drawing is shown at its own size.
pub fn pixel(root: Node) -> f64 {
    let along =
        |side: &str, axis: usize| Some(view_box(root)?.size()[axis] / pixels(root, side).filter(|it| *it > 0.0)?);
    along("width", 0).into_iter().chain(along("height", 1)).reduce(f64::max).unwrap_or(1.0)
}

/// All the pages. The view box is only the first of Inkscape's pages, and the others are measured from its corner.
pub fn all(root: Node, first: Bounds) -> Vec<Bounds> {
    let is_page = |node: &Node| {
        node.tag_name().name() == "page" && node.tag_name().namespace().is_some_and(|space| space.contains("inkscape"))
    };
    let page = |node: Node| {
        let [x, y] = ["x", "y"].map(|side| pixels(node, side).unwrap_or(0.0));
        Some(rectangle([x, y, pixels(node, "width")?, pixels(node, "height")?])?.moved(first.min))
    };
    std::iter::once(first).chain(root.descendants().filter(is_page).filter_map(page).skip(1)).collect()
}
