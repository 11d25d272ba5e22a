//! What reductions and scans pass to their operator.

use warpsmith_device::*;

/// Joins two ranges, and panics unless the second starts where the first ends.
pub fn join(a: [u32; 2], b: [u32; 2]) -> [u32; 2] {
    assert!(a[1] == b[0], "{}..{} then {}..{}", a[0], a[1], b[0], b[1]);
    [a[0], b[1]]
}

#[kernel]
pub fn ranges(out: Disjoint<[[u32; 2]; 5]>) {
    let own = [thread::rank() + 1, thread::rank() + 2];
    let results = [
        warp::reduce(own, join),
        warp::inclusive_scan(own, join),
        block::reduce(own, join),
        block::inclusive_scan(own, join),
        block::exclusive_scan(own, [0, 1], join),
    ];
    out.into_iter().for_each(|(_, out)| *out = results);
}

/// This compiles only if every lane calls the operator, and if a reduction of a value that the whole
/// block has is known to be the same in the whole block.
#[kernel(instances(<1>, <2>, <5>))]
pub fn uniform<const N: usize>(value: [u32; N], out: Slot<u32>) {
    let add = |a, b: [u32; N]| {
        let mut sum: [u32; N] = warp::shuffle(a, 0);
        sum[0] += b[0];
        sum
    };
    let total = warp::reduce(value, add)[0];
    if total > 0 {
        out.set(block::reduce(total, |a, b| a + b));
    }
}
