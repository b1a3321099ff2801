//! The named parts of a file, and which of them an import takes.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::scene::{FaceLabel, Import, Invalid, Level, Marking, Origin, Part};
use crate::words;

/// Names in any letter case, in which `*` stands for any text.
pub struct Patterns {
    whole: FxHashSet<String>,
    wild: Vec<String>,
}

impl Patterns {
    pub fn new(patterns: &[String]) -> Self {
        let whole: FxHashSet<String> = patterns.iter().map(|pattern| pattern.to_lowercase()).collect();
        Self { wild: whole.iter().filter(|pattern| pattern.contains('*')).cloned().collect(), whole }
    }

    pub fn has(&self, name: &str) -> bool {
        let name = if self.whole.is_empty() { return false } else { name.to_lowercase() };
        self.whole.contains(&name) || self.wild.iter().any(|pattern| matches(pattern, &name))
    }
}

pub fn matches(pattern: &str, name: &str) -> bool {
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
    /// The number of the last mark that names it, or a part that it is in.
    pub mark: Option<usize>,
    pub depth: usize,
}

impl PartStatus {
    pub const INCLUDED: Self = Self {
        is_excluded: false,
        is_chosen: true,
        is_set_aside: false,
        is_hidden: false,
        is_solid: false,
        mark: None,
        depth: 0,
    };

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
    /// For each mark: the parts and the materials that it names, and what it makes of them.
    marks: Vec<([Patterns; 2], Option<Marking>)>,
    /// Each material that was met, with the number of the last mark that names it.
    materials: BTreeMap<Arc<str>, Option<usize>>,
    aside: FxHashSet<Arc<str>>,
    parts: Vec<Part>,
    numbers: FxHashMap<Arc<str>, usize>,
}

impl Selection {
    pub fn of(import: &Import) -> Self {
        let [layers, solid, exclude] =
            [&import.layers, &import.solid, &import.exclude].map(|names| Patterns::new(names));
        let marks = import.marks.iter();
        Self {
            layers,
            solid,
            exclude,
            marks: marks
                .map(|it| ([&it.parts, &it.materials].map(|it| Patterns::new(it)), it.marking(&import.marks)))
                .collect(),
            materials: BTreeMap::new(),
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
        self.layers.has(name) || self.solid.has(name) || self.exclude.has(name) || self.mark_on(name).is_some()
    }

    fn mark_on(&self, part: &str) -> Option<usize> {
        self.marks.iter().rposition(|([parts, _], _)| parts.has(part))
    }

    /// What the mark of that number makes of the ground.
    pub fn marking(&self, mark: Option<usize>) -> Option<Marking> {
        self.marks[mark?].1.clone()
    }

    /// Lists a material, and returns the label of its faces in a part.
    pub fn label(&mut self, status: PartStatus, name: Option<Arc<str>>, material: Option<&str>) -> FaceLabel {
        let material = material.filter(|material| !material.is_empty());
        if let Some(new) = material.filter(|material| !self.materials.contains_key(*material)) {
            self.materials.insert(new.into(), self.marks.iter().rposition(|([_, materials], _)| materials.has(new)));
        }
        let (material, mark) = material.and_then(|material| self.materials.get_key_value(material)).unzip();
        FaceLabel { name, material: material.cloned(), marking: self.marking(status.mark.max(mark.copied().flatten())) }
    }

    /// Lists a part inside `outer`, and returns its status and, unless that is empty, its name.
    pub fn enter(&mut self, outer: PartStatus, name: &str) -> (PartStatus, Option<Arc<str>>) {
        if name.is_empty() {
            return (outer, None);
        }
        let is_chosen = self.layers.has(name);
        let is_asked_for = self.solid.has(name) || is_chosen && self.layers.whole.contains(&name.to_lowercase());
        let mark = outer.mark.max(self.mark_on(name));
        let is_solid = outer.is_solid || is_chosen || self.solid.has(name);
        let status = PartStatus {
            is_set_aside: (outer.is_set_aside || self.aside.contains(name)) && !is_asked_for,
            is_hidden: outer.is_hidden && !is_asked_for,
            is_excluded: outer.is_excluded || self.exclude.has(name) || self.marking(mark) == Some(Marking::Ignored),
            is_chosen: outer.is_chosen || is_chosen,
            is_solid: self.marking(mark).map_or(is_solid, |marking| marking == Marking::Unwalkable),
            mark,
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

    /// A level with only its materials, and its parts in the order in which they were met.
    pub fn into_level(self) -> Level {
        Level { parts: self.parts, materials: self.materials.into_keys().collect(), ..Level::default() }
    }
}

/// A test for whether a pattern matches none of `names`.
fn strays_among(names: &[&str]) -> impl Fn(&String) -> bool + use<> {
    let known: FxHashSet<String> = names.iter().map(|name| name.to_lowercase()).collect();
    move |pattern| {
        let pattern = pattern.to_lowercase();
        !known.contains(&pattern) && !known.iter().any(|name| matches(&pattern, name))
    }
}

/// The names of its parts, and those of its materials.
fn names_in(level: &Level) -> [Vec<&str>; 2] {
    [level.parts.iter().map(|part| &*part.name).collect(), level.materials.iter().map(|name| &**name).collect()]
}

/// Refuses a name that matches nothing, since a misspelling would otherwise go unnoticed.
pub fn check_names(import: &Import, level: &Level) -> Result<(), Invalid> {
    let known = names_in(level);
    let are_stray = known.each_ref().map(|names| strays_among(names));
    let check = |key: &str, names: &[String], sort: usize| {
        let Some(index) = names.iter().position(&are_stray[sort]) else { return Ok(()) };
        let (what, advice) =
            (["layer or part", "material"][sort], words::hint(&names[index], known[sort].iter().copied()));
        let cause = format!("the file has no {what} named {}; {advice}", words::quoted(&names[index]));
        Err(Invalid::new(cause).within(index).within(key))
    };
    for (key, names) in [("layers", &import.layers), ("solid", &import.solid), ("exclude", &import.exclude)] {
        check(key, names, 0)?;
    }
    import.marks.iter().enumerate().try_for_each(|(index, mark)| {
        if mark.link.is_some() && (level.origin != Origin::Model || level.finished.is_some()) {
            return Err(Invalid::new("only a 3D level has ladders; add a [[link]] instead")
                .within("link")
                .within(index)
                .within("mark"));
        }
        let checked = check("parts", &mark.parts, 0).and(check("materials", &mark.materials, 1));
        checked.map_err(|invalid| invalid.within(index).within("mark"))
    })
}

/// Takes the names that its file lacks off an import's lists.
pub fn forget_stray_names(import: &mut Import) {
    let [is_stray, is_no_material] = names_in(&import.level).map(|names| strays_among(&names));
    let of_marks = import.marks.iter_mut().map(|mark| &mut mark.parts);
    for names in [&mut import.layers, &mut import.solid, &mut import.exclude].into_iter().chain(of_marks) {
        names.retain(|name| !is_stray(name));
    }
    import.marks.iter_mut().for_each(|mark| mark.materials.retain(|name| !is_no_material(name)));
    import.marks.retain(|mark| !mark.names_nothing());
}
