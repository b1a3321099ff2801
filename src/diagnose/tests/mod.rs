//! The tests of `diagnose`.

mod advice;
mod diffs;
#[cfg(feature = "app")]
mod flat;
mod in_3d;
mod whole_level;

use crate::{Agent, Fix};

fn with_fixes<'a>(mut agent: Agent, fixes: impl IntoIterator<Item = &'a Fix>) -> Agent {
    for fix in fixes {
        match *fix {
            Fix::Radius(radius) => agent.radius = radius,
            Fix::Height(height) => agent.height = height,
            Fix::Climb(climb) => agent.max_climb = climb,
            Fix::Slope(slope) => agent.max_slope = slope,
            Fix::Drop(drop) => agent.max_drop = drop,
            Fix::Mantle(mantle) => agent.max_mantle = mantle,
            Fix::Jump(jump) => agent.max_jump = jump,
            Fix::Vault(vault) => agent.max_vault = vault,
            Fix::Crouch(height) => agent.crouch_height = height,
            Fix::Allow(_) => unreachable!(),
        }
    }
    agent
}
