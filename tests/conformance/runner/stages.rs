//! Compiling and linking, and judging a refusal.

use anyhow::{Result, bail, ensure};
use chrisgfx::csir::Stage;
use chrisgfx::glsl::Options;
use chrisgfx::platform::Host;
use chrisgfx::program::{Compiler, Error, Program, Shader};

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
}

/// Passes if the front end refused with a diagnostic. The verifier's refusal of what it made is our own fault.
pub fn expect_compile_error<T>(compiled: Result<T, Error>) -> Result<()> {
    let Err(error) = compiled else { bail!("compiles, but is invalid") };
    ensure!(error.log().contains("\nerror: "), "is refused without a diagnostic: {error}");
    Ok(())
}

pub fn expect_link_error<T>(linked: Result<T, Error>) -> Result<()> {
    ensure!(linked.is_err(), "links, but is invalid");
    Ok(())
}
