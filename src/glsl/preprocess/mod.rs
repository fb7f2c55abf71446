//! The preprocessor: from text to the lexemes that the parser will see.

mod condition;
mod define;
mod directive;
mod expand;
mod lexer;
mod version;

use core::fmt;

use define::Macros;
use directive::Group;
use expand::Expansion;
use lexer::Lexer;
pub(super) use lexer::{Lexeme, LexemeKind};

use super::language::Availability;
use super::log::{Log, Stop};
use super::punctuation::Punctuation;
use super::source::Location;
use super::symbol::{Symbol, Symbols};
use super::tree::Tree;
use crate::Limits;
use crate::mem::{List, Scratch};

struct Preprocessor<'p, 'l, 's> {
    scratch: &'s Scratch<'s>,
    limits: &'p Limits,
    log: &'p mut Log<'l>,
    symbols: &'p mut Symbols<'s>,
    lexer: Lexer<'p, 's>,
    macros: Macros<'s>,
    expansion: Expansion<'s>,
    /// The open `#if` groups.
    groups: List<'s, Group>,
    output: List<'s, Lexeme>,
    /// Whether the place for `#version` has gone by.
    started: bool,
    open_braces: u32,
    /// The value of `__FILE__`.
    file: u32,
    invariant_all: Option<Location>,
}

/// The lexemes of `text`, the last of which is [`LexemeKind::End`]. Settles the language in `log`.
#[inline(never)]
pub(super) fn preprocess<'s>(
    text: &[u8],
    tree: &mut Tree<'s>,
    limits: &Limits,
    log: &mut Log,
) -> Result<List<'s, Lexeme>, Stop> {
    let scratch = tree.nodes.source();
    let mut preprocessor = Preprocessor {
        scratch,
        limits,
        lexer: Lexer::new(scratch, text, log.language.has(Availability::PREPROCESSOR)),
        log,
        symbols: &mut tree.symbols,
        macros: Macros::new(scratch),
        expansion: Expansion::new(scratch),
        groups: List::new(scratch),
        output: List::new(scratch),
        started: false,
        open_braces: 0,
        file: 0,
        invariant_all: None,
    };
    if let Some(includes) = preprocessor.log.includes {
        preprocessor.lexer.go_to(includes.first(), 1);
    }
    preprocessor.run()?;
    tree.invariant_all = preprocessor.invariant_all;
    Ok(preprocessor.output)
}

impl Preprocessor<'_, '_, '_> {
    fn run(&mut self) -> Result<(), Stop> {
        loop {
            match self.step() {
                Ok(Some(end)) => return self.finish(end),
                Ok(None) => {}
                Err(stop) => {
                    self.log.resume(stop)?;
                    self.abandon_expansion();
                    self.lexer.finish_line(self.log);
                }
            }
        }
    }

    /// Handles one lexeme or one directive. Gives the end of the text when it gets there.
    fn step(&mut self) -> Result<Option<Lexeme>, Stop> {
        if !self.started {
            // The predefined macros depend on the version, so look for its line before expanding anything.
            let first = self.next_unexpanded()?;
            if first.kind != LexemeKind::Directive {
                self.start()?;
            }
            self.put_back(first)?;
        }
        let lexeme = if self.is_skipping() { self.next_unexpanded()? } else { self.next_expanded()? };
        match lexeme.kind {
            LexemeKind::End => return Ok(Some(lexeme)),
            LexemeKind::Directive => self.directive(lexeme.at)?,
            _ if self.is_skipping() => self.lexer.finish_line(self.log),
            _ => self.emit(lexeme)?,
        }
        Ok(None)
    }

    fn emit(&mut self, lexeme: Lexeme) -> Result<(), Stop> {
        if self.output.len() >= self.limits.tokens as usize {
            return Err(self.log.past_limit(lexeme.at, "tokens", self.limits.tokens).into());
        }
        match lexeme.kind {
            LexemeKind::Punctuation(Punctuation::LeftBrace) => self.open_braces += 1,
            LexemeKind::Punctuation(Punctuation::RightBrace) => self.open_braces = self.open_braces.saturating_sub(1),
            _ => {}
        }
        Ok(self.output.push(lexeme)?)
    }

    fn finish(&mut self, end: Lexeme) -> Result<(), Stop> {
        if let Some(group) = self.groups.last() {
            self.log.error(group.at, format_args!("unterminated #if: expected #endif"));
        }
        self.log.verdict()?;
        // An error at the end is clearer on the last line with code than on an empty one.
        let at = self.output.last().map_or(Location::START, |last| last.at);
        Ok(self.output.push(Lexeme { at, ..end })?)
    }

    fn error(&mut self, at: Location, message: fmt::Arguments) -> Stop {
        self.log.error(at, message).into()
    }

    fn unexpected(&mut self, found: Lexeme, expected: &str) -> Stop {
        let description = found.kind.describe(self.symbols);
        self.log.error(found.at, format_args!("expected {expected}, found {description}")).into()
    }

    fn expect_word(&mut self, expected: &str) -> Result<(Symbol, Location), Stop> {
        match self.next_unexpanded()? {
            Lexeme { kind: LexemeKind::Word(word), at } => Ok((word, at)),
            found => Err(self.unexpected(found, expected)),
        }
    }

    fn expect(&mut self, kind: LexemeKind, expected: &str) -> Result<(), Stop> {
        let found = self.next_unexpanded()?;
        if found.kind == kind { Ok(()) } else { Err(self.unexpected(found, expected)) }
    }

    fn expect_line_end(&mut self) -> Result<(), Stop> {
        self.expect(LexemeKind::End, "the end of the directive")
    }
}

#[cfg(test)]
mod tests;
