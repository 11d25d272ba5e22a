//! Combines all items into one value.

use warpsmith_algorithms::{Board, Monoid, Store, board_len, fold, reduce};
use warpsmith_device::atomic::Ordering::Relaxed;
use warpsmith_device::{Atomic, DeviceCopy};

use super::job::{Job, Queued};
use super::raw::{Bytes, Handle, Room};
use super::results::End;
use super::source::{Input, Source};
use super::span::{Plan, Shape, Span, with_shape};
use super::totals::Compact;
use crate::{Device, Result, Stream};

/// Which items a search may skip, once it has found one.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Search {
    /// None, for this is no search.
    No,
    /// The later ones.
    First,
    /// All.
    Any,
}

/// A monoid that takes in items of type `I`.
pub(crate) trait Fold<I>: Monoid {
    type Output: DeviceCopy;
    /// A search must commute.
    const SEARCH: Search = Search::No;

    /// The total of one item.
    fn of_one(&self, index: usize, item: I) -> Self::Value;

    /// Combines `values` in order, as the CPU does in a loop.
    #[cfg(feature = "emulator")]
    #[inline(always)]
    fn of_run(&self, values: impl Iterator<Item = Self::Value>) -> Self::Value {
        values.fold(self.identity(), |total, value| self.combine(total, value))
    }

    /// Whether a search has found an item.
    #[inline(always)]
    fn has_found(&self, _: &Self::Value) -> bool {
        false
    }

    /// The result for the total of all items.
    fn finish(&self, total: Self::Value) -> Self::Output;
}

/// The total of the items that a closure keeps.
pub(crate) struct Reduce<'a, S, F, M>(pub(crate) Input<'a, S>, pub(crate) F, pub(crate) M);

pub(super) struct Reduction<'r, S, F, M, O> {
    pub(super) source: S,
    pub(super) keep: F,
    pub(super) monoid: M,
    pub(super) result: Handle<'r, O>,
}

// SAFETY: one thread writes the result.
unsafe impl<'a, S: Source, I, F: Fn(usize, S::Item) -> Option<I>, M: Fold<I>> End<'a>
    for Reduce<'a, S, F, M>
{
    type Output = M::Output;

    fn device(&self) -> &'a Device {
        self.0.device
    }

    fn queue(self, stream: &Stream, result: Handle<'_, M::Output>) -> Result<()> {
        let Self(Input { device, len, source }, keep, monoid) = self;
        let plan = Plan::new(device, len, Reduction::<S, F, M, _>::SHAPE);
        let blocks = plan.tiles(THREADS).min(device.info().multiprocessors as usize * 4);
        let job = Reduction { source, keep, monoid, result };
        // SAFETY: the plan is the source's, and the board has a record for each block.
        unsafe {
            Queued::new(device, stream, &job)?.run(
                device,
                blocks,
                plan,
                board_len::<M::Value>(blocks),
            )
        }
    }
}

const THREADS: usize = 512;

impl<S: Source, I, F: Fn(usize, S::Item) -> Option<I>, M: Fold<I>>
    Reduction<'_, S, F, M, M::Output>
{
    const SHAPE: Shape = match size_of::<M::Value>() {
        ..=32 => Shape::of::<S, ()>(64, 4),
        _ => Shape { chunk: 1, rows: 1 },
    };

    #[inline(always)]
    unsafe fn shaped<const N: usize, const V: usize>(&self, plan: Plan, words: &[Atomic<u64>]) {
        let (monoid, compact) = (&self.monoid, &Compact::new(&self.monoid));
        let value = |_, index, item| {
            (self.keep)(index, item)
                .map_or_else(|| monoid.identity(), |item| monoid.of_one(index, item))
        };
        let open = |number| {
            // SAFETY: the algorithm opens each span once, and takes each row once.
            let mut span = unsafe { Span::<S, N, V>::open(&self.source, plan, number) };
            // SAFETY: as above. A value holds no reference.
            move |row| fold(compact, unsafe { span.row(row, monoid.identity(), value) })
        };
        // The board's first word has the earliest step at which a thread has found an item. Every span of a
        // later step lies after that item.
        let goes_on = |step: usize, total: &M::Value| {
            let mark =
                u64::from(plan.number) << 32 | u64::from(!(step.min(u32::MAX as usize) as u32));
            match words.first().filter(|_| M::SEARCH != Search::No) {
                Some(earliest) if monoid.has_found(total) => _ = earliest.fetch_max(mark, Relaxed),
                Some(_) => return words.load(0) <= mark,
                None => return true,
            }
            false
        };
        let total = reduce::of_block::<_, _, V>(compact, plan.spans, open, goes_on);
        if let Some(total) =
            reduce::of_grid(compact, total, &Board::<Bytes>::new(words, plan.number))
        {
            // SAFETY: only one thread gets the total.
            unsafe { self.result.start().write(monoid.finish(total)) };
        }
    }
}

impl<S: Source, I, F: Fn(usize, S::Item) -> Option<I>, M: Fold<I>> Job
    for Reduction<'_, S, F, M, M::Output>
{
    const THREADS: usize = THREADS;
    const MIN_BLOCKS: usize = 1;

    #[inline(always)]
    unsafe fn run(&self, plan: Plan, words: &[Atomic<u64>], _: Room) {
        // SAFETY: the caller's promise.
        unsafe { with_shape!(Self::SHAPE, self.shaped(plan, words)) }
    }
}
