//! Transform feedback objects.

use super::Gl;
use super::buffer::BufferBinding;
use super::consts::*;
use super::draw::{DrawCall, Vertices};
use super::enums::typed;
use super::error::{Result, invalid_enum, invalid_operation, require};
use super::limits::FEEDBACK_BUFFERS;
use super::program;
use super::table::Id;
use crate::backend::{BufferRange, Primitive};

#[derive(Default)]
pub(crate) struct Feedback {
    pub(super) buffers: [BufferBinding; FEEDBACK_BUFFERS],
    recording: Option<Recording>,
}

/// What lasts from `glBeginTransformFeedback` to `glEndTransformFeedback`.
#[derive(Clone, Copy)]
struct Recording {
    primitive: Primitive,
    /// It holds a reference.
    program: Id<program::Object>,
    paused: bool,
    /// How many vertices were written.
    vertices: u32,
}

/// Where one draw writes its vertices.
pub(super) struct Capture {
    pub ranges: [Option<BufferRange>; FEEDBACK_BUFFERS],
    vertices: u32,
}

impl Gl<'_> {
    fn recording(&self) -> Option<Recording> {
        self.state.feedbacks[self.state.feedback].recording
    }

    fn set_recording(&mut self, recording: Option<Recording>) {
        self.state.feedbacks[self.state.feedback].recording = recording;
    }

    pub fn feedback_is_active(&self) -> bool {
        self.recording().is_some()
    }

    /// Whether draws are captured.
    pub fn feedback_is_running(&self) -> bool {
        self.recording().is_some_and(|recording| !recording.paused)
    }

    /// Whether any active object, bound or not, records with `program`.
    pub fn feedback_uses(&self, program: Id<program::Object>) -> bool {
        self.state.feedbacks.values().filter_map(|feedback| feedback.recording).any(|it| it.program == program)
    }

    pub fn bind_feedback(&mut self, target: u32, name: u32) -> Result {
        require(target == TRANSFORM_FEEDBACK, invalid_enum("the target is not GL_TRANSFORM_FEEDBACK"))?;
        require(!self.feedback_is_running(), invalid_operation("transform feedback is active and not paused"))?;
        let feedbacks = &mut self.state.feedbacks;
        self.state.feedback = match feedbacks.find(name) {
            Some(id) => id,
            None if name == 0 => self.state.default_feedback,
            None if feedbacks.is_generated(name) => feedbacks.insert_default(name)?,
            None => return Err(invalid_operation("the name is not from glGenTransformFeedbacks")),
        };
        Ok(())
    }

    pub fn delete_feedbacks(&mut self, names: &[u32]) -> Result {
        let feedbacks = &self.state.feedbacks;
        let idle = names.iter().filter_map(|&name| feedbacks.find(name)).all(|id| feedbacks[id].recording.is_none());
        require(idle, invalid_operation("a transform feedback object is active"))?;
        for &name in names {
            let Some(id) = self.state.feedbacks.unname(name) else { continue };
            if self.state.feedback == id {
                self.state.feedback = self.state.default_feedback;
            }
            if let Some(feedback) = self.state.feedbacks.release(id) {
                self.release_feedback(&feedback);
            }
        }
        Ok(())
    }

    pub(super) fn release_feedback(&mut self, feedback: &Feedback) {
        feedback.buffers.iter().for_each(|binding| self.release_buffer(binding.buffer));
        if let Some(recording) = feedback.recording {
            self.release_program(recording.program);
        }
    }

    /// The bytes that the current program writes for a vertex, in each buffer.
    fn captured_strides(&self) -> &[u32] {
        self.state.program.and_then(|id| self.objects.programs.installed(id)).map_or(&[], |program| program.captured)
    }

    pub fn begin_feedback(&mut self, primitive: u32) -> Result {
        let allowed = matches!(primitive, POINTS | LINES | TRIANGLES);
        require(allowed, invalid_enum("transform feedback records GL_POINTS, GL_LINES or GL_TRIANGLES"))?;
        require(!self.feedback_is_active(), invalid_operation("transform feedback is already active"))?;
        let strides = self.captured_strides();
        let program = self.state.program.filter(|_| strides.iter().any(|&stride| stride > 0));
        let program = program.ok_or(invalid_operation("no program is in use that captures anything"))?;
        let bindings = &self.state.feedbacks[self.state.feedback].buffers;
        let bound = strides.iter().zip(bindings).all(|(&stride, binding)| stride == 0 || binding.buffer.is_some());
        require(bound, invalid_operation("a transform feedback buffer that the program writes is not bound"))?;
        self.set_recording(Some(Recording { primitive: typed(primitive)?, program, paused: false, vertices: 0 }));
        self.objects.programs.retain(program);
        Ok(())
    }

    pub fn pause_feedback(&mut self) -> Result {
        let recording = self.recording().filter(|recording| !recording.paused);
        let recording = recording.ok_or(invalid_operation("transform feedback is not active, or is paused"))?;
        self.set_recording(Some(Recording { paused: true, ..recording }));
        Ok(())
    }

    pub fn resume_feedback(&mut self) -> Result {
        let recording = self.recording().filter(|recording| recording.paused);
        let recording = recording.ok_or(invalid_operation("transform feedback is not paused"))?;
        let same = self.state.program == Some(recording.program);
        require(same, invalid_operation("transform feedback began with another program"))?;
        self.set_recording(Some(Recording { paused: false, ..recording }));
        Ok(())
    }

    pub fn end_feedback(&mut self) -> Result {
        let recording = self.recording().ok_or(invalid_operation("transform feedback is not active"))?;
        self.set_recording(None);
        self.release_program(recording.program);
        Ok(())
    }

    /// Where `call` is captured, while feedback is running.
    pub(super) fn plan_capture(&self, call: &DrawCall) -> Result<Capture> {
        let feedback = &self.state.feedbacks[self.state.feedback];
        let recording = feedback.recording.filter(|recording| recording.primitive == call.primitive);
        let recording = recording.ok_or(invalid_operation("transform feedback records another kind of primitive"))?;
        let indexed = matches!(call.vertices, Vertices::Elements { .. });
        require(!indexed, invalid_operation("a draw with indices cannot be captured"))?;
        let vertices = u64::from(call.primitive.whole(call.count)) * u64::from(call.instances);
        let mut capture = Capture { ranges: [None; _], vertices: vertices as u32 };
        let buffers = self.captured_strides().iter().zip(&feedback.buffers);
        for (range, (&stride, binding)) in capture.ranges.iter_mut().zip(buffers) {
            if stride == 0 || vertices == 0 {
                continue;
            }
            let start = u64::from(recording.vertices) * u64::from(stride);
            let len = vertices.saturating_mul(stride.into());
            let room = self.objects.bound_range(binding)?.filter(|room| start.saturating_add(len) <= room.len.into());
            let room = room.ok_or(invalid_operation("a transform feedback buffer has no room for the draw"))?;
            *range = Some(BufferRange { offset: room.offset + start as u32, len: len as u32, ..room });
        }
        Ok(capture)
    }

    pub(super) fn note_capture(&mut self, capture: &Capture) {
        if let Some(recording) = &mut self.state.feedbacks[self.state.feedback].recording {
            recording.vertices = recording.vertices.saturating_add(capture.vertices);
            let corners = match recording.primitive {
                Primitive::Triangles => 3,
                Primitive::Lines => 2,
                _ => 1,
            };
            self.state.queries.count_captured(capture.vertices / corners);
        }
    }
}
