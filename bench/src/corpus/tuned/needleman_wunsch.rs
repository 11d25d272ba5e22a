//! The inputs of `needleman_wunsch`, and its result on the CPU.

use crate::corpus::prelude::*;

pub(super) fn row(rig: &Rig) -> Result<Option<Outcome>> {
    let (pairs, len) = rig.size((40_009, 59), (5, 13));
    let (gap, [first, second]) =
        (2_i32, [1, 2].map(|seed| random(pairs * len, seed, |r| r.u8(..4))));
    let score = |pair: usize| {
        let mut row: Vec<i32> = (0..=len as i32).map(|j| -gap * j).collect();
        for a in &first[pair * len..][..len] {
            let mut corner = row[0];
            row[0] -= gap;
            for (j, b) in second[pair * len..][..len].iter().enumerate() {
                let best = (corner + if a == b { 2 } else { -1 }).max(row[j].max(row[j + 1]) - gap);
                corner = std::mem::replace(&mut row[j + 1], best);
            }
        }
        row[len].into()
    };
    row! {
        rig, needleman_wunsch(len, gap, first, second) -> i32[pairs],
        cover: pairs * 64, block: 64, tolerance: 0.0,
        score
    }
}
