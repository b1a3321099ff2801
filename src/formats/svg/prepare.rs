//! Rewrites an SVG so that usvg gives its user units, and keeps what is needed of its groups.

use std::ops::Range;
use std::sync::Arc;

use glam::DVec2;
use roxmltree::{Document, Node, NodeId};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::formats::error::Fault;
use crate::formats::names::{Selection, Standing};
use crate::formats::xml;
use crate::geometry::Bounds;
use crate::words;

const MAX_EXPANDED_BYTES: usize = 200_000_000;
/// What is inside these is only drawn by reference.
const DEFINITIONS: [&str; 5] = ["defs", "symbol", "clipPath", "mask", "pattern"];

pub struct Prepared {
    pub text: String,
    pub view_box: Option<Bounds>,
    /// By id.
    pub groups: FxHashMap<String, (Standing, Arc<str>)>,
}

struct Rewriter<'a> {
    selection: &'a mut Selection,
    is_from_illustrator: bool,
    edits: Vec<(Range<usize>, String)>,
    groups: FxHashMap<String, (Standing, Arc<str>)>,
}

pub fn prepare(text: &str, selection: &mut Selection) -> Result<Prepared, Fault> {
    let document = xml::parse(text)?;
    let root = document.root_element();
    if root.tag_name().name() != "svg" {
        return Err(Fault::at(
            xml::line_of_node(root),
            format!("is a {}, not an SVG", words::quoted(root.tag_name().name())),
        ));
    }
    check_references(&document)?;
    let outermost = selection.outermost();
    let mut rewriter = Rewriter {
        selection,
        is_from_illustrator: text.contains("Adobe Illustrator"),
        edits: Vec::new(),
        groups: FxHashMap::default(),
    };
    let view_box = root.attribute("viewBox").and_then(rectangle);
    if let Some(view_box) = view_box {
        rewriter.set(root, "width", &view_box.size().x.to_string());
        rewriter.set(root, "height", &view_box.size().y.to_string());
    }
    if root.tag_name().namespace().is_none() {
        rewriter.set(root, "xmlns", "http://www.w3.org/2000/svg");
    }
    rewriter.visit(root, outermost);
    // Arrowheads are not walls, and markers within markers multiply.
    let markers = root.descendants().filter(|node| node.tag_name().name() == "marker");
    rewriter.edits.extend(markers.map(|marker| (marker.range(), String::new())));

    rewriter.edits.sort_by_key(|(range, _)| (range.start, range.end));
    let (source, mut text, mut done) = (document.input_text(), String::new(), 0);
    for (range, replacement) in &rewriter.edits {
        if let Some(kept) = source.get(done..range.start) {
            text.extend([kept, replacement]);
            done = range.end;
        }
    }
    Ok(Prepared { text: text + &source[done..], view_box, groups: rewriter.groups })
}

fn rectangle(text: &str) -> Option<Bounds> {
    let numbers = text.split([',', ' ']).filter(|word| !word.is_empty()).map(|word| word.parse().ok());
    let [x, y, width, height] = numbers.collect::<Option<Vec<f64>>>()?.try_into().ok()?;
    (width > 0.0 && height > 0.0).then(|| Bounds { min: DVec2::new(x, y), max: DVec2::new(x + width, y + height) })
}

impl Rewriter<'_> {
    fn set(&mut self, node: Node, key: &str, value: &str) {
        let tag = &node.document().input_text()[node.range()];
        let after_name = node.range().start + tag.find(|c: char| c.is_whitespace() || "/>".contains(c)).unwrap_or(0);
        let range = node.attribute_node(key).map_or(after_name..after_name, |attribute| attribute.range());
        self.edits.push((range, format!(" {key}=\"{}\"", xml::escaped(value))));
    }

    /// Returns whether a solid group is in `node`. Such a group counts though it is hidden, as collision often is.
    fn visit(&mut self, node: Node, outer: Standing) -> bool {
        let standing = if node.tag_name().name() == "g" { self.enter(node, outer) } else { outer };
        let drawn =
            node.children().filter(|child| child.is_element() && !DEFINITIONS.contains(&child.tag_name().name()));
        let solid_groups = drawn.filter(|&child| self.visit(child, standing)).count();
        let is_wanted = solid_groups > 0 || standing.is_solid && !outer.is_solid;
        if is_wanted {
            let style = node.attribute("style").unwrap_or_default().trim_end_matches([';', ' ']);
            let shown = [style, "display:inline !important;visibility:visible !important"].join(";");
            self.set(node, "style", shown.trim_start_matches(';'));
        }
        is_wanted
    }

    fn enter(&mut self, group: Node, outer: Standing) -> Standing {
        // As Inkscape, Illustrator and Affinity keep a layer's name.
        let is_label = |key: &roxmltree::Attribute| {
            key.name() == "data-name" || key.namespace().is_some() && matches!(key.name(), "label" | "id")
        };
        let label = group.attributes().find(is_label).map(|label| label.value().to_owned());
        let id = group.attributes().find(|key| key.name() == "id" && key.namespace().is_none()).map(|id| id.value());
        let name = label
            .or(id.map(|id| if self.is_from_illustrator { illustrator_name(id) } else { mended(id) }))
            .unwrap_or_default();
        let (mut standing, Some(name)) = self.selection.enter(outer, &name) else { return outer };
        if let Some(id) = id.filter(|id| **id != *name && self.selection.mentions(id)) {
            standing = self.selection.enter(standing, id).0;
        }
        let id = id.filter(|id| !id.is_empty() && !self.groups.contains_key(*id)).map_or_else(
            || {
                let made_up = format!("navscope-group-{}", self.groups.len());
                self.set(group, "id", &made_up);
                made_up
            },
            str::to_owned,
        );
        self.groups.insert(id, (standing, name));
        standing
    }
}

/// Figma writes each byte of a name as a character.
fn mended(id: &str) -> String {
    let bytes = id.chars().map(|character| u8::try_from(character).ok()).collect::<Option<Vec<u8>>>();
    bytes.and_then(|bytes| String::from_utf8(bytes).ok()).unwrap_or_else(|| id.to_owned())
}

/// Illustrator spells `a_b c` as `a_x5F_b_c` in an id, and adds `_1_` to tell two apart.
fn illustrator_name(id: &str) -> String {
    let numbered = id.strip_suffix('_').and_then(|rest| rest.rsplit_once('_'));
    let id =
        numbered.filter(|(_, number)| number.bytes().all(|byte| byte.is_ascii_digit())).map_or(id, |(name, _)| name);
    let mut parts = id.split("_x");
    let head = parts.next().unwrap_or_default().replace('_', " ");
    parts.fold(head, |name, part| {
        let code = part.split_once('_').filter(|(digits, _)| digits.len() == 2);
        match code.and_then(|(digits, rest)| Some((u8::from_str_radix(digits, 16).ok()?, rest))) {
            Some((code, rest)) => format!("{name}{}{}", char::from(code), rest.replace('_', " ")),
            None => name + " x" + &part.replace('_', " "),
        }
    })
}

/// Copies of copies can make a small file endless.
fn check_references(document: &Document) -> Result<(), Fault> {
    let ids: FxHashMap<&str, Node> =
        document.descendants().rev().filter_map(|node| Some((node.attribute("id")?, node))).collect();
    let copied = |node: Node| {
        let link = node.attributes().find(|key| key.name() == "href").filter(|_| node.tag_name().name() == "use")?;
        ids.get(link.value().trim().strip_prefix('#')?).copied()
    };
    let mask = |node: Node| ids.get(node.attribute("mask")?.trim().strip_prefix("url(#")?.strip_suffix(')')?).copied();
    let (mut sizes, mut begun) = (FxHashMap::<NodeId, usize>::default(), FxHashSet::default());
    let mut pending = vec![(document.root_element(), false)];
    while let Some((node, is_ready)) = pending.pop() {
        let inner = node.children().filter(Node::is_element).chain(copied(node)).chain(mask(node));
        if is_ready {
            let own: usize = node.attributes().map(|key| key.value().len()).sum();
            let size = own + 50 + inner.filter_map(|inner| sizes.get(&inner.id())).sum::<usize>();
            if size > MAX_EXPANDED_BYTES {
                return Err(Fault::at(xml::line_of_node(node), "its copies come to more than 200 MB of drawing"));
            }
            sizes.insert(node.id(), size);
        } else if begun.insert(node.id()) {
            pending.push((node, true));
            pending.extend(inner.map(|inner| (inner, false)));
        } else if !sizes.contains_key(&node.id()) {
            return Err(Fault::at(xml::line_of_node(node), "this element holds a copy of itself"));
        }
    }
    Ok(())
}
