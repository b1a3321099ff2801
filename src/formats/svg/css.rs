//! Style sheets, and which of their declarations hold for an element.

use std::rc::Rc;

use cssparser::Token;
use roxmltree::Node;
use rustc_hash::FxHashMap;

use super::selector::{Key, Selector, Specificity};
use super::tokens::{Component, components, spelt, trimmed};
use crate::files::error::Fault;
use crate::formats::budget::Budget;

/// At-rules that depend on another file, or on the size at which a drawing is shown.
const UNKNOWABLE: [&str; 6] = ["@import", "@container", "@scope", "width", "height", "orientation"];
/// Selectors that match no shape of a still picture.
const NEVER_IN_A_STILL: [&str; 6] = [":hover", ":focus", ":active", ":visited", ":target", "::"];

#[derive(Clone)]
pub struct Declaration {
    /// The property's name, in lower case unless it is a variable.
    pub property: Rc<str>,
    pub value: Rc<str>,
    is_important: bool,
}

fn declarations(parts: &[Component]) -> Vec<Declaration> {
    let declaration = |parts: &[Component]| {
        let (name, rest) = trimmed(parts).split_first()?;
        let (_, value) = trimmed(rest).split_first().filter(|(colon, _)| colon.token == Token::Colon)?;
        let mark = value.iter().position(|part| part.token == Token::Delim('!'));
        Some(Declaration {
            property: if name.text.starts_with("--") { name.text.into() } else { name.name()?.into() },
            value: spelt(trimmed(&value[..mark.unwrap_or(value.len())])).into(),
            is_important: mark.is_some(),
        })
    };
    parts.split(|part| part.token == Token::Semicolon).filter_map(declaration).collect()
}

pub struct StyleSheet {
    /// The rules, in the file's order.
    rules: Vec<(Selector, Rc<[Declaration]>)>,
    /// An element is only tried against the rules that end in its name, its id or one of its classes.
    by_key: FxHashMap<Key, Vec<usize>>,
    steps: Budget,
    /// What could not be judged, as it was written, with its declarations. An at-rule has none.
    pub unapplied: Vec<(String, Rc<[Declaration]>)>,
}

impl StyleSheet {
    /// The rules of all the `<style>` elements in a drawing.
    pub fn of(root: Node) -> Self {
        let steps = Budget::new(20_000_000, "steps in matching the style rules to the elements");
        let mut sheet = Self { rules: Vec::new(), by_key: FxHashMap::default(), steps, unapplied: Vec::new() };
        for style in root.descendants().filter(|node| node.tag_name().name() == "style") {
            sheet.add(&components(&style.children().filter_map(|child| child.text()).collect::<String>()));
        }
        sheet
    }

    fn add(&mut self, parts: &[Component]) {
        let mut start = 0;
        for (end, block) in parts.iter().enumerate() {
            if !matches!(block.token, Token::CurlyBracketBlock | Token::Semicolon) {
                continue;
            }
            match trimmed(&parts[std::mem::replace(&mut start, end + 1)..end]) {
                [rule @ Component { token: Token::AtKeyword(_), .. }, condition @ ..] => {
                    let is_met = match rule.name().as_deref() {
                        Some("media") => condition.split(|part| part.token == Token::Comma).any(is_for_a_light_screen),
                        name => matches!(name, Some("layer" | "supports")),
                    };
                    let written = format!("{}{}", rule.text, spelt(condition));
                    if !is_met && mentions(&written, &UNKNOWABLE) {
                        self.unapplied.push((written, Rc::default()));
                    }
                    self.add(if is_met { &block.inner } else { &[] });
                }
                selectors => {
                    let declarations: Rc<[Declaration]> = declarations(&block.inner).into();
                    for written in selectors.split(|part| part.token == Token::Comma).map(trimmed) {
                        let Some(selector) = Selector::parse(written) else {
                            let written = spelt(written);
                            if !declarations.is_empty() && !mentions(&written, &NEVER_IN_A_STILL) {
                                self.unapplied.push((written, Rc::clone(&declarations)));
                            }
                            continue;
                        };
                        self.by_key.entry(selector.key()).or_default().push(self.rules.len());
                        self.rules.push((selector, Rc::clone(&declarations)));
                    }
                }
            }
        }
    }

    /// The declarations for a node, from the sheet and from its `style` attribute. Later ones override earlier ones.
    pub fn cascade(&mut self, node: Node) -> Result<Vec<Declaration>, Fault> {
        let mut matched: Vec<(Specificity, usize)> = Vec::new();
        for &number in Key::all_of(node).filter_map(|key| self.by_key.get(&key)).flatten() {
            let (selector, declarations) = &self.rules[number];
            if selector.matches(node, &mut self.steps) {
                matched.push((selector.specificity(), number));
                // Applying a declaration takes many times as long as a step of matching.
                self.steps.spend(declarations.iter().map(|it| 4 + it.value.len() / 8).sum())?;
            }
            self.steps.spend(1)?;
        }
        matched.sort_unstable();
        let mut all: Vec<Declaration> = matched.iter().flat_map(|it| self.rules[it.1].1.iter().cloned()).collect();
        all.extend(declarations(&components(node.attribute("style").unwrap_or_default())));
        all.sort_by_key(|declaration| declaration.is_important);
        Ok(all)
    }
}

fn mentions(text: &str, words: &[&str]) -> bool {
    let text = text.to_ascii_lowercase();
    words.iter().any(|word| text.contains(word))
}

fn is_for_a_light_screen(query: &[Component]) -> bool {
    query.iter().filter(|part| !part.is_space()).all(|part| {
        let word = part.text.replace(' ', "").to_ascii_lowercase();
        ["all", "screen", "only", "and", "(prefers-color-scheme:light)"].contains(&word.as_str())
    })
}
