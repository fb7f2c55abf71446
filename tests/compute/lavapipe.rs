//! Runs a module as SPIR-V on Mesa's lavapipe, through `lavapipe.c`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use chrisgfx::csir::Module;
use chrisgfx::{Limits, target};

use crate::{Kind, Memory, support};

static RUNNER: LazyLock<Option<PathBuf>> = LazyLock::new(|| {
    let drivers = fs::read_dir("/usr/share/vulkan/icd.d").into_iter().flatten().flatten();
    let has_lavapipe = drivers.into_iter().any(|driver| driver.file_name().to_string_lossy().starts_with("lvp"));
    if !has_lavapipe || !Path::new("/usr/include/vulkan/vulkan.h").exists() {
        support::skip("lavapipe, or the Vulkan headers,");
        return None;
    }
    let (source, runner) =
        (support::in_repository("tests/compute/lavapipe.c"), Path::new(env!("CARGO_TARGET_TMPDIR")).join("lavapipe"));
    let built = support::tool("cc")?.args(["-Wall", "-Werror", "-o"]).args([&runner, &source]).arg("-lvulkan").status();
    assert!(built.unwrap().success());
    Some(runner)
});

/// The words that each of `memories` holds after the dispatch, or `None` where there is no lavapipe.
pub fn run(module: &Module, workgroups: [u32; 3], memories: &[Memory]) -> Option<Vec<Vec<u32>>> {
    let (mut command, folder) = (Command::new(RUNNER.as_ref()?), tempfile::tempdir().unwrap());
    let (shader, file) = (folder.path().join("shader.spv"), |binding: usize| folder.path().join(binding.to_string()));
    fs::write(&shader, spirv(module)).unwrap();
    command.env("MESA_SHADER_CACHE_DISABLE", "true").arg(shader).args(workgroups.map(|count| count.to_string()));
    for (binding, memory) in memories.iter().enumerate() {
        fs::write(file(binding), memory.words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>()).unwrap();
        command.arg(match memory.kind {
            Kind::Storage => "storage".into(),
            Kind::Uniform => "uniform".into(),
            Kind::Image { vk_format, size: [width, height] } => format!("{vk_format}:{width}:{height}"),
        });
        command.arg(file(binding));
    }
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}: {}", output.status, String::from_utf8_lossy(&output.stderr));
    let words = |bytes: Vec<u8>| bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
    Some((0..memories.len()).map(|binding| words(fs::read(file(binding)).unwrap())).collect())
}

fn spirv(module: &Module) -> Vec<u8> {
    let mut code = Vec::new();
    let compiled = target::find("spirv").unwrap().compile(module, &Limits::default(), &mut |bytes| code.extend(bytes));
    compiled.unwrap_or_else(|error| panic!("{error}"));
    code
}
