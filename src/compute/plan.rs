//! A compute shader as a list of steps on words.
//!
//! No function calls itself, so every value, variable and return address has a fixed place in one *frame* for each
//! invocation. An invocation that waits at a barrier is just its frame and the number of its next step.

use crate::csir::{BuiltIn, ImageFormat, ImageType, Op, Shape, TypeId};
use crate::mem::HeapVec;

/// The most invocations of one workgroup.
pub(super) const WORKGROUP_INVOCATIONS: u32 = 1024;

/// Where the words of a value start.
#[derive(Clone, Copy)]
pub(super) enum Slot {
    Frame(u32),
    Constant(u32),
}

impl Slot {
    pub fn plus(self, words: u32) -> Self {
        match self {
            Self::Frame(start) => Self::Frame(start + words),
            Self::Constant(start) => Self::Constant(start + words),
        }
    }
}

/// A pointer is two words: one of these, or a resource's number past them, and then a position in that memory.
pub(super) mod memory {
    pub const FRAME: u32 = 0;
    pub const WORKGROUP: u32 = 1;
    pub const FIRST_RESOURCE: u32 = 2;
}

/// The words of a pointer.
pub(super) const POINTER_WORDS: u32 = 2;

/// A position in [`Plan::labels`].
#[derive(Clone, Copy)]
pub(super) struct Label(pub u32);

/// How far the words of a value lie from its pointer.
#[derive(Clone, Copy)]
pub(super) enum Spread {
    Packed,
    /// As listed in [`Plan::constants`], from here on.
    Listed(u32),
}

/// One step. `to` and `link` are positions in the frame.
#[derive(Clone, Copy)]
pub(super) enum Step {
    /// An operation that the evaluator knows.
    Apply {
        op: Op,
        result: TypeId,
        operands: [Option<(Slot, Shape)>; 3],
        to: u32,
    },
    Copy {
        from: Slot,
        to: u32,
        words: u32,
    },
    Zero {
        to: u32,
        words: u32,
    },
    BuiltIn {
        which: BuiltIn,
        to: u32,
    },

    Jump(Label),
    JumpUnless(Slot, Label),
    /// The jump back to the start of a loop.
    Repeat(Label),
    Call {
        function: Label,
        link: u32,
    },
    Return {
        link: u32,
    },
    Stop,
    Barrier,
    Fence,

    /// Moves the pointer at `to` by `index` strides. The index is clamped to `last`, unless the array is open.
    Index {
        to: u32,
        index: Slot,
        is_signed: bool,
        last: Option<u32>,
        stride: u32,
    },
    Load {
        pointer: Slot,
        spread: Spread,
        words: u32,
        to: u32,
    },
    Store {
        pointer: Slot,
        spread: Spread,
        words: u32,
        from: Slot,
    },
    /// `new` is `value` again, but for a compare and exchange.
    Atomic {
        op: Op,
        is_signed: bool,
        pointer: Slot,
        value: Slot,
        new: Slot,
        to: u32,
    },
    /// The length of the open array that starts at word `start` of a buffer.
    Length {
        buffer: Slot,
        start: u32,
        stride: u32,
        to: u32,
    },

    ImageLoad {
        ty: ImageType,
        image: Slot,
        at: Slot,
        to: u32,
    },
    ImageStore {
        ty: ImageType,
        image: Slot,
        at: Slot,
        texel: Slot,
    },
    ImageSize {
        ty: ImageType,
        image: Slot,
        to: u32,
    },
}

/// A buffer or an image that the shader uses.
#[derive(Clone, Copy)]
pub(super) struct Resource {
    pub group: u32,
    pub binding: u32,
    pub is_writable: bool,
    /// Of an image.
    pub format: Option<ImageFormat>,
    /// The words of a buffer before its open array.
    pub fixed_words: u32,
}

pub(super) struct Plan {
    pub steps: HeapVec<Step>,
    /// The step of each label.
    pub labels: HeapVec<u32>,
    pub constants: HeapVec<u32>,
    pub resources: HeapVec<Resource>,
    pub frame_words: u32,
    pub workgroup_words: u32,
    pub workgroup_size: [u32; 3],
    pub has_barrier: bool,
    /// The limits of the same names.
    pub loop_rounds: u32,
    pub frame_work: u32,
}
