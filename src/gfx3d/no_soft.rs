//! Refuses all drawing on the CPU, until `soft` has a pipeline.

use crate::backend::{Backend, Clear, ContextId, Draw, Error, ImageId, Object, Region, Store};
use crate::mem::{Boxed, OutOfMemory};

pub(super) struct Soft(#[expect(dead_code)] u8);

impl Soft {
    pub fn new(
        platform: &'static dyn crate::platform::Platform,
        _: &crate::Limits,
    ) -> Result<Boxed<Self>, OutOfMemory> {
        Boxed::new(platform, Self(0))
    }
}

#[rustfmt::skip]
impl Backend for Soft {
    fn prepare(&mut self, _: &mut Store, _: ContextId, _: Object) -> Result<(), Error> { Ok(()) }
    fn clear(&mut self, _: &mut Store, _: &Clear) -> Result<(), Error> { Ok(()) }
    fn draw(&mut self, _: &mut Store, _: &Draw) -> Result<(), Error> { Err(Error::Unsupported("drawing on the CPU")) }
    fn finish(&mut self, _: &mut Store, _: ContextId) -> Result<(), Error> { Ok(()) }
    fn fetch(&mut self, _: &mut Store, _: ImageId) -> Result<(), Error> { Ok(()) }
    fn settle(&mut self, _: &mut Store, _: Object) -> Result<(), Error> { Ok(()) }
    fn image_written(&mut self, _: &mut Store, _: ImageId, _: Region) -> Result<(), Error> { Ok(()) }
    fn release(&mut self, _: &mut Store, _: Object) -> Result<(), Error> { Ok(()) }
}
