//! Takes blocks of one material through the fragment shader, eight at a time.

use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout, transmute};

use super::TileRun;
use super::cells::{CELL_BLOCKS, Cell};
use super::color::ColorTile;
use super::cover::Fragment;
use super::depth_stencil::Tests;
use super::equation::DepthPlane;
use super::interpolants::Interpolants;
use super::interpolate::{self, Provenance};
use super::output::{Output, Shaded};
use super::prefetcher::Prefetcher;
use super::reserved::Reserved;
use crate::mem::OutOfMemory;
use crate::platform::Platform;
use crate::soft::budget::Meter;
use crate::soft::frame::Material;
use crate::soft::grid::MOST_SAMPLES;
use crate::soft::pipeline::Pipeline;
use crate::soft::shader::{Coverage, LANES, Resources, VECTORS, Workspace};
use crate::soft::simd::{Lanes, Row, WIDTH, Words, apart};

#[derive(FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub(super) struct Batch {
    /// Twice as many as count, so that any number can be added with one copy.
    pub fragments: [Fragment; 2 * VECTORS],
    /// The place in the run of each pixel's triangle, and the offset of its interpolants.
    pub places: [Words; VECTORS],
    pub offsets: [Words; VECTORS],
    /// For blocks whose tests come late, the depths of each sample.
    depths: [[Words; VECTORS]; MOST_SAMPLES],
    /// With several samples, the lanes that each covers in each vector.
    pub sample_lanes: [[u8; VECTORS]; MOST_SAMPLES],
    /// How many blocks it has.
    pub vectors: usize,
    padding: [u8; size_of::<Words>() - size_of::<usize>()],
}

impl Batch {
    /// A bit for each lane of its fragments.
    #[inline(always)]
    fn lanes<S: Lanes>(&self, simd: S) -> u64 {
        let fragments = simd.load_unaligned(&self.fragments.as_chunks::<VECTORS>().0[0]);
        let lanes = (fragments >> 8) & 0xff;
        let words = lanes.pack_16(lanes).pack_8(lanes).words().0;
        (u64::from(words[0]) | u64::from(words[4]) << 32) & u64::MAX >> (LANES - WIDTH * self.vectors.clamp(1, VECTORS))
    }
}

/// One thread's memory for shading.
pub(super) struct FragmentStage {
    batch: Reserved<Batch>,
    workspace: Workspace,
    pub interpolants: Interpolants,
    pub colors: ColorTile,
    pub output: Output,
    pub prefetcher: Prefetcher,
}

impl FragmentStage {
    pub fn new(platform: &'static dyn Platform) -> Self {
        Self {
            batch: Reserved::new(platform),
            workspace: Workspace::new(platform),
            interpolants: Interpolants::new(platform),
            colors: ColorTile::new(platform),
            output: Output::new(platform),
            prefetcher: Prefetcher::default(),
        }
    }

    pub fn reserve(&mut self, pipeline: &Pipeline) -> Result<(), OutOfMemory> {
        self.batch.reserve()?;
        self.interpolants.reserve(pipeline.interpolated, 2 * WIDTH)?;
        self.workspace.reserve(&pipeline.fragment)
    }
}

pub(super) struct Shading<'a, 'm> {
    pub run: &'a TileRun<'a>,
    pub pipeline: &'a Pipeline,
    pub resources: Resources<'a>,
    /// Whether the pixels of a quad must be of one triangle, and all run.
    pub needs_quads: bool,
    /// Whether the shader has any inputs but smooth varyings.
    has_other_inputs: bool,
    /// Whether a fragment's fate is known only once it is shaded.
    pub tests_late: bool,
    pub batch: &'a mut Batch,
    pub interpolants: &'a mut Interpolants,
    workspace: &'a mut Workspace,
    pub colors: &'a mut ColorTile,
    pub output: &'a mut Output,
    pub prefetcher: &'a mut Prefetcher,
    pub tests: Option<Tests<'a>>,
    pub meter: &'a mut Meter<'m>,
}

impl<'a, 'm> Shading<'a, 'm> {
    #[inline(always)]
    pub fn new(
        run: &'a TileRun,
        material: &Material,
        stage: &'a mut FragmentStage,
        tests: Option<Tests<'a>>,
        meter: &'a mut Meter<'m>,
    ) -> Option<Self> {
        let FragmentStage { batch, workspace, interpolants, colors, output, prefetcher } = stage;
        let scene = run.round.scene;
        let pipeline = &**scene.pipelines.get(material.program)?;
        output.set_outputs(&pipeline.colors);
        Some(Self {
            run,
            pipeline,
            resources: scene.frame.arguments.resources(material.arguments, &scene.library),
            needs_quads: material.needs_quads,
            has_other_inputs: pipeline.has_other_inputs(),
            tests_late: pipeline.tests_late() || run.pass.alpha_to_coverage,
            batch,
            interpolants,
            workspace,
            colors,
            output,
            prefetcher,
            tests,
            meter,
        })
    }

    /// Shades a whole `cell`. The batch must be empty.
    #[inline(always)]
    pub fn shade_cell<S: Lanes>(&mut self, simd: S, cell: Cell, provenance: Provenance) {
        let blocks = simd.ints(CELL_BLOCKS) | i32::from(cell.block(0));
        let whole: i32 = transmute!(Fragment { block: 0, lanes: u8::MAX, triangle: 0 });
        let fragments: [Fragment; VECTORS] = transmute!((blocks | whole).words());
        self.batch.fragments[..VECTORS].copy_from_slice(&fragments);
        self.batch.vectors = VECTORS;
        self.shade(simd, provenance);
    }

    /// Adds the first `count` of `fragments`, which are of one triangle and have a batch to spare after them. If their
    /// tests come late, it has this `depth`.
    #[inline(always)]
    pub fn add<S: Lanes>(&mut self, simd: S, fragments: &[Fragment], count: usize, depth: Option<&DepthPlane<S>>) {
        let mut added = 0;
        while added < count {
            let batch = &mut *self.batch;
            let first = batch.vectors % VECTORS;
            batch.fragments[first..][..VECTORS].copy_from_slice(&fragments[added..][..VECTORS]);
            batch.vectors = VECTORS.min(first + count - added);
            added += batch.vectors - first;
            if let Some(depth) = depth {
                for vector in first..batch.vectors.min(VECTORS) {
                    batch.depths[0][vector] = depth.in_block(self.run.coords, batch.fragments[vector].block).words();
                }
            }
            if batch.vectors == VECTORS {
                self.finish(simd);
            }
        }
    }

    /// Adds one fragment of a multisampled target. If its tests come late, its samples have these `depths`.
    #[inline(always)]
    pub fn add_samples<S: Lanes>(
        &mut self,
        simd: S,
        fragment: Fragment,
        sample_lanes: [u8; MOST_SAMPLES],
        depths: impl Fn(usize) -> DepthPlane<S>,
    ) {
        let batch = &mut *self.batch;
        let vector = batch.vectors % VECTORS;
        batch.fragments[vector] = fragment;
        for sample in 0..MOST_SAMPLES {
            batch.sample_lanes[sample][vector] = sample_lanes[sample];
        }
        if self.tests_late {
            for sample in 0..MOST_SAMPLES {
                batch.depths[sample][vector] = depths(sample).in_block(self.run.coords, fragment.block).words();
            }
        }
        batch.vectors = vector + 1;
        if batch.vectors == VECTORS {
            self.finish(simd);
        }
    }

    /// Shades the fragments that were added.
    #[inline(always)]
    pub fn finish<S: Lanes>(&mut self, simd: S) {
        let Some(last) = self.batch.vectors.checked_sub(1) else { return };
        let (first, last) = (self.batch.fragments[0].triangle, self.batch.fragments[last % VECTORS].triangle);
        self.shade(simd, if first == last { Provenance::One(first) } else { Provenance::Blocks });
    }

    /// Shades and writes what the batch holds, and empties it.
    #[inline(always)]
    pub fn shade<S: Lanes>(&mut self, simd: S, provenance: Provenance) {
        let shading = self;
        apart!(simd.outlined_on(shading, {
            shading.prefetcher.load_pixels();
            shading.prefetcher.load_vertices(shading.run.round);
            if !shading.meter.is_spent() {
                shading.shade_in_place(simd, provenance);
            }
            shading.batch.vectors = 0;
        }));
    }

    #[inline(always)]
    fn shade_in_place<S: Lanes>(&mut self, simd: S, provenance: Provenance) {
        // Narrow registers spill, as does a build for size, and that must not lie under the shader's frames.
        if const { cfg!(optimized_for_size) || !S::IS_WIDE } {
            let shading = &mut *self;
            apart!(simd.outlined_on(shading, shading.fill_smooth_inputs(simd, provenance)));
            self.fill_other_inputs(simd, provenance);
            let (lanes, shading) = (self.run_shader(simd, provenance), self);
            apart!(simd.outlined_on(shading, shading.write(simd, lanes)));
        } else {
            self.fill_smooth_inputs(simd, provenance);
            self.fill_other_inputs(simd, provenance);
            let lanes = self.run_shader(simd, provenance);
            apart!(simd.confined(self.write(simd, lanes)));
        }
    }

    #[inline(always)]
    fn fill_smooth_inputs<S: Lanes>(&mut self, simd: S, provenance: Provenance) {
        let rows = &mut self.workspace.rows[..];
        interpolate::smooth(simd, self.run.coords, self.interpolants, provenance, self.batch, self.pipeline, rows);
    }

    #[inline(always)]
    fn fill_other_inputs<S: Lanes>(&mut self, simd: S, provenance: Provenance) {
        if self.has_other_inputs {
            let (run, pipeline, interpolants, rows) =
                (self.run, self.pipeline, &*self.interpolants, &mut self.workspace.rows[..]);
            apart!(simd.outlined(interpolate::others(simd, run, interpolants, pipeline, provenance, self.batch, rows)));
        }
    }

    /// Gives a bit for each lane that is covered and not discarded.
    #[inline(always)]
    fn run_shader<S: Lanes>(&mut self, simd: S, provenance: Provenance) -> u64 {
        let mut coverage = Coverage { active: u64::MAX, real: u64::MAX };
        if !matches!(provenance, Provenance::OfCell(..)) {
            let real = apart!(simd.confined(self.batch.lanes(simd)));
            coverage = Coverage { active: if self.needs_quads { whole_quads(real) } else { real }, real };
        }
        let discarded = self.pipeline.fragment.run(simd, self.workspace, &self.resources, coverage, self.meter);
        self.meter.charge((LANES * (8 + self.pipeline.varyings.len())) as u64);
        coverage.real & !discarded
    }

    /// Takes the shaded `lanes` through what tests are left, and into the tile.
    #[inline(always)]
    fn write<S: Lanes>(&mut self, simd: S, lanes: u64) {
        let pass = self.run.pass;
        let mut coverage = [lanes; MOST_SAMPLES];
        let coverage = &mut coverage[..pass.samples as usize];
        if pass.samples.are_several() {
            for (lanes, covered) in coverage.iter_mut().zip(self.batch.sample_lanes) {
                *lanes &= u64::from_le_bytes(covered);
            }
        }
        if self.tests_late {
            apart!(simd.outlined(self.test_late(simd, coverage)));
            if pass.state.color_mask.is_empty() {
                return;
            }
        }
        let blocks = &self.batch.fragments.as_chunks().0[0];
        let shaded = Shaded { rows: &self.workspace.rows, blocks, coverage };
        self.output.write(simd, &shaded, self.colors);
    }

    #[inline(always)]
    fn test_late<S: Lanes>(&mut self, simd: S, coverage: &mut [u64]) {
        let rows = &self.workspace.rows;
        let rounding = self.run.pass.depth_rounding;
        let alpha = self.pipeline.colors[0][3].filter(|_| self.run.pass.alpha_to_coverage);
        for (sample, lanes) in coverage.iter_mut().enumerate() {
            if let Some(row) = alpha {
                *lanes &= lanes_above(simd, &rows[usize::from(row)], (sample as f32 + 0.5) / MOST_SAMPLES as f32);
            }
            let Some(tests) = &mut self.tests else { continue };
            let Batch { fragments, depths, vectors, .. } = self.batch;
            let depths = &mut depths[sample % MOST_SAMPLES];
            if let Some(row) = self.pipeline.depth {
                for (depth, written) in depths.iter_mut().zip(&rows[usize::from(row)].0) {
                    *depth = (simd.load_float(written).clamp(0.0, 1.0) - rounding + rounding).words();
                }
            }
            let fragments = &fragments[..VECTORS.min(*vectors)];
            *lanes = tests.apply_late(simd, sample, fragments, *lanes, self.run.triangles, depths);
        }
        if coverage.iter().any(|&lanes| lanes != 0) {
            self.run.note_passed_sample();
        }
    }
}

/// All lanes of each quad that has any of `lanes`.
#[inline(always)]
fn whole_quads(lanes: u64) -> u64 {
    const QUAD_STARTS: u64 = 0x1111_1111_1111_1111;
    let pairs = lanes | lanes >> 1;
    ((pairs | pairs >> 2) & QUAD_STARTS) * 0b1111
}

/// A bit for each lane of `row` that is more than `threshold`.
#[inline(always)]
fn lanes_above<S: Lanes>(simd: S, row: &Row, threshold: f32) -> u64 {
    let mut lanes = [0; VECTORS];
    for vector in 0..VECTORS {
        lanes[vector] = simd.load_float(&row.0[vector]).gt(threshold).sign_bits();
    }
    u64::from_le_bytes(lanes)
}
