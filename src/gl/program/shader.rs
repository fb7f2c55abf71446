//! Shader objects: their source, and what compiling it gave.

use super::Kind;
use crate::csir::Stage;
use crate::gl::Gl;
use crate::gl::consts::*;
use crate::gl::enums::enums;
use crate::gl::error::{Result, UNKNOWN_PARAMETER, invalid_enum, require};
use crate::gl::value::Value;
use crate::glsl::{Options, Profile};
use crate::mem::{HeapVec, OutOfMemory};
use crate::program::{self, Compiler, Shader};

enums! {
    pub(crate) enum ShaderKind: "the shader type is neither GL_VERTEX_SHADER nor GL_FRAGMENT_SHADER" {
        Vertex = VERTEX_SHADER, Fragment = FRAGMENT_SHADER,
    }
}

impl ShaderKind {
    pub(super) fn stage(self) -> Stage {
        match self {
            Self::Vertex => Stage::Vertex,
            Self::Fragment => Stage::Fragment,
        }
    }
}

pub(super) struct ShaderObject {
    pub kind: ShaderKind,
    source: HeapVec<u8>,
    /// `None` before the first compile.
    outcome: Option<core::result::Result<Shader, program::Error>>,
}

impl ShaderObject {
    pub fn compiled(&self) -> Option<&Shader> {
        self.outcome.as_ref()?.as_ref().ok()
    }

    fn log(&self) -> &str {
        match &self.outcome {
            None => "",
            Some(Ok(shader)) => shader.warnings(),
            Some(Err(error)) => error.log(),
        }
    }
}

/// The size of a buffer for `text` and its NUL, or 0 for no text.
pub(super) fn buffer_size(text: &[u8]) -> Value {
    (text.len() + usize::from(!text.is_empty())).into()
}

/// The numbers of one precision: the powers of two of their range, and the bits of their fraction.
pub(crate) struct PrecisionFormat {
    pub range: [i32; 2],
    pub precision: i32,
}

/// Every precision has 32 bits, in both stages.
pub(crate) fn precision_format(_: ShaderKind, numbers: u32) -> Result<PrecisionFormat> {
    match numbers {
        LOW_FLOAT | MEDIUM_FLOAT | HIGH_FLOAT => Ok(PrecisionFormat { range: [127, 127], precision: 23 }),
        LOW_INT | MEDIUM_INT | HIGH_INT => Ok(PrecisionFormat { range: [31, 30], precision: 0 }),
        _ => Err(invalid_enum("the precision type is unknown")),
    }
}

impl Gl<'_> {
    pub fn create_shader(&mut self, kind: ShaderKind) -> Result<u32> {
        let shader = ShaderObject { kind, source: HeapVec::new(self.platform), outcome: None };
        self.objects.programs.create(Kind::Shader(shader))
    }

    pub fn set_shader_source<'t>(&mut self, name: u32, pieces: impl Iterator<Item = Result<&'t [u8]>>) -> Result {
        let shader = self.objects.programs.shader_mut(name)?;
        let mut source = HeapVec::new(self.platform);
        for piece in pieces {
            // Programs often give a length that includes the NUL.
            source.extend_from_slice(piece?.split(|&byte| byte == 0).next().unwrap_or_default())?;
        }
        shader.source = source;
        Ok(())
    }

    pub(super) fn compiler(&self) -> Compiler {
        Compiler::new(self.platform, Options { limits: self.objects.limits, ..Options::new(Profile::Gles3) })
    }

    pub fn compile_shader(&mut self, name: u32) -> Result {
        let compiler = self.compiler();
        let shader = self.objects.programs.shader_mut(name)?;
        let stage = shader.kind.stage();
        self.device.take_refusal();
        let outcome = compiler.compile(stage, stage.into(), &*shader.source);
        let ran_out = outcome.is_err() && self.device.take_refusal();
        shader.outcome = Some(outcome);
        require(!ran_out, OutOfMemory::Platform.into())
    }

    pub fn shader_parameter(&self, name: u32, parameter: u32) -> Result<Value> {
        let programs = &self.objects.programs;
        let object = &programs.table[programs.find(name)?];
        let shader = object.shader()?;
        Ok(match parameter {
            SHADER_TYPE => Value::of(shader.kind),
            DELETE_STATUS => object.is_deleted.into(),
            COMPILE_STATUS => shader.compiled().is_some().into(),
            INFO_LOG_LENGTH => buffer_size(shader.log().as_bytes()),
            SHADER_SOURCE_LENGTH => buffer_size(&shader.source),
            _ => return Err(UNKNOWN_PARAMETER),
        })
    }

    pub fn shader_log(&self, name: u32) -> Result<&str> {
        self.objects.programs.shader(name).map(ShaderObject::log)
    }

    pub fn shader_source(&self, name: u32) -> Result<&[u8]> {
        Ok(&self.objects.programs.shader(name)?.source)
    }
}
