//! One warp's access, as the race check sees it.

use super::order::Viewer;
use super::stamp::Stamp;
use crate::exec::{Intent, Purpose};
use crate::registers::{Mask, each, has, lanes_where, per_lane};

/// A strong access is atomic or volatile. A read-modify-write counts as a write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Write,
    Read,
    StrongWrite,
    StrongRead,
}

impl Kind {
    pub(super) const ALL: [Self; 4] =
        [Self::Write, Self::Read, Self::StrongWrite, Self::StrongRead];

    pub(super) fn of(intent: Intent) -> Self {
        match (intent.semantics.strong, intent.purpose == Purpose::Read) {
            (false, false) => Self::Write,
            (false, true) => Self::Read,
            (true, false) => Self::StrongWrite,
            (true, true) => Self::StrongRead,
        }
    }

    pub(super) fn name(self) -> &'static str {
        ["write", "read", "atomic or volatile write", "atomic or volatile read"][self as usize]
    }

    pub(super) fn is_strong(self) -> bool {
        matches!(self, Self::StrongWrite | Self::StrongRead)
    }

    pub(super) fn writes(self) -> bool {
        matches!(self, Self::Write | Self::StrongWrite)
    }

    pub(super) fn conflicts(self, other: Self) -> bool {
        self.writes() || other.writes()
    }

    /// The index of the first of a page's planes that hold this kind of access.
    pub(super) fn plane(self) -> usize {
        (2 * self as usize).saturating_sub(1)
    }
}

/// An earlier access that races with a lane's.
pub(super) struct Conflict {
    pub(super) lane: usize,
    pub(super) kind: Kind,
    pub(super) stamp: Stamp,
}

pub(super) struct Visit<'a> {
    pub(super) viewer: Viewer<'a>,
    pub(super) kind: Kind,
    pub(super) shared: bool,
    pub(super) size: usize,
    /// Each lane's offset in its page.
    pub(super) offsets: [u32; 32],
    /// Whether the access could race with anything on the current page, and so must be tested.
    pub(super) tested: bool,
    /// The first conflict with each site.
    pub(super) conflicts: Vec<Conflict>,
}

impl Visit<'_> {
    /// Handles an earlier access that is not ordered before this lane's. That is a race, unless
    /// both accesses are strong and their marks (see `Layout::mark`) do not apply to this pair of
    /// threads.
    #[inline(always)]
    pub(super) fn unordered(&mut self, lane: usize, kind: Kind, stamp: Stamp) {
        let (layout, own) = (self.viewer.layout, self.viewer.stamp);
        let marked = match self.shared {
            true => stamp & own & layout.mark() != 0 && (stamp ^ own) & layout.rank_mask() < 32,
            false => (stamp | own) & layout.mark() != 0 && (stamp ^ own) & layout.block_mask() != 0,
        };
        if marked || !(kind.is_strong() && self.kind.is_strong()) {
            self.conflict(Conflict { lane, kind, stamp });
        }
    }

    #[cold]
    fn conflict(&mut self, new: Conflict) {
        let site = |conflict: &Conflict| self.viewer.layout.site(conflict.stamp);
        if self.conflicts.iter().all(|known| site(known) != site(&new)) {
            self.conflicts.push(new);
        }
    }

    /// Those of `lanes` whose access is not ordered after the one recorded in their cell.
    #[inline(always)]
    pub(super) fn not_after(&self, cells: &[Stamp; 32], lanes: Mask) -> Mask {
        let mut found = lanes & !lanes_where(|lane| self.viewer.plainly_after(cells[lane], lane));
        if self.viewer.has_clocks {
            let acquired = each(found).filter(|&lane| self.viewer.acquired(cells[lane], lane));
            found &= !acquired.fold(0, |mask, lane| mask | 1 << lane);
        }
        found
    }

    #[inline(always)]
    pub(super) fn stamp(&self, cells: &mut [Stamp], lanes: Mask) {
        if lanes != 0 {
            let own = self.viewer.stamp;
            let new: [Stamp; 32] =
                per_lane(|lane| if has(lanes, lane) { own + lane as u64 } else { cells[lane] });
            cells.copy_from_slice(&new);
        }
    }

    /// Whether this lane's thread is further from the thread of `kept` than that of `other` is. A
    /// cell remembers the two threads that are furthest apart.
    #[inline(always)]
    pub(super) fn is_further(&self, lane: usize, kept: Stamp, other: Stamp) -> bool {
        let distance = |stamp| ((stamp ^ kept) & self.viewer.layout.rank_mask()) as i64;
        distance(self.viewer.stamp + lane as u64) > distance(other)
    }
}
