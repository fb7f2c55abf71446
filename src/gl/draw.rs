//! Draw calls.

use super::client::ClientMemory;
use super::consts::*;
use super::enums::numbered;
use super::error::{Error, Result, invalid_operation, require};
use super::feedback::Capture;
use super::limits::{DRAW_BUFFERS, VIEWPORT_SIZE};
use super::program::{self, Installed};
use super::table::Id;
use super::{Gl, Objects};
use crate::backend::{Draw, IndexSize, Indices, Object, Primitive, Rect};
use crate::device;
use crate::program::{PerStage, STAGES};

numbered! {
    IndexSize: "the type of the indices is unknown" { U16 = UNSIGNED_SHORT, U32 = UNSIGNED_INT, U8 = UNSIGNED_BYTE }
}

#[derive(Clone, Copy)]
pub(crate) enum Vertices {
    Arrays {
        first: u32,
    },
    /// The address is an offset while a buffer of indices is bound.
    Elements {
        size: IndexSize,
        address: usize,
    },
}

pub(crate) struct DrawCall {
    pub primitive: Primitive,
    pub vertices: Vertices,
    pub count: u32,
    pub instances: u32,
}

impl DrawCall {
    pub(super) fn first(&self) -> u32 {
        match self.vertices {
            Vertices::Arrays { first } => first,
            Vertices::Elements { .. } => 0,
        }
    }

    fn makes_triangles(&self) -> bool {
        matches!(self.primitive, Primitive::Triangles | Primitive::TriangleStrip | Primitive::TriangleFan)
    }
}

/// Whether it has any area, and is near enough to a framebuffer for anything in it to show.
fn may_show(viewport: Rect) -> bool {
    let near = -2 * VIEWPORT_SIZE as i32..=VIEWPORT_SIZE as i32;
    viewport.width > 0 && viewport.height > 0 && near.contains(&viewport.x) && near.contains(&viewport.y)
}

const NOT_LINKED: Error = invalid_operation("the program in use was never linked");

impl Objects {
    #[inline]
    fn installed(&self, program: Id<program::Object>) -> Result<Installed<'_>> {
        self.programs.installed(program).ok_or(NOT_LINKED)
    }
}

impl Gl<'_> {
    pub fn draw(&mut self, call: &DrawCall, memory: &dyn ClientMemory) -> Result {
        let result = self.plan_and_draw(call, memory);
        while let Some(buffer) = self.state.plan.temporaries.pop() {
            self.device.destroy(Object::Buffer(buffer));
        }
        result
    }

    fn plan_and_draw(&mut self, call: &DrawCall, memory: &dyn ClientMemory) -> Result {
        self.update_output()?;
        let capture = if self.feedback_is_running() { Some(self.plan_capture(call)?) } else { None };
        // Without a program the result is undefined, but it is no error.
        let Some(program) = self.state.program else { return Ok(()) };
        let locations = self.plan_resources(program)?;
        let restarts =
            self.state.raster.enabled.primitive_restart && matches!(call.vertices, Vertices::Elements { .. });
        let call = &DrawCall { count: if restarts { call.count } else { call.primitive.whole(call.count) }, ..*call };
        if call.count == 0 || call.instances == 0 {
            return Ok(());
        }
        let indices = self.plan_vertices(call, locations, memory)?;
        // Gathering a texture may have moved an attachment.
        self.update_output()?;

        if let Some(capture) = &capture {
            self.submit(program, call, indices, Some(capture))??;
            self.note_capture(capture);
        }
        let raster = &self.state.raster;
        let is_culled = call.makes_triangles() && raster.culls_all_triangles();
        if is_culled || !self.state.plan.output.has_pixels || !may_show(raster.viewport) {
            return Ok(());
        }
        if self.state.plan.output.reads_spare_alpha {
            for index in 0..DRAW_BUFFERS {
                self.state.plan.output.target.planes[index].map_or(Ok(()), |plane| self.set_spare_alpha(&plane))?;
            }
        }
        match self.submit(program, call, indices, None)? {
            Err(device::Error::FeedbackLoop) => {
                self.break_feedback_loops(self.objects.installed(program)?.sampler_counts)?;
                self.submit(program, call, indices, None)??;
            }
            drawn => drawn?,
        }
        Ok(())
    }

    /// Sets the plan's textures and blocks, and gives the locations of the attributes that the program reads.
    #[inline(never)]
    fn plan_resources(&mut self, program: Id<program::Object>) -> Result<u16> {
        let [near, far] = self.state.raster.depth_range;
        self.set_depth_range_uniform(program, near, far);
        let installed = self.objects.installed(program)?;
        require(!installed.sampler_conflict, invalid_operation("samplers of different types use one texture unit"))?;
        for stage in STAGES {
            self.state.plan.textures.of_mut(stage)[..*installed.sampler_counts.of(stage) as usize].fill(None);
        }
        let locations = installed.inputs;
        let blocks = installed.blocks.len();
        for index in 0..installed.samplers.len() {
            self.plan_texture(self.objects.installed(program)?.samplers[index])?;
        }
        for index in 0..blocks {
            self.plan_block(index, self.objects.installed(program)?.blocks[index])?;
        }
        Ok(locations)
    }

    /// Hands the planned draw to the device, to be captured or else rasterised. The inner error is the device's.
    #[inline(never)]
    fn submit(
        &mut self,
        program: Id<program::Object>,
        call: &DrawCall,
        indices: Option<Indices>,
        capture: Option<&Capture>,
    ) -> Result<core::result::Result<(), device::Error>> {
        let installed = self.objects.installed(program)?;
        let plan = &self.state.plan;
        let draw = Draw {
            context: self.state.id,
            framebuffer: &plan.output.framebuffer,
            program: installed.id,
            uniforms: installed.uniforms,
            uniform_revisions: installed.revisions,
            blocks: &plan.inputs.blocks[..installed.blocks.len()],
            textures: PerStage {
                vertex: &plan.textures.vertex[..installed.sampler_counts.vertex as usize],
                fragment: &plan.textures.fragment[..installed.sampler_counts.fragment as usize],
            },
            state: &plan.output.state,
            raster: &plan.output.raster,
            viewport: self.state.raster.viewport,
            primitive: call.primitive,
            attributes: &plan.inputs.attributes,
            indices,
            first: call.first(),
            count: call.count,
            instances: call.instances,
            query: self.state.queries.occlusion(),
        };
        Ok(match capture {
            Some(capture) => self.device.capture(&draw, &capture.ranges),
            None => self.device.draw(&draw),
        })
    }
}
