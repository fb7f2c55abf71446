//! Programs on the GPU: TGSI text, sent in parts and tried before it is trusted.

use super::batch::{CONTEXT_DIED, room_after};
use super::caps::require;
use super::protocol::{Command, Object, Stage};
use super::session::stored;
use super::{GpuError, Session};
use crate::backend::{Error, MAX_SAMPLERS, ProgramId, Store, TextureKind};
use crate::csir::{BuiltIn, Module, Op, Space, Type};
use crate::mem::{HeapVec, with_scratch};
use crate::program::{Executable, PerStage, Slot};
use crate::target::tgsi;

/// The most slots that one command sets. More go in a uniform buffer.
const INLINE_SLOTS: u32 = (room_after(2) / size_of::<Slot>()) as u32;

/// Mesa 22's compiler takes twice as long for each loop around an instruction, and QEMU stands still meanwhile: no
/// deadline helps. This much takes it several seconds.
const MOST_HOST_EFFORT: u64 = 1 << 20;

/// The instructions, each doubled for every loop around it.
fn host_effort(module: &Module) -> u64 {
    let (mut effort, mut depth) = (0_u64, 0_u32);
    for op in module.functions().flat_map(|function| module.body(function)).map(|id| module.inst(id).op) {
        depth = depth + u32::from(op == Op::Loop) - u32::from(op == Op::Continuing);
        effort = effort.saturating_add(2_u64.saturating_pow(depth));
    }
    effort
}

/// The handle of a vertex shader. Its fragment shader has the next.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Shaders(u32);

impl Shaders {
    fn handle(self, stage: Stage) -> u32 {
        self.0 + stage as u32
    }
}

/// What a draw needs to know of a program.
#[derive(Clone, Copy)]
pub(super) struct Program {
    pub shaders: Shaders,
    /// It tells the context that has those shaders.
    revivals: u32,
    /// A bit for each location that is read.
    pub attributes: u16,
    /// A bit for each colour attachment that is written.
    pub colors: u8,
    pub sizes_points: bool,
    /// Whether its fragment stage takes the target's rows in one more constant.
    pub needs_rows: bool,
    /// Whether it says when a loop is cut short.
    pub reports_overruns: bool,
    pub has_uniform_buffer: PerStage<bool>,
    pub sampler_kinds: PerStage<[TextureKind; MAX_SAMPLERS]>,
}

impl Program {
    fn note_interface(&mut self, stage: Stage, module: &Module) {
        for global in module.globals().map(|id| module.global(id)) {
            let bit = global.location.map_or(0, |location| 1_u16.unbounded_shl(location));
            match (stage, global.space, module.ty(global.ty)) {
                (Stage::Vertex, Space::Input, _) => self.attributes |= bit,
                (Stage::Vertex, Space::Output, _) => self.sizes_points |= global.built_in == Some(BuiltIn::PointSize),
                (Stage::Fragment, Space::Output, _) => self.colors |= bit as u8,
                (_, Space::Handle, Type::Texture(texture)) => {
                    if let Some(kind) = global.binding.and_then(|at| self.sampler_kinds[stage].get_mut(at as usize)) {
                        *kind = TextureKind::for_sampler(texture).unwrap_or(*kind);
                    }
                }
                _ => {}
            }
        }
    }
}

impl Session<'_> {
    /// A program that the host has compiled. Compiling may replace the context, with all that is bound.
    pub(super) fn program(&mut self, store: &Store, id: ProgramId) -> Result<Program, Error> {
        match self.tables.programs.get(id).filter(|program| program.revivals == self.renderer.revivals) {
            Some(program) => Ok(*program),
            None => self.compile(id, stored(store.programs.get(id))?),
        }
    }

    #[inline(never)]
    fn compile(&mut self, id: ProgramId, executable: &Executable) -> Result<Program, Error> {
        let mut program = Program {
            shaders: Shaders(0),
            revivals: 0,
            attributes: 0,
            colors: if executable.broadcasts_color { u8::MAX } else { 0 },
            sizes_points: false,
            needs_rows: false,
            reports_overruns: false,
            has_uniform_buffer: PerStage::default(),
            sampler_kinds: PerStage { vertex: [TextureKind::D2; _], fragment: [TextureKind::D2; _] },
        };
        let vertex = self.translate(executable, Stage::Vertex, &mut program)?;
        let fragment = self.translate(executable, Stage::Fragment, &mut program)?;
        // After this, a dead context loses nothing but the new shaders.
        self.collect_runs(None)?;
        self.checkpoint()?;
        // One failure may still be the device's, so it takes two.
        for _ in 0..2 {
            match self.try_shaders(PerStage { vertex: &vertex, fragment: &fragment }) {
                Err(error) if error == CONTEXT_DIED || error == GpuError::Refused.into() => self.revive()?,
                shaders => {
                    program.shaders = shaders?;
                    program.revivals = self.renderer.revivals;
                    return match self.tables.programs.insert(id, program) {
                        Ok(_) => Ok(program),
                        Err(error) => self.destroy_shaders(program.shaders).and(Err(error.into())),
                    };
                }
            }
        }
        Err(Error::Unsupported("this shader"))
    }

    fn try_shaders(&mut self, texts: PerStage<&[u8]>) -> Result<Shaders, Error> {
        let shaders = self.create_shaders(texts)?;
        self.checkpoint()?;
        Ok(shaders)
    }

    /// One stage as TGSI text, with a NUL at its end.
    #[inline(never)]
    fn translate(&self, executable: &Executable, stage: Stage, program: &mut Program) -> Result<HeapVec<u8>, Error> {
        let (caps, code) = (&self.renderer.caps, &executable.stages[stage]);
        let uniform_buffer = code.uniform_slots > INLINE_SLOTS.min(caps.constant_slots);
        require(!uniform_buffer || code.uniform_slots <= caps.uniform_buffer_slots, "so many uniforms")?;
        require(
            code.blocks.count_ones() + u32::from(uniform_buffer) <= caps.uniform_buffers,
            "so many uniform blocks",
        )?;
        program.has_uniform_buffer[stage] = uniform_buffer;
        let may_overrun = code.module.counts_rounds()
            || caps.loop_rounds.is_some_and(|rounds| code.module.most_steps() > rounds.into());
        let reports_overruns = may_overrun && caps.stores[stage];
        program.reports_overruns |= reports_overruns;
        let mut options = tgsi::Options {
            // Gallium's lower left is our last row.
            fragment_coord_lower_left: executable.fragment_coord_from_top && !caps.is_gles,
            rows_slot: None,
            broadcast_color: executable.broadcasts_color,
            uniform_buffer,
            reports_overruns,
            host_rounds: caps.loop_rounds,
        };
        let mut text = HeapVec::new(self.tables.platform);
        with_scratch(self.tables.platform, executable.scratch_bytes, |scratch| {
            let module = code.module.thaw(scratch)?;
            require(host_effort(&module) <= MOST_HOST_EFFORT, "loops nested so deeply")?;
            program.note_interface(stage, &module);
            let reads_coord = module.globals().any(|id| module.global(id).built_in == Some(BuiltIn::FragmentCoord));
            // OpenGL ES has only one origin.
            if reads_coord && executable.fragment_coord_from_top && caps.is_gles {
                require(code.uniform_slots < INLINE_SLOTS.min(caps.constant_slots), "so many uniforms")?;
                options.rows_slot = Some(code.uniform_slots as u16);
                program.needs_rows = true;
            }
            tgsi::write(&module, &options, &mut text).map_err(Error::from)
        })??;
        text.push(0)?;
        Ok(text)
    }

    /// Each text ends with a NUL.
    pub(super) fn create_shaders(&mut self, texts: PerStage<&[u8]>) -> Result<Shaders, Error> {
        const CONTINUATION: u32 = 1 << 31;
        const PART_BYTES: usize = room_after(5);
        let shaders = Shaders(self.renderer.new_handles(2)?);
        for stage in Stage::BOTH {
            let length = texts[stage].len() as u32;
            for (index, part) in texts[stage].chunks(PART_BYTES).enumerate() {
                let place = if index == 0 { length } else { CONTINUATION | (index * PART_BYTES) as u32 };
                // The count only sizes an allocation, and no token is shorter than a byte.
                let (tokens, stream_outputs) = (length, 0);
                let head = [shaders.handle(stage), stage as u32, place, tokens, stream_outputs];
                self.emit_with_data(Command::Create(Object::Shader), &head, part)?;
            }
            self.port.counters.count_object();
        }
        if self.renderer.caps.links_shaders {
            self.emit(
                Command::LinkShaders,
                &[shaders.handle(Stage::Vertex), shaders.handle(Stage::Fragment), 0, 0, 0, 0],
            )?;
        }
        Ok(shaders)
    }

    pub(super) fn bind_shaders(&mut self, shaders: Shaders) -> Result<(), Error> {
        let bind = |stage| self.set(Command::BindShader(stage), &[shaders.handle(stage), stage as u32]);
        Stage::BOTH.into_iter().try_for_each(bind)
    }

    pub(super) fn release_program(&mut self, id: ProgramId) -> Result<(), Error> {
        let program = self.tables.programs.remove(id).filter(|program| program.revivals == self.renderer.revivals);
        program.map_or(Ok(()), |program| self.destroy_shaders(program.shaders))
    }

    fn destroy_shaders(&mut self, shaders: Shaders) -> Result<(), Error> {
        for stage in Stage::BOTH {
            self.set(Command::BindShader(stage), &[0, stage as u32])?;
            self.destroy_object(Object::Shader, shaders.handle(stage))?;
        }
        Ok(())
    }
}
