//! The context's state in the form that the device takes, kept from one draw to the next.
//!
//! The output side is made again only when something that it depends on has changed. The inputs are set by each draw,
//! but only those that its program reads.

use super::Gl;
use super::attachment::{DEPTH_POINT, STENCIL_POINT};
use super::error::Result;
use super::limits::{
    DRAW_BUFFERS, LINE_WIDTH, SAMPLES, STAGE_TEXTURE_UNITS, UNIFORM_BUFFER_BINDINGS, VERTEX_ATTRIBUTES,
};
use super::raster::Raster;
use super::target::Target;
use crate::backend::{self, Attribute, Binding, BufferId, BufferRange, ColorMask, Framebuffer, State};
use crate::mem::{Boxed, HeapVec};
use crate::platform::Platform;
use crate::program::PerStage;

/// Where draws and clears go, and how.
pub(super) struct Output {
    pub target: Target,
    pub draws_to: [bool; DRAW_BUFFERS],
    pub framebuffer: Framebuffer,
    pub state: State,
    pub raster: backend::Raster,
    /// Whether the scissor test and `GL_RASTERIZER_DISCARD` leave any.
    pub has_pixels: bool,
    /// Whether blending reads a spare alpha, because another attachment has a true one.
    pub reads_spare_alpha: bool,
}

impl Default for Output {
    fn default() -> Self {
        Self {
            target: Target::default(),
            draws_to: [false; _],
            framebuffer: Framebuffer { width: 0, height: 0, colors: [None; _], depth: None },
            state: State::default(),
            raster: backend::Raster::DEFAULT,
            has_pixels: false,
            reads_spare_alpha: false,
        }
    }
}

/// What a draw reads from buffers.
#[derive(Default)]
pub(super) struct Inputs {
    pub attributes: [Attribute; VERTEX_ATTRIBUTES],
    /// A bit for each attribute that the last draw may have set to a stream.
    pub used_attributes: u16,
    pub blocks: [Option<BufferRange>; UNIFORM_BUFFER_BINDINGS],
}

pub(super) struct Plan {
    pub output: Boxed<Output>,
    pub inputs: Boxed<Inputs>,
    pub textures: PerStage<HeapVec<Option<Binding>>>,
    /// Copies that were made for one draw.
    pub temporaries: HeapVec<BufferId>,
    /// The group's `storage_revision` that the target is of, if it is of the present framebuffer.
    target_revision: Option<u64>,
    raster_is_stale: bool,
}

impl Plan {
    pub fn new(platform: &'static dyn Platform) -> Result<Self> {
        let bindings = || HeapVec::filled(platform, STAGE_TEXTURE_UNITS, None);
        Ok(Self {
            output: Boxed::with_default(platform)?,
            inputs: Boxed::with_default(platform)?,
            textures: PerStage { vertex: bindings()?, fragment: bindings()? },
            temporaries: HeapVec::new(platform),
            target_revision: None,
            raster_is_stale: true,
        })
    }

    pub fn framebuffer_changed(&mut self) {
        self.target_revision = None;
    }

    pub fn raster_changed(&mut self) {
        self.raster_is_stale = true;
    }
}

impl Output {
    fn set_target(&mut self, target: &Target, draws_to: [bool; DRAW_BUFFERS]) {
        let place = |point: usize| target.planes[point].map(|plane| plane.place);
        let mut colors = core::array::from_fn(|index| place(index).filter(|_| draws_to[index]));
        let depth = place(DEPTH_POINT).or(place(STENCIL_POINT));
        if colors == [None; _] && depth.is_none() {
            // A query still counts samples, and a back end needs an attachment for that. Its colours are masked.
            colors = core::array::from_fn(place);
        }
        self.framebuffer = Framebuffer { width: target.width, height: target.height, colors, depth };
        self.target = *target;
        self.draws_to = draws_to;
    }

    fn set_raster(&mut self, raster: &Raster) {
        let planes = &self.target.planes;
        let whole = self.target.whole();
        let scissor = raster.scissored(whole);
        self.has_pixels = scissor.is_some() && !raster.enabled.discard;
        self.state = raster.pipeline();
        self.state.scissor = scissor.filter(|&scissor| scissor != whole);
        self.state.depth_test = self.state.depth_test.filter(|_| planes[DEPTH_POINT].is_some());
        self.state.stencil = self.state.stencil.filter(|_| planes[STENCIL_POINT].is_some());

        let drawn = || planes.iter().zip(self.draws_to).filter_map(|(plane, drawn)| plane.filter(|_| drawn));
        if drawn().next().is_none() {
            self.state.color_mask = ColorMask::empty();
        }
        self.reads_spare_alpha = false;
        if let Some(blend) = self.state.blend.as_mut().filter(|blend| blend.color != blend.color.over_opaque()) {
            if drawn().all(|plane| plane.format.layout().channels[3].is_none()) {
                blend.color = blend.color.over_opaque();
            } else {
                self.reads_spare_alpha = drawn().any(|plane| plane.format.has_spare_alpha());
            }
        }

        let covered = (1 << (raster.sample_coverage.value * SAMPLES as f32 + 0.5) as u32) - 1;
        self.raster = backend::Raster {
            depth_range: raster.depth_range,
            line_width: raster.line_width.min(LINE_WIDTH),
            sample_mask: match (raster.enabled.sample_coverage, raster.sample_coverage.invert) {
                (false, _) => u8::MAX,
                (true, false) => covered,
                (true, true) => !covered,
            },
            alpha_to_coverage: raster.enabled.alpha_to_coverage,
        };
    }
}

impl Gl<'_> {
    /// Brings the plan's output up to date. Fails if the draw framebuffer is incomplete.
    #[inline]
    pub(super) fn update_output(&mut self) -> Result {
        let plan = &self.state.plan;
        let is_stale = plan.raster_is_stale || plan.target_revision != Some(self.objects.storage_revision);
        if is_stale { self.remake_output() } else { Ok(()) }
    }

    #[inline(never)]
    fn remake_output(&mut self) -> Result {
        let state = &mut *self.state;
        let revision = Some(self.objects.storage_revision);
        if state.plan.target_revision != revision {
            let framebuffer = &state.framebuffers[state.draw_framebuffer];
            state.plan.output.set_target(&self.objects.target(framebuffer)?, framebuffer.draws_to);
            state.plan.target_revision = revision;
        }
        state.plan.output.set_raster(&state.raster);
        state.plan.raster_is_stale = false;
        Ok(())
    }
}
