//! The inputs of `fir_filter`, and its result on the CPU.

use crate::corpus::prelude::*;

pub(super) fn row(rig: &Rig) -> Result<Option<Outcome>> {
    let (n, count) = rig.size((16_000_057, 63), (301, 11));
    let (signal, taps) = (signed(n + count - 1, 1), signed(count, 2));
    row! {
        rig, fir_filter(signal, taps) -> f32[n],
        sizes: [count], cover: n, block: 256, tolerance: 2e-5,
        |i| sum(0..count, |k| signal[i + count - 1 - k] * taps[k])
    }
}
