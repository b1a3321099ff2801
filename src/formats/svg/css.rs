//! Style sheets, and which of their declarations hold for an element.

use std::rc::Rc;

use cssparser::Token;
use roxmltree::Node;
use rustc_hash::FxHashMap;

use super::selector::{Key, Selector, Specificity};
use super::tokens::{Component, components, spelt, trimmed};
use crate::files::error::Fault;
use crate::formats::budget::Budget;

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
}

impl StyleSheet {
    /// The rules of all the `<style>` elements in a drawing.
    pub fn of(root: Node) -> Self {
        let steps = Budget::new(20_000_000, "steps in matching the style rules to the elements");
        let mut sheet = Self { rules: Vec::new(), by_key: FxHashMap::default(), steps };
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
                    self.add(if is_met { &block.inner } else { &[] });
                }
                selectors => {
                    let declarations: Rc<[Declaration]> = declarations(&block.inner).into();
                    for selector in Selector::list(selectors) {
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

fn is_for_a_light_screen(query: &[Component]) -> bool {
    query.iter().filter(|part| !part.is_space()).all(|part| {
        let word = part.text.replace(' ', "").to_ascii_lowercase();
        ["all", "screen", "only", "and", "(prefers-color-scheme:light)"].contains(&word.as_str())
    })
}
