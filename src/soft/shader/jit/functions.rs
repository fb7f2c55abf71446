//! The transcendental functions, as steps. A call would cut the stretch, and hold up the loops around it.

use core::cell::RefCell;

use super::steps::{Computation, Source};
use crate::soft::shader::allocate::RESERVED_ROWS;
use crate::soft::shader::alu::Alu;
use crate::soft::shader::math::{self, TEMPORARIES, Value};
use crate::soft::shader::routine::{Call, Routine};
use crate::soft::simd::RowId;
use crate::soft::simd::encoder::Encoding;

struct Recorder<'a> {
    take: &'a mut dyn FnMut(Computation),
    written: usize,
    fuses: bool,
}

#[derive(Clone, Copy)]
struct Recorded<'n, 'a>(Source, &'n RefCell<Recorder<'a>>);

impl Value for Recorded<'_, '_> {
    fn word(self, word: u32) -> Self {
        Self(Source::Constant(word), self.1)
    }

    fn fuses(self) -> bool {
        self.1.borrow().fuses
    }

    #[inline(never)]
    fn ternary(self, alu: Alu, b: Self, c: Self) -> Self {
        let recorder = &mut *self.1.borrow_mut();
        let target = (RESERVED_ROWS as usize - 1 - recorder.written % TEMPORARIES) as RowId;
        (recorder.take)(Computation { alu, target, operands: [self.0, b.0, c.0].map(Some) });
        recorder.written += 1;
        Self(Source::Row(target), self.1)
    }
}

/// Gives `take` each step of `call`, if it is such a function. Tells whether it is.
#[inline(never)]
pub(super) fn expand(call: &Call, encoding: Encoding, take: &mut dyn FnMut(Computation)) -> bool {
    let recorder = RefCell::new(Recorder { take, written: 0, fuses: encoding.is_avx2() });
    let [x, y] = [0, 1].map(|at| Recorded(Source::Row(call.ids.arguments()[at]), &recorder));
    let Recorded(result, _) = match call.routine {
        Routine::Sin | Routine::Cos => math::reduced_sin(if call.routine == Routine::Sin {
            math::reduce_for_sin(x)
        } else {
            math::reduce_for_cos(x)
        }),
        Routine::Exp2 | Routine::Power => {
            math::exp2(if call.routine == Routine::Exp2 { x } else { math::log2_of_power(x, y) })
        }
        Routine::Log2 => math::log2(x),
        _ => return false,
    };
    (recorder.borrow_mut().take)(Computation::copy(call.ids.results()[0], result));
    true
}
