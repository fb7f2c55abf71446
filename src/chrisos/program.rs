//! A program object: shaders are attached to it, and then linked.

use core::ffi::CStr;
use core::fmt::{self, Write};

use super::shader::Compiled;
use super::{Alive, Environment, ShShader, Text};
use crate::csir::Stage;
use crate::glsl::Profile;
use crate::mem::{Boxed, OutOfMemory, Shared, with_scratch};
use crate::platform::{Platform, lock};
use crate::program::{Compiler, PerStage, Program};
use crate::soft::Invocation;
use crate::target::tgsi;

/// A program, with the shaders for its next link.
pub(crate) struct ShProgram {
    alive: Alive,
    pub program: Program,
    state: spin::Mutex<State>,
}

#[derive(Default)]
pub(super) struct State {
    attached: PerStage<Option<Shared<Compiled>>>,
    log: Text,
    /// Made from the current link when first needed, as are the invocations.
    tgsi: PerStage<Text>,
    pub invocations: PerStage<Option<Boxed<Invocation>>>,
}

impl ShProgram {
    pub fn new(environment: Environment) -> Result<Shared<Self>, OutOfMemory> {
        let program = Program::new(environment.platform)?;
        Shared::new(environment.platform, Self { alive: Alive::new(environment), program, state: Default::default() })
    }

    pub(super) fn platform(&self) -> &'static dyn Platform {
        self.alive.0.platform
    }

    pub(super) fn state(&self) -> spin::MutexGuard<'_, State> {
        lock(self.platform(), &self.state)
    }

    /// Replaces the shader of its stage, if it compiled. Nothing else changes before the next link.
    pub fn attach(&self, shader: &ShShader) -> Option<()> {
        let compiled =
            shader.compiled.as_ref().filter(|it| matches!(it.shader.stage(), Stage::Vertex | Stage::Fragment))?;
        *self.state().attached.of_mut(compiled.shader.stage()) = Some(compiled.clone());
        Some(())
    }

    /// Links the attached shaders, or says in the log why not.
    pub fn link(&self) -> Option<()> {
        let mut state = self.state();
        let result = match &state.attached {
            PerStage { vertex: Some(vertex), fragment: Some(fragment) } => {
                let roomier = if vertex.options.profile == Profile::ChrisOs { fragment } else { vertex };
                Compiler::new(self.platform(), roomier.options)
                    .relink(&self.program, &vertex.shader, &fragment.shader)
                    .map_err(Some)
            }
            _ => Err(None),
        };
        let Err(error) = result else {
            (state.log, state.tgsi, state.invocations) = Default::default();
            return Some(());
        };
        let why = error.as_ref().map_or("program is missing a compiled shader\n", |error| error.log());
        let kept = if self.program.reflection().is_some() { "kept previous program\n" } else { "" };
        state.log = Text::written(self.platform(), |log| write!(log, "{why}{kept}"));
        None
    }

    /// Shows the log to `look`. It stays where it is until the next link.
    pub fn log<T>(&self, look: impl FnOnce(&CStr) -> T) -> T {
        look(self.state().log.as_c_str())
    }

    /// Shows the linked TGSI to `look`. It stays where it is until a link succeeds.
    pub fn tgsi<T>(&self, stage: Stage, look: impl FnOnce(&CStr) -> T) -> T {
        let mut state = self.state();
        let text = state.tgsi.of_mut(stage);
        if let Some(reflection) = self.program.reflection().filter(|_| !text.is_written()) {
            let executable = reflection.executable();
            *text = with_scratch(self.platform(), executable.scratch_bytes, |scratch| {
                Text::written(self.platform(), |out| {
                    let module = executable.stages.of(stage).module.thaw(scratch).or(Err(fmt::Error))?;
                    let options = tgsi::Options {
                        fragment_coord_lower_left: !executable.fragment_coord_from_top,
                        ..Default::default()
                    };
                    tgsi::write(&module, &options, out).or(Err(fmt::Error))
                })
            })
            .unwrap_or_default();
        }
        look(text.as_c_str())
    }
}
