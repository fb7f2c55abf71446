//! The record that the mock back end keeps in place of a picture.

use super::{BackendKind, Gfx3d, Inner};
use crate::mem::Buffer;
use crate::platform::Platform;

/// The calls that the mock records.
#[derive(Clone, Copy, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub(super) enum Call {
    Begin,
    Clear,
    Use,
    Tex,
    Draw,
    End,
}

pub(super) struct MockLog(Buffer<u8>);

impl MockLog {
    const MOST_BYTES: usize = 1023;

    pub fn new(platform: &'static dyn Platform) -> Self {
        Self(Buffer::new(platform))
    }
}

impl Inner {
    pub(super) fn record(&mut self, call: Call) {
        if self.device.kind() == BackendKind::Mock {
            let (log, name) = (&mut self.mock_log.0, <&str>::from(call));
            let line = name.bytes().chain(*b"\n").take(MockLog::MOST_BYTES - log.len());
            // A record that memory is too short for is not worth failing the call over.
            log.extend(line).ok();
        }
    }
}

impl Gfx3d {
    /// A line for each `begin`, `clear`, `use`, `tex`, `draw` and `end` on the mock back end, up to 1023 bytes.
    pub fn mock_log(&self) -> &str {
        self.0.mock_log.0.as_str()
    }
}
