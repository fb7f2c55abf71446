//! A case, what can come of it, and the search for cases.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use anyhow::{Context, Result, anyhow, ensure};
use walkdir::WalkDir;

use crate::canvas::Canvas;
use crate::{compile_test, deqp, shader_test};

/// A set of cases with a score of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
pub enum Suite {
    #[strum(serialize = "piglit compile tests, valid")]
    Valid,
    #[strum(serialize = "piglit compile tests, invalid")]
    Invalid,
    #[strum(serialize = "real shaders")]
    Real,
    #[strum(serialize = "piglit .shader_test, one source a stage")]
    ShaderTest,
    #[strum(serialize = "piglit .shader_test, several sources")]
    SeveralSources,
    #[strum(serialize = "dEQP")]
    Deqp,
}

type Body = dyn Fn(&mut Canvas) -> Result<()> + Sync;

pub struct Case {
    pub name: String,
    pub suite: Suite,
    body: Box<Body>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Outcome {
    Passed,
    /// It passes by not linking, if this log gives the right cause.
    Refused(String),
    Failed(String),
    Skipped(String),
}

/// The error by which a case says that it cannot be expressed, and why.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Skip(String);

pub fn skip(reason: impl fmt::Display) -> anyhow::Error {
    Skip(reason.to_string()).into()
}

/// The error by which a case ends that must not link, and does not.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct RefusedLink(String);

pub fn refused_link(log: impl fmt::Display) -> anyhow::Error {
    RefusedLink(log.to_string()).into()
}

pub fn is_refused_link(error: &anyhow::Error) -> bool {
    error.is::<RefusedLink>()
}

impl Case {
    pub fn new(
        name: impl fmt::Display,
        suite: Suite,
        body: impl Fn(&mut Canvas) -> Result<()> + Sync + 'static,
    ) -> Self {
        Self { name: name.to_string(), suite, body: Box::new(body) }
    }

    pub fn run(&self, canvas: &mut Canvas) -> Outcome {
        let result = catch_unwind(AssertUnwindSafe(|| (self.body)(canvas).and(canvas.check_messages())));
        match result.unwrap_or_else(|_| Err(anyhow!("panicked"))) {
            Ok(()) => Outcome::Passed,
            Err(error) if is_refused_link(&error) => Outcome::Refused(error.root_cause().to_string()),
            Err(error) if error.is::<Skip>() => Outcome::Skipped(error.root_cause().to_string()),
            Err(error) => Outcome::Failed(format!("{error:#}")),
        }
    }
}

/// The cases of these files and folders. A file says all about itself, so no index is read.
pub fn discover(paths: &[PathBuf]) -> Result<Vec<Case>> {
    let mut cases = Vec::new();
    for root in paths {
        let root = root.canonicalize().with_context(|| root.display().to_string())?;
        for entry in WalkDir::new(&root).follow_links(true).sort_by_file_name() {
            let path = entry?.into_path();
            if path.is_file() {
                let found = cases_of(&path).with_context(|| path.display().to_string())?;
                ensure!(path != root || !found.is_empty(), "{} is neither a test nor a shader", path.display());
                cases.extend(found);
            }
        }
    }
    Ok(cases)
}

fn cases_of(path: &Path) -> Result<Vec<Case>> {
    let (name, bytes) = (path.display().to_string(), fs::read(path)?);
    Ok(match path.extension().and_then(|extension| extension.to_str()) {
        Some("shader_test") => vec![shader_test::case(&name, &String::from_utf8_lossy(&bytes))],
        Some("test") => deqp::cases(&name, &String::from_utf8_lossy(&bytes)).unwrap_or_else(|error| {
            vec![Case::new(&name, Suite::Deqp, move |_| Err(anyhow!("the file cannot be read: {error:#}")))]
        }),
        _ => Vec::from_iter(compile_test::case(path, bytes)),
    })
}

/// Runs a case that a test has made up, in software.
#[cfg(test)]
pub fn outcome_of(case: &Case) -> Outcome {
    case.run(&mut Canvas::open(crate::canvas::Backend::Software).unwrap())
}
