//! The inputs of `heat_3d`, and its result on the CPU.

use crate::corpus::prelude::*;

pub(super) fn row(rig: &Rig) -> Result<Option<Outcome>> {
    let (shape, rate) = (rig.size([300, 310, 330], [5, 6, 11]), 0.125_f64);
    let ([planes, rows, columns], values) = (shape, random(shape.iter().product(), 1, Rng::f64));
    let heat = Shaped(&values, shape);
    let inner =
        |i| digits(i, shape).into_iter().zip(shape).all(|(at, len)| (1..len - 1).contains(&at));
    let bend = |i: usize| {
        [1, columns, rows * columns]
            .iter()
            .map(|step| values[i - step] + values[i + step] - 2.0 * values[i])
            .sum::<f64>()
    };
    row! {
        rig, heat_3d(rate, heat) -> f64[planes, rows, columns],
        cover: (columns, rows, planes), block: (32, 4, 2), tolerance: 1e-12,
        |i| values[i] + if inner(i) { rate * bend(i) } else { 0.0 }
    }
}
