//! OpenGL ES's C functions. Khronos's headers declare them, and its specification documents them.
//!
//! Each finds the thread's context, turns numbers and pointers into types, and calls one method of `Gl`.

/// Defines C functions, and `entry_point`, which finds them by name.
///
/// `fn glName | glAlias (gl, argument: Type) -> Type = refused { body }` exports the first name. The body gives a
/// `Result`. On an error, or without a context, the function returns `refused`.
macro_rules! entry_points {
    ($(fn $name:ident $(| $alias:ident)* ($gl:ident $(, $argument:ident: $type:ty)* $(,)?)
        $(-> $returned:ty = $refused:literal)? $body:block)*) => {
        $(export! {
            fn $name($($argument: $type),*) $(-> $returned)? {
                #[allow(clippy::zero_ptr, reason = "one form serves numbers and pointers")]
                let refused = || { $($refused as $returned)? };
                let Some(mut locked) = $crate::ffi::gl::enter() else { return refused() };
                #[allow(clippy::undocumented_unsafe_blocks, reason = "all of them rest on the caller's promise")]
                let call = |$gl: &mut $crate::gl::Gl| -> $crate::gl::error::Result<_> { $body };
                match call(&mut locked.gl()) {
                    Ok(value) => value,
                    Err(error) => {
                        locked.refuse(error);
                        refused()
                    }
                }
            }
        })*

        pub(super) fn entry_point(name: &[u8]) -> Option<*const ()> {
            const TABLE: &[$crate::ffi::gl::EntryPoint] = &[$($crate::ffi::gl::EntryPoint {
                names: concat!(stringify!($name) $(, " ", stringify!($alias))*),
                function: $name::call as *const (),
            }),*];
            $crate::ffi::gl::find(TABLE, name)
        }
    };
}

macro_rules! files {
    ($($file:ident),*) => {
        /// The function of this name, or of this extension's name for it.
        pub(crate) fn proc_address(name: &[u8]) -> Option<*const ()> {
            [$($file::entry_point),*].iter().find_map(|entry_point| entry_point(name))
        }
    };
}

mod buffer;
mod debug;
mod draw;
mod feedback;
mod framebuffer;
mod get;
mod pointers;
mod program;
mod query;
mod raster;
mod sampler;
mod shader;
mod texture;
mod uniform;
mod vertex_array;

use debug::announcing;

files!(
    announcing,
    buffer,
    debug,
    draw,
    feedback,
    framebuffer,
    get,
    program,
    query,
    raster,
    sampler,
    shader,
    texture,
    uniform,
    vertex_array
);

/// Locks the thread's context. Some three hundred copies of this would cost more than the call does.
#[inline(never)]
fn enter<'call>() -> Option<crate::gl::Locked<'call>> {
    super::egl::thread::gl_context().map(crate::gl::Context::lock)
}

struct EntryPoint {
    /// With spaces between them.
    names: &'static str,
    function: *const (),
}

fn find(table: &[EntryPoint], name: &[u8]) -> Option<*const ()> {
    let entry = table.iter().find(|entry| entry.names.split(' ').any(|known| known.as_bytes() == name))?;
    Some(entry.function)
}
