//! Records that a block writes once, for other blocks to read.
//!
//! Each word of a record holds 32 bits of the value under a copy of the launch's tag, and a reader takes the
//! value only if every word has that tag. So a record of any size needs no fence, and a board that the next
//! launch uses with another tag needs no clearing.

use core::marker::PhantomData;

use warpsmith_device::{Atomic, Pod, block, unroll};

use crate::Store;

/// Cuts a `T` into words of 32 bits, and puts it together again.
pub trait Wire<T> {
    /// The word at `index`.
    fn word(value: &T, index: usize) -> u32;
    /// The value whose words `word` gives, if it has all of them. They are those of one value.
    fn value(word: impl FnMut(usize) -> (u32, bool)) -> Option<T>;
}

/// The [`Wire`] of `Pod` types.
#[derive(Debug)]
pub enum Plain {}

impl<T: Pod> Wire<T> for Plain {
    #[inline(always)]
    fn word(value: &T, index: usize) -> u32 {
        let bytes = bytemuck::bytes_of(value);
        u32::from_le_bytes(core::array::from_fn(|i| bytes.get(index * 4 + i).copied().unwrap_or(0)))
    }

    #[inline(always)]
    fn value(mut word: impl FnMut(usize) -> (u32, bool)) -> Option<T> {
        let (mut value, mut is_whole) = (T::zeroed(), true);
        let bytes = bytemuck::bytes_of_mut(&mut value);
        unroll!(for index in 0..record_len::<T>() {
            let (bits, is_there) = word(index);
            is_whole &= is_there;
            unroll!(for i in 0..4 {
                if let Some(byte) = bytes.get_mut(index * 4 + i) {
                    *byte = (bits >> (8 * i)) as u8;
                }
            });
        });
        is_whole.then_some(value)
    }
}

#[inline(always)]
const fn record_len<T>() -> usize {
    size_of::<T>().div_ceil(4)
}

/// The words of a board with a record of a `T` for so many blocks.
///
/// Each record has its own 32-byte sectors: with neighbours in one sector, a scan is a sixth slower. The first
/// sector is left to the caller.
#[inline(always)]
pub const fn board_len<T>(blocks: usize) -> usize {
    (blocks + 1) * if size_of::<T>() == 0 { 4 } else { record_len::<T>().next_multiple_of(4) }
}

/// A record for each block of the launch.
pub struct Board<'a, W> {
    words: &'a [Atomic<u64>],
    tag: u32,
    wire: PhantomData<W>,
}

impl<'a, W> Board<'a, W> {
    /// There must be [`board_len`] words, of which none has `tag` in its upper half when the launch starts.
    #[inline(always)]
    pub fn new(words: &'a [Atomic<u64>], tag: u32) -> Self {
        Self { words, tag, wire: PhantomData }
    }

    /// Writes this block's record. Only one thread calls this, and only once.
    #[inline(always)]
    pub(crate) fn publish<T>(&self, value: T)
    where
        W: Wire<T>,
    {
        let record = self.words.part(board_len::<T>(block::index().x as usize), record_len::<T>());
        unroll!(for index in 0..record_len::<T>() {
            record.store(index, u64::from(self.tag) << 32 | u64::from(W::word(&value, index)));
        });
    }

    /// The record of a `block`, if that has published it.
    #[inline(always)]
    pub(crate) fn read<T>(&self, block: usize) -> Option<T>
    where
        W: Wire<T>,
    {
        let record = self.words.part(board_len::<T>(block), record_len::<T>());
        let split = |both: u64| (both as u32, (both >> 32) as u32 == self.tag);
        W::value(|index| split(record.load(index)))
    }
}
