//! The syntax tree, stored flat in post-order.
//!
//! A node follows its children, and where the checker must act between two children a marker stands there. So one
//! loop over the nodes, with a stack of values, checks and lowers a shader. A tree exists only for a source without
//! syntax errors, and then it has exactly this shape, with node kinds capitalised:
//!
//! ```text
//! shader      = (declaration | definition)*
//!
//! qualifiers  = DeclarationStart (Qualifier | Layout | (Int | Uint) LayoutValue)*
//! type        = (Type | TypeName | StructStart member* StructEnd) array?
//! array       = OpenArray | expression Array
//! declarator  = Declarator array?
//! member      = qualifiers type (declarator Member)+ DeclarationEnd
//! header      = qualifiers type FunctionName (qualifiers type (declarator Parameter | UnnamedParameter))*
//! definition  = header BodyStart statement* BodyEnd
//! initializer = expression | ListStart (initializer Argument)+ Call
//! declaration = qualifiers type (declarator (Variable | initializer InitializedVariable))* DeclarationEnd
//!             | qualifiers InterfaceStart member* InterfaceEnd (declarator NamedInterface | AnonymousInterface)
//!             | qualifiers DefaultQualifiers | type DefaultPrecision | Invariant | header Prototype
//!
//! block       = BlockStart statement* BlockEnd
//! statement   = declaration | block | expression ExpressionStatement
//!             | expression IfCondition block (Else block)? IfEnd
//!             | LoopStart statement? LoopHead (declaration? expression LoopCondition)?
//!               LoopBody statement* LoopStep (expression ExpressionStatement)? LoopEnd
//!             | DoStart block DoContinuing expression DoEnd
//!             | expression SwitchStart (expression Case | Default | statement)* SwitchEnd
//!             | Break | Continue | Discard | Return | expression ReturnValue
//!
//! expression  = Int | Uint | Float | Bool | Name
//!             | expression (Unary | Field | Length)
//!             | expression expression (Index | Assign)
//!             | expression LeftOperand expression Binary
//!             | expression ShortCircuit expression Logical
//!             | expression SelectCondition expression SelectElse expression Select
//!             | expression SequenceLeft expression Sequence
//!             | (CallStart | type ConstructorStart) (expression Argument)* Call
//! ```
//!
//! An empty statement and a pair of parentheses leave no node.

use strum::IntoStaticStr;

use super::source::Location;
use super::symbol::{Symbol, Symbols};
use crate::csir::{Precision, TextureType, TypeId};
use crate::mem::List;

/// A shader that has been parsed.
pub(crate) struct Tree<'s> {
    pub nodes: List<'s, Node>,
    pub symbols: Symbols<'s>,
    /// Where the source says `#pragma STDGL invariant(all)`.
    pub invariant_all: Option<Location>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Node {
    pub kind: NodeKind,
    /// Its name, operator or keyword. An `Argument` is located at its first token, a `Call` at its callee, and a
    /// node that ends a declarator at the declared name.
    pub at: Location,
}

/// What a node is. The [module's grammar](self) gives its children.
#[derive(Clone, Copy, Debug, PartialEq, IntoStaticStr)]
pub(crate) enum NodeKind {
    Int(i32),
    Uint(u32),
    Float(f32),
    Bool(bool),
    Name(Symbol),
    Unary(UnaryOperator),
    /// A member or a swizzle.
    Field(Symbol),
    /// `.length()`.
    Length,
    Index,
    /// `=`, or with an operator `+=` and its kin. The target comes first.
    Assign(Option<BinaryOperator>),
    /// The left operand is complete: read it now, before the right one can change it.
    LeftOperand,
    Binary(BinaryOperator),
    /// The left operand is complete, and decides whether the right one runs.
    ShortCircuit(LogicalOperator),
    Logical(LogicalOperator),
    /// The `?` of `?:`.
    SelectCondition,
    /// Its `:`.
    SelectElse,
    Select,
    /// The comma operator, between its operands.
    SequenceLeft,
    Sequence,
    /// Names a function, a built-in function or a struct.
    CallStart(Symbol),
    /// Follows a type keyword or an array type.
    ConstructorStart,
    /// The `{` of an initializer.
    ListStart,
    Argument,
    Call {
        arguments: u32,
    },

    /// Opens a list of qualifiers, which come in the order written, repeats included.
    DeclarationStart,
    Qualifier(Qualifier),
    /// A layout qualifier without a value, as it is spelled.
    Layout(Symbol),
    /// A layout qualifier with the literal before it as its value.
    LayoutValue(Symbol),
    Type(BasicType),
    /// A name where a type must stand.
    TypeName(Symbol),
    StructStart(Option<Symbol>),
    StructEnd,
    /// `[]`: makes an array of the type or declarator before it.
    OpenArray,
    /// `[size]`: likewise.
    Array,
    /// A name with the type of its declaration.
    Declarator(Symbol),
    Member,
    Variable,
    InitializedVariable,
    /// The qualifiers and the type have served all their declarators, of which there may be none.
    DeclarationEnd,
    /// The name of a uniform, input or output block.
    InterfaceStart(Symbol),
    InterfaceEnd,
    NamedInterface,
    AnonymousInterface,
    /// As in `layout(std140) uniform;`.
    DefaultQualifiers,
    /// As in `precision mediump float;`.
    DefaultPrecision(Precision),
    /// One name of `invariant a, b;`.
    Invariant(Symbol),
    /// Follows the return type. The parameter list `(void)` leaves no nodes.
    FunctionName(Symbol),
    Parameter,
    UnnamedParameter,
    /// It may stand inside a function too.
    Prototype,
    BodyStart {
        /// The index of the matching `BodyEnd`.
        end: u32,
    },
    BodyEnd,

    ExpressionStatement,
    /// Opens a scope. The arms of an `if` and the body of a `do` are blocks even when written without braces.
    BlockStart,
    BlockEnd,
    IfCondition,
    Else,
    IfEnd,
    /// Opens the scope of a `for` or `while`. The initialiser follows.
    LoopStart,
    /// What follows runs in every round. A condition that declares a variable is that declaration, then its `Name`.
    LoopHead,
    LoopCondition,
    /// The body's statements follow, without a block: their declarations clash with those of the loop's header.
    LoopBody,
    /// The step follows, moved behind the body, whose declarations it does not see.
    LoopStep,
    LoopEnd,
    DoStart,
    DoContinuing,
    DoEnd,
    /// Opens a scope. Labels stand directly in it, never in a nested statement.
    SwitchStart,
    Case,
    Default {
        /// Whether no `Case` follows in this `switch`.
        last: bool,
    },
    SwitchEnd,
    Break,
    Continue,
    Discard,
    Return,
    ReturnValue,
}

/// A type that a keyword names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BasicType {
    /// `void`, a scalar, a vector or a matrix.
    Plain(TypeId),
    Sampler(TextureType),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Qualifier {
    Const,
    Attribute,
    Varying,
    Uniform,
    In,
    Out,
    InOut,
    Centroid,
    Flat,
    Smooth,
    NoPerspective,
    Invariant,
    Lowp,
    Mediump,
    Highp,
}

impl Qualifier {
    pub fn precision(self) -> Option<Precision> {
        match self {
            Self::Lowp => Some(Precision::Low),
            Self::Mediump => Some(Precision::Medium),
            Self::Highp => Some(Precision::High),
            _ => None,
        }
    }
}

/// Declares an enum of operators that convert to their spelling, with `<&str>::from`.
macro_rules! operators {
    ($name:ident { $($variant:ident $spelling:literal),* $(,)? }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
        pub(crate) enum $name { $(#[strum(serialize = $spelling)] $variant),* }
    };
}

operators!(UnaryOperator {
    Plus "+", Minus "-", Not "!", Complement "~",
    PreIncrement "++", PreDecrement "--", PostIncrement "++", PostDecrement "--",
});

operators!(BinaryOperator {
    Add "+", Subtract "-", Multiply "*", Divide "/", Remainder "%",
    ShiftLeft "<<", ShiftRight ">>", BitAnd "&", BitOr "|", BitXor "^", LogicalXor "^^",
    Less "<", LessEqual "<=", Greater ">", GreaterEqual ">=", Equal "==", NotEqual "!=",
});

operators!(LogicalOperator { And "&&", Or "||" });
