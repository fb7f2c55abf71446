//! Operators and separators, and how tightly they bind.

use strum::{EnumString, IntoStaticStr};

use super::tree::{BinaryOperator, LogicalOperator, UnaryOperator};

macro_rules! punctuation {
    ($($variant:ident $spelling:literal),* $(,)?) => {
        /// Every prefix of a spelling is a spelling too, so the lexer can find the longest a byte at a time.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr)]
        pub(super) enum Punctuation { $(#[strum(serialize = $spelling)] $variant),* }
    };
}

punctuation! {
    LeftParen "(", RightParen ")", LeftBracket "[", RightBracket "]", LeftBrace "{", RightBrace "}",
    Dot ".", Comma ",", Colon ":", Semicolon ";", Question "?", Hash "#", HashHash "##",
    Plus "+", Minus "-", Star "*", Slash "/", Percent "%", Bang "!", Tilde "~", PlusPlus "++", MinusMinus "--",
    Less "<", Greater ">", LessEqual "<=", GreaterEqual ">=", EqualEqual "==", BangEqual "!=",
    LessLess "<<", GreaterGreater ">>", And "&", Bar "|", Caret "^", AndAnd "&&", BarBar "||", CaretCaret "^^",
    Equal "=", PlusEqual "+=", MinusEqual "-=", StarEqual "*=", SlashEqual "/=", PercentEqual "%=",
    LessLessEqual "<<=", GreaterGreaterEqual ">>=", AndEqual "&=", BarEqual "|=", CaretEqual "^=",
}

/// From the loosest to the tightest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::FromRepr)]
#[repr(u8)]
pub(super) enum Precedence {
    Sequence,
    Assignment,
    Selection,
    LogicalOr,
    LogicalXor,
    LogicalAnd,
    BitOr,
    BitXor,
    BitAnd,
    Equality,
    Relation,
    Shift,
    Sum,
    Product,
    Prefix,
}

impl Precedence {
    /// What the right operand of a left-associative operator must reach.
    pub fn tighter(self) -> Self {
        Self::from_repr(self as u8 + 1).unwrap_or(self)
    }
}

/// What can stand between two operands.
#[derive(Clone, Copy, Debug)]
pub(super) enum Infix {
    Sequence,
    Assign(Option<BinaryOperator>),
    Select,
    Logical(LogicalOperator),
    Binary(BinaryOperator),
}

impl Punctuation {
    pub fn spelling(self) -> &'static str {
        self.into()
    }

    pub fn prefix(self) -> Option<UnaryOperator> {
        Some(match self {
            Self::Plus => UnaryOperator::Plus,
            Self::Minus => UnaryOperator::Minus,
            Self::Bang => UnaryOperator::Not,
            Self::Tilde => UnaryOperator::Complement,
            Self::PlusPlus => UnaryOperator::PreIncrement,
            Self::MinusMinus => UnaryOperator::PreDecrement,
            _ => return None,
        })
    }

    pub fn infix(self) -> Option<(Infix, Precedence)> {
        use {BinaryOperator as B, Precedence as P};
        let binary = |operator, precedence| (Infix::Binary(operator), precedence);
        let assign = |operator| (Infix::Assign(Some(operator)), P::Assignment);
        Some(match self {
            Self::Comma => (Infix::Sequence, P::Sequence),
            Self::Equal => (Infix::Assign(None), P::Assignment),
            Self::PlusEqual => assign(B::Add),
            Self::MinusEqual => assign(B::Subtract),
            Self::StarEqual => assign(B::Multiply),
            Self::SlashEqual => assign(B::Divide),
            Self::PercentEqual => assign(B::Remainder),
            Self::LessLessEqual => assign(B::ShiftLeft),
            Self::GreaterGreaterEqual => assign(B::ShiftRight),
            Self::AndEqual => assign(B::BitAnd),
            Self::BarEqual => assign(B::BitOr),
            Self::CaretEqual => assign(B::BitXor),
            Self::Question => (Infix::Select, P::Selection),
            Self::BarBar => (Infix::Logical(LogicalOperator::Or), P::LogicalOr),
            Self::CaretCaret => binary(B::LogicalXor, P::LogicalXor),
            Self::AndAnd => (Infix::Logical(LogicalOperator::And), P::LogicalAnd),
            Self::Bar => binary(B::BitOr, P::BitOr),
            Self::Caret => binary(B::BitXor, P::BitXor),
            Self::And => binary(B::BitAnd, P::BitAnd),
            Self::EqualEqual => binary(B::Equal, P::Equality),
            Self::BangEqual => binary(B::NotEqual, P::Equality),
            Self::Less => binary(B::Less, P::Relation),
            Self::Greater => binary(B::Greater, P::Relation),
            Self::LessEqual => binary(B::LessEqual, P::Relation),
            Self::GreaterEqual => binary(B::GreaterEqual, P::Relation),
            Self::LessLess => binary(B::ShiftLeft, P::Shift),
            Self::GreaterGreater => binary(B::ShiftRight, P::Shift),
            Self::Plus => binary(B::Add, P::Sum),
            Self::Minus => binary(B::Subtract, P::Sum),
            Self::Star => binary(B::Multiply, P::Product),
            Self::Slash => binary(B::Divide, P::Product),
            Self::Percent => binary(B::Remainder, P::Product),
            _ => return None,
        })
    }
}
