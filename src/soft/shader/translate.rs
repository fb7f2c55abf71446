//! The steps from a hardened module to a [`Shader`].

use super::allocate::Allocation;
use super::alu::Alu;
use super::assemble::{Instruction, assemble};
use super::graph::{Built, Graph, Id, Kind, UniformWord};
use super::jit::JitProgram;
use super::pattern::TintPattern;
use super::ranges::indexed_slots;
use super::routine::Routine;
use super::scalarize::Scalarized;
use super::schedule::{Part, Phase};
use super::{BlockWord, IoScalar, PreparedLayout, Shader, Signal, Tables, Variant};
use crate::Limits;
use crate::csir::pass::HardenedModule;
use crate::csir::{BuiltIn, Error};
use crate::mem::{Boxed, HeapVec, List};
use crate::platform::Platform;
use crate::soft::simd::RowId;
use crate::soft::simd::encoder::Encoding;

const LOOP_OVERRUN: Signal = Signal::BuiltIn(BuiltIn::LoopOverrun);

impl Shader {
    pub fn new(
        platform: &'static dyn Platform,
        module: &HardenedModule,
        limits: &Limits,
        variant: &Variant,
    ) -> Result<Boxed<Self>, Error> {
        let mut stage = Scalarized::new(module)?;
        stage.lower(module, variant)?;
        let code = &mut List::new(stage.graph.scratch());
        let mut shader = Self::from_scalars(platform, &stage, limits, variant.encoding, code)?;
        // Up here, where the stack has room for it.
        if let Some(encoding) = variant.encoding {
            let Self { body, outputs, discarded, .. } = &mut *shader;
            let results = &mut outputs.iter().map(|io| io.row).chain(*discarded);
            body.jit = JitProgram::new(platform, encoding, code, &body.calls, results)?;
        }
        Ok(shader)
    }

    /// Leaves the instructions of the body in `code`.
    #[inline(never)]
    fn from_scalars<'s>(
        platform: &'static dyn Platform,
        stage: &Scalarized<'s>,
        limits: &Limits,
        encoding: Option<Encoding>,
        code: &mut List<'s, Instruction>,
    ) -> Result<Boxed<Self>, Error> {
        let graph = &stage.graph;
        let mut results = List::new(graph.scratch());
        results.extend(stage.outputs.iter().map(|&(_, value)| value).chain(stage.discarded))?;
        let live = &graph.live(&results)?;
        let find = |wanted: fn(Kind) -> bool| graph.ids().find(|&id| live[id.index()] && wanted(graph.kind(id)));

        let mut layout = PreparedLayout {
            constants: HeapVec::new(platform),
            uniforms: HeapVec::new(platform),
            block_words: HeapVec::new(platform),
            computed: HeapVec::new(platform),
        };
        let hoisted = hoisted(graph, live)?;
        let words = number_words(graph, live, &hoisted, &mut layout)?;
        let part = &mut Part { graph, live, phase: Phase::Prologue, encoding: None, results: &hoisted };
        let (prologue, rows) = assemble(platform, part, &words, limits, code)?;
        layout.computed.extend(hoisted.iter().filter_map(|&id| rows.value(id)).map(|row| row as RowId))?;
        drop(rows);

        *part = Part { phase: Phase::Body, encoding, results: &results, ..*part };
        let (body, rows) = assemble(platform, part, &words, limits, code)?;
        let row_of = |id| rows.value(id).map(|row| row as RowId);
        let shader = Self {
            prologue,
            body,
            layout,
            tables: Tables {
                constants: HeapVec::copied(platform, &stage.tables)?,
                indexed_slots: indexed_slots(graph, live, stage.uniform_slots)?,
            },
            inputs: io_scalars(platform, &stage.inputs, &rows)?,
            outputs: io_scalars(platform, &stage.outputs, &rows)?,
            active: find(|kind| kind == Kind::Active).and_then(row_of),
            discarded: stage.discarded.and_then(row_of),
            overrun: stage
                .outputs
                .iter()
                .find(|(io, _)| io.signal == LOOP_OVERRUN)
                .and_then(|&(_, value)| row_of(value)),
            indexes_blocks: find(|kind| matches!(kind, Kind::Call(Routine::BlockSlot(_), _))).is_some(),
            pattern: TintPattern::find(graph, &stage.outputs, &words, &rows).filter(|_| stage.discarded.is_none()),
            takes_derivatives: find(|kind| matches!(kind, Kind::Alu(Alu::Dfdx | Alu::Dfdy))).is_some(),
        };
        Ok(Boxed::new(platform, shader)?)
    }
}

/// The values that the prologue computes for the body.
fn hoisted<'s>(graph: &Graph<'s>, live: &[bool]) -> Built<List<'s, Id>> {
    let (mut hoisted, mut listed) = (List::new(graph.scratch()), graph.table(false)?);
    for user in graph.ids().filter(|&id| live[id.index()] && !graph.node(id).uniform) {
        for &id in graph.operands(user) {
            if graph.node(id).uniform && !graph.kind(id).is_leaf() && !core::mem::replace(&mut listed[id.index()], true)
            {
                hoisted.push(id)?;
            }
        }
    }
    Ok(hoisted)
}

/// Lists the constants and uniforms in `layout`. Gives the prepared word of each, and of each hoisted value.
fn number_words<'s>(
    graph: &Graph<'s>,
    live: &[bool],
    hoisted: &[Id],
    layout: &mut PreparedLayout,
) -> Built<List<'s, u32>> {
    let mut words = graph.table(0)?;
    let mut count = 0;
    let mut number = |id: Id| (words[id.index()], count) = (count, count + 1);
    let live_nodes = || graph.ids().filter(|id| live[id.index()]).map(|id| (id, graph.kind(id)));
    for (id, kind) in live_nodes() {
        if let Kind::Constant(word) = kind {
            number(id);
            layout.constants.push(word)?;
        }
    }
    for (id, kind) in live_nodes() {
        if let Kind::Uniform(UniformWord { block: None, word }) = kind {
            number(id);
            layout.uniforms.push(word)?;
        }
    }
    for (id, kind) in live_nodes() {
        if let Kind::Uniform(UniformWord { block: Some(block), word }) = kind {
            number(id);
            layout.block_words.push(BlockWord { block, word })?;
        }
    }
    hoisted.iter().for_each(|&id| number(id));
    Ok(words)
}

/// Those of `all` that have a row, in order.
fn io_scalars(platform: &'static dyn Platform, all: &[(IoScalar, Id)], rows: &Allocation) -> Built<HeapVec<IoScalar>> {
    let order = |io: &IoScalar| match io.signal {
        Signal::Location(location) => (false, location, io.component),
        Signal::BuiltIn(built_in) => (true, built_in as u8, io.component),
    };
    let mut io_scalars = HeapVec::new(platform);
    for io in all.iter().filter_map(|&(io, value)| Some(IoScalar { row: rows.value(value)? as RowId, ..io })) {
        io_scalars.insert_in_order(io, order)?;
    }
    Ok(io_scalars)
}
