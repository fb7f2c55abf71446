//! The uniforms, blocks and textures of the draws that wait. Draws share what they have in common, so that their pixels
//! can share batches.

use super::frame::Span;
use super::render::Renderer;
use super::shader::{Blocks, BoundBlock, Resources, Shader};
use super::texture::{Images, Library, Textures, Unit};
use crate::backend::{Binding, Draw, Id, ImageVersion, ProgramId};
use crate::csir::Stage;
use crate::mem::{HeapVec, OutOfMemory};
use crate::platform::Platform;
use crate::program::PerStage;

/// Where a stage finds its prepared uniforms, the blocks that it indexes, and its textures.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Arguments {
    words: Span,
    blocks: Span,
    units: Span,
}

/// The uniforms that the last draw gave to one stage.
#[derive(Clone, Copy)]
struct Prepared {
    program: ProgramId,
    revision: u64,
    words: Span,
}

/// What a unit was made from.
#[derive(Clone, Copy, PartialEq)]
struct Bound {
    binding: Binding,
    version: Option<ImageVersion>,
}

pub(super) struct ArgumentTables {
    words: HeapVec<u32>,
    latest: PerStage<Option<Prepared>>,
    blocks: HeapVec<Option<BoundBlock>>,
    units: HeapVec<Unit>,
    /// One for each unit.
    bound: HeapVec<Option<Bound>>,
    /// By a hash of their images, where some units may start that are already made.
    hints: HeapVec<u32>,
    /// The first unit that later draws may share.
    first_shared: usize,
}

impl ArgumentTables {
    const HINTS: usize = 256;

    pub fn new(platform: &'static dyn Platform) -> Self {
        Self {
            words: HeapVec::new(platform),
            latest: PerStage { vertex: None, fragment: None },
            blocks: HeapVec::new(platform),
            units: HeapVec::new(platform),
            bound: HeapVec::new(platform),
            hints: HeapVec::new(platform),
            first_shared: 0,
        }
    }

    pub fn clear(&mut self) {
        self.words.clear();
        self.blocks.clear();
        self.units.clear();
        self.bound.clear();
        self.forget_uniforms();
        self.forget_textures();
    }

    /// Lets no later draw share the uniforms so far, whose program's id may come back for another.
    pub fn forget_uniforms(&mut self) {
        self.latest = PerStage { vertex: None, fragment: None };
    }

    /// Lets no later draw share the units so far, whose images may change although nothing waits for them.
    pub fn forget_textures(&mut self) {
        self.first_shared = self.units.len();
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.words) + size_of_val(&*self.blocks) + size_of_val(&*self.units) + size_of_val(&*self.bound)
    }

    #[inline(always)]
    pub fn units(&self, arguments: Arguments) -> &[Unit] {
        &self.units[arguments.units.range()]
    }

    #[inline(always)]
    pub fn resources<'a>(&'a self, arguments: Arguments, library: &'a Library) -> Resources<'a> {
        let textures = Textures { units: self.units(arguments), images: Images::Library(library) };
        let blocks = Blocks { bound: &self.blocks[arguments.blocks.range()], buffers: Some(library.buffers) };
        Resources { prepared: &self.words[arguments.words.range()], blocks, textures }
    }

    /// Records what `draw` gives to the `shader` of `stage`.
    pub fn record(
        &mut self,
        library: Library,
        draw: &Draw,
        stage: Stage,
        shader: &Shader,
        renderer: &mut Renderer,
    ) -> Result<Arguments, OutOfMemory> {
        let bindings = *draw.textures.of(stage);
        let units = if bindings.is_empty() { Span::default() } else { self.record_textures(library, bindings)? };
        let blocks = if shader.reads_blocks() { self.record_blocks(library, draw)? } else { Span::default() };
        let words = self.record_uniforms(library, blocks, draw, stage, shader, renderer)?;
        Ok(Arguments { words, blocks: if shader.indexes_blocks() { blocks } else { Span::default() }, units })
    }

    fn record_blocks(&mut self, library: Library, draw: &Draw) -> Result<Span, OutOfMemory> {
        let bound = draw.blocks.iter().map(|range| {
            range.and_then(|range| {
                Some(BoundBlock { buffer: library.buffers.current(range.buffer)?, offset: range.offset })
            })
        });
        let latest = &self.blocks[self.blocks.len().saturating_sub(draw.blocks.len())..];
        if !bound.clone().eq(latest.iter().copied()) {
            self.blocks.extend(bound)?;
        }
        Ok(Span::new(self.blocks.len() - draw.blocks.len()..self.blocks.len()))
    }

    fn record_uniforms(
        &mut self,
        library: Library,
        blocks: Span,
        draw: &Draw,
        stage: Stage,
        shader: &Shader,
        renderer: &mut Renderer,
    ) -> Result<Span, OutOfMemory> {
        let (program, revision) = (draw.program, *draw.uniform_revisions.of(stage));
        let latest = self.latest.of(stage).filter(|latest| latest.program == program);
        if let Some(latest) = latest.filter(|latest| latest.revision == revision && !shader.reads_blocks()) {
            return Ok(latest.words);
        }
        let start = self.words.len();
        self.words.resize(start + shader.prepared_words(), 0)?;
        let blocks = Blocks { bound: &self.blocks[blocks.range()], buffers: Some(library.buffers) };
        renderer.prepare(shader, draw.uniforms.of(stage), blocks, &mut self.words[start..]);
        let mut words = Span::new(start..self.words.len());
        // Programs often set a uniform to what it was.
        if let Some(latest) = latest.filter(|latest| self.words[latest.words.range()] == self.words[start..]) {
            self.words.truncate(start);
            words = latest.words;
        }
        *self.latest.of_mut(stage) = Some(Prepared { program, revision, words });
        Ok(words)
    }

    #[inline(never)]
    fn record_textures(&mut self, library: Library, bindings: &[Option<Binding>]) -> Result<Span, OutOfMemory> {
        let version = |binding: &Binding| library.images.current(binding.image);
        let wanted = bindings.iter().map(|it| it.map(|binding| Bound { binding, version: version(&binding) }));
        let versions = bindings.iter().flatten().filter_map(version);
        let hash = versions.fold(0_usize, |hash, version| hash.wrapping_mul(31).wrapping_add(version.index()));
        self.hints.resize(Self::HINTS, 0)?;
        let hint = &mut self.hints[hash % Self::HINTS];
        let hinted = *hint as usize..*hint as usize + bindings.len();
        if hinted.start >= self.first_shared
            && self.bound.get(hinted.clone()).is_some_and(|bound| wanted.clone().eq(bound.iter().copied()))
        {
            return Ok(Span::new(hinted));
        }

        let start = self.units.len();
        self.bound.reserve(bindings.len())?;
        self.units.resize(start + bindings.len(), Unit::UNBOUND)?;
        self.bound.extend(wanted)?;
        for (unit, binding) in self.units[start..].iter_mut().zip(bindings) {
            if let Some(binding) = *binding {
                unit.bind(library, binding);
            }
        }
        *hint = start as u32;
        Ok(Span::new(start..self.units.len()))
    }
}
