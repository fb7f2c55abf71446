//! Hides the wait for square roots and quotients.
//!
//! The divider takes as long over one instruction as the rest of the processor does over four. It works alongside,
//! but only while the instructions that follow do not need its result, so independent chains are moved up.

use core::ops::Range;

use super::alu::Alu;
use super::graph::{Built, Graph, Id, Kind};
use crate::mem::List;

/// How many chains ahead a better one is looked for.
const WINDOW: usize = 16;

/// Rough cycles: for a chain's load and store, for each of its steps, and for the divider's.
const CHAIN: u32 = 6;
const STEP: u32 = 3;
const DIVISION: u32 = 40;

/// The time at which a value that is not yet placed is ready.
const NEVER: u32 = u32::MAX;

/// Nodes that pass the accumulator along.
#[derive(Clone, Copy)]
struct Chain {
    start: u32,
    end: u32,
    /// The cycles that it keeps the divider.
    dividing: u32,
}

impl Chain {
    fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

fn dividing(kind: Kind) -> u32 {
    match kind {
        Kind::Alu(Alu::Sqrt | Alu::Div) => DIVISION,
        Kind::Alu(Alu::InverseSqrt) => 2 * DIVISION,
        _ => 0,
    }
}

/// The nodes of `order` in a quicker order. `waits` tells those that have one user.
#[inline(never)]
pub(super) fn interleave<'s>(graph: &Graph<'s>, order: &[Id], waits: &[bool]) -> Built<List<'s, Id>> {
    // For each node, the divider's cycles on the longest way from it to the end of its block.
    let (mut urgency, mut ready) = (graph.table(0_u32)?, graph.table(0)?);
    for &id in order.iter().rev() {
        ready[id.index()] = NEVER;
        urgency[id.index()] += dividing(graph.kind(id));
        for &operand in graph.operands(id).iter().filter(|&&operand| graph.node(operand).block == graph.node(id).block)
        {
            urgency[operand.index()] = urgency[operand.index()].max(urgency[id.index()]);
        }
    }

    let mut placed = List::with_capacity(graph.scratch(), order.len())?;
    let mut window = heapless::Vec::<Chain, WINDOW>::new();
    let (mut unseen, mut clock, mut divider_free) = (0, 0, 0);
    let is_arithmetic = |chain: &Chain| matches!(graph.kind(order[chain.start as usize]), Kind::Alu(_));
    let is_wall =
        |chain: &Chain| matches!(graph.kind(order[chain.start as usize]), kind if kind.controlled().is_some());
    loop {
        while unseen < order.len() && !window.last().is_some_and(is_wall) {
            let chain = chain_at(graph, order, waits, unseen);
            let Ok(()) = window.push(chain) else { break };
            unseen = chain.end as usize;
        }
        // Only arithmetic moves up, and only while the divider has work, or some is in sight.
        let reorders = divider_free > clock || window.iter().any(|chain| chain.dividing > 0);
        let candidates = window.iter().enumerate().filter(|(at, chain)| *at == 0 || reorders && is_arithmetic(chain));
        let starts = candidates.map(|(at, chain)| {
            let nodes = &order[chain.range()];
            let operands = nodes.iter().flat_map(|&id| graph.operands(id)).filter(|operand| !nodes.contains(operand));
            let earliest = if chain.dividing > 0 { clock.max(divider_free) } else { clock };
            let start = operands.map(|operand| ready[operand.index()]).fold(earliest, u32::max);
            (start, core::cmp::Reverse(urgency[nodes[0].index()]), at)
        });
        let Some((start, _, best)) = starts.min() else { return Ok(placed) };

        let chain = window.remove(best);
        clock = start + CHAIN + STEP * (chain.end - chain.start).min(4);
        if chain.dividing > 0 {
            divider_free = start + chain.dividing;
        }
        for &id in &order[chain.range()] {
            ready[id.index()] = if chain.dividing > 0 { clock + chain.dividing } else { clock };
            placed.push(id)?;
        }
    }
}

/// The chain that starts at `order[start]`. It ends one step after a division, or when it is long.
fn chain_at(graph: &Graph, order: &[Id], waits: &[bool], start: usize) -> Chain {
    const LONGEST: usize = 16;
    let mut chain = Chain { start: start as u32, end: start as u32 + 1, dividing: dividing(graph.kind(order[start])) };
    let mut divided = false;
    for &[id, next] in order[start..].array_windows().take(LONGEST) {
        let goes_on =
            waits[id.index()] && matches!(graph.kind(next), Kind::Alu(_)) && graph.operands(next).contains(&id);
        if !goes_on || core::mem::replace(&mut divided, chain.dividing > 0) {
            break;
        }
        chain.end += 1;
        chain.dividing += dividing(graph.kind(next));
    }
    chain
}
