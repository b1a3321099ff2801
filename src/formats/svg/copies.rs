//! Refusing a small drawing whose copies, clips, masks and patterns multiply without end.

use rustc_hash::FxHashMap;

use super::plain::{BYTES_OF_AN_ELEMENT, Element, MAX_EXPANDED_BYTES};
use crate::files::error::Fault;
use crate::formats::xml::{self, MAX_DEPTH};

/// The expanded size of an element, with all that it holds and refers to.
#[derive(Clone, Copy, Default)]
struct Size {
    bytes: usize,
    /// How many elements inherit its paint.
    elements: usize,
    depth: usize,
}

struct Counter<'e, 'a> {
    ids: FxHashMap<&'e str, &'e Element<'a>>,
    /// The size of each element that was visited. `None` while it is being counted, which reveals a cycle.
    sizes: FxHashMap<roxmltree::NodeId, Option<Size>>,
}

pub fn check(root: &Element) -> Result<(), Fault> {
    let mut counter = Counter { ids: FxHashMap::default(), sizes: FxHashMap::default() };
    for (id, element) in root.descendants().filter_map(|element| Some((element.get("id")?, element))) {
        counter.ids.entry(id).or_insert(element);
    }
    counter.size(root, 0).map(drop)
}

impl<'e, 'a> Counter<'e, 'a> {
    fn size(&mut self, element: &'e Element<'a>, depth: usize) -> Result<Size, Fault> {
        let refuse = |cause: &str| Err(Fault::at(xml::line_of_node(element.source), cause));
        let too_deep = "its copies, clips, masks and patterns are more than 200 inside each other";
        match self.sizes.get(&element.source.id()) {
            Some(Some(known)) => return Ok(*known),
            Some(None) => return refuse("this element holds a copy of itself"),
            None if depth > MAX_DEPTH => return refuse(too_deep),
            None => self.sizes.insert(element.source.id(), None),
        };
        let own: usize = element.attributes.iter().filter(|it| &**it.0 != "href").map(|it| it.1.len()).sum();
        let mut size = Size { bytes: BYTES_OF_AN_ELEMENT + own, elements: 1, depth: 0 };
        let copied = self.target(element, "href").filter(|_| !["a", "image"].contains(&element.name()));
        for inner in element.children.iter().filter(|_| element.name() != "use").chain(copied) {
            let Size { bytes, elements, depth } = self.size(inner, depth + 1)?;
            size.bytes += bytes;
            size.elements += elements;
            size.depth = size.depth.max(depth + 1);
        }
        for (property, uses) in [("clip-path", 1), ("mask", 1), ("fill", size.elements), ("stroke", size.elements)] {
            // A gradient holds no shapes, so it multiplies nothing.
            if let Some(target) = self.target(element, property).filter(|it| !it.name().ends_with("Gradient")) {
                let Size { bytes, depth, .. } = self.size(target, depth + 1)?;
                size.bytes = size.bytes.saturating_add(bytes.saturating_mul(uses));
                size.depth = size.depth.max(depth + 1);
            }
        }
        if size.bytes > MAX_EXPANDED_BYTES {
            return refuse("its copies come to more than 200 MB of drawing");
        } else if size.depth > MAX_DEPTH {
            return refuse(too_deep);
        }
        self.sizes.insert(element.source.id(), Some(size));
        Ok(size)
    }

    fn target(&self, element: &Element, attribute: &str) -> Option<&'e Element<'a>> {
        let value = element.get(attribute)?.trim();
        let id = value.strip_prefix('#').filter(|_| attribute == "href");
        self.ids.get(id.or_else(|| Some(value.strip_prefix("url(#")?.split_once(')')?.0))?).copied()
    }
}
