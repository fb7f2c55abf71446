//! Pixels on their way in and out: packing, pixel buffers, and copies from the framebuffer.

use crate::harness::*;

fn show_quarters(gl: &Gl) {
    gl.texture(TEXTURE_2D);
    gl.square(TEXTURE_2D, 0, &QUARTERS);
    gl.show_texture();
}

#[test]
fn an_upload_takes_a_window_out_of_a_buffer() {
    on_both(|gl| unsafe {
        gl.buffer(PIXEL_UNPACK_BUFFER, &(0..28).collect::<Vec<u8>>());
        for (parameter, value) in
            [(UNPACK_ALIGNMENT, 8), (UNPACK_ROW_LENGTH, 5), (UNPACK_SKIP_ROWS, 1), (UNPACK_SKIP_PIXELS, 3)]
        {
            gl.pixel_store_i32(parameter, value);
        }
        gl.texture(TEXTURE_2D);
        for (offset, error) in [(7, NO_ERROR), (8, INVALID_OPERATION)] {
            gl.tex_image_2d(
                TEXTURE_2D,
                0,
                R8 as i32,
                2,
                2,
                0,
                RED,
                UNSIGNED_BYTE,
                PixelUnpackData::BufferOffset(offset),
            );
            gl.expect(error);
        }
        assert_eq!(gl.show_texture().map(|color| color[0]), [18, 19, 26, 27]);
    });
}

#[test]
fn a_read_leaves_alone_what_lies_outside_the_framebuffer() {
    on_both(|gl| unsafe {
        show_quarters(gl);
        gl.buffer(PIXEL_PACK_BUFFER, [BLACK; 7].as_bytes());
        gl.pixel_store_i32(PACK_ROW_LENGTH, 3);
        gl.read_pixels(-1, 1, 2, 2, RGBA, UNSIGNED_BYTE, PixelPackData::BufferOffset(4));
        assert_eq!(gl.contents(PIXEL_PACK_BUFFER), [BLACK, BLACK, PURE_RED, BLACK, BLACK, PURE_BLUE, BLACK].as_bytes());
        gl.read_pixels(0, 0, 2, 3, RGBA, UNSIGNED_BYTE, PixelPackData::BufferOffset(0));
        gl.expect(INVALID_OPERATION);
    });
}

#[test]
fn a_copy_takes_the_components_that_the_texture_has() {
    on_both(|gl| unsafe {
        for (format, expected) in
            [(RGB, [10, 20, 30, 255]), (LUMINANCE_ALPHA, [10, 10, 10, 40]), (ALPHA, [0, 0, 0, 40])]
        {
            gl.fill([10, 20, 30, 40]);
            gl.texture(TEXTURE_2D);
            gl.copy_tex_image_2d(TEXTURE_2D, 0, format, 1, 1, 2, 2, 0);
            assert_eq!(gl.show_texture(), [expected; 4]);
        }
    });
}

#[test]
fn a_copy_is_cut_to_the_framebuffer() {
    on_both(|gl| unsafe {
        show_quarters(gl);
        gl.square(TEXTURE_2D, 0, &[BLACK; 4]);
        gl.copy_tex_sub_image_2d(TEXTURE_2D, 0, 0, 0, -1, 1, 2, 2);
        assert_eq!(gl.show_texture(), [BLACK, PURE_RED, BLACK, PURE_BLUE]);
    });
}
