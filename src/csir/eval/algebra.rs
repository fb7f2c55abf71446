//! Linear algebra and geometry.

use super::scalar::rounded;
use super::{Operand, Output};
use crate::csir::Op;

pub(super) fn compute(op: Op, operands: &[Operand], out: &mut Output) {
    let [a, b, c] = [0, 1, 2].map(|position| operands[position.min(operands.len() - 1)]);
    let kind = a.shape.scalar;
    let (columns, rows) = (usize::from(a.shape.columns), usize::from(a.shape.rows));
    // Rounds at each step, as a sum that must be exact does.
    let sum = |count, term: &dyn Fn(usize) -> f64| {
        (1..count).fold(rounded(kind, term(0)), |sum, k| rounded(kind, sum + rounded(kind, term(k))))
    };
    let dot = |x: Operand, y: Operand| sum(rows, &|k| x.real(k) * y.real(k));
    let norm = |part: &dyn Fn(usize) -> f64| libm::sqrt(sum(rows, &|k| part(k) * part(k)));
    let mut give = |count, component: &dyn Fn(usize) -> f64| (0..count).for_each(|i| out.real(kind, component(i)));
    match op {
        Op::VectorTimesScalar | Op::MatrixTimesScalar => give(a.len(), &|i| a.real(i) * b.real(0)),
        Op::MatrixTimesVector | Op::MatrixTimesMatrix => give(rows * usize::from(b.shape.columns), &|i| {
            sum(columns, &|k| a.real(k * rows + i % rows) * b.real(i / rows * columns + k))
        }),
        Op::VectorTimesMatrix | Op::Dot => {
            give(b.shape.columns.into(), &|i| sum(rows, &|k| a.real(k) * b.real(i * rows + k)));
        }
        Op::OuterProduct => give(rows * b.len(), &|i| a.real(i % rows) * b.real(i / rows)),
        Op::Transpose => give(a.len(), &|i| a.real(i % columns * rows + i / columns)),
        Op::Determinant => give(1, &|_| determinant(a)),
        Op::Inverse => {
            let determinant = determinant(a);
            give(a.len(), &|i| cofactor(a, i % rows, i / rows) / determinant);
        }
        Op::Norm => give(1, &|_| norm(&|k| a.real(k))),
        Op::Distance => give(1, &|_| norm(&|k| a.real(k) - b.real(k))),
        Op::Normalize => give(rows, &|i| a.real(i) / norm(&|k| a.real(k))),
        Op::Reflect => give(rows, &|i| a.real(i) - 2.0 * dot(a, b) * b.real(i)),
        Op::FaceForward => give(rows, &|i| if dot(b, c) < 0.0 { a.real(i) } else { -a.real(i) }),
        Op::Cross => {
            give(3, &|i| a.real((i + 1) % 3) * b.real((i + 2) % 3) - a.real((i + 2) % 3) * b.real((i + 1) % 3));
        }
        _ => {
            let (cosine, eta) = (dot(a, b), c.real(0));
            let k = 1.0 - eta * eta * (1.0 - cosine * cosine);
            give(rows, &|i| if k < 0.0 { 0.0 } else { eta * a.real(i) - (eta * cosine + libm::sqrt(k)) * b.real(i) });
        }
    }
}

fn determinant(matrix: Operand) -> f64 {
    (0..matrix.shape.rows.into()).map(|row| matrix.real(row) * cofactor(matrix, 0, row)).sum()
}

fn cofactor(matrix: Operand, column: usize, row: usize) -> f64 {
    let size = usize::from(matrix.shape.rows);
    let minor = |c: usize, r: usize| matrix.real((c + usize::from(c >= column)) * size + r + usize::from(r >= row));
    let cross = |c, r0, r1| minor(c, r0) * minor(c + 1, r1) - minor(c, r1) * minor(c + 1, r0);
    let value = match size {
        2 => minor(0, 0),
        3 => cross(0, 0, 1),
        _ => (0..3).map(|r| minor(0, r) * cross(1, (r + 1) % 3, (r + 2) % 3)).sum(),
    };
    if (column + row).is_multiple_of(2) { value } else { -value }
}
