//! Wavefront OBJ. Only vertices, faces and the names of parts and materials are read. It is read here, and not by a crate, so that a fault can
//! name its line.

use std::path::Path;
use std::sync::Arc;

use glam::DVec3;

use super::materials::materials_and_textures;
use crate::files::error::Fault;
use crate::formats::faces::{MOST_FACE_CORNERS, check_size, is_in_range, triangulate};
use crate::formats::names::{PartStatus, Selection};
use crate::scene::{FaceLabel, FinishedMesh, Lacks, Level, TriangleSoup};
use crate::words;

/// The length of a metre in each of Maya's units.
const METRES: [(&str, f64); 6] = [
    ("millimeters", 1000.0),
    ("centimeters", 100.0),
    ("meters", 1.0),
    ("inches", 39.37),
    ("feet", 3.281),
    ("yards", 1.094),
];

struct Face {
    line: usize,
    corners: std::ops::Range<usize>,
    /// Its position in [`Reader::labels`].
    label: usize,
}

struct Reader {
    vertices: Vec<DVec3>,
    /// A face may name a vertex that comes later, so faces are made at the end.
    faces: Vec<Face>,
    corners: Vec<u32>,
    selection: Selection,
    /// What follows each `mtllib`.
    libraries: Vec<String>,
    /// The last is that of the faces that come next.
    labels: Vec<FaceLabel>,
    /// The object and the group that faces are now in.
    scopes: [(PartStatus, Option<Arc<str>>); 2],
}

pub fn read(text: &str, file: &Path, selection: Selection) -> Result<(TriangleSoup, Level), Fault> {
    let Reader { vertices, faces, corners, selection, libraries, labels, .. } = parse(text, selection)?;
    let (mut soup, mut label) = (TriangleSoup::default(), None);
    for face in faces {
        if label.replace(face.label) != Some(face.label) {
            soup.begin(labels[face.label].clone());
        }
        triangulate(&corners[face.corners], &vertices, &mut soup.triangles)
            .map_err(|cause| Fault::at(face.line, cause))?;
    }
    soup.vertices = vertices;
    Ok((soup, level(text, file, selection, &libraries)))
}

/// Reads the file as a finished mesh, whose faces are not triangulated.
pub fn read_faces(text: &str, file: &Path, selection: Selection) -> Result<(FinishedMesh, Level), Fault> {
    let Reader { vertices, faces, corners, selection, libraries, labels, .. } = parse(text, selection)?;
    if let Some(face) = faces.iter().find(|face| face.corners.len() > MOST_FACE_CORNERS) {
        let cause = format!("a face of a navmesh may have at most {} vertices", words::grouped(MOST_FACE_CORNERS));
        return Err(Fault::at(face.line, cause));
    }
    let marked = |face: Face| (corners[face.corners].to_vec(), labels[face.label].marking.as_ref());
    let lacks = Lacks { areas: true, links: true, ..Lacks::default() };
    let mesh = FinishedMesh { lacks, ..FinishedMesh::of_faces(&vertices, faces.into_iter().map(marked)) };
    Ok((mesh, level(text, file, selection, &libraries)))
}

/// Everything that the file gives besides its faces.
fn level(text: &str, file: &Path, selection: Selection, libraries: &[String]) -> Level {
    let first_line = text.lines().next().unwrap_or_default();
    // Maya states its unit in a comment on the first line.
    let unit = first_line.strip_prefix("# This file uses ").and_then(|rest| rest.split_whitespace().next());
    Level {
        metre: METRES.iter().find(|known| Some(known.0) == unit).map(|known| known.1),
        mentioned_files: materials_and_textures(file, libraries),
        is_own_export: first_line.contains("from navscope"),
        ..selection.into_level()
    }
}

fn parse(text: &str, selection: Selection) -> Result<Reader, Fault> {
    let scopes = [(); 2].map(|()| (selection.outermost(), None));
    let (vertices, faces, corners, libraries) = Default::default();
    let mut reader =
        Reader { vertices, faces, corners, selection, libraries, labels: vec![FaceLabel::default()], scopes };
    let mut continued = String::new();
    // The empty line ends a statement that the file's last backslash left open.
    for (line, content) in (1..).zip(text.lines().chain([""])) {
        let content = content.trim();
        // A name or a comment may end in a backslash, as a folder's does, and must not swallow a vertex.
        let is_numbers =
            || (!continued.is_empty() || content.starts_with(['v', 'V', 'f', 'F'])) && !content.contains('#');
        match content.strip_suffix('\\').filter(|_| is_numbers()) {
            Some(head) => continued.extend([head, " "]),
            None if continued.is_empty() => reader.statement(content, line)?,
            None => reader.statement(&(std::mem::take(&mut continued) + content), line)?,
        }
    }
    for Face { line, corners, .. } in &reader.faces {
        let count = reader.vertices.len();
        if let Some(&stray) = reader.corners[corners.clone()].iter().find(|&&corner| corner as usize >= count) {
            return Err(Fault::at(*line, no_such_vertex(i64::from(stray) + 1, count)));
        }
    }
    Ok(reader)
}

impl Reader {
    fn statement(&mut self, content: &str, line: usize) -> Result<(), Fault> {
        let (keyword, rest) = content.split_once(char::is_whitespace).unwrap_or((content, ""));
        let values = rest.split('#').next().unwrap_or_default().split_whitespace();
        let on_this_line = |cause: String| Fault::at(line, cause);
        match keyword {
            "v" | "V" => self.vertex(values).map_err(on_this_line)?,
            "f" | "F" | "fo" => self.face(values, line).map_err(on_this_line)?,
            "o" | "O" => {
                let object = self.selection.enter(self.selection.outermost(), rest.trim());
                self.scopes = [object.clone(), (object.0, None)];
                self.relabel(None);
            }
            "g" | "G" => {
                // A group may have several names, and many exporters write one name with spaces in it.
                let mut status = self.scopes[0].0;
                for part in rest.split_whitespace() {
                    if part != rest.trim() && self.selection.mentions(part) {
                        status = self.selection.enter(status, part).0;
                    }
                }
                self.scopes[1] = self.selection.enter(status, rest.trim());
                self.relabel(None);
            }
            "usemtl" => self.relabel(Some(rest.trim())),
            "mtllib" => self.libraries.push(rest.trim().to_owned()),
            _ => {}
        }
        Ok(())
    }

    /// A material lasts from one part into the next, until another is named.
    fn relabel(&mut self, material: Option<&str>) {
        let (last, [(_, object), (status, group)]) =
            (self.labels.last().and_then(|it| it.material.as_deref()), &self.scopes);
        let label = self.selection.label(*status, group.as_ref().or(object.as_ref()).cloned(), material.or(last));
        self.labels.push(label);
    }

    fn vertex<'a>(&mut self, mut values: impl Iterator<Item = &'a str>) -> Result<(), String> {
        let mut next = || {
            let word = values.next().ok_or("a vertex needs three numbers")?;
            // Some exporters write numbers as their country does.
            let number: f64 = word
                .parse()
                .or_else(|_| word.replace(',', ".").parse())
                .map_err(|_| format!("{} is not a number", words::quoted(word)))?;
            is_in_range(number)
                .then_some(number)
                .ok_or_else(|| format!("the coordinate {} is huge or not finite", words::quoted(word)))
        };
        self.vertices.push(DVec3::new(next()?, next()?, next()?));
        Ok(())
    }

    fn face<'a>(&mut self, values: impl Iterator<Item = &'a str>, line: usize) -> Result<(), String> {
        let first = self.corners.len();
        for word in values {
            let number: i64 = word
                .split('/')
                .next()
                .and_then(|number| number.parse().ok())
                .ok_or_else(|| format!("{} is not the number of a vertex", words::quoted(word)))?;
            let index = if number < 0 { number + self.vertices.len() as i64 } else { number - 1 };
            self.corners.push(index.try_into().map_err(|_| no_such_vertex(number, self.vertices.len()))?);
        }
        if self.corners.len() - first < 3 {
            return Err(format!("a face needs three vertices, but this has {}", self.corners.len() - first));
        }
        check_size(0, self.corners.len() - 2 * self.faces.len())?;
        match self.scopes[1].0.is_included() {
            true => self.faces.push(Face { line, corners: first..self.corners.len(), label: self.labels.len() - 1 }),
            false => self.corners.truncate(first),
        }
        Ok(())
    }
}

fn no_such_vertex(number: i64, count: usize) -> String {
    format!("there is no vertex {number}; they are numbered from 1, and there are {}", words::grouped(count))
}
