//! Output to any format: a batch's texels are decoded, blended as floats and encoded again, a row at a time.

use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

use super::equation::{ChannelEquation, Factor, FactorInput, is_clamped};
use super::{Blocks, lanes_of, vectors_with};
use crate::backend::{BlendEquation, ColorMask, TexelLayout};
use crate::soft::clear::writable_bits;
use crate::soft::convert::codec::{self, ALPHA, Colors, ONES, TexelWords, ZEROS};
use crate::soft::grid::Plane;
use crate::soft::simd::{Bits, Lanes, Row, VECTORS, WIDTH, apart};

#[derive(FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub(super) struct BlendRows {
    pub words: TexelWords,
    clamped: Colors,
    destination: Colors,
    blended: Colors,
    saturate: Row,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct FloatWriter {
    layout: TexelLayout,
    /// The bits of each word that change.
    writable: [u32; 4],
    /// Whether its words are its channels.
    is_plain: bool,
    /// `None` if no channel needs the destination.
    equations: Option<[ChannelEquation; 4]>,
}

impl FloatWriter {
    pub fn new(layout: TexelLayout, equations: &[ChannelEquation; 4]) -> Self {
        let changes =
            equations.iter().zip(ColorMask::all()).filter(|(equation, _)| **equation != ChannelEquation::KEEP);
        let mask = changes.map(|(_, channel)| channel).collect();
        let blends =
            equations.iter().any(|equation| ![ChannelEquation::REPLACE, ChannelEquation::KEEP].contains(equation));
        let is_plain = codec::is_plain_words(&layout);
        Self { layout, is_plain, writable: writable_bits(&layout, mask), equations: blends.then_some(*equations) }
    }

    #[inline(always)]
    pub fn replaces(&self) -> bool {
        self.equations.is_none()
    }

    /// All that it takes, if it [`replaces`](Self::replaces) and there is one sample.
    #[inline(always)]
    pub fn replace<S: Lanes>(
        &self,
        simd: S,
        source: &[&Row; 4],
        blocks: &Blocks,
        lanes: u64,
        planes: &mut [Plane],
        words: &mut TexelWords,
    ) {
        if !self.is_plain {
            codec::encode(simd, &self.layout, source, words);
        }
        self.scatter(simd, if self.is_plain { *source } else { words.each_ref() }, blocks, lanes, planes);
    }

    /// Does what all samples share.
    #[inline(always)]
    pub fn prepare<S: Lanes>(&self, simd: S, source: &[&Row; 4], buffers: &mut BlendRows) {
        if self.equations.is_none() && !self.is_plain {
            codec::encode(simd, &self.layout, source, &mut buffers.words);
        } else if is_clamped(&self.layout) {
            for channel in 0..4 {
                for vector in 0..VECTORS {
                    buffers.clamped[channel].0[vector] =
                        simd.load_float(&source[channel].0[vector]).clamp(0.0, 1.0).words();
                }
            }
        }
    }

    /// Writes `lanes` of one sample, whose `planes` these are.
    #[inline(always)]
    pub fn write<S: Lanes>(
        &self,
        simd: S,
        source: &[&Row; 4],
        blocks: &Blocks,
        mut lanes: u64,
        planes: &mut [Plane],
        buffers: &mut BlendRows,
    ) {
        let Some(equations) = &self.equations else {
            let words = if self.is_plain { *source } else { buffers.words.each_ref() };
            return apart!(simd.confined(self.scatter(simd, words, blocks, lanes, planes)));
        };
        while lanes != 0 {
            apart!(simd.outlined({
                let now = apart!(simd.confined(without_overlaps(simd, blocks, lanes)));
                gather(blocks, planes, if self.is_plain { &mut buffers.destination } else { &mut buffers.words });
                apart!(simd.confined(self.blend(simd, equations, source, buffers)));
                let words = if self.is_plain { &buffers.blended } else { &buffers.words };
                apart!(simd.confined(self.scatter(simd, words.each_ref(), blocks, now, planes)));
                lanes &= !now;
            }));
        }
    }

    /// Replaces the destination's words with the result's.
    #[inline(always)]
    fn blend<S: Lanes>(&self, simd: S, equations: &[ChannelEquation; 4], source: &[&Row; 4], buffers: &mut BlendRows) {
        let BlendRows { words, clamped, destination, blended, saturate } = buffers;
        let source = if is_clamped(&self.layout) { clamped.each_ref() } else { *source };
        if !self.is_plain {
            codec::decode(simd, &self.layout, words, destination);
        }
        if equations.iter().any(|it| [it.source.operand, it.destination.operand].contains(&FactorInput::Saturate)) {
            let alpha = if self.layout.channels[ALPHA].is_some() { &destination[ALPHA] } else { &ONES };
            for vector in 0..VECTORS {
                let room = simd.float(1.0) - simd.load_float(&alpha.0[vector]);
                saturate.0[vector] = simd.load_float(&source[ALPHA].0[vector]).min(room).words();
            }
        }
        let operands = FactorRows { source, destination, saturate };
        for channel in (0..4).filter(|&channel| self.layout.channels[channel].is_some()) {
            apart!(simd.confined(operands.blend(simd, &equations[channel], channel, &mut blended[channel])));
        }
        if !self.is_plain {
            codec::encode(simd, &self.layout, &blended.each_ref(), words);
        }
    }

    #[inline(always)]
    fn scatter<S: Lanes>(&self, simd: S, words: [&Row; 4], blocks: &Blocks, lanes: u64, planes: &mut [Plane]) {
        if lanes == u64::MAX && self.writable == [u32::MAX; 4] {
            for word in 0..planes.len().min(4) {
                for vector in 0..VECTORS {
                    planes[word][usize::from(blocks[vector].block)] = words[word].0[vector];
                }
            }
            return;
        }
        let writer = self;
        apart!(simd.outlined_on(writer, writer.merge(simd, words, blocks, lanes, planes)));
    }

    /// The same where some bits stay.
    #[inline(always)]
    fn merge<S: Lanes>(&self, simd: S, words: [&Row; 4], blocks: &Blocks, lanes: u64, planes: &mut [Plane]) {
        for word in 0..planes.len().min(4) {
            let (plane, new, writable) = (&mut planes[word], words[word], self.writable[word]);
            for vector in 0..VECTORS {
                let block = &mut plane[usize::from(blocks[vector].block)];
                let old = simd.load_to_update(block);
                let changes = lanes_of(simd, lanes, vector) & writable.cast_signed();
                *block = (old ^ (old ^ simd.load_int(&new.0[vector])) & changes).words();
            }
        }
    }
}

#[inline(always)]
fn gather(blocks: &Blocks, planes: &[Plane], words: &mut TexelWords) {
    for (plane, row) in planes.iter().zip(words) {
        for vector in 0..VECTORS {
            row.0[vector] = plane[usize::from(blocks[vector].block)];
        }
    }
}

/// Those of `lanes` whose pixel no earlier vector has. The others must wait until that is written.
#[inline(always)]
fn without_overlaps<S: Lanes>(simd: S, blocks: &Blocks, lanes: u64) -> u64 {
    // The blocks of one triangle are all different.
    if blocks[0].triangle == blocks[vectors_with(lanes) - 1].triangle {
        return lanes;
    }
    let numbers = simd.load_unaligned(blocks) & 0xff;
    let mut waiting = 0;
    for vector in 0..VECTORS - 1 {
        let later = numbers.eq(i32::from(blocks[vector].block)).sign_bits() & 0xfe << vector;
        for other in Bits(later.into()) {
            waiting |= (lanes >> (WIDTH * vector) & 0xff) << (WIDTH * other);
        }
    }
    lanes & !waiting
}

struct FactorRows<'a> {
    source: [&'a Row; 4],
    destination: &'a Colors,
    saturate: &'a Row,
}

/// `value * (offset + slope * operand)`.
struct Term<'a> {
    value: &'a Row,
    operand: &'a Row,
    offset: f32,
    slope: f32,
}

impl<'a> FactorRows<'a> {
    #[inline(always)]
    fn term(&self, value: &'a Row, factor: Factor, channel: usize, sign: f32) -> Term<'a> {
        let operand = match factor.operand {
            FactorInput::Nothing => &ZEROS,
            FactorInput::Source => self.source[channel],
            FactorInput::SourceAlpha => self.source[ALPHA],
            FactorInput::Destination => &self.destination[channel],
            FactorInput::DestinationAlpha => &self.destination[ALPHA],
            FactorInput::Saturate => self.saturate,
        };
        // Zero times infinity would be no number.
        let value = if factor == Factor::ZERO { &ZEROS } else { value };
        Term {
            value,
            operand,
            offset: sign * factor.constant,
            slope: if factor.constant == 0.0 { sign } else { -sign },
        }
    }

    #[inline(always)]
    fn blend<S: Lanes>(&self, simd: S, equation: &ChannelEquation, channel: usize, result: &mut Row) {
        let source = self.source[channel];
        let destination = &self.destination[channel];
        let [source_sign, destination_sign] = match equation.operation {
            BlendEquation::Add => [1.0, 1.0],
            BlendEquation::Subtract => [1.0, -1.0],
            BlendEquation::ReverseSubtract => [-1.0, 1.0],
            BlendEquation::Min | BlendEquation::Max => {
                for vector in 0..VECTORS {
                    let new = simd.load_float(&source.0[vector]);
                    let old = simd.load_float(&destination.0[vector]);
                    result.0[vector] =
                        if equation.operation == BlendEquation::Min { new.min(old) } else { new.max(old) }.words();
                }
                return;
            }
        };
        let new = self.term(source, equation.source, channel, source_sign);
        let old = self.term(destination, equation.destination, channel, destination_sign);
        for vector in 0..VECTORS {
            let new_factor = simd.load_float(&new.operand.0[vector]).mul_add(new.slope, new.offset);
            let old_factor = simd.load_float(&old.operand.0[vector]).mul_add(old.slope, old.offset);
            let rest = simd.load_float(&old.value.0[vector]) * old_factor;
            result.0[vector] = simd.load_float(&new.value.0[vector]).mul_add(new_factor, rest).words();
        }
    }
}
