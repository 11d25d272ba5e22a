//! Turns a kernel's addresses into host pointers. Every load, store and atomic passes through
//! [`Step::access`], unless it takes a shortcut: [`Step::broadcast`], or the one in [`super::row`].

use super::{Fallible, Pointer, Semantics, Step, fault};
use crate::memory::*;
use crate::registers::{
    ALL, Class, Mask, Registers, Slot, each, first, has, lanes_where, per_lane,
};
use crate::{Access, FaultKind};
use std::marker::PhantomData;
use warpsmith_ptx::Space;

/// A decoded address operand.
#[derive(Clone, Copy)]
pub(crate) struct Address {
    pub(crate) base: Base,
    pub(crate) offset: u64,
}

#[derive(Clone, Copy)]
pub(crate) enum Base {
    Zero,
    Register(Slot),
    /// The start of the current frame's local memory.
    Frame,
    /// A shared variable, whose place depends on the kernel that reaches it.
    Shared(usize),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    Read,
    Write,
    Atomic,
}

/// What an instruction does with an address.
#[derive(Clone, Copy)]
pub(crate) struct Intent {
    /// `None` for generic addressing.
    pub(crate) space: Option<Space>,
    /// Bytes for each lane, a power of two.
    pub(crate) size: usize,
    pub(crate) purpose: Purpose,
    pub(crate) semantics: Semantics,
}

/// The checked pointers of a warp's access. An inactive lane has a copy of an active one's.
pub(crate) struct Pointers<'a> {
    hosts: [usize; 32],
    size: usize,
    step: PhantomData<&'a mut [u8]>,
}

impl<'a> Pointers<'a> {
    #[inline(always)]
    pub(crate) fn lane(&self, lane: usize) -> Pointer<'a> {
        let host = std::ptr::with_exposed_provenance_mut(self.hosts[lane]);
        // SAFETY: `Step::access` checked bounds, alignment and permission, and its borrow of the
        // step keeps the memory alive and in place.
        unsafe { Pointer::new(host, self.size) }
    }
}

/// A run of addresses with contiguous host memory behind it.
pub(super) struct Region {
    pub(super) start: u64,
    pub(super) len: u64,
    pub(super) host: *mut u8,
}

impl Region {
    /// The host memory of the `size` bytes at `address`, if they all lie here.
    #[inline(always)]
    pub(super) fn host_of(&self, address: u64, size: usize) -> Option<*mut u8> {
        let offset = address.wrapping_sub(self.start);
        (offset <= self.len.checked_sub(size as u64)?)
            .then(|| self.host.wrapping_add(offset as usize))
    }
}

/// The state space of an address, and the address within that space.
#[inline(always)]
pub(super) fn locate(space: Option<Space>, address: u64) -> (Space, u64) {
    let within = |window: u64| address.wrapping_sub(window) < WINDOW_BYTES;
    match space {
        None | Some(Space::Param) if within(PARAM_WINDOW) => (Space::Param, address - PARAM_WINDOW),
        // The parameters of a call are in its frame.
        Some(Space::Param) => (Space::Local, address),
        Some(space) => (space, address),
        None if within(SHARED_WINDOW) => (Space::Shared, address - SHARED_WINDOW),
        None if within(LOCAL_WINDOW) => (Space::Local, address - LOCAL_WINDOW),
        None => (Space::Global, address),
    }
}

impl Intent {
    pub(crate) fn space_of(self, address: u64) -> Space {
        locate(self.space, address).0
    }

    /// The offset up to which this access may reach, in memory that ends at offset `end`. A GPU
    /// pads memory to whole words.
    #[inline(always)]
    fn padded(self, end: usize) -> usize {
        if self.semantics.widened { end.next_multiple_of(4) } else { end }
    }
}

impl<'a> Step<'a> {
    /// Each lane's value of an address operand.
    #[inline(always)]
    pub(crate) fn addresses(&self, Address { base, offset }: Address) -> [u64; 32] {
        let base = match base {
            Base::Register(slot) if slot.class == Class::Wide => {
                let row = self.registers.wide(slot);
                return per_lane(|lane| row[lane].wrapping_add(offset));
            }
            Base::Register(slot) => {
                let row = self.registers.narrow(slot);
                return per_lane(|lane| row[lane].wrapping_add(offset as u32).into());
            }
            Base::Zero => 0,
            Base::Frame => self.frame.base as u64,
            Base::Shared(index) => {
                u64::from(self.grid.shared_addresses[index])
                    + u64::from(self.block.rank) * RANK_STRIDE
            }
        };
        [base.wrapping_add(offset); 32]
    }

    /// Checks the access of each lane in `mask`, which must not be empty. It returns the registers
    /// too, so that the caller can use them while it holds the pointers.
    #[inline(always)]
    pub(crate) fn access(
        &mut self,
        intent: Intent,
        addresses: &[u64; 32],
        mask: Mask,
    ) -> Fallible<(Pointers<'_>, &mut Registers<'a>)> {
        if self.watch.is_some() {
            self.watch_access(intent, addresses, mask)?;
        }
        let (leader, size) = (first(mask), intent.size);
        let lead = addresses[leader];
        // Nearly always the whole warp stays in one region, and one test covers it.
        if let Some(region) = self.region(intent, lead, leader)
            && intent.space_of(lead) != Space::Local
            && let Some(last) = region.len.checked_sub(size as u64)
        {
            let mut offsets = per_lane(|lane| addresses[lane].wrapping_sub(region.start));
            let lead = lead.wrapping_sub(region.start);
            if mask != ALL {
                offsets = per_lane(|lane| if has(mask, lane) { offsets[lane] } else { lead });
            }
            let (mut negative, mut bits) = (0, region.start);
            for offset in offsets {
                negative |= offset | last.wrapping_sub(offset);
                bits |= offset;
            }
            if negative >> 63 == 0 && bits & (size as u64 - 1) == 0 {
                let host = region.host.expose_provenance();
                let hosts = per_lane(|lane| host.wrapping_add(offsets[lane] as usize));
                let pointers = Pointers { hosts, size, step: PhantomData };
                return Ok((pointers, &mut self.registers));
            }
        }
        self.access_by_lane(intent, addresses, mask)
    }

    #[inline(never)]
    fn access_by_lane(
        &mut self,
        intent: Intent,
        addresses: &[u64; 32],
        mask: Mask,
    ) -> Fallible<(Pointers<'_>, &mut Registers<'a>)> {
        let (mut hosts, size) = ([0; 32], intent.size);
        for lane in each(mask) {
            hosts[lane] = self.host_of(intent, addresses[lane], lane)?.expose_provenance();
        }
        for lane in each(!mask) {
            hosts[lane] = hosts[first(mask)];
        }
        Ok((Pointers { hosts, size, step: PhantomData }, &mut self.registers))
    }

    /// As [`access`](Self::access), with one pointer for all the lanes, if they are at one place.
    /// Otherwise it does nothing, and returns `None`.
    #[inline(always)]
    pub(crate) fn broadcast(
        &mut self,
        intent: Intent,
        addresses: &[u64; 32],
        mask: Mask,
    ) -> Fallible<Option<(Pointer<'_>, &mut Registers<'a>)>> {
        let lead = addresses[first(mask)];
        // One local address is a different place for each lane.
        if mask & !lanes_where(|lane| addresses[lane] == lead) != 0
            || intent.space_of(lead) == Space::Local
        {
            return Ok(None);
        }
        if self.watch.is_some() {
            self.watch_access(intent, addresses, mask)?;
        }
        let host = self.host_of(intent, lead, first(mask))?;
        // SAFETY: `host_of` checked bounds, alignment and permission, and the borrow of the step keeps
        // the memory alive and in place.
        Ok(Some((unsafe { Pointer::new(host, intent.size) }, &mut self.registers)))
    }

    /// Checks one lane's access, and returns the host memory behind it.
    #[inline(always)]
    fn host_of(&mut self, intent: Intent, address: u64, lane: usize) -> Fallible<*mut u8> {
        match self.region(intent, address, lane).and_then(|it| it.host_of(address, intent.size)) {
            Some(host) if address & (intent.size as u64 - 1) == 0 => Ok(host),
            host => fault(lane, self.diagnose(intent, address, host.is_some())),
        }
    }

    #[cold]
    fn diagnose(&self, intent: Intent, address: u64, in_bounds: bool) -> FaultKind {
        let (space, within) = locate(intent.space, address);
        let write = intent.purpose != Purpose::Read;
        let access = Access { space: space.name(), address: within, size: intent.size, write };
        let constant = || {
            let found = self.grid.device.0.memory.find(address, 1);
            found.is_some_and(|found| found.origin == Origin::Const)
        };
        let freed = || {
            let found = self.grid.device.0.memory.nearest(address);
            found.is_some_and(|found| found.freed && found.distance(address) == 0)
        };
        if in_bounds {
            FaultKind::Misaligned(access)
        } else if space == Space::Local && intent.purpose == Purpose::Atomic {
            FaultKind::Illegal(format!("atomic operation on local address {within:#x}"))
        } else if write && (space == Space::Param || constant()) {
            FaultKind::Illegal(format!("{access}, which is read-only"))
        } else if space == Space::Shared && self.block.has_ended(&self.grid.cluster, within) {
            FaultKind::Illegal("access to the shared memory of a block that has ended".into())
        } else if space == Space::Global && freed() {
            FaultKind::UseAfterFree(access)
        } else {
            FaultKind::OutOfBounds(access)
        }
    }

    /// The memory nearest to `address` that allows the access. The caller checks its bounds.
    #[inline(always)]
    pub(super) fn region(&mut self, intent: Intent, address: u64, lane: usize) -> Option<Region> {
        let (space, within) = locate(intent.space, address);
        let (start, read) = (address - within, intent.purpose == Purpose::Read);
        let (host, len) = match space {
            Space::Shared => {
                let layout = &self.grid.cluster;
                let (rank, in_first) = layout.split(within);
                if rank >= layout.blocks || self.block.has_ended(layout, within) {
                    return None;
                }
                let span = self.grid.shared_spans.get((in_first / SHARED_STRIDE) as usize)?;
                let block = rank as usize * layout.stride;
                let start = address - within % SHARED_STRIDE + span.start as u64;
                let host =
                    self.block.shared.as_mut_ptr().cast::<u8>().wrapping_add(block + span.start);
                let len = intent.padded(span.end).saturating_sub(span.start) as u64;
                return Some(Region { start, len, host });
            }
            Space::Local if intent.purpose != Purpose::Atomic => {
                (self.local[lane].as_mut_ptr(), size_of_val(&self.local[lane][..]))
            }
            Space::Param if read => {
                (self.grid.params.as_ptr().cast_mut(), size_of_val(&self.grid.params[..]))
            }
            Space::Global | Space::Const => {
                let found = self.allocations.find(&self.grid.device.0.memory, address)?;
                // The host may use the bytes that follow mapped memory.
                let is_mapped = found.origin == Origin::Mapped;
                let len = if is_mapped { found.len } else { intent.padded(found.len) };
                let region = Region { start: found.address, len: len as u64, host: found.host };
                return (read || found.origin != Origin::Const).then_some(region);
            }
            _ => return None,
        };
        Some(Region { start, len: len as u64, host: host.cast() })
    }

    /// The lanes of `mask` whose store of `values` would change memory. Each lane's value has
    /// `bytes` bytes, and is element `index` of its access.
    pub(crate) fn would_change(
        &mut self,
        (intent, addresses, mask): (Intent, &[u64; 32], Mask),
        values: &[u64; 32],
        (bytes, index): (usize, usize),
    ) -> Fallible<Mask> {
        each(mask).for_each(|lane| self.fill_copy(addresses[lane], addresses, 1 << lane));
        let (pointers, _) = self.access_by_lane(intent, addresses, mask)?;
        let differs = |lane: usize| {
            (pointers.lane(lane).load(bytes, index) ^ values[lane]) << (64 - 8 * bytes) != 0
        };
        Ok(mask & lanes_where(differs))
    }

    /// In a rehearsal, fills in the copy of what `lanes` access in the allocation that holds `lead`.
    #[inline(always)]
    pub(super) fn fill_copy(&mut self, lead: u64, addresses: &[u64; 32], lanes: Mask) {
        if self.allocations.copies.is_some()
            && let Some(start) =
                self.allocations.find(&self.grid.device.0.memory, lead).map(|it| it.address)
            && let Some(copies) = &mut self.allocations.copies
        {
            copies.fill(start, each(lanes).map(|lane| addresses[lane]));
        }
    }

    /// One lane's read of `size` bytes at a generic address.
    pub(crate) fn read(&mut self, lane: usize, address: u64, size: usize) -> Fallible<u64> {
        let intent =
            Intent { space: None, size, purpose: Purpose::Read, semantics: Semantics::default() };
        self.watch_access(intent, &[address; 32], 1 << lane)?;
        Ok(self.access_by_lane(intent, &[address; 32], 1 << lane)?.0.lane(lane).load(size, 0))
    }
}
