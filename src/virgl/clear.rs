//! Clears. The host's own ignores the scissor and the masks, and takes every colour for floats. The others draw a
//! triangle.

use zerocopy::IntoBytes;

use super::attributes::Source;
use super::draw::Span;
use super::framebuffer::Targets;
use super::images::Texture;
use super::protocol::{Command, Stage, pack};
use super::renderer::utility;
use super::{Session, state};
use crate::backend::{
    Clear, Compare, Error, Format, Primitive, Raster, Region, State, Stencil, StencilFace, StencilOp, Store,
    VertexFormat,
};
use crate::program::{PerStage, Slot};

/// It covers any viewport.
pub(super) const TRIANGLE: [[f32; 2]; 3] = [[-1.0, -1.0], [3.0, -1.0], [-1.0, 3.0]];

const VERTEX_SHADER: &[u8] = b"VERT
DCL IN[0]
DCL OUT[0], POSITION
MOV OUT[0], IN[0]
END
\0";

const FRAGMENT_SHADER: &[u8] = b"FRAG
DCL OUT[0], COLOR[0]
DCL OUT[1], COLOR[1]
DCL OUT[2], COLOR[2]
DCL OUT[3], COLOR[3]
DCL CONST[0..3]
IMM[0] UINT32 {0, 0, 0, 0}
MOV OUT[0], CONST[0]
MOV OUT[1], CONST[1]
MOV OUT[2], CONST[2]
MOV OUT[3], CONST[3]
END
\0";

impl Session<'_> {
    #[inline(never)]
    pub(super) fn encode_clear(&mut self, store: &Store, clear: &Clear) -> Result<(), Error> {
        if clear.framebuffer.attachments().next().is_none() {
            return Ok(());
        }
        // With all colours bound, the framebuffer stays as the draws around the clear have it.
        let targets = self.set_framebuffer(store, clear.framebuffer, u8::MAX)?;
        let having = |wanted: &dyn Fn(Option<Slot>) -> bool| {
            (0..clear.colors.len()).fold(0, |bits, index| bits | u8::from(wanted(clear.colors[index])) << index)
        };
        let cleared = having(&|color| color.is_some()) & targets.colors;
        let is_plain = clear.scissor.is_none()
            && !targets.is_larger
            && cleared & targets.integer == 0
            && (cleared == 0 || clear.color_mask.is_all())
            && (clear.stencil.is_none() || clear.stencil_mask == u8::MAX);
        if !is_plain {
            let targets = self.set_framebuffer(store, clear.framebuffer, cleared)?;
            return self.clear_by_drawing(clear, targets);
        }
        // One command for each colour, of which the last takes depth and stencil along.
        let mut left = cleared;
        loop {
            let color = clear.colors.get(left.trailing_zeros() as usize).copied().flatten();
            let alike = having(&|other| other == color) & left;
            left &= !alike;
            if left == 0 {
                return self.clear_whole(alike, color.unwrap_or_default(), clear.depth, clear.stencil);
            }
            self.clear_whole(alike, color.unwrap_or_default(), None, None)?;
        }
    }

    /// `colors` has a bit for each attachment that takes `color`.
    fn clear_whole(&mut self, colors: u8, color: Slot, depth: Option<f32>, stencil: Option<u8>) -> Result<(), Error> {
        let buffers = pack([(depth.is_some().into(), 0), (stencil.is_some().into(), 1), (colors.into(), 2)]);
        let [red, green, blue, alpha] = color;
        let [low, high]: [u32; 2] = zerocopy::transmute!(f64::from(depth.unwrap_or(0.0)));
        self.emit(Command::Clear, &[buffers, red, green, blue, alpha, low, high, stencil.unwrap_or(0).into()])
    }

    pub(super) fn zero_layer(&mut self, texture: Texture, format: Format, layer: Region) -> Result<(), Error> {
        let surface = self.surface(texture, layer.level, layer.layer)?;
        if format.is_depth() {
            self.set(Command::Framebuffer, &[0, surface])?;
            self.clear_whole(0, [0; 4], Some(0.0), Some(0))
        } else {
            self.set(Command::Framebuffer, &[1, 0, surface])?;
            self.clear_whole(1, [0; 4], None, None)
        }
    }

    #[inline(never)]
    fn clear_by_drawing(&mut self, clear: &Clear, targets: Targets) -> Result<(), Error> {
        let shaders = match self.renderer.clear_shaders {
            Some(shaders) => shaders,
            None => self.create_shaders(PerStage { vertex: VERTEX_SHADER, fragment: FRAGMENT_SHADER })?,
        };
        self.renderer.clear_shaders = Some(shaders);
        let replace = |reference| {
            let write_mask = clear.stencil_mask;
            let face = StencilFace { reference, write_mask, pass: StencilOp::Replace, ..StencilFace::default() };
            Stencil { front: face, back: face }
        };
        let whole = clear.framebuffer.whole();
        let state = State {
            depth_test: clear.depth.map(|_| Compare::Always),
            stencil: clear.stencil.map(replace),
            scissor: Some(clear.scissor.unwrap_or(whole)),
            color_mask: clear.color_mask,
            ..State::default()
        };
        self.set_state(&state, &Raster::DEFAULT, targets, false)?;
        // A range of one depth gives that depth exactly.
        self.set(Command::Viewport, &state::viewport(whole, [clear.depth.unwrap_or(0.0); 2]))?;
        self.bind_shaders(shaders)?;
        self.set_constants(Stage::Fragment, &clear.colors.map(Option::unwrap_or_default), &[])?;
        self.set_sources(&[Source {
            buffer: self.renderer.utility,
            offset: utility::TRIANGLE,
            stride: TRIANGLE[0].as_bytes().len() as u32,
            format: VertexFormat::floats(2),
            divisor: 0,
        }])?;
        self.count_samples_for(None)?;
        self.emit_draw(&Span { primitive: Primitive::Triangles, indices: None, first: 0, count: 3, instances: 1 })
    }
}
