//! What each job does as native code, on rayon.
//!
//! The input is cut into *leaves* by its length alone, so floats give the same bits on any number of threads.

mod ends;
mod sorts;

use std::ops::Range;

use rayon::prelude::*;

use crate::backend::emu_native::panics::located;

/// A job that has a native form.
pub(super) trait OnCpu {
    /// # Safety
    /// The job's handles must be [native](warpsmith_device::abi::RawCapture::NATIVE), and its sources must have
    /// `len` items.
    unsafe fn run_on_cpu(&self, len: usize);
}

/// Lets rayon's threads share a job, or pass on what it has made.
#[repr(transparent)]
struct Anywhere<T>(T);

// SAFETY: the compiler has accepted the job for a GPU's threads. So it holds nothing that can change but its
// buffers, and its values hold no pointer.
unsafe impl<T> Send for Anywhere<T> {}
// SAFETY: as for `Send`.
unsafe impl<T> Sync for Anywhere<T> {}

impl<T> Anywhere<T> {
    /// A closure that calls this captures the whole wrapper.
    #[inline(always)]
    fn get(&self) -> &T {
        &self.0
    }
}

/// A short input has many leaves too, in case its closures are slow.
#[inline]
fn leaf_len(len: usize) -> usize {
    len.div_ceil(256).clamp(1, 1 << 14)
}

/// Runs the user's closures on a leaf. As a parameter, the job is known not to change, so its fields stay in
/// registers.
#[inline(never)]
fn run_leaf<J, T>(job: &J, leaf: Range<usize>, work: &impl Fn(&J, Range<usize>) -> T) -> T {
    work(job, leaf)
}

/// What `work` makes of each leaf.
fn each_leaf<J, T>(job: &J, len: usize, work: impl Fn(&J, Range<usize>) -> T) -> Vec<Anywhere<T>> {
    let (shared, leaf_len) = (Anywhere((job, work)), leaf_len(len));
    let run = |leaf: usize| {
        let ((job, work), start) = (shared.get(), leaf * leaf_len);
        Anywhere(located(|| run_leaf(*job, start..start + leaf_len.min(len - start), work)))
    };
    (0..len.div_ceil(leaf_len)).into_par_iter().map(run).collect()
}

/// Combines what `work` makes of each leaf of `range`, in a balanced tree. Where `skip` gives a value, that
/// stands for the whole of a range.
fn tree<J, T, S, W, C>(
    shared: &Anywhere<(&J, S, W, C)>,
    range: Range<usize>,
    leaf_len: usize,
) -> Anywhere<T>
where
    S: Fn(usize) -> Option<T>,
    W: Fn(&J, Range<usize>) -> T,
    C: Fn(T, T) -> T,
{
    let (job, skip, work, combine) = shared.get();
    if let Some(skipped) = located(|| skip(range.start)) {
        return Anywhere(skipped);
    }
    if range.len() <= leaf_len {
        return Anywhere(located(|| run_leaf(*job, range, work)));
    }
    let middle = range.start + range.len() / 2;
    let (earlier, later) = rayon::join(
        || tree(shared, range.start..middle, leaf_len),
        || tree(shared, middle..range.end, leaf_len),
    );
    Anywhere(located(|| combine(earlier.0, later.0)))
}
