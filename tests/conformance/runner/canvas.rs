//! A back end with one program and one target, whose rows count from the bottom as OpenGL's do.

use anyhow::{Context as _, Result, ensure};
use chrisgfx::Limits;
use chrisgfx::gfx3d::{
    Client, Component, Context, Draw, Element, Format, Gfx3d, Indices, Instance, Layout, Mode, Owner, Target, Texture,
    TextureDescriptor, Usage, View,
};
use chrisgfx::platform::{Host, Simd};
use chrisgfx::program::{Program, Reflection};
use chrisgfx::virgl::{HostRenderer, Messages};
use zerocopy::IntoBytes;

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Backend {
    #[default]
    Software,
    Virgl,
}

pub struct Canvas {
    gfx: Gfx3d,
    /// It serves case after case, since a GPU is slow to make one.
    context: Context,
    messages: Option<Messages>,
}

impl Canvas {
    pub fn open(backend: Backend) -> Result<Self> {
        // The cases run side by side, so each draws with one thread.
        let platform = Box::leak(Box::new(Host::new(1, Simd::Avx2)));
        let (mut gfx, mut messages) = (Gfx3d::new(platform, &Limits::GENERAL)?, None);
        if backend == Backend::Virgl {
            let gpu = HostRenderer::new().context("--backend virgl needs virglrenderer and EGL")?;
            messages = Some(gpu.messages());
            gfx.attach_gpu(Box::leak(Box::new(gpu)))?;
            gfx.boot(Mode::Virgl)?;
        }
        let context = gfx.client(Owner::KERNEL).create_context()?;
        Ok(Self { gfx, context, messages })
    }

    /// Opens a frame that draws with `program`, without a depth test.
    pub fn begin(&mut self, program: &Program, [width, height]: [u32; 2]) -> Result<Frame<'_>> {
        let (mut client, context) = (self.gfx.client(Owner::KERNEL), self.context);
        let color = client.create_texture(&TextureDescriptor::d2(Format::Rgba8, width, height))?;
        let depth = client.create_texture(&TextureDescriptor::d2(Format::Depth32Float, width, height))?;
        let view = |texture| View { texture, level: 0, layer: 0 };
        let target = client.create_texture_target(context, &[view(color)], Some(view(depth)))?;
        let instance = client.create_instance(context, program)?;
        client.use_program(context, instance)?;
        client.state(context)?.depth_test = None;
        client.begin(context, target)?;
        let reflection = program.reflection().context("the program is not linked")?;
        for attribute in reflection.attributes() {
            // Built-in attributes have first values of their own.
            let value = (!attribute.name.starts_with("gl_")).then_some([0.0, 0.0, 0.0, 1.0]);
            client.set_attribute(context, attribute.location, value)?;
        }
        Ok(Frame { client, context, reflection, instance, target, color, depth, textures: Vec::new() })
    }

    /// The renderer goes on after what it cannot translate, so a message is a failure.
    pub fn check_messages(&self) -> Result<()> {
        let complaints = self.messages.as_ref().map(Messages::take).unwrap_or_default();
        ensure!(complaints.is_empty(), "virglrenderer complained: {complaints}");
        Ok(())
    }
}

/// The values of one attribute, vertex after vertex.
pub struct Column {
    pub name: String,
    /// Which column of a matrix this is.
    pub part: u32,
    pub component: Component,
    pub count: usize,
    pub words: Vec<u32>,
}

impl Column {
    pub fn floats(name: &str, count: usize, values: &[f32]) -> Self {
        let words = values.iter().map(|value| value.to_bits()).collect();
        Self { name: name.into(), part: 0, component: Component::F32, count, words }
    }

    /// The corners of a rectangle, for a triangle strip.
    pub fn rectangle(name: &str, [x, y, width, height]: [f32; 4]) -> Self {
        Self::floats(name, 2, &[x, y, x + width, y, x, y + height, x + width, y + height])
    }
}

pub struct Frame<'c> {
    pub client: Client<'c>,
    pub context: Context,
    pub reflection: Reflection,
    instance: Instance,
    target: Target,
    color: Texture,
    depth: Texture,
    /// The textures that the case has made, which go with the frame.
    pub textures: Vec<Texture>,
}

impl Drop for Frame<'_> {
    fn drop(&mut self) {
        // Only a case that has failed already can leave these with nothing to do.
        let _ = self.client.end(self.context);
        let _ = self.client.destroy_instance(self.instance);
        let _ = self.client.destroy_target(self.target);
        for texture in self.textures.drain(..).chain([self.color, self.depth]) {
            let _ = self.client.destroy_texture(texture);
        }
    }
}

impl Frame<'_> {
    pub fn attribute(&self, name: &str) -> Option<u32> {
        self.reflection.attributes().find(|attribute| attribute.name == name).map(|attribute| attribute.location)
    }

    /// Draws from a mesh of `vertices` vertices, with those of the `columns` that the program reads.
    pub fn draw(&mut self, columns: &[Column], vertices: usize, draw: &Draw) -> Result<()> {
        let (mut elements, mut rows) = (Vec::new(), vec![Vec::new(); vertices]);
        let mut stride = 0;
        for column in columns {
            let Some(location) = self.attribute(&column.name) else { continue };
            let (location, count) = ((location + column.part).try_into()?, column.count.try_into()?);
            elements.push(Element { location, count, component: column.component, offset: stride });
            stride += 4 * u32::from(count);
            rows.iter_mut().zip(column.words.chunks(column.count)).for_each(|(row, words)| row.extend(words));
        }
        // A vertex has a size even if the program has no attributes.
        rows.iter_mut().for_each(|row: &mut Vec<u32>| row.push(0));
        let mesh = self.client.create_mesh(Usage::Stream)?;
        let layout = Layout { stride: stride + 4, elements: &elements };
        self.client.upload_mesh(mesh, &layout, rows.concat().as_bytes(), Indices::None)?;
        self.client.draw_with(self.context, mesh, draw)?;
        Ok(self.client.destroy_mesh(mesh)?)
    }

    pub fn colors(&mut self) -> Result<Vec<[u8; 4]>> {
        self.read(self.color)
    }

    pub fn depths(&mut self) -> Result<Vec<f32>> {
        Ok(self.read(self.depth)?.into_iter().map(f32::from_le_bytes).collect())
    }

    fn read(&mut self, texture: Texture) -> Result<Vec<[u8; 4]>> {
        self.client.end(self.context)?;
        let region = self.client.texture_descriptor(texture)?.level(0);
        let mut texels = vec![[0; 4]; (region.width * region.height) as usize];
        self.client.read_texture(texture, region, texels.as_flattened_mut())?;
        self.client.begin(self.context, self.target)?;
        Ok(texels)
    }
}
