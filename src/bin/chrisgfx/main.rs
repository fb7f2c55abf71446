//! The `chrisgfx` command: check, compile and draw shaders on the host.

mod bench;
mod check;
mod compile;
mod demo;
mod files;
mod input;
mod picture;
mod render;
mod renderer;
mod report;
mod scene;

use std::process::ExitCode;

use anyhow::Result;
use chrisgfx::glsl::{self, Profile};
use clap::Parser;

use crate::report::{Report, WrongCall};

const EXAMPLES: &str = "\
Examples:
  chrisgfx demo
  chrisgfx check sky.vert sky.frag
  chrisgfx compile sky.frag --emit spirv -o sky.spv
  chrisgfx render waves.frag -o waves.png --uniform tint=1,0.5,0 --watch

Exit status: 0 on success, 1 when the input is refused, 2 for a wrong call.";

/// GLSL and 3D graphics for hobby operating systems.
#[derive(Parser)]
#[command(name = "chrisgfx", version, after_help = EXAMPLES)]
enum Command {
    /// Draw a built-in scene into demo.png
    Demo(demo::Args),
    /// Report what is wrong with shaders; a vertex and a fragment shader are also linked
    Check(check::Args),
    /// Translate a shader
    Compile(compile::Args),
    /// Draw a scene, or shaders over the whole picture: plain, from Shadertoy or from RetroArch
    Render(render::Args),
    /// Time the frames of a scene, and print the figures as JSON
    Bench(bench::Args),
    /// Print the built-in functions and the limits, as JSON
    #[command(visible_alias = "builtins", after_help = "Example:\n  chrisgfx catalogue --profile chrisos")]
    Catalogue {
        /// Whose limits
        #[arg(long, default_value_t, value_parser = input::one_of::<Profile>(input::PROFILES))]
        profile: Profile,
    },
}

fn print_catalogue(profile: Profile) -> Result<()> {
    let mut json = String::new();
    glsl::write_catalogue(&mut json, &profile.limits())?;
    files::print(json)
}

fn main() -> ExitCode {
    let result = match Command::parse() {
        Command::Demo(args) => demo::run(&args),
        Command::Check(args) => check::run(&args),
        Command::Compile(args) => compile::run(&args),
        Command::Render(args) => render::run(&args),
        Command::Bench(args) => bench::run(&args),
        Command::Catalogue { profile } => print_catalogue(profile),
    };
    let Err(error) = result else { return ExitCode::SUCCESS };
    Report::Text.failure(None, &error);
    ExitCode::from(if error.is::<WrongCall>() { 2 } else { 1 })
}
