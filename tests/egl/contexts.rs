use glow::HasContext;
use khronos_egl::{self as names, Error};

use crate::egl::{Backend, EGL, ES3, Pbuffer, config, context_on, display, functions, make_current, pbuffer};
use crate::{GREEN, RED, clear, draw_half, pixel};

#[test]
fn a_surface_keeps_its_pixels_from_one_share_group_to_the_next() {
    for (first, second) in [(Backend::Software, Backend::Virgl), (Backend::Virgl, Backend::Software)] {
        let screen = Pbuffer::on(first, 8, 8);
        clear(&screen.gl, RED);
        make_current(screen.surface, context_on(second, config(0), None).unwrap()).unwrap();
        draw_half(&screen.gl, "vec4(0, 1, 0, 1)");
        make_current(screen.surface, screen.context).unwrap();
        assert_eq!([pixel(&screen.gl, 0, 0), pixel(&screen.gl, 7, 7)], [GREEN, RED]);
    }
}

#[test]
fn shared_contexts_have_the_same_textures_on_any_thread() {
    let screen = Pbuffer::on(Backend::Software, 8, 8);
    let shared = context_on(Backend::Software, config(0), Some(screen.context)).unwrap().as_ptr().addr();
    let upload = move || unsafe {
        let context = names::Context::from_ptr(std::ptr::without_provenance_mut(shared));
        EGL.make_current(display(), None, None, Some(context)).unwrap();
        let gl = functions();
        assert_eq!(gl.check_framebuffer_status(glow::FRAMEBUFFER), glow::FRAMEBUFFER_UNDEFINED);
        let texture = gl.create_texture().unwrap();
        gl.bind_texture(glow::TEXTURE_2D, Some(texture));
        let texels = glow::PixelUnpackData::Slice(Some(&GREEN));
        gl.tex_image_2d(glow::TEXTURE_2D, 0, glow::RGBA as i32, 1, 1, 0, glow::RGBA, glow::UNSIGNED_BYTE, texels);
        EGL.release_thread().unwrap();
        texture
    };
    let texture = std::thread::spawn(upload).join().unwrap();
    unsafe { screen.gl.bind_texture(glow::TEXTURE_2D, Some(texture)) };
    draw_half(&screen.gl, "texture(image, at)");
    assert_eq!(pixel(&screen.gl, 0, 0), GREEN);

    make_current(screen.surface, context_on(Backend::Software, config(0), None).unwrap()).unwrap();
    assert!(!unsafe { screen.gl.is_texture(texture) });
}

#[test]
fn what_is_current_to_one_thread_is_refused_to_another() {
    let screen = Pbuffer::on(Backend::Software, 1, 1);
    let [surface, context] = [screen.surface.as_ptr(), screen.context.as_ptr()].map(|handle| handle.addr());
    let other = move || unsafe {
        let surface = names::Surface::from_ptr(std::ptr::without_provenance_mut(surface));
        let context = names::Context::from_ptr(std::ptr::without_provenance_mut(context));
        assert_eq!(EGL.get_current_context(), None);
        assert_eq!(make_current(pbuffer(config(0), 1, 1), context), Err(Error::BadAccess));
        assert_eq!(
            make_current(surface, context_on(Backend::Software, config(0), None).unwrap()),
            Err(Error::BadAccess)
        );
        assert_eq!(EGL.swap_buffers(display(), surface), Err(Error::BadSurface));
    };
    std::thread::spawn(other).join().unwrap();
}

#[test]
fn a_context_draws_into_one_surface_and_reads_another() {
    let screen = Pbuffer::on(Backend::Software, 2, 2);
    clear(&screen.gl, RED);
    let other = pbuffer(config(0), 2, 2);
    EGL.make_current(display(), Some(other), Some(screen.surface), Some(screen.context)).unwrap();
    clear(&screen.gl, GREEN);
    assert_eq!(pixel(&screen.gl, 0, 0), RED);
    assert_eq!(EGL.get_current_surface(names::DRAW), Some(other));
}

#[test]
fn a_refused_change_leaves_the_context_current() {
    let screen = Pbuffer::on(Backend::Software, 2, 2);
    clear(&screen.gl, RED);
    assert_eq!(make_current(pbuffer(config(4), 2, 2), screen.context), Err(Error::BadMatch));
    assert_eq!(pixel(&screen.gl, 0, 0), RED);
}

#[test]
fn only_versions_2_and_3_0_are_made() {
    const MINOR: i32 = 0x30fb;
    for version in [&[names::NONE][..], &[names::CONTEXT_CLIENT_VERSION, 3, MINOR, 1, names::NONE]] {
        assert_eq!(EGL.create_context(display(), config(0), None, version), Err(Error::BadMatch));
    }
    assert_eq!(EGL.bind_api(names::OPENGL_API), Err(Error::BadParameter));
}

/// On a display that no other test uses.
#[test]
fn what_is_current_outlives_its_display() {
    let display = unsafe { EGL.get_display(names::DEFAULT_DISPLAY) }.unwrap();
    assert_eq!(EGL.initialize(display), Ok((1, 4)));
    let size = [names::WIDTH, 1, names::HEIGHT, 1, names::NONE];
    let surface = EGL.create_pbuffer_surface(display, config(0), &size).ok();
    let context = EGL.create_context(display, config(0), None, &ES3).unwrap();
    EGL.make_current(display, surface, surface, Some(context)).unwrap();
    EGL.terminate(display).unwrap();

    let gl = functions();
    clear(&gl, GREEN);
    assert_eq!(pixel(&gl, 0, 0), GREEN);
    assert_eq!(EGL.destroy_context(display, context), Err(Error::NotInitialized));
    EGL.make_current(display, None, None, None).unwrap();
    EGL.initialize(display).unwrap();
    assert_eq!(EGL.destroy_context(display, context), Err(Error::BadContext));
}

/// A kernel's `loop_rounds` would cut this short.
#[test]
fn a_slow_frame_is_drawn_whole() {
    let screen = Pbuffer::on(Backend::Software, 2, 2);
    draw_half(&screen.gl, "at.xxxx; int n = 0; while (n < 200000 + int(at.x)) n++; color = vec4(0, n == 200000, 0, 1)");
    assert_eq!(pixel(&screen.gl, 0, 0), GREEN);
}
