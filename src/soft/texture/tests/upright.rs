//! A cell that lies upright on its texture gets the bits that its pixels get in any other batch.

use super::*;
use crate::soft::grid::{BLOCK_HEIGHT, BLOCK_WIDTH, LANE_X, LANE_Y};
use crate::soft::simd::WIDTH;

const SIZE: [u32; 2] = [37, 29];

/// For each pixel of a cell, the one of `values` that its column has, or its row.
fn along(axis: usize, values: [f32; WIDTH]) -> Values {
    core::array::from_fn(|pixel| {
        let (vector, lane) = (pixel / WIDTH, pixel % WIDTH);
        let x = vector % 2 * BLOCK_WIDTH + LANE_X[lane] as usize;
        let y = vector / 2 * BLOCK_HEIGHT + LANE_Y[lane] as usize;
        values[[x, y][axis]]
    })
}

/// Swaps the first block with the last, after which the batch is no cell.
fn with_ends_swapped(mut values: Values) -> Values {
    let (first, rest) = values.split_at_mut(WIDTH);
    first.swap_with_slice(&mut rest[LANES - 2 * WIDTH..]);
    values
}

/// Where the columns or the rows are, in texels: mostly evenly apart, and sometimes past an edge or out of order.
fn positions(random: &mut fastrand::Rng, size: u32) -> [f32; WIDTH] {
    let step = pick(random, &[1.0, 1.0, 1.0, -1.0, 0.5, -0.3, 0.0, 1.2, 2.0, -2.0, 2.4]);
    let centre = random.i32(-2..size as i32 + 2) as f32 + pick(random, &[0.5, 0.5, 0.0, 0.885]);
    let mut positions = core::array::from_fn(|at| centre + step * (at as f32 - 4.0));
    if random.u8(..8) == 0 {
        positions[random.usize(..WIDTH)] = pick(random, &[0.5, centre + 6.0, size as f32, f32::NAN, -1e30]);
    }
    positions
}

fn any_flat_case(random: &mut fastrand::Rng, format: Format, query: Query) -> Case {
    let descriptor = TextureDescriptor::d2(format, SIZE[0], SIZE[1]).mipmapped();
    let filters = format.scalar() == Scalar::Float && random.u8(..4) > 0;
    let sampler = Sampler {
        wrap: [(); 3].map(|()| pick(random, &[Wrap::ClampToEdge, Wrap::Repeat])),
        compare: Some(Compare::Less).filter(|_| format.is_depth() && query != Query::Fetch && random.bool()),
        ..if filters { LINEAR } else { NEAREST }
    };
    let swizzle = pick(random, &[Swizzle::IDENTITY, [Swizzle::Red, Swizzle::Red, Swizzle::Alpha, Swizzle::One]]);
    let binding = Binding { image: ImageId(0), sampler, first_level: 0, last_level: pick(random, &[0, 2]), swizzle };
    let mut case = Case::bound(descriptor, binding, &any_texels(random, &descriptor), query);
    case.lookup.offset[..2].fill_with(|| pick(random, &[0, 0, 0, -2]));
    case.wanted = if case.lookup.shadow { 1 } else { pick(random, &[0b1111, 0b0111, 0b1010]) };
    case
}

#[test]
fn every_format_and_scale_gives_the_same_bits_in_a_cell_as_elsewhere() {
    let mut random = fastrand::Rng::with_seed(1);
    let common = [Format::Rgba8, Format::Bgrx8, Format::Srgba8, Format::R8, Format::Rgb565, Format::Rgba16Float];
    for format in Format::all().chain(common).chain(common).chain(common) {
        for query in [AT_LEVEL, AT_LEVEL, Query::Fetch] {
            let case = any_flat_case(&mut random, format, query);
            for _ in 0..12 {
                let level = pick(&mut random, &[0, 0, 1]);
                let [across, up] = [0, 1].map(|axis| {
                    let size = SIZE[axis] >> level;
                    let argument = |at: f32| if query == Query::Fetch { int(at as i32) } else { at / size as f32 };
                    along(axis, positions(&mut random, size).map(argument))
                });
                let level = [if query == Query::Fetch { int(level) } else { level as f32 }; LANES];
                let third = if case.lookup.shadow { [(); LANES].map(|()| random.f32()) } else { level };
                let arguments = [across, up, third, level];
                for simd in simd::Level::all() {
                    let in_a_cell = simd.dispatch((&case, &arguments[..]));
                    let elsewhere = simd.dispatch((&case, &arguments.map(with_ends_swapped)[..]));
                    let are_same = in_a_cell.as_bytes() == elsewhere.map(with_ends_swapped).as_bytes();
                    assert!(are_same, "{simd:?} {format:?} {:?} {:?} {across:?} {up:?}", case.binding, case.lookup);
                }
            }
        }
    }
}
