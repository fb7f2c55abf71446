//! Transform feedback objects.

use super::pointers::{input, output};

// SAFETY, throughout: the caller's promise.
entry_points! {
    fn glGenTransformFeedbacks(gl, count: i32, names: *mut u32) {
        Ok(gl.state.feedbacks.generate(unsafe { output(names, count) }?)?)
    }
    fn glDeleteTransformFeedbacks(gl, count: i32, names: *const u32) {
        gl.delete_feedbacks(unsafe { input(names, count) }?)
    }
    fn glIsTransformFeedback(gl, name: u32) -> u8 = 0 { Ok(gl.state.feedbacks.find(name).is_some().into()) }
    fn glBindTransformFeedback(gl, target: u32, name: u32) { gl.bind_feedback(target, name) }
    fn glBeginTransformFeedback(gl, primitive: u32) { gl.begin_feedback(primitive) }
    fn glPauseTransformFeedback(gl) { gl.pause_feedback() }
    fn glResumeTransformFeedback(gl) { gl.resume_feedback() }
    fn glEndTransformFeedback(gl) { gl.end_feedback() }
}
