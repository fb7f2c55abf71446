//! The fixed-function state: everything between the shaders and the framebuffer.

use super::consts::*;
use super::enums::enums;
use super::error::{Result, invalid_enum, invalid_value, require, size};
use super::limits::VIEWPORT_SIZE;
use super::value::{Value, Values, values};
use crate::backend::{
    Blend, BlendFactor, ColorMask, Compare, Cull, PolygonOffset, Rect, State, Stencil, StencilFace, StencilOp, Winding,
};

enums! {
    pub(crate) enum Faces: "the face is not GL_FRONT, GL_BACK or GL_FRONT_AND_BACK" {
        Front = FRONT, Back = BACK, Both = FRONT_AND_BACK,
    }
    pub(crate) enum Hint: "the hint's mode is unknown" { DontCare = DONT_CARE, Fastest = FASTEST, Nicest = NICEST }
}

/// What `glEnable` switches.
#[derive(Default)]
pub(super) struct Switches {
    pub blend: bool,
    pub cull: bool,
    pub depth_test: bool,
    pub dither: bool,
    pub polygon_offset: bool,
    pub primitive_restart: bool,
    pub discard: bool,
    pub alpha_to_coverage: bool,
    pub sample_coverage: bool,
    pub scissor: bool,
    pub stencil_test: bool,
}

/// The stencil test of one face, with the numbers as they were given.
#[derive(Clone, Copy)]
pub(crate) struct StencilSide {
    pub compare: Compare,
    pub reference: i32,
    pub read_mask: u32,
    pub write_mask: u32,
    /// For failing, failing the depth test, and passing.
    pub operations: [StencilOp; 3],
}

#[derive(Clone, Copy)]
pub(crate) struct SampleCoverage {
    pub value: f32,
    pub invert: bool,
}

pub(crate) struct Raster {
    pub(super) enabled: Switches,
    pub(super) viewport: Rect,
    pub(super) scissor: Rect,
    pub depth_range: [f32; 2],
    pub(super) line_width: f32,
    pub cull: Faces,
    pub front_face: Winding,
    pub polygon_offset: PolygonOffset,
    pub sample_coverage: SampleCoverage,
    /// Front and back.
    pub(super) stencil: [StencilSide; 2],
    pub depth_compare: Compare,
    pub depth_write: bool,
    pub blend: Blend,
    pub color_mask: ColorMask,
    pub clear_color: [f32; 4],
    pub clear_depth: f32,
    pub clear_stencil: i32,
    mipmap_hint: Hint,
    derivative_hint: Hint,
}

/// `number` from 0 to 1, and 0 for NaN.
pub(crate) fn unit(number: f32) -> f32 {
    if number > 0.0 { number.min(1.0) } else { 0.0 }
}

pub(crate) fn rect(x: i32, y: i32, width: i32, height: i32) -> Result<Rect> {
    Ok(Rect { x, y, width: size(width)?, height: size(height)? })
}

/// The pixels that are in both, if any.
pub(super) fn intersection(a: Rect, b: Rect) -> Option<Rect> {
    let end = |start: i32, len: u32| i64::from(start) + i64::from(len);
    let x = a.x.max(b.x);
    let y = a.y.max(b.y);
    let width = end(a.x, a.width).min(end(b.x, b.width)) - i64::from(x);
    let height = end(a.y, a.height).min(end(b.y, b.height)) - i64::from(y);
    (width > 0 && height > 0).then_some(Rect { x, y, width: width as u32, height: height as u32 })
}

impl StencilSide {
    fn face(&self) -> StencilFace {
        let [fail, depth_fail, pass] = self.operations;
        StencilFace {
            compare: self.compare,
            reference: self.reference.clamp(0, 255) as u8,
            read_mask: self.read_mask as u8,
            write_mask: self.write_mask as u8,
            fail,
            depth_fail,
            pass,
        }
    }
}

impl Raster {
    pub(super) fn new() -> Self {
        let nothing = Rect { x: 0, y: 0, width: 0, height: 0 };
        let stencil = StencilSide {
            compare: Compare::Always,
            reference: 0,
            read_mask: u32::MAX,
            write_mask: u32::MAX,
            operations: [StencilOp::Keep; 3],
        };
        Self {
            enabled: Switches { dither: true, ..Switches::default() },
            viewport: nothing,
            scissor: nothing,
            depth_range: [0.0, 1.0],
            line_width: 1.0,
            cull: Faces::Back,
            front_face: Winding::CounterClockwise,
            polygon_offset: PolygonOffset::default(),
            sample_coverage: SampleCoverage { value: 1.0, invert: false },
            stencil: [stencil; 2],
            depth_compare: Compare::Less,
            depth_write: true,
            blend: Blend::sum(BlendFactor::One, BlendFactor::Zero),
            color_mask: ColorMask::all(),
            clear_color: [0.0; 4],
            clear_depth: 1.0,
            clear_stencil: 0,
            mipmap_hint: Hint::DontCare,
            derivative_hint: Hint::DontCare,
        }
    }

    pub(super) fn switch(&mut self, capability: u32) -> Option<&mut bool> {
        let enabled = &mut self.enabled;
        Some(match capability {
            BLEND => &mut enabled.blend,
            CULL_FACE => &mut enabled.cull,
            DEPTH_TEST => &mut enabled.depth_test,
            DITHER => &mut enabled.dither,
            POLYGON_OFFSET_FILL => &mut enabled.polygon_offset,
            PRIMITIVE_RESTART_FIXED_INDEX => &mut enabled.primitive_restart,
            RASTERIZER_DISCARD => &mut enabled.discard,
            SAMPLE_ALPHA_TO_COVERAGE => &mut enabled.alpha_to_coverage,
            SAMPLE_COVERAGE => &mut enabled.sample_coverage,
            SCISSOR_TEST => &mut enabled.scissor,
            STENCIL_TEST => &mut enabled.stencil_test,
            _ => return None,
        })
    }

    pub fn set_viewport(&mut self, viewport: Rect) {
        let [width, height] = [viewport.width, viewport.height].map(|size| size.min(VIEWPORT_SIZE));
        self.viewport = Rect { width, height, ..viewport };
    }

    pub fn set_scissor(&mut self, scissor: Rect) {
        self.scissor = scissor;
    }

    pub fn set_line_width(&mut self, width: f32) -> Result {
        require(width > 0.0, invalid_value("the line width is not positive"))?;
        self.line_width = width;
        Ok(())
    }

    pub fn set_hint(&mut self, target: u32, mode: Hint) -> Result {
        match target {
            GENERATE_MIPMAP_HINT => self.mipmap_hint = mode,
            FRAGMENT_SHADER_DERIVATIVE_HINT => self.derivative_hint = mode,
            _ => return Err(invalid_enum("the hint's target is unknown")),
        }
        Ok(())
    }

    pub fn stencil_sides(&mut self, faces: Faces) -> &mut [StencilSide] {
        match faces {
            Faces::Front => &mut self.stencil[..1],
            Faces::Back => &mut self.stencil[1..],
            Faces::Both => &mut self.stencil,
        }
    }

    /// The pixels of `whole` that the scissor test leaves, if any.
    pub(super) fn scissored(&self, whole: Rect) -> Option<Rect> {
        intersection(whole, if self.enabled.scissor { self.scissor } else { whole })
    }

    pub(super) fn culls_all_triangles(&self) -> bool {
        self.enabled.cull && self.cull == Faces::Both
    }

    /// As back ends take it, but for what depends on the framebuffer.
    pub(super) fn pipeline(&self) -> State {
        let enabled = &self.enabled;
        let [front, back] = self.stencil.each_ref().map(StencilSide::face);
        State {
            depth_test: enabled.depth_test.then_some(self.depth_compare),
            depth_write: self.depth_write,
            cull: match self.cull {
                Faces::Front if enabled.cull => Cull::Front,
                Faces::Back if enabled.cull => Cull::Back,
                Faces::Front | Faces::Back | Faces::Both => Cull::None,
            },
            front_face: self.front_face,
            stencil: enabled.stencil_test.then_some(Stencil { front, back }),
            color_mask: self.color_mask,
            blend: enabled.blend.then_some(self.blend),
            polygon_offset: if enabled.polygon_offset { self.polygon_offset } else { PolygonOffset::default() },
            ..State::default()
        }
    }

    pub(super) fn get(&self, parameter: u32) -> Option<Values> {
        let corners = |rect: Rect| values([rect.x, rect.y, rect.width as i32, rect.height as i32]);
        Some(match parameter {
            VIEWPORT => corners(self.viewport),
            SCISSOR_BOX => corners(self.scissor),
            DEPTH_RANGE => values(self.depth_range.map(Value::Normalized)),
            BLEND_COLOR => values(self.blend.constant.map(Value::Normalized)),
            COLOR_CLEAR_VALUE => values(self.clear_color.map(Value::Normalized)),
            COLOR_WRITEMASK => values([0, 1, 2, 3].map(|channel| self.color_mask.bits() >> channel & 1)),
            _ => values([self.get_one(parameter)?]),
        })
    }

    fn get_one(&self, parameter: u32) -> Option<Value> {
        let [front, back] = &self.stencil;
        Some(match parameter {
            LINE_WIDTH => self.line_width.into(),
            CULL_FACE_MODE => Value::of(self.cull),
            FRONT_FACE => Value::of(self.front_face),
            POLYGON_OFFSET_FACTOR => self.polygon_offset.factor.into(),
            POLYGON_OFFSET_UNITS => self.polygon_offset.units.into(),
            SAMPLE_COVERAGE_VALUE => self.sample_coverage.value.into(),
            SAMPLE_COVERAGE_INVERT => self.sample_coverage.invert.into(),
            STENCIL_FUNC => Value::of(front.compare),
            STENCIL_REF => front.reference.into(),
            STENCIL_VALUE_MASK => front.read_mask.into(),
            STENCIL_WRITEMASK => front.write_mask.into(),
            STENCIL_FAIL => Value::of(front.operations[0]),
            STENCIL_PASS_DEPTH_FAIL => Value::of(front.operations[1]),
            STENCIL_PASS_DEPTH_PASS => Value::of(front.operations[2]),
            STENCIL_BACK_FUNC => Value::of(back.compare),
            STENCIL_BACK_REF => back.reference.into(),
            STENCIL_BACK_VALUE_MASK => back.read_mask.into(),
            STENCIL_BACK_WRITEMASK => back.write_mask.into(),
            STENCIL_BACK_FAIL => Value::of(back.operations[0]),
            STENCIL_BACK_PASS_DEPTH_FAIL => Value::of(back.operations[1]),
            STENCIL_BACK_PASS_DEPTH_PASS => Value::of(back.operations[2]),
            DEPTH_FUNC => Value::of(self.depth_compare),
            DEPTH_WRITEMASK => self.depth_write.into(),
            BLEND_SRC_RGB => Value::of(self.blend.color.source),
            BLEND_DST_RGB => Value::of(self.blend.color.destination),
            BLEND_EQUATION_RGB => Value::of(self.blend.color.equation),
            BLEND_SRC_ALPHA => Value::of(self.blend.alpha.source),
            BLEND_DST_ALPHA => Value::of(self.blend.alpha.destination),
            BLEND_EQUATION_ALPHA => Value::of(self.blend.alpha.equation),
            DEPTH_CLEAR_VALUE => Value::Normalized(self.clear_depth),
            STENCIL_CLEAR_VALUE => self.clear_stencil.into(),
            GENERATE_MIPMAP_HINT => Value::of(self.mipmap_hint),
            FRAGMENT_SHADER_DERIVATIVE_HINT => Value::of(self.derivative_hint),
            _ => return None,
        })
    }
}
