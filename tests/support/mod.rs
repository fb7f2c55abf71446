//! What the test programs share.

#![allow(dead_code, reason = "each test program uses its own part")]

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Says that a test is skipped for lack of `what`. Under CI nothing may be lacking.
pub fn skip(what: &str) {
    assert!(std::env::var_os("CI").is_none(), "{what} is missing");
    // The test harness would swallow `eprintln!`.
    std::io::stderr().write_all(format!("skipped: {what} is missing\n").as_bytes()).unwrap();
}

/// A path below the root of the repository.
pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A path below `../shared`, where other people's test files are, or `None` after saying that the test is skipped.
pub fn shared(path: &str) -> Option<PathBuf> {
    let full = in_repository("../shared").join(path);
    if !full.exists() {
        skip(&format!("../shared/{path}"));
    }
    full.exists().then_some(full)
}

/// A command for an installed program, or `None` after saying that the test is skipped.
pub fn tool(program: &str) -> Option<Command> {
    let found = Command::new(program).arg("--version").output().is_ok();
    if !found {
        skip(program);
    }
    found.then(|| Command::new(program))
}
