//! Running a program on the CPU for one vertex, one fragment or one triangle.

use zerocopy::IntoBytes;

use super::ShProgram;
use crate::csir::{BuiltIn, Stage};
use crate::gfx3d::{
    Client, Component, Element, Format, Gfx3d, Indices, Layout, Mesh, Owner, Sampler, Texture, TextureDescriptor, Usage,
};
use crate::limits::Limits;
use crate::mem::{Boxed, HeapVec};
use crate::program::{Reflection, Slot, TEXTURE_UNITS};
use crate::soft::{Invocation, LentTexture, Signal};

/// A caller's texture: blue, green, red and alpha bytes, with v = 0 in the first row.
#[derive(Clone, Copy)]
pub(crate) struct Texels<'a> {
    pub bgra: &'a [u8],
    pub width: u32,
    pub height: u32,
}

/// A caller's picture: `0xAARRGGBB`, top row first.
pub(crate) struct Pixels<'a> {
    pub argb: &'a mut [u32],
    pub width: u32,
}

/// A caller's attributes or varyings, by location. It is asked only for those that the program has.
type Inputs<'a> = &'a dyn Fn(u8) -> [f32; 4];

fn slots_in(mask: u32) -> impl Iterator<Item = u8> {
    (0..u32::BITS as u8).filter(move |slot| mask >> slot & 1 != 0)
}

fn attributes(reflection: &Reflection, inputs: Inputs) -> impl Iterator<Item = (u8, Slot)> {
    reflection.vertex_inputs().iter().map(move |input| {
        let word = |value: f32| if input.takes_integers { (value as i32).cast_unsigned() } else { value.to_bits() };
        (input.location, inputs(input.location).map(word))
    })
}

impl ShProgram {
    /// Runs `work` with the interpreter for `stage`, and the uniforms of that stage.
    fn invoke<T>(
        &self,
        stage: Stage,
        work: impl FnOnce(&Reflection, &mut Invocation, &[Slot]) -> Option<T>,
    ) -> Option<T> {
        let (mut state, program) = (self.state(), self.program.lock());
        let (reflection, kept) = (program.reflection.as_ref()?, state.invocations.of_mut(stage));
        if kept.is_none() {
            let invocation = Invocation::new(self.platform(), reflection.executable(), stage, &Limits::GENERAL).ok()?;
            *kept = Boxed::new(self.platform(), invocation).ok();
        }
        work(reflection, kept.as_mut()?, program.uniforms.slots().of(stage))
    }

    /// The clip position of a vertex. Each varying that the shader assigns goes to `varying`.
    pub fn run_vertex(&self, inputs: Inputs, varying: &mut dyn FnMut(u8, [f32; 4])) -> Option<[f32; 4]> {
        self.invoke(Stage::Vertex, |reflection, vertex, uniforms| {
            attributes(reflection, inputs)
                .for_each(|(location, value)| vertex.set_input(Signal::Location(location), value));
            vertex.run(uniforms, None).ok()?;
            let output = |signal| vertex.output(signal).map(|slot| slot.map(f32::from_bits));
            for slot in slots_in(reflection.varying_masks().written) {
                varying(slot, output(Signal::Location(slot)).unwrap_or_default());
            }
            Some(output(Signal::BuiltIn(BuiltIn::Position)).unwrap_or([0.0, 0.0, 0.0, 1.0]))
        })
    }

    /// The colour of a fragment, and whether it was discarded. The one texture serves every sampler.
    pub fn run_fragment(
        &self,
        inputs: Inputs,
        coordinate: [f32; 4],
        texture: Option<Texels>,
    ) -> Option<([f32; 4], bool)> {
        self.invoke(Stage::Fragment, |reflection, fragment, uniforms| {
            for slot in slots_in(reflection.varying_masks().read) {
                fragment.set_input(Signal::Location(slot), inputs(slot).map(f32::to_bits));
            }
            fragment.set_input(Signal::BuiltIn(BuiltIn::FragmentCoord), coordinate.map(f32::to_bits));
            let lent = texture.map(|Texels { bgra, width, height }| LentTexture {
                bgra,
                width,
                height,
                sampler: Sampler::default(),
            });
            let discarded = fragment.run(uniforms, lent).ok()?;
            Some((fragment.output(Signal::Location(0)).unwrap_or_default().map(f32::from_bits), discarded))
        })
    }

    /// Draws a triangle of either winding over `pixels`, with no depth test.
    pub fn run_triangle(&self, corners: [Inputs; 3], texture: Option<Texels>, pixels: Pixels) -> Option<()> {
        const SMALLEST_W: f32 = 1e-4;
        for corner in corners {
            self.run_vertex(corner, &mut |_, _| ()).filter(|position| position[3].abs() >= SMALLEST_W)?;
        }
        let mut gfx = self.private_renderer()?;
        let mut client = gfx.client(Owner::KERNEL);
        let context = client.create_context().ok()?;
        let (mesh, instance) =
            (self.triangle_mesh(&mut client, corners)?, client.create_instance(context, &self.program).ok()?);
        if let Some(Texels { bgra, width, height }) = texture {
            let texture = texture_of(&mut client, bgra, width, height)?;
            (0..TEXTURE_UNITS as u32).try_for_each(|unit| client.bind_texture(context, unit, Some(texture))).ok()?;
        }
        // A texture has its bottom row first.
        let mut upside_down = HeapVec::with_capacity(self.platform(), pixels.argb.len()).ok()?;
        upside_down.extend(pixels.argb.rchunks(pixels.width as usize).flatten().map(|pixel| pixel.to_le())).ok()?;
        let canvas =
            texture_of(&mut client, upside_down.as_bytes(), pixels.width, pixels.argb.len() as u32 / pixels.width)?;
        let target = client.create_texture_target(context, &[canvas.into()], None).ok()?;
        client.begin(context, target).ok()?;
        client.use_program(context, instance).ok()?;
        client.draw(context, mesh).ok()?;
        client.read_target(target, pixels.argb).ok()
    }

    #[inline(never)]
    fn private_renderer(&self) -> Option<Gfx3d> {
        Gfx3d::new(self.platform(), &Limits { frame_kib: Limits::CHRISOS.frame_kib, ..Limits::GENERAL }).ok()
    }

    #[inline(never)]
    fn triangle_mesh(&self, client: &mut Client, corners: [Inputs; 3]) -> Option<Mesh> {
        let reflection = self.program.reflection()?;
        let (mut vertices, mut elements) = (HeapVec::<Slot>::new(self.platform()), HeapVec::new(self.platform()));
        for corner in corners {
            // The spare slot keeps the stride above 0 for a shader without attributes.
            vertices.extend(attributes(&reflection, corner).map(|(_, value)| value).chain([[0; 4]])).ok()?;
        }
        for (input, offset) in reflection.vertex_inputs().iter().zip((0..).step_by(size_of::<Slot>())) {
            let component = if input.takes_integers { Component::I32 } else { Component::F32 };
            elements.push(Element { location: input.location, count: 4, component, offset }).ok()?;
        }
        let layout = Layout { stride: vertices.as_bytes().len() as u32 / 3, elements: &elements };
        let mesh = client.create_mesh(Usage::Static).ok()?;
        client.upload_mesh(mesh, &layout, vertices.as_bytes(), Indices::None).ok().map(|()| mesh)
    }
}

fn texture_of(client: &mut Client, bgra: &[u8], width: u32, height: u32) -> Option<Texture> {
    let descriptor = TextureDescriptor::d2(Format::Bgra8, width, height);
    let texture = client.create_texture(&descriptor).ok()?;
    client.write_texture(texture, descriptor.level(0), bgra).ok().map(|()| texture)
}
