//! Passes: lowering, hardening and optimisation.
//!
//! A pass is a loop that reads the old code and writes new code through a [`rewrite::Rewriter`]. [`harden`] runs
//!
//! 1. [`inline`], which leaves one function with the plainest control flow,
//! 2. [`lower`], which leaves scalars and vectors, the primitive operations and the back ends' interface, and then
//!    [`pack`], if varyings must share slots,
//! 3. [`optimize`], if asked,
//! 4. [`counter`], which makes every loop end, and
//! 5. [`seal`], which copies what is still used into a new module.
//!
//! Between the first and the last, code differs from the hardened form in two ways. A *variable* is a `Private` global
//! without an initializer, and starts at zero: so it has a dense id, and no declaration that could be moved, copied or
//! dropped. And code may follow a loop that nothing leaves, because the counter will.

mod budget;
mod counter;
mod defined;
mod expand;
mod guard;
mod hardened;
mod induction;
mod inline;
mod liveness;
mod lower;
mod optimize;
mod outline;
mod pack;
mod rewrite;
mod seal;
mod term;
#[cfg(test)]
mod tests;

use budget::Budget;
pub(crate) use guard::guard;
pub(crate) use hardened::{Hardened, HardenedModule};
use optimize::Unrolling;
pub(crate) use pack::PackedLeaf;

use super::{Error, Module, Space, Stage};
use crate::Limits;
use crate::platform::Platform;

/// The choices of [`harden`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Hardening {
    pub optimize: bool,
    /// A bit for each location whose output is read. The other outputs are dropped, but for built-in ones.
    pub live_outputs: u32,
}

/// What hardening knows of a stage that is a part of a program.
#[derive(Clone, Copy)]
pub(crate) struct Linkage<'a> {
    /// Where the result is kept.
    pub platform: &'static dyn Platform,
    /// Where the varying of each location goes. Empty if each keeps its location.
    pub packing: &'a [PackedLeaf],
}

/// Turns a verified vertex or fragment module, whose globals are placed, into the form that back ends run.
pub(crate) fn harden<'s>(
    mut module: Module<'s>,
    limits: &Limits,
    hardening: Hardening,
) -> Result<HardenedModule<'s>, Error> {
    let plan = Plan::new(hardening, None);
    run(&mut module, limits, &plan).map(|_| HardenedModule { module })
}

/// [`harden`] for a stage of a program, which also reports the loops that it cuts short. It works in place, since
/// each move of a module costs stack.
pub(crate) fn harden_linked(
    module: &mut Module,
    limits: &Limits,
    hardening: Hardening,
    linkage: Linkage,
) -> Result<Hardened, Error> {
    let most_steps = run(module, limits, &Plan::new(hardening, Some(linkage)))?;
    Ok(Hardened::new(linkage.platform, module, most_steps)?)
}

/// Hardens and optimises for a target without loops: each one with constant bounds and no other exit is unrolled.
pub(crate) fn unroll<'s>(mut module: Module<'s>, limits: &Limits) -> Result<HardenedModule<'s>, Error> {
    let plan = Plan { live_outputs: u32::MAX, unrolling: Some(Unrolling::All), linkage: None };
    run(&mut module, limits, &plan).map(|_| HardenedModule { module })
}

struct Plan<'a> {
    live_outputs: u32,
    /// `None` leaves the optimiser out.
    unrolling: Option<Unrolling>,
    linkage: Option<Linkage<'a>>,
}

impl<'a> Plan<'a> {
    fn new(hardening: Hardening, linkage: Option<Linkage<'a>>) -> Self {
        let unrolling = hardening.optimize.then_some(Unrolling::Small);
        Self { live_outputs: hardening.live_outputs, unrolling, linkage }
    }
}

/// Gives about the most instructions that one invocation can run.
#[inline(never)]
fn run(module: &mut Module, limits: &Limits, plan: &Plan) -> Result<u64, Error> {
    if !matches!(module.stage(), Stage::Vertex | Stage::Fragment) {
        return Err(Error::Unsupported("drawing with a stage other than vertex and fragment"));
    }
    let budget = &Budget::new(limits);
    keep_invariant(module);
    inline::inline(module, budget)?;
    lower::lower(module, budget, plan.live_outputs)?;
    if let Some(Linkage { packing: packing @ [_, ..], .. }) = plan.linkage {
        pack::pack(module, budget, packing)?;
    }
    if let Some(unrolling) = plan.unrolling {
        optimize::optimize(module, budget, unrolling)?;
    }
    let most_steps = counter::count_rounds(module, budget, loop_rounds(module, limits), plan.linkage.is_some())?;
    seal::seal(module, budget)?;
    #[cfg(debug_assertions)]
    hardened::assert_form(module);
    Ok(most_steps)
}

/// Makes all arithmetic exact if an output is invariant: what is fused or rewritten depends on the code around it.
fn keep_invariant(module: &mut Module) {
    let mut globals = module.globals().map(|id| module.global(id));
    if globals.any(|global| global.invariant && global.space == Space::Output) {
        module.code.insts.iter_mut().for_each(|inst| inst.exact = inst.op.can_be_exact(inst.ty));
    }
}

/// The loop rounds of one invocation.
fn loop_rounds(module: &Module, limits: &Limits) -> u32 {
    let least = if module.dialect().limits_each_loop() { Limits::GENERAL.loop_rounds } else { 1 };
    limits.loop_rounds.clamp(least, i32::MAX.cast_unsigned() - 1)
}
