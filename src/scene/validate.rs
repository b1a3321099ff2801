//! The limits on every number in a scene, whether it came from a file, a flag or a program.

use glam::DVec2;

use super::invalid::{
    Checked, Invalid, between, check_each, check_point, coordinate, distance, optional, place, positive, within,
};
use super::limits::{MAX_COORDINATE, MAX_COST, MAX_RADIUS, MIN_COST};
use super::{
    Agent, BakeSettings, ExploreSettings, Form, Heightmap, Import, Level, Link, Mark, Method, Piece, Probe, Recipe,
    Scene,
};
use crate::words;

impl Agent {
    pub(crate) fn validate(&self) -> Checked {
        within("radius", between(self.radius, 0.0, MAX_RADIUS))?;
        within("height", positive(self.height))?;
        within("max_climb", distance(self.max_climb))?;
        within("max_slope", between(self.max_slope, 0.0, 90.0))?;
        within("max_drop", distance(self.max_drop))?;
        within("max_mantle", distance(self.max_mantle))?;
        within("max_jump", distance(self.max_jump))?;
        within("max_vault", distance(self.max_vault))?;
        within("crouch_height", distance(self.crouch_height))?;
        within("speed", positive(self.speed))
    }
}

impl BakeSettings {
    pub(crate) fn validate(&self) -> Checked {
        optional("tile_size", self.tile_size, distance)?;
        optional("cell_size", self.cell_size, positive)?;
        optional("cell_height", self.cell_height, positive)?;
        optional("min_island_area", self.min_island_area, |area| between(area, 0.0, MAX_COORDINATE * MAX_COORDINATE))?;
        within("keep", check_each(&self.keep, check_point))?;
        within("bounds", check_each(self.bounds.iter().flatten(), |corner| place(&DVec2::from(*corner))))
    }
}

impl ExploreSettings {
    fn validate(&self) -> Checked {
        optional("bake_radius", self.bake_radius, distance)?;
        optional("max_bake_radius", self.max_bake_radius, distance)?;
        within("growth", between(self.growth, 1.0, 100.0))?;
        within("max_distance", between(self.max_distance, 0.0, MAX_COST))?;
        within("memory", between(self.memory, 0.0, 1e6))
    }
}

impl Recipe {
    pub fn validate(&self) -> Checked {
        let amounts = [("relief", self.relief), ("water", self.water), ("trees", self.trees), ("rocks", self.rocks)];
        amounts.into_iter().try_for_each(|(key, amount)| within(key, between(amount, 0.0, 10.0)))
    }
}

impl Piece {
    pub(crate) fn validate(&self) -> Checked {
        optional("height", self.height, distance)?;
        within("elevation", coordinate(self.elevation))?;
        self.storey().map_or(Ok(()), coordinate)?;
        optional("cost", self.cost, |cost| between(cost, MIN_COST, MAX_COST))?;
        match &self.shape.0 {
            Form::Polygon { outline, holes } => {
                within("polygon", check_each(outline, place))?;
                within("holes", check_each(holes, |hole| check_each(hole, place)))
            }
            Form::Box { center, size, angle } => within("box", {
                let sides = within("size", distance(size.x).and(distance(size.y)));
                within("center", place(center)).and(sides).and(within("angle", coordinate(*angle)))
            }),
            Form::Circle { center, radius } => {
                within("circle", within("center", place(center)).and(within("radius", distance(*radius))))
            }
            Form::Wall { points, thickness } => within(
                "wall",
                within("points", check_each(points, place)).and(within("thickness", distance(*thickness))),
            ),
            Form::Region { rings } => rings.iter().flatten().try_for_each(place),
        }
    }
}

impl Link {
    pub(crate) fn validate(&self) -> Checked {
        within("from", check_point(&self.from))?;
        within("to", check_point(&self.to))?;
        optional("cost", self.cost, |cost| between(cost, 0.0, MAX_COST))
    }
}

impl Probe {
    fn validate(&self, scene: &Scene) -> Checked {
        within("from", check_point(&self.from))?;
        within("to", check_point(&self.to))?;
        self.agent.iter().try_for_each(|name| within("agent", scene.known_profile(name).map(drop)))?;
        optional("max_length", self.max_length, |length| between(length, 0.0, MAX_COST))
    }
}

impl Import {
    pub fn validate(&self) -> Checked {
        within("scale", positive(self.scale))?;
        within("offset", self.offset.to_array().into_iter().try_for_each(coordinate))?;
        within("simplify", between(self.simplify, 0.0, 1_000.0))?;
        within("weld", distance(self.weld))?;
        within("mark", check_each(&self.marks, Mark::validate))?;
        if let Some(Heightmap { height, size }) = self.heightmap {
            let sides = size.map_or(Ok(()), |size| positive(size.x).and(positive(size.y)));
            within("heightmap", within("height", distance(height)).and(within("size", sides)))?;
        }
        let Level { pieces, links, models, .. } = &*self.level;
        let volumes = models.iter().filter(|model| model.len() > 0).map(|model| model.volume);
        let mut corners = volumes.flat_map(|volume| [volume.min, volume.max]).flat_map(|corner| corner.to_array());
        let placed = |invalid: Invalid| Invalid::new(format!("once it is placed, a number {}", invalid.cause));
        pieces.iter().try_for_each(|piece| piece.validate()).map_err(placed)?;
        links.iter().try_for_each(Link::validate).map_err(placed)?;
        corners.try_for_each(coordinate).map_err(placed)
    }
}

impl Scene {
    /// Validates this scene, skipping the pieces and imports that it shares with `checked`, which is known to be valid.
    pub(crate) fn validate_changes(&self, checked: &Self) -> Checked {
        within("agent", self.agent.validate())?;
        for (name, profile) in &self.profiles {
            within("agents", within(name.as_str(), profile.applied_to(self.agent).validate()))?;
        }
        within("bake", self.settings.validate())?;
        for (name, &cost) in &self.costs {
            within("costs", within(name.as_str(), between(cost, MIN_COST, MAX_COST)))?;
        }
        within("detour", super::validate_pins(&self.detour))?;
        within("explore", self.explore.validate())?;
        for (id, piece) in self.pieces.differences(&checked.pieces).filter_map(|id| Some((id, self.pieces.get(id)?))) {
            piece.validate().map_err(|invalid| {
                let earlier = self.pieces.iter().filter(|(other, earlier)| *other < id && earlier.role == piece.role);
                invalid.within(earlier.count()).within(piece.role.key())
            })?;
        }
        within("link", check_each(self.links.iter(), |(_, link)| link.validate()))?;
        within("probe", check_each(self.probes.iter(), |(_, probe)| probe.validate(self)))?;
        if self.bake_kind().is_finished() {
            self.validate_finished()?;
        } else if self.settings.method == Method::Planar
            && (self.models().next().is_some() || self.terrain.as_ref().is_some_and(|terrain| !terrain.is_flat()))
        {
            let cause = "planar bakes only flat shapes, and this scene has triangles or hills; use auto or heightfield";
            return Err(Invalid::new(cause).within("method").within("bake"));
        }
        if self.imports != checked.imports {
            within("import", check_each(&self.imports, Import::validate))?;
        }
        Ok(())
    }

    /// Like [`Self::profile`], for a name that a user has typed.
    pub(crate) fn known_profile(&self, name: &str) -> Result<Agent, Invalid> {
        self.profile(name).ok_or_else(|| {
            let advice = words::hint(name, self.profiles.keys().map(String::as_str));
            Invalid::new(format!("the scene has no profile named {}; {advice}", words::quoted(name)))
        })
    }

    fn validate_finished(&self) -> Checked {
        let misfits = [
            (self.pieces().next().is_some() || self.terrain.is_some(), "shapes and terrain cannot be added to it"),
            (self.own_models.iter().next().is_some(), "triangles cannot be added to it"),
            (
                self.imports.iter().filter(|it| it.level.finished.is_some()).count() > 1,
                "no other can be imported with it",
            ),
            (self.settings.method == Method::Heightfield, "it cannot be baked by heightfield"),
            (self.settings.bounds.is_some(), "it cannot be cut to bounds"),
            (self.explore.on_demand, "it cannot be baked on demand"),
        ];
        let refuse =
            |(_, cause): (bool, &str)| Err(Invalid::new(format!("a finished mesh is used as it is, so {cause}")));
        misfits.into_iter().find(|misfit| misfit.0).map_or(Ok(()), refuse)
    }

    pub(crate) fn validate(&self) -> Checked {
        self.validate_changes(&Self::default())
    }
}
