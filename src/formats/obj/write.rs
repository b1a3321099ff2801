//! Wavefront OBJ, with a group for each kind of ground.

use std::io::{self, Write};

use crate::files::welded::Faces;
use crate::mesh::{KindId, NavMesh};

pub fn write(mesh: &NavMesh, Faces { vertices, faces }: &Faces, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "# A navigation mesh from navscope. Y is up.\no navmesh")?;
    vertices.iter().try_for_each(|vertex| writeln!(out, "v {} {} {}", vertex.x, vertex.y as f32, vertex.z))?;
    let mut faces: Vec<&(Vec<usize>, KindId)> = faces.iter().collect();
    faces.sort_by_key(|(_, kind)| *kind);
    for alike in faces.chunk_by(|a, b| a.1 == b.1) {
        let kind = alike[0].1;
        if kind != KindId::PLAIN {
            let name = mesh.kinds[kind.0 as usize].name.as_deref().filter(|name| !name.is_empty());
            writeln!(out, "g {}", name.map_or_else(|| format!("area_{}", kind.0), one_word))?;
        }
        for (corners, _) in alike {
            write!(out, "f")?;
            corners.iter().try_for_each(|corner| write!(out, " {}", corner + 1))?;
            writeln!(out)?;
        }
    }
    Ok(())
}

/// OBJ has no quotes, so whatever would end a name, begin a comment or join two lines is replaced.
fn one_word(name: &str) -> String {
    name.replace(|c: char| c.is_whitespace() || c.is_control() || "#\\".contains(c), "_")
}
