//! Lets the kernel run something else during long work on images.

use crate::platform::Platform;

pub(crate) struct Pacer<'a> {
    platform: &'a dyn Platform,
    texels: usize,
}

impl<'a> Pacer<'a> {
    /// The slowest formats take about 10 ms for so many.
    const TEXELS_BETWEEN_PAUSES: usize = 1 << 20;
    /// A row costs at least as much as so many.
    const TEXELS_PER_ROW: usize = 64;

    pub fn new(platform: &'a dyn Platform) -> Self {
        Self { platform, texels: 0 }
    }

    /// Takes note of a row of so many `texels`.
    pub fn count_row(&mut self, texels: usize) {
        self.texels += texels + Self::TEXELS_PER_ROW;
        if self.texels >= Self::TEXELS_BETWEEN_PAUSES {
            self.texels = 0;
            self.platform.relax();
        }
    }
}
