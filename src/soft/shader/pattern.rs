//! Recognises a fragment shader that only tints one texel, so that rectangles can be drawn without running it.

use super::allocate::Allocation;
use super::alu::Alu;
use super::graph::{Graph, Id, Kind};
use super::routine::Routine;
use super::{IoScalar, Signal};
use crate::csir::Dimension;
use crate::soft::texture::{Detail, Lookup, Query};

/// A number that goes into the shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Value {
    /// The prepared word with this number.
    Word(u32),
    /// The input with this number.
    Input(u16),
}

/// An input, times a word, plus a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Coordinate {
    pub input: u16,
    pub scale: Option<u32>,
    pub offset: Option<u32>,
    /// Whether the offset comes first, and the input is taken from it.
    pub is_subtracted: bool,
}

/// The product of a channel of the texel and some values. Of nothing, it is 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Product {
    pub texel: Option<u8>,
    pub factors: [Option<Value>; 3],
}

/// All that a shader does. Its inputs go by their rows, until they are [renumbered](Self::renumbered).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct TintPattern {
    /// The sampler of a plain 2D look-up, and its coordinates.
    pub lookup: Option<(u8, [Coordinate; 2])>,
    /// Red, green, blue and alpha of the first output.
    pub color: [Product; 4],
}

struct Matcher<'a, 's> {
    graph: &'a Graph<'s>,
    /// The prepared word of each uniform node that the body reads.
    words: &'a [u32],
    rows: &'a Allocation<'s>,
    call: Option<Id>,
}

impl TintPattern {
    #[inline(never)]
    pub(super) fn find<'s>(
        graph: &Graph<'s>,
        outputs: &[(IoScalar, Id)],
        words: &[u32],
        rows: &Allocation<'s>,
    ) -> Option<Self> {
        let mut matcher = Matcher { graph, words, rows, call: None };
        let mut pattern = Self::default();
        let mut written = 0;
        for &(output, value) in outputs {
            if output.signal != Signal::Location(0) {
                return None;
            }
            written |= 1 << output.component;
            pattern.color[usize::from(output.component)] = matcher.product(value)?;
        }
        if let Some(call) = matcher.call {
            pattern.lookup = Some(matcher.lookup(call)?);
        }
        // A missing alpha is 1, as an empty product is.
        (written & 0b111 == 0b111).then_some(pattern)
    }

    /// The same with another number for each input, if each has one.
    pub fn renumbered(mut self, number: impl Fn(u16) -> Option<u16>) -> Option<Self> {
        for coordinate in self.lookup.iter_mut().flat_map(|(_, coordinates)| coordinates) {
            coordinate.input = number(coordinate.input)?;
        }
        for factor in self.color.iter_mut().flat_map(|product| &mut product.factors) {
            if let Some(Value::Input(input)) = factor {
                *input = number(*input)?;
            }
        }
        Some(self)
    }
}

impl Matcher<'_, '_> {
    fn word(&self, id: Id) -> Option<u32> {
        self.graph.node(id).uniform.then(|| self.words[id.index()])
    }

    fn input(&self, id: Id) -> Option<u16> {
        self.rows.value(id).filter(|_| matches!(self.graph.kind(id), Kind::Input(_))).map(|row| row as u16)
    }

    fn product(&mut self, root: Id) -> Option<Product> {
        let mut product = Product::default();
        let mut pending = heapless::Vec::<Id, 4>::new();
        // A uniform output has a row of its own, which a copy fills.
        pending
            .push(if self.graph.kind(root) == Kind::Alu(Alu::Copy) { self.graph.operands(root)[0] } else { root })
            .ok()?;
        while let Some(id) = pending.pop() {
            let factor = match (self.word(id), self.graph.kind(id)) {
                (Some(word), _) => Value::Word(word),
                (_, Kind::Input(_)) => Value::Input(self.input(id)?),
                (_, Kind::Alu(Alu::Mul)) => {
                    pending.extend_from_slice(self.graph.operands(id)).ok()?;
                    continue;
                }
                (_, Kind::Result) => {
                    let call = self.graph.operands(id)[0];
                    if *self.call.get_or_insert(call) != call || product.texel.is_some() {
                        return None;
                    }
                    product.texel = Some((id.0 - call.0 - 1) as u8);
                    continue;
                }
                _ => return None,
            };
            *product.factors.iter_mut().find(|place| place.is_none())? = Some(factor);
        }
        Some(product)
    }

    fn lookup(&self, call: Id) -> Option<(u8, [Coordinate; 2])> {
        let (Kind::Call(Routine::Texture(lookup), None), &[u, v]) = (self.graph.kind(call), self.graph.operands(call))
        else {
            return None;
        };
        let is_plain = matches!(
            lookup,
            Lookup {
                query: Query::Sample(Detail::Implicit),
                offset: [0, 0, 0],
                dimension: Dimension::D2,
                arrayed: false,
                shadow: false,
                ..
            }
        );
        is_plain.then_some((lookup.sampler, [self.coordinate(u)?, self.coordinate(v)?]))
    }

    fn coordinate(&self, id: Id) -> Option<Coordinate> {
        let of =
            |input| Some(Coordinate { input: self.input(input)?, scale: None, offset: None, is_subtracted: false });
        match (self.graph.kind(id), self.graph.operands(id)) {
            (Kind::Alu(Alu::Mul), &[input, scale]) => Some(Coordinate { scale: Some(self.word(scale)?), ..of(input)? }),
            (Kind::Alu(Alu::Add), &[input, offset]) => {
                Some(Coordinate { offset: Some(self.word(offset)?), ..of(input)? })
            }
            (Kind::Alu(Alu::Sub), &[offset, input]) => {
                Some(Coordinate { offset: Some(self.word(offset)?), is_subtracted: true, ..of(input)? })
            }
            (Kind::Alu(Alu::MulAdd), &[input, scale, offset]) => {
                Some(Coordinate { scale: Some(self.word(scale)?), offset: Some(self.word(offset)?), ..of(input)? })
            }
            _ => of(id),
        }
    }
}
