//! Shaders, run for 64 vertices or pixels at a time.
//!
//! | Step | Files |
//! |---|---|
//! | A hardened module becomes a [`graph`] of scalar operations | [`scalarize`], [`flow`], [`arithmetic`], [`simplify`] |
//! | Its uniform nodes make a prologue, which runs once for a draw; the rest make the body | [`translate`] |
//! | Each gets an order, rows for its values, and instructions | [`schedule`], [`allocate`], [`assemble`] |
//! | Those are fused into bytecode, and interpreted | [`fuse`], [`table`], [`interpreter`] |
//! | Or the body's become machine code, where the platform allows | [`jit`] |
//! | Both call out for look-ups, indexed arrays and the like | [`routine`] |

mod allocate;
mod alu;
mod arithmetic;
mod assemble;
mod blocks;
mod flow;
mod forms;
mod fuse;
mod graph;
mod integer;
mod interpreter;
#[cfg(feature = "ffi")]
mod invocation;
mod jit;
mod math;
pub(super) mod pattern;
mod ranges;
mod routine;
mod run;
mod scalarize;
mod schedule;
mod simplify;
mod table;
#[cfg(test)]
mod tests;
mod translate;

use core::ops::Range;

pub(crate) use blocks::{Blocks, BoundBlock};
use interpreter::Program;
#[cfg(feature = "ffi")]
pub(crate) use invocation::{Invocation, LentTexture};
use pattern::TintPattern;
use routine::Routine;
use run::{Halt, Run};

use super::budget::Meter;
use super::simd::encoder::Encoding;
pub(crate) use super::simd::{LANES, Row, VECTORS};
use super::simd::{Lanes, Level, RowId, WIDTH, apart};
use super::texture::{SCRATCH_ROWS, Textures, Unit};
use crate::backend::Error;
use crate::csir::{BuiltIn, Interpolation};
use crate::mem::{HeapVec, OutOfMemory};
use crate::platform::Platform;
use crate::program::Slot;

/// What a row holds before or after a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Signal {
    /// An attribute, a varying or a colour.
    Location(u8),
    BuiltIn(BuiltIn),
}

/// One scalar that goes into or comes out of a shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct IoScalar {
    pub signal: Signal,
    pub component: u8,
    pub interpolation: Interpolation,
    pub at_centroid: bool,
    /// Its place in [`Workspace::rows`].
    pub row: RowId,
}

/// Rows that hold nothing before and after a run, by what their borrowers keep there.
#[derive(Clone, Copy)]
pub(crate) enum SpareRow {
    Zeros = 1,
    PrimitiveNumbers,
    LowWords,
    HighWords,
    W,
    CentroidX,
    CentroidY,
    /// The first of eight.
    Rises,
}

const _: () = assert!(SpareRow::Rises as u32 + 8 <= allocate::RESERVED_ROWS);

impl SpareRow {
    pub const fn id(self) -> RowId {
        self as RowId
    }
}

/// Which part of a stage to translate, and how.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Variant {
    /// For each location, a bit for each component that is wanted.
    pub locations: [u8; 32],
    /// Whether a fourth component that is always the float 1 is wanted. What lacks one counts as having that.
    pub opaque_alpha: bool,
    /// What to make machine code for.
    pub encoding: Option<Encoding>,
}

impl Variant {
    pub const WHOLE: Self = Self { locations: [0b1111; 32], opaque_alpha: true, encoding: None };

    fn wants(&self, io: &IoScalar) -> bool {
        match io.signal {
            Signal::Location(at) => {
                self.locations.get(usize::from(at)).is_some_and(|bits| bits >> io.component & 1 == 1)
            }
            Signal::BuiltIn(_) => true,
        }
    }
}

/// What a shader reads, apart from its inputs.
#[derive(Clone, Copy)]
pub(crate) struct Resources<'a> {
    /// From [`Shader::prepare`].
    pub prepared: &'a [u32],
    pub blocks: Blocks<'a>,
    pub textures: Textures<'a>,
}

/// The lanes of a batch that matter, with a bit for each.
#[derive(Clone, Copy)]
pub(crate) struct Coverage {
    /// Those that must run: the real ones, and those that help their quads with derivatives.
    pub active: u64,
    /// The vertices, or the covered pixels.
    pub real: u64,
}

/// The rows of one thread.
pub(crate) struct Workspace {
    pub rows: HeapVec<Row>,
}

impl Workspace {
    pub fn new(platform: &'static dyn Platform) -> Self {
        Self { rows: HeapVec::new(platform) }
    }

    /// Makes it large enough for `shader`.
    pub fn reserve(&mut self, shader: &Shader) -> Result<(), OutOfMemory> {
        let needed = shader.body.rows.max(shader.prologue.rows) + SCRATCH_ROWS;
        self.rows.resize(self.rows.len().max(needed), Row::default())
    }
}

/// One stage, translated.
pub(crate) struct Shader {
    prologue: Program,
    body: Program,
    layout: PreparedLayout,
    tables: Tables,
    inputs: HeapVec<IoScalar>,
    outputs: HeapVec<IoScalar>,
    /// The row in which the body wants the mask of the lanes that count.
    active: Option<RowId>,
    /// The row in which it leaves the mask of the discarded lanes.
    discarded: Option<RowId>,
    /// The row in which it leaves 1 for the lanes that had a loop cut short.
    overrun: Option<RowId>,
    takes_derivatives: bool,
    /// All that it does, if that is simple enough for spans.
    pub pattern: Option<TintPattern>,
    indexes_blocks: bool,
}

/// The arrays that a shader indexes, but for its variables and its blocks.
struct Tables {
    /// One after another.
    constants: HeapVec<u32>,
    /// The uniform slots that an index can reach. They end the prepared words.
    indexed_slots: Range<u32>,
}

#[derive(Clone, Copy)]
struct BlockWord {
    block: u8,
    word: u32,
}

/// What the prepared words are, in order.
struct PreparedLayout {
    constants: HeapVec<u32>,
    /// Single words of the uniforms.
    uniforms: HeapVec<u32>,
    block_words: HeapVec<BlockWord>,
    /// The rows in which the prologue leaves its results.
    computed: HeapVec<RowId>,
}

impl Shader {
    /// The rows to fill before each run, which overwrites them: only those that are read, ordered by signal.
    pub fn inputs(&self) -> &[IoScalar] {
        &self.inputs
    }

    /// The rows that hold the wanted results after a run, ordered by signal. Several may be one row, or an input's.
    pub fn outputs(&self) -> &[IoScalar] {
        &self.outputs
    }

    pub fn discards(&self) -> bool {
        self.discarded.is_some()
    }

    /// Whether [`prepare`](Self::prepare) or a run needs bound blocks.
    pub fn reads_blocks(&self) -> bool {
        self.indexes_blocks || !self.layout.block_words.is_empty()
    }

    /// Whether a run may need them.
    pub fn indexes_blocks(&self) -> bool {
        self.indexes_blocks
    }

    /// Whether lanes must come in quads, with these textures. Otherwise any pixels may share a batch.
    pub fn needs_quads(&self, units: &[Unit]) -> bool {
        self.takes_derivatives
            || self
                .body
                .calls
                .iter()
                .any(|call| matches!(call.routine, Routine::Texture(lookup) if lookup.needs_quads(units)))
    }

    /// How many words [`prepare`](Self::prepare) gives.
    pub fn prepared_words(&self) -> usize {
        let PreparedLayout { constants, uniforms, block_words, computed } = &self.layout;
        // An instruction without words names the first.
        (constants.len() + uniforms.len() + block_words.len() + computed.len()).max(1)
            + 4 * self.tables.indexed_slots.len()
    }

    /// Does the work that depends on `uniforms` and `blocks` alone. Runs need `prepared`, and the same blocks.
    pub fn prepare(
        &self,
        level: Level,
        workspace: &mut Workspace,
        uniforms: &[Slot],
        blocks: Blocks,
        prepared: &mut [u32],
    ) {
        let (layout, slots) = (&self.layout, &self.tables.indexed_slots);
        if let Some(indexed) = uniforms.get(slots.start as usize..slots.end as usize).filter(|_| !slots.is_empty()) {
            prepared[self.prepared_words() - 4 * indexed.len()..].copy_from_slice(indexed.as_flattened());
        }
        let (constants, rest) = prepared.split_at_mut(layout.constants.len());
        constants.copy_from_slice(&layout.constants);
        let (loose, rest) = rest.split_at_mut(layout.uniforms.len());
        for (word, &source) in loose.iter_mut().zip(layout.uniforms.iter()) {
            *word = uniforms.as_flattened().get(source as usize).copied().unwrap_or(0);
        }
        let mut places = rest.iter_mut();
        for of_one_block in layout.block_words.chunk_by(|a, b| a.block == b.block) {
            let words = blocks.bytes(of_one_block[0].block).as_chunks().0;
            for (source, place) in of_one_block.iter().zip(&mut places) {
                *place = words.get(source.word as usize).copied().map_or(0, u32::from_le_bytes);
            }
        }
        if !layout.computed.is_empty() {
            self.run_prologue(level, workspace, blocks, prepared);
        }
    }

    fn run_prologue(&self, level: Level, workspace: &mut Workspace, blocks: Blocks, prepared: &mut [u32]) {
        let layout = &self.layout;
        let resources = &Resources { prepared, blocks, textures: Textures::NONE };
        let (program, meter) = (&self.prologue, &mut { Meter::FREE });
        let mut run = Run { program, rows: &mut workspace.rows, resources, tables: &self.tables, active: 1, meter };
        let ended = level.dispatch(&mut run);
        // The body needs the same rows and words, and so reports that they are missing.
        let Ok(()) = ended else { return };
        let computed = &mut prepared[layout.constants.len() + layout.uniforms.len() + layout.block_words.len()..];
        for (word, &row) in computed.iter_mut().zip(layout.computed.iter()) {
            *word = workspace.rows[usize::from(row)].lanes()[0];
        }
    }

    /// Runs one batch, and gives a bit for each active lane that was discarded. If it fails, the `meter` knows why.
    #[inline(always)]
    pub fn run<S: Lanes>(
        &self,
        simd: S,
        workspace: &mut Workspace,
        resources: &Resources,
        Coverage { active, real }: Coverage,
        meter: &mut Meter,
    ) -> u64 {
        let rows = &mut *workspace.rows;
        if let Some(row) = self.active {
            apart!(simd.confined(
                for (vector, bits) in rows[usize::from(row)].0.iter_mut().zip(active.to_le_bytes()) {
                    *vector = simd.mask(bits).words();
                }
            ));
        }
        let mut run = Run { program: &self.body, rows, resources, tables: &self.tables, active, meter };
        let ended = match &self.body.jit {
            Some(jit) if jit.suits(simd) => jit.run(simd, &mut run),
            _ if self.body.bytecode.payloads().len() == 0 => Ok(()),
            _ => simd.enter(&mut run),
        };
        match (ended, self.overrun) {
            (Ok(()), Some(row)) if lanes_with_bit(simd, &rows[usize::from(row)], 0) & real != 0 => {
                meter.fail(Error::LoopRounds);
            }
            (Ok(()) | Err(Halt::Spent), _) => {}
            (Err(Halt::TooSmall), _) => meter.fail(OutOfMemory::Platform.into()),
        }
        let Some(discarded) = self.discarded else { return 0 };
        lanes_with_bit(simd, &rows[usize::from(discarded)], 31) & active
    }
}

/// A bit for each lane of `row` that has this `bit` set.
#[inline(always)]
fn lanes_with_bit<S: Lanes>(simd: S, row: &Row, bit: u32) -> u64 {
    let mut lanes = 0;
    for vector in 0..VECTORS {
        lanes |= u64::from((simd.load_int(&row.0[vector]) << (31 - bit)).sign_bits()) << (vector * WIDTH);
    }
    lanes
}

/// [`Shader::run`], for callers outside lane code.
#[cfg(any(test, feature = "ffi"))]
struct Batch<'a, 'm> {
    shader: &'a Shader,
    workspace: &'a mut Workspace,
    resources: &'a Resources<'a>,
    active: u64,
    meter: &'a mut Meter<'m>,
}

#[cfg(any(test, feature = "ffi"))]
impl super::simd::Vectorized for Batch<'_, '_> {
    type Output = u64;

    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) -> u64 {
        let coverage = Coverage { active: self.active, real: self.active };
        self.shader.run(simd, self.workspace, self.resources, coverage, self.meter)
    }
}
