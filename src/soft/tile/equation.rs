//! Numbers that change evenly across a tile.

use super::coords::PixelCoords;
use crate::soft::simd::{F32, Lanes, Words};

/// A number that changes evenly across the tile. It never falls where its steps say that it rises, even by rounding.
#[derive(Clone, Copy)]
pub(super) struct PlaneEquation<S: Lanes> {
    /// At the centre of the tile's first pixel.
    pub start: F32<S>,
    pub step_x: F32<S>,
    pub step_y: F32<S>,
}

/// A plane equation, along one column.
#[derive(Clone, Copy)]
pub(super) struct Column<S: Lanes> {
    start: F32<S>,
    step: F32<S>,
}

impl<S: Lanes> PlaneEquation<S> {
    #[inline(always)]
    pub fn load(simd: S, [start, step_x, step_y]: &[Words; 3]) -> Self {
        Self { start: simd.load_float(start), step_x: simd.load_float(step_x), step_y: simd.load_float(step_y) }
    }

    #[inline(always)]
    pub fn words(&self) -> [Words; 3] {
        [self.start.words(), self.step_x.words(), self.step_y.words()]
    }

    #[inline(always)]
    pub fn times(&self, factor: F32<S>) -> Self {
        Self { start: self.start * factor, step_x: self.step_x * factor, step_y: self.step_y * factor }
    }

    /// The number that has `values` at the corners with these `weights`. Rounding errs by a share of how far the
    /// values are from `base`, so if all equal that, it is exact.
    #[inline(always)]
    pub fn through(weights: &[Self; 3], values: [F32<S>; 3], base: F32<S>) -> Self {
        let mut sum = weights[0].times(values[0] - base);
        for corner in 1..3 {
            let rise = values[corner] - base;
            sum.start = weights[corner].start.mul_add(rise, sum.start);
            sum.step_x = weights[corner].step_x.mul_add(rise, sum.step_x);
            sum.step_y = weights[corner].step_y.mul_add(rise, sum.step_y);
        }
        Self { start: sum.start + base, ..sum }
    }

    #[inline(always)]
    pub fn column(&self, x: F32<S>) -> Column<S> {
        Column { start: self.step_x.mul_add(x, self.start), step: self.step_y }
    }

    /// Every way to a pixel ends here, so that its value does not depend on which it took.
    #[inline(always)]
    pub fn at(&self, [x, y]: [F32<S>; 2]) -> F32<S> {
        self.column(x).at(y)
    }
}

impl<S: Lanes> Column<S> {
    #[inline(always)]
    pub fn at(&self, y: F32<S>) -> F32<S> {
        self.step.mul_add(y, self.start)
    }
}

/// A triangle's depth, rounded as its format keeps it.
#[derive(Clone, Copy)]
pub(super) struct DepthPlane<S: Lanes> {
    /// It is less than the depth by `rounding`, which is [`Pass::depth_rounding`](crate::soft::pass::Pass).
    start: F32<S>,
    pub step_x: F32<S>,
    pub step_y: F32<S>,
    rounding: F32<S>,
}

#[derive(Clone, Copy)]
pub(super) struct DepthColumn<S: Lanes> {
    column: Column<S>,
    rounding: F32<S>,
}

impl<S: Lanes> DepthPlane<S> {
    #[inline(always)]
    pub fn new(PlaneEquation { start, step_x, step_y }: PlaneEquation<S>, rounding: F32<S>) -> Self {
        Self { start: start - rounding, step_x, step_y, rounding }
    }

    #[inline(always)]
    pub fn column(&self, x: F32<S>) -> DepthColumn<S> {
        let Self { start, step_x, step_y, rounding } = *self;
        DepthColumn { column: PlaneEquation { start, step_x, step_y }.column(x), rounding }
    }

    #[inline(always)]
    pub fn in_block(&self, coords: &PixelCoords, block: u8) -> F32<S> {
        let simd = self.start.simd();
        self.column(coords.x(simd, block)).at(coords.y(simd, block))
    }
}

impl<S: Lanes> DepthColumn<S> {
    #[inline(always)]
    pub fn at(&self, y: F32<S>) -> F32<S> {
        self.column.at(y) + self.rounding
    }
}
