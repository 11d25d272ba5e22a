//! The shortcut for the commonest access: all 32 lanes take consecutive elements, a *row*.
//!
//! One test of the row's two ends then stands for the tests of its lanes, and the checks record one
//! access in place of 32.

use super::access::Region;
use super::{Intent, Pointer, Step};
use crate::memory::Origin;
use crate::registers::{Class, Registers, Slot, per_lane};
use std::hint::black_box;
use std::marker::PhantomData;
use std::num::Wrapping;
use std::ops::{BitOrAssign, BitXor, Sub};
use warpsmith_ptx::Space;

/// The checked pointers of a row.
pub(crate) struct RowPointers<'a> {
    host: *mut u8,
    size: usize,
    step: PhantomData<&'a mut [u8]>,
}

impl<'a> RowPointers<'a> {
    /// The bytes of each lane's element.
    #[inline(always)]
    pub(crate) fn size(&self) -> usize {
        self.size
    }

    #[inline(always)]
    pub(crate) fn lane(&self, lane: usize) -> Pointer<'a> {
        assert!(lane < 32);
        // SAFETY: `Step::row` checked the bounds, alignment and permission of 32 elements, and its
        // borrow of the step keeps the memory alive and in place.
        unsafe { Pointer::new(self.host.add(lane * self.size), self.size) }
    }

    /// The elements of a row of 4-byte words.
    #[inline(always)]
    pub(crate) fn load_words(&self) -> [u32; 32] {
        assert!(self.size == 4);
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx") {
            // SAFETY: as in `lane`, and the host has AVX.
            return unsafe { vectors::load(self.host) };
        }
        per_lane(|lane| self.lane(lane).load(4, 0) as u32)
    }

    #[inline(always)]
    pub(crate) fn store_words(&self, words: &[u32; 32]) {
        assert!(self.size == 4);
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx") {
            // SAFETY: as in `lane`, and the host has AVX.
            return unsafe { vectors::store(self.host, words) };
        }
        (0..32).for_each(|lane| self.lane(lane).store(4, 0, words[lane].into()));
    }
}

/// Moves 32 words in four instructions. Rust has no atomic vectors, and does not merge atomics. But the processor
/// never tears an aligned word within a vector, so this assembly does what 32 relaxed atomics would.
#[cfg(target_arch = "x86_64")]
mod vectors {
    use std::arch::asm;
    use std::arch::x86_64::__m256i;

    /// # Safety
    /// `from` must be aligned to 4, and valid for 128 bytes.
    #[inline]
    #[target_feature(enable = "avx")]
    pub(super) unsafe fn load(from: *const u8) -> [u32; 32] {
        let (a, b, c, d): (__m256i, __m256i, __m256i, __m256i);
        // SAFETY: the caller's promise.
        unsafe {
            asm!(
                "vmovdqu {a}, [{from}]",
                "vmovdqu {b}, [{from} + 32]",
                "vmovdqu {c}, [{from} + 64]",
                "vmovdqu {d}, [{from} + 96]",
                from = in(reg) from,
                a = out(ymm_reg) a,
                b = out(ymm_reg) b,
                c = out(ymm_reg) c,
                d = out(ymm_reg) d,
                options(nostack, readonly, preserves_flags),
            );
        }
        bytemuck::cast([a, b, c, d])
    }

    /// # Safety
    /// `to` must be aligned to 4, and valid for writing 128 bytes.
    #[inline]
    #[target_feature(enable = "avx")]
    pub(super) unsafe fn store(to: *mut u8, words: &[u32; 32]) {
        let [a, b, c, d]: [__m256i; 4] = bytemuck::cast(*words);
        // SAFETY: the caller's promise.
        unsafe {
            asm!(
                "vmovdqu [{to}], {a}",
                "vmovdqu [{to} + 32], {b}",
                "vmovdqu [{to} + 64], {c}",
                "vmovdqu [{to} + 96], {d}",
                to = in(reg) to,
                a = in(ymm_reg) a,
                b = in(ymm_reg) b,
                c = in(ymm_reg) c,
                d = in(ymm_reg) d,
                options(nostack, preserves_flags),
            );
        }
    }
}

impl<'a> Step<'a> {
    /// As [`access`](Self::access) by all 32 lanes at `offset` from the register `base`, if that is a row which neither
    /// faults nor needs a closer look. Otherwise it does nothing, and returns `None`.
    #[inline(always)]
    pub(crate) fn row(
        &mut self,
        intent: Intent,
        (base, offset): (Slot, u64),
    ) -> Option<(RowPointers<'_>, &mut Registers<'a>)> {
        let size = intent.size;
        let start = self.start_of_row((base, offset), size)?;
        if start & (size as u64 - 1) != 0 {
            return None;
        }
        let host = match intent.space_of(start) {
            Space::Global => self.global_row(intent, start)?,
            Space::Shared if self.watch.is_none() => {
                self.region(intent, start, 0)?.host_of(start, 32 * size)?
            }
            _ => return None,
        };
        Some((RowPointers { host, size, step: PhantomData }, &mut self.registers))
    }

    /// The host memory of a row in global memory, which the checks have then seen.
    #[inline(always)]
    fn global_row(&mut self, intent: Intent, start: u64) -> Option<*mut u8> {
        let is_rehearsal = self.allocations.copies.is_some();
        let found = self.allocations.find(&self.grid.device.0.memory, start)?;
        let region = Region { start: found.address, len: found.len as u64, host: found.host };
        let host = region.host_of(start, 32 * intent.size)?;
        // The usual path refuses a write to constant memory, and keeps its reads from the checks.
        if found.origin == Origin::Const {
            return None;
        }
        prefetch(host.wrapping_add(PREFETCH));
        prefetch(host.wrapping_add(PREFETCH + 64));
        let Some(watch) = &mut self.watch else { return Some(host) };
        let here = self.frame.here(self.grid.program, self.pc);
        (!is_rehearsal && watch.access_row((here, intent), found, start)).then_some(host)
    }

    /// Lane 0's address, if each further lane's is `size` bytes after the one before.
    #[inline(always)]
    fn start_of_row(&self, (base, offset): (Slot, u64), size: usize) -> Option<u64> {
        let (wide, narrow) = &DISTANCES[size.ilog2() as usize];
        if base.class == Class::Wide {
            let row = self.registers.wide(base);
            (departures(row, wide) == 0).then_some(row[0].wrapping_add(offset))
        } else {
            let row = self.registers.narrow(base);
            (departures(row, narrow) == 0).then_some(row[0].wrapping_add(offset as u32).into())
        }
    }
}

/// Has a bit set if any of `addresses` is not at its distance from the first.
#[inline(always)]
fn departures<T: Copy + Default>(addresses: &[T; 32], distances: &[T; 32]) -> T
where
    Wrapping<T>: Sub<Output = Wrapping<T>> + BitXor<Output = Wrapping<T>> + BitOrAssign,
{
    // A compiler that sees how lane 0 is special takes that lane apart, and no longer tests whole vectors.
    let (first, (addresses, distances)) =
        (Wrapping(addresses[0]), black_box((addresses, distances)));
    let mut all = Wrapping::default();
    for lane in 0..32 {
        all |= (Wrapping(addresses[lane]) - Wrapping(distances[lane])) ^ first;
    }
    all.0
}

/// Each lane's distance from lane 0, in 64 and in 32 bits, for elements of 1, 2, 4, 8 and 16 bytes.
static DISTANCES: [([u64; 32], [u32; 32]); 5] = {
    let (mut all, mut index) = ([([0; 32], [0; 32]); 5], 0);
    while index < 5 * 32 {
        let (shift, lane) = (index / 32, index % 32);
        (all[shift].0[lane], all[shift].1[lane]) = ((lane << shift) as u64, (lane << shift) as u32);
        index += 1;
    }
    all
};

/// How far past a row the host's cache is asked to look. The next blocks usually read there. It is more than a
/// block's share, since a warp may take several rows of that at once.
const PREFETCH: usize = 8192;

#[inline(always)]
fn prefetch(_host: *const u8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 has SSE, and a prefetch of any address is harmless.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_host.cast());
    }
}
