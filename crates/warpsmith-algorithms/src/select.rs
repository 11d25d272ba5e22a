//! Keeps some elements, in order and in one pass, with a block for each tile.
//!
//! A warp packs what it keeps into shared memory, learns from a [scan] where that belongs, and
//! copies it there with neighbouring lanes on neighbouring elements.

use warpsmith_device::{block, grid, thread, unroll, warp};

use crate::{Board, Count, LANES, Store, Wire, scan};

/// Writes each kept element once, to the start of `out`, and returns their number to one thread.
///
/// `chunk` gives what this lane keeps of each row, in order. `spans` is shared memory, as for the
/// scan. So is `packed`, with room for the tile; a tile of one element for each thread does not use it.
#[inline(always)]
pub fn run<T: Copy, W: Wire<usize>, const N: usize, const V: usize>(
    mut chunk: impl FnMut(usize) -> [Option<T>; N],
    packed: impl Store<T>,
    spans: impl Store<usize>,
    board: &Board<'_, W>,
    out: impl Store<T>,
) -> Option<usize> {
    let (span_len, earlier_lanes) = (LANES * N * V, (1 << warp::lane()) - 1);
    let (packed, mut kept, mut only) =
        (packed.part(warp::index() as usize * span_len, span_len), 0, None);
    unroll!(for row in 0..V {
        let (items, mut at) = (chunk(row), kept);
        unroll!(for i in 0..N {
            let votes = warp::ballot(items[i].is_some());
            at += (votes & earlier_lanes).count_ones();
            kept += votes.count_ones();
        });
        unroll!(for i in 0..N {
            match items[i] {
                Some(item) if const { N * V == 1 } => only = Some((at, item)),
                Some(item) => {
                    packed.store(at as usize, item);
                    at += 1;
                }
                None => {}
            }
        });
    });

    let before = scan::before_span(&Count, kept as usize, spans, board);
    let own = out.part(before, span_len);
    if const { N * V > 1 } {
        unroll!(
            4,
            for at in warp::stride(kept as usize) {
                own.store(at, packed.load(at));
            }
        );
    } else if let Some((at, item)) = only {
        own.store(at as usize, item);
    }
    let is_last = block::index().x + 1 == grid::shape().x && thread::rank() + 1 == block::size();
    is_last.then_some(before + kept as usize)
}
