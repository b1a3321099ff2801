//! Naming the area ids of a Detour file.

use super::bytes::Polygon;
use crate::scene::{CROUCH_PIN, CROUCHED, DetourPin, DetourPins, LAST_AREA, PLAIN_GROUND, Traversal, WALK};
use crate::words::{AND_CROUCH, CROUCH};

/// The area ids of plain ground, in RecastDemo and in Recast itself.
const PLAIN: [u8; 2] = [0, LAST_AREA];

pub struct Names<'a> {
    pins: &'a DetourPins,
    /// The numbers of the first polygon of each name, so that an export gives them back.
    pub found: DetourPins,
}

impl<'a> Names<'a> {
    pub fn new(pins: &'a DetourPins) -> Self {
        Self { pins, found: DetourPins::new() }
    }

    /// `None` for plain ground, or a plain link.
    pub fn of(&mut self, polygon: &Polygon) -> Option<String> {
        let own = DetourPin { area: Some(polygon.area), flags: Some(polygon.flags) };
        let generated = Traversal::ALL.into_iter().find(|it| it.detour_pin() == own).map(Traversal::name);
        let mut name = match self.pinned(own).or(generated).or((own == CROUCH_PIN).then_some(CROUCH)) {
            Some(name) => name.to_owned(),
            None if PLAIN.contains(&polygon.area) => PLAIN_GROUND.to_owned(),
            None => format!("area {}", polygon.area),
        };
        let usual_flags = self.pins.get(&name).and_then(|pin| pin.flags).unwrap_or(WALK);
        if polygon.flags ^ usual_flags == CROUCHED && ![PLAIN_GROUND, CROUCH].contains(&&*name) {
            name += AND_CROUCH;
        }
        let is_plain = name == PLAIN_GROUND;
        if polygon.flags != 0 && (polygon.is_ground || !is_plain) && !self.found.contains_key(&name) {
            self.found.insert(name.clone(), own);
        }
        (!is_plain).then_some(name)
    }

    /// A pin names the polygons of its area id. One with none names those that have just its flags.
    fn pinned(&self, own: DetourPin) -> Option<&'a str> {
        let fits = |pin: &DetourPin| pin.area == own.area || pin.area.is_none() && pin.flags == own.flags;
        let fitting = self.pins.iter().filter(|(_, pin)| fits(pin));
        fitting.min_by_key(|(_, pin)| pin.flags != own.flags).map(|(name, _)| name.as_str())
    }
}
