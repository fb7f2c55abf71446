//! The rules, each as the way to break it.

use crate::csir::Misfit;

/// A broken rule of the IR. Its text says what would fit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(test, derive(strum::EnumCount))]
#[expect(missing_docs, reason = "each message describes its variant")]
#[non_exhaustive]
pub enum Violation {
    #[error("the shader needs more than the scratch memory limit")]
    OutOfMemory,

    #[error("a struct has one member or more, each of data; only its last may be an array without a length")]
    StructMembers,
    #[error("the members of a struct have different names")]
    MemberNames,

    #[error("a global lives in any space but :function, and in :workgroup only in a compute shader")]
    GlobalSpace,
    #[error("such a global holds booleans, numbers, or composites of them of a known size")]
    GlobalType,
    #[error("a buffer or a block holds a struct; only that of a :storage buffer may end in an array without a length")]
    BufferType,
    #[error("a :handle holds one texture or storage image, of a shape that GLSL has")]
    HandleType,
    #[error("an option does not belong to such a global")]
    GlobalOption,
    #[error("an initializer is a constant of its global's type")]
    Initializer,
    #[error("a buffer or a handle has a :binding")]
    MissingBinding,
    #[error("each buffer and handle has a binding of its own in its group")]
    SharedBinding,
    #[error("an input or output has either a :location or a :built-in; in a compute shader, a :built-in")]
    MissingLocation,
    #[error("each input, and each output, has locations or a built-in of its own")]
    SharedLocation,
    #[error("the stage has no such built-in as this input or output")]
    BuiltInStage,
    #[error("the built-in has another type")]
    BuiltInType,
    #[error(
        "an input or output holds no booleans, a vertex shader's input no struct, \
         and a fragment shader's output only scalars and vectors of 32 bits, or arrays of them"
    )]
    InterfaceType,
    #[error("a fragment shader's input of integers or doubles has :interpolation :flat")]
    NotFlat,
    #[error("this is an array with a value for each vertex of the patch or primitive, unless it is :patch t")]
    PerVertex,

    #[error("a function returns data or :void")]
    ResultType,
    #[error("a parameter is data, or a pointer to a :function, :private, :workgroup or :handle variable")]
    ParameterType,
    #[error("no function calls itself, directly or through others")]
    Recursion,
    #[error("the body is empty: a block ends in a terminator, such as (:return)")]
    EmptyBody,

    #[error("a module has an entry point, such as (:entry-point main)")]
    MissingEntryPoint,
    #[error("an entry point has no parameters, and returns :void")]
    EntryPointSignature,
    #[error("an option belongs to another stage")]
    ForeignOption,
    #[error("the stage needs an option")]
    MissingOption,

    #[error("a block ends in a terminator, such as (:return), (:exit-if), (:continue) or (:next-iteration)")]
    MissingTerminator,
    #[error("nothing follows a terminator in its block")]
    AfterTerminator,
    #[error("only (:unreachable) follows a construct that no exit leaves")]
    AfterEndlessConstruct,
    #[error("the markers of a function's parameters and constructs are out of order")]
    Markers,
    #[error("an operand is defined before its use, in its block or one around it")]
    Undefined,
    #[error("{0}")]
    Operands(Misfit),
    #[error("the instruction is not of the type that its operation gives")]
    ResultMismatch,
    #[error("only arithmetic and conversions that give floats are exact")]
    Exact,
    #[error("the operation belongs to another stage")]
    Stage,
    #[error(":exit-if ends a block of an :if")]
    StrayExitIf,
    #[error(":exit-loop and :continue end the body of a :loop, or a block of an :if in it")]
    StrayLoopExit,
    #[error(":next-iteration and :break-if end the continuing block of a :loop")]
    StrayIteration,
    #[error("an exit gives a value of the type of what it leaves, or none for :void")]
    ExitValue,
    #[error("this writes memory that may only be read")]
    ReadOnly,
    #[error("this reads an image that may only be written")]
    WriteOnly,
    #[error("a pointer is passed only to a whole variable; copy the part into a :var of its own")]
    PartialPointer,
}
