//! The fixed-function state.

use crate::backend::{ColorMask, PolygonOffset};
use crate::gl::Gl;
use crate::gl::enums::typed;
use crate::gl::error::Result;
use crate::gl::raster::{Faces, SampleCoverage, rect, unit};

fn blend_equations(gl: &mut Gl, color: u32, alpha: u32) -> Result {
    let color = typed(color)?;
    let alpha = typed(alpha)?;
    let blend = &mut gl.raster().blend;
    blend.color.equation = color;
    blend.alpha.equation = alpha;
    Ok(())
}

fn blend_factors(gl: &mut Gl, color: [u32; 2], alpha: [u32; 2]) -> Result {
    let mut blend = gl.raster().blend;
    for (channel, [source, destination]) in [(&mut blend.color, color), (&mut blend.alpha, alpha)] {
        channel.source = typed(source)?;
        channel.destination = typed(destination)?;
    }
    gl.raster().blend = blend;
    Ok(())
}

fn stencil_function(gl: &mut Gl, faces: Faces, compare: u32, reference: i32, mask: u32) -> Result {
    let compare = typed(compare)?;
    for side in gl.raster().stencil_sides(faces) {
        side.compare = compare;
        side.reference = reference;
        side.read_mask = mask;
    }
    Ok(())
}

fn stencil_operations(gl: &mut Gl, faces: Faces, [fail, depth_fail, pass]: [u32; 3]) -> Result {
    let operations = [typed(fail)?, typed(depth_fail)?, typed(pass)?];
    gl.raster().stencil_sides(faces).iter_mut().for_each(|side| side.operations = operations);
    Ok(())
}

fn stencil_mask(gl: &mut Gl, faces: Faces, mask: u32) -> Result {
    gl.raster().stencil_sides(faces).iter_mut().for_each(|side| side.write_mask = mask);
    Ok(())
}

entry_points! {
    fn glEnable(gl, capability: u32) { gl.switch(capability).map(|enabled| *enabled = true) }
    fn glDisable(gl, capability: u32) { gl.switch(capability).map(|enabled| *enabled = false) }
    fn glHint(gl, target: u32, mode: u32) { gl.raster().set_hint(target, typed(mode)?) }

    fn glViewport(gl, x: i32, y: i32, width: i32, height: i32) {
        rect(x, y, width, height).map(|viewport| gl.raster().set_viewport(viewport))
    }
    fn glScissor(gl, x: i32, y: i32, width: i32, height: i32) {
        rect(x, y, width, height).map(|scissor| gl.raster().set_scissor(scissor))
    }
    fn glDepthRangef(gl, near: f32, far: f32) {
        gl.raster().depth_range = [near, far].map(unit);
        Ok(())
    }
    fn glLineWidth(gl, width: f32) { gl.raster().set_line_width(width) }
    fn glCullFace(gl, faces: u32) { typed(faces).map(|faces| gl.raster().cull = faces) }
    fn glFrontFace(gl, winding: u32) { typed(winding).map(|winding| gl.raster().front_face = winding) }
    fn glPolygonOffset(gl, factor: f32, units: f32) {
        gl.raster().polygon_offset = PolygonOffset { factor, units };
        Ok(())
    }
    fn glSampleCoverage(gl, value: f32, invert: u8) {
        gl.raster().sample_coverage = SampleCoverage { value: unit(value), invert: invert != 0 };
        Ok(())
    }

    fn glStencilFunc(gl, compare: u32, reference: i32, mask: u32) {
        stencil_function(gl, Faces::Both, compare, reference, mask)
    }
    fn glStencilFuncSeparate(gl, faces: u32, compare: u32, reference: i32, mask: u32) {
        stencil_function(gl, typed(faces)?, compare, reference, mask)
    }
    fn glStencilOp(gl, fail: u32, depth_fail: u32, pass: u32) {
        stencil_operations(gl, Faces::Both, [fail, depth_fail, pass])
    }
    fn glStencilOpSeparate(gl, faces: u32, fail: u32, depth_fail: u32, pass: u32) {
        stencil_operations(gl, typed(faces)?, [fail, depth_fail, pass])
    }
    fn glStencilMask(gl, mask: u32) { stencil_mask(gl, Faces::Both, mask) }
    fn glStencilMaskSeparate(gl, faces: u32, mask: u32) { stencil_mask(gl, typed(faces)?, mask) }
    fn glDepthFunc(gl, compare: u32) { typed(compare).map(|compare| gl.raster().depth_compare = compare) }
    fn glDepthMask(gl, write: u8) {
        gl.raster().depth_write = write != 0;
        Ok(())
    }

    fn glBlendEquation | glBlendEquationEXT (gl, equation: u32) { blend_equations(gl, equation, equation) }
    fn glBlendEquationSeparate(gl, color: u32, alpha: u32) { blend_equations(gl, color, alpha) }
    fn glBlendFunc(gl, source: u32, destination: u32) {
        blend_factors(gl, [source, destination], [source, destination])
    }
    fn glBlendFuncSeparate(gl, source: u32, destination: u32, alpha_source: u32, alpha_destination: u32) {
        blend_factors(gl, [source, destination], [alpha_source, alpha_destination])
    }
    fn glBlendColor(gl, red: f32, green: f32, blue: f32, alpha: f32) {
        gl.raster().blend.constant = [red, green, blue, alpha];
        Ok(())
    }
    fn glColorMask(gl, red: u8, green: u8, blue: u8, alpha: u8) {
        let channels = ColorMask::all().iter().zip([red, green, blue, alpha]);
        gl.raster().color_mask = channels.filter(|&(_, write)| write != 0).map(|(channel, _)| channel).collect();
        Ok(())
    }

    fn glClearColor(gl, red: f32, green: f32, blue: f32, alpha: f32) {
        gl.raster().clear_color = [red, green, blue, alpha];
        Ok(())
    }
    fn glClearDepthf(gl, depth: f32) {
        gl.raster().clear_depth = unit(depth);
        Ok(())
    }
    fn glClearStencil(gl, stencil: i32) {
        gl.raster().clear_stencil = stencil;
        Ok(())
    }
}
