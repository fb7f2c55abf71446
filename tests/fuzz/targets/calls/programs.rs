//! Programs, their uniforms and instances, and those of guests.

use std::ffi::{CStr, CString, c_char};

use super::{Caller, Pointer};
use crate::targets::shaders::TEXTURED_SOURCES;

const RICH_SOURCES: [&str; 2] = [
    "#version 330
    layout(location = 0) in vec4 position; uniform mat4 model; uniform vec4 list[3]; out vec3 uv; flat out int id;
    void main() {
        uv = position.xyz; id = gl_InstanceID;
        gl_PointSize = list[id].x; gl_Position = position + model[id];
    }",
    "#version 330
    in vec3 uv; flat in int id; uniform ivec2 tint; uniform Block { vec4 extra; }; out vec4 color[2];
    uniform sampler2D image; uniform samplerCube cube; uniform sampler3D volume; uniform sampler2DArrayShadow shadow;
    void main() {
        if (uv.x < -0.9) discard;
        color[0] = texture(image, uv.xy) + texelFetch(image, tint, id) + texture(cube, uv) + extra;
        color[1] = textureLod(volume, uv, extra.x) * texture(shadow, uv.xyzz);
        gl_FragDepth = uv.y;
    }",
];

const NAMES: [&CStr; 8] = [c"tint", c"model", c"list[2]", c"list[4294967296]", c"image", c"Block", c"", c"\xff["];

fn compile(profile: i32, stage: i32, source: &str) -> Pointer {
    let (name, text) = (c"fuzz".as_ptr(), source.as_ptr());
    c!(chrisgfx_compile(i32: profile, i32: stage, *const c_char: name, *const u8: text, usize: source.len()) -> Pointer)
}

fn relink(program: Pointer, profile: i32, sources: [&str; 2]) {
    for (stage, source) in (0..).zip(sources) {
        let shader = compile(profile, stage, source);
        c!(sh_program_attach(Pointer: program, Pointer: shader));
        c!(sh_shader_free(Pointer: shader));
    }
    c!(sh_program_link(Pointer: program));
}

/// A program of each profile.
pub fn link_all() -> Vec<Pointer> {
    let link = |profile| {
        let program = c!(sh_program_create() -> Pointer);
        relink(program, profile, TEXTURED_SOURCES);
        program
    };
    vec![link(0), link(1)]
}

impl Caller {
    pub(super) fn program(&mut self) {
        let (owner, context, slot) = (self.owner, self.context(), self.input.pick(&[1, 0]));
        let (program, name) = (self.programs[slot], self.input.pick(&NAMES).as_ptr());
        let found = c!(sh_uniform_find(Pointer: program, *const c_char: name) -> i32);
        let location = if found < 0 { self.int(4) } else { found };
        match self.input.byte() % 16 {
            0 => relink(program, self.int(2), self.input.pick(&[RICH_SOURCES, TEXTURED_SOURCES, ["", ""]])),
            1 => {
                c!(sh_program_free(Pointer: program));
                self.programs[slot] = c!(sh_program_create() -> Pointer);
            }
            2 => {
                let instance = c!(gfx3d_prog_prepare(i32: owner, u32: context, Pointer: program) -> u32);
                self.keep(|handles| &mut handles.instances, instance);
            }
            3 | 4 => c!(gfx3d_use(i32: owner, u32: context, u32: self.handle(|handles| &mut handles.instances))),
            5 => c!(gfx3d_prog_destroy(i32: owner, u32: self.handle(|handles| &mut handles.instances))),
            6..9 => {
                let values: Vec<_> = (0..self.input.pick(&[4, 2, 16, 0, 1, 17])).map(|_| self.float()).collect();
                let (count, values) = (values.len(), values.as_ptr());
                c!(sh_uniform_set(Pointer: program, i32: location, *const f32: values, i32: count as i32));
                c!(gfx3d_uniform_f(i32: owner, u32: context, i32: location, *const f32: values, i32: count as i32));
                c!(chrisgfx_uniform_set(
                    Pointer: program, i32: location, u32: self.word(4), *const f32: values, usize: count,
                ));
                c!(chrisgfx_block_set(
                    Pointer: program, *const c_char: name, u32: self.word(5), *const f32: values, usize: 4 * count,
                ));
            }
            9 => c!(sh_uniform_set_lane(Pointer: program, i32: location, i32: self.int(17), f32: self.float())),
            10 => c!(chrisgfx_sampler_set_unit(Pointer: program, *const c_char: name, u32: self.word(33))),
            11 => self.reflect(program),
            12 => self.run_alone(program),
            _ => self.guest(context, name),
        }
    }

    fn reflect(&mut self, program: Pointer) {
        let (index, mut name) = (self.int(4), self.bytes(8));
        c!(sh_uniform_info(Pointer: program, i32: index, *mut [u32; 15]: &mut [0; _]));
        c!(sh_attrib_info(Pointer: program, i32: index, *mut [u32; 13]: &mut [0; _]));
        c!(sh_vary_info(Pointer: program, i32: index, *mut [u32; 13]: &mut [0; _]));
        c!(sh_uniform_words(Pointer: program, i32: index, *mut i32: &mut 0));
        c!(sh_program_tgsi(Pointer: program, i32: index));
        c!(chrisgfx_uniform_describe(
            Pointer: program, i32: index, *mut [u32; 4]: &mut [0; _], *mut u8: name.as_mut_ptr(), usize: name.len(),
        ));
    }

    fn run_alone(&mut self, program: Pointer) {
        let [a, b, c] = [(); 3].map(|()| self.floats::<4>());
        let [width, height, texture_width, texture_height] = [(); 4].map(|()| self.int(9).min(129));
        let area = |width: i32, height: i32| (width.max(0) * height.max(0)) as usize;
        let (texels, mut pixels) = (vec![0_u32; area(texture_width, texture_height)], vec![0; area(width, height)]);
        let mut varyings = [[0.0; 4]; 32];
        c!(sh_soft_vs(
            Pointer: program, *const [f32; 4]: &a, *mut [f32; 4]: &mut [0.0; _], *mut [f32; 4]: varyings.as_mut_ptr(),
        ));
        c!(sh_soft_fs(
            Pointer: program, *const [f32; 4]: varyings.as_ptr(), *const [f32; 4]: self.optional(&b),
            *const u32: texels.as_ptr(), i32: texture_width, i32: texture_height,
            *mut [f32; 4]: &mut [0.0; _], *mut i32: &mut 0,
        ));
        c!(sh_soft_triangle(
            Pointer: program, *const [f32; 4]: &a, *const [f32; 4]: &b, *const [f32; 4]: &c, i32: 4,
            *const u32: texels.as_ptr(), i32: texture_width, i32: texture_height,
            *mut u32: pixels.as_mut_ptr(), i32: width, i32: height,
        ));
    }

    fn guest(&mut self, context: u32, name: *const c_char) {
        let (owner, program, shader) = (self.owner, self.int(3), self.int(4));
        match self.input.byte() % 10 {
            0 | 1 => {
                for (stage, source) in (0..).zip(TEXTURED_SOURCES.map(|source| CString::new(source).unwrap())) {
                    c!(sh_guest_compile(i32: owner, i32: stage, *const c_char: name, *const c_char: source.as_ptr()));
                }
                c!(sh_guest_prog_make(i32: owner));
            }
            2 | 3 => c!(sh_guest_prog_attach(i32: owner, i32: program, i32: shader)),
            4 => c!(sh_guest_prog_link(i32: owner, i32: program)),
            5 => c!(sh_guest_shader_drop(i32: owner, i32: shader)),
            6 => c!(sh_guest_prog_drop(i32: owner, i32: program)),
            7 => c!(sh_guest_setf(i32: owner, i32: program, i32: self.int(3), i32: self.int(17), f32: self.float())),
            8 => {
                let mut log = self.bytes(20);
                c!(sh_guest_prog_log(i32: owner, i32: program, *mut u8: log.as_mut_ptr(), i32: log.len() as i32));
                c!(sh_guest_shader_log(i32: owner, i32: shader, *mut u8: log.as_mut_ptr(), i32: log.len() as i32));
            }
            _ => {
                let instance = c!(chrisgfx_guest_prog_prepare(i32: owner, u32: context, i32: program) -> u32);
                self.keep(|handles| &mut handles.instances, instance);
            }
        }
    }
}
