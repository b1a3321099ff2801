//! The named parts of a file, and which of them an import takes.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::scene::{Import, Invalid, Part};
use crate::words;

/// Names in any letter case, in which `*` stands for any text.
struct Patterns {
    whole: FxHashSet<String>,
    wild: Vec<String>,
}

impl Patterns {
    fn new(patterns: &[String]) -> Self {
        let whole: FxHashSet<String> = patterns.iter().map(|pattern| pattern.to_lowercase()).collect();
        Self { wild: whole.iter().filter(|pattern| pattern.contains('*')).cloned().collect(), whole }
    }

    fn has(&self, name: &str) -> bool {
        let name = if self.whole.is_empty() { return false } else { name.to_lowercase() };
        self.whole.contains(&name) || self.wild.iter().any(|pattern| matches(pattern, &name))
    }
}

fn matches(pattern: &str, name: &str) -> bool {
    let Some((head, tail)) = pattern.split_once('*') else { return pattern == name };
    let (middle, end) = tail.rsplit_once('*').unwrap_or(("", tail));
    let inner = name.strip_prefix(head).and_then(|rest| rest.strip_suffix(end));
    inner.and_then(|inner| middle.split('*').try_fold(inner, |rest, piece| Some(rest.split_once(piece)?.1))).is_some()
}

/// What an import makes of a part, and so of all that is inside it.
#[derive(Clone, Copy, Debug)]
pub struct PartStatus {
    pub is_excluded: bool,
    /// Whether the import's `layers` take it. They take everything if there are none.
    pub is_chosen: bool,
    /// Whether the file says that it is no part of the level.
    pub is_set_aside: bool,
    /// Whether the file says that it is not seen.
    pub is_hidden: bool,
    /// Whether all of it blocks, in a flat file.
    pub is_solid: bool,
    pub depth: usize,
}

impl PartStatus {
    pub const INCLUDED: Self =
        Self { is_excluded: false, is_chosen: true, is_set_aside: false, is_hidden: false, is_solid: false, depth: 0 };

    pub fn is_included(self) -> bool {
        self.is_chosen && !self.is_excluded && !self.is_set_aside && !self.is_hidden
    }

    /// The status for the children of a part whose name applies only to its own faces.
    pub fn without_choice_in(self, outer: Self) -> Self {
        Self { is_chosen: outer.is_chosen, is_set_aside: outer.is_set_aside, ..self }
    }
}

/// Judges the parts of one file as they are met, and lists them.
pub struct Selection {
    layers: Patterns,
    solid: Patterns,
    exclude: Patterns,
    aside: FxHashSet<Arc<str>>,
    parts: Vec<Part>,
    numbers: FxHashMap<Arc<str>, usize>,
}

impl Selection {
    pub fn of(import: &Import) -> Self {
        let [layers, solid, exclude] =
            [&import.layers, &import.solid, &import.exclude].map(|names| Patterns::new(names));
        Self {
            layers,
            solid,
            exclude,
            aside: import.shell.iter().cloned().collect(),
            parts: Vec::new(),
            numbers: FxHashMap::default(),
        }
    }

    /// Sets parts aside, so that they are only taken if the import asks for them by name.
    pub fn setting_aside(mut self, names: impl Iterator<Item = Arc<str>>) -> Self {
        self.aside.extend(names);
        self
    }

    /// The status of whatever is in no named part.
    pub fn outermost(&self) -> PartStatus {
        PartStatus { is_chosen: self.layers.whole.is_empty(), ..PartStatus::INCLUDED }
    }

    /// Whether the import mentions a name.
    pub fn mentions(&self, name: &str) -> bool {
        self.layers.has(name) || self.solid.has(name) || self.exclude.has(name)
    }

    /// Lists a part inside `outer`, and returns its status and, unless that is empty, its name.
    pub fn enter(&mut self, outer: PartStatus, name: &str) -> (PartStatus, Option<Arc<str>>) {
        if name.is_empty() {
            return (outer, None);
        }
        let is_chosen = self.layers.has(name);
        let is_asked_for = self.solid.has(name) || is_chosen && self.layers.whole.contains(&name.to_lowercase());
        let status = PartStatus {
            is_set_aside: (outer.is_set_aside || self.aside.contains(name)) && !is_asked_for,
            is_hidden: outer.is_hidden && !is_asked_for,
            is_excluded: outer.is_excluded || self.exclude.has(name),
            is_chosen: outer.is_chosen || is_chosen,
            is_solid: outer.is_solid || is_chosen || self.solid.has(name),
            depth: outer.depth + 1,
        };
        let number = self.numbers.get(name).copied().unwrap_or_else(|| {
            let (name, is_included, is_solid) = (Arc::from(name), status.is_included(), status.is_solid);
            self.numbers.insert(Arc::clone(&name), self.parts.len());
            let is_set_aside = (status.is_set_aside || status.is_hidden) && !status.is_excluded;
            self.parts.push(Part {
                name,
                depth: outer.depth,
                is_included,
                is_solid,
                is_shut_out: outer.is_excluded,
                is_set_aside,
            });
            self.parts.len() - 1
        });
        (status, Some(Arc::clone(&self.parts[number].name)))
    }

    /// The parts, each name once, in the order in which they were met.
    pub fn into_parts(self) -> Vec<Part> {
        self.parts
    }
}

/// Changes an import's lists so that it takes one of its parts, or leaves it out.
pub fn set_included(import: &mut Import, name: &str, is_included: bool) {
    let is_named = |pattern: &mut String| matches(&pattern.to_lowercase(), &name.to_lowercase());
    let lifted: Vec<String> = import.exclude.extract_if(.., is_named).collect();
    // The other parts that a removed pattern excluded must now be excluded by name.
    let (lifted, still) = (Patterns::new(&lifted), Patterns::new(&import.exclude));
    let others = import.level.parts.iter().map(|part| &*part.name);
    let others = others.filter(|other| !other.eq_ignore_ascii_case(name) && lifted.has(other) && !still.has(other));
    import.exclude.extend(others.map(str::to_owned));
    if !is_included {
        import.exclude.push(name.to_owned());
    } else if import.level.parts.iter().any(|part| *part.name == *name && part.is_set_aside) {
        import.solid.push(name.to_owned());
    } else if !import.layers.is_empty() && !Patterns::new(&import.layers).has(name) {
        import.layers.push(name.to_owned());
    }
}

/// A test for whether a pattern matches none of `parts`.
fn strays_among(parts: &[Part]) -> impl Fn(&String) -> bool + use<> {
    let known: FxHashSet<String> = parts.iter().map(|part| part.name.to_lowercase()).collect();
    move |pattern| {
        let pattern = pattern.to_lowercase();
        !known.contains(&pattern) && !known.iter().any(|name| matches(&pattern, name))
    }
}

/// Refuses a name that matches no part, since a misspelling would otherwise go unnoticed.
pub fn check_names(import: &Import, parts: &[Part]) -> Result<(), Invalid> {
    let is_stray = strays_among(parts);
    for (key, names) in [("layers", &import.layers), ("solid", &import.solid), ("exclude", &import.exclude)] {
        if let Some(index) = names.iter().position(&is_stray) {
            let advice = words::hint(&names[index], parts.iter().map(|part| &*part.name));
            let cause = format!("the file has no layer or part named {}; {advice}", words::quoted(&names[index]));
            return Err(Invalid::new(cause).within(index).within(key));
        }
    }
    Ok(())
}

/// Takes the names that its file lacks off an import's lists.
pub fn forget_stray_names(import: &mut Import) {
    let is_stray = strays_among(&import.level.parts);
    for names in [&mut import.layers, &mut import.solid, &mut import.exclude] {
        names.retain(|name| !is_stray(name));
    }
}
