//! Questions about flat code: where its blocks begin and end, and what touches a variable.

use crate::csir::{Code, Error, GlobalId, InstId, Module, Op, Space, Value};
use crate::mem::List;

impl Code<'_> {
    pub(super) fn op(&self, at: usize) -> Op {
        self.insts[at].op
    }

    pub(super) fn operands_at(&self, at: usize) -> &[Value] {
        self.operands(&self.insts[at])
    }

    /// The operation and operands of the instruction that gives `value`, if one does.
    pub(super) fn definition(&self, value: Value) -> Option<(Op, &[Value])> {
        position(value).map(|at| (self.op(at), self.operands_at(at)))
    }

    /// The global that `pointer` is, or points into.
    pub(super) fn root(&self, mut pointer: Value) -> Option<GlobalId> {
        while let Some((Op::Access, &[base, ..])) = self.definition(pointer) {
            pointer = base;
        }
        pointer.as_global()
    }

    /// The global that the instruction at `at` reaches, if it is a `Load` or `Store`, as `op` says.
    pub(super) fn accessed_by(&self, op: Op, at: usize) -> Option<GlobalId> {
        if self.op(at) == op { self.root(self.operands_at(at)[0]) } else { None }
    }
}

/// Where the instruction that gives `value` stands, if one does.
pub(super) fn position(value: Value) -> Option<usize> {
    value.as_inst().map(InstId::index)
}

/// Whether `global` is a variable of the code between inlining and sealing.
pub(super) fn is_variable(module: &Module, global: GlobalId) -> bool {
    let global = module.global(global);
    global.space == Space::Private && global.initializer.is_none()
}

/// Whether `op` starts or ends a block or a construct.
pub(super) fn is_control(op: Op) -> bool {
    op.is_terminator() || matches!(op, Op::If | Op::Else | Op::Loop | Op::Continuing | Op::End)
}

/// Whether an operation of the hardened form reads a texture or a neighbour, and so stays where it was written.
pub(super) fn is_pinned(op: Op) -> bool {
    is_look_up(op) || matches!(op, Op::Dfdx | Op::Dfdy)
}

/// Whether `op` is one of the hardened form's operations on a texture.
pub(super) fn is_look_up(op: Op) -> bool {
    use Op::*;
    matches!(op, Sample | SampleBias | SampleLevel | SampleGrad | Fetch | TextureSize)
        || matches!(op, SampleCompare | SampleCompareBias | SampleCompareLevel | SampleCompareGrad)
}

/// The position of an instruction, or none, in one word.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Link(u32);

impl Link {
    pub const NONE: Self = Self(u32::MAX);

    pub fn to(at: usize) -> Self {
        Self(at as u32)
    }

    pub fn get(self) -> Option<usize> {
        (self != Self::NONE).then_some(self.0 as usize)
    }
}

/// The nesting of a module's code. A block is known by the instruction or marker that opens it.
pub(super) struct Outline<'s> {
    openers: List<'s, Link>,
    closers: List<'s, u32>,
}

impl<'s> Outline<'s> {
    pub fn of(module: &Module<'s>) -> Result<Self, Error> {
        let length = module.inst_count();
        let mut openers = List::filled(module.scratch(), length, Link::NONE)?;
        let mut closers = List::filled(module.scratch(), length, 0)?;
        let mut open = Link::NONE;
        for (at, inst) in module.code.insts.iter().enumerate() {
            openers[at] = open;
            match (inst.op, open.get()) {
                (Op::If | Op::Loop, _) => open = Link::to(at),
                (Op::Else | Op::Continuing, Some(first)) => (closers[first], open) = (at as u32, Link::to(at)),
                (Op::End, Some(second)) => {
                    closers[second] = at as u32;
                    open = openers[second].get().map_or(Link::NONE, |first| openers[first]);
                }
                _ => {}
            }
        }
        Ok(Self { openers, closers })
    }

    /// What opens the block that `at` stands in, or that the marker at `at` closes. None at the top of a function.
    pub fn opener(&self, at: usize) -> Option<usize> {
        self.openers[at].get()
    }

    /// The marker that closes the block that `opener` opens.
    pub fn closer(&self, opener: usize) -> usize {
        self.closers[opener] as usize
    }

    /// The `End` of a construct.
    pub fn end(&self, construct: usize) -> usize {
        self.closer(self.closer(construct))
    }
}
