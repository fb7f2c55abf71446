//! Draws one tile at a time.
//!
//! | Step | Files |
//! |---|---|
//! | Take the tile's triangles, in *runs* of one pass | [`queue`], [`order`] |
//! | Make their edges, and find their blocks | [`setup`], [`cover`] |
//! | Where the nearest wins, settle depth first and shade only what shows | [`opaque`], [`visible`] |
//! | Elsewhere, take each triangle through the tests in turn | [`ordered`], [`listing`], [`multisample`], [`depth_stencil`], [`stencil`] |
//! | Fill a batch of eight blocks, and run the fragment shader | [`interpolants`], [`interpolate`], [`batch`] |
//! | Blend the results into the tile | [`output`], [`color`] |
//!
//! A rectangle that only tints a texture needs no shader, and goes as a [`span`].

mod batch;
mod cells;
mod color;
mod coords;
mod cover;
mod depth_stencil;
mod equation;
mod interpolants;
mod interpolate;
mod listing;
mod multisample;
mod opaque;
mod order;
mod ordered;
mod output;
mod prefetcher;
mod queue;
mod reserved;
mod setup;
mod span;
mod stencil;
mod visible;

use core::ops::Range;
use core::sync::atomic::Ordering;

use batch::FragmentStage;
use cells::{CellSet, MaxDepths};
use color::{ColorBand, ColorTile};
use coords::PixelCoords;
use cover::{Coverage, Fragment};
use multisample::SampleBuffers;
use order::{Order, Ranks};
use queue::Queue;
use reserved::Reserved;
use setup::SetupGroup;
use span::SpanBuffers;
use stencil::StencilTest;
use zerocopy::IntoBytes;

use super::budget::Meter;
use super::clear::{ClearColors, ClearValues};
use super::depth::{DepthBand, DepthTile};
use super::frame::Material;
use super::geometry::{Bins, Triangle};
use super::grid::{Bounds, Grid, TILE_HEIGHT, TILE_PIXELS, TILE_WIDTH, locate};
use super::pass::{Pass, Route};
use super::pipeline::{Interpolated, Pipeline};
use super::render::Scene;
use super::simd::{Bits, I32, Lanes, Vectorized, WIDTH, apart};
use super::texel_rows::RowLayout;
use crate::backend::MAX_COLOR_OUTPUTS;
use crate::mem::{HeapVec, OutOfMemory};
use crate::platform::Platform;
use crate::program::Slot;

/// The most triangles in a run.
const RUN_TRIANGLES: usize = 2048;

/// What visiting a tile, setting a triangle up and trying it in one cell count for, in the units of the work budget.
const TILE_WORK: u64 = 8 * TILE_PIXELS as u64;
const TRIANGLE_WORK: u64 = 384;
const CELL_WORK: u64 = 256;

/// What one round of geometry left to draw.
pub(super) struct Round<'a> {
    pub scene: &'a Scene<'a>,
    pub bins: &'a [Bins],
    /// Later patches in the bins wait for the next round.
    pub last_patch: usize,
    pub vertices: &'a [Slot],
    pub clear_colors: &'a ClearColors,
}

/// One row of tiles, in each attachment.
pub(super) struct Band<'a> {
    pub row: usize,
    pub colors: ColorBand<'a>,
    pub depth: Option<DepthBand<'a>>,
}

/// One thread's memory for drawing tiles.
pub(super) struct TileRenderer {
    queue: Queue,
    triangles: HeapVec<Triangle>,
    coords: Reserved<PixelCoords>,
    buffers: RunBuffers,
}

/// What changes while a run is drawn.
struct RunBuffers {
    order: Order,
    ranks: Ranks,
    group: Reserved<SetupGroup>,
    /// If that already holds the start of the run, those of its triangles that may show.
    live_at_start: Option<u8>,
    /// For each triangle of an opaque run, the cells that it may show in.
    reaches: HeapVec<CellSet>,
    /// Those that wait to be shaded.
    fragments: HeapVec<Fragment>,
    /// The stencil tests of front and of back faces.
    faces: Option<[StencilTest; 2]>,
    samples: Reserved<SampleBuffers>,
    spans: Reserved<SpanBuffers>,
    stage: FragmentStage,
}

impl TileRenderer {
    pub fn new(platform: &'static dyn Platform) -> Self {
        let buffers = RunBuffers {
            order: Order::new(platform),
            ranks: Ranks::new(platform),
            group: Reserved::new(platform),
            live_at_start: None,
            fragments: HeapVec::new(platform),
            reaches: HeapVec::new(platform),
            faces: None,
            samples: Reserved::new(platform),
            spans: Reserved::new(platform),
            stage: FragmentStage::new(platform),
        };
        Self {
            queue: Queue::new(platform),
            triangles: HeapVec::new(platform),
            coords: Reserved::new(platform),
            buffers,
        }
    }

    #[inline(never)]
    pub fn reserve_pipeline(&mut self, pipeline: &Pipeline) -> Result<(), OutOfMemory> {
        self.queue.reserve()?;
        self.triangles.resize(RUN_TRIANGLES, Triangle::default())?;
        let buffers = &mut self.buffers;
        buffers.order.reserve()?;
        buffers.ranks.reserve()?;
        self.coords.reserve()?;
        buffers.group.reserve()?;
        buffers.samples.reserve()?;
        buffers.spans.reserve()?;
        buffers.fragments.resize(visible::MOST_FRAGMENTS, Fragment::default())?;
        buffers.reaches.resize(RUN_TRIANGLES, CellSet::NONE)?;
        buffers.stage.reserve(pipeline)
    }

    /// Makes room for runs that are as long as so many `triangles` can use.
    pub fn reserve_runs(&mut self, interpolated: Interpolated, triangles: usize) -> Result<(), OutOfMemory> {
        self.buffers.stage.interpolants.reserve(interpolated, triangles.min(RUN_TRIANGLES).next_power_of_two())
    }

    /// Comes before drawing into a framebuffer whose colours have these `layouts`.
    pub fn attach(&mut self, layouts: &[Option<RowLayout>; MAX_COLOR_OUTPUTS]) -> Result<(), OutOfMemory> {
        self.buffers.stage.output.reset()?;
        self.buffers.stage.colors.attach(layouts)
    }

    pub fn paint(&mut self, round: &Round, band: &mut Band, meter: &mut Meter) {
        let framebuffer = round.scene.framebuffer;
        let columns = Grid::covering(framebuffer.width, framebuffer.height).columns;
        self.buffers.stage.colors.set_clears(round.clear_colors);
        let mut first_empty = 0;
        for column in 0..columns {
            if !meter.is_spent() && self.queue.open(round, band.row * columns + column) {
                self.buffers.stage.colors.skip(&mut band.colors, first_empty..column);
                let next_tile = (column + 1 < columns).then_some(band.row * columns + column + 1);
                round.scene.level.dispatch(RenderTile { tile_renderer: self, round, band, column, next_tile, meter });
                first_empty = column + 1;
            }
        }
        self.buffers.stage.colors.skip(&mut band.colors, first_empty..columns);
    }
}

impl RunBuffers {
    /// Comes before the first `run` of a tile that writes colours.
    #[inline(always)]
    fn load_colors<S: Lanes>(&mut self, simd: S, run: &TileRun, band: &ColorBand, column: usize) {
        let is_overwritten = run.pass.overwrites && run.triangles[0].is_large() && self.starts_by_filling(simd, run);
        self.stage.colors.load(simd, band, column, is_overwritten, &mut self.stage.prefetcher);
    }

    /// Whether one of the first triangles of `run` covers all pixels that the framebuffer has in the tile.
    #[inline(always)]
    fn starts_by_filling<S: Lanes>(&mut self, simd: S, run: &TileRun) -> bool {
        let framebuffer = run.round.scene.framebuffer;
        let [right, top] = Bounds::of_size(framebuffer.width, framebuffer.height).in_tile(run.origin).high;
        let all = CellSet::spanning(0, locate(right as usize, top as usize).0 as u8);
        let mut range = 0..run.triangles.len().min(WIDTH);
        self.order.as_drawn(range.clone());
        let live = self.order.set_up_next(simd, &mut range, run, &mut self.group);
        self.live_at_start = Some(live);
        for lane in Bits(live.into()) {
            let triangle = self.group.member(simd, lane);
            if apart!(simd.confined(Coverage::of(triangle, run.coords, None))).filled == all {
                return true;
            }
        }
        false
    }
}

/// The tile and the run at hand.
struct TileRun<'a> {
    round: &'a Round<'a>,
    pass: &'a Pass,
    /// The tile's first pixel.
    origin: [i32; 2],
    /// The pixels of the tile that the pass may touch, counted from there.
    bounds: Bounds,
    coords: &'a PixelCoords,
    /// The run.
    triangles: &'a [Triangle],
}

impl<'a> TileRun<'a> {
    /// Each word of the triangles at these `places` in the run.
    #[inline(always)]
    fn gather<S: Lanes>(&self, places: I32<S>) -> [I32<S>; 4] {
        let simd = places.simd();
        apart!(simd.confined((places << size_of::<Triangle>().ilog2()).gather4(self.triangles.as_bytes())))
    }

    /// Tells the query, if there is one.
    #[inline(always)]
    fn note_passed_sample(&self) {
        // Reading first spares the threads from taking the line from each other.
        if let Some(passed) = self.pass.query.and_then(|query| self.round.scene.store.queries.get(query))
            && !passed.load(Ordering::Relaxed)
        {
            passed.store(true, Ordering::Relaxed);
        }
    }

    fn has_several_materials(&self) -> bool {
        let material = |triangle: &Triangle| self.round.scene.frame.patches[triangle.patch()].material;
        self.triangles.first().map(material) != self.triangles.last().map(material)
    }

    /// Each material of the run, and the places of its triangles.
    #[inline(always)]
    fn materials(&self) -> impl Iterator<Item = (&'a Material, Range<usize>)> {
        let (frame, triangles, mut end) = (self.round.scene.frame, self.triangles, 0);
        core::iter::from_fn(move || {
            let start = end;
            let (material, next_patch) =
                &frame.materials[frame.patches[triangles.get(start)?.patch()].material as usize];
            let same = |triangle: &&Triangle| triangle.patch() < *next_patch as usize;
            end += if same(&triangles.last()?) {
                triangles.len() - start
            } else {
                triangles[start..].iter().take_while(same).count()
            };
            Some((material, start..end))
        })
    }
}

/// The tile's depth, and a bound on it for each cell.
struct Depth<'a> {
    tile: DepthTile<'a>,
    farthest: MaxDepths,
}

struct RenderTile<'a, 'b, 'm> {
    tile_renderer: &'a mut TileRenderer,
    round: &'a Round<'a>,
    band: &'a mut Band<'b>,
    column: usize,
    next_tile: Option<usize>,
    meter: &'a mut Meter<'m>,
}

impl Vectorized for RenderTile<'_, '_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) {
        let Self { tile_renderer, round, band, column, next_tile, meter } = self;
        let origin = [(column * TILE_WIDTH) as i32, (band.row * TILE_HEIGHT) as i32];
        let mut depth = band.depth.as_mut().map(|band| Depth { tile: band.tile(column), farthest: MaxDepths::UNKNOWN });
        tile_renderer.buffers.stage.prefetcher.begin_tile(next_tile);
        let mut is_loaded = false;
        let mut has_tested_depth = false;
        meter.charge(TILE_WORK);
        while !meter.is_spent()
            && let Some(pass) = tile_renderer.queue.next_pass(round)
        {
            let frame = round.scene.frame;
            let (extent, pass) = (frame.extents[pass], &frame.passes[pass]);
            let room =
                &mut tile_renderer.triangles[..tile_renderer.buffers.stage.interpolants.begin_run(extent.interpolated)];
            let count = tile_renderer.queue.take(round, extent.end as usize, room);
            let (bounds, coords) = (pass.bounds.in_tile(origin), &mut *tile_renderer.coords);
            apart!(simd.outlined(coords.set(simd, bounds)));
            let run = TileRun { round, pass, origin, bounds, coords, triangles: &room[..count] };
            meter.charge(TRIANGLE_WORK * count as u64);
            if !is_loaded && !pass.state.color_mask.is_empty() {
                is_loaded = true;
                apart!(simd.outlined(tile_renderer.buffers.load_colors(simd, &run, &band.colors, column)));
            }
            if let Route::Clear(place) = pass.route {
                let (values, colors) = (&frame.clears[place as usize], &mut tile_renderer.buffers.stage.colors);
                apart!(simd.outlined(clear(simd, &run, values, colors, depth.as_mut())));
                meter.charge(TILE_WORK);
                continue;
            }
            if let Some(depth) = depth.as_mut().filter(|_| pass.state.depth_test.is_some()) {
                if !core::mem::replace(&mut has_tested_depth, true) {
                    tile_renderer.buffers.stage.prefetcher.add_next_planes(depth.tile.depths);
                }
                if let Some(cleared) = apart!(simd.outlined(depth.tile.fill_depth())) {
                    depth.farthest = MaxDepths::all(cleared);
                }
            }
            let stage = &mut tile_renderer.buffers.stage;
            stage.output.set_state(&pass.state.blend, pass.state.color_mask, &stage.colors);
            match (pass.route, &mut depth) {
                (Route::Opaque, Some(depth)) => {
                    apart!(simd.outlined(opaque::draw(simd, &mut tile_renderer.buffers, &run, depth, meter)))
                }
                (_, depth) => {
                    apart!(simd.outlined(ordered::draw(simd, &mut tile_renderer.buffers, &run, depth.as_mut(), meter)))
                }
            }
        }
        let colors = &mut tile_renderer.buffers.stage.colors;
        if is_loaded {
            apart!(simd.outlined(colors.store(simd, &mut band.colors, column)));
        } else {
            colors.skip(&mut band.colors, column..column + 1);
        }
    }
}

#[inline(always)]
fn clear<S: Lanes>(simd: S, run: &TileRun, values: &ClearValues, colors: &mut ColorTile, depth: Option<&mut Depth>) {
    if !run.pass.state.color_mask.is_empty() {
        colors.clear(simd, run.coords, values);
    }
    if let Some(depth) = depth {
        depth.tile.clear(run.bounds, run.bounds == Bounds::of_size(TILE_WIDTH as u32, TILE_HEIGHT as u32), values);
        if values.depth.is_some() {
            depth.farthest = MaxDepths::UNKNOWN;
        }
    }
}
