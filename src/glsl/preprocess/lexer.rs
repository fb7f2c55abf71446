//! Cuts text into lexemes: the words, numbers and punctuation that the preprocessor works on.

use core::fmt;
use core::ops::Range;

use crate::glsl::log::{Log, Stop};
use crate::glsl::punctuation::Punctuation;
use crate::glsl::source::{Location, is_word_byte, line_break_length};
use crate::glsl::symbol::{Symbol, Symbols};
use crate::mem::{List, OutOfMemory, Scratch};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::glsl) struct Lexeme {
    pub kind: LexemeKind,
    pub at: Location,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::glsl) enum LexemeKind {
    Word(Symbol),
    /// Anything that starts like a number, valid or not.
    Number(Symbol),
    Punctuation(Punctuation),
    /// A byte outside the language, which is an error only if it reaches the parser.
    Stray(u8),
    /// A `#` that is first on its line.
    Directive,
    /// Of the text, or of the line in a directive.
    End,
}

impl LexemeKind {
    /// Its text, if it has one that a macro could paste.
    pub fn spelling<'t>(self, symbols: &'t Symbols) -> &'t str {
        match self {
            Self::Word(symbol) | Self::Number(symbol) => symbols.text(symbol),
            Self::Punctuation(punctuation) => punctuation.spelling(),
            Self::Directive => "#",
            Self::Stray(_) | Self::End => "",
        }
    }

    /// What a message calls it.
    pub fn describe(self, symbols: &Symbols) -> impl fmt::Display {
        fmt::from_fn(move |f| match self {
            Self::End => f.write_str("the end of the line"),
            Self::Stray(byte @ 0x80..) => {
                write!(f, "a character outside ASCII (byte {byte:#x}), which only a comment may hold")
            }
            Self::Stray(byte) if byte.is_ascii_graphic() => write!(f, "the character '{}'", char::from(byte)),
            Self::Stray(byte) => write!(f, "the character '{}'", byte.escape_ascii()),
            _ => write!(f, "'{}'", self.spelling(symbols)),
        })
    }
}

/// A place in the text that never rests on a line continuation.
#[derive(Clone, Copy)]
struct Cursor<'t> {
    text: &'t [u8],
    offset: usize,
    line: u32,
    joins_lines: bool,
}

impl Cursor<'_> {
    fn byte(&self) -> Option<u8> {
        self.text.get(self.offset).copied()
    }

    fn following_byte(mut self) -> Option<u8> {
        self.advance();
        self.byte()
    }

    /// Steps over one byte, or one line break.
    #[inline]
    fn advance(&mut self) {
        match self.byte() {
            Some(b'\r' | b'\n') => self.pass_line_break(),
            Some(_) => self.offset += 1,
            None => {}
        }
        self.pass_continuations();
    }

    fn pass_line_break(&mut self) {
        self.offset += line_break_length(&self.text[self.offset..]);
        self.line = self.line.wrapping_add(1);
    }

    #[inline]
    fn pass_continuations(&mut self) {
        while self.joins_lines && matches!(self.text[self.offset..], [b'\\', b'\r' | b'\n', ..]) {
            self.offset += 1;
            self.pass_line_break();
        }
    }
}

pub(super) struct Lexer<'t, 's> {
    /// Of all files.
    text: &'t [u8],
    cursor: Cursor<'t>,
    /// Where to go on after each included file that is being read.
    includers: List<'s, Cursor<'t>>,
    spelling: List<'s, u8>,
    at_line_start: bool,
    /// Whether a line break counts as the end. Reading a [`LexemeKind::Directive`] sets it.
    pub in_directive: bool,
    /// Whether white space or a comment came before the last lexeme.
    pub after_space: bool,
}

impl<'t, 's> Lexer<'t, 's> {
    /// With `joins_lines`, a backslash at the end of a line continues it on the next.
    pub fn new(scratch: &'s Scratch<'s>, text: &'t [u8], joins_lines: bool) -> Self {
        let mut cursor = Cursor { text, offset: 0, line: 1, joins_lines };
        cursor.pass_continuations();
        let (includers, spelling) = (List::new(scratch), List::new(scratch));
        Self { text, cursor, includers, spelling, at_line_start: true, in_directive: false, after_space: false }
    }

    /// Reads this part of the text instead, and counts its lines from `line`.
    pub fn go_to(&mut self, part: Range<usize>, line: u32) {
        let text = self.text.get(..part.end).unwrap_or_default();
        self.cursor = Cursor { text, offset: part.start.min(text.len()), line, ..self.cursor };
        self.cursor.pass_continuations();
        self.at_line_start = true;
    }

    /// As [`go_to`](Self::go_to), but comes back here afterwards.
    pub fn include(&mut self, part: Range<usize>, line: u32) -> Result<(), OutOfMemory> {
        self.includers.push(self.cursor)?;
        self.go_to(part, line);
        Ok(())
    }

    pub fn include_depth(&self) -> usize {
        self.includers.len()
    }

    pub fn location(&self) -> Location {
        Location(self.cursor.offset as u32)
    }

    /// The text from `start` up to here.
    pub fn text_since(&self, start: Location) -> &'t [u8] {
        &self.cursor.text[start.0 as usize..self.cursor.offset]
    }

    /// The number of the current line, as `__LINE__` gives it.
    pub fn line(&self) -> u32 {
        self.cursor.line
    }

    pub fn set_line(&mut self, line: u32) {
        self.cursor.line = line;
    }

    pub fn next(&mut self, symbols: &mut Symbols, log: &mut Log) -> Result<Lexeme, Stop> {
        let start = self.cursor.offset;
        self.skip_space(log);
        self.after_space = self.cursor.offset > start;
        while self.cursor.byte().is_none()
            && !self.in_directive
            && let Some(includer) = self.includers.pop()
        {
            self.cursor = includer;
            self.skip_space(log);
        }
        let at = self.location();
        let mut kind = self.scan(symbols)?;
        if core::mem::take(&mut self.at_line_start) && kind == LexemeKind::Punctuation(Punctuation::Hash) {
            (kind, self.in_directive) = (LexemeKind::Directive, true);
        }
        Ok(Lexeme { kind, at })
    }

    /// Passes what is left of the line, and leaves the directive if it is in one.
    pub fn finish_line(&mut self, log: &mut Log) {
        self.in_directive = true;
        loop {
            self.skip_space(log);
            if matches!(self.cursor.byte(), None | Some(b'\r' | b'\n')) {
                break;
            }
            self.cursor.advance();
        }
        self.in_directive = false;
    }

    /// The one lexeme that `text` is, if it is one.
    pub fn single(scratch: &'s Scratch<'s>, text: &'t [u8], symbols: &mut Symbols) -> Result<Option<LexemeKind>, Stop> {
        let mut lexer = Self::new(scratch, text, false);
        let kind = lexer.scan(symbols)?;
        Ok(lexer.cursor.byte().is_none().then_some(kind))
    }

    fn skip_space(&mut self, log: &mut Log) {
        while let Some(byte) = self.cursor.byte() {
            match byte {
                b'\r' | b'\n' if self.in_directive => return,
                b'\r' | b'\n' => self.at_line_start = true,
                b' ' | b'\t' | b'\x0b' | b'\x0c' => {}
                b'/' if self.skip_comment(log) => continue,
                _ => return,
            }
            self.cursor.advance();
        }
    }

    /// Whether the `/` under the cursor opened a comment.
    fn skip_comment(&mut self, log: &mut Log) -> bool {
        let (at, cursor) = (self.location(), &mut self.cursor);
        match cursor.following_byte() {
            Some(b'/') => {
                while !matches!(cursor.byte(), None | Some(b'\r' | b'\n')) {
                    cursor.advance();
                }
            }
            Some(b'*') => {
                cursor.advance();
                cursor.advance();
                let mut previous = None;
                while (previous, cursor.byte()) != (Some(b'*'), Some(b'/')) {
                    previous = cursor.byte();
                    if previous.is_none() {
                        log.error(at, format_args!("unterminated block comment"));
                        break;
                    }
                    cursor.advance();
                }
                cursor.advance();
            }
            _ => return false,
        }
        true
    }

    fn scan(&mut self, symbols: &mut Symbols) -> Result<LexemeKind, OutOfMemory> {
        self.spelling.clear();
        Ok(match self.cursor.byte() {
            None | Some(b'\r' | b'\n') => LexemeKind::End,
            Some(b'a'..=b'z' | b'A'..=b'Z' | b'_') => {
                self.take_while(is_word_byte)?;
                LexemeKind::Word(symbols.intern(&self.spelling)?)
            }
            Some(b'0'..=b'9') => self.number(symbols)?,
            Some(b'.') if self.cursor.following_byte().is_some_and(|byte| byte.is_ascii_digit()) => {
                self.number(symbols)?
            }
            Some(byte) => self.punctuation(byte),
        })
    }

    /// Takes letters too, so that `1st` is one bad number.
    fn number(&mut self, symbols: &mut Symbols) -> Result<LexemeKind, OutOfMemory> {
        self.take_while(|byte| byte.is_ascii_digit())?;
        self.take_one_of(b".")?;
        self.take_while(|byte| byte.is_ascii_digit())?;
        if self.take_one_of(b"eE")? {
            self.take_one_of(b"+-")?;
        }
        self.take_while(is_word_byte)?;
        Ok(LexemeKind::Number(symbols.intern(&self.spelling)?))
    }

    fn punctuation(&mut self, first: u8) -> LexemeKind {
        let (mut spelling, mut longest) = ([first; 3], None);
        for length in 1..=spelling.len() {
            let Some(byte) = self.cursor.byte().filter(u8::is_ascii_punctuation) else { break };
            spelling[length - 1] = byte;
            let Some(found) = str::from_utf8(&spelling[..length]).ok().and_then(|text| text.parse().ok()) else {
                break;
            };
            longest = Some(LexemeKind::Punctuation(found));
            self.cursor.advance();
        }
        longest.unwrap_or_else(|| {
            self.cursor.advance();
            LexemeKind::Stray(first)
        })
    }

    fn take_while(&mut self, wanted: impl Fn(u8) -> bool) -> Result<(), OutOfMemory> {
        while let Some(byte) = self.cursor.byte().filter(|&byte| wanted(byte)) {
            self.spelling.push(byte)?;
            self.cursor.advance();
        }
        Ok(())
    }

    fn take_one_of(&mut self, wanted: &[u8]) -> Result<bool, OutOfMemory> {
        let Some(byte) = self.cursor.byte().filter(|byte| wanted.contains(byte)) else { return Ok(false) };
        self.spelling.push(byte)?;
        self.cursor.advance();
        Ok(true)
    }
}
