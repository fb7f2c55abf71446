//! The stencil test, on the 32 bytes of four blocks at once.

use zerocopy::transmute;

use crate::backend::{Compare, StencilFace, StencilOp};
use crate::soft::depth::StencilPlane;
use crate::soft::grid::BYTE_MASKS;
use crate::soft::simd::{I32, Lanes, WIDTH};

/// The blocks in a vector of bytes.
pub(super) const BLOCKS: usize = 4;

const fn every_byte(byte: u8) -> i32 {
    i32::from_ne_bytes([byte; 4])
}

/// Any operation, as steps that mostly do nothing.
#[derive(Clone, Copy, Debug)]
struct Update {
    keep: i32,
    flip: i32,
    /// These wrap, saturate upwards and saturate downwards.
    add: i32,
    raise: i32,
    lower: i32,
}

impl Update {
    /// `None` if it changes nothing.
    fn new(op: StencilOp, face: &StencilFace) -> Option<Self> {
        const SAME: Update = Update { keep: -1, flip: 0, add: 0, raise: 0, lower: 0 };
        let update = match op {
            StencilOp::Keep => return None,
            StencilOp::Zero => Self { keep: 0, ..SAME },
            StencilOp::Replace => Self { keep: 0, flip: every_byte(face.reference), ..SAME },
            StencilOp::Increment => Self { raise: every_byte(1), ..SAME },
            StencilOp::Decrement => Self { lower: every_byte(1), ..SAME },
            StencilOp::IncrementWrap => Self { add: every_byte(1), ..SAME },
            StencilOp::DecrementWrap => Self { add: -1, ..SAME },
            StencilOp::Invert => Self { flip: -1, ..SAME },
        };
        (face.write_mask != 0).then_some(update)
    }

    /// The bits of `values` that it changes.
    #[inline(always)]
    fn changes<S: Lanes>(&self, values: I32<S>) -> I32<S> {
        (values & self.keep ^ self.flip).add_8(self.add).add_saturating_8(self.raise).sub_saturating_8(self.lower)
            ^ values
    }
}

/// The state for one face.
#[derive(Clone, Copy, Debug)]
pub(super) struct StencilTest {
    /// A value passes if its bits in `read_mask`, plus `shift`, are `span` at most. `invert` turns that round.
    read_mask: i32,
    shift: i32,
    span: i32,
    invert: i32,
    write_mask: i32,
    fail: Option<Update>,
    depth_fail: Option<Update>,
    pass: Option<Update>,
}

/// Four different blocks, or ones that have no lanes after their first time.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Quartet {
    pub blocks: [u8; BLOCKS],
    pub covered: [u8; BLOCKS],
    /// Those that pass the depth test.
    pub near: [u8; BLOCKS],
}

impl StencilTest {
    pub fn new(face: &StencilFace) -> Self {
        let reference = face.reference & face.read_mask;
        let (first, last) = match face.compare {
            Compare::Always | Compare::Never => (0, u8::MAX),
            Compare::Equal | Compare::NotEqual => (reference, reference),
            Compare::LessEqual | Compare::Greater => (reference, u8::MAX),
            Compare::GreaterEqual | Compare::Less => (0, reference),
        };
        let inverts = matches!(face.compare, Compare::Never | Compare::NotEqual | Compare::Greater | Compare::Less);
        Self {
            read_mask: every_byte(face.read_mask),
            shift: every_byte(first.wrapping_neg()),
            span: every_byte(last - first),
            invert: -i32::from(inverts),
            write_mask: every_byte(face.write_mask),
            fail: Update::new(face.fail, face).filter(|_| face.compare != Compare::Always),
            depth_fail: Update::new(face.depth_fail, face),
            pass: Update::new(face.pass, face),
        }
    }

    /// Whether a fragment that fails the depth test may still change the stencil.
    pub fn needs_hidden_fragments(&self) -> bool {
        self.fail.is_some() || self.depth_fail.is_some()
    }

    /// Tests and updates the covered lanes, and gives those that pass both tests.
    #[inline(always)]
    pub fn apply<S: Lanes>(&self, simd: S, plane: &mut StencilPlane, quartet: Quartet) -> [u8; BLOCKS] {
        let values = pick(simd, plane, quartet.blocks);
        let near = pick(simd, &BYTE_MASKS, quartet.near);
        let accepted = (values & self.read_mask).add_8(self.shift).sub_saturating_8(self.span).equal_8(0) ^ self.invert;
        let passed = accepted & near;
        let mut changes = simd.int(0);
        if let Some(update) = &self.pass {
            changes = update.changes(values) & passed;
        }
        if self.needs_hidden_fragments() {
            let covered = pick(simd, &BYTE_MASKS, quartet.covered);
            if let Some(update) = &self.fail {
                changes = changes | update.changes(values) & accepted.not_and(covered);
            }
            if let Some(update) = &self.depth_fail {
                changes = changes | update.changes(values) & near.not_and(accepted & covered);
            }
        }
        let values: [[u8; WIDTH]; BLOCKS] = transmute!((values ^ changes & self.write_mask).words());
        // A block's first time counts, so that goes last.
        for at in (0..BLOCKS).rev() {
            plane[usize::from(quartet.blocks[at])] = values[at];
        }
        passed.sign_bits_8().to_le_bytes()
    }
}

#[inline(always)]
fn pick<S: Lanes>(simd: S, table: &[[u8; WIDTH]; 256], [a, b, c, d]: [u8; BLOCKS]) -> I32<S> {
    simd.quarters([&table[usize::from(a)], &table[usize::from(b)], &table[usize::from(c)], &table[usize::from(d)]])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::soft::simd::{Level, Vectorized};

    struct Apply<'a>(StencilTest, &'a mut StencilPlane, Quartet);

    impl Vectorized for Apply<'_> {
        type Output = [u8; BLOCKS];

        fn run<S: Lanes>(self, simd: S) -> Self::Output {
            self.0.apply(simd, self.1, self.2)
        }
    }

    /// The new value, and whether both tests pass.
    fn reference(face: &StencilFace, value: u8, is_near: bool) -> (u8, bool) {
        let order = (face.reference & face.read_mask).cmp(&(value & face.read_mask));
        let accepted = match face.compare {
            Compare::Never => false,
            Compare::Less => order.is_lt(),
            Compare::Equal => order.is_eq(),
            Compare::LessEqual => order.is_le(),
            Compare::Greater => order.is_gt(),
            Compare::NotEqual => order.is_ne(),
            Compare::GreaterEqual => order.is_ge(),
            Compare::Always => true,
        };
        let on_accepted = if is_near { face.pass } else { face.depth_fail };
        let new = match if accepted { on_accepted } else { face.fail } {
            StencilOp::Keep => value,
            StencilOp::Zero => 0,
            StencilOp::Replace => face.reference,
            StencilOp::Increment => value.saturating_add(1),
            StencilOp::Decrement => value.saturating_sub(1),
            StencilOp::IncrementWrap => value.wrapping_add(1),
            StencilOp::DecrementWrap => value.wrapping_sub(1),
            StencilOp::Invert => !value,
        };
        (new & face.write_mask | value & !face.write_mask, accepted && is_near)
    }

    #[test]
    fn every_comparison_and_operation_matches_the_reference() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut plane = [[0; WIDTH]; 256];
        for level in Level::all().into_iter().cycle().take(6000) {
            let [fail, depth_fail, pass] = [(); 3].map(|()| StencilOp::from_repr(random.u8(..8)).unwrap());
            let compare = Compare::from_repr(random.u8(..8)).unwrap();
            let mut byte = || [0, 1, 254, 255, 255, random.u8(..)][random.usize(..6)];
            let face = StencilFace {
                compare,
                reference: byte(),
                read_mask: byte(),
                write_mask: byte(),
                fail,
                depth_fail,
                pass,
            };
            plane[..3].as_flattened_mut().fill_with(&mut byte);
            let covered = [byte(), byte(), byte(), 0];
            let quartet = Quartet { blocks: [2, 0, 1, 0], covered, near: covered.map(|lanes| lanes & byte()) };
            let before = plane;
            let passed = level.dispatch(Apply(StencilTest::new(&face), &mut plane, quartet));
            for (at, lane) in (0..3).flat_map(|at| (0..WIDTH).map(move |lane| (at, lane))) {
                let block = usize::from(quartet.blocks[at]);
                let old = before[block][lane];
                let is_near = quartet.near[at] >> lane & 1 == 1;
                let expected = if covered[at] >> lane & 1 == 1 { reference(&face, old, is_near) } else { (old, false) };
                assert_eq!((plane[block][lane], passed[at] >> lane & 1 == 1), expected, "{face:?} on {old}");
            }
        }
    }
}
