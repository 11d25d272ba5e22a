//! Structs of parameters, and optional parameters.

use core::ops::{Add, Mul};

use warpsmith_device::atomic::Ordering::Relaxed;
use warpsmith_device::*;

#[derive(Clone, Copy, DeviceCopy)]
#[repr(u32)]
pub enum Activation {
    None,
    Floor(u32),
}

#[derive(Clone, Copy, KernelParam)]
pub struct Layer<'a, T> {
    pub weights: Matrix<'a, T>,
    pub bias: Option<&'a [T]>,
    pub activation: Activation,
}

#[derive(KernelParam)]
pub struct Outputs<'a>(pub Disjoint<'a, u32>, pub Option<&'a [Atomic<u32>]>);

#[derive(KernelParam)]
pub struct Network<'a, 'b> {
    pub layer: Layer<'a, u32>,
    pub nothing: (),
    pub outputs: Outputs<'b>,
}

fn apply<T: Pod + Add<Output = T> + Mul<Output = T>>(
    layer: Layer<T>,
    input: &[T],
    row: usize,
) -> T {
    let start = layer.bias.map_or(T::zeroed(), |bias| bias[row]);
    layer.weights.row(row).iter().zip(input).fold(start, |sum, (&w, &x)| sum + w * x)
}

#[kernel]
pub fn forward(input: &[u32], network: Network, last: u32) {
    let Outputs(out, total) = network.outputs;
    for (row, out) in out {
        let sum = apply(network.layer, input, row) + last;
        *out = if let Activation::Floor(least) = network.layer.activation {
            sum.max(least)
        } else {
            sum
        };
        if let Some(total) = total {
            total[0].fetch_add(*out, Relaxed);
        }
    }
}

#[kernel(instances(<f32>))]
pub fn generic<T: Pod + Add<Output = T> + Mul<Output = T>>(
    layer: Layer<T>,
    input: &[T],
    out: Disjoint<T>,
) {
    for (row, out) in out {
        *out = apply(layer, input, row);
    }
}

/// Reports the shape of each parameter that is there.
#[kernel]
pub fn optional(
    slice: Option<&[u8]>,
    view: Option<View<u8, 3>>,
    out: Option<Disjoint<u8>>,
    out_view: Option<DisjointView<u8, 2>>,
    shapes: Slot<(Option<usize>, Option<[usize; 3]>, Option<[usize; 2]>)>,
) {
    shapes.set((slice.map(<[u8]>::len), view.map(|it| it.shape()), out_view.map(|it| it.shape())));
    for (i, out) in out.into_iter().flatten() {
        *out = slice.map_or(9, |slice| slice[i]);
    }
}
