//! The inputs of `im2col`, and its result on the CPU.

use crate::corpus::prelude::*;

pub(super) fn row(rig: &Rig) -> Result<Option<Outcome>> {
    let (channels, height, width, side) = rig.size((90, 224, 225, 3), (2, 5, 7, 3));
    let (n, image) =
        (channels * side * side * height * width, signed(channels * height * width, 1));
    let patch = |[c, dy, dx, y, x]: [usize; 5]| match (
        (y + dy).wrapping_sub(1),
        (x + dx).wrapping_sub(1),
    ) {
        (y, x) if y < height && x < width => image[(c * height + y) * width + x],
        _ => 0.0,
    };
    row! {
        rig, im2col(height, width, side, image) -> f32[n],
        cover: n, block: 256, tolerance: 0.0,
        |i| patch(digits(i, [channels, side, side, height, width])).into()
    }
}
