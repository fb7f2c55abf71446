//! Shaders from files: GLSL, CSIR text or CSI.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::str::FromStr;

use anyhow::{Context, Result, anyhow, bail, ensure};
use chrisgfx::Scratch;
use chrisgfx::csir::{self, Module, Stage};
use chrisgfx::glsl::{self, Options, Profile, Source};
use chrisgfx::platform::Host;
use chrisgfx::program::{Compiler, Shader};
use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::report::{Report, Reported, WrongCall};

/// Far beyond any shader, but an endless file is not read for ever.
const LARGEST_FILE: u64 = 256 << 20;

#[derive(Clone, Copy, clap::ValueEnum)]
enum StageName {
    #[value(alias = "vertex")]
    Vert,
    #[value(alias = "fragment")]
    Frag,
}

/// How to read a shader.
#[derive(Clone, Copy, Default, clap::Args)]
pub struct Language {
    /// Full GLSL, or the subset of ChrisOS
    #[arg(long, default_value_t, value_parser = one_of::<Profile>(PROFILES))]
    profile: Profile,
    /// The stage, where the extension is none of .vert .vs .vsh .frag .fs .fsh
    #[arg(long)]
    stage: Option<StageName>,
    /// The version of a source that has no #version line, such as 100 for GLSL ES
    #[arg(long, value_name = "VERSION", value_parser = version)]
    default_version: Option<u16>,
}

pub const PROFILES: &[&str] = &["glsl", "chrisos"];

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

/// What a file holds.
#[derive(Clone, Copy)]
pub enum Form {
    Glsl(Stage),
    Csir,
    Csi,
}

pub fn read(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(LARGEST_FILE + 1).read_to_end(&mut bytes));
    let len = read.with_context(|| format!("cannot read {}", path.display()))?;
    ensure!(len as u64 <= LARGEST_FILE, "{} is larger than {} MiB", path.display(), LARGEST_FILE >> 20);
    Ok(bytes)
}

impl Language {
    pub fn options(&self) -> Options {
        let mut options = Options::new(self.profile);
        options.default_version = self.default_version;
        options
    }

    pub fn compiler(&self) -> Compiler {
        Compiler::new(Host::shared(), self.options())
    }

    /// Lends `work` enough scratch memory for any shader, whatever the profile.
    pub fn with_scratch<T>(work: impl for<'s> FnOnce(&'s Scratch<'s>) -> T) -> T {
        let mut block = Box::new_uninit_slice(chrisgfx::Limits::GENERAL.scratch_bytes());
        work(&Scratch::new(&mut block))
    }

    pub fn form(&self, path: &Path) -> Result<Form> {
        let extension = |path: &Path| path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        // `sky.frag.glsl` is as common as `sky.frag`.
        let extension = match extension(path) {
            outer if outer == "glsl" => extension(&path.with_extension("")),
            outer => outer,
        };
        Ok(match (extension.as_str(), self.stage) {
            ("csir", _) => Form::Csir,
            ("csi", _) => Form::Csi,
            (_, Some(StageName::Vert)) | ("vert" | "vs" | "vsh", None) => Form::Glsl(Stage::Vertex),
            (_, Some(StageName::Frag)) | ("frag" | "fs" | "fsh", None) => Form::Glsl(Stage::Fragment),
            ("geom" | "gs" | "gsh", None) => Form::Glsl(Stage::Geometry),
            ("tesc", None) => Form::Glsl(Stage::TessellationControl),
            ("tese", None) => Form::Glsl(Stage::TessellationEvaluation),
            ("comp", None) => Form::Glsl(Stage::Compute),
            _ => bail!(WrongCall(format!(
                "{}: the extension names no stage: add --stage vert or --stage frag",
                path.display()
            ))),
        })
    }

    /// Compiles or loads the shader at `path`.
    pub fn load(&self, path: &Path, form: Form, report: &mut Report) -> Result<Shader> {
        let (bytes, name) = (read(path)?, path.to_string_lossy());
        let (options, compiler) = (self.options(), self.compiler());
        let shader = match form {
            Form::Glsl(stage) => Self::with_scratch(|scratch| {
                let (mut module, source) = (Module::new(scratch, stage), Source { name: &name, text: &bytes });
                glsl::compile(&mut module, source, &options, &mut |diagnostic| report.diagnostic(diagnostic))
                    .or(Err(Reported))?;
                Ok::<_, Reported>(compiler.adopt(&module))
            })?,
            Form::Csir => Self::with_scratch(|scratch| {
                let module =
                    csir::text::read(scratch, &bytes, &options.limits).map_err(|error| anyhow!("{name}:{error}"))?;
                anyhow::Ok(compiler.adopt(&module))
            })?,
            Form::Csi => compiler.load(&bytes),
        };
        shader.context(name.into_owned())
    }
}
