//! A value that is worked out off the UI thread, again whenever its key changes. The newest request wins, and the last
//! value stays until the next is ready.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError, mpsc};
use std::time::{Duration, Instant};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::world::{Cancelled, Progress};

type Job<T> = Box<dyn FnOnce(&Progress) -> Result<T, Cancelled> + Send>;

#[derive(Clone, Copy)]
pub struct Pace {
    /// How long a request must stay unchanged before its job starts.
    pub delay: Duration,
    /// How long a job may run on once it is out of date. Letting short ones finish is what keeps a drag live.
    pub patience: Duration,
    /// Whether it has threads of its own, so that no bake or export ever waits in line behind it.
    pub keeps_apart: bool,
}

impl Pace {
    pub const LIVE: Self = Self { delay: Duration::ZERO, patience: Duration::from_millis(400), keeps_apart: false };
    pub const WHEN_AT_REST: Self =
        Self { delay: Duration::from_millis(80), patience: Duration::ZERO, keeps_apart: true };
}

/// It has half as many threads as a bake.
static APART: LazyLock<Option<ThreadPool>> =
    LazyLock::new(|| ThreadPoolBuilder::new().num_threads(rayon::current_num_threads().div_ceil(2)).build().ok());

/// Runs something on each thread that is kept apart.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub fn broadcast_apart(work: fn()) {
    APART.iter().for_each(|pool| pool.spawn_broadcast(move |_| work()));
}

/// Locks `mutex` even if a job panicked while holding it, since the window must outlive a failed job.
pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

enum Reply<T> {
    Done(T),
    Cancelled,
    Panicked,
}

struct Running<K> {
    key: K,
    since: Instant,
    progress: Arc<Progress>,
}

pub struct Worker<K, T> {
    pace: Pace,
    jobs: mpsc::Sender<(Job<T>, Arc<Progress>)>,
    replies: mpsc::Receiver<Reply<T>>,
    wanted: Option<K>,
    waiting: Option<(Job<T>, Instant)>,
    running: Option<Running<K>>,
    done: Option<(K, T)>,
    has_failed: bool,
}

impl<K: PartialEq + Clone, T: Send + 'static> Worker<K, T> {
    pub fn new(pace: Pace) -> Self {
        let (jobs, inbox) = mpsc::channel::<(Job<T>, Arc<Progress>)>();
        let (outbox, replies) = mpsc::channel();
        std::thread::spawn(move || {
            for (job, progress) in inbox {
                // A fault in a job must not take the window, and the user's edits, with it.
                let run = || match APART.as_ref().filter(|_| pace.keeps_apart) {
                    Some(pool) => pool.install(|| job(&progress)),
                    None => job(&progress),
                };
                let reply = catch_unwind(AssertUnwindSafe(run))
                    .map_or(Reply::Panicked, |result| result.map_or(Reply::Cancelled, Reply::Done));
                let _ = outbox.send(reply);
            }
        });
        Self { pace, jobs, replies, wanted: None, waiting: None, running: None, done: None, has_failed: false }
    }

    /// Asks for the value of `key`. `prepare` is only called if that is a new request.
    pub fn want<F>(&mut self, key: K, prepare: impl FnOnce(&K) -> F)
    where
        F: FnOnce(&Progress) -> Result<T, Cancelled> + Send + 'static,
    {
        if self.wanted.as_ref() != Some(&key) {
            let is_known = self.running.is_none() && self.done.as_ref().is_some_and(|(done, _)| *done == key);
            self.waiting = (!is_known).then(|| (Box::new(prepare(&key)) as Job<T>, Instant::now()));
            self.wanted = Some(key);
        }
        self.poll(Duration::ZERO);
    }

    /// Withdraws the request and cancels its job. The last value stays, but is no longer fresh.
    pub fn rest(&mut self) {
        (self.wanted, self.waiting) = (None, None);
        self.cancel();
        self.poll(Duration::ZERO);
    }

    /// Cancels the running job. The same key does not start again until another has been asked for.
    pub fn cancel(&self) {
        self.running.iter().for_each(|running| running.progress.cancel());
    }

    pub fn is_cancelled(&self) -> bool {
        self.wanted.is_some() && !self.is_busy() && !self.has_failed && self.fresh().is_none()
    }

    /// Collects the running job's result, waiting up to `wait` for it, and starts the next job.
    pub fn poll(&mut self, wait: Duration) {
        if let Some(running) = self.running.take() {
            match self.replies.recv_timeout(wait) {
                Ok(Reply::Done(value)) => (self.done, self.has_failed) = (Some((running.key, value)), false),
                Ok(Reply::Cancelled) => {}
                Ok(Reply::Panicked) => (self.done, self.has_failed) = (None, true),
                Err(_) => {
                    if self.waiting.is_some()
                        && (running.progress.gives_way() || running.since.elapsed() >= self.pace.patience)
                    {
                        running.progress.cancel();
                    }
                    self.running = Some(running);
                    return;
                }
            }
        }
        if let Some(((job, _), key)) =
            self.waiting.take_if(|(_, since)| since.elapsed() >= self.pace.delay).zip(self.wanted.clone())
        {
            let progress = Arc::new(Progress::default());
            let _ = self.jobs.send((job, Arc::clone(&progress)));
            self.running = Some(Running { key, since: Instant::now(), progress });
        }
    }

    /// The last value with its key, whether or not that is still wanted.
    pub fn last(&self) -> Option<&(K, T)> {
        self.done.as_ref()
    }

    pub fn value(&self) -> Option<&T> {
        self.last().map(|(_, value)| value)
    }

    /// The value, if it is the one that is wanted.
    pub fn fresh(&self) -> Option<&T> {
        self.last().filter(|(key, _)| Some(key) == self.wanted.as_ref()).map(|(_, value)| value)
    }

    pub fn forget(&mut self) {
        self.done = None;
    }

    /// Removes and returns the value if it is fresh, which ends the request.
    pub fn take(&mut self) -> Option<T> {
        self.fresh()?;
        self.wanted = None;
        self.done.take().map(|(_, value)| value)
    }

    pub fn is_busy(&self) -> bool {
        self.running.is_some() || self.waiting.is_some()
    }

    pub fn has_failed(&self) -> bool {
        self.has_failed
    }

    /// For how long the job has run, and the share of it that is done.
    pub fn progress(&self) -> Option<(Duration, f32)> {
        let running = self.running.as_ref()?;
        let (done, total) = running.progress.counts();
        Some((running.since.elapsed(), done as f32 / total.max(1) as f32))
    }
}

impl<K: PartialEq + Clone, T: Send + 'static> Default for Worker<K, T> {
    fn default() -> Self {
        Self::new(Pace::LIVE)
    }
}

impl<K, T> Drop for Worker<K, T> {
    fn drop(&mut self) {
        self.running.iter().for_each(|running| running.progress.cancel());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn finish(worker: &mut Worker<u32, u32>) {
        while worker.is_busy() {
            worker.poll(Duration::from_millis(10));
        }
    }

    #[test]
    fn a_job_that_is_held_up_blocks_nothing_and_the_newest_request_wins() {
        let mut worker = Worker::new(Pace::LIVE);
        worker.want(1, |_| |_: &Progress| Ok(10));
        finish(&mut worker);
        let (release, held) = mpsc::channel::<()>();
        worker.want(2, |_| move |_: &Progress| Ok(held.recv().map_or(0, |()| 20)));
        worker.want(3, |_| |_: &Progress| unreachable!("a request that was replaced never starts"));
        worker.want(4, |_| |_: &Progress| Ok(40));
        assert_eq!((worker.value(), worker.fresh()), (Some(&10), None));
        release.send(()).unwrap();
        finish(&mut worker);
        assert_eq!((worker.fresh(), worker.has_failed()), (Some(&40), false));
    }

    #[test]
    fn a_job_that_panics_is_reported_and_the_next_one_runs() {
        let mut worker = Worker::new(Pace::LIVE);
        worker.want(1, |_| |_: &Progress| panic!("on purpose"));
        finish(&mut worker);
        assert!(worker.has_failed());
        worker.want(2, |_| |_: &Progress| Ok(20));
        finish(&mut worker);
        assert_eq!(worker.fresh(), Some(&20));
    }
}
