//! The fuzzer's bytes as a stream of choices.

use std::path::Path;

/// Past its end, every choice is the first or the most ordinary one.
#[derive(Default)]
pub struct Input(std::vec::IntoIter<u8>);

impl Input {
    pub fn new(bytes: &[u8]) -> Self {
        Self(Vec::from(bytes).into_iter())
    }

    #[cfg(feature = "ffi")]
    pub fn is_empty(&self) -> bool {
        self.0.len() == 0
    }

    pub fn byte(&mut self) -> u8 {
        self.0.next().unwrap_or(0)
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[usize::from(self.byte()) % choices.len()]
    }

    /// Mostly below `usual`, and now and then at an edge, or anything.
    pub fn word(&mut self, usual: u32) -> u32 {
        match self.byte() {
            byte @ ..240 => u32::from(byte) % usual,
            240..252 => self.pick(&[usual, 255, 256, 0xffff, 1 << 16, 1 << 30, 0x7fff_ffff, 1 << 31, !1, !0]),
            _ => u32::from_le_bytes([(); 4].map(|()| self.byte())),
        }
    }
}

/// Streams of choices: a few of low bytes, which choose ordinary things, and a few of any.
pub fn seeds(_: &Path) -> Vec<Vec<u8>> {
    streams(400)
}

pub fn streams(len: usize) -> Vec<Vec<u8>> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut stream = |most: u8| (0..len).map(|_| random.u8(..=most)).collect();
    [0, 3, 100, 199, 239, 239, 255, 255].map(&mut stream).into()
}
