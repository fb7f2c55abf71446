//! One vertex or one fragment, outside any draw.

use super::{Batch, Blocks, Resources, Shader, Signal, Variant, Workspace};
use crate::Limits;
use crate::backend::{Format, MAX_SAMPLERS, Sampler, TextureDescriptor};
use crate::csir::{Error, Stage};
use crate::mem::{Boxed, HeapVec, OutOfMemory, with_scratch};
use crate::platform::Platform;
use crate::program::{Executable, Slot};
use crate::soft::budget::{Budget, Meter};
use crate::soft::simd::Level;
use crate::soft::texture::{Images, Texels, Textures, Unit};

/// The caller's own texels, which every sampler reads.
#[derive(Clone, Copy)]
pub(crate) struct LentTexture<'a> {
    pub bgra: &'a [u8],
    pub width: u32,
    pub height: u32,
    pub sampler: Sampler,
}

/// A stage that can be run any number of times. Derivatives are 0.
pub(crate) struct Invocation {
    shader: Boxed<Shader>,
    workspace: Workspace,
    /// The value of each of the shader's inputs.
    inputs: HeapVec<u32>,
    prepared: HeapVec<u32>,
    units: HeapVec<Unit>,
    budget: Budget,
}

impl Invocation {
    pub fn new(
        platform: &'static dyn Platform,
        executable: &Executable,
        stage: Stage,
        limits: &Limits,
    ) -> Result<Self, Error> {
        let code = if stage == Stage::Vertex { &executable.stages.vertex } else { &executable.stages.fragment };
        let shader = with_scratch(platform, executable.scratch_bytes, |scratch| {
            Shader::new(platform, &code.module.thaw(scratch)?, limits, &Variant::WHOLE)
        })??;
        let mut workspace = Workspace::new(platform);
        workspace.reserve(&shader)?;
        let inputs = HeapVec::filled(platform, shader.inputs().len(), 0)?;
        let prepared = HeapVec::filled(platform, shader.prepared_words(), 0)?;
        Ok(Self {
            shader,
            workspace,
            inputs,
            prepared,
            units: HeapVec::new(platform),
            budget: Budget::new(platform, limits),
        })
    }

    /// Sets an input, which is zeros until then. `FrontFacing` is 0, or all ones.
    pub fn set_input(&mut self, signal: Signal, value: Slot) {
        for (io, word) in self.shader.inputs().iter().zip(self.inputs.iter_mut()) {
            if io.signal == signal {
                *word = value[usize::from(io.component)];
            }
        }
    }

    /// Runs the stage, and tells whether it discarded.
    pub fn run(&mut self, uniforms: &[Slot], texture: Option<LentTexture>) -> Result<bool, OutOfMemory> {
        const ONE_QUAD: u64 = 0b1111;
        self.units.clear();
        self.budget.refund_to(0);
        if let Some(LentTexture { width, height, sampler, .. }) = texture {
            self.units
                .resize(MAX_SAMPLERS, Unit::lent(TextureDescriptor::d2(Format::Bgra8, width, height), sampler))?;
        }
        self.shader.prepare(Level::Portable, &mut self.workspace, uniforms, Blocks::NONE, &mut self.prepared);
        for (io, &word) in self.shader.inputs().iter().zip(self.inputs.iter()) {
            self.workspace.rows[usize::from(io.row)].lanes_mut().fill(word);
        }
        let texels = Texels::from(texture.map_or(&[][..], |texture| texture.bgra));
        let resources = Resources {
            prepared: &self.prepared,
            blocks: Blocks::NONE,
            textures: Textures { units: &self.units, images: Images::Only(&texels) },
        };
        let (shader, workspace) = (&self.shader, &mut self.workspace);
        let batch =
            Batch { shader, workspace, resources: &resources, active: ONE_QUAD, meter: &mut Meter::new(&self.budget) };
        Ok(Level::Portable.dispatch(batch) != 0)
    }

    /// What the last run gave for an output, with zeros for the components that it lacks.
    pub fn output(&self, signal: Signal) -> Option<Slot> {
        let mut value = None;
        for io in self.shader.outputs().iter().filter(|io| io.signal == signal) {
            value.get_or_insert([0; 4])[usize::from(io.component)] =
                self.workspace.rows[usize::from(io.row)].lanes()[0];
        }
        value
    }
}
