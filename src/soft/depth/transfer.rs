//! Depth and stencil on their way between the planes of tiles and the texels of their image.

use super::{DepthBand, PendingClear, StencilPlane};
use crate::backend::{Channel, Encoding, Format, TexelLayout};
use crate::soft::convert::codec::{shift_of, word_of};
use crate::soft::fill::RepeatedTexel;
use crate::soft::grid::Plane;
use crate::soft::simd::{Lanes, Vectorized, WIDTH, apart};
use crate::soft::texel_rows::RowLayout;

/// The bytes of a band of the image, and which way they go.
pub(super) enum ImageBand<'a> {
    FromImage(&'a [u8]),
    ToImage(&'a mut [u8]),
}

pub(super) struct Transfer<'a, 'b> {
    pub rows: &'a RowLayout,
    pub band: DepthBand<'a>,
    pub direction: ImageBand<'b>,
    pub texels: &'a mut [Plane],
}

impl Vectorized for Transfer<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Lanes>(mut self, simd: S) {
        let layout = self.rows.format.layout();
        let (columns, mut first_cleared) = (self.band.pending.len(), 0);
        for column in 0..columns {
            if let ImageBand::ToImage(bytes) = &mut self.direction {
                let clear = self.band.pending[column];
                // A tile that is only cleared stays so. Such neighbours are written together.
                if clear.depth.is_some() && (clear.stencil.is_some() || layout.stencil.is_none()) {
                    if self.band.pending.get(column + 1) != Some(&clear) {
                        let texel = clear.texel(self.rows.format);
                        self.rows.fill_tiles(bytes, first_cleared..column + 1, texel);
                        first_cleared = column + 1;
                    }
                    continue;
                }
                first_cleared = column + 1;
                self.rows.prefetch_tile(bytes, column + 1);
            }
            let mut tile = self.band.tile(column);
            tile.fill_depth();
            tile.fill_stencil();
            for (sample, depths) in tile.depths.iter_mut().enumerate() {
                let stencils = layout.stencil.zip(tile.stencils.get_mut(sample));
                match &mut self.direction {
                    ImageBand::FromImage(bytes) => {
                        self.rows.load_tile(simd, bytes, column, sample, self.texels);
                        apart!(simd.confined(decode(simd, &layout, self.texels, depths, stencils)));
                    }
                    ImageBand::ToImage(bytes) => {
                        apart!(simd.confined(encode(simd, &layout, depths, stencils, self.texels)));
                        self.rows.store_tile(simd, bytes, column, sample, self.texels);
                    }
                }
            }
        }
    }
}

type Stencils<'a> = Option<(Channel, &'a mut StencilPlane)>;

/// The channel of a depth that is a whole number. Any other is a float, and the first word.
#[inline(always)]
pub(super) fn whole_depth(layout: &TexelLayout) -> Option<Channel> {
    layout.channels[0].filter(|_| layout.encoding == Encoding::Unorm)
}

#[inline(always)]
fn decode<S: Lanes>(simd: S, layout: &TexelLayout, texels: &[Plane], depths: &mut Plane, stencils: Stencils) {
    let whole = whole_depth(layout);
    for (depth, words) in depths.iter_mut().zip(&texels[0]) {
        let words = simd.load_int(words);
        *depth = match whole {
            Some(channel) => {
                let largest = channel.mask().cast_signed();
                let steps = words.shr_unsigned(shift_of(channel)) & largest;
                // A mask is -1, and the largest number stands for 1.
                (steps - steps.eq(largest)).to_float() * (1.0 / (largest + 1) as f32)
            }
            None => words.as_float().clamp(0.0, 1.0),
        }
        .words();
    }
    if let Some((channel, stencils)) = stencils {
        for (values, words) in stencils.iter_mut().zip(&texels[word_of(channel)]) {
            let wide = simd.load_int(words).shr_unsigned(shift_of(channel)) & 0xff;
            let bytes = wide.pack_16(wide).pack_8(wide).words().0;
            *values = zerocopy::transmute!([bytes[0], bytes[WIDTH / 2]]);
        }
    }
}

#[inline(always)]
fn encode<S: Lanes>(simd: S, layout: &TexelLayout, depths: &Plane, stencils: Stencils, texels: &mut [Plane]) {
    let whole = whole_depth(layout);
    for (depth, words) in depths.iter().zip(&mut texels[0]) {
        // Rounding and polygon offset can leave it a little beyond either end.
        let depth = simd.load_float(depth).clamp(0.0, 1.0);
        *words = match whole {
            Some(channel) => {
                let largest = channel.mask() as f32;
                (depth * (largest + 1.0)).min(largest).round_to_int() << shift_of(channel)
            }
            None => depth.as_int(),
        }
        .words();
    }
    if let Some((channel, stencils)) = stencils {
        let kept = -i32::from(word_of(channel) == 0);
        for (values, words) in stencils.iter().zip(&mut texels[word_of(channel)]) {
            let wide = simd.widen_8(values);
            *words = (simd.load_int(words) & kept | wide << shift_of(channel)).words();
        }
    }
}

impl PendingClear {
    /// What [`encode`] makes of its values.
    #[inline(never)]
    fn texel(self, format: Format) -> RepeatedTexel {
        let layout = format.layout();
        let mut words = [self.depth.unwrap_or_default(), 0, 0, 0];
        if let Some(channel) = whole_depth(&layout) {
            let largest = channel.mask() as f32;
            words[0] = ((f32::from_bits(words[0]) * (largest + 1.0)).min(largest) as u32) << shift_of(channel);
        }
        if let Some((channel, stencil)) = layout.stencil.zip(self.stencil) {
            words[word_of(channel)] |= u32::from(stencil) << shift_of(channel);
        }
        RepeatedTexel::new(words, format.bytes())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::backend::{Attachment, Image, ImageId, TextureDescriptor};
    use crate::platform::Host;
    use crate::soft::depth::{Current, DepthSurface};
    use crate::soft::simd::Level;

    #[test]
    fn a_tile_is_exported_alike_before_and_after_its_clear_is_done() {
        let mut random = fastrand::Rng::with_seed(1);
        let attachment = Attachment { image: ImageId(0), level: 0, layer: 0 };
        for (format, level) in Format::all().filter(|format| format.is_depth()).zip(Level::all()) {
            let mut image = Image::new(Host::shared(), TextureDescriptor::d2(format, 900, 70)).unwrap();
            let mut surface = DepthSurface::new(Host::shared(), level, &image, attachment).unwrap();
            for pending in surface.pending.iter_mut() {
                pending.depth =
                    random.choice([0.0, 0.75, 0.75, 0.75, 1.0_f32]).map(f32::to_bits).filter(|_| random.u8(..) > 40);
                pending.stencil = random.choice([None, Some(7), Some(7), Some(7), Some(255)]).unwrap();
            }
            let mut export = |surface: &mut DepthSurface| {
                image.bytes_mut().fill(0xaa);
                surface.current = Current::Surface;
                surface.export(&mut image);
                image.bytes().to_vec()
            };
            let before = export(&mut surface);
            for mut band in surface.bands() {
                for column in 0..band.pending.len() {
                    band.tile(column).fill_depth();
                    band.tile(column).fill_stencil();
                }
            }
            assert!(before == export(&mut surface), "{format:?}");
        }
    }
}
