//! Completeness, and drawing into textures.

use crate::harness::*;

#[test]
fn completeness_follows_the_attachments() {
    on_both(|gl| unsafe {
        let status = || gl.check_framebuffer_status(FRAMEBUFFER);
        gl.framebuffer();
        assert_eq!(status(), FRAMEBUFFER_INCOMPLETE_MISSING_ATTACHMENT);
        gl.attach(COLOR_ATTACHMENT0, RGBA8, 0);
        gl.clear(COLOR_BUFFER_BIT);
        gl.expect(NO_ERROR);
        gl.renderbuffer_storage(RENDERBUFFER, DEPTH_COMPONENT16, SIDE, SIDE);
        assert_eq!(status(), FRAMEBUFFER_INCOMPLETE_ATTACHMENT);
        gl.clear(COLOR_BUFFER_BIT);
        gl.expect(INVALID_FRAMEBUFFER_OPERATION);
        gl.attach(COLOR_ATTACHMENT0, RGB565, 0);
        gl.attach(DEPTH_ATTACHMENT, DEPTH_COMPONENT24, 4);
        assert_eq!(status(), FRAMEBUFFER_INCOMPLETE_MULTISAMPLE);
        gl.attach(DEPTH_STENCIL_ATTACHMENT, DEPTH24_STENCIL8, 0);
        assert_eq!(status(), FRAMEBUFFER_COMPLETE);
        assert_eq!([GREEN_BITS, ALPHA_BITS, STENCIL_BITS].map(|bits| gl.integer(bits)), [6, 0, 8]);
        gl.attach(STENCIL_ATTACHMENT, STENCIL_INDEX8, 0);
        assert_eq!(status(), FRAMEBUFFER_UNSUPPORTED);
    });
}

#[test]
fn a_level_is_drawn_from_the_one_before() {
    on_both(|gl| unsafe {
        let texture = gl.texture(TEXTURE_2D);
        gl.square(TEXTURE_2D, 0, &[PURE_GREEN; 64]);
        gl.square(TEXTURE_2D, 1, &[BLANK; 16]);
        gl.framebuffer();
        gl.framebuffer_texture_2d(FRAMEBUFFER, COLOR_ATTACHMENT0, TEXTURE_2D, Some(texture), 1);
        assert_eq!(gl.show_texture(), [PURE_GREEN; 4]);
    });
}

#[test]
fn a_draw_that_samples_its_own_target_reads_what_was_there() {
    on_both(|gl| unsafe {
        let texture = gl.texture(TEXTURE_2D);
        gl.square(TEXTURE_2D, 0, &[[PURE_RED; 8], [PURE_BLUE; 8]].concat());
        gl.framebuffer();
        gl.framebuffer_texture_2d(FRAMEBUFFER, COLOR_ATTACHMENT0, TEXTURE_2D, Some(texture), 0);
        gl.shade("uniform sampler2D image;", "texture(image, 1.0 - uv)");
        assert_eq!(gl.corners(), [PURE_BLUE, PURE_BLUE, PURE_RED, PURE_RED]);
    });
}

#[test]
fn each_draw_that_samples_its_own_colours_sees_those_of_the_one_before() {
    on_both(|gl| unsafe {
        let texture = gl.texture(TEXTURE_2D);
        gl.square(TEXTURE_2D, 0, &[BLANK; 16]);
        gl.framebuffer();
        gl.framebuffer_texture_2d(FRAMEBUFFER, COLOR_ATTACHMENT0, TEXTURE_2D, Some(texture), 0);
        gl.covering_program("uniform sampler2D image; out vec4 c; void main() { c = texture(image, uv) + 0.2; }");
        (0..3).for_each(|_| gl.cover());
        assert_eq!(gl.pixel(0, 0), [153; 4]);
    });
}

#[test]
fn draws_that_sample_their_own_depth_see_what_all_others_did_to_it() {
    on_both(|gl| unsafe {
        let other = gl.framebuffer();
        gl.attach(DEPTH_ATTACHMENT, DEPTH_COMPONENT32F, 0);
        gl.clear_buffer_f32_slice(DEPTH, 0, &[0.8]);
        let new_depth = || {
            let texture = gl.texture(TEXTURE_2D);
            gl.tex_storage_2d(TEXTURE_2D, 1, DEPTH_COMPONENT32F, SIDE, SIDE);
            gl.framebuffer_texture_2d(FRAMEBUFFER, DEPTH_ATTACHMENT, TEXTURE_2D, Some(texture), 0);
            texture
        };
        let own = gl.framebuffer();
        gl.attach(COLOR_ATTACHMENT0, RGBA8, 0);
        let texture = new_depth();
        gl.enable(DEPTH_TEST);
        gl.depth_func(ALWAYS);
        let sampling =
            gl.covering_program("uniform sampler2D depth; out vec4 c; void main() { c = texture(depth, uv); }");
        let seen_after = |change: &dyn Fn()| {
            gl.clear_buffer_f32_slice(DEPTH, 0, &[0.2]);
            gl.cover();
            change();
            gl.use_program(Some(sampling));
            gl.cover();
            gl.pixel(0, 0)[0]
        };
        let draw = || {
            gl.covering_program("void main() { gl_FragDepth = 0.4; }");
            gl.cover();
        };
        let upload = || {
            let texels = [0.6_f32; (SIDE * SIDE) as usize];
            let texels = PixelUnpackData::Slice(Some(texels.as_bytes()));
            gl.tex_sub_image_2d(TEXTURE_2D, 0, 0, 0, SIDE, SIDE, DEPTH_COMPONENT, FLOAT, texels);
        };
        let blit = || {
            gl.bind_framebuffer(READ_FRAMEBUFFER, Some(other));
            gl.blit_framebuffer(0, 0, SIDE, SIDE, 0, 0, SIDE, SIDE, DEPTH_BUFFER_BIT, NEAREST);
            gl.bind_framebuffer(READ_FRAMEBUFFER, Some(own));
        };
        let clear = || gl.clear_buffer_f32_slice(DEPTH, 0, &[1.0]);
        let replace = || {
            gl.delete_texture(texture);
            gl.flush();
            new_depth();
        };
        let changes: [&dyn Fn(); _] = [&|| {}, &draw, &upload, &blit, &clear, &replace];
        assert_eq!(changes.map(seen_after), [51, 102, 153, 204, 255, 0]);
    });
}

#[test]
fn outputs_go_to_layers_of_one_texture() {
    on_both(|gl| unsafe {
        let texture = gl.texture(TEXTURE_2D_ARRAY);
        gl.tex_storage_3d(TEXTURE_2D_ARRAY, 1, RGBA8, SIDE, SIDE, 3);
        gl.framebuffer();
        for layer in 0..3 {
            gl.framebuffer_texture_layer(FRAMEBUFFER, COLOR_ATTACHMENT0 + layer as u32, Some(texture), 0, layer);
        }
        gl.draw_buffers(&[COLOR_ATTACHMENT0, NONE, COLOR_ATTACHMENT2]);
        gl.covering_program(
            "out vec4 c[3]; void main() { c[0] = vec4(1, 0, 0, 1); c[1] = vec4(1); c[2] = vec4(0, 0, 1, 1); }",
        );
        gl.cover();
        let layers = [0, 1, 2].map(|index| {
            gl.read_buffer(COLOR_ATTACHMENT0 + index);
            gl.pixel(1, 1)
        });
        assert_eq!(layers, [PURE_RED, BLANK, PURE_BLUE]);
    });
}

#[test]
fn a_test_without_its_buffer_passes() {
    on_both(|gl| unsafe {
        gl.framebuffer();
        gl.attach(COLOR_ATTACHMENT0, RGBA8, 0);
        gl.attach(STENCIL_ATTACHMENT, STENCIL_INDEX8, 0);
        gl.enable(DEPTH_TEST);
        gl.depth_func(NEVER);
        assert_eq!(gl.shade("", "vec4(1)"), WHITE);
    });
}

#[test]
fn a_buffer_that_the_shader_has_no_output_for_stays_as_it_was() {
    on_both(|gl| unsafe {
        gl.framebuffer();
        gl.attach(COLOR_ATTACHMENT0, RGBA8, 0);
        gl.attach(COLOR_ATTACHMENT1, RGBA8, 0);
        gl.attach(COLOR_ATTACHMENT2, RGBA8UI, 0);
        gl.draw_buffers(&[COLOR_ATTACHMENT0, COLOR_ATTACHMENT1, COLOR_ATTACHMENT2]);
        gl.fill(PURE_BLUE);
        gl.covering_program("layout(location = 1) out vec4 c[2]; void main() { c[0] = vec4(1); c[1] = vec4(1); }");
        gl.cover();
        assert_eq!(gl.pixel(0, 0), PURE_BLUE);
        gl.read_buffer(COLOR_ATTACHMENT1);
        assert_eq!(gl.pixel(0, 0), WHITE);
    });
}
