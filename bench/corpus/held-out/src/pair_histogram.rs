//! A histogram of distances, by atomics in shared memory.

use warpsmith_device::atomic::Ordering::Relaxed;
use warpsmith_device::*;

/// Counts the pairs of a point and a probe by their distance, in 128 bins of which the last is open.
#[kernel(block = 256, fma)]
pub fn pair_histogram(
    scale: f32,
    points: &[[f32; 2]],
    probes: &[[f32; 2]],
    counts: &[Atomic<u32>],
    mut local: Shared<[u32; 128]>,
) {
    let bins = local.atomics();
    for i in grid::stride(points.len()) {
        let [x, y] = points[i];
        for probe in probes {
            let (dx, dy) = (x - probe[0], y - probe[1]);
            let bin = ((dx * dx + dy * dy).sqrt() * scale) as usize;
            bins[bin.min(127)].fetch_add(1, Relaxed);
        }
    }
    for (bin, count) in local.write() {
        counts[bin].fetch_add(*count, Relaxed);
    }
}
