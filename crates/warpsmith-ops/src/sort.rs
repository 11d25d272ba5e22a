//! Sorting by radix.

use warpsmith::{Buffer, Pod, SharedLen, SliceMut, Stream};
use warpsmith_algorithms::radix::{self, rows};
use warpsmith_algorithms::stages;
use warpsmith_ops_kernels::library::sort::{
    Bits, sort_histogram, sort_keys, sort_pairs, sort_restore,
};

use crate::error::require;
use crate::{Ops, Result};

/// A key that [`Ops::sort`] takes: an integer or a float of 32 or 64 bits. Floats are in the order of `total_cmp`.
pub trait SortKey: Sealed {}

/// Keeps [`SortKey`] to the types that have kernels.
pub trait Sealed: Pod {
    #[doc(hidden)]
    type Bits: Bits;
    /// The bits to flip for an unsigned order: in every key, and also in a negative one.
    #[doc(hidden)]
    const FLIPS: [Self::Bits; 2];
}

macro_rules! keys {
    ($($bits:ty, $signed:ty, $float:ty;)*) => {$(
        keys!(@ $bits: $bits, [0, 0]);
        keys!(@ $signed: $bits, [!(<$bits>::MAX / 2), 0]);
        keys!(@ $float: $bits, [!(<$bits>::MAX / 2), <$bits>::MAX / 2]);
    )*};
    (@ $key:ty: $bits:ty, $flips:expr) => {
        impl SortKey for $key {}
        impl Sealed for $key {
            type Bits = $bits;
            const FLIPS: [$bits; 2] = $flips;
        }
    };
}
keys! {
    u32, i32, f32;
    u64, i64, f64;
}

impl Ops {
    /// Sorts the `keys` into ascending order. It takes as much memory again from the device's pool.
    #[doc(alias("DeviceRadixSort", "SortKeys"))]
    pub fn sort<'a, K: SortKey>(
        &self,
        stream: &Stream,
        keys: impl Into<SliceMut<'a, K>>,
    ) -> Result<()> {
        let keys = keys.into().cast_mut()?;
        match size_of::<K>() {
            4 => self.sort_keys::<_, { rows(4) }>(stream, keys, K::FLIPS),
            _ => self.sort_keys::<_, { rows(8) }>(stream, keys, K::FLIPS),
        }
    }

    /// As [`sort`](Self::sort), and moves each of the `values` with its key. Equal keys keep their order.
    ///
    /// `V` must have 4 or 8 bytes and be aligned to its size. Any other type does not compile.
    #[doc(alias("SortPairs", "sort_by_key"))]
    pub fn sort_pairs<'a, 'b, K: SortKey, V: Pod>(
        &self,
        stream: &Stream,
        keys: impl Into<SliceMut<'a, K>>,
        values: impl Into<SliceMut<'b, V>>,
    ) -> Result<()> {
        const {
            assert!(
                matches!(size_of::<V>(), 4 | 8) && size_of::<V>() == align_of::<V>(),
                "`sort_pairs` takes values of 4 or 8 bytes, aligned to their size"
            );
        }
        let (keys, values) = (keys.into().cast_mut()?, values.into());
        require!(
            keys.len() == values.len(),
            "there are {} keys, but {} values",
            keys.len(),
            values.len()
        );
        match (size_of::<K>(), size_of::<V>()) {
            (4, 4) => {
                self.sort_words::<_, u32, { rows(8) }>(stream, keys, K::FLIPS, values.cast_mut()?)
            }
            (_, 4) => {
                self.sort_words::<_, u32, { rows(12) }>(stream, keys, K::FLIPS, values.cast_mut()?)
            }
            (4, _) => {
                self.sort_words::<_, u64, { rows(12) }>(stream, keys, K::FLIPS, values.cast_mut()?)
            }
            _ => {
                self.sort_words::<_, u64, { rows(16) }>(stream, keys, K::FLIPS, values.cast_mut()?)
            }
        }
    }

    fn shared_bytes(&self) -> usize {
        self.device().info().max_shared_memory_per_block as usize
    }

    /// The tile for items of this `size`.
    fn sort_tile(&self, size: usize) -> SharedLen {
        SharedLen(radix::tile_len(rows(size), size, self.shared_bytes()))
    }

    fn sort_keys<K: Bits, const ROWS: usize>(
        &self,
        stream: &Stream,
        mut keys: SliceMut<'_, K>,
        flips: [K; 2],
    ) -> Result<()> {
        let (kernel, tile) =
            (self.module.get(sort_keys::<K, ROWS>)?, self.sort_tile(size_of::<K>()));
        let mut sort = Sort::start(self, stream, &mut keys, flips, tile.0)?;
        let (launch, mut spare) = (kernel.grid(sort.tiles).stream(stream), sort.spare::<K>()?);
        (0..K::DIGITS).try_for_each(|place| {
            launch.launch(place, flips, &mut keys, &mut spare, &mut sort.state, tile)
        })?;
        sort.restore(keys, spare)
    }

    fn sort_words<K: Bits, V: Pod, const ROWS: usize>(
        &self,
        stream: &Stream,
        mut keys: SliceMut<'_, K>,
        flips: [K; 2],
        mut values: SliceMut<'_, V>,
    ) -> Result<()> {
        let (kernel, tile) = (
            self.module.get(sort_pairs::<K, V, ROWS>)?,
            self.sort_tile(size_of::<K>() + size_of::<V>()),
        );
        let mut sort = Sort::start(self, stream, &mut keys, flips, tile.0)?;
        let (launch, mut spare) =
            (kernel.grid(sort.tiles).stream(stream), (sort.spare::<K>()?, sort.spare::<V>()?));
        for place in 0..K::DIGITS {
            launch.launch(
                place,
                flips,
                &mut keys,
                &mut spare.0,
                &mut values,
                &mut spare.1,
                &mut sort.state,
                tile,
                tile,
            )?;
        }
        sort.restore(keys, spare.0)?;
        sort.restore(values, spare.1)
    }
}

/// What comes before and after the passes.
struct Sort<'a> {
    ops: &'a Ops,
    stream: &'a Stream,
    len: usize,
    tiles: usize,
    state: Buffer<u64>,
}

impl<'a> Sort<'a> {
    fn start<K: Bits>(
        ops: &'a Ops,
        stream: &'a Stream,
        keys: &mut SliceMut<'_, K>,
        flips: [K; 2],
        tile_len: usize,
    ) -> Result<Self> {
        let (len, tiles) = (keys.len(), keys.len().div_ceil(tile_len));
        let mut state = ops.device().zeros_on(stream, radix::state_len(K::DIGITS, tiles))?;
        let blocks = radix::histogram_blocks(len, ops.device().info().multiprocessors as usize);
        let (kernel, counts) = (
            ops.module.get(sort_histogram::<K>)?,
            SharedLen(radix::histogram_counts(K::DIGITS, ops.shared_bytes())),
        );
        kernel.grid(blocks).stream(stream).launch(keys, flips, &mut state, counts)?;
        Ok(Self { ops, stream, len, tiles, state })
    }

    fn spare<T: Pod>(&self) -> Result<Buffer<T>> {
        Ok(self.ops.device().uninit_on(self.stream, self.len)?)
    }

    fn restore<T: Pod>(&mut self, data: SliceMut<'_, T>, mut spare: Buffer<T>) -> Result<()> {
        let blocks = stages::restore_blocks(self.tiles, self.ops.device().info().multiprocessors);
        let kernel = self.ops.module.get(sort_restore::<T>)?;
        Ok(kernel.grid(blocks).stream(self.stream).launch(
            data,
            &mut spare,
            self.tiles,
            &mut self.state,
        )?)
    }
}
