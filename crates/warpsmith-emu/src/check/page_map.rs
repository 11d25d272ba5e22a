//! A value for each page of memory.

use std::collections::BTreeMap;

/// Pages are mostly used in long stretches, so this many neighbours share one allocation and one key.
const GROUP: usize = 8;

/// A page that has not been given a value has the default.
#[derive(Default)]
pub(super) struct PageMap<T>(BTreeMap<u64, Box<[T; GROUP]>>);

impl<T: Default> PageMap<T> {
    pub(super) fn get(&self, page: u64) -> Option<&T> {
        Some(&self.0.get(&(page / GROUP as u64))?[page as usize % GROUP])
    }

    pub(super) fn entry(&mut self, page: u64) -> &mut T {
        &mut self.0.entry(page / GROUP as u64).or_default()[page as usize % GROUP]
    }

    /// Shows `update` every value. It returns whether that still differs from the default.
    pub(super) fn prune(&mut self, mut update: impl FnMut(&mut T) -> bool) {
        self.0.retain(|_, group| group.iter_mut().fold(false, |any, value| update(value) | any));
    }
}
