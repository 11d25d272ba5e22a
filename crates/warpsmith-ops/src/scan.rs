//! Combining each prefix of a buffer.

use std::fmt;

use warpsmith::{Buffer, Kernel, Module, Pod, Safe, Slice, SliceMut, Stream};
use warpsmith_algorithms::board_len;
use warpsmith_device::abi::{Entry, Query};
use warpsmith_device::{Atomic, Cell};
use warpsmith_ops_kernels::scan::tile_len;

use crate::Result;
use crate::error::require;

type Params<T> = (bool, &'static [T], &'static [Cell<T>], &'static [Atomic<u64>]);

/// A scan with one operator, and its scratch memory.
///
/// [`Ops::prefix_sum`](crate::Ops::prefix_sum) has the usual one. A run allocates only if its input
/// is longer than any before, or it is captured in a graph. Runs that share a `Scan` never
/// disturb each other, even on different streams.
///
/// The same floats give the same bits in every run.
#[doc(alias = "DeviceScan")]
pub struct Scan<T: Pod> {
    kernel: Kernel<Params<T>, Safe>,
    progress: Buffer<u64>,
}

impl<T: Pod> Scan<T> {
    /// Takes a kernel of `module` that [`scan_kernel!`](warpsmith_ops_kernels::scan_kernel) defined.
    pub fn new(
        module: &Module,
        kernel: impl FnOnce(Query<'static>) -> Entry<Params<T>, Safe>,
    ) -> Result<Self> {
        Ok(Self { kernel: module.get(kernel)?, progress: module.device().zeros(0)? })
    }

    /// Sets `output[i]` to the combination of `input[..=i]`.
    pub fn inclusive<'a, 'b>(
        &mut self,
        stream: &Stream,
        input: impl Into<Slice<'a, T>>,
        output: impl Into<SliceMut<'b, T>>,
    ) -> Result<()> {
        self.run(stream, false, input.into(), output.into())
    }

    /// Sets `output[i]` to the combination of `input[..i]`, which for the first is the identity.
    pub fn exclusive<'a, 'b>(
        &mut self,
        stream: &Stream,
        input: impl Into<Slice<'a, T>>,
        output: impl Into<SliceMut<'b, T>>,
    ) -> Result<()> {
        self.run(stream, true, input.into(), output.into())
    }

    fn run(
        &mut self,
        stream: &Stream,
        exclusive: bool,
        input: Slice<'_, T>,
        output: SliceMut<'_, T>,
    ) -> Result<()> {
        let (len, room) = (input.len(), output.len());
        require!(len == room, "a scan's input has {len} elements, but its output has {room}");
        let tiles = len.div_ceil(tile_len::<T>());
        let words = board_len::<T>(tiles);
        // A captured scan gets scratch memory of its own. Otherwise a replay could run between
        // another scan's clearing of the scratch memory and its launch.
        let mut of_graph =
            stream.is_capturing().then(|| self.progress.device().zeros(0)).transpose()?;
        let scratch = of_graph.as_mut().unwrap_or(&mut self.progress);
        if scratch.len() < words {
            *scratch = scratch.device().zeros(words.next_power_of_two())?;
        }
        let mut progress = scratch.slice_mut(..words)?;
        stream.zero(&mut progress)?;
        Ok(self.kernel.grid(tiles).stream(stream).launch(exclusive, input, output, progress)?)
    }
}

impl<T: Pod> fmt::Debug for Scan<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Scan").field(&self.kernel).finish()
    }
}
