//! Reading imported files again when their options change.

use std::collections::BTreeMap;

use crate::app::model::{Model, View};
use crate::app::worker::Worker;
use crate::files::FileError;
use crate::open::read_again;
use crate::scene::Import;
use crate::world::Progress;

/// Imports, by their position in the scene.
type Imports = BTreeMap<usize, Import>;

#[derive(Default)]
pub struct Rereader(Worker<Imports, Result<Imports, FileError>>);

impl Rereader {
    pub fn is_busy(&self) -> bool {
        self.0.is_busy()
    }

    /// Returns whether the scene has changed.
    pub fn update(&mut self, model: &mut Model) -> bool {
        if model.changed_imports.is_empty() {
            return false;
        }
        self.0.want(model.changed_imports.clone(), |wanted| {
            let wanted = wanted.clone();
            move |_: &Progress| Ok(wanted.iter().map(|(&index, import)| Ok((index, read_again(import)?))).collect())
        });
        let Some(read) = self.0.fresh().cloned() else { return false };
        (*self, model.changed_imports) = Default::default();
        let imports = match read {
            Ok(imports) => imports,
            Err(error) => {
                model.complain(error);
                return false;
            }
        };
        let (scene, mut has_moved) = (&mut model.document.scene, false);
        for (index, new) in imports {
            // The scene file may have been reloaded meanwhile, with other imports.
            if let Some(old) = scene.imports.get_mut(index).filter(|old| old.path == new.path) {
                has_moved |= (old.scale, old.up, old.as_mesh, old.heightmap.is_some())
                    != (new.scale, new.up, new.as_mesh, new.heightmap.is_some());
                *old = new;
            }
        }
        if has_moved {
            (model.ends, model.view) = (None, View::of(scene));
            model.document.measure_again();
        }
        true
    }
}
