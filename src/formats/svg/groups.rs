//! A drawing's groups, by the names that editors show.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::plain::Element;
use crate::formats::names::{PartStatus, Selection};

/// What is inside these is only drawn by reference.
const DEFINITIONS: [&str; 6] = ["use", "defs", "symbol", "clipPath", "mask", "pattern"];

/// The status and the name of each named group, by its id.
pub type Groups = FxHashMap<String, (PartStatus, Arc<str>)>;

struct Lister<'s> {
    selection: &'s mut Selection,
    is_from_illustrator: bool,
    groups: Groups,
}

/// Lists the named groups, gives each an id, and makes the solid ones visible.
pub fn list(root: &mut Element, selection: &mut Selection) -> Groups {
    let is_from_illustrator = root.source.document().input_text().contains("Adobe Illustrator");
    let outermost = selection.outermost();
    let mut lister = Lister { selection, is_from_illustrator, groups: Groups::default() };
    lister.visit(root, outermost);
    lister.groups
}

impl Lister<'_> {
    /// Returns whether `element` is or holds a solid or marked group. Such a group counts even if hidden, as collision
    /// often is.
    fn visit(&mut self, element: &mut Element, outer: PartStatus) -> bool {
        let status = if element.name() == "g" { self.enter(element, outer) } else { outer };
        let drawn = element.children.iter_mut().filter(|child| !DEFINITIONS.contains(&child.name()));
        let solid_groups = drawn.map(|child| self.visit(child, status)).filter(|&has_one| has_one).count();
        let is_wanted = solid_groups > 0 || status.is_solid && !outer.is_solid || status.mark != outer.mark;
        if is_wanted {
            element.set("display", "inline");
            element.set("visibility", "visible");
        }
        is_wanted
    }

    fn enter(&mut self, group: &mut Element, outer: PartStatus) -> PartStatus {
        // These are the attributes in which Inkscape, Illustrator and Affinity keep a layer's name.
        let is_label = |key: &roxmltree::Attribute| {
            key.name() == "data-name" || key.namespace().is_some() && matches!(key.name(), "label" | "id")
        };
        let label = group.source.attributes().find(is_label).map(|label| label.value().to_owned());
        let id = group.get("id");
        let name = label
            .or(id.map(|id| if self.is_from_illustrator { illustrator_name(id) } else { figma_name(id) }))
            .unwrap_or_default();
        let (mut status, Some(name)) = self.selection.enter(outer, &name) else { return outer };
        if let Some(id) = id.filter(|id| **id != *name && self.selection.mentions(id)) {
            status = self.selection.enter(status, id).0;
        }
        let id = id.filter(|id| !id.is_empty() && !self.groups.contains_key(*id));
        let id = id.map_or_else(|| format!("navscope-group-{}", self.groups.len()), str::to_owned);
        group.set("id", &id);
        self.groups.insert(id, (status, name));
        status
    }
}

/// Figma writes each UTF-8 byte of a name as a character of its own.
fn figma_name(id: &str) -> String {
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
