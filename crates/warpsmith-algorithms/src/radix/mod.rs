//! A stable radix sort, from the least significant digit, after Onesweep (Adinets and Merrill, 2022).
//!
//! One launch makes a [`histogram`] of every digit. Then each digit has a [`pass`], which reads and writes each
//! element once, and which does nothing if all keys agree in that digit. The passes are
//! [stages](crate::stages), and the caller restores after them.
//!
//! The sort's state is an array of [`state_len`] words that start as zeros.

mod histogram;
mod pass;

pub use self::histogram::{HISTOGRAM_THREADS, histogram, histogram_blocks, histogram_counts};
pub use self::pass::{COUNTS, Room, THREADS, pass, rows, tile_len};

/// The values of a digit.
pub const BINS: usize = 256;

/// The state's word that has a bit for each digit in which keys differ.
const NEEDED: usize = 1;
/// The state's word that counts the histogram's blocks as they end.
const COUNTED: usize = 2;

/// Where the state has the bins of the digit at `place`. Each holds where its elements end.
#[inline(always)]
const fn bins_at(place: u32) -> usize {
    (place as usize + 1) * BINS
}

/// The words of the state, for keys of so many `digits`. Each tile has a word for each bin.
#[inline(always)]
pub const fn state_len(digits: u32, tiles: usize) -> usize {
    bins_at(digits) + tiles * BINS
}
