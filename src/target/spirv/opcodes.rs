//! The operations that are one SPIR-V instruction, with the same operands.

use spirv::{GlslStd450Op as Std, Op as Spv};

use crate::csir::{Op, Scalar};

#[derive(Clone, Copy)]
pub(super) enum Opcode {
    Core(Spv),
    /// Of the standard library, `GLSL.std.450`.
    Standard(Std),
}

/// The instruction for `op`, whose first operand is of `kind`.
pub(super) fn opcode(op: Op, kind: Scalar) -> Option<Opcode> {
    core(op, kind).map(Opcode::Core).or_else(|| standard(op, kind).map(Opcode::Standard))
}

fn by_kind<T>(kind: Scalar, float: T, int: T, uint: T) -> T {
    match kind {
        Scalar::Int => int,
        Scalar::Uint => uint,
        _ => float,
    }
}

fn core(op: Op, kind: Scalar) -> Option<Spv> {
    let pick = |float, int, uint| by_kind(kind, float, int, uint);
    Some(match op {
        Op::Add => pick(Spv::FAdd, Spv::IAdd, Spv::IAdd),
        Op::Subtract => pick(Spv::FSub, Spv::ISub, Spv::ISub),
        Op::Multiply => pick(Spv::FMul, Spv::IMul, Spv::IMul),
        Op::Divide => pick(Spv::FDiv, Spv::SDiv, Spv::UDiv),
        Op::Mod => pick(Spv::FMod, Spv::SMod, Spv::UMod),
        Op::Rem => pick(Spv::FRem, Spv::SRem, Spv::UMod),
        Op::Negate => pick(Spv::FNegate, Spv::SNegate, Spv::SNegate),
        Op::VectorTimesScalar => Spv::VectorTimesScalar,
        Op::MatrixTimesScalar => Spv::MatrixTimesScalar,
        Op::MatrixTimesVector => Spv::MatrixTimesVector,
        Op::VectorTimesMatrix => Spv::VectorTimesMatrix,
        Op::MatrixTimesMatrix => Spv::MatrixTimesMatrix,
        Op::OuterProduct => Spv::OuterProduct,
        Op::Transpose => Spv::Transpose,
        Op::Dot => Spv::Dot,
        Op::Dfdx => Spv::DPdx,
        Op::DfdxFine => Spv::DPdxFine,
        Op::DfdxCoarse => Spv::DPdxCoarse,
        Op::Dfdy => Spv::DPdy,
        Op::DfdyFine => Spv::DPdyFine,
        Op::DfdyCoarse => Spv::DPdyCoarse,
        Op::Fwidth => Spv::Fwidth,
        Op::FwidthFine => Spv::FwidthFine,
        Op::FwidthCoarse => Spv::FwidthCoarse,
        Op::Equal if kind == Scalar::Bool => Spv::LogicalEqual,
        Op::NotEqual if kind == Scalar::Bool => Spv::LogicalNotEqual,
        Op::Equal => pick(Spv::FOrdEqual, Spv::IEqual, Spv::IEqual),
        Op::NotEqual => pick(Spv::FUnordNotEqual, Spv::INotEqual, Spv::INotEqual),
        Op::Less => pick(Spv::FOrdLessThan, Spv::SLessThan, Spv::ULessThan),
        Op::LessEqual => pick(Spv::FOrdLessThanEqual, Spv::SLessThanEqual, Spv::ULessThanEqual),
        Op::Greater => pick(Spv::FOrdGreaterThan, Spv::SGreaterThan, Spv::UGreaterThan),
        Op::GreaterEqual => pick(Spv::FOrdGreaterThanEqual, Spv::SGreaterThanEqual, Spv::UGreaterThanEqual),
        Op::All => Spv::All,
        Op::Any => Spv::Any,
        Op::And => Spv::LogicalAnd,
        Op::Or => Spv::LogicalOr,
        Op::Not => Spv::LogicalNot,
        Op::Logand => Spv::BitwiseAnd,
        Op::Logior => Spv::BitwiseOr,
        Op::Logxor => Spv::BitwiseXor,
        Op::Lognot => Spv::Not,
        Op::ShiftLeft => Spv::ShiftLeftLogical,
        Op::ShiftRight if kind == Scalar::Int => Spv::ShiftRightArithmetic,
        Op::ShiftRight => Spv::ShiftRightLogical,
        Op::BitCount => Spv::BitCount,
        Op::BitReverse => Spv::BitReverse,
        Op::AddCarry => Spv::IAddCarry,
        Op::SubtractBorrow => Spv::ISubBorrow,
        Op::MultiplyExtended if kind == Scalar::Int => Spv::SMulExtended,
        Op::MultiplyExtended => Spv::UMulExtended,
        Op::IsNan => Spv::IsNan,
        Op::IsInf => Spv::IsInf,
        Op::Select => Spv::Select,
        Op::Construct => Spv::CompositeConstruct,
        Op::Extract => Spv::CompositeExtract,
        Op::ExtractDynamic => Spv::VectorExtractDynamic,
        Op::InsertDynamic => Spv::VectorInsertDynamic,
        Op::Bitcast => Spv::Bitcast,
        Op::Call => Spv::FunctionCall,
        _ => return None,
    })
}

fn standard(op: Op, kind: Scalar) -> Option<Std> {
    let pick = |float, int, uint| by_kind(kind, float, int, uint);
    Some(match op {
        Op::Abs => pick(Std::FAbs, Std::SAbs, Std::SAbs),
        Op::Sign => pick(Std::FSign, Std::SSign, Std::SSign),
        Op::Min => pick(Std::FMin, Std::SMin, Std::UMin),
        Op::Max => pick(Std::FMax, Std::SMax, Std::UMax),
        Op::Clamp => pick(Std::FClamp, Std::SClamp, Std::UClamp),
        Op::Determinant => Std::Determinant,
        Op::Inverse => Std::MatrixInverse,
        Op::Floor => Std::Floor,
        Op::Ceiling => Std::Ceil,
        Op::Truncate => Std::Trunc,
        Op::Round => Std::RoundEven,
        Op::Sqrt => Std::Sqrt,
        Op::InverseSqrt => Std::InverseSqrt,
        Op::Exp => Std::Exp,
        Op::Exp2 => Std::Exp2,
        Op::Log => Std::Log,
        Op::Log2 => Std::Log2,
        Op::Sin => Std::Sin,
        Op::Cos => Std::Cos,
        Op::Tan => Std::Tan,
        Op::Asin => Std::Asin,
        Op::Acos => Std::Acos,
        Op::Atan => Std::Atan,
        Op::Sinh => Std::Sinh,
        Op::Cosh => Std::Cosh,
        Op::Tanh => Std::Tanh,
        Op::Asinh => Std::Asinh,
        Op::Acosh => Std::Acosh,
        Op::Atanh => Std::Atanh,
        Op::Power => Std::Pow,
        Op::Atan2 => Std::Atan2,
        Op::Fma => Std::Fma,
        Op::Mix => Std::FMix,
        Op::Smoothstep => Std::SmoothStep,
        Op::Norm => Std::Length,
        Op::Distance => Std::Distance,
        Op::Normalize => Std::Normalize,
        Op::Reflect => Std::Reflect,
        Op::FaceForward => Std::FaceForward,
        Op::Cross => Std::Cross,
        Op::Refract => Std::Refract,
        Op::FindMsb if kind == Scalar::Int => Std::FindSMsb,
        Op::FindMsb => Std::FindUMsb,
        Op::FindLsb => Std::FindILsb,
        Op::Frexp => Std::FrexpStruct,
        Op::PackUnorm4x8 => Std::PackUnorm4x8,
        Op::PackSnorm4x8 => Std::PackSnorm4x8,
        Op::PackUnorm2x16 => Std::PackUnorm2x16,
        Op::PackSnorm2x16 => Std::PackSnorm2x16,
        Op::PackHalf2x16 => Std::PackHalf2x16,
        Op::UnpackUnorm4x8 => Std::UnpackUnorm4x8,
        Op::UnpackSnorm4x8 => Std::UnpackSnorm4x8,
        Op::UnpackUnorm2x16 => Std::UnpackUnorm2x16,
        Op::UnpackSnorm2x16 => Std::UnpackSnorm2x16,
        Op::UnpackHalf2x16 => Std::UnpackHalf2x16,
        Op::InterpolateAtCentroid => Std::InterpolateAtCentroid,
        Op::InterpolateAtSample => Std::InterpolateAtSample,
        Op::InterpolateAtOffset => Std::InterpolateAtOffset,
        _ => return None,
    })
}

pub(super) fn conversion(from: Scalar, to: Scalar) -> Spv {
    match to {
        _ if from.is_integer() && to.is_integer() => Spv::Bitcast,
        Scalar::Int => Spv::ConvertFToS,
        Scalar::Uint => Spv::ConvertFToU,
        _ => by_kind(from, Spv::FConvert, Spv::ConvertSToF, Spv::ConvertUToF),
    }
}
