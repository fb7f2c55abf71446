//! The inputs, outputs and uniforms of a case.

use std::fmt;

use anyhow::{Context, Result, ensure};
use chrisgfx::csir::Scalar;

/// A scalar, vector or matrix type, which prints as in GLSL.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Type {
    pub scalar: Scalar,
    pub columns: usize,
    pub rows: usize,
}

impl Type {
    pub fn named(name: &str) -> Result<Self> {
        let kinds = [Scalar::Float, Scalar::Int, Scalar::Uint, Scalar::Bool];
        let vectors = kinds.into_iter().flat_map(|scalar| (1..=4).map(move |rows| Self { scalar, columns: 1, rows }));
        let matrices =
            (2..=4).flat_map(|columns| (2..=4).map(move |rows| Self { scalar: Scalar::Float, columns, rows }));
        vectors.chain(matrices).find(|ty| ty.to_string() == name).with_context(|| format!("unknown type '{name}'"))
    }

    pub fn is_float(self) -> bool {
        self.scalar == Scalar::Float
    }

    /// The type in which it crosses from one stage to the next.
    pub fn as_float(self) -> Self {
        Self { scalar: Scalar::Float, ..self }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scalar: &str = self.scalar.into();
        match (self.columns, self.rows) {
            (1, 1) => f.write_str(scalar),
            (1, rows) if self.is_float() => write!(f, "vec{rows}"),
            (1, rows) => write!(f, "{scalar:.1}vec{rows}"),
            (columns, rows) if columns == rows => write!(f, "mat{columns}"),
            (columns, rows) => write!(f, "mat{columns}x{rows}"),
        }
    }
}

pub struct Value {
    pub name: String,
    pub ty: Type,
    /// The components for each draw, or for all of them.
    pub rows: Vec<Vec<f64>>,
}

impl Value {
    /// `text` is one literal or constructor, or several as in `[ a | b ]`.
    pub fn parse(name: &str, ty: Type, text: &str) -> Result<Self> {
        let text: String = text.lines().filter_map(|line| line.split('#').next()).collect();
        let row = |text: &str| {
            let components = text.split_once('(').map_or(text, |(_, inside)| inside).replace([')', '[', ']'], "");
            let row: Vec<_> = components.split(',').map(component).collect::<Result<_>>()?;
            ensure!(row.len() == ty.columns * ty.rows, "'{}' is no {ty}", text.trim());
            Ok(row)
        };
        Ok(Self { name: name.into(), ty, rows: text.split('|').map(row).collect::<Result<_>>()? })
    }

    pub fn row(&self, row: usize) -> &[f64] {
        self.rows.get(row).unwrap_or(&self.rows[0])
    }

    /// The name under which it crosses an interface: its own if it is a float, and else one with `prefix`.
    pub fn carrier(&self, prefix: &str) -> String {
        if self.ty.is_float() { self.name.clone() } else { format!("{prefix}{}", self.name) }
    }
}

fn component(text: &str) -> Result<f64> {
    match text.trim() {
        "true" => Ok(1.0),
        "false" => Ok(0.0),
        number => number.replace([' ', 'u'], "").parse().with_context(|| format!("'{number}' is no number")),
    }
}
