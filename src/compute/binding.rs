//! The caller's memory, as a shader sees it.

use core::sync::atomic::{AtomicU32, Ordering};

use zerocopy::{FromBytes, IntoBytes};

use super::plan::Resource;
use super::{DispatchError, image};

/// Words that invocations on several threads share. Past their end, reads give 0 and writes are dropped.
#[derive(Clone, Copy, Debug)]
pub(super) enum Words<'a> {
    Writable(&'a [AtomicU32]),
    ReadOnly(&'a [u32]),
}

impl<'a> Words<'a> {
    pub fn writable(words: &'a mut [u32]) -> Self {
        Self::Writable(<[AtomicU32]>::mut_from_bytes(words.as_mut_bytes()).map_or(&[], |atomics| atomics))
    }

    pub fn len(self) -> usize {
        match self {
            Self::Writable(words) => words.len(),
            Self::ReadOnly(words) => words.len(),
        }
    }

    pub fn atomic(self, at: usize) -> Option<&'a AtomicU32> {
        if let Self::Writable(words) = self { words.get(at) } else { None }
    }

    pub fn read(self, at: usize) -> u32 {
        match self {
            Self::Writable(words) => words.get(at).map_or(0, |word| word.load(Ordering::Relaxed)),
            Self::ReadOnly(words) => words.get(at).copied().unwrap_or(0),
        }
    }

    pub fn write(self, at: usize, value: u32) {
        if let Some(word) = self.atomic(at) {
            word.store(value, Ordering::Relaxed);
        }
    }
}

/// Memory that is lent to a dispatch, as the global with a bind group and a binding number.
#[derive(Clone, Copy, Debug)]
pub struct Binding<'a> {
    group: u32,
    binding: u32,
    pub(super) words: Words<'a>,
    /// Of an image.
    pub(super) size: Option<[u32; 3]>,
}

impl<'a> Binding<'a> {
    /// A storage buffer, laid out by std430. Its length decides that of an open array at its end.
    pub fn buffer(group: u32, binding: u32, words: &'a mut [u32]) -> Self {
        Self { group, binding, words: Words::writable(words), size: None }
    }

    /// A uniform block, laid out by std140, or a storage buffer whose access is `Read`.
    pub fn read_only(group: u32, binding: u32, words: &'a [u32]) -> Self {
        Self { group, binding, words: Words::ReadOnly(words), size: None }
    }

    /// A storage image in the format that the shader declares, with tight rows and the first component lowest.
    ///
    /// `size` counts along each of its coordinates, such as `[width, height, layers]`, and is 1 for those it lacks.
    pub fn image(group: u32, binding: u32, size: [u32; 3], texels: &'a mut [u32]) -> Self {
        Self { size: Some(size), ..Self::buffer(group, binding, texels) }
    }

    /// The first of `bindings` that is meant for `resource`, if it fits.
    pub(super) fn find(bindings: &[Self], resource: Resource) -> Result<Self, DispatchError> {
        let Resource { group, binding, .. } = resource;
        let refusal = |problem| DispatchError::Binding { group, binding, problem };
        let found = bindings.iter().find(|found| (found.group, found.binding) == (group, binding));
        let found = found.copied().ok_or(refusal("is missing"))?;
        found.misfit(resource).map_or(Ok(found), |problem| Err(refusal(problem)))
    }

    fn misfit(&self, resource: Resource) -> Option<&'static str> {
        let needed = match (resource.format, self.size) {
            (Some(_), None) => return Some("must be an image"),
            (None, Some(_)) => return Some("must be a buffer"),
            (Some(format), Some(size)) => {
                size.iter().fold(image::texel_words(format), |words, &side| words.saturating_mul(side as usize))
            }
            (None, None) => resource.fixed_words as usize,
        };
        if resource.is_writable && matches!(self.words, Words::ReadOnly(_)) {
            return Some("must be writable");
        }
        (self.words.len() < needed).then_some("is too short")
    }
}
