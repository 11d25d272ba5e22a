//! `panics::recover` and `set_element` in a kernel of one's own.

use warpsmith::gpu::panics;
use warpsmith::prelude::*;

use crate::failures::panic_of;
use crate::on_each_path;

/// Each block waits for the one before it, and adds its own values to that one's total.
#[kernel(block = (32, 2))]
fn chained(values: &[u32], totals: &[Atomic<u32>], mut mirror: Shared<[u32; 64]>) {
    panics::recover();
    let index = thread::global_rank();
    panics::set_element(Some(index));
    mirror.write().set(100 / values[index]);
    panics::set_element(None);
    let own = block::reduce(mirror.read()[63 - thread::rank() as usize], |a, b| a + b);
    if thread::rank() == 0 {
        let mut before = 0;
        while block::rank() > 0 && before == 0 {
            before = totals[block::rank() - 1].load(Ordering::Relaxed);
        }
        totals[block::rank()].store(before + own, Ordering::Relaxed);
    }
}

#[test]
fn threads_that_wait_for_a_panicking_one_exit() {
    on_each_path(|device| {
        let (kernel, mut values) = (device.get(chained)?, [50; 256]);
        values[100] = 0;
        let mut totals = device.zeros::<u32>(4)?;
        kernel.grid(4).launch(&device.upload(&values)?, &mut totals)?;
        assert_eq!(panic_of(device.synchronize()).element, Some(100));
        assert_eq!(totals.to_vec()?[1..], [0; 3]);

        totals.fill(0)?;
        kernel.grid(4).launch(&device.filled(50, 256)?, &mut totals)?;
        assert_eq!(totals.to_vec()?, [128, 256, 384, 512]);
        Ok(())
    });
}
