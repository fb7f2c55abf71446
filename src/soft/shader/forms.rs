//! The instruction set, as one table that the selector, the fuser and the machine all read.

use super::alu::Alu;

/// Where an operation finds an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Place {
    /// The accumulator.
    A,
    /// The row that the instruction's next operand names.
    R,
    /// The prepared word that the instruction's next operand names.
    K,
    /// The same as the operand before.
    Same,
}

/// One operation, whose result goes to the accumulator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Step {
    pub alu: Alu,
    pub places: &'static [Place],
}

/// An instruction that is not arithmetic.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Control {
    /// Jumps forward if the accumulator, a mask, has no lane.
    SkipIfNone,
    /// Jumps back if the accumulator has any lane, and pays for another round.
    RepeatIfAny,
    /// Runs a routine, and loses the accumulator.
    Call,
    /// Fills a row with a prepared word.
    Fill,
    /// Copies a row to another.
    Move,
    End,
}

/// What an opcode does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    Steps(&'static [Step]),
    Control(Control),
}

/// A position in [`FORMS`].
pub(super) type Opcode = u8;

impl Form {
    /// Leaves the accumulator as it is, for the sake of the load and the store.
    pub const KEEP: Self = Self::Steps(&[Step { alu: Alu::Copy, places: &[Place::A] }]);
    /// Puts a prepared word in every lane of the accumulator.
    pub const SPREAD: Self = Self::Steps(&[Step { alu: Alu::Copy, places: &[Place::K] }]);

    /// The form of any number, which is `End` past the table.
    pub const fn of(opcode: usize) -> Self {
        if opcode < FORMS.len() { FORMS[opcode] } else { Self::Control(Control::End) }
    }

    pub const fn steps(self) -> &'static [Step] {
        if let Self::Steps(steps) = self { steps } else { &[] }
    }

    pub const fn is(self, control: Control) -> bool {
        matches!(self, Self::Control(own) if own as u8 == control as u8)
    }

    /// Whether step `step` exists, and is `alu`.
    pub const fn has(self, step: usize, alu: Alu) -> bool {
        step < self.steps().len() && self.steps()[step].alu as u8 == alu as u8
    }

    /// Where an operand of a step is, and which of the instruction's operands names it. `A` if there is none.
    pub const fn operand(self, step: usize, position: usize) -> (Place, usize) {
        if step >= self.steps().len() || position >= self.steps()[step].places.len() {
            return (Place::A, 0);
        }
        (self.steps()[step].places[position], self.operands_before(step, position))
    }

    /// How many of the instruction's operands it uses.
    pub const fn operand_count(self) -> usize {
        self.operands_before(self.steps().len(), 0)
    }

    const fn operands_before(self, step: usize, position: usize) -> usize {
        match (step, position) {
            (0, 0) => 0,
            (_, 0) => self.operands_before(step - 1, self.steps()[step - 1].places.len()),
            _ => {
                let named = matches!(self.steps()[step].places[position - 1], Place::R | Place::K);
                self.operands_before(step, position - 1) + named as usize
            }
        }
    }

    /// Its position in the table, which must have it.
    pub fn opcode(self) -> Opcode {
        FORMS.iter().position(|&form| form == self).unwrap_or(FORMS.len()) as Opcode
    }
}

/// The opcode that does `first` and then `second`, if there is one.
pub(super) fn fused(first: Opcode, second: Opcode) -> Option<Opcode> {
    let (first, second) = (Form::of(first.into()).steps(), Form::of(second.into()).steps());
    if first.is_empty() || second.is_empty() {
        return None;
    }
    let does_both =
        |steps: &[Step]| steps.len() == first.len() + second.len() && steps.split_at(first.len()) == (first, second);
    FORMS.iter().position(|form| does_both(form.steps())).map(|opcode| opcode as Opcode)
}

macro_rules! form {
    ($control:ident) => { Form::Control(Control::$control) };
    ($($alu:ident($($place:ident),*))+) => { Form::Steps(&[$(Step { alu: Alu::$alu, places: &[$(Place::$place),*] }),+]) };
}

macro_rules! forms {
    ($($($name:ident $(($($place:ident),*))?)+;)*) => { &[$(form!($($name $(($($place),*))?)+)),*] };
}

/// Every instruction, the most frequent first, because those are the quickest to reach.
///
/// Each operation has a form whose other operands are all rows. The rest are short cuts.
pub(super) const FORMS: &[Form] = forms! {
    Mul(A, R);
    Mul(A, K);
    Add(A, R);
    Add(A, K);
    MulAdd(R, R, A);
    MulAdd(R, K, A);
    MulAdd(A, R, R);
    MulAdd(A, K, R);
    MulAdd(A, K, K);
    MulAdd(R, Same, A);
    Mul(A, Same);
    Sub(A, R);
    Sub(R, A);
    Sub(K, A);
    Max(A, K);
    Call;

    MulAdd(A, R, K);
    MulAdd(A, Same, R);
    MulAdd(A, Same, K);
    MulSub(A, R, R);
    MulSub(A, K, R);
    MulSub(R, R, A);
    MulSub(R, K, A);
    NegMulAdd(A, R, R);
    NegMulAdd(A, R, K);
    NegMulAdd(R, R, A);
    Min(A, R);
    Min(A, K);
    Max(A, R);
    Max(A, K) Min(A, K);
    Div(A, R);
    Div(R, A);
    Div(K, A);
    Sqrt(A);
    InverseSqrt(A);
    Floor(A);
    Fract(A);
    And(A, R);
    And(A, K);
    NotAnd(A, R);
    Or(A, R);
    Select(R, A, R);
    Select(A, R, R);
    IntAdd(A, K);
    Copy(A);
    Copy(K);
    SkipIfNone;
    RepeatIfAny;

    Less(A, R);
    Less(A, K);
    Less(R, A);
    Less(K, A);
    LessEqual(A, R);
    LessEqual(A, K);
    LessEqual(R, A);
    LessEqual(K, A);
    Equal(A, R);
    Equal(A, K);
    Select(R, R, A);
    Select(R, A, K);
    Select(R, K, A);
    Select(A, K, R);
    Select(A, R, K);
    Select(A, K, K);
    NotAnd(R, A);
    NotAnd(A, K);
    Or(A, K);
    Xor(A, R);
    Xor(A, K);
    Div(A, K);
    Round(A);
    IntAdd(A, R);
    IntSub(A, R);
    IntSub(R, A);
    IntMul(A, R);
    IntMul(A, K);
    IntMin(A, R);
    IntMin(A, K);
    IntMax(A, R);
    IntMax(A, K);
    IntEqual(A, R);
    IntEqual(A, K);
    IntLess(A, R);
    IntLess(A, K);
    IntLess(R, A);
    IntLess(K, A);
    ShiftLeft(A, K);
    ShiftRight(A, K);
    ShiftRightSigned(A, K);
    ToInt(A);
    ToFloat(A);
    Dfdx(A);
    Dfdy(A);
    Fill;
    Move;
    End;
};
