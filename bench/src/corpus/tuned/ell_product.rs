//! The inputs of `ell_product`, and its result on the CPU.

use crate::corpus::prelude::*;

pub(super) fn row(rig: &Rig) -> Result<Option<Outcome>> {
    let (rows, slots) = rig.size((1_500_007, 27), (301, 5));
    let column = |(at, bits): (usize, u8)| {
        if bits < 16 { -1 } else { ((at + 8 * usize::from(bits)) % rows) as i32 }
    };
    let columns: Vec<_> = bytes(slots * rows, 1).into_iter().enumerate().map(column).collect();
    let (values, x) = (random(slots * rows, 2, Rng::f64), random(rows, 3, Rng::f64));
    let term =
        |at: usize| usize::try_from(columns[at]).map_or(0.0, |column| values[at] * x[column]);
    row! {
        rig, ell_product(slots, columns, values, x) -> f64[rows],
        cover: rows, block: 256, tolerance: 1e-12,
        |i| sum(0..slots, |k| term(k * rows + i))
    }
}
