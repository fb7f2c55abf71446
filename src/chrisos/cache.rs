//! The last few shaders that compiled.

use super::shader::Compiled;
use crate::csir::Stage;
use crate::glsl::Options;
use crate::mem::Shared;

/// Compiles by their stage, source and options. The least recently used gives way.
pub(crate) struct Cache(heapless::Vec<Shared<Compiled>, 8>);

impl Cache {
    pub const fn new() -> Self {
        Self(heapless::Vec::new())
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub(super) fn find(&mut self, stage: Stage, source: &[u8], options: &Options) -> Option<Shared<Compiled>> {
        let at = self.0.iter().position(|entry| entry.is_of(stage, source, options))?;
        self.0[at..].rotate_left(1);
        self.0.last().cloned()
    }

    pub(super) fn insert(&mut self, compiled: Shared<Compiled>) {
        if self.0.is_full() {
            self.0.remove(0);
        }
        self.0.push(compiled).ok();
    }
}
