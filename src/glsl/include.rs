//! A shader of several files, for tools that offer `#include`.

use core::ops::Range;

use super::Source;

/// Says where each file lies in one text that holds them all, each ending with a line break.
///
/// The compiler opens no files, so the caller reads beforehand whatever an `#include` may name.
pub trait Includes {
    /// The part of the text that is read first.
    fn first(&self) -> Range<usize>;

    /// The part that the `#include` whose `#` is at `offset` stands for, or why there is none.
    fn included_at(&self, offset: usize) -> Result<Range<usize>, &str>;

    /// The name and the first byte of the file that holds `offset`, for diagnostics.
    fn file_at(&self, offset: usize) -> (&str, usize);
}

/// All that one shader is compiled from. A [`Source`] converts to it.
#[derive(Clone, Copy)]
pub struct Sources<'a> {
    pub(super) whole: Source<'a>,
    pub(super) includes: Option<&'a dyn Includes>,
}

impl<'a> Sources<'a> {
    /// The files in `text`, none of which has a byte order mark.
    pub fn new(text: &'a [u8], includes: &'a dyn Includes) -> Self {
        Self { whole: Source { name: "", text }, includes: Some(includes) }
    }
}

impl<'a> From<Source<'a>> for Sources<'a> {
    fn from(source: Source<'a>) -> Self {
        Self { whole: source.without_byte_order_mark(), includes: None }
    }
}
