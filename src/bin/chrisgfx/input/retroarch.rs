//! RetroArch's shaders, which hold both stages in one file.

use chrisgfx::csir::Stage;

use super::text::{Framing, Text};
use crate::report;

/// A uniform that `#pragma parameter` declares as a setting.
pub struct Parameter {
    pub name: String,
    pub initial: f64,
}

pub fn holds_both_stages(text: &Text) -> bool {
    let vertex = regex!(r"(?m)^[ \t]*#[ \t]*(if|ifdef|elif)\b.*\bVERTEX\b");
    let fragment = regex!(r"(?m)^[ \t]*#[ \t]*(if|ifdef|elif)\b.*\bFRAGMENT\b");
    vertex.is_match(text.code()) && fragment.is_match(text.code())
}

pub fn framing(stage: Stage) -> Framing {
    let stage = if stage == Stage::Vertex { "VERTEX" } else { "FRAGMENT" };
    Framing {
        name: "<RetroArch>",
        // What RetroArch adds for an OpenGL 3.0 context. It has the old names as well as the new.
        version: Some("130"),
        allows_late_version: true,
        prologue: format!("#define {stage} 1\n#define PARAMETER_UNIFORM 1\n"),
        epilogue: "",
    }
}

pub fn parameters(text: &Text) -> Vec<Parameter> {
    let mut parameters = Vec::new();
    for line in text.code().lines().filter(|line| line.trim_start().starts_with("#pragma")) {
        let mut parts = line.split('"');
        let words: Vec<_> = parts.next().unwrap_or_default().split_whitespace().collect();
        let ["#pragma", "parameter", name, ..] = words[..] else { continue };
        // A label in quotes comes between the name and the numbers.
        let initial = parts.nth(1).and_then(|numbers| numbers.split_whitespace().next());
        match initial.and_then(|number| number.trim_end_matches('f').parse().ok()) {
            Some(initial) => parameters.push(Parameter { name: name.to_owned(), initial }),
            None => report::warn(&format!("#pragma parameter {name:?} has no label and default, so it starts at 0")),
        }
    }
    parameters
}
