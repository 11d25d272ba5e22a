//! A program with an asynchronous runtime, a C library and its own allocator, none of which reach its kernels.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::AtomicUsize;

use warpsmith::prelude::*;

warpsmith::compile_kernels!();

struct Counting(AtomicUsize);

// SAFETY: it passes each call on.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        self.0.fetch_add(1, Ordering::Relaxed);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(memory, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting(AtomicUsize::new(0));

/// The least and the greatest of some values.
#[derive(Clone, Copy, Debug, Pod)]
#[repr(C)]
struct Range(f32, f32);

#[tokio::main(flavor = "current_thread")]
async fn main() -> warpsmith::Result<()> {
    // SAFETY: the text has the length that is given.
    let checksum = unsafe { libz_sys::crc32(0, b"abc".as_ptr(), 3) } as usize;
    let device = Device::auto()?;
    let mut values = device.upload(&[3.0, 6.0])?;
    packaged_filters::thirds(&mut values)?;

    let ranges = app::on_device(64, |i| {
        let value = std::hint::black_box(Box::new((i + checksum % 10) as f32));
        Range(*value, *value)
    })?;
    tokio::task::yield_now().await;
    let mut out = device.zeros(1)?;
    let join = |a: Range, b: Range| Range(a.0.min(b.0), a.1.max(b.1));
    device.get(packaged_filters::fold)?.grid(1).launch(join, &device.upload(&ranges)?, &mut out)?;
    println!("{:?} {:?} {}", values.to_vec()?, out.to_vec()?, app::sum_of_multiples(1));
    Ok(())
}
