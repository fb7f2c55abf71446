//! What a link gives to the back ends.

use crate::csir::Stage;
use crate::csir::pass::Hardened;
use crate::limits::{MAX_CAPTURE_BUFFERS, MAX_UNIFORM_BLOCKS};
use crate::mem::HeapVec;

/// Four words of uniform storage, or the four components of an attribute.
pub(crate) type Slot = [u32; 4];

pub(crate) const WORD_BYTES: u32 = size_of::<u32>() as u32;

/// One thing for each stage of a program.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct PerStage<T> {
    pub vertex: T,
    pub fragment: T,
}

/// One linked stage.
pub(crate) struct StageCode {
    /// A fragment input has the location, and the interpolation, of the vertex output that feeds it.
    pub module: Hardened,
    /// The length of its uniform array.
    pub uniform_slots: u32,
    /// One more than its highest sampler number.
    pub samplers: u32,
    /// A bit for each bound block that it reads.
    pub blocks: u32,
}

/// An output of the hardened vertex stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum OutputSource {
    Position,
    /// Zero, if the stage has no such output.
    PointSize,
    Location(u8),
}

/// Adjacent words of an output, which transform feedback copies as they are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct CapturedOutput {
    pub source: OutputSource,
    pub first_component: u8,
    pub components: u8,
    pub buffer: u8,
    /// The bytes before them, in what the buffer holds of one vertex.
    pub offset: u32,
}

/// What transform feedback records of each vertex.
pub(crate) struct Capture {
    pub outputs: HeapVec<CapturedOutput>,
    /// The bytes of a vertex in each buffer. 0 for a buffer that is not used.
    pub strides: [u32; MAX_CAPTURE_BUFFERS],
}

/// The code of a linked program. It never changes: a relink makes another.
pub(crate) struct Executable {
    pub stages: PerStage<StageCode>,
    /// Whether the fragment coordinate's y counts down from the last row.
    pub fragment_coord_from_top: bool,
    /// Whether the fragment output at location 0 goes to every colour attachment, as `gl_FragColor` does.
    pub broadcasts_color: bool,
    /// How much the code may read of each bound block. 0 for one that it never reads, and that needs no buffer.
    pub block_bytes: [u32; MAX_UNIFORM_BLOCKS],
    pub capture: Capture,
    /// The most scratch memory that a back end may take to thaw and translate a stage.
    pub scratch_bytes: usize,
}

impl<T> PerStage<T> {
    /// The fragment stage's for `Fragment`, else the vertex stage's.
    pub fn of(&self, stage: Stage) -> &T {
        if stage == Stage::Fragment { &self.fragment } else { &self.vertex }
    }

    pub fn of_mut(&mut self, stage: Stage) -> &mut T {
        if stage == Stage::Fragment { &mut self.fragment } else { &mut self.vertex }
    }
}

/// The stages of a program, in the order in which they run.
pub(crate) const STAGES: [Stage; 2] = [Stage::Vertex, Stage::Fragment];
