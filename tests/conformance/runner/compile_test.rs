//! Single shaders: piglit's, whose `[config]` comment says what to expect, and real ones, which must link.

use std::path::Path;

use anyhow::Result;
use chrisgfx::csir::{Dialect, Stage};
use chrisgfx::program::{Error, Program, Shader};

use crate::canvas::Canvas;
use crate::case::{Case, Suite, skip};
use crate::stages::{Api, expect_compile_error, expect_link_error};

/// `None` for a file that is no shader.
pub fn case(path: &Path, source: Vec<u8>) -> Option<Case> {
    let text = String::from_utf8_lossy(&source).into_owned();
    let stage = match path.extension()?.to_str()? {
        "vert" | "vs" | "vsh" => Stage::Vertex,
        "frag" | "fs" | "fsh" => Stage::Fragment,
        "glsl" if text.contains("gl_Position") => Stage::Vertex,
        "glsl" => Stage::Fragment,
        _ => return None,
    };
    let Some(config) = Config::find(&text) else {
        return Some(Case::new(path.display(), Suite::Real, move |canvas| build_real(stage, &source, &text, canvas)));
    };
    let suite = if config.is_valid { Suite::Valid } else { Suite::Invalid };
    Some(Case::new(path.display(), suite, move |_| config.check(stage, &source)))
}

/// Links the shader, and has the back end translate it.
///
/// One that names no version and is not GLSL 1.10, but has precision qualifiers, was written for ES.
fn build_real(stage: Stage, source: &[u8], text: &str, canvas: &mut Canvas) -> Result<()> {
    let may_be_es = ["lowp", "mediump", "highp"].iter().any(|qualifier| text.contains(qualifier));
    let shader = Api::Desktop
        .compile(stage, source)
        .or_else(|error| if may_be_es { Api::Es.compile(stage, source) } else { Err(error) })?;
    canvas.begin(&Api::Desktop.link_with_partner(&shader)??, [1, 1]).map(drop)
}

struct Config {
    is_valid: bool,
    api: Api,
    links: bool,
    extensions: Option<String>,
}

impl Config {
    fn find(text: &str) -> Option<Self> {
        let (block, _) = text.split_once("[config]")?.1.split_once("[end config]")?;
        let value =
            |key: &str| block.lines().find_map(|line| line.split_once(key)?.1.trim().strip_prefix(':')).map(str::trim);
        Some(Self {
            is_valid: value("expect_result")? == "pass",
            api: if matches!(value("glsl_version")?.get(..4), Some("1.00" | "3.00")) { Api::Es } else { Api::Desktop },
            links: value("check_link") == Some("true"),
            extensions: value("require_extensions").map(str::to_owned),
        })
    }

    fn check(&self, stage: Stage, source: &[u8]) -> Result<()> {
        if let Some(extensions) = &self.extensions {
            return Err(skip(format_args!("needs {extensions}")));
        }
        match (self.api.compile(stage, source), self.is_valid) {
            (Ok(shader), true) if self.links => Ok(self.link_alone(&shader)?.map(drop)?),
            (Ok(shader), false) if self.links => expect_link_error(self.link_alone(&shader)?),
            (compiled, true) => Ok(compiled.map(drop)?),
            (compiled, false) => expect_compile_error(compiled),
        }
    }

    /// Desktop OpenGL links a stage without any other, so nothing has to feed its inputs. OpenGL ES gets an empty one.
    fn link_alone(&self, shader: &Shader) -> Result<Result<Program, Error>> {
        if self.api == Api::Desktop {
            return self.api.link_with_partner(shader);
        }
        let version = if shader.dialect() == Dialect::GlslEs(300) { "#version 300 es\n" } else { "" };
        let body = if shader.stage() == Stage::Vertex { "" } else { "gl_Position = vec4(0.0);" };
        self.api.link_with_source(shader, &format!("{version}void main() {{ {body} }}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::case::{Outcome, outcome_of};

    fn passes(expected: &str, code: &str) -> bool {
        let source =
            format!("// [config]\n// expect_result: {expected}\n// glsl_version: 1.10\n// [end config]\n{code}");
        outcome_of(&case(Path::new("a.frag"), source.into()).unwrap()) == Outcome::Passed
    }

    #[test]
    fn a_real_shader_must_link() {
        let outcome = |code: &str| outcome_of(&case(Path::new("a.frag"), code.into()).unwrap());
        assert_eq!(outcome("varying mat2 m[2]; void main() { gl_FragColor = vec4(m[1]); }"), Outcome::Passed);
        assert!(matches!(outcome("void f(); void main() { f(); }"), Outcome::Failed(_)));
    }

    #[test]
    fn the_verdict_must_match_the_config() {
        assert!(passes("pass", "float x;") && passes("fail", "float;x"));
        assert!(!passes("fail", "float x;") && !passes("pass", "float;x"));
    }
}
