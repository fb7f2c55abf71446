//! What each kind of format reads as, and holds when it is drawn into.

use crate::harness::*;

const BGRA_EXT: u32 = 0x80E1;
const HALF_FLOAT_OES: u32 = 0x8D61;

fn define(gl: &Gl, [internal, format, ty]: [u32; 3], texel: &[u8]) {
    gl.texture(TEXTURE_2D);
    unsafe { gl.tex_image_2d(TEXTURE_2D, 0, internal as i32, 1, 1, 0, format, ty, PixelUnpackData::Slice(Some(texel))) }
}

#[test]
fn texels_read_as_the_specification_says() {
    let halves = [0x3c00_u16, 0x3400, 0];
    let cases: [([u32; 3], &[u8], Color); 15] = [
        ([RGB, RGB, UNSIGNED_BYTE], &[1, 2, 3], [1, 2, 3, 255]),
        ([BGRA_EXT, BGRA_EXT, UNSIGNED_BYTE], &[10, 20, 30, 40], [30, 20, 10, 40]),
        ([LUMINANCE, LUMINANCE, UNSIGNED_BYTE], &[50], [50, 50, 50, 255]),
        ([ALPHA, ALPHA, UNSIGNED_BYTE], &[50], [0, 0, 0, 50]),
        ([RG8, RG, UNSIGNED_BYTE], &[50, 60], [50, 60, 0, 255]),
        ([RGB, RGB, UNSIGNED_SHORT_5_6_5], &[0x1f, 0xf8], [255, 0, 255, 255]),
        ([RGBA4, RGBA, UNSIGNED_BYTE], &[0x11, 0x23, 0x43, 0xfe], [0x11, 0x22, 0x44, 0xff]),
        ([RGB10_A2, RGBA, UNSIGNED_INT_2_10_10_10_REV], &[0xff, 0x03, 0, 0x40], [255, 0, 0, 85]),
        ([SRGB8_ALPHA8, RGBA, UNSIGNED_BYTE], &[188, 0, 255, 188], [128, 0, 255, 188]),
        ([RGB8_SNORM, RGB, BYTE], &[127, 0x81, 32], [255, 0, 64, 255]),
        ([RGB, RGB, HALF_FLOAT_OES], halves.as_bytes(), [255, 64, 0, 255]),
        ([RGB9_E5, RGB, HALF_FLOAT], halves.as_bytes(), [255, 64, 0, 255]),
        ([R11F_G11F_B10F, RGB, FLOAT], [0.25_f32, 1.0, -1.0].as_bytes(), [64, 255, 0, 255]),
        ([DEPTH_COMPONENT16, DEPTH_COMPONENT, UNSIGNED_SHORT], &[0, 0x40], [64, 0, 0, 255]),
        ([DEPTH_COMPONENT, DEPTH_COMPONENT, UNSIGNED_INT], &[0, 0, 0, 0x40], [64, 64, 64, 255]),
    ];
    on_both(|gl| {
        for (kind, texel, expected) in cases {
            println!("{kind:x?}");
            define(gl, kind, texel);
            assert_near(gl.show_texture()[0], expected);
        }
    });
}

#[test]
fn integers_keep_their_values_and_are_never_filtered() {
    on_both(|gl| unsafe {
        let read = || gl.shade("uniform highp isampler2D image;", "vec4(texture(image, uv) + 100) / 255.0");
        define(gl, [RGB16I, RGB_INTEGER, SHORT], [-5_i16, 6, 7].as_bytes());
        assert_eq!(read(), [95, 106, 107, 101]);
        gl.tex_parameter_i32(TEXTURE_2D, TEXTURE_MAG_FILTER, LINEAR as i32);
        assert_eq!(read(), [100, 100, 100, 101]);
    });
}

#[test]
fn compressed_blocks_are_cut_to_the_level() {
    // Each block has one colour: its base, and the smallest step of its table, which is 2.
    let block = |red: u8| [red, 0x44, 0x88, 0, 0, 0, 0, 0];
    let blocks = [0x00, 0x11, 0x22, 0x33].map(block);
    on_both(|gl| unsafe {
        gl.texture(TEXTURE_2D);
        gl.compressed_tex_image_2d(TEXTURE_2D, 0, COMPRESSED_RGB8_ETC2 as i32, 5, 6, 0, 32, blocks.as_bytes());
        let last = block(0x55);
        gl.compressed_tex_sub_image_2d(
            TEXTURE_2D,
            0,
            4,
            4,
            1,
            2,
            COMPRESSED_RGB8_ETC2,
            CompressedPixelUnpackData::Slice(&last),
        );
        assert_eq!(gl.show_texture(), [0x02, 0x13, 0x24, 0x57].map(|red| [red, 0x46, 0x8a, 255]));
    });
}

#[test]
fn float_targets_hold_any_value_and_no_alpha_that_they_lack() {
    on_both(|gl| unsafe {
        gl.framebuffer();
        gl.attach(COLOR_ATTACHMENT0, RGB16F, 0);
        gl.attach(COLOR_ATTACHMENT1, RGBA32F, 0);
        gl.draw_buffers(&[COLOR_ATTACHMENT0, COLOR_ATTACHMENT1]);
        gl.covering_program(
            "out vec4 colors[2]; void main() { colors[0] = vec4(-2, 8, 0, 0.5); colors[1] = colors[0]; }",
        );
        gl.cover();
        gl.enable(BLEND);
        gl.blend_func(DST_ALPHA, ZERO);
        gl.cover();
        for (point, expected) in
            [(COLOR_ATTACHMENT0, [-2.0, 8.0, 0.0, 1.0]), (COLOR_ATTACHMENT1, [-1.0, 4.0, 0.0, 0.25])]
        {
            let mut pixel = [0_f32; 4];
            gl.read_buffer(point);
            gl.read_pixels(0, 0, 1, 1, RGBA, FLOAT, PixelPackData::Slice(Some(pixel.as_mut_bytes())));
            assert_eq!(pixel, expected);
        }
    });
}

#[test]
fn an_alpha_that_a_float_target_lacks_is_one_for_blending_and_blits() {
    on_both(|gl| unsafe {
        gl.framebuffer();
        gl.attach(COLOR_ATTACHMENT0, RGB16F, 0);
        gl.covering_program("out vec4 color; void main() { color = vec4(0.4, 0.2, 0, 0.5); }");
        gl.cover();
        gl.enable(BLEND);
        gl.blend_func(DST_ALPHA, DST_ALPHA);
        gl.cover();
        gl.bind_framebuffer(DRAW_FRAMEBUFFER, None);
        gl.blit_framebuffer(0, 0, SIDE, SIDE, 0, 0, SIDE, SIDE, COLOR_BUFFER_BIT, NEAREST);
        gl.bind_framebuffer(READ_FRAMEBUFFER, None);
        assert_eq!(gl.pixel(0, 0), [204, 102, 0, 255]);
    });
}
