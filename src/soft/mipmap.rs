//! Makes the levels of a texture, each from the one before.
//!
//! A texel is the mean of the box that it covers. Along an odd side that box reaches into three texels, so every row and
//! column counts equally. Integers have no mean: there the box's first texel stands for it.

use core::ops::Range;

use super::convert::codec::{self, Colors, TexelWords};
use super::convert::{bytes, words};
use super::pacer::Pacer;
use super::simd::{LANES, Lanes, Level, Row, VECTORS, Vectorized, WIDTH, apart};
use crate::backend::{Image, Region, TexelLayout, TextureKind};
use crate::csir::Scalar;
use crate::platform::Platform;

/// Fills `levels`, which start after the first, in all layers.
pub(crate) fn generate(platform: &dyn Platform, image: &mut Image, levels: Range<u32>) {
    generate_with(Level::detect(platform.simd()), platform, image, levels);
}

fn generate_with(simd: Level, platform: &dyn Platform, image: &mut Image, levels: Range<u32>) {
    let descriptor = image.descriptor;
    let mut pacer = Pacer::new(platform);
    for level in levels {
        let source_start = image.layer_range(level - 1, 0).start;
        let start = image.layer_range(level, 0).start;
        let (before, texels) = image.bytes_mut().split_at_mut(start);
        simd.dispatch(Reduction {
            layout: descriptor.format.layout(),
            is_volume: descriptor.kind == TextureKind::D3,
            source_size: descriptor.level(level - 1),
            source: &before[source_start..],
            size: descriptor.level(level),
            texels,
            pacer: &mut pacer,
        });
    }
}

/// The texels along one side that a smaller one covers.
#[derive(Clone, Copy)]
struct Footprint {
    first: usize,
    count: usize,
    weights: [f32; 3],
}

impl Footprint {
    fn only(first: usize) -> Self {
        Self { first, count: 1, weights: [1.0; 3] }
    }

    /// For the texel at `position`, from a side of `source_size`.
    fn new(position: usize, source_size: u32) -> Self {
        let first = 2 * position;
        if source_size == 1 {
            Self::only(first)
        } else if source_size.is_multiple_of(2) {
            Self { first, count: 2, weights: [0.5; 3] }
        } else {
            let size = source_size as usize / 2;
            let weights = [size - position, size, position + 1].map(|share| share as f32 / source_size as f32);
            Self { first, count: 3, weights }
        }
    }
}

/// Makes one level.
struct Reduction<'a, 'p> {
    layout: TexelLayout,
    is_volume: bool,
    source_size: Region,
    source: &'a [u8],
    size: Region,
    texels: &'a mut [u8],
    pacer: &'a mut Pacer<'p>,
}

impl Vectorized for Reduction<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Lanes>(mut self, simd: S) {
        let pitch = self.size.width as usize * self.texel_bytes();
        let height = self.size.height as usize;
        let halves_bytes = bytes::is_linear(&self.layout) && self.source_size.width.is_multiple_of(2);
        let texels = core::mem::take(&mut self.texels);
        for (number, row) in texels.chunks_exact_mut(pitch).take(height * self.size.layers as usize).enumerate() {
            let layer = number / height;
            let layers =
                if self.is_volume { Footprint::new(layer, self.source_size.layers) } else { Footprint::only(layer) };
            let rows = Footprint::new(number % height, self.source_size.height);
            if self.layout.encoding.scalar() != Scalar::Float {
                self.pick(self.source_row(layers.first, rows.first), row);
            } else if halves_bytes && layers.count == 1 && rows.count <= 2 {
                let lower = self.source_row(layers.first, rows.first);
                let upper = self.source_row(layers.first, rows.first + rows.count - 1);
                apart!(simd.outlined(self.average_bytes(simd, [lower, upper], row)));
            } else {
                apart!(simd.outlined(self.filter(simd, layers, rows, row)));
            }
            self.pacer.count_row(self.source_size.width as usize * rows.count * layers.count);
        }
    }
}

impl<'a> Reduction<'a, '_> {
    #[inline(always)]
    fn texel_bytes(&self) -> usize {
        self.layout.bytes.into()
    }

    #[inline(always)]
    fn source_row(&self, layer: usize, y: usize) -> &'a [u8] {
        let pitch = self.source_size.width as usize * self.texel_bytes();
        &self.source[(layer * self.source_size.height as usize + y) * pitch..][..pitch]
    }

    fn pick(&self, source: &[u8], row: &mut [u8]) {
        let size = self.texel_bytes();
        for (texel, pair) in row.chunks_exact_mut(size).zip(source.chunks(2 * size)) {
            texel.copy_from_slice(&pair[..size]);
        }
    }

    /// Two neighbours are loaded as one texel of twice the size.
    #[inline(always)]
    fn average_bytes<S: Lanes>(&self, simd: S, sources: [&[u8]; 2], row: &mut [u8]) {
        let size = self.texel_bytes();
        let right_word = size / 4 % 4;
        let right_shift = 8 * size as u32 % 32;
        let [lower, upper] = &mut [TexelWords::default(); 2];
        for (batch, texels) in row.chunks_mut(LANES * size).enumerate() {
            let start = 2 * batch * LANES * size;
            words::load_batch(simd, 2 * size, &sources[0][start..], lower);
            words::load_batch(simd, 2 * size, &sources[1][start..], upper);
            for vector in 0..VECTORS {
                let corners = [
                    simd.load_int(&lower[0].0[vector]),
                    simd.load_int(&upper[0].0[vector]),
                    simd.load_int(&lower[right_word].0[vector]).shr_unsigned(right_shift),
                    simd.load_int(&upper[right_word].0[vector]).shr_unsigned(right_shift),
                ];
                lower[0].0[vector] = bytes::mean(corners).words();
            }
            words::store_batch(simd, size, lower, texels);
        }
    }

    /// Sums the rows under a batch of source columns, and halves that. Two such halves are encoded together.
    #[inline(always)]
    fn filter<S: Lanes>(&self, simd: S, layers: Footprint, rows: Footprint, row: &mut [u8]) {
        let size = self.texel_bytes();
        let width = self.source_size.width;
        let step = (LANES - width as usize % 2) / 2;
        let channels = self.layout.channels.iter().rposition(Option::is_some).map_or(0, |last| last + 1);
        let mut words = TexelWords::default();
        let [sums, colors, means] = &mut [Colors::default(); 3];
        for (batch, texels) in row.chunks_mut(2 * step * size).enumerate() {
            for half in 0..1 + usize::from(texels.len() > step * size) {
                let first = (2 * batch + half) * step;
                // What `sums` is still to be multiplied by.
                let mut share = layers.weights[0] * rows.weights[0];
                for layer in 0..layers.count {
                    for y in 0..rows.count {
                        let source = &self.source_row(layers.first + layer, rows.first + y)[2 * first * size..];
                        words::load_batch(simd, size, source, &mut words);
                        codec::decode(simd, &self.layout, &words, if layer + y == 0 { sums } else { colors });
                        if layer + y > 0 {
                            let weights =
                                [core::mem::replace(&mut share, 1.0), layers.weights[layer] * rows.weights[y]];
                            apart!(simd.confined(accumulate(simd, &mut sums[..channels], colors, weights)));
                        }
                    }
                }
                for channel in 0..channels {
                    let means = &mut means[channel].lanes_mut()[half * step..];
                    apart!(simd.confined(halve(simd, &sums[channel], width, first, means)));
                }
            }
            codec::encode(simd, &self.layout, &means.each_ref(), &mut words);
            words::store_batch(simd, size, &words, texels);
        }
    }
}

/// Weighs `sums` and `colors`, and adds them.
#[inline(always)]
fn accumulate<S: Lanes>(simd: S, sums: &mut [Row], colors: &Colors, weights: [f32; 2]) {
    for channel in 0..sums.len().min(4) {
        for vector in 0..VECTORS {
            let sum = &mut sums[channel].0[vector];
            let before = simd.load_float(sum) * weights[0];
            *sum = simd.load_float(&colors[channel].0[vector]).mul_add(weights[1], before).words();
        }
    }
}

/// Halves `sums`, from a row of `source_width`, into texels from the column `first` on. The weights are those of
/// [`Footprint`].
#[inline(always)]
fn halve<S: Lanes>(simd: S, sums: &Row, source_width: u32, first: usize, means: &mut [u32]) {
    const EVEN: i32 = 0b10_00_10_00;
    const ODD: i32 = 0b11_01_11_01;
    let size = (source_width / 2) as f32;
    let means = &mut means[..LANES / 2];
    for vector in 0..VECTORS / 2 {
        let low = simd.load_float(&sums.0[2 * vector]);
        let high = simd.load_float(&sums.0[2 * vector + 1]);
        // The lanes are in the order of `swap_middle`.
        let (left, middle) = (low.shuffle::<EVEN>(high), low.shuffle::<ODD>(high));
        let mean = if source_width == 1 {
            left
        } else if source_width.is_multiple_of(2) {
            left.mul_add(0.5, middle * 0.5)
        } else {
            // The last texel of all is not wanted, so it needs nothing past the batch.
            let onwards = |start: usize| simd.load_unaligned(&sums.lanes()[start..].as_chunks::<WIDTH>().0[0]);
            let next = if vector + 1 < VECTORS / 2 {
                onwards((2 * vector + 1) * WIDTH + 2)
            } else {
                let last = high.as_int();
                last.shuffle::<0b01_00_11_10>(last.high_halves(last))
            };
            let right = onwards(2 * vector * WIDTH + 2).shuffle::<EVEN>(next).as_float();
            let position = (simd.lane_numbers().swap_middle() + (first + vector * WIDTH) as i32).to_float();
            let outer = left * (simd.float(size) - position) + right * (position + 1.0);
            middle.mul_add(size, outer) / source_width as f32
        };
        means[vector * WIDTH..][..WIDTH].copy_from_slice(&mean.as_int().swap_middle().words().0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::backend::{Format, TextureDescriptor};
    use crate::platform::Host;

    fn second_level(simd: Level, kind: TextureKind, format: Format, size: [u32; 3], texels: &[u8]) -> Vec<u8> {
        let [width, height, layers] = size;
        let descriptor = TextureDescriptor { kind, format, width, height, layers, levels: 2 };
        let mut image = Image::new(Host::shared(), descriptor).unwrap();
        image.bytes_mut()[..texels.len()].copy_from_slice(texels);
        generate_with(simd, Host::shared(), &mut image, 1..2);
        image.rows(descriptor.level(1)).flat_map(|row| image.bytes()[row].to_vec()).collect()
    }

    #[test]
    fn small_textures_have_the_right_means() {
        for simd in Level::all() {
            let bytes = |kind, size, texels: &[u8]| second_level(simd, kind, Format::R8, size, texels);
            let cube = [0, 10, 20, 30, 100, 110, 120, 130];
            assert_eq!(bytes(TextureKind::D3, [2, 2, 2], &cube), [65]);
            assert_eq!(bytes(TextureKind::D2Array, [2, 2, 2], &cube), [15, 115]);
            assert_eq!(bytes(TextureKind::D2, [4, 1, 1], &[0, 10, 200, 100]), [5, 150]);
            assert_eq!(bytes(TextureKind::D2, [3, 1, 1], &[0, 0, 255]), [85]);
            assert_eq!(bytes(TextureKind::D2, [1, 5, 1], &[0, 0, 100, 0, 250]), [20, 120]);
            let black_and_white = [0, 0, 0, 0, 255, 255, 255, 254];
            let grey = second_level(simd, TextureKind::D2, Format::Srgba8, [2, 1, 1], &black_and_white);
            assert_eq!(grey, [188, 188, 188, 127]);
            assert_eq!(second_level(simd, TextureKind::D2, Format::R8Uint, [4, 1, 1], &[1, 2, 3, 4]), [1, 3]);
        }
    }

    /// The share of the texel at `from` in the one at `to`, when a side of `size` halves.
    fn share(size: u32, from: u32, to: u32) -> f64 {
        let scale = f64::from(size) / f64::from((size / 2).max(1));
        let overlap = f64::from(from + 1).min(f64::from(to + 1) * scale) - f64::from(from).max(f64::from(to) * scale);
        overlap.max(0.0) / scale
    }

    #[test]
    fn every_format_gives_the_mean_of_each_box() {
        let mut random = fastrand::Rng::with_seed(1);
        for format in Format::all().filter(|format| format.scalar() == Scalar::Float) {
            for size @ [width, height, depth] in [[140, 2, 1], [131, 3, 1], [6, 5, 1], [5, 2, 3]] {
                let mut texels = vec![0; (width * height * depth) as usize * format.bytes()];
                for texel in texels.chunks_mut(format.bytes()) {
                    format.encode([(); 4].map(|()| random.f32().to_bits()), texel);
                }
                let values: Vec<_> = texels.chunks(format.bytes()).map(|texel| format.decode(texel)).collect();
                let levels = Level::all().map(|simd| second_level(simd, TextureKind::D3, format, size, &texels));
                for number in 0..levels[0].len() / format.bytes() {
                    let mut mean = [0.0; 4];
                    for (at, value) in (0..).zip(&values) {
                        let across = share(width, at % width, number as u32 % (width / 2));
                        let up = share(height, at / width % height, number as u32 / (width / 2));
                        for (mean, &bits) in mean.iter_mut().zip(value) {
                            *mean += across * up / f64::from(depth) * f64::from(f32::from_bits(bits));
                        }
                    }
                    let bound = |offset: f64| {
                        let mut texel = vec![0; format.bytes()];
                        format.encode(mean.map(|mean| ((mean + offset) as f32).to_bits()), &mut texel);
                        format.decode(&texel).map(f32::from_bits)
                    };
                    let (low, high) = (bound(-0.002), bound(0.002));
                    for level in &levels {
                        let actual = format.decode(&level[number * format.bytes()..]).map(f32::from_bits);
                        let is_right = (0..4).all(|at| (low[at]..=high[at]).contains(&actual[at]));
                        assert!(is_right, "{format:?} {size:?} {number}: {actual:?}, not {mean:?}");
                    }
                }
            }
        }
    }
}
