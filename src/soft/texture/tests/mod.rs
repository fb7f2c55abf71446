//! Look-ups against values worked out from OpenGL's rules.

mod reference;
mod upright;

use zerocopy::IntoBytes;

use super::*;
use crate::backend::{
    Binding, Compare, Encoding, Filter, Format, ImageId, Sampler, Swizzle, TextureDescriptor, TextureKind, Wrap,
};
use crate::csir::Scalar;
use crate::mem::Boxed;
use crate::platform::Host;
use crate::soft::simd::{self, LANES, Row, Vectorized};

/// A value for each lane.
type Values = [f32; LANES];

struct Case {
    descriptor: TextureDescriptor,
    binding: Binding,
    unit: Unit,
    texels: Vec<u8>,
    copy: Option<Boxed<PairedCopy>>,
    lookup: Lookup,
    /// A bit for each result.
    wanted: u8,
}

impl Vectorized for (&Case, &[Values]) {
    type Output = [Values; 4];

    fn run<S: Lanes>(self, simd: S) -> Self::Output {
        let (case, arguments) = self;
        let mut rows = [Row([simd::Words([0x7fc0_dead; 8]); 8]); 15];
        for (row, values) in rows[1..].iter_mut().zip(arguments) {
            *row.lanes_mut() = values.map(f32::to_bits);
        }
        let results = [0, 1, 2, 3].map(|at| if case.wanted >> at & 1 == 1 { 11 + at } else { Operands::UNWANTED });
        let texels = Texels { bytes: &case.texels, copy: case.copy.as_deref() };
        let textures = Textures { units: &[case.unit], images: Images::Only(&texels) };
        let scratch = &mut [rows[0]; _];
        let ids = simd::OperandIds::new([1, 2, 3, 4, 5, 6, 7, 8, 9, 10], results);
        // Some cases go span by span, and the others all at once.
        let step = if case.texels.first().is_some_and(|byte| byte % 2 == 0) { S::SPAN } else { simd::VECTORS };
        for first in (0..simd::VECTORS).step_by(step) {
            let operands =
                Operands::new(simd::SharedRows::new(&mut rows), &ids, simd::VectorRange::new(first..first + step));
            textures.look_up(simd, [(&case.lookup, operands)].into_iter(), scratch);
        }
        [11, 12, 13, 14].map(|row| rows[row].lanes().map(f32::from_bits))
    }
}

impl Case {
    fn new(descriptor: TextureDescriptor, sampler: Sampler, texels: &[u8], query: Query) -> Self {
        let last_level = descriptor.levels as u8 - 1;
        let binding = Binding { image: ImageId(0), sampler, first_level: 0, last_level, swizzle: Swizzle::IDENTITY };
        Self::bound(descriptor, binding, texels, query)
    }

    fn bound(descriptor: TextureDescriptor, binding: Binding, texels: &[u8], query: Query) -> Self {
        let (dimension, arrayed) = match descriptor.kind {
            TextureKind::D1 | TextureKind::D1Array => (Dimension::D1, descriptor.kind == TextureKind::D1Array),
            TextureKind::D2 | TextureKind::D2Array => (Dimension::D2, descriptor.kind == TextureKind::D2Array),
            TextureKind::D3 => (Dimension::D3, false),
            TextureKind::Cube => (Dimension::Cube, false),
        };
        let ty =
            TextureType { dimension, arrayed, shadow: binding.sampler.compare.is_some(), ..TextureType::SAMPLER_2D };
        Self {
            descriptor,
            binding,
            unit: Unit(Some(Texture::new(&descriptor, &binding, crate::backend::ImageVersion(0)))),
            texels: [texels, &[0xff; 64]].concat(),
            copy: None,
            lookup: Lookup::new(0, ty, query, Stage::Fragment),
            wanted: 0b1111,
        }
    }

    /// A texture of floats that count its texels.
    fn counting(kind: TextureKind, [width, height, layers]: [u32; 3], sampler: Sampler, query: Query) -> Self {
        let descriptor =
            TextureDescriptor { kind, format: Format::R32Float, width, height, layers, levels: 1 }.mipmapped();
        Self::new(descriptor, sampler, (0..200).map(|at| at as f32).collect::<Vec<_>>().as_bytes(), query)
    }

    /// The result for the same arguments in all lanes, on which all levels agree.
    fn color(&self, arguments: &[f32]) -> [f32; 4] {
        let arguments: Vec<_> = arguments.iter().map(|&argument| [argument; LANES]).collect();
        let colors = simd::Level::all().map(|level| level.dispatch((self, &*arguments)).map(|lanes| lanes[7]));
        assert!(colors.iter().all(|color| color.as_bytes() == colors[0].as_bytes()), "{colors:?}");
        colors[0]
    }

    fn red(&self, arguments: &[f32]) -> f32 {
        self.color(arguments)[0]
    }
}

const AT_LEVEL: Query = Query::Sample(Detail::Level);
const NEAREST: Sampler = Sampler::new(Filter::Nearest, Some(Filter::Nearest), Wrap::ClampToEdge);
const LINEAR: Sampler = Sampler::new(Filter::Linear, Some(Filter::Linear), Wrap::ClampToEdge);

fn int(value: i32) -> f32 {
    f32::from_bits(value.cast_unsigned())
}

#[test]
fn each_wrap_mode_continues_a_row() {
    for (wrap, expected) in [
        (Wrap::Repeat, [2.0, 3.0, 0.0, 3.0, 0.0, 1.0]),
        (Wrap::ClampToEdge, [0.0, 0.0, 0.0, 3.0, 3.0, 3.0]),
        (Wrap::MirroredRepeat, [1.0, 0.0, 0.0, 3.0, 3.0, 2.0]),
        (Wrap::ClampToBorder, [9.0, 9.0, 0.0, 3.0, 9.0, 9.0]),
    ] {
        let case = Case::counting(
            TextureKind::D1,
            [4, 1, 1],
            Sampler { wrap: [wrap; 3], border: [9.0; 4], ..NEAREST },
            AT_LEVEL,
        );
        assert_eq!([-0.3, -0.1, 0.1, 0.9, 1.1, 1.3].map(|u| case.red(&[u, 0.0])), expected, "{wrap:?}");
    }
}

#[test]
fn volumes_blend_their_slices_and_arrays_do_not() {
    let volume = Case::counting(TextureKind::D3, [2, 2, 2], LINEAR, AT_LEVEL);
    assert_eq!(volume.red(&[0.5, 0.5, 0.5, 0.0]), 3.5);
    assert_eq!(volume.red(&[0.25, 0.25, 0.25, 0.25]), 2.0);
    let array = Case::counting(TextureKind::D2Array, [2, 2, 3], LINEAR, AT_LEVEL);
    assert_eq!([0.4, 0.6, 7.0].map(|layer| array.red(&[0.5, 0.5, layer, 0.0])), [1.5, 5.5, 9.5]);
    assert_eq!(Case::counting(TextureKind::D1Array, [2, 1, 3], LINEAR, AT_LEVEL).red(&[0.5, 2.0, 1.0]), 8.0);
}

#[test]
fn a_direction_finds_its_face_and_corner() {
    let cube = Case::counting(TextureKind::Cube, [2, 2, 6], NEAREST, AT_LEVEL);
    let directions = [[2, 1, 1], [-2, 1, 1], [1, 2, 1], [1, -2, 1], [1, 1, 2], [1, 1, -2]];
    let texels = directions.map(|[x, y, z]| cube.red(&[x as f32, y as f32, z as f32, 0.0]));
    assert_eq!(texels, [0.0, 5.0, 11.0, 13.0, 17.0, 20.0]);
}

#[test]
fn filtering_crosses_the_edges_of_a_cube() {
    let cube = Case::counting(TextureKind::Cube, [2, 2, 6], LINEAR, AT_LEVEL);
    assert_eq!(cube.red(&[1.0, 0.5, 1.0, 0.0]), (0.0 + 17.0) / 2.0);
    assert_eq!(cube.red(&[-1.0, -1.0, 0.5, 0.0]), (7.0 + 12.0) / 2.0);
    assert_eq!(cube.red(&[0.5, 1.0, -1.0, 0.0]), (9.0 + 20.0) / 2.0);
}

#[test]
fn the_three_faces_at_a_corner_of_a_cube_agree() {
    let cube = Case::counting(TextureKind::Cube, [2, 2, 6], LINEAR, AT_LEVEL);
    for axis in 0..3 {
        let mut direction = [[1.0; LANES], [1.0; LANES], [1.0; LANES], [0.0; LANES]];
        direction[axis] = [1.0001; LANES];
        for level in simd::Level::all() {
            assert!((level.dispatch((&cube, &direction[..]))[0][0] - (0.0 + 11.0 + 17.0) / 3.0).abs() < 0.01);
        }
    }
}

#[test]
fn an_infinite_texel_counts_only_where_it_has_weight() {
    let texels = [1.0, f32::INFINITY, 2.0, f32::NAN, f32::NAN];
    let case =
        Case::new(TextureDescriptor::d2(Format::R32Float, 2, 2).mipmapped(), LINEAR, texels.as_bytes(), AT_LEVEL);
    assert_eq!([case.red(&[0.25, 0.5, 0.0]), case.red(&[0.5, 0.25, 0.0])], [1.5, f32::INFINITY]);
}

#[test]
fn lent_texels_are_read_to_the_last() {
    let descriptor = TextureDescriptor::d2(Format::Bgra8, 1, 2);
    let mut case = Case::new(descriptor, LINEAR, &[], AT_LEVEL);
    case.texels = vec![0, 0, 0, 0, 0, 0, 255, 255];
    case.unit = Unit::lent(descriptor, LINEAR);
    assert_eq!(case.color(&[0.5, 0.5, 0.0]), [0.5, 0.0, 0.0, 0.5]);
}

#[test]
fn gradients_choose_the_level() {
    let case = Case::counting(TextureKind::D2, [4, 4, 1], NEAREST, Query::Sample(Detail::Gradients));
    assert_eq!([0.25, 0.5, 1.0, 9.0].map(|step| case.red(&[0.0, 0.0, 0.1, 0.0, 0.0, step])), [0.0, 16.0, 20.0, 20.0]);
}

#[test]
fn comparisons_are_filtered() {
    for (compare, share) in
        [(Compare::Less, 0.5), (Compare::LessEqual, 0.75), (Compare::Equal, 0.25), (Compare::Greater, 0.25)]
    {
        let case = Case::counting(TextureKind::D2, [2, 2, 1], Sampler { compare: Some(compare), ..LINEAR }, AT_LEVEL);
        assert_eq!(case.red(&[0.5, 0.5, 1.0, 0.0]), share, "{compare:?}");
    }
}

#[test]
fn fetches_and_sizes_know_their_level() {
    let mut fetch = Case::counting(TextureKind::D2, [6, 4, 1], NEAREST, Query::Fetch);
    fetch.lookup.offset = [1, 0, 0];
    assert_eq!([[1, 1, 1], [2, 1, 1], [0, 0, 3], [0, -1, 0]].map(|at| fetch.red(&at.map(int))), [29.0, 0.0, 0.0, 0.0]);
    let size = Case::counting(TextureKind::D3, [6, 1, 5], NEAREST, Query::Size).color(&[int(1)]);
    assert_eq!(size.map(f32::to_bits)[..3], [3, 1, 2]);
}

#[test]
fn every_format_reads_as_it_decodes_and_its_largest_number_is_one() {
    for format in Format::all() {
        let read =
            |texel: &[u8]| Case::new(TextureDescriptor::d2(format, 1, 1), NEAREST, texel, AT_LEVEL).color(&[0.5; 3]);
        let texel = [0x01, 0x00, 0xff, 0x3b, 0x00, 0x7c, 0x80, 0xc2, 1, 2, 3, 4, 5, 6, 7, 8];
        for (actual, expected) in read(&texel).into_iter().zip(format.decode(&texel)) {
            let is_close = match format.layout().encoding {
                Encoding::Unorm | Encoding::Snorm => actual.to_bits().abs_diff(expected) <= 1,
                Encoding::Srgb => (actual - f32::from_bits(expected)).abs() < 5e-4,
                Encoding::Float | Encoding::SharedExponent | Encoding::Uint | Encoding::Int => {
                    actual.to_bits() == expected
                }
            };
            assert!(is_close, "{format:?}");
        }
        let mut white = [0; 16];
        format.encode([1_f32.to_bits(); 4], &mut white);
        assert_eq!(read(&white).map(f32::to_bits), format.decode(&white), "{format:?}");
    }
}

#[test]
fn an_srgb_byte_is_stored_again_as_itself() {
    for byte in 0..=255 {
        let color =
            Case::new(TextureDescriptor::d2(Format::Srgba8, 1, 1), LINEAR, &[byte; 4], AT_LEVEL).color(&[0.5; 3]);
        let mut texel = [0; 4];
        Format::Srgba8.encode(color.map(f32::to_bits), &mut texel);
        assert_eq!(texel, [byte; 4]);
    }
}

fn pick<T: Copy>(random: &mut fastrand::Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())]
}

fn any_texels(random: &mut fastrand::Rng, descriptor: &TextureDescriptor) -> Vec<u8> {
    let format = descriptor.format;
    let mut texels = vec![0; descriptor.bytes_before(descriptor.levels) as usize];
    random.fill(&mut texels);
    if matches!(format.layout().encoding, Encoding::Float | Encoding::SharedExponent) {
        for texel in texels.chunks_mut(format.bytes()) {
            format.encode([(); 4].map(|()| random.f32().to_bits()), texel);
        }
    }
    texels
}

fn any_case(random: &mut fastrand::Rng, format: Format) -> Case {
    let kind = TextureKind::from_repr(pick(random, &[0, 0, 0, 1, 2, 3, 3, 4, 5])).unwrap();
    let [width, height, layers] = [(); 3].map(|()| random.u32(1..10));
    let [height, layers] = match kind {
        TextureKind::D1 => [1, 1],
        TextureKind::D1Array => [1, layers],
        TextureKind::D2 => [height, 1],
        TextureKind::D2Array | TextureKind::D3 => [height, layers],
        TextureKind::Cube => [width, 6],
    };
    let descriptor = TextureDescriptor { kind, format, width, height, layers, levels: 1 }.mipmapped();
    let texels = any_texels(random, &descriptor);
    let filters = [Filter::Nearest, Filter::Linear, Filter::Linear];
    let filters = &filters[..if format.scalar() == Scalar::Float { 3 } else { 1 }];
    let wraps =
        &[Wrap::Repeat, Wrap::ClampToEdge, Wrap::MirroredRepeat, Wrap::ClampToBorder][..pick(random, &[1, 2, 4])];
    let sampler = Sampler {
        minify: pick(random, filters),
        magnify: pick(random, filters),
        mipmap: Some(pick(random, filters)).filter(|_| random.u8(..4) > 0),
        wrap: [(); 3].map(|()| wraps[wraps.len() - 1 - random.usize(..wraps.len()) * random.usize(..2)]),
        border: [0.25, 1.0, 0.0, 0.5],
        lod_bias: pick(random, &[0.0, 0.0, 0.3]),
        min_lod: pick(random, &[-1000.0, -1000.0, 0.7]),
        max_lod: pick(random, &[1000.0, 1000.0, 1.2]),
        compare: Compare::from_repr(random.u8(..12)).filter(|_| format.is_depth() && kind != TextureKind::D3),
    };
    use Swizzle::{Alpha, Blue, Green, One, Red, Zero};
    let any_swizzle = [(); 4].map(|()| pick(random, &[Red, Green, Blue, Alpha, Zero, One]));
    let first_level = random.u8(..descriptor.levels as u8) * random.u8(..2);
    let last_level = (descriptor.levels as u8 - 1).min(first_level + random.u8(..6));
    let binding = Binding {
        image: ImageId(0),
        sampler,
        first_level,
        last_level,
        swizzle: pick(random, &[Swizzle::IDENTITY, any_swizzle]),
    };
    let detail = pick(random, &[Detail::Implicit, Detail::Implicit, Detail::Bias, Detail::Level, Detail::Gradients]);
    let mut case = Case::bound(descriptor, binding, &texels, Query::Sample(detail));
    if kind != TextureKind::Cube && random.u8(..3) == 0 {
        let axes = case.lookup.axes();
        case.lookup.offset[..axes].fill_with(|| random.i8(-8..8));
    }
    let any_results = random.u8(1..16);
    case.wanted = if case.lookup.shadow { 1 } else { pick(random, &[0b1111, any_results]) };
    case
}

#[test]
fn every_format_kind_and_sampler_agrees_with_the_specification_and_takes_any_coordinate() {
    let mut random = fastrand::Rng::with_seed(1);
    let common =
        [Format::Rgba8, Format::Bgrx8, Format::Srgba8, Format::R8, Format::Depth24Stencil8, Format::Depth32Float];
    let formats: Vec<_> = Format::all().chain(common).chain(common).collect();
    let (mut compared, mut different) = (0, 0);
    for &format in formats.iter().cycle().take(12 * formats.len()) {
        let mut case = any_case(&mut random, format);
        let spread = pick(&mut random, &[0.02, 0.3, 1.0, 3.0]);
        let arguments = [(); 10].map(|()| {
            let centre = random.f32() * 1.4 - 0.4;
            [(); LANES].map(|()| centre + (random.f32() - 0.5) * spread)
        });
        let wild =
            [(); 10].map(|()| [(); LANES].map(|()| pick(&mut random, &[f32::NAN, f32::INFINITY, -1e30, 3e9, 0.0])));
        let expected: Vec<_> = (0..LANES).map(|lane| reference::sample(&case, &arguments, lane)).collect();
        for level in simd::Level::all() {
            case.copy = None;
            let actual = level.dispatch((&case, &arguments[..]));
            let differs = |lane: &usize| {
                (0..4).filter(|at| case.wanted >> at & 1 == 1).any(|at| {
                    let (actual, expected) = (actual[at][*lane], expected[*lane][at]);
                    actual.to_bits() != expected.to_bits()
                        && (format.scalar() != Scalar::Float || (actual - expected).abs().total_cmp(&0.016).is_gt())
                })
            };
            // A quad that lies just between two texels, levels or filters may go either way.
            let count = (0..LANES).filter(differs).count();
            assert!(count <= 4, "{count} lanes: {level:?} {:?} {:?} {:?}", case.descriptor, case.binding, case.lookup);
            compared += LANES;
            different += count;
            level.dispatch((&case, &wild[..]));
            if case.unit.0.unwrap().reader.has_four_bytes() {
                case.copy = Some(PairedCopy::new(Host::shared(), &case.descriptor, &case.texels).unwrap());
                assert_eq!(level.dispatch((&case, &arguments[..])).as_bytes(), actual.as_bytes());
                level.dispatch((&case, &wild[..]));
            }
        }
    }
    assert!(different * 500 < compared, "{different} of {compared}");
}
