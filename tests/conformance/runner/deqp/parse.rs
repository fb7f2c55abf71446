//! Reads a `.test` file.

use anyhow::{Context, Result, bail, ensure};

use super::value::{Type, Value};

#[derive(Clone, Copy, Default, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Expect {
    #[default]
    Pass,
    BuildSuccessful,
    CompileFail,
    LinkFail,
    CompileOrLinkFail,
}

/// One case, as it is written.
#[derive(Default)]
pub struct Description {
    /// With its groups, as in `group.case`.
    pub name: String,
    pub is_es3: bool,
    pub expect: Expect,
    pub requirements: Vec<String>,
    pub inputs: Vec<Value>,
    pub outputs: Vec<Value>,
    pub uniforms: Vec<Value>,
    /// A source that is tried as each stage in turn.
    pub both: Option<String>,
    pub vertex: String,
    pub fragment: String,
}

pub fn parse(text: &str) -> Result<Vec<Description>> {
    let mut reader = Reader { rest: text };
    let (mut groups, mut cases) = (Vec::new(), Vec::new());
    while let Some(word) = reader.word() {
        match word {
            "group" => {
                groups.push(reader.expect_word()?);
                reader.quoted("\"")?;
            }
            "end" => drop(groups.pop().context("'end' closes nothing")?),
            "case" => {
                let name = [&groups[..], &[reader.expect_word()?]].concat().join(".");
                cases.push(reader.case(name.clone()).with_context(|| format!("in the case {name}"))?);
            }
            _ => bail!("expected 'group', 'case' or 'end', found '{word}'"),
        }
    }
    Ok(cases)
}

struct Reader<'t> {
    rest: &'t str,
}

impl<'t> Reader<'t> {
    fn case(&mut self, name: String) -> Result<Description> {
        let mut case = Description { name, ..Description::default() };
        loop {
            match self.expect_word()? {
                "end" => return Ok(case),
                "desc" => drop(self.quoted("\"")?),
                "version" => case.is_es3 = self.until("\n")?.trim_start().starts_with("300"),
                "expect" => case.expect = self.expect_word()?.parse().ok().context("unknown expectation")?,
                "require" => case.requirements.push(self.until("\n")?.trim().into()),
                "values" => self.values(&mut case)?,
                "both" => case.both = Some(self.source()?),
                "vertex" => case.vertex = self.source()?,
                "fragment" => case.fragment = self.source()?,
                word => bail!("unknown word '{word}'"),
            }
        }
    }

    fn values(&mut self, case: &mut Description) -> Result<()> {
        ensure!(self.accept("{"), "expected '{{'");
        while !self.accept("}") {
            let list = match self.expect_word()? {
                "input" => &mut case.inputs,
                "output" => &mut case.outputs,
                "uniform" => &mut case.uniforms,
                word => bail!("unknown kind of value '{word}'"),
            };
            let ty = Type::named(self.expect_word()?)?;
            let name = self.until("=")?.trim();
            list.push(Value::parse(name, ty, self.until(";")?)?);
        }
        Ok(())
    }

    /// A shader, without its first line and the indent of its second.
    fn source(&mut self) -> Result<String> {
        const TAB: usize = 4;
        let text = self.quoted("\"\"")?;
        let text = text.split_once('\n').filter(|(first, _)| first.trim().is_empty()).map_or(&*text, |(_, rest)| rest);
        let indent: usize =
            text.chars().map_while(|c| [(' ', 1), ('\t', TAB)].into_iter().find(|it| it.0 == c)).map(|it| it.1).sum();
        let unindented = text.split_inclusive('\n').map(|line| {
            let mut removed = 0;
            line.trim_start_matches(|c| {
                let is_indent = removed < indent && matches!(c, ' ' | '\t');
                removed += if c == '\t' { TAB } else { 1 };
                is_indent
            })
        });
        Ok(unindented.collect())
    }

    /// The text between two `quote`s, with its escapes undone.
    fn quoted(&mut self, quote: &str) -> Result<String> {
        ensure!(self.accept(quote), "expected {quote}");
        let (mut text, mut rest) = (String::new(), self.rest.chars());
        while !rest.as_str().starts_with(quote) {
            text.push(match rest.next().context("unterminated string")? {
                '\\' => match rest.next().context("unterminated string")? {
                    'n' => '\n',
                    't' => '\t',
                    other => other,
                },
                other => other,
            });
        }
        self.rest = &rest.as_str()[quote.len()..];
        Ok(text)
    }

    fn skip_comments(&mut self) {
        self.rest = self.rest.trim_start();
        while self.rest.starts_with('#') {
            self.rest = self.rest.split_once('\n').map_or("", |(_, rest)| rest.trim_start());
        }
    }

    fn accept(&mut self, text: &str) -> bool {
        self.skip_comments();
        self.rest.strip_prefix(text).map(|rest| self.rest = rest).is_some()
    }

    fn until(&mut self, end: &str) -> Result<&'t str> {
        let text;
        (text, self.rest) = self.rest.split_once(end).with_context(|| format!("expected {end:?}"))?;
        Ok(text)
    }

    fn word(&mut self) -> Option<&'t str> {
        self.skip_comments();
        let length = self.rest.find(|c: char| c.is_whitespace() || "{\"".contains(c)).unwrap_or(self.rest.len());
        let word;
        (word, self.rest) = self.rest.split_at(length.max(1).min(self.rest.len()));
        Some(word).filter(|word| !word.is_empty())
    }

    fn expect_word(&mut self) -> Result<&'t str> {
        self.word().context("the file ends too early")
    }
}
