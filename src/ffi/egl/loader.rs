//! What Linux's dynamic loader needs to be told.

use std::ffi::{CStr, OsStr, c_char, c_int, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use libloading::os::unix::{Library, RTLD_LAZY};

const RTLD_NOLOAD: c_int = 4;

#[derive(Default)]
#[repr(C)]
struct AddressInfo {
    file: *const c_char,
    rest: [usize; 3],
}

unsafe extern "C" {
    fn dladdr(address: *const c_void, info: *mut AddressInfo) -> c_int;
}

/// The file from which `address` was loaded, which has to stay loaded.
fn file_of(address: *const c_void) -> Option<&'static Path> {
    let mut info = AddressInfo::default();
    // SAFETY: it takes any address, and gives a name that lives as long as the library.
    let name = unsafe { (dladdr(address, &mut info) != 0 && !info.file.is_null()).then(|| CStr::from_ptr(info.file)) };
    Some(OsStr::from_bytes(name?.to_bytes()).as_ref())
}

/// SDL and GLFW unload EGL when they end, which would take the code from under our threads.
pub(super) fn stay_loaded() {
    if let Some(file) = file_of(stay_loaded as *const c_void) {
        // SAFETY: this loads nothing. It fails where we are part of the program itself, which stays anyway.
        std::mem::forget(unsafe { Library::open(Some(file), RTLD_LAZY | RTLD_NOLOAD) });
    }
}

/// Makes virglrenderer draw with the system's EGL.
///
/// It calls EGL through libepoxy, which would load `libEGL.so.1` by name, and so get us. libepoxy exports the
/// pointers that it calls through, so this fills them from the library that lies beside it.
#[cfg(feature = "virglrenderer")]
pub(super) fn point_epoxy_at_the_system() -> Result<(), libloading::Error> {
    use std::mem::ManuallyDrop;
    // SAFETY: both may be loaded at any time, and stay. Each `epoxy_` symbol is a pointer to such a function.
    unsafe {
        let epoxy = ManuallyDrop::new(Library::new("libepoxy.so.0")?);
        let home = file_of(*epoxy.get(b"epoxy_has_egl")?).unwrap_or(Path::new(""));
        let system = ManuallyDrop::new(Library::new(home.with_file_name("libEGL.so.1"))?);
        for function in super::functions().filter(|function| !function.name.ends_with("EXT")) {
            let pointer = *epoxy.get::<*mut *const c_void>(format!("epoxy_{}", function.name).as_bytes())?;
            pointer.write(*system.get(function.name.as_bytes())?);
        }
    }
    Ok(())
}
