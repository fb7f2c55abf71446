//! The tables of a reflection, while they are collected.

use crate::csir::Run;
use crate::mem::{Bundle, List, OutOfMemory, Part, Scratch};
use crate::platform::Platform;
use crate::program::reflection::{
    AttributeEntry, BlockEntry, Bucket, CapturedEntry, ColorEntry, InitialWord, SamplerEntry, UniformEntry,
    VaryingEntry, VertexInput,
};

pub(super) struct Tables<'s> {
    text: List<'s, u8>,
    pub uniforms: List<'s, UniformEntry>,
    buckets: List<'s, Bucket>,
    pub initial_words: List<'s, InitialWord>,
    pub samplers: List<'s, SamplerEntry>,
    pub blocks: List<'s, BlockEntry>,
    pub attributes: List<'s, AttributeEntry>,
    pub vertex_inputs: List<'s, VertexInput>,
    pub varyings: List<'s, VaryingEntry>,
    pub colors: List<'s, ColorEntry>,
    pub captured: List<'s, CapturedEntry>,
}

impl<'s> Tables<'s> {
    pub fn new(scratch: &'s Scratch<'s>) -> Self {
        Self {
            text: List::new(scratch),
            uniforms: List::new(scratch),
            buckets: List::new(scratch),
            initial_words: List::new(scratch),
            samplers: List::new(scratch),
            blocks: List::new(scratch),
            attributes: List::new(scratch),
            vertex_inputs: List::new(scratch),
            varyings: List::new(scratch),
            colors: List::new(scratch),
            captured: List::new(scratch),
        }
    }

    pub fn add_name(&mut self, name: &str) -> Result<Run, OutOfMemory> {
        let run = Run::new(self.text.len(), name.len());
        self.text.extend_from_slice(name.as_bytes()).map(|()| run)
    }

    pub fn is_named(&self, name: Run, text: &str) -> bool {
        !text.is_empty() && self.text[name.range()] == *text.as_bytes()
    }

    /// Sorts the uniforms, once all are listed, into as many buckets.
    pub fn chain_uniforms(&mut self) -> Result<(), OutOfMemory> {
        let count = self.uniforms.len();
        self.buckets.resize(count, Bucket(None))?;
        for (index, entry) in self.uniforms.iter_mut().enumerate().filter(|(_, entry)| entry.name.len > 0) {
            let Bucket(first) = &mut self.buckets[Bucket::position(&self.text[entry.name.range()], count)];
            entry.next_in_bucket = first.replace(index as u16);
        }
        Ok(())
    }

    #[inline(never)]
    pub fn freeze(&self, platform: &'static dyn Platform) -> Result<Bundle, OutOfMemory> {
        // What every draw looks up comes first.
        let parts = [
            Part::of(&self.uniforms),
            Part::of(&self.vertex_inputs),
            Part::of(&self.samplers),
            Part::of(&self.text),
            Part::of(&self.buckets),
            Part::of(&self.initial_words),
            Part::of(&self.blocks),
            Part::of(&self.attributes),
            Part::of(&self.varyings),
            Part::of(&self.colors),
            Part::of(&self.captured),
        ];
        Bundle::new(platform, &parts)
    }
}
