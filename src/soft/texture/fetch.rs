//! The look-ups that do not filter: one texel by its number, and the size.

use super::address::Footprint;
use super::detail::{Extent, Levels};
use super::job::{Job, Note, Offsets};
use super::unit::Level;
use super::{read, upright};
use crate::csir::Dimension;
use crate::soft::simd::{I32, Lanes, apart};

/// The level nearest to the one that an `argument` names.
#[inline(always)]
fn extent<'a, S: Lanes>(job: &Job<'a, S>, argument: Option<usize>) -> Extent<'a> {
    let (simd, last) = (job.simd, job.texture.descriptor.levels as i32 - 1);
    let mut levels = Levels::Shared(0);
    if let Some(argument) = argument.filter(|_| last > 0) {
        if let Some(level) = job.operands.lanes_agree(simd, argument) {
            levels = Levels::Shared(level.cast_signed().min(last).max(0).cast_unsigned());
        } else {
            levels = Levels::ByLane;
            for vector in job.vectors() {
                let level = job.operands.argument(argument).get_int(simd, vector);
                job.note(Note::Level).set_int(vector, level.clamp(0, last));
            }
        }
    }
    Extent::new(job, levels, 0, &job.texture.levels)
}

#[inline(always)]
fn layers<S: Lanes>(job: &Job<S>, extent: &Extent, vector: usize) -> I32<S> {
    if job.lookup.dimension == Dimension::D3 {
        extent.along(job, 2, vector).truncate_to_int()
    } else {
        job.simd.int(job.texture.descriptor.layers as i32)
    }
}

#[inline(always)]
pub(super) fn size<S: Lanes>(job: &Job<S>) {
    let extent = &extent(job, (job.lookup.dimension != Dimension::Rect).then_some(0));
    for vector in job.vectors() {
        let ([width, height], layers) = (extent.size(job, vector).unpair(), layers(job, extent, vector));
        job.operands.result(0).set_int(vector, width);
        job.operands.result(1).set_int(vector, if job.lookup.dimension == Dimension::D1 { layers } else { height });
        job.operands.result(2).set_int(vector, layers);
    }
}

/// Gives zeros outside the texture.
#[inline(always)]
pub(super) fn fetch<S: Lanes>(job: &Job<S>, offsets: &mut Offsets) {
    let (simd, outside) = (job.simd, job.note(Note::Mix));
    let mut any_outside = false;
    let is_upright = match upright_level(job) {
        Some(level) => {
            let offsets = &mut *offsets;
            apart!(simd.outlined_on(job, upright::fetch(job, level, offsets)))
        }
        None => false,
    };
    if !is_upright {
        any_outside = apart!(simd.confined(note_offsets(job, offsets)));
        read::tap(job, Footprint::One, job.texels.bytes, offsets, None);
    }
    job.complete();
    for position in (0..4).filter(|&position| any_outside && job.operands.wants(position)) {
        let result = job.operands.result(position);
        for vector in job.vectors() {
            result.set_int(vector, outside.get_int(simd, vector).not_and(result.get_int(simd, vector)));
        }
    }
}

/// The level that all lanes read, if it exists and they may lie upright on it.
#[inline(always)]
fn upright_level<'a, S: Lanes>(job: &Job<'a, S>) -> Option<&'a Level> {
    if job.lookup.dimension != Dimension::D2 || job.lookup.arrayed || !upright::is_likely(job) {
        return None;
    }
    let number = job.operands.lanes_agree(job.simd, job.lookup.coordinates())?;
    job.texture.levels.get(number as usize).filter(|_| number < job.texture.descriptor.levels)
}

/// Also notes the mask of the lanes that are outside, and tells whether there are any.
#[inline(always)]
fn note_offsets<S: Lanes>(job: &Job<S>, offsets: &mut Offsets) -> bool {
    let &Job { simd, texture, lookup, operands, .. } = job;
    let extent = &extent(job, Some(lookup.coordinates()));
    let (columns, levels) = (operands.argument(0), operands.argument(lookup.coordinates()));
    let rows = (lookup.axes() > 1).then(|| operands.argument(1));
    let slices = (lookup.arrayed || lookup.axes() > 2).then(|| operands.argument(lookup.coordinates() - 1));
    let mut any_outside = simd.int(0);
    for vector in job.vectors() {
        let (size, level) = (extent.size(job, vector), levels.get_int(simd, vector));
        let [width, height] = size.unpair();
        // A sign is set where a number is negative, or past the last.
        let mut number = columns.get_int(simd, vector) + i32::from(lookup.offset[0]);
        let mut signs =
            level | (simd.int(texture.descriptor.levels as i32 - 1) - level) | number | (width - 1 - number);
        if let Some(rows) = rows {
            let row = rows.get_int(simd, vector) + i32::from(lookup.offset[1]);
            signs = signs | row | (height - 1 - row);
            number = number + row.dot_16(width);
        }
        if let Some(slices) = slices {
            let layer = slices.get_int(simd, vector) + i32::from(lookup.offset[2]);
            signs = signs | layer | (layers(job, extent, vector) - 1 - layer);
            number = number + layer * height.dot_16(width);
        }
        offsets[0].0[vector] = ((number << texture.texel_shift) + extent.start(job, vector)).words();
        job.note(Note::Mix).set_int(vector, signs >> 31);
        any_outside = any_outside | signs;
    }
    any_outside.any()
}
