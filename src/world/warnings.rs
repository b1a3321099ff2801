//! What a user may not expect of a bake, in words.

use std::collections::BTreeMap;

use glam::Vec3Swizzles;
use rustc_hash::FxHashSet;

use super::Baked;
use crate::bake::{Fate, Filter, Part};
use crate::geometry::{Point, signed_area};
use crate::mesh::Hop;
use crate::scene::{Agent, Role};
use crate::words::{self, length};

const TINY_LEVEL: f64 = 0.2;
/// An empty result is explained from about this many tiles, spread over the level.
const TILES_SURVEYED: usize = 16;

impl Baked {
    /// Whatever the user may not expect of this bake, as sentences.
    pub fn warnings(&self) -> &[String] {
        self.defects();
        self.warnings.get_or_init(|| self.find_warnings())
    }

    fn find_warnings(&self) -> Vec<String> {
        let (mesh, settings) = (self.mesh(), &self.scene.settings);
        let whole = &self.unmasked;
        let mut warnings: Vec<String> = self.scene.import_notes().cloned().collect();
        warnings.dedup();
        warnings.extend(self.defects_in_words());
        if self.is_partial {
            self.warn_of_settings(&mut warnings);
            return warnings;
        }
        if mesh.polygon_count() == 0 {
            let has_floor =
                self.tiles.iter().flat_map(|tile| &tile.job.rings).any(|ring| ring.piece().role == Role::Floor);
            warnings.push(match self.scene.agent.radius {
                _ if whole.polygon_count() > 0 => {
                    let least = self.scene.least_island_area();
                    match whole.islands.areas.iter().copied().reduce(f64::max).filter(|&largest| largest < least) {
                        Some(largest) => format!(
                            "Nothing is left: the largest island has area {}, and min_island_area is {}.",
                            length(largest),
                            length(least)
                        ),
                        None => "Nothing is left: keep or min_island_area dropped every island.".to_owned(),
                    }
                }
                _ if self.kind.is_finished() => "The mesh has no face with any area seen from above.".to_owned(),
                _ if settings.bounds.is_some() && self.scene.extent().is_empty() => {
                    "Nothing is walkable: no ground lies within the bake's bounds.".to_owned()
                }
                _ if self.kind.is_heightfield() => self.why_empty(),
                _ if !has_floor => "Nothing is walkable: there is no floor to bake.".to_owned(),
                0.0 => "Nothing is walkable: obstacles cover all of the floor.".to_owned(),
                radius => format!("Nothing is walkable at radius {}.", words::length(radius)),
            });
        }
        self.warn_of_settings(&mut warnings);
        if !self.kind.is_heightfield() && mesh.polygon_count() > 0 && whole.bounds().size().max_element() < TINY_LEVEL {
            warnings.push(
                "This level is tiny, and a bake is only true to 0.002 units. Import it with a larger scale.".to_owned(),
            );
        }
        let strays = settings.keep.iter().filter(|&&point| whole.snap(point, whole.body.snap).is_none());
        warnings.extend(strays.map(|point| {
            format!("The keep point {} is off the mesh, and keeps nothing.", self.scene.point_in_words(*point))
        }));
        self.warn_of_links(&mut warnings);
        if let lost @ 1.. = self.counts().lost {
            warnings.push(format!("Ground is missing: {} could not be triangulated.", words::counted(lost, "outline")));
        }
        warnings
    }

    fn warn_of_links(&self, warnings: &mut Vec<String>) {
        let (mesh, whole) = (self.mesh(), &self.unmasked);
        let links: Vec<_> = self.scene.all_links().collect();
        let mut warn = |link: usize, end: Point, fate: &str| {
            let name = links[link].name.as_deref().map_or_else(|| (link + 1).to_string(), words::quoted);
            warnings.push(format!("Link {name} is not used: its end at {} is {fate}.", self.scene.point_in_words(end)));
        };
        whole
            .links
            .loose
            .iter()
            .filter(|loose| loose.0 < links.len())
            .for_each(|&(link, end)| warn(link, end, "off the mesh"));
        let used: FxHashSet<usize> = mesh.links.hops.iter().map(|hop| hop.link).collect();
        let leaves_the_mesh = |hop: &&Hop| mesh.locate(hop.from.position().into(), 1e-6).is_some();
        for hop in
            whole.links.hops.iter().filter(|hop| !hop.is_generated && !used.contains(&hop.link)).filter(leaves_the_mesh)
        {
            let end = if hop.is_return { links[hop.link].from } else { links[hop.link].to };
            warn(hop.link, end, "on an island that is dropped");
        }
        for ladder in self.ladders.iter().filter(|ladder| ladder.landings.len() < 2) {
            let (name, foot) = (words::quoted(&ladder.kind.name), self.place_in_words(ladder.foot));
            let end = if ladder.landings.is_empty() { "foot" } else { "top" };
            warnings.push(format!("The ladder {name} at {foot} has no link: no mesh is in reach of its {end}."));
        }
    }

    fn defects_in_words(&self) -> Option<String> {
        let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
        self.defects().iter().for_each(|defect| *counts.entry(defect.fault.title()).or_default() += 1);
        let listed: Vec<String> = counts.into_iter().map(|(title, count)| words::counted(count, title)).collect();
        let islands = words::counted(self.unmasked.island_count(), "island");
        (!listed.is_empty()).then(|| format!("The mesh has {}, and is in {islands}.", listed.join(", ")))
    }

    /// Which rule removed the ground of a heightfield.
    fn why_empty(&self) -> String {
        let mut areas: BTreeMap<Fate, f64> = BTreeMap::new();
        for tile in self.tiles.iter().step_by(self.tiles.len() / TILES_SURVEYED + 1) {
            for Part { corners, fate, .. } in self.heightfield.iter().flat_map(|level| level.parts(tile.job.input())) {
                let fate = if let Fate::Layer { .. } = fate { Fate::Filtered(Filter::Walkable) } else { fate };
                *areas.entry(fate).or_default() += signed_area(&corners.iter().map(|at| at.xz()).collect::<Vec<_>>());
            }
        }
        let Agent { radius, height, max_climb, max_slope, .. } = self.scene.agent;
        let total: f64 = areas.values().sum();
        let mut areas: Vec<(Fate, f64)> = areas.into_iter().filter(|entry| entry.1 >= total / 20.0).collect();
        areas.sort_by(|a, b| b.1.total_cmp(&a.1));
        let told = areas.into_iter().map(|(fate, area)| {
            let rule = match fate {
                Fate::Filtered(Filter::Steep) => format!("is steeper than max_slope {max_slope}"),
                Fate::Filtered(Filter::Low) => format!("has less headroom than height {height}"),
                Fate::Filtered(Filter::Blocked) => format!("is under things higher than max_climb {max_climb}"),
                Fate::Filtered(Filter::Enclosed) => "is inside a closed solid".to_owned(),
                Fate::Filtered(Filter::Unwalkable) => "is marked unwalkable".to_owned(),
                _ => format!("is within radius {radius} of a wall, a ledge or a step over max_climb {max_climb}"),
            };
            format!("{:.0}% {rule}", 100.0 * area / total)
        });
        match told.collect::<Vec<_>>().join(", and ") {
            rules if rules.is_empty() => {
                "Nothing is walkable: no face points up. A face's front is where its corners run counter-clockwise."
                    .to_owned()
            }
            rules => format!("Nothing is walkable. Of the ground that faces up, {rules}."),
        }
    }

    /// Settings of a heightfield that contradict each other or the level.
    fn warn_of_settings(&self, warnings: &mut Vec<String>) {
        let Some(heightfield) = &self.heightfield else { return };
        let (scene, Agent { radius, height, max_climb, .. }) = (&self.scene, self.scene.agent);
        if max_climb >= height {
            warnings.push(format!("The agent climbs {max_climb} but is only {height} high, so it steps over tables and walls of its own height."));
        }
        if let Some(wanted) = scene.settings.cell_height.filter(|&wanted| wanted > heightfield.tolerance) {
            warnings.push(format!(
                "cell_height {wanted} is too coarse for an agent that climbs {max_climb} and is {height} high, so {} is used.",
                length(heightfield.tolerance)
            ));
        }

        let facing = |side: usize| scene.models().map(|model| model.measures.facing[side]).sum::<f64>();
        let [up, down, front, back] = [0, 1, 2, 3].map(facing);
        let Some(volume) = scene.models().map(|model| model.volume).reduce(|a, b| a.union(b)) else { return };
        let size = volume.size();
        // Things stand on a level's ground, unless it is a bare plate. Nothing stands on the front of a row of pillars.
        let front_z = scene.models().map(|model| model.measures.front_moment).sum::<f64>() / front;
        let is_a_level = front_z < volume.max.z - size.z / 4.0 || size.x.min(size.y) > 8.0 * size.z;
        let is_upright_slab = size.x.min(size.y) > 2.0 * size.z && front > 1.5 * up && is_a_level;
        if is_upright_slab || front - back > 2.0 * up.max(down) {
            warnings.push(
                "The level looks to be lying on its side: its ground faces +z. Import it with up = \"z\".".to_owned(),
            );
        } else if scene.models().any(|model| model.is_inside_out(height)) {
            warnings.push(
                "The level's solids face inward, so its normals look flipped, and the mesh lies on their undersides."
                    .to_owned(),
            );
        } else if down > 4.0 * up && self.mesh().polygon_count() == 0 {
            warnings.push("Most of the level's flat faces point down, so its normals look flipped.".to_owned());
        }
        let across = size.x.max(size.z);
        if across < 1.5 * height.max(4.0 * radius) {
            warnings.push(format!(
                "The level is only {} across, for an agent {height} high with radius {radius}. Import it with a larger scale.",
                length(across)
            ));
        } else if across > 1_000.0 * height
            && scene.models().map(|model| model.len()).sum::<usize>() < 20_000
            && size.y > 50.0 * height
        {
            warnings.push(format!(
                "The level is {} across, for an agent {height} high. If it is in centimetres, import it with scale = 0.01.",
                length(across)
            ));
        }
    }
}
