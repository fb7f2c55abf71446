//! The record that the mock back end keeps in place of a picture.

use super::{BackendKind, Client, Gfx3d};
use crate::mem::HeapVec;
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

pub(super) struct MockLog(HeapVec<u8>);

impl MockLog {
    const MOST_BYTES: usize = 1023;

    pub fn new(platform: &'static dyn Platform) -> Self {
        Self(HeapVec::new(platform))
    }
}

impl Client<'_> {
    pub(super) fn record(&mut self, call: Call) {
        if let Some(MockLog(log)) = &mut self.mock_log
            && self.gfx.adapter.status().kind == BackendKind::Mock
        {
            let name = <&str>::from(call);
            let line = name.bytes().chain(*b"\n").take(MockLog::MOST_BYTES - log.len());
            // A record that memory is too short for is not worth failing the call over.
            log.extend(line).ok();
        }
    }
}

impl Gfx3d {
    /// A line for each `begin`, `clear`, `use`, `tex`, `draw` and `end` on the mock back end, up to 1023 bytes.
    pub fn mock_log(&self) -> &str {
        self.mock_log.0.as_str()
    }
}
