use zerocopy::IntoBytes;

use super::*;
use crate::backend::{BlendChannel, BlendEquation, BlendFactor, Format};
use crate::platform::Host;
use crate::soft::simd::{LANES, Level, Vectorized};
use crate::soft::texel_rows::RowLayout;

/// Blending as the specification writes it.
fn blended(blend: &Blend, clamps: bool, source: [f32; 4], destination: [f32; 4]) -> [f32; 4] {
    let clamp = |color: [f32; 4]| if clamps { color.map(|value| value.clamp(0.0, 1.0)) } else { color };
    let source = clamp(source);
    let constant = clamp(blend.constant);
    core::array::from_fn(|at| {
        let factor = |factor| match factor {
            BlendFactor::Zero => 0.0,
            BlendFactor::One => 1.0,
            BlendFactor::SourceColor => source[at],
            BlendFactor::OneMinusSourceColor => 1.0 - source[at],
            BlendFactor::SourceAlpha => source[3],
            BlendFactor::OneMinusSourceAlpha => 1.0 - source[3],
            BlendFactor::DestinationColor => destination[at],
            BlendFactor::OneMinusDestinationColor => 1.0 - destination[at],
            BlendFactor::DestinationAlpha => destination[3],
            BlendFactor::OneMinusDestinationAlpha => 1.0 - destination[3],
            BlendFactor::ConstantColor => constant[at],
            BlendFactor::OneMinusConstantColor => 1.0 - constant[at],
            BlendFactor::ConstantAlpha => constant[3],
            BlendFactor::OneMinusConstantAlpha => 1.0 - constant[3],
            BlendFactor::SourceAlphaSaturate if at == 3 => 1.0,
            BlendFactor::SourceAlphaSaturate => source[3].min(1.0 - destination[3]),
        };
        let how = if at == 3 { blend.alpha } else { blend.color };
        let new = source[at] * factor(how.source);
        let old = destination[at] * factor(how.destination);
        match how.equation {
            BlendEquation::Add => new + old,
            BlendEquation::Subtract => new - old,
            BlendEquation::ReverseSubtract => old - new,
            BlendEquation::Min => source[at].min(destination[at]),
            BlendEquation::Max => source[at].max(destination[at]),
        }
    })
}

/// Half of them are of the usual kinds.
fn random_blend(random: &mut fastrand::Rng) -> Blend {
    let is_usual = random.bool();
    let mut channel = || {
        let mut factor =
            || BlendFactor::from_repr(if is_usual { [0, 1, 1, 4, 5][random.usize(..5)] } else { random.u8(..15) });
        let (source, destination) = (factor().unwrap(), factor().unwrap());
        let equation = BlendEquation::from_repr(if is_usual { 0 } else { random.u8(..5) }).unwrap();
        BlendChannel { source, destination, equation }
    };
    Blend { color: channel(), alpha: channel(), constant: [(); 4].map(|()| random.f32() * 1.2 - 0.1) }
}

struct Write<'a>(&'a mut Output, Shaded<'a>, &'a mut ColorTile);

impl Vectorized for Write<'_> {
    type Output = ();

    fn run<S: Lanes>(self, simd: S) {
        self.0.write(simd, &self.1, self.2);
    }
}

struct Bench {
    format: Format,
    output: Output,
    tile: ColorTile,
    planes: PlaneRange,
}

impl Bench {
    fn new(format: Format) -> Self {
        let mut tile = ColorTile::new(Host::shared());
        let mut output = Output::new(Host::shared());
        tile.attach(&[Some(RowLayout { format, samples: 1, width: 0, sample_pitch: 0 }), None, None, None]).unwrap();
        output.reset().unwrap();
        Self { format, output, planes: tile.attachment(0).unwrap().1, tile }
    }

    fn texel(&mut self, lane: usize) -> [u32; 4] {
        let words: Vec<_> =
            self.tile.planes(self.planes, 0).iter().map(|plane| plane[lane / WIDTH].0[lane % WIDTH]).collect();
        self.format.decode(words.as_bytes())
    }

    fn set_texel(&mut self, lane: usize, value: [u32; 4]) {
        let mut words = [0_u32; 4];
        self.format.encode(value, words.as_mut_bytes());
        for (plane, word) in self.tile.planes(self.planes, 0).iter_mut().zip(words) {
            plane[lane / WIDTH].0[lane % WIDTH] = word;
        }
    }

    fn stored(&self, value: [u32; 4]) -> [u32; 4] {
        let mut texel = [0; 16];
        self.format.encode(value, &mut texel);
        self.format.decode(&texel)
    }

    fn write(&mut self, level: Level, rows: &[Row; 4], blocks: [u8; VECTORS], lanes: u64) {
        self.output.set_outputs(&[[Some(0), Some(1), Some(2), Some(3)]; MAX_COLOR_OUTPUTS]);
        let blocks = core::array::from_fn(|at| Fragment { block: blocks[at], lanes: 0, triangle: at as u16 });
        let shaded = Shaded { rows, blocks: &blocks, coverage: &[lanes] };
        level.dispatch(Write(&mut self.output, shaded, &mut self.tile));
    }
}

fn color_formats() -> impl Iterator<Item = Format> {
    Format::all().filter(|format| format.is_renderable() && !format.is_depth())
}

#[test]
fn every_format_blends_and_masks_as_the_specification_says() {
    let mut random = fastrand::Rng::with_seed(1);
    for format in color_formats() {
        let mut bench = Bench::new(format);
        let is_float = format.scalar() == Scalar::Float;
        for level in Level::all().into_iter().cycle().take(if is_float { 90 } else { 9 }) {
            let blend = (random.u8(..5) > 0).then(|| random_blend(&mut random));
            let mask = if random.bool() { ColorMask::all() } else { ColorMask::from_bits_truncate(random.u8(1..16)) };
            let lanes = if random.bool() { u64::MAX } else { random.u64(..) >> random.u32(..64) };
            let mut value = || {
                if is_float {
                    (random.f32() * 1.2 - 0.1).to_bits()
                } else {
                    (random.i32(..) >> random.u32(..32)) as u32
                }
            };
            let mut rows = [Row::default(); 4];
            rows.iter_mut().for_each(|row| row.lanes_mut().fill_with(&mut value));
            (0..LANES).for_each(|lane| bench.set_texel(lane, [(); 4].map(|()| value())));
            let before: Vec<_> = (0..LANES).map(|lane| bench.texel(lane)).collect();
            bench.output.set_state(&blend, mask, &bench.tile);
            bench.write(level, &rows, [0, 1, 2, 3, 4, 5, 6, 7], lanes);

            for (lane, old) in before.into_iter().enumerate() {
                let source = rows.each_ref().map(|row| row.lanes()[lane]);
                let mut exact = source.map(f32::from_bits);
                if let Some(blend) = blend.as_ref().filter(|_| is_float) {
                    exact = blended(blend, equation::is_clamped(&format.layout()), exact, old.map(f32::from_bits));
                }
                let layout = format.layout();
                let margin = |value: f32| match layout.encoding {
                    // The curve is approximated to a tenth of a step, and its steps grow with the value.
                    crate::backend::Encoding::Srgb => 3e-4 + 7e-4 * value.abs(),
                    _ if ByteOrder::of(&layout).is_some() && blend.is_some() => 1.5 / 255.0,
                    _ => 3e-4,
                };
                let [low, high] =
                    [-1.0, 1.0].map(|sign| bench.stored(exact.map(|it| (it + sign * margin(it)).to_bits())));
                let actual = bench.texel(lane);
                for at in 0..4 {
                    let is_right = if lanes >> lane & 1 == 0 || mask.bits() >> at & 1 == 0 {
                        actual[at] == old[at]
                    } else if is_float {
                        (f32::from_bits(low[at])..=f32::from_bits(high[at])).contains(&f32::from_bits(actual[at]))
                    } else {
                        actual[at] == bench.stored(source)[at]
                    };
                    assert!(is_right, "{format:?} {level:?} {blend:?} {mask:?}: {at} of {actual:x?}, not {exact:?}");
                }
            }
        }
    }
}

#[test]
fn a_pixel_that_comes_again_in_one_batch_blends_with_its_earlier_self() {
    for format in [Format::Rgba8, Format::Rgba16Float, Format::Rgb10A2] {
        for level in Level::all() {
            let mut bench = Bench::new(format);
            let mut rows = [Row::default(); 4];
            rows[0].lanes_mut().fill(0.2_f32.to_bits());
            bench.output.set_state(
                &Some(Blend::sum(BlendFactor::One, BlendFactor::One)),
                ColorMask::all(),
                &bench.tile,
            );
            bench.write(level, &rows, [0, 1, 0, 2, 0, 1, 0, 3], 0xff_01_ff_03_ff_07_ff_ff);
            let layers = [0, 1, 2, 3, 8, 16].map(|lane| (f32::from_bits(bench.texel(lane)[0]) * 5.0).round());
            assert_eq!(layers, [4.0, 3.0, 2.0, 1.0, 2.0, 1.0], "{format:?}");
        }
    }
}

#[test]
fn opaque_and_transparent_bytes_are_exact() {
    for level in Level::all() {
        let mut bench = Bench::new(Format::Rgba8);
        bench.output.set_state(&Some(Blend::ALPHA), ColorMask::all(), &bench.tile);
        for byte in 0..=u8::MAX {
            let value = (f32::from(byte) / 255.0).to_bits();
            let other = (f32::from(!byte) / 255.0).to_bits();
            let mut rows = [Row::default(); 4];
            rows[0].lanes_mut()[..3].copy_from_slice(&[value, other, value]);
            rows[3].lanes_mut()[..3].copy_from_slice(&[1.0, 0.0, 0.3_f32].map(f32::to_bits));
            for (lane, old) in [other, value, value].into_iter().enumerate() {
                bench.set_texel(lane, [old; 4]);
            }
            bench.write(level, &rows, [0; VECTORS], 0b111);
            assert_eq!([0, 1, 2].map(|lane| bench.texel(lane)[0]), [value; 3]);
        }
    }
}
