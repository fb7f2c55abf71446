//! The table of operations. Saved shaders hold an operation's position in it, so new rows go at the end.

use super::Effect::{Allocate, Read, Write};
use super::OpKind::{Construct, Marker, Terminator};
use super::Rule::{Algebra, Atomic, Componentwise, Composite, Fixed, Image, Memory, Pair, Test, Texture, Vote};
use super::row::{Row, control, row};
use super::{Kinds, Leading, Rule};
use crate::csir::Stage::{Compute, Fragment, Geometry};
use crate::csir::TypeId;

macro_rules! operations {
    ($($variant:ident $name:literal $row:expr;)*) => {
        /// An operation, or one of the four markers that give flat code its structure.
        ///
        /// Its number, `op as u8`, never changes.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::FromRepr)]
        #[repr(u8)]
        #[non_exhaustive]
        pub enum Op {
            $(#[doc = concat!("`:", $name, "`")] $variant,)*
        }

        pub(super) static NAMES: &[&str] = &[$($name),*];
        static ROWS: &[Row] = &[$($row),*];
    };
}

impl Op {
    /// Its name in the text form, without the colon.
    pub const fn name(self) -> &'static str {
        NAMES[self as usize]
    }

    pub(super) const fn row(self) -> &'static Row {
        &ROWS[self as usize]
    }
}

const TWO_NUMBERS: Row = row(Componentwise(Kinds::NUMBERS), 2, "two scalars or vectors of numbers, of one type");
const ONE_SIGNED: Row = row(Componentwise(Kinds::SIGNED), 1, "a scalar or vector of :int or floats");
const ONE_FLOAT: Row = row(Componentwise(Kinds::FLOATS), 1, "a scalar or vector of floats");
const THREE_FLOATS: Row = row(Componentwise(Kinds::FLOATS), 3, "three scalars or vectors of floats, of one type");
const ONE_SINGLE: Row = row(Componentwise(Kinds::FLOAT), 1, "a scalar or vector of :float");
const TWO_SINGLES: Row = row(Componentwise(Kinds::FLOAT), 2, "two scalars or vectors of :float, of one type");
const ONE_INTEGER: Row = row(Componentwise(Kinds::INTEGERS), 1, "a scalar or vector of integers");
const TWO_INTEGERS: Row = row(Componentwise(Kinds::INTEGERS), 2, "two scalars or vectors of integers, of one type");
const TWO_BOOLEANS: Row = row(Componentwise(Kinds::BOOL), 2, "two scalars or vectors of booleans, of one type");
const EQUALITY: Row = row(Test(Kinds::all()), 2, "two scalars or vectors of one type");
const ORDER: Row = row(Test(Kinds::NUMBERS), 2, TWO_NUMBERS.takes);
const CLASS: Row = row(Test(Kinds::FLOATS), 1, ONE_FLOAT.takes);
const VOTE: Row = row(Vote, 1, "a vector of booleans");
const ONE_DIRECTION: Row = row(Algebra, 1, ONE_FLOAT.takes);
const TWO_DIRECTIONS: Row = row(Algebra, 2, "two scalars or vectors of floats, of one type");
const SQUARE: Row = row(Algebra, 1, "a square matrix");
const DERIVATIVE: Row = Row { rule: Rule::Derivative, ..ONE_SINGLE }.collective(Fragment);
const WIDE: Row = row(Pair, 2, "a struct of two members and two integers, all of one type").after(Leading::Type);
const PACK_4: Row = row(Fixed(TypeId::VEC4, TypeId::UINT), 1, "a :vec4");
const PACK_2: Row = row(Fixed(TypeId::VEC2, TypeId::UINT), 1, "a :vec2");
const UNPACK_4: Row = row(Fixed(TypeId::UINT, TypeId::VEC4), 1, "a :uint");
const UNPACK_2: Row = row(Fixed(TypeId::UINT, TypeId::VEC2), 1, "a :uint");
const COMMAND: Row = row(Fixed(TypeId::VOID, TypeId::VOID), 0, "nothing").effect(Write);
const ATOMIC: Row = atomic(2, "a pointer to an :int or :uint in :storage or :workgroup memory, and a value");
const EXIT: Row = control(Terminator, 0, "the value of what it leaves, if that has one").or_one_more();
const JUMP: Row = control(Terminator, 0, "nothing");
const MARKER: Row = control(Marker, 0, "nothing");

const fn product(takes: &'static str) -> Row {
    row(Algebra, 2, takes).contractible()
}

const fn look_up(operands: u8, takes: &'static str) -> Row {
    row(Texture, operands, takes).or_one_more()
}

const fn atomic(operands: u8, takes: &'static str) -> Row {
    row(Atomic, operands, takes).effect(Write).varying()
}

const fn interpolation(operands: u8, takes: &'static str) -> Row {
    row(Memory, operands, takes).effect(Read).varying().only(Fragment)
}

operations! {
    Add "add" TWO_NUMBERS.contractible();
    Subtract "subtract" TWO_NUMBERS.contractible();
    Multiply "multiply" TWO_NUMBERS.contractible();
    Divide "divide" TWO_NUMBERS.contractible();
    Mod "mod" TWO_NUMBERS.contractible();
    Rem "rem" TWO_NUMBERS.contractible();
    Negate "negate" row(Componentwise(Kinds::NUMBERS), 1, "a scalar or vector of numbers").contractible();
    Abs "abs" ONE_SIGNED;
    Min "min" TWO_NUMBERS;
    Max "max" TWO_NUMBERS;
    Clamp "clamp" row(Componentwise(Kinds::NUMBERS), 3, "three scalars or vectors of numbers, of one type");

    VectorTimesScalar "vector-times-scalar" product("a vector of floats, and a scalar of its kind");
    MatrixTimesScalar "matrix-times-scalar" product("a matrix, and a scalar of its kind");
    MatrixTimesVector "matrix-times-vector" product("a matrix, and a vector as long as its rows");
    VectorTimesMatrix "vector-times-matrix" product("a vector of floats, and a matrix whose columns are of its type");
    MatrixTimesMatrix "matrix-times-matrix" product("a matrix, and one whose columns are as long as its rows");
    OuterProduct "outer-product" product("two vectors of one kind of floats");
    Transpose "transpose" row(Algebra, 1, "a matrix");
    Dot "dot" product("two vectors of floats, of one type");
    Determinant "determinant" SQUARE;
    Inverse "inverse" SQUARE;

    Floor "floor" ONE_FLOAT;
    Ceiling "ceiling" ONE_FLOAT;
    Truncate "truncate" ONE_FLOAT;
    Round "round" ONE_FLOAT;
    Sqrt "sqrt" ONE_FLOAT;
    InverseSqrt "inverse-sqrt" ONE_FLOAT;
    Exp "exp" ONE_SINGLE;
    Exp2 "exp2" ONE_SINGLE;
    Log "log" ONE_SINGLE;
    Log2 "log2" ONE_SINGLE;
    Sin "sin" ONE_SINGLE;
    Cos "cos" ONE_SINGLE;
    Tan "tan" ONE_SINGLE;
    Asin "asin" ONE_SINGLE;
    Acos "acos" ONE_SINGLE;
    Atan "atan" ONE_SINGLE;
    Sinh "sinh" ONE_SINGLE;
    Cosh "cosh" ONE_SINGLE;
    Tanh "tanh" ONE_SINGLE;
    Asinh "asinh" ONE_SINGLE;
    Acosh "acosh" ONE_SINGLE;
    Atanh "atanh" ONE_SINGLE;
    Power "power" TWO_SINGLES;
    Atan2 "atan2" TWO_SINGLES;
    Fma "fma" THREE_FLOATS.contractible();
    Mix "mix" THREE_FLOATS;
    Smoothstep "smoothstep" THREE_FLOATS;
    Sign "sign" ONE_SIGNED;

    Norm "norm" ONE_DIRECTION;
    Distance "distance" TWO_DIRECTIONS;
    Normalize "normalize" ONE_DIRECTION;
    Reflect "reflect" TWO_DIRECTIONS;
    FaceForward "face-forward" row(Algebra, 3, THREE_FLOATS.takes);
    Cross "cross" row(Algebra, 2, "two vectors of three floats, of one type");
    Refract "refract" row(Algebra, 3, "two scalars or vectors of floats, of one type, and a scalar of their kind");

    Sample "sample"
        look_up(2, "a texture of colours, coordinates, and perhaps a constant offset").collective(Fragment);
    SampleBias "sample-bias"
        look_up(3, "a texture of colours, coordinates, a bias, and perhaps a constant offset").collective(Fragment);
    SampleLevel "sample-level"
        look_up(3, "a texture of colours, coordinates, a level, and perhaps a constant offset");
    SampleGrad "sample-grad"
        look_up(4, "a texture of colours, coordinates, two derivatives, and perhaps a constant offset");
    SampleCompare "sample-compare"
        look_up(3, "a shadow texture, coordinates, a depth, and perhaps a constant offset").collective(Fragment);
    SampleCompareBias "sample-compare-bias"
        look_up(4, "a shadow texture, coordinates, a depth, a bias, and perhaps a constant offset")
            .collective(Fragment);
    SampleCompareLevel "sample-compare-level"
        look_up(4, "a shadow texture, coordinates, a depth, a level, and perhaps a constant offset");
    SampleCompareGrad "sample-compare-grad"
        look_up(5, "a shadow texture, coordinates, a depth, two derivatives, and perhaps a constant offset");
    Gather "gather"
        look_up(3, "a 2D or cube texture, coordinates, a constant component 0 to 3, and perhaps a constant offset");
    GatherCompare "gather-compare"
        look_up(3, "a 2D or cube shadow texture, coordinates, a depth, and perhaps a constant offset");
    Fetch "fetch"
        look_up(3, "a 1D, 2D or 3D texture of colours, integer coordinates, a level, and perhaps a constant offset");
    FetchSample "fetch-sample" row(Texture, 3, "a multisampled texture, integer coordinates, and a sample");
    FetchBuffer "fetch-buffer" row(Texture, 2, "a buffer texture, and an index");
    TextureSize "texture-size" look_up(1, "a texture, and a level if it has levels");
    TextureLevels "texture-levels" row(Texture, 1, "a texture that has levels");
    TextureSamples "texture-samples" row(Texture, 1, "a multisampled texture");
    TextureQueryLod "texture-query-lod"
        row(Texture, 2, "a texture that has levels, and coordinates without a layer").collective(Fragment);

    ImageLoad "image-load"
        row(Image, 2, "a storage image, integer coordinates, and a sample if it has samples")
            .or_one_more().effect(Read);
    ImageStore "image-store"
        row(Image, 3, "a storage image, integer coordinates, a sample if it has samples, and a texel")
            .or_one_more().effect(Write);
    ImageSize "image-size" row(Image, 1, "a storage image");
    ImageSamples "image-samples" row(Image, 1, "a multisampled storage image");

    AtomicAdd "atomic-add" ATOMIC;
    AtomicSubtract "atomic-subtract" ATOMIC;
    AtomicMin "atomic-min" ATOMIC;
    AtomicMax "atomic-max" ATOMIC;
    AtomicAnd "atomic-and" ATOMIC;
    AtomicOr "atomic-or" ATOMIC;
    AtomicXor "atomic-xor" ATOMIC;
    AtomicExchange "atomic-exchange" ATOMIC;
    AtomicCompareExchange "atomic-compare-exchange"
        atomic(3, "a pointer to an :int or :uint in :storage or :workgroup memory, the value expected, and a new one");

    Barrier "barrier" COMMAND.collective(Compute);
    MemoryBarrier "memory-barrier" COMMAND;
    MemoryBarrierBuffer "memory-barrier-buffer" COMMAND;
    MemoryBarrierImage "memory-barrier-image" COMMAND;
    MemoryBarrierShared "memory-barrier-shared" COMMAND.only(Compute);
    GroupMemoryBarrier "group-memory-barrier" COMMAND.only(Compute);

    Dfdx "dfdx" DERIVATIVE;
    DfdxFine "dfdx-fine" DERIVATIVE;
    DfdxCoarse "dfdx-coarse" DERIVATIVE;
    Dfdy "dfdy" DERIVATIVE;
    DfdyFine "dfdy-fine" DERIVATIVE;
    DfdyCoarse "dfdy-coarse" DERIVATIVE;
    Fwidth "fwidth" DERIVATIVE;
    FwidthFine "fwidth-fine" DERIVATIVE;
    FwidthCoarse "fwidth-coarse" DERIVATIVE;

    Equal "equal" EQUALITY;
    NotEqual "not-equal" EQUALITY;
    Less "less" ORDER;
    LessEqual "less-equal" ORDER;
    Greater "greater" ORDER;
    GreaterEqual "greater-equal" ORDER;
    All "all" VOTE;
    Any "any" VOTE;
    And "and" TWO_BOOLEANS;
    Or "or" TWO_BOOLEANS;
    Not "not" row(Componentwise(Kinds::BOOL), 1, "a scalar or vector of booleans");

    Logand "logand" TWO_INTEGERS;
    Logior "logior" TWO_INTEGERS;
    Logxor "logxor" TWO_INTEGERS;
    Lognot "lognot" ONE_INTEGER;
    ShiftLeft "shift-left" TWO_INTEGERS;
    ShiftRight "shift-right" TWO_INTEGERS;
    BitCount "bit-count" ONE_INTEGER;
    FindMsb "find-msb" ONE_INTEGER;
    FindLsb "find-lsb" ONE_INTEGER;
    BitReverse "bit-reverse" ONE_INTEGER;
    AddCarry "add-carry" WIDE;
    SubtractBorrow "subtract-borrow" WIDE;
    MultiplyExtended "multiply-extended" WIDE;
    Frexp "frexp" row(Pair, 1, "a struct of floats and :int values of one shape, and such floats").after(Leading::Type);
    IsNan "is-nan" CLASS;
    IsInf "is-inf" CLASS;

    PackUnorm4x8 "pack-unorm-4x8" PACK_4;
    PackSnorm4x8 "pack-snorm-4x8" PACK_4;
    PackUnorm2x16 "pack-unorm-2x16" PACK_2;
    PackSnorm2x16 "pack-snorm-2x16" PACK_2;
    PackHalf2x16 "pack-half-2x16" PACK_2;
    UnpackUnorm4x8 "unpack-unorm-4x8" UNPACK_4;
    UnpackSnorm4x8 "unpack-snorm-4x8" UNPACK_4;
    UnpackUnorm2x16 "unpack-unorm-2x16" UNPACK_2;
    UnpackSnorm2x16 "unpack-snorm-2x16" UNPACK_2;
    UnpackHalf2x16 "unpack-half-2x16" UNPACK_2;

    InterpolateAtCentroid "interpolate-at-centroid" interpolation(1, "a pointer to an :input of :float values");
    InterpolateAtSample "interpolate-at-sample"
        interpolation(2, "a pointer to an :input of :float values, and a sample");
    InterpolateAtOffset "interpolate-at-offset"
        interpolation(2, "a pointer to an :input of :float values, and an offset");

    Select "select" row(Composite, 3, "a :bool, or booleans of the values' shape, and two values of one type");
    Construct "construct"
        row(Composite, 1, "a vector, matrix, array or struct type, and exactly its parts")
            .or_more().after(Leading::Type);
    Splat "splat" row(Composite, 1, "a vector type, and a scalar of its kind").after(Leading::Type);
    Extract "extract" row(Composite, 1, "a composite, and literal positions inside it").literals(1, None);
    Insert "insert"
        row(Composite, 2, "a composite, a value, and the literal positions of a part of that type").literals(1, None);
    Swizzle "swizzle" row(Composite, 1, "a vector, and two to four of its literal components").literals(2, Some(4));
    ExtractDynamic "extract-dynamic" row(Composite, 2, "a vector, and an integer index");
    InsertDynamic "insert-dynamic" row(Composite, 3, "a vector, a component, and an integer index");
    Convert "convert"
        row(Rule::Convert, 1, "a scalar or vector type of numbers, and numbers of that shape and another kind")
            .after(Leading::Type).contractible();
    Bitcast "bitcast"
        row(Rule::Bitcast, 1, "a scalar or vector type of numbers, and numbers of another type with as many bits")
            .after(Leading::Type);

    Var "var" row(Memory, 0, "the type of a value").after(Leading::Type).effect(Allocate);
    Load "load" row(Memory, 1, "a pointer to a value of known size, a texture or an image").effect(Read);
    Store "store" row(Memory, 2, "a pointer, and a value of the type that it points to").effect(Write);
    Access "access" row(Memory, 2, "a pointer to a composite, and integer indexes, constant for a struct").or_more();
    ArrayLength "array-length" row(Memory, 1, "a :storage buffer whose last member has no length");
    Call "call"
        row(Rule::Call, 0, "a function, and an argument of the type of each parameter")
            .or_more().after(Leading::Callee).effect(Write);
    Discard "discard" COMMAND.only(Fragment);
    EmitVertex "emit-vertex" COMMAND.only(Geometry);
    EndPrimitive "end-primitive" COMMAND.only(Geometry);

    If "if" control(Construct, 1, "a :bool, and perhaps the type of a value");
    Loop "loop" control(Construct, 0, "perhaps the type of a value");
    ExitIf "exit-if" EXIT;
    ExitLoop "exit-loop" EXIT;
    Continue "continue" JUMP;
    NextIteration "next-iteration" JUMP;
    BreakIf "break-if" control(Terminator, 1, "a :bool, and the value of its :loop, if that has one").or_one_more();
    Return "return" EXIT;
    Unreachable "unreachable" JUMP;

    Parameter "parameter" MARKER;
    Else "else" MARKER;
    Continuing "continuing" MARKER;
    End "end" MARKER;
}
