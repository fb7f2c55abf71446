//! Draws.

use core::sync::atomic::Ordering;

use super::context::{clip, from_bottom};
use super::error::within;
use super::mesh::{Contents, StrayIndex};
use super::mock::Call;
use super::objects::{Link, Objects};
use super::{Client, Context, Error, Instance, Mesh, Primitive, State};
use crate::backend::{self, Raster};
use crate::program::PerStage;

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

fn triangles(primitive: Primitive, count: u32) -> u32 {
    match primitive {
        Primitive::Points | Primitive::Lines | Primitive::LineLoop | Primitive::LineStrip => 0,
        Primitive::Triangles => count / 3,
        Primitive::TriangleStrip | Primitive::TriangleFan => count - 2,
    }
}

/// The mesh that is drawn, and the one with a vertex for each instance.
#[derive(Clone, Copy)]
pub(super) struct Meshes<T> {
    pub drawn: Option<T>,
    pub instances: Option<T>,
}

/// What the handles of a draw stand for.
struct Found {
    context: Link<Context>,
    /// The one that is drawn, and that of the instances.
    meshes: [Option<Link<Mesh>>; 2],
}

/// How many vertices one instance of `draw` has.
fn check_range(meshes: Meshes<&Contents>, draw: &Draw) -> Result<u32, Error> {
    let len = meshes.drawn.map_or(i32::MAX as u32, |mesh| mesh.len);
    within("start of the draw", draw.first, 0, len)?;
    let rest = meshes.drawn.map(|_| len - draw.first);
    let count = draw.count.or(rest).ok_or(Error::Invalid("a draw without a mesh needs a count"))?;
    within("length of the draw", count, 0, len - draw.first)?;
    within("number of instances", draw.instances, 1, meshes.instances.map_or(i32::MAX as u32, |it| it.vertex_count))?;
    let count = draw.primitive.whole(count);
    if count == 0 {
        return Err(Error::NoPrimitive);
    }
    if let Some(&Contents { stray_index: Some(StrayIndex { position, index }), vertex_count, .. }) = meshes.drawn
        && draw.first + count > position
    {
        return Err(Error::Index { index, vertices: vertex_count });
    }
    Ok(count)
}

impl Objects {
    /// Translating a relinked program and drawing both go deep into the stack, so each step has a frame of its own.
    #[inline(never)]
    fn follow_program(&mut self, link: &Link<Context>) -> Result<Link<Instance>, Error> {
        let context = self.tables.get(*link)?;
        context.frame.ok_or(Error::NoFrame)?;
        let instance = context.instance.ok_or(Error::NoProgram)?;
        self.tables.get_mut(instance).or(Err(Error::NoProgram))?.catch_up(&mut self.device)?;
        Ok(instance)
    }

    /// Checks a draw, and fills `bound` for it. Gives the vertices of one instance.
    #[inline(never)]
    fn prepare_draw(&mut self, found: &Found, instance: Link<Instance>, draw: &Draw) -> Result<u32, Error> {
        self.bound.framebuffer = self.frame_target(self.tables.get(found.context)?)?;
        let [drawn, instances] = found.meshes;
        self.bind(found.context, instance, Meshes { drawn, instances }, &|meshes| check_range(meshes, draw))
    }

    #[inline(never)]
    fn submit_draw(&mut self, link: &Link<Context>, draw: &Draw, count: u32) -> Result<(), Error> {
        let (context, bound) = (self.tables.get(*link)?, &*self.bound);
        let instance = self.tables.get(context.instance.ok_or(Error::NoProgram)?)?;
        let framebuffer = &bound.framebuffer;
        let scissor = context.state.scissor.map(|scissor| clip(scissor, framebuffer));
        if scissor != Some(None) {
            let stages = &instance.reflection.executable().stages;
            self.device.draw(&backend::Draw {
                context: context.id,
                framebuffer,
                program: instance.id,
                uniforms: PerStage { vertex: &instance.uniforms.vertex, fragment: &instance.uniforms.fragment },
                uniform_revisions: instance.revisions,
                blocks: &[],
                textures: PerStage {
                    vertex: &bound.bindings.vertex[..stages.vertex.samplers as usize],
                    fragment: &bound.bindings.fragment[..stages.fragment.samplers as usize],
                },
                state: &State { scissor: scissor.flatten(), ..context.state },
                raster: &Raster::DEFAULT,
                viewport: from_bottom(context.viewport.unwrap_or(framebuffer.whole()), framebuffer),
                primitive: draw.primitive,
                attributes: &bound.attributes,
                indices: bound.indices,
                first: draw.first,
                count,
                instances: draw.instances,
                query: None,
            })?;
        }
        Ok(())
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
        self.draw_any(context, Some(mesh), draw)
    }

    /// Draws `draw.count` vertices that have no attributes of their own, for a shader that works from `gl_VertexID`.
    pub fn draw_without_mesh(&mut self, context: Context, draw: &Draw) -> Result<(), Error> {
        self.draw_any(context, None, draw)
    }

    #[inline(never)]
    fn find_all(&self, context: Context, mesh: Option<Mesh>, draw: &Draw) -> Result<Found, Error> {
        let find = |mesh: Option<Mesh>| mesh.map(|mesh| self.find(mesh)).transpose();
        Ok(Found { context: self.find(context)?, meshes: [find(mesh)?, find(draw.instance_mesh)?] })
    }

    fn draw_any(&mut self, context: Context, mesh: Option<Mesh>, draw: &Draw) -> Result<(), Error> {
        let (found, counts) = (&self.find_all(context, mesh, draw)?, &self.gfx.counts);
        self.in_frame(found.context, &found.meshes, &mut |objects| {
            let instance = objects.follow_program(&found.context)?;
            let count = objects.prepare_draw(found, instance, draw)?;
            objects.turn_to_bound(&found.context)?;
            objects.submit_draw(&found.context, draw, count)?;
            let triangles = u64::from(triangles(draw.primitive, count)) * u64::from(draw.instances);
            counts.triangles.fetch_add(triangles, Ordering::Relaxed);
            counts.draws.fetch_add(1, Ordering::Relaxed);
            Ok(())
        })?;
        self.record(Call::Draw);
        Ok(())
    }
}
