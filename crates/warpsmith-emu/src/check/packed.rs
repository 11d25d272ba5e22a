//! A page that is not in use, in as little room as its stamps allow.

use super::page::Planes;
use super::runs::Run;
use super::stamp::Stamp;
use super::visit::Kind;
use std::ops::Range;

/// The fields are those of a [`Page`](super::page::Page). Its cells are always elements.
#[derive(Default)]
pub(super) struct Packed {
    pub(super) shift: u32,
    pub(super) last_write: Option<Stamp>,
    /// The runs of the planes that follow a pattern, each with its plane's index.
    pub(super) runs: Box<[(u8, Run)]>,
    /// The other planes, if there are any.
    pub(super) irregular: Option<Box<Planes>>,
}

impl Packed {
    fn runs(&self, plane: usize) -> impl Iterator<Item = &Run> {
        self.runs.iter().filter(move |it| usize::from(it.0) == plane).map(|it| &it.1)
    }

    fn irregular(&self, plane: usize) -> &[Stamp] {
        self.irregular.as_ref().map_or(&[], |planes| &planes[plane])
    }

    /// Calls `each` with ranges of bytes that together are those that had an access of `kind`.
    pub(super) fn cover(&self, kind: Kind, mut each: impl FnMut(Range<usize>)) {
        let mut joined = 0..0;
        let mut add = |cells: Range<usize>| {
            let bytes = cells.start << self.shift..cells.end << self.shift;
            if bytes.start == joined.end {
                joined.end = bytes.end;
            } else if let done = std::mem::replace(&mut joined, bytes)
                && !done.is_empty()
            {
                each(done);
            }
        };
        // A kind's second plane has stamps only where its first does.
        self.runs(kind.plane()).for_each(|run| add(run.cells()));
        let stamped =
            self.irregular(kind.plane()).iter().enumerate().filter(|(_, stamp)| **stamp != 0);
        stamped.for_each(|(cell, _)| add(cell..cell + 1));
        add(0..0);
    }

    /// The stamp of an access of `kind` to a byte, or 0 if there was none.
    pub(super) fn stamp_at(&self, kind: Kind, offset: usize) -> Stamp {
        let (index, cell) = (kind.plane(), offset >> self.shift);
        let packed = || self.runs(index).find_map(|run| run.at(cell));
        self.irregular(index).get(cell).copied().or_else(packed).unwrap_or(0)
    }
}
