//! The operations that are too long for the interpreter's loop. They work from rows to rows.

use core::ops::Range;

use zerocopy::IntoBytes;

use super::integer::Integer;
use super::{Resources, Tables, math};
use crate::soft::simd::{Lanes, OperandIds, Operands, Row, RowId, SharedRows, VectorRange, Words, apart};
use crate::soft::texture::Lookup;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub(super) enum Routine {
    Sin,
    Cos,
    Exp2,
    Log2,
    Power,
    Integer(Integer),
    /// The four words of the uniform slot at an index.
    UniformSlot,
    /// The same in the bound block with this number.
    BlockSlot(u8),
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

impl Routine {
    pub fn results(self) -> u8 {
        match self {
            Self::Store => 0,
            Self::UniformSlot | Self::BlockSlot(_) | Self::Texture(_) => 4,
            Self::Constant { components, .. } => components,
            _ => 1,
        }
    }

    /// Roughly how many plain instructions take as long. A look-up tells that when it runs.
    pub fn cost(self) -> u32 {
        match self {
            Self::Texture(_) => 0,
            Self::Sin | Self::Cos | Self::Exp2 | Self::Log2 | Self::Load => 16,
            Self::UniformSlot | Self::BlockSlot(_) | Self::Constant { .. } => 24,
            Self::Power | Self::Integer(_) => 32,
            Self::Store => 48,
        }
    }
}

/// One use of a routine.
#[derive(Clone, Debug)]
pub(super) struct Call {
    pub routine: Routine,
    pub ids: OperandIds,
    /// The rows of the variable that it loads or stores.
    pub array: Range<RowId>,
    /// So many look-ups with its sampler come directly after this one, and have no instruction of their own.
    pub series: u8,
}

impl Call {
    /// A longer series would take the rows out of the cache.
    pub const LONGEST_SERIES: usize = 16;

    /// For any but a look-up. This only chooses: each routine has a frame of its own.
    #[inline(never)]
    pub fn run<S: Lanes>(
        &self,
        simd: S,
        rows: &mut [Row],
        vectors: VectorRange,
        resources: &Resources,
        tables: &Tables,
    ) {
        match self.routine {
            Routine::Load => return apart!(simd.outlined(self.load(simd, rows, vectors.get(simd)))),
            Routine::Store => return apart!(simd.outlined(self.store(simd, rows, vectors.get(simd)))),
            _ => {}
        }
        let operands = Operands::new(SharedRows::new(rows), &self.ids, vectors);
        // The processor overlaps the vectors of a short pass, but runs out of room to wait in a long one.
        macro_rules! passes {
            ($first:ident($($position:literal),*) $(, $then:ident)?) => {
                apart!(simd.outlined({
                    let (arguments, result) = ([$(operands.argument($position)),*], operands.result(0));
                    let (mut vectors, agree) = (operands.vectors(simd), $(operands.lanes_agree(simd, $position).is_some())&&*);
                    if agree {
                        vectors.end = vectors.start + 1;
                    }
                    for vector in vectors.clone() {
                        result.set(vector, math::$first($(arguments[$position].get(simd, vector)),*));
                    }
                    $(for vector in vectors.clone() {
                        result.set(vector, math::$then(result.get(simd, vector)));
                    })?
                    if agree {
                        operands.fill_result(0, result.get(simd, vectors.start));
                    }
                }))
            };
        }
        let gather = |array: Array| apart!(simd.outlined(array.gather(simd, operands)));
        match self.routine {
            Routine::Sin => passes!(reduce_for_sin(0), reduced_sin),
            Routine::Cos => passes!(reduce_for_cos(0), reduced_sin),
            Routine::Exp2 => passes!(exp2(0)),
            Routine::Log2 => passes!(log2(0)),
            Routine::Power => passes!(log2_of_power(0, 1), exp2),
            Routine::Integer(operation) => apart!(simd.outlined(operation.run(simd, operands))),
            Routine::UniformSlot => {
                let words = &resources.prepared[resources.prepared.len() - 4 * tables.indexed_slots.len()..];
                gather(Array { bytes: words.as_bytes(), first: tables.indexed_slots.start, components: 4 });
            }
            Routine::BlockSlot(block) => {
                gather(Array { bytes: resources.blocks.bytes(block), first: 0, components: 4 })
            }
            Routine::Constant { start, components } => {
                gather(Array { bytes: tables.constants[start as usize..].as_bytes(), first: 0, components });
            }
            Routine::Texture(_) | Routine::Load | Routine::Store => {}
        }
    }

    fn elements(&self) -> Range<usize> {
        self.array.start.into()..self.array.end.into()
    }

    #[inline(always)]
    fn load<S: Lanes>(&self, simd: S, rows: &mut [Row], vectors: Range<usize>) {
        for vector in vectors {
            let indices = simd.load_int(&rows[usize::from(self.ids.arguments()[0])].0[vector]);
            let within_row = simd.ints([0, 4, 8, 12, 16, 20, 24, 28]) + (vector * size_of::<Words>()) as i32;
            let element = ((indices << size_of::<Row>().ilog2()) + within_row).gather(rows[self.elements()].as_bytes());
            rows[usize::from(self.ids.results()[0])].0[vector] = element.words();
        }
    }

    #[inline(always)]
    fn store<S: Lanes>(&self, simd: S, rows: &mut [Row], vectors: Range<usize>) {
        for vector in vectors {
            let [indices, values, mask] = [0, 1, 2].map(|at| rows[usize::from(self.ids.arguments()[at])].0[vector]);
            let (mut lanes, array) = (simd.load_int(&mask).sign_bits(), &mut rows[self.elements()]);
            while lanes != 0 {
                let lane = lanes.trailing_zeros() as usize;
                if let Some(element) = array.get_mut(indices.0[lane] as usize) {
                    element.0[vector].0[lane] = values.0[lane];
                }
                lanes &= lanes - 1;
            }
        }
    }
}

/// Elements of some words each. Four words can be read from the start of any.
struct Array<'a> {
    bytes: &'a [u8],
    /// The index of the first.
    first: u32,
    components: u8,
}

impl Array<'_> {
    /// Reads the element at each lane's index.
    #[inline(always)]
    fn gather<S: Lanes>(&self, simd: S, operands: Operands) {
        let (indices, stride) = (operands.argument(0), 4 * u32::from(self.components));
        if let Some(index) = operands.lanes_agree(simd, 0) {
            let start = index.wrapping_sub(self.first).saturating_mul(stride) as usize;
            let element = self.bytes.get(start..).and_then(<[u8]>::first_chunk).unwrap_or(&[0; 16]);
            for (position, &word) in element.as_chunks().0.iter().enumerate() {
                operands.fill_result(position, simd.float(f32::from_le_bytes(word)));
            }
            return;
        }
        let results = [operands.result(0), operands.result(1), operands.result(2), operands.result(3)];
        for vector in operands.vectors(simd) {
            let numbers = indices.get_int(simd, vector) - self.first.cast_signed();
            let offsets =
                if stride == 12 { (numbers << 3) + (numbers << 2) } else { numbers << stride.trailing_zeros() };
            let element = offsets.gather4(self.bytes);
            for position in 0..4 {
                results[position].set_int(vector, element[position]);
            }
        }
    }
}
