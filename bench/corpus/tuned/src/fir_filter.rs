//! A filter over a window, with `zip` and `rev`.

use warpsmith_device::*;

/// The convolution of a signal with the taps, where they overlap wholly.
#[kernel(fma)]
pub fn fir_filter(signal: &[f32], taps: &[f32], out: Disjoint<f32>) {
    for (i, out) in out {
        let window = &signal[i..i + taps.len()];
        *out = window.iter().zip(taps.iter().rev()).map(|(x, tap)| x * tap).sum();
    }
}
