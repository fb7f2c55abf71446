//! Draws a recorded frame, on all threads.
//!
//! It goes in rounds. First the threads take patches in order, and each fills its own bins, until one has no room.
//! Then they take rows of tiles, and draw everything before that point.
//!
//! Recording a draw reserves the least with which one thread can draw it, so drawing cannot fail. All other memory only
//! makes it faster: it is taken when a frame turns out to need it, and done without if the platform refuses.

use core::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use spin::Mutex;

use super::budget::{Budget, Meter};
use super::clear::{ClearColors, NO_CLEARS};
use super::depth::DepthSurface;
use super::frame::Frame;
use super::geometry::{self, Bins, Cursor, Geometry, Vertices};
use super::grid::{Grid, TILE_HEIGHT};
use super::lend::Lender;
use super::pipeline::Pipeline;
use super::shader::{Blocks, Shader};
use super::simd::Level;
use super::texel_rows::RowLayout;
use super::texture::{Copies, Library};
use super::tile::{Band, Round, TileRenderer};
use crate::Limits;
use crate::backend::{Draw, Framebuffer, MAX_COLOR_OUTPUTS, ProgramId, Samples, Slots, Store};
use crate::mem::{Boxed, HeapVec, OutOfMemory};
use crate::platform::{DefaultFloatMode, Platform};
use crate::program::Slot;

pub(super) type Pipelines = Slots<ProgramId, Boxed<Pipeline>>;

/// What every thread reads.
#[derive(Clone, Copy)]
pub(super) struct Scene<'a> {
    pub level: Level,
    pub frame: &'a Frame,
    pub framebuffer: &'a Framebuffer,
    pub samples: Samples,
    pub pipelines: &'a Pipelines,
    pub store: &'a Store,
    pub library: Library<'a>,
    pub budget: &'a Budget,
}

impl Scene<'_> {
    /// How many pixels beyond a primitive's box of centres may have a sample in it.
    #[inline(always)]
    pub fn sample_margin(&self) -> i32 {
        (self.samples != Samples::One).into()
    }

    fn grid(&self) -> Grid {
        Grid::covering(self.framebuffer.width, self.framebuffer.height)
    }
}

/// What the geometry of a round came to.
#[derive(Clone, Copy, Default)]
struct Binned {
    /// How many bins it used.
    threads: usize,
    /// The first primitive that there was no room for.
    stop: Option<Cursor>,
    /// The slots of all its vertices.
    slots: usize,
}

/// The memory of all threads.
pub(super) struct Renderer {
    platform: &'static dyn Platform,
    pub level: Level,
    most_threads: usize,
    /// The bytes of frame memory that each thread may have. Its vertices get half, its bins a third, and the frame's
    /// tables the rest.
    share: usize,
    /// One for each thread that has had work so far. Each is ready for every pipeline.
    geometries: HeapVec<Geometry>,
    bins: HeapVec<Bins>,
    tile_renderers: HeapVec<TileRenderer>,
    /// Shaded vertices, an equal part for each thread of a round.
    vertices: HeapVec<Slot>,
    /// What the largest patch so far needs.
    patch_corners: usize,
    patch_slots: usize,
    pub lender: Lender,
}

impl Renderer {
    const LEAST_SHARE: usize = 64 << 10;
    /// Byte offsets of vertices must fit in a lane.
    const MOST_BYTES: usize = 1 << 30;
    /// After the last vertex, so that a whole vector can be read from any word of it.
    const SPARE_SLOTS: usize = 2;
    const MOST_PATCH_PRIMITIVES: usize = 4096;
    /// Fewer primitives, or tiles, are not worth a thread.
    const LEAST_SPLIT: usize = 1024;
    const LEAST_TILES: usize = 4;
    pub const MOST_THREADS: usize = 32;

    pub fn frame_bytes(limits: &Limits) -> usize {
        (limits.frame_kib as usize).saturating_mul(1024).clamp(Self::LEAST_SHARE, Self::MOST_BYTES)
    }

    pub fn new(platform: &'static dyn Platform, limits: &Limits) -> Self {
        let bytes = Self::frame_bytes(limits);
        let most_threads = platform.threads().clamp(1, Self::MOST_THREADS).min(bytes / Self::LEAST_SHARE);
        Self {
            platform,
            level: Level::detect(platform.simd()),
            most_threads,
            share: bytes / most_threads,
            geometries: HeapVec::new(platform),
            bins: HeapVec::new(platform),
            tile_renderers: HeapVec::new(platform),
            vertices: HeapVec::new(platform),
            patch_corners: 0,
            patch_slots: 0,
            lender: Lender::new(platform),
        }
    }

    /// Gives back what the next frame can take again.
    pub fn release_memory(&mut self) {
        self.keep_threads(1);
        self.bins.iter_mut().for_each(|bins| *bins = Bins::new(self.platform));
        self.geometries.iter_mut().for_each(Geometry::release_patch);
        self.vertices.take();
        self.patch_corners = 0;
        self.patch_slots = 0;
        self.lender.release_staging();
    }

    fn keep_threads(&mut self, count: usize) {
        self.geometries.truncate(count);
        self.bins.truncate(count);
        self.tile_renderers.truncate(count);
    }

    /// Gives one more thread its memory for all `pipelines`.
    #[inline(never)]
    fn add_thread(&mut self, pipelines: &Pipelines) -> Result<(), OutOfMemory> {
        let thread = self.geometries.len();
        let added = (|| {
            self.geometries.push(Geometry::new(self.platform))?;
            self.bins.push(Bins::new(self.platform))?;
            self.tile_renderers.push(TileRenderer::new(self.platform))?;
            pipelines.values().try_for_each(|pipeline| self.reserve_thread(thread, pipeline))
        })();
        added.inspect_err(|_| self.keep_threads(thread))
    }

    fn reserve_thread(&mut self, thread: usize, pipeline: &Pipeline) -> Result<(), OutOfMemory> {
        self.geometries[thread].reserve_pipeline(pipeline)?;
        self.tile_renderers[thread].reserve_pipeline(pipeline)
    }

    /// Makes ready for `pipeline`, which is about to join the other `pipelines`.
    pub fn reserve_pipeline(&mut self, pipelines: &Pipelines, pipeline: &Pipeline) -> Result<(), OutOfMemory> {
        if self.geometries.is_empty() {
            self.add_thread(pipelines)?;
        }
        self.reserve_thread(0, pipeline)?;
        let unready = (1..self.geometries.len()).find(|&thread| self.reserve_thread(thread, pipeline).is_err());
        self.keep_threads(unready.unwrap_or(usize::MAX));
        Ok(())
    }

    pub fn reserve_target(
        &mut self,
        pipelines: &Pipelines,
        store: &Store,
        framebuffer: &Framebuffer,
    ) -> Result<(), OutOfMemory> {
        if self.geometries.is_empty() {
            self.add_thread(pipelines)?;
        }
        self.lender.reserve()?;
        self.tile_renderers[0].attach(&color_layouts(store, framebuffer))
    }

    pub fn reserve_bins(&mut self, framebuffer: &Framebuffer) -> Result<(), OutOfMemory> {
        self.bins[0].reserve(Grid::covering(framebuffer.width, framebuffer.height))
    }

    /// Makes room for a patch of `draw`, and gives how many primitives it may have: an even number, so that the halves of
    /// a rectangle stay together.
    pub fn reserve_patch(&mut self, pipeline: &Pipeline, draw: &Draw) -> Result<u32, OutOfMemory> {
        let all = (geometry::primitives(draw.primitive, draw.count) as usize).saturating_mul(draw.instances as usize);
        // Each thread gets a few patches of a large draw.
        let even_part =
            if self.most_threads > 1 { (all / (2 * self.most_threads)).max(Self::LEAST_SPLIT) } else { all };
        let mut primitives = all.min(even_part).min(Self::MOST_PATCH_PRIMITIVES).min(self.share / 2048);
        loop {
            primitives = primitives.max(1).next_multiple_of(2);
            let corners = primitives * geometry::corners_of(draw.primitive);
            let slots = geometry::room_for(corners) * pipeline.vertex_slots();
            let is_least = primitives == 2;
            if is_least || slots * size_of::<Slot>() <= self.share / 2 {
                match self.geometries[0].reserve_patch(corners).and_then(|()| self.grow_vertices(slots)) {
                    Ok(()) => {
                        self.patch_corners = self.patch_corners.max(corners);
                        self.patch_slots = self.patch_slots.max(slots);
                        return Ok(primitives as u32);
                    }
                    Err(error) if is_least => return Err(error),
                    Err(_) => {}
                }
            }
            primitives /= 2;
        }
    }

    /// What they held is lost if they grow.
    fn grow_vertices(&mut self, slots: usize) -> Result<(), OutOfMemory> {
        if slots > self.vertex_slots() {
            self.vertices = HeapVec::filled(self.platform, slots + Self::SPARE_SLOTS, Slot::default())?;
        }
        Ok(())
    }

    fn vertex_slots(&self) -> usize {
        self.vertices.len().saturating_sub(Self::SPARE_SLOTS)
    }

    /// Does the work of `shader` that depends on `uniforms` alone.
    pub fn prepare(&mut self, shader: &Shader, uniforms: &[Slot], blocks: Blocks, prepared: &mut [u32]) {
        shader.prepare(self.level, &mut self.geometries[0].workspace, uniforms, blocks, prepared);
    }

    /// The calling thread's.
    #[cfg(feature = "gles")]
    pub fn geometry(&mut self) -> &mut Geometry {
        &mut self.geometries[0]
    }

    pub fn render(
        &mut self,
        frame: &Frame,
        pipelines: &Pipelines,
        copies: &Copies,
        store: &mut Store,
        mut surface: Option<&mut DepthSurface>,
        budget: &Budget,
    ) {
        let Some(target) = frame.target.as_ref().filter(|_| frame.has_draws() || frame.clear_colors != NO_CLEARS)
        else {
            return;
        };
        let (framebuffer, samples) = (&target.framebuffer, target.samples);
        if let Some(surface) = surface.as_mut().filter(|_| frame.has_draws())
            && let Some(image) = store.images.get(surface.attachment.image)
        {
            surface.acquire(image);
        }
        let painting_threads = self.enlist(frame, pipelines, store, framebuffer);
        self.lender.borrow(&mut store.images, framebuffer, frame.samples_target);
        let library = Library::new(store, copies);
        let scene = Scene { level: self.level, frame, framebuffer, samples, pipelines, store, library, budget };
        let (mut start, mut clear_colors) = (Cursor::default(), &frame.clear_colors);
        loop {
            let spent = budget.spent();
            let binned = self.bin(&scene, start);
            // Binning again with more room costs less than drawing each tile twice, and happens in one frame only.
            if binned.stop.is_some() && self.make_more_room(binned) {
                budget.refund_to(spent);
                continue;
            }
            self.paint(&scene, painting_threads, binned, clear_colors, surface.as_deref_mut());
            clear_colors = &NO_CLEARS;
            self.even_out(binned);
            match binned.stop {
                Some(stop) if !budget.is_spent() => start = stop,
                _ => break,
            }
        }
        self.lender.give_back(&mut store.images, framebuffer);
    }

    /// Gives memory to as many threads as the frame has work for. Gives how many of them can draw its tiles.
    #[inline(never)]
    fn enlist(&mut self, frame: &Frame, pipelines: &Pipelines, store: &Store, framebuffer: &Framebuffer) -> usize {
        let grid = Grid::covering(framebuffer.width, framebuffer.height);
        let for_tiles = grid.rows.min(grid.tiles() / Self::LEAST_TILES).max(1);
        let for_geometry = frame.patches.len().min(1 + (frame.primitives + 8 * frame.patches.len()) / 256);
        let wanted = for_tiles.max(for_geometry).min(self.most_threads);
        while self.geometries.len() < wanted && self.add_thread(pipelines).is_ok() {}

        let mut ready = 0;
        for (thread, tile_renderer) in self.tile_renderers.iter_mut().enumerate().take(for_tiles) {
            if thread > 0 && tile_renderer.attach(&color_layouts(store, framebuffer)).is_err() {
                break;
            }
            ready += 1;
            // Without that, its runs are shorter.
            if tile_renderer.reserve_runs(frame.interpolated, frame.primitives).is_err() {
                break;
            }
        }
        ready
    }

    /// How many threads have the memory to bin so many `patches`, once they have asked for it.
    #[inline(never)]
    fn binning_threads(&mut self, grid: Grid, patches: usize) -> usize {
        // Fewer do the geometry of a target so large that the bins of all would outgrow their memory.
        let within_share = (self.most_threads * (self.share / 3)).div_ceil(Bins::least_bytes(grid));
        let wanted = self.geometries.len().min(patches).min(within_share);
        let unready = (1..wanted).find(|&thread| {
            self.geometries[thread].reserve_patch(self.patch_corners).is_err()
                || self.bins[thread].reserve(grid).is_err()
        });
        let threads = unready.unwrap_or(wanted);
        match self.grow_vertices(threads * self.patch_slots) {
            Ok(()) => threads,
            Err(_) => self.vertex_slots() / self.patch_slots,
        }
    }

    /// Doubles what ran out. Tells whether it could.
    #[inline(never)]
    fn make_more_room(&mut self, binned: Binned) -> bool {
        let most_bytes = self.share / 3;
        if let Some(bins) = self.bins[..binned.threads].iter_mut().find(|bins| bins.is_full()) {
            let bytes = bins.bytes();
            return bins.grow(most_bytes.min(2 * bytes)).is_ok() && bins.bytes() > bytes;
        }
        let slots = self.vertex_slots();
        self.grow_vertices(self.most_slots().min(2 * slots)).is_ok() && self.vertex_slots() > slots
    }

    fn most_slots(&self) -> usize {
        self.most_threads * (self.share / 2 / size_of::<Slot>())
    }

    /// Gives each thread room for what all have just binned, so that the same frame needs no more whoever gets its patches.
    #[inline(never)]
    fn even_out(&mut self, Binned { threads, slots, .. }: Binned) {
        if threads < 2 {
            return;
        }
        let used = self.bins[..threads].iter().map(Bins::added_bytes).sum::<usize>();
        let most_bytes = self.share / 3;
        let bins_grew = self.bins[..threads].iter_mut().try_for_each(|bins| bins.grow_to_add(used, most_bytes));
        let slots = self.most_slots().min(threads * (slots + self.patch_slots).next_power_of_two());
        if bins_grew.and_then(|()| self.grow_vertices(slots)).is_err() {
            log::debug!("the software back end goes on with less frame memory");
        }
    }

    /// Bins the frame from `start` on.
    #[inline(never)]
    fn bin(&mut self, scene: &Scene, start: Cursor) -> Binned {
        let (patches, grid) = (scene.frame.patches.len(), scene.grid());
        if start.patch == patches {
            return Binned::default();
        }
        let threads = self.binning_threads(grid, patches - start.patch);
        let part = self.vertex_slots() / threads;
        let step = ((patches - start.patch) / (threads * 32)).max(1);
        let (next, stopped) = (AtomicUsize::new(start.patch), AtomicBool::new(false));
        let binned = Mutex::new(Binned { threads, stop: None, slots: 0 });
        let rooms = self.vertices.chunks_mut(part).enumerate().map(|(at, slots)| Vertices::new(slots, at * part));
        let workers = self.geometries.iter_mut().zip(self.bins.iter_mut()).zip(rooms);
        share_out(self.platform, threads, workers, |((geometry, bins), mut vertices)| {
            let (mut meter, mut stop) = (Meter::new(scene.budget), None);
            bins.reset(grid);
            while !stopped.load(Ordering::Relaxed) {
                let first = next.fetch_add(step, Ordering::Relaxed);
                if first >= patches {
                    break;
                }
                let from = start.max(Cursor { patch: first, primitive: 0 });
                if let Err(at) = geometry.run(scene, from, patches.min(first + step), &mut vertices, bins, &mut meter) {
                    stopped.store(true, Ordering::Relaxed);
                    stop = Some(at);
                }
            }
            let mut binned = binned.lock();
            binned.stop = binned.stop.into_iter().chain(stop).min();
            binned.slots += vertices.used();
        });
        binned.into_inner()
    }

    #[inline(never)]
    fn paint(
        &mut self,
        scene: &Scene,
        threads: usize,
        binned: Binned,
        clear_colors: &ClearColors,
        surface: Option<&mut DepthSurface>,
    ) {
        let (framebuffer, bins) = (scene.framebuffer, &self.bins[..binned.threads]);
        if *clear_colors == NO_CLEARS && bins.iter().all(Bins::is_empty) {
            return;
        }
        let last_patch = binned.stop.map_or(usize::MAX, |stop| stop.patch);
        let round = Round { scene, bins, last_patch, vertices: &self.vertices, clear_colors };
        let mut colors = self.lender.texels();
        let mut depths = surface.map(DepthSurface::bands);
        let rows_in_band = |row| TILE_HEIGHT.min(framebuffer.height as usize - row * TILE_HEIGHT);
        let bands = Mutex::new((0..scene.grid().rows).map(|row| Band {
            row,
            colors: colors.each_mut().map(|texels| texels.split_off(rows_in_band(row))),
            depth: depths.as_mut().and_then(Iterator::next),
        }));
        let next_band = || take_next(&bands);
        share_out(self.platform, threads, self.tile_renderers.iter_mut(), |tile_renderer| {
            let mut meter = Meter::new(scene.budget);
            while let Some(band) = &mut next_band() {
                tile_renderer.paint(&round, band, &mut meter);
            }
        });
    }
}

fn color_layouts(store: &Store, framebuffer: &Framebuffer) -> [Option<RowLayout>; MAX_COLOR_OUTPUTS] {
    framebuffer.colors.map(|color| {
        let color = color?;
        Some(RowLayout { width: framebuffer.width, ..RowLayout::new(store.images.get(color.image)?, color.level) })
    })
}

/// Runs `job` on each of the first `count` of `workers`, in parallel.
fn share_out<W>(
    platform: &dyn Platform,
    count: usize,
    workers: impl Iterator<Item = W> + Send,
    job: impl Fn(W) + Sync,
) {
    let workers = Mutex::new(workers);
    let run = |_| {
        let _mode = DefaultFloatMode::enter();
        let worker = workers.lock().next();
        worker.map(&job);
    };
    if count == 1 { run(0) } else { platform.parallel(count, &run) }
}

/// Out of line, since its copies of an item would lie under all frames of the work on it.
#[inline(never)]
fn take_next<T>(items: &Mutex<impl Iterator<Item = T>>) -> Option<T> {
    items.lock().next()
}
