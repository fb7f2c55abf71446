//! What is fuzzed. A target panics, or is stopped by the sanitizer, only for a bug.

#[cfg(feature = "ffi")]
mod calls;
mod device;
#[path = "../../virgl/fake.rs"]
mod fake;
#[cfg(all(feature = "ffi", feature = "gles"))]
mod gl;
mod input;
mod pipeline;
mod shaders;

use std::path::Path;

use chrisgfx::Limits;

pub struct Target {
    pub name: &'static str,
    /// Gives whether the input got as far as a draw or a dispatch.
    pub run: fn(&[u8]) -> bool,
    seeds: fn(tests: &Path) -> Vec<Vec<u8>>,
}

pub const TARGETS: &[Target] = &[
    Target { name: "glsl", run: shaders::glsl, seeds: shaders::glsl_seeds },
    Target { name: "csir", run: shaders::csir, seeds: shaders::csir_seeds },
    Target { name: "csi", run: shaders::csi, seeds: shaders::csi_seeds },
    Target { name: "device", run: device::run, seeds: input::seeds },
    #[cfg(feature = "ffi")]
    Target { name: "calls", run: calls::run, seeds: input::seeds },
    #[cfg(all(feature = "ffi", feature = "gles"))]
    Target { name: "gl", run: gl::run, seeds: |_| input::streams(5000) },
];

impl Target {
    /// Its seeds and its saved findings, given the directory of all tests.
    pub fn inputs(&self, tests: &Path) -> Vec<Vec<u8>> {
        [(self.seeds)(tests), files(&tests.join("fuzz/findings").join(self.name), |_| true)].concat()
    }
}

/// The contents of each file below `directory` whose extension is `wanted`.
fn files(directory: &Path, wanted: impl Fn(&str) -> bool) -> Vec<Vec<u8>> {
    let entries = walkdir::WalkDir::new(directory).sort_by_file_name().into_iter().flatten();
    entries
        .filter(|entry| entry.file_type().is_file())
        .filter(|entry| wanted(&entry.path().extension().unwrap_or_default().to_string_lossy()))
        .map(|entry| std::fs::read(entry.path()).unwrap())
        .collect()
}

macro_rules! small_limits {
    ($($name:ident: $most:expr,)*) => {
        /// Limits under which the worst input is quick, so that a slow one is a finding.
        #[cfg(feature = "ffi")]
        const SMALL_LIMITS: &[(&str, u32)] = &[$((stringify!($name), $most)),*];

        fn small(mut limits: Limits) -> Limits {
            $(limits.$name = limits.$name.min($most);)*
            limits
        }
    };
}

small_limits! {
    tokens: 1 << 13,
    macro_work: 1 << 14,
    instructions: 1 << 12,
    variable_scalars: 1 << 10,
    registers: 1 << 11,
    compile_work: 1 << 17,
    loop_rounds: 64,
    scratch_kib: 1 << 10,
    target_width: 160,
    target_height: 160,
    texture_size: 64,
    owner_kib: 1 << 10,
    frame_kib: 256,
    frame_work: 1,
}
