//! Shaders from files: GLSL with the conventions that it was written for, CSIR text, or CSI.

/// A regular expression that is compiled once.
macro_rules! regex {
    ($pattern:literal) => {{
        static REGEX: std::sync::LazyLock<regex_lite::Regex> =
            std::sync::LazyLock::new(|| regex_lite::Regex::new($pattern).expect("the pattern is valid"));
        &*REGEX
    }};
}

mod language;
mod retroarch;
mod shadertoy;
mod text;

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};
use chrisgfx::csir::{self, Stage};
use chrisgfx::glsl::{Diagnostic, Profile, Severity, Source, Sources};
use chrisgfx::program::Shader;

pub use self::language::{Language, PROFILES, one_of};
pub use self::retroarch::Parameter;
use self::text::{Assembled, Framing, Text};
use crate::files;
use crate::report::{Report, Reported, WrongCall};

/// What a file expects of the program that runs it.
#[derive(Default)]
pub enum Convention {
    #[default]
    Plain,
    Shadertoy,
    RetroArch(Vec<Parameter>),
}

/// A file that has been read, with all that it includes.
pub struct Opened {
    /// One, or the vertex and the fragment stage of a file that holds both.
    pub stages: Vec<Input>,
    pub convention: Convention,
}

/// One stage, ready to compile.
pub struct Input {
    pub name: String,
    form: Form,
}

enum Form {
    Glsl(Stage, Assembled),
    /// The subset has no preprocessor, so its text goes to the compiler as it is.
    ChrisOs(Stage, String),
    Csir(String),
    Csi(Vec<u8>),
}

/// In lower case. `sky.frag.glsl` is as common as `sky.frag`.
fn extension(path: &Path) -> String {
    let last = |path: &Path| path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    match last(path) {
        outer if outer == "glsl" => last(&path.with_extension("")),
        outer => outer,
    }
}

fn stage_of_extension(extension: &str) -> Option<Stage> {
    match extension {
        "vert" | "vs" | "vsh" => Some(Stage::Vertex),
        "frag" | "fs" | "fsh" => Some(Stage::Fragment),
        "geom" | "gs" | "gsh" => Some(Stage::Geometry),
        "tesc" => Some(Stage::TessellationControl),
        "tese" => Some(Stage::TessellationEvaluation),
        "comp" => Some(Stage::Compute),
        _ => None,
    }
}

impl Language {
    /// Reads the file at `path`. GLSL is of the stage that is `wanted`, or else of the one that the flags, its name or
    /// its text give.
    pub fn open(&self, path: &Path, wanted: Option<Stage>) -> Result<Opened> {
        let (name, extension) = (path.display().to_string(), extension(path));
        let stage = wanted.or(self.stage()).or(stage_of_extension(&extension));
        let no_stage = || WrongCall(format!("{name}: the extension names no stage: add --stage vert or --stage frag"));
        let mut convention = Convention::Plain;
        let forms = match extension.as_str() {
            "csir" => vec![Form::Csir(files::read_text(path)?)],
            "csi" => vec![Form::Csi(files::read(path)?)],
            _ if self.profile == Profile::ChrisOs => {
                if !self.defines.is_empty() || !self.included.is_empty() {
                    bail!(WrongCall("the chrisos profile has no preprocessor, and so no -D or --include".into()));
                }
                vec![Form::ChrisOs(stage.ok_or_else(no_stage)?, files::read_text(path)?)]
            }
            _ => {
                let text = Text::read(self, path)?;
                let form = |stage, framing: &Framing| Form::Glsl(stage, text.assemble(framing));
                if stage_of_extension(&extension).is_none() && retroarch::holds_both_stages(&text) {
                    convention = Convention::RetroArch(retroarch::parameters(&text));
                    let stages = stage.map_or(vec![Stage::Vertex, Stage::Fragment], |stage| vec![stage]);
                    stages.into_iter().map(|stage| form(stage, &retroarch::framing(stage))).collect()
                } else if matches!(stage, None | Some(Stage::Fragment)) && shadertoy::is_one(&text) {
                    convention = Convention::Shadertoy;
                    vec![form(Stage::Fragment, &shadertoy::framing(self, &text))]
                } else {
                    vec![form(stage.ok_or_else(no_stage)?, &Framing::default())]
                }
            }
        };
        Ok(Opened { stages: forms.into_iter().map(|form| Input { name: name.clone(), form }).collect(), convention })
    }
}

impl Opened {
    /// The one stage that a command can take.
    pub fn into_single(mut self) -> Result<Input> {
        let last = self.stages.pop().context("the file holds no shader")?;
        if !self.stages.is_empty() {
            bail!(WrongCall(format!("{} holds both stages: add --stage vert or --stage frag", last.name)));
        }
        Ok(last)
    }
}

impl Input {
    /// Its stage and its text, if it is GLSL.
    pub fn glsl(&self) -> Option<(Stage, Sources<'_>)> {
        match &self.form {
            Form::Glsl(stage, assembled) => Some((*stage, assembled.sources())),
            Form::ChrisOs(stage, text) => Some((*stage, Source { name: &self.name, text: text.as_bytes() }.into())),
            Form::Csir(_) | Form::Csi(_) => None,
        }
    }

    /// Compiles or loads it.
    pub fn compile(&self, language: &Language, report: &mut Report) -> Result<Shader> {
        let (name, compiler) = (&self.name, language.compiler());
        let mut refused = false;
        let shader = match &self.form {
            Form::Csir(text) => language.with_scratch(|scratch| {
                let module = csir::text::read(scratch, text.as_bytes(), &language.options().limits);
                module.map(|module| compiler.adopt(&module)).map_err(|error| anyhow!("{name}:{error}"))
            })?,
            Form::Csi(bytes) => compiler.load(bytes),
            Form::Glsl(..) | Form::ChrisOs(..) => {
                let (stage, sources) = self.glsl().context("the shader is not GLSL")?;
                compiler.compile_reporting(stage, sources, &mut |diagnostic: &Diagnostic| {
                    refused |= diagnostic.severity == Severity::Error;
                    report.diagnostic(diagnostic);
                })
            }
        };
        if refused { Err(Reported.into()) } else { shader.context(name.clone()) }
    }
}
