//! Textures.

use core::ffi::c_void;

use super::pointers::{Caller, answer, array, input, output};
use crate::backend::Region;
use crate::gl::enums::typed;
use crate::gl::error::{Result, invalid_value, require, size};
use crate::gl::pixels::PixelType;
use crate::gl::texture::{ImageTarget, TextureTarget};
use crate::gl::transfer::Source;

fn part(level: i32, [x, y, layer]: [i32; 3], [width, height, layers]: [i32; 3]) -> Result<Region> {
    Ok(Region {
        level: size(level)?,
        x: size(x)?,
        y: size(y)?,
        layer: size(layer)?,
        width: size(width)?,
        height: size(height)?,
        layers: size(layers)?,
    })
}

fn whole(level: i32, extent: [i32; 3], border: i32) -> Result<Region> {
    require(border == 0, invalid_value("the border is not 0"))?;
    part(level, [0; 3], extent)
}

fn source(memory: &Caller, pixels: *const c_void) -> Source<'_> {
    Source { memory, address: pixels.expose_provenance() }
}

// SAFETY, throughout: the caller's promise.
entry_points! {
    fn glGenTextures(gl, count: i32, names: *mut u32) {
        Ok(gl.objects.textures.generate(unsafe { output(names, count) }?)?)
    }
    fn glDeleteTextures(gl, count: i32, names: *const u32) {
        unsafe { input(names, count) }?.iter().for_each(|&name| gl.delete_texture(name));
        Ok(())
    }
    fn glIsTexture(gl, name: u32) -> u8 = 0 { Ok(gl.objects.textures.find(name).is_some().into()) }
    fn glActiveTexture(gl, unit: u32) { gl.set_active_unit(unit) }
    fn glBindTexture(gl, target: u32, name: u32) { gl.bind_texture(typed(target)?, name) }
    fn glGenerateMipmap(gl, target: u32) { gl.generate_mipmaps(typed(target)?) }
    fn glPixelStorei(gl, parameter: u32, value: i32) { gl.state.pixel_stores.set(parameter, value) }

    fn glTexParameteri(gl, target: u32, parameter: u32, value: i32) {
        gl.texture_mut(typed(target)?).set(parameter, value.into())
    }
    fn glTexParameterf(gl, target: u32, parameter: u32, value: f32) {
        gl.texture_mut(typed(target)?).set(parameter, value.into())
    }
    fn glTexParameteriv(gl, target: u32, parameter: u32, value: *const i32) {
        gl.texture_mut(typed(target)?).set(parameter, unsafe { array::<_, 1>(value) }?[0].into())
    }
    fn glTexParameterfv(gl, target: u32, parameter: u32, value: *const f32) {
        gl.texture_mut(typed(target)?).set(parameter, unsafe { array::<_, 1>(value) }?[0].into())
    }
    fn glGetTexParameteriv(gl, target: u32, parameter: u32, value: *mut i32) {
        unsafe { answer(value, &[gl.texture_mut(typed(target)?).get(parameter)?]) }
    }
    fn glGetTexParameterfv(gl, target: u32, parameter: u32, value: *mut f32) {
        unsafe { answer(value, &[gl.texture_mut(typed(target)?).get(parameter)?]) }
    }

    fn glTexStorage2D | glTexStorage2DEXT (gl, target: u32, levels: i32, format: u32, width: i32, height: i32) {
        gl.texture_storage(TextureTarget::flat(target)?, size(levels)?, format, whole(0, [width, height, 1], 0)?)
    }
    fn glTexStorage3D | glTexStorage3DEXT (
        gl, target: u32, levels: i32, format: u32, width: i32, height: i32, depth: i32,
    ) {
        gl.texture_storage(TextureTarget::layered(target)?, size(levels)?, format, whole(0, [width, height, depth], 0)?)
    }

    fn glTexImage2D(
        gl, target: u32, level: i32, internal: u32, width: i32, height: i32, border: i32, format: u32, ty: u32,
        pixels: *const c_void,
    ) {
        let target = ImageTarget::flat(target)?;
        let extent = whole(level, [width, height, 1], border)?;
        let kind = PixelType::new(format, ty)?;
        gl.texture_image(target, extent, internal, kind, source(&unsafe { Caller::memory() }, pixels))
    }
    fn glTexImage3D | glTexImage3DOES (
        gl, target: u32, level: i32, internal: u32, width: i32, height: i32, depth: i32, border: i32, format: u32,
        ty: u32, pixels: *const c_void,
    ) {
        let target = ImageTarget::layered(target)?;
        let extent = whole(level, [width, height, depth], border)?;
        let kind = PixelType::new(format, ty)?;
        gl.texture_image(target, extent, internal, kind, source(&unsafe { Caller::memory() }, pixels))
    }
    fn glTexSubImage2D(
        gl, target: u32, level: i32, x: i32, y: i32, width: i32, height: i32, format: u32, ty: u32,
        pixels: *const c_void,
    ) {
        let target = ImageTarget::flat(target)?;
        let region = part(level, [x, y, 0], [width, height, 1])?;
        gl.texture_sub_image(target, region, PixelType::new(format, ty)?, source(&unsafe { Caller::memory() }, pixels))
    }
    fn glTexSubImage3D | glTexSubImage3DOES (
        gl, target: u32, level: i32, x: i32, y: i32, z: i32, width: i32, height: i32, depth: i32, format: u32, ty: u32,
        pixels: *const c_void,
    ) {
        let target = ImageTarget::layered(target)?;
        let region = part(level, [x, y, z], [width, height, depth])?;
        gl.texture_sub_image(target, region, PixelType::new(format, ty)?, source(&unsafe { Caller::memory() }, pixels))
    }

    fn glCompressedTexImage2D(
        gl, target: u32, level: i32, format: u32, width: i32, height: i32, border: i32, len: i32, blocks: *const c_void,
    ) {
        let target = ImageTarget::flat(target)?;
        let extent = whole(level, [width, height, 1], border)?;
        gl.compressed_image(target, extent, format, size(len)?, source(&unsafe { Caller::memory() }, blocks))
    }
    fn glCompressedTexImage3D | glCompressedTexImage3DOES (
        gl, target: u32, level: i32, format: u32, width: i32, height: i32, depth: i32, border: i32, len: i32,
        blocks: *const c_void,
    ) {
        let target = ImageTarget::layered(target)?;
        let extent = whole(level, [width, height, depth], border)?;
        gl.compressed_image(target, extent, format, size(len)?, source(&unsafe { Caller::memory() }, blocks))
    }
    fn glCompressedTexSubImage2D(
        gl, target: u32, level: i32, x: i32, y: i32, width: i32, height: i32, format: u32, len: i32,
        blocks: *const c_void,
    ) {
        let target = ImageTarget::flat(target)?;
        let region = part(level, [x, y, 0], [width, height, 1])?;
        gl.compressed_sub_image(target, region, format, size(len)?, source(&unsafe { Caller::memory() }, blocks))
    }
    fn glCompressedTexSubImage3D | glCompressedTexSubImage3DOES (
        gl, target: u32, level: i32, x: i32, y: i32, z: i32, width: i32, height: i32, depth: i32, format: u32,
        len: i32, blocks: *const c_void,
    ) {
        let target = ImageTarget::layered(target)?;
        let region = part(level, [x, y, z], [width, height, depth])?;
        gl.compressed_sub_image(target, region, format, size(len)?, source(&unsafe { Caller::memory() }, blocks))
    }

    fn glCopyTexImage2D(
        gl, target: u32, level: i32, format: u32, x: i32, y: i32, width: i32, height: i32, border: i32,
    ) {
        gl.drawn().copy_image(ImageTarget::flat(target)?, whole(level, [width, height, 1], border)?, format, [x, y])
    }
    fn glCopyTexSubImage2D(
        gl, target: u32, level: i32, x: i32, y: i32, from_x: i32, from_y: i32, width: i32, height: i32,
    ) {
        gl.drawn().copy_sub_image(ImageTarget::flat(target)?, part(level, [x, y, 0], [width, height, 1])?, [from_x, from_y])
    }
    fn glCopyTexSubImage3D | glCopyTexSubImage3DOES (
        gl, target: u32, level: i32, x: i32, y: i32, z: i32, from_x: i32, from_y: i32, width: i32, height: i32,
    ) {
        gl.drawn().copy_sub_image(ImageTarget::layered(target)?, part(level, [x, y, z], [width, height, 1])?, [from_x, from_y])
    }
}
