//! Warp instructions move 32 bits, so other types go a word at a time.

use bytemuck::Pod;

use crate::sys;

/// Passes each word of `value` through `f`. A last, partial word is padded with zeros.
#[inline(always)]
pub(super) fn map<T: Pod>(mut value: T, mut f: impl FnMut(u32) -> u32) -> T {
    let bytes = (&raw mut value).cast::<u8>();
    let (whole, rest) = const { (size_of::<T>() / 4, size_of::<T>() % 4) };
    // SAFETY: every access is within `value`, which has no padding and no invalid bit patterns.
    unsafe {
        for index in 0..whole {
            let word = bytes.cast::<u32>().add(index);
            word.write_unaligned(f(word.read_unaligned()));
        }
        if rest > 0 {
            let (tail, mut word) = (bytes.add(4 * whole), 0_u32);
            tail.copy_to_nonoverlapping((&raw mut word).cast(), rest);
            word = f(word);
            tail.copy_from_nonoverlapping((&raw const word).cast(), rest);
        }
    }
    value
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
