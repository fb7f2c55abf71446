//! Telling the user what is wrong: in colour on a terminal, or as JSON.

use anstream::eprintln;
use chrisgfx::Limits;
use chrisgfx::glsl::{Diagnostic, Severity};
use clap::builder::styling::{AnsiColor, Style};
use serde_json::{Value, json};

const BOLD: Style = Style::new().bold();
const ERROR: Style = AnsiColor::Red.on_default().bold();
const WARNING: Style = AnsiColor::Yellow.on_default().bold();
const CARET: Style = AnsiColor::Green.on_default().bold();

/// A failure whose diagnostics are already out.
#[derive(Debug, thiserror::Error)]
#[error("the shader has errors")]
pub struct Reported;

/// A mistake in the arguments that only shows once they are parsed.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct WrongCall(pub String);

/// Where diagnostics go.
pub enum Report {
    /// To standard error, at once.
    Text,
    /// Into a list.
    Json(Vec<Value>),
}

impl Report {
    pub fn diagnostic(&mut self, diagnostic: &Diagnostic) {
        let &Diagnostic { severity, name, line, column, message, .. } = diagnostic;
        match self {
            Self::Text => {
                let style = if severity == Severity::Error { ERROR } else { WARNING };
                let (name, excerpt, caret) =
                    (name.replace(char::is_control, "?"), diagnostic.excerpt(), diagnostic.caret());
                eprintln!("{BOLD}{name}:{line}:{column}:{BOLD:#}\n{style}{severity}:{style:#} {BOLD}{message}{BOLD:#}");
                eprintln!("{excerpt}\n{CARET}{caret}{CARET:#}");
                note_limit(&message.to_string());
            }
            Self::Json(list) => list.push(json!({
                "file": name,
                "line": line,
                "column": column,
                "severity": severity.to_string(),
                "message": message.to_string(),
            })),
        }
    }

    /// Reports a failure that has no place in a source, unless its diagnostics are already out.
    pub fn failure(&mut self, file: Option<&str>, error: &anyhow::Error) {
        match self {
            _ if error.is::<Reported>() => (),
            Self::Text => {
                eprintln!("{ERROR}error:{ERROR:#} {error:#}");
                note_limit(&format!("{error:#}"));
            }
            Self::Json(list) => list.push(json!({
                "file": file,
                "line": null,
                "column": null,
                "severity": "error",
                "message": format!("{error:#}"),
            })),
        }
    }
}

/// The library's messages name the limit that was met, and know nothing of our flags.
fn note_limit(message: &str) {
    if let Some(name) = Limits::NAMES.iter().find(|name| message.contains(&format!(" {name} limit"))) {
        eprintln!("{BOLD}note:{BOLD:#} --limit {name}=VALUE changes it");
    }
}

pub fn warn(message: &str) {
    eprintln!("{WARNING}warning:{WARNING:#} {message}");
}
