//! System V shared memory, from which an X server on this machine reads a frame.

use std::ffi::{c_int, c_void};
use std::ptr::{self, NonNull};

const IPC_PRIVATE: c_int = 0;
const IPC_RMID: c_int = 0;
const CREATE_FOR_THIS_USER: c_int = 0o1600;

unsafe extern "C" {
    safe fn shmget(key: c_int, bytes: usize, flags: c_int) -> c_int;
    fn shmat(id: c_int, address: *const c_void, flags: c_int) -> *mut u8;
    fn shmdt(address: *const u8) -> c_int;
    fn shmctl(id: c_int, command: c_int, status: *mut c_void) -> c_int;
}

pub(super) struct Segment {
    pub id: c_int,
    memory: NonNull<[u8]>,
}

// SAFETY: the value owns its mapping.
unsafe impl Send for Segment {}

impl Segment {
    pub fn new(bytes: usize) -> Option<Self> {
        let id = Some(shmget(IPC_PRIVATE, bytes, CREATE_FOR_THIS_USER)).filter(|&id| id >= 0)?;
        // Linux lets the server attach a removed segment, and frees it with its last user, even after a crash.
        // SAFETY: the segment is ours, and the system chooses its address.
        let address = unsafe {
            let address = shmat(id, ptr::null(), 0);
            shmctl(id, IPC_RMID, ptr::null_mut());
            address
        };
        let address = NonNull::new(address).filter(|address| address.addr().get() != usize::MAX)?;
        Some(Self { id, memory: NonNull::slice_from_raw_parts(address, bytes) })
    }

    pub fn bytes(&mut self) -> &mut [u8] {
        // SAFETY: it is mapped and zeroed, and the server only reads it.
        unsafe { self.memory.as_mut() }
    }
}

impl Drop for Segment {
    fn drop(&mut self) {
        // SAFETY: this is the address from `shmat`, and nothing refers to it.
        unsafe { shmdt(self.memory.as_ptr().cast()) };
    }
}
