//! Program instances.

use super::device::Device;
use super::mock::Call;
use super::table::Entry;
use super::{Client, Context, Error, Instance, Kind, Owner};
use crate::backend::Object;
use crate::mem::Shared;
use crate::program::{Executable, Program, UniformError};

pub(super) struct InstanceState {
    pub context: Context,
    pub program: Program,
}

impl Device {
    /// Makes `executable` the code of `instance`, if a relink has left it with other code.
    pub(super) fn follow_relink(&mut self, instance: Instance, executable: &Shared<Executable>) -> Result<(), Error> {
        if !self.store.programs.get(instance.id()).is_some_and(|held| held.same(executable)) {
            self.release(Object::Program(instance.id()));
            self.store.programs.insert(instance.id(), executable.clone())?;
        }
        Ok(())
    }
}

/// Programs.
impl Client<'_> {
    /// Prepares a linked program for `context`. Its uniforms, and any relink, show in the next draw.
    pub fn create_instance(&mut self, context: Context, program: &Program) -> Result<Instance, Error> {
        self.context(context)?;
        let reflection = program.reflection().ok_or(UniformError::NotLinked)?;
        let instance = self.gfx.instances.vacancy(self.gfx.limits.instances)?;
        self.gfx.admit(self.owner, 1, 0)?;
        self.gfx.device.follow_relink(instance, reflection.executable())?;
        self.gfx.device.prepare_or_release(context.id(), Object::Program(instance.id()))?;
        let value = InstanceState { context, program: program.clone() };
        self.gfx.instances.fill(instance, Entry { owner: self.owner, bytes: 0, value });
        Ok(instance)
    }

    /// Destroys an instance, and leaves its program alone.
    pub fn destroy_instance(&mut self, instance: Instance) -> Result<(), Error> {
        self.gfx.instances.remove(self.owner, instance)?;
        self.gfx.device.release(Object::Program(instance.id()));
        Ok(())
    }

    /// Chooses the program that `context` draws with.
    pub fn use_program(&mut self, context: Context, instance: Instance) -> Result<(), Error> {
        if self.gfx.instances.get(self.owner, instance)?.value.context != context {
            return Err(Error::OtherContext(Kind::Instance));
        }
        self.context(context)?.instance = Some(instance);
        self.gfx.record(Call::Use);
        Ok(())
    }

    /// The program that `context` draws with, to set its uniforms.
    pub fn program(&self, context: Context) -> Result<&Program, Error> {
        let instance = self.gfx.contexts.get(self.owner, context)?.value.instance.ok_or(Error::NoProgram)?;
        Ok(&self.gfx.instances.get(Owner::ANY, instance).or(Err(Error::NoProgram))?.value.program)
    }
}
