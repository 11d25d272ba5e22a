//! The inputs of `top_k`, and its result on the CPU.

use crate::corpus::prelude::*;

pub(super) fn row(rig: &Rig) -> Result<Option<Outcome>> {
    let (rows, columns, k) = rig.size((100, 500_009, 10), (13, 301, 4));
    let values = signed(rows * columns, 1);
    let table = Shaped(&values, [rows, columns]);
    let kth = |i: usize| {
        let mut column: Vec<_> = values[i..].iter().step_by(columns).copied().collect();
        column.sort_by(f32::total_cmp);
        column[rows - k].into()
    };
    row! {
        rig, top_k(k, table) -> f32[columns],
        sizes: [rows], cover: columns, block: 256, tolerance: 0.0,
        kth
    }
}
