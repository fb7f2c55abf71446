//! Clears. Before a frame's first draw, a whole one waits until each tile is loaded, and any other is done at once. After
//! that, a clear is a pass of its own, which each tile takes in its turn.

use super::convert::codec::bits_of;
use super::convert::words::MOST_TEXEL_BYTES;
use super::fill::RepeatedTexel;
use super::pacer::Pacer;
use super::texel_rows::{RowLayout, range_of};
use crate::backend::{Clear, ColorMask, Format, Framebuffer, ImageId, MAX_COLOR_OUTPUTS, Rect, Store, TexelLayout};
use crate::platform::Platform;
use crate::program::Slot;

/// For each colour attachment, the bits that a shader would write.
pub(super) type ClearColors = [Option<Slot>; MAX_COLOR_OUTPUTS];

pub(super) const NO_CLEARS: ClearColors = [None; MAX_COLOR_OUTPUTS];

/// What a clear sets.
#[derive(Clone, Copy, Debug)]
pub(super) struct ClearValues {
    pub colors: ClearColors,
    pub color_mask: ColorMask,
    /// The bits of a float.
    pub depth: Option<u32>,
    pub stencil: Option<u8>,
    pub stencil_mask: u8,
}

impl ClearValues {
    /// `rounding` is that for the format of the depth.
    pub fn new(clear: &Clear, rounding: f32) -> Self {
        Self {
            colors: clear.colors,
            color_mask: clear.color_mask,
            // This also turns -0, whose bits would compare wrongly, into 0.
            depth: clear.depth.map(|depth| (depth - rounding + rounding).to_bits()),
            stencil: clear.stencil.filter(|_| clear.stencil_mask != 0),
            stencil_mask: clear.stencil_mask,
        }
    }
}

/// A whole clear of a framebuffer that was left before anything was drawn into it. Programs come back to draw.
pub(super) struct Parked {
    pub framebuffer: Framebuffer,
    pub colors: ClearColors,
}

impl Parked {
    pub fn has(&self, image: ImageId) -> bool {
        self.framebuffer.colors.iter().flatten().any(|color| color.image == image)
    }
}

/// What a shader's output of `color` becomes in `format`.
pub(super) fn texel_of(format: Format, color: Slot) -> RepeatedTexel {
    let mut texel = [u8::MAX; MOST_TEXEL_BYTES];
    format.encode(color, &mut texel[..format.bytes()]);
    let words: [u32; 4] = zerocopy::transmute!(texel);
    RepeatedTexel::new(words.map(u32::from_le), format.bytes())
}

/// The bits of each word of a texel that may change under `mask`. Those that mean nothing are among them.
pub(super) fn writable_bits(layout: &TexelLayout, mask: ColorMask) -> [u32; 4] {
    let kept = (0..4).map(|index| layout.channels[index].filter(|_| mask.bits() >> index & 1 == 0));
    bits_of(kept).map(|kept| !kept)
}

/// Whether it sets every channel of every pixel.
pub(super) fn is_whole(clear: &Clear) -> bool {
    clear.scissor.is_none() && clear.color_mask.is_all()
}

/// Sets `rect` of the attachments that have one of `colors`, in the channels of `color_mask`.
#[inline(never)]
pub(super) fn clear_now(
    platform: &dyn Platform,
    store: &mut Store,
    framebuffer: &Framebuffer,
    rect: Rect,
    colors: &ClearColors,
    color_mask: ColorMask,
) {
    let mut pacer = Pacer::new(platform);
    for (attachment, color) in framebuffer.colors.iter().zip(*colors) {
        let (Some(attachment), Some(color)) = (attachment, color) else { continue };
        let image = store.images.get_mut(attachment.image).expect("the device gives no stale id");
        let layout = RowLayout::new(image, attachment.level);
        let size = layout.format.bytes();
        let texel = texel_of(layout.format, color);
        let mask = RepeatedTexel::new(writable_bits(&layout.format.layout(), color_mask), size);
        let range = range_of(image, attachment);
        let rows =
            &mut image.bytes_mut()[range][rect.y as usize * layout.pitch()..][..rect.height as usize * layout.pitch()];
        for row in rows.chunks_exact_mut(layout.sample_pitch) {
            texel.fill_masked(mask, &mut row[rect.x as usize * size..][..rect.width as usize * size]);
            pacer.count_row(rect.width as usize);
        }
    }
}
