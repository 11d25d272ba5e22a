//! The pages of global memory that a launch has touched.
//!
//! Only the latest few are kept unpacked, so a kernel that streams through its buffers needs little
//! memory beyond them.

use super::packed::Packed;
use super::page::{PAGE_BYTES, Page};
use super::page_map::PageMap;
use crate::memory::{Allocation, Origin};
use std::collections::VecDeque;

const OPEN_PAGES: usize = 256;
/// A page that has been unpacked this many times is not packed again.
const MAX_OPENINGS: u8 = 3;

struct Entry {
    number: u64,
    /// The page while it is unpacked. `packed` is then empty.
    open: Option<Box<Page>>,
    packed: Packed,
    openings: u8,
}

pub(super) struct Shadow {
    /// The pages, in the order of their first access.
    entries: Vec<Entry>,
    indices: PageMap<Option<u32>>,
    /// A cache in front of `indices`, indexed by a hash of the page's number.
    recent: [u32; 256],
    open: VecDeque<usize>,
}

impl Default for Shadow {
    fn default() -> Self {
        let (entries, indices, open) = Default::default();
        Self { entries, indices, recent: [0; _], open }
    }
}

impl Shadow {
    /// The page with this number, which holds a part of `allocation`.
    #[inline(always)]
    pub(super) fn page_of(&mut self, allocation: &Allocation, number: u64) -> &mut Page {
        let slot = (number.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 56) as usize;
        let guess = self.entries.get(self.recent[slot] as usize);
        if !matches!(guess, Some(entry) if entry.number == number && entry.open.is_some()) {
            self.recent[slot] = self.open(allocation, number);
        }
        self.entries[self.recent[slot] as usize].open.as_mut().expect("it was just opened")
    }

    /// Returns the page's index in `entries`.
    #[inline(never)]
    fn open(&mut self, allocation: &Allocation, number: u64) -> u32 {
        let index = *self.indices.entry(number).get_or_insert_with(|| {
            self.entries.push(Entry { number, open: None, packed: Packed::default(), openings: 0 });
            self.entries.len() as u32 - 1
        });
        if self.entries[index as usize].open.is_some() {
            return index;
        }
        if self.open.len() == OPEN_PAGES
            && let Some(oldest) = self.open.pop_front()
        {
            self.entries[oldest].close();
        }
        // Two mappings can share a page, so a mapped page is whole. Any other belongs to one allocation for
        // ever. So a page has the same size each time that it is opened.
        let is_mapped = allocation.origin == Origin::Mapped;
        let end = if is_mapped { u64::MAX } else { allocation.address + allocation.len as u64 };
        let entry = &mut self.entries[index as usize];
        let page = entry.open.insert(Page::new((end - number * PAGE_BYTES as u64) as usize).into());
        if entry.openings > 0 {
            page.unpack(std::mem::take(&mut entry.packed));
        }
        entry.openings += 1;
        if entry.openings < MAX_OPENINGS {
            self.open.push_back(index as usize);
        }
        index
    }

    /// Every page with its number.
    pub(super) fn into_pages(self) -> impl Iterator<Item = (u64, Packed)> {
        self.entries.into_iter().map(|mut entry| {
            entry.close();
            (entry.number, entry.packed)
        })
    }
}

impl Entry {
    fn close(&mut self) {
        if let Some(mut page) = self.open.take() {
            self.packed = page.pack();
        }
    }
}
