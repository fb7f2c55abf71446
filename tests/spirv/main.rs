//! The SPIR-V target, judged by `spirv-val`.

mod corpus;
#[path = "../csir/files.rs"]
mod files;
mod operations;
#[path = "../support/mod.rs"]
mod support;

use std::fmt;
use std::io::Write;
use std::process::{Command, Output, Stdio};

use chrisgfx::csir::{Module, Stage, Violation};
use chrisgfx::target::{self, Error, Registry, Target};
use chrisgfx::{Limits, Scratch};
use files::{all_valid, read, scratch, valid};

fn spirv() -> &'static dyn Target {
    target::find("spirv").unwrap()
}

fn compile(module: &Module) -> Result<Vec<u8>, Error> {
    let mut code = Vec::new();
    spirv().compile(module, &Limits::GENERAL, &mut |bytes| code.extend(bytes)).map(|()| code)
}

fn disassemble(code: &[u8]) -> Result<String, Error> {
    let mut text = String::new();
    spirv().disassemble(scratch(), code, &mut text).map(|()| text)
}

fn pipe(command: &mut Command, input: &[u8]) -> Output {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input).unwrap();
    child.wait_with_output().unwrap()
}

/// What `spirv-val` has against `code`.
fn objection(code: &[u8], environment: &str) -> Option<String> {
    let output = pipe(Command::new("spirv-val").args(["--target-env", environment, "-"]), code);
    (!output.status.success()).then(|| String::from_utf8_lossy(&output.stderr).into_owned())
}

/// The oldest and the newest Vulkan must take the module's code, and its disassembly must assemble back into it.
fn assert_accepted(name: &str, module: &Module) {
    let code = compile(module).unwrap_or_else(|error| panic!("{name}: {error}"));
    if support::tool("spirv-val").is_none() {
        return;
    }
    for environment in ["vulkan1.0", "vulkan1.3"] {
        assert_eq!(objection(&code, environment), None, "{name}");
    }
    let text = disassemble(&code).unwrap();
    let assembled = pipe(Command::new("spirv-as").args(["--preserve-numeric-ids", "-o", "-", "-"]), text.as_bytes());
    assert!(assembled.status.success(), "{name}: {}", String::from_utf8_lossy(&assembled.stderr));
    let instructions = |text: &str| text.split_once('\n').unwrap().1.to_owned();
    assert!(instructions(&disassemble(&assembled.stdout).unwrap()) == instructions(&text), "{name}");
}

#[test]
fn a_module_of_each_stage_is_accepted() {
    let mut stages = Vec::new();
    for (name, source) in all_valid() {
        let module = read(&source);
        assert_accepted(&name, &module);
        stages.push(module.stage());
    }
    assert!((0..).map_while(Stage::from_repr).all(|stage| stages.contains(&stage)));
}

#[test]
fn the_doubling_shader_is_at_most_158_words() {
    let code = compile(&read(&valid("doubling.csir"))).unwrap();
    assert!(code.len() <= 4 * 158, "{} words", code.len() / 4);
    assert!(disassemble(&code).unwrap().contains("\"doubled\""));
}

#[test]
fn decorations_say_what_the_module_does() {
    let cases = [
        ("vertex.csir", &["NoContraction", "Invariant", "0 MatrixStride 16", "Flat"][..]),
        ("buffers.csir", &["1 RowMajor", "1 MatrixStride 8", "2 Offset 112", "ArrayStride 48", "NonReadable"]),
        ("glsl.csir", &["\"Uniforms\"", "0 \"uLights\"", "DescriptorSet 1", "Binding 2", "0 Flat", "1 Centroid"]),
    ];
    for (name, endings) in cases {
        let text = disassemble(&compile(&read(&valid(name))).unwrap()).unwrap();
        for ending in endings {
            assert!(text.lines().any(|line| line.ends_with(ending)), "{name} lacks {ending}:\n{text}");
        }
    }
}

#[test]
fn row_major_reaches_into_structs() {
    let module = read(
        "(:module :compute
           (:struct inner (turn :mat2x4) (after :float))
           (:struct block (by-columns inner) (by-rows inner :row-major t) (last :float))
           (:global in :uniform block :binding 0)
           (:function main () :void (%1 (:load in)) (:return))
           (:entry-point main :workgroup-size (1 1 1)))",
    );
    let text = disassemble(&compile(&module).unwrap()).unwrap();
    for ending in ["0 ColMajor", "1 Offset 32", "0 RowMajor", "1 Offset 64", "2 Offset 128"] {
        assert!(text.lines().any(|line| line.ends_with(ending)), "no {ending} in\n{text}");
    }
}

#[test]
fn features_are_those_that_the_code_needs() {
    let features = |name| {
        let mut features = Vec::new();
        spirv().features(&read(&valid(name)), &Limits::GENERAL, &mut |name| features.push(name.to_owned())).unwrap();
        features
    };
    assert_eq!(features("doubling.csir"), [""; 0]);
    assert_eq!(features("geometry.csir"), ["geometryShader", "multiViewport"]);
    assert_eq!(features("buffers.csir")[..2], ["shaderZeroInitializeWorkgroupMemory", "shaderFloat64"]);
}

#[test]
fn what_has_no_code_is_refused() {
    assert_eq!(compile(&read("(:module :vertex)")), Err(Error::Invalid(Violation::MissingEntryPoint)));
    assert!(matches!(compile(&read("(:module :vertex :dialect :glsl 110)")), Err(Error::Inexpressible(_))));
    let aliased =
        valid("vertex.csir").replace(":vertex\n", ":vertex :dialect :glsl 330").replace(":location 1", ":location 0");
    assert_eq!(compile(&read(&aliased)), Err(Error::Invalid(Violation::SharedLocation)));
    let code = compile(&read(&valid("doubling.csir"))).unwrap();
    for length in [0, 3, 19, 24] {
        assert!(matches!(disassemble(&code[..length]), Err(Error::Malformed(_))), "{length}");
    }
}

#[test]
fn a_target_from_outside_is_found_beside_ours() {
    struct Counting;

    impl Target for Counting {
        fn name(&self) -> &str {
            "count"
        }

        fn compile(&self, module: &Module, _: &Limits, out: &mut dyn FnMut(&[u8])) -> Result<(), Error> {
            out(&[module.inst_count() as u8]);
            Ok(())
        }

        fn disassemble<'s>(&self, _: &'s Scratch<'s>, code: &[u8], out: &mut dyn fmt::Write) -> Result<(), Error> {
            Ok(write!(out, "{code:?}")?)
        }
    }

    let (targets, mut code) = (Registry::with(&[&Counting]), Vec::<u8>::new());
    let module = read(&valid("doubling.csir"));
    targets.find("Count").unwrap().compile(&module, &Limits::GENERAL, &mut |bytes| code.extend(bytes)).unwrap();
    assert_eq!(code, [7]);
    assert!(targets.find("spirv").is_some() && target::find("count").is_none());
}
