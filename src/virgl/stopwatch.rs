//! The time that a wait has taken, with or without a clock.

use core::time::Duration;

use crate::platform::Platform;

/// Without a clock, polls are counted. Few take less than this.
const POLL: Duration = Duration::from_nanos(25);

pub(crate) struct Stopwatch {
    platform: &'static dyn Platform,
    start: Option<u64>,
    elapsed: Duration,
}

impl Stopwatch {
    pub fn start(platform: &'static dyn Platform) -> Self {
        Self { platform, start: platform.nanoseconds(), elapsed: Duration::ZERO }
    }

    /// The time up to the end of the last [`relax`](Self::relax).
    pub fn elapsed(&self) -> Duration {
        self.elapsed
    }

    /// Lets something else run for a moment.
    pub fn relax(&mut self) {
        self.platform.relax();
        self.elapsed = match self.start.zip(self.platform.nanoseconds()) {
            Some((start, now)) => Duration::from_nanos(now.saturating_sub(start)),
            None => self.elapsed + POLL,
        };
    }
}
