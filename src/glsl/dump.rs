//! The syntax tree as text.

use core::fmt;

use super::sampler::SAMPLERS;
use super::tree::{BasicType, NodeKind, Tree};
use crate::csir::{Scalar, Shape};

impl fmt::Display for Tree<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "ast {}", self.nodes.len())?;
        self.nodes.iter().enumerate().try_for_each(|(position, node)| {
            write!(f, "{position} {}", <&str>::from(node.kind))?;
            self.write_detail(node.kind, f)?;
            writeln!(f)
        })
    }
}

impl Tree<'_> {
    fn write_detail(&self, kind: NodeKind, f: &mut fmt::Formatter) -> fmt::Result {
        let word: &str = match kind {
            NodeKind::Int(value) => return write!(f, " {value}"),
            NodeKind::Uint(value) | NodeKind::Call { arguments: value } => return write!(f, " {value}"),
            NodeKind::Float(value) => return write!(f, " {value:?}"),
            NodeKind::Bool(value) => return write!(f, " {value}"),
            NodeKind::Type(ty) => return write!(f, " {ty}"),
            NodeKind::Unary(operator) => return write!(f, " {operator:?}"),
            NodeKind::Binary(operator) | NodeKind::Assign(Some(operator)) => operator.into(),
            NodeKind::ShortCircuit(operator) | NodeKind::Logical(operator) => operator.into(),
            NodeKind::Qualifier(qualifier) => qualifier.into(),
            NodeKind::DefaultPrecision(precision) => precision.into(),
            NodeKind::Name(name)
            | NodeKind::Field(name)
            | NodeKind::CallStart(name)
            | NodeKind::Layout(name)
            | NodeKind::LayoutValue(name)
            | NodeKind::TypeName(name)
            | NodeKind::StructStart(Some(name))
            | NodeKind::Declarator(name)
            | NodeKind::InterfaceStart(name)
            | NodeKind::Invariant(name)
            | NodeKind::FunctionName(name) => self.symbols.text(name),
            _ => return Ok(()),
        };
        write!(f, " {word}")
    }
}

/// Its keyword.
impl fmt::Display for BasicType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shape = match *self {
            Self::Plain(ty) => ty.shape(),
            Self::Sampler(ty) => {
                return SAMPLERS
                    .iter()
                    .filter(|sampler| sampler.ty == ty)
                    .try_for_each(|sampler| f.write_str(sampler.keyword));
            }
        };
        match shape {
            None => f.write_str("void"),
            Some(Shape { scalar, columns: 1, rows: 1 }) => f.write_str(scalar.into()),
            Some(Shape { scalar: Scalar::Float, columns: 1, rows }) => write!(f, "vec{rows}"),
            Some(Shape { scalar, columns: 1, rows }) => write!(f, "{:.1}vec{rows}", <&str>::from(scalar)),
            Some(Shape { columns, rows, .. }) if columns == rows => write!(f, "mat{columns}"),
            Some(Shape { columns, rows, .. }) => write!(f, "mat{columns}x{rows}"),
        }
    }
}
