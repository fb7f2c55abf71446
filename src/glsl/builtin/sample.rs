//! How texture look-ups become operations.
//!
//! GLSL packs the depth to compare and the divisor into the coordinates, and puts a bias last. CSIR takes them
//! apart, and puts an offset last.

use super::lookups::Form;
use super::lower::Emitter;
use crate::csir::{Dimension, Error, Op, Stage, TextureType, TypeId, Value};

impl Emitter<'_, '_, '_> {
    pub(super) fn look_up(&mut self, texture: TextureType, form: Form, arguments: &[Value]) -> Result<Value, Error> {
        let handle = self.load_if_pointer(arguments[0])?;
        let mut rest = &arguments[1..];
        let mut level = form.contains(Form::BIAS).then(|| rest.split_off_last().copied()).flatten();
        let offset = form.contains(Form::OFFSET).then(|| rest.split_off_last().copied()).flatten();
        let (mut coordinates, mut depth) = (rest.split_off_first().copied(), None);

        let op = if form.contains(Form::SIZE) {
            Op::TextureSize
        } else if form.contains(Form::FETCH) {
            fetching_op(texture)
        } else {
            let (at, compared) = self.unpack(texture, form, arguments[1])?;
            (coordinates, depth) = (Some(at), compared);
            // Only fragments have derivatives: a vertex shader reads the base level.
            let is_implicit = !form.intersects(Form::LOD | Form::GRAD);
            sampling_op(texture, if is_implicit && self.builder.stage() != Stage::Fragment { Form::LOD } else { form })
        };
        if rest.is_empty() && matches!(op, Op::SampleLevel | Op::SampleCompareLevel | Op::Fetch) {
            level = Some(self.builder.filled(if op == Op::Fetch { TypeId::INT } else { TypeId::FLOAT }, 0)?);
        }

        let leading = [Some(handle), coordinates, depth].into_iter().flatten();
        let operands: heapless::Vec<_, 6> = leading.chain(rest.iter().copied()).chain(level).chain(offset).collect();
        let found = self.builder.build(op, &operands)?;
        if self.builder.type_of(found) == self.result {
            return Ok(found);
        }
        // The old names give a comparison as a luminance.
        let one = self.builder.float(1.0)?;
        self.op(Op::Construct, &[found, found, found, one])
    }

    /// The coordinates in `packed`, and the depth to compare with.
    fn unpack(&mut self, texture: TextureType, form: Form, mut packed: Value) -> Result<(Value, Option<Value>), Error> {
        let ty = self.builder.type_of(packed);
        let (given, wanted) = (self.builder.part_count(ty), u32::from(texture.coordinates()));
        if form.contains(Form::PROJ) {
            let divisor = self.part(packed, given - 1)?;
            let divisor = self.widen(divisor, ty)?;
            packed = self.typed(Op::Divide, ty, &[packed, divisor])?;
        }
        let depth = texture.shadow.then(|| self.part(packed, wanted.max(2))).transpose()?;
        let coordinates = match wanted {
            _ if given <= wanted => packed,
            1 => self.part(packed, 0)?,
            _ => {
                let operands = [packed, Value::literal(0), Value::literal(1), Value::literal(2)];
                self.builder.build(Op::Swizzle, &operands[..=wanted as usize])?
            }
        };
        Ok((coordinates, depth))
    }
}

fn fetching_op(texture: TextureType) -> Op {
    match texture.dimension {
        Dimension::Buffer => Op::FetchBuffer,
        _ if texture.multisampled => Op::FetchSample,
        _ => Op::Fetch,
    }
}

fn sampling_op(texture: TextureType, form: Form) -> Op {
    let (color, comparison) = match form & (Form::LOD | Form::GRAD | Form::BIAS) {
        Form::LOD => (Op::SampleLevel, Op::SampleCompareLevel),
        Form::GRAD => (Op::SampleGrad, Op::SampleCompareGrad),
        Form::BIAS => (Op::SampleBias, Op::SampleCompareBias),
        _ => (Op::Sample, Op::SampleCompare),
    };
    if texture.shadow { comparison } else { color }
}
