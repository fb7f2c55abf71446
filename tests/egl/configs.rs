use khronos_egl::*;

use crate::egl::{EGL, display};

fn chosen(wishes: &[Int]) -> Result<Vec<[Int; 4]>, Error> {
    let mut configs = Vec::with_capacity(100);
    EGL.choose_config(display(), &[wishes, &[NONE]].concat(), &mut configs)?;
    let sizes = |config| {
        [BUFFER_SIZE, DEPTH_SIZE, STENCIL_SIZE, SAMPLES]
            .map(|name| EGL.get_config_attrib(display(), config, name).unwrap())
    };
    Ok(configs.into_iter().map(sizes).collect())
}

#[test]
fn the_smallest_config_that_fits_comes_first() {
    assert_eq!(chosen(&[]).unwrap()[0], [24, 0, 0, 0]);
    assert_eq!(chosen(&[SURFACE_TYPE, PBUFFER_BIT]).unwrap()[0], [16, 0, 0, 0]);
    assert_eq!(chosen(&[SURFACE_TYPE, PBUFFER_BIT, RED_SIZE, 1]).unwrap()[0], [24, 0, 0, 0]);
    assert_eq!(
        chosen(&[ALPHA_SIZE, 1, DEPTH_SIZE, 16]).unwrap(),
        [[32, 24, 0, 0], [32, 24, 8, 0], [32, 24, 0, 4], [32, 24, 8, 4]]
    );
    assert_eq!(
        chosen(&[SAMPLES, 2, STENCIL_SIZE, 1, ALPHA_SIZE, DONT_CARE]).unwrap(),
        [[24, 24, 8, 4], [32, 24, 8, 4]]
    );
}

#[test]
fn an_id_overrules_other_wishes() {
    assert_eq!(chosen(&[CONFIG_ID, 1, DEPTH_SIZE, 99]).unwrap(), [[32, 0, 0, 0]]);
}

#[test]
fn what_we_lack_matches_nothing() {
    for wish in [[RENDERABLE_TYPE, OPENGL_BIT], [SURFACE_TYPE, PIXMAP_BIT], [SAMPLES, 8], [BIND_TO_TEXTURE_RGB, 1]] {
        assert_eq!(chosen(&wish), Ok(vec![]), "{wish:x?}");
    }
    assert_eq!(chosen(&[WIDTH, 1]), Err(Error::BadAttribute));
}

#[test]
fn made_up_handles_are_refused() {
    let nowhere = std::ptr::without_provenance_mut(0xdead_beef);
    unsafe {
        assert_eq!(EGL.initialize(Display::from_ptr(nowhere)), Err(Error::BadDisplay));
        assert_eq!(EGL.get_config_attrib(display(), Config::from_ptr(nowhere), RED_SIZE), Err(Error::BadConfig));
        assert_eq!(EGL.destroy_context(display(), Context::from_ptr(nowhere)), Err(Error::BadContext));
        assert_eq!(EGL.swap_buffers(display(), Surface::from_ptr(nowhere)), Err(Error::BadSurface));
    }
    assert_eq!(EGL.get_error(), None);
}
