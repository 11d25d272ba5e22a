//! Compresses stamps into arithmetic progressions, which is the pattern that neighbouring threads
//! leave.

use super::stamp::Stamp;
use std::ops::Range;

#[derive(Clone, Copy)]
pub(super) struct Run {
    first: Stamp,
    step: i32,
    start: u16,
    len: u16,
}

impl Run {
    pub(super) fn cells(&self) -> Range<usize> {
        self.start.into()..usize::from(self.start + self.len)
    }

    fn nth(&self, index: usize) -> Stamp {
        self.first.wrapping_add_signed(i64::from(self.step) * index as i64)
    }

    pub(super) fn at(&self, cell: usize) -> Option<Stamp> {
        self.cells().contains(&cell).then(|| self.nth(cell - usize::from(self.start)))
    }

    pub(super) fn unpack(&self, plane: &mut [Stamp]) {
        plane[self.cells()]
            .iter_mut()
            .enumerate()
            .for_each(|(index, cell)| *cell = self.nth(index));
    }
}

/// The runs of the stamps that are not 0; `None` if they would be no smaller than the plane.
pub(super) fn pack(plane: &[Stamp]) -> Option<Vec<Run>> {
    let (mut runs, mut start) = (Vec::new(), 0);
    while let Some(skipped) = plane[start..].iter().position(|&stamp| stamp != 0) {
        if size_of_val(&runs[..]) >= size_of_val(plane) {
            return None;
        }
        start += skipped;
        let rest = &plane[start..];
        let step = rest.get(1).map_or(0, |next| next.wrapping_sub(rest[0]) as i32);
        let follows = |pair: &[Stamp]| pair[1].wrapping_sub(pair[0]) == step as u64;
        let len = 1 + rest.windows(2).take_while(|pair| follows(pair) && pair[1] != 0).count();
        runs.push(Run { first: rest[0], step, start: start as u16, len: len as u16 });
        start += len;
    }
    Some(runs)
}

/// Calls `each` with the runs of a plane in which each stamp stands for the 32 consecutive ones of a warp.
pub(super) fn of_rows(plane: &[Stamp], mut each: impl FnMut(Run)) {
    let mut start = 0;
    for rows in plane.chunk_by(|&a, &b| a != 0 && b == a + 32) {
        let len = 32 * rows.len() as u16;
        if rows[0] != 0 {
            each(Run { first: rows[0], step: 1, start, len });
        }
        start += len;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unpacks_to_what_was_packed() {
        let mut rng = fastrand::Rng::with_seed(2);
        for _ in 0..100 {
            let mut plane = Vec::new();
            while plane.len() < 1000 {
                let first = [0, 5, rng.u64(..1 << 62)][rng.usize(..3)];
                let step = [0, 1, u64::MAX, rng.u64(..1 << 20)][rng.usize(..4)];
                plane.extend((0..rng.u64(..40)).map(|n| first.wrapping_add(step.wrapping_mul(n))));
            }
            let (runs, mut unpacked) = (pack(&plane).unwrap(), vec![0; plane.len()]);
            runs.iter().for_each(|run| run.unpack(&mut unpacked));
            assert_eq!(unpacked, plane);
            assert!(runs.iter().flat_map(Run::cells).all(|cell| plane[cell] != 0));
        }
        assert!(pack(&Vec::from_iter((0..100).map(|_| rng.u64(1..)))).is_none());
    }
}
