//! piglit's `.shader_test` files: sources, and a script that draws with them and probes the picture.

mod probe;
mod script;
mod textures;

use anyhow::{Context, Result, bail};
use chrisgfx::Limits;
use chrisgfx::csir::Stage;
use chrisgfx::gfx3d::Component;

use crate::canvas::{Canvas, Column};
use crate::case::{Case, Suite, skip};
use crate::stages::{Api, expect_link_error};
use script::Script;

const PASSTHROUGH: &str = "
#if __VERSION__ >= 130
in vec4 piglit_vertex;
#else
attribute vec4 piglit_vertex;
#endif
void main() { gl_Position = piglit_vertex; }";

// What OpenGL's fixed functions do in place of a missing stage.
const FIXED_VERTEX: &str = "void main() {
    gl_Position = ftransform();
    gl_FrontColor = gl_Color;
    gl_TexCoord[0] = gl_MultiTexCoord0;
}";
const FIXED_FRAGMENT: &str = "void main() { gl_FragColor = gl_Color; }";

/// The sections of a file: each heading, without its brackets, and the text under it.
struct Sections(Vec<(String, String)>);

struct Requirements {
    api: Api,
    /// What follows `#version` in a source that has no such line.
    version: String,
    size: [u32; 2],
}

pub fn case(name: &str, text: &str) -> Case {
    let sections = Sections::parse(text);
    let several = ["vertex shader", "fragment shader"].iter().any(|stage| sections.all(stage).count() > 1);
    if several {
        return Case::new(name, Suite::SeveralSources, |_| Err(skip("several sources for one stage")));
    }
    Case::new(name, Suite::ShaderTest, move |canvas| sections.run(canvas))
}

impl Sections {
    fn parse(text: &str) -> Self {
        let mut sections: Vec<(String, String)> = Vec::new();
        for line in text.lines() {
            match (line.strip_prefix('['), sections.last_mut()) {
                (Some(heading), _) => {
                    sections.push((heading.split(']').next().unwrap_or_default().into(), String::new()))
                }
                (None, Some((_, body))) => body.extend([line, "\n"]),
                (None, None) => {}
            }
        }
        let sources = sections.into_iter().map(|(heading, body)| match &*heading {
            "vertex shader passthrough" => ("vertex shader".into(), PASSTHROUGH.into()),
            _ => (heading, body),
        });
        Self(sources.collect())
    }

    fn all(&self, heading: &str) -> impl Iterator<Item = &str> {
        self.0.iter().filter(move |(name, _)| name == heading).map(|(_, body)| body.as_str())
    }

    /// The lines of a section that is no source, without comments.
    fn lines(&self, heading: &str) -> impl Iterator<Item = &str> {
        let lines = self.all(heading).flat_map(str::lines);
        lines.map(|line| line.split('#').next().unwrap_or_default().trim()).filter(|line| !line.is_empty())
    }

    fn run(&self, canvas: &mut Canvas) -> Result<()> {
        const KNOWN: [&str; 5] = ["require", "vertex shader", "fragment shader", "vertex data", "test"];
        if let Some((heading, _)) = self.0.iter().find(|(heading, _)| !KNOWN.contains(&heading.as_str())) {
            return Err(skip(format_args!("the section [{heading}]")));
        }
        let Requirements { api, version, size } = self.requirements()?;
        let source = |heading, missing: &str| match self.all(heading).next() {
            Some(source) if source.contains("#version ") => source.to_owned(),
            Some(source) => format!("#version {version}\n{source}"),
            None => missing.to_owned(),
        };
        let sources = [source("vertex shader", FIXED_VERTEX), source("fragment shader", FIXED_FRAGMENT)];
        let linked = api.link(&api.compile(Stage::Vertex, &sources[0])?, &api.compile(Stage::Fragment, &sources[1])?);
        if self.lines("test").any(|line| line.starts_with("link error")) {
            return expect_link_error(linked);
        }
        let program = linked?;
        let mut script = Script::new(canvas.begin(&program, size)?, &program, size, &sources, self.vertex_data()?)?;
        self.lines("test").try_for_each(|line| script.run(line).with_context(|| line.to_owned()))
    }

    fn requirements(&self) -> Result<Requirements> {
        let mut found = Requirements { api: Api::Desktop, version: "110".into(), size: [250, 250] };
        for line in self.lines("require") {
            match line.split_whitespace().collect::<Vec<_>>()[..] {
                ["GLSL", ">=", version, ..] => found.version = version.replace('.', ""),
                ["GLSL", "ES", ">=", "1.00", ..] => (found.api, found.version) = (Api::Es, "100".into()),
                ["GLSL", "ES", ">=", version, ..] => {
                    (found.api, found.version) = (Api::Es, version.replace('.', "") + " es")
                }
                ["SIZE", width, height] => found.size = [width.parse()?, height.parse()?],
                ["GL_MAX_VERTEX_UNIFORM_COMPONENTS" | "GL_MAX_FRAGMENT_UNIFORM_COMPONENTS", ">=", components]
                    if components.parse::<u32>()? <= 4 * Limits::GENERAL.uniform_slots => {}
                [feature, ..] if feature.starts_with("GL_") => return Err(skip(format_args!("needs {line}"))),
                _ => {}
            }
        }
        Ok(found)
    }

    fn vertex_data(&self) -> Result<Vec<Column>> {
        let mut lines = self.lines("vertex data");
        let mut columns: Vec<_> =
            lines.next().unwrap_or_default().split_whitespace().map(column).collect::<Result<_>>()?;
        for line in lines {
            let mut numbers = line.split_whitespace();
            for Column { component, count, words, .. } in &mut columns {
                for number in numbers.by_ref().take(*count) {
                    words.push(match component {
                        Component::F32 => (script::number(number, true)? as f32).to_bits(),
                        _ => script::number(number, false)? as i64 as u32,
                    });
                }
            }
        }
        Ok(columns)
    }
}

fn column(header: &str) -> Result<Column> {
    let [name, kind, count] = header.split('/').collect::<Vec<_>>()[..] else { bail!("bad vertex data: {header}") };
    let component = match kind {
        "float" => Component::F32,
        "int" => Component::I32,
        "uint" => Component::U32,
        _ => return Err(skip(format_args!("vertex data of type {kind}"))),
    };
    Ok(Column { name: name.into(), part: 0, component, count: count.parse()?, words: Vec::new() })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::case::{Outcome, outcome_of};

    fn outcome(command: &str) -> Outcome {
        let shader = "[fragment shader]\nuniform vec4 c;\nvoid main() { gl_FragColor = c; }";
        outcome_of(&case("", &format!("{shader}\n[test]\nuniform vec4 c 0 1 0 1\ndraw rect -1 -1 2 1\n{command}")))
    }

    #[test]
    fn probes_see_the_picture_from_the_bottom_left() {
        assert_eq!(outcome("relative probe rgb (0.5, 0.25) (0, 1, 0)"), Outcome::Passed);
        for wrong in [
            "relative probe rgb (0.5, 0.75) (0, 1, 0)",
            "probe all rgb 0 1 0",
            "probe rgba 1 1 0 1 0 0.9",
            "link error",
        ] {
            assert!(matches!(outcome(wrong), Outcome::Failed(_)), "{wrong}");
        }
    }

    #[test]
    fn an_unknown_command_is_a_skip() {
        assert!(matches!(outcome("compute 1 1 1"), Outcome::Skipped(_)));
    }
}
