//! Program objects: what their next link is given, linking, and choosing the one to draw with.

use super::linked::Linked;
use super::{Kind, Object};
use crate::backend::{self, ProgramId};
use crate::csir::Stage;
use crate::gl::consts::*;
use crate::gl::enums::numbered;
use crate::gl::error::{Error, Result, UNKNOWN_PARAMETER, invalid_enum, invalid_operation, invalid_value, require};
use crate::gl::table::Id;
use crate::gl::{Gl, limits};
use crate::mem::{Boxed, HeapVec, OutOfMemory};
use crate::program::{self, AttributeBinding, CaptureMode, Interface, LinkOptions, PerStage, Reflection};

numbered! {
    CaptureMode: "the buffer mode is neither GL_INTERLEAVED_ATTRIBS nor GL_SEPARATE_ATTRIBS" {
        Interleaved = INTERLEAVED_ATTRIBS, Separate = SEPARATE_ATTRIBS,
    }
}

pub(super) struct ProgramObject {
    shaders: PerStage<Option<Id<Object>>>,
    attribute_bindings: HeapVec<AttributeBinding>,
    captured: HeapVec<HeapVec<u8>>,
    pub capture_mode: CaptureMode,
    pub wants_binary: bool,
    /// The last link that succeeded. A context that uses the program goes on drawing with it after one that failed.
    pub linked: Option<Linked>,
    /// Whether the last link succeeded.
    pub is_linked: bool,
    pub is_valid: bool,
    log: Log,
}

/// A link that the device has taken.
struct Translated {
    reflection: Reflection,
    code: ProgramId,
}

enum Log {
    Fixed(&'static str),
    Link(program::Error),
}

impl From<program::Error> for Log {
    fn from(error: program::Error) -> Self {
        Self::Link(error)
    }
}

pub(super) const NOT_LINKED: Error = invalid_operation("the program is not linked");

impl ProgramObject {
    pub fn attached(&self) -> impl Iterator<Item = Id<Object>> + use<> {
        [self.shaders.vertex, self.shaders.fragment].into_iter().flatten()
    }

    /// The link that queries describe.
    pub fn current(&self) -> Option<&Linked> {
        self.linked.as_ref().filter(|_| self.is_linked)
    }

    pub fn log(&self) -> &str {
        match &self.log {
            Log::Fixed(text) => text,
            Log::Link(error) => error.log(),
        }
    }
}

impl Gl<'_> {
    pub fn create_program(&mut self) -> Result<u32> {
        let program = ProgramObject {
            shaders: PerStage::default(),
            attribute_bindings: HeapVec::new(self.platform),
            captured: HeapVec::new(self.platform),
            capture_mode: CaptureMode::Interleaved,
            wants_binary: false,
            linked: None,
            is_linked: false,
            is_valid: false,
            log: Log::Fixed(""),
        };
        self.objects.programs.create(Kind::Program(Boxed::new(self.platform, program)?))
    }

    pub fn attach_shader(&mut self, program: u32, shader: u32) -> Result {
        let (place, id) = self.place_for_shader(program, shader)?;
        require(place.is_none(), invalid_operation("a shader of this type is attached already"))?;
        *place = Some(id);
        self.objects.programs.retain(id);
        Ok(())
    }

    pub fn detach_shader(&mut self, program: u32, shader: u32) -> Result {
        let (place, id) = self.place_for_shader(program, shader)?;
        require(*place == Some(id), invalid_operation("the shader is not attached to the program"))?;
        *place = None;
        self.release_program(id);
        Ok(())
    }

    fn place_for_shader(&mut self, program: u32, shader: u32) -> Result<(&mut Option<Id<Object>>, Id<Object>)> {
        let programs = &mut self.objects.programs;
        let (program, shader) = (programs.find(program)?, programs.find(shader)?);
        let stage = programs.table[shader].shader()?.kind.stage();
        Ok((programs.table[program].program_mut()?.shaders.of_mut(stage), shader))
    }

    pub fn bind_attribute_location(&mut self, program: u32, location: u32, name: &[u8]) -> Result {
        let bindings = &mut self.objects.programs.program_mut(program)?.attribute_bindings;
        require((location as usize) < limits::VERTEX_ATTRIBUTES, invalid_value("there is no such attribute location"))?;
        require(!name.starts_with(b"gl_"), invalid_operation("names that start with gl_ are reserved"))?;
        match bindings.iter_mut().find(|binding| *binding.name == *name) {
            Some(binding) => binding.location = location,
            None => bindings.push(AttributeBinding { name: HeapVec::copied(self.platform, name)?, location })?,
        }
        Ok(())
    }

    pub fn set_captured_varyings<'n>(
        &mut self,
        program: u32,
        names: impl ExactSizeIterator<Item = Result<&'n [u8]>>,
        mode: CaptureMode,
    ) -> Result {
        let program = self.objects.programs.program_mut(program)?;
        let fits = mode == CaptureMode::Interleaved || names.len() <= limits::FEEDBACK_BUFFERS;
        require(fits, invalid_value("there are more varyings than transform feedback has buffers"))?;
        let mut captured = HeapVec::new(self.platform);
        for name in names {
            captured.push(HeapVec::copied(self.platform, name?)?)?;
        }
        program.captured = captured;
        program.capture_mode = mode;
        Ok(())
    }

    pub fn set_program_parameter(&mut self, program: u32, parameter: u32, value: i32) -> Result {
        let program = self.objects.programs.program_mut(program)?;
        require(parameter == PROGRAM_BINARY_RETRIEVABLE_HINT, UNKNOWN_PARAMETER)?;
        require(matches!(value, 0 | 1), invalid_value("the value is neither GL_TRUE nor GL_FALSE"))?;
        program.wants_binary = value == 1;
        Ok(())
    }

    pub fn link_program(&mut self, name: u32) -> Result {
        self.device.take_refusal();
        let id = self.objects.programs.find_program(name)?;
        require(!self.feedback_uses(id), invalid_operation("an active transform feedback uses the program"))?;
        let outcome = self.link_shaders(self.objects.programs.table[id].program()?);
        let outcome = outcome.and_then(|reflection| match self.device.create_program(reflection.executable()) {
            Ok(code) => Ok(Translated { reflection, code }),
            Err(error) => Err(program::Error::new(self.platform, &error).into()),
        });
        self.install(id, outcome)
    }

    #[inline(never)]
    fn link_shaders(&self, program: &ProgramObject) -> core::result::Result<Reflection, Log> {
        let compiled = |stage, absent, broken| {
            let id = program.shaders.of(stage).ok_or(Log::Fixed(absent))?;
            let shader = self.objects.programs.table[id].shader().ok();
            shader.and_then(|shader| shader.compiled()).ok_or(Log::Fixed(broken))
        };
        let vertex = compiled(Stage::Vertex, "no vertex shader is attached\n", "the vertex shader is not compiled\n")?;
        let fragment =
            compiled(Stage::Fragment, "no fragment shader is attached\n", "the fragment shader is not compiled\n")?;
        let options = LinkOptions {
            interface: Interface::Active,
            attribute_bindings: &program.attribute_bindings,
            captured: &program.captured,
            capture_mode: program.capture_mode,
        };
        Ok(self.compiler().link_with(PerStage { vertex, fragment }, &options)?)
    }

    /// Not inlined, so that its frame is not on the stack while the device translates.
    #[inline(never)]
    fn install(&mut self, id: Id<Object>, outcome: core::result::Result<Translated, Log>) -> Result {
        let program = self.objects.programs.table[id].program_mut()?;
        let linked = outcome.and_then(|Translated { reflection, code }| {
            Linked::new(self.platform, code, reflection).map_err(|error| {
                self.device.destroy(backend::Object::Program(code));
                Log::Link(error.into())
            })
        });
        program.is_linked = linked.is_ok();
        program.is_valid = false;
        match linked {
            Ok(linked) => {
                program.log = Log::Fixed("");
                if let Some(old) = program.linked.replace(linked) {
                    self.device.destroy(backend::Object::Program(old.id));
                }
            }
            Err(log) => program.log = log,
        }
        require(program.is_linked || !self.device.take_refusal(), OutOfMemory::Platform.into())
    }

    /// `glProgramBinary`. No format is offered, and a binary that fails to load still ends the link before.
    pub fn load_program_binary(&mut self, name: u32) -> Result {
        let program = self.objects.programs.program_mut(name)?;
        program.is_linked = false;
        program.log = Log::Fixed("there are no program binary formats\n");
        Err(invalid_enum("there are no program binary formats"))
    }

    pub fn validate_program(&mut self, name: u32) -> Result {
        let program = self.objects.programs.program_mut(name)?;
        let fault = match program.current() {
            None => Some("the program is not linked\n"),
            Some(linked) if linked.installed().sampler_conflict => {
                Some("samplers of different types read the same texture unit\n")
            }
            Some(_) => None,
        };
        program.is_valid = fault.is_none();
        // Why a link failed says more.
        if program.is_linked || program.log().is_empty() {
            program.log = Log::Fixed(fault.unwrap_or_default());
        }
        Ok(())
    }

    pub fn use_program(&mut self, name: u32) -> Result {
        require(!self.feedback_is_running(), invalid_operation("transform feedback is active and not paused"))?;
        let programs = &mut self.objects.programs;
        let id = (name != 0).then(|| programs.find(name)).transpose()?;
        if let Some(id) = id {
            require(programs.table[id].program()?.is_linked, NOT_LINKED)?;
            programs.retain(id);
        }
        if let Some(old) = core::mem::replace(&mut self.state.program, id) {
            self.release_program(old);
        }
        Ok(())
    }
}
