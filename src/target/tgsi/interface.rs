//! The registers through which a shader meets the pipeline, numbered as ChrisOS numbers them.
//!
//! `docs/formats.md` has the table. The built-in inputs and outputs that it leaves out follow those with a location.

use super::operand::{File, Register};
use super::texture::target_name;
use super::{FIRST_BLOCK_BUFFER, Options, SLOTS_BUFFER, Text};
use crate::csir::{BuiltIn, Error, Global, Interpolation, Module, Sampling, Scalar, Space, Stage, Type};
use crate::target::liveness::Liveness;

const UNKNOWN_BUILT_IN: Error = Error::Unsupported("this built-in variable in TGSI");

pub(super) struct Interface<'m, 's> {
    pub module: &'m Module<'s>,
    pub liveness: &'m Liveness<'s>,
    pub options: Options,
    /// One more than the highest location of an input.
    input_locations: u16,
    /// One more than the highest location of an output.
    output_locations: u16,
}

impl<'m, 's> Interface<'m, 's> {
    pub fn new(module: &'m Module<'s>, liveness: &'m Liveness<'s>, options: &Options) -> Self {
        let locations = |space| {
            let globals = module.globals().map(|id| module.global(id)).filter(|global| global.space == space);
            globals.filter_map(location).max().map_or(0, |highest| highest + 1)
        };
        Self {
            module,
            liveness,
            options: *options,
            input_locations: locations(Space::Input),
            output_locations: locations(Space::Output),
        }
    }

    fn is_vertex(&self) -> bool {
        self.module.stage() == Stage::Vertex
    }

    /// Where the slots of a uniform global are.
    pub fn uniforms(&self, global: &Global) -> File {
        File::Constant(match global.binding {
            Some(block) => FIRST_BLOCK_BUFFER + block as u8,
            None if self.options.uniform_buffer => SLOTS_BUFFER,
            None => 0,
        })
    }

    /// The register of an input or an output. An input with neither location nor meaning has none.
    pub fn register(&self, global: &Global) -> Result<Option<Register>, Error> {
        let output = |location: u16| File::Output.at(location + u16::from(self.is_vertex()));
        Ok(Some(match global.built_in {
            None if global.space == Space::Input => return Ok(location(global).map(|at| File::Input.at(at))),
            None => return Ok(location(global).map(output)),
            Some(BuiltIn::Position) => File::Output.at(0),
            Some(BuiltIn::PointSize | BuiltIn::FragmentDepth) => output(self.output_locations),
            Some(BuiltIn::VertexIndex) => File::SystemValue.at(0),
            Some(BuiltIn::InstanceIndex) => File::SystemValue.at(1),
            Some(BuiltIn::FragmentCoord) => File::Input.at(self.input_locations),
            Some(BuiltIn::FrontFacing) => File::Input.at(self.input_locations + 1),
            Some(BuiltIn::PointCoord) => File::Input.at(self.input_locations + 2),
            Some(BuiltIn::PrimitiveId) => File::Input.at(self.input_locations + 3),
            Some(BuiltIn::LoopOverrun) => return Ok(None),
            Some(_) => return Err(UNKNOWN_BUILT_IN),
        }))
    }

    #[inline(never)]
    pub fn declare(&self, text: &mut Text) -> Result<(), Error> {
        if self.is_vertex() {
            (0..self.input_locations).try_for_each(|location| writeln!(text, "DCL IN[{location}]"))?;
            let mut globals = self.module.globals().map(|id| self.module.global(id));
            let invariant = globals.any(|global| global.built_in == Some(BuiltIn::Position) && global.invariant);
            writeln!(text, "DCL OUT[0], POSITION{}", if invariant { ", INVARIANT" } else { "" })?;
        }
        for space in [Space::Input, Space::Output, Space::Uniform, Space::Handle] {
            for id in self.module.globals().filter(|&id| self.module.global(id).space == space) {
                let global = self.module.global(id);
                match space {
                    Space::Uniform => {
                        writeln!(
                            text,
                            "DCL {}[0..{}]",
                            self.uniforms(global),
                            self.module.part_count(global.ty).saturating_sub(1)
                        )?;
                    }
                    // The host learns a sampler's kind from its look-ups, and takes an idle one for a buffer.
                    Space::Handle if self.liveness.is_used(id) => self.declare_sampler(global, text)?,
                    Space::Handle => {}
                    _ if global.built_in.is_some() && !self.liveness.is_used(id) => {}
                    _ => self.declare_stage_variable(global, text)?,
                }
            }
        }
        if let Some(slot) = self.options.rows_slot {
            writeln!(text, "DCL {}", File::Constant(0).at(slot))?;
        }
        if self.options.reports_overruns { writeln!(text, "DCL BUFFER[0]") } else { Ok(()) }
    }

    fn declare_stage_variable(&self, global: &Global, text: &mut Text) -> Result<(), Error> {
        let Some(register) = self.register(global)? else { return Ok(()) };
        let slot = global.location.unwrap_or(0);
        let meaning = match (global.built_in, global.space, self.is_vertex()) {
            (None, Space::Input, true) | (Some(BuiltIn::Position), ..) => return Ok(()),
            (None, Space::Input, false) => {
                let interpolation = match global.interpolation {
                    Interpolation::Perspective => "PERSPECTIVE",
                    Interpolation::Linear => "LINEAR",
                    Interpolation::Flat => "CONSTANT",
                };
                let sampling = if global.sampling == Sampling::Centroid { ", CENTROID" } else { "" };
                return writeln!(text, "DCL {register}, GENERIC[{slot}], {interpolation}{sampling}");
            }
            (None, _, true) => return writeln!(text, "DCL {register}, GENERIC[{slot}]"),
            (None, _, false) if slot > 0 => return writeln!(text, "DCL {register}, COLOR[{slot}]"),
            (None, ..) => "COLOR",
            (Some(BuiltIn::PointSize), ..) => "PSIZE",
            (Some(BuiltIn::FragmentDepth), ..) => "POSITION",
            (Some(BuiltIn::VertexIndex), ..) => "VERTEXID",
            (Some(BuiltIn::InstanceIndex), ..) => "INSTANCEID",
            (Some(BuiltIn::FragmentCoord), ..) => "POSITION, LINEAR",
            (Some(BuiltIn::FrontFacing), ..) => "FACE, CONSTANT",
            (Some(BuiltIn::PointCoord), ..) => "PCOORD, LINEAR",
            (Some(BuiltIn::PrimitiveId), ..) => "PRIM_ID, CONSTANT",
            (Some(_), ..) => return Err(UNKNOWN_BUILT_IN),
        };
        writeln!(text, "DCL {register}, {meaning}")
    }

    fn declare_sampler(&self, global: &Global, text: &mut Text) -> Result<(), Error> {
        let (Type::Texture(texture), Some(number)) = (self.module.ty(global.ty), global.binding) else {
            return Err(super::NOT_HARDENED);
        };
        let texel = match texture.texel {
            Scalar::Int => "SINT",
            Scalar::Uint => "UINT",
            _ => "FLOAT",
        };
        writeln!(text, "DCL SAMP[{number}]\nDCL SVIEW[{number}], {}, {texel}", target_name(texture)?)
    }
}

fn location(global: &Global) -> Option<u16> {
    global.location.filter(|_| global.built_in.is_none()).and_then(|at| u8::try_from(at).ok()).map(u16::from)
}
