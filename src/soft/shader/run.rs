//! One run of a program over a batch, and what it pays for that.

use core::ops::Range;

use super::interpreter::Program;
use super::routine::{Call, Routine};
use super::{Resources, Tables};
use crate::soft::budget::Meter;
use crate::soft::simd::{LANES, Lanes, Operands, Row, SharedRows, TooSmall, VECTORS, VectorRange, WIDTH};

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

pub(super) struct Run<'a, 'm> {
    pub program: &'a Program,
    pub rows: &'a mut [Row],
    pub resources: &'a Resources<'a>,
    pub tables: &'a Tables,
    pub active: u64,
    pub meter: &'a mut Meter<'m>,
}

impl Run<'_, '_> {
    /// Pays `cost` for each lane of so many `vectors`.
    #[inline(always)]
    pub fn burn(&mut self, cost: u32, vectors: usize) -> Result<(), Halt> {
        self.meter.fuel -= i64::from(cost) * (vectors * WIDTH) as i64;
        self.refuel()
    }

    /// Takes the meter's next slice if this one is used up. Between slices the kernel can run something else.
    #[inline(always)]
    pub fn refuel(&mut self) -> Result<(), Halt> {
        self.meter.settle();
        if self.meter.is_spent() { Err(Halt::Spent) } else { Ok(()) }
    }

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
        self.burn(self.program.cost, spans.len() * S::SPAN)?;
        Ok(spans)
    }

    /// The vectors of `spans`, up to the last with an active lane.
    #[inline(always)]
    pub fn vectors<S: Lanes>(&self, spans: &Range<usize>) -> VectorRange {
        let active = VECTORS - self.active.leading_zeros() as usize / WIDTH;
        VectorRange::new(spans.start * S::SPAN..(spans.end * S::SPAN).min(active))
    }

    /// Runs the call with `number` and those in its series, and pays what they took.
    #[inline(always)]
    pub fn call<S: Lanes>(&mut self, simd: S, number: usize, vectors: VectorRange) -> Result<(), Halt> {
        let call = &self.program.calls[number];
        if let Routine::Texture(_) = call.routine {
            return self.look_up(simd, &self.program.calls[number..][..=call.series.into()], vectors);
        }
        call.run(simd, self.rows, vectors, self.resources, self.tables);
        Ok(())
    }

    /// This only chooses: each kind of look-up has a frame of its own.
    #[inline(never)]
    #[cfg_attr(optimized_for_size, optimize(speed))]
    fn look_up<S: Lanes>(&mut self, simd: S, series: &[Call], vectors: VectorRange) -> Result<(), Halt> {
        let (rows, scratch) = self.rows.split_last_chunk_mut().ok_or(TooSmall)?;
        let rows = SharedRows::new(rows);
        let series = series.iter().map_while(|call| match &call.routine {
            Routine::Texture(lookup) => Some((lookup, Operands::new(rows, &call.ids, vectors))),
            _ => None,
        });
        let cost = self.resources.textures.look_up(simd, series, scratch);
        // Setting out takes as long as two more vectors.
        self.burn(cost, vectors.get(simd).len() + 2)
    }
}
