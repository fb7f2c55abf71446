//! The callbacks of a GPU that draws nothing, and may fail one request.

use std::cell::{Cell, RefCell};
use std::slice;

use super::Pointer;
use crate::targets::device::canary;
use crate::targets::fake::capset;

const DMA_BYTES: usize = 1 << 20;

thread_local! {
    static DMA: RefCell<Vec<u32>> = RefCell::new(vec![0; DMA_BYTES / 4]);
    static CANARY: Cell<u32> = const { Cell::new(0) };
    static LAST_ID: Cell<u32> = const { Cell::new(0) };
    static UNTIL_FAILURE: Cell<u32> = const { Cell::new(0) };
}

/// Attaches it. It fails its request of that number, counted from 1.
pub fn attach(failing_request: u8) {
    UNTIL_FAILURE.set(failing_request.into());
    #[rustfmt::skip]
    let callbacks = [
        read_capset as Pointer, allocate_dma as Pointer, free_dma as Pointer,
        create_context as Pointer, destroy as Pointer, create_resource as Pointer, destroy as Pointer,
        connect as Pointer, connect as Pointer, submit as Pointer, transfer as Pointer,
        show as Pointer, status as Pointer, std::ptr::null::<()>() as Pointer,
    ];
    assert_eq!(c!(chrisgfx_attach_gpu(*const [Pointer; 14]: &callbacks) -> i32), 0);
}

extern "C" fn status() -> i32 {
    -i32::from(UNTIL_FAILURE.replace(UNTIL_FAILURE.get().wrapping_sub(1)) == 1)
}

extern "C" fn read_capset(to: &mut [u32; 344], bytes: usize) -> i32 {
    assert!(bytes >= size_of_val(to));
    *to = capset();
    status()
}

extern "C" fn allocate_dma(bytes: usize, _: *mut u64) -> *mut u32 {
    assert!(bytes <= DMA_BYTES);
    DMA.with_borrow_mut(Vec::as_mut_ptr)
}

extern "C" fn free_dma(_: u64) {}

extern "C" fn create_context(id: &mut u32) -> i32 {
    LAST_ID.set(LAST_ID.get() + 1);
    *id = LAST_ID.get();
    status()
}

extern "C" fn create_resource(_: Pointer, _: u64, _: usize, id: &mut u32) -> i32 {
    create_context(id)
}

extern "C" fn destroy(_: u32) -> i32 {
    status()
}

extern "C" fn connect(_: u32, _: u32) -> i32 {
    status()
}

extern "C" fn show(_: u32, _: u32, _: u32) -> i32 {
    status()
}

unsafe extern "C" fn submit(_: u32, words: *const u32, count: u32, _: i32) -> i32 {
    // SAFETY: the library lends that many words.
    canary(unsafe { slice::from_raw_parts(words, count as usize) }).inspect(|&(_, value)| CANARY.set(value));
    status()
}

extern "C" fn transfer(_: u32, to_host: i32, _: Pointer) -> i32 {
    if to_host == 0 {
        // SAFETY: the block is ours during a transfer.
        unsafe { DMA.with_borrow_mut(Vec::as_mut_ptr).write(CANARY.get()) };
    }
    status()
}
