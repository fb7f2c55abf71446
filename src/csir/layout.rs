//! Where the parts of a value lie in a buffer.

use super::{Error, Member, Module, Shape, Type, TypeId};
use crate::limits::SLOT_BYTES;
use crate::mem::List;

/// A set of rules for laying types out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Packing {
    /// Of uniform blocks: arrays, matrices and structs align to 16 bytes.
    Std140,
    /// Of storage buffers.
    Std430,
    /// Of loose uniforms and of locations: each scalar, vector or matrix column takes whole slots of 16 bytes.
    Slots,
}

/// A type as a buffer stores it. It converts from a [`TypeId`], and from a [`Member`], which may be row-major.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Stored {
    /// The type.
    pub ty: TypeId,
    /// Whether the matrices that it is or holds lie row by row. [`Packing::Slots`] ignores it.
    pub row_major: bool,
}

impl Stored {
    /// A member of this struct, which lies by rows if the struct does.
    pub(crate) fn member(self, member: Member) -> Self {
        Self { ty: member.ty, row_major: self.row_major || member.row_major }
    }
}

impl From<TypeId> for Stored {
    fn from(ty: TypeId) -> Self {
        Self { ty, row_major: false }
    }
}

impl From<Member> for Stored {
    fn from(Member { ty, row_major, .. }: Member) -> Self {
        Self { ty, row_major }
    }
}

#[derive(Clone, Copy)]
struct Extent {
    size: u32,
    array_stride: u32,
    alignment: u8,
    matrix_stride: u8,
}

impl Extent {
    const EMPTY: Self = Self { size: 0, array_stride: 0, alignment: 1, matrix_stride: 0 };
}

#[derive(Clone, Copy)]
struct Entry {
    /// By columns, and by rows.
    extents: [Extent; 2],
    /// Where the offsets of its members end, by columns and then by rows. They start where those of the type before end.
    offsets_end: u32,
}

/// The layout of every type of a module, in bytes.
///
/// Sizes saturate at `u32::MAX`. A `bool` takes 4 bytes. An array without a length takes none, nor does a type that is
/// no data, or that the module got later.
pub struct Layouts<'s> {
    packing: Packing,
    entries: List<'s, Entry>,
    offsets: List<'s, u32>,
}

const SLOT: u8 = SLOT_BYTES as u8;

fn round_up(bytes: u32, alignment: u8) -> u32 {
    bytes.checked_next_multiple_of(alignment.into()).unwrap_or(u32::MAX)
}

impl<'s> Layouts<'s> {
    /// Lays out the types that `module` has now.
    pub fn new(module: &Module<'s>, packing: Packing) -> Result<Self, Error> {
        let mut layouts = Self { packing, entries: List::new(module.scratch()), offsets: List::new(module.scratch()) };
        layouts.update(module).map(|()| layouts)
    }

    /// Lays out the types that `module` has got since.
    pub(crate) fn update(&mut self, module: &Module) -> Result<(), Error> {
        for ty in (self.entries.len()..module.types.len()).filter_map(TypeId::interned) {
            self.entries.reserve(1)?;
            let extents = match module.ty(ty) {
                Type::Array { element, .. } => {
                    [false, true].map(|row_major| self.array(Stored { ty: element, row_major }, module.part_count(ty)))
                }
                Type::Struct(_) => [
                    self.place_members(module, Stored { ty, row_major: false })?,
                    self.place_members(module, Stored { ty, row_major: true })?,
                ],
                _ => [Extent::EMPTY; 2],
            };
            self.entries.push(Entry { extents, offsets_end: self.offsets.len() as u32 })?;
        }
        Ok(())
    }

    /// The bytes that a value takes.
    pub fn size(&self, stored: impl Into<Stored>) -> u32 {
        self.extent(stored.into()).size
    }

    /// The slots of 16 bytes that a value takes, which by [`Packing::Slots`] are its locations.
    pub(crate) fn slots(&self, ty: TypeId) -> u32 {
        self.size(ty).div_ceil(SLOT_BYTES)
    }

    /// What its offset must be a multiple of.
    pub fn alignment(&self, stored: impl Into<Stored>) -> u32 {
        self.extent(stored.into()).alignment.into()
    }

    /// The distance between the elements of an array, or 0 for another type.
    pub fn array_stride(&self, array: impl Into<Stored>) -> u32 {
        self.extent(array.into()).array_stride
    }

    /// The distance between the columns, or the rows, of a matrix or of the matrices in an array. Otherwise 0.
    pub fn matrix_stride(&self, matrix: impl Into<Stored>) -> u32 {
        self.extent(matrix.into()).matrix_stride.into()
    }

    /// The offset of each member of a struct, or none for another type.
    pub fn member_offsets(&self, whole: impl Into<Stored>) -> &[u32] {
        let Stored { ty, row_major } = whole.into();
        let both = match ty.table_index().and_then(|index| self.entries.get(..=index)) {
            Some([.., before, entry]) => &self.offsets[before.offsets_end as usize..entry.offsets_end as usize],
            Some([entry]) => &self.offsets[..entry.offsets_end as usize],
            _ => &[],
        };
        let (by_columns, by_rows) = both.split_at(both.len() / 2);
        if row_major { by_rows } else { by_columns }
    }

    fn extent(&self, Stored { ty, row_major }: Stored) -> Extent {
        match (ty.shape(), ty.table_index().and_then(|index| self.entries.get(index))) {
            (Some(shape), _) => self.numeric(shape, row_major && shape.is_matrix() && self.packing != Packing::Slots),
            (None, Some(entry)) => entry.extents[usize::from(row_major)],
            (None, None) => Extent::EMPTY,
        }
    }

    fn aggregate_alignment(&self, widest_part: u8) -> u8 {
        if self.packing == Packing::Std430 { widest_part } else { widest_part.max(SLOT) }
    }

    fn numeric(&self, shape: Shape, by_rows: bool) -> Extent {
        let (vectors, length) = if by_rows { (shape.rows, shape.columns) } else { (shape.columns, shape.rows) };
        let bytes = 4 * shape.scalar.words() as u8 * length;
        if !shape.is_matrix() && self.packing != Packing::Slots {
            return Extent { size: bytes.into(), alignment: bytes.next_power_of_two(), ..Extent::EMPTY };
        }
        let stride = self.aggregate_alignment(bytes.next_power_of_two());
        Extent {
            size: u32::from(vectors) * u32::from(stride),
            array_stride: 0,
            alignment: if self.packing == Packing::Slots { SLOT } else { stride },
            matrix_stride: if shape.is_matrix() { stride } else { 0 },
        }
    }

    fn array(&self, element: Stored, length: u32) -> Extent {
        let element = self.extent(element);
        let alignment = self.aggregate_alignment(element.alignment);
        let array_stride = round_up(element.size, alignment);
        Extent { size: array_stride.saturating_mul(length), array_stride, alignment, ..element }
    }

    fn place_members(&mut self, module: &Module, whole: Stored) -> Result<Extent, Error> {
        let members = module.members(whole.ty);
        self.offsets.reserve(members.len())?;
        let (mut end, mut alignment) = (0, self.aggregate_alignment(1));
        for &member in members {
            let extent = self.extent(whole.member(member));
            let offset = round_up(end, extent.alignment);
            self.offsets.push(offset)?;
            (end, alignment) = (offset.saturating_add(extent.size), alignment.max(extent.alignment));
        }
        Ok(Extent { size: round_up(end, alignment), alignment, ..Extent::EMPTY })
    }
}
