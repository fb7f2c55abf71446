//! Every limit, as data.

/// How much a shader, a frame and an owner may ask for. Start from a preset, and change fields as needed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// Bytes of one source.
    pub source_bytes: u32,
    /// Tokens of one source, after macro expansion.
    pub tokens: u32,
    /// Bytes of one name.
    pub name_bytes: u32,
    /// Depth of brackets, blocks, types, macro calls and `#if` groups. Chains of operators and `else if` are flat.
    pub nesting: u32,
    /// Tokens that macro expansion may read and write, in all.
    pub macro_work: u32,
    /// Errors kept in one log.
    pub errors: u32,
    /// Parameters of one function.
    pub parameters: u32,
    /// Calls within calls.
    pub call_depth: u32,
    /// Scalars in one variable, such as an array.
    pub variable_scalars: u32,
    /// Scalars that one invocation holds at once, in values and variables.
    pub registers: u32,
    /// CSIR instructions of one shader, before or after inlining.
    pub instructions: u32,
    /// Steps that checking, or all passes together, may spend on one shader.
    pub compile_work: u32,
    /// Loop rounds of one invocation, in all; loops end early past it. In the `chrisos` profile, of each loop.
    pub loop_rounds: u32,
    /// Attribute locations. At most 16.
    pub attributes: u32,
    /// Varying slots, of four scalars each. At most 32.
    pub varyings: u32,
    /// Samplers of one stage. At most 16.
    pub samplers: u32,
    /// Uniform slots of one stage, of four scalars each, uniform blocks included. At most 4096.
    pub uniform_slots: u32,
    /// Colour outputs. At most 4.
    pub color_outputs: u32,
    /// KiB of scratch memory for one compile or link.
    pub scratch_kib: u32,

    /// Contexts alive at once.
    pub contexts: u32,
    /// Targets alive at once.
    pub targets: u32,
    /// Meshes alive at once.
    pub meshes: u32,
    /// Textures alive at once.
    pub textures: u32,
    /// Program instances alive at once.
    pub instances: u32,
    /// Pixels across a target.
    pub target_width: u32,
    /// Pixels down a target.
    pub target_height: u32,
    /// Texels along any side of a texture.
    pub texture_size: u32,
    /// Vertices that the mesh builder collects.
    pub builder_vertices: u32,
    /// Objects of one owner, of all kinds together.
    pub owner_objects: u32,
    /// KiB of pixels, texels and vertices of one owner.
    pub owner_kib: u32,
    /// KiB in which the software back end holds pending draws. When they are full, it draws what it has.
    pub frame_kib: u32,
    /// Work of one software frame, in millions of shader instructions on one vertex or pixel.
    pub frame_work: u32,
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
        attributes: 16,
        varyings: 32,
        samplers: 16,
        uniform_slots: 4096,
        color_outputs: 4,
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
        owner_objects: 2048,
        owner_kib: 1 << 20,
        frame_kib: 12 << 10,
        frame_work: 100_000,
    };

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
        ..Self::GENERAL
    };

    /// The size of the block to lend to the compiler.
    pub const fn scratch_bytes(&self) -> usize {
        (self.scratch_kib as usize).saturating_mul(1024)
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self::GENERAL
    }
}
