//! Reading and changing what an import makes of one part, material or grey at a time.

use std::sync::Arc;

use super::names::{Patterns, matches};
use crate::scene::{Import, Mark, Marking};

/// One thing in a file that a mark can name.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Markable {
    Part(Arc<str>),
    Material(Arc<str>),
    Greys([u8; 2]),
}

impl Markable {
    /// What the last of the marks that name it makes of it.
    pub fn marking(&self, import: &Import) -> Option<Marking> {
        let names_it = |mark: &&Mark| match self {
            Self::Part(name) => Patterns::new(&mark.parts).has(name),
            Self::Material(name) => Patterns::new(&mark.materials).has(name),
            Self::Greys([darkest, lightest]) => mark.greys.is_some_and(|it| it[0] <= *darkest && *lightest <= it[1]),
        };
        import.marks.iter().rfind(names_it)?.marking(&import.marks)
    }

    /// Changes the marks so that it has this marking, and all else keeps its own.
    pub fn set(&self, import: &mut Import, marking: Option<Marking>) {
        self.take_off(import, |_| true);
        self.add(import, marking);
    }

    /// Leaves it out, or takes it again. Its other marks stay, and hold again once it is taken.
    pub fn set_ignored(&self, import: &mut Import, is_ignored: bool) {
        self.take_off(import, |mark| mark.ignore);
        if is_ignored {
            self.add(import, Some(Marking::Ignored));
        } else if self.marking(import) == Some(Marking::Ignored) {
            // A pattern still names it.
            self.add(import, None);
        }
    }

    fn take_off(&self, import: &mut Import, is_chosen: impl Fn(&Mark) -> bool) {
        for mark in import.marks.iter_mut().filter(|mark| is_chosen(mark)) {
            match self {
                Self::Part(name) => mark.parts.retain(|other| !other.eq_ignore_ascii_case(name)),
                Self::Material(name) => mark.materials.retain(|other| !other.eq_ignore_ascii_case(name)),
                Self::Greys(greys) => drop(mark.greys.take_if(|others| others == greys)),
            }
        }
        import.marks.retain(|mark| !mark.names_nothing());
    }

    fn add(&self, import: &mut Import, marking: Option<Marking>) {
        let mark = match self {
            _ if self.marking(import) == marking => return,
            Self::Part(name) => Mark::parts(&[name]),
            Self::Material(name) => Mark::materials(&[name]),
            Self::Greys([darkest, lightest]) => Mark::greys(*darkest..=*lightest),
        };
        import.marks.push(match marking {
            Some(Marking::Area(area)) => mark.area(&area.name, area.cost),
            Some(Marking::Volume(area)) => mark.volume(&area.name, area.cost),
            Some(Marking::Ladder(ladder)) => mark.ladder(&ladder.name, ladder.cost),
            Some(Marking::Unwalkable) => mark.unwalkable(),
            Some(Marking::Ignored) => mark.ignored(),
            None => Mark { walkable: Some(true), ..mark },
        });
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
    Markable::Part(name.into()).set_ignored(import, false);
    if !is_included {
        import.exclude.push(name.to_owned());
    } else if import.level.parts.iter().any(|part| *part.name == *name && part.is_set_aside) {
        import.solid.push(name.to_owned());
    } else if !import.layers.is_empty() && !Patterns::new(&import.layers).has(name) {
        import.layers.push(name.to_owned());
    }
}

impl std::fmt::Display for Markable {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Part(name) | Self::Material(name) => out.write_str(&crate::words::printable(name)),
            Self::Greys([darkest, lightest]) if darkest == lightest => write!(out, "grey {darkest}"),
            Self::Greys([darkest, lightest]) => write!(out, "greys {darkest} to {lightest}"),
        }
    }
}
