//! Offering to mark the parts that are named like doors and ladders, where a bake shows that this opens a way.

use std::sync::Arc;

use heck::ToSnakeCase;
use rustc_hash::FxHashMap;

use super::advice::{Advice, Remedy};
use super::search::Search;
use super::trial::{Attempt, any_way};
use crate::geometry::Point;
use crate::mesh::islands_reached;
use crate::scene::{Import, Level, Mark, Marking, Origin, Scene};
use crate::words::{counted, quoted};
use crate::world::{Cancelled, World};

/// A part with one of these words in its name is only what a door or a ladder is set in.
const SURROUNDS: [&str; 9] = ["frame", "wall", "arch", "way", "jamb", "lintel", "step", "floor", "post"];

#[derive(Clone, Copy, PartialEq)]
enum Fitting {
    Door,
    Ladder,
}

impl Fitting {
    const ALL: [Self; 2] = [Self::Door, Self::Ladder];

    fn name(self) -> &'static str {
        ["door", "ladder"][self as usize]
    }

    fn is_named_in(self, part: &str) -> bool {
        let snake = part.to_snake_case();
        let words = snake.split(|it: char| !it.is_alphabetic()).map(|word| word.trim_end_matches('s'));
        let mut own = words.clone();
        own.any(|word| word == self.name() || self == Self::Door && word == "gate")
            && words.into_iter().all(|word| !SURROUNDS.contains(&word))
    }

    /// `None` if the import has no such part that is not marked yet.
    fn mark_for(self, import: &Import) -> Option<Mark> {
        let level = Some(&import.level).filter(|level| level.origin == Origin::Model)?;
        let has_plain_faces = |name: &str| {
            let inner: Vec<&str> = level.part_and_inner(name).collect();
            let labels = level.models.iter().flat_map(|model| model.labels());
            labels
                .into_iter()
                .any(|label| label.marking.is_none() && label.name.as_deref().is_some_and(|it| inner.contains(&it)))
        };
        let named = level.parts.iter().map(|part| &*part.name).filter(|name| self.is_named_in(name));
        let names: Vec<&str> = named.filter(|name| has_plain_faces(name)).collect();
        let mark = Some(Mark::parts(&names)).filter(|_| !names.is_empty())?;
        Some(if self == Self::Door { mark.volume(self.name(), 1.0) } else { mark.ladder(self.name(), 1.0) })
    }
}

/// For each route, the marks that open it, if any do.
pub fn marks_that_open(search: &Search, routes: &[[Point; 2]]) -> Result<Vec<Option<Advice>>, Cancelled> {
    let Search { baked, query, progress, .. } = *search;
    let mut marks: Vec<(usize, Mark)> = Vec::new();
    for (number, import) in baked.scene.imports.iter().enumerate() {
        marks.extend(Fitting::ALL.iter().filter_map(|fitting| Some((number, fitting.mark_for(import)?))));
    }
    let is_worth_a_bake = !marks.is_empty() && baked.kind.is_heightfield() && !baked.is_partial;
    let Some(Ok(mut world)) = is_worth_a_bake.then(|| World::new(&with_marks(&baked.scene, &marks))) else {
        return Ok(vec![None; routes.len()]);
    };
    let trial = world.bake(progress)?;
    let mesh = trial.mesh();
    let advice = |&ends: &[Point; 2]| {
        let [from, to] = ends.map(|end| mesh.snap(end, query.snap.unwrap_or(mesh.body.snap)));
        // A search that fails is the slowest.
        let is_joined = islands_reached(mesh, [from?.poly], |_| true)[mesh.island_of(to?.poly)];
        let route = is_joined.then(|| Attempt::new(&trial, ends, &any_way(query))).filter(Attempt::gets_through)?.route;
        let grounds = route.corridor().map(|poly| (mesh.kind_of(poly), mesh.middle_of(poly)));
        let mut passed = grounds.chain(route.hops.iter().map(|(_, hop)| (hop.kind, hop.from.position())));
        let is_offered = |name: &str| marks.iter().any(|(_, mark)| mark.kind_name() == Some(name));
        let (_, at) = passed.find(|(kind, _)| mesh.kinds[kind.0 as usize].names().any(is_offered))?;
        Some(Advice {
            message: in_words(&marks),
            remedy: Remedy::Marks { at: at.into(), marks: marks.iter().map(|(_, mark)| mark.clone()).collect() },
        })
    };
    Ok(routes.iter().map(advice).collect())
}

/// The scene as it would be read with these marks too, without reading it again.
fn with_marks(scene: &Scene, marks: &[(usize, Mark)]) -> Scene {
    let mut scene = scene.clone();
    for own in marks.chunk_by(|a, b| a.0 == b.0) {
        let import = &mut scene.imports[own[0].0];
        let level = Arc::clone(&import.level);
        let mut markings: FxHashMap<&str, Option<Marking>> = FxHashMap::default();
        for (_, mark) in own {
            let names = mark.parts.iter().flat_map(|name| level.part_and_inner(name));
            markings.extend(names.map(|name| (name, mark.marking(&[]))));
        }
        let marked =
            level.models.iter().map(|model| model.marked(|label| markings.get(label.name.as_deref()?)?.clone()));
        import.level =
            Arc::new(Level { models: marked.map(Arc::new).collect(), links: level.links.clone(), ..Level::default() });
    }
    scene
}

fn in_words(marks: &[(usize, Mark)]) -> String {
    let mut told = Vec::new();
    for (fitting, [one, many]) in Fitting::ALL.into_iter().zip([["a volume", "volumes"], ["a ladder", "ladders"]]) {
        let own = marks.iter().filter(|(_, mark)| mark.kind_name() == Some(fitting.name()));
        match &own.flat_map(|(_, mark)| &mark.parts).collect::<Vec<_>>()[..] {
            [] => {}
            [only] => told.push(format!("{} as {one}", quoted(only))),
            [first, rest @ ..] => {
                told.push(format!("{} and {} as {many}", quoted(first), counted(rest.len(), "other")))
            }
        }
    }
    format!("Marking {} gets there.", told.join(", and "))
}
