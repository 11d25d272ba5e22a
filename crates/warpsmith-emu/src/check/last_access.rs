//! Each lane's last access to global or shared memory. It tells whether a thread that has ended went
//! around a barrier.

use super::Here;
use crate::program::SiteId;
use crate::registers::{Mask, has};
use smallvec::SmallVec;

/// Lanes whose last access was the same. The other fields are those of [`Here`].
#[derive(Clone, Copy)]
struct Group {
    lanes: Mask,
    site: SiteId,
    root: u32,
}

/// No lane is in two groups, and one that has made no access is in none.
#[derive(Default)]
pub(super) struct LastAccesses(SmallVec<[Group; 2]>);

impl LastAccesses {
    #[inline(always)]
    pub(super) fn note(&mut self, Here { site, root, .. }: Here, lanes: Mask) {
        let group = Group { lanes, site, root };
        match &mut self.0[..] {
            [only] if only.lanes & !lanes == 0 => *only = group,
            _ => {
                self.forget(lanes);
                self.0.push(group);
            }
        }
    }

    #[inline(never)]
    pub(super) fn forget(&mut self, lanes: Mask) {
        self.0.retain(|group| {
            group.lanes &= !lanes;
            group.lanes != 0
        });
    }

    pub(super) fn of(&self, lane: usize) -> Option<Here<'static>> {
        let &Group { site, root, .. } = self.0.iter().find(|group| has(group.lanes, lane))?;
        Some(Here { site, root, ..Here::default() })
    }

    /// The lanes that have made an access, and for which `test` holds of its `root`.
    pub(super) fn lanes_where(&self, test: impl Fn(u32) -> bool) -> Mask {
        self.0.iter().filter(|group| test(group.root)).fold(0, |lanes, group| lanes | group.lanes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::registers::{ALL, each, lanes_where};

    #[test]
    fn agrees_with_an_entry_for_each_lane() {
        let mut rng = fastrand::Rng::with_seed(4);
        let (mut last, mut roots) = (LastAccesses::default(), [None; 32]);
        for root in 0..1000 {
            let lanes = [ALL, 0xFFFF, 1 << rng.u32(..32), rng.u32(1..)][rng.usize(..4)];
            let noted = (rng.u32(..4) > 0).then_some(root);
            match noted {
                Some(root) => last.note(Here { root, ..Here::default() }, lanes),
                None => last.forget(lanes),
            }
            each(lanes).for_each(|lane| roots[lane] = noted);
            assert_eq!(std::array::from_fn(|lane| last.of(lane).map(|at| at.root)), roots);
            let is_even = |root: u32| root.is_multiple_of(2);
            assert_eq!(
                last.lanes_where(is_even),
                lanes_where(|lane| roots[lane].is_some_and(is_even))
            );
        }
    }
}
