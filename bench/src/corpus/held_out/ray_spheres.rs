//! The inputs of `ray_spheres`, and its result on the CPU.

use super::kernels::ray_spheres::Sphere;
use crate::corpus::prelude::*;

pub(super) fn row(rig: &Rig) -> Result<Option<Outcome>> {
    let (rows, columns, count) = rig.size((2160, 3001, 150), (19, 23, 11));
    // Whole numbers make the test for a hit exact.
    let spheres = random(count, 1, |r| Sphere {
        centre: [r.usize(..columns), r.usize(..rows), r.usize(1000..2000)].map(|at| at as f32),
        radius: r.usize(2..rows / 5 + 2) as f32,
    });
    let depth = |i: usize, Sphere { centre: [x, y, z], radius }: Sphere| {
        let inside = radius.powi(2)
            - (x - (i % columns) as f32).powi(2)
            - (y - (i / columns) as f32).powi(2);
        (inside > 0.0).then(|| z - inside.sqrt())
    };
    row! {
        rig, ray_spheres(spheres) -> f32[rows, columns],
        sizes: [count], cover: (columns, rows), block: (16, 16), tolerance: 1e-6,
        |i| spheres.iter().filter_map(|&sphere| depth(i, sphere)).reduce(f32::min).map_or(-1.0,
            f64::from)
    }
}
