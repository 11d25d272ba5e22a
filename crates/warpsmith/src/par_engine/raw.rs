//! Memory that holds any `DeviceCopy` type, as the algorithms reach it.

use std::marker::PhantomData;
use std::mem::MaybeUninit;

use warpsmith_algorithms::{Store, Wire};
use warpsmith_device::abi::{self, CapturedRaw, RawCapture};
use warpsmith_device::{Atomic, Block, DeviceCopy, unroll};

use crate::SliceMut;

/// A buffer that a job writes. Its copies all stand for the one borrow.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Handle<'a, T>(CapturedRaw<'a, T>, PhantomData<fn(T) -> T>);

impl<'a, T: DeviceCopy> Handle<'a, T> {
    pub(super) fn new(slice: SliceMut<'a, T>) -> Self {
        Self(CapturedRaw(slice.region.capture::<T>(), PhantomData), PhantomData)
    }

    /// The start of `bytes` as one `T`, which may have no size.
    ///
    /// # Safety
    /// They must be enough, and aligned.
    pub(super) unsafe fn of_one(bytes: SliceMut<'a, u8>) -> Self {
        Self(
            CapturedRaw(RawCapture { len: 1, ..bytes.region.capture::<u8>() }, PhantomData),
            PhantomData,
        )
    }
}

impl<T> Handle<'_, T> {
    /// The first element, in a kernel or its native form.
    #[inline(always)]
    pub(super) fn start(&self) -> *mut T {
        self.0.0.pointer.cast_mut().cast()
    }

    /// # Safety
    /// As for [`Raw`]. If `IS_WIDE`, the buffer must be [aligned](is_wide).
    #[inline(always)]
    pub(super) unsafe fn raw<const IS_WIDE: bool>(&self) -> Raw<T, IS_WIDE> {
        Raw { start: self.start(), len: self.0.0.len }
    }
}

/// The bytes of the widest access to a `T`: the greatest power of two, up to 16, that divides its size.
#[inline(always)]
pub(super) const fn width<T>() -> usize {
    1 << (size_of::<T>() | 16).trailing_zeros()
}

/// Whether a `T` at this address can be moved in accesses of that [`width`].
#[inline(always)]
pub(super) fn is_wide<T>(at: *const T) -> bool {
    (const { width::<T>() <= align_of::<T>() }) || at.addr() & const { width::<T>() - 1 } == 0
}

/// A `T` that is aligned as `A` is.
#[repr(C)]
struct As<A, T>([A; 0], T);

/// Evaluates `$body` with `$word` as the integer of the width of `T`.
macro_rules! by_width {
    ($word:ident => $body:expr) => {
        by_width!($word => $body; 16 u128, 8 u64, 4 u32, 2 u16, _ u8)
    };
    ($word:ident => $body:expr; $($width:tt $type:ty),*) => {
        match const { width::<T>() } {
            $($width => {
                type $word = $type;
                $body
            })*
        }
    };
}

/// # Safety
/// As for `ptr::read`, and the address must be [aligned](is_wide).
#[inline(always)]
pub(super) unsafe fn read_wide<T>(from: *const T) -> T {
    // SAFETY: the caller's promise.
    unsafe { by_width!(Word => from.cast::<As<Word, T>>().read().1) }
}

/// # Safety
/// As for `ptr::write`, and the address must be [aligned](is_wide).
#[inline(always)]
pub(super) unsafe fn write_wide<T>(to: *mut T, value: T) {
    // SAFETY: the caller's promise. The width divides the size, so `As` adds no padding.
    unsafe { by_width!(Word => to.cast::<As<Word, T>>().write(As([], value))) }
}

/// An array that threads share with no check. Whoever makes one promises that no two threads race on an element,
/// and that only elements that have been written are read.
pub(super) struct Raw<T, const IS_WIDE: bool> {
    start: *mut T,
    len: usize,
}

impl<T, const IS_WIDE: bool> Clone for Raw<T, IS_WIDE> {
    #[inline(always)]
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, const IS_WIDE: bool> Copy for Raw<T, IS_WIDE> {}

impl<T: Copy, const IS_WIDE: bool> Store<T> for Raw<T, IS_WIDE> {
    #[inline(always)]
    fn count(self) -> usize {
        self.len
    }

    #[inline(always)]
    fn load(self, index: usize) -> T {
        // SAFETY: the maker's promise, by which the array is not empty.
        unsafe {
            let from = self.start.add(index.min(self.len.wrapping_sub(1)));
            if IS_WIDE { read_wide(from) } else { from.read() }
        }
    }

    #[inline(always)]
    fn store(self, index: usize, value: T) {
        if index < self.len {
            // SAFETY: the maker's promise.
            unsafe {
                let to = self.start.add(index);
                if IS_WIDE || is_wide(self.start) { write_wide(to, value) } else { to.write(value) }
            }
        }
    }

    #[inline(always)]
    fn part(self, start: usize, most: usize) -> Self {
        let start = start.min(self.len);
        Self { start: self.start.wrapping_add(start), len: most.min(self.len - start) }
    }
}

/// What is left of a block's shared memory.
pub(super) struct Room(pub(super) *mut u8);

impl Room {
    /// The bytes that [`take`](Self::take) needs, wherever the array comes to start.
    pub(super) const fn bytes<T>(len: usize) -> usize {
        (len * size_of::<T>()).next_multiple_of(16) + align_of::<T>().saturating_sub(16)
    }

    /// # Safety
    /// As for [`Raw`], and the job must have asked for the bytes.
    #[inline(always)]
    pub(super) unsafe fn take<T>(&mut self, len: usize) -> Raw<T, true> {
        let gap = if const { align_of::<T>() > 16 } {
            self.0.addr().wrapping_neg() % align_of::<T>()
        } else {
            0
        };
        // SAFETY: the caller's promise.
        unsafe {
            let start = self.0.add(gap).cast();
            self.0 = self.0.add(gap + (len * size_of::<T>()).next_multiple_of(16));
            Raw { start, len }
        }
    }

    /// # Safety
    /// The job must have asked for the bytes.
    #[inline(always)]
    pub(super) unsafe fn take_counts<'a>(&mut self, len: usize) -> &'a [Atomic<u32, Block>] {
        // SAFETY: the caller's promise. An atomic reads any bytes as some number.
        unsafe { std::slice::from_raw_parts(self.take::<Atomic<u32, Block>>(len).start, len) }
    }
}

/// The [`Wire`] of any `DeviceCopy` type.
pub(super) enum Bytes {}

/// A `T`, with room to fill its last word.
#[repr(C)]
struct Padded<T>(MaybeUninit<T>, [u32; 0]);

impl<T: DeviceCopy> Wire<T> for Bytes {
    #[inline(always)]
    fn word(value: &T, index: usize) -> u32 {
        let padded = Padded(MaybeUninit::new(*value), []);
        // SAFETY: a board asks only for the words of a `T`.
        abi::freeze(unsafe { (&raw const padded).cast::<MaybeUninit<u32>>().add(index).read() })
    }

    #[inline(always)]
    fn value(mut word: impl FnMut(usize) -> (u32, bool)) -> Option<T> {
        let (mut padded, mut is_whole) = (Padded(MaybeUninit::<T>::uninit(), []), true);
        unroll!(for index in 0..size_of::<Padded<T>>() / 4 {
            let (bits, is_there) = word(index);
            is_whole &= is_there;
            // SAFETY: the word is part of `padded`.
            unsafe { (&raw mut padded).cast::<u32>().add(index).write(bits) };
        });
        // SAFETY: these are all the words of one value.
        is_whole.then(|| unsafe { padded.0.assume_init() })
    }
}
