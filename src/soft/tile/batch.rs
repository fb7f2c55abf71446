//! Gathers pixels of one material until they fill a run of the fragment shader.

use zerocopy::IntoBytes;

use super::Site;
use super::color::Canvas;
use super::cover::{Fragment, pixels_of};
use super::depth_stencil::Tests;
use super::interpolate::{self, Barycentric, Gradient, Pixels};
use super::output;
use super::setup::DepthPlane;
use crate::mem::{Buffer, OutOfMemory};
use crate::platform::Platform;
use crate::soft::budget::Meter;
use crate::soft::geometry::{Corners, Triangle};
use crate::soft::grid::TILE_PIXELS;
use crate::soft::pipeline::Pipeline;
use crate::soft::shader::{LANES, Resources, Row, VECTORS, Workspace};
use crate::soft::simd::{Lanes, WIDTH, Words};

/// Where the vectors of a batch go. Blocks come first, and then vectors of single pixels.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Batch {
    pub vectors: usize,
    pub block_count: usize,
    pub fragments: [Fragment; VECTORS],
    /// The lanes of each vector that are to be written.
    pub lanes: [u8; VECTORS],
    /// For a block whose tests come late, its depth. For single pixels, their places in a plane.
    pub extra: Row,
}

/// One thread's memory for shading.
pub(super) struct Workbench {
    /// Just one.
    batch: Buffer<Batch>,
    gradients: Buffer<Gradient>,
    workspace: Workspace,
    pub canvas: Canvas,
}

impl Workbench {
    pub fn new(platform: &'static dyn Platform) -> Self {
        let (workspace, canvas) = (Workspace::new(platform), Canvas::new(platform));
        Self { batch: Buffer::new(platform), gradients: Buffer::new(platform), workspace, canvas }
    }

    pub fn reserve(&mut self, pipeline: &Pipeline) -> Result<(), OutOfMemory> {
        self.batch.resize(1, Batch::default())?;
        self.gradients.resize(self.gradients.len().max(pipeline.smooth), Gradient::default())?;
        self.workspace.reserve(&pipeline.fragment)
    }
}

pub(super) struct Shading<'a, 'm> {
    pub site: &'a Site<'a>,
    /// The run.
    pub triangles: &'a [Triangle],
    pub pipeline: &'a Pipeline,
    resources: Resources<'a>,
    needs_quads: bool,
    /// Whether the shader has any inputs but smooth varyings.
    has_other_inputs: bool,
    batch: &'a mut Batch,
    gradients: &'a mut [Gradient],
    workspace: &'a mut Workspace,
    canvas: &'a mut Canvas,
    pub tests: Option<Tests<'a>>,
    pub meter: &'a mut Meter<'m>,
}

impl<'a, 'm> Shading<'a, 'm> {
    #[inline(always)]
    pub fn new(
        site: &'a Site,
        triangles: &'a [Triangle],
        material: u32,
        workbench: &'a mut Workbench,
        tests: Option<Tests<'a>>,
        meter: &'a mut Meter<'m>,
    ) -> Option<Self> {
        let (scene, Workbench { batch, gradients, workspace, canvas }) = (site.round.scene, workbench);
        let material = &scene.frame.materials[material as usize];
        let pipeline = &**scene.pipelines.get(material.program)?;
        Some(Self {
            site,
            triangles,
            pipeline,
            resources: scene.frame.resources(material.arguments, &scene.store.images),
            needs_quads: material.needs_quads,
            has_other_inputs: pipeline.smooth < pipeline.varyings.len() || !pipeline.built_ins.is_empty(),
            batch: &mut batch[0],
            gradients: &mut gradients[..pipeline.smooth],
            workspace,
            canvas,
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
                    let triangle = &self.triangles[number];
                    let corners = interpolate::load_triangle(simd, self.site, self.pipeline, triangle, self.gradients);
                    let barycentric = Barycentric::new(&corners, self.site.origin);
                    while let [fragment, rest @ ..] = fragments
                        && fragment.triangle() == number
                    {
                        self.add_block(simd, triangle, &barycentric, *fragment, depth);
                        fragments = rest;
                    }
                }
            },
        );
    }

    #[inline(always)]
    fn add_block<S: Lanes>(
        &mut self,
        simd: S,
        triangle: &Triangle,
        barycentric: &Barycentric<S>,
        fragment: Fragment,
        depth: Option<&DepthPlane<S>>,
    ) {
        let (vector, (x, y)) = (self.batch.vectors % VECTORS, pixels_of(simd, fragment.block()));
        let weights = barycentric.at(x, y);
        interpolate::smooth_block(self.gradients, weights, &mut self.workspace.rows, vector);
        if self.has_other_inputs {
            let [a, b, c, tag]: [i32; 4] = zerocopy::transmute!(*triangle);
            let triangles = [simd.int(a), simd.int(b), simd.int(c), simd.int(tag)];
            self.other_inputs(simd, &Pixels { triangles, x, y, weights }, vector);
        }
        if let Some(depth) = depth {
            self.batch.extra.0[vector] = depth.at(x, y).words();
        }
        (self.batch.fragments[vector], self.batch.lanes[vector]) = (fragment, fragment.lanes());
        (self.batch.vectors, self.batch.block_count) = (vector + 1, vector + 1);
        if vector + 1 == VECTORS {
            self.finish(simd);
        }
    }

    /// Adds the first `count` of `pixels`, which has room to round them up to a vector. No block may follow them.
    #[inline(always)]
    pub fn add_pixels<S: Lanes>(&mut self, simd: S, pixels: &mut [u32], count: usize) {
        let Some(&last) = pixels[..count].last() else { return };
        // Shading a pixel again does no harm.
        pixels[count..count + WIDTH].fill(last);
        simd.outlined(
            #[inline(always)]
            || {
                for &pixels in &pixels.as_chunks().0[..count.div_ceil(WIDTH)] {
                    let (vector, pixels) = (self.batch.vectors % VECTORS, simd.load_int(&Words(pixels)));
                    // The bits of a place are yyyy xxxx x y x.
                    let x = ((pixels >> 1) & 0b11_1110 | pixels & 1).to_float();
                    let y = ((pixels >> 6) & 0b1_1110 | (pixels >> 1) & 1).to_float();
                    let triangles = (pixels >> TILE_PIXELS.ilog2() << size_of::<Triangle>().ilog2())
                        .gather4(self.triangles.as_bytes());
                    let corners = Corners::gather([triangles[0], triangles[1], triangles[2]], self.site.round.vertices);
                    let inputs =
                        Pixels { triangles, x, y, weights: Barycentric::new(&corners, self.site.origin).at(x, y) };
                    inputs.smooth(self.site, self.pipeline, &mut self.workspace.rows, vector);
                    if self.has_other_inputs {
                        self.other_inputs(simd, &inputs, vector);
                    }
                    (self.batch.extra.0[vector], self.batch.lanes[vector]) = (pixels.words(), u8::MAX);
                    self.batch.vectors = vector + 1;
                    if vector + 1 == VECTORS {
                        self.finish(simd);
                    }
                }
            },
        );
    }

    #[inline(always)]
    fn other_inputs<S: Lanes>(&mut self, simd: S, pixels: &Pixels<S>, vector: usize) {
        let pixels = *pixels;
        simd.outlined(
            #[inline(always)]
            move || pixels.others(self.site, self.pipeline, &mut self.workspace.rows, vector),
        );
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
                (self.batch.vectors, self.batch.block_count, self.batch.lanes) = (0, 0, [0; VECTORS]);
            },
        );
    }

    #[inline(always)]
    fn shade<S: Lanes>(&mut self, simd: S) {
        const QUAD_STARTS: u64 = 0x1111_1111_1111_1111;
        let covered = u64::from_le_bytes(self.batch.lanes);
        let quads = ((covered | covered >> 1 | covered >> 2 | covered >> 3) & QUAD_STARTS) * 0b1111;
        let active = if self.needs_quads { quads } else { covered };
        let outcome =
            self.pipeline.fragment.run(simd.level(), self.workspace, &self.resources, active, self.meter.left());
        self.meter.charge(outcome.work + (LANES * (8 + self.pipeline.varyings.len())) as u64);
        self.batch.lanes = (covered & !outcome.discarded).to_le_bytes();
        if let Some(tests) = self.tests.as_mut().filter(|_| self.pipeline.tests_late()) {
            let Batch { vectors, fragments, lanes, extra, .. } = &mut *self.batch;
            for vector in 0..VECTORS.min(*vectors) {
                let depth = match self.pipeline.depth {
                    Some(row) => simd.load_float(&self.workspace.rows[row as usize].0[vector]).clamp(0.0, 1.0).as_int(),
                    None => simd.load_int(&extra.0[vector]),
                };
                let fragment = fragments[vector].with_lanes(lanes[vector]);
                lanes[vector] = tests.apply(fragment, &self.triangles[fragment.triangle()], depth);
            }
        }
    }
}
