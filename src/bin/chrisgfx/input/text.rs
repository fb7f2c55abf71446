//! The text of a shader: its file, the files that it may include, and the lines that we put around it.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use chrisgfx::glsl::{Includes, Sources};

use super::Language;
use crate::files;

#[derive(Clone)]
struct File {
    name: String,
    range: Range<usize>,
    /// Whether it has `#pragma once`.
    once: bool,
}

/// Files, one after another in one string, which is how the compiler takes them.
#[derive(Clone, Default)]
pub struct Assembled {
    text: String,
    files: Vec<File>,
    /// What each `#include` stands for, by its offset. A missing file is an error only where the directive is reached.
    includes: HashMap<usize, Result<Range<usize>, String>>,
    first: Range<usize>,
    /// Where the files start that this compile has included.
    seen: RefCell<HashSet<usize>>,
}

/// A shader's file, which comes first, and every file that an `#include` in any arm of an `#if` names.
pub struct Text<'l> {
    language: &'l Language,
    assembled: Assembled,
    /// The text, with comments blanked out.
    code: String,
    /// The parts of `--include`.
    common: Vec<Range<usize>>,
    /// Each file that has been read, by its real path.
    known: HashMap<PathBuf, Range<usize>>,
    unscanned: Vec<(PathBuf, Range<usize>)>,
}

/// What the program that a shader was written for puts around it.
#[derive(Default)]
pub struct Framing {
    /// What diagnostics call these lines.
    pub name: &'static str,
    /// For a shader that names none.
    pub version: Option<&'static str>,
    /// Whether other lines may come before the shader's `#version`.
    pub allows_late_version: bool,
    pub prologue: String,
    pub epilogue: &'static str,
}

fn blank(text: &mut String, range: Range<usize>) {
    text.replace_range(range.clone(), &" ".repeat(range.len()));
}

fn without_comments(text: &str) -> String {
    let mut code = text.to_owned();
    // Quotes are passed over, since a file name or a parameter's label may have slashes.
    let found = regex!(r#""[^"\n]*"|//(?:\\\n|[^\n])*|/\*(?s:.*?)(?:\*/|\z)"#).find_iter(text);
    found.filter(|found| found.as_str().starts_with('/')).for_each(|comment| blank(&mut code, comment.range()));
    code
}

impl<'l> Text<'l> {
    pub fn read(language: &'l Language, path: &Path) -> Result<Self> {
        let mut text = Self {
            language,
            assembled: Assembled::default(),
            code: String::new(),
            common: Vec::new(),
            known: HashMap::new(),
            unscanned: Vec::new(),
        };
        text.assembled.first = text.add_file(path)?;
        text.common = language.included.iter().map(|path| text.add_file(path)).collect::<Result<_>>()?;
        while let Some((path, range)) = text.unscanned.pop() {
            text.follow_includes(&path, range);
        }
        Ok(text)
    }

    /// All files, with comments blanked out.
    pub fn code(&self) -> &str {
        &self.code
    }

    fn add_file(&mut self, path: &Path) -> Result<Range<usize>> {
        let identity = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        if let Some(range) = self.known.get(&identity) {
            return Ok(range.clone());
        }
        let mut text = files::read_text(path)?;
        let limit = self.language.options().limits.source_bytes;
        let fits = self.code.len() + text.len() <= limit as usize;
        ensure!(fits, "{} takes the shader past the source_bytes limit of {limit}", path.display());
        if !text.ends_with('\n') {
            text.push('\n');
        }
        let code = without_comments(&text);
        // Other compilers want to be asked for `#include`.
        let requests = regex!(r"#[ \t]*extension[ \t]+GL_(GOOGLE_include_directive|ARB_shading_language_include)\b.*");
        requests.find_iter(&code).for_each(|request| blank(&mut text, request.range()));
        let once = regex!(r"(?m)^[ \t]*#[ \t]*pragma[ \t]+once\b").is_match(&code);
        let range = self.assembled.add(path.display().to_string(), &text, once);
        self.code += &code;
        self.known.insert(identity, range.clone());
        self.unscanned.push((path.to_owned(), range.clone()));
        Ok(range)
    }

    fn follow_includes(&mut self, path: &Path, range: Range<usize>) {
        let code = self.code[range.clone()].to_owned();
        for directive in regex!(r"(?m)^([ \t]*)#[ \t]*include\b(.*)").captures_iter(&code) {
            let offset = range.start + directive.get(1).map_or(0, |indent| indent.end());
            let part = self.find(path, directive[2].trim()).and_then(|found| self.add_file(&found));
            self.assembled.includes.insert(offset, part.map_err(|error| format!("{error:#}")));
        }
    }

    /// The file that `quoted` names, in an `#include` of the file `includer`.
    fn find(&self, includer: &Path, quoted: &str) -> Result<PathBuf> {
        let name = regex!(r#"^(?:"([^"]+)"|<([^>]+)>);?$"#).captures(quoted);
        let name = name.and_then(|name| name.get(1).or(name.get(2))).context("write it like #include \"file.glsl\"")?;
        let relative = name.as_str().replace('\\', "/");
        let directories = includer.parent().into_iter().chain(self.language.include_dirs.iter().map(PathBuf::as_path));
        let found = directories.map(|directory| directory.join(&relative)).find(|path| files::look_for(path));
        found.with_context(|| format!("cannot find {relative:?}: name its directory with -I"))
    }

    /// The shader with the framing and the flags' lines, which have to come after its `#version`.
    pub fn assemble(&self, framing: &Framing) -> Assembled {
        let mut all = self.assembled.clone();
        if framing.prologue.is_empty() && self.language.defines.is_empty() && self.common.is_empty() {
            return all;
        }
        let main = all.first.clone();
        let mut parts = Vec::new();
        let mut body = vec![main.clone()];
        let version = regex!(r"(?m)^[ \t]*#[ \t]*version\b.*\n").find(&self.code[main.clone()]);
        match (version, framing.version) {
            (Some(line), _) if framing.allows_late_version => {
                parts.push(line.range());
                body = vec![0..line.start(), line.end()..main.end];
            }
            (Some(line), _) => {
                parts.push(0..line.end());
                body[0].start = line.end();
            }
            (None, Some(version)) if self.language.default_version.is_none() => {
                parts.push(all.add(framing.name.into(), &format!("#version {version}\n"), false));
            }
            (None, _) => {}
        }
        parts.push(all.add("<command line>".into(), &self.language.defines.concat(), false));
        parts.push(all.add(framing.name.into(), &framing.prologue, false));
        parts.extend(self.common.iter().cloned().chain(body));
        parts.push(all.add(framing.name.into(), framing.epilogue, false));

        const DIRECTIVE: &str = "#include\n";
        all.first = all.add("<command line>".into(), &DIRECTIVE.repeat(parts.len()), false);
        all.includes.extend(all.first.clone().step_by(DIRECTIVE.len()).zip(parts.into_iter().map(Ok)));
        all
    }
}

impl Assembled {
    fn add(&mut self, name: String, text: &str, once: bool) -> Range<usize> {
        let range = self.text.len()..self.text.len() + text.len();
        self.text += text;
        self.files.push(File { name, range: range.clone(), once });
        range
    }

    fn file(&self, offset: usize) -> &File {
        &self.files[self.files.partition_point(|file| file.range.start <= offset) - 1]
    }

    /// For one compile.
    pub fn sources(&self) -> Sources<'_> {
        *self.seen.borrow_mut() = HashSet::from([self.first.start]);
        Sources::new(self.text.as_bytes(), self)
    }
}

impl Includes for Assembled {
    fn first(&self) -> Range<usize> {
        self.first.clone()
    }

    fn included_at(&self, offset: usize) -> Result<Range<usize>, &str> {
        let part = self.includes.get(&offset).ok_or("an #include must stand on one line")?.as_ref();
        let part = part.map_err(String::as_str)?;
        let is_repeated = !part.is_empty() && !self.seen.borrow_mut().insert(part.start);
        Ok(if is_repeated && self.file(part.start).once { 0..0 } else { part.clone() })
    }

    fn file_at(&self, offset: usize) -> (&str, usize) {
        let file = self.file(offset);
        (&file.name, file.range.start)
    }
}
