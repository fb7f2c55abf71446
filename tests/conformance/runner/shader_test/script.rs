//! The commands of a `[test]` section.

use anyhow::{Context, Result};
use chrisgfx::gfx3d::{Clear, Compare, Draw, Primitive};
use chrisgfx::program::Program;

use crate::canvas::{Column, Frame};
use crate::case::skip;

pub struct Script<'s> {
    pub frame: Frame<'s>,
    program: &'s Program,
    pub size: [u32; 2],
    pub sources: &'s [String],
    vertex_data: Vec<Column>,
    clear: Clear,
    pub tolerance: [f32; 4],
    /// What was read back since the last draw or clear.
    pub colors: Option<Vec<[u8; 4]>>,
}

impl<'s> Script<'s> {
    pub fn new(
        frame: Frame<'s>,
        program: &'s Program,
        size: [u32; 2],
        sources: &'s [String],
        vertex_data: Vec<Column>,
    ) -> Result<Self> {
        // In OpenGL every sampler starts on unit 0.
        frame.reflection.samplers().try_for_each(|sampler| program.set_sampler(sampler.name, 0))?;
        let (clear, tolerance) = (Clear::all([0.0; 4]), [0.01; 4]);
        Ok(Self { frame, program, size, sources, vertex_data, clear, tolerance, colors: None })
    }

    pub fn run(&mut self, line: &str) -> Result<()> {
        let words: Vec<_> = line.split([' ', '\t', ',', ';', '(', ')']).filter(|word| !word.is_empty()).collect();
        let context = self.frame.context;
        match &words[..] {
            ["link", "success"] | ["enable", "GL_PROGRAM_POINT_SIZE"] => {}
            ["enable", "GL_DEPTH_TEST"] => self.frame.client.state(context)?.depth_test = Some(Compare::Less),
            ["tolerance", rest @ ..] => self.tolerance = floats(rest)?,
            ["uniform", ty, name, values @ ..] => self.uniform(ty, name, values)?,
            ["ortho"] => self.ortho([0.0, self.size[0] as f32, 0.0, self.size[1] as f32])?,
            ["ortho", rest @ ..] => self.ortho(floats(rest)?)?,
            ["color", rest @ ..] => {
                if let Some(location) = self.frame.attribute("gl_Color") {
                    self.frame.client.set_attribute(context, location, Some(floats(rest)?))?;
                }
            }
            ["clear", "color", rest @ ..] => self.clear.color = Some(floats(rest)?),
            ["clear", "depth", depth] => self.clear.depth = Some(depth.parse()?),
            ["clear"] => {
                self.colors = None;
                self.frame.client.clear(context, &self.clear)?;
            }
            ["draw", rest @ ..] => {
                self.colors = None;
                self.draw(rest)?;
            }
            ["probe", rest @ ..] => self.probe(rest, false)?,
            ["relative", "probe", rest @ ..] => self.probe(rest, true)?,
            ["texture", rest @ ..] => self.texture(rest)?,
            ["texparameter", _, name, value] => self.texture_parameter(name, value)?,
            _ => return Err(unknown("", &words)),
        }
        Ok(())
    }

    fn uniform(&mut self, ty: &str, name: &str, words: &[&str]) -> Result<()> {
        if self.frame.reflection.samplers().any(|sampler| sampler.name == name) {
            let [unit] = floats(words)?;
            return Ok(self.program.set_sampler(name, unit as u32)?);
        }
        let sizes: Vec<_> = ty.chars().filter_map(|size| size.to_digit(10)).collect();
        let count = sizes.iter().product::<u32>().pow(if ty.starts_with("mat") && sizes.len() == 1 { 2 } else { 1 });
        let is_float = !ty.starts_with(['i', 'u']);
        // Some files give too many numbers, and some too few.
        let words = words.iter().chain(std::iter::repeat(&"0")).take(count as usize);
        let values: Vec<_> = words.map(|word| number(word, is_float)).collect::<Result<_>>()?;
        Ok(self.program.set(name, &values)?)
    }

    /// Sets the projection. The model-view matrix stays the identity.
    fn ortho(&mut self, [left, right, bottom, top]: [f32; 4]) -> Result<()> {
        let (width, height) = (right - left, top - bottom);
        let matrix = [
            [2.0 / width, 0.0, 0.0, 0.0],
            [0.0, 2.0 / height, 0.0, 0.0],
            [0.0, 0.0, -1.0, 0.0],
            [-(right + left) / width, -(top + bottom) / height, 0.0, 1.0],
        ];
        let names = ["gl_ProjectionMatrix", "gl_ModelViewProjectionMatrix"];
        let mut used = names.iter().filter_map(|name| self.frame.reflection.uniform_location(name));
        Ok(used.try_for_each(|location| self.program.set_at(location, matrix.as_flattened()))?)
    }

    fn draw(&mut self, words: &[&str]) -> Result<()> {
        match words {
            ["rect", "tex", rest @ ..] => {
                let [x, y, width, height, s, t, across, up] = floats(rest)?;
                self.rectangle([x, y, width, height], Some([s, t, across, up]))
            }
            ["rect", "ortho", rest @ ..] => {
                let ([x, y, width, height], [across, up]) =
                    (floats(rest)?, self.size.map(|pixels| 2.0 / pixels as f32));
                self.rectangle([x * across - 1.0, y * up - 1.0, width * across, height * up], None)
            }
            ["rect", rest @ ..] => self.rectangle(floats(rest)?, None),
            ["arrays", "instanced", mode, first, count, instances] => self.arrays(mode, first, count, instances),
            ["arrays", mode, first, count] => self.arrays(mode, first, count, "1"),
            _ => Err(unknown("draw ", words)),
        }
    }

    fn rectangle(&mut self, corners: [f32; 4], coordinates: Option<[f32; 4]>) -> Result<()> {
        let positions = ["piglit_vertex", "gl_Vertex"].map(|name| (name, Some(corners)));
        let coordinates = ["piglit_texcoord", "gl_MultiTexCoord0"].map(|name| (name, coordinates));
        let mut columns: Vec<_> = positions
            .into_iter()
            .chain(coordinates)
            .filter_map(|(name, area)| Some(Column::rectangle(name, area?)))
            .collect();
        // Failing those names, the position is whatever has location 0.
        if columns[..2].iter().all(|column| self.frame.attribute(&column.name).is_none()) {
            let first = self.frame.reflection.attributes().find(|attribute| attribute.location == 0);
            let first = first.filter(|attribute| !attribute.name.starts_with("gl_"));
            columns.extend(first.map(|attribute| Column::rectangle(attribute.name, corners)));
        }
        self.frame.draw(&columns, 4, &Draw { primitive: Primitive::TriangleStrip, ..Draw::default() })
    }

    fn arrays(&mut self, mode: &str, first: &str, count: &str, instances: &str) -> Result<()> {
        let primitive = match mode {
            "GL_POINTS" => Primitive::Points,
            "GL_LINES" => Primitive::Lines,
            "GL_LINE_STRIP" => Primitive::LineStrip,
            "GL_LINE_LOOP" => Primitive::LineLoop,
            "GL_TRIANGLES" => Primitive::Triangles,
            "GL_TRIANGLE_STRIP" => Primitive::TriangleStrip,
            "GL_TRIANGLE_FAN" => Primitive::TriangleFan,
            _ => return Err(unknown("draw arrays ", &[mode])),
        };
        let (first, count): (u32, u32) = (first.parse()?, count.parse()?);
        let draw = Draw { primitive, first, count: Some(count), instances: instances.parse()?, instance_mesh: None };
        self.frame.draw(&self.vertex_data, (first + count) as usize, &draw)
    }
}

/// A skip for the command that starts with `prefix` and goes on with `words`.
pub fn unknown(prefix: &str, words: &[&str]) -> anyhow::Error {
    skip(format_args!("the command '{prefix}{}'", words.first().unwrap_or(&"")))
}

/// A hexadecimal number stands for the bits of a float.
pub fn number(word: &str, is_float: bool) -> Result<f64> {
    let value = match word.strip_prefix("0x").map(|digits| u32::from_str_radix(digits, 16)).transpose()? {
        Some(bits) if is_float => f32::from_bits(bits).into(),
        Some(bits) => bits.into(),
        None => word.strip_suffix('f').filter(|_| !word.ends_with("inf")).unwrap_or(word).parse()?,
    };
    Ok(value)
}

/// The first `N` words as numbers. Some files give more.
pub fn floats<const N: usize>(words: &[&str]) -> Result<[f32; N]> {
    let mut values = [0.0; N];
    for (value, word) in values.iter_mut().zip(words.get(..N).context("too few numbers")?) {
        *value = number(word, true)? as f32;
    }
    Ok(values)
}
