//! Commands on their way to the device: batches that roll over, state that is sent once, and the canary.

use zerocopy::{FromBytes, IntoBytes};

use super::protocol::Command;
use super::renderer::utility;
use super::upload::RING;
use super::{MAX_SUBMIT_WORDS, Session, Transfer};
use crate::backend::{Error, MAX_ATTRIBUTES};
use crate::limits::MAX_UNIFORM_BLOCKS;
use crate::mem::{HeapVec, OutOfMemory};
use crate::platform::Platform;

/// The reason for a loss that the device kept quiet about.
pub(super) const CONTEXT_DIED: Error = Error::Lost("the host stopped running our commands");

/// The words of each command that sets state, as they were last sent.
pub(super) struct Sent(HeapVec<(Command, heapless::Vec<u32, { 3 * MAX_ATTRIBUTES }>)>);

impl Sent {
    /// More than there are such commands, so that none is ever dropped.
    const CAPACITY: usize = 32 + 2 * MAX_UNIFORM_BLOCKS;

    pub fn new(platform: &'static dyn Platform) -> Result<Self, OutOfMemory> {
        HeapVec::with_capacity(platform, Self::CAPACITY).map(Self)
    }

    pub fn last(&self, command: Command) -> Option<&[u32]> {
        self.0.iter().find(|(known, _)| *known == command).map(|(_, words)| &words[..])
    }

    /// Takes note of `words`, and tells whether they are news to the host.
    pub fn changes(&mut self, command: Command, words: &[u32]) -> Result<bool, OutOfMemory> {
        if self.last(command) == Some(words) {
            return Ok(false);
        }
        self.forget(command);
        if let Ok(words) = heapless::Vec::from_slice(words) {
            self.0.push((command, words))?;
        }
        Ok(true)
    }

    pub fn forget(&mut self, command: Command) {
        if let Some(index) = self.0.iter().position(|(known, _)| *known == command) {
            let last = self.0.len() - 1;
            self.0.swap(index, last);
            self.0.truncate(last);
        }
    }

    /// Forgets the commands that may name a handle of the cache of objects.
    pub fn forget_handles(&mut self) {
        self.0.retain(|(command, _)| {
            !matches!(
                command,
                Command::Bind(_) | Command::Framebuffer | Command::SamplerViews(_) | Command::SamplerStates(_)
            )
        });
    }

    pub fn forget_all(&mut self) {
        self.0.clear();
    }
}

/// The bytes that fit in one command after `head` words.
pub(super) const fn room_after(head: usize) -> usize {
    4 * (MAX_SUBMIT_WORDS - 1 - head)
}

impl Session<'_> {
    pub(super) fn emit(&mut self, command: Command, words: &[u32]) -> Result<(), Error> {
        self.emit_with_data(command, words, &[])
    }

    /// Adds a command of `head` and then `data`.
    pub(super) fn emit_with_data(&mut self, command: Command, head: &[u32], data: &[u8]) -> Result<(), Error> {
        self.emit_with_room(command, head, data.len())?.copy_from_slice(data);
        Ok(())
    }

    /// Adds a command of `head`, and gives the `bytes` after that, which are at most [`room_after`] the head.
    pub(super) fn emit_with_room(&mut self, command: Command, head: &[u32], bytes: usize) -> Result<&mut [u8], Error> {
        let words = head.len() + bytes.div_ceil(4);
        if self.renderer.batch.len() + 1 + words > MAX_SUBMIT_WORDS {
            self.flush()?;
        }
        let batch = &mut self.renderer.batch;
        let end = batch.len() + 1 + words;
        batch.push(command.header(words))?;
        batch.extend_from_slice(head)?;
        let start = batch.len();
        batch.resize(end, 0)?;
        Ok(&mut batch[start..].as_mut_bytes()[..bytes])
    }

    /// Adds a command that sets state, unless the host has that state already.
    pub(super) fn set(&mut self, command: Command, words: &[u32]) -> Result<(), Error> {
        if self.renderer.sent.changes(command, words)? { self.emit(command, words) } else { Ok(()) }
    }

    /// Sends the batch. A request that bypasses it and touches what it uses comes after this.
    pub(super) fn flush(&mut self) -> Result<(), Error> {
        if self.renderer.batch.is_empty() { Ok(()) } else { self.submit(false) }
    }

    fn submit(&mut self, fence: bool) -> Result<(), Error> {
        self.port.counters.submits += 1;
        self.port.counters.dwords += self.renderer.batch.len() as u64;
        let submitted = self.timed(&mut |gpu, renderer| gpu.submit(renderer.context, &renderer.batch, fence));
        self.renderer.batch.clear();
        Ok(submitted?)
    }

    /// Sends the batch with a new serial number at its end, for [`check_canary`](Self::check_canary).
    /// With `fence`, it waits until the GPU is idle.
    pub(super) fn send_canary(&mut self, fence: bool) -> Result<(), Error> {
        const ALL_BARRIERS: u32 = 0xfff;
        // Shaders write the word that is read with the canary.
        let is_watched = self.renderer.suspect.is_some();
        if is_watched {
            self.emit(Command::MemoryBarrier, &[ALL_BARRIERS])?;
        }
        let serial = self.renderer.serial.wrapping_add(1);
        self.renderer.serial = serial;
        self.write_inline(self.renderer.utility, utility::CANARY, serial.as_bytes())?;
        self.submit(fence || is_watched)?;
        if fence || is_watched {
            self.renderer.drawing = false;
            self.renderer.period.0 += 1;
            self.renderer.ring_next = RING.start;
            self.note_idle();
        }
        Ok(())
    }

    /// Reads the serial number back. A context that failed at anything so far has stopped for good, and though the
    /// device says that all is well, it leaves the memory as it was.
    pub(super) fn check_canary(&mut self) -> Result<(), Error> {
        const { assert!(utility::OVERRUN == utility::CANARY + 4) };
        let serial = self.renderer.serial;
        let poison = [!serial, 0];
        self.renderer.staging.bytes()[..size_of_val(&poison)].copy_from_slice(poison.as_bytes());
        self.download(self.renderer.utility, &Transfer::of_buffer(utility::CANARY, size_of_val(&poison) as u32))?;
        match <[u32; 2]>::read_from_prefix(self.renderer.staging.bytes()) {
            Ok(([canary, overrun], _)) if canary == serial => self.note_overrun(overrun),
            _ => Err(CONTEXT_DIED),
        }
    }

    /// Makes sure that the host has taken all commands so far.
    pub(super) fn checkpoint(&mut self) -> Result<(), Error> {
        self.send_canary(false)?;
        self.check_canary()
    }
}
