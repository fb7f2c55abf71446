//! Threads that stay, because starting one takes as long as a tenth of a light frame.
//!
//! A scope of `rayon-core` would do the same, but allocates in every phase of a frame, and lets its threads sleep
//! between two. At best, three short phases on two threads took it 5% longer.

use std::any::Any;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

/// How long a thread looks for news before it sleeps. The phases of a frame follow sooner than a sleeper wakes.
const PATIENCE: Duration = Duration::from_micros(500);

type Job<'a> = &'a (dyn Fn(usize) + Sync);

#[derive(Default)]
struct State {
    /// It lives only as long as the call of [`Pool::run`] that put it here.
    job: Option<Job<'static>>,
    untaken: std::ops::Range<usize>,
    unfinished: usize,
    panic: Option<Box<dyn Any + Send>>,
    closing: bool,
}

#[derive(Default)]
struct Board {
    state: Mutex<State>,
    /// Counts the changes that somebody may wait for.
    changes: AtomicUsize,
    changed: Condvar,
}

impl Board {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Tells of a change, while the state is locked.
    fn announce(&self) {
        self.changes.fetch_add(1, Ordering::Relaxed);
        self.changed.notify_all();
    }

    /// Takes parts of the job, and waits for more, until `done`.
    fn work_until(&self, done: impl Fn(&State) -> bool) -> MutexGuard<'_, State> {
        let mut state = self.lock();
        while !done(&state) {
            if let (Some(job), Some(part)) = (state.job, state.untaken.next()) {
                drop(state);
                let result = panic::catch_unwind(AssertUnwindSafe(|| job(part)));
                state = self.lock();
                (state.panic, state.unfinished) = (result.err().or(state.panic.take()), state.unfinished - 1);
                self.announce();
                continue;
            }
            let (seen, start) = (self.changes.load(Ordering::Relaxed), Instant::now());
            let unchanged = || self.changes.load(Ordering::Relaxed) == seen;
            drop(state);
            while unchanged() && start.elapsed() < PATIENCE {
                thread::yield_now();
            }
            state = self.changed.wait_while(self.lock(), |_| unchanged()).unwrap_or_else(PoisonError::into_inner);
        }
        state
    }
}

pub(super) struct Pool {
    board: Arc<Board>,
    helpers: Vec<JoinHandle<()>>,
}

impl Pool {
    /// Starts so many `helpers`, or as many as the system allows.
    pub fn new(helpers: usize) -> Self {
        let board = Arc::<Board>::default();
        let start = |_| {
            let board = board.clone();
            thread::Builder::new().spawn(move || drop(board.work_until(|state| state.closing))).ok()
        };
        Self { helpers: (0..helpers).map_while(start).collect(), board }
    }

    /// Calls `job` with each of `0..count`, on this thread and on the helpers, unless another caller has those.
    pub fn run(&self, count: usize, job: Job) {
        let mut state = self.board.lock();
        if state.job.is_some() {
            drop(state);
            return (0..count).for_each(job);
        }
        // SAFETY: the job is withdrawn below, once every part has returned, and nothing unwinds before that.
        state.job = Some(unsafe { std::mem::transmute::<Job, Job<'static>>(job) });
        (state.untaken, state.unfinished) = (0..count, count);
        self.board.announce();
        drop(state);
        let mut state = self.board.work_until(|state| state.unfinished == 0);
        state.job = None;
        if let Some(payload) = state.panic.take() {
            drop(state);
            panic::resume_unwind(payload);
        }
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        let mut state = self.board.lock();
        state.closing = true;
        self.board.announce();
        drop(state);
        self.helpers.drain(..).for_each(|helper| _ = helper.join());
    }
}

impl std::fmt::Debug for Pool {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Pool").field("helpers", &self.helpers.len()).finish()
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;

    use super::*;

    #[test]
    fn parts_run_at_the_same_time() {
        let (pool, meeting, met) = (Pool::new(2), Barrier::new(3), AtomicUsize::new(0));
        pool.run(3, &|_| _ = met.fetch_add(meeting.wait().is_leader().into(), Ordering::Relaxed));
        assert_eq!(met.into_inner(), 1);
    }

    #[test]
    fn each_part_runs_once_whoever_else_calls() {
        let pool = Pool::new(2);
        let call = |count| {
            let parts = Mutex::new(Vec::new());
            pool.run(count, &|part| parts.lock().unwrap().push(part));
            let mut parts = parts.into_inner().unwrap();
            parts.sort();
            assert!(parts.into_iter().eq(0..count));
        };
        thread::scope(|scope| (0..3).for_each(|_| _ = scope.spawn(|| (0..20).for_each(call))));
    }

    #[test]
    fn a_panic_reaches_the_caller_and_the_pool_lives_on() {
        let (pool, calls) = (Pool::new(1), AtomicUsize::new(0));
        assert!(panic::catch_unwind(AssertUnwindSafe(|| pool.run(4, &|part| assert_ne!(part, 2)))).is_err());
        pool.run(4, &|_| _ = calls.fetch_add(1, Ordering::Relaxed));
        assert_eq!(calls.into_inner(), 4);
    }
}
