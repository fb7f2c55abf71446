//! Syntax errors: what to say, and where to go on.

use core::fmt;

use super::{Goal, Parser};
use crate::glsl::keyword::{self, Keyword};
use crate::glsl::language::Availability;
use crate::glsl::layout;
use crate::glsl::log::Stop;
use crate::glsl::punctuation::Punctuation::{self, LeftBrace, LeftParen, RightBrace, RightParen, Semicolon};
use crate::glsl::source::Location;
use crate::glsl::spelling::Suggestion;
use crate::glsl::token::{Token, TokenKind};

impl<'p, 'l: 'p, 's> Parser<'p, 'l, 's> {
    /// Marks the start of an item of a list, after which `list` goes on, whether the item parses or not.
    pub(super) fn begin_item(&mut self, list: Goal) -> Result<(), Stop> {
        self.item_start = self.position;
        self.then(&[list])
    }

    pub(super) fn sees_list_end(&self) -> bool {
        self.sees(RightBrace) || self.peek() == TokenKind::End
    }

    /// Reports that the next token is not what was `expected`, or a likelier cause.
    #[cold]
    pub(super) fn unexpected(&mut self, expected: fmt::Arguments) -> Stop {
        let (found, language) = (self.peek(), self.log.language);
        let refused = match self.foreign_word() {
            Some(Token { kind: TokenKind::Identifier(word) | TokenKind::Reserved(word), at }) => {
                let word = self.symbols.text(word);
                match keyword::availability(word) {
                    nowhere if nowhere.is_empty() => {
                        self.log.error(at, format_args!("'{word}' is a reserved word in {language}"))
                    }
                    elsewhere => {
                        let elsewhere = self.asked_layout().filter(|_| word == "layout").unwrap_or(elsewhere);
                        self.log.unavailable(at, elsewhere, format_args!("the keyword '{word}'"))
                    }
                }
            }
            _ => {
                let (found, cause) = (found.describe(self.symbols), self.likely_cause());
                self.log.error(self.here(), format_args!("expected {expected}, found {found}{cause}"))
            }
        };
        refused.into()
    }

    /// Where the first qualifier exists, if this item starts like `layout(std140`.
    fn asked_layout(&self) -> Option<Availability> {
        let (TokenKind::Identifier(name) | TokenKind::Reserved(name)) = self.kind_at(self.item_start + 2) else {
            return None;
        };
        layout::named(self.symbols.text(name), self.log.language).map(|known| known.availability)
    }

    /// Reports an error after which the braces cannot be trusted, so that all further messages would mislead.
    #[cold]
    pub(super) fn unbalanced(&mut self, at: Location, message: &str) -> Stop {
        self.log.failure(at, &message).into()
    }

    /// The end of a message about the next token: the macro that it came from, or a keyword that its item misspells.
    fn likely_cause(&self) -> impl fmt::Display + use<'p, 'l, 's> {
        const OPENING_WORDS: [&str; 7] = ["uniform", "varying", "attribute", "const", "struct", "precision", "return"];
        let (symbols, written) = (self.symbols, self.log.source().name_at(self.here()));
        let is_from_macro = match self.peek() {
            TokenKind::Identifier(name) => !symbols.text(name).starts_with(written),
            TokenKind::Punctuation(_) | TokenKind::Stray(_) => !written.is_empty(),
            _ => false,
        };
        let first = match (self.kind_at(self.item_start), self.kind_at(self.item_start + 1)) {
            (_, TokenKind::Punctuation(_)) => "",
            (TokenKind::Identifier(first), _) => symbols.text(first),
            _ => "",
        };
        fmt::from_fn(move |f| match Suggestion::among(first, &mut OPENING_WORDS.into_iter()) {
            _ if is_from_macro => write!(f, " from the macro '{written}'"),
            Suggestion(Some(keyword)) => write!(f, "; is '{first}' meant to be '{keyword}'?"),
            Suggestion(None) => Ok(()),
        })
    }

    /// A word of this item, up to the next token, that is reserved or is used as another version's keyword.
    pub(super) fn foreign_word(&self) -> Option<Token> {
        let mut positions = self.item_start..self.tokens.len().min(self.position + 1);
        let found = positions.find(|&position| match self.kind_at(position) {
            TokenKind::Reserved(_) => position == self.position,
            TokenKind::Identifier(word) => {
                let opens_phrase = matches!(
                    self.kind_at(position + 1),
                    TokenKind::Identifier(_)
                        | TokenKind::Qualifier(_)
                        | TokenKind::Type(_)
                        | TokenKind::Punctuation(LeftParen)
                );
                opens_phrase && !keyword::availability(self.symbols.text(word)).is_empty()
            }
            _ => false,
        });
        found.map(|position| self.tokens[position])
    }

    /// Reports missing punctuation. A `;` that is missing at the end of a line is simply imagined there.
    #[cold]
    pub(super) fn missing(&mut self, punctuation: Punctuation) -> Result<(), Stop> {
        let source = self.log.source();
        let is_imagined = punctuation == Semicolon && source.starts_line(self.here());
        let previous = self.tokens.get(self.position.wrapping_sub(1)).filter(|previous| previous.at < self.here());
        let stop = match previous {
            Some(previous)
                if is_imagined
                    && self.foreign_word().is_none()
                    && self.log.language.has(Availability::SEMICOLON_HINTS) =>
            {
                let at = source.behind_last_token(previous.at);
                self.log.error(at, format_args!("expected ';' at the end of the line")).into()
            }
            _ => self.unexpected(format_args!("'{}'", punctuation.spelling())),
        };
        if is_imagined { self.log.resume(stop) } else { Err(stop) }
    }

    /// Gives up the goals inside the innermost list, and skips the rest of its item.
    pub(super) fn recover(&mut self) {
        if self.peek() == TokenKind::End {
            return self.goals.clear();
        }
        let (mut parentheses, mut in_for_header) = (0, false);
        while let Some(&goal) = self.goals.last() {
            match goal {
                Goal::Declarations | Goal::Members { .. } | Goal::Statements | Goal::SwitchBody(_) => break,
                Goal::Close(_) | Goal::Leave | Goal::ForStep => {
                    self.leave();
                    parentheses += u32::from(matches!(goal, Goal::Close(RightParen) | Goal::ForStep));
                    in_for_header |= matches!(goal, Goal::ForStep);
                }
                _ => {}
            }
            self.goals.pop();
        }
        self.skip_item(if in_for_header { parentheses } else { 0 });
    }

    /// Skips past a `;` or a pair of braces, or up to the `}` of the list. The first `parentheses` to close belong
    /// to the header of a `for`, where a `;` ends nothing.
    fn skip_item(&mut self, mut parentheses: u32) {
        let is_global = matches!(self.goals.last(), Some(Goal::Declarations));
        let mut braces = 0_u32;
        loop {
            let kind = self.peek();
            match kind {
                TokenKind::End => return self.goals.clear(),
                TokenKind::Punctuation(RightBrace) if braces == 0 && !is_global => return,
                TokenKind::Punctuation(RightBrace) => (braces, parentheses) = (braces.saturating_sub(1), 0),
                TokenKind::Punctuation(LeftBrace) => braces += 1,
                TokenKind::Punctuation(LeftParen) if parentheses > 0 => parentheses += 1,
                TokenKind::Punctuation(RightParen) => parentheses = parentheses.saturating_sub(1),
                _ => {}
            }
            self.advance();
            let ends_item = matches!(kind, TokenKind::Punctuation(Semicolon | RightBrace)) && braces + parentheses == 0;
            if ends_item
                && !matches!(self.peek(), TokenKind::Keyword(Keyword::Else) | TokenKind::Punctuation(RightParen))
            {
                return;
            }
        }
    }
}
