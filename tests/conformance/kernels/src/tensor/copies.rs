//! `cp.async` and TMA.

use warpsmith_device::tensor::{self, TensorMap, TensorMapMut, Tile};
use warpsmith_device::{Disjoint, Mbarrier, Pod, RawShared, Shared, block, copy, kernel, thread};

/// Thread `t` copies the first `t` bytes of its value, modulo one more than their number.
#[kernel(arch = "sm_80", block = 32, instances(<4>, <8>, <16>))]
pub fn prefixes<const N: usize>(
    from: &[[u8; N]],
    out: Disjoint<[u8; N]>,
    mut shared: Shared<[[u8; N]; 32]>,
) {
    shared.write().set([0xff; N]);
    let rank = thread::rank() as usize;
    assert!(from.as_ptr().addr().is_multiple_of(N));
    // SAFETY: both ends are aligned, and the element is this thread's.
    unsafe { copy::start(shared.raw().add(rank), &from[rank], (rank % (N + 1)) as u32) };
    copy::commit();
    copy::commit();
    copy::wait::<1>();
    let shared = shared.read();
    for (index, out) in out {
        *out = shared[index ^ 31];
    }
}

/// A tile, and the barrier of its load.
#[repr(C)]
pub struct Landing<T, const R: usize, const C: usize> {
    /// The tile.
    pub tile: Tile<T, R, C>,
    /// The barrier.
    pub loaded: Mbarrier,
}

/// Loads the tile at `places[0]`, lists its elements, and stores it at `places[1]`.
///
/// # Safety
/// There is one block and one landing, and the places suit TMA.
#[kernel(
    arch = "sm_90",
    block = 64,
    instances(<u8, 16, 32>, <u16, 11, 32>, <u32, 20, 32>, <u64, 5, 6>, <u16, 3, 128>)
)]
pub unsafe fn move_tile<T: Pod, const R: usize, const C: usize>(
    from: TensorMap<T, R, C>,
    to: TensorMapMut<T, R, C>,
    places: [[i32; 2]; 2],
    list: Disjoint<T>,
    memory: RawShared<Landing<T, R, C>>,
) {
    // SAFETY: the caller's promise. One thread copies, and all wait before they read.
    unsafe {
        let Landing { tile, loaded } = &*memory.as_ptr().cast::<Landing<T, R, C>>();
        if thread::rank() == 0 {
            from.prefetch();
            loaded.init(64);
        }
        block::sync();
        if thread::rank() == 0 {
            loaded.arrive_expecting(Tile::<T, R, C>::BYTES);
            from.load(tile, places[0], loaded);
        } else {
            loaded.arrive();
        }
        loaded.wait(0);
        for (index, element) in list {
            *element = tile.at([(index / C % R) as u32, (index % C) as u32]).read();
        }
        if thread::rank() == 0 {
            to.store(tile, places[1]);
            tensor::commit();
            tensor::wait::<0>();
        }
    }
}
