//! Shaders, run for 64 vertices or pixels at a time.

use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

use super::simd::{Level, WIDTH, Words};
use super::texture::Textures;
use crate::Limits;
use crate::csir::pass::HardenedModule;
use crate::csir::{BuiltIn, Error, Interpolation};
use crate::mem::{Buffer, OutOfMemory};
use crate::platform::Platform;
use crate::program::Slot;

/// The vectors of a row.
pub(crate) const VECTORS: usize = 8;

/// The vertices or pixels of a batch. For derivatives, each four are a quad: (x, y), (x + 1, y), (x, y + 1) and
/// (x + 1, y + 1), with y as the fragment coordinate counts it.
pub(crate) const LANES: usize = VECTORS * WIDTH;

/// One scalar, for each lane of a batch. A `bool` is a mask.
#[derive(Clone, Copy, Debug, Default, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C, align(64))]
pub(crate) struct Row(pub [Words; VECTORS]);

impl Row {
    #[inline(always)]
    pub fn lanes(&self) -> &[u32; LANES] {
        zerocopy::transmute_ref!(self)
    }

    #[inline(always)]
    pub fn lanes_mut(&mut self) -> &mut [u32; LANES] {
        zerocopy::transmute_mut!(self)
    }
}

/// What a row holds before or after a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Signal {
    /// An attribute, a varying or a colour.
    Location(u8),
    BuiltIn(BuiltIn),
}

/// One scalar that goes into or comes out of a shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Port {
    pub signal: Signal,
    pub component: u8,
    pub interpolation: Interpolation,
    /// Its place in [`Workspace::rows`].
    pub row: u32,
}

/// Which part of a stage to translate, and how.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Variant {
    /// For each location, a bit for each component that is wanted.
    pub locations: [u8; 32],
    /// Whether position, point size and depth are wanted. Discards always are.
    pub built_ins: bool,
}

impl Variant {
    pub const WHOLE: Self = Self { locations: [0b1111; 32], built_ins: true };
}

/// What a shader reads, apart from its inputs.
#[derive(Clone, Copy)]
pub(crate) struct Resources<'a> {
    /// From [`Shader::prepare`].
    pub prepared: &'a [u32],
    pub textures: Textures<'a>,
}

/// How a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Outcome {
    /// A bit for each lane that was discarded.
    pub discarded: u64,
    /// Instructions times lanes. If it is over the budget, the run was cut short.
    pub work: u64,
}

/// The rows of one thread.
pub(crate) struct Workspace {
    pub rows: Buffer<Row>,
}

impl Workspace {
    pub fn new(platform: &'static dyn Platform) -> Self {
        Self { rows: Buffer::new(platform) }
    }

    /// Makes it large enough for `shader`.
    pub fn reserve(&mut self, shader: &Shader) -> Result<(), OutOfMemory> {
        self.rows.resize(self.rows.len().max(shader.rows), Row::default())
    }
}

/// One stage, translated.
pub(crate) struct Shader {
    inputs: Buffer<Port>,
    outputs: Buffer<Port>,
    rows: usize,
}

impl Shader {
    pub fn new(_: &'static dyn Platform, _: &HardenedModule, _: &Limits, _: &Variant) -> Result<Self, Error> {
        Err(Error::Unsupported("running shaders"))
    }

    /// The rows to fill before each run, which overwrites them: only those that are read, ordered by signal.
    pub fn inputs(&self) -> &[Port] {
        &self.inputs
    }

    /// The rows that hold the wanted results after a run, ordered by signal. Several may be one row, or an input's.
    pub fn outputs(&self) -> &[Port] {
        &self.outputs
    }

    pub fn discards(&self) -> bool {
        false
    }

    /// Whether lanes must come in quads, with these textures. Otherwise any pixels may share a batch.
    pub fn needs_quads(&self, _: &[super::texture::Unit]) -> bool {
        false
    }

    /// How many words [`prepare`](Self::prepare) gives.
    pub fn prepared_words(&self) -> usize {
        0
    }

    /// Does the work that depends on `uniforms` alone. Runs need only `prepared` afterwards.
    pub fn prepare(&self, _: Level, _: &mut Workspace, _uniforms: &[Slot], _prepared: &mut [u32]) {}

    /// Runs one batch. `active` has a bit for each lane that counts, a quad's helpers included.
    pub fn run(&self, _: Level, _: &mut Workspace, _: &Resources, _active: u64, _budget: u64) -> Outcome {
        Outcome { discarded: 0, work: 0 }
    }
}
