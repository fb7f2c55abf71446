//! dEQP's `.test` files: cases whose shaders check their own results, and draw white if they are right.

mod parse;
mod template;
mod value;

use anyhow::{Context, Result, bail, ensure};
use chrisgfx::csir::Stage;
use chrisgfx::gfx3d::{Clear, Draw, Primitive};
use chrisgfx::program::Program;

use crate::canvas::{Canvas, Column};
use crate::case::{Case, Suite, is_refused_link, skip};
use crate::stages::{Api, expect_compile_error, expect_link_error};
use parse::{Description, Expect};
use value::Value;

const TARGET_SIZE: [u32; 2] = [8, 8];

pub fn cases(file: &str, text: &str) -> Result<Vec<Case>> {
    let case = |description: Description| {
        Case::new(format!("{file}:{}", description.name), Suite::Deqp, move |canvas| description.run(canvas))
    };
    Ok(parse::parse(text)?.into_iter().map(case).collect())
}

/// The two sources of one program.
struct Sources {
    vertex: String,
    fragment: String,
    /// The stage that is under test, if the other is our own.
    tested: Option<Stage>,
}

impl Description {
    fn run(&self, canvas: &mut Canvas) -> Result<()> {
        if let Some(requirement) = self.requirements.iter().find(|&it| it != "full_glsl_es_100_support") {
            return Err(skip(format_args!("requires {requirement}")));
        }
        let programs = match &self.both {
            None => vec![(self.vertex_source(&self.vertex), self.fragment_source(&self.fragment), None)],
            Some(source) => vec![
                (self.vertex_source(source), self.judging_fragment_source(), Some(Stage::Vertex)),
                (self.feeding_vertex_source(), self.fragment_source(source), Some(Stage::Fragment)),
            ],
        };
        let mut outcome = Ok(());
        for (vertex, fragment, tested) in programs {
            let sources = Sources { vertex, fragment, tested };
            match self.run_program(&sources, canvas) {
                Ok(()) => {}
                Err(error) if is_refused_link(&error) => outcome = Err(error),
                Err(error) => {
                    let stage = tested.map_or("both stages", Into::into);
                    bail!("{stage}: {error:#}\n\n\n{}\n{}", sources.vertex, sources.fragment)
                }
            }
        }
        outcome
    }

    fn run_program(&self, sources: &Sources, canvas: &mut Canvas) -> Result<()> {
        let vertex = Api::Es.compile(Stage::Vertex, &sources.vertex);
        let fragment = Api::Es.compile(Stage::Fragment, &sources.fragment);
        let shaders = match sources.tested {
            Some(Stage::Vertex) => fragment.map(|fragment| vertex.map(|vertex| (vertex, fragment)))?,
            Some(_) => vertex.map(|vertex| fragment.map(|fragment| (vertex, fragment)))?,
            None => vertex.and_then(|vertex| Ok((vertex, fragment?))),
        };
        if self.expect == Expect::CompileFail || self.expect == Expect::CompileOrLinkFail && shaders.is_err() {
            return expect_compile_error(shaders);
        }
        let (vertex, fragment) = shaders?;
        let linked = Api::Es.link(&vertex, &fragment);
        match self.expect {
            Expect::Pass => self.draw(&linked?, sources.tested == Some(Stage::Fragment), canvas),
            Expect::BuildSuccessful => Ok(linked.map(drop)?),
            _ => expect_link_error(linked),
        }
    }

    /// With `is_fed`, the inputs go through a vertex shader of our own.
    fn draw(&self, program: &Program, is_fed: bool, canvas: &mut Canvas) -> Result<()> {
        let mut frame = canvas.begin(program, TARGET_SIZE)?;
        for row in 0..self.outputs.first().map_or(1, |output| output.rows.len()) {
            let references = self.outputs.iter().map(|output| (format!("ref_{}", output.name), output));
            for (name, value) in self.uniforms.iter().map(|uniform| (uniform.name.clone(), uniform)).chain(references) {
                // A source need not declare what it has no use for.
                if let Some(location) = frame.reflection.uniform_location(&name) {
                    program.set_at(location, value.row(row)).context(name)?;
                }
            }
            let mut columns = vec![Column::rectangle("dEQP_Position", [-1.0, -1.0, 2.0, 2.0])];
            for input in &self.inputs {
                let name = if is_fed { format!("a_{}", input.name) } else { input.carrier("a_") };
                columns.extend(attribute(&name, input, row));
            }
            frame.client.clear(frame.context, &Clear::all([0.125, 0.25, 0.5, 1.0]))?;
            frame.draw(&columns, 4, &Draw { primitive: Primitive::TriangleStrip, ..Draw::default() })?;
            let wrong = frame.colors()?.into_iter().find(|pixel| pixel[..3] != [255; 3]);
            ensure!(wrong.is_none(), "row {row} draws {:?}, not white", wrong.unwrap_or_default());
        }
        Ok(())
    }
}

/// Each column of an input, the same at all four corners.
fn attribute(name: &str, input: &Value, row: usize) -> Vec<Column> {
    let floats: Vec<_> = input.row(row).iter().map(|&component| component as f32).collect();
    let column =
        |(part, values): (u32, &[f32])| Column { part, ..Column::floats(name, values.len(), &values.repeat(4)) };
    (0..).zip(floats.chunks(input.ty.rows)).map(column).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::case::{Outcome, outcome_of};

    fn passes(header: &str) -> bool {
        let source = "precision mediump float;\n${DECLARATIONS}\nvoid main() { ${SETUP} b = 2 * a; ${OUTPUT} }";
        let text = format!("case c\n{header}\nboth \"\"\n{source}\n\"\"\nend");
        outcome_of(&cases("", &text).unwrap()[0]) == Outcome::Passed
    }

    #[test]
    fn every_row_and_the_expectation_count() {
        assert!(passes("values { input int a = [ 1 | -3 ]; output int b = [ 2 | -6 ]; }"));
        assert!(!passes("values { input int a = [ 1 | -3 ]; output int b = [ 2 | -5 ]; }"));
        assert!(!passes("expect compile_fail\nvalues { input int a = 1; output int b = 2; }"));
        assert!(passes("expect compile_fail\nvalues { input int a = 1; output float b = 2.0; }"));
    }
}
