//! File tests. A line that must get a diagnostic ends in `// error: TEXT` or `// warning: TEXT`, where `TEXT` is a
//! part of the message. No other line may get one. The folder names the profile, and the extension the stage.

use std::fs;
use std::path::Path;

use chrisgfx::csir::Stage;
use chrisgfx::glsl::{Options, Profile, Severity};

use crate::{diagnose, support};

/// What went otherwise than the file at `path` says.
fn surprises(path: &Path, profile: Profile) -> Vec<String> {
    let text = fs::read_to_string(path).unwrap();
    let stage = if path.extension().unwrap() == "vert" { Stage::Vertex } else { Stage::Fragment };
    let mut options = Options::new(profile);
    options.limits.errors = 100;
    let mut messages = diagnose(stage, &options, &text);
    let mut surprises = Vec::new();
    for (number, line) in (1..).zip(text.lines()) {
        for (marker, severity) in [("// error: ", Severity::Error), ("// warning: ", Severity::Warning)] {
            let Some((_, fragment)) = line.split_once(marker) else { continue };
            match messages
                .iter()
                .position(|it| (it.line, it.severity) == (number, severity) && it.text.contains(fragment))
            {
                Some(position) => drop(messages.remove(position)),
                None => surprises.push(format!("{}:{number}: missing: {fragment}", path.display())),
            }
        }
    }
    surprises.extend(messages.iter().map(|it| format!("{}:{}: unexpected: {}", path.display(), it.line, it.text)));
    surprises
}

fn check_folder(profile: Profile) {
    let files = fs::read_dir(support::in_repository(&format!("tests/glsl/{profile}"))).unwrap();
    let surprises: Vec<_> = files.map(|file| surprises(&file.unwrap().path(), profile)).collect();
    assert!(!surprises.is_empty(), "there are no files");
    assert!(surprises.concat().is_empty(), "\n{}", surprises.concat().join("\n"));
}

#[test]
fn glsl_files_get_the_diagnostics_that_they_name() {
    check_folder(Profile::Glsl);
}

#[test]
fn chrisos_files_get_the_diagnostics_that_they_name() {
    check_folder(Profile::ChrisOs);
}
