//! The colour attachments, while they are written and the rest of the store is read.

use core::ops::Range;

use super::texel_rows::{RowLayout, range_of};
use crate::backend::{Attachment, Framebuffer, Image, Images, MAX_COLOR_OUTPUTS};
use crate::mem::{HeapVec, OutOfMemory};
use crate::platform::Platform;

/// The texels of one attachment. One that is absent has none.
#[derive(Default)]
pub(super) struct Texels<'a> {
    /// The bytes from one row of pixels to the next.
    pitch: usize,
    bytes: &'a mut [u8],
}

impl<'a> Texels<'a> {
    /// Takes the first `rows` away.
    pub fn split_off(&mut self, rows: usize) -> &'a mut [u8] {
        self.bytes.split_off_mut(..rows * self.pitch).expect("an attachment has all rows of its framebuffer")
    }
}

/// Where an attachment's texels are while they are lent.
struct Loan {
    pitch: usize,
    /// The place of its image among those that are out of the store, or `None` if it is staged.
    holder: Option<usize>,
    bytes: Range<usize>,
}

/// An image leaves the store whole, however many attachments are parts of it. Where draws sample other levels of an
/// attachment's image, that has to stay, and copies of the attachments are drawn into instead.
pub(super) struct Lender {
    images: HeapVec<Option<Image>>,
    loans: HeapVec<Option<Loan>>,
    staged: HeapVec<u8>,
}

impl Lender {
    pub fn new(platform: &'static dyn Platform) -> Self {
        Self { images: HeapVec::new(platform), loans: HeapVec::new(platform), staged: HeapVec::new(platform) }
    }

    #[inline(never)]
    pub fn reserve(&mut self) -> Result<(), OutOfMemory> {
        self.images.extend((self.images.len()..MAX_COLOR_OUTPUTS).map(|_| None))?;
        self.loans.extend((self.loans.len()..MAX_COLOR_OUTPUTS).map(|_| None))
    }

    /// Makes room for copies of the attachments.
    pub fn reserve_staging(&mut self, images: &Images, framebuffer: &Framebuffer) -> Result<(), OutOfMemory> {
        let colors = framebuffer.colors.iter().flatten();
        let bytes: usize = colors.filter_map(|color| Some(range_of(images.get(color.image)?, color).len())).sum();
        self.staged.resize(bytes.max(self.staged.len()), 0)
    }

    pub fn release_staging(&mut self) {
        self.staged.take();
    }

    /// Takes the colour attachments, or if `stage`, copies of them.
    #[inline(never)]
    pub fn borrow(&mut self, images: &mut Images, framebuffer: &Framebuffer, stage: bool) {
        let mut staged = 0;
        for (at, attachment) in framebuffer.colors.iter().enumerate() {
            // OpenGL leaves open what an attachment gets that is given twice. The first has it.
            self.loans[at] =
                attachment.filter(|_| !framebuffer.colors[..at].contains(attachment)).and_then(|attachment| {
                    let image = images.get(attachment.image)?;
                    let mut bytes = range_of(image, &attachment);
                    let pitch = RowLayout::new(image, attachment.level).pitch();
                    if stage {
                        let copy = staged..staged + bytes.len();
                        self.staged[copy.clone()].copy_from_slice(&image.bytes()[bytes]);
                        staged = copy.end;
                        bytes = copy;
                    }
                    let has_its_image =
                        |other: &Option<Attachment>| other.is_some_and(|it| it.image == attachment.image);
                    let holder = framebuffer.colors.iter().position(has_its_image).filter(|_| !stage);
                    Some(Loan { pitch, holder, bytes })
                });
        }
        for (at, attachment) in framebuffer.colors.iter().enumerate() {
            if let Some(place) = attachment.and_then(|it| images.place(it.image)).filter(|_| !stage) {
                self.images[at] = place.take();
            }
        }
    }

    /// Those of each attachment.
    #[inline(never)]
    pub fn texels(&mut self) -> [Texels<'_>; MAX_COLOR_OUTPUTS] {
        let mut texels: [Texels; MAX_COLOR_OUTPUTS] = Default::default();
        let images = self.images.iter_mut().enumerate();
        let holders = images.filter_map(|(at, image)| Some((Some(at), image.as_mut()?.bytes_mut())));
        for (holder, bytes) in holders.chain([(None, &mut *self.staged)]) {
            let held = |at: usize| self.loans[at].as_ref().filter(|loan| loan.holder == holder);
            let ranges: [_; MAX_COLOR_OUTPUTS] =
                core::array::from_fn(|at| held(at).map_or(0..0, |it| it.bytes.clone()));
            let parts = bytes.get_disjoint_mut(ranges).expect("different parts of an image do not overlap");
            for (at, bytes) in parts.into_iter().enumerate() {
                if let Some(&Loan { pitch, .. }) = held(at) {
                    texels[at] = Texels { pitch, bytes };
                }
            }
        }
        texels
    }

    #[inline(never)]
    pub fn give_back(&mut self, images: &mut Images, framebuffer: &Framebuffer) {
        for (at, attachment) in framebuffer.colors.iter().enumerate() {
            let (Some(attachment), Some(loan)) = (attachment, self.loans[at].take()) else { continue };
            match (images.place(attachment.image), loan.holder) {
                (Some(place), Some(holder)) if holder == at => *place = self.images[at].take(),
                (Some(Some(image)), None) => {
                    let bytes = range_of(image, attachment);
                    image.bytes_mut()[bytes].copy_from_slice(&self.staged[loan.bytes]);
                }
                _ => {}
            }
        }
    }
}
