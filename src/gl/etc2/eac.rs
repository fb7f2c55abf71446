//! Blocks of one channel: alpha of 8 bits, and red or green of 11.

use super::{Block, Texels};

/// The last four modifiers of each table. The first four are their complements.
const MODIFIERS: [[u8; 4]; 16] = [
    [2, 5, 8, 14],
    [2, 6, 9, 12],
    [1, 4, 7, 12],
    [1, 3, 5, 12],
    [2, 5, 7, 11],
    [2, 6, 8, 10],
    [3, 6, 7, 10],
    [2, 4, 7, 10],
    [1, 5, 7, 9],
    [1, 4, 7, 9],
    [1, 3, 7, 9],
    [1, 4, 6, 9],
    [2, 3, 6, 9],
    [0, 1, 2, 9],
    [3, 5, 7, 8],
    [2, 4, 6, 8],
];

pub(super) fn alpha(block: Block) -> Texels<u8> {
    texels(block, |modifier| (base(block) + modifier * multiplier(block)).clamp(0, 255) as u8)
}

/// Floats from 0 to 1.
pub(super) fn unsigned(block: Block) -> Texels<[u8; 4]> {
    eleven_bits(block, 8 * base(block) + 4, 0, 2047)
}

/// Floats from -1 to 1.
pub(super) fn signed(block: Block) -> Texels<[u8; 4]> {
    eleven_bits(block, 8 * i32::from(base(block) as i8).max(-127), -1023, 1023)
}

fn eleven_bits(block: Block, base: i32, least: i32, most: i32) -> Texels<[u8; 4]> {
    let multiplier = (8 * multiplier(block)).max(1);
    texels(block, |modifier| ((base + modifier * multiplier).clamp(least, most) as f32 / most as f32).to_le_bytes())
}

fn base(block: Block) -> i32 {
    block.bits(63, 56)
}

fn multiplier(block: Block) -> i32 {
    block.bits(55, 52)
}

fn texels<T: Copy>(block: Block, value: impl Fn(i32) -> T) -> Texels<T> {
    let [a, b, c, d] = MODIFIERS[block.bits(51, 48) as usize].map(i32::from);
    let palette = [!a, !b, !c, !d, a, b, c, d].map(value);
    core::array::from_fn(|texel| palette[block.bits(47 - 3 * texel, 45 - 3 * texel) as usize])
}
