//! Opening a scene, a level or a mesh: its imports are read, and a bare level is given an agent.

mod bare;
mod guess;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::error_kind::ErrorKind;
use crate::files::paths::{beside, identity};
use crate::files::scene_file::{self, Original};
use crate::files::syntax::{Syntax, locate};
use crate::files::{FileError, text};
use crate::formats::{Format, check_names, mirrored, parse_level, read_level};

use crate::geometry::Axes;
use crate::mesh::NavMesh;
use crate::scene::{BakeError, Import, Invalid, Level, MAX_TRIANGLES, Mark, Profile, Scene};
use crate::words;

const MAX_IMPORT_DEPTH: usize = 32;
const MAX_IMPORTS: usize = 20_000;
const MAX_IMPORTED_POINTS: usize = 20_000_000;

/// A scene, and where it came from.
#[derive(Clone, Debug)]
pub struct Opened {
    pub scene: Scene,
    /// The scene file as it was read. `None` for a bare level, which is opened as a scene that imports it.
    pub original: Option<Original>,
    /// What was chosen for the user, as a sentence.
    pub note: Option<String>,
}

impl Scene {
    /// Reads a scene file (`.toml`, `.json`) with its imports, or a bare level in any format that a scene can import:
    /// a Tiled map, an SVG, a mask, a ROS map, OBJ, glTF, a Moving AI grid or a Polyanya mesh. A bare level gets an
    /// agent that suits its units.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, FileError> {
        Ok(open_with(path.as_ref(), &Import::default(), Profile::default())?.scene)
    }

    /// Marks parts, materials or greys of the level files that the scene was opened with, by reading them again. It
    /// fails if none of them has all the mark's names. A later mark overrules an earlier one.
    ///
    /// ```
    /// use navscope::{Mark, Scene};
    ///
    /// let mut scene = Scene::open("scenes/quarry.obj")?;
    /// let whole = scene.bake()?.area();
    /// scene.mark(&Mark::materials(&["lava"]).unwalkable())?;
    /// assert!(scene.bake()?.area() < whole);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn mark(&mut self, mark: &Mark) -> Result<(), FileError> {
        let mut outcome = Err(FileError::new(Path::new("the scene"), "imports no file to mark"));
        for import in &mut self.imports {
            let marked = Import { marks: [&import.marks[..], std::slice::from_ref(mark)].concat(), ..import.clone() };
            let read = import.level.files.first().map(|path| Reader::default().filled(path, &marked));
            outcome = read.map_or(outcome.clone(), |read| outcome.or(read.map(|read| *import = read)));
        }
        outcome
    }
}

impl NavMesh {
    /// Reads a finished mesh as it is, with no bake: a `.json` that [`Self::export`] wrote, with its heights, areas
    /// and links, or any tool's `.obj`, `.gltf` or `.glb`. [`Self::verify`] tells what is wrong with it.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, FileError> {
        let scene = open_with(path.as_ref(), &Import { as_mesh: true, ..Import::default() }, Profile::default())?.scene;
        as_written(&scene).map_err(|error| FileError::invalid(path.as_ref(), &error.0))
    }

    /// Reads what [`Self::to_bytes`] gave, or the contents of an exported `.json`.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, FileError> {
        let (name, import) = (Path::new("the mesh's bytes"), Import::default());
        let level = parse_level(bytes, name, Format::MeshJson, &import)?;
        let agent = level.suggestion.map_or_else(Default::default, |suggestion| suggestion.agent);
        let axes = level.axes;
        let scene =
            Scene { agent, axes, imports: vec![Import { level: Arc::new(level), ..import }], ..Scene::default() };
        as_written(&scene).map_err(|error| FileError::invalid(name, &error.0))
    }
}

/// A program gets a finished mesh in its file's own numbers.
fn as_written(scene: &Scene) -> Result<NavMesh, BakeError> {
    scene.bake().map(|mesh| if scene.axes == Axes::Unity { mirrored(&mesh) } else { mesh })
}

/// Opens a scene or a bare level. The latter is imported with `options`, and its agent is guessed to suit the `given`
/// values.
pub fn open_with(path: &Path, options: &Import, given: Profile) -> Result<Opened, FileError> {
    read(path, options, given, Reader::default())
}

/// Like [`open_with`], but naming a layer that a level lacks is only a warning, so that the user can mend the scene.
pub fn open_to_edit(path: &Path, options: &Import, given: Profile) -> Result<Opened, FileError> {
    read(path, options, given, Reader::forgiving(&[]))
}

/// Gives a bare level the agent of what it is compared with, so that they do not differ by a guess.
pub fn share_agent([before, after]: &mut [Opened; 2]) {
    let is_guessed = |opened: &Opened| opened.original.is_none() && opened.scene.finished().is_none();
    let (from, to) = if is_guessed(after) { (before, after) } else { (after, before) };
    if is_guessed(to) {
        (to.scene.agent, to.note) = (from.scene.agent, None);
    }
}

/// Whether `scene` is a small scene file that itself imports `file`. Nothing that it imports is read.
pub fn imports_file(scene: &Path, file: &Path) -> bool {
    let parsed = || {
        let syntax = Syntax::of(scene)?;
        scene_file::parse(&text::decode(&text::read_bytes(scene, 1).ok()?).content, syntax).ok()
    };
    let is_it = |import: &Import| beside(scene, &import.path).is_ok_and(|path| identity(&path) == identity(file));
    parsed().is_some_and(|parsed| parsed.imports.iter().any(is_it))
}

fn read(path: &Path, options: &Import, given: Profile, mut reader: Reader) -> Result<Opened, FileError> {
    if let Format::Scene(syntax) = Format::of(path)? {
        if !options.has_options_of(&Import::default()) {
            let cause = "is a scene, and sets how each of its files is read in its own [[import]]";
            return Err(FileError::new(path, cause));
        }
        let opened = reader.scene(path, syntax, text::read(path)?)?;
        let groundless = "a scene needs a [[floor]], an [[import]] or a [terrain], and this has none";
        return if opened.scene.has_ground() { Ok(opened) } else { Err(FileError::new(path, groundless)) };
    }
    let (scene, note) = bare::scene(path, options, given, |import| Reader::default().filled(path, import))?;
    scene.validate().map_err(|invalid| FileError::new(path, invalid.cause).of_kind(invalid.kind))?;
    Ok(Opened { scene, original: None, note: Some(note) })
}

/// Reads the level that a finished mesh was baked from, as an import for that mesh's scene.
pub fn level_under(path: &Path, options: &Import) -> Result<Import, FileError> {
    let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let import = Reader::default().filled(path, &Import { path: name, ..options.clone() })?;
    if import.level.finished.is_some() {
        return Err(FileError::new(
            path,
            "is a finished mesh too, and not a level; `navscope diff` compares two meshes",
        ));
    }
    let mut level = Scene { imports: vec![import], ..Scene::default() };
    bare::set_shell_aside(&mut level, read_again);
    Ok(level.imports.remove(0))
}

/// An import whose options have changed, with its file read anew.
pub fn read_again(import: &Import) -> Result<Import, FileError> {
    let carried = import.level.carried.map(|text| (import.path.as_str(), text));
    let path = import.level.files.first().map_or(Path::new(&import.path), PathBuf::as_path);
    Reader::forgiving(carried.as_slice()).filled(path, import)
}

impl Opened {
    /// A scene from TOML, as if that were in a file at `place`. `carried` has the names and texts of OBJ files for it
    /// to import.
    pub fn from_toml(place: impl AsRef<Path>, toml: &str, carried: &'static [(&str, &str)]) -> Result<Self, FileError> {
        Reader::forgiving(carried).scene(place.as_ref(), Syntax::Toml, text::decode(toml.as_bytes()))
    }
}

#[derive(Default)]
struct Reader<'a> {
    /// The scene files that are being read, outermost first.
    chain: Vec<PathBuf>,
    carried: &'a [(&'a str, &'static str)],
    allows_stray_names: bool,
    imports: usize,
    points: usize,
    triangles: usize,
}

impl<'a> Reader<'a> {
    fn forgiving(carried: &'a [(&'a str, &'static str)]) -> Self {
        Self { carried, allows_stray_names: true, ..Self::default() }
    }

    fn scene(&mut self, path: &Path, syntax: Syntax, text: text::Text) -> Result<Opened, FileError> {
        let mut scene = text
            .check_is_whole()
            .and_then(|()| scene_file::parse(&text.content, syntax))
            .map_err(|fault| fault.in_file(path))?;
        let blame = |invalid: Invalid| locate(&text.content, syntax, &invalid).in_file(path);
        scene.validate().map_err(blame)?;
        self.chain.push(identity(path));
        for (index, import) in scene.imports.iter_mut().enumerate() {
            import.detour.clone_from(&scene.detour);
            self.fill(import, path).map_err(|invalid| blame(invalid.within(index).within("import")))?;
        }
        // A navmesh is used as it is, unless the scene builds on it.
        if let [import] = &scene.imports[..]
            && (self.chain.len() == 1 && import.level.is_only_a_navmesh && !import.as_mesh)
        {
            let mut finished = Scene { imports: vec![Import { as_mesh: true, ..import.clone() }], ..scene.clone() };
            if self.fill(&mut finished.imports[0], path).and_then(|()| finished.validate()).is_ok() {
                scene = finished;
            }
        }
        self.chain.pop();
        if self.chain.is_empty() {
            bare::set_shell_aside(&mut scene, read_again);
        }
        scene.finished().map_or(Ok(()), |_| scene.validate()).map_err(blame)?;
        if !self.chain.is_empty() && scene.terrain.is_some() {
            return Err(FileError::new(path, "has a [terrain], which only the outermost scene may have"));
        }
        Ok(Opened { original: Some(Original { text, syntax, scene: scene.clone() }), scene, note: None })
    }

    /// Reads the level of an import in the scene file `importer`, within the limits on all imports together.
    fn fill(&mut self, import: &mut Import, importer: &Path) -> Result<(), Invalid> {
        let refuse = |cause: String| Invalid::new(cause).within("path");
        let path = beside(importer, &import.path).map_err(|fault| refuse(fault.cause))?;
        self.imports += 1;
        if self.chain.contains(&identity(&path)) {
            return Err(refuse(format!("{} ends up importing itself", path.display())));
        } else if self.chain.len() > MAX_IMPORT_DEPTH {
            return Err(
                refuse(format!("imports are nested more than {MAX_IMPORT_DEPTH} deep")).of_kind(ErrorKind::TooLarge)
            );
        } else if self.imports > MAX_IMPORTS {
            return Err(refuse(format!("there are more than {} imports in all", words::grouped(MAX_IMPORTS)))
                .of_kind(ErrorKind::TooLarge));
        }
        import.validate()?;
        let before = (self.points, self.triangles);
        let level = self.level(&path, import).map_err(|error| refuse(error.to_string()).of_kind(error.kind()))?;
        self.triangles = before.1 + level.models.iter().map(|model| model.len()).sum::<usize>();
        self.points = before.0 + level.pieces.iter().map(|piece| piece.shape.point_count()).sum::<usize>();
        let totals = [(self.points, MAX_IMPORTED_POINTS, "vertices"), (self.triangles, MAX_TRIANGLES, "triangles")];
        if let Some((_, most, what)) = totals.into_iter().find(|(count, most, _)| count > most) {
            return Err(refuse(format!("the imports have more than {} {what} in all", words::grouped(most)))
                .of_kind(ErrorKind::TooLarge));
        }
        self.place(level, import)
    }

    /// A copy of `import` with its level read from `path`. It is for an import that is in no scene file.
    fn filled(&mut self, path: &Path, import: &Import) -> Result<Import, FileError> {
        let mut import = Import { level: Arc::default(), ..import.clone() };
        import.validate().map_err(|invalid| FileError::invalid(path, &invalid))?;
        let level = self.level(path, &import)?;
        self.place(level, &mut import).map_err(|invalid| FileError::new(path, invalid.cause).of_kind(invalid.kind))?;
        Ok(import)
    }

    fn level(&mut self, path: &Path, import: &Import) -> Result<Level, FileError> {
        if let Some(&(_, text)) = self.carried.iter().find(|(name, _)| Path::new(name) == path) {
            let level = parse_level(text.as_bytes(), path, Format::Obj, import)?;
            return Ok(Level { carried: Some(text), ..level });
        }
        let format = Format::of(path)?;
        format.check_options(import).map_err(|cause| FileError::new(path, cause))?;
        let mut level = match format {
            Format::Scene(syntax) => flattened(&self.scene(path, syntax, text::read(path)?)?.scene),
            _ => read_level(path, format, import)?,
        };
        level.files.insert(0, identity(path));
        Ok(level)
    }

    fn place(&self, mut level: Level, import: &mut Import) -> Result<(), Invalid> {
        match check_names(import, &level) {
            Err(invalid) if self.allows_stray_names => {
                level.has_stray_names = true;
                let file = words::quoted(&import.path);
                level.notes.push(format!(
                    "In {file}, {}. To drop the name from the scene, open Level and press Forget the missing names.",
                    invalid.cause
                ));
            }
            checked => checked?,
        }
        import.level = Arc::new(import.place(level));
        import.validate()
    }
}

/// An imported scene as a level. It gives its shapes and links, but not its agent, settings or probes.
fn flattened(scene: &Scene) -> Level {
    if scene.is_over_its_level() {
        let imports = scene.imports.iter().filter(|import| import.level.finished.is_some()).cloned().collect();
        return flattened(&Scene { imports, ..scene.clone() });
    }
    Level {
        pieces: scene.erased_pieces().into_iter().chain(scene.pieces.iter().map(|(_, own)| Arc::clone(own))).collect(),
        links: scene.all_links().cloned().collect(),
        models: scene.all_models().cloned().collect(),
        finished: scene.finished().cloned(),
        artwork: scene.artwork().cloned().collect(),
        notes: scene.import_notes().cloned().collect(),
        z_points_up: scene.z_points_up(),
        files: scene.imported_files().cloned().collect(),
        mentioned_files: scene.imports.iter().flat_map(|import| import.level.mentioned_files.clone()).collect(),
        ..Level::default()
    }
}
