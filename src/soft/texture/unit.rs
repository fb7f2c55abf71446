//! A texture and its sampler, with all that can be worked out before a look-up.

use super::read::Reader;
use super::{Library, copies};
use crate::backend::{Binding, Filter, ImageVersion, Sampler, Swizzle, TextureDescriptor, TextureKind, Wrap};
use crate::soft::grid::pair;

/// Enough for 32,768 texels along a side.
pub(super) const MOST_LEVELS: usize = 16;

/// A texture and its sampler, made ready for look-ups. It holds no texels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Unit(pub(super) Option<Texture>);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Texture {
    pub version: ImageVersion,
    /// Of the levels that are bound, as if there were no others.
    pub descriptor: TextureDescriptor,
    /// It clamps along the axes that do not wrap.
    pub sampler: Sampler,
    pub levels: [Level; MOST_LEVELS],
    /// The image's number for the first of them.
    pub first_level: u8,
    pub reader: Reader,
    pub swizzle: [Swizzle; 4],
    /// For each result, the reader's slot that has it, or [`Self::ZERO`] or [`Self::ONE`].
    pub slots: [u8; 4],
    /// The reverse: for each slot its result, or 4 for none. `None` if a slot has several.
    pub results: Option<[u8; 4]>,
    /// Sixteen bits for each result that the reader does not write itself.
    pub indirect_results: u64,
    /// For each slot of a reader that filters in integers, from its weighted sum to a colour.
    pub scales: [f32; 4],
    /// The logarithm of a texel's bytes.
    pub texel_shift: u32,
    /// Whether a tap gives the edge's texel where it should give the border.
    pub has_border: bool,
    /// Whether an axis neither repeats nor clamps.
    pub has_rare_wrap: bool,
    /// Whether its texels seldom stay in the second-level cache.
    pub is_large: bool,
    /// Whether a tap can use a [copy](super::copies).
    pub may_have_copy: bool,
    /// Whether the level of detail can change a look-up.
    pub depends_on_detail: bool,
    /// Whether it cannot, and a 2D look-up needs nothing but one tap.
    pub takes_one_tap: bool,
    /// Roughly how many plain instructions take as long as a tap.
    pub tap_cost: u32,
}

/// One mipmap level, as two words that a vector loads at once.
#[derive(Clone, Copy, Debug, PartialEq, zerocopy::IntoBytes, zerocopy::Immutable)]
#[repr(C)]
pub(super) struct Level {
    /// The width and the height, as a pair.
    pub size: i32,
    /// Its first byte.
    pub start: u32,
}

impl Level {
    const NONE: Self = Self { size: pair(1, 1), start: 0 };

    /// The levels from the `first` on, if a texel takes so many `bytes` and each layer has `spare_rows` more.
    pub fn table(descriptor: &TextureDescriptor, first: u32, bytes: u32, spare_rows: u32) -> [Self; MOST_LEVELS] {
        let mut levels = [Self::NONE; MOST_LEVELS];
        let mut start = 0_u32;
        for number in 0..descriptor.levels {
            let region = descriptor.level(number);
            if let Some(level) = levels.get_mut(number.wrapping_sub(first) as usize) {
                *level = Self { size: pair(region.width as i32, region.height as i32), start };
            }
            let rows = (region.height + spare_rows).saturating_mul(region.layers);
            start = start.saturating_add(rows.saturating_mul(region.width).saturating_mul(bytes));
        }
        levels
    }

    #[inline(always)]
    pub fn of(levels: &[Self], number: usize) -> &Self {
        levels.get(number).unwrap_or(&Self::NONE)
    }
}

impl Unit {
    pub const UNBOUND: Self = Self(None);

    /// In place, since it is large.
    pub fn bind(&mut self, Library { images, .. }: Library, binding: Binding) {
        if let (Some(version), Some(image)) = (images.current(binding.image), images.get(binding.image)) {
            self.0 = Some(Texture::new(&image.descriptor, &binding, version));
        }
    }

    /// For texels of four channels in four bytes that are in no image, and so have no spare bytes after them.
    #[cfg(any(test, feature = "ffi"))]
    pub fn lent(descriptor: TextureDescriptor, sampler: Sampler) -> Self {
        let binding = Binding {
            image: crate::backend::ImageId(0),
            sampler,
            first_level: 0,
            last_level: 0,
            swizzle: Swizzle::IDENTITY,
        };
        let texture = Texture::new(&descriptor, &binding, ImageVersion(0));
        Self(Some(Texture { reader: Reader::Unpadded, slots: [0, 1, 2, 3], results: Some([0, 1, 2, 3]), ..texture }))
    }
}

impl Texture {
    pub const ZERO: u8 = 4;
    pub const ONE: u8 = 5;

    pub fn new(whole: &TextureDescriptor, binding: &Binding, version: ImageVersion) -> Self {
        let first = whole.level(binding.first_level.into());
        let levels = u32::from(binding.last_level.saturating_sub(binding.first_level)).min(MOST_LEVELS as u32 - 1) + 1;
        let wrapping_axes = match whole.kind {
            TextureKind::Cube => 0,
            TextureKind::D1 | TextureKind::D1Array => 1,
            TextureKind::D2 | TextureKind::D2Array => 2,
            TextureKind::D3 => 3,
        };
        let mut sampler = binding.sampler;
        sampler.wrap[wrapping_axes..].fill(Wrap::ClampToEdge);
        let has_border = sampler.wrap.contains(&Wrap::ClampToBorder);
        let has_rare_wrap = has_border || sampler.wrap.contains(&Wrap::MirroredRepeat);
        let depends_on_detail = sampler.minify != sampler.magnify || (levels > 1 && sampler.mipmap.is_some());
        let layout = whole.format.layout();
        let reader = Reader::of(&layout, sampler.compare.is_some());
        let stored = |channel: usize, missing: u8| reader.slot(&layout, channel).unwrap_or(missing);
        let swizzle = if sampler.compare.is_some() { Swizzle::IDENTITY } else { binding.swizzle };
        let slots = swizzle.map(|swizzle| match swizzle {
            Swizzle::Red => stored(0, Self::ZERO),
            Swizzle::Green => stored(1, Self::ZERO),
            Swizzle::Blue => stored(2, Self::ZERO),
            Swizzle::Alpha => stored(3, Self::ONE),
            Swizzle::Zero => Self::ZERO,
            Swizzle::One => Self::ONE,
        });
        let has_twins = (1..4).any(|at| slots[at] < Self::ZERO && slots[..at].contains(&slots[at]));
        let first_result = |slot: u8| slots.iter().take_while(|&&other| other != slot).count() as u8;
        let are_indirect = slots.map(|slot| if has_twins || slot >= Self::ZERO { u16::MAX } else { 0 });
        Self {
            version,
            descriptor: TextureDescriptor {
                width: first.width,
                height: first.height,
                layers: first.layers,
                levels,
                ..*whole
            },
            sampler,
            levels: Level::table(whole, first.level, layout.bytes.into(), 0),
            first_level: binding.first_level,
            reader,
            swizzle,
            slots,
            results: (!has_twins).then(|| [0, 1, 2, 3].map(first_result)),
            indirect_results: zerocopy::transmute!(are_indirect),
            scales: reader.scales(&layout),
            texel_shift: layout.bytes.trailing_zeros(),
            has_border,
            is_large: first.texels() * u64::from(layout.bytes) > 512 << 10,
            tap_cost: tap_cost(whole, &sampler, reader),
            has_rare_wrap,
            may_have_copy: copies::are_of_use(reader, &sampler),
            depends_on_detail,
            takes_one_tap: !depends_on_detail && !has_rare_wrap,
        }
    }

    /// The highest level that filtering may use.
    #[inline(always)]
    pub fn last_level(&self) -> u32 {
        if self.sampler.mipmap.is_some() { self.descriptor.levels - 1 } else { 0 }
    }
}

fn tap_cost(descriptor: &TextureDescriptor, sampler: &Sampler, reader: Reader) -> u32 {
    /// More than this is seldom in the cache.
    const CACHED_BYTES: u64 = 4 << 20;
    let filters = sampler.minify == Filter::Linear || sampler.magnify == Filter::Linear;
    let (texel_bytes, texels) = (descriptor.format.bytes() as u32, if filters { 4 } else { 1 });
    let each = match reader {
        Reader::FourBytes | Reader::OneByte | Reader::Shadow => 6,
        Reader::Short | Reader::Srgb => 14,
        Reader::Fields | Reader::Unpadded => 16 + texel_bytes,
    };
    let misses = descriptor.level(0).texels() * u64::from(texel_bytes) > CACHED_BYTES;
    16 + texels * (each + if misses { 16 } else { 0 })
}
