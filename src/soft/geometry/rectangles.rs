//! Finds neighbouring triangles that are the halves of one rectangle, as sprites, glyphs and windows are.
//!
//! It must be upright, and have one depth and one w, and each varying may change along one axis only. The whole then
//! gets the pixels and the values of its halves, at half the cost and with no blocks cut by a diagonal.

use super::screen::{Corners, DEPTH_WORD, INVERSE_W_WORD};
use crate::program::Slot;
use crate::soft::pipeline::Pipeline;
use crate::soft::simd::{I32, Lanes};

/// Rectangles, in the even lanes that their first halves had.
pub(super) struct Rectangles<S: Lanes> {
    /// The mask of both halves of each.
    pub halves: I32<S>,
    /// Three corners, as a parallelogram has them.
    pub offsets: [I32<S>; 3],
}

/// Each lane's partner: 0 and 1 trade places, 2 and 3, and so on.
#[inline(always)]
fn partner<S: Lanes>(lanes: I32<S>) -> I32<S> {
    lanes.shuffle::<0b10_11_00_01>(lanes)
}

/// Whether any pair of `lanes` has two triangles that each seem to have a vertical and a level edge.
#[inline(always)]
pub(super) fn may_be_among<S: Lanes>(corners: &Corners<S>, lanes: u8) -> bool {
    let [a, b, c, _] = corners.fine;
    let upright = (a.eq_16(b) | b.eq_16(c) | c.eq_16(a)).eq(-1).sign_bits() & lanes;
    upright & upright >> 1 & 0b0101_0101 != 0
}

/// Which corner of a right triangle is which.
struct Legs<S: Lanes> {
    /// For each edge, whether it is vertical, and whether it is level.
    vertical: [I32<S>; 3],
    level: [I32<S>; 3],
}

/// Something of each corner of a right triangle.
#[derive(Clone, Copy)]
struct RightTriangle<S: Lanes> {
    right_angle: I32<S>,
    /// The corner in the same row, and the one in the same column.
    beside: I32<S>,
    above: I32<S>,
}

impl<S: Lanes> Legs<S> {
    #[inline(always)]
    fn of(Corners { pixels, fine }: &Corners<S>) -> Self {
        let mut legs = Self { vertical: [fine[0]; 3], level: [fine[0]; 3] };
        for from in 0..3 {
            let to = (from + 1) % 3;
            let same = pixels[from].eq_16(pixels[to]) & fine[from].eq_16(fine[to]);
            [legs.vertical[from], legs.level[from]] = same.unpair();
        }
        legs
    }

    #[inline(always)]
    fn has_both(&self) -> I32<S> {
        (self.vertical[0] | self.vertical[1] | self.vertical[2]) & (self.level[0] | self.level[1] | self.level[2])
    }

    #[inline(always)]
    fn sort(&self, [a, b, c]: [I32<S>; 3]) -> RightTriangle<S> {
        let beside = (c & self.vertical[0]) | (a & self.vertical[1]) | (b & self.vertical[2]);
        let above = (c & self.level[0]) | (a & self.level[1]) | (b & self.level[2]);
        RightTriangle { right_angle: a ^ b ^ c ^ beside ^ above, beside, above }
    }
}

impl<S: Lanes> RightTriangle<S> {
    /// Whether its partner has the same at both ends of the diagonal. It is enough for each to look at one.
    #[inline(always)]
    fn meets_partner(self) -> I32<S> {
        self.beside.eq(partner(self.above))
    }

    #[inline(always)]
    fn follows_one_axis(self) -> I32<S> {
        let (in_row, in_column) = (self.right_angle.eq(self.beside), self.right_angle.eq(self.above));
        self.meets_partner() & ((in_row & partner(in_row)) | (in_column & partner(in_column)))
    }

    #[inline(always)]
    fn is_constant(self) -> I32<S> {
        self.meets_partner() & self.right_angle.eq(self.beside) & self.right_angle.eq(self.above)
    }
}

/// Looks among the triangles in `lanes`, which have some area. The mask `back` has those that face away.
#[inline(always)]
pub(super) fn find<S: Lanes>(
    pipeline: &Pipeline,
    offsets @ [_, _, last]: [I32<S>; 3],
    corners: &Corners<S>,
    lanes: u8,
    back: I32<S>,
    vertices: &[u8],
) -> Rectangles<S> {
    let legs = Legs::of(corners);
    let sorted = legs.sort(offsets);
    let mut halves = back.simd().mask(lanes) & legs.has_both() & back.eq(partner(back));
    for slot in 0..pipeline.vertex_slots() {
        let vertices = &vertices[slot * size_of::<Slot>()..];
        if slot <= pipeline.first_flat / 4 {
            let right_angle = sorted.right_angle.gather4(vertices);
            let (beside, above) = (sorted.beside.gather4(vertices), sorted.above.gather4(vertices));
            for word in 0..4 {
                let values = RightTriangle { right_angle: right_angle[word], beside: beside[word], above: above[word] };
                halves = halves
                    & match (slot, word) {
                        (0, DEPTH_WORD | INVERSE_W_WORD) => values.is_constant(),
                        (0, _) => values.meets_partner(),
                        _ => values.follows_one_axis(),
                    };
            }
        } else {
            for flat in last.gather4(vertices) {
                halves = halves & flat.eq(partner(flat));
            }
        }
        halves = halves & partner(halves);
        if !halves.any() {
            break;
        }
    }
    // The last corner stays the last, and the first must lie next to it.
    let (at_right_angle, is_beside) = (last.eq(sorted.right_angle), last.eq(sorted.beside));
    let first = sorted.beside.if_else(at_right_angle, sorted.right_angle);
    let across = partner(sorted.right_angle).if_else(at_right_angle, sorted.above.if_else(is_beside, sorted.beside));
    Rectangles { halves, offsets: [first, across, last] }
}
