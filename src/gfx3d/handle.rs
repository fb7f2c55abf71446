//! Owners, and the numbers by which they know their objects.

/// Whom an object belongs to, such as an app. A negative owner may use everybody's objects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Owner(pub i32);

impl Owner {
    /// The kernel itself.
    pub const KERNEL: Self = Self(0);

    pub(super) fn may_use_all(self) -> bool {
        self.0 < 0
    }

    pub(super) fn is_app(self) -> bool {
        self.0 > 0
    }
}

/// A number with the generation in its high 16 bits, and one more than its place in the directory in the low.
pub(super) trait Handle: Copy + From<u32> + Into<u32> {
    const KIND: Kind;
}

macro_rules! handles {
    ($($(#[$doc:meta])* $name:ident $word:literal)*) => {
        /// A kind of object. Each has a table, and handles, of its own.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
        #[non_exhaustive]
        pub enum Kind {
            $(#[doc = concat!("A [`", stringify!($name), "`].")] #[strum(to_string = $word)] $name,)*
        }

        pub(super) const KINDS: usize = [$(Kind::$name),*].len();

        $(
            $(#[$doc])*
            ///
            /// As a number it is never 0, and is safe to hand to an app and back: every call checks it.
            #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
            pub struct $name(u32);

            impl Handle for $name {
                const KIND: Kind = Kind::$name;
            }

            impl From<u32> for $name {
                fn from(number: u32) -> Self {
                    Self(number)
                }
            }

            impl From<$name> for u32 {
                fn from(handle: $name) -> u32 {
                    handle.0
                }
            }
        )*
    };
}

handles! {
    /// Pipeline state, bindings and a frame.
    Context "context"
    /// What a frame is drawn into.
    Target "target"
    /// Vertices, with or without indices.
    Mesh "mesh"
    /// Texels, and how they are read.
    Texture "texture"
    /// A program, prepared for one context.
    Instance "program"
}
