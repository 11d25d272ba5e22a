//! Warp instructions move 32 bits, so other types go a word at a time.

use core::hint::select_unpredictable;
use core::mem::MaybeUninit;

use bytemuck::Pod;

use crate::sys::{self, Word};
use crate::{DeviceCopy, device_copy};

/// Passes each word of `value` through `f`, and makes a value of the results.
///
/// # Safety
/// They must be the words of one valid `T`, such as another lane's.
#[inline(always)]
pub(super) unsafe fn map<T: DeviceCopy>(value: T, mut f: impl FnMut(Word) -> Word) -> T {
    device_copy::require::<T>();
    // The result is a new value, and not an update in place, so that the compiler can see that it
    // is uniform wherever the results of `f` are.
    let mut result = MaybeUninit::<T>::uninit();
    let (from, to) = ((&raw const value).cast::<Word>(), result.as_mut_ptr().cast::<Word>());
    let (whole, rest) = const { (size_of::<T>() / 4, size_of::<T>() % 4) };
    // SAFETY: every access is within a `T`, and a `Word` may hold padding.
    unsafe {
        for index in 0..whole {
            to.add(index).write_unaligned(f(from.add(index).read_unaligned()));
        }
        if const { !size_of::<T>().is_multiple_of(4) } {
            // A last, partial word is padded with zeros.
            let mut word = Word::new(0);
            from.add(whole).cast::<u8>().copy_to_nonoverlapping(word.as_mut_ptr().cast(), rest);
            let mapped = f(word);
            to.add(whole).cast::<u8>().copy_from_nonoverlapping(mapped.as_ptr().cast(), rest);
        }
        result.assume_init()
    }
}

/// `first` if the condition holds, and otherwise `second`, without a branch.
#[inline(always)]
pub(super) fn select<T: Copy>(condition: bool, first: T, second: T) -> T {
    // rustc would pack a pair of words into a `u64`, which then takes shifts to split.
    if const { size_of::<T>() != 8 || align_of::<T>() != 4 } {
        return select_unpredictable(condition, first, second);
    }
    let mut result = MaybeUninit::<T>::uninit();
    // SAFETY: a `T` is two aligned words, and both come from the same value.
    unsafe {
        for index in 0..2 {
            let word = |value: &T| (&raw const *value).cast::<Word>().add(index).read();
            let chosen = select_unpredictable(condition, word(&first), word(&second));
            result.as_mut_ptr().cast::<Word>().add(index).write(chosen);
        }
        result.assume_init()
    }
}

/// The lanes of `mask` that have the same `value` as this one.
#[inline(always)]
pub(super) fn matching<T: Pod>(mask: u32, value: T) -> u32 {
    if const { size_of::<T>() == 1 } {
        return sys::match_byte(mask, bytemuck::cast::<T, u8>(value).into());
    }
    let mut peers = mask;
    // SAFETY: a `T` has no padding, and each word comes back as it was.
    unsafe {
        map(value, |word| {
            peers &= sys::match_any(mask, word.assume_init());
            word
        });
    }
    peers
}
