//! Copies from pinned memory to pinned memory.
//!
//! The driver makes the caller wait for the stream when both ends of a copy are on the host, even
//! in `cuMemcpyAsync`. So the stream calls a function of ours instead, on the driver's thread.

use std::ffi::c_void;
use std::ptr;

use cudarc::driver::sys::CUstream;

use super::driver::Driver;
use super::foreign::is_capturing;
use crate::Result;

/// Exposed host addresses, and the size of what lies at each.
pub(super) struct HostCopy {
    pub from: usize,
    pub to: usize,
    pub bytes: usize,
}

impl HostCopy {
    /// # Safety
    /// As for `Backend::submit`, with the stream's context current.
    pub(super) unsafe fn submit(self, driver: &Driver, stream: CUstream) -> Result<()> {
        // SAFETY: the caller vouches for the stream and the memory. The driver calls `run` at most
        // once, and never if it refuses the call, so the box is freed at most once.
        unsafe {
            // A graph would call `run` at each replay, and a captured copy does not wait anyway.
            if is_capturing(driver, stream)? {
                return driver.cuMemcpyAsync(self.to as u64, self.from as u64, self.bytes, stream);
            }
            let copy = Box::into_raw(Box::new(self));
            driver
                .cuLaunchHostFunc(stream, Some(run), copy.cast())
                .inspect_err(|_| drop(Box::from_raw(copy)))
        }
    }
}

/// # Safety
/// `copy` is the box that [`HostCopy::submit`] made, and its turn in the stream has come.
unsafe extern "C" fn run(copy: *mut c_void) {
    // SAFETY: until the stream goes on, both ends stay allocated and nothing races with them.
    unsafe {
        let HostCopy { from, to, bytes } = *Box::from_raw(copy.cast());
        ptr::copy(from as *const u8, to as *mut u8, bytes);
    }
}
