//! Reduction in one launch: each block works out its total, and one block combines those.
//!
//! The shape of the tree depends only on the length and the grid, so floats give the same bits in every run.

use warpsmith_device::{block, grid, thread, unroll, warp};

use crate::{Board, LANES, Monoid, Wire};

/// The total of this block's share of the `spans`. The blocks' totals, in order, make that of the input.
///
/// `open` starts to load a span, and returns what gives the total of this lane's chunk in each of its `V` rows.
/// One warp opens each span once, and takes its rows in order. If the monoid commutes, each thread first asks
/// `goes_on` with its count of spans and its total so far.
#[inline(always)]
pub fn of_block<M: Monoid, R: FnMut(usize) -> M::Value, const V: usize>(
    monoid: &M,
    spans: usize,
    open: impl Fn(usize) -> R,
    mut goes_on: impl FnMut(usize, &M::Value) -> bool,
) -> M::Value {
    let combine = |earlier, later| monoid.combine(earlier, later);
    let warps_each = block::size() as usize / LANES;
    let own = block::index().x as usize * warps_each + warp::index() as usize;
    let (warps, mut total) = (grid::shape().x as usize * warps_each, monoid.identity());
    if M::COMMUTATIVE {
        let (mut span, mut step) = (own, 0);
        while span < spans && goes_on(step, &total) {
            let mut chunk = open(span);
            let mut part = chunk(0);
            unroll!(for row in 1..V {
                part = combine(part, chunk(row));
            });
            (total, span, step) = (combine(total, part), span + warps, step + 1);
        }
        return block::reduce(total, combine);
    }
    let each = spans.div_ceil(warps.max(1));
    for span in own * each..spans.min((own + 1) * each) {
        let mut chunk = open(span);
        let mut part = warp::reduce(chunk(0), combine);
        unroll!(for row in 1..V {
            part = combine(part, warp::reduce(chunk(row), combine));
        });
        total = combine(total, part);
    }
    block::reduce(if warp::lane() == 0 { total } else { monoid.identity() }, combine)
}

/// Combines the totals of all blocks, which `total_of` gives by rank. One block calls this.
#[inline(always)]
pub fn of_blocks<M: Monoid>(monoid: &M, total_of: impl Fn(usize) -> M::Value) -> M::Value {
    let blocks = grid::shape().x;
    let (each, mut total) = (blocks.div_ceil(block::size()), monoid.identity());
    for block in thread::rank() * each..blocks.min((thread::rank() + 1) * each) {
        total = monoid.combine(total, total_of(block as usize));
    }
    block::reduce(total, |earlier, later| monoid.combine(earlier, later))
}

/// Takes each block's `total`, and gives that of the input to one thread.
#[inline(always)]
pub fn of_grid<M: Monoid, W: Wire<M::Value>>(
    monoid: &M,
    mut total: M::Value,
    board: &Board<'_, W>,
) -> Option<M::Value> {
    let last = grid::shape().x - 1;
    if block::index().x != last {
        if thread::rank() == 0 {
            board.publish(total);
        }
        return None;
    }
    if last != 0 {
        let own = total;
        let wait_for = |block| loop {
            if let Some(total) = board.read(block) {
                break total;
            }
        };
        total =
            of_blocks(monoid, |block| if block == last as usize { own } else { wait_for(block) });
    }
    (thread::rank() == 0).then_some(total)
}
