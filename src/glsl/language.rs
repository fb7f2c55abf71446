//! Which language a shader is written in: its version, its extensions, or the `chrisos` subset.

use core::fmt;

use crate::csir::Dialect;

bitflags::bitflags! {
    /// Where something exists: in any of these versions, or with any of these extensions.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(crate) struct Availability: u32 {
        const GLSL_110 = 1 << 0;
        const GLSL_120 = 1 << 1;
        const GLSL_130 = 1 << 2;
        const GLSL_140 = 1 << 3;
        const GLSL_150 = 1 << 4;
        const GLSL_330 = 1 << 5;
        const ES_100 = 1 << 6;
        const ES_300 = 1 << 7;
        /// The `chrisos` profile, which is none of the versions, whatever its `#version` says.
        const CHRISOS = 1 << 8;
        /// The `#version` line says `compatibility`.
        const COMPATIBILITY = 1 << 9;

        const ARB_DRAW_BUFFERS = 1 << 10;
        const ARB_EXPLICIT_ATTRIB_LOCATION = 1 << 11;
        const ARB_SHADER_BIT_ENCODING = 1 << 12;
        const ARB_SHADER_TEXTURE_LOD = 1 << 13;
        const ARB_TEXTURE_RECTANGLE = 1 << 14;
        const EXT_SHADER_TEXTURE_LOD = 1 << 15;
        const EXT_TEXTURE_ARRAY = 1 << 16;
        const OES_STANDARD_DERIVATIVES = 1 << 17;
        const OES_TEXTURE_3D = 1 << 18;
        const ARB_UNIFORM_BUFFER_OBJECT = 1 << 19;
        const ARB_420PACK = 1 << 20;
        const EXT_DRAW_BUFFERS = 1 << 21;
        const EXT_FRAG_DEPTH = 1 << 22;

        /// The shader is for an OpenGL ES 3 context, whichever its version.
        const ES_3_CONTEXT = 1 << 23;
    }
}

impl Availability {
    pub const DESKTOP: Self = Self::desktop(110);
    pub const ES: Self = Self::ES_100.union(Self::ES_300);
    /// Every version, but not the `chrisos` subset.
    pub const GLSL: Self = Self::DESKTOP.union(Self::ES);
    pub const EVERYWHERE: Self = Self::GLSL.union(Self::CHRISOS);
    pub const UNIFORM_BLOCKS: Self = Self::since(140, 300).union(Self::ARB_UNIFORM_BUFFER_OBJECT);

    /// Desktop GLSL from version `first` on.
    pub const fn desktop(first: u16) -> Self {
        Self::from_version(first, false)
    }

    /// Desktop GLSL from version `desktop` on, and GLSL ES from version `es` on.
    pub const fn since(desktop: u16, es: u16) -> Self {
        Self::desktop(desktop).union(Self::from_version(es, true))
    }

    const fn from_version(first: u16, es: bool) -> Self {
        let (mut found, mut index) = (Self::empty(), 0);
        while index < Version::ALL.len() {
            let version = Version::ALL[index];
            if version.is_es() == es && version.number >= first {
                found = found.union(version.flag);
            }
            index += 1;
        }
        found
    }

    pub fn versions(self) -> impl Iterator<Item = Version> {
        Version::ALL.iter().copied().filter(move |version| self.contains(version.flag))
    }

    pub fn version_numbered(self, number: u32) -> Option<Version> {
        self.versions().find(|version| u32::from(version.number) == number)
    }

    /// What may follow `#version`, as in "150, 330 or 100".
    pub fn directives(self) -> impl fmt::Display {
        fmt::from_fn(move |f| {
            let last = self.versions().count().saturating_sub(1);
            self.versions().enumerate().try_for_each(|(position, version)| match position {
                0 => f.write_str(version.directive),
                _ if position == last => write!(f, " or {}", version.directive),
                _ => write!(f, ", {}", version.directive),
            })
        })
    }

    pub fn extensions(self) -> impl Iterator<Item = &'static Extension> {
        EXTENSIONS.iter().filter(move |extension| self.contains(extension.flag))
    }
}

/// A version of GLSL or GLSL ES. No number belongs to both.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Version {
    pub number: u16,
    /// What follows `#version`.
    pub directive: &'static str,
    pub flag: Availability,
}

impl Version {
    const ALL: [Self; 8] = [
        Self { number: 110, directive: "110", flag: Availability::GLSL_110 },
        Self { number: 120, directive: "120", flag: Availability::GLSL_120 },
        Self { number: 130, directive: "130", flag: Availability::GLSL_130 },
        Self { number: 140, directive: "140", flag: Availability::GLSL_140 },
        Self { number: 150, directive: "150", flag: Availability::GLSL_150 },
        Self { number: 330, directive: "330", flag: Availability::GLSL_330 },
        Self { number: 100, directive: "100", flag: Availability::ES_100 },
        Self { number: 300, directive: "300 es", flag: Availability::ES_300 },
    ];

    pub const fn is_es(self) -> bool {
        Availability::ES.contains(self.flag)
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let family = if self.is_es() { "GLSL ES" } else { "GLSL" };
        write!(f, "{family} {}.{:02}", self.number / 100, self.number % 100)
    }
}

/// An extension that `#extension` can enable.
pub(crate) struct Extension {
    pub name: &'static str,
    pub flag: Availability,
    /// The versions that it extends.
    pub extends: Availability,
}

impl Extension {
    const fn new(name: &'static str, flag: Availability, extends: Availability) -> Self {
        Self { name, flag, extends }
    }
}

pub(crate) static EXTENSIONS: [Extension; 13] = {
    use Availability as A;
    [
        Extension::new("GL_ARB_draw_buffers", A::ARB_DRAW_BUFFERS, A::DESKTOP),
        Extension::new("GL_ARB_explicit_attrib_location", A::ARB_EXPLICIT_ATTRIB_LOCATION, A::DESKTOP),
        Extension::new("GL_ARB_shader_bit_encoding", A::ARB_SHADER_BIT_ENCODING, A::desktop(130)),
        Extension::new("GL_ARB_shader_texture_lod", A::ARB_SHADER_TEXTURE_LOD, A::DESKTOP),
        Extension::new("GL_ARB_shading_language_420pack", A::ARB_420PACK, A::desktop(130)),
        Extension::new("GL_ARB_texture_rectangle", A::ARB_TEXTURE_RECTANGLE, A::DESKTOP),
        Extension::new("GL_ARB_uniform_buffer_object", A::ARB_UNIFORM_BUFFER_OBJECT, A::DESKTOP),
        Extension::new("GL_EXT_draw_buffers", A::EXT_DRAW_BUFFERS, A::ES_100),
        Extension::new("GL_EXT_frag_depth", A::EXT_FRAG_DEPTH, A::ES_100),
        Extension::new("GL_EXT_shader_texture_lod", A::EXT_SHADER_TEXTURE_LOD, A::ES_100),
        Extension::new("GL_EXT_texture_array", A::EXT_TEXTURE_ARRAY, A::DESKTOP),
        Extension::new("GL_OES_standard_derivatives", A::OES_STANDARD_DERIVATIVES, A::ES_100),
        Extension::new("GL_OES_texture_3D", A::OES_TEXTURE_3D, A::ES_100),
    ]
};

/// The language of one shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Language {
    /// `None` in the `chrisos` profile.
    version: Option<Version>,
    enabled: Availability,
}

impl Language {
    /// That of the `chrisos` profile, which has no version.
    pub const SUBSET: Self = Self { version: None, enabled: Availability::CHRISOS };

    pub fn new(version: Version) -> Self {
        // By its own specification, this one extension is on until a shader turns it off.
        let implied = if version.is_es() { Availability::empty() } else { Availability::ARB_TEXTURE_RECTANGLE };
        Self { version: Some(version), enabled: version.flag | implied }
    }

    /// Whether what exists in `availability` exists here.
    pub fn has(self, availability: Availability) -> bool {
        self.enabled.intersects(availability)
    }

    pub fn set(&mut self, flags: Availability, enabled: bool) {
        self.enabled.set(flags, enabled);
    }

    pub fn version(self) -> Option<Version> {
        self.version
    }

    pub fn is_es(self) -> bool {
        self.has(Availability::ES)
    }

    pub fn dialect(self) -> Dialect {
        match self.version {
            None => Dialect::ChrisOs,
            Some(version) if version.is_es() => Dialect::GlslEs(version.number),
            Some(version) => Dialect::Glsl(version.number),
        }
    }
}

impl fmt::Display for Language {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.version {
            Some(version) => version.fmt(f),
            None => f.write_str("the ChrisOS subset"),
        }
    }
}
