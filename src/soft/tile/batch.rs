//! Gathers pixels of one material until they fill a run of the fragment shader.

use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

use super::Site;
use super::ahead::Lookahead;
use super::color::Canvas;
use super::cover::Fragment;
use super::depth_stencil::Tests;
use super::interpolate::{self, Barycentric, Gradient, Pixels, Weights};
use super::kept::Kept;
use super::output;
use super::setup::DepthPlane;
use crate::mem::{Buffer, OutOfMemory};
use crate::platform::Platform;
use crate::soft::budget::Meter;
use crate::soft::geometry::{Corners, Triangle};

use crate::soft::pipeline::Pipeline;
use crate::soft::shader::{LANES, Resources, Row, VECTORS, Workspace};
use crate::soft::simd::{F32, I32, Lanes, WIDTH, Words, apart};

/// Where the vectors of a batch go. Blocks come first, and then vectors of single pixels.
#[derive(FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub(super) struct Batch {
    pub vectors: usize,
    pub block_count: usize,
    /// A bit for each lane that is to be written.
    pub lanes: u64,
    padding: [u8; 24 - 2 * size_of::<usize>()],
    pub fragments: [Fragment; VECTORS],
    /// For a block whose tests come late, its depth. For single pixels, their places in a plane.
    pub extra: [Words; VECTORS],
    weights: Weights,
    /// For single pixels, each word of their triangles.
    triangles: [[Words; 4]; VECTORS],
}

impl Batch {
    #[inline(always)]
    pub fn lanes_of(&self, vector: usize) -> u8 {
        (self.lanes >> (WIDTH * vector)) as u8
    }

    /// Takes the first of `fragments` while they are of one triangle and there is room, and gives their count.
    #[inline(always)]
    fn take_blocks<S: Lanes>(
        &mut self,
        simd: S,
        site: &Site,
        barycentric: &Barycentric<S>,
        fragments: &[Fragment],
    ) -> usize {
        let (first, mut vector, mut lanes) = (self.vectors, self.vectors, self.lanes);
        while let Some(&fragment) = fragments.get(vector - first)
            && vector < VECTORS
            && fragment.triangle() == fragments[0].triangle()
        {
            let [second, third] = barycentric.at(site.chart.pixels(simd, fragment.block()));
            (self.weights[vector], self.fragments[vector]) = ([second.words(), third.words()], fragment);
            lanes |= u64::from(fragment.lanes()) << (WIDTH * vector);
            vector += 1;
        }
        (self.vectors, self.block_count, self.lanes) = (vector, vector, lanes);
        vector - first
    }
}

/// One thread's memory for shading.
pub(super) struct Workbench {
    batch: Kept<Batch>,
    gradients: Buffer<Gradient>,
    workspace: Workspace,
    pub canvas: Canvas,
    pub lookahead: Lookahead,
}

impl Workbench {
    pub fn new(platform: &'static dyn Platform) -> Self {
        let (workspace, canvas) = (Workspace::new(platform), Canvas::new(platform));
        Self {
            batch: Kept::new(platform),
            gradients: Buffer::new(platform),
            workspace,
            canvas,
            lookahead: Lookahead::default(),
        }
    }

    pub fn reserve(&mut self, pipeline: &Pipeline) -> Result<(), OutOfMemory> {
        self.batch.reserve()?;
        self.gradients.resize(self.gradients.len().max(pipeline.smooth), Gradient::default())?;
        self.workspace.reserve(&pipeline.fragment)
    }
}

pub(super) struct Shading<'a, 'm> {
    pub site: &'a Site<'a>,

    pub pipeline: &'a Pipeline,
    resources: Resources<'a>,
    needs_quads: bool,
    /// Whether the shader has any inputs but smooth varyings.
    has_other_inputs: bool,
    batch: &'a mut Batch,
    gradients: &'a mut [Gradient],
    workspace: &'a mut Workspace,
    canvas: &'a mut Canvas,
    lookahead: &'a mut Lookahead,
    pub tests: Option<Tests<'a>>,
    pub meter: &'a mut Meter<'m>,
}

impl<'a, 'm> Shading<'a, 'm> {
    #[inline(always)]
    pub fn new(
        site: &'a Site,
        material: usize,
        workbench: &'a mut Workbench,
        tests: Option<Tests<'a>>,
        meter: &'a mut Meter<'m>,
    ) -> Option<Self> {
        let (scene, Workbench { batch, gradients, workspace, canvas, lookahead }) = (site.round.scene, workbench);
        let material = &scene.frame.materials[material];
        let pipeline = &**scene.pipelines.get(material.program)?;
        Some(Self {
            site,
            pipeline,
            resources: scene.frame.resources(material.arguments, &scene.store.images),
            needs_quads: material.needs_quads,
            has_other_inputs: pipeline.smooth < pipeline.varyings.len() || !pipeline.built_ins.is_empty(),
            batch,
            gradients: &mut gradients[..pipeline.smooth],
            workspace,
            canvas,
            lookahead,
            tests,
            meter,
        })
    }

    /// How many pixels make a block cheaper to shade whole than to pack.
    #[inline(always)]
    pub fn dense_from(&self) -> u8 {
        if self.needs_quads {
            return 1;
        }
        // Rough cycles for a vector.
        let (shader, varyings) = (self.pipeline.fragment.cost() as usize, self.pipeline.smooth);
        let (whole, packed) = (shader + 20 + 2 * varyings, shader + 60 + 24 * varyings.div_ceil(4));
        (WIDTH * whole).div_ceil(packed) as u8
    }

    /// Adds whole blocks. If their tests come late, they are of one triangle, with this `depth`.
    #[inline(always)]
    pub fn add_blocks<S: Lanes>(&mut self, simd: S, fragments: &[Fragment], depth: Option<&DepthPlane<S>>) {
        if fragments.is_empty() {
            return;
        }
        simd.outlined(
            #[inline(always)]
            || {
                let mut fragments = fragments;
                while let Some(number) = fragments.first().map(|fragment| fragment.triangle()) {
                    let (site, triangle) = (self.site, &self.site.triangles[number]);
                    let barycentric = apart!(simd.confined(interpolate::load_triangle(
                        simd,
                        site,
                        self.pipeline,
                        triangle,
                        self.gradients
                    )));
                    while fragments.first().is_some_and(|fragment| fragment.triangle() == number) {
                        let first = self.batch.vectors;
                        fragments = &fragments
                            [apart!(simd.confined(self.batch.take_blocks(simd, site, &barycentric, fragments)))..];
                        self.fill_blocks(simd, first, triangle, depth);
                    }
                }
            },
        );
    }

    /// Gives the shader its inputs for the blocks from the vector `first` on, which are of one `triangle`.
    #[inline(always)]
    fn fill_blocks<S: Lanes>(&mut self, simd: S, first: usize, triangle: &Triangle, depth: Option<&DepthPlane<S>>) {
        let (vectors, rows) = (first..self.batch.vectors.min(VECTORS), &mut self.workspace.rows[..]);
        // What lies past the last block does no harm.
        match vectors.len() {
            5.. if first == 0 => {
                interpolate::smooth_blocks::<S, VECTORS>(simd, self.gradients, &self.batch.weights, rows, 0)
            }
            _ => {
                let mut next = first;
                while next + 4 <= VECTORS && next + 1 < vectors.end {
                    interpolate::smooth_blocks::<S, 4>(simd, self.gradients, &self.batch.weights, rows, next);
                    next += 4;
                }
                for vector in next..vectors.end {
                    interpolate::smooth_blocks::<S, 1>(simd, self.gradients, &self.batch.weights, rows, vector);
                }
            }
        }
        apart!(simd.confined(for vector in vectors.clone().take_while(|_| self.has_other_inputs || depth.is_some()) {
            let (x, y) = self.site.chart.pixels(simd, self.batch.fragments[vector].block());
            if let Some(depth) = depth {
                self.batch.extra[vector] = depth.at(x, y).words();
            }
            if self.has_other_inputs {
                let [a, b, c, tag]: [i32; 4] = zerocopy::transmute!(*triangle);
                let pixels = Pixels { triangles: [simd.int(a), simd.int(b), simd.int(c), simd.int(tag)], x, y };
                other_inputs(pixels, self.site, self.pipeline, rows, vector);
            }
        }));
        if vectors.end == VECTORS {
            self.finish(simd);
        }
    }

    /// Adds the first `count` of `pixels`, which has room to round them up to a vector. No block may follow them.
    #[inline(always)]
    pub fn add_pixels<S: Lanes>(&mut self, simd: S, pixels: &mut [u32], count: usize) {
        let Some(&last) = pixels[..count].last() else { return };
        // Shading a pixel again does no harm.
        pixels[count..count + WIDTH].fill(last);
        let mut pixels = &pixels.as_chunks().0[..count.div_ceil(WIDTH)];
        while !pixels.is_empty() {
            let (now, later) = pixels.split_at(pixels.len().min(VECTORS - self.batch.vectors));
            apart!(simd.outlined(self.fill_pixels(simd, now)));
            if self.batch.vectors == VECTORS {
                self.finish(simd);
            }
            pixels = later;
        }
    }

    /// Each step has a loop of its own, so that the processor can overlap the waits of several vectors.
    #[inline(always)]
    fn fill_pixels<S: Lanes>(&mut self, simd: S, pixels: &[[u32; WIDTH]]) {
        let (site, batch, rows) = (self.site, &mut *self.batch, &mut self.workspace.rows[..]);
        let vectors = batch.vectors..VECTORS.min(batch.vectors + pixels.len());
        apart!(simd.confined(for (vector, &pixels) in vectors.clone().zip(pixels) {
            let pixels = simd.load_int(&Words(pixels));
            let [a, b, c, tags] = (pixels >> 16 << size_of::<Triangle>().ilog2()).gather4(site.triangles.as_bytes());
            batch.triangles[vector] = [a.words(), b.words(), c.words(), tags.words()];
            batch.extra[vector] = ((pixels & 0xff) << WIDTH.ilog2() | (pixels >> 8) & 7).words();
        }));
        apart!(simd.confined(for vector in vectors.clone() {
            let [a, b, c, tags] = &batch.triangles[vector];
            let triangles = [simd.load_int(a), simd.load_int(b), simd.load_int(c), simd.load_int(tags)];
            let corners = Corners::gather([triangles[0], triangles[1], triangles[2]], site.round.vertices);
            let [second, third] =
                Barycentric::new(&corners, site.origin).at(coordinates(simd.load_int(&batch.extra[vector])));
            batch.weights[vector] = [second.words(), third.words()];
        }));
        apart!(simd.confined(interpolate::smooth_pixels(
            simd,
            site,
            self.pipeline,
            (&batch.triangles, &batch.weights),
            rows,
            vectors.clone(),
        )));
        for vector in vectors.clone().take_while(|_| self.has_other_inputs) {
            let ([a, b, c, tags], (x, y)) =
                (&batch.triangles[vector], coordinates(simd.load_int(&batch.extra[vector])));
            let triangles = [simd.load_int(a), simd.load_int(b), simd.load_int(c), simd.load_int(tags)];
            other_inputs(Pixels { triangles, x, y }, site, self.pipeline, rows, vector);
        }
        batch.lanes |= u64::MAX >> (LANES - WIDTH * pixels.len()) << (WIDTH * vectors.start);
        batch.vectors = vectors.end;
    }

    /// Shades and writes what the batch holds.
    #[inline(always)]
    pub fn finish<S: Lanes>(&mut self, simd: S) {
        if self.batch.vectors == 0 {
            return;
        }
        simd.outlined(
            #[inline(always)]
            || {
                self.lookahead.step();
                if !self.meter.is_spent() {
                    self.shade(simd);
                    output::write(
                        simd,
                        &self.site.pass.state,
                        self.pipeline,
                        &self.workspace.rows,
                        self.batch,
                        self.canvas,
                    );
                }
                (self.batch.vectors, self.batch.block_count, self.batch.lanes) = (0, 0, 0);
            },
        );
    }

    #[inline(always)]
    fn shade<S: Lanes>(&mut self, simd: S) {
        const QUAD_STARTS: u64 = 0x1111_1111_1111_1111;
        let covered = self.batch.lanes;
        let quads = ((covered | covered >> 1 | covered >> 2 | covered >> 3) & QUAD_STARTS) * 0b1111;
        let active = if self.needs_quads { quads } else { covered };
        let outcome =
            self.pipeline.fragment.run(simd.level(), self.workspace, &self.resources, active, self.meter.left());
        self.meter.charge(outcome.work + (LANES * (8 + self.pipeline.varyings.len())) as u64);
        self.batch.lanes = covered & !outcome.discarded;
        if let Some(tests) = self.tests.as_mut().filter(|_| self.pipeline.tests_late()) {
            let mut passed = 0;
            apart!(simd.confined(for vector in 0..VECTORS.min(self.batch.vectors) {
                let depth = match self.pipeline.depth {
                    Some(row) => simd.load_float(&self.workspace.rows[row as usize].0[vector]).clamp(0.0, 1.0).as_int(),
                    None => simd.load_int(&self.batch.extra[vector]),
                };
                let fragment = self.batch.fragments[vector].with_lanes(self.batch.lanes_of(vector));
                passed |= u64::from(tests.apply(fragment, &self.site.triangles[fragment.triangle()], depth))
                    << (WIDTH * vector);
            }));
            self.batch.lanes = passed;
        }
    }
}

/// The column and the row of places in a plane, whose bits are `yyyyxxxxxyx`.
#[inline(always)]
fn coordinates<S: Lanes>(places: I32<S>) -> (F32<S>, F32<S>) {
    (((places >> 1) & 0b11_1110 | places & 1).to_float(), ((places >> 6) & 0b1_1110 | (places >> 1) & 1).to_float())
}

#[inline(always)]
fn other_inputs<S: Lanes>(pixels: Pixels<S>, site: &Site, pipeline: &Pipeline, rows: &mut [Row], vector: usize) {
    let simd = pixels.x.simd();
    apart!(simd.outlined(pixels.others(site, pipeline, rows, vector)));
}
