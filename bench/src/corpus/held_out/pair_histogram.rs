//! The inputs of `pair_histogram`, and its result on the CPU.

use crate::corpus::prelude::*;

pub(super) fn row(rig: &Rig) -> Result<Option<Outcome>> {
    let (n, count, side) = rig.size((1_000_003, 300, 120), (301, 7, 120));
    // Whole numbers make the distances exact, and let the CPU count each place once.
    let [points, probes] = [(n, 1), (count, 2)]
        .map(|(len, seed)| random(len, seed, |r| [(); 2].map(|()| r.usize(..side) as f32)));
    let (scale, zeros, mut bins) = (1.0_f32, vec![0; 128], [0_u32; 128]);
    let mut places = std::collections::HashMap::new();
    points.iter().for_each(|point| *places.entry(point.map(|at| at as u8)).or_insert(0) += 1);
    for (place, times) in places {
        for probe in &probes {
            let square = sum(0..2, |a| (f32::from(place[a]) - probe[a]).powi(2));
            bins[(square.sqrt() as usize).min(127)] += times;
        }
    }
    row! {
        rig, pair_histogram(scale, points, probes) -> u32[128],
        start: zeros, sizes: [n, count], cover: n, block: 256, tolerance: 0.0,
        |bin| bins[bin].into()
    }
}
