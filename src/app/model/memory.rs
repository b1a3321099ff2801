//! Remembering each level's route, view and settings, and restoring them when it is opened again.

use super::{Command, Model, Tone};
use crate::app::document::BLANK;
use crate::app::prefs::Remembered;
use crate::formats::Export;
use crate::geometry::Point;
use crate::open::imports_file;
use crate::scene::{Agent, BakeSettings};

impl Model {
    pub(super) fn recall_level(&mut self) {
        let (identity, document) = (self.document.identity(), &mut self.document);
        document.source.iter().for_each(|source| self.prefs.add_recent(source));
        // All new scenes share one title, so nothing is restored for them.
        let known = self.prefs.levels.iter().find(|level| level.identity == identity && identity != BLANK.title);
        let Some(level) = known else { return };
        self.axes = level.axes.unwrap_or(self.axes);
        self.last_export = level.export.clone().and_then(|(path, key)| Some((path, Export::with_key(&key)?)));
        for (path, key, choices) in level.followers.clone() {
            self.followers.extend(Export::with_key(&key).map(|format| (path, (format, choices))));
        }
        self.view.ceiling = level.ceiling.filter(|ceiling| {
            let [lowest, highest] = document.scene.heights();
            (lowest..highest).contains(ceiling)
        });
        let extent = document.scene.extent();
        self.ends = level
            .ends
            .as_ref()
            .and_then(|[from, to]| Some([Point::from_numbers(from)?, Point::from_numbers(to)?]))
            .filter(|ends| ends.iter().all(|end| extent.contains(end.plan)));
        if let Some([radius, height, max_climb, max_slope, speed]) = level.agent.filter(|_| document.path().is_none()) {
            let Remembered { leaps: [max_drop, max_mantle, max_jump], max_vault, crouch_height, .. } = *level;
            let agent = Agent {
                radius,
                height,
                max_climb,
                max_slope,
                speed,
                max_drop,
                max_mantle,
                max_jump,
                max_vault,
                crouch_height,
            };
            let settings = BakeSettings {
                tile_size: level.tile_size,
                min_island_area: level.min_island_area,
                cell_size: level.cell_size,
                cell_height: level.cell_height,
                ..document.scene.settings.clone()
            };
            if agent.validate().and(settings.validate()).is_ok() {
                (document.scene.agent, document.scene.settings) = (agent, settings);
                document.forget_history();
            }
        }
    }

    /// Offers to open the scene file that imports this level, since the user's saved work is there and not in the
    /// level.
    pub(super) fn point_to_saved_work(&mut self) {
        let Some(level) = self.document.source.as_ref().filter(|_| self.document.path().is_none()) else { return };
        let mut scenes = self.prefs.recent.iter().cloned().chain([level.with_extension("toml")]);
        if let Some(scene) = scenes.find(|scene| imports_file(scene, level)) {
            let name = scene.file_name().unwrap_or_default().to_string_lossy().into_owned();
            let text = format!("This is the level alone. What you saved for it is in {name}, which imports it.");
            self.offer(text, Tone::Caution, format!("Open {name}"), Command::Open(scene));
        }
    }

    pub fn remember_level(&mut self) {
        let (document, scene) = (&self.document, &self.document.scene);
        // JSON cannot hold a name that is not Unicode.
        self.prefs.last_file = document.source.clone().filter(|source| source.to_str().is_some());
        let export = self.last_export.clone().filter(|(path, _)| path.to_str().is_some());
        let followers = self.followers.clone().into_iter().filter(|(path, _)| path.to_str().is_some());
        let Agent { radius, height, max_climb, max_slope, speed, .. } = scene.agent;
        self.prefs.remember(Remembered {
            identity: document.identity(),
            ends: self.ends.map(|ends| ends.map(Point::numbers)),
            agent: document.path().is_none().then_some([radius, height, max_climb, max_slope, speed]),
            leaps: [scene.agent.max_drop, scene.agent.max_mantle, scene.agent.max_jump],
            max_vault: scene.agent.max_vault,
            crouch_height: scene.agent.crouch_height,
            ceiling: self.view.ceiling,
            axes: Some(self.axes),
            export: export.map(|(path, format)| (path, format.key().to_owned())),
            followers: followers.map(|(path, (format, choices))| (path, format.key().to_owned(), choices)).collect(),
            tile_size: scene.settings.tile_size,
            min_island_area: scene.settings.min_island_area,
            cell_size: scene.settings.cell_size,
            cell_height: scene.settings.cell_height,
        });
    }
}
