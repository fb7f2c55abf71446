//! Program instances.

use super::mock::Call;
use super::objects::{Link, ObjectState};
use super::{Client, Context, Error, Instance, Kind};
use crate::backend::{Object, ProgramId};
use crate::device::Device;
use crate::mem::HeapVec;
use crate::program::{PerStage, Program, Reflection, STAGES, Slot, TEXTURE_UNITS, UniformError};

/// A program, and a copy of what it had at the last draw. Owners may share a program, so no draw keeps it locked.
pub(super) struct InstanceState {
    pub context: Link<Context>,
    program: Program,
    pub id: ProgramId,
    pub reflection: Reflection,
    pub uniforms: PerStage<HeapVec<Slot>>,
    pub revisions: PerStage<u64>,
    pub units: [u8; TEXTURE_UNITS],
}

/// No uniforms ever have this revision.
const STALE: PerStage<u64> = PerStage { vertex: u64::MAX, fragment: u64::MAX };

impl InstanceState {
    /// Takes over whatever has changed in the program, a new link too.
    pub fn catch_up(&mut self, device: &mut Device) -> Result<(), Error> {
        loop {
            let program = self.program.lock();
            let reflection = program.reflection.as_ref().ok_or(Error::NoProgram)?;
            if !reflection.executable().same(self.reflection.executable()) {
                let reflection = reflection.clone();
                drop(program);
                let id = device.create_program(reflection.executable())?;
                device.destroy(Object::Program(core::mem::replace(&mut self.id, id)));
                self.reflection = reflection;
                self.revisions = STALE;
                continue;
            }
            for stage in STAGES {
                let revision = *program.uniforms.revisions.of(stage);
                if *self.revisions.of(stage) != revision {
                    let copy = self.uniforms.of_mut(stage);
                    copy.clear();
                    copy.extend_from_slice(program.uniforms.slots().of(stage))?;
                    *self.revisions.of_mut(stage) = revision;
                }
            }
            self.units = program.units;
            return Ok(());
        }
    }
}

impl ObjectState for InstanceState {
    fn release(self, device: &mut Device) {
        device.destroy(Object::Program(self.id));
    }
}

/// Programs.
impl Client<'_> {
    /// Prepares a linked program for `context`. Its uniforms, and any relink, show in the next draw.
    pub fn create_instance(&mut self, context: Context, program: &Program) -> Result<Instance, Error> {
        let context = self.find(context)?;
        let reflection = program.reflection().ok_or(UniformError::NotLinked)?;
        self.create(context.home(), |objects| {
            objects.tables.get(context)?;
            let platform = objects.device.platform();
            let stages = &reflection.executable().stages;
            let vertex = HeapVec::with_capacity(platform, stages.vertex.uniform_slots as usize)?;
            let fragment = HeapVec::with_capacity(platform, stages.fragment.uniform_slots as usize)?;
            Ok(InstanceState {
                context,
                program: program.clone(),
                id: objects.device.create_program(reflection.executable())?,
                reflection,
                uniforms: PerStage { vertex, fragment },
                revisions: STALE,
                units: [0; _],
            })
        })
    }

    /// Destroys an instance, and leaves its program alone.
    pub fn destroy_instance(&mut self, instance: Instance) -> Result<(), Error> {
        self.destroy(instance)
    }

    /// Chooses the program that `context` draws with.
    pub fn use_program(&mut self, context: Context, instance: Instance) -> Result<(), Error> {
        let (instance, link) = (self.find(instance)?, self.find(context)?);
        self.at(instance.home(), |objects| {
            if objects.tables.get(instance)?.context != link {
                return Err(Error::OtherContext(Kind::Instance));
            }
            objects.tables.get_mut(link)?.instance = Some(instance);
            Ok(())
        })?;
        self.record(Call::Use);
        Ok(())
    }

    /// The program that `context` draws with, to set its uniforms.
    pub fn program(&self, context: Context) -> Result<&Program, Error> {
        let link = self.find(context)?;
        let tables = &self.objects(link.home())?.tables;
        let instance = tables.get(link)?.instance.ok_or(Error::NoProgram)?;
        Ok(&tables.get(instance).or(Err(Error::NoProgram))?.program)
    }
}
