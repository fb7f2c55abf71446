//! The fragment shader's inputs, for one batch.
//!
//! However the batch is made up, each pixel goes through the same operations, and so gets the same bits.

use core::ops::Range;

use zerocopy::IntoBytes;

use super::TileRun;
use super::batch::Batch;
use super::cells::Cell;
use super::coords::PixelCoords;
use super::cover::Fragment;
use super::equation::PlaneEquation;
use super::interpolants::{BASES, COEFFICIENT_BYTES, Coefficients, Interpolants, OnScreen, spread, spread_word};
use crate::csir::BuiltIn;
use crate::soft::geometry::Triangle;
use crate::soft::grid::{MOST_SAMPLES, SAMPLE_OFFSETS, SUBPIXELS};
use crate::soft::pipeline::{Pipeline, VaryingSlot};
use crate::soft::shader::{Row, Signal, SpareRow, VECTORS};
use crate::soft::simd::{
    BatchPlaces, F32, I32, Lanes, Places, RowId, SharedRow, SharedRows, WIDTH, Words, apart, transpose,
};

const HALF: usize = WIDTH / 2;

/// Which triangles the pixels of a batch belong to.
#[derive(Clone, Copy)]
pub(super) enum Provenance {
    /// The one at this place in the run. They are a whole cell.
    OfCell(u16, Cell),
    /// The one at this place in the run.
    One(u16),
    /// Each block has the one of its fragment.
    Blocks,
    /// Each quad has its own, in all its lanes of [`Batch::places`].
    Quads,
    /// Each pixel has its own, in [`Batch::places`].
    Each,
}

/// Fills the rows of the smooth varyings.
#[inline(always)]
pub(super) fn smooth<S: Lanes>(
    simd: S,
    coords: &PixelCoords,
    interpolants: &Interpolants,
    provenance: Provenance,
    batch: &mut Batch,
    pipeline: &Pipeline,
    rows: &mut [Row],
) {
    let (count, rows) = (usize::from(pipeline.interpolated.numbers), SharedRows::new(rows));
    if count == 0 {
        return;
    }
    let targets = &pipeline.smooth_rows[..count];
    match provenance {
        Provenance::OfCell(place, cell) => apart!(simd.confined(of_one_triangle(
            simd,
            interpolants.of(place),
            targets,
            rows,
            #[inline(always)]
            |vector| [coords.x(simd, cell.block(vector & 1)), coords.y(simd, cell.block(vector & !1))]
        ))),
        Provenance::One(place) => apart!(simd.confined(of_one_triangle(
            simd,
            interpolants.of(place),
            targets,
            rows,
            #[inline(always)]
            |vector| coords.centres(simd, batch.fragments[vector].block)
        ))),
        Provenance::Blocks => apart!(simd.confined(of_each_block(simd, coords, interpolants, batch, targets, rows))),
        Provenance::Quads | Provenance::Each => {
            let Batch { fragments, places, offsets, vectors, .. } = batch;
            for vector in 0..VECTORS {
                offsets[vector] = interpolants.offsets(simd.load_int(&places[vector])).words();
            }
            let mut mixed = Mixed { simd, interpolants, offsets, vectors: VECTORS.min(*vectors), rows };
            if let Provenance::Quads = provenance {
                apart!(simd.confined(mixed.by_quads(
                    &pipeline.smooth_rows,
                    count,
                    #[inline(always)]
                    |vector| coords.centres(simd, fragments[vector].block)
                )));
            } else {
                mixed.by_pixels(&pipeline.smooth_rows, count, coords, &fragments.as_chunks().0[0]);
            }
        }
    }
}

/// The `number` among a triangle's `coefficients`, for pixels at these `centres` with this `w`.
#[inline(always)]
fn value<S: Lanes>(coefficients: &Coefficients, number: usize, centres: [F32<S>; 2], w: F32<S>) -> F32<S> {
    let simd = w.simd();
    spread(simd, coefficients, number).at(centres).mul_add(w, spread_word(simd, &coefficients[BASES], number))
}

/// Whether the `number` among a triangle's `coefficients` is its base all over it.
#[inline(always)]
fn is_even([start, step_x, step_y, _]: &Coefficients, number: usize) -> bool {
    let lane = number % WIDTH;
    (start.0[lane] | step_x.0[lane] | step_y.0[lane]) << 1 == 0
}

/// `targets` has a row for each number, and `centres` gives the columns and the rows of a vector's pixels.
#[inline(always)]
fn of_one_triangle<S: Lanes>(
    simd: S,
    coefficients: &[Coefficients],
    targets: &[RowId],
    rows: SharedRows,
    centres: impl Fn(usize) -> [F32<S>; 2],
) {
    let [_, step_x, step_y, _] = &coefficients[0];
    // Whatever is drawn flat on the screen has one w throughout.
    let is_level = (step_x.0[0] | step_y.0[0]) << 1 == 0;
    for first in (0..VECTORS).step_by(S::SPAN) {
        let inverse_w = spread(simd, &coefficients[0], 0);
        let mut places = [[inverse_w.start; 2]; VECTORS];
        let mut ws = [simd.float(1.0) / inverse_w.start; VECTORS];
        for at in 0..S::SPAN {
            places[at] = centres(first + at);
        }
        if !is_level {
            for at in 0..S::SPAN {
                ws[at] = simd.float(1.0) / inverse_w.at(places[at]);
            }
        }
        for number in 1..targets.len() {
            let (coefficients, row) = (&coefficients[number / WIDTH], rows.row(targets[number]));
            let (equation, base) =
                (spread(simd, coefficients, number), spread_word(simd, &coefficients[BASES], number));
            // Interfaces and sprites mostly give all corners the same colour.
            if is_even(coefficients, number) {
                for at in 0..S::SPAN {
                    row.set(first + at, base);
                }
                continue;
            }
            for at in 0..S::SPAN {
                row.set(first + at, equation.at(places[at]).mul_add(ws[at], base));
            }
        }
    }
}

#[inline(always)]
fn of_each_block<S: Lanes>(
    simd: S,
    coords: &PixelCoords,
    interpolants: &Interpolants,
    batch: &Batch,
    targets: &[RowId],
    rows: SharedRows,
) {
    // A batch that is not full repeats its last block, which spares the loops their ends.
    let last = batch.vectors.wrapping_sub(1) % VECTORS;
    let mut triangles = [interpolants.of(batch.fragments[0].triangle); VECTORS];
    let mut places = [[simd.float(0.0); 2]; VECTORS];
    let mut ws = [simd.float(0.0); VECTORS];
    for vector in 0..VECTORS {
        let fragment = batch.fragments[vector.min(last)];
        triangles[vector] = interpolants.of(fragment.triangle);
        places[vector] = coords.centres(simd, fragment.block);
        ws[vector] = simd.float(1.0) / spread(simd, &triangles[vector][0], 0).at(places[vector]);
    }
    for number in 1..targets.len() {
        let row = rows.row(targets[number]);
        for vector in 0..VECTORS {
            row.set(vector, value(&triangles[vector][number / WIDTH], number, places[vector], ws[vector]));
        }
    }
}

/// Each half of `vector`, filled with its `lane`.
#[inline(always)]
fn in_halves<S: Lanes>(vector: F32<S>, lane: usize) -> F32<S> {
    match lane {
        0 => vector.shuffle::<0x00>(vector),
        1 => vector.shuffle::<0x55>(vector),
        2 => vector.shuffle::<0xaa>(vector),
        _ => vector.shuffle::<0xff>(vector),
    }
}

/// A batch of several triangles. Its methods fill the rows of the first `count` numbers, and may give harmless values to
/// the other `targets` of their vectors.
///
/// They go over the batch in several short loops, whose rounds the processor can overlap. One long loop would wait for the
/// division in its middle.
struct Mixed<'a, S> {
    simd: S,
    interpolants: &'a Interpolants,
    /// Those of each pixel's triangle.
    offsets: &'a mut [Words; VECTORS],
    vectors: usize,
    rows: SharedRows<'a>,
}

type Records<'a, S> = Places<'a, S, COEFFICIENT_BYTES>;

impl<S: Lanes> Mixed<'_, S> {
    /// `centres` gives the columns and the rows of a vector's pixels.
    #[inline(always)]
    fn by_quads(&mut self, targets: &[RowId], count: usize, centres: impl Fn(usize) -> [F32<S>; 2]) {
        let (simd, ws) = (self.simd, self.rows.row(SpareRow::W.id()));
        for first in (0..count).step_by(HALF) {
            let records = BatchPlaces::new(simd, self.interpolants.bytes_from(first), self.offsets);
            let (targets, rows) = (&targets[first..][..HALF], self.rows);
            let rows = [rows.row(targets[0]), rows.row(targets[1]), rows.row(targets[2]), rows.row(targets[3])];
            if first == 0 {
                for vector in 0..self.vectors.min(VECTORS) {
                    let terms = of_quads(simd, records.get(vector), 0);
                    ws.set(vector, simd.float(1.0) / in_quads(&terms, 0).at(centres(vector)));
                }
            }
            macro_rules! fill {
                ($numbers:expr) => {
                    for vector in 0..self.vectors.min(VECTORS) {
                        let (terms, centres) = (of_quads(simd, records.get(vector), 0), centres(vector));
                        for at in $numbers {
                            let rise = in_quads(&terms, at).at(centres);
                            rows[at].set(vector, rise.mul_add(ws.get(simd, vector), in_halves(terms[BASES], at)));
                        }
                    }
                };
            }
            match (first, count - first) {
                (0, ..=3) => fill!(1..3),
                (0, _) => fill!(1..4),
                (_, ..=2) => fill!(0..2),
                _ => fill!(0..4),
            }
        }
    }

    #[inline(always)]
    fn by_pixels(&mut self, targets: &[RowId], count: usize, coords: &PixelCoords, fragments: &[Fragment; VECTORS]) {
        let (simd, mut first) = (self.simd, 0);
        while first < count {
            // Eight numbers at once need more registers than narrow instruction sets have.
            if S::IS_WIDE && count - first > HALF {
                first += apart!(simd.confined(self.some_by_pixels::<2>(
                    targets,
                    first,
                    #[inline(always)]
                    |vector, lane| coords.pixel(simd, fragments[vector].block, lane)
                )));
            } else {
                first += apart!(simd.confined(self.some_by_pixels::<1>(
                    targets,
                    first,
                    #[inline(always)]
                    |vector, lane| {
                        let [x, y] = coords.centres(simd, fragments[vector].block);
                        // Lanes in one column, or in one row, share a shuffle.
                        [in_halves(x, lane & 1), in_halves(y, lane & 2)]
                    }
                )));
            }
        }
    }

    /// Works out four or eight numbers from the `first` on for one pixel at a time, and then turns them into rows. Gives
    /// how many that was.
    ///
    /// `place` gives the column and the row of one lane of a vector. With eight numbers they fill the vector. With four,
    /// each half has those of that lane of its own quad.
    #[inline(always)]
    fn some_by_pixels<const HALVES: usize>(
        &mut self,
        targets: &[RowId],
        first: usize,
        place: impl Fn(usize, usize) -> [F32<S>; 2],
    ) -> usize {
        let (simd, ws) = (self.simd, self.rows.row(SpareRow::W.id()));
        let rises = self.rows.part(SpareRow::Rises.id(), WIDTH);
        let records = BatchPlaces::new(simd, self.interpolants.bytes_from(first), self.offsets);
        for vector in 0..self.vectors.min(VECTORS) {
            let (pixels, mut firsts): (Records<S>, _) = (records.get(vector), [simd.int(0); HALF]);
            for lane in 0..HALF {
                if HALVES == 2 {
                    let left = side_by_side(simd, pixels.at(lane)).at(place(vector, lane)).as_int();
                    let right = side_by_side(simd, pixels.at(lane + HALF)).at(place(vector, lane + HALF)).as_int();
                    firsts[lane] = left.low_halves(right);
                    rises.row((HALF + lane) as RowId).set(vector, left.high_halves(right).as_float());
                } else {
                    let [start, step_x, step_y, _] = of_quads(simd, pixels, lane);
                    firsts[lane] = PlaneEquation { start, step_x, step_y }.at(place(vector, lane)).as_int();
                }
                rises.row(lane as RowId).set(vector, firsts[lane].as_float());
            }
            if first == 0 {
                ws.set_int(vector, transpose(firsts)[0]);
            }
        }
        if first == 0 {
            for vector in 0..self.vectors.min(VECTORS) {
                ws.set(vector, simd.float(1.0) / ws.get(simd, vector));
            }
        }

        let (mut rows, targets) = ([ws; WIDTH], &targets[first..][..HALVES * HALF]);
        for at in 0..HALVES * HALF {
            rows[at] = self.rows.row(targets[at]);
        }
        for vector in 0..self.vectors.min(VECTORS) {
            let (pixels, w, mut values) = (records.get(vector), ws.get(simd, vector), [[simd.int(0); HALF]; 2]);
            for lane in 0..HALF {
                let (left, right) = (pixels.at(lane).as_chunks().0, pixels.at(lane + HALF).as_chunks().0);
                for half in 0..HALVES {
                    let base = simd.halves(&left[2 * BASES + half], &right[2 * BASES + half]).as_float();
                    let rise = rises.row((half * HALF + lane) as RowId).get(simd, vector);
                    values[half][lane] = rise.mul_add(in_halves(w, lane), base).as_int();
                }
            }
            for half in 0..HALVES {
                let values = transpose(values[half]);
                for at in 0..HALF {
                    rows[half * HALF + at].set(vector, values[at].as_float());
                }
            }
        }
        HALVES * HALF
    }
}

/// The coefficients of four numbers. Each half has those of this `lane` of its quad.
#[inline(always)]
fn of_quads<S: Lanes>(simd: S, records: Records<S>, lane: usize) -> [F32<S>; 4] {
    let (left, right) = (records.at(lane).as_chunks().0, records.at(lane + HALF).as_chunks().0);
    let mut terms = [simd.float(0.0); 4];
    for at in 0..4 {
        terms[at] = simd.halves(&left[2 * at], &right[2 * at]).as_float();
    }
    terms
}

/// The equation of one of those `number`s, in all lanes of each quad.
#[inline(always)]
fn in_quads<S: Lanes>([start, step_x, step_y, _]: &[F32<S>; 4], number: usize) -> PlaneEquation<S> {
    PlaneEquation {
        start: in_halves(*start, number),
        step_x: in_halves(*step_x, number),
        step_y: in_halves(*step_y, number),
    }
}

/// The equations of eight numbers of one triangle, one in each lane.
#[inline(always)]
fn side_by_side<S: Lanes>(simd: S, record: &[u8; COEFFICIENT_BYTES]) -> PlaneEquation<S> {
    let vectors = record.as_chunks::<{ size_of::<Words>() }>().0;
    PlaneEquation {
        start: simd.load_unaligned(&vectors[0]).as_float(),
        step_x: simd.load_unaligned(&vectors[1]).as_float(),
        step_y: simd.load_unaligned(&vectors[2]).as_float(),
    }
}

/// Fills the rows of the linear and the flat varyings and of the built-in inputs, and moves varyings to their centroids.
/// It comes after [`smooth`].
#[inline(always)]
pub(super) fn others<S: Lanes>(
    simd: S,
    run: &TileRun,
    interpolants: &Interpolants,
    pipeline: &Pipeline,
    provenance: Provenance,
    batch: &mut Batch,
    rows: &mut [Row],
) {
    for vector in 0..VECTORS {
        let places = match provenance {
            Provenance::OfCell(place, _) | Provenance::One(place) => simd.int(place.into()),
            Provenance::Blocks => simd.int(batch.fragments[vector].triangle.into()),
            Provenance::Quads | Provenance::Each => simd.load_int(&batch.places[vector]),
        };
        batch.places[vector] = places.words();
        batch.offsets[vector] = interpolants.offsets(places).words();
    }
    let of_one = matches!(provenance, Provenance::OfCell(..) | Provenance::One(_));
    let rows = SharedRows::new(rows);
    if run.pass.samples.are_several() && !pipeline.centroid_rows.is_empty() {
        apart!(simd.outlined(at_centroids(simd, run, interpolants, pipeline, batch, rows)));
    }
    let inputs = Others { simd, run, interpolants, of_one, batch, rows };
    for (number, slot) in pipeline.slots().iter().enumerate().skip(pipeline.first_linear / 4) {
        if 4 * number < pipeline.first_flat {
            apart!(simd.outlined(inputs.linear(number, slot)));
        } else {
            apart!(simd.outlined(inputs.flat(number, slot)));
        }
    }
    for input in pipeline.built_ins.iter() {
        let row = rows.row(input.row);
        match (input.signal, input.component) {
            (Signal::BuiltIn(BuiltIn::FrontFacing), _) => apart!(simd.outlined(inputs.facing(row))),
            (_, axis @ (0 | 1)) => inputs.coordinate(axis == 1, pipeline.fragment_coord_from_top, row),
            (_, component) => {
                let which = if component == 2 { OnScreen::Depth } else { OnScreen::InverseW };
                apart!(simd.outlined(inputs.on_screen(which, row)));
            }
        }
    }
}

/// Fills the rows of the smooth varyings that are taken at the centroid once more.
#[inline(always)]
fn at_centroids<S: Lanes>(
    simd: S,
    run: &TileRun,
    interpolants: &Interpolants,
    pipeline: &Pipeline,
    batch: &mut Batch,
    rows: SharedRows,
) {
    let (xs, ys) = (rows.row(SpareRow::CentroidX.id()), rows.row(SpareRow::CentroidY.id()));
    let inputs = Others { simd, run, interpolants, of_one: false, batch, rows };
    for vector in inputs.vectors() {
        let [x, y] = inputs.centroids(vector);
        xs.set(vector, x);
        ys.set(vector, y);
    }
    let mut mixed = Mixed { simd, interpolants, offsets: &mut batch.offsets, vectors: batch.vectors, rows };
    for first in (0..usize::from(pipeline.interpolated.numbers)).step_by(HALF) {
        apart!(simd.confined(mixed.some_by_pixels::<1>(
            &pipeline.centroid_rows,
            first,
            #[inline(always)]
            |vector, lane| [in_halves(xs.get(simd, vector), lane), in_halves(ys.get(simd, vector), lane)]
        )));
    }
}

/// A batch whose places and offsets are set.
struct Others<'a, S> {
    simd: S,
    run: &'a TileRun<'a>,
    interpolants: &'a Interpolants,
    /// Whether all its pixels are of one triangle.
    of_one: bool,
    batch: &'a Batch,
    rows: SharedRows<'a>,
}

impl<S: Lanes> Others<'_, S> {
    #[inline(always)]
    fn vectors(&self) -> Range<usize> {
        0..self.batch.vectors.min(VECTORS)
    }

    /// The words of the triangles of a vector's pixels.
    #[inline(always)]
    fn triangles(&self, vector: usize) -> [I32<S>; 4] {
        self.run.gather(self.simd.load_int(&self.batch.places[vector]))
    }

    #[inline(always)]
    fn equation(&self, which: OnScreen, vector: usize) -> PlaneEquation<S> {
        let Self { simd, interpolants, batch, .. } = *self;
        apart!(simd.confined(interpolants.on_screen(which, simd.load_int(&batch.offsets[vector]))))
    }

    #[inline(always)]
    fn centres(&self, vector: usize) -> [F32<S>; 2] {
        self.run.coords.centres(self.simd, self.batch.fragments[vector].block)
    }

    /// The centre of each pixel that is covered whole, or not at all. Any other gets its first sample that is covered.
    #[inline(always)]
    fn centroids(&self, vector: usize) -> [F32<S>; 2] {
        let (simd, centres) = (self.simd, self.centres(vector));
        let mut places = centres;
        if self.run.pass.samples.are_several() {
            let [a, b, c, d] = &self.batch.sample_lanes;
            let samples = [a[vector], b[vector], c[vector], d[vector]];
            let whole = samples[0] & samples[1] & samples[2] & samples[3];
            for sample in (0..MOST_SAMPLES).rev() {
                for axis in 0..2 {
                    let moved = centres[axis] + SAMPLE_OFFSETS[sample][axis] as f32 / SUBPIXELS as f32;
                    places[axis] = moved.if_else(simd.mask(samples[sample] & !whole), places[axis]);
                }
            }
        }
        places
    }

    /// They are rare, so nothing is worked out for them ahead.
    #[inline(always)]
    fn linear(&self, number: usize, slot: &VaryingSlot) {
        let (simd, vertices) = (self.simd, self.run.round.vertices[1 + number..].as_bytes());
        for vector in self.vectors() {
            let [a, b, c, _] = self.triangles(vector);
            let [a, b, c] = apart!(simd.confined([a.gather4(vertices), b.gather4(vertices), c.gather4(vertices)]));
            let second = self.equation(OnScreen::SecondWeight, vector);
            let third = self.equation(OnScreen::ThirdWeight, vector);
            for (at, varying) in slot.iter().enumerate() {
                let places = if varying.input.at_centroid { self.centroids(vector) } else { self.centres(vector) };
                let (a, b, c) = (a[at].as_float(), b[at].as_float(), c[at].as_float());
                let value = (c - a).mul_add(third.at(places), (b - a).mul_add(second.at(places), a));
                self.rows.row(varying.input.row).set(vector, value);
            }
        }
    }

    #[inline(always)]
    fn flat(&self, number: usize, [a, b, c, d]: &VaryingSlot) {
        let (rows, vertices) = (self.rows, self.run.round.vertices[1 + number..].as_bytes());
        let targets = [rows.row(a.input.row), rows.row(b.input.row), rows.row(c.input.row), rows.row(d.input.row)];
        let mut values = [self.simd.int(0); 4];
        for vector in self.vectors() {
            if vector == 0 || !self.of_one {
                values = self.triangles(vector)[2].gather4(vertices);
            }
            for at in 0..4 {
                targets[at].set(vector, values[at].as_float());
            }
        }
    }

    #[inline(always)]
    fn facing(&self, row: SharedRow) {
        for vector in self.vectors() {
            row.set(vector, (self.triangles(vector)[3] & Triangle::BACK).eq(0).as_float());
        }
    }

    /// The first component of the fragment coordinate, or the second.
    #[inline(always)]
    fn coordinate(&self, is_y: bool, from_top: bool, row: SharedRow) {
        let run = self.run;
        let first = run.origin[usize::from(is_y)] as f32 + 0.5;
        let (scale, start) =
            if is_y && from_top { (-1.0, run.round.scene.framebuffer.height as f32 - first) } else { (1.0, first) };
        for vector in 0..VECTORS {
            let [x, y] = self.centres(vector);
            row.set(vector, if is_y { y } else { x }.mul_add(scale, start));
        }
    }

    #[inline(always)]
    fn on_screen(&self, which: OnScreen, row: SharedRow) {
        let mut equation = self.equation(which, 0);
        for vector in self.vectors() {
            if vector > 0 && !self.of_one {
                equation = self.equation(which, vector);
            }
            row.set(vector, equation.at(self.centres(vector)));
        }
    }
}
