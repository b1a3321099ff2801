//! SVG floor plans. The styles are applied here, usvg makes paths of the result, and their paint decides what blocks.

mod copies;
mod css;
mod groups;
mod outline;
mod page;
mod painter;
mod plain;
mod selector;
#[cfg(test)]
mod tests;
mod tokens;
mod values;

use std::path::Path;
use std::sync::Arc;

use glam::{DAffine2, DVec2};

use super::names::Selection;
use super::xml;
use crate::files::error::Fault;
use crate::files::paths;
use crate::geometry::Bounds;
use crate::scene::{Artwork, Level, MAX_COORDINATE, Origin, Piece, Shape, Suggestion};
use crate::words;
use painter::Painter;
use plain::Styler;
pub use plain::parse_tree;

pub fn read(text: &str, file: &Path, mut selection: Selection) -> Result<Level, Fault> {
    let document = xml::parse(text)?;
    let source = document.root_element();
    if source.tag_name().name() != "svg" {
        let cause = format!("is a {}, not an SVG", words::quoted(source.tag_name().name()));
        return Err(Fault::at(xml::line_of_node(source), cause));
    }
    let first = page::view_box(source).or(page::size(source));
    let mut styler = Styler::new(source, first.unwrap_or(Bounds::at(DVec2::ZERO).grown(50.0)));
    let mut root = styler.element(source)?;
    copies::check(&root)?;
    let groups = groups::list(&mut root, &mut selection);
    root.set("xmlns", plain::NAMESPACE);
    // With the size set to that of the view box, usvg's units are the drawing's own.
    for (side, length) in first.iter().flat_map(|first| ["width", "height"].into_iter().zip(first.size().to_array())) {
        root.set(side, &length.to_string());
    }
    let text = root.to_xml();
    let tree = parse_tree(&text, false).map_err(|error| match error {
        usvg::Error::InvalidSize => Fault::whole("needs a viewBox, or a width and a height, above 0"),
        _ => Fault::whole("has more than 1,000,000 elements, or more than 200 inside each other, with their copies"),
    })?;
    let size = DVec2::new(tree.size().width().into(), tree.size().height().into());
    let pages = page::all(source, first.unwrap_or(Bounds { min: DVec2::ZERO, max: size }));
    let frame = pages.iter().copied().fold(Bounds::EMPTY, Bounds::union);
    if !Bounds::at(DVec2::ZERO).grown(MAX_COORDINATE).encloses(frame) {
        return Err(Fault::whole("its viewBox, width or height reaches more than 10,000,000 from 0"));
    }
    let place = DAffine2::from_translation(pages[0].min);
    let pieces = Painter::new(frame, page::pixel(source), groups, &selection).paint(tree.root(), place)?;

    let note = "Nothing in the drawing is dark, so all of it is floor. Make one of its groups solid, in the Level drawer or with --layer.";
    let floor = Shape::region(pages.iter().map(|page| page.corners().to_vec()).collect());
    let links = source.descendants().flat_map(|node| node.attributes()).filter(|attribute| attribute.name() == "href");
    Ok(Level {
        origin: Origin::Svg,
        notes: styler.warning().into_iter().chain(pieces.is_empty().then(|| note.to_owned())).collect(),
        pieces: std::iter::once(Piece::floor(floor).named("page edge")).chain(pieces).map(Arc::new).collect(),
        artwork: vec![Artwork::of_drawing(text, frame.moved(-pages[0].min), place)],
        suggestion: Some(Suggestion::scaled(pages[0].size().max_element() / 200.0, "to suit the drawing's size")),
        mentioned_files: links.flat_map(|link| paths::addressed(file, link.value())).collect(),
        ..selection.into_level()
    })
}
