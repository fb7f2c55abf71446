//! Making a level of a texture from the one above it.

use super::TextureKind;
use crate::backend::Image;

/// Fills `level` with the means of 2 by 2 texels of the level before, or of 2 by 2 by 2 in a volume.
pub(super) fn generate(image: &mut Image, level: u32) {
    let descriptor = image.descriptor;
    let (format, above, this) = (descriptor.format, descriptor.level(level - 1), descriptor.level(level));
    let pair = |at: u32, size: u32| [2 * at, 2 * at + 1].map(|at| at.min(size - 1) as usize);
    let (first_above, first) = (image.layer_range(level - 1, 0), image.layer_range(level, 0).start);
    let (larger, smaller) = image.bytes_mut().split_at_mut(first);
    let larger = &larger[first_above.start..];
    let places =
        (0..this.layers).flat_map(|z| (0..this.height).flat_map(move |y| (0..this.width).map(move |x| (x, y, z))));
    for ((x, y, z), texel) in places.zip(smaller.chunks_exact_mut(format.bytes())) {
        let layers = if descriptor.kind == TextureKind::D3 { &pair(z, above.layers)[..] } else { &[z as usize] };
        let weight = 0.25 / layers.len() as f32;
        let mut mean = [0.0_f32; 4];
        for layer in layers {
            for row in pair(y, above.height) {
                for column in pair(x, above.width) {
                    let at = layer * first_above.len() + (row * above.width as usize + column) * format.bytes();
                    let value = format.decode(&larger[at..][..format.bytes()]);
                    mean = core::array::from_fn(|channel| mean[channel] + weight * f32::from_bits(value[channel]));
                }
            }
        }
        format.encode(mean.map(f32::to_bits), texel);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::backend::{Format, TextureDescriptor};
    use crate::platform::Host;

    fn second_level(kind: TextureKind, [width, height, layers]: [u32; 3], texels: &[u8]) -> Vec<u8> {
        let descriptor = TextureDescriptor { kind, format: Format::R8, width, height, layers, levels: 2 };
        let mut image = Image::new(Host::shared(), descriptor).unwrap();
        image.bytes_mut()[..texels.len()].copy_from_slice(texels);
        generate(&mut image, 1);
        image.rows(descriptor.level(1)).flat_map(|row| image.bytes()[row].to_vec()).collect()
    }

    #[test]
    fn a_volume_averages_its_slices_and_an_array_keeps_them_apart() {
        let texels = [0, 10, 20, 30, 100, 110, 120, 130];
        assert_eq!(second_level(TextureKind::D3, [2, 2, 2], &texels), [65]);
        assert_eq!(second_level(TextureKind::D2Array, [2, 2, 2], &texels), [15, 115]);
    }

    #[test]
    fn a_side_of_one_texel_stays_one() {
        assert_eq!(second_level(TextureKind::D2, [4, 1, 1], &[0, 10, 200, 100]), [5, 150]);
    }
}
