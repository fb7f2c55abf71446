//! Texture look-ups, for every format, kind and filter, as OpenGL ES 3.0 section 3.8 defines them.
//!
//! A look-up is a blend of *taps*. A tap reads one texel, or the four around a point, in one layer of one level.
//!
//! | Step | File |
//! |---|---|
//! | Choose the levels and the filter | [`detail`] |
//! | Turn layers, slices, faces and the rarer wrap modes into taps | [`coordinates`], [`cube`], [`sample`] |
//! | Find each tap's texels and their weights, whatever the format | [`address`], or [`fetch`] |
//! | Load, decode and sum them, whatever the kind | [`read`] |
//! | Or do both by columns and rows, where a cell lies upright on its texture | [`upright`] |
//!
//! Each step is a short pass over the batch: in one long chain the processor runs out of room for waiting
//! instructions, and takes twice as long. A pass is written once, and called with constants for the common cases, so
//! that those get loops without tests. No coordinate can make one read outside the image, or its [`copies`].

mod address;
mod coordinates;
mod copies;
mod cube;
mod detail;
mod fetch;
mod job;
mod read;
mod sample;
#[cfg(test)]
mod tests;
mod unit;
mod upright;
mod view;

pub(crate) use copies::Copies;
use copies::PairedCopy;
use job::{Job, Offsets};
pub(crate) use job::{SCRATCH_ROWS, Scratch};
use unit::Texture;
pub(crate) use unit::Unit;
pub(crate) use view::View;

use super::simd::{Lanes, Operands, apart};
use crate::backend::{Buffers, Store};
use crate::csir::{Dimension, Stage, TextureType};

/// What any look-up costs, in plain instructions.
const FIXED_COST: u32 = 24;

/// The texels of one version of an image.
#[derive(Clone, Copy)]
pub(crate) struct Texels<'a> {
    bytes: &'a [u8],
    copy: Option<&'a PairedCopy>,
}

impl Texels<'_> {
    const NONE: Self = Texels { bytes: &[], copy: None };
}

impl<'a> From<&'a [u8]> for Texels<'a> {
    fn from(bytes: &'a [u8]) -> Self {
        Self { bytes, copy: None }
    }
}

/// Where the texels of images are.
#[derive(Clone, Copy)]
pub(crate) enum Images<'a> {
    Library(&'a Library<'a>),
    /// Every unit has these.
    Only(&'a Texels<'a>),
}

impl<'a> Images<'a> {
    #[inline(always)]
    fn texels(self, texture: &Texture) -> Texels<'a> {
        let library = match self {
            Self::Library(library) => library,
            Self::Only(texels) => return *texels,
        };
        let Some(image) = library.images.version(texture.version) else { return Texels::NONE };
        let copy = if texture.may_have_copy { library.copies.get(texture.version, image) } else { None };
        Texels { bytes: image.bytes(), copy }
    }
}

/// All that a frame's shaders can read.
#[derive(Clone, Copy)]
pub(crate) struct Library<'a> {
    pub images: &'a crate::backend::Images,
    pub copies: &'a Copies,
    pub buffers: &'a Buffers,
}

impl<'a> Library<'a> {
    pub fn new(store: &'a Store, copies: &'a Copies) -> Self {
        Self { images: &store.images, copies, buffers: &store.buffers }
    }
}

/// How a look-up finds its level of detail.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Detail {
    /// From the coordinates of the quad.
    Implicit,
    /// The same, plus an argument.
    Bias,
    /// It is an argument.
    Level,
    /// From two vectors of arguments.
    Gradients,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub(crate) enum Query {
    /// Takes coordinates, a depth to compare with for a shadow texture, and what the detail needs.
    Sample(Detail),
    /// Takes whole coordinates and a level.
    Fetch,
    /// Takes a level, if the texture has levels.
    Size,
}

impl Query {
    /// How many operands it has in CSIR, between the texture and the offset.
    pub fn operands(self, ty: TextureType) -> usize {
        match self {
            Self::Sample(Detail::Implicit) => 1 + usize::from(ty.shadow),
            Self::Sample(Detail::Bias | Detail::Level) => 2 + usize::from(ty.shadow),
            Self::Sample(Detail::Gradients) => 3 + usize::from(ty.shadow),
            Self::Fetch => 2,
            Self::Size => ty.has_levels().into(),
        }
    }
}

/// What one instruction asks of a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Lookup {
    pub sampler: u8,
    pub query: Query,
    /// In texels.
    pub offset: [i8; 3],
    pub dimension: Dimension,
    pub arrayed: bool,
    pub shadow: bool,
    /// Whether lanes are pixels, which have neighbours.
    pub in_quads: bool,
    /// Whether the look-up just before it has the same sampler, and so mostly reads texels nearby.
    pub follows: bool,
}

impl Lookup {
    pub fn new(sampler: u8, ty: TextureType, query: Query, stage: Stage) -> Self {
        let TextureType { dimension, arrayed, shadow, .. } = ty;
        let in_quads = stage == Stage::Fragment;
        Self { sampler, query, offset: [0; 3], dimension, arrayed, shadow, in_quads, follows: false }
    }

    pub fn needs_quads(&self, units: &[Unit]) -> bool {
        matches!(self.query, Query::Sample(Detail::Implicit | Detail::Bias))
            && self.texture(units).is_some_and(|texture| texture.depends_on_detail)
    }

    #[inline(always)]
    fn texture<'a>(&self, units: &'a [Unit]) -> Option<&'a Texture> {
        units.get(usize::from(self.sampler))?.0.as_ref()
    }

    /// The components of a gradient.
    #[inline(always)]
    fn axes(&self) -> usize {
        TextureType { dimension: self.dimension, ..TextureType::SAMPLER_2D }.axes().into()
    }

    /// The arguments that are coordinates, the layer last.
    #[inline(always)]
    fn coordinates(&self) -> usize {
        self.axes() + usize::from(self.arrayed)
    }

    /// The first argument that tells the level of detail.
    fn detail_argument(&self) -> usize {
        self.coordinates() + usize::from(self.shadow)
    }
}

/// The textures of one stage.
#[derive(Clone, Copy)]
pub(crate) struct Textures<'a> {
    /// By sampler number.
    pub units: &'a [Unit],
    pub images: Images<'a>,
}

impl Textures<'_> {
    pub const NONE: Self = Textures { units: &[], images: Images::Only(&Texels::NONE) };

    /// Takes a `series` of look-ups with one sampler, which give zeros if it has no texture. Gives how many plain
    /// instructions take as long.
    #[inline(always)]
    pub fn look_up<'a, S: Lanes>(
        &self,
        simd: S,
        mut series: impl Iterator<Item = (&'a Lookup, Operands<'a>)>,
        scratch: &mut Scratch,
    ) -> u32 {
        let Some((lookup, operands)) = series.next() else { return 0 };
        let Some(texture) = lookup.texture(self.units) else {
            let all = core::iter::once(operands).chain(series.map(|(_, operands)| operands));
            return all.map(|operands| apart!(simd.outlined_on(operands, unbound(simd, operands)))).sum();
        };
        let (notes, offsets) = job::divide(scratch);
        let mut job = Job::new(simd, texture, self.images.texels(texture), lookup, operands, notes);
        let mut cost = 0;
        loop {
            cost += FIXED_COST + take_taps(&job, offsets) * texture.tap_cost;
            let Some((lookup, operands)) = series.next() else { return cost };
            job.turn_to(lookup, operands);
        }
    }
}

/// Gives its cost.
#[inline(always)]
fn unbound<S: Lanes>(simd: S, operands: Operands) -> u32 {
    for position in 0..4 {
        operands.fill_result(position, simd.float(0.0));
    }
    FIXED_COST
}

/// Gives about how many they were.
#[inline(always)]
fn take_taps<S: Lanes>(job: &Job<S>, offsets: &mut Offsets) -> u32 {
    let simd = job.simd;
    match job.lookup.query {
        Query::Sample(_) if sample::is_one_tap(job) => {
            sample::one_tap(job, offsets);
            1
        }
        Query::Sample(detail) => apart!(simd.outlined_on(job, sample::sample(job, detail, offsets))),
        Query::Fetch => {
            apart!(simd.outlined_on(job, fetch::fetch(job, offsets)));
            1
        }
        Query::Size => {
            apart!(simd.outlined_on(job, fetch::size(job)));
            0
        }
    }
}
