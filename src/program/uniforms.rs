//! The values of a program's uniforms.

use super::reflection::{InitialWord, UniformEntry};
use super::{PerStage, Reflection, STAGES, Slot};
use crate::csir::{Scalar, Stage};
use crate::mem::{HeapVec, OutOfMemory};
use crate::platform::{DefaultFloatMode, Platform};

/// Each stage's slots, as back ends take them.
pub(crate) struct Uniforms {
    slots: PerStage<HeapVec<Slot>>,
    pub revisions: PerStage<u64>,
    /// Slots that a relink has outgrown, to which a C caller may still point. Each block is at most half the next.
    outgrown: HeapVec<HeapVec<Slot>>,
}

impl UniformEntry {
    fn components(&self) -> u32 {
        self.elements * self.shape.components()
    }

    /// How many words behind the first a component lies, and how many components lie side by side from there on.
    /// They count element by element, and column by column.
    fn locate(&self, component: u32) -> (u32, u32) {
        let [to_element, to_column, to_row] = self.strides;
        let (columns, rows) = (u32::from(self.shape.columns), u32::from(self.shape.rows));
        if to_row == 1 && (columns == 1 || to_column == rows) && (self.elements == 1 || to_element == columns * rows) {
            return (component, self.components() - component);
        }
        let (vector, row) = (component / rows, component % rows);
        let offset = vector / columns * to_element + vector % columns * to_column + row * to_row;
        (offset, if to_row == 1 { rows - row } else { 1 })
    }

    /// How many words behind the first each component lies.
    pub fn offsets(&self) -> impl Iterator<Item = u32> {
        (0..self.components()).map(|component| self.locate(component).0)
    }
}

/// The word that stands for `value` in a uniform of this kind.
fn encode(scalar: Scalar, value: f64) -> u32 {
    match scalar {
        Scalar::Bool => (value != 0.0).into(),
        // Through 64 bits, so that a bit pattern may be given with either sign.
        Scalar::Int | Scalar::Uint => value as i64 as u32,
        Scalar::Float | Scalar::Double => (value as f32).to_bits(),
    }
}

impl Uniforms {
    /// C callers keep a pointer to these many slots across relinks.
    const STABLE_SLOTS: usize = 32;

    pub fn new(platform: &'static dyn Platform) -> Result<Self, OutOfMemory> {
        let stage = || {
            let mut slots = HeapVec::filled(platform, Self::STABLE_SLOTS, [0; 4])?;
            slots.clear();
            Ok(slots)
        };
        let slots = PerStage { vertex: stage()?, fragment: stage()? };
        Ok(Self { slots, revisions: PerStage::default(), outgrown: HeapVec::new(platform) })
    }

    /// The values that a link starts with.
    #[cfg(all(feature = "gles", feature = "ffi"))]
    pub fn initial(platform: &'static dyn Platform, reflection: &Reflection) -> Result<Self, OutOfMemory> {
        let slots = PerStage { vertex: HeapVec::new(platform), fragment: HeapVec::new(platform) };
        let mut uniforms = Self { slots, revisions: PerStage::default(), outgrown: HeapVec::new(platform) };
        uniforms.relay(None, reflection).map(|()| uniforms)
    }

    /// One component of `entry`, as it is stored.
    #[cfg(all(feature = "gles", feature = "ffi"))]
    pub fn word(&self, entry: &UniformEntry, component: u32) -> u32 {
        let offset = entry.locate(component).0;
        let in_stage = |stage| Some(self.slots.of(stage).as_flattened()[((*entry.words.of(stage))? + offset) as usize]);
        STAGES.into_iter().find_map(in_stage).unwrap_or(0)
    }

    pub fn slots(&self) -> PerStage<&[Slot]> {
        PerStage { vertex: &self.slots.vertex, fragment: &self.slots.fragment }
    }

    /// Writes `values` to the components of `entry` from `first` on, as far as it has any.
    pub fn set<T: Copy + Into<f64>>(&mut self, entry: &UniformEntry, mut first: u32, mut values: &[T]) {
        let _mode = DefaultFloatMode::enter();
        while first < entry.components() && !values.is_empty() {
            let (offset, adjacent) = entry.locate(first);
            let (run, rest) = values.split_at(values.len().min(adjacent as usize));
            match entry.stored_as {
                // With the kind a constant, the usual case is a plain copy.
                Scalar::Float => self.write(entry.words, offset, run, |value| encode(Scalar::Float, value.into())),
                other => self.write(entry.words, offset, run, |value| encode(other, value.into())),
            }
            (first, values) = (first + adjacent, rest);
        }
    }

    /// Writes a word for each of `values`, from `offset` words behind `starts` on, in each stage that has a start.
    pub(super) fn write<T: Copy>(
        &mut self,
        starts: PerStage<Option<u32>>,
        offset: u32,
        values: &[T],
        word_of: impl Fn(T) -> u32,
    ) {
        for stage in STAGES {
            let Some(start) = *starts.of(stage) else { continue };
            let words = self.slots.of_mut(stage).as_flattened_mut().get_mut((start + offset) as usize..);
            let mut changed_bits = 0;
            for (word, &value) in words.unwrap_or_default().iter_mut().zip(values) {
                let new = word_of(value);
                changed_bits |= core::mem::replace(word, new) ^ new;
            }
            *self.revisions.of_mut(stage) += u64::from(changed_bits != 0);
        }
    }

    /// Lays the slots out for `new`, with what `old` has to pass on. Without memory nothing changes.
    pub(super) fn relay(&mut self, old: Option<&Reflection>, new: &Reflection) -> Result<(), OutOfMemory> {
        let len = |stage| new.executable().stages.of(stage).uniform_slots as usize;
        let copy = |slots: &HeapVec<Slot>| HeapVec::copied(slots.source(), slots);
        let before = PerStage { vertex: copy(&self.slots.vertex)?, fragment: copy(&self.slots.fragment)? };
        STAGES.into_iter().try_for_each(|stage| self.make_room(stage, len(stage)))?;
        let by_slot = new.keeps_uniforms_by_slot() && old.is_some_and(Reflection::keeps_uniforms_by_slot);
        for stage in STAGES {
            let slots = self.slots.of_mut(stage);
            slots.truncate(if by_slot { len(stage) } else { 0 });
            slots.resize(len(stage), [0; 4])?;
            *self.revisions.of_mut(stage) += 1;
        }
        for &InitialWord { stage, word, value } in new.0.tables.get() {
            if !by_slot || word as usize >= before.of(stage).as_flattened().len() {
                self.slots.of_mut(stage).as_flattened_mut()[word as usize] = value;
            }
        }
        if let Some(old) = old.filter(|_| !by_slot) {
            self.carry_over(old, &before, new);
        }
        Ok(())
    }

    fn make_room(&mut self, stage: Stage, len: usize) -> Result<(), OutOfMemory> {
        let slots = self.slots.of_mut(stage);
        if slots.capacity() == 0 || len <= slots.capacity() {
            return slots.reserve(len.saturating_sub(slots.len()));
        }
        let mut larger = HeapVec::with_capacity(slots.source(), len.next_power_of_two())?;
        larger.extend_from_slice(slots)?;
        self.outgrown.reserve(1)?;
        self.outgrown.push(core::mem::replace(slots, larger))
    }

    fn carry_over(&mut self, old: &Reflection, before: &PerStage<HeapVec<Slot>>, new: &Reflection) {
        for entry in new.uniform_entries() {
            let same_type =
                |previous: &UniformEntry| (previous.shape, previous.stored_as) == (entry.shape, entry.stored_as);
            let Some((_, previous)) = old.find_uniform(new.name(entry.name)).filter(|(_, it)| same_type(it)) else {
                continue;
            };
            let stage = if previous.words.vertex.is_some() { Stage::Vertex } else { Stage::Fragment };
            if let Some(start) = *previous.words.of(stage) {
                let words = before.of(stage).as_flattened();
                for (from, to) in previous.offsets().zip(entry.offsets()) {
                    self.write(entry.words, to, &[words[(start + from) as usize]], core::convert::identity);
                }
            }
        }
    }
}
