//! The inputs of a batch of vertices.

use core::ops::Range;

use super::Job;
use super::assemble::Assembly;
use crate::backend::{Attribute, Buffer, BufferVersion, Buffers, Reading, Storage, Stream, VertexFormat};
use crate::program::Slot;
use crate::soft::shader::{LANES, Row, SpareRow, VECTORS};
use crate::soft::simd::{CACHE_LINE, F32, I32, Lanes, Operands, RowId, SharedRow, SharedRows, WIDTH, apart, prefetch};

/// Where a draw that waits finds one attribute.
#[derive(Clone, Copy, Debug)]
pub(in crate::soft) enum Feed {
    Constant(Slot),
    /// In the version of its buffer that the draw saw.
    Stream(Stream, BufferVersion),
}

impl Feed {
    pub fn new(attribute: &Attribute, buffers: &Buffers) -> Self {
        match *attribute {
            Attribute::Constant(value) => Self::Constant(value),
            Attribute::Stream(stream) => {
                Self::Stream(stream, buffers.current(stream.buffer).expect("the device checks a draw's buffers"))
            }
        }
    }
}

type Numbers = [[u32; WIDTH]];

/// Fills the vertex shader's input rows for `vertices` of the patch.
#[inline(always)]
pub(super) fn fetch<S: Lanes>(simd: S, job: &Job, assembly: &Assembly, vertices: Range<usize>, rows: &mut [Row]) {
    let (vectors, rows) = (vertices.len().div_ceil(WIDTH).min(VECTORS), SharedRows::new(rows));
    let indices = &assembly.indices[vertices.start..].as_chunks().0[..vectors];
    let instances = &assembly.instances[vertices.start..].as_chunks().0[..vectors];
    for (row, numbers) in [(job.pipeline.vertex_index, indices), (job.pipeline.instance_index, instances)] {
        if let Some(row) = row {
            for (vector, numbers) in numbers.iter().enumerate() {
                rows.row(row).set(vector, simd.load_unaligned(numbers).as_float());
            }
        }
    }
    let mut prefetched = 0..0;
    for (attribute, feed) in job.pipeline.attributes.iter().zip(job.feeds) {
        let (stream, version) = match feed {
            Feed::Constant(value) => {
                fill(simd, &attribute.rows, value, rows);
                continue;
            }
            Feed::Stream(stream, version) => (stream, *version),
        };
        let (given, missing) = attribute.rows.split_at(usize::from(stream.format.count).min(4));
        let one = if stream.format.reading == Reading::Integer { 1 } else { 1_f32.to_bits() };
        fill(simd, missing, &[0, 0, 0, one][given.len()..], rows);

        let bytes = job.buffers.version(version).map_or(&[][..], Buffer::padded);
        let source = Source { bytes, stream, consecutive: stream.divisor == 0 && assembly.is_consecutive() };
        if source.consecutive && vertices.end < assembly.vertices() {
            source.prefetch(assembly.indices[vertices.end], &mut prefetched);
        }
        let numbers = if stream.divisor == 0 { indices } else { instances };
        apart!(simd.confined(source.load(simd, numbers, given, rows)));
    }
}

/// Gives each of `targets` one of `values` in all its lanes.
#[inline(always)]
fn fill<S: Lanes>(simd: S, targets: &[RowId], values: &[u32], rows: SharedRows) {
    for (&target, &value) in targets.iter().zip(values) {
        if target != Operands::UNWANTED {
            rows.row(target).fill(simd.float(f32::from_bits(value)));
        }
    }
}

struct Source<'a> {
    bytes: &'a [u8],
    stream: &'a Stream,
    /// Whether the values of a batch follow one another.
    consecutive: bool,
}

impl Source<'_> {
    /// Starts loading the batch from the vertex `first` on, unless it starts among the addresses `prefetched`.
    #[inline(always)]
    fn prefetch(&self, first: u32, prefetched: &mut Range<usize>) {
        let stride = self.stream.stride as usize;
        let start = self.bytes.as_ptr().addr() + self.stream.offset as usize + first as usize * stride;
        if !prefetched.contains(&start) {
            *prefetched = start..start + LANES * stride;
            prefetched.clone().step_by(CACHE_LINE.max(stride)).for_each(prefetch);
        }
    }

    /// Gives `targets` the first components of the vertices, or of the instances, with these `numbers`.
    #[inline(always)]
    fn load<S: Lanes>(&self, simd: S, numbers: &Numbers, targets: &[RowId], rows: SharedRows) {
        let format = self.stream.format;
        let is_narrow = field(format.storage, 0).bits < u32::BITS;
        let mut words = [rows.row(Operands::UNWANTED); 4];
        // Narrow components first go to spare rows, as the words that they lie in.
        if is_narrow {
            words[0] = rows.row(SpareRow::LowWords.id());
            words[1] = rows.row(SpareRow::HighWords.id());
        } else {
            words.iter_mut().zip(targets).for_each(|(word, &target)| *word = rows.row(target));
        }
        self.load_words(simd, numbers, &words);
        if !is_narrow && (format.storage == Storage::F32 || format.reading == Reading::Integer) {
            return;
        }
        for (component, &target) in (0..).zip(targets).filter(|(_, target)| **target != Operands::UNWANTED) {
            let (field, vectors) = (field(format.storage, component), numbers.len());
            let source = words[(field.start / u32::BITS) as usize % 4];
            apart!(simd.outlined(convert(simd, format, field, source, rows.row(target), vectors)));
        }
    }

    /// The first four words of each value.
    #[inline(always)]
    fn load_words<S: Lanes>(&self, simd: S, numbers: &Numbers, targets: &[SharedRow; 4]) {
        let Stream { offset, stride, divisor, .. } = *self.stream;
        let mut vector = 0;
        if let (true, Ok(stride), Some(&[first, ..])) = (self.consecutive, u16::try_from(stride), numbers.first()) {
            let mut start = first as usize * usize::from(stride) + offset as usize;
            while vector < numbers.len()
                && let Some(words) = I32::load_strided(simd, self.bytes, start, stride)
            {
                put(targets, vector, words);
                vector += 1;
                start += WIDTH * usize::from(stride);
            }
        }
        for (vector, &numbers) in numbers.iter().enumerate().skip(vector) {
            let numbers = if divisor > 1 { divided(numbers, divisor) } else { numbers };
            let offsets = simd.load_unaligned(&numbers) * stride.cast_signed() + offset.cast_signed();
            put(targets, vector, offsets.gather4(self.bytes));
        }
    }
}

#[inline(never)]
fn divided(numbers: [u32; WIDTH], divisor: u32) -> [u32; WIDTH] {
    numbers.map(|number| number / divisor)
}

#[inline(always)]
fn put<S: Lanes>(targets: &[SharedRow; 4], vector: usize, words: [I32<S>; 4]) {
    for at in 0..4 {
        targets[at].set(vector, words[at].as_float());
    }
}

/// The bits of one component.
#[derive(Clone, Copy)]
struct Field {
    start: u32,
    bits: u32,
    signed: bool,
}

#[inline(always)]
fn field(storage: Storage, component: u32) -> Field {
    let (step, signed) = match storage {
        Storage::U8 => (8, false),
        Storage::I8 => (8, true),
        Storage::U10 => (10, false),
        Storage::I10 => (10, true),
        Storage::U16 | Storage::F16 => (16, false),
        Storage::I16 => (16, true),
        Storage::U32 | Storage::F32 => (32, false),
        Storage::I32 | Storage::Fixed => (32, true),
    };
    let start = component * step;
    Field { start, bits: step.min(u32::BITS - start % u32::BITS), signed }
}

/// Gives `target` what a shader reads for `field` of the words in `source`.
#[inline(always)]
fn convert<S: Lanes>(
    simd: S,
    format: VertexFormat,
    field: Field,
    source: SharedRow,
    target: SharedRow,
    vectors: usize,
) {
    let (above, spare) = (u32::BITS - field.start % u32::BITS - field.bits, u32::BITS - field.bits);
    let (divisor, least) = match (format.storage, format.reading) {
        (Storage::Fixed, _) => (65536.0, f32::MIN),
        (_, Reading::Normalized) => ((u32::MAX >> spare >> u32::from(field.signed)) as f32, -1.0),
        (_, Reading::Scaled | Reading::Integer) => (1.0, f32::MIN),
    };
    for vector in 0..vectors {
        let at_top = source.get(simd, vector).as_int() << above;
        let number = if field.signed { at_top >> spare } else { at_top.shr_unsigned(spare) };
        let value = match (format.storage, format.reading) {
            (Storage::F16, _) => number.unpack_halves()[0],
            (_, Reading::Integer) => number.as_float(),
            (Storage::U32, _) => unsigned_to_float(number) / divisor,
            _ => (number.to_float() / divisor).max(least),
        };
        target.set(vector, value);
    }
}

#[inline(always)]
fn unsigned_to_float<S: Lanes>(number: I32<S>) -> F32<S> {
    number.shr_unsigned(16).to_float().mul_add(65536.0, (number & 0xffff).to_float())
}
