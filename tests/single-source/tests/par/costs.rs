//! What a chain costs the host's allocator.
#![allow(unsafe_code, reason = "an allocator")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use warpsmith::{Device, Result, Selector};

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });

struct Counting;

#[global_allocator]
static COUNTING: Counting = Counting;

// SAFETY: the system's allocator does the work.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(memory, layout) }
    }
}

/// The allocations of this thread in 1,000 chains, after some have run.
fn allocations(device: &Device) -> Result<usize> {
    let (mut values, mut out) = (device.filled(1_u32, 1000)?, device.zeros(1000)?);
    let (stream, mut count) = (device.new_stream()?, device.zeros(1)?);
    let mut four = |_| {
        values.par_iter_mut().for_each(|x| *x ^= 1)?;
        values.par_iter().sum::<u32>()?;
        values.par_iter().map(|x| x + 1).collect_on(&stream, &mut out)?;
        values.par_iter().copied().filter(|&x| x > 0).compact_on(&stream, &mut out, &mut count)
    };
    (0..4).try_for_each(&mut four)?;
    let before = ALLOCATIONS.get();
    (0..250).try_for_each(four)?;
    Ok(ALLOCATIONS.get() - before)
}

#[test]
#[ignore = "needs a GPU"]
fn a_warm_chain_allocates_nothing() -> Result<()> {
    assert_eq!(allocations(&Device::open(Selector::Cuda(0))?)?, 0);
    Ok(())
}

/// rayon's queue takes a new block for every 63 jobs.
#[test]
fn a_warm_native_chain_allocates_only_in_rayons_queue() -> Result<()> {
    let found = allocations(&Device::emulator(warpsmith::Checks::NONE)?)?;
    assert!(found <= 50, "{found}");
    Ok(())
}
