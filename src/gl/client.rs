//! The application's own memory.

use super::error::Result;

/// Gives access at addresses whose extent only OpenGL's state can tell: client arrays, indices and pixels.
pub(crate) trait ClientMemory {
    fn read(&self, address: usize, len: usize) -> Result<&[u8]>;

    fn write(&mut self, address: usize, len: usize) -> Result<&mut [u8]>;
}
