//! The work budget of a frame.
//!
//! The host does not say what a draw cost, and the worst that a real scene could cost is far beyond any budget. So a
//! context pays the lesser of two sums: the worst case of its draws, and the time that we waited for them. Since a draw
//! cannot be called back, estimates also set the pace: we wait for a fence before much work is under way, and cut a
//! draw that could be very long into bands of rows, between which others may draw.

use core::sync::atomic::Ordering;

use super::renderer::Renderer;
use super::session::stored;
use super::{Gpu, GpuError, Session};
use crate::backend::{ContextId, Draw, Error, Framebuffer, Rect, Store, define_ids};

/// What waiting costs. The presets' `frame_work` then lasts half of `VirtioGpu`'s deadline.
const WORK_PER_NANOSECOND: u64 = 5;
/// The least that a vertex costs, whatever its shader.
const WORK_PER_VERTEX: u64 = 64;
/// How many times a frame's first stride fits into the budget.
const FIRST_STRIDES: u64 = 4;
/// The factor by which a stride grows, once the host has shown that the budget would cover that.
const STRIDE_GROWTH: u64 = 16;

define_ids!(AccountId);

/// What a context has spent since its frame began, in the units of `frame_work`.
#[derive(Clone, Copy)]
pub(super) struct Account {
    limit: u64,
    worst_case: u64,
    waited: u64,
    /// What its vertices cost on any host. It binds even without a clock.
    certain: u64,
    /// The estimated work that may be under way at once.
    stride: u64,
    /// The estimated work since the last fence, and `waited` at that fence.
    under_way: u64,
    waited_before: u64,
    /// Whether one of its loops was cut short, and its device has not heard of that yet.
    pub has_overrun: bool,
}

impl Account {
    fn new(limit: u64) -> Self {
        let stride = limit / FIRST_STRIDES;
        Self { limit, worst_case: 0, waited: 0, certain: 0, stride, under_way: 0, waited_before: 0, has_overrun: false }
    }

    /// What was spent stays spent, so that a frame that has lost draws still fails.
    fn set_limit(&mut self, limit: u64) {
        if limit != self.limit && !self.is_spent() {
            self.limit = limit;
            self.stride = limit / FIRST_STRIDES;
        }
    }

    fn is_spent(&self) -> bool {
        self.worst_case.min(self.waited).max(self.certain) >= self.limit
    }

    /// Takes note that all its work is done.
    fn catch_up(&mut self) {
        if (self.waited - self.waited_before).saturating_mul(STRIDE_GROWTH) < self.limit {
            self.stride = self.stride.max(self.under_way.saturating_mul(STRIDE_GROWTH));
        }
        self.under_way = 0;
        self.waited_before = self.waited;
    }
}

/// The most instructions that a draw can run.
struct Estimate {
    vertices: u64,
    /// Of one row of pixels, covered once.
    row: u64,
    /// How often a pixel can be covered.
    layers: u64,
}

type Request<'a> = &'a mut dyn FnMut(&mut dyn Gpu, &Renderer) -> Result<(), GpuError>;

impl Session<'_> {
    /// Makes a request that may have to wait for earlier draws, at the cost of the context that drew last.
    pub(super) fn timed(&mut self, request: Request) -> Result<(), GpuError> {
        let platform = self.port.platform;
        let now = || platform.nanoseconds().unwrap_or(0);
        let start = now();
        let result = request(&mut *self.port.gpu, self.renderer);
        let waited = now().saturating_sub(start).saturating_mul(WORK_PER_NANOSECOND);
        if let Some(account) = self.last_account().filter(|account| account.under_way > 0) {
            account.waited = account.waited.saturating_add(waited);
        }
        result
    }

    /// Takes note of a fence that has passed.
    pub(super) fn note_idle(&mut self) {
        self.renderer.accounts.values_mut().for_each(Account::catch_up);
    }

    pub(super) fn account_id(&mut self, context: ContextId) -> Result<AccountId, Error> {
        if let Some(&id) = self.tables.accounts.get(context) {
            return Ok(id);
        }
        let accounts = &mut self.renderer.accounts;
        let id = accounts.add(Account::new(self.tables.frame_work))?;
        Ok(*self.tables.accounts.insert(context, id).inspect_err(|_| _ = accounts.remove(id))?)
    }

    fn account(&mut self, id: AccountId) -> Result<&mut Account, Error> {
        let account = stored(self.renderer.accounts.get_mut(id))?;
        account.set_limit(self.tables.frame_work);
        Ok(account)
    }

    fn last_account(&mut self) -> Option<&mut Account> {
        self.renderer.accounts.get_mut(self.renderer.last_to_draw?)
    }

    /// Makes way for `work`, and tells how much of it may start at once: `None` if the budget is spent.
    fn admit(&mut self, id: AccountId, work: u64) -> Result<Option<u64>, Error> {
        // Nobody shall pay much for the wait that another has caused.
        let takes_over = self.renderer.last_to_draw != Some(id);
        let owes_much = |last: &mut Account| last.under_way > last.limit / STRIDE_GROWTH;
        if takes_over && self.last_account().is_some_and(owes_much) {
            self.send_canary(true)?;
        }
        self.renderer.last_to_draw = Some(id);
        let account = self.account(id)?;
        if account.under_way > 0 && account.under_way.saturating_add(work) > account.stride {
            self.send_canary(true)?;
        }
        let account = self.account(id)?;
        Ok((!account.is_spent()).then_some(account.stride))
    }

    fn charge(&mut self, id: AccountId, estimate: &Estimate, rows: u32) -> Result<(), Error> {
        let (account, once) = (self.account(id)?, estimate.row.saturating_mul(rows.into()));
        let worst_case = once.saturating_mul(estimate.layers).saturating_add(estimate.vertices);
        account.worst_case = account.worst_case.saturating_add(worst_case);
        account.under_way = account.under_way.saturating_add(once).saturating_add(estimate.vertices);
        Ok(())
    }

    /// Charges for writing each pixel of `framebuffer` once, and tells whether the budget allows that.
    pub(super) fn admit_fill(
        &mut self,
        store: &mut Store,
        context: ContextId,
        framebuffer: &Framebuffer,
    ) -> Result<bool, Error> {
        let (id, Framebuffer { width, height, .. }) = (self.account_id(context)?, *framebuffer);
        if self.admit(id, u64::from(width) * u64::from(height))?.is_none() {
            store.spoil(context, framebuffer, Error::OverBudget);
            return Ok(false);
        }
        self.charge(id, &Estimate { vertices: 0, row: width.into(), layers: 1 }, height)?;
        Ok(true)
    }

    /// Draws the next band of `draw`, which for most is all of it, and pauses if there is more.
    pub(super) fn draw_within_budget(&mut self, store: &mut Store, draw: &Draw) -> Result<(), Error> {
        let done = self.tables.paused_after.take().unwrap_or(0);
        let program = self.prepare_draw(store, draw)?;
        let Some(band) = self.next_band(store, draw, done)? else {
            store.spoil(draw.context, draw.framebuffer, Error::OverBudget);
            // A query may say that something showed which did not, but never the reverse.
            if let Some(passed) = draw.query.and_then(|query| store.queries.get(query)) {
                passed.store(true, Ordering::Relaxed);
            }
            return Ok(());
        };
        self.watch_loops(store, draw, &program)?;
        self.encode_draw(store, draw, &program, band)?;
        self.tables.paused_after = Some(done + band.height).filter(|&done| done < area(draw).height);
        Ok(())
    }

    /// Charges for the rows that may follow on those that are `done`.
    #[inline(never)]
    fn next_band(&mut self, store: &Store, draw: &Draw, done: u32) -> Result<Option<Rect>, Error> {
        let stages = &stored(store.programs.get(draw.program))?.stages;
        let vertices = u64::from(draw.count) * u64::from(draw.instances);
        let area = area(draw);
        let estimate = Estimate {
            vertices: stages.vertex.module.most_steps().saturating_mul(vertices),
            row: stages.fragment.module.most_steps().max(1).saturating_mul(area.width.into()),
            layers: vertices,
        };
        let id = self.account_id(draw.context)?;
        if done == 0 {
            let account = self.account(id)?;
            account.certain = account.certain.saturating_add(vertices.saturating_mul(WORK_PER_VERTEX));
        }
        let left = u64::from(area.height - done);
        let Some(stride) = self.admit(id, estimate.row.saturating_mul(left).saturating_add(estimate.vertices))? else {
            return Ok(None);
        };
        // Each band runs all vertices again, so a smaller one than they are worth would gain nothing.
        let height = (stride.max(estimate.vertices) / estimate.row).clamp(1, left) as u32;
        self.charge(id, &estimate, height)?;
        Ok(Some(Rect { y: area.y + done.cast_signed(), height, ..area }))
    }

    /// Starts the budget of `context` afresh.
    pub(super) fn close_account(&mut self, context: ContextId) {
        if let Some(id) = self.tables.accounts.remove(context) {
            self.renderer.accounts.remove(id);
            self.renderer.last_to_draw.take_if(|last| *last == id);
        }
    }
}

/// The pixels that `draw` may change.
fn area(draw: &Draw) -> Rect {
    draw.state.scissor.unwrap_or(draw.framebuffer.whole())
}
