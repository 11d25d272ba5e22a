//! Counting bytes.

use warpsmith::{Slice, SliceMut, Stream};
use warpsmith_ops_kernels::library::histogram::{BINS, TILE, histogram};

use crate::error::require;
use crate::{Ops, Result};

impl Ops {
    /// Sets each of the 256 `counts` to the number of `bytes` that have that value.
    #[doc(alias = "HistogramEven")]
    pub fn histogram<'a, 'b>(
        &self,
        stream: &Stream,
        bytes: impl Into<Slice<'a, u8>>,
        counts: impl Into<SliceMut<'b, u64>>,
    ) -> Result<()> {
        let (bytes, mut counts) = (bytes.into(), counts.into());
        let bins = counts.len();
        require!(bins == BINS, "a histogram of bytes has {BINS} counts, but there are {bins}");
        let full = self.device().info().multiprocessors as usize;
        // A block counts in 32 bits, so there must be enough blocks that none overflows.
        let blocks = bytes.len().div_ceil(TILE).min(full).max(bytes.len().div_ceil(1 << 31));
        let kernel = self.module.get(histogram)?;
        stream.zero(&mut counts)?;
        Ok(kernel.grid(blocks).stream(stream).launch(bytes, counts)?)
    }
}
