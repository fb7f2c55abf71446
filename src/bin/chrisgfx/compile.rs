//! `chrisgfx compile`.

use std::io::IsTerminal;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use chrisgfx::glsl;
use chrisgfx::target;

use crate::files;
use crate::input::{Input, Language};
use crate::report::{Report, Reported, WrongCall};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
enum Emit {
    /// The syntax tree of GLSL
    Ast,
    /// CSIR text
    Csir,
    /// TGSI text, as VirGL takes it
    Tgsi,
    /// SPIR-V for Vulkan
    Spirv,
    /// A saved shader
    Csi,
    /// A saved shader in ChrisOS's own format, which holds less
    Csi1,
}

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  chrisgfx compile sky.frag --emit csir
  chrisgfx compile sky.frag --emit spirv -o sky.spv
  chrisgfx compile old.vert --profile chrisos --emit csi1 -o old.csi")]
pub struct Args {
    /// GLSL, CSIR text (.csir) or a saved shader (.csi)
    file: PathBuf,
    /// What to make of it
    #[arg(long, value_enum)]
    emit: Emit,
    /// The file to write [default: standard output, disassembled on a terminal]
    #[arg(short, long)]
    output: Option<PathBuf>,
    #[command(flatten)]
    language: Language,
}

pub fn run(args: &Args) -> Result<()> {
    let input = args.language.open(&args.file, None)?.into_single()?;
    let code = if args.emit == Emit::Ast { args.syntax_tree(&input)?.into_bytes() } else { args.translate(&input)? };
    match &args.output {
        Some(path) => files::write(path, &code),
        None => files::print(code),
    }
}

impl Args {
    fn syntax_tree(&self, input: &Input) -> Result<String> {
        let Some((stage, sources)) = input.glsl() else {
            bail!(WrongCall("only GLSL has a syntax tree: try --emit csir".into()))
        };
        let (options, mut tree) = (self.language.options(), String::new());
        let mut report = |diagnostic: &glsl::Diagnostic| Report::Text.diagnostic(diagnostic);
        self.language.with_scratch(|scratch| {
            Ok(glsl::write_ast(scratch, stage, sources, &options, &mut report, &mut tree).or(Err(Reported))?)
        })?;
        Ok(tree)
    }

    fn translate(&self, input: &Input) -> Result<Vec<u8>> {
        let shader = input.compile(&self.language, &mut Report::Text)?;
        let readable = self.output.is_none() && std::io::stdout().is_terminal();
        let code = self.language.with_scratch(|scratch| {
            let module = shader.module(scratch)?;
            if self.emit == Emit::Csir {
                return Ok(module.display().to_string().into_bytes());
            }
            let (target, mut code) = (target::find(self.emit.into()).context("there is no such target")?, Vec::new());
            target.compile(&module, &self.language.options().limits, &mut |bytes| code.extend(bytes))?;
            if readable {
                let mut text = String::new();
                target.disassemble(scratch, &code, &mut text)?;
                code = text.into_bytes();
            }
            Ok(code)
        });
        code.with_context(|| self.file.display().to_string())
    }
}
