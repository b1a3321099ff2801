//! A figure with a serial number, as workers hand it to the GPU.

use std::sync::Arc;
use std::time::Duration;

use crate::overlay::Figure;

/// Work that is done within this shows in the very frame that asked for it.
pub const SAME_FRAME: Duration = Duration::from_millis(3);

/// The serial tells the GPU's cache whether it has this figure already.
#[derive(Clone, Default)]
pub struct Drawn {
    pub serial: u64,
    pub figure: Arc<Figure>,
}

impl From<Figure> for Drawn {
    fn from(figure: Figure) -> Self {
        Self { serial: crate::serial::next(), figure: Arc::new(figure) }
    }
}
