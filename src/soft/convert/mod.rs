//! Texels of any layout in vectors: [`words`] moves them from and to memory, and [`codec`] gives them their meaning.
//! A [`Converter`] joins the two, for rows from one layout to another. The usual formats need neither: their [`bytes`]
//! are mixed where they lie, and where whole bytes only move, a [`shuffle`] does it.

pub(super) mod bytes;
pub(super) mod codec;
pub(super) mod shorts;
mod shuffle;
#[cfg(test)]
mod tests;
pub(super) mod words;

use codec::{Colors, TexelWords, bits_of, shift_of, word_count, word_of};
use shuffle::Shuffle;
use zerocopy::IntoBytes;

use super::simd::{LANES, Lanes, Level, Row, VECTORS, Vectorized, apart};
use crate::backend::{Channel, Encoding, TexelLayout};
use crate::platform::Platform;

/// Bits that go from one texel to the other as they are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Move {
    from_word: u8,
    to_word: u8,
    left: u8,
    right: u8,
    /// Where they arrive. Nothing moves without any.
    mask: u32,
}

/// Turns rows of texels of one layout into another.
///
/// Stencil is carried over if both have it, and is 0 if only the new one has. Bits that mean nothing become ones.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Converter {
    level: Level,
    from: TexelLayout,
    to: TexelLayout,
    /// Whether both layouts are the same.
    copies: bool,
    /// Whether the channels go through their values. Otherwise they only move.
    recodes: bool,
    /// One for each channel and for stencil, at most. Depth may take two.
    moves: [Move; 5],
    /// The bits of each word that are set whatever the texel is.
    constant: [u32; 4],
    /// The same as all that, if it can be.
    shuffle: Option<Shuffle>,
}

impl Converter {
    pub fn new(platform: &dyn Platform, from: TexelLayout, to: TexelLayout) -> Self {
        Self::at_level(Level::detect(platform.simd()), from, to)
    }

    pub(super) fn at_level(level: Level, from: TexelLayout, to: TexelLayout) -> Self {
        let shared = || from.channels.into_iter().zip(to.channels).filter_map(|(from, to)| from.zip(to));
        let is_unsigned = from.encoding == Encoding::Uint;
        let has_exponent = to.encoding == Encoding::SharedExponent;
        // A lone fraction of 16 bits is widened by repeating them, which is off by less than the new step.
        let repeats = from == TexelLayout::array(Encoding::Unorm, 1, 16);
        let only_widens = |(from, to): (Channel, Channel)| to.bits > from.bits && (repeats || is_unsigned);
        let keeps_bits = shared().all(|(from, to)| from.bits == to.bits || only_widens((from, to)));
        let recodes = from.encoding != to.encoding || has_exponent || !keeps_bits;
        let exponent = has_exponent.then_some(TexelLayout::EXPONENT);
        let mut constant = bits_of(to.channels.into_iter().chain([to.stencil, exponent])).map(|used| !used);
        constant.as_mut_bytes()[to.bytes.into()..].fill(0);
        let moves = [Move::default(); 5];
        let mut converter = Self { level, from, to, copies: from == to, recodes, moves, constant, shuffle: None };
        if !recodes {
            for (from, to) in shared() {
                let added = if is_unsigned { 0 } else { to.bits - from.bits };
                converter.add_move(from, Channel { offset: to.offset + added, bits: from.bits });
                if added > 0 {
                    let top = Channel { offset: from.offset + from.bits - added, bits: added };
                    converter.add_move(top, Channel { bits: added, ..to });
                }
            }
            converter.add_missing_alpha();
        }
        if let (Some(from), Some(to)) = (from.stencil, to.stencil) {
            converter.add_move(from, to);
        }
        if !recodes && !converter.copies {
            converter.shuffle = Shuffle::of(&converter);
        }
        converter
    }

    /// Channels that go the same way go together.
    fn add_move(&mut self, from: Channel, to: Channel) {
        let way = Move {
            from_word: word_of(from) as u8,
            to_word: word_of(to) as u8,
            left: shift_of(to).saturating_sub(shift_of(from)) as u8,
            right: shift_of(from).saturating_sub(shift_of(to)) as u8,
            mask: 0,
        };
        let place = self.moves.iter_mut().find(|it| it.mask == 0 || Move { mask: 0, ..**it } == way);
        let place = place.expect("there is one for each channel");
        *place = Move { mask: place.mask | (from.mask() & to.mask()) << shift_of(to), ..way };
    }

    fn add_missing_alpha(&mut self) {
        if self.from.channels[codec::ALPHA].is_none() && self.to.channels[codec::ALPHA].is_some() {
            let mut texel = [0; words::MOST_TEXEL_BYTES];
            self.to.encode(self.from.decode(&texel), &mut texel);
            for (constant, word) in self.constant.iter_mut().zip(texel.as_chunks().0) {
                *constant |= u32::from_le_bytes(*word);
            }
        }
    }

    /// Converts as many whole texels as both rows hold.
    pub fn row(&self, from: &[u8], to: &mut [u8]) {
        let from_size = usize::from(self.from.bytes);
        let to_size = usize::from(self.to.bytes);
        let texels = (from.len() / from_size).min(to.len() / to_size);
        let from = &from[..texels * from_size];
        let to = &mut to[..texels * to_size];
        if self.copies {
            to.copy_from_slice(from);
        } else {
            self.level.dispatch(ConvertRow { converter: self, from, to });
        }
    }

    /// Converts so many `rows` of `width` texels. On either side, each starts so many bytes after the one before.
    pub fn rows(&self, (from, from_pitch): (&[u8], usize), (to, to_pitch): (&mut [u8], usize), width: u32, rows: u32) {
        let from_len = width as usize * usize::from(self.from.bytes);
        let to_len = width as usize * usize::from(self.to.bytes);
        if (from_pitch, to_pitch) == (from_len, to_len) {
            return self.row(&from[..rows as usize * from_len], to);
        }
        for row in 0..rows as usize {
            self.row(&from[row * from_pitch..][..from_len], &mut to[row * to_pitch..]);
        }
    }

    /// Adds what is constant to one word of the new texels, and what moves there.
    #[inline(always)]
    fn assemble<S: Lanes>(&self, simd: S, word: usize, old: &TexelWords, new: &mut Row) {
        let mut bits = [simd.int(self.constant[word].cast_signed()); VECTORS];
        if self.recodes {
            for vector in 0..VECTORS {
                bits[vector] = bits[vector] | simd.load_int(&new.0[vector]);
            }
        }
        for step in self.moves.iter().take_while(|it| it.mask != 0).filter(|it| usize::from(it.to_word) == word) {
            let from = &old[usize::from(step.from_word) % 4];
            let mask = step.mask.cast_signed();
            for vector in 0..VECTORS {
                let moved = (simd.load_int(&from.0[vector]) << step.left.into()).shr_unsigned(step.right.into());
                bits[vector] = bits[vector] | moved & mask;
            }
        }
        for vector in 0..VECTORS {
            new.0[vector] = bits[vector].words();
        }
    }
}

struct ConvertRow<'a> {
    converter: &'a Converter,
    from: &'a [u8],
    to: &'a mut [u8],
}

impl Vectorized for ConvertRow<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) {
        let converter = self.converter;
        let from_size = usize::from(converter.from.bytes);
        let to_size = usize::from(converter.to.bytes);
        let done = match &converter.shuffle {
            Some(shuffle) if S::PERMUTES => shuffle.run(simd, self.from, self.to),
            _ => 0,
        };
        let from = &self.from[done * from_size..];
        let to = &mut self.to[done * to_size..];
        let mut old = TexelWords::default();
        let mut colors = Colors::default();
        let mut new = TexelWords::default();
        let is_plain = codec::is_plain_words(&converter.to);
        let assembles = !converter.recodes || converter.moves[0].mask != 0 || converter.constant != [0; 4];
        for (from, to) in from.chunks(LANES * from_size).zip(to.chunks_mut(LANES * to_size)) {
            words::load_batch(simd, from_size, from, &mut old);
            if converter.recodes && is_plain {
                codec::decode(simd, &converter.from, &old, &mut new);
            } else if converter.recodes {
                codec::decode(simd, &converter.from, &old, &mut colors);
                codec::encode(simd, &converter.to, &colors.each_ref(), &mut new);
            }
            for (word, row) in new.iter_mut().enumerate().take(word_count(&converter.to)).filter(|_| assembles) {
                apart!(simd.confined(converter.assemble(simd, word, &old, row)));
            }
            words::store_batch(simd, to_size, &new, to);
        }
    }
}
