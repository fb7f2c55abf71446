//! `KHR_debug`.

use std::sync::{Arc, Mutex};

use glow::{self as names, HasContext};

use crate::egl::{Backend, Pbuffer, functions};

const APPLICATION: u32 = names::DEBUG_SOURCE_APPLICATION;

fn mark(gl: &glow::Context, id: u32, severity: u32) {
    unsafe { gl.debug_message_insert(APPLICATION, names::DEBUG_TYPE_MARKER, id, severity, "here") }
}

#[test]
fn the_callback_gets_a_sentence_for_an_error_and_may_call_opengl() {
    let Pbuffer { gl, .. } = &mut Pbuffer::on(Backend::Software, 1, 1);
    let heard = Arc::new(Mutex::new(Vec::new()));
    let hearing = heard.clone();
    unsafe {
        gl.debug_message_callback(move |_, kind, _, _, text| {
            functions().flush();
            hearing.lock().unwrap().push((kind, text.to_owned()));
        });
        gl.end_query(names::ANY_SAMPLES_PASSED);
        gl.enable(names::DEBUG_OUTPUT);
        gl.pop_debug_group();
        gl.push_debug_group(APPLICATION, 1, "shadows");
        gl.pop_debug_group();
    }
    let expected = [
        (names::DEBUG_TYPE_ERROR, "no debug group was pushed"),
        (names::DEBUG_TYPE_PUSH_GROUP, "shadows"),
        (names::DEBUG_TYPE_POP_GROUP, "shadows"),
    ];
    assert_eq!(*heard.lock().unwrap(), expected.map(|(kind, text)| (kind, text.to_owned())));
}

#[test]
fn a_group_has_a_filter_of_its_own() {
    let Pbuffer { gl, .. } = &Pbuffer::on(Backend::Software, 1, 1);
    unsafe {
        let logged = || gl.get_parameter_i32(names::DEBUG_LOGGED_MESSAGES);
        gl.enable(names::DEBUG_OUTPUT);
        mark(gl, 1, names::DEBUG_SEVERITY_LOW);
        assert_eq!(logged(), 0);
        gl.push_debug_group(APPLICATION, 0, "");
        gl.debug_message_control(names::DONT_CARE, names::DONT_CARE, names::DONT_CARE, &[], false);
        gl.debug_message_control(APPLICATION, names::DEBUG_TYPE_MARKER, names::DONT_CARE, &[2], true);
        (1..4).for_each(|id| mark(gl, id, names::DEBUG_SEVERITY_HIGH));
        assert_eq!(logged(), 2);
        gl.pop_debug_group();
        mark(gl, 1, names::DEBUG_SEVERITY_HIGH);
        assert_eq!(gl.get_debug_message_log(3).len(), 3);
        assert_eq!((logged(), gl.get_parameter_i32(names::DEBUG_NEXT_LOGGED_MESSAGE_LENGTH)), (1, 5));
    }
}

#[test]
fn objects_keep_their_labels() {
    let Pbuffer { gl, .. } = &Pbuffer::on(Backend::Software, 1, 1);
    unsafe {
        let (sampler, program) = (gl.create_sampler().unwrap().0.get(), gl.create_program().unwrap().0.get());
        gl.object_label(names::SAMPLER, sampler, Some("clamped"));
        gl.object_label(names::PROGRAM, program, Some("sky"));
        assert_eq!(gl.get_object_label(names::SAMPLER, sampler), "clamped");
        assert_eq!(gl.get_object_label(names::PROGRAM, program), "sky");
        gl.object_label(names::SHADER, program, Some("sky"));
        assert_eq!(gl.get_error(), names::INVALID_VALUE);
    }
}
