//! Compiling and linking, and judging a refusal.

use anyhow::{Context, Result, bail, ensure};
use chrisgfx::csir::Stage;
use chrisgfx::glsl::Options;
use chrisgfx::platform::Host;
use chrisgfx::program::{Compiler, Error, Program, Shader};

use crate::case::refused_link;
use crate::partner;

/// The language of a source without a `#version` line.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Api {
    Desktop,
    Es,
}

impl Api {
    fn compiler(self) -> Compiler {
        let mut options = Options::default();
        options.default_version = (self == Self::Es).then_some(100);
        Compiler::new(Host::shared(), options)
    }

    pub fn compile(self, stage: Stage, source: impl AsRef<[u8]>) -> Result<Shader, Error> {
        self.compiler().compile(stage, stage.into(), source)
    }

    pub fn link(self, vertex: &Shader, fragment: &Shader) -> Result<Program, Error> {
        self.compiler().link(vertex, fragment)
    }

    /// Links `shader` with a stage that has all its varyings. The outer error is that of making that stage.
    pub fn link_with_partner(self, shader: &Shader) -> Result<Result<Program, Error>> {
        self.link_with_source(shader, &partner::source(shader)?)
    }

    pub fn link_with_source(self, shader: &Shader, other: &str) -> Result<Result<Program, Error>> {
        let compile = |stage| self.compile(stage, other).with_context(|| format!("our own stage:\n{other}"));
        Ok(match shader.stage() {
            Stage::Vertex => self.link(shader, &compile(Stage::Fragment)?),
            _ => self.link(&compile(Stage::Vertex)?, shader),
        })
    }
}

/// Passes if the front end refused with a diagnostic. The verifier's refusal of what it made is our own fault.
pub fn expect_compile_error<T>(compiled: Result<T, Error>) -> Result<()> {
    let Err(error) = compiled else { bail!("compiles, but is invalid") };
    ensure!(error.log().contains("\nerror: "), "is refused without a diagnostic: {error}");
    Ok(())
}

/// Passes if the linker found a fault in the shaders. That it ran out of something, or lacks something, is our own.
pub fn expect_link_error<T>(linked: Result<T, Error>) -> Result<()> {
    const INTERFACE_LIMITS: [&str; 5] = ["attributes", "varyings", "samplers", "uniform_slots", "color_outputs"];
    const OUR_OWN: [&str; 4] = [" limit", "not supported", "memory", "too many"];
    let Err(error) = linked else { bail!("links, but is invalid") };
    let log = error.log();
    let exceeds_interface = INTERFACE_LIMITS.iter().any(|limit| log.contains(&format!("the {limit} limit")));
    ensure!(exceeds_interface || !OUR_OWN.iter().any(|words| log.contains(words)), "fails to link, but by: {error}");
    Err(refused_link(error))
}
