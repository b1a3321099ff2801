//! Triangles as a reader gathers them, with what their file says of each.

use std::sync::Arc;

use glam::DVec3;

use super::Marking;
use crate::geometry::space::Triangle;

/// Consecutive triangles that share a label, from `first` up to the next run.
#[derive(Clone, Debug)]
pub(super) struct Run {
    pub first: usize,
    pub label: FaceLabel,
}

/// What a level says of a face, besides where it is.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FaceLabel {
    /// The name of its part.
    pub name: Option<Arc<str>>,
    pub material: Option<Arc<str>>,
    pub marking: Option<Marking>,
}

/// A model as it is being read.
#[derive(Clone, Debug, Default)]
pub struct TriangleSoup {
    pub vertices: Vec<DVec3>,
    pub triangles: Vec<[u32; 3]>,
    pub(super) runs: Vec<Run>,
}

impl TriangleSoup {
    /// Labels the triangles that are added from now on.
    pub fn begin(&mut self, label: FaceLabel) {
        self.runs.pop_if(|last| last.first == self.triangles.len());
        if self.runs.last().is_none_or(|last| last.label != label) {
            self.runs.push(Run { first: self.triangles.len(), label });
        }
    }

    /// Adds a triangle with vertices of its own.
    pub fn add(&mut self, triangle: Triangle) {
        let first = self.vertices.len() as u32;
        self.vertices.extend(triangle);
        self.triangles.push([first, first + 1, first + 2]);
    }

    pub fn marking_of(&self, triangle: usize) -> Option<&Marking> {
        label_of(&self.runs, triangle)?.marking.as_ref()
    }

    /// Takes out the triangles whose marking is chosen, and returns them with vertices of their own.
    pub fn take_out(&mut self, is_chosen: fn(&Marking) -> bool) -> Self {
        let is_taken = |run: &Run| run.label.marking.as_ref().is_some_and(is_chosen);
        let mut taken = Self::default();
        if !self.runs.iter().any(is_taken) {
            return taken;
        }
        let runs = std::mem::take(&mut self.runs);
        let all = std::mem::take(&mut self.triangles);
        self.triangles.extend(&all[..runs[0].first]);
        let ends = runs[1..].iter().map(|run| run.first).chain([all.len()]);
        for (run, end) in runs.iter().zip(ends) {
            if is_taken(run) {
                taken.begin(run.label.clone());
                all[run.first..end].iter().for_each(|corners| taken.add(corners.map(|it| self.vertices[it as usize])));
            } else {
                self.begin(run.label.clone());
                self.triangles.extend(&all[run.first..end]);
            }
        }
        taken
    }
}

pub(super) fn label_of(runs: &[Run], triangle: usize) -> Option<&FaceLabel> {
    runs[..runs.partition_point(|run| run.first <= triangle)].last().map(|run| &run.label)
}
