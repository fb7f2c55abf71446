//! Linking: checking that two shaders fit, numbering their interfaces, and hardening them.

mod attributes;
mod blocks;
mod capture;
mod listing;
mod packing;
mod stage;
mod tables;
mod types;
mod uniforms;
mod varyings;

use core::fmt::{self, Write};

use self::stage::Unit;
use self::tables::Tables;
use self::types::Matcher;
use self::varyings::Varyings;
use super::reflection::{BlockEntry, Linked};
use super::{
    Capture, Compiler, Error, Executable, Interface, LinkOptions, PerStage, Reflection, STAGES, Shader, StageCode,
};
use crate::csir::pass::{self, Hardening, Linkage, PackedLeaf};
use crate::csir::{self, BuiltIn, Dialect, Space, Stage};
use crate::limits::Limits;
use crate::mem::{Bundle, HeapVec, List, OutOfMemory, Scratch, Shared};

/// Why linking stopped.
enum Stop {
    /// The log says why.
    Logged,
    Stage(Stage, csir::Error),
    Memory(OutOfMemory),
}

impl From<OutOfMemory> for Stop {
    fn from(error: OutOfMemory) -> Self {
        Self::Memory(error)
    }
}

/// The faults found so far, a line each, with any name on a line of its own.
struct Log {
    text: HeapVec<u8>,
    faults: u32,
    most_faults: u32,
}

impl Log {
    fn new(compiler: &Compiler) -> Self {
        Self { text: HeapVec::new(compiler.platform), faults: 0, most_faults: compiler.options.limits.errors }
    }

    #[cold]
    fn into_error(mut self, stop: Stop) -> Error {
        match stop {
            Stop::Logged => (),
            Stop::Stage(stage, error) => self.fault(format_args!("{} shader: {error}", <&str>::from(stage))),
            Stop::Memory(error) => self.fault(format_args!("{error}")),
        }
        Error::from_log(self.text)
    }

    #[cold]
    fn fault(&mut self, message: fmt::Arguments) {
        self.faults += 1;
        if self.faults <= self.most_faults.max(1) {
            writeln!(self.text, "{message}").ok();
        }
    }

    #[cold]
    fn fault_of(&mut self, message: &str, name: &str) {
        self.fault(format_args!("{message}\n{}", name.escape_debug()));
    }

    fn verdict(&self) -> Result<(), Stop> {
        if self.faults == 0 { Ok(()) } else { Err(Stop::Logged) }
    }
}

/// What hardening needs to know of a stage whose interface is settled.
#[derive(Clone, Copy, Default)]
struct Counts {
    uniform_slots: u32,
    samplers: u32,
    live_outputs: u32,
}

/// The interface of a program, once it is checked and numbered.
struct Settled<'s> {
    tables: Bundle,
    counts: PerStage<Counts>,
    varyings: Varyings<'s>,
    capture: Capture,
}

pub(super) fn link<'s>(
    compiler: &Compiler,
    scratch: &'s Scratch<'s>,
    shaders: PerStage<&Shader>,
    options: &LinkOptions,
) -> Result<Reflection, Error> {
    let mut log = Log::new(compiler);
    link_logging(compiler, scratch, shaders, options, &mut log).map_err(|stop| log.into_error(stop))
}

/// Does to one stage all that a link would, whatever the other stage is.
pub(super) fn check<'s>(compiler: &Compiler, scratch: &'s Scratch<'s>, shader: &Shader) -> Result<(), Error> {
    let mut log = Log::new(compiler);
    check_logging(compiler, scratch, shader, &mut log).map_err(|stop| log.into_error(stop))
}

fn check_logging<'s>(
    compiler: &Compiler,
    scratch: &'s Scratch<'s>,
    shader: &Shader,
    log: &mut Log,
) -> Result<(), Stop> {
    let (limits, mut units) = (&compiler.options.limits, List::with_capacity(scratch, 1)?);
    Unit::open(&mut units, shader, shader.stage(), log)?;
    log.verdict()?;
    let [unit] = &mut units[..] else { return Err(Stop::Logged) };
    unit.place_uniforms(Interface::Declared, limits)?;
    unit.place_samplers(Interface::Declared, limits)?;
    if shader.stage() == Stage::Vertex {
        check_position(unit, log);
        unit.place(Space::Input, limits)?;
    } else {
        unit.place(Space::Output, limits)?;
    }
    log.verdict()?;
    let packing = varyings::place_alone(unit, limits)?;
    let counts = Counts { live_outputs: u32::MAX, ..Counts::default() };
    harden_last(compiler, &mut units, counts, &packing).map(drop)
}

fn link_logging<'s>(
    compiler: &Compiler,
    scratch: &'s Scratch<'s>,
    shaders: PerStage<&Shader>,
    options: &LinkOptions,
    log: &mut Log,
) -> Result<Reflection, Stop> {
    // In scratch memory, because two modules are too much for the stack.
    let mut units = List::with_capacity(scratch, STAGES.len())?;
    for stage in STAGES {
        Unit::open(&mut units, shaders.of(stage), stage, log)?;
    }
    log.verdict()?;
    let [vertex, fragment] = &mut units[..] else { return Err(Stop::Logged) };
    check_languages(vertex, fragment, log);
    check_position(vertex, log);
    log.verdict()?;

    let requirements = Requirements::of(vertex, fragment);
    let settled = settle_interface(PerStage { vertex, fragment }, options, &compiler.options.limits, log)?;
    let packing = &settled.varyings.packing;
    let fragment = harden_last(compiler, &mut units, settled.counts.fragment, packing)?;
    let vertex = harden_last(compiler, &mut units, settled.counts.vertex, packing)?;
    Ok(assemble(compiler, PerStage { vertex, fragment }, settled, requirements)?)
}

/// What the languages of the two stages ask of the pipeline.
#[derive(Clone, Copy)]
struct Requirements {
    has_plain_bindings: bool,
    fragment_coord_from_top: bool,
    broadcasts_color: bool,
}

impl Requirements {
    fn of(vertex: &Unit, fragment: &Unit) -> Self {
        Self {
            has_plain_bindings: vertex.conventions().has_plain_bindings && fragment.conventions().has_plain_bindings,
            fragment_coord_from_top: fragment.conventions().fragment_coord_from_top
                || fragment.module.options().origin_upper_left,
            broadcasts_color: fragment.find(Space::Output, "gl_FragColor").is_some(),
        }
    }
}

#[inline(never)]
fn assemble(
    compiler: &Compiler,
    stages: PerStage<StageCode>,
    settled: Settled,
    requirements: Requirements,
) -> Result<Reflection, OutOfMemory> {
    let Requirements { has_plain_bindings, fragment_coord_from_top, broadcasts_color } = requirements;
    let Settled { tables, varyings, capture, .. } = settled;
    let read_blocks = stages.vertex.blocks | stages.fragment.blocks;
    let block_bytes =
        core::array::from_fn(
            |index| if read_blocks >> index & 1 == 0 { 0 } else { tables.get::<BlockEntry>()[index].bytes },
        );
    let scratch_bytes = compiler.options.limits.translation_scratch_bytes();
    let executable =
        Executable { stages, fragment_coord_from_top, broadcasts_color, block_bytes, capture, scratch_bytes };
    let executable = Shared::new(compiler.platform, executable)?;
    let linked = Linked { executable, tables, has_plain_bindings, varyings: varyings.masks };
    Shared::new(compiler.platform, linked).map(Reflection)
}

fn check_languages(vertex: &Unit, fragment: &Unit, log: &mut Log) {
    use Dialect::{Glsl, GlslEs};
    match (vertex.module.dialect(), fragment.module.dialect()) {
        (GlslEs(a), GlslEs(b)) if a != b => log.fault(format_args!("GLSL ES {a} cannot be linked with GLSL ES {b}")),
        (GlslEs(_), Glsl(_)) | (Glsl(_), GlslEs(_)) => {
            log.fault(format_args!("GLSL ES cannot be linked with desktop GLSL"))
        }
        _ => (),
    }
}

fn check_position(vertex: &Unit, log: &mut Log) {
    if matches!(vertex.module.dialect(), Dialect::Glsl(..140))
        && !vertex.built_in(BuiltIn::Position).is_some_and(|id| vertex.uses(id))
    {
        log.fault(format_args!("vertex shader does not write gl_Position"));
    }
}

/// Checks and numbers both interfaces.
#[inline(never)]
fn settle_interface<'s>(
    units: PerStage<&mut Unit<'s>>,
    options: &LinkOptions,
    limits: &Limits,
    log: &mut Log,
) -> Result<Settled<'s>, Stop> {
    let PerStage { vertex, fragment } = units;
    let platform = log.text.source();
    let mut tables = Tables::new(vertex.module.scratch());
    let mut counts = PerStage::<Counts>::default();
    for unit in [&mut *vertex, &mut *fragment] {
        let counts = counts.of_mut(unit.module.stage());
        counts.uniform_slots = unit.place_uniforms(options.interface, limits)?;
        counts.samplers = unit.place_samplers(options.interface, limits)?;
    }
    attributes::place(vertex, options, limits, log)?;
    fragment.place(Space::Output, limits)?;
    let captured = capture::resolve(vertex, options, &mut tables, log)?;
    let varyings = varyings::link(PerStage { vertex, fragment }, &captured, limits, &mut tables, log)?;
    counts.vertex.live_outputs = varyings.live_outputs;
    counts.fragment.live_outputs = u32::MAX;
    let capture = capture::lay_out(platform, vertex, &captured, options.capture_mode, &varyings.packing)?;
    attributes::list(vertex, &mut tables)?;
    attributes::list_colors(fragment, &mut tables)?;
    uniforms::check_shared(vertex, fragment, log)?;
    // Desktop GLSL may leave the length of an array to each stage.
    if vertex.is_es() {
        uniforms::check_sampler_arrays(vertex, fragment, log)?;
        uniforms::check_sampler_arrays(fragment, vertex, log)?;
    }
    log.verdict()?;
    if options.interface == Interface::Active {
        blocks::bind(vertex, &mut tables, log)?;
        blocks::bind(fragment, &mut tables, log)?;
    }
    listing::list_uniforms(PerStage { vertex, fragment }, &mut tables, log)?;
    uniforms::list_samplers(PerStage { vertex, fragment }, options.interface, &mut tables)?;
    log.verdict()?;
    Ok(Settled { tables: tables.freeze(platform)?, counts, varyings, capture })
}

#[inline(never)]
fn harden_last(
    compiler: &Compiler,
    units: &mut List<Unit>,
    counts: Counts,
    packing: &[PackedLeaf],
) -> Result<StageCode, Stop> {
    let module = &mut units.last_mut().ok_or(Stop::Logged)?.module;
    let stage = module.stage();
    let hardening = Hardening { optimize: compiler.optimize, live_outputs: counts.live_outputs };
    let linkage = Linkage { platform: compiler.platform, packing };
    let hardened = pass::harden_linked(module, &compiler.options.limits, hardening, linkage)
        .map_err(|error| Stop::Stage(stage, error))?;
    let uniforms = module.globals().map(|id| module.global(id)).filter(|global| global.space == Space::Uniform);
    let blocks = uniforms.filter_map(|global| global.binding).fold(0, |mask, index| mask | 1 << index);
    // The next stage may need its memory.
    units.truncate(units.len() - 1);
    Ok(StageCode { module: hardened, uniform_slots: counts.uniform_slots, samplers: counts.samplers, blocks })
}
