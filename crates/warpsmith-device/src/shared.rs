//! Shared memory, used in phases.

use core::marker::PhantomData;
use core::slice;

use bytemuck::Pod;

use crate::abi::{Args, Part, StaticShared, param};
use crate::atomic::Atomics;
use crate::group::Layout;
use crate::view::{self, Share, Steps, Turns};
use crate::{Block, Cell, sys};

/// An array in the block's shared memory, which starts as zeros.
///
/// It arrives as a kernel parameter: `Shared<[T; N]>`, which the host does not pass, or
/// `Shared<[T]>`, whose length the host gives at launch. For elements that are not `Pod`, take an
/// [`UninitShared`](crate::UninitShared).
///
/// The block uses it in phases. Each method below starts one: it waits at a barrier for the whole
/// block, and borrows the array until the phase's last use. So nothing is read while it is written.
/// The compiler checks that all threads start the same phase of the same array, and merges barriers
/// with nothing between them.
///
/// ```
/// use warpsmith_device::{Disjoint, Shared, kernel, thread};
///
/// /// Reverses each run of 64 values.
/// #[kernel(block = 64)]
/// pub fn reverse(input: &[u32], output: Disjoint<u32>, mut run: Shared<[u32; 64]>) {
///     run.write().set(input[thread::global_rank()]);
///     let run = run.read();
///     for (i, out) in output {
///         *out = run[63 - i % 64];
///     }
/// }
/// ```
#[derive(Debug)]
#[doc(alias = "__shared__")]
pub struct Shared<'a, A: ?Sized> {
    start: *mut u8,
    len: usize,
    claim: PhantomData<&'a mut A>,
}

/// `[T; N]` or `[T]`.
pub trait Array {
    /// The element.
    type Item: Copy;
    /// The length, where the type says it.
    const LEN: Option<usize>;
}

impl<T: Copy, const N: usize> Array for [T; N] {
    type Item = T;
    const LEN: Option<usize> = Some(N);
}

impl<T: Copy> Array for [T] {
    type Item = T;
    const LEN: Option<usize> = None;
}

// SAFETY: it takes the one part, and borrows for `'k`.
#[diagnostic::do_not_recommend]
unsafe impl<'k, T: Pod, const N: usize> StaticShared<'k> for Shared<'k, [T; N]> {
    type Array = [T; N];

    #[inline(always)]
    unsafe fn from_args(args: &'k Args) -> Self {
        // SAFETY: the compiler has made this array for this parameter, and padded it to 16 bytes.
        unsafe {
            let start = args.pointer();
            zero::<u128>(start, size_of::<[T; N]>().div_ceil(16));
            Self::new(start, N)
        }
    }
}

param!(
    impl[T: Pod] () => Shared<'k, [T]>,
    DynamicShared of T,
    sized_at_launch::<T>(),
    |args| {
        let (start, len) = place(args);
        let bytes = len * size_of::<T>();
        zero::<u128>(start, bytes / 16);
        zero::<u8>(start.add(bytes / 16 * 16), bytes % 16);
        Shared::new(start, len)
    }
);

/// The parts of an array that is sized at launch.
pub(crate) const fn sized_at_launch<T>() -> &'static [Part] {
    &const { [Part::dynamic_shared::<T>(), Part::value::<u32>(), Part::value::<u32>()] }
}

/// The start and the length of such an array.
///
/// # Safety
/// The next parts must be those of [`sized_at_launch`].
#[inline(always)]
pub(crate) unsafe fn place(args: &Args) -> (*mut u8, usize) {
    // SAFETY: the caller's promise.
    unsafe {
        // The host passes a multiple of 16, and the compiler can join neighbouring accesses only if it sees that.
        let start = args.pointer::<u8>().add((args.value::<u32>() & !15) as usize);
        (start, args.value::<u32>() as usize)
    }
}

/// The barrier that starts the first phase makes these writes visible.
///
/// # Safety
/// The whole block must call this once, on `count` aligned words that nothing else uses.
#[inline(always)]
unsafe fn zero<Word: Pod>(start: *mut u8, count: usize) {
    let (rank, size) = Block::member();
    // The loop counts from 0, and not from the thread's rank, so that its trip count is a constant
    // under a declared block.
    let mut rounds = Steps::new((0, size), count);
    while let Some(first) = rounds.next() {
        if first + rank < count {
            // SAFETY: the caller's promise; no other thread has this rank.
            unsafe { start.cast::<Word>().add(first + rank).write(Word::zeroed()) };
        }
    }
}

impl<T: Copy, A: Array<Item = T> + ?Sized> Shared<'_, A> {
    /// # Safety
    /// The array must be this parameter's own, and its elements valid by the first phase's barrier.
    #[inline(always)]
    pub(crate) unsafe fn new(start: *mut u8, len: usize) -> Self {
        Self { start, len, claim: PhantomData }
    }

    /// The number of elements.
    #[inline(always)]
    pub fn len(&self) -> usize {
        A::LEN.unwrap_or(self.len)
    }

    /// Whether there are no elements.
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Starts a phase in which the array is accessed through a raw pointer.
    #[inline(always)]
    pub fn raw(&mut self) -> *mut T {
        sys::write_phase(self.start).cast()
    }

    /// Starts a phase in which element `i` belongs to thread `i % block::size()`.
    #[inline(always)]
    pub fn write(&mut self) -> Share<'_, T, Block> {
        // SAFETY: the whole block is in this phase, until the borrow ends.
        unsafe { Share::new(self.raw(), self.len()) }
    }

    /// Starts a phase in which any thread may read or write any element, as in CUDA C. Order the
    /// accesses with [`block::sync`](crate::block::sync): a race gives a wrong answer.
    ///
    /// An array of rows indexes as `cells[row][column]`. The elements must be `Pod`, since a race can
    /// mix the bytes of two values.
    #[inline(always)]
    pub fn cells(&mut self) -> &[Cell<T>]
    where
        T: crate::abi::Pod,
    {
        // SAFETY: the whole block is in this phase, and a cell is laid out as its value.
        unsafe { slice::from_raw_parts(self.raw().cast(), self.len()) }
    }

    /// Starts a phase in which any thread may update any element atomically.
    ///
    /// It gives a slice of [`Atomic<T, Block>`](crate::Atomic). An array of rows indexes as
    /// `atomics[row][column]`.
    #[inline(always)]
    pub fn atomics(&mut self) -> &[T::InBlock]
    where
        T: Atomics,
    {
        // SAFETY: the whole block is in this phase, and an atomic is laid out as its value.
        unsafe { slice::from_raw_parts(self.raw().cast(), self.len()) }
    }
}

impl<T: Copy, const N: usize> Shared<'_, [T; N]> {
    /// Starts a phase in which any thread may read any element.
    #[inline(always)]
    pub fn read(&mut self) -> &[T; N] {
        // SAFETY: the whole block is in this phase, until the borrow ends.
        unsafe { &*sys::read_phase(self.start).cast() }
    }
}

impl<T: Copy> Shared<'_, [T]> {
    /// Starts a phase in which any thread may read any element.
    #[inline(always)]
    pub fn read(&mut self) -> &[T] {
        // SAFETY: the whole block is in this phase, until the borrow ends.
        unsafe { slice::from_raw_parts(sys::read_phase(self.start).cast(), self.len) }
    }
}

impl<T: Copy, const R: usize, const C: usize> Shared<'_, [[T; C]; R]> {
    /// As [`write`](Self::write), but shares out the elements of the rows, and gives each with its
    /// `[row, column]`.
    #[inline(always)]
    pub fn write_2d(&mut self) -> impl Iterator<Item = ([usize; 2], &mut T)> {
        const { assert!(size_of::<T>() > 0, "shared elements cannot be zero-sized") };
        let (start, mut turns) = (self.raw().cast::<T>(), Turns::<R, C>::new(Block::member()));
        core::iter::from_fn(move || {
            let [row, column] = turns.next()?;
            // SAFETY: the whole block is in this phase; the element is this thread's, and comes once.
            Some(([row, column], unsafe { &mut *view::offset(start, row * C + column) }))
        })
    }
}
