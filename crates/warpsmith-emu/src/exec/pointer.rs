//! Reads and writes of host memory for a kernel.
//!
//! Blocks on other cores may race on the same bytes, so every access is a host atomic. Relaxed
//! ones cost no more than plain moves.

use std::marker::PhantomData;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64};

/// One lane's checked access: `size` live bytes, aligned to `size`.
#[derive(Clone, Copy)]
pub(crate) struct Pointer<'a> {
    host: *mut u8,
    size: usize,
    memory: PhantomData<&'a [u8]>,
}

/// Evaluates `$body` with `$cell` as the atomic for element `$index` of `$bytes` bytes.
macro_rules! with_cell {
    ($pointer:ident, $bytes:ident, $index:ident, |$cell:ident| $body:expr) => {{
        assert!(($index + 1) * $bytes <= $pointer.size);
        let host = $pointer.host.wrapping_add($index * $bytes);
        match $bytes {
            1 => with_cell!(AtomicU8, host, $cell, $body),
            2 => with_cell!(AtomicU16, host, $cell, $body),
            4 => with_cell!(AtomicU32, host, $cell, $body),
            8 => with_cell!(AtomicU64, host, $cell, $body),
            _ => unreachable!("the decoder splits wider elements"),
        }
    }};
    ($atomic:ty, $host:ident, $cell:ident, $body:expr) => {{
        // SAFETY: the element lies within the checked bytes, at a multiple of its size.
        let $cell = unsafe { <$atomic>::from_ptr($host.cast()) };
        $body
    }};
}

#[allow(clippy::useless_conversion, reason = "one of the macro's four arms is `u64`")]
impl Pointer<'_> {
    /// # Safety
    /// `size` is a power of two. `host` is valid for that many bytes throughout the pointer's
    /// lifetime, for writes too if any are made, and is aligned to `size` or to 16.
    #[inline(always)]
    pub(super) unsafe fn new(host: *mut u8, size: usize) -> Self {
        Self { host, size, memory: PhantomData }
    }

    /// Element `index`, where elements have `bytes` bytes.
    #[inline(always)]
    pub(crate) fn load(self, bytes: usize, index: usize) -> u64 {
        with_cell!(self, bytes, index, |cell| cell.load(Relaxed).into())
    }

    #[inline(always)]
    pub(crate) fn store(self, bytes: usize, index: usize, value: u64) {
        with_cell!(self, bytes, index, |cell| cell.store(value as _, Relaxed))
    }

    /// Replaces an element with `f` of it, atomically, and returns the old value.
    pub(crate) fn update(self, bytes: usize, index: usize, f: impl Fn(u64) -> u64) -> u64 {
        with_cell!(self, bytes, index, |cell| {
            cell.update(SeqCst, SeqCst, |old| f(old.into()) as _).into()
        })
    }
}
