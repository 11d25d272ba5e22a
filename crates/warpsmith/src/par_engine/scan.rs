//! Scans: the total of each prefix, and of each run of equal keys.

use std::marker::PhantomData;

use warpsmith_algorithms::scan::{SPANS, THREADS};
use warpsmith_algorithms::{Board, Monoid, RadixKey, Store, board_len, fold, scan};
use warpsmith_device::{Atomic, DeviceCopy, block, grid, thread, unroll};

use super::elements::Slots;
use super::job::{Job, Queued};
use super::raw::{Bytes, Handle, Room};
use super::results::{Compacts, Fills};
use super::source::{Input, Source};
use super::span::{Plan, Shape, Span, own_span, with_shape};
use super::totals::Compact;
use crate::{Device, Result, Stream};

pub(super) struct Scan<S, F, M, O> {
    pub(super) source: S,
    pub(super) value: F,
    pub(super) monoid: M,
    pub(super) out: O,
}

/// Where the results of a scan with the monoid `M` go.
pub(super) trait Output<M: Monoid> {
    /// Takes a thread's `values`, and the total `before` each of its chunks.
    ///
    /// # Safety
    /// Each thread of the scan must call this once.
    unsafe fn write<const N: usize, const V: usize>(
        &self,
        monoid: &M,
        plan: Plan,
        values: [[M::Value; N]; V],
        before: [M::Value; V],
    );
}

impl<S: Source, F: Fn(usize, S::Item) -> M::Value, M: Monoid, O: Output<M>> Scan<S, F, M, O> {
    const SHAPE: Shape = Shape::of::<S, M::Value>(128, 8);

    /// # Safety
    /// The source must have `len` items, and the output room for them.
    unsafe fn queue(self, device: &Device, stream: &Stream, len: usize) -> Result<()>
    where
        Self: super::job::OnCpu,
    {
        let plan = Plan::new(device, len, Self::SHAPE);
        let tiles = plan.tiles(THREADS);
        // SAFETY: each tile has a block and a record.
        unsafe {
            Queued::new(device, stream, &self)?.run(
                device,
                tiles,
                plan,
                board_len::<M::Value>(tiles),
            )
        }
    }

    #[inline(always)]
    unsafe fn shaped<const N: usize, const V: usize>(
        &self,
        plan: Plan,
        words: &[Atomic<u64>],
        mut room: Room,
    ) {
        let (monoid, identity) = (&self.monoid, self.monoid.identity());
        let compact = &Compact::new(monoid);
        let (mut values, mut chunks) = ([[identity; N]; V], [identity; V]);
        // SAFETY: each warp has its own span, a value holds no reference, and the algorithm answers for `spans`.
        unsafe {
            let mut span = Span::<S, N, V>::open(&self.source, plan, own_span());
            unroll!(for row in 0..V {
                values[row] = span.row(row, identity, |_, index, item| (self.value)(index, item));
                chunks[row] = fold(compact, values[row]);
            });
            let (spans, board) = (room.take(SPANS), Board::<Bytes>::new(words, plan.number));
            self.out.write(
                monoid,
                plan,
                values,
                scan::before_chunks(compact, chunks, spans, &board),
            );
        }
    }
}

impl<S: Source, F: Fn(usize, S::Item) -> M::Value, M: Monoid, O: Output<M>> Job
    for Scan<S, F, M, O>
{
    const THREADS: usize = THREADS;
    const MIN_BLOCKS: usize = 4;

    fn shared_bytes(_: Plan) -> usize {
        Room::bytes::<M::Value>(SPANS)
    }

    #[inline(always)]
    unsafe fn run(&self, plan: Plan, words: &[Atomic<u64>], room: Room) {
        // SAFETY: the caller's promise.
        unsafe { with_shape!(Self::SHAPE, self.shaped(plan, words, room)) }
    }
}

/// The total of each prefix of what a closure makes of the items. An exclusive one leaves out its last item.
pub(crate) struct Prefixes<'a, S, F, M, const IS_EXCLUSIVE: bool>(
    pub(crate) Input<'a, S>,
    pub(crate) F,
    pub(crate) M,
);

pub(super) struct EachPrefix<'o, T, const IS_EXCLUSIVE: bool>(pub(super) Slots<'o, T>);

// SAFETY: each slot is written.
unsafe impl<'a, S: Source, F: Fn(usize, S::Item) -> M::Value, M: Monoid, const IS_EXCLUSIVE: bool>
    Fills<'a> for Prefixes<'a, S, F, M, IS_EXCLUSIVE>
{
    type Element = M::Value;

    fn extent(&self) -> (&'a Device, usize) {
        (self.0.device, self.0.len)
    }

    unsafe fn queue(self, stream: &Stream, out: Handle<'_, M::Value>) -> Result<()> {
        let Self(Input { device, len, source }, value, monoid) = self;
        // SAFETY: the caller's promise.
        unsafe {
            Scan { source, value, monoid, out: EachPrefix::<_, IS_EXCLUSIVE>(Slots(out)) }
                .queue(device, stream, len)
        }
    }
}

impl<M: Monoid, const IS_EXCLUSIVE: bool> Output<M> for EachPrefix<'_, M::Value, IS_EXCLUSIVE> {
    #[inline(always)]
    unsafe fn write<const N: usize, const V: usize>(
        &self,
        monoid: &M,
        plan: Plan,
        values: [[M::Value; N]; V],
        mut before: [M::Value; V],
    ) {
        // SAFETY: each warp has its own span.
        unsafe {
            let mut span = Span::<_, N, V>::open(&self.0, plan, own_span());
            unroll!(for row in 0..V {
                span.row(row, (), |i, _, slot| {
                    let through = monoid.combine(before[row], values[row][i]);
                    slot.write(if IS_EXCLUSIVE { before[row] } else { through });
                    before[row] = through;
                });
            });
        }
    }
}

/// The key and the total of each run of equal keys, among the pairs that a closure keeps.
pub(crate) struct Runs<'a, S, F, R>(pub(crate) Input<'a, S>, pub(crate) F, pub(crate) R);

/// What a scan knows of some neighbouring pairs.
#[derive(Clone, Copy)]
pub(super) struct Stretch<K, T> {
    first: K,
    /// The key and the total of the last run.
    pub(super) last: (K, T),
    /// The number of runs before that.
    ended: usize,
}

/// Joins stretches, with an operator for the values of a run.
pub(super) struct ByKey<K, T, R>(pub(super) R, PhantomData<fn(K, T)>);

impl<K: RadixKey, T: DeviceCopy, R: Fn(T, T) -> T> Monoid for ByKey<K, T, R> {
    type Value = Option<Stretch<K, T>>;

    #[inline(always)]
    fn identity(&self) -> Self::Value {
        None
    }

    #[inline(always)]
    fn combine(&self, earlier: Self::Value, later: Self::Value) -> Self::Value {
        let (Some(a), Some(b)) = (earlier, later) else { return earlier.or(later) };
        let goes_on = a.last.0.order(b.first).is_eq();
        let total = if goes_on && b.ended == 0 { (self.0)(a.last.1, b.last.1) } else { b.last.1 };
        Some(Stretch {
            first: a.first,
            last: (b.last.0, total),
            ended: a.ended + b.ended + usize::from(!goes_on),
        })
    }
}

pub(super) struct EachRun<'o, K, T> {
    pub(super) runs: Handle<'o, (K, T)>,
    pub(super) count: Handle<'o, usize>,
}

// SAFETY: keys compare in the same way each time, so all threads agree on where runs end. The pair after each
// run writes it, and the last thread writes the last one and the count.
unsafe impl<'a, S: Source, K, T, F, R> Compacts<'a> for Runs<'a, S, F, R>
where
    K: RadixKey,
    T: DeviceCopy,
    F: Fn(usize, S::Item) -> Option<(K, T)>,
    R: Fn(T, T) -> T,
{
    type Element = (K, T);

    fn extent(&self) -> (&'a Device, usize) {
        (self.0.device, self.0.len)
    }

    unsafe fn queue(
        self,
        stream: &Stream,
        runs: Handle<'_, (K, T)>,
        count: Handle<'_, usize>,
    ) -> Result<()> {
        let Self(Input { device, len, source }, keep, op) = self;
        let value = move |index, item| {
            keep(index, item).map(|last| Stretch { first: last.0, last, ended: 0 })
        };
        let scan =
            Scan { source, value, monoid: ByKey(op, PhantomData), out: EachRun { runs, count } };
        // SAFETY: the caller's promise.
        unsafe { scan.queue(device, stream, len) }
    }
}

impl<K: RadixKey, T: DeviceCopy, R: Fn(T, T) -> T> Output<ByKey<K, T, R>> for EachRun<'_, K, T> {
    #[inline(always)]
    unsafe fn write<const N: usize, const V: usize>(
        &self,
        monoid: &ByKey<K, T, R>,
        _: Plan,
        values: [[Option<Stretch<K, T>>; N]; V],
        mut before: [Option<Stretch<K, T>>; V],
    ) {
        // SAFETY: each run has one writer.
        let runs = unsafe { self.runs.raw::<false>() };
        unroll!(for at in 0..V * N {
            let (row, value) = (at / N, values[at / N][at % N]);
            let through = monoid.combine(before[row], value);
            if let Some((run, _)) =
                before[row].zip(through).filter(|(run, next)| run.ended != next.ended)
            {
                runs.store(run.ended, run.last);
            }
            before[row] = through;
        });
        if block::index().x + 1 == grid::shape().x && thread::rank() + 1 == block::size() {
            before[V - 1].inspect(|run| runs.store(run.ended, run.last));
            // SAFETY: only this thread is here.
            unsafe { self.count.start().write(before[V - 1].map_or(0, |run| run.ended + 1)) };
        }
    }
}
