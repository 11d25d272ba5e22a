//! A value for each of some pages of memory.

use std::collections::BTreeMap;

/// Pages are mostly used in long stretches, so this many neighbours share one allocation and one key.
const GROUP: u64 = 8;

/// Each group lists the pages that have a value, with their numbers.
#[derive(Default)]
pub(super) struct PageMap<T>(BTreeMap<u64, Vec<(u64, T)>>);

impl<T: Default> PageMap<T> {
    pub(super) fn get(&self, page: u64) -> Option<&T> {
        Some(&self.0.get(&(page / GROUP))?.iter().find(|it| it.0 == page)?.1)
    }

    /// The page's value, which starts as the default.
    pub(super) fn entry(&mut self, page: u64) -> &mut T {
        // A small buffer's page has no neighbours, and takes no room for them.
        let group = self.0.entry(page / GROUP).or_insert_with(|| Vec::with_capacity(1));
        let index = group.iter().position(|it| it.0 == page).unwrap_or_else(|| {
            group.push((page, T::default()));
            group.len() - 1
        });
        &mut group[index].1
    }

    /// Drops the values for which `keep` returns `false`.
    pub(super) fn retain(&mut self, mut keep: impl FnMut(&mut T) -> bool) {
        self.0.retain(|_, group| {
            group.retain_mut(|it| keep(&mut it.1));
            !group.is_empty()
        });
    }
}
