//! The tokens of the text form.

use core::ops::Range;

use super::Problem;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Token<'t> {
    Open,
    Close,
    /// What follows a colon.
    Keyword(&'t str),
    /// A number, or a name in any letter case.
    Atom(&'t str),
    /// A name between bars or quotes, with its escapes.
    Quoted(&'t str),
    /// Bytes that are not UTF-8, or a quote that never ends.
    Broken,
    End,
}

pub(super) struct Lexer<'t> {
    text: &'t [u8],
    next: usize,
    /// What an error would point at: the last token taken, unless the reader knows better.
    pub blamed: Range<usize>,
}

fn ends_atom(byte: u8) -> bool {
    byte.is_ascii_whitespace() || b"();|\"".contains(&byte)
}

impl<'t> Lexer<'t> {
    pub fn new(text: &'t [u8]) -> Self {
        const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
        Self { text, next: if text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 }, blamed: 0..0 }
    }

    /// Where the last token ended.
    pub fn position(&self) -> usize {
        self.next
    }

    pub fn seek(&mut self, position: usize) {
        self.next = position;
    }

    fn skip_while(&mut self, skipped: impl Fn(u8) -> bool) {
        self.next += self.text[self.next..].iter().take_while(|&&byte| skipped(byte)).count();
    }

    fn skip_blanks(&mut self) {
        self.skip_while(|byte| byte.is_ascii_whitespace());
        while self.text.get(self.next) == Some(&b';') {
            self.skip_while(|byte| byte != b'\n' && byte != b'\r');
            self.skip_while(|byte| byte.is_ascii_whitespace());
        }
    }

    pub fn take(&mut self) -> Token<'t> {
        self.skip_blanks();
        let start = self.next;
        let token = self.text.get(start).map_or(Token::End, |&first| self.scan(first));
        self.blamed = start..self.next;
        token
    }

    fn scan(&mut self, first: u8) -> Token<'t> {
        let (text, start) = (self.text, self.next);
        let token = |kind: fn(&'t str) -> Token<'t>, range| str::from_utf8(&text[range]).map_or(Token::Broken, kind);
        self.next += 1;
        match first {
            b'(' => Token::Open,
            b')' => Token::Close,
            b'|' | b'"' => {
                while let Some(&byte) = text.get(self.next) {
                    self.next = text.len().min(self.next + 1 + usize::from(byte == b'\\'));
                    if byte == first {
                        return token(Token::Quoted, start + 1..self.next - 1);
                    }
                }
                Token::Broken
            }
            _ => {
                self.skip_while(|byte| !ends_atom(byte));
                match first {
                    b':' => token(Token::Keyword, start + 1..self.next),
                    _ => token(Token::Atom, start..self.next),
                }
            }
        }
    }

    pub fn peek(&mut self) -> Token<'t> {
        self.skip_blanks();
        Self { blamed: 0..0, ..*self }.take()
    }

    /// Takes the next token if it is `token`, in any letter case.
    pub fn eat(&mut self, token: Token) -> bool {
        let found = match (self.peek(), token) {
            (Token::Keyword(a), Token::Keyword(b)) | (Token::Atom(a), Token::Atom(b)) => a.eq_ignore_ascii_case(b),
            (a, b) => a == b,
        };
        if found {
            self.take();
        }
        found
    }

    pub fn expect(&mut self, token: Token, what: &'static str) -> Result<(), Problem> {
        if self.eat(token) {
            return Ok(());
        }
        self.take();
        Err(Problem::Expected(what))
    }

    pub fn close(&mut self) -> Result<(), Problem> {
        self.expect(Token::Close, "`)`")
    }

    /// Takes a keyword, and gives it in lower case to `parse`.
    pub fn keyword<T>(&mut self, what: &'static str, parse: impl FnOnce(&str) -> Option<T>) -> Result<T, Problem> {
        self.lower_case_keyword().and_then(|word| parse(&word)).ok_or(Problem::Expected(what))
    }

    pub fn lower_case_keyword(&mut self) -> Option<heapless::String<31, u8>> {
        let Token::Keyword(word) = self.take() else { return None };
        let mut word = heapless::String::try_from(word).ok()?;
        word.make_ascii_lowercase();
        Some(word)
    }

    /// Takes the keyword of a variant of `T`.
    pub fn variant<T: core::str::FromStr>(&mut self, what: &'static str) -> Result<T, Problem> {
        self.keyword(what, |word| word.parse().ok())
    }

    pub fn atom<T>(&mut self, what: &'static str, parse: impl FnOnce(&str) -> Option<T>) -> Result<T, Problem> {
        if let Token::Atom(word) = self.take() { parse(word) } else { None }.ok_or(Problem::Expected(what))
    }

    pub fn natural(&mut self) -> Result<u32, Problem> {
        self.atom("a whole number from 0 to 4294967295", |word| word.parse().ok())
    }

    pub fn truth(&mut self) -> Result<bool, Problem> {
        let truths = [("t", true), ("nil", false), ("true", true), ("false", false)];
        self.atom("`t` or `nil`", |word| Some(truths.iter().find(|(name, _)| name.eq_ignore_ascii_case(word))?.1))
    }

    /// Takes the start of a list, and says whether it may have items: `nil` has none, and no `)` either.
    pub fn open_list(&mut self, what: &'static str) -> Result<bool, Problem> {
        if self.eat(Token::Atom("nil")) { Ok(false) } else { self.expect(Token::Open, what).map(|()| true) }
    }

    /// Takes everything up to the `)` of the current list, and that too.
    pub fn skip_list(&mut self) -> Result<(), Problem> {
        let mut depth = 1_usize;
        while depth > 0 {
            match self.take() {
                Token::Open => depth += 1,
                Token::Close => depth -= 1,
                Token::End => return Err(Problem::Expected("`)`")),
                Token::Broken => return Err(Problem::Expected("UTF-8 text, whose quotes and bars come in pairs")),
                _ => {}
            }
        }
        Ok(())
    }
}
