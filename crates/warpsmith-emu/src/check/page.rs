//! The latest accesses to one page of memory, and the test of a new one against them.
//!
//! Each cell keeps its last plain write, and two of each other kind of access.
//! Of several that are unordered it keeps the two whose threads are furthest apart. With
//! barriers alone, whatever races with a dropped one also races with one of those.

use super::order::BlockOrder;
use super::packed::Packed;
use super::runs::{self, Run};
use super::stamp::{Layout, Mark, Stamp};
use super::visit::{Kind, Visit};
use crate::program::SiteId;
use crate::registers::{Mask, each, first, lanes_where, per_lane};
use smallvec::SmallVec;
use std::ops::Range;

pub(super) const PAGE_BYTES: usize = 4096;
const PLANES: usize = 9;

/// Each plane holds one stamp for each cell, for one kind of access. A plane is empty until it gets
/// its first stamp.
pub(super) type Planes = [Vec<Stamp>; PLANES];

/// The 32 cells from `start`.
#[inline(always)]
fn row(plane: &[Stamp], start: usize) -> &[Stamp; 32] {
    &plane[start..start + 32].as_chunks().0[0]
}

/// What a page's cells stand for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Grain {
    /// Nothing has accessed the page yet.
    Unknown,
    /// So far, only whole warps have made plain accesses, each to an aligned row of one size. A cell is
    /// such a row, and holds the stamp of its lane 0.
    Rows,
    Elements,
}

pub(super) struct Page {
    bytes: usize,
    /// The base-2 logarithm of a cell's size in bytes. A cell is as wide as the narrowest access so
    /// far.
    shift: u32,
    grain: Grain,
    planes: Planes,
    /// The stamp of the latest write, or `None` once two blocks have written to the page.
    last_write: Option<Stamp>,
}

impl Page {
    /// A page of which only the first `bytes` can be accessed.
    pub(super) fn new(bytes: usize) -> Self {
        Self {
            bytes: bytes.min(PAGE_BYTES).next_multiple_of(16),
            shift: 4,
            grain: Grain::Unknown,
            planes: Planes::default(),
            last_write: Some(0),
        }
    }

    /// Checks and records the access of `lanes`.
    #[inline(always)]
    pub(super) fn visit(&mut self, visit: &mut Visit, mut lanes: Mask) {
        if self.grain != Grain::Elements {
            self.split_rows();
        }
        if visit.size < 1 << self.shift {
            self.refine(visit.size.ilog2());
        }
        let writes = visit.kind.writes();
        // Most reads come a barrier after all the page's writes, and need only be recorded.
        visit.tested =
            writes || !self.last_write.is_some_and(|at| visit.viewer.is_past_barrier(at));
        if writes {
            self.note_write(visit.viewer.stamp, &visit.viewer.layout);
        }
        let cells = per_lane(|lane| visit.offsets[lane] >> self.shift);
        // Lanes that take adjacent cells go together, in vector instructions.
        while lanes.count_ones() >= 8 && visit.size == 1 << self.shift && !visit.observes {
            let start = cells[first(lanes)].wrapping_sub(first(lanes) as u32);
            let row = lanes & lanes_where(|lane| cells[lane].wrapping_sub(lane as u32) == start);
            if row.count_ones() < 8 || start as usize + 32 > self.bytes >> self.shift {
                break;
            }
            self.visit_row(visit, start as usize, row);
            lanes &= !row;
        }
        if lanes != 0 {
            for part in 0..visit.size >> self.shift {
                self.visit_cells(visit, &per_lane(|lane| cells[lane] as usize + part), lanes);
            }
        }
    }

    /// Records a whole warp's plain access to 32 elements of `size` bytes from `offset`, if the page's
    /// cells are such rows and nothing about it can be a race. Otherwise it returns `false`.
    #[inline(always)]
    pub(super) fn visit_whole_row(
        &mut self,
        (order, warp, site): (&BlockOrder, usize, SiteId),
        kind: Kind,
        offset: usize,
        size: usize,
    ) -> bool {
        let shift = size.ilog2() + 5;
        if self.grain == Grain::Unknown {
            (self.grain, self.shift) = (Grain::Rows, shift);
        }
        let cell = offset >> shift;
        if (self.grain, self.shift, cell << shift) != (Grain::Rows, shift, offset) {
            return false;
        }
        // Lane 0 speaks for all, since each lane's stamp differs from it alike in both accesses.
        let latest = |kind: Kind| self.planes[kind.plane()].get(cell).map_or(0, |&stamp| stamp);
        let (write, read) = (latest(Kind::Write), latest(Kind::Read));
        if write | read != 0 {
            let viewer = order.viewer(warp, site);
            if !(viewer.plainly_after(write, 0) && viewer.plainly_after(read, 0)) {
                return false;
            }
        }
        let stamp = order.stamp(warp, site);
        self.plane(kind.plane())[cell] = stamp;
        if kind.writes() {
            self.note_write(stamp, &order.layout);
        }
        true
    }

    #[inline(always)]
    fn note_write(&mut self, stamp: Stamp, layout: &Layout) {
        self.last_write = match self.last_write {
            Some(last) if last == 0 || layout.block(last) == layout.block(stamp) => Some(stamp),
            _ => None,
        };
    }

    /// The planes in use that an access must be tested against, with their kinds.
    #[inline(always)]
    fn conflicting_planes<'a>(
        &'a self,
        visit: &Visit,
    ) -> impl Iterator<Item = (Kind, &'a [Stamp])> + use<'a> {
        // Only shared memory has asynchronous reads, whose planes are the last.
        let count = if visit.shared { PLANES } else { Kind::AsyncRead.plane() };
        let (kind, planes) = (visit.kind, if visit.tested { &self.planes[..count] } else { &[] });
        let used = planes.iter().enumerate().filter(|(_, plane)| !plane.is_empty());
        let kinds = used.map(|(index, plane)| (Kind::of_plane(index), &plane[..]));
        kinds.filter(move |(other, _)| kind.conflicts(*other))
    }

    #[inline(always)]
    fn plane(&mut self, index: usize) -> &mut [Stamp] {
        if self.planes[index].is_empty() {
            // `vec![0; _]` would call `calloc`, which is slower for small sizes.
            self.planes[index].resize(self.bytes >> self.shift, 0);
        }
        &mut self.planes[index]
    }

    #[inline(always)]
    fn visit_row(&mut self, visit: &mut Visit, start: usize, lanes: Mask) {
        for (kind, plane) in self.conflicting_planes(visit) {
            let cells = row(plane, start);
            each(visit.not_after(cells, lanes))
                .for_each(|lane| visit.unordered(lane, kind, cells[lane]));
        }
        let index = visit.kind.plane();
        let kept = row(self.plane(index), start);
        let rest = if visit.kind == Kind::Write { 0 } else { visit.not_after(kept, lanes) };
        visit.stamp(&mut self.planes[index][start..start + 32], lanes & !rest);
        if rest != 0 {
            self.plane(index + 1);
            let (kept, other) =
                (row(&self.planes[index], start), row(&self.planes[index + 1], start));
            let further = lanes_where(|lane| visit.is_further(lane, kept[lane], other[lane]));
            let nearer = rest & !further;
            let replaced = if nearer == 0 { rest } else { rest & !visit.not_after(other, nearer) };
            visit.stamp(&mut self.planes[index + 1][start..start + 32], replaced);
        }
    }

    fn visit_cells(&mut self, visit: &mut Visit, cells: &[usize; 32], lanes: Mask) {
        // The lanes of one instruction can race with each other too, so plain writes are tested as
        // they are recorded.
        let (index, plain_write) = (visit.kind.plane(), visit.kind == Kind::Write);
        for (kind, plane) in self.conflicting_planes(visit) {
            if kind != Kind::Write || !plain_write {
                for lane in each(lanes) {
                    if !visit.viewer.after(plane[cells[lane]], lane) {
                        visit.unordered(lane, kind, plane[cells[lane]]);
                    }
                }
            }
        }
        let (observes, layout) = (visit.observes, visit.viewer.layout);
        let is_observed = |stamp| observes && layout.mark(stamp) == Mark::NONE;
        if observes && !self.planes[index + 1].is_empty() {
            for lane in each(lanes) {
                let other = &mut self.planes[index + 1][cells[lane]];
                *other = if is_observed(*other) { 0 } else { *other };
            }
        }
        let (plane, mut rest) = (self.plane(index), 0);
        for lane in each(lanes) {
            let cell = &mut plane[cells[lane]];
            if !is_observed(*cell) && !visit.viewer.after(*cell, lane) {
                if !plain_write {
                    rest |= 1 << lane;
                    continue;
                }
                visit.unordered(lane, Kind::Write, *cell);
            }
            *cell = visit.viewer.stamp + lane as u64;
        }
        if rest == 0 {
            return;
        }
        self.plane(index + 1);
        let (kept, other) = self.planes.split_at_mut(index + 1);
        for lane in each(rest) {
            let (kept, other) = (kept[index][cells[lane]], &mut other[0][cells[lane]]);
            if visit.is_further(lane, kept, *other) || visit.viewer.after(*other, lane) {
                *other = visit.viewer.stamp + lane as u64;
            }
        }
    }

    #[cold]
    fn refine(&mut self, shift: u32) {
        let parts = self.shift - shift;
        for plane in &mut self.planes {
            *plane = (0..plane.len() << parts).map(|cell| plane[cell >> parts]).collect();
        }
        self.shift = shift;
    }

    /// The stamps that the cells of these bytes have, for each kind of access.
    pub(super) fn stamps(
        &mut self,
        bytes: Range<usize>,
    ) -> impl Iterator<Item = (Kind, &mut [Stamp])> {
        let cells = bytes.start >> self.shift..bytes.end >> self.shift;
        let planes = self.planes.iter_mut().enumerate();
        planes.filter_map(move |(index, plane)| {
            Some((Kind::of_plane(index), plane.get_mut(cells.clone())?))
        })
    }

    /// Makes each cell an element.
    #[cold]
    fn split_rows(&mut self) {
        let packed = self.pack();
        self.unpack(packed);
    }

    /// Turns the planes that follow a pattern into runs, which take far less room. The page must then be
    /// dropped or unpacked.
    pub(super) fn pack(&mut self) -> Packed {
        let (has_rows, mut irregular) = (self.grain == Grain::Rows, None::<Box<Planes>>);
        let mut found = SmallVec::<[(u8, Run); 8]>::new();
        for (index, plane) in (0..).zip(&mut self.planes).filter(|(_, plane)| !plane.is_empty()) {
            if has_rows {
                runs::of_rows(plane, |run| found.push((index, run)));
            } else if let Some(runs) = runs::pack(plane) {
                found.extend(runs.into_iter().map(|run| (index, run)));
            } else {
                irregular.get_or_insert_default()[usize::from(index)] = std::mem::take(plane);
            }
        }
        let shift = if has_rows { self.shift - 5 } else { self.shift };
        Packed { shift, last_write: self.last_write, runs: found[..].into(), irregular }
    }

    /// Replaces the page's contents with those of a packed one.
    pub(super) fn unpack(&mut self, packed: Packed) {
        (self.grain, self.shift, self.last_write) =
            (Grain::Elements, packed.shift, packed.last_write);
        self.planes = packed.irregular.map(|planes| *planes).unwrap_or_default();
        for (index, run) in packed.runs {
            run.unpack(self.plane(index.into()));
        }
    }
}
