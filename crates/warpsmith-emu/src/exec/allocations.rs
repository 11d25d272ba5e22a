//! Finds the allocation behind an address in global memory.

use super::rehearsal::Copies;
use crate::memory::{Allocation, FIRST_ALLOCATION, GAP, Memory};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

/// The allocations that a worker has used, so that finding one again takes no lock.
#[derive(Default)]
pub(super) struct AllocationCache {
    recent: [Option<Arc<Allocation>>; 32],
    /// Allocations that were evicted during the current access. They are kept alive because its
    /// earlier lanes may point into them.
    displaced: Vec<Arc<Allocation>>,
    turn: usize,
    /// In a rehearsal, the copies that stand in for the device's allocations.
    pub(super) copies: Option<Copies>,
}

impl AllocationCache {
    #[inline(always)]
    pub(super) fn find(&mut self, memory: &Memory, address: u64) -> Option<&Allocation> {
        let mut index = (address / (2 * GAP)) as usize % self.recent.len();
        if !self.holds(index, address) {
            index = self.refill(memory, address, index)?;
        }
        self.recent[index].as_deref()
    }

    #[inline(always)]
    fn holds(&self, index: usize, address: u64) -> bool {
        self.recent[index].as_ref().is_some_and(|found| {
            address.wrapping_sub(found.address) < found.len as u64 && !found.freed.load(Relaxed)
        })
    }

    /// Returns the place of the allocation that holds `address`.
    #[inline(never)]
    fn refill(&mut self, memory: &Memory, address: u64, mut index: usize) -> Option<usize> {
        // The addresses of mapped host memory lie close together, so they take the cache's places
        // in turn.
        if address < FIRST_ALLOCATION {
            if let Some(found) = (0..self.recent.len()).find(|&at| self.holds(at, address)) {
                return Some(found);
            }
            self.turn = (self.turn + 1) % self.recent.len();
            index = self.turn;
        }
        // One access refills at most once for each lane, so the last 32 cover the current one.
        if self.displaced.len() == 64 {
            self.displaced.drain(..32);
        }
        let mut found = memory.find(address, 1)?;
        if let Some(copies) = &mut self.copies {
            found = copies.of(found)?;
        }
        self.displaced.extend(self.recent[index].replace(found));
        Some(index)
    }
}
