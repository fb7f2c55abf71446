//! Blending of formats with a byte for each channel, on all 32 bytes of a block at once.
//!
//! Each byte has its own equation, held as masks. The only choice left is how much of the general formula any of them
//! needs, and that is the same for a whole run.

use super::equation::{ChannelEquation, Factor, FactorInput};
use crate::backend::{BlendEquation, TexelLayout};
use crate::soft::convert::bytes::{self, Products};
use crate::soft::convert::codec::ALPHA;
use crate::soft::simd::{I32, Lanes, apart};

/// The channel in each byte of a word. Alpha is in the last, whether it is stored or not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::soft::tile) struct ByteOrder(pub [u8; 4]);

impl ByteOrder {
    pub fn of(layout: &TexelLayout) -> Option<Self> {
        let mut order = [0, 1, 2, 3];
        for (index, channel) in layout.channels.iter().enumerate() {
            if let Some(channel) = channel {
                order[usize::from(channel.offset / 8) % 4] = index as u8;
            }
        }
        (bytes::is_linear(layout) && usize::from(order[ALPHA]) == ALPHA).then_some(Self(order))
    }
}

/// In each byte, the operand whose mask is set there, with the bits of `constant` flipped.
#[derive(Clone, Copy, Debug, Default)]
struct ByteFactors {
    source: i32,
    source_alpha: i32,
    destination: i32,
    destination_alpha: i32,
    saturate: i32,
    constant: i32,
    /// Whether any is other than 0 or 1.
    scale: bool,
}

impl ByteFactors {
    fn set(&mut self, mask: i32, factor: Factor) {
        self.constant |= i32::from_le_bytes([(factor.constant * 255.0 + 0.5) as u8; 4]) & mask;
        self.scale |= factor != Factor::ZERO && factor != Factor::ONE;
        match factor.operand {
            FactorInput::Nothing => {}
            FactorInput::Source => self.source |= mask,
            FactorInput::SourceAlpha => self.source_alpha |= mask,
            FactorInput::Destination => self.destination |= mask,
            FactorInput::DestinationAlpha => self.destination_alpha |= mask,
            FactorInput::Saturate => self.saturate |= mask,
        }
    }

    fn need_only_source_alpha(&self) -> bool {
        self.source | self.destination | self.destination_alpha | self.saturate == 0
    }

    #[inline(always)]
    fn of_source_alpha<S: Lanes>(&self, alpha: I32<S>) -> I32<S> {
        alpha & self.source_alpha ^ self.constant
    }

    #[inline(always)]
    fn of_any<S: Lanes>(&self, source: I32<S>, destination: I32<S>) -> I32<S> {
        let source_alpha = source.spread_top_byte();
        let mut operands = source_alpha & self.source_alpha | source & self.source | destination & self.destination;
        if self.destination_alpha | self.saturate != 0 {
            let destination_alpha = destination.spread_top_byte();
            let saturate = source_alpha.min_unsigned_8(!destination_alpha);
            operands = operands | destination_alpha & self.destination_alpha | saturate & self.saturate;
        }
        operands ^ self.constant
    }

    /// `values` times these.
    #[inline(always)]
    fn times<S: Lanes>(&self, values: I32<S>, source: I32<S>, destination: I32<S>) -> I32<S> {
        if self.scale {
            Products::new(values, self.of_any(source, destination)).rounded()
        } else {
            values & self.constant
        }
    }
}

/// The bytes that take each operation.
#[derive(Clone, Copy, Debug, Default)]
struct Operations {
    add: i32,
    subtract: i32,
    reverse_subtract: i32,
    min: i32,
    max: i32,
}

/// The part of the general formula that is needed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Formula {
    Replace,
    /// The sum, with factors that depend on the source's alpha at most. A term that is not scaled is only masked.
    Sum {
        scales_source: bool,
        scales_destination: bool,
    },
    General,
}

#[derive(Clone, Copy, Debug)]
pub(in crate::soft::tile) struct ByteBlend {
    source: ByteFactors,
    destination: ByteFactors,
    operations: Operations,
    formula: Formula,
}

/// Makes the new bytes of a block.
pub(in crate::soft::tile) trait Combine: Copy {
    fn combine<S: Lanes>(&self, source: I32<S>, destination: I32<S>) -> I32<S>;
}

/// A loop over blocks, which is compiled for each formula.
pub(in crate::soft::tile) trait BlendLoop {
    fn run<S: Lanes>(self, simd: S, formula: impl Combine);
}

impl ByteBlend {
    pub(super) fn new(equations: &[ChannelEquation; 4], order: ByteOrder) -> Self {
        let mut source = ByteFactors::default();
        let mut destination = ByteFactors::default();
        let mut operations = Operations::default();
        for (byte, channel) in order.0.into_iter().enumerate() {
            let equation = &equations[usize::from(channel) % 4];
            let mask = 0xff << (8 * byte);
            source.set(mask, equation.source);
            destination.set(mask, equation.destination);
            match equation.operation {
                BlendEquation::Add => operations.add |= mask,
                BlendEquation::Subtract => operations.subtract |= mask,
                BlendEquation::ReverseSubtract => operations.reverse_subtract |= mask,
                BlendEquation::Min => operations.min |= mask,
                BlendEquation::Max => operations.max |= mask,
            }
        }
        let formula = if *equations == [ChannelEquation::REPLACE; 4] {
            Formula::Replace
        } else if operations.add == -1 && source.need_only_source_alpha() && destination.need_only_source_alpha() {
            Formula::Sum { scales_source: source.scale, scales_destination: destination.scale }
        } else {
            Formula::General
        };
        Self { source, destination, operations, formula }
    }

    #[inline(always)]
    pub fn replaces(&self) -> bool {
        self.formula == Formula::Replace
    }

    #[inline(always)]
    pub fn dispatch<S: Lanes>(&self, simd: S, work: impl BlendLoop) {
        macro_rules! run {
            ($formula:expr) => {
                apart!(simd.outlined_on(work, work.run(simd, $formula)))
            };
        }
        match self.formula {
            Formula::Replace => run!(Replace),
            Formula::Sum { scales_source: false, scales_destination: false } => run!(Sum::<false, false>(*self)),
            Formula::Sum { scales_source: false, scales_destination: true } => run!(Sum::<false, true>(*self)),
            Formula::Sum { scales_source: true, scales_destination: false } => run!(Sum::<true, false>(*self)),
            Formula::Sum { scales_source: true, scales_destination: true } => run!(Sum::<true, true>(*self)),
            Formula::General => run!(*self),
        }
    }
}

#[derive(Clone, Copy)]
struct Replace;

impl Combine for Replace {
    #[inline(always)]
    fn combine<S: Lanes>(&self, source: I32<S>, _: I32<S>) -> I32<S> {
        source
    }
}

#[derive(Clone, Copy)]
struct Sum<const SCALES_SOURCE: bool, const SCALES_DESTINATION: bool>(ByteBlend);

impl<const SCALES_SOURCE: bool, const SCALES_DESTINATION: bool> Combine for Sum<SCALES_SOURCE, SCALES_DESTINATION> {
    #[inline(always)]
    fn combine<S: Lanes>(&self, source: I32<S>, destination: I32<S>) -> I32<S> {
        let alpha = source.spread_top_byte();
        let scaled_source = Products::new(source, self.0.source.of_source_alpha(alpha));
        let scaled_destination = Products::new(destination, self.0.destination.of_source_alpha(alpha));
        let masked_source = source & self.0.source.constant;
        let masked_destination = destination & self.0.destination.constant;
        match (SCALES_SOURCE, SCALES_DESTINATION) {
            (false, false) => masked_source.add_saturating_8(masked_destination),
            (false, true) => masked_source.add_saturating_8(scaled_destination.rounded()),
            (true, false) => scaled_source.rounded().add_saturating_8(masked_destination),
            (true, true) => scaled_source.plus(scaled_destination).rounded(),
        }
    }
}

impl Combine for ByteBlend {
    #[inline(always)]
    fn combine<S: Lanes>(&self, source: I32<S>, destination: I32<S>) -> I32<S> {
        let new = self.source.times(source, source, destination);
        let old = self.destination.times(destination, source, destination);
        let Operations { add, subtract, reverse_subtract, min, max } = self.operations;
        if add == -1 {
            return new.add_saturating_8(old);
        }
        let differences = new.sub_saturating_8(old) & subtract | old.sub_saturating_8(new) & reverse_subtract;
        new.add_saturating_8(old) & add | differences | new.min_unsigned_8(old) & min | new.max_unsigned_8(old) & max
    }
}
