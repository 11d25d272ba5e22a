//! A map from streams to tickets, which does not keep the streams alive.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

use super::Queue;

#[derive(Default)]
pub(super) struct Tickets {
    /// The key is the stream's address, which its weak reference keeps from being reused.
    by_address: BTreeMap<usize, (Weak<Queue>, u64)>,
    /// How many entries were left when those of freed streams were last removed.
    kept: usize,
}

fn address(queue: &Queue) -> usize {
    std::ptr::from_ref(queue).addr()
}

impl Tickets {
    pub(super) fn get(&self, queue: &Queue) -> Option<u64> {
        self.by_address.get(&address(queue)).map(|&(_, ticket)| ticket)
    }

    pub(super) fn set(&mut self, queue: &Arc<Queue>, ticket: u64) {
        // Sweeping only once the map has doubled keeps the average cost of a call constant.
        if self.by_address.len() > 2 * self.kept + 8 {
            self.by_address.retain(|_, (queue, _)| queue.strong_count() > 0);
            self.kept = self.by_address.len();
        }
        self.by_address.insert(address(queue), (Arc::downgrade(queue), ticket));
    }

    pub(super) fn remove(&mut self, queue: &Queue) {
        self.by_address.remove(&address(queue));
    }

    /// The streams that are still alive.
    pub(super) fn iter(&self) -> impl Iterator<Item = (Arc<Queue>, u64)> {
        self.by_address.values().filter_map(|(queue, ticket)| Some((queue.upgrade()?, *ticket)))
    }
}
