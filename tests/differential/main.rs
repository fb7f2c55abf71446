//! Generated programs must give the same results on every path, and on Mesa's own compiler.
//!
//! `SEEDS=0..20000,31415` chooses the programs. The filter `own` leaves out Mesa and VirGL, which take most of the time.

#![cfg(feature = "virglrenderer")]

mod case;
#[path = "../support/drawing.rs"]
mod drawing;
mod generate;
#[allow(dead_code, reason = "no fault is injected here")]
#[path = "../virgl/probe.rs"]
mod probe;
mod renderers;
#[path = "../support/mod.rs"]
mod support;

use std::io::Write;
use std::process::{Command, Stdio};

use case::{Case, Results, agree};
use chrisgfx::glsl::Profile;
use chrisgfx::platform::{Host, Simd};
use chrisgfx::program::{Compiler, Shader};
use chrisgfx::{Limits, ScratchBlock, target};
use drawing::compiler;
use probe::Probe;
use renderers::{Mesa, Renderer};

/// Comes before what a child process says of each seed.
const AGREES: &str = "agrees: ";

fn chosen_seeds() -> Vec<u64> {
    let range = |part: &str| match part.split_once("..") {
        Some((first, end)) => first.parse().unwrap()..end.parse().unwrap(),
        None => part.parse().map(|seed| seed..seed + 1).unwrap(),
    };
    std::env::var("SEEDS").unwrap_or("0..8".into()).split(',').flat_map(range).collect()
}

/// The test harness would hold `eprintln!` back until the end.
fn say(line: &str) {
    std::io::stderr().write_all(format!("{line}\n").as_bytes()).unwrap();
}

/// Runs the chosen cases, and returns the seeds of those for which `faults` names any.
fn failing_seeds(what: &str, mut faults: impl FnMut(&Case) -> Vec<String>) -> Vec<u64> {
    let mut failing = Vec::new();
    for (seed, done) in chosen_seeds().into_iter().zip(1..) {
        let case = Case::new(seed);
        let faults = faults(&case);
        if !faults.is_empty() {
            say(&format!("{what}: {}: {}", case.save(), faults.join(", ")));
            failing.push(seed);
        }
        if done % 100 == 0 {
            say(&format!("{what}: {} of {done} programs differ", failing.len()));
        }
    }
    failing
}

/// The names of the paths that fail, or give something else than expected.
fn differing<const N: usize>(expected: &Results, paths: [(&str, Result<Results, String>); N]) -> Vec<String> {
    let fault = |(name, outcome): (&str, _)| match outcome {
        Ok(results) => (!agree(expected, &results)).then(|| name.to_owned()),
        Err(error) => Some(format!("{name} ({error})")),
    };
    paths.into_iter().filter_map(fault).collect()
}

fn saved_and_loaded(compiler: &Compiler, shader: &Shader) -> Shader {
    let (mut block, mut file) =
        (ScratchBlock::new(Host::shared(), Limits::GENERAL.scratch_bytes()).unwrap(), Vec::new());
    let scratch = block.lend();
    target::find("csi")
        .unwrap()
        .compile(&shader.module(&scratch).unwrap(), &Limits::GENERAL, &mut |bytes| file.extend(bytes))
        .unwrap();
    compiler.load(&file).unwrap()
}

#[test]
fn our_own_paths_agree() {
    let [mut portable, mut sse2, mut avx2] =
        [Simd::Portable, Simd::Sse2, Simd::Avx2].map(|simd| Renderer::new(Host::new(1, simd), None));
    let [mut sse2_interpreter, mut avx2_interpreter] =
        [Simd::Sse2, Simd::Avx2].map(|simd| Renderer::new(Host::new(1, simd).interpreting(), None));
    let compiler = compiler(Profile::Glsl);
    let failing = failing_seeds("software", |case| {
        let shaders = case.compile(&compiler);
        let (optimized, unoptimized) = (case.link(&compiler, &shaders), case.link(&compiler.unoptimized(), &shaders));
        let loaded = case.link(&compiler, &shaders.each_ref().map(|shader| saved_and_loaded(&compiler, shader)));
        let expected = case.expect(avx2.run(case, &optimized));
        let others = [
            ("unoptimised", avx2.run(case, &unoptimized)),
            ("SSE2", sse2.run(case, &optimized)),
            ("portable", portable.run(case, &optimized)),
            ("CSI", avx2.run(case, &loaded)),
        ];
        let mut faults = differing(&expected, others);
        for (name, native, interpreter) in
            [("SSE2 code", &mut sse2, &mut sse2_interpreter), ("AVX2 code", &mut avx2, &mut avx2_interpreter)]
        {
            faults.extend((native.run(case, &optimized) != interpreter.run(case, &optimized)).then(|| name.to_owned()));
        }
        faults
    });
    assert_eq!(failing, [0; 0], "these seeds differ");
}

/// Both of Mesa's software drivers share its GLSL compiler. Softpipe needs no LLVM and so is several times quicker, but
/// gives other results for many programs. Llvmpipe decides those.
#[test]
fn virgl_and_mesa_agree() {
    if Probe::new().is_none() {
        return;
    }
    if !std::path::Path::new("/usr/include/EGL/egl.h").exists() {
        return support::skip("EGL's header");
    }
    let doubtful = failing_on("softpipe", &chosen_seeds());
    assert_eq!(failing_on("llvmpipe", &doubtful), [0; 0], "these seeds differ");
}

/// A process has one driver, so each gets children. A seed that crashes one counts as failing.
fn failing_on(driver: &str, mut seeds: &[u64]) -> Vec<u64> {
    const BATCH: usize = 1000;
    let mut failing = Vec::new();
    while let Some(batch) = seeds.chunks(BATCH).next() {
        let output = child(driver, batch).output().unwrap();
        let printed = String::from_utf8(output.stdout).unwrap();
        let mut verdicts: Vec<_> = printed.split(AGREES).skip(1).map(|rest| rest.starts_with("true")).collect();
        if let Some(&seed) = batch.get(verdicts.len()) {
            say(&format!("{driver}: {}: {}", Case::new(seed).save(), output.status));
            verdicts.push(false);
        }
        failing.extend(batch.iter().zip(&verdicts).filter(|(_, agrees)| !**agrees).map(|(seed, _)| seed));
        seeds = &seeds[verdicts.len()..];
    }
    failing
}

fn child(driver: &str, seeds: &[u64]) -> Command {
    let seeds = seeds.iter().map(u64::to_string).collect::<Vec<_>>().join(",");
    let mut child = Command::new(std::env::current_exe().unwrap());
    child.args(["compare_on_one_driver", "--ignored", "--nocapture"]).stderr(Stdio::inherit());
    child.envs([("SEEDS", &*seeds), ("GALLIUM_DRIVER", driver), ("LIBGL_ALWAYS_SOFTWARE", "true")]);
    // Each shader runs once, on a few pixels.
    child.envs([("GALLIVM_PERF", "nopt"), ("LP_NUM_THREADS", "0"), ("MESA_SHADER_CACHE_DISABLE", "true")]);
    child.env("DRAW_USE_LLVM", (driver == "llvmpipe").to_string());
    child.env("GLIBC_TUNABLES", "glibc.malloc.tcache_count=65535:glibc.malloc.top_pad=67108864");
    child
}

#[test]
#[ignore = "`virgl_and_mesa_agree` runs it, and judges what it prints"]
fn compare_on_one_driver() {
    const FEATURE_VERSION: usize = 556;
    let gpu = Probe::new().unwrap();
    // A host that links ahead of the draw would link each of these programs twice.
    gpu.record().capset_edits.push((FEATURE_VERSION, 0));
    let mut virgl = Renderer::new(Host::new(1, Simd::Avx2), Some(gpu.clone()));
    let (mut software, mut mesa, compiler) =
        (Renderer::new(Host::new(1, Simd::Avx2), None), Mesa::start(), compiler(Profile::Glsl));
    failing_seeds(&std::env::var("GALLIUM_DRIVER").unwrap_or_default(), |case| {
        let program = case.link(&compiler, &case.compile(&compiler));
        let expected = case.expect(software.run(case, &program));
        let mut faults = differing(&expected, [("VirGL", virgl.run(case, &program)), ("Mesa", mesa.run(case))]);
        faults.extend(gpu.messages().lines().map(str::to_owned));
        gpu.record().submits.clear();
        println!("{AGREES}{}", faults.is_empty());
        faults
    });
}
