//! `chrisgfx render`.

mod quad;
mod settings;
mod uniforms;
mod vertex;
mod watch;

use std::num::{NonZeroU16, NonZeroU32};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use chrisgfx::Limits;
use chrisgfx::csir::Stage;
use chrisgfx::program::{Program, Reflection};
use indicatif::{ProgressIterator, ProgressStyle};

use self::settings::Settings;
use self::uniforms::{FRAME_NAMES, Moment, TIME_NAMES, Uniforms};
use crate::input::{Convention, Language};
use crate::picture::{Output, Size};
use crate::renderer::{Hardware, Renderer};
use crate::report::{Report, WrongCall};
use crate::scene::{Description, Scene};

const PROGRESS: &str = "{wide_bar} frame {pos} of {len}, {eta} left";
const SHADER_SIZE: Size = Size { width: 640, height: 480 };

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("clock").multiple(true), after_help = "\
A uniform named resolution, u_resolution, uResolution or iResolution gets the size in pixels.
Shadertoy's and RetroArch's shaders run as they are.

Examples:
  chrisgfx render scenes/cubes -o cubes.png --backend virgl
  chrisgfx render blur.frag -o blurred.png --texture image=photo.png --uniform radius=3
  chrisgfx render sky.vert sky.frag -o sky.png -D STARS -I lib
  chrisgfx render toy.glsl -o toy.png --time 2.5 --texture iChannel0=stone.jpg
  chrisgfx render crt.glsl -o crt.png --texture Texture=game.png
  chrisgfx render waves.frag -o waves.png --size 320x240 --animate 60
  chrisgfx render waves.frag -o waves.png --watch")]
pub struct Args {
    /// A directory with a scene.txt, a fragment shader, or a vertex and a fragment shader
    #[arg(required = true, num_args = 1..=2, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// The picture to write: .png or .ppm
    #[arg(short, long)]
    output: Output,
    /// The size of the picture [default: the scene's, or 640x480]
    #[arg(long, value_name = "WxH")]
    size: Option<Size>,
    #[command(flatten)]
    settings: Settings,
    /// The moment to show, or at which an animation starts
    #[arg(long, value_name = "SECONDS", group = "clock", allow_negative_numbers = true)]
    time: Option<f64>,
    /// Write an animated PNG of this many frames, with the time uniform counting seconds
    #[arg(long, visible_alias = "frames", value_name = "FRAMES", group = "clock")]
    animate: Option<NonZeroU32>,
    /// Frames per second of the animation
    #[arg(long, default_value = "30", requires = "clock")]
    fps: NonZeroU16,
    /// The uniform that gets the seconds [default: time, u_time, uTime or iTime]
    #[arg(long, value_name = "NAME", requires = "clock")]
    time_uniform: Option<String>,
    /// Draw again whenever an input is saved; after an error the last good picture stays
    #[arg(short, long)]
    watch: bool,
    #[command(flatten)]
    hardware: Hardware,
    #[command(flatten)]
    language: Language,
}

pub fn run(args: &Args) -> Result<()> {
    if args.animate.is_some() && matches!(args.output, Output::Ppm(_)) {
        bail!(WrongCall("--animate writes an animated PNG, so the output must end in .png".into()));
    }
    let mut renderer = args.hardware.open(Size { width: 1, height: 1 }, &args.language.limits(Limits::GENERAL))?;
    let mut render = || match &args.inputs[..] {
        [directory] if directory.is_dir() => args.render_scene(&mut renderer, directory),
        _ => args.render_shaders(&mut renderer),
    };
    if args.watch { watch::run(args.output.path(), render) } else { render() }
}

impl Args {
    fn render_scene(&self, renderer: &mut Renderer, directory: &Path) -> Result<()> {
        let description = Description::read(directory)?;
        renderer.reset(self.size.map_or_else(|| description.size(), Ok)?)?;
        let program = description.open_shaders(&self.language)?.link(&self.language, &mut Report::Text)?;
        let reflection = program.reflection().context("the program is not linked")?;
        let (context, target) = (renderer.context, renderer.target);
        let mut scene = Scene::upload(&description, &mut renderer.client(), context)?;
        let time = self.time_uniform(&reflection)?;
        let overridden: Vec<_> = self.settings.uniform_names().chain(time).collect();
        scene.use_program(&mut renderer.client(), &program, &overridden)?;
        self.settings.set_uniforms(&program, &reflection)?;
        self.settings.bind_pictures(renderer, &program, &Convention::Plain, description.textures.len() as u32)?;
        self.write_frames(renderer, &program, time, |renderer, _| scene.draw(&mut renderer.client(), target))
    }

    fn render_shaders(&self, renderer: &mut Renderer) -> Result<()> {
        let (language, mut convention, mut shaders) = (&self.language, Convention::Plain, Vec::new());
        for path in &self.inputs {
            let opened = language.open(path, None)?;
            for input in &opened.stages {
                shaders.push(input.compile(language, &mut Report::Text)?);
            }
            if !matches!(opened.convention, Convention::Plain) {
                convention = opened.convention;
            }
        }
        shaders.sort_by_key(|shader| shader.stage() as u8);
        let stages: Vec<_> = shaders.iter().map(|shader| shader.stage()).collect();
        match stages[..] {
            [Stage::Fragment] => shaders.insert(0, vertex::made_for(language, &shaders[0])?),
            [Stage::Vertex, Stage::Fragment] => {}
            _ => bail!("a picture takes one fragment shader, with at most one vertex shader"),
        }
        let program = language.compiler().link(&shaders[0], &shaders[1]).context("the shaders do not link")?;
        let reflection = program.reflection().context("the program is not linked")?;

        renderer.reset(self.size.unwrap_or(SHADER_SIZE))?;
        let (context, target) = (renderer.context, renderer.target);
        let mut client = renderer.client();
        let quad = quad::upload(&mut client, context, &reflection, &convention)?;
        let instance = client.create_instance(context, &program)?;
        client.use_program(context, instance)?;
        let pictures =
            self.settings.bind_pictures(renderer, &program, &convention, reflection.samplers().len() as u32)?;
        settings::warn_of_empty_samplers(&reflection, &pictures);

        let reserved = self.settings.uniform_names().collect();
        let uniforms = Uniforms { program: &program, reflection: &reflection, reserved };
        uniforms.set_matrices(language, &shaders[0])?;
        uniforms.set_constants(&convention, renderer.size, &pictures)?;
        self.settings.set_uniforms(&program, &reflection)?;
        self.write_frames(renderer, &program, self.time_uniform(&reflection)?, |renderer, moment| {
            uniforms.set_clocks(moment)?;
            quad::draw(&mut renderer.client(), context, target, quad)
        })
    }

    /// The uniform that `--time` or `--animate` sets, if one of them is given.
    fn time_uniform(&self, reflection: &Reflection) -> Result<Option<&str>> {
        if self.time.is_none() && self.animate.is_none() {
            return Ok(None);
        }
        let declared = |name: &&str| reflection.uniform_location(name).is_some();
        match self.time_uniform.as_deref().or(TIME_NAMES.into_iter().find(declared)) {
            None if !FRAME_NAMES.iter().any(declared) => {
                bail!("the shader has no time uniform: name one with --time-uniform")
            }
            name => Ok(name),
        }
    }

    fn write_frames(
        &self,
        renderer: &mut Renderer,
        program: &Program,
        time_uniform: Option<&str>,
        draw: impl Fn(&mut Renderer, Moment) -> Result<()>,
    ) -> Result<()> {
        let (size, frames_per_second) = (renderer.size, f64::from(self.fps.get()));
        let mut picture = |frame: u32| {
            let seconds = self.time.unwrap_or(0.0) + f64::from(frame) / frames_per_second;
            if let Some(name) = time_uniform {
                program.set(name, &[seconds]).with_context(|| format!("cannot give the time to {name:?}"))?;
            }
            draw(renderer, Moment { seconds, frames_per_second })?;
            renderer.picture()
        };
        let Some(frames) = self.animate else { return self.output.write(&picture(0)?) };
        let frames = (0..frames.get()).progress_with_style(ProgressStyle::with_template(PROGRESS)?);
        self.output.write_animation(size, self.fps.get(), frames.map(picture))
    }
}
