//! The GLSL checker, through the public API.

mod budgets;
mod files;
mod limits;
#[path = "../support/mod.rs"]
mod support;
mod values;

use chrisgfx::Scratch;
use chrisgfx::csir::{self, Module, Stage};
use chrisgfx::glsl::{self, Options, Severity, Source};

/// One diagnostic.
#[derive(Debug)]
struct Message {
    line: u32,
    severity: Severity,
    text: String,
}

/// All that the compiler says about `text`. What it accepts must verify, and what it refuses must have an error.
fn diagnose(stage: Stage, options: &Options, text: &str) -> Vec<Message> {
    let mut block = Box::new_uninit_slice(options.limits.scratch_bytes());
    let scratch = Scratch::new(&mut block);
    let (mut module, mut messages) = (Module::new(&scratch, stage), Vec::new());
    let verdict = glsl::compile(&mut module, Source { name: "test", text: text.as_bytes() }, options, &mut |found| {
        messages.push(Message { line: found.line, severity: found.severity, text: found.message.to_string() });
    });
    assert_eq!(verdict.is_err(), messages.iter().any(|message| message.severity == Severity::Error), "{text}");
    if let (Ok(()), Err(error)) = (verdict, csir::verify(&module)) {
        panic!("{error}\n{text}");
    }
    messages
}

#[track_caller]
fn assert_accepted(stage: Stage, options: &Options, text: &str) {
    let messages = diagnose(stage, options, text);
    assert!(messages.is_empty(), "{messages:?}");
}

/// The only diagnostic is an error that contains `fragment`.
#[track_caller]
fn assert_refused(stage: Stage, options: &Options, text: &str, fragment: &str) {
    let messages = diagnose(stage, options, text);
    assert!(matches!(&messages[..], [only] if only.text.contains(fragment)), "expected '{fragment}': {messages:?}");
}

/// The texts that `piece` makes of the numbers below `count`, joined.
fn repeat(count: u32, piece: impl Fn(u32) -> String) -> String {
    (0..count).map(piece).collect()
}
