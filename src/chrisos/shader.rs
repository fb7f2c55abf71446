//! A shader object, which exists even if its source did not compile.

use core::ffi::CStr;
use core::fmt::Write;

use super::dump::{Dump, Dumps};
use super::{Alive, Cache, Environment, Text, options_for};
use crate::csir::{self, Dialect, Stage};
use crate::glsl::{Options, Phase, Profile, Source};
use crate::mem::{HeapVec, OutOfMemory, Shared, with_scratch};
use crate::platform::lock;
use crate::program::{Compiler, Error, Shader};

const LONGEST_NAME: usize = 63;
const LONGEST_CHRISOS_LOG: usize = 1535;
/// The profile is the default, and takes so little that it is the likeliest cause of a newcomer's error.
const PROFILE_HINT: &str = "note: this is the `chrisos` profile; for full GLSL, call chrisgfx_set_profile\n";

/// A phase that is timed, by its `SH_STAT_` number.
#[derive(Clone, Copy, PartialEq, Eq, strum::FromRepr)]
#[repr(i32)]
pub(crate) enum Timed {
    Lex,
    Parse,
    Check,
    Ir,
    Tgsi,
}

/// What objects of one source share, through the cache.
pub(super) struct Compiled {
    pub shader: Shader,
    pub options: Options,
    /// Empty for a shader that was loaded.
    pub source: HeapVec<u8>,
    ticks: [u64; Timed::Tgsi as usize],
}

impl Compiled {
    pub fn is_of(&self, stage: Stage, source: &[u8], options: &Options) -> bool {
        self.shader.stage() == stage && *self.source == *source && self.options == *options
    }
}

/// A compiled shader, or the log of why there is none.
pub(crate) struct ShShader {
    pub(super) alive: Alive,
    /// As the caller gave it.
    stage_number: i32,
    pub(super) name: heapless::String<LONGEST_NAME>,
    pub(super) compiled: Option<Shared<Compiled>>,
    log: Text,
    pub(super) dumps: spin::Mutex<Dumps>,
}

fn stage_of(number: i32) -> Stage {
    match number {
        0 => Stage::Vertex,
        1 => Stage::Fragment,
        3 => Stage::Compute,
        // Refused like any other stage that does not exist here.
        _ => Stage::Geometry,
    }
}

fn number_of(stage: Stage) -> i32 {
    (0..4).find(|&number| stage_of(number) == stage).unwrap_or(-1)
}

impl ShShader {
    /// Compiles `text`, unless the cache has it. The cache is not held meanwhile.
    pub fn compile(
        environment: Environment,
        cache: &spin::Mutex<Cache>,
        options: &Options,
        (stage_number, name, text): (i32, &[u8], &[u8]),
    ) -> Result<Shared<Self>, OutOfMemory> {
        let name = name[..name.len().min(LONGEST_NAME)].utf8_chunks().next().map_or("", |chunk| chunk.valid());
        let (platform, stage) = (environment.platform, stage_of(stage_number));
        let cached = lock(platform, cache).find(stage, text, options);
        let result = cached.map(Ok).unwrap_or_else(|| {
            let compiled = compile_timed(environment, options, stage, Source { name, text })?;
            // Warnings hold the name, which is no part of the key.
            if compiled.shader.warnings().is_empty() {
                lock(platform, cache).insert(compiled.clone());
            }
            Ok(compiled)
        });
        Self::new(environment, options, stage_number, name, result)
    }

    /// Loads a CSI file. It says its own profile, which need not be the `chosen` one.
    pub fn load(environment: Environment, chosen: &Options, file: &[u8]) -> Result<Shared<Self>, Error> {
        let shader = Compiler::new(environment.platform, options_for(Dialect::Csir, chosen)).load(file)?;
        Self::without_source(environment, chosen, "csi", shader)
    }

    /// Reads CSIR text.
    pub fn read(environment: Environment, chosen: &Options, text: &[u8]) -> Result<Shared<Self>, Error> {
        let (platform, options) = (environment.platform, options_for(Dialect::Csir, chosen));
        let shader = with_scratch(platform, options.limits.scratch_bytes(), |scratch| {
            match &csir::text::read(scratch, text, &options.limits) {
                Ok(module) => Compiler::new(platform, options).adopt(module),
                Err(error) => Err(Error::new(platform, error)),
            }
        })??;
        Self::without_source(environment, chosen, "csir", shader)
    }

    fn without_source(
        environment: Environment,
        chosen: &Options,
        name: &str,
        shader: Shader,
    ) -> Result<Shared<Self>, Error> {
        let (stage_number, options) = (number_of(shader.stage()), options_for(shader.dialect(), chosen));
        let compiled = Compiled { shader, options, source: HeapVec::new(environment.platform), ticks: [0; _] };
        Ok(Self::new(environment, chosen, stage_number, name, Ok(Shared::new(environment.platform, compiled)?))?)
    }

    #[inline(never)]
    fn new(
        environment: Environment,
        options: &Options,
        stage_number: i32,
        name: &str,
        result: Result<Shared<Compiled>, Error>,
    ) -> Result<Shared<Self>, OutOfMemory> {
        let mut said = result.as_ref().map_or_else(Error::log, |compiled| compiled.shader.warnings());
        let mut hint = "";
        if options.profile == Profile::ChrisOs {
            hint = if result.is_err() { PROFILE_HINT } else { "" };
            said = &said[..said.floor_char_boundary(LONGEST_CHRISOS_LOG - hint.len() - 1)];
        }
        let log = if said.is_empty() {
            Text::default()
        } else {
            Text::written(environment.platform, |log| {
                let line_end = if hint.is_empty() || said.ends_with('\n') { "" } else { "\n" };
                write!(log, "{said}{line_end}{hint}")
            })
        };
        if !said.is_empty() && !log.is_written() {
            return Err(OutOfMemory::Platform);
        }
        let (alive, name) = (Alive::new(environment), name.try_into().unwrap_or_default());
        Shared::new(
            environment.platform,
            Self { alive, stage_number, name, compiled: result.ok(), log, dumps: Default::default() },
        )
    }

    pub fn shader(&self) -> Option<&Shader> {
        self.compiled.as_ref().map(|compiled| &compiled.shader)
    }

    pub fn stage_number(&self) -> i32 {
        self.stage_number
    }

    pub fn log(&self) -> &CStr {
        self.log.as_c_str()
    }

    pub fn ticks(&self, phase: Timed) -> u64 {
        if phase == Timed::Tgsi {
            self.dump(Dump::Tgsi, |_| ());
            return lock(self.alive.0.platform, &self.dumps).tgsi_ticks;
        }
        self.compiled.as_ref().map_or(0, |compiled| compiled.ticks[phase as usize])
    }
}

#[inline(never)]
fn compile_timed(
    environment: Environment,
    options: &Options,
    stage: Stage,
    source: Source,
) -> Result<Shared<Compiled>, Error> {
    let Environment { platform, ticks: now, .. } = environment;
    let (mut ticks, mut last) = ([0; Timed::Tgsi as usize], now());
    let mut finish = |phase: Timed| {
        let started = core::mem::replace(&mut last, now());
        ticks[phase as usize] += last.wrapping_sub(started);
    };
    let mut finish_phase = |phase| match phase {
        Phase::Lex => finish(Timed::Lex),
        Phase::Parse => finish(Timed::Parse),
        Phase::Check => finish(Timed::Check),
    };
    let shader =
        Compiler::new(platform, *options).compile_observed(stage, source.into(), &mut |_| (), &mut finish_phase)?;
    finish(Timed::Ir);
    Ok(Shared::new(
        platform,
        Compiled { shader, options: *options, source: HeapVec::copied(platform, source.text)?, ticks },
    )?)
}
