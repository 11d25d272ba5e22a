//! Keeping some of a buffer's elements.

use warpsmith::{Pod, Slice, SliceMut, Stream};
use warpsmith_algorithms::board_len;
use warpsmith_ops_kernels::library::select::{TILE, select};

use crate::error::require;
use crate::{Ops, Result};

impl Ops {
    /// Copies the `values` whose `flags` are true to the start of `out`, in order, and sets the one element of
    /// `count` to their number. `out` must have room for all the values.
    ///
    /// `T` must have 1, 2, 4 or 8 bytes and be aligned to its size, as numbers are. Any other type does not
    /// compile.
    #[doc(alias("DeviceSelect", "copy_if"))]
    pub fn select<'a, 'b, 'c, 'd, T: Pod>(
        &self,
        stream: &Stream,
        values: impl Into<Slice<'a, T>>,
        flags: impl Into<Slice<'b, bool>>,
        out: impl Into<SliceMut<'c, T>>,
        count: impl Into<SliceMut<'d, usize>>,
    ) -> Result<()> {
        const {
            assert!(
                size_of::<T>() <= 8 && size_of::<T>() == align_of::<T>(),
                "`select` takes elements of 1, 2, 4 or 8 bytes, aligned to their size"
            );
        }
        let (values, flags, out, count) = (values.into(), flags.into(), out.into(), count.into());
        let (len, room) = (values.len(), out.len());
        require!(len == flags.len(), "there are {len} values, but {} flags", flags.len());
        require!(len <= room, "{len} values may be kept, but the output has room for {room}");
        require!(
            count.len() == 1,
            "the count is 1 value, but its buffer has {} elements",
            count.len()
        );
        match size_of::<T>() {
            1 => self.select_words::<u8>(stream, values.cast()?, flags, out.cast_mut()?, count),
            2 => self.select_words::<u16>(stream, values.cast()?, flags, out.cast_mut()?, count),
            4 => self.select_words::<u32>(stream, values.cast()?, flags, out.cast_mut()?, count),
            _ => self.select_words::<u64>(stream, values.cast()?, flags, out.cast_mut()?, count),
        }
    }

    fn select_words<W: Pod>(
        &self,
        stream: &Stream,
        values: Slice<'_, W>,
        flags: Slice<'_, bool>,
        out: SliceMut<'_, W>,
        count: SliceMut<'_, usize>,
    ) -> Result<()> {
        let (kernel, tiles) = (self.module.get(select::<W>)?, values.len().div_ceil(TILE).max(1));
        let mut board = self.device().zeros_on::<u64>(stream, board_len::<usize>(tiles))?;
        Ok(kernel.grid(tiles).stream(stream).launch(values, flags, out, count, &mut board)?)
    }
}
