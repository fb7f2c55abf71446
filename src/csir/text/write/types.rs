//! Types and constants.

use core::fmt::{self, Write};

use super::Writer;
use crate::csir::text::type_names::write_handle_shape;
use crate::csir::{ConstantId, Scalar, Type, TypeId, Visit, Walk};
use crate::mem::List;

impl Writer<'_, '_> {
    pub fn ty(&self, ty: TypeId) -> impl fmt::Display {
        fmt::from_fn(move |f| self.write_type(f, ty))
    }

    fn write_type(&self, f: &mut dyn Write, mut ty: TypeId) -> fmt::Result {
        // What is left to write of each array and pointer around `ty`: perhaps a length, and a bracket.
        let mut lengths = List::new(self.module.scratch());
        loop {
            let (inner, length) = match self.module.ty(ty) {
                Type::Array { element, length } => f.write_str("(:array ").and(Ok((element, length)))?,
                Type::Pointer { space, pointee } => {
                    write!(f, "(:pointer :{} ", <&str>::from(space)).and(Ok((pointee, None)))?
                }
                Type::Void => break f.write_str(":void")?,
                Type::Numeric(shape) => break write!(f, ":{shape}")?,
                Type::Struct(_) => break write!(f, "{}", self.struct_label(ty))?,
                Type::Texture(texture) => {
                    write!(f, ":{}sampler", texture.texel.prefix())?;
                    break write_handle_shape(f, texture)?;
                }
                Type::Image(image) => {
                    f.write_str("(:image")?;
                    write_handle_shape(f, image.as_texture())?;
                    break write!(f, " :{})", <&str>::from(image.format))?;
                }
            };
            lengths.push(length).map_err(|_| fmt::Error)?;
            ty = inner;
        }
        lengths.iter().rev().try_for_each(|length| match length {
            Some(length) => write!(f, " {length})"),
            None => f.write_char(')'),
        })
    }

    pub(super) fn constant(&self, f: &mut dyn Write, id: ConstantId) -> fmt::Result {
        let (ty, mut words) = (self.module.constant_type(id), self.module.constant_words(id));
        write!(f, "({}", self.ty(ty))?;
        let (mut walk, mut gap) = (Walk::new(self.module, ty), " ");
        while let Some(visit) = walk.next(self.module).map_err(|_| fmt::Error)? {
            match visit {
                Visit::Enter(_) if walk.depth() > 1 => write!(f, "{}(", core::mem::take(&mut gap))?,
                Visit::Leave(_) if walk.depth() > 0 => f.write_char(')')?,
                Visit::Scalar(kind) => {
                    f.write_str(core::mem::replace(&mut gap, " "))?;
                    write_scalar(f, kind, words.split_off(..kind.words() as usize).ok_or(fmt::Error)?)?;
                }
                _ => {}
            }
        }
        f.write_char(')')
    }
}

/// A float gets the fewest digits that read back as its bits. A NaN is written as those bits.
fn write_scalar(f: &mut dyn Write, kind: Scalar, words: &[u32]) -> fmt::Result {
    let bits = words.iter().rev().fold(0, |bits, &word| bits << 32 | u64::from(word));
    let (float, double) = (f32::from_bits(words[0]), f64::from_bits(bits));
    match kind {
        Scalar::Bool => f.write_str(if bits == 0 { "nil" } else { "t" }),
        Scalar::Int => write!(f, "{}", words[0].cast_signed()),
        Scalar::Uint => write!(f, "{bits}"),
        Scalar::Float if !float.is_nan() => write!(f, "{float:?}"),
        Scalar::Double if !double.is_nan() => write!(f, "{double:?}"),
        Scalar::Float | Scalar::Double => write!(f, "#x{bits:x}"),
    }
}
