//! Which format a file is in, and which options of an import apply to it.

use std::path::Path;

use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::error_kind::ErrorKind;
use crate::files::syntax::Syntax;
use crate::files::{FileError, extension_of, mesh_json, text};
use crate::scene::{Import, UpAxis};

pub const EXTENSIONS: [&str; 26] = [
    "toml", "json", "tmx", "tmj", "svg", "png", "pgm", "bmp", "jpg", "jpeg", "yaml", "yml", "obj", "gltf", "glb",
    "fbx", "ply", "map", "mesh", "bin", "navmesh", "mmtile", "mmap", "tscn", "tres", "res",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Scene(Syntax),
    MeshJson,
    Tiled,
    Svg,
    Image,
    Ros,
    Obj,
    Gltf,
    Fbx,
    Ply,
    MovingAi,
    Polyanya,
    Detour,
    /// A folder of them, or a `.mmap` beside them.
    DetourTiles,
    Godot,
}

/// The keys that tell the three kinds of `.json` apart.
#[derive(Deserialize)]
struct JsonMarkers {
    format: Option<String>,
    tilewidth: Option<IgnoredAny>,
}

impl Format {
    pub fn of(path: &Path) -> Result<Self, FileError> {
        Ok(match extension_of(path).as_str() {
            _ if path.is_dir() && !super::detour::tile_files(path).is_empty() => Self::DetourTiles,
            "toml" => Self::Scene(Syntax::Toml),
            "json" => Self::of_json(&text::decode(&text::read_bytes(path, text::MAX_MODEL_MEGABYTES)?).content),
            "tmx" | "tmj" => Self::Tiled,
            "svg" => Self::Svg,
            "png" | "pgm" | "bmp" | "jpg" | "jpeg" => Self::Image,
            "yaml" | "yml" => Self::Ros,
            "obj" => Self::Obj,
            "gltf" | "glb" => Self::Gltf,
            "fbx" => Self::Fbx,
            "ply" => Self::Ply,
            "map" => Self::MovingAi,
            "mesh" => Self::Polyanya,
            "bin" | "navmesh" | "mmtile" => Self::Detour,
            "mmap" => Self::DetourTiles,
            "tscn" | "tres" | "res" => Self::Godot,
            _ => {
                path.metadata().map_err(|error| FileError::io(path, "read", &error))?;
                let known = "scenes (.toml, .json), Tiled maps (.tmx, .tmj, .json), floor plans (.svg), masks (.png, .pgm, \
                    .bmp, .jpg), ROS maps (.yaml), 3D levels (.obj, .gltf, .glb, .fbx, .ply), Moving AI grids (.map), \
                    meshes (.json, .mesh), Detour's (.bin, .navmesh, .mmtile, .mmap, a folder of tiles) and Godot's (.tscn, .tres, .res)";
                return Err(FileError::new(path, format!("unknown format; navscope opens {known}"))
                    .of_kind(ErrorKind::Unsupported));
            }
        })
    }

    /// The format of a `.json` file. A broken one goes to the reader whose keys it seems to have, for the better
    /// message.
    pub fn of_json(text: &str) -> Self {
        let (is_mesh, is_tiled) = match serde_json::from_str::<JsonMarkers>(text) {
            Ok(marks) => (marks.format.as_deref() == Some(mesh_json::FORMAT), marks.tilewidth.is_some()),
            Err(_) => (text.contains(mesh_json::FORMAT), text.contains("\"layers\"") && !text.contains("\"import\"")),
        };
        match (is_mesh, is_tiled) {
            (true, _) => Self::MeshJson,
            (_, true) => Self::Tiled,
            _ => Self::Scene(Syntax::Json),
        }
    }

    /// Whether it holds nothing but a finished mesh.
    pub fn is_finished(self) -> bool {
        matches!(self, Self::MeshJson | Self::Detour | Self::DetourTiles | Self::Godot)
    }

    /// Whether it holds the faces of a 3D level.
    pub fn is_a_model(self) -> bool {
        matches!(self, Self::Obj | Self::Gltf | Self::Fbx | Self::Ply)
    }

    /// Refuses an option that does not apply to this format, since ignoring it would mislead.
    pub fn check_options(self, import: &Import) -> Result<(), &'static str> {
        use Format::*;
        let misfits = [
            (import.heightmap.is_some() && self != Image, "cannot be a heightmap, which is a .png image"),
            (import.heightmap.is_some() && import.up == UpAxis::Z, "is a heightmap, which always has Y up"),
            (
                import.as_mesh && !(self.is_finished() || self.is_a_model()),
                "cannot be used as a finished mesh, which is an .obj, a glTF, an FBX, a PLY, Detour's or Godot's file, or navscope's own .json",
            ),
            (
                import.weld > 0.0 && !(self.is_finished() || self.is_a_model()),
                "cannot be welded, as a finished mesh can",
            ),
            (
                import.simplify > 0.0 && (import.heightmap.is_some() || !matches!(self, Image | Ros | MovingAi)),
                "has no pixels to simplify, as a mask, a ROS map or a Moving AI grid has",
            ),
            (
                !(import.solid.is_empty() || self.is_a_model() || matches!(self, Tiled | Svg)),
                "has no layers to make solid, as a Tiled map, an SVG or a 3D level has",
            ),
            (
                import.marks.iter().any(|mark| mark.greys.is_some())
                    && (import.heightmap.is_some() || !matches!(self, Image | Ros)),
                "has no greys to mark, as a mask or a ROS map has",
            ),
        ];
        misfits.into_iter().find(|misfit| misfit.0).map_or(Ok(()), |misfit| Err(misfit.1))
    }
}
