//! The work that one context may cause in one frame, in shader instructions on one lane.
//!
//! Counting it also paces [`Platform::relax`], so that long work lets the kernel run something else.

use core::sync::atomic::{AtomicU64, Ordering};

use crate::backend::Error;
use crate::limits::{Limits, work_allowed};
use crate::platform::Platform;

/// The nanoseconds between two calls of [`Platform::relax`] on one thread.
const RELAX_EVERY: u64 = 8_000_000;
/// What stands in for a clock, on a platform without one.
const WORK_PER_NANOSECOND: u64 = 8;

/// What a context has spent since its frame began. The threads that draw share it.
pub(super) struct Budget {
    platform: &'static dyn Platform,
    limit: u64,
    spent: AtomicU64,
    /// Why a shader gave no result, or a wrong one.
    failure: spin::Mutex<Option<Error>>,
    relaxed_at: AtomicU64,
}

impl Budget {
    pub fn new(platform: &'static dyn Platform, limits: &Limits) -> Self {
        Self {
            platform,
            limit: work_allowed(limits.frame_work),
            spent: AtomicU64::new(0),
            failure: spin::Mutex::new(None),
            relaxed_at: AtomicU64::new(0),
        }
    }

    pub fn spent(&self) -> u64 {
        self.spent.load(Ordering::Relaxed)
    }

    pub fn is_spent(&self) -> bool {
        self.spent() >= self.limit
    }

    /// Forgives all that was charged since so much was `spent`.
    pub fn refund_to(&self, spent: u64) {
        self.spent.store(spent, Ordering::Relaxed);
    }

    /// Fails if work since the last check was dropped, or went wrong.
    pub fn check(&self) -> Result<(), Error> {
        let failure = self.failure.lock().take();
        if self.is_spent() { Err(Error::OverBudget) } else { failure.map_or(Ok(()), Err) }
    }
}

/// One thread's share of the counting. It takes the work in slices, and touches the shared count only between them.
pub(super) struct Meter<'a> {
    budget: Option<&'a Budget>,
    /// What is left of this slice. Whoever takes it below 0 must [`settle`](Self::settle).
    pub fuel: i64,
    /// What that started as.
    granted: i64,
    relaxed_at: u64,
}

impl<'a> Meter<'a> {
    /// A millisecond of work at most.
    const REPORT_EVERY: u64 = 1 << 22;

    /// For a program without loops, which nobody pays for.
    pub const FREE: Self = Self { budget: None, fuel: i64::MAX, granted: i64::MAX, relaxed_at: 0 };

    pub fn new(budget: &'a Budget) -> Self {
        let fuel = Self::slice(budget, budget.spent());
        Self { budget: Some(budget), fuel, granted: fuel, relaxed_at: budget.relaxed_at.load(Ordering::Relaxed) }
    }

    /// The most work to do without a report, once so much is `spent`.
    fn slice(budget: &Budget, spent: u64) -> i64 {
        budget.limit.saturating_sub(spent).min(Self::REPORT_EVERY).cast_signed() - 1
    }

    #[inline(always)]
    pub fn charge(&mut self, work: u64) {
        self.fuel -= work.cast_signed();
        self.settle();
    }

    /// Takes the next slice if this one is used up.
    #[inline(always)]
    pub fn settle(&mut self) {
        if self.fuel < 0 {
            self.report();
        }
    }

    #[inline(always)]
    pub fn is_spent(&self) -> bool {
        self.fuel < 0
    }

    /// Fails the frame.
    #[cold]
    pub fn fail(&self, cause: Error) {
        if let Some(budget) = self.budget {
            budget.failure.lock().get_or_insert(cause);
        }
    }

    #[cold]
    #[inline(never)]
    fn report(&mut self) {
        let Some(budget) = self.budget else { return };
        let work = self.granted.abs_diff(self.fuel);
        let spent = budget.spent.fetch_add(work, Ordering::Relaxed) + work;
        self.fuel = Self::slice(budget, spent);
        self.granted = self.fuel;
        let now = || budget.platform.nanoseconds().unwrap_or(spent / WORK_PER_NANOSECOND);
        // Light work reads no clock, however often it comes.
        let has_worked = work >= Self::REPORT_EVERY || spent % Self::REPORT_EVERY < work;
        if has_worked && now().abs_diff(self.relaxed_at) >= RELAX_EVERY {
            budget.platform.relax();
            self.relaxed_at = now();
            budget.relaxed_at.store(self.relaxed_at, Ordering::Relaxed);
        }
    }
}

impl Drop for Meter<'_> {
    fn drop(&mut self) {
        self.report();
    }
}
