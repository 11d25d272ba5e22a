//! The inputs of `edit_distance`, and its result on the CPU.

use crate::corpus::prelude::*;

pub(super) fn row(rig: &Rig) -> Result<Option<Outcome>> {
    let (n, len, query_len) = rig.size((1_500_007, 20, 23), (301, 6, 7));
    let (dictionary, query) =
        (random(n * len, 1, |r| r.u8(..4)), random(query_len, 2, |r| r.u8(..4)));
    let distance = |i: usize| {
        let mut table = [[0; 32]; 32];
        for (a, b) in (0..=len).flat_map(|a| (0..=query_len).map(move |b| (a, b))) {
            table[a][b] = if a == 0 || b == 0 {
                a + b
            } else {
                let differ = usize::from(dictionary[i * len + a - 1] != query[b - 1]);
                (table[a - 1][b - 1] + differ).min(table[a - 1][b].min(table[a][b - 1]) + 1)
            };
        }
        table[len][query_len] as f64
    };
    row! {
        rig, edit_distance(len, dictionary, query) -> u32[n],
        sizes: [query_len], cover: n, block: 256, tolerance: 0.0,
        distance
    }
}
