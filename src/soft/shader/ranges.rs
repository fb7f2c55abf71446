//! Which uniform slots a shader's indices can reach, so that a draw copies only those.

use core::ops::Range;

use super::alu::Alu;
use super::graph::{Built, Graph, Kind};
use super::routine::Routine;

/// The least and the greatest that a value can be, as an `int`.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Bounds {
    low: i32,
    high: i32,
}

impl Bounds {
    const ANY: Self = Self { low: i32::MIN, high: i32::MAX };

    /// Of `alu` on values within `a` and `b`, if it knows any.
    fn of(alu: Alu, a: Self, b: Self) -> Option<Self> {
        let constant = (b.low == b.high).then_some(b.low);
        let scaled = |factor: i32| Some((a.low.checked_mul(factor)?, a.high.checked_mul(factor)?));
        let (low, high) = match (alu, constant) {
            (Alu::IntMin, _) => (a.low.min(b.low), a.high.min(b.high)),
            (Alu::IntMax, _) => (a.low.max(b.low), a.high.max(b.high)),
            (Alu::IntAdd, _) => (a.low.checked_add(b.low)?, a.high.checked_add(b.high)?),
            (Alu::IntMul, Some(factor @ 0..)) => scaled(factor)?,
            (Alu::ShiftLeft, Some(count @ 0..31)) => scaled(1 << count)?,
            (Alu::And, Some(mask @ 0..)) => (0, mask),
            // Unsigned numbers are compared with their top bits flipped.
            (Alu::Xor, Some(i32::MIN)) if a.high < 0 || a.low >= 0 => (a.low ^ i32::MIN, a.high ^ i32::MIN),
            _ => return None,
        };
        Some(Self { low, high })
    }
}

/// A range of the `slots` that holds all which the `live` nodes read by an index.
pub(super) fn indexed_slots(graph: &Graph, live: &[bool], slots: u32) -> Built<Range<u32>> {
    let reads =
        graph.ids().filter(|&id| live[id.index()] && matches!(graph.kind(id), Kind::Call(Routine::UniformSlot, _)));
    let mut reads = reads.peekable();
    if reads.peek().is_none() {
        return Ok(0..0);
    }
    let mut bounds = graph.table(Bounds::ANY)?;
    for id in graph.ids() {
        bounds[id.index()] = match (graph.kind(id), graph.operands(id)) {
            (Kind::Constant(word), _) => Bounds { low: word.cast_signed(), high: word.cast_signed() },
            (Kind::Alu(alu), [a, b]) => Bounds::of(alu, bounds[a.index()], bounds[b.index()]).unwrap_or(Bounds::ANY),
            _ => Bounds::ANY,
        };
    }
    let (mut start, mut end) = (slots, 0);
    for read in reads {
        let Bounds { low, high } = bounds[graph.operands(read)[0].index()];
        start = start.min(low.max(0).cast_unsigned());
        end = end.max(high.max(0).cast_unsigned() + 1);
    }
    Ok(start..end.clamp(start, slots))
}
