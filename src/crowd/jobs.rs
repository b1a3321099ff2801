//! Work that runs on the pool, and takes effect at a tick that is fixed when it is asked for.
//!
//! If it is not done by then, simulated time waits. So a run is the same on any number of threads.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::mpsc;
use std::time::Duration;

use crate::clock::Timer;

const PATIENCE: Duration = Duration::from_millis(2);

#[derive(Debug)]
pub struct Jobs<T> {
    /// In the order in which they are due.
    running: VecDeque<(u64, mpsc::Receiver<std::thread::Result<T>>)>,
    /// All the time that was spent waiting for them.
    pub waited: Duration,
}

impl<T> Default for Jobs<T> {
    fn default() -> Self {
        Self { running: VecDeque::new(), waited: Duration::ZERO }
    }
}

impl<T: Send + 'static> Jobs<T> {
    pub fn start(&mut self, due: u64, work: impl FnOnce() -> T + Send + 'static) {
        let (sender, reply) = mpsc::channel();
        rayon::spawn_fifo(move || _ = sender.send(catch_unwind(AssertUnwindSafe(work))));
        self.running.push_back((due, reply));
    }

    /// The result of the oldest job, if it is due.
    pub fn take_due(&mut self, tick: u64) -> Option<T> {
        let (_, reply) = self.running.pop_front_if(|(due, _)| *due <= tick)?;
        let began = Timer::start();
        let result = loop {
            // The caller may itself be the pool's only thread.
            let has_worked = rayon::yield_now() == Some(rayon::Yield::Executed);
            let ready = reply.try_recv().ok();
            if let Some(result) = ready.or_else(|| (!has_worked).then(|| reply.recv_timeout(PATIENCE).ok())?) {
                break result;
            }
        };
        self.waited += began.elapsed();
        Some(result.unwrap_or_else(|panic| resume_unwind(panic)))
    }

    /// Forgets the running jobs, whose results are then never seen.
    pub fn abandon(&mut self) {
        self.running.clear();
    }
}
