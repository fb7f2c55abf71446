//! Texture look-ups.
//!
//! The first source holds the coordinates from lane x on, a depth to compare in z or after them, and a level or bias
//! in w. Where w is taken, the level or bias is a second source.

use super::NOT_HARDENED;
use super::body::Body;
use super::operand::{Register, Source, Swizzle};
use crate::csir::{Dimension, Error, InstId, Op, TextureType, Type, Value};

/// TGSI's name for a kind of texture. A rectangle is bound as a 2D texture, and its coordinates are scaled.
pub(super) fn target_name(texture: TextureType) -> Result<&'static str, Error> {
    let [plain, shadow] = match (texture.dimension, texture.arrayed) {
        (Dimension::D1 | Dimension::Buffer, false) => ["1D", "SHADOW1D"],
        (Dimension::D1, true) => ["1D_ARRAY", "SHADOW1D_ARRAY"],
        (Dimension::D2 | Dimension::Rect, false) => ["2D", "SHADOW2D"],
        (Dimension::D2, true) => ["2D_ARRAY", "SHADOW2D_ARRAY"],
        (Dimension::D3, false) => ["3D"; 2],
        (Dimension::Cube, false) => ["CUBE", "SHADOWCUBE"],
        _ => return Err(Error::Unsupported("an array of cube maps in TGSI")),
    };
    Ok(if texture.shadow { shadow } else { plain })
}

#[derive(Clone, Copy)]
struct Sampler {
    number: u32,
    texture: TextureType,
}

impl Body<'_, '_, '_> {
    #[inline(never)]
    pub fn look_up(&mut self, id: InstId) -> Result<Source, Error> {
        let (&texture, operands) = self.module.operands(id).split_first().ok_or(NOT_HARDENED)?;
        let sampler = self.sampler(texture).ok_or(NOT_HARDENED)?;
        let op = self.module.inst(id).op;
        let (result, width) = (self.result_register()?, self.result_width()?);
        if op == Op::TextureSize {
            return self.size(sampler, operands.first().copied(), result, width);
        }

        let mut operands = operands.iter().copied();
        let mut next = |body: &mut Self| body.source(operands.next().ok_or(NOT_HARDENED)?);
        let mut coordinates = next(self)?;
        let mut texels = None;
        if sampler.texture.dimension == Dimension::Rect && op != Op::Fetch {
            let register = self.passing_register()?;
            let size = self.size(sampler, None, register, 2)?;
            let size = *texels.insert(self.step("I2F", &[size])?);
            coordinates = self.step("DIV", &[coordinates, size])?;
        }

        let mut lanes = [None; 4];
        lanes.iter_mut().zip(coordinates.components()).for_each(|(lane, component)| *lane = Some(component));
        if sampler.texture.shadow {
            lanes[usize::from(coordinates.width.clamp(2, 3))] = Some(next(self)?);
        }
        let (mut sources, mut count) = ([coordinates; 3], 1);
        let opcode = match op {
            Op::Sample | Op::SampleCompare => "TEX",
            Op::SampleGrad | Op::SampleCompareGrad => {
                for gradient in &mut sources[1..] {
                    *gradient = next(self)?;
                    if let Some(size) = texels {
                        *gradient = self.step("DIV", &[*gradient, size])?;
                    }
                }
                count = 3;
                "TXD"
            }
            Op::SampleCompareBias | Op::SampleCompareLevel if lanes[3].is_some() => {
                (sources[1], count) = (next(self)?.spread(0), 2);
                if op == Op::SampleCompareBias { "TXB2" } else { "TXL2" }
            }
            _ => {
                lanes[3] = Some(next(self)?);
                match op {
                    Op::SampleBias | Op::SampleCompareBias => "TXB",
                    Op::SampleLevel | Op::SampleCompareLevel => "TXL",
                    Op::Fetch => "TXF",
                    _ => return Err(NOT_HARDENED),
                }
            }
        };
        if lanes.iter().flatten().count() > coordinates.width.into() {
            let packed = self.passing_register()?;
            self.gather(packed, lanes)?;
            sources[0] = packed.source(4);
        }

        let offset = operands.next().map(|offset| self.source(offset)).transpose()?;
        self.begin_line(opcode, result.first(width), &sources[..count])?;
        self.end_line(sampler, offset).map(|()| result.source(width))
    }

    fn sampler(&self, texture: Value) -> Option<Sampler> {
        let handle = self.module.global(self.module.operands(texture.as_inst()?).first()?.as_global()?);
        let Type::Texture(texture) = self.module.ty(handle.ty) else { return None };
        Some(Sampler { number: handle.binding?, texture })
    }

    fn size(&mut self, sampler: Sampler, level: Option<Value>, result: Register, width: u8) -> Result<Source, Error> {
        let level = match level {
            Some(level) => self.source(level)?,
            None => self.immediates.words(&[0])?,
        };
        self.begin_line("TXQ", result.first(width), &[level.spread(0)])?;
        self.end_line(sampler, None).map(|()| result.source(width))
    }

    fn end_line(&mut self, sampler: Sampler, offset: Option<Source>) -> Result<(), Error> {
        write!(self.text, ", SAMP[{}], {}", sampler.number, target_name(sampler.texture)?)?;
        match offset {
            Some(offset) => writeln!(self.text, ", {}.{}", offset.register, Swizzle(&offset.lanes[..3])),
            None => writeln!(self.text),
        }
    }
}
