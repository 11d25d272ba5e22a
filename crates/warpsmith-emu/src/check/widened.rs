//! Races of the accesses that may be part of an 8-bit or 16-bit atomic.
//!
//! Such an atomic rewrites its whole 32-bit word, and leaves the other bytes as they are. So it does
//! not race with accesses to them, and only the bytes that it changes are checked.

use super::{Here, Target, Watch};
use crate::exec::{Intent, Purpose};
use crate::registers::{Mask, lanes_where};

impl Watch<'_> {
    /// Notes the bits of its word that each lane can change in the widened atomic that comes next.
    pub(crate) fn will_change(&mut self, bits: [u32; 32]) {
        self.monitor.changes = bits;
    }

    /// As `find_races`, for a widened access.
    pub(super) fn find_widened_races(
        &mut self,
        (here, intent): (Here, Intent),
        target: Target,
        (addresses, positions): (&[u64; 32], &[u64; 32]),
        lanes: Mask,
    ) {
        // A load only gives a compare-and-swap its first guess, and the swap is checked for both.
        if intent.purpose == Purpose::Read {
            return;
        }
        let changes = self.monitor.changes;
        let in_both_halves = |lane: usize| changes[lane] & 0xffff != 0 && changes[lane] >> 16 != 0;
        let whole = lanes & lanes_where(in_both_halves);
        if whole != 0 {
            self.find_races((here, intent), target, (addresses, positions), whole);
        }
        for byte in 0..4 {
            let lanes =
                lanes & !whole & lanes_where(|lane| changes[lane] >> (8 * byte) & 0xff != 0);
            if lanes != 0 {
                let [addresses, positions] =
                    [addresses, positions].map(|it| it.map(|at| at.wrapping_add(byte)));
                let intent = Intent { size: 1, ..intent };
                self.find_races((here, intent), target, (&addresses, &positions), lanes);
            }
        }
    }
}
