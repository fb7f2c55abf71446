//! OpenGL's numbers for the types of GLSL ES.

use crate::csir::{Dimension, Scalar, Shape, TextureType};
use crate::gl::consts::*;

pub(super) fn of_shape(Shape { scalar, columns, rows }: Shape) -> u32 {
    const MATRICES: [[u32; 3]; 3] = [
        [FLOAT_MAT2, FLOAT_MAT2X3, FLOAT_MAT2X4],
        [FLOAT_MAT3X2, FLOAT_MAT3, FLOAT_MAT3X4],
        [FLOAT_MAT4X2, FLOAT_MAT4X3, FLOAT_MAT4],
    ];
    if columns > 1 {
        return MATRICES[usize::from(columns - 2)][usize::from(rows - 2)];
    }
    let vectors = match scalar {
        Scalar::Bool => [BOOL, BOOL_VEC2, BOOL_VEC3, BOOL_VEC4],
        Scalar::Int => [INT, INT_VEC2, INT_VEC3, INT_VEC4],
        Scalar::Uint => [UNSIGNED_INT, UNSIGNED_INT_VEC2, UNSIGNED_INT_VEC3, UNSIGNED_INT_VEC4],
        Scalar::Float | Scalar::Double => [FLOAT, FLOAT_VEC2, FLOAT_VEC3, FLOAT_VEC4],
    };
    vectors[usize::from(rows - 1)]
}

pub(super) fn of_sampler(ty: TextureType) -> u32 {
    let [float, shadow, int, uint] = match (ty.dimension, ty.arrayed) {
        (Dimension::Cube, _) => [SAMPLER_CUBE, SAMPLER_CUBE_SHADOW, INT_SAMPLER_CUBE, UNSIGNED_INT_SAMPLER_CUBE],
        (Dimension::D3, _) => [SAMPLER_3D, SAMPLER_3D, INT_SAMPLER_3D, UNSIGNED_INT_SAMPLER_3D],
        (_, true) => [SAMPLER_2D_ARRAY, SAMPLER_2D_ARRAY_SHADOW, INT_SAMPLER_2D_ARRAY, UNSIGNED_INT_SAMPLER_2D_ARRAY],
        (_, false) => [SAMPLER_2D, SAMPLER_2D_SHADOW, INT_SAMPLER_2D, UNSIGNED_INT_SAMPLER_2D],
    };
    match ty.texel {
        Scalar::Int => int,
        Scalar::Uint => uint,
        _ if ty.shadow => shadow,
        _ => float,
    }
}
