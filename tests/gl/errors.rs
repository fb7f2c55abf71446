//! A refused call changes nothing, and says why.

use crate::harness::*;

#[test]
fn the_first_error_is_kept_until_it_is_asked_for() {
    on_both(|gl| unsafe {
        gl.viewport(1, 1, -1, 1);
        gl.blend_func_separate(ZERO, ZERO, ZERO, TEXTURE_2D);
        gl.expect(INVALID_VALUE);
        gl.expect(NO_ERROR);
        assert_eq!(gl.integer(BLEND_SRC_RGB), ONE as i32);
    });
}

#[test]
fn a_level_that_cannot_be_defined_stays_as_it_was() {
    on_both(|gl| unsafe {
        gl.texture(TEXTURE_2D);
        gl.square(TEXTURE_2D, 0, &QUARTERS);
        let too_wide = gl.integer(MAX_TEXTURE_SIZE) + 1;
        for (internal, width, ty, error) in [
            (RGBA, too_wide, UNSIGNED_BYTE, INVALID_VALUE),
            (TEXTURE_2D, 1, UNSIGNED_BYTE, INVALID_VALUE),
            (RGBA, 1, TEXTURE_2D, INVALID_ENUM),
            (RGBA8, 1, FLOAT, INVALID_OPERATION),
        ] {
            gl.tex_image_2d(TEXTURE_2D, 0, internal as i32, width, 1, 0, RGBA, ty, PixelUnpackData::Slice(None));
            gl.expect(error);
        }
        assert_eq!(gl.show_texture(), QUARTERS);
    });
}

#[test]
fn storage_beyond_all_memory_is_refused() {
    on_both(|gl| unsafe {
        let texture = gl.texture(TEXTURE_2D_ARRAY);
        gl.tex_storage_3d(TEXTURE_2D_ARRAY, 1, RGBA32F, 4096, 4096, 256);
        gl.expect(OUT_OF_MEMORY);
        assert_eq!(gl.get_tex_parameter_i32(TEXTURE_2D_ARRAY, TEXTURE_IMMUTABLE_FORMAT), 0);
        assert!(gl.is_texture(texture));
    });
}
