//! The operations that are too long for the interpreter's loop. They work from rows to rows.

use core::ops::Range;

use zerocopy::IntoBytes;

use super::{Resources, math};
use crate::soft::simd::{LANES, Lanes, Operands, Row, RowId, VECTORS, WIDTH};
use crate::soft::texture::Lookup;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Routine {
    Sin,
    Cos,
    Exp2,
    Log2,
    Power,
    Integer(Integer),
    /// The four words of the uniform slot at an index.
    UniformSlot,
    /// The element at an index of the constant array that starts at this word of the shader's tables.
    Constant {
        start: u32,
        components: u8,
    },
    /// The element at an index of an array variable.
    Load,
    /// Takes an index, a value and a mask, and writes to an array variable.
    Store,
    Texture(Lookup),
}

/// What vector instructions cannot do with two integers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Integer {
    Divide,
    DivideSigned,
    ShiftLeft,
    ShiftRight,
    ShiftRightSigned,
}

impl Integer {
    /// Lanes that are not active hold anything, so no operand may trap.
    fn apply(self, a: u32, b: u32) -> u32 {
        match self {
            Self::Divide => a.checked_div(b).unwrap_or(0),
            Self::DivideSigned => a.cast_signed().checked_div(b.cast_signed()).unwrap_or(0).cast_unsigned(),
            Self::ShiftLeft => a.wrapping_shl(b),
            Self::ShiftRight => a.wrapping_shr(b),
            Self::ShiftRightSigned => a.cast_signed().wrapping_shr(b).cast_unsigned(),
        }
    }
}

impl Routine {
    pub fn results(self) -> u8 {
        match self {
            Self::Store => 0,
            Self::UniformSlot | Self::Texture(_) => 4,
            Self::Constant { components, .. } => components,
            _ => 1,
        }
    }

    /// Roughly how many plain instructions take as long.
    pub fn cost(self) -> u32 {
        if matches!(self, Self::Texture(_)) { 64 } else { 16 }
    }
}

/// One use of a routine.
#[derive(Clone, Debug)]
pub(super) struct Call {
    pub routine: Routine,
    pub arguments: [RowId; Operands::MOST_ARGUMENTS],
    pub results: [RowId; 4],
    /// The rows of the variable that it loads or stores.
    pub array: Range<RowId>,
}

impl Call {
    #[inline(always)]
    pub fn run<S: Lanes>(
        &self,
        simd: S,
        rows: &mut [Row],
        vectors: Range<usize>,
        resources: &Resources,
        tables: &[u32],
    ) {
        simd.outlined(
            #[inline(always)]
            move || {
                let operands = &mut Operands { rows, arguments: &self.arguments, results: self.results, vectors };
                macro_rules! each_vector {
                    ($function:path: $($position:literal),*) => {
                        for vector in operands.vectors.clone() {
                            operands.set_result(0, vector, $function($(operands.argument(simd, $position, vector)),*));
                        }
                    };
                }
                match &self.routine {
                    Routine::Sin => each_vector!(math::sin: 0),
                    Routine::Cos => each_vector!(math::cos: 0),
                    Routine::Exp2 => each_vector!(math::exp2: 0),
                    Routine::Log2 => each_vector!(math::log2: 0),
                    Routine::Power => each_vector!(math::power: 0, 1),
                    &Routine::Integer(operation) => each_lane(operation, operands),
                    Routine::UniformSlot => gather(simd, resources.prepared, 4, operands),
                    &Routine::Constant { start, components } => {
                        gather(simd, &tables[start as usize..], components, operands)
                    }
                    Routine::Load => self.load(simd, operands),
                    Routine::Store => self.store(simd, operands),
                    Routine::Texture(lookup) => resources.textures.look_up(simd, lookup, operands),
                }
            },
        );
    }

    #[inline(always)]
    fn load<S: Lanes>(&self, simd: S, operands: &mut Operands) {
        const { assert!(size_of::<Row>() == 1 << 8 && LANES == VECTORS * WIDTH) };
        for vector in operands.vectors.clone() {
            let within_row = simd.ints([0, 4, 8, 12, 16, 20, 24, 28]) + (vector * WIDTH * 4) as i32;
            let offsets = (operands.argument(simd, 0, vector).as_int() << 8) + within_row;
            let element = offsets.gather(operands.rows[self.array.start.into()..self.array.end.into()].as_bytes());
            operands.set_result(0, vector, element.as_float());
        }
    }

    #[inline(always)]
    fn store<S: Lanes>(&self, simd: S, operands: &mut Operands) {
        for vector in operands.vectors.clone() {
            let indices = operands.argument(simd, 0, vector).words().0;
            let values = operands.argument(simd, 1, vector).words().0;
            let mut lanes = operands.argument(simd, 2, vector).as_int().sign_bits();
            let array = &mut operands.rows[self.array.start.into()..self.array.end.into()];
            while lanes != 0 {
                let lane = lanes.trailing_zeros() as usize;
                if let Some(element) = array.get_mut(indices[lane] as usize) {
                    element.0[vector].0[lane] = values[lane];
                }
                lanes &= lanes - 1;
            }
        }
    }
}

#[inline(never)]
fn each_lane(operation: Integer, operands: &mut Operands) {
    for lane in operands.lanes() {
        let result = operation.apply(operands.argument_lane(0, lane), operands.argument_lane(1, lane));
        operands.set_result_lane(0, lane, result);
    }
}

/// Reads an element of `components` words for each lane. Four words can be read from the start of any.
#[inline(always)]
fn gather<S: Lanes>(simd: S, words: &[u32], components: u8, operands: &mut Operands) {
    for vector in operands.vectors.clone() {
        let indices = operands.argument(simd, 0, vector).as_int();
        let first = operands.argument_lane(0, vector * WIDTH);
        let shared = words.get((first as usize).saturating_mul(components.into())..).and_then(<[u32]>::first_chunk);
        // A loop's counter is the usual index, and then all lanes agree.
        let parts = match shared {
            Some(element) if indices.eq(first.cast_signed()).sign_bits() == u8::MAX => {
                let [x, y, z, w]: [i32; 4] = zerocopy::transmute!(*element as [u32; 4]);
                [simd.int(x), simd.int(y), simd.int(z), simd.int(w)]
            }
            _ => (indices * (4 * i32::from(components))).gather4(words.as_bytes()),
        };
        for (position, part) in parts.into_iter().enumerate() {
            operands.set_result(position, vector, part.as_float());
        }
    }
}
