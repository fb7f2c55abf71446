//! One run of a program over a batch, and what it pays for that.

use core::ops::Range;

use super::interpreter::Program;
use super::routine::{Call, Routine};
use super::{Resources, Tables};
use crate::soft::budget::Meter;
use crate::soft::simd::{LANES, Lanes, Operands, Row, TooSmall, VECTORS, VectorRange, WIDTH, apart};

/// Why a run did not come to its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Halt {
    /// The meter is spent, and knows it.
    Spent,
    /// Its rows or its prepared words were not reserved.
    TooSmall,
}

impl From<TooSmall> for Halt {
    #[inline(always)]
    fn from(_: TooSmall) -> Self {
        Self::TooSmall
    }
}

/// A slice of a meter's work, which a run counts down in a register. Between slices the kernel can run something else.
pub(super) struct Fuel<'a, 'm> {
    meter: Option<&'a mut Meter<'m>>,
    granted: i64,
    pub left: i64,
}

impl<'a, 'm> Fuel<'a, 'm> {
    /// For a program without loops, which nobody pays for.
    pub const FREE: Self = Self { meter: None, granted: i64::MAX, left: i64::MAX };

    #[inline(always)]
    pub fn new(meter: &'a mut Meter<'m>) -> Self {
        let granted = meter.slice().cast_signed();
        Self { meter: Some(meter), granted, left: granted }
    }

    /// Pays `cost` for each lane of so many `vectors`.
    #[inline(always)]
    pub fn burn(&mut self, cost: u32, vectors: usize) -> Result<(), Halt> {
        self.left -= i64::from(cost) * (vectors * WIDTH) as i64;
        self.check()
    }

    /// Takes the next slice if this one is used up.
    #[inline(always)]
    pub fn check(&mut self) -> Result<(), Halt> {
        if self.left < 0 { self.refill() } else { Ok(()) }
    }

    #[cold]
    #[inline(never)]
    fn refill(&mut self) -> Result<(), Halt> {
        let meter = self.meter.as_mut().ok_or(Halt::Spent)?;
        meter.charge(self.granted.abs_diff(self.left));
        self.granted = meter.slice().cast_signed();
        self.left = self.granted;
        if meter.is_spent() { Err(Halt::Spent) } else { Ok(()) }
    }

    /// Charges what was used of the last slice.
    #[inline(always)]
    pub fn close(self) {
        if let Some(meter) = self.meter {
            meter.charge(self.granted.abs_diff(self.left));
        }
    }
}

pub(super) struct Run<'a, 'm> {
    pub program: &'a Program,
    pub rows: &'a mut [Row],
    pub resources: &'a Resources<'a>,
    pub tables: &'a Tables,
    pub active: u64,
    pub fuel: Fuel<'a, 'm>,
}

impl Run<'_, '_> {
    /// Gives the spans that have an active lane, and pays for one pass through the program there.
    #[inline(always)]
    pub fn begin<S: Lanes>(&mut self) -> Result<Range<usize>, Halt> {
        let lanes = S::SPAN * WIDTH;
        let spans = if S::SPAN == VECTORS {
            0..usize::from(self.active != 0)
        } else {
            self.active.trailing_zeros() as usize / lanes
                ..(LANES - self.active.leading_zeros() as usize).div_ceil(lanes)
        };
        self.fuel.burn(self.program.cost, spans.len() * S::SPAN)?;
        Ok(spans)
    }

    /// The vectors of `spans`, up to the last with an active lane.
    #[inline(always)]
    pub fn vectors<S: Lanes>(&self, spans: &Range<usize>) -> VectorRange {
        let active = VECTORS - self.active.leading_zeros() as usize / WIDTH;
        VectorRange::new(spans.start * S::SPAN..(spans.end * S::SPAN).min(active))
    }

    /// Runs the call with `number`, and pays what it took.
    #[inline(always)]
    pub fn call<S: Lanes>(&mut self, simd: S, number: usize, vectors: VectorRange) -> Result<(), Halt> {
        let call = &self.program.calls[number];
        if !matches!(call.routine, Routine::Texture(_)) {
            call.run(simd, self.rows, vectors, self.resources, self.tables);
            return Ok(());
        }
        let run = self;
        apart!(simd.outlined_on(run, run.look_up(simd, call, vectors)))
    }

    #[inline(always)]
    fn look_up<S: Lanes>(&mut self, simd: S, call: &Call, vectors: VectorRange) -> Result<(), Halt> {
        let Routine::Texture(lookup) = &call.routine else { return Ok(()) };
        let (rows, scratch) = self.rows.split_last_chunk_mut().ok_or(TooSmall)?;
        let cost = self.resources.textures.look_up(simd, lookup, Operands::new(rows, &call.ids, vectors), scratch);
        // Setting out takes as long as two more vectors.
        self.fuel.burn(cost, vectors.get(simd).len() + 2)
    }
}
