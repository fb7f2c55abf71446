//! `--watch`.

use std::path::Path;
use std::time::Duration;

use anstream::eprintln;
use anyhow::Result;

use crate::files;
use crate::report::{Report, WrongCall};

/// Asking finds a file that an editor has replaced as well as one that it has rewritten, on any file system.
const POLL_INTERVAL: Duration = Duration::from_millis(100);

/// Calls `render` now and after each change to a file that it has read or missed. Only a wrong first call ends it.
pub fn run(output: &Path, mut render: impl FnMut() -> Result<()>) -> Result<()> {
    let mut is_first = true;
    loop {
        match render() {
            Ok(()) => eprintln!("wrote {}; watching for changes", output.display()),
            Err(error) if is_first && error.is::<WrongCall>() => return Err(error),
            Err(error) => {
                Report::Text.failure(None, &error);
                eprintln!("left {} as it was; watching for changes", output.display());
            }
        }
        while !files::an_input_has_changed() {
            std::thread::sleep(POLL_INTERVAL);
        }
        files::forget_inputs();
        is_first = false;
    }
}
