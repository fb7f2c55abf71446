//! The qualifiers that may stand in `layout(...)`.

use super::language::{Availability, Language};

bitflags::bitflags! {
    /// What stands in `layout(...)`.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct Layout: u16 {
        const LOCATION = 1 << 0;
        const INDEX = 1 << 1;
        const SHARED = 1 << 2;
        const PACKED = 1 << 3;
        const STD140 = 1 << 4;
        const ROW_MAJOR = 1 << 5;
        const COLUMN_MAJOR = 1 << 6;
        const ORIGIN_UPPER_LEFT = 1 << 7;
        const PIXEL_CENTER_INTEGER = 1 << 8;
        const BINDING = 1 << 9;
        /// Something, even if it was refused.
        const WRITTEN = 1 << 10;
    }
}

impl Layout {
    pub const NONE: Self = Self::empty();
    pub const MATRIX: Self = Self::ROW_MAJOR.union(Self::COLUMN_MAJOR);
    pub const PACKING: Self = Self::SHARED.union(Self::PACKED).union(Self::STD140);
    pub const BLOCK: Self = Self::MATRIX.union(Self::PACKING);
    pub const FRAGMENT_COORD: Self = Self::ORIGIN_UPPER_LEFT.union(Self::PIXEL_CENTER_INTEGER);
    pub const WITH_VALUE: Self = Self::LOCATION.union(Self::INDEX).union(Self::BINDING);
}

pub(super) struct LayoutQualifier {
    pub name: &'static str,
    pub flag: Layout,
    pub availability: Availability,
}

pub(super) static QUALIFIERS: [LayoutQualifier; 10] = {
    use Availability as A;
    const fn row(name: &'static str, flag: Layout, availability: A) -> LayoutQualifier {
        LayoutQualifier { name, flag, availability }
    }
    [
        row("location", Layout::LOCATION, A::LOCATIONS),
        row("index", Layout::INDEX, A::desktop(330).union(A::ARB_EXPLICIT_ATTRIB_LOCATION)),
        row("binding", Layout::BINDING, A::ARB_420PACK),
        row("shared", Layout::SHARED, A::UNIFORM_BLOCKS),
        row("packed", Layout::PACKED, A::UNIFORM_BLOCKS),
        row("std140", Layout::STD140, A::UNIFORM_BLOCKS),
        row("row_major", Layout::ROW_MAJOR, A::UNIFORM_BLOCKS),
        row("column_major", Layout::COLUMN_MAJOR, A::UNIFORM_BLOCKS),
        row("origin_upper_left", Layout::ORIGIN_UPPER_LEFT, A::desktop(150)),
        row("pixel_center_integer", Layout::PIXEL_CENTER_INTEGER, A::desktop(150)),
    ]
};

/// Only GLSL ES minds the case of their letters.
pub(super) fn named(name: &str, language: Language) -> Option<&'static LayoutQualifier> {
    QUALIFIERS
        .iter()
        .find(|known| if language.is_es() { known.name == name } else { known.name.eq_ignore_ascii_case(name) })
}
