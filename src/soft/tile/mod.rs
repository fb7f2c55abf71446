//! Draws one tile at a time.
//!
//! The [`queue`] hands out a tile's triangles in runs of one pass. They are put in [`order`], [`setup`] makes their
//! edges, and [`cover`] finds their blocks. An [`opaque`] run settles visibility first and shades only what is left; an
//! [`ordered`] one takes each triangle through [`depth_stencil`] in turn. Either way, [`interpolate`] fills a [`batch`]
//! for the fragment shader, and [`output`] puts its results in the tile's [`color`] planes.

mod ahead;
mod batch;
mod color;
mod cover;
mod depth_stencil;
mod interpolate;
mod kept;
mod opaque;
mod order;
mod ordered;
mod output;
mod queue;
mod setup;

use ahead::Lookahead;
use batch::Workbench;
pub(super) use color::ColorRows;
use cover::{Chart, Farthest, Fragment};
use kept::Kept;
use order::{Order, Ranks};
use queue::Queue;
use setup::Group;

use super::budget::Meter;
use super::depth::{DepthBand, DepthTile};
use super::geometry::{Bins, Triangle};
use super::grid::{Bounds, Grid, TILE_HEIGHT, TILE_PIXELS, TILE_WIDTH};
use super::pass::{Pass, Route};
use super::pipeline::Pipeline;
use super::render::Scene;

use super::simd::{Kernel, Lanes, WIDTH, apart};
use crate::backend::{Format, MAX_COLOR_OUTPUTS};
use crate::mem::{Buffer, OutOfMemory};
use crate::platform::Platform;

/// The most triangles in a run.
const RUN_TRIANGLES: usize = 4096;
/// The most fragments that wait for a run's visibility.
const RUN_FRAGMENTS: usize = 8192;

/// What visiting a tile, setting a triangle up and testing a block count for, in the units of the work budget.
const TILE_WORK: u64 = 8 * TILE_PIXELS as u64;
const TRIANGLE_WORK: u64 = 128;
const BLOCK_WORK: u64 = 16;

/// What one round of geometry left to draw.
pub(super) struct Round<'a> {
    pub scene: &'a Scene<'a>,
    pub bins: &'a [Bins],
    /// Later patches in the bins wait for the next round.
    pub last_patch: usize,
    pub vertices: &'a [u8],
    pub clear_color: Option<[f32; 4]>,
}

/// One row of tiles, in each attachment.
pub(super) struct Band<'a> {
    pub row: usize,
    pub colors: [Option<ColorRows<'a>>; MAX_COLOR_OUTPUTS],
    pub depth: Option<DepthBand<'a>>,
}

/// One thread's memory for drawing tiles.
pub(super) struct Painter {
    queue: Queue,
    triangles: Buffer<Triangle>,
    chart: Kept<Chart>,
    tools: Tools,
}

/// What changes while a run is drawn.
struct Tools {
    order: Order,
    ranks: Ranks,
    group: Kept<Group>,
    /// The blocks that the run covers.
    fragments: Buffer<Fragment>,
    /// Those that show too little to be shaded whole, and their pixels.
    sparse: Buffer<Fragment>,
    pixels: Buffer<u32>,
    workbench: Workbench,
}

impl Painter {
    pub fn new(platform: &'static dyn Platform) -> Self {
        let tools = Tools {
            order: Order::new(platform),
            ranks: Ranks::new(platform),
            group: Kept::new(platform),
            fragments: Buffer::new(platform),
            sparse: Buffer::new(platform),
            pixels: Buffer::new(platform),
            workbench: Workbench::new(platform),
        };
        Self { queue: Queue::new(platform), triangles: Buffer::new(platform), chart: Kept::new(platform), tools }
    }

    #[inline(never)]
    pub fn reserve_pipeline(&mut self, pipeline: &Pipeline) -> Result<(), OutOfMemory> {
        self.queue.reserve()?;
        self.triangles.resize(RUN_TRIANGLES, Triangle::default())?;
        let tools = &mut self.tools;
        tools.order.reserve()?;
        tools.ranks.reserve()?;
        self.chart.reserve()?;
        tools.group.reserve()?;
        tools.fragments.resize(RUN_FRAGMENTS, Fragment::default())?;
        tools.sparse.resize(2 * TILE_PIXELS, Fragment::default())?;
        tools.pixels.resize(TILE_PIXELS + 2 * WIDTH, 0)?;
        tools.workbench.reserve(pipeline)
    }

    pub fn reserve_colors(&mut self, formats: impl Iterator<Item = Format>) -> Result<(), OutOfMemory> {
        self.tools.workbench.canvas.reserve(formats)
    }

    pub fn paint(&mut self, round: &Round, band: &mut Band, meter: &mut Meter) {
        let framebuffer = round.scene.framebuffer;
        let columns = Grid::covering(framebuffer.width, framebuffer.height).columns;
        self.tools.workbench.canvas.arrange(&band.colors, round.clear_color);
        for column in 0..columns {
            if !meter.is_spent() && self.queue.open(round, band.row * columns + column) {
                round.scene.level.dispatch(PaintTile { painter: self, round, band, column, meter });
            } else {
                self.tools.workbench.canvas.skip(&mut band.colors, column);
            }
        }
    }
}

/// The tile and the run at hand.
struct Site<'a> {
    round: &'a Round<'a>,
    pass: &'a Pass,
    /// The tile's first pixel.
    origin: [i32; 2],
    /// The pixels of the tile that the pass may touch, counted from there.
    bounds: Bounds,
    chart: &'a Chart,
    /// The run. Each has its material in place of its patch.
    triangles: &'a [Triangle],
}

/// The tile's depth, and a bound on it for each cell.
struct Depth<'a> {
    tile: DepthTile<'a>,
    farthest: Farthest,
}

struct PaintTile<'a, 'b, 'm> {
    painter: &'a mut Painter,
    round: &'a Round<'a>,
    band: &'a mut Band<'b>,
    column: usize,
    meter: &'a mut Meter<'m>,
}

impl Kernel for PaintTile<'_, '_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) {
        let Self { painter, round, band, column, meter } = self;
        let origin = [(column * TILE_WIDTH) as i32, (band.row * TILE_HEIGHT) as i32];
        let mut depth = band.depth.as_mut().map(|band| Depth { tile: band.tile(column), farthest: Farthest::UNKNOWN });
        let color = band.colors[0].as_ref().map(|rows| rows.place_of(column));
        painter.tools.workbench.lookahead =
            Lookahead::new(color, depth.as_ref().map(|depth| depth.tile.depths.as_ptr_range().end.addr()));
        apart!(simd.outlined(painter.tools.workbench.canvas.load(simd, &band.colors, column)));
        meter.charge(TILE_WORK);
        while !meter.is_spent()
            && let Some((pass, count)) = painter.queue.next_run(round, &mut painter.triangles)
        {
            let (bounds, chart) = (pass.bounds.in_tile(origin), &mut *painter.chart);
            apart!(simd.confined(chart.set(simd, bounds)));
            let site = Site { round, pass, origin, bounds, chart, triangles: &painter.triangles[..count] };
            meter.charge(TRIANGLE_WORK * count as u64);
            if let Some(depth) = depth.as_mut().filter(|_| pass.state.depth_test.is_some())
                && let Some(cleared) = depth.tile.fill_depth()
            {
                depth.farthest = Farthest::all(cleared);
            }
            match (pass.route, &mut depth) {
                (Route::Opaque, Some(depth)) => opaque::draw(simd, &mut painter.tools, &site, depth, meter),
                (_, depth) => ordered::draw(simd, &mut painter.tools, &site, depth.as_mut(), meter),
            }
        }
        apart!(simd.outlined(painter.tools.workbench.canvas.store(simd, &mut band.colors, column)));
    }
}
