//! Four samples to a pixel, in software, whose places are known.

use crate::egl::{Backend, Pbuffer};
use crate::harness::*;

/// Several tiles each way, and neither side a whole number of blocks.
const SIZE: [i32; 2] = [75, 41];
const SAMPLES: [[f32; 2]; 4] = [[0.375, 0.125], [0.875, 0.375], [0.125, 0.625], [0.625, 0.875]];

/// Corners in pixels and depth, and the red that it adds.
type Triangle = ([[f32; 3]; 3], f32);

/// On sixteenths of a pixel and a bit, so that they snap to themselves and no sample is on an edge.
const TRIANGLES_TO_DRAW: [Triangle; 3] = [
    ([[1.0625, 2.3125, 0.1], [73.5625, 9.0625, 0.9], [20.3125, 39.8125, 0.3]], 0.2),
    ([[70.0625, 1.1875, 0.15], [66.4375, 40.0625, 0.2], [3.1875, 15.5625, 0.8]], 0.4),
    ([[30.0625, 0.0625, 0.05], [30.5625, 0.1875, 0.05], [41.1875, 40.6875, 0.05]], 0.4),
];

/// The depth of the triangle at `point`, if it is there.
fn depth_at([a, b, c]: [[f32; 3]; 3], point: [f32; 2]) -> Option<f32> {
    let area = |from: [f32; 3], to: [f32; 3]| {
        (to[0] - from[0]) * (point[1] - from[1]) - (to[1] - from[1]) * (point[0] - from[0])
    };
    let weights = [area(b, c), area(c, a), area(a, b)];
    let depth = (weights[0] * a[2] + weights[1] * b[2] + weights[2] * c[2]) / weights.iter().sum::<f32>();
    weights.iter().all(|&weight| weight > 0.0).then_some(depth)
}

/// The red of each pixel, once `fragment` has drawn the triangles into `format` in the state that `prepare` sets.
fn resolved(format: u32, fragment: &str, prepare: impl Fn(&Gl)) -> Vec<u8> {
    let [width, height] = SIZE;
    let pbuffer = Pbuffer::on(Backend::Software, width, height);
    let gl = &pbuffer.gl;
    unsafe {
        let attach = |point, format, samples| {
            gl.attach(point, format, samples);
            gl.renderbuffer_storage_multisample(RENDERBUFFER, samples, format, width, height);
        };
        let single = gl.framebuffer();
        attach(COLOR_ATTACHMENT0, format, 0);
        gl.framebuffer();
        attach(COLOR_ATTACHMENT0, format, 4);
        attach(DEPTH_STENCIL_ATTACHMENT, DEPTH24_STENCIL8, 4);
        gl.clear(COLOR_BUFFER_BIT | DEPTH_BUFFER_BIT | STENCIL_BUFFER_BIT);
        let vertex = format!(
            "uniform vec3 corners[3];
            void main() {{ gl_Position = vec4(corners[gl_VertexID] / vec3({width}, {height}, 1) * 2.0 - 1.0, 1); }}"
        );
        let program = gl.capturing_program(
            &vertex,
            &format!("uniform float red; out vec4 color; void main() {{ {fragment} }}"),
            &[],
        );
        gl.enable(BLEND);
        gl.blend_func(ONE, ONE);
        prepare(gl);
        for (corners, red) in TRIANGLES_TO_DRAW {
            gl.uniform_3_f32_slice(gl.get_uniform_location(program, "corners").as_ref(), corners.as_flattened());
            gl.uniform_1_f32(gl.get_uniform_location(program, "red").as_ref(), red);
            gl.cover();
        }
        gl.bind_framebuffer(DRAW_FRAMEBUFFER, Some(single));
        gl.blit_framebuffer(0, 0, width, height, 0, 0, width, height, COLOR_BUFFER_BIT, NEAREST);
        gl.bind_framebuffer(READ_FRAMEBUFFER, Some(single));
        let mut pixels = vec![0; (4 * width * height) as usize];
        gl.read_pixels(0, 0, width, height, RGBA, UNSIGNED_BYTE, PixelPackData::Slice(Some(&mut pixels)));
        gl.expect(NO_ERROR);
        pixels.into_iter().step_by(4).collect()
    }
}

/// `passes` is given a fragment's sample, its depth, and the depths of those that passed there before.
#[track_caller]
fn check(reds: &[u8], passes: impl Fn(usize, f32, &[f32]) -> bool) {
    let mut wrong = 0;
    for (at, &red) in (0..).zip(reds) {
        let mut sum = 0.0;
        for (sample, [x, y]) in SAMPLES.into_iter().enumerate() {
            let mut passed = Vec::new();
            for (corners, red) in TRIANGLES_TO_DRAW {
                let point = [(at % SIZE[0]) as f32 + x, (at / SIZE[0]) as f32 + y];
                if let Some(depth) = depth_at(corners, point).filter(|&depth| passes(sample, depth, &passed)) {
                    passed.push(depth);
                    sum += red;
                }
            }
        }
        wrong += usize::from((f32::from(red) - sum / 4.0 * 255.0).abs() > 1.5);
    }
    assert_eq!(wrong, 0);
}

const PLAIN: &str = "color = vec4(red, 0, 0, 0.5);";
const LATE: &str = "if (red > 1.0) discard; color = vec4(red, 0, 0, 0.5);";

#[test]
fn each_sample_is_covered_and_blended_on_its_own() {
    for format in [RGBA8, RGB10_A2] {
        check(&resolved(format, PLAIN, |_| {}), |_, _, _| true);
    }
}

#[test]
fn each_sample_has_its_own_depth() {
    for fragment in [PLAIN, LATE] {
        let reds = resolved(RGBA8, fragment, |gl| unsafe { gl.enable(DEPTH_TEST) });
        check(&reds, |_, depth, passed| passed.iter().all(|&old| depth < old));
    }
}

#[test]
fn each_sample_has_its_own_stencil() {
    for fragment in [PLAIN, LATE] {
        let reds = resolved(RGBA8, fragment, |gl| unsafe {
            gl.enable(STENCIL_TEST);
            gl.stencil_func(EQUAL, 0, 0xff);
            gl.stencil_op(KEEP, KEEP, INCR);
        });
        check(&reds, |_, _, passed| passed.is_empty());
    }
}

#[test]
fn alpha_becomes_coverage() {
    let reds = resolved(RGBA8, PLAIN, |gl| unsafe { gl.enable(SAMPLE_ALPHA_TO_COVERAGE) });
    check(&reds, |sample, _, _| sample < 2);
}
