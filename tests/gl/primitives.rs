//! From vertices to pixels: their formats, restarts, wide points and lines, and where varyings are taken.

use zerocopy::FromBytes;

use crate::egl::{Backend, Pbuffer};
use crate::harness::*;

/// Each type, its bytes, and whether it has a sign.
const INTEGERS: [(u32, usize, bool); 6] = [
    (BYTE, 1, true),
    (UNSIGNED_BYTE, 1, false),
    (SHORT, 2, true),
    (UNSIGNED_SHORT, 2, false),
    (INT, 4, true),
    (UNSIGNED_INT, 4, false),
];

/// What a float input gets for `component` of the value that `bytes` start with.
fn component(ty: u32, normalized: bool, bytes: &[u8], component: usize) -> f64 {
    let (start, bits, signed) = match (ty, INTEGERS.iter().find(|it| it.0 == ty)) {
        (_, Some(&(_, size, signed))) => (8 * size * component, 8 * size, signed),
        (FIXED, _) => (32 * component, 32, true),
        (HALF_FLOAT, _) => (16 * component, 16, false),
        _ => (10 * component, if component == 3 { 2 } else { 10 }, ty == INT_2_10_10_10_REV),
    };
    let at_top = u128::read_from_prefix(bytes).unwrap().0 << (128 - start - bits);
    let number = if signed { (at_top as i128 >> (128 - bits)) as f64 } else { (at_top >> (128 - bits)) as f64 };
    match ty {
        FIXED => number / 65536.0,
        HALF_FLOAT => half::f16::from_bits(number as u16).into(),
        _ if normalized => (number / ((1_u64 << (bits - usize::from(signed))) - 1) as f64).max(-1.0),
        _ => number,
    }
}

#[test]
fn every_format_is_read_at_any_alignment_and_divisor() {
    const VERTICES: usize = 11;
    const INSTANCES: usize = 7;
    let (pbuffer, mut random) = (Pbuffer::on(Backend::Software, SIDE, SIDE), fastrand::Rng::with_seed(90));
    let (gl, bytes) = (&pbuffer.gl, Vec::from_iter((0..400).map(|_| random.u8(..))));
    let vertex = "in vec4 given; out vec4 seen; void main() { seen = given; gl_Position = vec4(0); }";
    gl.capturing_program(vertex, "void main() {}", &["seen"]);
    gl.buffer(ARRAY_BUFFER, &bytes);
    let captured = gl.buffer(TRANSFORM_FEEDBACK_BUFFER, &[0; 16 * VERTICES * INSTANCES]);
    let packed = [INT_2_10_10_10_REV, UNSIGNED_INT_2_10_10_10_REV];
    let types = INTEGERS.map(|it| it.0).into_iter().chain([FIXED, HALF_FLOAT]).chain(packed);
    for (ty, round) in types.flat_map(|ty| (0..8).map(move |round| (ty, round))) {
        let (count, normalized) = (if packed.contains(&ty) { 4 } else { 1 + round % 4 }, round >= 4);
        let (offset, stride, divisor) = (random.usize(..8), random.usize(1..24), random.usize(..4));
        unsafe {
            gl.bind_buffer_base(TRANSFORM_FEEDBACK_BUFFER, 0, Some(captured));
            gl.enable_vertex_attrib_array(0);
            gl.vertex_attrib_pointer_f32(0, count as i32, ty, normalized, stride as i32, offset as i32);
            gl.vertex_attrib_divisor(0, divisor as u32);
            gl.begin_transform_feedback(POINTS);
            gl.draw_arrays_instanced(POINTS, 2, VERTICES as i32, INSTANCES as i32);
            gl.end_transform_feedback();
        }
        for (at, word) in gl.contents(TRANSFORM_FEEDBACK_BUFFER).as_chunks().0.iter().enumerate() {
            let number = (at / 4 / VERTICES).checked_div(divisor).unwrap_or(2 + at / 4 % VERTICES);
            let expected = match at % 4 {
                given if given < count => component(ty, normalized, &bytes[offset + number * stride..], given),
                missing => f64::from(missing == 3),
            };
            let found = f64::from(f32::from_le_bytes(*word));
            let fits = found == expected || (found - expected).abs() <= expected.abs() * 2e-7;
            assert!(fits || found.is_nan() && expected.is_nan(), "{ty:#x}, round {round}: {found} is not {expected}");
        }
    }
}

#[test]
fn restarts_draw_what_separate_draws_do() {
    const LARGE: i32 = 48;
    let (pbuffer, mut random) = (Pbuffer::on(Backend::Software, LARGE, LARGE), fastrand::Rng::with_seed(91));
    let gl = &pbuffer.gl;
    let vertex = "flat out int id;
        void main() { id = gl_VertexID; gl_PointSize = 1.0; gl_Position = vec4(id % 16 - 8, id / 16 - 8, 0, 8); }";
    gl.capturing_program(vertex, "flat in int id; out vec4 color; void main() { color = vec4(id) / 255.0; }", &[]);
    let picture = || {
        let mut pixels = vec![0; (4 * LARGE * LARGE) as usize];
        unsafe { gl.read_pixels(0, 0, LARGE, LARGE, RGBA, UNSIGNED_BYTE, PixelPackData::Slice(Some(&mut pixels))) };
        gl.fill(BLANK);
        pixels
    };
    let modes = [POINTS, LINES, LINE_LOOP, LINE_STRIP, TRIANGLES, TRIANGLE_STRIP, TRIANGLE_FAN];
    let sizes = [(UNSIGNED_BYTE, 1), (UNSIGNED_SHORT, 2), (UNSIGNED_INT, 4)];
    for (mode, (ty, size)) in modes.into_iter().zip(sizes.into_iter().cycle()) {
        // The first strip shows little, and ends near where a draw is cut into patches.
        let mut strips = vec![vec![0; 4090]];
        strips.extend((0..40).map(|_| Vec::from_iter((0..random.usize(..9)).map(|_| random.u32(..255)))));
        let indices = strips.join(&u32::MAX);
        gl.buffer(ELEMENT_ARRAY_BUFFER, &Vec::from_iter(indices.iter().flat_map(|it| it.as_bytes()[..size].to_vec())));
        unsafe {
            gl.enable(PRIMITIVE_RESTART_FIXED_INDEX);
            gl.draw_elements(mode, indices.len() as i32, ty, 0);
            let (together, mut first) = (picture(), 0);
            gl.disable(PRIMITIVE_RESTART_FIXED_INDEX);
            for strip in &strips {
                gl.draw_elements(mode, strip.len() as i32, ty, (first * size) as i32);
                first += strip.len() + 1;
            }
            assert!(together.iter().any(|&byte| byte != 0) && together == picture(), "mode {mode}");
        }
    }
}

/// A bit for each pixel that `count` vertices cover, row by row from the lowest. `place` gives each in pixels.
fn covered(gl: &Gl, mode: u32, count: i32, place: &str) -> u16 {
    let vertex = format!("void main() {{ gl_PointSize = 3.0; gl_Position = vec4({place} - 2.0, 0, 2); }}");
    gl.capturing_program(&vertex, "out vec4 color; void main() { color = vec4(1); }", &[]);
    gl.fill(BLANK);
    unsafe { gl.draw_arrays(mode, 0, count) };
    (0..16).map(|at| u16::from(gl.pixel(at % SIDE, at / SIDE) == WHITE) << at).sum()
}

#[test]
fn a_wide_line_is_so_many_pixels_along_its_minor_axis() {
    on_both(|gl| unsafe {
        gl.line_width(2.0);
        assert_eq!(covered(gl, LINES, 2, "vec2(gl_VertexID * 4, 2)"), 0x0ff0);
        assert_eq!(covered(gl, LINES, 2, "vec2(1, gl_VertexID * 4)"), 0x3333);
    });
}

#[test]
fn a_wide_point_shows_while_its_centre_is_outside() {
    let pbuffer = Pbuffer::on(Backend::Software, SIDE, SIDE);
    assert_eq!(covered(&pbuffer.gl, POINTS, 1, "vec2(-0.5, 1.5)"), 0x0111);
}

#[test]
fn the_depth_range_may_be_narrow_or_reversed() {
    on_both(|gl| unsafe {
        let vertex = "void main() { gl_PointSize = 1.0; gl_Position = vec4(-0.75, -0.75, 0.5, 1); }";
        gl.capturing_program(vertex, "out vec4 color; void main() { color = vec4(gl_FragCoord.z); }", &[]);
        for (near, far, expected) in [(0.2, 0.6, 128), (1.0, 0.0, 64)] {
            gl.depth_range_f32(near, far);
            gl.draw_arrays(POINTS, 0, 1);
            assert_near(gl.pixel(0, 0), [expected; 4]);
        }
    });
}

#[test]
fn a_centroid_lies_inside_its_triangle() {
    let pbuffer = Pbuffer::on(Backend::Software, SIDE, SIDE);
    let gl = &pbuffer.gl;
    // The triangle ends a little left of the first column's centres.
    let vertex = "centroid out float inner; out float outer;
        void main() {
            vec2 place = vec2[](vec2(0.4, -9), vec2(0.4, 9), vec2(-9, 0))[gl_VertexID];
            inner = outer = place.x;
            gl_Position = vec4(place - 2.0, 0, 2);
        }";
    let fragment = "centroid in float inner; in float outer; out vec4 color;
        void main() { color = vec4(inner < 0.4, outer < 0.4, 1, 1); }";
    gl.capturing_program(vertex, fragment, &[]);
    gl.framebuffer();
    gl.attach(COLOR_ATTACHMENT0, RGBA8, 4);
    gl.fill(BLANK);
    gl.cover();
    unsafe {
        gl.bind_framebuffer(DRAW_FRAMEBUFFER, None);
        gl.blit_framebuffer(0, 0, SIDE, SIDE, 0, 0, SIDE, SIDE, COLOR_BUFFER_BIT, NEAREST);
        gl.bind_framebuffer(FRAMEBUFFER, None);
    }
    assert_near(gl.pixel(0, 1), [128, 0, 128, 128]);
}
