//! Atomics of 8 and 16 bits, which a GPU updates through the 32-bit word around them.

extern crate alloc;

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::hint::black_box;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use core::sync::atomic::{AtomicBool, AtomicU8, AtomicU16};

use warpsmith_device::*;

/// Uses each kind of operation, and returns a digest of their results.
macro_rules! exercise {
    ($atomic:expr) => {{
        let atomic = black_box($atomic);
        let results = [
            atomic.fetch_add(200, Relaxed),
            atomic.fetch_or(0, SeqCst),
            atomic.fetch_xor(0x55, Relaxed),
            atomic.fetch_and(0x7e, Relaxed),
            atomic.fetch_max(90, Relaxed),
            atomic.swap(7, SeqCst),
            atomic.compare_exchange(6, 8, SeqCst, SeqCst).unwrap_or_else(|seen| seen),
            atomic.compare_exchange(7, 9, SeqCst, Relaxed).unwrap_or(0),
            atomic.load(Relaxed),
        ];
        results.into_iter().fold(0_u32, |sum, it| sum.wrapping_mul(31).wrapping_add(it.into()))
    }};
}

pub fn exercise(atomic: &AtomicU8) -> u32 {
    exercise!(atomic)
}

#[repr(C)]
struct Padded(AtomicU8, u32);

#[repr(align(64))]
struct Aligned(AtomicU8);

pub fn on_the_heap(seed: u8) -> [u32; 7] {
    let mut grown = Vec::with_capacity(1);
    grown.push(AtomicU8::new(seed));
    grown.reserve_exact(5);
    grown.push(AtomicU8::new(1));
    let with_spare_room = exercise(&grown[1]);
    grown.shrink_to_fit();
    let zeroed = Box::<[u8]>::new_zeroed_slice(5);
    #[allow(unsafe_code)]
    // SAFETY: zero is a valid `AtomicU8`, which has the layout of a `u8`.
    let zeroed = unsafe { Box::from_raw(Box::into_raw(zeroed) as *mut [AtomicU8]) };
    [
        black_box(&Box::new(AtomicBool::new(seed > 9))).swap(true, Relaxed).into(),
        exercise!(Box::new(AtomicU16::new(seed.into()))),
        exercise(&Box::new(Padded(seed.into(), 0)).0),
        exercise(&Box::new(Aligned(seed.into())).0),
        with_spare_room,
        exercise(&grown[0]),
        exercise(&zeroed[4]),
    ]
}

#[kernel]
pub fn heap(out: Disjoint<[u32; 7]>) {
    for (i, out) in out {
        *out = on_the_heap(i as u8);
    }
}

/// Each thread has one byte. The even ones use theirs as an atomic, and the odd ones plainly.
pub fn use_byte(index: usize, byte: &mut u8) -> u32 {
    *byte = index as u8;
    if index % 2 == 1 {
        return (*black_box(byte)).into();
    }
    #[allow(unsafe_code)]
    // SAFETY: the borrow is exclusive, and outlasts the atomic.
    exercise(unsafe { AtomicU8::from_ptr(byte) })
}

#[kernel]
pub fn in_a_buffer(bytes: Disjoint<u8>, out: Disjoint<u32>) {
    for ((i, byte), (_, out)) in bytes.into_iter().zip(out) {
        *out = use_byte(i, byte);
    }
}

/// The block has a thread for each byte.
#[kernel]
#[allow(unsafe_code, clippy::missing_safety_doc)]
pub unsafe fn in_shared_memory(bytes: RawShared<u8>, out: Disjoint<u32>) {
    for (i, out) in out {
        // SAFETY: the byte exists, and only this thread uses it.
        *out = use_byte(i, unsafe {
            let byte = bytes.as_ptr().cast::<u8>().add(i);
            byte.write(0);
            &mut *byte
        });
    }
}

#[cfg(not(feature = "same-crate"))]
#[repr(C)]
struct Counter {
    step: u8,
    count: AtomicU8,
    limit: u8,
}

#[cfg(not(feature = "same-crate"))]
static COUNTER: Counter = Counter { step: 1, count: AtomicU8::new(0), limit: 200 };

/// All threads update one byte, and plainly read those on each side of it.
#[cfg(not(feature = "same-crate"))]
#[kernel]
pub fn in_a_static(tickets: Disjoint<u8>) {
    for (_, ticket) in tickets {
        let counter = black_box(&COUNTER);
        *ticket = counter.count.fetch_add(counter.step, Relaxed).min(counter.limit);
    }
}

#[cfg(not(feature = "same-crate"))]
#[repr(C, align(4))]
struct Lock {
    busy: AtomicBool,
    is_held: AtomicBool,
}

#[cfg(not(feature = "same-crate"))]
static LOCK: Lock = Lock { busy: AtomicBool::new(false), is_held: AtomicBool::new(false) };

/// The lock is taken through its word and released through its byte, beside another atomic.
#[cfg(not(feature = "same-crate"))]
#[kernel]
pub fn locked(count: &Cell<u32>) {
    while LOCK.is_held.swap(true, Acquire) {}
    count.set(count.get() + 1);
    LOCK.is_held.store(false, Release);
    LOCK.busy.store(true, Relaxed);
}

/// A real race: the second thread plainly writes the byte that the first updates.
#[kernel]
#[allow(unsafe_code, clippy::missing_safety_doc)]
pub unsafe fn racing(bytes: *mut u8) {
    // SAFETY: only the emulator runs this, to report it.
    unsafe {
        match thread::global_rank() {
            0 => _ = AtomicU8::from_ptr(bytes.add(1)).fetch_add(1, Relaxed),
            _ => bytes.add(1).write(5),
        }
    }
}

/// Clears the word that holds the last byte of a heap block.
#[kernel]
#[allow(unsafe_code, clippy::missing_safety_doc)]
pub unsafe fn last_word_of_a_block(len: usize, out: Slot<u8>) {
    let mut bytes = black_box(alloc::vec![1_u8; len]);
    // SAFETY: the allocator gives aligned, whole words.
    unsafe { bytes.as_mut_ptr().cast::<u32>().add((len - 1) / 4).write_volatile(0) };
    out.set(black_box(&bytes)[len - 1]);
}
