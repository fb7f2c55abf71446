//! One buffer for the arrays that a draw takes from its caller's memory.

use super::{Device, Error};
use crate::backend::{Buffer, BufferId, Rest, Usage};
use crate::mem::{HeapVec, OutOfMemory};

/// Any driver takes a buffer of this size.
const FIRST_BYTES: usize = 8 << 10;
/// It doubles each time it has filled, up to here.
const USUAL_BYTES: usize = 256 << 10;
const ALIGNMENT: usize = 16;

#[derive(Default)]
pub(super) struct Stream {
    buffer: Option<BufferId>,
    /// The first byte that no draw reads.
    next: usize,
}

impl Device {
    /// Call before the arrays of each draw. Those of earlier draws may no longer be named.
    pub fn begin_stream(&mut self) -> Result<(), Error> {
        let Some(id) = self.stream.buffer else { return Ok(()) };
        let len = self.buffer(id).len();
        // The second half is room for one draw's arrays, which must all stay where they are.
        if self.stream.next > len / 2 {
            let has_grown = len < USUAL_BYTES && self.resize_stream(id, 2 * len, &[]).is_ok();
            if !has_grown {
                self.map_buffer(id, 0..len as u32, Rest::Discarded)?;
                self.buffer_written(id, 0..0, Rest::Discarded)?;
            }
            self.stream.next = 0;
        }
        Ok(())
    }

    /// Copies `bytes`, the part of an array after its first `skipped` bytes. Gives where the whole array would start,
    /// which is aligned to 16 bytes.
    pub fn stream(&mut self, skipped: usize, bytes: &[u8]) -> Result<(BufferId, u32), Error> {
        let id = match self.stream.buffer {
            Some(id) => id,
            None => self.create_buffer()?,
        };
        self.stream.buffer = Some(id);
        let offset = self.stream.next.saturating_sub(skipped).next_multiple_of(ALIGNMENT);
        let start = offset.saturating_add(skipped);
        let end = start.saturating_add(bytes.len());
        if end > Buffer::MOST_BYTES as usize / 2 {
            return Err(OutOfMemory::Platform.into());
        }
        if end > self.buffer(id).len() {
            let kept = HeapVec::copied(self.platform(), &self.buffer(id)[..self.stream.next])?;
            self.resize_stream(id, end.next_power_of_two().max(FIRST_BYTES), &kept)?;
        }
        let range = start as u32..end as u32;
        self.map_buffer(id, range.clone(), Rest::KeptUnsynchronized)?.copy_from_slice(bytes);
        self.buffer_written(id, range, Rest::KeptUnsynchronized)?;
        self.stream.next = end;
        Ok((id, offset as u32))
    }

    fn resize_stream(&mut self, id: BufferId, len: usize, kept: &[u8]) -> Result<(), Error> {
        self.replace_buffer(id, len, Usage::Stream, &mut |bytes| bytes[..kept.len()].copy_from_slice(kept))
    }
}
