//! What is timed against CUB and Thrust. `peers/cub.cu` has the same work.
#![allow(missing_docs, reason = "each is one line")]

use warpsmith::{Buffer, Device, Result, Slice, Stream};

use crate::{fraction, random};

pub fn random_words(device: &Device, len: usize) -> Result<Buffer<u32>> {
    device.par_range(0..len).map(random).collect()
}

pub fn random_floats(device: &Device, len: usize) -> Result<Buffer<f32>> {
    device.par_range(0..len).map(fraction).collect()
}

pub fn pairs(keys: Slice<u32>, values: Slice<u32>) -> Result<Buffer<(u32, u32)>> {
    keys.par_iter().copied().zip(values.par_iter().copied()).collect()
}

pub fn map_and_zip(
    stream: &Stream,
    x: Slice<f32>,
    y: Slice<f32>,
    out: &mut Buffer<f32>,
) -> Result<()> {
    x.par_iter().zip(y).map(|(x, y)| 2.0 * x + y).collect_on(stream, out)
}

pub fn map_then_sum(stream: &Stream, x: &Buffer<f32>, total: &mut Buffer<f32>) -> Result<()> {
    x.par_iter().map(|x| x * x).sum_on(stream, total)
}

pub fn map_then_sum_and_wait(x: &Buffer<f32>) -> Result<f32> {
    x.par_iter().map(|x| x * x).sum()
}

pub fn map_then_reduce(stream: &Stream, x: &Buffer<f32>, total: &mut Buffer<f32>) -> Result<()> {
    x.par_iter().map(|x| x * x).reduce_on(stream, total, || 0.0, |a, b| a + b)
}

pub fn filter(
    stream: &Stream,
    x: &Buffer<f32>,
    out: &mut Buffer<f32>,
    count: &mut Buffer<usize>,
) -> Result<()> {
    x.par_iter().copied().filter(|&x| x < 0.5).compact_on(stream, out, count)
}

pub fn scan(stream: &Stream, x: &Buffer<u32>, out: &mut Buffer<u32>) -> Result<()> {
    x.par_iter().copied().inclusive_scan_on(stream, out, || 0, u32::wrapping_add)
}

pub fn sort_keys(stream: &Stream, keys: &mut Buffer<u32>) -> Result<()> {
    keys.par_sort_on(stream)
}

pub fn sort_pairs(stream: &Stream, pairs: &mut Buffer<(u32, u32)>) -> Result<()> {
    pairs.par_sort_by_key_on(stream, |pair| pair.0)
}

pub fn sort_by_comparison(stream: &Stream, keys: &mut Buffer<u32>) -> Result<()> {
    keys.par_sort_by_on(stream, |a, b| b.cmp(a))
}
