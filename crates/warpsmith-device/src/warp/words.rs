//! Warp instructions move 32 bits, so other types go a word at a time.

use core::hint::select_unpredictable;

use bytemuck::Pod;

use crate::sys;

/// Passes each word of `value` through `f`. A last, partial word is padded with zeros.
#[inline(always)]
pub(super) fn map<T: Pod>(value: T, mut f: impl FnMut(u32) -> u32) -> T {
    // The result is a new value, and not an update in place, so that the compiler can see that it
    // is uniform wherever the results of `f` are.
    let mut result = T::zeroed();
    let (from, to) = ((&raw const value).cast::<u32>(), (&raw mut result).cast::<u32>());
    let (whole, rest) = const { (size_of::<T>() / 4, size_of::<T>() % 4) };
    // SAFETY: every access is within a `T`, which has no padding and no invalid bit patterns.
    unsafe {
        for index in 0..whole {
            to.add(index).write_unaligned(f(from.add(index).read_unaligned()));
        }
        if const { !size_of::<T>().is_multiple_of(4) } {
            let mut word = 0_u32;
            from.add(whole).cast::<u8>().copy_to_nonoverlapping((&raw mut word).cast(), rest);
            let mapped = f(word);
            to.add(whole).cast::<u8>().copy_from_nonoverlapping((&raw const mapped).cast(), rest);
        }
    }
    result
}

/// `first` if the condition holds, and otherwise `second`, without a branch.
#[inline(always)]
pub(super) fn select<T: Pod>(condition: bool, first: T, second: T) -> T {
    // rustc would pack a pair of words into a `u64`, which then takes shifts to split.
    if const { size_of::<T>() != 8 || align_of::<T>() != 4 } {
        return select_unpredictable(condition, first, second);
    }
    let mut result = T::zeroed();
    for index in 0..2 {
        // SAFETY: a `T` is two aligned words, with no padding and no invalid bit patterns.
        unsafe {
            let word = |value: &T| (&raw const *value).cast::<u32>().add(index).read();
            let chosen = select_unpredictable(condition, word(&first), word(&second));
            (&raw mut result).cast::<u32>().add(index).write(chosen);
        }
    }
    result
}

/// The lanes of `mask` that have the same `value` as this one.
#[inline(always)]
pub(super) fn matching<T: Pod>(mask: u32, value: T) -> u32 {
    let mut peers = mask;
    map(value, |word| {
        peers &= sys::match_any(mask, word);
        word
    });
    peers
}
