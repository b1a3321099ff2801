//! A count that a reader may not pass, so that a small file cannot ask for endless work.

use crate::error_kind::ErrorKind;
use crate::files::error::Fault;
use crate::words;

pub struct Budget {
    limit: usize,
    spent: usize,
    what: &'static str,
}

impl Budget {
    /// `what` names the things that are counted, in the plural.
    pub fn new(limit: usize, what: &'static str) -> Self {
        Self { limit, spent: 0, what }
    }

    pub fn of_corners() -> Self {
        Self::new(10_000_000, "corners of walls")
    }

    pub fn spend(&mut self, count: usize) -> Result<(), Fault> {
        self.spent = self.spent.saturating_add(count);
        if self.spent > self.limit {
            return Err(Fault::whole(format!("there are more than {} {}", words::grouped(self.limit), self.what))
                .of_kind(ErrorKind::TooLarge));
        }
        Ok(())
    }
}
