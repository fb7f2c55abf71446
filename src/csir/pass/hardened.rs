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
//! - **Uniforms**, loose or in blocks, are one `Uniform` global: an array of `uvec4` slots, with a `location` of 0. It
//!   is read by an `Access` with one index that is in range, then `Load`, `Swizzle` or `Extract`, and `Bitcast`.
//! - **Textures** are `Handle` globals whose `binding` is the stage's sampler number. Each `Load` of one is direct.
//! - **Operations** are these alone. No integer is divided by 0, nor `i32::MIN` by -1, and shift counts are below 32.
//!   - `Add Subtract Multiply Divide Negate Abs Min Max Sign`, and `Rem` of integers;
//!   - `Floor Ceiling Truncate Round Sqrt InverseSqrt Exp2 Log2 Sin Cos Power Dot Dfdx Dfdy`;
//!   - the six comparisons, `And Or Not`, `Logand Logior Logxor Lognot ShiftLeft ShiftRight`;
//!   - `Select`, whose condition has the shape of its values, `Construct Splat Extract Swizzle Convert Bitcast`;
//!   - the eight `Sample` operations, `Fetch`, `TextureSize`, and `Discard`.
//!
//! Back ends guard texel addresses themselves, and give any number for a float that no integer can hold.

use crate::csir::{Frozen, Module};
use crate::mem::{OutOfMemory, Scratch};
use crate::platform::Platform;

/// A module in the hardened form. Only `harden` makes one.
pub(crate) struct HardenedModule<'s>(pub(super) Module<'s>);

impl<'s> core::ops::Deref for HardenedModule<'s> {
    type Target = Module<'s>;

    fn deref(&self) -> &Module<'s> {
        &self.0
    }
}

/// A hardened module, frozen.
pub(crate) struct Hardened(Frozen);

impl Hardened {
    pub fn new(platform: &'static dyn Platform, module: &HardenedModule) -> Result<Self, OutOfMemory> {
        Frozen::new(platform, module).map(Self)
    }

    pub fn thaw<'s>(&self, scratch: &'s Scratch<'s>) -> Result<HardenedModule<'s>, OutOfMemory> {
        self.0.thaw(scratch).map(HardenedModule)
    }
}
