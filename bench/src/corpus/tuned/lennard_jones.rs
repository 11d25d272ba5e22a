//! The inputs of `lennard_jones`, and its result on the CPU.

use super::kernels::lennard_jones::Atom;
use crate::corpus::prelude::*;

pub(super) fn row(rig: &Rig) -> Result<Option<Outcome>> {
    let (n, count, cutoff) = rig.size((1_000_003, 60, 3.5_f32), (301, 9, 3.5));
    // Whole numbers make the test of the cutoff exact.
    let atoms =
        random(n, 1, |r| Atom { position: [(); 3].map(|()| r.u8(..4) as f32), depth: r.f32() });
    let neighbour = |(at, step): (usize, u8)| ((at + usize::from(step)) % n) as u32;
    let neighbours: Vec<_> = bytes(count * n, 2).into_iter().enumerate().map(neighbour).collect();
    let energy =
        |a: Atom, b: Atom| match sum(0..3, |axis| (a.position[axis] - b.position[axis]).powi(2)) {
            r2 if r2 > 0.0 && r2 < 12.25 => {
                2.0 * f64::from(a.depth + b.depth) * (r2.powi(-6) - r2.powi(-3))
            }
            _ => 0.0,
        };
    row! {
        rig, lennard_jones(count, cutoff, atoms, neighbours) -> f32[n],
        cover: n, block: 256, tolerance: 1e-5,
        |i| sum(0..count, |k| energy(atoms[i], atoms[neighbours[k * n + i] as usize]))
    }
}
