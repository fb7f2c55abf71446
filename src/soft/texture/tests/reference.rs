//! A look-up for one lane, as the specification words it.

use super::*;

type Color = [f32; 4];

pub fn sample(case: &Case, arguments: &[Values], lane: usize) -> Color {
    let (lookup, sampler) = (&case.lookup, &case.binding.sampler);
    let at: Vec<_> = arguments.iter().map(|values| values[lane]).collect();
    let detail = (detail(case, arguments, lane) + sampler.lod_bias).clamp(sampler.min_lod, sampler.max_lod);
    let filter = if detail > 0.0 { sampler.minify } else { sampler.magnify };
    let detail = detail.clamp(0.0, f32::from(case.binding.last_level - case.binding.first_level));
    let in_level = |level: f32| filtered(case, &at, u32::from(case.binding.first_level) + level as u32, filter);
    let color = match sampler.mipmap {
        None => in_level(0.0),
        Some(Filter::Nearest) => in_level((detail + 0.5).ceil() - 1.0),
        Some(Filter::Linear) => {
            sum(&[(in_level(detail.floor()), 1.0 - detail.fract()), (in_level(detail.ceil()), detail.fract())])
        }
    };
    let one = if case.descriptor.format.scalar() == Scalar::Float { 1.0 } else { f32::from_bits(1) };
    let choices = [color[0], color[1], color[2], color[3], 0.0, one];
    if lookup.shadow { color } else { case.binding.swizzle.map(|swizzle| choices[swizzle as usize]) }
}

fn sum(terms: &[(Color, f32)]) -> Color {
    [0, 1, 2, 3].map(|at| terms.iter().map(|(color, weight)| color[at] * weight).sum())
}

/// For each face of a cube, the directions of its right, of its top and of its middle.
const FACES: [[[f32; 3]; 3]; 6] = [
    [[0.0, 0.0, -1.0], [0.0, -1.0, 0.0], [1.0, 0.0, 0.0]],
    [[0.0, 0.0, 1.0], [0.0, -1.0, 0.0], [-1.0, 0.0, 0.0]],
    [[1.0, 0.0, 0.0], [0.0, 0.0, 1.0], [0.0, 1.0, 0.0]],
    [[1.0, 0.0, 0.0], [0.0, 0.0, -1.0], [0.0, -1.0, 0.0]],
    [[1.0, 0.0, 0.0], [0.0, -1.0, 0.0], [0.0, 0.0, 1.0]],
    [[-1.0, 0.0, 0.0], [0.0, -1.0, 0.0], [0.0, 0.0, -1.0]],
];

fn in_face(face: usize, vector: &[f32]) -> [f32; 3] {
    FACES[face].map(|axis| axis.iter().zip(vector).map(|(a, b)| a * b).sum())
}

fn face_of(direction: &[f32]) -> usize {
    (0..6).max_by(|&a, &b| in_face(a, direction)[2].total_cmp(&in_face(b, direction)[2])).unwrap()
}

fn detail(case: &Case, arguments: &[Values], lane: usize) -> f32 {
    let (lookup, axes, quad) = (&case.lookup, case.lookup.axes(), lane & !3);
    let Query::Sample(kind) = lookup.query else { unreachable!() };
    let given = |number: usize| arguments[lookup.detail_argument() + number][lane];
    let region = case.descriptor.level(case.binding.first_level.into());
    let length = |step: usize| {
        let from = if kind == Detail::Gradients { lane } else { quad };
        let at: Vec<_> = (0..axes).map(|axis| arguments[axis][from]).collect();
        let mut change: Vec<_> = (0..axes)
            .map(|axis| {
                if kind == Detail::Gradients {
                    given(step * axes + axis)
                } else {
                    arguments[axis][quad + 1 + step] - at[axis]
                }
            })
            .collect();
        if lookup.dimension == Dimension::Cube {
            let (place, local) = (in_face(face_of(&at), &at), in_face(face_of(&at), &change));
            change =
                (0..2).map(|axis| (local[axis] * place[2] - place[axis] * local[2]) / place[2].powi(2) / 2.0).collect();
        }
        let sizes = [region.width, region.height, region.layers];
        change.iter().zip(sizes).map(|(change, size)| (change * size as f32).powi(2)).sum::<f32>().sqrt()
    };
    match kind {
        Detail::Level => given(0),
        Detail::Bias => length(0).max(length(1)).log2() + given(0),
        Detail::Implicit | Detail::Gradients => length(0).max(length(1)).log2(),
    }
}

fn filtered(case: &Case, at: &[f32], level: u32, filter: Filter) -> Color {
    let (lookup, region) = (&case.lookup, case.descriptor.level(level));
    let sizes = [region.width, region.height, region.layers].map(|size| size as i32);
    let (mut place, mut axes, mut first) = (at.to_vec(), lookup.axes(), [0; 3]);
    if lookup.dimension == Dimension::Cube {
        let [across, up, outwards] = in_face(face_of(at), at);
        place = vec![across / outwards / 2.0 + 0.5, up / outwards / 2.0 + 0.5];
        axes = 2;
        first[2] = face_of(at) as i32;
    } else if lookup.arrayed {
        first[2] = ((at[axes] + 0.5).floor() as i32).clamp(0, sizes[2] - 1);
    }
    let mut fractions = [0.0; 3];
    for axis in 0..axes {
        let centre = if filter == Filter::Linear { 0.5 } else { 0.0 };
        let position = place[axis] * sizes[axis] as f32 + f32::from(lookup.offset[axis]) - centre;
        first[axis] = position.floor() as i32;
        fractions[axis] = position - position.floor();
    }
    if filter == Filter::Nearest {
        return wrapped(case, at, level, first, axes);
    }
    let corners = (0..1 << axes).map(|corner| {
        let steps = [0, 1, 2].map(|axis| corner >> axis & 1);
        let weights = (0..axes).map(|axis| if steps[axis] == 1 { fractions[axis] } else { 1.0 - fractions[axis] });
        (wrapped(case, at, level, [0, 1, 2].map(|axis| first[axis] + steps[axis]), axes), weights.product())
    });
    sum(&corners.collect::<Vec<_>>())
}

/// What stands at whole coordinates, which may lie outside the level.
fn wrapped(case: &Case, at: &[f32], level: u32, mut place: [i32; 3], axes: usize) -> Color {
    let (region, sampler, format) = (case.descriptor.level(level), &case.binding.sampler, case.descriptor.format);
    let sizes = [region.width, region.height, region.layers].map(|size| size as i32);
    let outside = [0, 1, 2].map(|axis| !(0..sizes[axis]).contains(&place[axis]));
    if case.lookup.dimension == Dimension::Cube && outside != [false; 3] {
        let [x, y, face] = place;
        let inside = |number: i32| number.clamp(0, sizes[0] - 1);
        if outside[0] && outside[1] {
            let meeting = [[inside(x), y, face], [x, inside(y), face], [inside(x), inside(y), face]];
            return sum(&meeting.map(|place| (wrapped(case, at, level, place, axes), 1.0 / 3.0)));
        }
        let signed = |number: i32| ((2 * number + 1) as f32 / sizes[0] as f32 - 1.0).clamp(-1.001, 1.001);
        let [right, top, middle] = FACES[face as usize];
        let direction = [0, 1, 2].map(|axis| right[axis] * signed(x) + top[axis] * signed(y) + middle[axis]);
        let local = in_face(face_of(&direction), &direction);
        let [x, y] = [0, 1].map(|axis| inside(((local[axis] / local[2] + 1.0) / 2.0 * sizes[0] as f32) as i32));
        place = [x, y, face_of(&direction) as i32];
    } else {
        for axis in (0..axes).filter(|&axis| outside[axis]) {
            let (size, twice) = (sizes[axis], place[axis].rem_euclid(2 * sizes[axis]));
            place[axis] = match sampler.wrap[axis] {
                Wrap::Repeat => twice % size,
                Wrap::ClampToEdge => place[axis].clamp(0, size - 1),
                Wrap::MirroredRepeat => twice.min(2 * size - 1 - twice),
                Wrap::ClampToBorder => {
                    let is_float = format.scalar() == Scalar::Float;
                    let mut texel = [0; 16];
                    format.encode(sampler.border.map(|it| if is_float { it.to_bits() } else { it as u32 }), &mut texel);
                    return shaded(case, at, &texel);
                }
            };
        }
    }
    let number = ((place[2] * sizes[1] + place[1]) * sizes[0] + place[0]) as usize;
    shaded(case, at, &case.texels[case.descriptor.bytes_before(level) as usize + number * format.bytes()..])
}

fn shaded(case: &Case, at: &[f32], texel: &[u8]) -> Color {
    let color = case.descriptor.format.decode(texel).map(f32::from_bits);
    let Some(compare) = case.binding.sampler.compare else { return color };
    let mut reference = at[case.lookup.coordinates()];
    if case.descriptor.format.layout().encoding == Encoding::Unorm {
        reference = reference.clamp(0.0, 1.0);
    }
    // The comparisons are numbered by their bits for less, equal and greater.
    let order = reference.partial_cmp(&color[0]).unwrap() as i8 + 1;
    [f32::from(compare as u8 >> order & 1); 4]
}
