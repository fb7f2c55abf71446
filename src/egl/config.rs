//! The kinds of surface on offer, and how a program chooses among them.

use core::cmp::Reverse;

use super::consts::*;
use super::{Attributes, Error, Result};
use crate::backend::Format;

const COLORS: [Color; 3] = [
    Color { linear: Format::Bgra8, srgb: Some(Format::Srgba8) },
    Color { linear: Format::Bgrx8, srgb: Some(Format::Srgbx8) },
    Color { linear: Format::Rgb565, srgb: None },
];
const DEPTHS: [DepthBits; 3] =
    [DepthBits { depth: 0, stencil: 0 }, DepthBits { depth: 24, stencil: 0 }, DepthBits { depth: 24, stencil: 8 }];
const SAMPLE_COUNTS: [u32; 2] = [1, 4];
const COUNT: usize = COLORS.len() * DEPTHS.len() * SAMPLE_COUNTS.len();

#[derive(Clone, Copy)]
struct Color {
    linear: Format,
    srgb: Option<Format>,
}

#[derive(Clone, Copy)]
pub(super) struct DepthBits {
    pub depth: u32,
    pub stencil: u32,
}

/// One combination of colour, depth and samples. Every display has all of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Config(u8);

pub(crate) type Configs = heapless::Vec<Config, COUNT>;

/// What a display adds to its configs.
#[derive(Clone, Copy)]
pub(crate) struct Traits {
    pub has_windows: bool,
    /// The X11 visual of windows.
    pub visual: Option<u32>,
    /// The most pixels along a side of a surface.
    pub largest_side: u32,
}

impl Config {
    pub fn all() -> Configs {
        (0..COUNT as u8).map(Self).collect()
    }

    pub fn from_id(id: usize) -> Result<Self> {
        if (1..=COUNT).contains(&id) { Ok(Self(id as u8 - 1)) } else { Err(Error::BadConfig) }
    }

    /// Its handle, and its `EGL_CONFIG_ID`.
    pub fn id(self) -> u8 {
        self.0 + 1
    }

    fn color(self) -> Color {
        COLORS[usize::from(self.0) / (DEPTHS.len() * SAMPLE_COUNTS.len())]
    }

    /// The format of a surface with this `EGL_GL_COLORSPACE`.
    pub(super) fn color_in(self, colorspace: i32) -> Result<Format> {
        let Color { linear, srgb } = self.color();
        if colorspace == COLORSPACE_SRGB { srgb.ok_or(Error::BadMatch) } else { Ok(linear) }
    }

    pub(super) fn depth_bits(self) -> DepthBits {
        DEPTHS[usize::from(self.0) / SAMPLE_COUNTS.len() % DEPTHS.len()]
    }

    pub(super) fn samples(self) -> u32 {
        SAMPLE_COUNTS[usize::from(self.0) % SAMPLE_COUNTS.len()]
    }

    /// The fewest bits come first for a program that asks for no sizes, so windows have no 16-bit configs.
    pub(super) fn has_windows(self, traits: Traits) -> bool {
        traits.has_windows && self.color().linear != Format::Rgb565
    }

    fn channel_bits(self) -> [i32; 4] {
        self.color().linear.layout().channels.map(|channel| channel.map_or(0, |channel| channel.bits.into()))
    }

    pub fn attribute(self, traits: Traits, name: i32) -> Result<i32> {
        const X11_TRUE_COLOR: i32 = 4;
        let [red, green, blue, alpha] = self.channel_bits();
        let window_bit = if self.has_windows(traits) { WINDOW_BIT } else { 0 };
        let visual = traits.visual.filter(|_| self.has_windows(traits));
        let side = i32::try_from(traits.largest_side).unwrap_or(i32::MAX);
        Ok(match name {
            CONFIG_ID => self.id().into(),
            BUFFER_SIZE => red + green + blue + alpha,
            RED_SIZE => red,
            GREEN_SIZE => green,
            BLUE_SIZE => blue,
            ALPHA_SIZE => alpha,
            DEPTH_SIZE => self.depth_bits().depth.cast_signed(),
            STENCIL_SIZE => self.depth_bits().stencil.cast_signed(),
            SAMPLE_BUFFERS => (self.samples() > 1).into(),
            SAMPLES if self.samples() > 1 => self.samples().cast_signed(),
            SURFACE_TYPE => window_bit | PBUFFER_BIT | SWAP_BEHAVIOR_PRESERVED_BIT,
            RENDERABLE_TYPE | CONFORMANT => OPENGL_ES2_BIT | OPENGL_ES3_BIT,
            COLOR_BUFFER_TYPE => RGB_BUFFER,
            MAX_PBUFFER_WIDTH | MAX_PBUFFER_HEIGHT => side,
            MAX_PBUFFER_PIXELS => side.saturating_mul(side),
            NATIVE_VISUAL_ID => visual.map_or(0, u32::cast_signed),
            NATIVE_VISUAL_TYPE => visual.map_or(NONE, |_| X11_TRUE_COLOR),
            CONFIG_CAVEAT | TRANSPARENT_TYPE => NONE,
            BIND_TO_TEXTURE_RGB | BIND_TO_TEXTURE_RGBA | NATIVE_RENDERABLE => FALSE,
            SAMPLES | LEVEL | LUMINANCE_SIZE | ALPHA_MASK_SIZE | MIN_SWAP_INTERVAL | MAX_SWAP_INTERVAL => 0,
            TRANSPARENT_RED_VALUE | TRANSPARENT_GREEN_VALUE | TRANSPARENT_BLUE_VALUE => 0,
            _ => return Err(Error::BadAttribute),
        })
    }

    /// Table 3.4 of EGL 1.4.
    fn satisfies(self, traits: Traits, name: i32, wanted: i32) -> Result<bool> {
        if name == MATCH_NATIVE_PIXMAP {
            return Ok(wanted == NONE);
        }
        let value = self.attribute(traits, name)?;
        Ok(match name {
            LEVEL if wanted == DONT_CARE => return Err(Error::BadAttribute),
            _ if wanted == DONT_CARE => true,
            BUFFER_SIZE | RED_SIZE | GREEN_SIZE | BLUE_SIZE | ALPHA_SIZE | LUMINANCE_SIZE => value >= wanted,
            ALPHA_MASK_SIZE | DEPTH_SIZE | STENCIL_SIZE | SAMPLE_BUFFERS | SAMPLES => value >= wanted,
            SURFACE_TYPE | RENDERABLE_TYPE | CONFORMANT => value & wanted == wanted,
            MAX_PBUFFER_WIDTH | MAX_PBUFFER_HEIGHT | MAX_PBUFFER_PIXELS | NATIVE_VISUAL_ID => true,
            TRANSPARENT_RED_VALUE | TRANSPARENT_GREEN_VALUE | TRANSPARENT_BLUE_VALUE => true,
            NATIVE_VISUAL_TYPE if traits.visual.is_none() => true,
            _ => value == wanted,
        })
    }

    /// The configs that meet `wishes`, the best first.
    ///
    /// By the specification, a program that names no `EGL_RENDERABLE_TYPE` asks for OpenGL ES 1. Many leave it out
    /// and go on with ES 2, because other libraries have both, so here it asks for nothing.
    pub fn choose(traits: Traits, wishes: Attributes) -> Result<Configs> {
        let wish = |name| wishes.iter().rfind(|wish| wish.name == name).map(|wish| wish.value);
        let id = wish(CONFIG_ID).filter(|&id| id != DONT_CARE);
        let mut chosen = Configs::new();
        for config in Self::all() {
            let mut fits = wish(SURFACE_TYPE).is_some() || config.has_windows(traits);
            for attribute in wishes {
                fits &= config.satisfies(traits, attribute.name, wish(attribute.name).unwrap_or(attribute.value))?;
            }
            chosen.extend(id.map_or(fits, |id| id == i32::from(config.id())).then_some(config));
        }
        let wanted_channels = [RED_SIZE, GREEN_SIZE, BLUE_SIZE, ALPHA_SIZE].map(|name| wish(name) > Some(0));
        chosen.sort_unstable_by_key(|config| config.rank(wanted_channels));
        Ok(chosen)
    }

    /// Section 3.4.1.2 of EGL 1.4. Ids rise with depth and stencil.
    fn rank(self, wanted_channels: [bool; 4]) -> impl Ord + use<> {
        let bits = self.channel_bits();
        let wanted_bits: i32 = bits.iter().zip(wanted_channels).map(|(bits, wanted)| bits * i32::from(wanted)).sum();
        (Reverse(wanted_bits), bits.iter().sum::<i32>(), self.samples(), self.id())
    }
}
