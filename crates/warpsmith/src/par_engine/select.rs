//! Collects the items that a chain keeps.

use warpsmith_algorithms::scan::{SPANS, THREADS};
use warpsmith_algorithms::{Board, board_len, select};
use warpsmith_device::{Atomic, DeviceCopy};

use super::job::{Job, Queued};
use super::raw::{Bytes, Handle, Room};
use super::results::Compacts;
use super::source::{Input, Source};
use super::span::{Plan, Shape, Span, own_span, with_shape};
use crate::{Device, Result, Stream};

/// The items that a closure keeps, in order.
pub(crate) struct Select<'a, S, F>(pub(crate) Input<'a, S>, pub(crate) F);

pub(super) struct Selection<'o, S, F, T> {
    pub(super) source: S,
    pub(super) keep: F,
    pub(super) out: Handle<'o, T>,
    pub(super) count: Handle<'o, usize>,
}

// SAFETY: the algorithm writes each kept item once, and gives their number to one thread.
unsafe impl<'a, S: Source, T: DeviceCopy, F: Fn(usize, S::Item) -> Option<T>> Compacts<'a>
    for Select<'a, S, F>
{
    type Element = T;

    fn extent(&self) -> (&'a Device, usize) {
        (self.0.device, self.0.len)
    }

    unsafe fn queue(
        self,
        stream: &Stream,
        out: Handle<'_, T>,
        count: Handle<'_, usize>,
    ) -> Result<()> {
        let Self(Input { device, len, source }, keep) = self;
        let plan = Plan::new(device, len, Selection::<S, F, T>::SHAPE);
        let (job, tiles) = (Selection { source, keep, out, count }, plan.tiles(THREADS));
        // SAFETY: the plan is the source's, and each tile has a block and a record.
        unsafe {
            Queued::new(device, stream, &job)?.run(device, tiles, plan, board_len::<usize>(tiles))
        }
    }
}

impl<S: Source, T: DeviceCopy, F: Fn(usize, S::Item) -> Option<T>> Selection<'_, S, F, T> {
    const SHAPE: Shape = Shape::of::<S, T>(128, 8);
    /// The elements that a block packs in shared memory.
    const PACKED: usize = match Self::SHAPE.chunk * Self::SHAPE.rows {
        1 => 0,
        each => each * THREADS,
    };

    #[inline(always)]
    unsafe fn shaped<const N: usize, const V: usize>(
        &self,
        plan: Plan,
        words: &[Atomic<u64>],
        mut room: Room,
    ) {
        // SAFETY: each warp has its own span, a `T` holds no reference, and the algorithm answers for the rest.
        unsafe {
            let mut span = Span::<S, N, V>::open(&self.source, plan, own_span());
            let chunk = |row| span.row(row, None, |_, index, item| (self.keep)(index, item));
            let (packed, spans) = (room.take(Self::PACKED), room.take(SPANS));
            let board = Board::<Bytes>::new(words, plan.number);
            if let Some(count) =
                select::run::<T, _, N, V>(chunk, packed, spans, &board, self.out.raw::<false>())
            {
                self.count.start().write(count);
            }
        }
    }
}

impl<S: Source, T: DeviceCopy, F: Fn(usize, S::Item) -> Option<T>> Job for Selection<'_, S, F, T> {
    const THREADS: usize = THREADS;
    const MIN_BLOCKS: usize = 4;

    fn shared_bytes(_: Plan) -> usize {
        Room::bytes::<T>(Self::PACKED) + Room::bytes::<usize>(SPANS)
    }

    #[inline(always)]
    unsafe fn run(&self, plan: Plan, words: &[Atomic<u64>], room: Room) {
        // SAFETY: the caller's promise.
        unsafe { with_shape!(Self::SHAPE, self.shaped(plan, words, room)) }
    }
}
