//! Transform feedback. It is a vertex pass of its own, since drawing culls, repeats and reorders its geometry.

use core::ops::Range;

use super::assemble::Sharing;
use super::{Geometry, Job, PATCH_WORK, Portion, Progress, vertices};
use crate::backend::{BufferRange, Buffers, Error, Store};
use crate::soft::budget::Meter;
use crate::soft::frame::{DrawCall, Frame};
use crate::soft::pipeline::{CapturedWord, Pipeline};
use crate::soft::shader::{LANES, Row};
use crate::soft::simd::{Lanes, Level, Vectorized};
use crate::soft::texture::{Copies, Library};

/// A draw whose vertices go to buffers.
pub(in crate::soft) struct Capture<'a> {
    pub level: Level,
    /// It has what `call` refers to.
    pub frame: &'a Frame,
    pub call: &'a DrawCall,
    pub pipeline: &'a Pipeline,
    pub copies: &'a Copies,
    pub targets: &'a [Option<BufferRange>],
}

impl Capture<'_> {
    /// Goes by portions of at `most` so many primitives, which `geometry` has room for.
    pub fn run(&self, store: &mut Store, geometry: &mut Geometry, most: u32, meter: &mut Meter) -> Result<(), Error> {
        let (mut progress, mut written) = (Progress::new(self.call, &store.buffers), 0);
        while let Some(portion) = &progress.next(self.call, &store.buffers, most) {
            let count = (portion.primitives * portion.instances) as usize * super::corners_of(self.call.primitive);
            for first in (0..count).step_by(LANES) {
                if meter.is_spent() {
                    return Err(Error::OverBudget);
                }
                let vertices = first..count.min(first + LANES);
                self.shade(store, portion, geometry, vertices.clone(), meter);
                for word in self.pipeline.captured.iter() {
                    self.write(word, &geometry.workspace.rows, written..written + vertices.len(), &mut store.buffers)?;
                }
                meter.charge((32 * self.pipeline.captured.len() * vertices.len()) as u64);
                written += vertices.len();
            }
        }
        Ok(())
    }

    fn shade(
        &self,
        store: &Store,
        portion: &Portion,
        geometry: &mut Geometry,
        vertices: Range<usize>,
        meter: &mut Meter,
    ) {
        let Self { level, frame, call, pipeline, copies, .. } = *self;
        let library = Library::new(store, copies);
        let resources = frame.arguments.resources(call.arguments, &library);
        let job = &Job { portion, call, pipeline, feeds: frame.feeds(call), buffers: &store.buffers, resources };
        level.dispatch(ShadeBatch { job, geometry, vertices, meter });
    }

    /// Copies `word` of each lane of `rows` to the records with these `numbers`.
    fn write(
        &self,
        word: &CapturedWord,
        rows: &[Row],
        numbers: Range<usize>,
        buffers: &mut Buffers,
    ) -> Result<(), Error> {
        const NO_ROOM: Error = Error::Invalid("captured outputs do not fit in their buffer");
        let target = self.targets.get(usize::from(word.buffer)).copied().flatten().ok_or(NO_ROOM)?;
        let bytes =
            buffers.get_mut(target.buffer).and_then(|it| it.bytes_mut().get_mut(target.range())).ok_or(NO_ROOM)?;
        let stride = word.stride as usize;
        let records = bytes.get_mut(numbers.start * stride..numbers.end * stride).ok_or(NO_ROOM)?;
        for (record, value) in records.chunks_exact_mut(stride).zip(rows[usize::from(word.source)].lanes()) {
            record[word.offset as usize..][..4].copy_from_slice(&value.to_le_bytes());
        }
        Ok(())
    }
}

/// Leaves the outputs of some `vertices` of a portion in the rows. Its first batch also assembles it.
struct ShadeBatch<'a, 'm> {
    job: &'a Job<'a>,
    geometry: &'a mut Geometry,
    vertices: Range<usize>,
    meter: &'a mut Meter<'m>,
}

impl Vectorized for ShadeBatch<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) {
        let Self { job, geometry: Geometry { workspace, assembly, .. }, vertices, meter } = self;
        if vertices.start == 0 {
            meter.charge(PATCH_WORK + assembly.assemble(simd, job, Sharing::Separate));
        }
        vertices::run_shader(simd, job, assembly, vertices, workspace, meter);
    }
}
