//! The back end that draws nothing. Its clears and blits still fill, in software.

use core::ops::Range;

use crate::backend::{Backend, BufferId, Clear, ContextId, Draw, Error, ImageId, Object, QueryId, Region, Rest, Store};
use crate::soft::Soft;

pub(super) struct Mock<'s>(pub &'s mut Soft);

impl Backend for Mock<'_> {
    fn prepare(&mut self, store: &mut Store, object: Object) -> Result<(), Error> {
        self.0.prepare(store, object)
    }

    fn clear(&mut self, store: &mut Store, clear: &Clear) -> Result<(), Error> {
        self.0.clear(store, clear)
    }

    fn draw(&mut self, _: &mut Store, _: &Draw) -> Result<(), Error> {
        Ok(())
    }

    #[cfg(feature = "gles")]
    fn blit(&mut self, store: &mut Store, blit: &crate::backend::Blit) -> Result<(), Error> {
        self.0.blit(store, blit)
    }

    fn finish(&mut self, store: &mut Store) -> Result<(), Error> {
        self.0.finish(store)
    }

    fn end_frame(&mut self, store: &mut Store, context: ContextId) -> Result<(), Error> {
        self.0.end_frame(store, context)
    }

    fn fetch(&mut self, store: &mut Store, image: ImageId) -> Result<(), Error> {
        self.0.fetch(store, image)
    }

    fn fetch_query(&mut self, store: &mut Store, query: QueryId) -> Result<(), Error> {
        self.0.fetch_query(store, query)
    }

    fn settle(&mut self, store: &mut Store, image: ImageId) -> Result<(), Error> {
        self.0.settle(store, image)
    }

    fn image_written(&mut self, store: &mut Store, image: ImageId, region: Region) -> Result<(), Error> {
        self.0.image_written(store, image, region)
    }

    fn buffer_written(&mut self, store: &mut Store, id: BufferId, range: Range<u32>, rest: Rest) -> Result<(), Error> {
        self.0.buffer_written(store, id, range, rest)
    }

    fn release(&mut self, store: &mut Store, object: Object) -> Result<(), Error> {
        self.0.release(store, object)
    }
}
