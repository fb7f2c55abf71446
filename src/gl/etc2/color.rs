//! The five modes of a colour block.

use super::{Block, SIDE, Texels};

type Rgb = [i32; 3];
type Rgba = [u8; 4];

/// The small and the large step of brightness in each table.
const MODIFIERS: [[i32; 2]; 8] = [[2, 8], [5, 17], [9, 29], [13, 42], [18, 60], [24, 80], [33, 106], [47, 183]];
/// The steps of the T and H modes.
const DISTANCES: [i32; 8] = [3, 6, 11, 16, 23, 32, 41, 64];
/// Chooses the differential modes or, with punch-through alpha, says that the block is opaque.
const MODE_BIT: usize = 33;
const FLIP_BIT: usize = 32;
/// The entry of a palette that a block which is not opaque leaves transparent.
const HOLE: usize = 2;

#[derive(Clone, Copy, PartialEq)]
enum Opacity {
    Opaque,
    Holes,
}

pub(super) fn opaque(block: Block) -> Texels<Rgba> {
    if block.bit(MODE_BIT) == 1 {
        return differential(block, Opacity::Opaque);
    }
    let bases = [63, 59].map(|high| [0, 8, 16].map(|down| widened(block.bits(high - down, high - down - 3), 4)));
    halves(block, bases, Opacity::Opaque)
}

pub(super) fn punchthrough(block: Block) -> Texels<Rgba> {
    differential(block, if block.bit(MODE_BIT) == 1 { Opacity::Opaque } else { Opacity::Holes })
}

/// A second colour that overflows in red, green or blue selects the T, H or planar mode.
fn differential(block: Block, opacity: Opacity) -> Texels<Rgba> {
    let first = [63, 55, 47].map(|high| block.bits(high, high - 4));
    let steps = [58, 50, 42].map(|high| (block.bits(high, high - 2) ^ 4) - 4);
    let second: Rgb = core::array::from_fn(|channel| first[channel] + steps[channel]);
    let palette = match second.map(|channel| (0..32).contains(&channel)) {
        [false, _, _] => t_palette(block),
        [true, false, _] => h_palette(block),
        [true, true, false] => return planar(block),
        [true, true, true] => return halves(block, [first, second].map(|rgb| rgb.map(|c| widened(c, 5))), opacity),
    };
    let palette = punched(palette, opacity);
    core::array::from_fn(|texel| palette[index(block, texel)])
}

/// Each half of the block has a colour, and a table of brightness.
fn halves(block: Block, bases: [Rgb; 2], opacity: Opacity) -> Texels<Rgba> {
    let tables = [block.bits(39, 37), block.bits(36, 34)];
    let palettes = [0, 1].map(|half| {
        let [small, large] = MODIFIERS[tables[half] as usize];
        let small = if opacity == Opacity::Opaque { small } else { 0 };
        punched([small, large, -small, -large].map(|step| brightened(bases[half], step)), opacity)
    });
    core::array::from_fn(|texel| {
        let across = if block.bit(FLIP_BIT) == 1 { texel % SIDE } else { texel / SIDE };
        palettes[across / 2][index(block, texel)]
    })
}

fn t_palette(block: Block) -> [Rgba; 4] {
    let lone = [block.bits(60, 59) << 2 | block.bits(57, 56), block.bits(55, 52), block.bits(51, 48)];
    let middle = [block.bits(47, 44), block.bits(43, 40), block.bits(39, 36)];
    let [lone, middle] = [lone, middle].map(|rgb| rgb.map(|channel| widened(channel, 4)));
    let distance = DISTANCES[(block.bits(35, 34) << 1 | block.bit(32)) as usize];
    [brightened(lone, 0), brightened(middle, distance), brightened(middle, 0), brightened(middle, -distance)]
}

fn h_palette(block: Block) -> [Rgba; 4] {
    let first = [block.bits(62, 59), block.bits(58, 56) << 1 | block.bit(52), block.bit(51) << 3 | block.bits(49, 47)];
    let second = [block.bits(46, 43), block.bits(42, 39), block.bits(38, 35)];
    let distance = DISTANCES[(block.bit(34) << 2 | block.bit(32) << 1 | i32::from(first >= second)) as usize];
    let [first, second] = [first, second].map(|rgb| rgb.map(|channel| widened(channel, 4)));
    [
        brightened(first, distance),
        brightened(first, -distance),
        brightened(second, distance),
        brightened(second, -distance),
    ]
}

/// A gradient through the colours at the origin, four texels to its right, and four below it.
fn planar(block: Block) -> Texels<Rgba> {
    let origin = [
        block.bits(62, 57),
        block.bit(56) << 6 | block.bits(54, 49),
        block.bit(48) << 5 | block.bits(44, 43) << 3 | block.bits(41, 39),
    ];
    let right = [block.bits(38, 34) << 1 | block.bit(32), block.bits(31, 25), block.bits(24, 19)];
    let below = [block.bits(18, 13), block.bits(12, 6), block.bits(5, 0)];
    let [origin, right, below] = [origin, right, below].map(|[r, g, b]| [widened(r, 6), widened(g, 7), widened(b, 6)]);
    core::array::from_fn(|texel| {
        let (x, y) = ((texel / SIDE) as i32, (texel % SIDE) as i32);
        let channel = |c: usize| (x * (right[c] - origin[c]) + y * (below[c] - origin[c]) + 4 * origin[c] + 2) >> 2;
        brightened(core::array::from_fn(channel), 0)
    })
}

fn index(block: Block, texel: usize) -> usize {
    (block.bit(16 + texel) << 1 | block.bit(texel)) as usize
}

fn punched(mut palette: [Rgba; 4], opacity: Opacity) -> [Rgba; 4] {
    if opacity == Opacity::Holes {
        palette[HOLE] = [0; 4];
    }
    palette
}

/// Repeats the high bits of `value` until it has eight.
fn widened(value: i32, bits: u32) -> i32 {
    value << (8 - bits) | value >> (2 * bits - 8)
}

fn brightened(color: Rgb, step: i32) -> Rgba {
    let [red, green, blue] = color.map(|channel| (channel + step).clamp(0, 255) as u8);
    [red, green, blue, 255]
}
