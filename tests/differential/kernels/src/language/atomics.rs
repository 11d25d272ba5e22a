//! `core`'s atomics, on a thread's stack, where PTX has none, and in global memory.

use core::hint::black_box;
use core::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release, SeqCst};
use core::sync::atomic::*;

macro_rules! every_operation {
    ($atomic:expr, $b:ident) => {{
        let atomic = $atomic;
        let sums = (atomic.fetch_add($b, SeqCst), atomic.fetch_sub(3, AcqRel));
        let bits = (
            atomic.fetch_xor($b, Release),
            atomic.fetch_or(9, Acquire),
            atomic.fetch_nand($b, SeqCst),
        );
        let limits = (
            atomic.fetch_max($b, Relaxed),
            atomic.fetch_and(!4, SeqCst),
            atomic.fetch_min($b, SeqCst),
        );
        let exchanged = atomic.compare_exchange($b, 5, SeqCst, Acquire);
        let updated = atomic.fetch_update(SeqCst, SeqCst, |x| x.checked_mul(3));
        (sums, bits, limits, exchanged, updated, atomic.swap(1, SeqCst), atomic.load(SeqCst))
    }};
}

differential_case::cases! {
    fn fetch_add_seq_cst(a: u32) {
        let atomic = AtomicU32::new(a);
        (black_box(&atomic).fetch_add(1, SeqCst), atomic.into_inner())
    }
    fn stack_i8(a: [i8; 4], b: i8) {
        let atomics = a.map(AtomicI8::new);
        (every_operation!(&atomics[b as usize % 4], b), atomics.map(AtomicI8::into_inner))
    }
    fn stack_u16(a: [u16; 2], b: u16) {
        let atomics = a.map(AtomicU16::new);
        (every_operation!(black_box(&atomics[b as usize % 2]), b), atomics.map(AtomicU16::into_inner))
    }
    fn stack_i32(a: i32, b: i32) {
        let atomic = AtomicI32::new(a);
        every_operation!(black_box(&atomic), b)
    }
    fn stack_u64(a: u64, b: u64) {
        let atomic = AtomicU64::new(a);
        every_operation!(black_box(&atomic), b)
    }
    fn stack_bool(a: bool, b: bool) {
        let atomic = AtomicBool::new(a);
        let atomic = black_box(&atomic);
        (atomic.fetch_xor(b, SeqCst), atomic.fetch_nand(b, SeqCst), atomic.swap(a, AcqRel))
    }
    fn compiler_fences(a: u32) {
        let atomic = AtomicU32::new(a);
        [Acquire, Release, AcqRel, SeqCst].map(|ordering| {
            compiler_fence(ordering);
            black_box(&atomic).fetch_add(3, Relaxed)
        })
    }
    /// Each call gets a different ticket, so a lost update shows as one that is already used.
    fn static_tickets(a: u32) {
        static NEXT: AtomicUsize = AtomicUsize::new(0);
        static USED: [AtomicU8; 1024] = [const { AtomicU8::new(0) }; 1024];
        let ticket = NEXT.fetch_add(1, SeqCst);
        fence(SeqCst);
        a ^ u32::from(USED[ticket].fetch_add(1, SeqCst))
    }
}
