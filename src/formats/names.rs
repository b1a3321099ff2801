//! The named parts of a 3D file, and leaving some of them out.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::scene::Invalid;
use crate::words;

/// Names in any letter case, in which `*` stands for any text.
pub struct Exclusions {
    patterns: Vec<String>,
    whole: FxHashSet<String>,
}

impl Exclusions {
    pub fn new(patterns: &[String]) -> Self {
        let patterns: Vec<String> = patterns.iter().map(|pattern| pattern.to_lowercase()).collect();
        Self { whole: patterns.iter().cloned().collect(), patterns }
    }

    pub fn has(&self, name: &str) -> bool {
        let name = name.to_lowercase();
        self.whole.contains(&name)
            || self.patterns.iter().any(|pattern| pattern.contains('*') && matches(pattern, &name))
    }

    /// A misspelt name would leave its part in without a word.
    pub fn check(&self, names: &[Arc<str>]) -> Result<(), Invalid> {
        let known: FxHashSet<String> = names.iter().map(|name| name.to_lowercase()).collect();
        let is_unused = |pattern: &String| !known.contains(pattern) && !known.iter().any(|name| matches(pattern, name));
        let Some(index) = self.patterns.iter().position(is_unused) else { return Ok(()) };
        let advice = words::nearest(&self.patterns[index], names.iter().map(|name| &**name))
            .map_or("it names none".to_owned(), |nearest| format!("the nearest is {}", words::quoted(nearest)));
        Err(Invalid::new(format!("the file has no part named {}; {advice}", words::quoted(&self.patterns[index])))
            .within(index))
    }
}

fn matches(pattern: &str, name: &str) -> bool {
    let Some((head, tail)) = pattern.split_once('*') else { return pattern == name };
    let (middle, end) = tail.rsplit_once('*').unwrap_or(("", tail));
    let inner = name.strip_prefix(head).and_then(|rest| rest.strip_suffix(end));
    inner.and_then(|inner| middle.split('*').try_fold(inner, |rest, piece| Some(rest.split_once(piece)?.1))).is_some()
}

/// Each name once, in the order in which they were met.
#[derive(Default)]
pub struct Names {
    pub list: Vec<Arc<str>>,
    known: FxHashSet<Arc<str>>,
}

impl Names {
    /// `None` for an empty name.
    pub fn add(&mut self, name: &str) -> Option<Arc<str>> {
        if !name.is_empty() && !self.known.contains(name) {
            self.list.push(name.into());
            self.known.extend(self.list.last().cloned());
        }
        self.known.get(name).cloned()
    }
}
