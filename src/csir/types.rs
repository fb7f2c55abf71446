//! Types. Two types of a module are the same exactly when their ids are.

use core::fmt;
use core::num::NonZeroU32;

use strum::{EnumString, FromRepr, IntoStaticStr};

use super::{ImageType, Interpolation, Name, Precision, Run, Sampling, TextureType};

/// The kind of a single number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, FromRepr, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[repr(u8)]
pub enum Scalar {
    /// False or true, held in constants as 0 or 1.
    Bool,
    /// A signed 32-bit integer that wraps.
    Int,
    /// An unsigned 32-bit integer that wraps.
    Uint,
    /// An IEEE float of 32 bits.
    Float,
    /// An IEEE float of 64 bits.
    Double,
}

impl Scalar {
    /// Whether it is `Int` or `Uint`.
    pub const fn is_integer(self) -> bool {
        matches!(self, Self::Int | Self::Uint)
    }

    /// Whether it is `Float` or `Double`.
    pub const fn is_float(self) -> bool {
        matches!(self, Self::Float | Self::Double)
    }

    /// The 32-bit words that one takes in a constant. A double has its low word first.
    pub const fn words(self) -> u32 {
        if matches!(self, Self::Double) { 2 } else { 1 }
    }

    /// What the names of its vectors, matrices and textures start with.
    pub(crate) const fn prefix(self) -> &'static str {
        ["b", "i", "u", "", "d"][self as usize]
    }
}

/// A scalar, a vector (one column) or a matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    /// The kind of every component.
    pub scalar: Scalar,
    /// 1, or 2 to 4 for a matrix.
    pub columns: u8,
    /// 1 for a scalar, else 2 to 4.
    pub rows: u8,
}

impl Shape {
    /// How many scalars it has.
    pub const fn components(self) -> u32 {
        self.columns as u32 * self.rows as u32
    }

    /// Whether it has one component.
    pub const fn is_scalar(self) -> bool {
        self.components() == 1
    }

    /// Whether it is one column of several components.
    pub const fn is_vector(self) -> bool {
        self.columns == 1 && self.rows > 1
    }

    /// Whether it has several columns.
    pub const fn is_matrix(self) -> bool {
        self.columns > 1
    }

    /// Its id, which is the same in every module.
    pub const fn id(self) -> TypeId {
        TypeId::matrix(self.scalar, self.columns, self.rows)
    }

    /// Whether the IR has it: a matrix holds floats, in 2 to 4 rows.
    pub(crate) const fn is_well_formed(self) -> bool {
        !self.is_matrix() || self.rows > 1 && self.scalar.is_float()
    }

    /// The 32-bit words that it takes in a constant.
    pub(crate) const fn words(self) -> u32 {
        self.components() * self.scalar.words()
    }

    /// The type of one component.
    pub(crate) const fn scalar_id(self) -> TypeId {
        TypeId::scalar(self.scalar)
    }

    /// The type of one boolean for each row.
    pub const fn booleans(self) -> TypeId {
        TypeId::vector(Scalar::Bool, self.rows)
    }
}

/// Its name in GLSL and in the text form, such as `ivec3` or `mat2x4`.
impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let prefix = self.scalar.prefix();
        match (self.columns, self.rows) {
            (1, 1) => f.write_str(self.scalar.into()),
            (1, rows) => write!(f, "{prefix}vec{rows}"),
            (columns, rows) if columns == rows => write!(f, "{prefix}mat{rows}"),
            (columns, rows) => write!(f, "{prefix}mat{columns}x{rows}"),
        }
    }
}

/// A type of a module. Void, scalars, vectors and matrices have fixed ids, and need no module to be understood.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TypeId(u16);

#[expect(missing_docs, reason = "the constants are named as the text form names their types")]
impl TypeId {
    pub const VOID: Self = Self(5 << 4);
    pub const BOOL: Self = Self::scalar(Scalar::Bool);
    pub const INT: Self = Self::scalar(Scalar::Int);
    pub const UINT: Self = Self::scalar(Scalar::Uint);
    pub const FLOAT: Self = Self::scalar(Scalar::Float);
    pub const DOUBLE: Self = Self::scalar(Scalar::Double);
    pub const VEC2: Self = Self::vector(Scalar::Float, 2);
    pub const VEC3: Self = Self::vector(Scalar::Float, 3);
    pub const VEC4: Self = Self::vector(Scalar::Float, 4);
    pub const UVEC4: Self = Self::vector(Scalar::Uint, 4);
    pub const MAT3: Self = Self::matrix(Scalar::Float, 3, 3);
    pub const MAT4: Self = Self::matrix(Scalar::Float, 4, 4);
}

impl TypeId {
    const FIRST_INTERNED: u16 = Self::VOID.0 + 1;

    /// One `scalar`.
    pub const fn scalar(scalar: Scalar) -> Self {
        Self::matrix(scalar, 1, 1)
    }

    /// A vector of 2 to 4 `rows`, or the scalar itself for 1.
    pub const fn vector(scalar: Scalar, rows: u8) -> Self {
        Self::matrix(scalar, 1, rows)
    }

    /// `columns` vectors of `rows` each. Both count from 1 to 4.
    pub const fn matrix(scalar: Scalar, columns: u8, rows: u8) -> Self {
        Self(((scalar as u8) << 4 | (columns.wrapping_sub(1) & 3) << 2 | rows.wrapping_sub(1) & 3) as u16)
    }

    /// Its shape, if it is a scalar, a vector or a matrix.
    pub const fn shape(self) -> Option<Shape> {
        if self.0 >= Self::VOID.0 {
            return None;
        }
        let bits = self.0 as u8;
        match Scalar::from_repr(bits >> 4) {
            Some(scalar) => Some(Shape { scalar, columns: (bits >> 2 & 3) + 1, rows: (bits & 3) + 1 }),
            None => None,
        }
    }

    pub(crate) fn interned(index: usize) -> Option<Self> {
        u16::try_from(index).ok()?.checked_add(Self::FIRST_INTERNED).map(Self)
    }

    /// Its place in the module's table, where a type comes after those that it contains.
    pub(crate) fn table_index(self) -> Option<usize> {
        self.0.checked_sub(Self::FIRST_INTERNED).map(usize::from)
    }
}

/// What a [`TypeId`] stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Type {
    /// No value.
    Void,
    /// A scalar, a vector or a matrix.
    Numeric(Shape),
    /// Elements of one type.
    Array {
        /// The type of each.
        element: TypeId,
        /// How many, or `None` where only the running shader knows.
        length: Option<NonZeroU32>,
    },
    /// Named members, which [`Module::members`](super::Module::members) lists. Each declaration is its own type.
    Struct(Struct),
    /// The place of a variable, or of a part of one.
    Pointer {
        /// Where the variable lives.
        space: Space,
        /// What is there.
        pointee: TypeId,
    },
    /// A texture with its sampler.
    Texture(TextureType),
    /// A storage image.
    Image(ImageType),
}

/// The declaration of a struct.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Struct {
    /// Its name.
    pub name: Name,
    pub(crate) members: Run,
}

/// A member of a struct.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Member {
    /// Its name.
    pub name: Name,
    /// Its type.
    pub ty: TypeId,
    /// Whether a buffer stores the matrices that it is or holds row by row.
    pub row_major: bool,
    /// How it varies, in an input or output block.
    pub interpolation: Interpolation,
    /// Where it is interpolated, in an input or output block.
    pub sampling: Sampling,
    /// Its declared precision.
    pub precision: Option<Precision>,
}

impl Member {
    /// A member with no options.
    pub const fn new(name: Name, ty: TypeId) -> Self {
        Self {
            name,
            ty,
            row_major: false,
            interpolation: Interpolation::Perspective,
            sampling: Sampling::Center,
            precision: None,
        }
    }
}

/// Where a variable lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, FromRepr, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[repr(u8)]
#[non_exhaustive]
pub enum Space {
    /// In one call of a function.
    Function,
    /// From the stage before.
    Input,
    /// For the stage after.
    Output,
    /// A uniform block, or without a binding a loose uniform.
    Uniform,
    /// A storage buffer.
    Storage,
    /// Shared by a workgroup.
    Workgroup,
    /// In one invocation, for all its functions.
    Private,
    /// A texture or a storage image.
    Handle,
}
