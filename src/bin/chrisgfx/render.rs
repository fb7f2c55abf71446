//! `chrisgfx render`.

use std::num::{NonZeroU16, NonZeroU32};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anstream::eprintln;
use anyhow::{Context, Result, bail, ensure};
use chrisgfx::gfx3d::{Filter, Format, Sampler, TextureDescriptor, Wrap};
use chrisgfx::program::Program;
use indicatif::ProgressIterator;

use crate::input::Language;
use crate::picture::{Output, Picture, Size};
use crate::renderer::{Hardware, Renderer};
use crate::report::{Report, WrongCall};
use crate::scene::{Description, Scene};
use crate::toy;

const TIME_NAMES: [&str; 4] = ["time", "u_time", "uTime", "iTime"];
const SIZE_NAMES: [&str; 4] = ["resolution", "u_resolution", "uResolution", "iResolution"];
const SHADER_SIZE: Size = Size { width: 640, height: 480 };

#[derive(clap::Args)]
#[command(after_help = "\
A uniform named resolution, u_resolution, uResolution or iResolution gets the size in pixels.

Examples:
  chrisgfx render scenes/cubes -o cubes.png --backend virgl
  chrisgfx render blur.frag -o blurred.png --texture image=photo.png --uniform radius=3
  chrisgfx render waves.frag -o waves.png --size 320x240 --animate 60
  chrisgfx render waves.frag -o waves.png --watch")]
pub struct Args {
    /// A directory with a scene.txt, or a fragment shader
    input: PathBuf,
    /// The picture to write: .png or .ppm
    #[arg(short, long)]
    output: Output,
    /// The size of the picture [default: the scene's, or 640x480]
    #[arg(long, value_name = "WxH")]
    size: Option<Size>,
    /// Set a uniform; a matrix goes column by column
    #[arg(short, long, value_name = "NAME=X,Y,...", value_parser = uniform)]
    uniform: Vec<(String, Vec<f64>)>,
    /// Give a sampler a picture, mipmapped and repeating, with v = 0 at its bottom
    #[arg(short, long, value_name = "NAME=FILE.png", value_parser = texture)]
    texture: Vec<(String, PathBuf)>,
    /// Write an animated PNG of this many frames, with the time uniform counting seconds
    #[arg(long, visible_alias = "frames", value_name = "FRAMES")]
    animate: Option<NonZeroU32>,
    /// Frames per second of the animation
    #[arg(long, default_value = "30")]
    fps: NonZeroU16,
    /// The uniform to animate [default: time, u_time, uTime or iTime]
    #[arg(long, value_name = "NAME")]
    time_uniform: Option<String>,
    /// Draw again whenever an input is saved; after an error the last good picture stays
    #[arg(short, long)]
    watch: bool,
    #[command(flatten)]
    hardware: Hardware,
    #[command(flatten)]
    language: Language,
}

fn uniform(text: &str) -> Result<(String, Vec<f64>)> {
    let (name, values) = text.split_once('=').context("write it like tint=1,0.5,0")?;
    let number = |text: &str| match text.trim() {
        "true" => Ok(1.0),
        "false" => Ok(0.0),
        text => text.parse().with_context(|| format!("{text:?} is not a number")),
    };
    Ok((name.to_owned(), values.split(',').map(number).collect::<Result<_>>()?))
}

fn texture(text: &str) -> Result<(String, PathBuf)> {
    let (name, path) = text.split_once('=').context("write it like image=photo.png")?;
    Ok((name.to_owned(), path.into()))
}

pub fn run(args: &Args) -> Result<()> {
    if args.animate.is_some() && matches!(args.output, Output::Ppm(_)) {
        bail!(WrongCall("--animate writes an animated PNG, so the output must end in .png".into()));
    }
    let mut renderer = args.hardware.open(Size { width: 1, height: 1 })?;
    if !args.watch {
        return args.render(&mut renderer);
    }
    loop {
        let files = args.files();
        let before = saved_at(&files);
        match args.render(&mut renderer) {
            Ok(()) => eprintln!("wrote {}; watching for changes", args.output.path().display()),
            Err(error) if error.is::<WrongCall>() => return Err(error),
            Err(error) => {
                Report::Text.failure(None, &error);
                eprintln!("kept the last good picture; watching for changes");
            }
        }
        while saved_at(&files) == before {
            std::thread::sleep(Duration::from_millis(100));
        }
    }
}

fn saved_at(files: &[PathBuf]) -> Vec<Option<(SystemTime, u64)>> {
    files.iter().map(|file| file.metadata().and_then(|file| Ok((file.modified()?, file.len()))).ok()).collect()
}

impl Args {
    fn files(&self) -> Vec<PathBuf> {
        let main = if self.input.is_dir() { self.input.join("scene.txt") } else { self.input.clone() };
        let scene = Description::read(&self.input).unwrap_or_default();
        [&main].into_iter().chain(scene.files()).chain(self.texture.iter().map(|(_, path)| path)).cloned().collect()
    }

    fn render(&self, renderer: &mut Renderer) -> Result<()> {
        ensure!(self.input.exists(), "{} does not exist", self.input.display());
        if self.input.is_dir() { self.render_scene(renderer) } else { self.render_shader(renderer) }
    }

    fn render_scene(&self, renderer: &mut Renderer) -> Result<()> {
        let description = Description::read(&self.input)?;
        renderer.reset(self.size.map_or_else(|| description.size(), Ok)?)?;
        let (program, context, target) = (description.link(&self.language)?, renderer.context, renderer.target);
        let mut scene = Scene::upload(&description, &mut renderer.client(), context)?;
        let time = self.animated_uniform(&program)?;
        let overridden: Vec<_> = self.uniform.iter().map(|(name, _)| name.as_str()).chain(time).collect();
        scene.use_program(&mut renderer.client(), &program, &overridden)?;
        self.apply_flags(renderer, &program, description.textures.len() as u32)?;
        self.write_frames(renderer, &program, |renderer| scene.draw(&mut renderer.client(), target))
    }

    fn render_shader(&self, renderer: &mut Renderer) -> Result<()> {
        let fragment = self.language.load(&self.input, self.language.form(&self.input)?, &mut Report::Text)?;
        let program = toy::link(&self.language.compiler(), &fragment)?;
        renderer.reset(self.size.unwrap_or(SHADER_SIZE))?;
        let (context, target, size) = (renderer.context, renderer.target, renderer.size);
        let mut client = renderer.client();
        let (cover, instance) = (toy::cover(&mut client)?, client.create_instance(context, &program)?);
        client.use_program(context, instance)?;
        let reflection = program.reflection().context("the program is not linked")?;
        for uniform in reflection.uniforms().filter(|uniform| SIZE_NAMES.contains(&uniform.name)) {
            if let Some(values) = [size.width, size.height, 1].get(..uniform.shape.components() as usize) {
                program.set_at(uniform.location, values)?;
            }
        }
        self.apply_flags(renderer, &program, reflection.samplers().len() as u32)?;
        self.write_frames(renderer, &program, |renderer| toy::draw(&mut renderer.client(), context, target, cover))
    }

    /// The uniform that `--animate` runs, if it is given.
    fn animated_uniform(&self, program: &Program) -> Result<Option<&str>> {
        let declared = |name: &&str| program.reflection().is_some_and(|it| it.uniform_location(name).is_some());
        let name = self.time_uniform.as_deref().or(TIME_NAMES.into_iter().find(declared));
        self.animate.map(|_| name.context("the shader has no time uniform: name one with --time-uniform")).transpose()
    }

    fn apply_flags(&self, renderer: &mut Renderer, program: &Program, first_free_unit: u32) -> Result<()> {
        for (name, values) in &self.uniform {
            program
                .set(name, values)
                .with_context(|| format!("cannot set {name:?}; the shader has {}", declared(program)))?;
        }
        for (unit, (name, path)) in (first_free_unit..).zip(&self.texture) {
            program
                .set_sampler(name, unit)
                .with_context(|| format!("cannot bind {name:?}; the shader has {}", declared(program)))?;
            bind_picture(renderer, unit, path)?;
        }
        Ok(())
    }

    fn write_frames(
        &self,
        renderer: &mut Renderer,
        program: &Program,
        draw: impl Fn(&mut Renderer) -> Result<()>,
    ) -> Result<()> {
        let (Some(frames), Some(time)) = (self.animate, self.animated_uniform(program)?) else {
            draw(renderer)?;
            return self.output.write(&renderer.picture()?);
        };
        let size = renderer.size;
        let pictures = (0..frames.get()).progress().map(|frame| {
            program
                .set(time, &[f64::from(frame) / f64::from(self.fps.get())])
                .with_context(|| format!("cannot animate {time:?}"))?;
            draw(renderer)?;
            renderer.picture()
        });
        self.output.write_animation(size, self.fps.get(), pictures)
    }
}

fn declared(program: &Program) -> String {
    let reflection = program.reflection();
    let names = reflection.iter().flat_map(|it| it.uniforms().map(|it| it.name).chain(it.samplers().map(|it| it.name)));
    format!("{:?}", names.collect::<Vec<_>>())
}

fn bind_picture(renderer: &mut Renderer, unit: u32, path: &Path) -> Result<()> {
    let (Picture { size, rgba }, context) = (Picture::read_png(path)?, renderer.context);
    let descriptor = TextureDescriptor::d2(Format::Rgba8, size.width, size.height).mipmapped();
    let bottom_first: Vec<_> = rgba.rchunks(4 * size.width as usize).flatten().copied().collect();
    let mut client = renderer.client();
    let texture = client.create_texture(&descriptor)?;
    client.write_texture(texture, descriptor.level(0), &bottom_first)?;
    client.generate_mipmaps(texture)?;
    *client.sampler(texture)? = Sampler::new(Filter::Linear, Some(Filter::Linear), Wrap::Repeat);
    Ok(client.bind_texture(context, unit, Some(texture))?)
}
