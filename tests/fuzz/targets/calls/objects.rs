//! Meshes and textures.

use super::Caller;

/// The bytes of a texel in each `CHRISGFX_FORMAT_`, without repeats.
const TEXEL_BYTES: [usize; 5] = [1, 2, 4, 8, 16];

#[repr(C)]
struct ChrisgfxMesh {
    elements: *const [u32; 2],
    element_count: u32,
    stride: u32,
    vertices: *const f32,
    vertex_count: u32,
    index_bytes: u32,
    indices: *const u32,
    index_count: u32,
}

pub fn add_vertex(owner: i32, mesh: u32, [x, y, z, nx, ny, nz, u, v]: [f32; 8]) {
    c!(gfx3d_mesh_vert(i32: owner, u32: mesh, f32: x, f32: y, f32: z, f32: nx, f32: ny, f32: nz, f32: u, f32: v));
}

impl Caller {
    pub(super) fn mesh(&mut self) {
        let (owner, mesh) = (self.owner, self.handle(|handles| &mut handles.meshes));
        match self.input.byte() % 8 {
            0 => {
                let mesh = c!(gfx3d_mesh_create(i32: owner, i32: self.int(3)) -> u32);
                self.keep(|handles| &mut handles.meshes, mesh);
            }
            1 => c!(gfx3d_mesh_destroy(i32: owner, u32: mesh)),
            2 => add_vertex(owner, mesh, self.floats()),
            3 => c!(gfx3d_mesh_finish(i32: owner, u32: mesh)),
            4 | 5 => {
                let mut layout = [0; 26];
                (layout[0], layout[1]) = (self.word(2).wrapping_add(16), self.word(2).wrapping_add(1));
                [layout[2], layout[3], layout[18], layout[19]] = self.words([1, 3, 1, 8]);
                (layout[10], layout[11]) = (4_u32.wrapping_sub(self.word(3)), self.word(5));
                let (vertices, count) = (Vec::from(self.floats::<16>()), self.input.pick(&[0, 3, 6, 7]));
                let indices: Vec<_> = (0..count).map(|_| self.word(4) as u16).collect();
                c!(gfx3d_layout_ok(super::Pointer: self.programs[0], *const [u32; 26]: &layout));
                c!(gfx3d_mesh_upload(
                    i32: owner, u32: mesh, *const [u32; 26]: &layout, *const f32: vertices.as_ptr(),
                    i32: self.input.pick(&[64, 64, 48, 63, 0, -1]), *const u16: indices.as_ptr(), i32: count,
                ));
            }
            _ => {
                let mut element = |location: u32| {
                    let [count, component, offset] = self.words([4, 22, 2]);
                    let component = if (11..22).contains(&component) { 0 } else { component };
                    [location | (count.wrapping_add(1) & 0xff) << 8 | component << 16, offset.wrapping_mul(4)]
                };
                let elements = [element(0), element(1), element(17)];
                let (stride, index_bytes) = (self.input.pick(&[20, 20, 16, 19, 1, 0]), self.input.pick(&[0, 4, 2, 1]));
                let (vertices, indices) = (Vec::from(self.floats::<20>()), Vec::from(self.words([4; 6])));
                let contents = ChrisgfxMesh {
                    elements: elements.as_ptr(),
                    element_count: self.input.pick(&[1, 2, 1, 2, 0, 3]),
                    stride,
                    vertices: vertices.as_ptr(),
                    vertex_count: self.input.pick(&[4, 4, 4, 1, 0]),
                    index_bytes,
                    indices: indices.as_ptr(),
                    index_count: self.input.pick(&[6, 6, 1, 0]),
                };
                c!(chrisgfx_mesh_upload(i32: owner, u32: mesh, *const ChrisgfxMesh: &contents));
            }
        }
    }

    pub(super) fn texture(&mut self) {
        let (owner, texture) = (self.owner, self.handle(|handles| &mut handles.textures));
        match self.input.byte() % 12 {
            0..3 => {
                let [kind, format, width, height, layers, levels] = self.words([10, 46, 9, 9, 3, 3]);
                let description = match kind {
                    1 | 4 => [kind, format, width, 1, layers, levels],
                    3 => [kind, format, width, width, 6, levels],
                    6..10 => [0, format, 4, 4, 1, levels],
                    _ => [kind, format, width, height, layers, levels],
                };
                let texture = c!(chrisgfx_texture_create(i32: owner, *const [u32; 6]: &description) -> u32);
                self.keep(|handles| &mut handles.textures, texture);
            }
            3 => {
                let [width, height] = [(); 2].map(|()| self.int(9));
                let texture = c!(gfx3d_tex_create(i32: owner, i32: width, i32: height) -> u32);
                self.keep(|handles| &mut handles.textures, texture);
                if texture != 0 {
                    let texels = vec![0x8040_2010; (width * height) as usize];
                    c!(gfx3d_tex_upload(
                        i32: owner, u32: texture, *const u32: texels.as_ptr(), i32: width, i32: height,
                    ));
                }
            }
            4 => c!(gfx3d_tex_destroy(i32: owner, u32: texture)),
            5 | 6 => {
                let [level, x, y, layer, width, height, layers] = self.words([2, 2, 2, 2, 5, 5, 2]);
                let region = [level, x, y, layer, width, height, layers];
                let count = width.saturating_mul(height).saturating_mul(layers).min(256) as usize;
                let region = self.optional(&region);
                for mut texels in TEXEL_BYTES.map(|bytes| vec![0xff_u8; count * bytes]) {
                    let (len, texels) = (texels.len(), texels.as_mut_ptr());
                    c!(chrisgfx_texture_write(
                        i32: owner, u32: texture, *const [u32; 7]: region, *mut u8: texels, usize: len,
                    ));
                    c!(chrisgfx_texture_read(
                        i32: owner, u32: texture, *const [u32; 7]: region, *mut u8: texels, usize: len,
                    ));
                }
            }
            7 => c!(chrisgfx_texture_generate_mipmaps(i32: owner, u32: texture)),
            8 | 9 => {
                let choices = self.words([2, 2, 2, 4, 4, 4, 8]);
                let sampler = [&choices[..], &self.floats::<5>().map(f32::to_bits)].concat();
                c!(chrisgfx_texture_set_sampler(i32: owner, u32: texture, *const u32: sampler.as_ptr()));
            }
            _ => c!(gfx3d_bind_tex(i32: owner, u32: self.context(), i32: self.int(5), u32: texture)),
        }
    }
}
