//! `--uniform` and `--texture`.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use chrisgfx::csir::{Dimension, TextureType};
use chrisgfx::gfx3d::{Filter, Format, Sampler, Texture, TextureDescriptor, TextureKind, Wrap};
use chrisgfx::program::{Program, Reflection};

use crate::input::Convention;
use crate::picture::{Picture, Size};
use crate::renderer::Renderer;
use crate::report;

const CUBE_FACES: usize = 6;

#[derive(Clone, Copy, clap::ValueEnum)]
enum FilterName {
    Nearest,
    Linear,
    Trilinear,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum WrapName {
    Repeat,
    Clamp,
    Mirror,
    /// Black outside the picture
    Border,
}

#[derive(clap::Args)]
pub struct Settings {
    /// Set a uniform; a matrix goes column by column
    #[arg(short, long, value_name = "NAME=X,Y,...", value_parser = uniform)]
    uniform: Vec<(String, Vec<f64>)>,
    /// Give a sampler a PNG or JPEG picture; repeat it for the faces of a cube, or for layers
    #[arg(short, long, value_name = "NAME=FILE", value_parser = texture)]
    texture: Vec<(String, PathBuf)>,
    /// How those pictures are filtered [default: trilinear, or nearest for RetroArch]
    #[arg(long)]
    filter: Option<FilterName>,
    /// What lies beyond their edges [default: repeat, or border for RetroArch]
    #[arg(long)]
    wrap: Option<WrapName>,
}

/// A sampler that has been given a picture.
pub struct Bound {
    pub sampler: String,
    pub size: Size,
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

/// With one pass and a still picture, RetroArch's original and its earlier frames are all the same as `Texture`.
fn stands_for_texture(sampler: &str) -> bool {
    sampler == "OrigTexture" || sampler.starts_with("Prev") && sampler.ends_with("Texture")
}

impl Settings {
    pub fn uniform_names(&self) -> impl Iterator<Item = &str> {
        self.uniform.iter().map(|(name, _)| name.as_str())
    }

    pub fn set_uniforms(&self, program: &Program, reflection: &Reflection) -> Result<()> {
        let uniforms: Vec<_> = reflection.uniforms().map(|uniform| uniform.name).collect();
        for (name, values) in &self.uniform {
            let declared = reflection.uniform_location(name).is_some();
            ensure!(declared, "there is no uniform {name:?}: the shader has {uniforms:?}");
            program.set(name, values).with_context(|| format!("cannot set {name:?}"))?;
        }
        Ok(())
    }

    /// Puts the pictures on units from `first_free_unit` on.
    pub fn bind_pictures(
        &self,
        renderer: &mut Renderer,
        program: &Program,
        convention: &Convention,
        first_free_unit: u32,
    ) -> Result<Vec<Bound>> {
        let reflection = program.reflection().context("the program is not linked")?;
        let names: Vec<_> = reflection.samplers().map(|sampler| sampler.name).collect();
        for (name, _) in &self.texture {
            ensure!(names.contains(&name.as_str()), "there is no sampler {name:?}: the shader has {names:?}");
        }
        let is_retroarch = matches!(convention, Convention::RetroArch(_));
        let mut bound = Vec::new();
        for sampler in reflection.samplers() {
            let mut paths = self.paths_of(sampler.name);
            if paths.is_empty() && is_retroarch && stands_for_texture(sampler.name) {
                paths = self.paths_of("Texture");
            }
            if paths.is_empty() {
                continue;
            }
            let (texture, size) = upload(renderer, sampler.ty, &paths, is_retroarch)
                .with_context(|| format!("cannot give {} its picture", sampler.name))?;
            let (unit, context) = (first_free_unit + bound.len() as u32, renderer.context);
            *renderer.client().sampler(texture)? = self.sampler(is_retroarch);
            program.set_sampler(sampler.name, unit).with_context(|| format!("cannot bind {:?}", sampler.name))?;
            renderer.client().bind_texture(context, unit, Some(texture))?;
            bound.push(Bound { sampler: sampler.name.to_owned(), size });
        }
        Ok(bound)
    }

    fn paths_of(&self, sampler: &str) -> Vec<&PathBuf> {
        self.texture.iter().filter(|(name, _)| name == sampler).map(|(_, path)| path).collect()
    }

    fn sampler(&self, is_retroarch: bool) -> Sampler {
        let wrap = match self.wrap.unwrap_or(if is_retroarch { WrapName::Border } else { WrapName::Repeat }) {
            WrapName::Repeat => Wrap::Repeat,
            WrapName::Clamp => Wrap::ClampToEdge,
            WrapName::Mirror => Wrap::MirroredRepeat,
            WrapName::Border => Wrap::ClampToBorder,
        };
        match self.filter.unwrap_or(if is_retroarch { FilterName::Nearest } else { FilterName::Trilinear }) {
            FilterName::Nearest => Sampler::new(Filter::Nearest, None, wrap),
            FilterName::Linear => Sampler::new(Filter::Linear, None, wrap),
            FilterName::Trilinear => Sampler::new(Filter::Linear, Some(Filter::Linear), wrap),
        }
    }
}

/// Explains what would otherwise be a black picture.
pub fn warn_of_empty_samplers(reflection: &Reflection, bound: &[Bound]) {
    for name in reflection.samplers().map(|sampler| sampler.name) {
        if bound.iter().all(|given| given.sampler != name) {
            report::warn(&format!("{name} has no picture: give it one with --texture {name}=FILE.png"));
        }
    }
}

/// A mipmapped texture for a sampler of type `ty`, with a layer from each file.
fn upload(renderer: &mut Renderer, ty: TextureType, paths: &[&PathBuf], top_first: bool) -> Result<(Texture, Size)> {
    let (kind, paths) = match ty.dimension {
        Dimension::Cube if paths.len() == 1 => (TextureKind::Cube, paths.repeat(CUBE_FACES)),
        Dimension::Cube => {
            ensure!(paths.len() == CUBE_FACES, "a cube takes one picture, or six: +X, -X, +Y, -Y, +Z, -Z");
            (TextureKind::Cube, paths.to_vec())
        }
        Dimension::D3 => (TextureKind::D3, paths.to_vec()),
        _ if ty.arrayed => (TextureKind::D2Array, paths.to_vec()),
        _ => (TextureKind::D2, paths[paths.len() - 1..].to_vec()),
    };
    let (mut texels, mut first_size) = (Vec::new(), None);
    for path in &paths {
        let Picture { size, rgba } = Picture::read(path, renderer.gfx.limits().texture_size)?;
        ensure!(*first_size.get_or_insert(size) == size, "{} has another size than the first", path.display());
        // OpenGL has the faces of a cube the other way up.
        if top_first || kind == TextureKind::Cube {
            texels.extend(rgba);
        } else {
            rgba.rchunks(4 * size.width as usize).for_each(|row| texels.extend(row));
        }
    }
    let size = first_size.context("there is no picture")?;
    let face = TextureDescriptor::d2(Format::Rgba8, size.width, size.height);
    let descriptor = TextureDescriptor { kind, layers: paths.len() as u32, ..face }.mipmapped();
    let mut client = renderer.client();
    let texture = client.create_texture(&descriptor)?;
    client.write_texture(texture, descriptor.level(0), &texels)?;
    client.generate_mipmaps(texture)?;
    Ok((texture, size))
}
