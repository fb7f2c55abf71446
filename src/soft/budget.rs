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

/// One thread's share of the counting, which seldom touches the shared count.
pub(super) struct Meter<'a> {
    budget: &'a Budget,
    unreported: u64,
    /// What was left at the last report.
    left: u64,
    relaxed_at: u64,
}

impl<'a> Meter<'a> {
    /// A millisecond of work at most.
    const REPORT_EVERY: u64 = 1 << 22;

    pub fn new(budget: &'a Budget) -> Self {
        let left = budget.limit.saturating_sub(budget.spent());
        Self { budget, unreported: 0, left, relaxed_at: budget.relaxed_at.load(Ordering::Relaxed) }
    }

    #[inline(always)]
    pub fn charge(&mut self, work: u64) {
        self.unreported += work;
        if self.unreported >= Self::REPORT_EVERY {
            self.report();
        }
    }

    #[inline(always)]
    pub fn left(&self) -> u64 {
        self.left.saturating_sub(self.unreported)
    }

    /// The most work to do before the next charge.
    #[inline(always)]
    pub fn slice(&self) -> u64 {
        self.left().min(Self::REPORT_EVERY)
    }

    #[inline(always)]
    pub fn is_spent(&self) -> bool {
        self.unreported >= self.left
    }

    /// Fails the frame.
    #[cold]
    pub fn fail(&self, cause: Error) {
        self.budget.failure.lock().get_or_insert(cause);
    }

    #[cold]
    fn report(&mut self) {
        let (budget, work) = (self.budget, core::mem::take(&mut self.unreported));
        let spent = budget.spent.fetch_add(work, Ordering::Relaxed) + work;
        self.left = budget.limit.saturating_sub(spent);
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
