//! Groups of 2 to 16 lanes.

use warpsmith_device::*;

/// Appends the digits of `b` to those of `a`. It does not commute.
pub fn concatenate(a: (u64, u8), b: (u64, u8)) -> (u64, u8) {
    (a.0.unbounded_shl(b.1.into()) | b.0, a.1 + b.1)
}

/// Every third group skips all of this, so the others must not wait for it.
#[kernel(instances(<2>, <8>, <16>))]
pub fn operations<const N: u32>(values: &[u32], out: Disjoint<[u64; 10]>) {
    let mut results = [0; 10];
    if Lanes::<N>::index() % 3 != 1 {
        let (value, rank) = (values[thread::global_rank()], Lanes::<N>::rank());
        let digit = (u64::from(value % 16), 4);
        Lanes::<N>::sync();
        results = [
            Lanes::<N>::shuffle(value, rank * 3 + N + 1).into(),
            Lanes::<N>::shuffle_up(value, 1).into(),
            Lanes::<N>::shuffle_down(value, 3).into(),
            Lanes::<N>::shuffle_xor(value, N + 1).into(),
            Lanes::<N>::ballot(value % 2 == 0).into(),
            Lanes::<N>::any(value % 8 == 0).into(),
            Lanes::<N>::all(value % 8 != 0).into(),
            Lanes::<N>::reduce(digit, concatenate).0,
            Lanes::<N>::inclusive_scan(digit, concatenate).0,
            rank.into(),
        ];
    }
    for (_, out) in out {
        *out = results;
    }
}

/// Each group has its own number of rows, and halves its row until the sum is small.
#[kernel]
pub fn shrink_rows(rows: DisjointRows<u32, Lanes<4>>, limit: u32) {
    for (_, mut row) in rows {
        while Lanes::<4>::reduce(row.iter_mut().map(|(_, x)| *x).sum::<u32>(), |a, b| a + b) > limit
        {
            row.iter_mut().for_each(|(_, x)| *x /= 2);
        }
    }
}
