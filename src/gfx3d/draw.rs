//! Draws: everything is checked here, so that back ends need not doubt it.

use super::context::{ContextState, clip, from_bottom};
use super::error::within;
use super::mock::Call;
use super::{
    BackendKind, Client, Compare, Context, Error, Filter, Inner, Kind, Mesh, Owner, Primitive, Rect, State, TextureKind,
};
use crate::backend::{self, Binding, Framebuffer, MAX_ATTRIBUTES, MAX_SAMPLERS, MeshData};
use crate::program::{PerStage, ProgramState, Reflection, STAGES, Slot};

/// What one draw makes of a mesh. The default is the whole mesh, once, as triangles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Draw {
    /// What the vertices make.
    pub primitive: Primitive,
    /// The first index, or without indices the first vertex.
    pub first: u32,
    /// How many, or `None` for the rest. What is left after the last whole primitive is ignored.
    pub count: Option<u32>,
    /// How often, with `gl_InstanceID` counting from 0.
    pub instances: u32,
    /// A mesh with one vertex for each instance. It gives the attributes that the drawn mesh lacks.
    pub instance_mesh: Option<Mesh>,
}

impl Default for Draw {
    fn default() -> Self {
        Self { primitive: Primitive::Triangles, first: 0, count: None, instances: 1, instance_mesh: None }
    }
}

/// What a draw reads beside its meshes. It is kept from draw to draw, as it would take a quarter of the stack.
#[derive(Default)]
pub(super) struct Bound {
    constant_attributes: [Slot; MAX_ATTRIBUTES],
    bindings: PerStage<[Option<Binding>; MAX_SAMPLERS]>,
}

/// How many of `count` vertices make whole primitives, and how many of those are triangles.
fn whole_primitives(primitive: Primitive, count: u32) -> (u32, u32) {
    match primitive {
        Primitive::Points => (count, 0),
        Primitive::Lines => (count - count % 2, 0),
        Primitive::LineLoop | Primitive::LineStrip => (if count < 2 { 0 } else { count }, 0),
        Primitive::Triangles => (count - count % 3, count / 3),
        Primitive::TriangleStrip | Primitive::TriangleFan => {
            if count < 3 {
                (0, 0)
            } else {
                (count, count - 2)
            }
        }
    }
}

/// Checks that each attribute has a source of its kind, and gives the values of those that no mesh feeds.
fn feed_attributes(
    reflection: &Reflection,
    meshes: [Option<&MeshData>; 2],
    context: &ContextState,
    constants: &mut [Slot; MAX_ATTRIBUTES],
) -> Result<(), Error> {
    for input in reflection.vertex_inputs() {
        let location = input.location;
        let element = meshes.iter().flatten().flat_map(|mesh| &mesh.elements).find(|it| it.location == location);
        let fault = match (element, context.constant_attributes[usize::from(location)].or(input.fallback)) {
            (Some(element), _) if element.component.is_integer() != input.takes_integers => {
                if input.takes_integers {
                    "needs integer components"
                } else {
                    "needs float or normalised components"
                }
            }
            (Some(element), _) if element.count < input.least_components => "has too few components in the mesh",
            (Some(_), _) => continue,
            (None, Some(value)) => {
                constants[usize::from(location)] = value;
                continue;
            }
            (None, None) => "is not in the mesh",
        };
        return Err(Error::Attribute { location, fault });
    }
    Ok(())
}

impl Inner {
    /// Finds the texture of each sampler that the program reads.
    fn bind_samplers(
        &self,
        (reflection, program): (&Reflection, &ProgramState),
        context: &ContextState,
        framebuffer: &Framebuffer,
        bindings: &mut PerStage<[Option<Binding>; MAX_SAMPLERS]>,
    ) -> Result<(), Error> {
        for stage in STAGES {
            bindings.of_mut(stage)[..reflection.executable().stages.of(stage).samplers as usize].fill(None);
        }
        let live = |texture| Some((texture, self.textures.get(Owner::ANY, texture).ok()?.value));
        let fallback = context.last_texture.filter(|_| reflection.follows_chrisos());
        for (entry, &unit) in reflection.sampler_entries().iter().zip(&program.units).filter(|(entry, _)| entry.used) {
            let Some((texture, mut sampler)) = context.textures[usize::from(unit)].or(fallback).and_then(live) else {
                continue;
            };
            let image = texture.image();
            let descriptor = self.device.store.images.get(image).ok_or(Error::BadHandle(Kind::Texture))?.descriptor;
            let fault = |fault| Err(Error::Binding { unit, fault });
            if TextureKind::for_sampler(entry.ty) != Some(descriptor.kind) {
                return fault("has another shape than its sampler");
            }
            if entry.ty.texel != descriptor.format.scalar() || entry.ty.shadow && !descriptor.format.is_depth() {
                return fault("has a format that its sampler cannot read");
            }
            if framebuffer.colors.iter().chain([&framebuffer.depth]).flatten().any(|attached| attached.image == image) {
                return fault("is being drawn into");
            }
            sampler.compare = entry.ty.shadow.then(|| sampler.compare.unwrap_or(Compare::LessEqual));
            if entry.ty.texel.is_integer() {
                (sampler.minify, sampler.magnify) = (Filter::Nearest, Filter::Nearest);
                sampler.mipmap = sampler.mipmap.and(Some(Filter::Nearest));
            }
            for (number, bindings) in
                [(entry.numbers.vertex, &mut bindings.vertex), (entry.numbers.fragment, &mut bindings.fragment)]
            {
                if let Some(number) = number {
                    bindings[usize::from(number)] = Some(Binding { image, sampler });
                }
            }
        }
        Ok(())
    }

    fn mesh_data(&self, owner: Owner, mesh: Mesh) -> Result<&MeshData, Error> {
        self.meshes.get(owner, mesh)?;
        self.device.store.meshes.get(mesh.id()).filter(|data| data.vertex_count > 0).ok_or(Error::EmptyMesh)
    }

    /// The vertices and the triangles of one instance of `draw`.
    fn check_range(&self, owner: Owner, mesh: Mesh, draw: &Draw) -> Result<(u32, u32), Error> {
        let vertices = self.mesh_data(owner, mesh)?.vertex_count;
        let mesh = &self.meshes.get(owner, mesh)?.value;
        within("start of the draw", draw.first, 0, mesh.len)?;
        let count = draw.count.unwrap_or(mesh.len - draw.first);
        within("length of the draw", count, 0, mesh.len - draw.first)?;
        let instance_vertices = draw.instance_mesh.map(|mesh| self.mesh_data(owner, mesh)).transpose()?;
        let most_instances = instance_vertices.map_or(i32::MAX as u32, |data| data.vertex_count);
        within("number of instances", draw.instances, 1, most_instances)?;
        match (whole_primitives(draw.primitive, count), mesh.stray_index) {
            ((0, _), _) => Err(Error::NoPrimitive),
            ((count, _), Some((position, index))) if draw.first + count > position => {
                Err(Error::Index { index, vertices })
            }
            (whole, _) => Ok(whole),
        }
    }
}

/// Drawing.
impl Client<'_> {
    /// Draws a whole mesh as triangles, with the state, the textures and the uniforms as they are now.
    pub fn draw(&mut self, context: Context, mesh: Mesh) -> Result<(), Error> {
        self.draw_with(context, mesh, &Draw::default())
    }

    /// Draws a range of a mesh, other primitives, or several instances.
    pub fn draw_with(&mut self, context: Context, mesh: Mesh, draw: &Draw) -> Result<(), Error> {
        let (gfx, owner) = (&mut *self.gfx, self.owner);
        let current = &gfx.contexts.get(owner, context)?.value;
        let framebuffer = &gfx.frame_target(current)?;
        let instance = current.instance.ok_or(Error::NoProgram)?;
        let program = gfx.instances.get(Owner::ANY, instance).or(Err(Error::NoProgram))?.value.program.lock();
        let reflection = program.reflection.as_ref().ok_or(Error::NoProgram)?;
        let (count, triangles) = gfx.check_range(owner, mesh, draw)?;

        let meshes = [Some(mesh), draw.instance_mesh].map(|mesh| gfx.device.store.meshes.get(mesh?.id()));
        let mut borrowed = gfx.bound.borrow_mut();
        let Bound { constant_attributes, bindings } = &mut **borrowed;
        feed_attributes(reflection, meshes, current, constant_attributes)?;
        gfx.bind_samplers((reflection, &program), current, framebuffer, bindings)?;

        let scissor = current.state.scissor.map(|scissor| clip(scissor, framebuffer));
        if scissor != Some(None) && gfx.device.kind() != BackendKind::Mock {
            let (whole, stages) = (
                Rect { x: 0, y: 0, width: framebuffer.width, height: framebuffer.height },
                &reflection.executable().stages,
            );
            let draw = backend::Draw {
                context: context.id(),
                framebuffer,
                program: instance.id(),
                uniforms: program.uniforms.slots(),
                uniform_revisions: program.uniforms.revisions,
                textures: PerStage {
                    vertex: &bindings.vertex[..stages.vertex.samplers as usize],
                    fragment: &bindings.fragment[..stages.fragment.samplers as usize],
                },
                state: &State { scissor: scissor.flatten(), ..current.state },
                viewport: from_bottom(current.viewport.unwrap_or(whole), framebuffer),
                primitive: draw.primitive,
                mesh: mesh.id(),
                first: draw.first,
                count,
                instances: draw.instances,
                instance_mesh: draw.instance_mesh.map(Mesh::id),
                constant_attributes,
            };
            gfx.device.follow_relink(instance, reflection.executable())?;
            gfx.device.run(&|backend, store| backend.draw(store, &draw))?;
        }
        drop((program, borrowed));
        gfx.counts.draws += 1;
        gfx.counts.triangles = gfx.counts.triangles.wrapping_add(u64::from(triangles) * u64::from(draw.instances));
        gfx.record(Call::Draw);
        Ok(())
    }
}
