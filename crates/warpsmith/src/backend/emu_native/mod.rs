//! Runs a kernel's *native form*: code for the CPU that does the same to the same buffers.
//!
//! A native form gets a copy of the kernel's closure, which is put together from a launch's parameters as the kernel's
//! entry would do it. So a graph can keep such a launch like any other.

pub(crate) mod panics;

use std::mem::MaybeUninit;

use smallvec::SmallVec;
use warpsmith_device::Pod;
use warpsmith_device::abi::RawCapture;

use super::emu_pool::Pool;
use super::{ALLOCATION_ALIGN, Part};
use crate::{Error, Result};

static THREADS: Pool = Pool::new("warpsmith-par", panics::capture_on_this_thread);

/// The most that the emulator aligns a buffer to in the host's memory.
pub(crate) const BUFFER_ALIGN: u64 = 16;

/// A function of the closure's address, and of a length.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Native(pub unsafe fn(*const u8, usize));

/// The closure, or a value or a buffer that it refers to. The closure is the first piece.
#[derive(Clone, Copy, Pod)]
#[repr(C)]
pub(crate) struct Piece {
    /// The earlier piece that holds the reference or the handle.
    pub within: usize,
    /// Where it does.
    pub offset: usize,
    /// Of the value, or of one of the buffer's elements.
    pub size: usize,
    pub align: usize,
    /// 1 for a buffer, and 0 for a value.
    pub is_buffer: usize,
}

impl Native {
    /// # Safety
    /// The `params` are the [`Piece`]s, the length, and the closure's own parts, and suit the function. Nothing
    /// else uses the buffers meanwhile.
    pub(super) unsafe fn run(
        self,
        device: &warpsmith_emu::Device,
        params: &[Part<'_>],
    ) -> Result<()> {
        let mut parts = params.iter().map(Part::bytes);
        let mut next = || parts.next().unwrap_or_default();
        let pieces =
            next().chunks_exact(size_of::<Piece>()).map(bytemuck::pod_read_unaligned::<Piece>);
        let len = bytemuck::pod_read_unaligned(next());

        let room = pieces.clone().filter(|it| it.is_buffer == 0).map(|it| it.size + it.align).sum();
        let mut values = SmallVec::<[MaybeUninit<u8>; 1024]>::with_capacity(room);
        let (mut free, mut places) =
            (values.as_mut_ptr().cast::<u8>(), SmallVec::<[*mut u8; 32]>::new());
        for Piece { within, offset, size, align, is_buffer } in pieces {
            let holder = places.get(within).map(|holder| holder.wrapping_add(offset));
            let place = free.wrapping_add(free.addr().wrapping_neg() % align);
            places.push(place);
            if let Some(holder) = holder.filter(|_| is_buffer != 0) {
                let (address, len) =
                    (bytemuck::pod_read_unaligned(next()), bytemuck::pod_read_unaligned(next()));
                let pointer = match len * size {
                    0 => std::ptr::without_provenance_mut(ALLOCATION_ALIGN),
                    bytes => device
                        .host_pointer(address, bytes)
                        .ok_or(Error::Unsupported { what: "the use of a freed buffer" })?,
                };
                let handle = RawCapture { pointer: pointer.cast(), len, start: RawCapture::NATIVE };
                // SAFETY: the holder has a handle there.
                unsafe { holder.cast::<RawCapture>().write_unaligned(handle) };
                continue;
            }
            // SAFETY: there is room for each value at any alignment, and the holder has a reference there. A
            // value of no size has no part.
            unsafe {
                place.copy_from_nonoverlapping(if size == 0 { &[] } else { next() }.as_ptr(), size);
                holder.inspect(|holder| holder.cast::<*mut u8>().write_unaligned(place));
            }
            free = place.wrapping_add(size);
        }
        let closure = places[0].expose_provenance();
        // SAFETY: the caller's promise. The values outlive the call.
        let run = move || unsafe { (self.0)(std::ptr::with_exposed_provenance(closure), len) };
        THREADS.run(|| panics::catch(run))?.map_err(|panic| Error::Panic(panic.into()))
    }
}
