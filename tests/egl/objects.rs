//! Samplers, queries and fences.

use glow::{self as names, HasContext};

use crate::egl::{Backend, Pbuffer};
use crate::{GREEN, RED, draw_half, pixel};

const BACKENDS: [Backend; 2] = [Backend::Software, Backend::Virgl];

#[test]
fn a_sampler_overrules_its_texture_until_it_is_deleted() {
    for backend in BACKENDS {
        let Pbuffer { gl, .. } = &Pbuffer::on(backend, 4, 4);
        unsafe {
            gl.bind_texture(names::TEXTURE_2D, gl.create_texture().ok());
            let texels = names::PixelUnpackData::Slice(Some([RED, GREEN].as_flattened()));
            gl.tex_image_2d(
                names::TEXTURE_2D,
                0,
                names::RGBA as i32,
                2,
                1,
                0,
                names::RGBA,
                names::UNSIGNED_BYTE,
                texels,
            );
            gl.tex_parameter_i32(names::TEXTURE_2D, names::TEXTURE_MIN_FILTER, names::NEAREST as i32);
            let sampler = gl.create_sampler().unwrap();
            gl.sampler_parameter_i32(sampler, names::TEXTURE_MIN_FILTER, names::NEAREST as i32);
            gl.sampler_parameter_f32(sampler, names::TEXTURE_WRAP_S, names::CLAMP_TO_EDGE as f32);
            gl.bind_sampler(0, Some(sampler));
            draw_half(gl, "texture(image, vec2(1.25, 0))");
            assert_eq!(pixel(gl, 0, 0), GREEN);
            gl.delete_sampler(sampler);
            draw_half(gl, "texture(image, vec2(1.25, 0))");
            assert_eq!(pixel(gl, 0, 0), RED);
            gl.bind_sampler(0, Some(sampler));
            assert_eq!(gl.get_error(), names::INVALID_OPERATION);
        }
    }
}

#[test]
fn a_query_sees_only_the_draws_of_its_last_use() {
    for backend in BACKENDS {
        let Pbuffer { gl, .. } = &Pbuffer::on(backend, 4, 4);
        unsafe {
            let queries = [(); 2].map(|()| gl.create_query().unwrap());
            for (query, color) in [(0, "vec4(1)"), (1, "vec4(1)"), (0, "vec4(1); if (at.x < 2.0) discard")] {
                gl.begin_query(names::ANY_SAMPLES_PASSED, queries[query]);
                draw_half(gl, color);
                gl.end_query(names::ANY_SAMPLES_PASSED);
            }
            assert_eq!(gl.get_query_parameter_u32(queries[0], names::QUERY_RESULT_AVAILABLE), 1);
            assert_eq!(queries.map(|query| gl.get_query_parameter_u32(query, names::QUERY_RESULT)), [0, 1]);
        }
    }
}

#[test]
fn a_deleted_query_stays_active_until_it_ends() {
    let Pbuffer { gl, .. } = &Pbuffer::on(Backend::Software, 4, 4);
    unsafe {
        let [query, other] = [(); 2].map(|()| gl.create_query().unwrap());
        gl.begin_query(names::ANY_SAMPLES_PASSED, query);
        gl.delete_query(query);
        gl.begin_query(names::ANY_SAMPLES_PASSED_CONSERVATIVE, other);
        assert_eq!(gl.get_error(), names::INVALID_OPERATION);
        draw_half(gl, "vec4(1)");
        gl.end_query(names::ANY_SAMPLES_PASSED);
        assert_eq!(gl.get_error(), names::NO_ERROR);
    }
}

#[test]
fn a_fence_passes_for_whoever_waits() {
    for backend in BACKENDS {
        let Pbuffer { gl, .. } = &Pbuffer::on(backend, 4, 4);
        unsafe {
            draw_half(gl, "vec4(1)");
            let fence = gl.fence_sync(names::SYNC_GPU_COMMANDS_COMPLETE, 0).unwrap();
            let waits = [(); 2].map(|()| gl.client_wait_sync(fence, 0, i32::MAX));
            assert_eq!(waits, [names::CONDITION_SATISFIED, names::ALREADY_SIGNALED]);
            assert_eq!(gl.get_sync_status(fence), names::SIGNALED);
            gl.delete_sync(fence);
            assert_eq!((gl.client_wait_sync(fence, 0, 0), gl.get_error()), (names::WAIT_FAILED, names::INVALID_VALUE));
        }
    }
}
