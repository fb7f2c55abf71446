//! What a device draws through.
//!
//! A device keeps every buffer, image and program in a [`Store`], and checks each call before a back end sees it.
//! Back ends hold only what they derive from the store and what they have drawn, so after a fetch of every image one
//! can take over from another.
//!
//! All of it counts as OpenGL does: row 0 of an image is at v = 0 and at clip-space y = -1, and depth runs from 0 to 1.

mod buffer;
mod condition;
mod draw;
mod format;
mod ids;
mod image;
mod state;
mod store;
mod texel;
mod vertex;

use core::ops::Range;

pub use buffer::Usage;
pub(crate) use buffer::{Buffer, Rest};
pub(crate) use condition::{Condition, Lacks};
#[cfg_attr(not(feature = "gles"), allow(unused_imports))]
pub(crate) use draw::BufferRange;
pub(crate) use draw::{Aspects, Attachment, Binding, Blit, Clear, Corners, Draw, Framebuffer, Raster, Swizzle};
pub use format::Format;
pub(crate) use ids::{
    Arena, BufferId, BufferVersion, ContextId, Id, ImageId, ImageVersion, ProgramId, QueryId, Slots, define_ids,
};
pub(crate) use image::{Image, Samples};
pub use image::{Region, TextureDescriptor, TextureKind};
pub use state::{
    Blend, BlendChannel, BlendEquation, BlendFactor, ColorMask, Compare, Cull, Filter, PolygonOffset, Primitive, Rect,
    Sampler, State, Stencil, StencilFace, StencilOp, Winding, Wrap,
};
pub(crate) use store::{Batch, Buffers, FrameStatus, Images, Object, Store};
pub(crate) use texel::{Channel, Encoding, TexelLayout};
pub(crate) use vertex::{Attribute, IndexSize, Indices, Reading, Storage, Stream, VertexFormat};

pub(crate) use crate::limits::{MAX_ATTRIBUTES, MAX_COLOR_OUTPUTS, MAX_SAMPLERS};
use crate::mem::OutOfMemory;

/// Why a device, or its back end, could not do what it was asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Error {
    /// Nothing changed.
    #[error(transparent)]
    Memory(#[from] OutOfMemory),
    /// A shader could not be translated. Nothing changed.
    #[error(transparent)]
    Shader(#[from] crate::csir::Error),
    /// The device lacks this. Nothing changed.
    #[error("the device does not support {0}")]
    Unsupported(&'static str),
    /// The call would reach outside an object, or makes no sense. Nothing changed.
    #[error("{0}")]
    Invalid(&'static str),
    /// Nothing changed.
    #[error("a level that the draw samples is also attached")]
    FeedbackLoop,
    /// The context spent its work budget, and the rest of its frame was dropped.
    #[error("the frame exceeds the frame_work limit")]
    OverBudget,
    /// A loop was cut short, so what was drawn is wrong.
    #[error("a loop exceeds the loop_rounds limit")]
    LoopRounds,
    /// The GPU failed for this reason, and is not to be used again.
    #[error("{0}")]
    Lost(&'static str),
    /// VirGL was demanded, and is absent or was lost.
    #[error("virgl unavailable")]
    Unavailable,
}

/// A renderer. It may put work off, as long as nobody can tell. Work that it drops, or finds to be wrong, it reports
/// through [`Store::spoil`].
pub(crate) trait Backend {
    /// Makes `object`, just created, ready, so that a failure shows now and not in a frame.
    /// Optional: the other calls make ready whatever they use.
    fn prepare(&mut self, store: &mut Store, object: Object) -> Result<(), Error>;

    fn clear(&mut self, store: &mut Store, clear: &Clear) -> Result<(), Error>;

    fn draw(&mut self, store: &mut Store, draw: &Draw) -> Result<(), Error>;

    #[cfg(feature = "gles")]
    fn blit(&mut self, store: &mut Store, blit: &Blit) -> Result<(), Error>;

    /// Does all work so far, and waits for it.
    fn finish(&mut self, store: &mut Store) -> Result<(), Error>;

    /// Ends the frame of `context`: its work is done, and its budget starts again.
    fn end_frame(&mut self, store: &mut Store, context: ContextId) -> Result<(), Error>;

    /// Brings the store's texels of `image` up to date with all draws so far.
    fn fetch(&mut self, store: &mut Store, image: ImageId) -> Result<(), Error>;

    /// Brings the store's result of `query` up to date with all draws so far.
    fn fetch_query(&mut self, store: &mut Store, query: QueryId) -> Result<(), Error>;

    /// Makes way for a write to `image` in the store, which no earlier draw into it may overwrite later.
    fn settle(&mut self, store: &mut Store, image: ImageId) -> Result<(), Error>;

    /// Takes note that `region` of `image` was written in the store, after a `settle`. What was drawn into the rest
    /// of the image stays.
    fn image_written(&mut self, store: &mut Store, image: ImageId, region: Region) -> Result<(), Error>;

    /// Takes note that `range` of `buffer` was written in the store. Earlier draws read what it had before.
    fn buffer_written(
        &mut self,
        store: &mut Store,
        buffer: BufferId,
        range: Range<u32>,
        rest: Rest,
    ) -> Result<(), Error>;

    /// Forgets `object`, which is still in the store, even on failure. No draw that waits in software needs it.
    /// Its id may come back for another object.
    fn release(&mut self, store: &mut Store, object: Object) -> Result<(), Error>;
}
