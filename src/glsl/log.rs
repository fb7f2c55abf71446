//! Where every phase reports, and the wording that they share.

use core::fmt;

use super::language::{Availability, Language, Version};
use super::source::{Location, Position, Source};
use super::{Diagnostic, Includes, Profile, Refused, Severity, Sources};
use crate::mem::OutOfMemory;

/// Why a step of the preprocessor or the parser ended early.
#[derive(Clone, Copy, Debug)]
pub(super) enum Stop {
    Reported,
    Memory(OutOfMemory),
}

impl From<Refused> for Stop {
    fn from(_: Refused) -> Self {
        Self::Reported
    }
}

impl From<OutOfMemory> for Stop {
    fn from(error: OutOfMemory) -> Self {
        Self::Memory(error)
    }
}

/// Passes diagnostics to the caller, up to a limit.
///
/// Reporting an error gives a [`Refused`], so that holding one shows that the user has been told.
pub(crate) struct Log<'a> {
    source: Source<'a>,
    pub(super) includes: Option<&'a dyn Includes>,
    report: &'a mut dyn FnMut(&Diagnostic),
    /// The language of the shader, as far as it has been read.
    pub language: Language,
    /// The versions that the profile takes.
    pub(super) versions: Availability,
    /// Whether the source has a `#version` line.
    pub(super) names_version: bool,
    /// Whether an error has been put down to the lack of that line.
    misses_version: bool,
    limit: u32,
    errors: u32,
    warnings: u32,
}

impl<'a> Log<'a> {
    pub fn new(sources: Sources<'a>, profile: Profile, limit: u32, report: &'a mut dyn FnMut(&Diagnostic)) -> Self {
        Self {
            source: sources.whole,
            includes: sources.includes,
            report,
            language: Language::SUBSET,
            versions: profile.versions(),
            names_version: false,
            misses_version: false,
            limit: limit.max(1),
            errors: 0,
            warnings: 0,
        }
    }

    /// Starts on `version`, with no extension but those that it implies.
    pub(super) fn set_version(&mut self, version: Version) {
        self.language = Language::new(version);
        self.language.set(self.versions & Availability::ES_3_CONTEXT, true);
    }

    /// Whether further errors would be dropped, so that a phase may as well stop.
    pub fn is_full(&self) -> bool {
        self.errors >= self.limit
    }

    /// How many errors there have been.
    pub fn errors(&self) -> u32 {
        self.errors
    }

    /// The line that a message would give for `at`.
    pub fn line_of(&self, at: Location) -> u32 {
        self.locate(at).1.line
    }

    /// The name of the file that holds `at`, and the position in it.
    fn locate(&self, at: Location) -> (&'a str, Position<'a>) {
        let (name, start) = self.includes.map_or((self.source.name, 0), |includes| includes.file_at(at.0 as usize));
        let file = Source { name, text: self.source.text.get(start..).unwrap_or_default() };
        (name, file.position(Location(at.0.saturating_sub(start as u32))))
    }

    pub(super) fn source(&self) -> Source<'a> {
        self.source
    }

    /// `Ok` if there is a point in looking for more errors after `stop`.
    pub(super) fn resume(&self, stop: Stop) -> Result<(), Stop> {
        if matches!(stop, Stop::Reported) && !self.is_full() { Ok(()) } else { Err(stop) }
    }

    /// `Ok` until there is an error.
    pub fn verdict(&self) -> Result<(), Refused> {
        if self.errors == 0 { Ok(()) } else { Err(Refused) }
    }

    #[cold]
    pub fn error(&mut self, at: Location, message: fmt::Arguments) -> Refused {
        if !self.is_full() {
            self.errors += 1;
            self.emit(Severity::Error, at, message);
        }
        Refused
    }

    #[cold]
    pub fn warning(&mut self, at: Location, message: fmt::Arguments) {
        if self.warnings < self.limit && self.language.has(Availability::WARNINGS) {
            self.warnings += 1;
            self.emit(Severity::Warning, at, message);
        }
    }

    /// Reports an error after which there is no going on, such as a lack of memory. The log is then full.
    #[cold]
    pub fn failure(&mut self, at: Location, error: &dyn fmt::Display) -> Refused {
        let refused = self.error(at, format_args!("{error}"));
        self.errors = self.limit;
        refused
    }

    /// Reports that the field `name` of `Limits` has been passed.
    #[cold]
    pub fn past_limit(&mut self, at: Location, name: &'static str, limit: u32) -> Refused {
        self.failure(at, &crate::csir::Error::Limit { name, limit })
    }

    /// Refuses `what`, a singular noun phrase, unless the language has it.
    pub fn require(&mut self, at: Location, availability: Availability, what: fmt::Arguments) -> Result<(), Refused> {
        if self.language.has(availability) { Ok(()) } else { Err(self.unavailable(at, availability, what)) }
    }

    /// Reports that the language lacks `what`, and says where it exists.
    ///
    /// In a source without a `#version` line that is likely the one mistake, so only the first is reported.
    #[cold]
    pub fn unavailable(&mut self, at: Location, availability: Availability, what: fmt::Arguments) -> Refused {
        let (language, hint) = (self.language, self.hint(availability));
        if !self.names_version && language.version().is_some() && core::mem::replace(&mut self.misses_version, true) {
            return Refused;
        }
        self.error(at, format_args!("{what} is not available in {language}{hint}"))
    }

    /// The end of a message, with its punctuation, that says how to get what exists in `availability`.
    pub fn hint(&self, availability: Availability) -> impl fmt::Display + use<> {
        let (language, names_version) = (self.language, self.names_version);
        let offered = availability & self.versions;
        let may_name_default = self.versions == Availability::GLSL;
        fmt::from_fn(move |f| {
            if language.version().is_none() && !availability.is_empty() {
                return f.write_str("; the `glsl` profile takes it");
            }
            // What an earlier version had and this one has lost is best rewritten, not brought back.
            if availability.contains(Availability::ES_100) && language.has(Availability::ES_300) {
                return f.write_str(", which removed it");
            }
            if availability.contains(Availability::COMPATIBILITY) && language.has(Availability::desktop(150)) {
                return f.write_str("; it needs 'compatibility' at the end of the #version line");
            }
            let first_of = |es| offered.versions().find(|version| version.is_es() == es);
            let mut versions = [language.is_es(), !language.is_es()].into_iter().filter_map(first_of);
            let nearest = versions.clone().next();
            let mut lead = "; it needs";
            let mut option = |text: fmt::Arguments| write!(f, "{} {text}", core::mem::replace(&mut lead, " or"));
            versions.try_for_each(|version| option(format_args!("{version}")))?;
            for extension in availability.extensions().filter(|extension| language.has(extension.extends)) {
                option(format_args!("'#extension {} : enable'", extension.name))?;
            }
            match nearest {
                Some(_) if !names_version && !may_name_default => f.write_str(" (the source has no #version line)"),
                Some(version) if !names_version => {
                    // Of all languages, shaders for ES 1.00 leave the line out most often.
                    let number = if availability.contains(Availability::ES_100) { 100 } else { version.number };
                    write!(f, " (the source has no #version line: add one, or try --default-version {number})")
                }
                _ => Ok(()),
            }
        })
    }

    fn emit(&mut self, severity: Severity, at: Location, message: fmt::Arguments) {
        let (name, position) = self.locate(at);
        let (line, column, source_line) = (position.line, position.column, position.line_text);
        (self.report)(&Diagnostic { severity, name, line, column, source_line, message });
    }
}
