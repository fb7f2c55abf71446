//! `#version` and `#extension`, and the macros that follow from them.

use super::define::Replacement;
use super::{LexemeKind, Preprocessor};
use crate::glsl::language::{Availability, EXTENSIONS, Version};
use crate::glsl::log::Stop;
use crate::glsl::punctuation::Punctuation;
use crate::glsl::source::Location;

impl Preprocessor<'_, '_, '_> {
    pub(super) fn version(&mut self, at: Location) -> Result<(), Stop> {
        let number = self.next_unexpanded()?;
        let LexemeKind::Number(digits) = number.kind else { return Err(self.unexpected(number, "a version number")) };
        let digits = self.symbols.text(digits);
        let value = digits.parse().unwrap_or(0);
        if self.log.language.has(Availability::LOOSE_VERSION_LINE) {
            return match Availability::GLSL.version_numbered(value) {
                _ if (110..=330).contains(&value) => Ok(()),
                Some(_) => {
                    Err(self.log.unavailable(number.at, Availability::GLSL, format_args!("version {value}")).into())
                }
                None => Err(self.error(number.at, format_args!("unsupported version: expected 110 to 330"))),
            };
        }
        if self.started {
            return Err(self.error(at, format_args!("#version must come first, after nothing but comments")));
        }
        let Some(version) = self.log.versions.version_numbered(value) else {
            // What follows is in an unknown language, so further messages would mislead.
            let expected = self.log.versions.directives();
            let message = format_args!("version {digits} is not supported: expected {expected}");
            return Err(self.log.failure(number.at, &message).into());
        };
        self.log.set_version(version);
        self.log.names_version = true;
        let profile = self.profile(version);
        self.start()?;
        profile
    }

    fn profile(&mut self, version: Version) -> Result<(), Stop> {
        let word = self.next_unexpanded()?;
        let has_profiles = Availability::desktop(150).contains(version.flag);
        match word.kind.spelling(self.symbols) {
            "es" if version.flag == Availability::ES_300 => {}
            _ if version.flag == Availability::ES_300 => return Err(self.unexpected(word, "'es'")),
            "core" if has_profiles => {}
            "compatibility" if has_profiles => self.log.language.set(Availability::COMPATIBILITY, true),
            _ if has_profiles && word.kind != LexemeKind::End => {
                return Err(self.unexpected(word, "'core' or 'compatibility'"));
            }
            _ => self.put_back(word)?,
        }
        self.expect_line_end()
    }

    /// Fixes the version, and defines the macros that come with it.
    pub(super) fn start(&mut self) -> Result<(), Stop> {
        let language = self.log.language;
        let (false, Some(version)) = (core::mem::replace(&mut self.started, true), language.version()) else {
            return Ok(());
        };
        self.predefine("__LINE__", Replacement::Line)?;
        self.predefine("__FILE__", Replacement::File)?;
        self.predefine("__VERSION__", Replacement::Number(version.number.into()))?;
        let features = [
            ("GL_ES", Availability::ES),
            ("GL_FRAGMENT_PRECISION_HIGH", Availability::since(130, 100)),
            ("GL_core_profile", Availability::desktop(150)),
            ("GL_compatibility_profile", Availability::COMPATIBILITY),
        ];
        let extensions = EXTENSIONS.iter().map(|extension| (extension.name, extension.extends));
        let mut present =
            features.into_iter().chain(extensions).filter(|&(_, availability)| language.has(availability));
        present.try_for_each(|(name, _)| self.predefine(name, Replacement::Number(1)))
    }

    pub(super) fn extension(&mut self, at: Location) -> Result<(), Stop> {
        const BEHAVIORS: &str = "'require', 'enable', 'warn' or 'disable'";
        let (name, name_at) = self.expect_word("the name of an extension")?;
        self.expect(LexemeKind::Punctuation(Punctuation::Colon), "':'")?;
        let behavior = self.next_unexpanded()?;
        let (required, asked_for, enabled) = match behavior.kind.spelling(self.symbols) {
            "require" => (true, true, true),
            "enable" => (false, true, true),
            "warn" => (false, false, true),
            "disable" => (false, false, false),
            _ => return Err(self.unexpected(behavior, BEHAVIORS)),
        };
        self.expect_line_end()?;
        if self.log.language.is_es() && !self.output.is_empty() {
            return Err(self.error(at, format_args!("#extension must come before all code in GLSL ES")));
        }

        let (name, language) = (self.symbols.text(name), self.log.language);
        if name == "all" && asked_for {
            return Err(self.error(behavior.at, format_args!("'all' takes only 'warn' or 'disable'")));
        }
        let named = EXTENSIONS.iter().filter(|extension| name == "all" || name == extension.name);
        let flags: Availability =
            named.filter(|extension| language.has(extension.extends)).map(|extension| extension.flag).collect();
        self.log.language.set(flags, enabled);
        if flags.is_empty() && name != "all" {
            let message = format_args!("the extension {name} is not supported in {language}");
            if required {
                return Err(self.log.error(name_at, message).into());
            }
            self.log.warning(name_at, message);
        }
        Ok(())
    }
}
