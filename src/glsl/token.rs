//! Tokens: what the preprocessor's lexemes mean in the shader's language.

use core::fmt;

use super::keyword::{self, Keyword};
use super::language::{Availability, Language};
use super::literal::{self, Literal};
use super::log::{Log, Stop};
use super::preprocess::{Lexeme, LexemeKind};
use super::punctuation::Punctuation;
use super::source::Location;
use super::symbol::{Symbol, Symbols};
use super::tree::{BasicType, Qualifier};
use crate::Limits;
use crate::mem::List;

#[derive(Clone, Copy, Debug)]
pub(super) struct Token {
    pub kind: TokenKind,
    pub at: Location,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum TokenKind {
    Identifier(Symbol),
    /// A word that is neither a name nor a keyword in this language.
    Reserved(Symbol),
    Keyword(Keyword),
    Qualifier(Qualifier),
    Type(BasicType),
    Literal(Literal),
    Punctuation(Punctuation),
    Stray(u8),
    End,
}

impl TokenKind {
    /// What a message calls it.
    pub fn describe(self, symbols: &Symbols) -> impl fmt::Display {
        fmt::from_fn(move |f| match self {
            Self::Identifier(symbol) | Self::Reserved(symbol) => write!(f, "'{}'", symbols.text(symbol)),
            Self::Keyword(keyword) => write!(f, "the keyword '{}'", <&str>::from(keyword)),
            Self::Qualifier(qualifier) => write!(f, "the qualifier '{}'", <&str>::from(qualifier)),
            Self::Type(ty) => write!(f, "the type '{ty}'"),
            Self::Literal(Literal::Bool(value)) => write!(f, "'{value}'"),
            Self::Literal(_) => f.write_str("a number"),
            Self::Punctuation(punctuation) => write!(f, "'{}'", punctuation.spelling()),
            Self::Stray(byte) => write!(f, "{}", LexemeKind::Stray(byte).describe(symbols)),
            Self::End => f.write_str("the end of the shader"),
        })
    }
}

/// Gives each lexeme its meaning. A bad number or name is reported, and still gives a token to go on with.
#[inline(never)]
pub(super) fn classify<'s>(
    lexemes: &List<'s, Lexeme>,
    symbols: &Symbols,
    limits: &Limits,
    log: &mut Log,
) -> Result<List<'s, Token>, Stop> {
    let mut tokens = List::with_capacity(lexemes.source(), lexemes.len())?;
    let mut meanings = List::filled(lexemes.source(), symbols.count(), None)?;
    if log.language.has(Availability::FOREIGN_KEYWORDS_AS_NAMES) {
        for name in declared_names(lexemes, symbols, log.language) {
            meanings[name.index()] = Some(word(name, symbols, log, true));
        }
    }
    for &Lexeme { kind, at } in lexemes.iter() {
        let kind = match kind {
            LexemeKind::Word(symbol) => {
                check_length(symbols.bytes(symbol).len(), at, limits, log)?;
                *meanings[symbol.index()].get_or_insert_with(|| word(symbol, symbols, log, false))
            }
            LexemeKind::Number(symbol) => *meanings[symbol.index()].get_or_insert_with(|| {
                TokenKind::Literal(literal::number(symbols.text(symbol), at, log).unwrap_or(Literal::Int(0)))
            }),
            LexemeKind::Punctuation(punctuation) => TokenKind::Punctuation(punctuation),
            LexemeKind::Directive => TokenKind::Punctuation(Punctuation::Hash),
            LexemeKind::Stray(byte) => TokenKind::Stray(byte),
            LexemeKind::End => TokenKind::End,
        };
        tokens.push(Token { kind, at })?;
    }
    Ok(tokens)
}

fn check_length(length: usize, at: Location, limits: &Limits, log: &mut Log) -> Result<(), Stop> {
    const LONGEST_IN_ES_300: usize = 1024;
    if length > limits.name_bytes as usize {
        return Err(log.past_limit(at, "name_bytes", limits.name_bytes).into());
    }
    if length > LONGEST_IN_ES_300 && log.language.has(Availability::ES_300) {
        log.error(at, format_args!("a name has at most {LONGEST_IN_ES_300} characters in GLSL ES 3.00"));
    }
    Ok(())
}

/// The words that follow a type keyword of `language`.
fn declared_names(lexemes: &[Lexeme], symbols: &Symbols, language: Language) -> impl Iterator<Item = Symbol> {
    lexemes.windows(2).filter_map(move |pair| match (pair[0].kind, pair[1].kind) {
        (LexemeKind::Word(ty), LexemeKind::Word(name)) => match keyword::meaning(symbols.text(ty)) {
            Some((TokenKind::Type(_), availability)) if language.has(availability) => Some(name),
            _ => None,
        },
        _ => None,
    })
}

/// Where a foreign keyword may be a name but is not declared, the shader means the keyword, and reserving it lets the
/// parser say so.
fn word(symbol: Symbol, symbols: &Symbols, log: &Log, is_declared: bool) -> TokenKind {
    let (text, language) = (symbols.text(symbol), log.language);
    match keyword::meaning(text) {
        Some((meaning, availability)) if language.has(availability) => meaning,
        Some(_) if language.has(Availability::FOREIGN_KEYWORDS_AS_NAMES) && !is_declared => TokenKind::Reserved(symbol),
        _ if language.has(keyword::reserved_in(text)) => TokenKind::Reserved(symbol),
        _ => TokenKind::Identifier(symbol),
    }
}
