//! Clearing the draw framebuffer.

use super::Gl;
use super::attachment::{DEPTH_POINT, STENCIL_POINT};
use super::consts::*;
use super::enums::enums;
use super::error::{Result, invalid_value, require};
use super::limits::DRAW_BUFFERS;
use super::raster::unit;
use super::target::Plane;
use crate::backend::{Aspects, Clear, ColorMask, Framebuffer};
use crate::program::Slot;

enums! {
    pub(crate) enum ClearTarget: "the buffer to clear is unknown" {
        Color = COLOR, Depth = DEPTH, Stencil = STENCIL, DepthStencil = DEPTH_STENCIL,
    }
}

/// The buffers in the mask of a clear or a blit.
pub(super) fn aspects(mask: u32) -> Result<Aspects> {
    let known = mask & !(COLOR_BUFFER_BIT | DEPTH_BUFFER_BIT | STENCIL_BUFFER_BIT) == 0;
    require(known, invalid_value("the mask has unknown bits"))?;
    let mut aspects = Aspects::empty();
    aspects.set(Aspects::COLOR, mask & COLOR_BUFFER_BIT != 0);
    aspects.set(Aspects::DEPTH, mask & DEPTH_BUFFER_BIT != 0);
    aspects.set(Aspects::STENCIL, mask & STENCIL_BUFFER_BIT != 0);
    Ok(aspects)
}

#[derive(Default)]
struct Request {
    /// By draw buffer.
    colors: [Option<Slot>; DRAW_BUFFERS],
    /// Buffers that hold the other kind of number are left alone.
    integers: bool,
    depth: Option<f32>,
    stencil: Option<i32>,
}

const ONE: u32 = 1_f32.to_bits();

impl Gl<'_> {
    pub fn clear(&mut self, mask: u32) -> Result {
        let aspects = aspects(mask)?;
        let raster = &self.state.raster;
        self.clear_buffers(&Request {
            colors: [aspects.contains(Aspects::COLOR).then_some(raster.clear_color.map(f32::to_bits)); _],
            integers: false,
            depth: aspects.contains(Aspects::DEPTH).then_some(raster.clear_depth),
            stencil: aspects.contains(Aspects::STENCIL).then_some(raster.clear_stencil),
        })
    }

    pub fn clear_floats(&mut self, index: i32, color: [f32; 4]) -> Result {
        self.clear_color(index, color.map(f32::to_bits), false)
    }

    pub fn clear_integers(&mut self, index: i32, color: Slot) -> Result {
        self.clear_color(index, color, true)
    }

    fn clear_color(&mut self, index: i32, color: Slot, integers: bool) -> Result {
        let mut request = Request { integers, ..Request::default() };
        let place = usize::try_from(index).ok().and_then(|index| request.colors.get_mut(index));
        *place.ok_or(invalid_value("the draw buffer is not below GL_MAX_DRAW_BUFFERS"))? = Some(color);
        self.clear_buffers(&request)
    }

    pub fn clear_depth_stencil(&mut self, index: i32, depth: Option<f32>, stencil: Option<i32>) -> Result {
        require(index == 0, invalid_value("depth and stencil have only draw buffer 0"))?;
        self.clear_buffers(&Request { depth: depth.map(unit), stencil, ..Request::default() })
    }

    fn clear_buffers(&mut self, request: &Request) -> Result {
        self.update_output()?;
        let raster = &self.state.raster;
        let output = &self.state.plan.output;
        let planes = &output.target.planes;
        let stencil_mask = raster.stencil[0].write_mask as u8;
        let colors = core::array::from_fn(|index| {
            let format = planes[index].filter(|_| output.draws_to[index] && !raster.color_mask.is_empty())?.format;
            request.colors[index].filter(|_| format.is_integer() == request.integers)
        });
        let clear = Clear {
            context: self.state.id,
            framebuffer: &output.framebuffer,
            colors,
            color_mask: raster.color_mask,
            depth: request.depth.filter(|_| planes[DEPTH_POINT].is_some() && raster.depth_write),
            stencil: request
                .stencil
                .filter(|_| planes[STENCIL_POINT].is_some() && stencil_mask != 0)
                .map(|it| it as u8),
            stencil_mask,
            scissor: output.state.scissor,
        };
        let has_work = clear.colors.iter().any(Option::is_some) || clear.depth.is_some() || clear.stencil.is_some();
        if has_work && output.has_pixels {
            self.device.clear(&clear)?;
        }
        Ok(())
    }

    /// Sets the spare alpha of `plane`, if it has one, to 1, for a back end that is about to read it.
    pub(super) fn set_spare_alpha(&mut self, &Plane { format, place, width, height, .. }: &Plane) -> Result {
        if !format.has_spare_alpha() {
            return Ok(());
        }
        Ok(self.device.clear(&Clear {
            context: self.state.id,
            framebuffer: &Framebuffer { width, height, colors: [Some(place), None, None, None], depth: None },
            colors: [Some([ONE; 4]), None, None, None],
            color_mask: ColorMask::ALPHA,
            depth: None,
            stencil: None,
            stencil_mask: 0,
            scissor: None,
        })?)
    }
}
