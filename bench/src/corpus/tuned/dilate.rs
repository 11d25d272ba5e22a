//! The inputs of `dilate`, and its result on the CPU.

use crate::corpus::prelude::*;

pub(super) fn row(rig: &Rig) -> Result<Option<Outcome>> {
    let (rows, columns) = rig.size((3000, 5001), (13, 21));
    let (radius, pixels) = (3_i32, random(rows * columns, 1, |r| r.u8(..)));
    let image = Shaped(&pixels, [rows, columns]);
    let disc = (0..49_usize)
        .map(|tap| (tap / 7, tap % 7))
        .filter(|(y, x)| y.abs_diff(3).pow(2) + x.abs_diff(3).pow(2) <= 9);
    let pixel = |i: usize, (y, x): (usize, usize)| {
        pixels[near(i / columns + y, 3, rows) * columns + near(i % columns + x, 3, columns)]
    };
    row! {
        rig, dilate(radius, image) -> u8[rows, columns],
        cover: (columns, rows), block: (16, 16), tolerance: 0.0,
        |i| disc.clone().map(|tap| pixel(i, tap)).fold(0, u8::max).into()
    }
}
