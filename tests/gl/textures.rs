//! Levels, completeness, swizzles and the kinds of texture.

use crate::harness::*;

fn at_level(gl: &Gl, level: u32) -> Color {
    gl.shade("uniform sampler2D image;", &format!("textureLod(image, uv, {level}.0)"))
}

fn set(gl: &Gl, parameter: u32, value: u32) {
    unsafe { gl.tex_parameter_i32(TEXTURE_2D, parameter, value as i32) }
}

#[test]
fn a_texture_reads_as_black_until_its_levels_make_a_chain() {
    on_both(|gl| {
        assert_eq!(at_level(gl, 0), BLACK);
        gl.texture(TEXTURE_2D);
        gl.square(TEXTURE_2D, 2, &[PURE_BLUE]);
        gl.square(TEXTURE_2D, 0, &[PURE_RED; 16]);
        assert_eq!(at_level(gl, 0), PURE_RED);
        set(gl, TEXTURE_MIN_FILTER, NEAREST_MIPMAP_NEAREST);
        assert_eq!(at_level(gl, 0), BLACK);
        gl.square(TEXTURE_2D, 1, &[PURE_GREEN; 4]);
        assert_eq!([0, 1, 2].map(|level| at_level(gl, level)), [PURE_RED, PURE_GREEN, PURE_BLUE]);

        gl.square(TEXTURE_2D, 0, &[WHITE; 9]);
        assert_eq!(at_level(gl, 0), BLACK);
        set(gl, TEXTURE_BASE_LEVEL, 1);
        assert_eq!([0, 1].map(|level| at_level(gl, level)), [PURE_GREEN, PURE_BLUE]);
        set(gl, TEXTURE_MAX_LEVEL, 1);
        assert_eq!(at_level(gl, 1), PURE_GREEN);
    });
}

#[test]
fn generated_levels_are_averages_of_the_base() {
    on_both(|gl| unsafe {
        gl.texture(TEXTURE_2D);
        set(gl, TEXTURE_MIN_FILTER, NEAREST_MIPMAP_NEAREST);
        gl.square(TEXTURE_2D, 0, &QUARTERS);
        gl.generate_mipmap(TEXTURE_2D);
        assert_near(at_level(gl, 1), [128, 128, 128, 255]);
        assert_eq!(gl.show_texture(), QUARTERS);
    });
}

#[test]
fn a_draw_keeps_the_texels_of_its_time() {
    on_both(|gl| unsafe {
        gl.texture(TEXTURE_2D);
        gl.tex_storage_2d(TEXTURE_2D, 1, RGBA8, 1, 1);
        assert_eq!(gl.show_texture(), [BLANK; 4]);
        for (x, color) in (0..).zip(QUARTERS) {
            gl.tex_sub_image_2d(TEXTURE_2D, 0, 0, 0, 1, 1, RGBA, UNSIGNED_BYTE, PixelUnpackData::Slice(Some(&color)));
            gl.viewport(x, 0, 1, 1);
            gl.cover();
        }
        assert_eq!([0, 1, 2, 3].map(|x| gl.pixel(x, 0)), QUARTERS);
        gl.square(TEXTURE_2D, 0, &QUARTERS);
        gl.expect(INVALID_OPERATION);
    });
}

#[test]
fn a_cube_map_needs_all_its_faces() {
    on_both(|gl| {
        let towards = |direction| gl.shade("uniform samplerCube sky;", &format!("texture(sky, vec3({direction}))"));
        gl.texture(TEXTURE_CUBE_MAP);
        for face in 0..6 {
            assert_eq!(towards("1, 0, 0"), BLACK);
            gl.square(TEXTURE_CUBE_MAP_POSITIVE_X + face, 0, &[[face as u8, 9, 9, 9]]);
        }
        assert_eq!(["1, 0, 0", "0, -1, 0", "0, 0, -1"].map(towards), [0, 3, 5].map(|face| [face, 9, 9, 9]));
    });
}

#[test]
fn volumes_and_arrays_have_layers() {
    on_both(|gl| unsafe {
        for (target, sampler, depth) in [(TEXTURE_3D, "sampler3D", 0.6), (TEXTURE_2D_ARRAY, "sampler2DArray", 2.0)] {
            gl.texture(target);
            let data = PixelUnpackData::Slice(Some(QUARTERS.as_bytes()));
            gl.tex_image_3d(target, 0, RGBA8 as i32, 1, 1, 4, 0, RGBA, UNSIGNED_BYTE, data);
            let read =
                gl.shade(&format!("uniform highp {sampler} image;"), &format!("texture(image, vec3(uv, {depth}))"));
            assert_eq!(read, PURE_BLUE);
        }
    });
}

#[test]
fn a_swizzle_applies_after_that_of_the_format() {
    on_both(|gl| unsafe {
        gl.texture(TEXTURE_2D);
        let data = PixelUnpackData::Slice(Some(&[10, 20]));
        gl.tex_image_2d(TEXTURE_2D, 0, LUMINANCE_ALPHA as i32, 1, 1, 0, LUMINANCE_ALPHA, UNSIGNED_BYTE, data);
        set(gl, TEXTURE_SWIZZLE_R, ALPHA);
        set(gl, TEXTURE_SWIZZLE_G, ONE);
        set(gl, TEXTURE_SWIZZLE_A, GREEN);
        assert_eq!(at_level(gl, 0), [20, 255, 10, 10]);
    });
}

#[test]
fn a_sampler_object_decides_completeness_too() {
    on_both(|gl| unsafe {
        gl.texture(TEXTURE_2D);
        gl.square(TEXTURE_2D, 0, &QUARTERS);
        gl.bind_sampler(0, gl.create_sampler().ok());
        assert_eq!(gl.show_texture(), [BLACK; 4]);
        gl.bind_sampler(0, None);
        assert_eq!(gl.show_texture(), QUARTERS);
    });
}
