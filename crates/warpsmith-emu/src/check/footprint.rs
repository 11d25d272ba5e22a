//! What one operation did to one page, which the check for races between streams compares.

use super::packed::Packed;
use super::page::PAGE_BYTES;
use super::stamp::Stamp;
use super::visit::Kind;
use super::written::words;
use std::ops::Range;

/// A bit for each byte of a page.
type Bitmap = [u64; PAGE_BYTES / 64];

/// Some of a page's bytes. Most pages are accessed whole.
enum Bytes {
    Whole,
    Part(Box<Bitmap>),
}

impl Bytes {
    fn bits(&self) -> &Bitmap {
        match self {
            Self::Whole => &[u64::MAX; _],
            Self::Part(bits) => bits,
        }
    }

    /// The bytes that are not in `other`, if there are any.
    fn without(self, other: &Self) -> Option<Self> {
        let Self::Part(theirs) = other else { return None };
        let mut ours = match self {
            Self::Whole => Box::new([u64::MAX; _]),
            Self::Part(bits) => bits,
        };
        ours.iter_mut().zip(theirs.iter()).for_each(|(ours, theirs)| *ours &= !theirs);
        ours.iter().any(|&bits| bits != 0).then_some(Self::Part(ours))
    }
}

#[derive(Default)]
pub(super) struct Footprint {
    /// For each kind of access, the bytes that this operation touched and no later operation has
    /// superseded.
    bytes: [Option<Bytes>; 4],
    /// The threads that made a kernel's accesses. A copy or fill has none.
    stamps: Packed,
}

impl Footprint {
    pub(super) fn of_page(page: Packed) -> Self {
        let mut footprint = Self::default();
        for kind in Kind::ALL {
            page.cover(kind, |range| footprint.add(kind, range));
        }
        Self { stamps: page, ..footprint }
    }

    /// The pages of a range of addresses, with their numbers.
    pub(super) fn of_range(kind: Kind, range: Range<u64>) -> impl Iterator<Item = (u64, Self)> {
        let size = PAGE_BYTES as u64;
        (range.start / size..range.end.div_ceil(size)).map(move |number| {
            let within = |address: u64| address.saturating_sub(number * size).min(size) as usize;
            let mut footprint = Self::default();
            footprint.add(kind, within(range.start)..within(range.end));
            (number, footprint)
        })
    }

    fn add(&mut self, kind: Kind, range: Range<usize>) {
        let bytes = &mut self.bytes[kind as usize];
        if range.len() == PAGE_BYTES {
            *bytes = Some(Bytes::Whole);
        } else if let Bytes::Part(bitmap) = bytes.get_or_insert_with(|| Bytes::Part([0; _].into()))
        {
            words(range).for_each(|(index, bits)| bitmap[index] |= bits);
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.bytes.iter().all(Option::is_none)
    }

    /// The stamp of a kernel's access of `kind` to a byte, or 0 if there was none.
    pub(super) fn stamp_at(&self, kind: Kind, offset: usize) -> Stamp {
        self.stamps.stamp_at(kind, offset)
    }

    /// The first byte that this footprint accessed as `kind`, and `other` as `other_kind`.
    pub(super) fn overlap(&self, kind: Kind, other: &Self, other_kind: Kind) -> Option<usize> {
        let ours = self.bytes[kind as usize].as_ref()?.bits();
        let theirs = other.bytes[other_kind as usize].as_ref()?.bits();
        let both = ours.iter().zip(theirs).map(|(a, b)| a & b);
        let (index, bits) = both.enumerate().find(|&(_, bits)| bits != 0)?;
        Some(index * 64 + bits.trailing_zeros() as usize)
    }

    /// Forgets the accesses that `later` supersedes. Whatever races with one of those also races
    /// with `later`, so no race is lost.
    pub(super) fn subtract(&mut self, later: &Self) {
        for (kind, bytes) in self.bytes.iter_mut().enumerate() {
            for covering in [kind, Kind::Write as usize].iter().flat_map(|&kind| &later.bytes[kind])
            {
                *bytes = bytes.take().and_then(|bytes| bytes.without(covering));
            }
        }
    }
}
