//! One compiled stage.

use crate::csir::{Dialect, Frozen, GlobalId, Module, Name, Stage};
use crate::glsl::{BlockLayout, Compiled};
use crate::mem::{HeapVec, OutOfMemory, Scratch, Shared};
use crate::platform::Platform;

/// A verified shader. It never changes, and a clone shares its memory.
#[derive(Clone)]
pub struct Shader(Shared<Contents>);

struct Contents {
    stage: Stage,
    dialect: Dialect,
    module: Frozen,
    undefined_function: Option<Name>,
    block_layouts: HeapVec<(GlobalId, BlockLayout)>,
    warnings: HeapVec<u8>,
    is_loaded: bool,
}

/// Where a module came from.
#[derive(Clone, Copy)]
pub(super) enum Origin<'c, 's> {
    Glsl(&'c Compiled<'s>),
    Csir,
    File,
}

impl Shader {
    pub(super) fn new(module: &Module, origin: Origin, warnings: HeapVec<u8>) -> Result<Self, OutOfMemory> {
        let platform: &'static dyn Platform = warnings.source();
        let compiled = if let Origin::Glsl(compiled) = origin { Some(compiled) } else { None };
        let contents = Contents {
            stage: module.stage(),
            dialect: module.dialect(),
            module: Frozen::new(platform, module)?,
            undefined_function: compiled.and_then(|compiled| compiled.undefined_function),
            block_layouts: HeapVec::copied(platform, compiled.map_or(&[], |compiled| &compiled.block_layouts))?,
            warnings,
            is_loaded: matches!(origin, Origin::File),
        };
        Shared::new(platform, contents).map(Self)
    }

    /// Its stage.
    pub fn stage(&self) -> Stage {
        self.0.stage
    }

    /// The language that it came from.
    pub fn dialect(&self) -> Dialect {
        self.0.dialect
    }

    /// The warnings of its compile, each line with its line break.
    pub fn warnings(&self) -> &str {
        self.0.warnings.as_str()
    }

    /// A copy of its CSIR, to print or to hand to a [`Target`](crate::target::Target).
    pub fn module<'s>(&self, scratch: &'s Scratch<'s>) -> Result<Module<'s>, OutOfMemory> {
        self.0.module.thaw(scratch)
    }

    /// A function that it calls, but that has no body.
    pub(super) fn undefined_function(&self) -> Option<Name> {
        self.0.undefined_function
    }

    /// Whether it came from a saved file.
    pub(super) fn is_loaded(&self) -> bool {
        self.0.is_loaded
    }

    /// Its uniform blocks, in the order of their ids.
    pub(super) fn block_layouts(&self) -> &[(GlobalId, BlockLayout)] {
        &self.0.block_layouts
    }
}

impl core::fmt::Debug for Shader {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_tuple("Shader").field(&self.stage()).finish()
    }
}
