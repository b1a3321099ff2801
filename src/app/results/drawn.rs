//! A figure that a worker has made.

use std::time::Duration;

use crate::overlay::Figure;
use std::sync::Arc;

/// Work that is done within this shows in the very frame that asked for it.
pub const SAME_FRAME: Duration = Duration::from_millis(3);

/// A figure with a number that tells the GPU's cache whether it has it already.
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
