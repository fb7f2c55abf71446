//! Every built-in function but the texture look-ups.

use super::recipes::{self, Recipe};
use super::{Body, Family, Overload, Parameter, Reach};
use crate::csir::{Op, Scalar, Shape, TypeId};
use crate::glsl::language::Availability as A;

/// A function for each kind of scalar in `kinds` and each size in `sizes`.
pub(super) struct Function {
    name: &'static str,
    reach: Reach,
    kinds: &'static [Scalar],
    sizes: Sizes,
    parameters: &'static [Slot],
    result: Slot,
    recipe: Recipe,
}

#[derive(Clone, Copy)]
enum Sizes {
    One,
    /// A scalar, and each vector.
    Any,
    Vectors,
    Squares,
    Matrices,
    /// The matrices that are not square.
    Oblongs,
}

/// A type, given the shape that a signature is made for.
#[derive(Clone, Copy)]
enum Slot {
    /// That shape.
    T,
    /// One scalar of it.
    S,
    /// That shape, as an `out` parameter.
    Out,
    /// That shape, in another kind of scalar.
    Of(Scalar),
    Column,
    Row,
    Transposed,
    Fixed(TypeId),
}

impl Slot {
    fn resolve(self, shape @ Shape { scalar, columns, rows }: Shape) -> TypeId {
        match self {
            Self::T | Self::Out => shape.id(),
            Self::S => TypeId::scalar(scalar),
            Self::Of(scalar) => Shape { scalar, ..shape }.id(),
            Self::Column => TypeId::vector(scalar, rows),
            Self::Row => TypeId::vector(scalar, columns),
            Self::Transposed => TypeId::matrix(scalar, rows, columns),
            Self::Fixed(ty) => ty,
        }
    }
}

impl Sizes {
    fn admits(self, shape: Shape) -> bool {
        let is_matrix = shape.columns > 1 && shape.rows > 1;
        match self {
            Self::One => shape.is_scalar(),
            Self::Any => shape.columns == 1,
            Self::Vectors => shape.is_vector(),
            Self::Squares => is_matrix && shape.columns == shape.rows,
            Self::Matrices => is_matrix,
            Self::Oblongs => is_matrix && shape.columns != shape.rows,
        }
    }
}

/// One to four columns of one to four rows.
const SHAPES: u16 = 16;

impl Family for Function {
    fn name(&self) -> &'static str {
        self.name
    }

    fn reach(&self) -> Reach {
        self.reach
    }

    fn variants(&self) -> u16 {
        self.kinds.len() as u16 * SHAPES
    }

    fn overload(&'static self, variant: u16) -> Option<Overload> {
        let (scalar, size) = (self.kinds[usize::from(variant / SHAPES)], (variant % SHAPES) as u8);
        let shape = Some(Shape { scalar, columns: size / 4 + 1, rows: size % 4 + 1 })
            .filter(|&shape| self.sizes.admits(shape))?;
        let parameter = |slot: &Slot| match slot {
            Slot::Out => Parameter::Out(slot.resolve(shape)),
            _ => Parameter::In(slot.resolve(shape)),
        };
        Some(Overload {
            result: self.result.resolve(shape),
            parameters: self.parameters.iter().map(parameter).collect(),
            is_constant: !matches!(self.recipe, Recipe::Noise | Recipe::Modf),
            reach: if scalar == Scalar::Uint { Reach::both(A::since(130, 300)) } else { self.reach },
            body: Body::Recipe(&self.recipe),
        })
    }
}

const fn row(
    name: &'static str,
    availability: A,
    (kinds, sizes): (&'static [Scalar], Sizes),
    parameters: &'static [Slot],
    result: Slot,
    recipe: Recipe,
) -> Function {
    let reach = match recipe {
        Recipe::Derivative(_) => Reach::fragment(availability),
        _ => Reach::both(availability),
    };
    Function { name, reach, kinds, sizes, parameters, result, recipe }
}

/// One float scalar or vector in, the same out.
const fn unary(name: &'static str, availability: A, op: Op) -> Function {
    row(name, availability, (&[Scalar::Float], Sizes::Any), &[Slot::T], Slot::T, Recipe::Plain(op))
}

#[rustfmt::skip]
pub(super) static FUNCTIONS: &[Function] = {
    use Recipe::{Custom, Derivative, Modf, Noise, Plain, Widened};
    use Scalar::{Bool, Float, Int, Uint};
    use Sizes::{Any, Matrices, Oblongs, One, Squares, Vectors};
    use Slot::{Column, Fixed, Of, Out, Row, S, T, Transposed};

    const ALL: A = A::EVERYWHERE;
    const GLSL: A = A::GLSL;
    const CHRISOS: A = A::CHRISOS;
    const V120: A = A::since(120, 300);
    const V130: A = A::since(130, 300);
    const BITS: A = A::since(330, 300).union(A::ARB_SHADER_BIT_ENCODING);
    const DERIVATIVES: A = A::since(110, 300).union(A::OES_STANDARD_DERIVATIVES);

    const FLOAT: &[Scalar] = &[Float];
    const INTEGERS: &[Scalar] = &[Int, Uint];
    const ORDERED: &[Scalar] = &[Float, Int, Uint];
    const EVERY_KIND: &[Scalar] = &[Float, Int, Uint, Bool];
    const VEC2: Slot = Fixed(TypeId::VEC2);
    const VEC3: Slot = Fixed(TypeId::VEC3);
    const UINT: Slot = Fixed(TypeId::UINT);

    &[
        row("radians", GLSL, (FLOAT, Any), &[T], T, Custom(recipes::radians)),
        row("degrees", GLSL, (FLOAT, Any), &[T], T, Custom(recipes::degrees)),
        unary("sin", ALL, Op::Sin),
        unary("cos", ALL, Op::Cos),
        unary("tan", GLSL, Op::Tan),
        unary("asin", GLSL, Op::Asin),
        unary("acos", GLSL, Op::Acos),
        unary("atan", GLSL, Op::Atan),
        row("atan", GLSL, (FLOAT, Any), &[T, T], T, Plain(Op::Atan2)),
        unary("sinh", V130, Op::Sinh),
        unary("cosh", V130, Op::Cosh),
        unary("tanh", V130, Op::Tanh),
        unary("asinh", V130, Op::Asinh),
        unary("acosh", V130, Op::Acosh),
        unary("atanh", V130, Op::Atanh),

        row("pow", GLSL,    (FLOAT, Any), &[T, T], T, Plain(Op::Power)),
        row("pow", CHRISOS, (FLOAT, One), &[T, T], T, Custom(recipes::guarded_power)),
        unary("exp", GLSL, Op::Exp),
        unary("log", GLSL, Op::Log),
        unary("exp2", GLSL, Op::Exp2),
        unary("log2", GLSL, Op::Log2),
        unary("sqrt", GLSL, Op::Sqrt),
        unary("inversesqrt", GLSL, Op::InverseSqrt),

        unary("abs", ALL, Op::Abs),
        row("abs", V130, (&[Int], Any), &[T], T, Plain(Op::Abs)),
        unary("sign", GLSL, Op::Sign),
        row("sign", V130, (&[Int], Any), &[T], T, Plain(Op::Sign)),
        unary("floor", GLSL, Op::Floor),
        unary("ceil", GLSL, Op::Ceiling),
        unary("trunc", V130, Op::Truncate),
        unary("round", V130, Op::Round),
        unary("roundEven", V130, Op::Round),
        row("fract",      GLSL,    (FLOAT, Any),        &[T],              T, Custom(recipes::fract)),
        row("mod",        GLSL,    (FLOAT, Any),        &[T, T],           T, Plain(Op::Mod)),
        row("mod",        GLSL,    (FLOAT, Vectors),    &[T, S],           T, Widened(Op::Mod)),
        row("modf",       V130,    (FLOAT, Any),        &[T, Out],         T, Modf),
        row("min",        ALL,     (FLOAT, Any),        &[T, T],           T, Plain(Op::Min)),
        row("min",        ALL,     (FLOAT, Vectors),    &[T, S],           T, Widened(Op::Min)),
        row("min",        CHRISOS, (FLOAT, Vectors),    &[S, T],           T, Widened(Op::Min)),
        row("min",        V130,    (INTEGERS, Any),     &[T, T],           T, Plain(Op::Min)),
        row("min",        V130,    (INTEGERS, Vectors), &[T, S],           T, Widened(Op::Min)),
        row("max",        ALL,     (FLOAT, Any),        &[T, T],           T, Plain(Op::Max)),
        row("max",        ALL,     (FLOAT, Vectors),    &[T, S],           T, Widened(Op::Max)),
        row("max",        CHRISOS, (FLOAT, Vectors),    &[S, T],           T, Widened(Op::Max)),
        row("max",        V130,    (INTEGERS, Any),     &[T, T],           T, Plain(Op::Max)),
        row("max",        V130,    (INTEGERS, Vectors), &[T, S],           T, Widened(Op::Max)),
        row("clamp",      ALL,     (FLOAT, Any),        &[T, T, T],        T, Plain(Op::Clamp)),
        row("clamp",      ALL,     (FLOAT, Vectors),    &[T, S, S],        T, Widened(Op::Clamp)),
        row("clamp",      CHRISOS, (FLOAT, Vectors),    &[T, S, T],        T, Widened(Op::Clamp)),
        row("clamp",      CHRISOS, (FLOAT, Vectors),    &[T, T, S],        T, Widened(Op::Clamp)),
        row("clamp",      V130,    (INTEGERS, Any),     &[T, T, T],        T, Plain(Op::Clamp)),
        row("clamp",      V130,    (INTEGERS, Vectors), &[T, S, S],        T, Widened(Op::Clamp)),
        row("mix",        ALL,     (FLOAT, Any),        &[T, T, T],        T, Plain(Op::Mix)),
        row("mix",        ALL,     (FLOAT, Vectors),    &[T, T, S],        T, Widened(Op::Mix)),
        row("mix",        CHRISOS, (FLOAT, Vectors),    &[T, S, T],        T, Widened(Op::Mix)),
        row("mix",        CHRISOS, (FLOAT, Vectors),    &[T, S, S],        T, Widened(Op::Mix)),
        row("mix",        CHRISOS, (FLOAT, Vectors),    &[S, T, T],        T, Widened(Op::Mix)),
        row("mix",        CHRISOS, (FLOAT, Vectors),    &[S, T, S],        T, Widened(Op::Mix)),
        row("mix",        CHRISOS, (FLOAT, Vectors),    &[S, S, T],        T, Widened(Op::Mix)),
        row("mix",        V130,    (FLOAT, Any),        &[T, T, Of(Bool)], T, Custom(recipes::choose)),
        row("step",       GLSL,    (FLOAT, Any),        &[T, T],           T, Custom(recipes::step)),
        row("step",       GLSL,    (FLOAT, Vectors),    &[S, T],           T, Custom(recipes::step)),
        row("smoothstep", GLSL,    (FLOAT, Any),        &[T, T, T],        T, Plain(Op::Smoothstep)),
        row("smoothstep", GLSL,    (FLOAT, Vectors),    &[S, S, T],        T, Widened(Op::Smoothstep)),

        row("isnan",           V130, (FLOAT, Any), &[T],        Of(Bool), Plain(Op::IsNan)),
        row("isinf",           V130, (FLOAT, Any), &[T],        Of(Bool), Plain(Op::IsInf)),
        row("floatBitsToInt",  BITS, (FLOAT, Any), &[T],        Of(Int),  Plain(Op::Bitcast)),
        row("floatBitsToUint", BITS, (FLOAT, Any), &[T],        Of(Uint), Plain(Op::Bitcast)),
        row("intBitsToFloat",  BITS, (FLOAT, Any), &[Of(Int)],  T,        Plain(Op::Bitcast)),
        row("uintBitsToFloat", BITS, (FLOAT, Any), &[Of(Uint)], T,        Plain(Op::Bitcast)),

        row("packSnorm2x16",   A::ES_300, (FLOAT, One), &[VEC2], UINT, Plain(Op::PackSnorm2x16)),
        row("packUnorm2x16",   A::ES_300, (FLOAT, One), &[VEC2], UINT, Plain(Op::PackUnorm2x16)),
        row("packHalf2x16",    A::ES_300, (FLOAT, One), &[VEC2], UINT, Plain(Op::PackHalf2x16)),
        row("unpackSnorm2x16", A::ES_300, (FLOAT, One), &[UINT], VEC2, Plain(Op::UnpackSnorm2x16)),
        row("unpackUnorm2x16", A::ES_300, (FLOAT, One), &[UINT], VEC2, Plain(Op::UnpackUnorm2x16)),
        row("unpackHalf2x16",  A::ES_300, (FLOAT, One), &[UINT], VEC2, Plain(Op::UnpackHalf2x16)),

        row("length",      ALL,     (FLOAT, Any),     &[T],          S,    Plain(Op::Norm)),
        row("distance",    GLSL,    (FLOAT, Any),     &[T, T],       S,    Plain(Op::Distance)),
        row("dot",         ALL,     (FLOAT, One),     &[T, T],       S,    Plain(Op::Multiply)),
        row("dot",         ALL,     (FLOAT, Vectors), &[T, T],       S,    Plain(Op::Dot)),
        row("cross",       ALL,     (FLOAT, One),     &[VEC3, VEC3], VEC3, Plain(Op::Cross)),
        row("normalize",   GLSL,    (FLOAT, Any),     &[T],          T,    Plain(Op::Normalize)),
        row("normalize",   CHRISOS, (FLOAT, One),     &[T],          T,    Plain(Op::Sign)),
        row("normalize",   CHRISOS, (FLOAT, Vectors), &[T],          T,    Custom(recipes::guarded_normalize)),
        row("faceforward", GLSL,    (FLOAT, Any),     &[T, T, T],    T,    Plain(Op::FaceForward)),
        row("reflect",     ALL,     (FLOAT, Any),     &[T, T],       T,    Plain(Op::Reflect)),
        row("refract",     GLSL,    (FLOAT, Any),     &[T, T, S],    T,    Plain(Op::Refract)),

        row("matrixCompMult", GLSL,               (FLOAT, Squares),  &[T, T],        T, Custom(recipes::multiply_components)),
        row("matrixCompMult", V120,               (FLOAT, Oblongs),  &[T, T],        T, Custom(recipes::multiply_components)),
        row("outerProduct",   V120,               (FLOAT, Matrices), &[Column, Row], T, Plain(Op::OuterProduct)),
        row("transpose",      V120,               (FLOAT, Matrices), &[Transposed],  T, Plain(Op::Transpose)),
        row("determinant",    A::since(150, 300), (FLOAT, Squares),  &[T],           S, Plain(Op::Determinant)),
        row("inverse",        A::since(140, 300), (FLOAT, Squares),  &[T],           T, Plain(Op::Inverse)),

        row("lessThan",         GLSL, (ORDERED, Vectors),    &[T, T], Of(Bool), Plain(Op::Less)),
        row("lessThanEqual",    GLSL, (ORDERED, Vectors),    &[T, T], Of(Bool), Plain(Op::LessEqual)),
        row("greaterThan",      GLSL, (ORDERED, Vectors),    &[T, T], Of(Bool), Plain(Op::Greater)),
        row("greaterThanEqual", GLSL, (ORDERED, Vectors),    &[T, T], Of(Bool), Plain(Op::GreaterEqual)),
        row("equal",            GLSL, (EVERY_KIND, Vectors), &[T, T], Of(Bool), Plain(Op::Equal)),
        row("notEqual",         GLSL, (EVERY_KIND, Vectors), &[T, T], Of(Bool), Plain(Op::NotEqual)),
        row("any",              GLSL, (&[Bool], Vectors),    &[T],    S,        Plain(Op::Any)),
        row("all",              GLSL, (&[Bool], Vectors),    &[T],    S,        Plain(Op::All)),
        row("not",              GLSL, (&[Bool], Vectors),    &[T],    T,        Plain(Op::Not)),

        row("dFdx",   DERIVATIVES, (FLOAT, Any), &[T], T, Derivative(Op::Dfdx)),
        row("dFdy",   DERIVATIVES, (FLOAT, Any), &[T], T, Derivative(Op::Dfdy)),
        row("fwidth", DERIVATIVES, (FLOAT, Any), &[T], T, Derivative(Op::Fwidth)),

        row("noise1", A::DESKTOP, (FLOAT, Any), &[T], S,                   Noise),
        row("noise2", A::DESKTOP, (FLOAT, Any), &[T], VEC2,                Noise),
        row("noise3", A::DESKTOP, (FLOAT, Any), &[T], VEC3,                Noise),
        row("noise4", A::DESKTOP, (FLOAT, Any), &[T], Fixed(TypeId::VEC4), Noise),
    ]
};
