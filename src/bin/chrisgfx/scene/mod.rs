//! A scene directory, uploaded and ready to draw. The format is in `docs/command-line.md`.

mod parse;

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::{Context as _, Result, ensure};
use chrisgfx::csir::Stage;
use chrisgfx::gfx3d::{Clear, Client, Context, Draw, Indices, Layout, Mesh, Target, Usage};
use chrisgfx::program::{Program, Reflection, UniformLocation};

pub use self::parse::Description;
use self::parse::{Line, MeshFiles, Step, TextureFile};
use crate::files;
use crate::input::{Input, Language};
use crate::picture::Size;
use crate::report::{self, Report};

enum Action<'d> {
    Set(UniformLocation, &'d [f32]),
    Draw(Mesh, Draw),
}

pub struct Scene<'d> {
    description: &'d Description,
    context: Context,
    meshes: Vec<Mesh>,
    frame: Vec<Line<Action<'d>>>,
}

pub struct Shaders {
    vertex: Input,
    fragment: Input,
}

impl Shaders {
    pub fn link(&self, language: &Language, report: &mut Report) -> Result<Program> {
        let vertex = self.vertex.compile(language, report);
        let fragment = self.fragment.compile(language, report);
        language.compiler().link(&vertex?, &fragment?).context("the shaders do not link")
    }
}

impl Description {
    pub fn size(&self) -> Result<Size> {
        self.required(self.size, "size")
    }

    fn required<T>(&self, value: Option<T>, command: &str) -> Result<T> {
        value.with_context(|| format!("{} has no {command} line", self.path.display()))
    }

    pub fn open_shaders(&self, language: &Language) -> Result<Shaders> {
        let open = |path: &Option<PathBuf>, command, stage| {
            language.open(self.required(path.as_ref(), command)?, Some(stage))?.into_single()
        };
        let vertex = open(&self.vertex_shader, "vertex_shader", Stage::Vertex)?;
        Ok(Shaders { vertex, fragment: open(&self.fragment_shader, "fragment_shader", Stage::Fragment)? })
    }

    /// A misspelt name would otherwise only show as a wrong picture.
    fn warn_of_unknown_names(&self, reflection: &Reflection) {
        let warn = |number, what, name: &str| {
            report::warn(&format!("{}: the program has no {what} {name:?}", self.place(number)));
        };
        for Line { number, item } in &self.textures {
            if reflection.samplers().all(|sampler| sampler.name != item.sampler_name) {
                warn(*number, "sampler", &item.sampler_name);
            }
        }
        let mut seen = HashSet::new();
        for Line { number, item } in &self.frame {
            if let Step::Uniform { name, .. } = item
                && seen.insert(name)
                && reflection.uniform_location(name).is_none()
                && reflection.samplers().all(|sampler| sampler.name != name)
            {
                warn(*number, "uniform", name);
            }
        }
    }

    fn upload_mesh(&self, client: &mut Client, paths: &MeshFiles) -> Result<Mesh> {
        let layout = Layout { stride: self.required(self.stride, "stride")?, elements: &self.elements };
        let (vertices, index_bytes) = (files::read(&paths.vertices)?, files::read(&paths.indices)?);
        let (indices, odd_byte) = index_bytes.as_chunks();
        ensure!(odd_byte.is_empty(), "{} does not hold whole 16-bit indices", paths.indices.display());
        let indices: Vec<_> = indices.iter().copied().map(u16::from_le_bytes).collect();
        let mesh = client.create_mesh(Usage::Static)?;
        client.upload_mesh(mesh, &layout, &vertices, Indices::U16(&indices))?;
        Ok(mesh)
    }
}

fn upload_texture(client: &mut Client, context: Context, unit: u32, file: &TextureFile) -> Result<()> {
    let (texture, bytes) = (client.create_texture(&file.descriptor)?, files::read(&file.path)?);
    let mut rest = &bytes[..];
    for level in (0..file.descriptor.levels).map(|level| file.descriptor.level(level)) {
        let texels = rest.split_off(..4 * level.width as usize * level.height as usize);
        let texels =
            texels.with_context(|| format!("{} is too short for level {}", file.path.display(), level.level))?;
        client.write_texture(texture, level, texels)?;
    }
    *client.sampler(texture)? = file.sampler;
    Ok(client.bind_texture(context, unit, Some(texture))?)
}

impl<'d> Scene<'d> {
    /// Uploads the meshes and textures, and sets the state of `context`.
    pub fn upload(description: &'d Description, client: &mut Client, context: Context) -> Result<Self> {
        *client.state(context)? = description.state;
        for (unit, line) in (0..).zip(&description.textures) {
            upload_texture(client, context, unit, &line.item).with_context(|| description.place(line.number))?;
        }
        let upload = |line: &Line<_>| {
            description.upload_mesh(client, &line.item).with_context(|| description.place(line.number))
        };
        let meshes = description.meshes.iter().map(upload).collect::<Result<_>>()?;
        Ok(Self { description, context, meshes, frame: Vec::new() })
    }

    /// Draws with `program` from now on, and leaves the uniforms that are `overridden` to the caller.
    pub fn use_program(&mut self, client: &mut Client, program: &Program, overridden: &[&str]) -> Result<()> {
        let instance = client.create_instance(self.context, program)?;
        client.use_program(self.context, instance)?;
        let reflection = program.reflection().context("the program is not linked")?;
        self.description.warn_of_unknown_names(&reflection);
        // As in OpenGL, a sampler reads unit 0 until it is told otherwise.
        for sampler in reflection.samplers() {
            let unit = self.description.textures.iter().rposition(|line| line.item.sampler_name == sampler.name);
            program.set_sampler(sampler.name, unit.unwrap_or(0) as u32)?;
        }
        let action = |step: &'d Step| match *step {
            Step::Uniform { ref name, .. } if overridden.contains(&name.as_str()) => None,
            Step::Uniform { ref name, ref values } => Some(Action::Set(reflection.uniform_location(name)?, values)),
            Step::Draw { count: ..3, .. } => None,
            Step::Draw { mesh, first, count } => {
                Some(Action::Draw(self.meshes[mesh], Draw { first, count: Some(count), ..Draw::default() }))
            }
        };
        let lines = self.description.frame.iter();
        self.frame = lines.filter_map(|line| Some(Line { number: line.number, item: action(&line.item)? })).collect();
        Ok(())
    }

    /// One whole frame.
    pub fn draw(&self, client: &mut Client, target: Target) -> Result<()> {
        let (context, description) = (self.context, self.description);
        let program = client.program(context)?.clone();
        client.begin(context, target)?;
        let state = client.state(context)?;
        let clear = match state.depth_test.is_some() || state.stencil.is_some() {
            true => Clear::all(description.clear),
            false => Clear { color: Some(description.clear), ..Clear::default() },
        };
        client.clear(context, &clear)?;
        for line in &self.frame {
            let done = match &line.item {
                Action::Set(location, values) => program.set_at(*location, values).map_err(Into::into),
                Action::Draw(mesh, draw) => client.draw_with(context, *mesh, draw),
            };
            done.with_context(|| description.place(line.number))?;
        }
        Ok(client.end(context)?)
    }
}
