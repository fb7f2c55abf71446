//! `chrisgfx check`.

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, ensure};
use chrisgfx::csir::Stage;
use chrisgfx::program::Shader;
use serde_json::json;

use crate::files;
use crate::input::{Input, Language};
use crate::report::{Report, Reported, WrongCall};

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
}

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  chrisgfx check sky.vert sky.frag
  chrisgfx check --default-version 100 --format json filter.fsh")]
pub struct Args {
    /// GLSL, CSIR text (.csir) or saved shaders (.csi)
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// Diagnostics for people, on standard error, or one JSON object on standard output
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    language: Language,
}

struct Checker<'a> {
    language: &'a Language,
    report: Report,
    ok: bool,
}

pub fn run(args: &Args) -> Result<()> {
    let report = match args.format {
        Format::Text => Report::Text,
        Format::Json => Report::Json(Vec::new()),
    };
    let mut checker = Checker { language: &args.language, report, ok: true };
    let mut lone_stages = Vec::new();
    for path in &args.files {
        let name = path.display().to_string();
        match args.language.open(path, None) {
            Ok(opened) => {
                let shaders: Vec<_> = opened.stages.iter().filter_map(|input| checker.compile(input)).collect();
                match &shaders[..] {
                    [vertex, fragment] => checker.link(Some(&name), vertex, fragment),
                    _ => lone_stages.extend(shaders),
                }
            }
            Err(error) if error.is::<WrongCall>() => return Err(error),
            Err(error) => checker.fail(Some(&name), &error),
        }
    }
    lone_stages.sort_by_key(|shader| shader.stage() as u8);
    if let [vertex, fragment] = &lone_stages[..]
        && checker.ok
        && (vertex.stage(), fragment.stage()) == (Stage::Vertex, Stage::Fragment)
    {
        checker.link(None, vertex, fragment);
    }
    if let Report::Json(diagnostics) = checker.report {
        files::print(format!("{:#}\n", json!({ "ok": checker.ok, "diagnostics": diagnostics })))?;
    }
    ensure!(checker.ok, Reported);
    Ok(())
}

impl Checker<'_> {
    fn fail(&mut self, file: Option<&str>, error: &anyhow::Error) {
        self.report.failure(file, error);
        self.ok = false;
    }

    fn compile(&mut self, input: &Input) -> Option<Shader> {
        let shader = input.compile(self.language, &mut self.report).and_then(|shader| {
            let refused = || format!("{} cannot be linked", input.name);
            self.language.compiler().check(&shader).with_context(refused)?;
            Ok(shader)
        });
        shader.inspect_err(|error| self.fail(Some(&input.name), error)).ok()
    }

    fn link(&mut self, file: Option<&str>, vertex: &Shader, fragment: &Shader) {
        if let Err(error) = self.language.compiler().link(vertex, fragment) {
            let place = file.map_or(String::new(), |file| format!("{file}: "));
            self.fail(file, &anyhow!(error).context(format!("{place}the shaders do not link")));
        }
    }
}
