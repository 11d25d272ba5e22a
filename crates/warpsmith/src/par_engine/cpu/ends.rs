//! The ends of chains.

use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;
use warpsmith_algorithms::{Monoid, RadixKey};
use warpsmith_device::DeviceCopy;

use super::{Anywhere, OnCpu, each_leaf, leaf_len, tree};
use crate::backend::emu_native::panics::for_element;
use crate::par_engine::for_each::ForEach;
use crate::par_engine::raw::Handle;
use crate::par_engine::reduce::{Fold, Reduction, Search};
use crate::par_engine::scan::{ByKey, EachPrefix, EachRun, Scan, Stretch};
use crate::par_engine::select::Selection;
use crate::par_engine::source::Source;

/// What `f` makes of each item of a `leaf`.
///
/// # Safety
/// No one else may take these items.
#[inline(always)]
unsafe fn items<S: Source, T>(
    source: &S,
    leaf: Range<usize>,
    f: impl Fn(usize, S::Item) -> T,
) -> impl Iterator<Item = T> {
    // SAFETY: the caller's promise.
    leaf.map(move |index| for_element(index, || f(index, unsafe { source.at(index) })))
}

impl<S: Source, F: Fn(usize, S::Item)> OnCpu for ForEach<S, F> {
    unsafe fn run_on_cpu(&self, len: usize) {
        // SAFETY: the leaves do not overlap.
        each_leaf(self, len, |job, leaf| unsafe {
            items(&job.source, leaf, &job.f).for_each(drop)
        });
    }
}

impl<S: Source, I, F: Fn(usize, S::Item) -> Option<I>, M: Fold<I>> OnCpu
    for Reduction<'_, S, F, M, M::Output>
{
    unsafe fn run_on_cpu(&self, len: usize) {
        // Ranges that start here or later need no search.
        let limit = AtomicUsize::new(usize::MAX);
        let skip = |start| (start >= limit.load(Relaxed)).then(|| self.monoid.identity());
        let work = |job: &Self, leaf: Range<usize>| {
            let (monoid, end) = (&job.monoid, leaf.end);
            let value =
                |index, item| (job.keep)(index, item).map(|item| monoid.of_one(index, item));
            // SAFETY: the leaves do not overlap.
            let mut values = unsafe { items(&job.source, leaf, value) }.flatten();
            if M::SEARCH == Search::No {
                return monoid.of_run(values);
            }
            let found = values.find(|value| monoid.has_found(value));
            found.inspect(|_| {
                _ = limit.fetch_min(if M::SEARCH == Search::Any { 0 } else { end }, Relaxed)
            });
            found.unwrap_or_else(|| monoid.identity())
        };
        let combine = |earlier, later| self.monoid.combine(earlier, later);
        let total = tree(&Anywhere((self, skip, work, combine)), 0..len, leaf_len(len));
        // SAFETY: the job has the result to itself.
        unsafe { self.result.start().write(self.monoid.finish(total.0)) };
    }
}

impl<S: Source, T: DeviceCopy, F: Fn(usize, S::Item) -> Option<T>> OnCpu
    for Selection<'_, S, F, T>
{
    unsafe fn run_on_cpu(&self, len: usize) {
        let parts = each_leaf(self, len, |job, leaf| {
            let mut kept = Vec::new();
            // SAFETY: the leaves do not overlap.
            unsafe { items(&job.source, leaf, &job.keep) }
                .flatten()
                .for_each(|item| kept.push(item));
            kept
        });
        // SAFETY: the output has room for every item.
        unsafe { concatenate(parts, self.out, self.count) };
    }
}

/// # Safety
/// `out` must have room for the `parts`, and no one else may use it or `count`.
unsafe fn concatenate<T: Copy>(
    parts: Vec<Anywhere<Vec<T>>>,
    out: Handle<'_, T>,
    count: Handle<'_, usize>,
) {
    let mut total = 0;
    let mut place = |part: Anywhere<Vec<T>>| {
        let to = Anywhere(out.start().wrapping_add(total));
        total += part.0.len();
        (part, to)
    };
    let placed = Vec::from_iter(parts.into_iter().map(&mut place));
    // SAFETY: the caller's promise.
    placed.into_par_iter().for_each(|(part, to)| unsafe {
        to.0.copy_from_nonoverlapping(part.0.as_ptr(), part.0.len())
    });
    // SAFETY: the caller's promise.
    unsafe { count.start().write(total) };
}

impl<S: Source, F: Fn(usize, S::Item) -> M::Value, M: Monoid, const IS_EXCLUSIVE: bool> OnCpu
    for Scan<S, F, M, EachPrefix<'_, M::Value, IS_EXCLUSIVE>>
{
    /// Each leaf is scanned alone, and then combined with the total before it.
    unsafe fn run_on_cpu(&self, len: usize) {
        let mut totals = each_leaf(self, len, |job, leaf| {
            // SAFETY: the leaves do not overlap.
            let values = unsafe {
                items(&job.source, leaf, |index, item| {
                    (job.out.0.at(index), (job.value)(index, item))
                })
            };
            values.fold(job.monoid.identity(), |before, (slot, value)| {
                let through = job.monoid.combine(before, value);
                slot.write(if IS_EXCLUSIVE { before } else { through });
                through
            })
        });
        totals.iter_mut().fold(self.monoid.identity(), |before, total| {
            self.monoid.combine(before, std::mem::replace(&mut total.0, before))
        });
        each_leaf(self, len, |job, leaf| {
            let before = totals[leaf.start / leaf_len(len)].0;
            // SAFETY: the leaves do not overlap, and every slot has been written.
            let slots = leaf.map(|index| unsafe { job.out.0.at(index).assume_init_mut() });
            slots.for_each(|slot| *slot = job.monoid.combine(before, *slot));
        });
    }
}

impl<S: Source, K, T, F, R> OnCpu for Scan<S, F, ByKey<K, T, R>, EachRun<'_, K, T>>
where
    K: RadixKey,
    T: DeviceCopy,
    F: Fn(usize, S::Item) -> Option<Stretch<K, T>>,
    R: Fn(T, T) -> T,
{
    /// Each leaf finds its own runs. Its last one then moves to the next leaf's first, if they have one key.
    unsafe fn run_on_cpu(&self, len: usize) {
        let mut parts = each_leaf(self, len, |job, leaf| {
            let mut runs = Vec::<(K, T)>::new();
            // SAFETY: the leaves do not overlap.
            let stretches = unsafe { items(&job.source, leaf, &job.value) };
            for (key, value) in stretches.flatten().map(|it| it.last) {
                match runs.last_mut().filter(|run| run.0.order(key).is_eq()) {
                    Some(run) => run.1 = (job.monoid.0)(run.1, value),
                    None => runs.push((key, value)),
                }
            }
            runs
        });
        parts.retain(|part| !part.0.is_empty());
        for later in 1..parts.len() {
            let (key, value) = parts[later].0[0];
            if let Some((_, earlier)) = parts[later - 1].0.pop_if(|run| run.0.order(key).is_eq()) {
                parts[later].0[0].1 = (self.monoid.0)(earlier, value);
            }
        }
        // SAFETY: the output has room for a run of every item.
        unsafe { concatenate(parts, self.out.runs, self.out.count) };
    }
}
