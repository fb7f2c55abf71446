//! Sequences of C calls by several owners, with any numbers but honest pointers, next to an owner who makes none.

#![allow(unsafe_code)]

/// Calls a C function, declared by this very use: `c!(name(Type: argument, ...) -> Result)`.
macro_rules! c {
    ($name:ident($($ty:ty: $argument:expr),* $(,)?) $(-> $result:ty)?) => {{
        #[allow(clashing_extern_declarations, reason = "a result may be ignored, and pointees differ")]
        unsafe extern "C" {
            // Every caller gives the header's types, and memory as large as it says.
            safe fn $name($(_: $ty),*) $(-> $result)?;
        }
        $name($($argument),*)
    }};
}

mod frames;
mod gpu;
mod objects;
mod programs;

use std::ffi::{CString, c_char, c_void};

use super::SMALL_LIMITS;
use super::input::Input;

type Pointer = *const c_void;

const SOFTWARE: i32 = 1;
const BYSTANDER: i32 = 7;
const SIDE: i32 = 12;

/// The handles that an owner has been given, stale ones too.
#[derive(Default)]
struct Handles {
    contexts: Vec<u32>,
    targets: Vec<u32>,
    meshes: Vec<u32>,
    textures: Vec<u32>,
    instances: Vec<u32>,
}

#[derive(Default)]
struct Caller {
    input: Input,
    owner: i32,
    /// Of the bystander, and of owners 1 and 2.
    handles: [Handles; 3],
    programs: Vec<Pointer>,
    /// Whether a call had the right to change the bystander's picture.
    was_privileged: bool,
    drew: bool,
    wore_out_handles: bool,
}

pub fn run(input: &[u8]) -> bool {
    c!(chrisgfx_set_profile(i32: 1));
    for &(name, most) in SMALL_LIMITS {
        let name = CString::new(name).unwrap();
        assert_eq!(c!(chrisgfx_set_limit(*const c_char: name.as_ptr(), u32: most) -> i32), 0);
    }
    let mut caller = Caller { programs: programs::link_all(), ..Caller::default() };
    [BYSTANDER, 2, 1].into_iter().for_each(|owner| caller.start_frame(owner));
    let picture = caller.bystanders_picture();
    (caller.input, caller.drew) = (Input::new(input), false);
    for _ in 0..200 {
        match caller.input.byte() % 8 {
            _ if caller.input.is_empty() => break,
            0 | 1 => caller.draw(),
            2 => caller.set_state(),
            3 => caller.frame(),
            4 => caller.texture(),
            5 => caller.mesh(),
            6 => caller.program(),
            _ => caller.administer(),
        }
    }
    assert_eq!(c!(gfx3d_boot(i32: SOFTWARE) -> i32), 0);
    assert!(caller.was_privileged || caller.bystanders_picture() == picture, "another owner's picture has changed");
    caller.programs.iter().for_each(|&program| c!(sh_program_free(Pointer: program)));
    c!(chrisgfx_shutdown());
    assert_eq!(c!(sh_live_count() -> i32), 0);
    caller.drew
}

impl Caller {
    /// Gives `owner` one object of each kind, and a draw with them.
    fn start_frame(&mut self, owner: i32) {
        self.owner = owner;
        let context = c!(gfx3d_context_create(i32: owner) -> u32);
        let target = c!(gfx3d_target_create(i32: owner, u32: context, i32: SIDE, i32: SIDE) -> u32);
        let mesh = c!(gfx3d_mesh_create(i32: owner, i32: 0) -> u32);
        let texture = c!(gfx3d_tex_create(i32: owner, i32: 4, i32: 4) -> u32);
        let program = self.programs[owner as usize % 2];
        let instance = c!(gfx3d_prog_prepare(i32: owner, u32: context, Pointer: program) -> u32);
        for [x, y] in [[-1.0, -1.0], [1.0, -1.0], [0.0, 1.0]] {
            objects::add_vertex(owner, mesh, [x, y, 0.0, 0.0, 0.0, 1.0, x, y]);
        }
        c!(gfx3d_mesh_finish(i32: owner, u32: mesh));
        c!(gfx3d_tex_upload(i32: owner, u32: texture, *const u32: [!0; 16].as_ptr(), i32: 4, i32: 4));
        c!(gfx3d_begin(i32: owner, u32: context, u32: target));
        c!(gfx3d_use(i32: owner, u32: context, u32: instance));
        c!(gfx3d_bind_tex(i32: owner, u32: context, i32: 0, u32: texture));
        assert_eq!(c!(gfx3d_draw(i32: owner, u32: context, u32: mesh) -> i32), 0);
        let [contexts, targets, meshes, textures, instances] =
            [context, target, mesh, texture, instance].map(|handle| vec![handle]);
        *self.own() = Handles { contexts, targets, meshes, textures, instances };
    }

    fn bystanders_picture(&self) -> Vec<u32> {
        let (target, mut pixels) = (self.handles[0].targets[0], vec![0; (SIDE * SIDE) as usize]);
        let read =
            c!(gfx3d_target_read(i32: BYSTANDER, u32: target, *mut u32: pixels.as_mut_ptr(), i32: SIDE * SIDE) -> i32);
        assert!(read == 0 && pixels.contains(&!0), "another owner's picture is gone");
        pixels
    }

    fn administer(&mut self) {
        match self.input.byte() % 16 {
            5 => self.wear_out_handles(),
            0..5 => self.owner = self.input.pick(&[1, 2, 1, 2, 1, 2, 0, i32::MAX]),
            6 => (self.owner, self.was_privileged) = (self.input.pick(&[-1, i32::MIN]), true),
            7 => c!(gfx3d_drop_owner(i32: self.owner)),
            8 => c!(sh_guest_drop_owner(i32: self.owner)),
            9 => c!(gfx3d_boot(i32: self.int(4))),
            10 => c!(gfx3d_mark_lost()),
            11 => c!(gfx3d_stats(*mut u32: vec![0; 25].as_mut_ptr())),
            12 => c!(gfx3d_stats_reset()),
            13 => {
                let mut text = self.bytes(200);
                c!(gfx3d_mock_log(*mut u8: text.as_mut_ptr(), i32: text.len() as i32));
            }
            _ => {
                self.was_privileged = true;
                gpu::attach(self.input.byte());
                c!(gfx3d_boot(i32: self.input.pick(&[0, 2])));
            }
        }
    }

    /// Takes a place of the meshes, or of the textures, to within a few uses of its last generation. Once in a run.
    fn wear_out_handles(&mut self) {
        let (owner, uses) = (self.owner, self.input.byte());
        if uses < 240 || std::mem::replace(&mut self.wore_out_handles, true) {
            return;
        }
        for _ in 0..u16::MAX - u16::from(uses % 8) {
            if uses < 248 {
                c!(gfx3d_mesh_destroy(i32: owner, u32: c!(gfx3d_mesh_create(i32: owner, i32: 0) -> u32)));
            } else {
                c!(gfx3d_tex_destroy(i32: owner, u32: c!(gfx3d_tex_create(i32: owner, i32: 1, i32: 1) -> u32)));
            }
        }
    }

    fn own(&mut self) -> &mut Handles {
        &mut self.handles[if self.owner == BYSTANDER { 0 } else { 1 + usize::from(self.owner == 2) }]
    }

    /// Mostly the owner's latest of a kind, or else an earlier one, anybody's, or any number.
    fn handle(&mut self, kind: fn(&mut Handles) -> &mut Vec<u32>) -> u32 {
        let own = kind(self.own()).clone();
        match self.input.byte() {
            ..180 => own[own.len() - 1],
            180..235 => self.input.pick(&own),
            235..250 => kind(&mut self.handles[self.input.pick(&[0, 1, 2])])[0],
            _ => self.input.word(200),
        }
    }

    fn keep(&mut self, kind: fn(&mut Handles) -> &mut Vec<u32>, handle: u32) {
        kind(self.own()).extend((handle != 0).then_some(handle));
    }

    fn context(&mut self) -> u32 {
        self.handle(|handles| &mut handles.contexts)
    }

    fn word(&mut self, usual: u32) -> u32 {
        self.input.word(usual)
    }

    fn words<const N: usize>(&mut self, usual: [u32; N]) -> [u32; N] {
        usual.map(|usual| self.word(usual))
    }

    fn int(&mut self, usual: u32) -> i32 {
        self.word(usual) as i32
    }

    fn float(&mut self) -> f32 {
        match self.input.byte() {
            byte @ ..230 => f32::from(byte % 64) / 16.0 - 2.0,
            230..250 => self.input.pick(&[f32::NAN, f32::INFINITY, f32::MIN, f32::MAX, 1e-40, 1e-9, 3e9, -3e9, 4e4]),
            _ => f32::from_le_bytes([(); 4].map(|()| self.input.byte())),
        }
    }

    fn floats<const N: usize>(&mut self) -> [f32; N] {
        [(); N].map(|()| self.float())
    }

    /// A buffer of exactly its length, so that the sanitizer sees a step past it.
    fn bytes(&mut self, most: u32) -> Vec<u8> {
        vec![0x3f; self.word(most).min(most) as usize]
    }

    /// The address of `value`, or now and then null.
    fn optional<T>(&mut self, value: &T) -> *const T {
        if self.input.byte() % 8 == 7 { std::ptr::null() } else { value }
    }
}
