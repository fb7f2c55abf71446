//! From source to shaders and programs.

use core::fmt::Write;

use super::shader::Origin;
use super::{Error, LinkOptions, PerStage, Program, Reflection, Shader, link};
use crate::csir::{self, Module, Stage};
use crate::glsl::{self, Diagnostic, Options, Phase, Source, Sources};
use crate::mem::{HeapVec, with_scratch};
use crate::platform::Platform;
use crate::target::csi;

/// Compiles, loads and links. It has no state, so any number of CPUs can use one at once.
///
/// Each call borrows a small block from the platform, and more only for the tables that outgrow it, up to
/// [`Limits::scratch_bytes`](crate::Limits::scratch_bytes).
#[derive(Clone, Copy)]
pub struct Compiler {
    pub(super) platform: &'static dyn Platform,
    pub(super) options: Options,
    pub(super) optimize: bool,
}

impl Compiler {
    /// A compiler for the profile and within the limits of `options`.
    pub const fn new(platform: &'static dyn Platform, options: Options) -> Self {
        Self { platform, options, optimize: true }
    }

    /// The same compiler, linking without the optimiser: for telling whose fault a wrong picture is.
    pub const fn unoptimized(self) -> Self {
        Self { optimize: false, ..self }
    }

    /// Compiles GLSL. Diagnostics call the source `name`.
    pub fn compile(&self, stage: Stage, name: &str, text: impl AsRef<[u8]>) -> Result<Shader, Error> {
        self.compile_reporting(stage, Source { name, text: text.as_ref() }, &mut |_| ())
    }

    /// [`compile`](Self::compile), which also hands each diagnostic to `report` as it is found.
    pub fn compile_reporting<'a>(
        &self,
        stage: Stage,
        source: impl Into<Sources<'a>>,
        report: &mut dyn FnMut(&Diagnostic),
    ) -> Result<Shader, Error> {
        self.compile_observed(stage, source.into(), report, &mut |_| ())
    }

    /// [`compile_reporting`](Self::compile_reporting), calling `finished` after each phase of the front end.
    pub(crate) fn compile_observed(
        &self,
        stage: Stage,
        source: Sources,
        report: &mut dyn FnMut(&Diagnostic),
        finished: &mut dyn FnMut(Phase),
    ) -> Result<Shader, Error> {
        with_scratch(self.platform, self.options.limits.scratch_bytes(), |scratch| {
            let (mut module, mut log) = (Module::new(scratch, stage), HeapVec::new(self.platform));
            let mut log_and_report = |diagnostic: &Diagnostic| {
                // Without memory the log is cut short, which is still the best that can be said.
                write!(log, "{diagnostic}").ok();
                report(diagnostic);
            };
            match &glsl::compile_observed(&mut module, source, &self.options, &mut log_and_report, finished) {
                Ok(compiled) => self.freeze(&module, Origin::Glsl(compiled), log),
                Err(_) => Err(Error::from_log(log)),
            }
        })?
    }

    /// Verifies a module that was built or read as CSIR, and makes a shader of it.
    pub fn adopt(&self, module: &Module) -> Result<Shader, Error> {
        self.freeze(module, Origin::Csir, HeapVec::new(self.platform))
    }

    /// Loads a shader that was saved as CSI, of either version.
    pub fn load(&self, file: &[u8]) -> Result<Shader, Error> {
        let limits = &self.options.limits;
        with_scratch(self.platform, limits.translation_scratch_bytes(), |scratch| {
            match &csi::load(scratch, file, limits) {
                Ok(module) => self.freeze(module, Origin::File, HeapVec::new(self.platform)),
                Err(error) => Err(Error::new(self.platform, error)),
            }
        })?
    }

    /// Links a new program.
    pub fn link(&self, vertex: &Shader, fragment: &Shader) -> Result<Program, Error> {
        let program = Program::new(self.platform)?;
        self.relink(&program, vertex, fragment).map(|()| program)
    }

    /// Gives `program` new code, and the next generation. On failure it stays exactly as it was.
    ///
    /// A uniform keeps its value if its name and type stay, and in the `chrisos` profile if its slot does.
    pub fn relink(&self, program: &Program, vertex: &Shader, fragment: &Shader) -> Result<(), Error> {
        let reflection = self.link_with(PerStage { vertex, fragment }, &LinkOptions::default())?;
        Ok(program.lock().install(reflection)?)
    }

    /// Links code and tables, which hold no values.
    pub(crate) fn link_with(&self, shaders: PerStage<&Shader>, options: &LinkOptions) -> Result<Reflection, Error> {
        let most_bytes = self.scratch_bytes_for(shaders.vertex).max(self.scratch_bytes_for(shaders.fragment));
        with_scratch(self.platform, most_bytes, |scratch| link::link(self, scratch, shaders, options))?
    }

    /// Refuses a vertex or fragment shader that could be in no program: one without `main` or the body of a function
    /// that it calls, and one that is past a limit.
    pub fn check(&self, shader: &Shader) -> Result<(), Error> {
        with_scratch(self.platform, self.scratch_bytes_for(shader), |scratch| link::check(self, scratch, shader))?
    }

    fn scratch_bytes_for(&self, shader: &Shader) -> usize {
        // One instruction of a file may stand for more than the limits on a source allow for.
        let limits = &self.options.limits;
        if shader.is_loaded() { limits.translation_scratch_bytes() } else { limits.scratch_bytes() }
    }

    #[inline(never)]
    fn freeze(&self, module: &Module, origin: Origin, warnings: HeapVec<u8>) -> Result<Shader, Error> {
        csir::verify(module).map_err(|error| Error::new(self.platform, &error))?;
        Ok(Shader::new(module, origin, warnings)?)
    }
}
