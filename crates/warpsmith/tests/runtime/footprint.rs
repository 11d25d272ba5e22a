//! What a device costs the host. Each test has a process of its own, whose memory it counts.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use warpsmith::{Device, Result, Selector};

use crate::fixture::{self, open};
use crate::in_child;

/// The bytes that have ever been allocated, and that have ever been freed.
static ALLOCATED: AtomicUsize = AtomicUsize::new(0);
static FREED: AtomicUsize = AtomicUsize::new(0);

struct Counting;

#[global_allocator]
static COUNTING: Counting = Counting;

// SAFETY: the system's allocator does the work.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATED.fetch_add(layout.size(), Relaxed);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        ALLOCATED.fetch_add(layout.size(), Relaxed);
        // SAFETY: the caller's promise.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        FREED.fetch_add(layout.size(), Relaxed);
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(memory, layout) }
    }
}

const BATCH: usize = 512;

/// Runs four batches of `round`. The last must allocate no more than the second, and the two after
/// the second must keep next to nothing. The first fills what is bounded.
#[track_caller]
pub(crate) fn assert_steady(mut round: impl FnMut() -> Result<()>) -> Result<()> {
    let mut batches = [(0, 0); 4];
    for (allocated, live) in &mut batches {
        let before = ALLOCATED.load(Relaxed);
        (0..BATCH).try_for_each(|_| round())?;
        let after = ALLOCATED.load(Relaxed);
        (*allocated, *live) = (after - before, after - FREED.load(Relaxed));
    }
    let [_, (first_cost, first_size), _, (cost, size)] = batches;
    assert!(cost <= first_cost + first_cost / 10, "the cost grows: {batches:?}");
    assert!(size <= first_size + 2 * BATCH * 32, "memory grows: {batches:?}");
    Ok(())
}

#[test]
fn short_lived_streams_cost_the_same_for_ever() {
    in_child(&[], || {
        let (device, module) = open()?;
        let (add, input) = (module.get(fixture::add)?, device.upload(&[1; 32])?);
        let (mut out, mut copy) = (device.zeros(32)?, device.zeros(32)?);
        // Each stream waits for the one before.
        assert_steady(|| add.cover(32).stream(&device.new_stream()?).launch(&input, &mut out))?;
        // Each inherits the launches' outcome, and launches nothing itself.
        assert_steady(|| device.new_stream()?.copy(&out, &mut copy))?;
        assert_eq!(copy.to_vec()?, [2; 32]);
        Ok(())
    });
}

/// The race check must remember each write that nothing is ordered after, so it is off here.
#[test]
fn short_lived_streams_that_never_meet_cost_the_same_for_ever() {
    in_child(&[("WARPSMITH_CHECK", "")], || {
        let (device, module) = open()?;
        let (add, input) = (module.get(fixture::add)?, device.upload(&[1])?);
        let mut out = device.zeros(4 * BATCH)?;
        let mut parts = out.chunks_mut(1)?;
        assert_steady(move || {
            add.cover(1).stream(&device.new_stream()?).launch(&input, parts.next().unwrap())
        })?;
        assert_eq!(out.to_vec()?, [2; 4 * BATCH]);
        Ok(())
    });
}

#[test]
fn zeros_on_the_emulator_take_no_pages() {
    in_child(&[], || {
        const BYTES: usize = 1 << 30;
        let device = Device::open(Selector::Emu(0))?;
        let (plain, pinned) = (device.zeros::<u8>(BYTES)?, device.pinned::<u8>(BYTES)?);
        let managed = device.managed::<u8>(BYTES)?;
        let mut smaller = device.zeros::<u8>(BYTES / 8)?;
        device.default_stream().zero(&mut smaller)?;
        for all in [plain.as_slice(), pinned.as_slice(), managed.as_slice()] {
            assert_eq!(all.slice(BYTES - 3..)?.to_vec()?, [0; 3]);
        }
        let status = std::fs::read_to_string("/proc/self/status").unwrap();
        let mut peak = status.split_whitespace().skip_while(|&word| word != "VmHWM:");
        let peak_kb: usize = peak.nth(1).unwrap().parse().unwrap();
        assert!(peak_kb * 1024 < BYTES / 8, "{peak_kb} KB");
        Ok(())
    });
}
