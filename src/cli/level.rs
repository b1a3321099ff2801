//! What every command does first: open the file, apply the flags, bake.

use std::path::Path;
use std::sync::mpsc;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use rayon::ThreadPoolBuilder;

use super::args::{BakeFlags, LevelFlags, SearchFlags};
use super::{Failure, remark};
use crate::bake::Stage;
use crate::diagnose::bake_for;
use crate::files::FileError;
use crate::geometry::Point;
use crate::open::{Opened, open_with};
use crate::path::{Filter, Planner, Query};
use crate::scene::{Agent, Invalid, Key, Profile, Scene};
use crate::words;
use crate::world::{Baked, Cancelled, Progress, World};

/// Work that is over sooner than this shows no bar.
const PATIENCE: Duration = Duration::from_millis(300);

impl LevelFlags {
    pub fn open(&self) -> Result<Scene, Failure> {
        self.bake.set_threads()?;
        self.read()
    }

    /// Unlike [`Self::open`], this can be called again.
    pub fn read(&self) -> Result<Scene, Failure> {
        let mut opened = open_with(&self.file, &self.import.options(), self.bake.given())?;
        let level = self.import.level_under(&opened.scene)?;
        opened.scene.imports.extend(level);
        self.adjusted(opened, &self.file)
    }

    /// Applies the flags to a file that has been opened, and says what was chosen for it.
    pub fn adjusted(&self, opened: Opened, file: &Path) -> Result<Scene, Failure> {
        let (scene, given) = (self.bake.applied_to(opened.scene, file)?, self.bake.given());
        match opened.note {
            _ if scene.is_over_its_level() => {
                let Agent { radius, height, max_climb, .. } = scene.agent;
                let agent = format!("radius {radius}, height {height} and climb {max_climb}");
                remark(
                    "note",
                    &format!("The mesh is used as it is. Its level is judged for {agent}, which flags can set."),
                );
            }
            Some(note) if scene.bake_kind().is_finished() => remark("note", &note),
            Some(note) => remark("note", &format!("{note} Flags such as --radius set another agent.")),
            None if scene.bake_kind().is_finished() && given != Profile::default() => {
                remark("note", "This is a finished mesh, used as it is, so the agent does not change it.");
            }
            None => {}
        }
        Ok(scene)
    }

    pub fn bake(&self, scene: &Scene, stages: &[Stage]) -> Result<Baked, Failure> {
        bake_quietly(scene, stages, &self.file).inspect(remark_on)
    }

    /// Bakes the scene, or, if its terrain is endless, enough of it to answer for `routes`.
    pub fn bake_for(&self, scene: &Scene, routes: &[[Point; 2]], query: &Query) -> Result<Baked, Failure> {
        bake_for(scene, routes, query, |part| bake_quietly(part, &[Stage::Merged], &self.file)).inspect(remark_on)
    }
}

pub fn bake_quietly(scene: &Scene, stages: &[Stage], file: &Path) -> Result<Baked, Failure> {
    scene.check_is_finite().map_err(|error| FileError::new(file, error))?;
    let mut world = World::with_stages(scene, stages).map_err(|error| FileError::new(file, error))?;
    with_progress("baking tiles", |progress| world.bake(progress))
}

fn remark_on(baked: &Baked) {
    if baked.scene.is_excerpt {
        let [from, to] = [baked.scene.extent().min, baked.scene.extent().max].map(Point::above);
        let [from, to] = [from, to].map(|corner| baked.scene.point_in_words(corner));
        remark("note", &format!("The terrain is endless, so only the part from {from} to {to} is baked."));
    }
    baked.warnings().iter().for_each(|warning| remark("warning", warning));
}

impl BakeFlags {
    /// Call this before a file is opened, since opening may bake. The command's own thread is one of the number.
    pub fn set_threads(&self) -> Result<(), Failure> {
        self.build_pool(ThreadPoolBuilder::new().use_current_thread())
    }

    /// The same for the window, whose own thread only draws.
    pub fn set_workers(&self) -> Result<(), Failure> {
        self.build_pool(ThreadPoolBuilder::new())
    }

    fn build_pool(&self, builder: ThreadPoolBuilder) -> Result<(), Failure> {
        let Some(threads) = self.threads else { return Ok(()) };
        let pool = builder.num_threads(threads.into()).build_global();
        pool.map_err(|error| Failure::Usage(format!("--threads {threads}: {error}")))
    }

    /// The agent's limits that the flags give.
    pub fn given(&self) -> Profile {
        let Self {
            radius, height, max_climb, max_slope, max_drop, max_mantle, max_jump, max_vault, crouch_height, ..
        } = *self;
        Profile {
            radius,
            height,
            max_climb,
            max_slope,
            speed: None,
            max_drop,
            max_mantle,
            max_jump,
            max_vault,
            crouch_height,
        }
    }

    pub fn applied_to(&self, mut scene: Scene, file: &Path) -> Result<Scene, Failure> {
        if let Some(name) = &self.agent {
            let unknown = || unknown_name("--agent", "profile", name, scene.profiles.keys(), file);
            scene = scene.for_agent(scene.profile(name).ok_or_else(unknown)?);
        }
        scene.agent = self.given().applied_to(scene.agent);
        scene.axes = self.space.unwrap_or(scene.axes);
        let settings = &mut scene.settings;
        settings.tile_size = self.tile_size.or(settings.tile_size);
        settings.cell_size = self.cell_size.or(settings.cell_size);
        settings.cell_height = self.cell_height.or(settings.cell_height);
        settings.method = self.method.unwrap_or(settings.method);
        // The file was valid, so any fault is in a flag, and each flag is named after its key.
        scene.agent.validate().and(scene.settings.validate()).map_err(|Invalid { keys, cause, .. }| {
            let flag = if let Some(Key::Name(key)) = keys.last() { key.replace('_', "-") } else { String::new() };
            Failure::Usage(format!("--{flag} {cause}"))
        })?;
        Ok(scene)
    }
}

impl SearchFlags {
    /// Refuses a name that the scene does not have, since a misspelt `--exclude` would silently leave a door open.
    pub fn query(&self, planner: Planner, scene: &Scene, file: &Path) -> Result<Query, Failure> {
        check_kinds("--cost", self.cost.iter().map(|(name, _)| name), scene, file)?;
        check_kinds("--exclude", &self.exclude, scene, file)?;
        let filter = self.cost.iter().fold(Filter::default(), |filter, (name, factor)| filter.cost(name, *factor));
        let filter = self.exclude.iter().fold(filter, |filter, name| filter.exclude(name));
        let layers = || scene.finished().into_iter().flat_map(|mesh| mesh.layers.iter());
        let known = || layers().flat_map(|(kind, layers)| layers.iter().chain([kind]));
        if let Some(name) = self.allow.iter().find(|&name| known().all(|known| known != name)) {
            return Err(unknown_name("--allow", "shut navigation layer", name, known(), file));
        }
        let filter = self.allow.iter().fold(filter, |filter, layer| filter.allow(layer));
        Ok(Query { planner, snap: self.snap, filter, ..Query::default() })
    }
}

/// Refuses the name of an area or a link that the scene lacks.
pub fn check_kinds<'a>(
    flag: &str,
    names: impl IntoIterator<Item = &'a String>,
    scene: &Scene,
    file: &Path,
) -> Result<(), Failure> {
    let known = scene.kind_names();
    let unknown = names.into_iter().find(|name| !known.contains(*name));
    unknown.map_or(Ok(()), |name| Err(unknown_name(flag, "area or link", name, known.iter(), file)))
}

fn unknown_name<'a>(
    flag: &str,
    what: &str,
    name: &str,
    known: impl Iterator<Item = &'a String>,
    file: &Path,
) -> Failure {
    let advice = words::hint(name, known.map(String::as_str));
    Failure::Usage(format!("{flag}: {} has no {what} named {}; {advice}", file.display(), words::quoted(name)))
}

/// Runs `work`, with a bar on standard error if that is a terminal and the work is long.
pub fn with_progress<T>(
    label: &'static str,
    work: impl FnOnce(&Progress) -> Result<T, Cancelled>,
) -> Result<T, Failure> {
    let progress = &Progress::default();
    let (working, is_over) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let style = ProgressStyle::with_template("{msg} {bar:30} {human_pos}/{human_len}")
                .unwrap_or_else(|_| ProgressStyle::default_bar());
            let mut bar: Option<ProgressBar> = None;
            while is_over.recv_timeout(if bar.is_some() { PATIENCE / 4 } else { PATIENCE })
                == Err(mpsc::RecvTimeoutError::Timeout)
            {
                let (done, total) = progress.counts();
                let bar = bar.get_or_insert_with(|| ProgressBar::new(0).with_style(style.clone()).with_message(label));
                bar.set_length(total as u64);
                bar.set_position(done as u64);
            }
            bar.inspect(ProgressBar::finish_and_clear);
        });
        let result = work(progress);
        drop(working);
        result.map_err(|Cancelled| Failure::Usage(format!("{label} was cancelled")))
    })
}
