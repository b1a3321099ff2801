//! Opening any file that navscope reads, with its imports.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::error::Fault;
use super::scene_file::{self, Original, Syntax};
use super::{FileError, bare, extension_of, gltf, heightmap, moving_ai, names::Exclusions, obj, polyanya, text};
use crate::scene::{Import, Invalid, Level, MAX_TRIANGLES, Model, Scene, Soup};
use crate::words;

pub const EXTENSIONS: [&str; 7] = ["toml", "json", "obj", "gltf", "glb", "map", "mesh"];

const MAX_IMPORT_DEPTH: usize = 32;
const MAX_IMPORTS: usize = 20_000;
const MAX_IMPORTED_POINTS: usize = 20_000_000;

/// A scene, and where it came from.
#[derive(Clone, Debug)]
pub struct Opened {
    pub scene: Scene,
    /// `None` for a bare level, which is opened as a scene that imports it.
    pub original: Option<Original>,
    /// What was chosen for the user, as a sentence.
    pub note: Option<String>,
}

impl Scene {
    /// Reads a scene file (`.toml`, `.json`) with its imports, or a bare level: `.obj`, `.gltf`, `.glb`, a Moving AI
    /// `.map` or a Polyanya `.mesh`. A bare level gets an agent that suits its units.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, FileError> {
        Ok(open(path.as_ref())?.scene)
    }
}

pub fn open(path: &Path) -> Result<Opened, FileError> {
    let mut reader = Reader::default();
    if let Some(syntax) = Syntax::of(path) {
        return reader.scene(path, syntax, text::read(path)?);
    }
    let (scene, note) = bare::scene(path, |import| reader.level(path, import))?;
    scene.validate().map_err(|invalid| FileError::new(path, invalid.cause))?;
    Ok(Opened { scene, original: None, note: Some(note) })
}

impl Opened {
    /// A scene from TOML that is not in a file. `carried` has the names and texts of OBJ files for it to import.
    pub fn from_toml(name: &str, content: &str, carried: &'static [(&str, &str)]) -> Result<Self, FileError> {
        Reader { carried, ..Reader::default() }.scene(Path::new(name), Syntax::Toml, text::decode(content.as_bytes()))
    }
}

#[derive(Default)]
struct Reader {
    /// The scene files that are being read, outermost first.
    chain: Vec<PathBuf>,
    carried: &'static [(&'static str, &'static str)],
    imports: usize,
    points: usize,
    triangles: usize,
}

impl Reader {
    fn scene(&mut self, path: &Path, syntax: Syntax, text: text::Text) -> Result<Opened, FileError> {
        let mut scene = scene_file::parse(&text.content, syntax).map_err(|fault| fault.in_file(path))?;
        let blame = |invalid: Invalid| scene_file::locate(&text.content, syntax, &invalid).in_file(path);
        scene.validate().map_err(blame)?;
        self.chain.push(identity(path));
        for (index, import) in scene.imports.iter_mut().enumerate() {
            self.fill(import, path).map_err(|invalid| blame(invalid.within(index).within("import")))?;
        }
        self.chain.pop();
        let is_part = !self.chain.is_empty();
        if !is_part && !scene.has_ground() {
            return Err(FileError::new(
                path,
                "a scene needs a [[floor]], an [[import]] or a [terrain], and this has none",
            ));
        } else if is_part && scene.terrain.is_some() {
            return Err(FileError::new(path, "has a [terrain], which only the outermost scene may have"));
        }
        Ok(Opened { original: Some(Original { text, syntax, scene: scene.clone() }), scene, note: None })
    }

    fn fill(&mut self, import: &mut Import, importer: &Path) -> Result<(), Invalid> {
        // A scene written on Windows should open anywhere.
        let path = importer.parent().unwrap_or(Path::new("")).join(import.path.replace('\\', "/"));
        let refuse = |cause: String| Invalid::new(cause).within("path");
        self.imports += 1;
        if self.chain.contains(&identity(&path)) {
            return Err(refuse(format!("{} ends up importing itself", path.display())));
        } else if self.chain.len() > MAX_IMPORT_DEPTH {
            return Err(refuse(format!("imports are nested more than {MAX_IMPORT_DEPTH} deep")));
        } else if self.imports > MAX_IMPORTS {
            return Err(refuse(format!("there are more than {} imports in all", words::grouped(MAX_IMPORTS))));
        }
        let before = (self.points, self.triangles);
        let level = self.level(&path, import).map_err(|error| refuse(error.to_string()))?;
        self.triangles = before.1 + level.models.iter().map(|model| model.len()).sum::<usize>();
        self.points = before.0 + level.pieces.iter().map(|piece| piece.shape.point_count()).sum::<usize>();
        if self.points > MAX_IMPORTED_POINTS {
            return Err(refuse(format!(
                "the imports have more than {} vertices in all",
                words::grouped(MAX_IMPORTED_POINTS)
            )));
        }
        if self.triangles > MAX_TRIANGLES {
            return Err(refuse(format!(
                "the imports have more than {} triangles in all",
                words::grouped(MAX_TRIANGLES)
            )));
        }
        Exclusions::new(&import.exclude).check(&level.names).map_err(|invalid| invalid.within("exclude"))?;
        import.level = Arc::new(level.placed(import));
        import.validate()
    }

    fn level(&mut self, path: &Path, import: &Import) -> Result<Level, FileError> {
        let read = |parse: fn(&str) -> Result<Level, Fault>| {
            parse(&text::read(path)?.content).map_err(|fault| fault.in_file(path))
        };
        let bytes = || text::read_bytes(path, text::MAX_MODEL_MEGABYTES);
        let model = |read: Result<(Soup, Level), Fault>| {
            let (soup, level) = read.map_err(|fault| fault.in_file(path))?;
            let models = Vec::from_iter((!soup.triangles.is_empty()).then(|| Arc::new(Model::new(soup))));
            match models.is_empty() && import.exclude.is_empty() {
                true => Err(FileError::new(path, "has no faces")),
                false => Ok(Level { models, ..level }),
            }
        };
        let exclusions = Exclusions::new(&import.exclude);
        if let Some(&(_, text)) = self.carried.iter().find(|(name, _)| Path::new(name) == path) {
            return model(obj::read(text, &exclusions)).map(|level| Level { carried: Some(text), ..level });
        }
        let mut level = match (Syntax::of(path), extension_of(path).as_str()) {
            (_, "png") => {
                let Some(heightmap) = import.heightmap else {
                    let how = "import it in a scene with heightmap = { height = 20 }, where 20 is the height of white";
                    return Err(FileError::new(path, format!("is an image; to use it as a landscape, {how}")));
                };
                model(heightmap::read(&bytes()?, heightmap).map(|soup| (soup, Level::default())))?
            }
            _ if import.heightmap.is_some() => {
                return Err(FileError::new(path, "cannot be a heightmap, which is a .png image"));
            }
            (_, "obj") => model(obj::read(&text::decode(&bytes()?).content, &exclusions))?,
            (_, "gltf" | "glb") => model(gltf::read(&bytes()?, path, &exclusions))?,
            (Some(syntax), _) => flattened(&self.scene(path, syntax, text::read(path)?)?.scene),
            (None, "map") => read(moving_ai::read)?,
            (None, "mesh") => read(polyanya::read)?,
            _ => {
                path.metadata().map_err(|error| FileError::io(path, "read", &error))?;
                let known = "scenes (.toml, .json), 3D levels (.obj, .gltf, .glb), Moving AI grids (.map) and Polyanya meshes (.mesh)";
                return Err(FileError::new(path, format!("unknown format; navscope opens {known}")));
            }
        };
        level.files.insert(0, identity(path));
        Ok(level)
    }
}

/// An imported scene gives its shapes and links. Its agent, settings and probes stay its own.
fn flattened(scene: &Scene) -> Level {
    Level {
        pieces: scene.all_pieces().cloned().collect(),
        links: scene.all_links().cloned().collect(),
        models: scene.models().cloned().collect(),
        names: Vec::new(),
        carried: None,
        z_points_up: scene.z_points_up(),
        files: scene.imported_files().cloned().collect(),
    }
}

pub(super) fn identity(path: &Path) -> PathBuf {
    path.canonicalize().or_else(|_| std::path::absolute(path)).unwrap_or_else(|_| path.to_owned())
}
