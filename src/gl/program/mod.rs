//! Shader and program objects, which share one space of names.
//!
//! A name holds a reference until it is deleted, as does a program to which a shader is attached, and a context or a
//! transform feedback that uses a program. The name stays valid for as long as any of them does.

mod linked;
mod linking;
mod query;
mod shader;
mod types;
mod uniform;

pub(crate) use linked::{BlockUse, Installed, SamplerUse};
use linking::ProgramObject;
pub(crate) use query::Variable;
use shader::ShaderObject;
pub(crate) use shader::precision_format;
pub(crate) use uniform::UniformCall;

use super::Gl;
use super::error::{Error, Result, invalid_operation, invalid_value};
use super::table::{Id, Table};
use crate::backend;
use crate::mem::Boxed;
use crate::platform::Platform;

pub(crate) struct Object {
    /// Whether its name has given up its reference.
    is_deleted: bool,
    kind: Kind,
}

enum Kind {
    Shader(ShaderObject),
    Program(Boxed<ProgramObject>),
}

/// The shaders and programs of a share group.
pub(crate) struct Programs {
    pub table: Table<Object>,
}

const NO_SHADER: Error = invalid_operation("the name is a program's, not a shader's");
const NO_PROGRAM: Error = invalid_operation("the name is a shader's, not a program's");

impl Object {
    fn shader(&self) -> Result<&ShaderObject> {
        if let Kind::Shader(shader) = &self.kind { Ok(shader) } else { Err(NO_SHADER) }
    }

    fn shader_mut(&mut self) -> Result<&mut ShaderObject> {
        if let Kind::Shader(shader) = &mut self.kind { Ok(shader) } else { Err(NO_SHADER) }
    }

    fn program(&self) -> Result<&ProgramObject> {
        if let Kind::Program(program) = &self.kind { Ok(program) } else { Err(NO_PROGRAM) }
    }

    fn program_mut(&mut self) -> Result<&mut ProgramObject> {
        if let Kind::Program(program) = &mut self.kind { Ok(program) } else { Err(NO_PROGRAM) }
    }
}

impl Programs {
    pub fn new(platform: &'static dyn Platform) -> Self {
        Self { table: Table::new(platform) }
    }

    pub fn name(&self, id: Id<Object>) -> u32 {
        self.table.name(id)
    }

    pub fn retain(&mut self, id: Id<Object>) {
        self.table.retain(id);
    }

    /// What a draw needs of the last link that succeeded.
    #[inline]
    pub fn installed(&self, id: Id<Object>) -> Option<Installed<'_>> {
        Some(self.table[id].program().ok()?.linked.as_ref()?.installed())
    }

    fn find(&self, name: u32) -> Result<Id<Object>> {
        self.table.find(name).ok_or(invalid_value("no shader or program has this name"))
    }

    pub fn find_shader(&self, name: u32) -> Result<Id<Object>> {
        let id = self.find(name)?;
        self.table[id].shader().map(|_| id)
    }

    pub fn find_program(&self, name: u32) -> Result<Id<Object>> {
        let id = self.find(name)?;
        self.table[id].program().map(|_| id)
    }

    fn shader(&self, name: u32) -> Result<&ShaderObject> {
        self.table[self.find(name)?].shader()
    }

    fn shader_mut(&mut self, name: u32) -> Result<&mut ShaderObject> {
        let id = self.find(name)?;
        self.table[id].shader_mut()
    }

    fn program(&self, name: u32) -> Result<&ProgramObject> {
        self.table[self.find(name)?].program()
    }

    fn program_mut(&mut self, name: u32) -> Result<&mut ProgramObject> {
        let id = self.find(name)?;
        self.table[id].program_mut()
    }

    fn create(&mut self, kind: Kind) -> Result<u32> {
        let id = self.table.create(Object { is_deleted: false, kind })?;
        Ok(self.table.name(id))
    }
}

impl Gl<'_> {
    pub fn is_shader(&self, name: u32) -> bool {
        self.objects.programs.find_shader(name).is_ok()
    }

    pub fn is_program(&self, name: u32) -> bool {
        self.objects.programs.find_program(name).is_ok()
    }

    pub fn delete_shader(&mut self, name: u32) -> Result {
        if name != 0 {
            self.delete_shader_or_program(self.objects.programs.find_shader(name)?);
        }
        Ok(())
    }

    pub fn delete_program(&mut self, name: u32) -> Result {
        if name != 0 {
            self.delete_shader_or_program(self.objects.programs.find_program(name)?);
        }
        Ok(())
    }

    fn delete_shader_or_program(&mut self, id: Id<Object>) {
        if !core::mem::replace(&mut self.objects.programs.table[id].is_deleted, true) {
            self.release_program(id);
        }
    }

    /// Drops a reference to a shader or a program. A program that ends lets go of its shaders and its code.
    pub fn release_program(&mut self, id: Id<Object>) {
        let table = &mut self.objects.programs.table;
        let Some(Object { kind: Kind::Program(program), .. }) = table.release(id) else { return };
        for shader in program.attached() {
            table.release(shader);
        }
        if let Some(linked) = &program.linked {
            self.device.destroy(backend::Object::Program(linked.id));
        }
    }
}
