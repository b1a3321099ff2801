//! The numbers by which a game that uses Detour knows kinds of ground and of link.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Traversal;
use super::invalid::{Checked, Invalid, within};

/// Detour's area ids go up to this, which Recast uses for plain ground.
pub const LAST_AREA: u8 = 63;
/// RecastDemo's flags for ground, and for a link.
pub const WALK: u16 = 1;
pub const JUMP: u16 = 8;
/// The flag of ground where the agent crouches, and the pin of such ground that is in no area.
pub const CROUCHED: u16 = 512;
pub const CROUCH_PIN: DetourPin = DetourPin { area: Some(58), flags: Some(WALK | CROUCHED) };
/// The name by which plain ground is pinned.
pub const PLAIN_GROUND: &str = "ground";

/// By the name of a kind.
pub type DetourPins = BTreeMap<String, DetourPin>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "a table with area, flags or both")]
pub struct DetourPin {
    pub area: Option<u8>,
    pub flags: Option<u16>,
}

impl Traversal {
    /// Its own flag is above the five that RecastDemo uses.
    pub fn detour_pin(self) -> DetourPin {
        let number = self as u8;
        DetourPin { area: Some(LAST_AREA - 1 - number), flags: Some(JUMP | 32 << number) }
    }
}

pub fn validate(pins: &DetourPins) -> Checked {
    for (name, pin) in pins {
        if pin.area.is_some_and(|area| area > LAST_AREA) {
            let too_high = Err(Invalid::new(format!("must be from 0 to {LAST_AREA}, as Detour's area ids are")));
            return within(name.as_str(), within("area", too_high));
        }
    }
    Ok(())
}
