//! What the host can do, from its capset.

use zerocopy::IntoBytes;

use super::formats::HostFormat;
use crate::backend::{Error, Format, MAX_ATTRIBUTES, MAX_COLOR_OUTPUTS, Samples, TextureDescriptor, TextureKind};
use crate::limits::SLOT_BYTES;
use crate::program::PerStage;

/// The words of capset 2 that we know. An older host leaves the last ones 0.
pub(super) const CAPSET_WORDS: usize = 344;

/// Where the fields of the capset lie, in bytes.
mod offset {
    pub const SAMPLER_FORMATS: usize = 4;
    pub const RENDER_FORMATS: usize = 68;
    pub const FLAGS: usize = 260;
    pub const GLSL_LEVEL: usize = 264;
    pub const ARRAY_LAYERS: usize = 268;
    pub const RENDER_TARGETS: usize = 280;
    pub const SAMPLES: usize = 284;
    pub const UNIFORM_BLOCKS: usize = 296;
    pub const VERTEX_ATTRIBUTES: usize = 356;
    pub const CAPABILITY_BITS: usize = 392;
    pub const VERTEX_STRIDE: usize = 428;
    pub const FRAGMENT_STORAGE_BUFFERS: usize = 432;
    pub const VERTEX_STORAGE_BUFFERS: usize = 436;
    pub const SIZE_2D: usize = 484;
    pub const SIZE_3D: usize = 488;
    pub const SIZE_CUBE: usize = 492;
    pub const FEATURE_VERSION: usize = 556;
    pub const READBACK_FORMATS: usize = 560;
    pub const RENDERER_NAME: usize = 696;
    pub const MULTISAMPLE_FORMATS: usize = 768;
    pub const VERTEX_CONSTANT_BYTES: usize = 832;
    pub const FRAGMENT_CONSTANT_BYTES: usize = 836;
    pub const UNIFORM_BLOCK_BYTES: usize = 1372;
}

/// The most slots that we send for one stage, whatever the host takes.
pub(super) const MAX_UNIFORM_SLOTS: u32 = 4096;

const INDEPENDENT_BLENDING: u32 = 0b11;
const NO_ATTACHMENTS: u32 = 1 << 8;
const HOST_IS_GLES: u32 = 1 << 19;
const COPY_TRANSFER: u32 = 1 << 26;
const FIRST_VERSION_THAT_LINKS: u32 = 7;

/// A bit for each of the host's formats.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Formats([u32; 16]);

impl Formats {
    const NONE: Self = Self([0; _]);

    fn has(&self, format: HostFormat) -> bool {
        self.0[format.number as usize / 32] >> (format.number % 32) & 1 == 1
    }
}

pub(super) struct Caps {
    sampled: Formats,
    rendered: Formats,
    readable: Formats,
    multisampled: Formats,
    size_2d: u32,
    size_3d: u32,
    size_cube: u32,
    array_layers: u32,
    pub vertex_stride: u32,
    /// Slots of either stage that can be plain constants.
    pub constant_slots: u32,
    pub uniform_buffer_slots: u32,
    /// Whether it can compile a program before the first draw.
    pub links_shaders: bool,
    /// Such a host ignores a sampler's bias, and the origin of the fragment coordinate.
    pub is_gles: bool,
    /// OpenGL ES to the letter, on top of another API.
    pub is_angle: bool,
    /// After how many rounds in all it ends a shader's loops, as llvmpipe does.
    pub loop_rounds: Option<u32>,
    /// How many uniform buffers a stage may read.
    pub uniform_buffers: u32,
    /// Whether a shader can write to a buffer.
    pub stores: PerStage<bool>,
    pub blends_independently: bool,
    pub draws_without_attachments: bool,
    /// Whether a command can copy from the guest's memory.
    pub copies_transfers: bool,
}

impl Caps {
    /// Refuses a host that lacks what any draw may need.
    pub fn new(capset: &[u32]) -> Result<Self, Error> {
        let word = |offset: usize| capset.get(offset / 4).copied().unwrap_or(0);
        let word_or = |offset, untold| if word(offset) == 0 { untold } else { word(offset) };
        let formats = |offset| Formats(core::array::from_fn(|index| word(offset + 4 * index)));
        let (sampled, rendered) = (formats(offset::SAMPLER_FORMATS), formats(offset::RENDER_FORMATS));
        require(word(offset::GLSL_LEVEL) >= 130, "GLSL 1.30")?;
        require(rendered.has(HostFormat::like(Format::Bgra8)), "BGRA targets")?;
        require(word(offset::RENDER_TARGETS) as usize >= MAX_COLOR_OUTPUTS, "four colour outputs")?;
        require(word_or(offset::VERTEX_ATTRIBUTES, 16) as usize >= MAX_ATTRIBUTES, "16 attributes")?;
        let can = |bit| word(offset::CAPABILITY_BITS) & bit != 0;
        let is_gles = can(HOST_IS_GLES);
        let name = [0, 4].map(|offset| word(offset::RENDERER_NAME + offset));
        let multisampled = match formats(offset::MULTISAMPLE_FORMATS) {
            _ if word(offset::SAMPLES) < Samples::Four as u32 => Formats::NONE,
            Formats::NONE => sampled,
            told => told,
        };
        // Desktop OpenGL reads any texture back.
        let limits_readback = is_gles && word(offset::READBACK_FORMATS) != 0;
        let constant_bytes =
            word_or(offset::VERTEX_CONSTANT_BYTES, 4096).min(word_or(offset::FRAGMENT_CONSTANT_BYTES, 4096));
        Ok(Self {
            sampled,
            rendered,
            readable: if limits_readback { formats(offset::READBACK_FORMATS) } else { sampled },
            multisampled,
            size_2d: word_or(offset::SIZE_2D, 4096),
            size_3d: word_or(offset::SIZE_3D, 256),
            size_cube: word_or(offset::SIZE_CUBE, 4096),
            array_layers: word_or(offset::ARRAY_LAYERS, 256),
            vertex_stride: word_or(offset::VERTEX_STRIDE, 2048),
            constant_slots: constant_bytes / SLOT_BYTES,
            uniform_buffer_slots: (word_or(offset::UNIFORM_BLOCK_BYTES, 16384) / SLOT_BYTES).min(MAX_UNIFORM_SLOTS),
            links_shaders: word(offset::FEATURE_VERSION) >= FIRST_VERSION_THAT_LINKS,
            is_gles,
            is_angle: name.as_bytes().starts_with(b"ANGLE"),
            loop_rounds: name.as_bytes().eq_ignore_ascii_case(b"llvmpipe").then_some(65535),
            // The count includes the constants.
            uniform_buffers: word(offset::UNIFORM_BLOCKS).saturating_sub(1),
            stores: PerStage {
                vertex: word(offset::VERTEX_STORAGE_BUFFERS) > 0,
                fragment: word(offset::FRAGMENT_STORAGE_BUFFERS) > 0,
            },
            blends_independently: word(offset::FLAGS) & INDEPENDENT_BLENDING == INDEPENDENT_BLENDING
                && word(offset::RENDER_TARGETS) >= 8,
            draws_without_attachments: can(NO_ATTACHMENTS),
            copies_transfers: can(COPY_TRANSFER),
        })
    }

    pub fn host_format(&self, format: Format) -> HostFormat {
        let like = HostFormat::like(format);
        let serves = [&self.rendered, &self.readable].iter().all(|formats| formats.has(like));
        HostFormat::substitute(format).filter(|_| !serves).unwrap_or(like)
    }

    pub fn reads_back(&self, format: Format) -> bool {
        self.readable.has(self.host_format(format))
    }

    /// Depth formats show only among those that can be sampled.
    pub fn renders(&self, format: Format) -> bool {
        let formats = if format.is_depth() { &self.sampled } else { &self.rendered };
        format.is_renderable() && formats.has(self.host_format(format))
    }

    pub fn check_texture(&self, texture: &TextureDescriptor, samples: Samples) -> Result<(), Error> {
        let (side, layers) = match texture.kind {
            TextureKind::D3 => (self.size_3d, self.size_3d),
            TextureKind::Cube => (self.size_cube, 6),
            TextureKind::D1 | TextureKind::D1Array | TextureKind::D2 | TextureKind::D2Array => {
                (self.size_2d, self.array_layers)
            }
        };
        let format = self.host_format(texture.format);
        require(self.sampled.has(format), "this texture format")?;
        require(samples == Samples::One || self.multisampled.has(format), "four samples in this format")?;
        // The host counts a volume's levels by its width and height, with one to spare.
        require(texture.levels <= texture.width.max(texture.height).ilog2() + 2, "all levels of so deep a volume")?;
        require(texture.kind != TextureKind::D3 || !texture.format.is_depth(), "volumes of depth")?;
        require(texture.width.max(texture.height) <= side, "an image of this size")?;
        require(texture.layers <= layers, "so many layers")
    }
}

/// Refuses `what` unless the host `has` it.
pub(super) fn require(has: bool, what: &'static str) -> Result<(), Error> {
    if has { Ok(()) } else { Err(Error::Unsupported(what)) }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Capset 1 of a host with one format.
    fn old_host() -> [u32; 77] {
        let mut capset = [0; 77];
        for (offset, value) in [(4, 1 << 1), (68, 1 << 1), (264, 130), (280, 8)] {
            capset[offset / 4] = value;
        }
        capset
    }

    #[test]
    fn a_missing_tail_gives_modest_limits() {
        let caps = Caps::new(&old_host()).unwrap();
        let check = |format, width| caps.check_texture(&TextureDescriptor::d2(format, width, 1), Samples::One);
        assert_eq!(check(Format::Bgra8, 4096), Ok(()));
        assert_eq!(check(Format::Bgra8, 4097), Err(Error::Unsupported("an image of this size")));
        assert_eq!(check(Format::R8, 1), Err(Error::Unsupported("this texture format")));
        assert!(!caps.links_shaders);
    }

    #[test]
    fn a_weak_host_is_refused_with_what_it_lacks() {
        for (offset, value, lack) in [(264, 120, "GLSL 1.30"), (68, 0, "BGRA targets"), (280, 1, "four colour outputs")]
        {
            let mut capset = old_host();
            capset[offset / 4] = value;
            assert_eq!(Caps::new(&capset).err(), Some(Error::Unsupported(lack)));
        }
    }
}
