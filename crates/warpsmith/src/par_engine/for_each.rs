//! Calls a closure for each item, and collects what it returns.

use std::mem::MaybeUninit;

use warpsmith_device::{Atomic, DeviceCopy, block, grid, unroll, warp};

use super::elements::Slots;
use super::job::{Job, Queued};
use super::raw::{Handle, Room};
use super::results::Fills;
use super::source::{Input, Source};
use super::span::{Plan, Shape, Span, own_span, with_shape};
use crate::{Device, Result, Stream};

pub(super) struct ForEach<S, F> {
    pub(super) source: S,
    pub(super) f: F,
}

impl<S: Source> Input<'_, S> {
    /// Calls `f` with each index and item.
    pub(crate) fn for_each(self, stream: &Stream, f: impl Fn(usize, S::Item)) -> Result<()> {
        ForEach { source: self.source, f }.queue(self.device, stream, self.len)
    }
}

impl<S: Source, F: Fn(usize, S::Item)> ForEach<S, F> {
    const SHAPE: Shape = Shape::of::<S, ()>(96, 4);

    fn queue(self, device: &Device, stream: &Stream, len: usize) -> Result<()> {
        let plan = Plan::new(device, len, Self::SHAPE);
        let blocks = plan.tiles(Self::THREADS).min(device.info().max_grid[0] as usize);
        // SAFETY: the plan is the source's, and any grid will do.
        unsafe { Queued::new(device, stream, &self)?.run(device, blocks, plan, 0) }
    }

    #[inline(always)]
    unsafe fn shaped<const N: usize, const V: usize>(&self, plan: Plan) {
        let mut number = own_span();
        while number < plan.spans {
            // SAFETY: the spans are dealt to the warps in turn.
            unsafe {
                let mut span = Span::<S, N, V>::open(&self.source, plan, number);
                unroll!(for row in 0..V {
                    span.row(row, (), |_, index, item| (self.f)(index, item));
                });
            }
            number += grid::shape().x as usize * (block::size() / warp::SIZE) as usize;
        }
    }
}

impl<S: Source, F: Fn(usize, S::Item)> Job for ForEach<S, F> {
    const THREADS: usize = 256;
    const MIN_BLOCKS: usize = 1;

    #[inline(always)]
    unsafe fn run(&self, plan: Plan, _: &[Atomic<u64>], _: Room) {
        // SAFETY: the caller's promise.
        unsafe { with_shape!(Self::SHAPE, self.shaped(plan)) }
    }
}

/// What a closure makes of each index and item.
pub(crate) struct Collect<'a, S, F>(pub(crate) Input<'a, S>, pub(crate) F);

// SAFETY: each slot is written.
unsafe impl<'a, S: Source, T: DeviceCopy, F: Fn(usize, S::Item) -> T> Fills<'a>
    for Collect<'a, S, F>
{
    type Element = T;

    fn extent(&self) -> (&'a Device, usize) {
        (self.0.device, self.0.len)
    }

    unsafe fn queue(self, stream: &Stream, out: Handle<'_, T>) -> Result<()> {
        let Self(Input { device, len, source }, f) = self;
        let input = Input { device, len, source: (source, Slots(out)) };
        input.for_each(stream, move |index, (item, slot): (_, &mut MaybeUninit<T>)| {
            _ = slot.write(f(index, item))
        })
    }
}
