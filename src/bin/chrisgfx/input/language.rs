//! The flags that say how to read a shader.

use std::path::PathBuf;
use std::str::FromStr;

use anyhow::{Context, Result, ensure};
use chrisgfx::csir::Stage;
use chrisgfx::glsl::{Options, Profile};
use chrisgfx::platform::Host;
use chrisgfx::program::Compiler;
use chrisgfx::{Limits, Scratch};
use clap::builder::{PossibleValuesParser, TypedValueParser};

pub const PROFILES: &[&str] = &["glsl", "gles2", "gles3", "chrisos"];

#[derive(Clone, Copy, clap::ValueEnum)]
enum StageName {
    #[value(alias = "vertex")]
    Vert,
    #[value(alias = "fragment")]
    Frag,
}

#[derive(Clone)]
struct Limit {
    name: String,
    value: u32,
}

/// How to read a shader.
#[derive(Default, clap::Args)]
pub struct Language {
    /// All of GLSL, what an OpenGL ES 2.0 or 3.0 context takes, or the subset of ChrisOS
    #[arg(long, default_value_t, value_parser = one_of::<Profile>(PROFILES))]
    pub(super) profile: Profile,
    /// The stage, where the extension is none of .vert .vs .vsh .frag .fs .fsh
    #[arg(long)]
    stage: Option<StageName>,
    /// The version of a source that has no #version line, such as 100 for GLSL ES
    #[arg(long, value_name = "VERSION", value_parser = version)]
    pub(super) default_version: Option<u16>,
    /// Define a macro, as 1 if no value is given
    #[arg(short = 'D', long = "define", value_name = "NAME[=VALUE]", value_parser = define)]
    pub(super) defines: Vec<String>,
    /// Where #include looks, after the directory of the including file
    #[arg(short = 'I', long = "include-dir", value_name = "DIR")]
    pub(super) include_dirs: Vec<PathBuf>,
    /// Read this file before each shader, as Shadertoy does its Common tab
    #[arg(long = "include", value_name = "FILE")]
    pub(super) included: Vec<PathBuf>,
    /// Change a limit; `chrisgfx catalogue` lists them
    #[arg(long = "limit", value_name = "NAME=VALUE", value_parser = limit)]
    limits: Vec<Limit>,
}

/// Parses one of the library's enums, and lists its `names` in the help.
pub fn one_of<T: FromStr + Clone + Send + Sync + 'static>(names: &'static [&str]) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(names).try_map(|name| name.parse().or(Err("unknown name")))
}

fn version(text: &str) -> Result<u16> {
    const VERSIONS: [u16; 8] = [100, 110, 120, 130, 140, 150, 300, 330];
    text.parse()
        .ok()
        .filter(|number| VERSIONS.contains(number))
        .with_context(|| format!("the versions are {VERSIONS:?}"))
}

/// The `#define` line that a `-D` stands for.
fn define(text: &str) -> Result<String> {
    let (name, value) = text.split_once('=').unwrap_or((text, "1"));
    ensure!(regex!(r"^[A-Za-z_]\w*(\([\w, ]*\))?$").is_match(name), "{name:?} is not the name of a macro");
    ensure!(!value.contains(['\r', '\n']) && !value.ends_with('\\'), "the value must stay on one line");
    Ok(format!("#define {name} {value}\n"))
}

fn limit(text: &str) -> Result<Limit> {
    let (name, value) = text.split_once('=').context("write it like loop_rounds=100000")?;
    ensure!(Limits::NAMES.contains(&name), "the limits are {}", Limits::NAMES.join(", "));
    let value = value.parse().with_context(|| format!("{value:?} is not a whole number from 0 to {}", u32::MAX))?;
    Ok(Limit { name: name.to_owned(), value })
}

impl Language {
    pub(super) fn stage(&self) -> Option<Stage> {
        self.stage.map(|name| match name {
            StageName::Vert => Stage::Vertex,
            StageName::Frag => Stage::Fragment,
        })
    }

    /// `preset`, with what `--limit` changes.
    pub fn limits(&self, mut preset: Limits) -> Limits {
        for limit in &self.limits {
            *preset.by_name(&limit.name).expect("the name was checked when it was parsed") = limit.value;
        }
        preset
    }

    pub fn options(&self) -> Options {
        let mut options = Options::new(self.profile);
        options.default_version = self.default_version;
        options.limits = self.limits(options.limits);
        options
    }

    pub fn compiler(&self) -> Compiler {
        Compiler::new(Host::shared(), self.options())
    }

    /// Lends `work` enough scratch memory for any shader, whatever the profile.
    pub fn with_scratch<T>(&self, work: impl for<'s> FnOnce(&'s Scratch<'s>) -> Result<T>) -> Result<T> {
        let bytes = self.options().limits.scratch_bytes().max(Limits::GENERAL.scratch_bytes());
        let mut block = Vec::new();
        block.try_reserve_exact(bytes).context("there is less memory than scratch_kib asks for")?;
        work(&Scratch::new(block.spare_capacity_mut()))
    }
}
