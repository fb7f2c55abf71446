//! What a linked program says about its interface.

use super::{Executable, PerStage, Slot, WORD_BYTES};
use crate::csir::{Run, Scalar, Shape, Stage, TextureType};
use crate::mem::{Bundle, Shared, hash_of};

/// The interface of one link of a program. Everything declared is listed, used or not, in the order of declaration.
#[derive(Clone)]
pub struct Reflection(pub(super) Shared<Linked>);

pub(super) struct Linked {
    pub executable: Shared<Executable>,
    /// The text of names, the entries below, and the [`InitialWord`]s.
    pub tables: Bundle,
    pub has_plain_bindings: bool,
    #[cfg_attr(not(feature = "ffi"), expect(dead_code, reason = "only C runs a stage on its own"))]
    pub varyings: VaryingMasks,
}

/// A bit for each varying slot.
#[derive(Clone, Copy)]
pub(crate) struct VaryingMasks {
    /// Those that the vertex shader assigns.
    pub written: u32,
    /// Those that feed an input of the fragment shader.
    pub read: u32,
}

#[derive(Clone, Copy)]
pub(crate) struct UniformEntry {
    pub name: Run,
    pub shape: Shape,
    /// The kind of its words: a dialect may keep everything as floats.
    pub stored_as: Scalar,
    pub elements: u32,
    #[cfg_attr(not(all(feature = "gles", feature = "ffi")), expect(dead_code, reason = "only OpenGL asks"))]
    pub is_array: bool,
    /// The first word, in each stage that has it in its slots.
    pub words: PerStage<Option<u32>>,
    /// Where it lies, if it is a member of a bound block.
    pub member: Option<BlockMember>,
    /// The words from one element, one column and one row to the next.
    pub strides: [u32; 3],
    pub next_in_bucket: Option<u16>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct BlockMember {
    /// The index of the block, or of the first of an array of blocks.
    pub block: u8,
    pub offset: u32,
}

/// The first of a chain of uniforms whose names hash alike.
#[derive(Clone, Copy)]
pub(super) struct Bucket(pub Option<u16>);

impl Bucket {
    /// Which of `count` buckets has `name`.
    pub fn position(name: &[u8], count: usize) -> usize {
        hash_of(name) as usize % count.max(1)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct SamplerEntry {
    pub name: Run,
    pub ty: TextureType,
    /// Its number in each stage that has one for it.
    pub numbers: PerStage<Option<u8>>,
    pub(super) first_unit: u8,
    pub used: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct BlockEntry {
    pub name: Run,
    pub bytes: u32,
    /// The first word, in each stage that has it in its slots.
    pub words: PerStage<Option<u32>>,
    /// Of a bound block: its position in an array of blocks, and whether each stage has a use for it.
    #[cfg_attr(not(all(feature = "gles", feature = "ffi")), expect(dead_code, reason = "only OpenGL asks"))]
    pub element: u8,
    pub is_active: PerStage<bool>,
}

#[derive(Clone, Copy)]
pub(super) struct AttributeEntry {
    pub name: Run,
    pub shape: Shape,
    pub location: u32,
}

#[derive(Clone, Copy)]
pub(super) struct VaryingEntry {
    pub name: Run,
    pub shape: Option<Shape>,
    pub location: u32,
}

/// An output of the fragment stage.
#[derive(Clone, Copy)]
#[cfg_attr(not(all(feature = "gles", feature = "ffi")), expect(dead_code, reason = "only OpenGL asks"))]
pub(crate) struct ColorEntry {
    pub name: Run,
    pub location: u32,
    /// `Some` for an array.
    pub elements: Option<u32>,
}

/// One of the outputs that transform feedback was asked to record.
#[derive(Clone, Copy)]
#[cfg_attr(not(all(feature = "gles", feature = "ffi")), expect(dead_code, reason = "only OpenGL asks"))]
pub(crate) struct CapturedEntry {
    pub name: Run,
    pub shape: Shape,
    pub elements: u32,
}

/// One location that a draw must feed.
#[derive(Clone, Copy)]
pub(crate) struct VertexInput {
    pub location: u8,
    pub takes_integers: bool,
    /// How many components a mesh must give it.
    pub least_components: u8,
    /// What it reads where nothing feeds it, if that is allowed.
    pub fallback: Option<Slot>,
}

/// A word of a uniform's initializer.
#[derive(Clone, Copy)]
pub(super) struct InitialWord {
    pub stage: Stage,
    pub word: u32,
    pub value: u32,
}

/// A scalar, vector or matrix uniform, or an array of them. A struct is listed as its members: `lights[1].color`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Uniform<'r> {
    /// Its name. A member of a block with an instance name is `Block.member`.
    pub name: &'r str,
    /// The type of one element.
    pub shape: Shape,
    /// 1, or the length of the array.
    pub elements: u32,
    /// Where to set it.
    pub location: UniformLocation,
    /// Where it starts in the uniform slots of the vertex stage, in bytes, if that declares it.
    pub vertex_offset: Option<u32>,
    /// The same for the fragment stage.
    pub fragment_offset: Option<u32>,
}

/// A uniform, or an element of a uniform array. It holds until the program is linked again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UniformLocation {
    pub(crate) index: u16,
    pub(crate) element: u16,
}

/// A sampler.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SamplerUniform<'r> {
    /// Its name, such as `shadows[2]`.
    pub name: &'r str,
    /// What it reads.
    pub ty: TextureType,
    /// The texture unit that it reads at first: its `binding`, or else its place in the order of declaration.
    pub unit: u32,
}

/// A uniform block, in std140 layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Block<'r> {
    /// Its name, not that of its instance. An array of blocks is one block, with the elements one after another.
    pub name: &'r str,
    /// Its size.
    pub bytes: u32,
}

/// An input of the vertex stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Attribute<'r> {
    /// Its name.
    pub name: &'r str,
    /// Its type, or that of its elements.
    pub shape: Shape,
    /// Its first location. Each column and element takes one.
    pub location: u32,
}

/// An input of the fragment stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Varying<'r> {
    /// Its name.
    pub name: &'r str,
    /// Its type, unless that is an array or a struct.
    pub shape: Option<Shape>,
    /// The first slot of the vertex output that feeds it.
    pub location: u32,
}

/// `bones[3]` as `bones` and 3, and `color` as it is. `None` if what stands in the last brackets is no plain number.
pub(crate) fn split_subscript(name: &str) -> Option<(&str, Option<u32>)> {
    match name.strip_suffix(']').and_then(|name| name.rsplit_once('[')) {
        Some((array, digits)) if !digits.starts_with('+') => Some((array, Some(digits.parse().ok()?))),
        Some(_) => None,
        None => Some((name, None)),
    }
}

impl Reflection {
    /// The vertex stage's uniforms, then those that only the fragment stage has.
    pub fn uniforms(&self) -> impl ExactSizeIterator<Item = Uniform<'_>> {
        self.uniform_entries().iter().enumerate().map(|(index, entry)| Uniform {
            name: self.name(entry.name),
            shape: entry.shape,
            elements: entry.elements,
            location: UniformLocation { index: index as u16, element: 0 },
            vertex_offset: entry.words.vertex.map(|word| WORD_BYTES * word),
            fragment_offset: entry.words.fragment.map(|word| WORD_BYTES * word),
        })
    }

    /// The location of a uniform such as `color`, `bones` or `bones[3]`.
    pub fn uniform_location(&self, name: &str) -> Option<UniformLocation> {
        let (name, subscript) = split_subscript(name)?;
        let element = u16::try_from(subscript.unwrap_or(0)).ok()?;
        let (index, entry) = self.find_uniform(name)?;
        (u32::from(element) < entry.elements).then_some(UniformLocation { index, element })
    }

    /// The fragment stage's samplers, then those that only the vertex stage has.
    pub fn samplers(&self) -> impl ExactSizeIterator<Item = SamplerUniform<'_>> {
        let entries = self.sampler_entries().iter();
        entries.map(|entry| SamplerUniform { name: self.name(entry.name), ty: entry.ty, unit: entry.first_unit.into() })
    }

    /// The uniform blocks.
    pub fn blocks(&self) -> impl ExactSizeIterator<Item = Block<'_>> {
        self.block_entries().iter().map(|entry| Block { name: self.name(entry.name), bytes: entry.bytes })
    }

    /// The inputs of the vertex stage.
    pub fn attributes(&self) -> impl ExactSizeIterator<Item = Attribute<'_>> {
        let entries = self.0.tables.get::<AttributeEntry>().iter();
        entries.map(|entry| Attribute { name: self.name(entry.name), shape: entry.shape, location: entry.location })
    }

    /// The inputs of the fragment stage that a vertex output feeds.
    pub fn varyings(&self) -> impl ExactSizeIterator<Item = Varying<'_>> {
        let entries = self.0.tables.get::<VaryingEntry>().iter();
        entries.map(|entry| Varying { name: self.name(entry.name), shape: entry.shape, location: entry.location })
    }

    pub(crate) fn executable(&self) -> &Shared<Executable> {
        &self.0.executable
    }

    #[cfg(feature = "ffi")]
    pub(crate) fn varying_masks(&self) -> VaryingMasks {
        self.0.varyings
    }

    pub(crate) fn vertex_inputs(&self) -> &[VertexInput] {
        self.0.tables.get()
    }

    pub(crate) fn sampler_entries(&self) -> &[SamplerEntry] {
        self.0.tables.get()
    }

    #[cfg(all(feature = "gles", feature = "ffi"))]
    pub(crate) fn color_entries(&self) -> &[ColorEntry] {
        self.0.tables.get()
    }

    #[cfg(all(feature = "gles", feature = "ffi"))]
    pub(crate) fn captured_entries(&self) -> &[CapturedEntry] {
        self.0.tables.get()
    }

    pub(crate) fn uniform_entries(&self) -> &[UniformEntry] {
        self.0.tables.get()
    }

    pub(crate) fn find_uniform(&self, name: &str) -> Option<(u16, &UniformEntry)> {
        let (entries, buckets) = (self.uniform_entries(), self.0.tables.get::<Bucket>());
        let Bucket(first) = *buckets.get(Bucket::position(name.as_bytes(), buckets.len()))?;
        let with_entry = |index: u16| (index, &entries[usize::from(index)]);
        core::iter::successors(first.map(with_entry), |(_, entry)| entry.next_in_bucket.map(with_entry))
            .find(|(_, entry)| self.is_named(entry.name, name))
    }

    pub(crate) fn block_entries(&self) -> &[BlockEntry] {
        self.0.tables.get()
    }

    pub(crate) fn name(&self, name: Run) -> &str {
        str::from_utf8(&self.0.tables.get()[name.range()]).unwrap_or_default()
    }

    /// Whether `name` is `text`. What was loaded without a name has none to be found by.
    pub(super) fn is_named(&self, name: Run, text: &str) -> bool {
        name.len as usize == text.len()
            && !text.is_empty()
            && self.0.tables.get::<u8>()[name.range()] == *text.as_bytes()
    }
}
