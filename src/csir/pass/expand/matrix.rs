//! Linear algebra, on columns.

use super::cross;
use crate::csir::Op;
use crate::csir::pass::term::Term;

/// The columns of a matrix. A vector or a scalar is one column.
pub(in crate::csir::pass) type Columns<'a> = heapless::Vec<Term<'a>, 4>;

/// The columns that `op` gives, where `b` is its last operand.
#[inline(never)]
pub(in crate::csir::pass) fn expand<'a>(op: Op, a: &[Term<'a>], b: &[Term<'a>]) -> Option<Columns<'a>> {
    let (&first, &second) = (a.first()?, b.first()?);
    Some(match op {
        Op::MatrixTimesScalar => columns(a.len(), &|column| a[column] * second),
        Op::MatrixTimesVector | Op::MatrixTimesMatrix => columns(b.len(), &|column| transform(a, b[column])),
        Op::VectorTimesMatrix => columns(1, &|_| Term::gather(b.len() as u8, &|row| first.dot(b[usize::from(row)]))),
        Op::OuterProduct => columns(second.rows().into(), &|column| first * second.at(column as u8)),
        Op::Transpose => transpose(a),
        Op::Determinant => Columns::from_array([cofactors(a)?[0].dot(first)]),
        Op::Inverse => {
            let cofactors = cofactors(a)?;
            let determinant = cofactors[0].dot(first);
            let scale = determinant.like(1.0) / determinant;
            transpose(&columns(a.len(), &|column| cofactors[column] * scale))
        }
        _ => return None,
    })
}

#[inline(never)]
fn columns<'a>(count: usize, column: &dyn Fn(usize) -> Term<'a>) -> Columns<'a> {
    (0..count).map(column).collect()
}

fn transform<'a>(matrix: &[Term<'a>], vector: Term<'a>) -> Term<'a> {
    (1..matrix.len()).fold(matrix[0] * vector.at(0), |sum, column| sum + matrix[column] * vector.at(column as u8))
}

fn transpose<'a>(matrix: &[Term<'a>]) -> Columns<'a> {
    let row = |row| Term::gather(matrix.len() as u8, &|column| matrix[usize::from(column)].at(row as u8));
    columns(matrix[0].rows().into(), &row)
}

/// For each column of a square matrix, the vector at right angles to the others whose product with it is the
/// determinant.
#[inline(never)]
fn cofactors<'a>(matrix: &[Term<'a>]) -> Option<Columns<'a>> {
    Some(match *matrix {
        [a, b] => Columns::from_array([b.at(1).join(-b.at(0)), (-a.at(1)).join(a.at(0))]),
        [a, b, c] => Columns::from_array([cross(b, c), cross(c, a), cross(a, b)]),
        [a, b, c, d] => {
            let (left, right) = (Plane::through(a, b), Plane::through(c, d));
            Columns::from_array([
                right.normal_with(b),
                -right.normal_with(a),
                left.normal_with(d),
                -left.normal_with(c),
            ])
        }
        _ => return None,
    })
}

/// The six minors of two vectors of four components.
struct Plane<'a> {
    /// Those without the last component.
    spatial: Term<'a>,
    /// Those with it.
    mixed: Term<'a>,
}

impl<'a> Plane<'a> {
    const XYZ: [u8; 3] = [0, 1, 2];

    fn through(a: Term<'a>, b: Term<'a>) -> Self {
        let (a_xyz, b_xyz) = (a.pick(&Self::XYZ), b.pick(&Self::XYZ));
        Self { spatial: cross(a_xyz, b_xyz), mixed: a_xyz * b.at(3) - b_xyz * a.at(3) }
    }

    /// The vector at right angles to the plane and to `third`.
    fn normal_with(&self, third: Term<'a>) -> Term<'a> {
        let xyz = third.pick(&Self::XYZ);
        (cross(xyz, self.mixed) + self.spatial * third.at(3)).join(-xyz.dot(self.spatial))
    }
}
