//! The names that an application gives its objects for a debugger.

use crate::gl::Gl;
use crate::gl::consts::*;
use crate::gl::error::{Result, invalid_enum, invalid_value, require};
use crate::gl::table::Table;
use crate::mem::HeapVec;

/// With the NUL.
pub(super) const LABEL_BYTES: usize = 256;

impl Gl<'_> {
    pub fn label(&mut self, kind: u32, name: u32) -> Result<&mut HeapVec<u8>> {
        let label = match kind {
            BUFFER => label_in(&mut self.objects.buffers, name),
            TEXTURE => label_in(&mut self.objects.textures, name),
            RENDERBUFFER => label_in(&mut self.objects.renderbuffers, name),
            SAMPLER => label_in(&mut self.objects.samplers, name),
            SHADER if self.is_shader(name) => label_in(&mut self.objects.programs.table, name),
            PROGRAM if self.is_program(name) => label_in(&mut self.objects.programs.table, name),
            SHADER | PROGRAM => None,
            FRAMEBUFFER => label_in(&mut self.state.framebuffers, name),
            VERTEX_ARRAY => label_in(&mut self.state.vertex_arrays, name),
            TRANSFORM_FEEDBACK => label_in(&mut self.state.feedbacks, name),
            QUERY => label_in(&mut self.state.queries.table, name),
            _ => return Err(invalid_enum("the kind of object is unknown")),
        };
        label.ok_or(invalid_value("no object of this kind has this name"))
    }

    pub fn sync_label(&mut self, sync: usize) -> Result<&mut HeapVec<u8>> {
        let id = self.objects.syncs.find(sync)?;
        Ok(self.objects.syncs.fences.label_mut(id))
    }
}

fn label_in<T>(table: &mut Table<T>, name: u32) -> Option<&mut HeapVec<u8>> {
    table.find(name).map(|id| table.label_mut(id))
}

pub(crate) fn set(label: &mut HeapVec<u8>, text: &[u8]) -> Result {
    require(text.len() < LABEL_BYTES, invalid_value("the label is not shorter than GL_MAX_LABEL_LENGTH"))?;
    *label = HeapVec::copied(label.source(), text)?;
    Ok(())
}
