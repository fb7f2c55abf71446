//! Branches and loops become masks, with jumps over code that no lane needs.

use core::ops::Range;

use super::alu::Alu;
use super::graph::{Built, Graph, Id, Kind, RegionId, VariableId};
use crate::csir::{InstId, Module, Op};
use crate::mem::List;

/// Code that costs no more than this is cheaper to run for nothing than to test for and jump over.
const CHEAP: u32 = 10;

/// What is known of the code ahead, for each instruction.
#[derive(Clone, Copy, Default)]
struct Outlook {
    /// Roughly the scalar operations before it.
    cost_before: u32,
    /// For a marker, the one that ends its block.
    block_end: u32,
}

/// Where a variable is loaded, and where it gets its first value.
#[derive(Clone, Copy, Default)]
pub(super) struct Usage {
    /// The first and the last load.
    pub loads: Option<[u32; 2]>,
    /// The start of the block with the last store that comes before all loads.
    pub set_up_in: Option<u32>,
}

#[derive(Clone, Copy)]
enum Lanes {
    All,
    /// Those of `mask`, but for any that have left the loop since it had seen `exits`.
    Branch {
        condition: Id,
        mask: Id,
        exits: u32,
    },
    /// Those of the innermost loop.
    Loop,
}

#[derive(Clone, Copy)]
struct Loop {
    /// The lanes that are still in it.
    mask: VariableId,
    /// How many exits have been lowered so far.
    exits: u32,
    /// How many of them a test for the end has seen.
    tested: u32,
}

/// An open block.
struct Frame {
    instructions: Range<u32>,
    lanes: Lanes,
    /// Its region and the outer one, if it has jumps.
    regions: Option<[RegionId; 2]>,
}

pub(super) struct Flow<'s> {
    outlook: List<'s, Outlook>,
    outermost: Frame,
    frames: List<'s, Frame>,
    loops: List<'s, Loop>,
}

impl<'s> Flow<'s> {
    pub fn new(module: &Module<'s>, body: impl Iterator<Item = InstId>) -> Built<Self> {
        let scratch = module.scratch();
        let mut outlook = List::filled(scratch, module.inst_count(), Outlook::default())?;
        let (mut open, mut cost) = (List::<InstId>::new(scratch), 0_u32);
        for id in body {
            let inst = module.inst(id);
            outlook[id.index()].cost_before = cost;
            if matches!(inst.op, Op::Else | Op::End)
                && let Some(marker) = open.pop()
            {
                outlook[marker.index()].block_end = id.0;
            }
            if matches!(inst.op, Op::If | Op::Else | Op::Loop) {
                open.push(id)?;
            }
            cost = cost.saturating_add(estimate(module, id));
        }
        let outermost = Frame { instructions: 0..u32::MAX, lanes: Lanes::All, regions: None };
        Ok(Self { outlook, outermost, frames: List::new(scratch), loops: List::new(scratch) })
    }

    fn frame(&self) -> &Frame {
        self.frames.last().unwrap_or(&self.outermost)
    }

    fn is_cheap(&self, instructions: &Range<u32>) -> bool {
        let [start, end] = [instructions.start, instructions.end].map(|at| self.outlook[at as usize].cost_before);
        end - start <= CHEAP
    }

    fn block_of(&self, marker: InstId) -> Range<u32> {
        marker.0..self.outlook[marker.index()].block_end
    }

    fn exits(&self) -> u32 {
        self.loops.last().map_or(0, |innermost| innermost.exits)
    }

    /// The lanes that are running here.
    pub fn mask(&self, graph: &mut Graph) -> Built {
        match (self.frame().lanes, self.loops.last()) {
            (Lanes::Loop, Some(innermost)) => graph.read(innermost.mask, 0),
            (Lanes::Branch { mask, exits, .. }, Some(innermost)) if exits != innermost.exits => {
                let remaining = graph.read(innermost.mask, 0)?;
                graph.binary(Alu::And, mask, remaining)
            }
            (Lanes::Branch { mask, .. }, _) => Ok(mask),
            _ => graph.intern(Kind::Active, &[]),
        }
    }

    /// The lanes that a store at `at` may change, or `None` if those that are not running will never notice.
    pub fn store_mask(&self, graph: &mut Graph, at: InstId, usage: &mut Usage, whole: bool) -> Built<Option<Id>> {
        let Frame { instructions: block, lanes, .. } = self.frame();
        let Some([first_load, last_load]) = usage.loads else { return Ok(None) };
        if whole && at.0 < first_load {
            usage.set_up_in = Some(block.start);
        }
        let loaded_only_here = block.start <= first_load && last_load < block.end;
        let outer_block = self.frames.iter().nth_back(1).unwrap_or(&self.outermost).instructions.start;
        let unseen = match lanes {
            Lanes::All => true,
            _ if !loaded_only_here => false,
            _ if whole && at.0 < first_load => true,
            // A lane that has left comes back only through the block around the loop.
            Lanes::Loop => self.loops.len() == 1 || usage.set_up_in == Some(outer_block),
            Lanes::Branch { .. } => self.loops.is_empty(),
        };
        if unseen { Ok(None) } else { self.mask(graph).map(Some) }
    }

    /// Starts the block of an `If`, or of an `Else` with the opposite condition.
    pub fn begin_branch(&mut self, graph: &mut Graph, marker: InstId, condition: Id) -> Built<()> {
        let instructions = self.block_of(marker);
        let mask = match self.frame().lanes {
            // With no jump and no loop inside, it does not matter what lanes that do not count do.
            Lanes::All if self.is_cheap(&instructions) => condition,
            _ => self.mask(graph).and_then(|outer| graph.binary(Alu::And, outer, condition))?,
        };
        let mut regions = None;
        if !self.is_cheap(&instructions) {
            let [inner, _] = *regions.insert(graph.open()?);
            graph.push(Kind::Skip(inner), &[mask])?;
        }
        self.frames.push(Frame { instructions, lanes: Lanes::Branch { condition, mask, exits: self.exits() }, regions })
    }

    pub fn begin_else(&mut self, graph: &mut Graph, marker: InstId) -> Built<()> {
        let Lanes::Branch { condition, .. } = self.frame().lanes else { return Ok(()) };
        self.close(graph)?;
        let opposite = graph.not(condition)?;
        self.begin_branch(graph, marker, opposite)
    }

    pub fn begin_loop(&mut self, graph: &mut Graph, marker: InstId) -> Built<()> {
        let (mask, entering) = (graph.add_variable(1)?, self.mask(graph)?);
        graph.write(mask, 0, entering)?;
        let regions @ [inner, _] = graph.open()?;
        graph.push(Kind::Start(inner), &[])?;
        self.loops.push(Loop { mask, exits: 0, tested: 0 })?;
        self.frames.push(Frame { instructions: self.block_of(marker), lanes: Lanes::Loop, regions: Some(regions) })
    }

    pub fn exit_loop(&mut self, graph: &mut Graph) -> Built<()> {
        let leaving = self.mask(graph)?;
        let Some(innermost) = self.loops.last_mut() else { return Ok(()) };
        innermost.exits += 1;
        let before = graph.read(innermost.mask, 0)?;
        let staying = graph.binary(Alu::NotAnd, leaving, before)?;
        graph.write(innermost.mask, 0, staying)
    }

    /// Ends a construct at its `End`. Lanes that are `discarded` do not keep a loop going.
    pub fn end(&mut self, graph: &mut Graph, marker: InstId, discarded: Option<VariableId>) -> Built<()> {
        if let Frame { lanes: Lanes::Loop, regions: Some([inner, _]), .. } = *self.frame() {
            // A jump of its own, since the assembler may swap the test below for the loop's first one.
            if let Some(variable) = discarded {
                let (discarded, staying) = (graph.read(variable, 0)?, self.mask(graph)?);
                let alive = graph.binary(Alu::NotAnd, discarded, staying)?;
                graph.push(Kind::Skip(inner), &[alive])?;
            }
            let staying = self.mask(graph)?;
            if graph.word(staying) != Some(0) {
                graph.push(Kind::Repeat(inner), &[staying])?;
            }
            self.loops.pop();
        }
        self.close(graph)?;
        self.leave_if_empty(graph, marker)
    }

    fn close(&mut self, graph: &mut Graph) -> Built<()> {
        self.frames.pop().and_then(|frame| frame.regions).map_or(Ok(()), |regions| graph.close(regions))
    }

    /// Jumps out of a loop whose last lanes may just have left, if much of the round is still to come.
    fn leave_if_empty(&mut self, graph: &mut Graph, at: InstId) -> Built<()> {
        if let Frame { lanes: Lanes::Loop, regions: Some([inner, _]), ref instructions } = *self.frame()
            && !self.is_cheap(&(at.0..instructions.end))
            && let Some(innermost) = self.loops.last_mut()
            && core::mem::replace(&mut innermost.tested, innermost.exits) != innermost.exits
        {
            let staying = graph.read(innermost.mask, 0)?;
            graph.push(Kind::Skip(inner), &[staying])?;
        }
        Ok(())
    }
}

/// Roughly the scalar operations of an instruction.
fn estimate(module: &Module, id: InstId) -> u32 {
    let inst = module.inst(id);
    let components = |ty| module.word_count(ty).min(4);
    match inst.op {
        Op::Loop | Op::Sin | Op::Cos | Op::Exp2 | Op::Log2 | Op::Power | Op::Rem => CHEAP + 1,
        _ if super::scalarize::is_look_up(inst.op) => CHEAP + 1,
        Op::Load | Op::Access | Op::Construct | Op::Splat | Op::Extract | Op::Swizzle | Op::Bitcast => 0,
        Op::Store | Op::Dot => components(module.type_of(module.operands(id)[1])),
        Op::Sqrt | Op::InverseSqrt | Op::Divide => 4 * components(inst.ty),
        _ => components(inst.ty),
    }
}
