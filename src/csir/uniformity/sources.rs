//! What differs between invocations, and what must not.

use crate::csir::{Access, BuiltIn, GlobalId, InstId, Module, Op, Roots, Space, Stage, Type, Uniformity};
use crate::mem::{List, OutOfMemory};

pub(super) fn has_requirements(module: &Module) -> bool {
    module.stage() == Stage::TessellationControl
        || module.code.insts.iter().any(|inst| inst.op.uniformity() == Uniformity::Collective)
}

pub(super) struct Sources<'m, 's> {
    module: &'m Module<'s>,
    pub roots: Roots<'s>,
    /// For each global, whether anything stores to it or passes it on.
    written: List<'s, bool>,
}

impl<'m, 's> Sources<'m, 's> {
    pub fn new(module: &'m Module<'s>) -> Result<Self, OutOfMemory> {
        let roots = Roots::new(module)?;
        let mut written = List::filled(module.scratch(), module.globals().len(), false)?;
        for inst in module.code.insts.iter().filter(|inst| matches!(inst.op, Op::Store | Op::Call)) {
            for global in module.code.operands(inst).iter().filter_map(|&operand| roots.of(operand).as_global()) {
                written[global.index()] = true;
            }
        }
        Ok(Self { module, roots, written })
    }

    fn global_of(&self, id: InstId) -> Option<GlobalId> {
        self.roots.of(*self.module.operands(id).first()?).as_global()
    }

    pub fn is_patch_store(&self, id: InstId) -> bool {
        self.module.inst(id).op == Op::Store
            && self.global_of(id).is_some_and(|global| self.module.is_per_patch(global))
    }

    /// Whether the value of an instruction may differ between invocations that agree on its operands.
    pub fn varies(&self, id: InstId) -> bool {
        let global = self.global_of(id);
        let is_read_only = global.is_some_and(|global| self.module.global(global).access == Some(Access::Read));
        match self.module.inst(id).op {
            Op::ImageLoad => !is_read_only,
            Op::Load => match self.module.ty(self.module.type_of(self.module.operands(id)[0])) {
                Type::Pointer { space: Space::Function | Space::Uniform | Space::Handle, .. } => false,
                Type::Pointer { space: Space::Input, .. } => global.is_none_or(|global| self.input_varies(global)),
                // One that nothing writes is a constant table.
                Type::Pointer { space: Space::Private, .. } => global.is_none_or(|global| self.written[global.index()]),
                _ => !is_read_only,
            },
            op => op.uniformity() != Uniformity::Operands,
        }
    }

    fn input_varies(&self, input: GlobalId) -> bool {
        let built_in = self.module.global(input).built_in;
        match self.module.stage() {
            // The invocations of a patch all see the same vertices.
            Stage::TessellationControl => built_in == Some(BuiltIn::InvocationId),
            _ => !matches!(built_in, Some(BuiltIn::WorkgroupId | BuiltIn::NumWorkgroups)),
        }
    }
}
