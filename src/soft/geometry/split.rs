//! Cuts a draw into portions of a few thousand primitives, which threads can take in any order.
//!
//! A *strip* is what lies between two restarts, of any kind of primitive. Most draws have one.

use core::ops::Range;

use crate::backend::{Buffer, BufferVersion, Buffers, Draw, IndexSize, Primitive};
use crate::soft::frame::DrawCall;

/// How many primitives `count` vertices make.
pub(in crate::soft) fn primitives(primitive: Primitive, count: u32) -> u32 {
    match primitive {
        Primitive::Points => count,
        Primitive::Lines => count / 2,
        Primitive::LineLoop if count >= 2 => count,
        Primitive::LineLoop | Primitive::LineStrip => count.saturating_sub(1),
        Primitive::Triangles => count / 3,
        Primitive::TriangleStrip | Primitive::TriangleFan => count.saturating_sub(2),
    }
}

/// The indices of a draw, in the version of their buffer that it saw.
#[derive(Clone, Copy, Debug)]
pub(in crate::soft) struct IndexStream {
    version: BufferVersion,
    /// The first byte of its first index.
    start: u32,
    pub size: IndexSize,
    pub restart: bool,
}

impl IndexStream {
    pub fn of(draw: &Draw, buffers: &Buffers) -> Option<Self> {
        let indices = draw.indices?;
        Some(Self {
            version: buffers.current(indices.buffer)?,
            start: indices.offset + draw.first * indices.size.bytes(),
            size: indices.size,
            restart: indices.restart,
        })
    }

    /// The bytes from the index at `position` on, with the buffer's padding.
    #[inline(always)]
    pub fn bytes_from<'a>(&self, buffers: &'a Buffers, position: u32) -> &'a [u8] {
        let bytes = buffers.version(self.version).map_or(&[][..], Buffer::padded);
        &bytes[(self.start + position * self.size.bytes()) as usize..]
    }

    /// How many of the indices at `positions` come before the first restart.
    #[inline(never)]
    fn before_restart(&self, buffers: &Buffers, positions: Range<u32>) -> u32 {
        fn find<const N: usize>(bytes: &[u8], count: usize) -> usize {
            bytes.as_chunks::<N>().0[..count].iter().position(|index| *index == [u8::MAX; N]).unwrap_or(count)
        }
        let (bytes, count) = (self.bytes_from(buffers, positions.start), positions.len());
        match self.size {
            IndexSize::U8 => find::<1>(bytes, count) as u32,
            IndexSize::U16 => find::<2>(bytes, count) as u32,
            IndexSize::U32 => find::<4>(bytes, count) as u32,
        }
    }
}

/// A place among the primitives of one instance. Its strip has some left, unless there are none at all.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::soft) struct Walk {
    /// The position of the strip's first vertex among those of the draw, and how many it has.
    pub start: u32,
    pub len: u32,
    /// How many of the strip's primitives are behind it.
    taken: u32,
    /// How many of the instance's are.
    pub number: u32,
}

impl Walk {
    fn new(call: &DrawCall, buffers: &Buffers) -> Self {
        let mut walk = Self { start: 0, len: strip_len(call, buffers, 0), taken: 0, number: 0 };
        walk.find_primitive(call, buffers);
        walk
    }

    #[inline(always)]
    fn left_in_strip(&self, call: &DrawCall) -> u32 {
        primitives(call.primitive, self.len) - self.taken
    }

    #[inline(always)]
    fn find_primitive(&mut self, call: &DrawCall, buffers: &Buffers) {
        while self.start + self.len < call.count && self.left_in_strip(call) == 0 {
            self.start += self.len + 1;
            self.len = strip_len(call, buffers, self.start);
            self.taken = 0;
        }
    }

    /// Passes at `most` so many primitives, of one strip. Gives their numbers in it.
    #[inline(always)]
    pub fn take(&mut self, call: &DrawCall, buffers: &Buffers, most: u32) -> Range<u32> {
        let (first, count) = (self.taken, self.left_in_strip(call).min(most));
        self.taken += count;
        self.number += count;
        self.find_primitive(call, buffers);
        first..first + count
    }
}

#[inline(always)]
fn strip_len(call: &DrawCall, buffers: &Buffers, start: u32) -> u32 {
    match call.indices.filter(|indices| indices.restart) {
        Some(indices) => indices.before_restart(buffers, start..call.count),
        None => call.count - start,
    }
}

/// Some primitives of one instance, or all those of several.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::soft) struct Portion {
    pub first_instance: u32,
    pub instances: u32,
    pub walk: Walk,
    /// How many each instance has.
    pub primitives: u32,
}

/// How much of a draw is cut up.
#[derive(Clone, Copy, Debug)]
pub(in crate::soft) struct Progress {
    instance: u32,
    walk: Walk,
    /// Where each instance starts.
    start: Walk,
    /// How many indices were searched for restarts.
    scanned: u64,
}

impl Progress {
    pub fn new(call: &DrawCall, buffers: &Buffers) -> Self {
        let start = Walk::new(call, buffers);
        Self { instance: 0, walk: start, start, scanned: 0 }
    }

    pub fn is_done(&self, call: &DrawCall) -> bool {
        self.instance == call.instances || self.start.left_in_strip(call) == 0
    }

    /// Whether the search has passed another of the marks at which the budget should get its say.
    pub fn scanned_since(&self, earlier: &Self) -> bool {
        const MARKS_APART: u64 = 1 << 23;
        self.scanned / MARKS_APART != earlier.scanned / MARKS_APART
    }

    /// The next portion, of at `most` so many primitives.
    pub fn next(&mut self, call: &DrawCall, buffers: &Buffers, most: u32) -> Option<Portion> {
        if self.is_done(call) {
            return None;
        }
        let mut portion = Portion { first_instance: self.instance, instances: 1, walk: self.walk, primitives: 0 };
        while portion.primitives < most && self.walk.left_in_strip(call) > 0 {
            portion.primitives += self.walk.take(call, buffers, most - portion.primitives).len() as u32;
        }
        self.scanned += u64::from(self.walk.start - portion.walk.start);
        if self.walk.left_in_strip(call) == 0 {
            if portion.walk.number == 0 && call.instances > 1 {
                portion.instances = (most / portion.primitives).min(call.instances - self.instance);
            }
            self.instance += portion.instances;
            self.walk = self.start;
        }
        Some(portion)
    }
}
