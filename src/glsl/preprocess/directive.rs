//! Lines that start with `#`, and the groups of `#if`.

use core::fmt::{self, Write};

use super::{Lexeme, LexemeKind, Preprocessor};
use crate::glsl::Includes;
use crate::glsl::diagnostic::printable;
use crate::glsl::language::Availability;
use crate::glsl::log::Stop;
use crate::glsl::source::Location;
use crate::glsl::spelling::Suggestion;

#[derive(Clone, Copy, PartialEq, Eq, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "lowercase")]
enum Directive {
    If,
    Ifdef,
    Ifndef,
    Elif,
    Else,
    Endif,
    Define,
    Undef,
    Version,
    Extension,
    Line,
    Pragma,
    Error,
}

/// An `#if` whose `#endif` has not come yet.
#[derive(Clone, Copy)]
pub(super) struct Group {
    pub at: Location,
    state: GroupState,
    after_else: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum GroupState {
    /// No arm has been taken so far.
    Waiting,
    Taking,
    /// An arm has been taken, or the whole group lies in skipped text.
    Done,
}

impl Preprocessor<'_, '_, '_> {
    pub(super) fn is_skipping(&self) -> bool {
        self.groups.last().is_some_and(|group| group.state != GroupState::Taking)
    }

    /// Carries out the directive whose `#` is at `at`, and passes the rest of its line.
    pub(super) fn directive(&mut self, at: Location) -> Result<(), Stop> {
        let name = self.next_unexpanded()?;
        if let Some(includes) = self.log.includes
            && name.kind.spelling(self.symbols) == "include"
            && !self.is_skipping()
        {
            return self.include(includes, at);
        }
        self.standard_directive(name, at)?;
        self.lexer.finish_line(self.log);
        Ok(())
    }

    /// This does not fix the version, so an included file may still name it.
    fn include(&mut self, includes: &dyn Includes, at: Location) -> Result<(), Stop> {
        /// Reading a file again is work too, though far less a byte than a macro's token.
        const BYTES_PER_TOKEN: usize = 16;
        let part = includes.included_at(at.0 as usize).map_err(|reason| self.error(at, format_args!("{reason}")))?;
        if self.lexer.include_depth() >= self.limits.nesting as usize {
            let reason = format_args!("#include is past the nesting limit: does a file include itself?");
            return Err(self.log.failure(at, &reason).into());
        }
        self.spend(1 + part.len() / BYTES_PER_TOKEN, at)?;
        self.lexer.finish_line(self.log);
        let line = self.log.line_of(Location(part.start as u32));
        Ok(self.lexer.include(part, line)?)
    }

    fn standard_directive(&mut self, name: Lexeme, at: Location) -> Result<(), Stop> {
        let directive = name.kind.spelling(self.symbols).parse().ok();
        if directive != Some(Directive::Version) {
            self.start()?;
            if !self.log.language.has(Availability::PREPROCESSOR) {
                let hint = self.log.hint(if directive.is_some() { Availability::GLSL } else { Availability::empty() });
                return Err(self.error(at, format_args!("unsupported preprocessor directive{hint}")));
            }
        }
        match directive {
            Some(kind @ (Directive::If | Directive::Ifdef | Directive::Ifndef)) => self.open_group(kind, at),
            Some(kind @ (Directive::Elif | Directive::Else | Directive::Endif)) => self.continue_group(kind, at),
            _ if self.is_skipping() || name.kind == LexemeKind::End => Ok(()),
            Some(Directive::Define) => self.define(),
            Some(Directive::Undef) => self.undefine(),
            Some(Directive::Version) => self.version(at),
            Some(Directive::Extension) => self.extension(at),
            Some(Directive::Line) => self.line(),
            Some(Directive::Pragma) => self.pragma(at),
            Some(Directive::Error) => Err(self.user_error(at)),
            None => {
                let known = &mut <Directive as strum::VariantNames>::VARIANTS.iter().copied();
                let suggestion = Suggestion::among(name.kind.spelling(self.symbols), known);
                let name = name.kind.describe(self.symbols);
                Err(self.log.error(at, format_args!("unsupported preprocessor directive {name}{suggestion}")).into())
            }
        }
    }

    fn open_group(&mut self, kind: Directive, at: Location) -> Result<(), Stop> {
        if self.groups.len() >= self.limits.nesting as usize {
            return Err(self.log.past_limit(at, "nesting", self.limits.nesting).into());
        }
        let state = if self.is_skipping() { GroupState::Done } else { GroupState::Waiting };
        self.groups.push(Group { at, state, after_else: false })?;
        self.enter_arm(kind)
    }

    fn continue_group(&mut self, kind: Directive, at: Location) -> Result<(), Stop> {
        let Some(group) = self.groups.pop() else { return Err(self.error(at, format_args!("no #if is open here"))) };
        let is_visible = !self.is_skipping();
        if kind != Directive::Endif {
            self.groups.push(Group { after_else: group.after_else || kind == Directive::Else, ..group })?;
            if group.after_else {
                return Err(self.error(at, format_args!("expected #endif: this group has had its #else")));
            }
            self.enter_arm(kind)?;
        }
        if is_visible && kind != Directive::Elif { self.expect_line_end() } else { Ok(()) }
    }

    /// Decides whether the innermost group takes the arm that `kind` starts.
    fn enter_arm(&mut self, kind: Directive) -> Result<(), Stop> {
        let Some(innermost) = self.groups.len().checked_sub(1) else { return Ok(()) };
        // A condition with an error takes no arm.
        if core::mem::replace(&mut self.groups[innermost].state, GroupState::Done) != GroupState::Waiting {
            return Ok(());
        }
        let holds = match kind {
            Directive::Else => true,
            Directive::Ifdef | Directive::Ifndef => {
                let (name, _) = self.expect_word("a macro name")?;
                self.macros.find(name).is_some() == (kind == Directive::Ifdef)
            }
            _ => self.evaluate()? != 0,
        };
        self.expect_line_end()?;
        self.groups[innermost].state = if holds { GroupState::Taking } else { GroupState::Waiting };
        Ok(())
    }

    fn line(&mut self) -> Result<(), Stop> {
        let line = self.evaluate()? as u32;
        let next = self.next_unexpanded()?;
        if next.kind != LexemeKind::End {
            self.put_back(next)?;
            self.file = self.evaluate()? as u32;
            self.expect_line_end()?;
        }
        // Older versions number the directive's own line, and newer ones the next.
        let numbers_next_line = self.log.language.has(Availability::since(330, 100));
        self.lexer.set_line(line.wrapping_sub(numbers_next_line.into()));
        Ok(())
    }

    fn pragma(&mut self, at: Location) -> Result<(), Stop> {
        let mut words = [LexemeKind::End; 6];
        for word in &mut words {
            *word = self.next_unexpanded()?.kind;
        }
        match words.map(|word| word.spelling(self.symbols)) {
            ["STDGL", "invariant", "(", "all", ")", ""] => self.invariant_all = Some(at),
            ["debug" | "optimize", "(", "on" | "off", ")", "", ""] if self.open_braces > 0 => {
                return Err(self.error(at, format_args!("this #pragma must stand outside functions")));
            }
            _ => {}
        }
        Ok(())
    }

    fn user_error(&mut self, at: Location) -> Stop {
        const LONGEST: usize = 200;
        let start = self.lexer.location();
        self.lexer.finish_line(self.log);
        let text = self.lexer.text_since(start).trim_ascii_end();
        let text = fmt::from_fn(|f| printable(text).take(LONGEST).try_for_each(|c| f.write_char(c)));
        self.error(at, format_args!("#error{text}"))
    }
}
