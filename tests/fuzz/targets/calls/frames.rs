//! Contexts, their state, targets and draws.

use super::Caller;

impl Caller {
    pub(super) fn draw(&mut self) {
        let (owner, context, mesh) = (self.owner, self.context(), self.handle(|handles| &mut handles.meshes));
        let status = if self.input.pick(&[true, false]) {
            c!(gfx3d_draw(i32: owner, u32: context, u32: mesh) -> i32)
        } else {
            let [primitive, first, count, instances] = self.words([7, 2, 7, 3]);
            let per_instance = self.handle(|handles| &mut handles.meshes) * self.input.pick(&[0, 0, 1]);
            let draw = [primitive, first, count, instances, per_instance];
            c!(chrisgfx_draw(i32: owner, u32: context, u32: mesh, *const [u32; 5]: self.optional(&draw)) -> i32)
        };
        self.drew |= status == 0;
    }

    pub(super) fn set_state(&mut self) {
        let (owner, context) = (self.owner, self.context());
        match self.input.byte() % 13 {
            0 => {
                let [x, y, w, h] = [(); 4].map(|()| self.int(200));
                c!(gfx3d_viewport(i32: owner, u32: context, i32: x.wrapping_sub(20), i32: y, i32: w, i32: h));
            }
            1 => {
                let [x, y, w, h] = self.words([20, 20, 100, 100]);
                c!(chrisgfx_set_scissor(i32: owner, u32: context, u32: x, u32: y.wrapping_sub(5), u32: w, u32: h));
            }
            2 => c!(gfx3d_depth(i32: owner, u32: context, i32: self.int(2))),
            3 => c!(gfx3d_cull(i32: owner, u32: context, i32: self.int(2))),
            4 => c!(chrisgfx_set_depth(i32: owner, u32: context, u32: self.word(8), i32: self.int(2))),
            5 => c!(chrisgfx_set_cull(i32: owner, u32: context, u32: self.word(3), u32: self.word(2))),
            6 => {
                let faces = [(); 2].map(|()| self.words([8, 8, 8, 8, 240])).map(|[a, b, c, d, e]| [a, b, c, d, !e]);
                let [front, back] = faces.each_ref().map(|face| self.optional(face));
                c!(chrisgfx_set_stencil(i32: owner, u32: context, *const [u32; 5]: front, *const [u32; 5]: back));
            }
            7 => {
                let (channels, constant) = ([(); 2].map(|()| self.words([15, 15, 5])), self.floats());
                let [color, alpha] = channels.each_ref().map(|channel| self.optional(channel));
                c!(chrisgfx_set_blend(
                    i32: owner, u32: context,
                    *const [u32; 3]: color, *const [u32; 3]: alpha, *const [f32; 4]: self.optional(&constant),
                ));
            }
            8 => c!(chrisgfx_set_color_mask(i32: owner, u32: context, u32: self.word(16))),
            9 => c!(chrisgfx_set_polygon_offset(i32: owner, u32: context, f32: self.float(), f32: self.float())),
            10 => {
                let (location, value) = (self.word(16), self.floats());
                c!(chrisgfx_set_attribute(
                    i32: owner, u32: context, u32: location, *const [f32; 4]: self.optional(&value),
                ));
            }
            11 => c!(gfx3d_model(i32: owner, u32: context, *const [f32; 16]: &self.floats())),
            _ => {
                let [x, y, z, yaw, pitch, fov, near, far] = self.floats();
                c!(gfx3d_camera(
                    i32: owner, u32: context, f32: x, f32: y, f32: z,
                    f32: yaw, f32: pitch, f32: fov, f32: near, f32: far,
                ));
            }
        }
    }

    pub(super) fn frame(&mut self) {
        let (owner, context, target) = (self.owner, self.context(), self.handle(|handles| &mut handles.targets));
        match self.input.byte() % 16 {
            0 | 1 => c!(gfx3d_begin(i32: owner, u32: context, u32: target)),
            2 => c!(gfx3d_end(i32: owner, u32: context)),
            3 => {
                let [r, g, b, a] = self.floats();
                c!(gfx3d_clear(i32: owner, u32: context, f32: r, f32: g, f32: b, f32: a, i32: self.int(2)));
            }
            4 => {
                let (color, depth, stencil) = (self.floats(), self.float(), self.input.byte());
                c!(chrisgfx_clear(
                    i32: owner, u32: context, *const [f32; 4]: self.optional(&color),
                    *const f32: self.optional(&depth), *const u8: self.optional(&stencil),
                ));
            }
            5 => {
                let target =
                    c!(gfx3d_target_create(i32: owner, u32: context, i32: self.int(140), i32: self.int(70)) -> u32);
                self.keep(|handles| &mut handles.targets, target);
            }
            6 | 7 => {
                let count = self.input.pick(&[1, 1, 0, 2, 4, 5]);
                let mut view = || [self.handle(|handles| &mut handles.textures), self.word(2), self.word(2)];
                let (colors, depth): (Vec<_>, _) = ((0..count).map(|_| view()).collect(), view());
                let depth = self.input.pick(&[std::ptr::null(), &raw const depth]);
                let target = c!(chrisgfx_target_create(
                    i32: owner, u32: context, *const [u32; 3]: colors.as_ptr(), u32: count, *const [u32; 3]: depth,
                ) -> u32);
                self.keep(|handles| &mut handles.targets, target);
                c!(gfx3d_begin(i32: owner, u32: context, u32: target));
            }
            8 => c!(gfx3d_target_resize(i32: owner, u32: target, i32: self.int(140), i32: self.int(70))),
            9 => c!(gfx3d_target_destroy(i32: owner, u32: target)),
            10 | 11 => {
                let mut size = [0_u32; 2];
                c!(chrisgfx_target_size(i32: owner, u32: target, *mut [u32; 2]: &mut size));
                let count = (size[0] * size[1]).saturating_sub(self.input.pick(&[0, 0, 0, 1]));
                let mut pixels = vec![0_u32; count as usize];
                c!(gfx3d_target_read(i32: owner, u32: target, *mut u32: pixels.as_mut_ptr(), u32: count));
                c!(chrisgfx_present_into(
                    i32: owner, u32: target, *mut u32: pixels.as_mut_ptr(), usize: size_of_val(&*pixels),
                    u32: (4 * size[0]).wrapping_sub(self.word(3)), u32: self.word(3),
                ));
            }
            12 => c!(gfx3d_present_scanout(i32: owner, u32: target)),
            13 => c!(gfx3d_scanout_primary()),
            14 => self.keep(|handles| &mut handles.contexts, c!(gfx3d_context_create(i32: owner) -> u32)),
            _ => c!(gfx3d_context_destroy(i32: owner, u32: context)),
        }
    }
}
