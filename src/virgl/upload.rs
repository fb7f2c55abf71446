//! Bytes on their way into a resource. They travel in order with the commands, so an upload never waits for a draw.
//!
//! Most are put into a ring in the staging block, from which a command copies them. The ring is free again after each
//! fence. When it fills between two draws, the rest goes inside the commands themselves.

use core::ops::Range;

use zerocopy::IntoBytes;

use super::batch::room_after;
use super::protocol::Command;
use super::{ResourceId, Session, Transfer};
use crate::backend::Error;

/// The one DMA block, which backs every resource. What is read back passes through all of it.
pub(super) const STAGING_BYTES: usize = 1 << 20;
/// The part of the block that the mailbox covers. No driver refuses a buffer of this size.
pub(super) const MAILBOX: Range<u32> = 0..8192;
/// The part of that through which the host passes bytes on. Canaries and the results of queries land before it.
const RELAY: Range<u32> = 256..MAILBOX.end;
pub(super) const RING: Range<u32> = MAILBOX.end..STAGING_BYTES as u32;

/// Up to here, bytes cost less inside a command.
const INLINE_BYTES: u64 = 1024;
/// The words that name a resource and a box in it.
const BOX_WORDS: usize = 11;
const LARGEST_TEXEL: u32 = 16;

/// How a write stands to the draws that are under way. OpenGL itself keeps writes to textures in order.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Hazard {
    None,
    /// They may read these bytes of a buffer. An inline write would not wait for them, but a copy does.
    BeingRead,
}

#[derive(Clone, Copy)]
enum Route {
    Ring,
    Inline,
    /// Inline into the mailbox, and by a copy from there.
    Relay,
}

/// Writes the texels of a box, in tight rows.
pub(super) type Fill<'a> = &'a mut dyn FnMut(&Transfer, &mut [u8]);

fn box_words(resource: ResourceId, area: &Transfer) -> [u32; BOX_WORDS] {
    let Transfer { x, y, z, width, height, level, stride } = *area;
    let [usage, layer_stride, depth] = [0, 0, 1];
    [resource.0, level, usage, stride, layer_stride, x, y, z, width, height, depth]
}

impl Transfer {
    pub(super) fn of_buffer(offset: u32, bytes: u32) -> Self {
        Self { x: offset, width: bytes, height: 1, ..Self::default() }
    }
}

impl Session<'_> {
    /// Writes a few bytes of a buffer that no draw under way reads.
    pub(super) fn write_inline(&mut self, buffer: ResourceId, offset: u32, data: &[u8]) -> Result<(), Error> {
        let head = box_words(buffer, &Transfer::of_buffer(offset, data.len() as u32));
        self.emit_with_data(Command::InlineWrite, &head, data)
    }

    pub(super) fn write_buffer(
        &mut self,
        buffer: ResourceId,
        offset: u32,
        data: &[u8],
        hazard: Hazard,
    ) -> Result<(), Error> {
        self.upload(buffer, &Transfer::of_buffer(offset, data.len() as u32), 1, hazard, &mut |piece, bytes| {
            bytes.copy_from_slice(&data[(piece.x - offset) as usize..][..bytes.len()]);
        })
    }

    /// Sends `area`, whose stride does not matter, in pieces that `fill` writes.
    pub(super) fn upload(
        &mut self,
        resource: ResourceId,
        area: &Transfer,
        texel_bytes: u32,
        hazard: Hazard,
        fill: Fill,
    ) -> Result<(), Error> {
        let (mut column, mut row) = (0, 0);
        while row < area.height && area.width > 0 {
            let texels_left = u64::from(area.height - row) * u64::from(area.width) - u64::from(column);
            let route = self.route(texels_left * u64::from(texel_bytes), hazard)?;
            let room = self.room_on(route) / texel_bytes;
            // Whole rows where they fit, and else a part of one.
            let width = room.min(area.width - column);
            let height = if width == area.width { (room / width).min(area.height - row) } else { 1 };
            let piece =
                Transfer { x: area.x + column, y: area.y + row, width, height, stride: width * texel_bytes, ..*area };
            self.send_piece(resource, &piece, route, hazard, fill)?;
            column = (column + width) % area.width;
            row += if column == 0 { height } else { 0 };
        }
        Ok(())
    }

    fn route(&mut self, bytes: u64, hazard: Hazard) -> Result<Route, Error> {
        let is_read = hazard == Hazard::BeingRead && self.renderer.drawing;
        if !self.renderer.caps.copies_transfers {
            if is_read {
                self.send_canary(true)?;
            }
            return Ok(Route::Inline);
        }
        if bytes <= INLINE_BYTES && !is_read {
            return Ok(Route::Inline);
        }
        if u64::from(self.room_on(Route::Ring)) >= bytes.min(INLINE_BYTES) {
            return Ok(Route::Ring);
        }
        if !self.renderer.drawing {
            // This fence has no draw to wait for.
            self.send_canary(true)?;
            return Ok(Route::Ring);
        }
        Ok(if is_read { Route::Relay } else { Route::Inline })
    }

    fn room_on(&self, route: Route) -> u32 {
        match route {
            Route::Ring => RING.end - self.renderer.ring_next,
            Route::Inline => room_after(BOX_WORDS) as u32,
            Route::Relay => RELAY.len() as u32,
        }
    }

    fn send_piece(
        &mut self,
        resource: ResourceId,
        piece: &Transfer,
        route: Route,
        hazard: Hazard,
        fill: Fill,
    ) -> Result<(), Error> {
        let bytes = piece.stride * piece.height;
        let head = box_words(resource, piece);
        let offset = match route {
            Route::Inline => {
                fill(piece, self.emit_with_room(Command::InlineWrite, &head, bytes as usize)?);
                return Ok(());
            }
            Route::Relay => {
                let relay = box_words(self.renderer.mailbox, &Transfer::of_buffer(RELAY.start, bytes));
                fill(piece, self.emit_with_room(Command::InlineWrite, &relay, bytes as usize)?);
                RELAY.start
            }
            Route::Ring => {
                let offset = self.renderer.ring_next;
                self.renderer.ring_next += bytes.next_multiple_of(LARGEST_TEXEL);
                fill(piece, &mut self.renderer.staging.bytes()[offset as usize..][..bytes as usize]);
                offset
            }
        };
        // Only the source's backing counts, which is the whole staging block.
        let source = [self.renderer.mailbox.0, offset, (hazard == Hazard::BeingRead).into()];
        self.emit_with_data(Command::CopyTransfer, &head, source.as_bytes())
    }
}
