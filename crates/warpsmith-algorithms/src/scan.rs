//! Scan in one pass, with a block for each tile.
//!
//! As in decoupled look-back (Merrill and Garland, 2016), a block publishes its total and reads those of earlier
//! blocks. But which records it combines depends only on its rank, and not on timing, so floats give the same
//! bits in every run.
//!
//! Write a block's rank in base 32. If it ends in `n` digits 31, the block's record holds the total of the
//! 32^`n` tiles that end with its own. For each digit `d` of its rank, a block then reads `d` records, one in
//! each lane. Block 70 is 2 × 32 + 6, so it reads records 31 and 63, which hold 32 tiles each, and 64 to 69.

use warpsmith_device::{block, unroll, warp};

use crate::{Board, Monoid, Store, Wire};

/// Threads in a block.
pub const THREADS: usize = 256;
const WARPS: u32 = THREADS as u32 / warp::SIZE;
/// The values that a block keeps in shared memory: one for each warp, and one for each digit of its rank.
pub const SPANS: usize = 2 * WARPS as usize;
/// The bits of a digit.
const BITS: u32 = warp::SIZE.ilog2();

/// Takes the totals of this lane's chunks. Returns, for each of those, the total of all that comes before it.
///
/// `spans` is shared memory with [`SPANS`] elements.
#[inline(always)]
pub fn before_chunks<M: Monoid, W: Wire<M::Value>, const V: usize>(
    monoid: &M,
    mut chunks: [M::Value; V],
    spans: impl Store<M::Value>,
    board: &Board<'_, W>,
) -> [M::Value; V] {
    let mut span = monoid.identity();
    unroll!(for row in 0..V {
        (chunks[row], span) = across_lanes(monoid, span, chunks[row]);
    });
    let earlier = before_span(monoid, span, spans, board);
    unroll!(for row in 0..V {
        chunks[row] = monoid.combine(earlier, chunks[row]);
    });
    chunks
}

/// Takes the total of this warp's span, and returns that of all earlier spans. It has two barriers.
#[inline(always)]
pub(crate) fn before_span<M: Monoid, W: Wire<M::Value>>(
    monoid: &M,
    span: M::Value,
    spans: impl Store<M::Value>,
    board: &Board<'_, W>,
) -> M::Value {
    let (lane, tile) = (warp::lane(), block::index().x);
    let (covered, digits) =
        (tile.trailing_ones() / BITS, (u32::BITS - tile.leading_zeros()).div_ceil(BITS));
    if lane == 0 {
        spans.store(warp::index() as usize, span);
    }
    block::sync();
    // The first warp makes the block's record, from its tile and the digits that the record covers. Meanwhile each
    // other digit has a warp, so that their trips to memory overlap.
    if warp::index() == 0 {
        let own = if lane < WARPS { spans.load(lane as usize) } else { monoid.identity() };
        let ((before, total), mut near) =
            (across_lanes(monoid, monoid.identity(), own), monoid.identity());
        for digit in 0..covered {
            near = monoid.combine(of_digit(monoid, digit, board), near);
        }
        if lane == 0 {
            board.publish(monoid.combine(near, total));
        }
        if lane < WARPS {
            spans.store(lane as usize, monoid.combine(near, before));
        }
    } else if (covered..digits).contains(&(warp::index() - 1)) {
        let total = of_digit(monoid, warp::index() - 1, board);
        if lane == 0 {
            spans.store((WARPS + warp::index() - 1) as usize, total);
        }
    }
    block::sync();
    let mut before = spans.load(warp::index() as usize);
    unroll!(
        1,
        for digit in covered..digits {
            before = monoid.combine(spans.load((WARPS + digit) as usize), before);
        }
    );
    before
}

/// `first` combined with the values of the lanes before this one, and with those of all lanes.
#[inline(always)]
fn across_lanes<M: Monoid>(monoid: &M, first: M::Value, value: M::Value) -> (M::Value, M::Value) {
    let through = warp::inclusive_scan(value, |earlier, later| monoid.combine(earlier, later));
    let previous = warp::shuffle_up(through, 1);
    let before = if warp::lane() == 0 { first } else { monoid.combine(first, previous) };
    (before, monoid.combine(first, warp::shuffle(through, warp::SIZE - 1)))
}

/// Waits for the records that a `digit` of the block's rank stands for, and returns their total. One warp calls this.
#[inline(always)]
fn of_digit<M: Monoid, W: Wire<M::Value>>(
    monoid: &M,
    digit: u32,
    board: &Board<'_, W>,
) -> M::Value {
    let (group, lane) = (block::index().x >> (BITS * digit), warp::lane());
    let end = (group / warp::SIZE * warp::SIZE + lane + 1) << (BITS * digit);
    let mut record = (lane >= group % warp::SIZE).then(|| monoid.identity());
    while warp::any(record.is_none()) {
        record = record.or_else(|| board.read(end as usize - 1));
    }
    warp::reduce(record.unwrap_or_else(|| monoid.identity()), |earlier, later| {
        monoid.combine(earlier, later)
    })
}
