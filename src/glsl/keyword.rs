//! Which words each language keeps for itself.

use super::language::Availability as A;
use super::literal::Literal;
use super::sampler::Sampler;
use super::token::TokenKind;
use super::tree::{BasicType, Qualifier};
use crate::csir::{Scalar, TypeId};

/// A keyword that is no type, qualifier or literal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub(super) enum Keyword {
    Break,
    Case,
    Continue,
    Default,
    Discard,
    Do,
    Else,
    For,
    If,
    Layout,
    Precision,
    Return,
    Struct,
    Switch,
    While,
}

/// The types that a misspelt name is compared with.
#[rustfmt::skip]
pub(super) const COMMON_TYPES: [&str; 15] = [
    "void", "bool", "int", "float", "vec2", "vec3", "vec4", "ivec2", "ivec3", "ivec4", "mat2", "mat3", "mat4",
    "sampler2D", "samplerCube",
];

const SINCE_120: A = A::since(120, 300);
const SINCE_130: A = A::since(130, 300);
const PRECISION: A = A::since(130, 100);

/// What `word` means where it is a keyword, and where that is.
pub(super) fn meaning(word: &str) -> Option<(TokenKind, A)> {
    let keyword = |keyword, availability| Some((TokenKind::Keyword(keyword), availability));
    let qualifier = |qualifier, availability| Some((TokenKind::Qualifier(qualifier), availability));
    match word {
        "true" | "false" => Some((TokenKind::Literal(Literal::Bool(word == "true")), A::EVERYWHERE)),
        "if" => keyword(Keyword::If, A::EVERYWHERE),
        "else" => keyword(Keyword::Else, A::EVERYWHERE),
        "for" => keyword(Keyword::For, A::EVERYWHERE),
        "return" => keyword(Keyword::Return, A::EVERYWHERE),
        "discard" => keyword(Keyword::Discard, A::EVERYWHERE),
        "while" => keyword(Keyword::While, A::GLSL),
        "do" => keyword(Keyword::Do, A::GLSL),
        "break" => keyword(Keyword::Break, A::GLSL),
        "continue" => keyword(Keyword::Continue, A::GLSL),
        "struct" => keyword(Keyword::Struct, A::GLSL),
        "switch" => keyword(Keyword::Switch, SINCE_130),
        "case" => keyword(Keyword::Case, SINCE_130),
        "default" => keyword(Keyword::Default, SINCE_130),
        "precision" => keyword(Keyword::Precision, PRECISION),
        "layout" => keyword(Keyword::Layout, A::UNIFORM_BLOCKS | A::LOCATIONS | A::ARB_420PACK),
        "const" => qualifier(Qualifier::Const, A::EVERYWHERE),
        "uniform" => qualifier(Qualifier::Uniform, A::EVERYWHERE),
        "in" => qualifier(Qualifier::In, A::EVERYWHERE),
        "out" => qualifier(Qualifier::Out, A::EVERYWHERE),
        "inout" => qualifier(Qualifier::InOut, A::GLSL),
        "attribute" => qualifier(Qualifier::Attribute, A::DESKTOP | A::ES_100),
        "varying" => qualifier(Qualifier::Varying, A::DESKTOP | A::ES_100),
        "invariant" => qualifier(Qualifier::Invariant, A::since(120, 100)),
        "centroid" => qualifier(Qualifier::Centroid, SINCE_120),
        "flat" => qualifier(Qualifier::Flat, SINCE_130),
        "smooth" => qualifier(Qualifier::Smooth, SINCE_130 | A::CHRISOS),
        "noperspective" => qualifier(Qualifier::NoPerspective, A::desktop(130)),
        "lowp" => qualifier(Qualifier::Lowp, PRECISION),
        "mediump" => qualifier(Qualifier::Mediump, PRECISION),
        "highp" => qualifier(Qualifier::Highp, PRECISION),
        _ => {
            let plain = plain_type(word).map(|(ty, availability)| (BasicType::Plain(ty), availability));
            let sampler = || Sampler::named(word).map(|sampler| (BasicType::Sampler(sampler.ty), sampler.availability));
            plain.or_else(sampler).map(|(ty, availability)| (TokenKind::Type(ty), availability))
        }
    }
}

/// Where `word` is a keyword, for the message about a name that is unknown here.
pub(crate) fn availability(word: &str) -> A {
    meaning(word).map_or(A::empty(), |(_, availability)| availability)
}

fn plain_type(word: &str) -> Option<(TypeId, A)> {
    let vector = |scalar, size: u8| TypeId::vector(scalar, size - b'0');
    let matrix = |columns: u8, rows: u8| TypeId::matrix(Scalar::Float, columns - b'0', rows - b'0');
    Some(match *word.as_bytes() {
        [b'v', b'e', b'c', size @ b'2'..=b'4'] => (vector(Scalar::Float, size), A::EVERYWHERE),
        [b'i', b'v', b'e', b'c', size @ b'2'..=b'4'] => (vector(Scalar::Int, size), A::EVERYWHERE),
        [b'b', b'v', b'e', b'c', size @ b'2'..=b'4'] => (vector(Scalar::Bool, size), A::GLSL),
        [b'u', b'v', b'e', b'c', size @ b'2'..=b'4'] => (vector(Scalar::Uint, size), SINCE_130),
        [b'm', b'a', b't', size @ b'2'] => (matrix(size, size), A::GLSL),
        [b'm', b'a', b't', size @ b'3'..=b'4'] => (matrix(size, size), A::EVERYWHERE),
        [b'm', b'a', b't', columns @ b'2'..=b'4', b'x', rows @ b'2'..=b'4'] => (matrix(columns, rows), SINCE_120),
        _ => match word {
            "void" => (TypeId::VOID, A::EVERYWHERE),
            "bool" => (TypeId::BOOL, A::EVERYWHERE),
            "int" => (TypeId::INT, A::EVERYWHERE),
            "float" => (TypeId::FLOAT, A::EVERYWHERE),
            "uint" => (TypeId::UINT, SINCE_130),
            _ => return None,
        },
    })
}

#[rustfmt::skip]
const RESERVED_IN_GLSL: &[&str] = &[
    "asm", "cast", "class", "default", "double", "dvec2", "dvec3", "dvec4", "enum", "extern", "external", "fixed",
    "fvec2", "fvec3", "fvec4", "goto", "half", "hvec2", "hvec3", "hvec4", "inline", "input", "interface", "long",
    "namespace", "noinline", "output", "public", "sampler1D", "sampler1DShadow", "sampler2DRect", "sampler2DRectShadow",
    "sampler2DShadow", "sampler3D", "sampler3DRect", "short", "sizeof", "static", "switch", "template", "this",
    "typedef", "union", "unsigned", "using",
];

/// Where `word` cannot be a name, although it may have no meaning there.
pub(super) fn reserved_in(word: &str) -> A {
    match word {
        _ if RESERVED_IN_GLSL.contains(&word) => A::GLSL,
        "attribute" | "varying" | "volatile" => A::EVERYWHERE,
        "packed" => A::DESKTOP | A::ES_100,
        "lowp" | "mediump" | "highp" => A::desktop(120) | A::CHRISOS,
        "precision" => A::desktop(120),
        "flat" => A::ES | A::CHRISOS,
        "superp" => A::since(130, 100),
        "active" | "common" | "filter" | "partition" | "samplerBuffer" => SINCE_130,
        "row_major" | "image1DShadow" | "image2DShadow" | "image1DArrayShadow" | "image2DArrayShadow" => {
            A::desktop(130)
        }
        "atomic_uint" | "resource" | "subroutine" => A::ES_300,
        "coherent" | "noperspective" | "patch" | "readonly" | "restrict" | "sample" | "writeonly" => {
            A::ES_300 | A::CHRISOS
        }
        "centroid" | "inout" | "invariant" | "precise" | "shared" => A::CHRISOS,
        _ if is_image_type(word) => SINCE_130,
        _ if Sampler::named(word).is_some() => A::ES_300,
        _ => A::empty(),
    }
}

fn is_image_type(word: &str) -> bool {
    let shape = word.strip_prefix("image").or_else(|| word.strip_prefix(['i', 'u'])?.strip_prefix("image"));
    matches!(shape, Some("1D" | "2D" | "3D" | "Cube" | "1DArray" | "2DArray" | "Buffer"))
}
