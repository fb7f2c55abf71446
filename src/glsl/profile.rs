//! The profiles, and every rule in which the `chrisos` one departs from GLSL.
//!
//! The rest of the front end asks for a rule by its name here. Tables of keywords and built-ins say in their own rows
//! what the subset has, and `check/subset` has the checks that nothing else makes.

use super::language::Availability;
use crate::Limits;

/// Which language the front end takes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Profile {
    /// GLSL and GLSL ES, in the version that the source names.
    #[default]
    Glsl,
    /// The subset of ChrisOS's own compiler, with its laxities and conventions.
    ChrisOs,
    /// What OpenGL ES 2.0 takes: GLSL ES 1.00 alone.
    Gles2,
    /// What OpenGL ES 3.0 takes: GLSL ES 1.00 and 3.00.
    Gles3,
}

impl Profile {
    /// The limits that go with it.
    pub const fn limits(self) -> Limits {
        match self {
            Self::Glsl => Limits::GENERAL,
            Self::ChrisOs => Limits::CHRISOS,
            Self::Gles2 | Self::Gles3 => Limits::OPENGL_ES,
        }
    }

    /// The versions that a source may be written in.
    pub(super) const fn versions(self) -> Availability {
        match self {
            Self::Glsl => Availability::GLSL,
            Self::ChrisOs => Availability::CHRISOS,
            Self::Gles2 => Availability::ES_100,
            Self::Gles3 => Availability::ES.union(Availability::ES_3_CONTEXT),
        }
    }
}

/// Where each rule holds.
impl Availability {
    // What the subset has of later versions.
    pub const IN_AND_OUT_GLOBALS: Self = Self::since(130, 300).union(Self::CHRISOS);
    pub const REMAINDER: Self = Self::since(130, 300).union(Self::CHRISOS);
    pub const UNIFORM_INITIALIZERS: Self = Self::desktop(120).union(Self::CHRISOS);
    pub const LOCATIONS: Self = Self::since(330, 300).union(Self::ARB_EXPLICIT_ATTRIB_LOCATION).union(Self::CHRISOS);
    /// Integers become floats unasked.
    pub const IMPLICIT_FLOATS: Self = Self::desktop(120).union(Self::CHRISOS);

    // What it shares with one version or extension.
    pub const LOCALS_HIDE_PARAMETERS: Self = Self::ES_100.union(Self::CHRISOS);
    pub const VARIABLES_HIDE_NO_FUNCTION: Self = Self::GLSL_110.union(Self::CHRISOS);
    pub const SCALAR_SWIZZLES: Self = Self::ARB_420PACK.union(Self::CHRISOS);
    pub const QUALIFIERS_IN_ANY_ORDER: Self = Self::ARB_420PACK.union(Self::CHRISOS);
    pub const RETURN_CONVERTS: Self = Self::ARB_420PACK.union(Self::CHRISOS);
    /// A local `const` may be initialised with any value.
    pub const RUN_TIME_CONSTS: Self = Self::ARB_420PACK.union(Self::CHRISOS);

    // What it alone takes.
    /// Any number from 110 to 330, on any line.
    pub const LOOSE_VERSION_LINE: Self = Self::CHRISOS;
    /// `09` is nine.
    pub const DECIMALS_WITH_ZEROS: Self = Self::CHRISOS;
    /// A keyword of full GLSL is a name if the shader declares it.
    pub const FOREIGN_KEYWORDS_AS_NAMES: Self = Self::CHRISOS;
    /// A name may start with `gl_`, unless it is that of a built-in variable.
    pub const FREE_GL_NAMES: Self = Self::CHRISOS;
    /// Booleans, integers and floats convert to each other.
    pub const SCALARS_CONVERT: Self = Self::CHRISOS;
    /// Any qualifier may stand on any declaration, a `const` needs no initializer, and an input or output may have one.
    pub const LOOSE_DECLARATIONS: Self = Self::CHRISOS;
    pub const LOOP_BODIES_HIDE_COUNTERS: Self = Self::CHRISOS;
    pub const BUILT_INS_HIDE_FUNCTIONS: Self = Self::CHRISOS;
    /// Both sides of `&&` and `||` run.
    pub const EAGER_LOGIC: Self = Self::CHRISOS;
    /// What depends on no input or uniform counts as constant, since ChrisOS expands every call and loop.
    pub const CONSTANT_WHEN_UNROLLED: Self = Self::CHRISOS;
    /// A function is checked only once `main` reaches it, and so sees every global.
    pub const BODIES_CHECKED_LAST: Self = Self::CHRISOS;
    /// The restrictions and conventions of `check/subset` and `parse/features`.
    pub const SUBSET_RULES: Self = Self::CHRISOS;

    // What it alone lacks.
    pub const PREPROCESSOR: Self = Self::GLSL;
    pub const WARNINGS: Self = Self::GLSL;
    pub const EMPTY_SHADERS: Self = Self::GLSL;
    /// A missing `;` is reported at the end of its line, not at the next token.
    pub const SEMICOLON_HINTS: Self = Self::GLSL;
}
