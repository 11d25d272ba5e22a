//! A barrier in shared memory that counts threads and bytes.

use core::cell::UnsafeCell;
use core::mem::MaybeUninit;

use crate::sys;

/// A barrier in shared memory at which arriving and waiting are separate. Needs `sm_90`.
///
/// It goes through phases, numbered from 0. A phase ends when the given number of arrivals, and all
/// the bytes that they announced, have come.
///
/// # Safety
/// Every method needs the barrier to be in this block's shared memory. All but [`init`](Self::init)
/// need it to be initialised: by this thread, or before a barrier that this one has
/// passed. A phase must not get more arrivals than its count, and some thread must have
/// waited for a phase before the next one gets any.
#[derive(Debug)]
#[repr(C, align(8))]
#[doc(alias = "cuda::barrier")]
pub struct Mbarrier(UnsafeCell<MaybeUninit<u64>>);

impl Mbarrier {
    /// # Safety
    /// It must be in shared memory.
    #[inline(always)]
    pub(crate) unsafe fn address(&self) -> u32 {
        // SAFETY: the caller's promise.
        unsafe { sys::shared_address(self.0.get().cast()) }
    }

    /// Starts phase 0, and makes each phase need `count` arrivals.
    ///
    /// # Safety
    /// See [`Mbarrier`]. One thread calls this, once, with a count from 1 to 2^20 - 1.
    #[inline(always)]
    pub unsafe fn init(&self, count: u32) {
        // SAFETY: the caller's promise. The fence makes the initialised barrier visible to TMA and
        // to the cluster.
        unsafe {
            sys::mbarrier_init(self.address(), count);
            sys::mbarrier_init_fence();
        }
    }

    /// Arrives. Threads that wait for this phase will see what this one has written.
    ///
    /// # Safety
    /// See [`Mbarrier`].
    #[inline(always)]
    pub unsafe fn arrive(&self) {
        // SAFETY: the caller's promise.
        unsafe { sys::mbarrier_arrive(self.address()) }
    }

    /// Arrives, and makes this phase also wait for tile copies of `bytes` bytes.
    ///
    /// # Safety
    /// See [`Mbarrier`]. A phase has fewer than 2^20 bytes, and gets just those that it expects.
    #[doc(alias = "expect_tx")]
    #[inline(always)]
    pub unsafe fn arrive_expecting(&self, bytes: u32) {
        // SAFETY: the caller's promise.
        unsafe { sys::mbarrier_arrive_expecting(self.address(), bytes) }
    }

    /// Arrives at the same barrier of block `rank` of the cluster, to say that this thread has
    /// finished reading. It does not make this thread's writes visible there.
    ///
    /// # Safety
    /// See [`Mbarrier`]. That block must exist, and must not exit before the arrival reaches it.
    #[inline(always)]
    pub unsafe fn arrive_in(&self, rank: u32) {
        // SAFETY: the caller's promise.
        unsafe { sys::mbarrier_arrive_in(self.address(), rank) }
    }

    /// Waits for the end of phase number `phase`, of which only the lowest bit counts. A new barrier
    /// acts as if a phase -1 had ended.
    ///
    /// # Safety
    /// See [`Mbarrier`]. The barrier must be in that phase or the next, until this returns.
    #[inline(always)]
    pub unsafe fn wait(&self, phase: u32) {
        loop {
            // SAFETY: the caller's promise.
            let ended = unsafe { sys::mbarrier_try_wait(self.address(), phase & 1) };
            if ended != 0 {
                return;
            }
        }
    }
}
