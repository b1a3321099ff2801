//! A mesh in Unity's axes.

use std::sync::Arc;

use crate::files::mesh_json;
use crate::mesh::{Kind, NavMesh};
use crate::scene::{Import, Scene};

/// The same mesh with x negated. It is one tile, and has the same polygons in the same order.
pub fn mirrored(mesh: &NavMesh) -> NavMesh {
    const IS_SOUND: &str = "a mesh's own JSON reads back";
    let level = mesh_json::read(&String::from_utf8_lossy(&mesh.to_bytes())).expect(IS_SOUND).mirrored();
    let agent = level.suggestion.map_or_else(Default::default, |suggestion| suggestion.agent);
    let imports = vec![Import { level: Arc::new(level), ..Import::default() }];
    let mut mirrored = Scene { agent, imports, ..Scene::default() }.bake().expect(IS_SOUND);
    let original = |kind: &Kind| mesh.kinds.iter().find(|it| (&it.name, it.cost) == (&kind.name, kind.cost)).cloned();
    mirrored.kinds = mirrored.kinds.iter().map(|kind| original(kind).unwrap_or_else(|| kind.clone())).collect();
    mirrored.body = mesh.body;
    mirrored
}
