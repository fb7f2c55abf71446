//! Other people's GLSL: whatever compiles must verify, round-trip through the text form, and pass `spirv-val`.

use std::collections::HashMap;
use std::path::Path;
use std::{fs, thread};

use chrisgfx::csir::{Module, Stage, text, verify};
use chrisgfx::glsl::{self, Options, Source};
use chrisgfx::{Limits, Scratch};
use walkdir::WalkDir;

use crate::{compile, objection, support};

#[allow(dead_code, reason = "the conformance runner uses the rest")]
#[path = "../conformance/runner/deqp"]
mod deqp {
    pub mod parse;
    pub mod template;
    pub mod value;
}

struct Shader {
    name: String,
    stage: Stage,
    text: String,
}

fn files(folder: &Path) -> impl Iterator<Item = (String, String)> {
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter().map(Result::unwrap);
    entries.filter(|entry| entry.file_type().is_file()).map(|entry| {
        (entry.path().display().to_string(), String::from_utf8_lossy(&fs::read(entry.path()).unwrap()).into_owned())
    })
}

/// The stages of a piglit script, each with the version that the script requires unless it names its own.
fn sections(script: &str) -> Vec<(Stage, String)> {
    let required = script.lines().find_map(|line| line.strip_prefix("GLSL")?.split_once(">=")).unwrap_or(("", "1.10"));
    let version = required.1.trim().replace('.', "");
    let header =
        format!("#version {version}{}\n", if required.0.contains("ES") && version != "100" { " es" } else { "" });
    let stages = [("vertex shader]", Stage::Vertex), ("fragment shader]", Stage::Fragment)];
    let shader = |section: &str| {
        let (stage, text) = stages.iter().find_map(|&(title, stage)| Some((stage, section.strip_prefix(title)?)))?;
        Some((stage, if text.contains("#version ") { text.to_owned() } else { format!("{header}{text}") }))
    };
    script.split("\n[").filter_map(shader).collect()
}

fn deqp_shaders(file: &str) -> Vec<(Stage, String)> {
    let cases = deqp::parse::parse(file).unwrap();
    let stages = cases.iter().flat_map(|case| {
        let (vertex, fragment) = case.both.as_ref().map_or((&case.vertex, &case.fragment), |both| (both, both));
        [(Stage::Vertex, case.vertex_source(vertex)), (Stage::Fragment, case.fragment_source(fragment))]
    });
    stages.collect()
}

fn shaders(folder: &Path) -> Vec<Shader> {
    let in_file = |(name, text): (String, String)| {
        let stages = match name.rsplit('.').next().unwrap() {
            "vert" | "vs" | "vsh" => vec![(Stage::Vertex, text)],
            "frag" | "fs" | "fsh" => vec![(Stage::Fragment, text)],
            "glsl" => vec![(Stage::Vertex, text.clone()), (Stage::Fragment, text)],
            "shader_test" => sections(&text),
            "test" => deqp_shaders(&text),
            _ => Vec::new(),
        };
        (1..).zip(stages).map(move |(number, (stage, text))| Shader { name: format!("{name} #{number}"), stage, text })
    };
    files(folder).flat_map(in_file).collect()
}

/// The code of a shader, if it compiles and has a `main`.
fn translate<'s>(scratch: &'s Scratch<'s>, shader: &Shader) -> Result<Option<Vec<u8>>, Box<dyn std::error::Error>> {
    let compiled = [None, Some(100)].into_iter().find_map(|default_version| {
        let (mut module, mut options) = (Module::new(scratch, shader.stage), Options::default());
        options.default_version = default_version;
        let source = Source { name: &shader.name, text: shader.text.as_bytes() };
        glsl::compile(&mut module, source, &options, &mut |_| ()).ok().map(|()| module)
    });
    let Some(module) = compiled else { return Ok(None) };
    verify(&module)?;
    let printed = module.display().to_string();
    if text::read(scratch, printed.as_bytes(), &Limits::GENERAL)?.display().to_string() != printed {
        return Err("its text changes in a round trip".into());
    }
    Ok(module.entry_point().map(|_| compile(&module)).transpose()?)
}

fn assert_folder_is_accepted(folder: &str, at_least: usize) {
    let (Some(folder), Some(_)) = (support::shared(folder), support::tool("spirv-val")) else { return };
    let mut block = Box::new_uninit_slice(Limits::GENERAL.scratch_bytes());
    let (mut distinct, mut translated, mut faults) = (HashMap::new(), 0, Vec::new());
    for shader in shaders(&folder) {
        match translate(&Scratch::new(&mut block), &shader) {
            Ok(code) => {
                translated += usize::from(code.is_some());
                distinct.extend(code.map(|code| (code, shader.name)));
            }
            Err(error) => faults.push(format!("{}: {error}", shader.name)),
        }
    }
    let distinct: Vec<_> = distinct.iter().collect();
    let judge = |&(code, name): &(&Vec<u8>, &String)| Some(format!("{name}: {}", objection(code, "vulkan1.3")?));
    thread::scope(|scope| {
        let shares = distinct.chunks(distinct.len().div_ceil(thread::available_parallelism().unwrap().get()));
        let judges: Vec<_> =
            shares.map(|share| scope.spawn(|| share.iter().filter_map(judge).collect::<Vec<_>>())).collect();
        faults.extend(judges.into_iter().flat_map(|judge| judge.join().unwrap()));
    });
    println!("{translated} shaders, {} distinct modules", distinct.len());
    assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), faults.join("\n"));
    assert!(translated >= at_least, "only {translated} shaders compile");
}

#[test]
fn real_shaders_are_accepted() {
    assert_folder_is_accepted("conformance/realworld", 480);
}

#[test]
fn piglit_shaders_are_accepted() {
    assert_folder_is_accepted("conformance/piglit", 1400);
}

#[test]
fn deqp_shaders_are_accepted() {
    assert_folder_is_accepted("conformance/deqp", 2500);
}
