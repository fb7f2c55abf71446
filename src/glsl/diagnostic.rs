//! An error or a warning, and how it is printed.

use core::fmt::{self, Write};

/// How serious a [`Diagnostic`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Severity {
    /// The shader is refused.
    Error,
    /// The shader compiles, but may not do what was meant.
    Warning,
}

/// One finding about a shader. It prints as four lines, each with its line break:
///
/// ```text
/// sky.frag:3:17:
/// error: unknown identifier 'colour'
///     fragColor = colour;
///                 ^
/// ```
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Diagnostic<'a> {
    /// How serious it is.
    pub severity: Severity,
    /// The name of the source.
    pub name: &'a str,
    /// The line of the text, from 1. `#line` does not change it.
    pub line: u32,
    /// The byte of that line, from 1.
    pub column: u32,
    /// That line, without its line break.
    pub source_line: &'a [u8],
    /// What is wrong, in one line.
    pub message: fmt::Arguments<'a>,
}

impl Diagnostic<'_> {
    /// The source line, safe to print and cut to the surroundings of the column if it is very long.
    pub fn excerpt(&self) -> impl fmt::Display {
        let (before, after) = self.surroundings();
        fmt::from_fn(move |f| printable(before).chain(printable(after)).try_for_each(|c| f.write_char(c)))
    }

    /// A caret, indented to stand under the column of [`excerpt`](Self::excerpt).
    pub fn caret(&self) -> impl fmt::Display {
        let (before, _) = self.surroundings();
        let indent = move || printable(before).map(|c| if c == '\t' { c } else { ' ' });
        fmt::from_fn(move |f| indent().chain(['^']).try_for_each(|c| f.write_char(c)))
    }

    fn surroundings(&self) -> (&[u8], &[u8]) {
        const REACH: usize = 160;
        let column = self.source_line.len().min(self.column.saturating_sub(1) as usize);
        let (before, after) = self.source_line.split_at(column);
        (&before[column.saturating_sub(REACH)..], &after[..after.len().min(REACH)])
    }
}

/// The characters of `text`, with a stand-in for each that is broken or could steer a terminal.
pub(super) fn printable(text: &[u8]) -> impl Iterator<Item = char> {
    text.utf8_chunks()
        .flat_map(|chunk| chunk.valid().chars().chain(chunk.invalid().iter().map(|_| '?')))
        .map(|c| if c.is_control() && c != '\t' { '?' } else { c })
}

impl fmt::Display for Diagnostic<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        printable(self.name.as_bytes()).try_for_each(|c| f.write_char(c))?;
        writeln!(f, ":{}:{}:\n{}: {}", self.line, self.column, self.severity, self.message)?;
        writeln!(f, "{}\n{}", self.excerpt(), self.caret())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn printed(source_line: &[u8], column: u32) -> String {
        let message = format_args!("wrong");
        Diagnostic { severity: Severity::Error, name: "a.frag", line: 2, column, source_line, message }.to_string()
    }

    #[test]
    fn the_caret_follows_tabs_and_wide_characters() {
        assert_eq!(printed("\t/*é*/ x\x1b".as_bytes(), 9), "a.frag:2:9:\nerror: wrong\n\t/*é*/ x?\n\t      ^\n");
    }

    #[test]
    fn a_very_long_line_is_cut() {
        assert!(printed(&[b'x'; 100_000], 50_000).len() < 600);
    }
}
