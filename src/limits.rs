//! Every limit, as data.

/// The bytes of a uniform or varying slot, which is four scalars.
pub(crate) const SLOT_BYTES: u32 = 16;

// The ceilings on the fields of the same names. Tables and bit masks have this much room, whatever `Limits` says.
pub(crate) const MAX_ATTRIBUTES: usize = 16;
pub(crate) const MAX_VARYINGS: usize = 32;
pub(crate) const MAX_SAMPLERS: usize = 16;
pub(crate) const MAX_UNIFORM_SLOTS: usize = 4096;
pub(crate) const MAX_COLOR_OUTPUTS: usize = 4;

// Uniform blocks that are read from buffers: those of one stage, those of a program, and the size of each.
pub(crate) const MAX_STAGE_BLOCKS: usize = 12;
pub(crate) const MAX_UNIFORM_BLOCKS: usize = 2 * MAX_STAGE_BLOCKS;
pub(crate) const MAX_BLOCK_BYTES: u32 = 64 << 10;

// Transform feedback: its buffers, and the scalars of a vertex in each.
pub(crate) const MAX_CAPTURE_BUFFERS: usize = 4;
pub(crate) const MAX_CAPTURE_COMPONENTS: u32 = 64;

/// The work that a `frame_work` limit allows, which counts millions. The largest allows centuries.
pub(crate) fn work_allowed(frame_work: u32) -> u64 {
    if frame_work == u32::MAX { u64::MAX / 2 } else { u64::from(frame_work) * 1_000_000 }
}

macro_rules! limits {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        /// How much a shader, a frame and an owner may ask for. Start from a preset, and change fields as needed.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub struct Limits {
            $($(#[$doc])* pub $name: u32,)*
        }

        impl Limits {
            /// The name of every field, as messages give it.
            pub const NAMES: &[&str] = &[$(stringify!($name)),*];

            /// The field of this name.
            pub fn by_name(&mut self, name: &str) -> Option<&mut u32> {
                match name {
                    $(stringify!($name) => Some(&mut self.$name),)*
                    _ => None,
                }
            }
        }
    };
}

limits! {
    /// Bytes of one source.
    source_bytes,
    /// Tokens of one source, after macro expansion.
    tokens,
    /// Bytes of one name.
    name_bytes,
    /// Depth of brackets, blocks, types, macro calls and `#if` groups. Chains of operators and `else if` are flat.
    nesting,
    /// Tokens that macro expansion may read and write, in all.
    macro_work,
    /// Errors kept in one log.
    errors,
    /// Parameters of one function.
    parameters,
    /// Calls within calls.
    call_depth,
    /// Scalars in one variable, such as an array.
    variable_scalars,
    /// Scalars that one invocation holds at once, in values and variables.
    registers,
    /// CSIR instructions of one shader, before or after inlining.
    instructions,
    /// Steps that checking, or all passes together, may spend on one shader.
    compile_work,
    /// Loop rounds of one invocation, in all; past it the frame fails. In the `chrisos` profile, of each loop.
    loop_rounds,
    /// Attribute locations. At most 16.
    attributes,
    /// Varying slots, of four scalars each. At most 32.
    varyings,
    /// Samplers of one stage. At most 16.
    samplers,
    /// Uniform slots of one stage, of four scalars each, uniform blocks included. At most 4096.
    uniform_slots,
    /// Colour outputs. At most 4.
    color_outputs,
    /// KiB of scratch memory for one compile or link.
    scratch_kib,

    /// Contexts of one owner.
    contexts,
    /// Targets of one owner.
    targets,
    /// Meshes of one owner.
    meshes,
    /// Textures of one owner.
    textures,
    /// Program instances of one owner.
    instances,
    /// Pixels across a target.
    target_width,
    /// Pixels down a target.
    target_height,
    /// Texels along any side of a texture.
    texture_size,
    /// Vertices that the mesh builder collects.
    builder_vertices,
    /// Objects of one owner, of all kinds together.
    owner_objects,
    /// KiB that are kept for one owner: its objects, and all that is needed to draw with them.
    owner_kib,
    /// KiB in which the software back end holds the pending draws of one owner. When they are full, it draws what it has.
    frame_kib,
    /// Memory for second copies of textures, which the software back end filters faster, in KiB.
    texture_copies_kib,
    /// Work of one frame, in millions of shader instructions on one vertex or pixel.
    frame_work,
}

impl Limits {
    /// Room for real shaders and for a game.
    pub const GENERAL: Self = Self {
        source_bytes: 1 << 20,
        tokens: 1 << 17,
        name_bytes: 1 << 15,
        nesting: 64,
        macro_work: 1 << 20,
        errors: 20,
        parameters: 255,
        call_depth: 64,
        variable_scalars: 1 << 14,
        registers: 1 << 14,
        instructions: 1 << 16,
        compile_work: 1 << 23,
        loop_rounds: 1 << 16,
        attributes: MAX_ATTRIBUTES as u32,
        varyings: MAX_VARYINGS as u32,
        samplers: MAX_SAMPLERS as u32,
        uniform_slots: MAX_UNIFORM_SLOTS as u32,
        color_outputs: MAX_COLOR_OUTPUTS as u32,
        scratch_kib: 16 << 10,
        contexts: 32,
        targets: 64,
        meshes: 1024,
        textures: 1024,
        instances: 256,
        target_width: 4096,
        target_height: 4096,
        texture_size: 4096,
        builder_vertices: 1 << 20,
        owner_objects: 4096,
        owner_kib: 1 << 20,
        frame_kib: 12 << 10,
        texture_copies_kib: 4 << 10,
        frame_work: 50_000,
    };

    /// Those of an OpenGL ES context. They meet the minimums of OpenGL ES 3.0.
    pub const OPENGL_ES: Self = Self { name_bytes: 1024, varyings: 16, ..Self::GENERAL };

    /// The limits of ChrisOS's own shader compiler and `gfx3d`.
    pub const CHRISOS: Self = Self {
        source_bytes: 4095,
        tokens: 768,
        name_bytes: 39,
        nesting: 32,
        errors: 8,
        parameters: 4,
        call_depth: 8,
        loop_rounds: 8,
        attributes: 8,
        varyings: 8,
        samplers: 4,
        uniform_slots: 32,
        color_outputs: 1,
        scratch_kib: 128,
        contexts: 8,
        targets: 8,
        meshes: 48,
        textures: 24,
        instances: 16,
        target_width: 1920,
        target_height: 1080,
        texture_size: 1024,
        builder_vertices: 8192,
        frame_kib: 2 << 10,
        texture_copies_kib: 1 << 10,
        ..Self::GENERAL
    };

    /// The size of the block to lend to the compiler.
    pub const fn scratch_bytes(&self) -> usize {
        (self.scratch_kib as usize).saturating_mul(1024)
    }

    /// The memory that one owner may hold.
    pub(crate) fn owner_bytes(&self) -> u64 {
        if self.owner_kib == u32::MAX { u64::MAX } else { u64::from(self.owner_kib) * 1024 }
    }

    /// The most scratch memory for translating or dumping a shader that has compiled. That must not fail for want of
    /// room in a block that was sized for the compile alone.
    pub(crate) fn translation_scratch_bytes(&self) -> usize {
        self.scratch_bytes().max(Self::GENERAL.scratch_bytes())
    }

    /// These limits, with none above its ceiling.
    #[inline]
    pub(crate) fn capped(&self) -> Self {
        Self {
            attributes: self.attributes.min(MAX_ATTRIBUTES as u32),
            varyings: self.varyings.min(MAX_VARYINGS as u32),
            samplers: self.samplers.min(MAX_SAMPLERS as u32),
            uniform_slots: self.uniform_slots.min(MAX_UNIFORM_SLOTS as u32),
            color_outputs: self.color_outputs.min(MAX_COLOR_OUTPUTS as u32),
            ..*self
        }
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self::GENERAL
    }
}
