//! Shares the workgroups of a dispatch, and its budget, among threads.

use core::sync::atomic::{AtomicU64, Ordering};

use spin::{Mutex, Once};

use super::DispatchError;
use super::binding::{Binding, Words};
use super::invocation::{Invocation, Progress};
use super::plan::Plan;
use crate::limits::work_allowed;
use crate::mem::HeapVec;
use crate::platform::{DefaultFloatMode, Platform};

/// What one step costs, in the units of `frame_work`: an instruction of the SIMD interpreter on one pixel.
pub(super) const STEP_COST: u64 = 128;

/// How much of the budget a thread takes at once.
const CREDIT: u64 = 1 << 16;

/// What the threads of a dispatch share.
pub(super) struct Dispatch<'a> {
    pub plan: &'a Plan,
    pub workgroups: [u32; 3],
    /// The binding of each resource of the plan.
    pub resources: &'a [Binding<'a>],
    next_workgroup: AtomicU64,
    work_left: AtomicU64,
    failure: Once<DispatchError>,
}

/// A thread's share of the budget.
pub(super) struct Credit(u64);

impl Dispatch<'_> {
    #[inline]
    pub fn spend(&self, credit: &mut Credit, work: u64) -> Result<(), DispatchError> {
        if credit.0 < work {
            let wanted = work.max(CREDIT);
            let take = |left: u64| (left >= work).then(|| left.saturating_sub(wanted));
            let left = self.work_left.fetch_update(Ordering::Relaxed, Ordering::Relaxed, take);
            credit.0 += left.map_err(|_| too_much_work(self.plan))?.min(wanted);
        }
        credit.0 -= work;
        Ok(())
    }
}

fn too_much_work(plan: &Plan) -> DispatchError {
    DispatchError::Limit { name: "frame_work", limit: plan.frame_work }
}

/// The memory in which one thread runs its workgroups.
struct Worker {
    /// With barriers, one frame for each invocation. Without, they use one in turn.
    frames: HeapVec<u32>,
    progress: HeapVec<Progress>,
    shared: HeapVec<u32>,
}

pub(super) fn dispatch(
    platform: &'static dyn Platform,
    plan: &Plan,
    workgroups: [u32; 3],
    bindings: &[Binding],
) -> Result<(), DispatchError> {
    let mut resources = HeapVec::with_capacity(platform, plan.resources.len())?;
    for &resource in plan.resources.iter() {
        resources.push(Binding::find(bindings, resource)?)?;
    }
    let (count, invocations) = (volume(workgroups), volume(plan.workgroup_size));
    let work = work_allowed(plan.frame_work);
    if count.saturating_mul(invocations * STEP_COST) > work {
        return Err(too_much_work(plan));
    }
    let frames = if plan.has_barrier { invocations as usize } else { 1 };
    let mut workers = HeapVec::new(platform);
    for _ in 0..count.min(platform.threads().max(1) as u64) {
        workers.push(Mutex::new(Worker {
            frames: HeapVec::filled(platform, frames.saturating_mul(plan.frame_words as usize), 0)?,
            progress: HeapVec::filled(platform, invocations as usize, Progress::START)?,
            shared: HeapVec::filled(platform, plan.workgroup_words as usize, 0)?,
        }))?;
    }
    let (next_workgroup, work_left) = (AtomicU64::new(0), AtomicU64::new(work));
    let dispatch =
        Dispatch { plan, workgroups, resources: &resources, next_workgroup, work_left, failure: Once::new() };
    platform.parallel(workers.len(), &|worker| {
        let _mode = DefaultFloatMode::enter();
        if let Err(error) = workers[worker].lock().run(&dispatch) {
            dispatch.failure.call_once(|| error);
            dispatch.work_left.store(0, Ordering::Relaxed);
        }
    });
    dispatch.failure.get().map_or(Ok(()), |&error| Err(error))
}

fn volume(sides: [u32; 3]) -> u64 {
    sides.into_iter().map(u64::from).fold(1, u64::saturating_mul)
}

/// The coordinates of the cell with the number `index`, in a grid whose first axis runs fastest.
pub(super) fn coordinates(mut index: u64, sides: [u32; 3]) -> [u32; 3] {
    sides.map(u64::from).map(|side| {
        let coordinate = index % side;
        index /= side;
        coordinate as u32
    })
}

impl Worker {
    fn run(&mut self, dispatch: &Dispatch) -> Result<(), DispatchError> {
        let credit = &mut Credit(0);
        loop {
            let workgroup = dispatch.next_workgroup.fetch_add(1, Ordering::Relaxed);
            if workgroup >= volume(dispatch.workgroups) {
                return Ok(());
            }
            dispatch.spend(credit, self.shared.len() as u64)?;
            self.shared.fill(0);
            self.progress.fill(Progress::START);
            while self.run_to_barrier(dispatch, coordinates(workgroup, dispatch.workgroups), credit)? {}
        }
    }

    /// Runs each invocation of a workgroup to its next barrier or its end, and gives whether any is waiting.
    fn run_to_barrier(
        &mut self,
        dispatch: &Dispatch,
        workgroup: [u32; 3],
        credit: &mut Credit,
    ) -> Result<bool, DispatchError> {
        let (plan, shared) = (dispatch.plan, Words::writable(&mut self.shared));
        let (words, mut is_waiting) = (plan.frame_words as usize, false);
        for (index, progress) in self.progress.iter_mut().enumerate() {
            let frame = &mut self.frames[if plan.has_barrier { index * words } else { 0 }..][..words];
            if *progress == Progress::START {
                dispatch.spend(credit, words as u64)?;
                frame.fill(0);
            }
            is_waiting |=
                Invocation { dispatch, workgroup, index: index as u32, frame, shared }.run(progress, credit)?;
        }
        Ok(is_waiting)
    }
}
