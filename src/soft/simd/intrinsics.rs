//! What the lanes of each processor are written with.

/// The same bits, as another type of register.
macro_rules! cast {
    ($value:expr) => {
        core::mem::transmute($value)
    };
}

/// Defines methods whose bodies use intrinsics.
macro_rules! methods {
    ($(fn $name:ident$(<const $constant:ident>)?($($operand:ident: $ty:ty),*) -> $result:ty $body:block)*) => {$(
        #[cfg_attr(not(debug_assertions), inline(always))]
        #[allow(unused_unsafe, clippy::missing_transmute_annotations, clippy::useless_transmute)]
        fn $name$(<const $constant: i32>)?(self, $($operand: $ty),*) -> $result {
            // SAFETY: `self` exists only where its instructions do, and any bits are valid in any register type.
            unsafe { $body }
        }
    )*};
}

pub(super) use {cast, methods};
