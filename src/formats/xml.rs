//! Parsing XML within limits. The parser recurses, compares a tag's attributes in pairs and expands entities, so a
//! quick pass refuses what would exhaust it.

use roxmltree::{Document, Error, Node, ParsingOptions};
use rustc_hash::FxHashMap;

use crate::files::error::Fault;
use crate::files::text::line_of;
use crate::words;

pub const MAX_DEPTH: usize = 200;
const MAX_ATTRIBUTES: usize = 500;
const MAX_ENTITIES: usize = 1_000;
const MAX_EXPANDED_BYTES: usize = 100_000_000;

pub fn parse(text: &str) -> Result<Document<'_>, Fault> {
    check_limits(text)?;
    // A blank line before the declaration is not XML, but it is a common slip.
    let trimmed = text.trim_start();
    let body = if trimmed.starts_with("<?xml") { trimmed } else { text };
    Document::parse_with_options(body, ParsingOptions { allow_dtd: true, ..Default::default() }).map_err(|error| {
        let is_cut_short = matches!(error, Error::UnexpectedEndOfStream | Error::UnclosedRootNode);
        let cause = error.to_string().replacen(&format!(" at {}", error.pos()), "", 1);
        let line = match is_cut_short {
            true => line_of(text, text.len()),
            false => line_of(text, text.len() - body.len()) + error.pos().row as usize - 1,
        };
        Fault::at(line, format!("is not well-formed XML: {}", words::printable(&cause)))
    })
}

pub fn line_of_node(node: Node) -> usize {
    line_of(node.document().input_text(), node.range().start)
}

/// Escapes text for use in an attribute or an element.
pub fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

fn check_limits(text: &str) -> Result<(), Fault> {
    let (mut depth, mut at) = (0_usize, 0);
    let mut entities: FxHashMap<&str, usize> = FxHashMap::default();
    while let Some(start) = text[at..].find('<').map(|found| at + found) {
        let (rest, refuse) = (&text[start..], |cause: String| Err(Fault::at(line_of(text, start), cause)));
        let fences = [("<!--", "-->"), ("<![CDATA[", "]]>"), ("<?", "?>")];
        if let Some((open, close)) = fences.into_iter().find(|fence| rest.starts_with(fence.0)) {
            at = rest[open.len()..].find(close).map_or(text.len(), |end| start + open.len() + end);
            continue;
        }
        let (tag, attributes) = scan_tag(rest);
        if let Some(declaration) = tag.strip_prefix("<!ENTITY") {
            if declaration.contains('<') || refers_to_entity(declaration) {
                return refuse("an entity may hold only plain text".to_owned());
            }
            let size = entities.entry(declaration.split_whitespace().next().unwrap_or_default()).or_default();
            *size = declaration.len().max(*size);
        } else if tag.starts_with("</") {
            depth = depth.saturating_sub(1);
        } else if !tag.starts_with("<!") && !tag.ends_with('/') {
            depth += 1;
        }
        let counts = [
            (depth, MAX_DEPTH, "elements inside each other"),
            (attributes, MAX_ATTRIBUTES, "attributes on one element"),
            (entities.len(), MAX_ENTITIES, "entities"),
        ];
        if let Some((_, limit, what)) = counts.into_iter().find(|(count, limit, _)| count > limit) {
            return refuse(format!("there are more than {} {what}", words::grouped(limit)));
        }
        at = start + tag.len();
    }
    let uses = text.split('&').skip(1).filter_map(|after| entities.get(after.split_once(';')?.0));
    if !entities.is_empty() && uses.sum::<usize>() > MAX_EXPANDED_BYTES {
        return Err(Fault::whole("its entities expand to more than 100 MB"));
    }
    Ok(())
}

/// The tag that `text` begins with, up to its `>` or a DOCTYPE's `[`, and how many quoted values it has.
fn scan_tag(text: &str) -> (&str, usize) {
    let (mut at, mut values) = (1, 0);
    while let Some(found) = text.as_bytes()[at..].iter().position(|byte| b">[\"'".contains(byte)) {
        let mark = text.as_bytes()[at + found];
        if b">[".contains(&mark) {
            return (&text[..at + found], values);
        }
        let Some(length) = text[at + found + 1..].find(char::from(mark)) else { break };
        (at, values) = (at + found + length + 2, values + 1);
    }
    (text, values)
}

fn refers_to_entity(text: &str) -> bool {
    let plain = ["amp;", "quot;", "apos;", "lt;", "gt;", "#"];
    text.split('&').skip(1).any(|after| !plain.iter().any(|name| after.starts_with(name)))
}
