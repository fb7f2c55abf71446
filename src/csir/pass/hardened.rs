//! The form of a shader that back ends run.
//!
//! A hardened module is a verified vertex or fragment module in which everything has a defined result and ends:
//!
//! - **One function**, the entry point, with no calls. `Return` is its last instruction, and stands nowhere else.
//! - **Values** are scalars and vectors of `bool`, `int`, `uint` and `float`.
//! - **Variables**: every `Var` stands at the top, outside any construct, and is stored before it is loaded. It holds
//!   a scalar, a vector, or an array of either. An array is reached one element at a time, by an `Access` with one
//!   index that is in range. An array that nothing writes is a `Private` global with an initializer instead.
//! - **Constructs** give no value. An `If`'s blocks end in `ExitIf`, `ExitLoop` or `Unreachable`. A loop's body ends
//!   in `Continue`, which stands nowhere else, `ExitLoop` or `Unreachable`. Its continuing block is `NextIteration`.
//! - **Inputs and outputs** are scalars and vectors, each a built-in or with a `location` of its own. Inputs are loaded
//!   whole. Each output is stored whole and once, just before the `Return`, and is never loaded.
//!   A linked stage whose loops may be cut short says so in the `uint` output `BuiltIn::LoopOverrun`, as 1 or 0.
//! - **Uniforms** are arrays of `uvec4` slots. The `Uniform` global with a `location` of 0 has the stage's own slots.
//!   One with a `binding` instead is the bound block of that index in the program. Each is read by an `Access` with one
//!   index that is in range, then `Load`, `Swizzle` or `Extract`, and `Bitcast`.
//! - **Textures** are `Handle` globals whose `binding` is the stage's sampler number. Each `Load` of one is direct.
//! - **Operations** are these alone. No integer is divided by 0, nor `i32::MIN` by -1, and shift counts are below 32.
//!   - `Add Subtract Multiply Divide Negate Abs Min Max Sign`, and `Rem` of integers;
//!   - `Floor Ceiling Truncate Round Sqrt InverseSqrt Exp2 Log2 Sin Cos Power Dot Dfdx Dfdy`;
//!   - the six comparisons, `And Or Not`, `Logand Logior Logxor Lognot ShiftLeft ShiftRight`;
//!   - `Select`, whose condition has the shape of its values, `Construct Splat Extract Swizzle Convert Bitcast`;
//!   - the eight `Sample` operations, `Fetch`, `TextureSize`, and `Discard`.
//!
//! Back ends guard texel addresses themselves, and give any number for a float that no integer can hold.

use crate::csir::{BuiltIn, Frozen, Module};
use crate::mem::{OutOfMemory, Scratch};
use crate::platform::Platform;

/// A module in the hardened form. Only `harden` makes one.
pub(crate) struct HardenedModule<'s> {
    pub(super) module: Module<'s>,
}

impl<'s> core::ops::Deref for HardenedModule<'s> {
    type Target = Module<'s>;

    fn deref(&self) -> &Module<'s> {
        &self.module
    }
}

/// A hardened module, frozen.
pub(crate) struct Hardened {
    module: Frozen,
    most_steps: u64,
    counts_rounds: bool,
}

impl Hardened {
    #[inline(never)]
    pub(super) fn new(platform: &'static dyn Platform, module: &Module, most_steps: u64) -> Result<Self, OutOfMemory> {
        let counts_rounds = module.globals().any(|id| module.global(id).built_in == Some(BuiltIn::LoopOverrun));
        Ok(Self { module: Frozen::new(platform, module)?, most_steps, counts_rounds })
    }

    pub fn thaw<'s>(&self, scratch: &'s Scratch<'s>) -> Result<HardenedModule<'s>, OutOfMemory> {
        self.module.thaw(scratch).map(|module| HardenedModule { module })
    }

    /// About the most instructions that one invocation can run.
    pub fn most_steps(&self) -> u64 {
        self.most_steps
    }

    /// Whether it has the output `BuiltIn::LoopOverrun`.
    pub fn counts_rounds(&self) -> bool {
        self.counts_rounds
    }
}

/// Panics unless `module` has the shape that this file describes.
#[cfg(debug_assertions)]
pub(super) fn assert_form(module: &mut Module) {
    use super::expand::is_primitive;
    use crate::csir::{Op, Scalar, Space, Type, TypeId};

    assert_verifies(module);
    let module = &*module;
    let is_leaf = |ty: TypeId| ty.shape().is_some_and(|shape| !shape.is_matrix() && shape.scalar != Scalar::Double);
    let is_list = |ty| matches!(module.ty(ty), Type::Array { element, .. } if is_leaf(element));
    assert_eq!(module.functions().len(), 1);
    for global in module.globals().map(|id| module.global(id)) {
        let fits = match global.space {
            Space::Input | Space::Output => is_leaf(global.ty),
            Space::Uniform => {
                module.part_type(global.ty, 0) == Some(TypeId::UVEC4)
                    && matches!((global.location, global.binding), (Some(0), None) | (None, Some(_)))
            }
            Space::Private => is_list(global.ty) && global.initializer.is_some(),
            _ => matches!(module.ty(global.ty), Type::Texture(_)),
        };
        assert!(fits, "{global:?} is not hardened");
    }
    let (code, mut depth) = (&module.code, 0);
    for (at, inst) in code.insts.iter().enumerate() {
        let operands = code.operands(inst);
        let space = operands.first().and_then(|&first| code.root(first)).map(|root| module.global(root).space);
        let next = code.insts.get(at + 1).map(|next| next.op);
        depth += i32::from(matches!(inst.op, Op::If | Op::Loop)) - i32::from(inst.op == Op::End);
        let fits = match inst.op {
            Op::Var => depth == 0 && module.pointee(inst.ty).is_some_and(|ty| is_leaf(ty) || is_list(ty)),
            Op::Access => operands.len() == 2 && module.pointee(inst.ty).is_some_and(is_leaf),
            Op::Load => space != Some(Space::Output) && (is_leaf(inst.ty) || space == Some(Space::Handle)),
            Op::Store => space.is_none() || space == Some(Space::Output) && depth == 0,
            Op::If | Op::Loop => inst.ty == TypeId::VOID,
            Op::ExitIf | Op::ExitLoop | Op::Unreachable | Op::NextIteration | Op::Else | Op::End | Op::Discard => true,
            Op::Continue => next == Some(Op::Continuing),
            Op::Continuing => next == Some(Op::NextIteration),
            Op::Return => next.is_none(),
            Op::Select => inst.ty.shape().is_some_and(|shape| shape.booleans() == module.type_of(operands[0])),
            Op::Divide | Op::Rem | Op::ShiftLeft | Op::ShiftRight => is_leaf(inst.ty),
            op => is_primitive(op, inst.ty) && is_leaf(inst.ty),
        };
        assert!(fits, "{inst:?} is not hardened");
    }
    assert_eq!(code.insts.last().map(|last| last.op), Some(Op::Return));
}

/// Runs the verifier, with the globals that only this form has disguised as ordinary ones.
#[cfg(debug_assertions)]
fn assert_verifies(module: &mut Module) {
    use crate::csir::{Space, Violation, verify};
    use crate::mem::List;

    let Ok(declared) = List::copied(module.scratch(), &module.globals) else { return };
    for global in module.globals.iter_mut().map(|entry| &mut entry.global) {
        if global.space == Space::Uniform {
            global.binding = None;
        } else if global.built_in == Some(BuiltIn::LoopOverrun) {
            global.built_in = None;
            global.location = Some(u16::MAX.into());
        }
    }
    match verify(module) {
        Err(error) if error.violation() != Violation::OutOfMemory => panic!("{error}\n{}", module.display()),
        _ => (),
    }
    module.globals.copy_from_slice(&declared);
}
