//! Blocks that work together.

use warpsmith_device::tensor::{TensorMap, Tile};
use warpsmith_device::{Disjoint, RawShared, Shared, block, cluster, kernel, thread};

use super::copies::Landing;

/// Each block learns the rank in the grid of the next block of its cluster.
#[kernel(arch = "sm_90", block = 1, cluster = (2, 2))]
pub fn neighbours(out: Disjoint<[u32; 3]>, mut shared: Shared<[u32; 1]>) {
    shared.write().set(block::rank() as u32);
    let (mine, rank, size) = (shared.raw(), cluster::rank(), cluster::size());
    cluster::sync();
    // SAFETY: that block has written the word, and stays until the next barrier.
    let next = unsafe { cluster::map(mine, (rank + 1) % size).read() };
    cluster::sync();
    for (_, out) in out {
        *out = [rank, size, next];
    }
}

/// Each block gives the address of its array. A barrier may depend on the array's length.
#[kernel(arch = "sm_90", block = 1, cluster = 4)]
pub fn addresses(out: Disjoint<usize>, mut shared: Shared<[u32; 3]>) {
    let array = shared.read();
    array.iter().for_each(|_| cluster::sync());
    out.into_iter().for_each(|(_, out)| *out = array.as_ptr().addr());
}

/// The last block of a cluster loads a tile for both, and each lists it.
///
/// # Safety
/// There is one landing.
#[kernel(arch = "sm_90a", block = 32, cluster = 2)]
pub unsafe fn share_tile(
    from: TensorMap<u32, 4, 8>,
    list: Disjoint<u32>,
    memory: RawShared<Landing<u32, 4, 8>>,
) {
    // SAFETY: the caller's promise. Each barrier gets one arrival from each block, and the bytes.
    unsafe {
        let Landing { tile, loaded } = &*memory.as_ptr().cast::<Landing<u32, 4, 8>>();
        let (leads, rank) = (thread::rank() == 0, cluster::rank());
        if leads {
            loaded.init(2);
        }
        cluster::sync();
        if leads {
            loaded.arrive_expecting(Tile::<u32, 4, 8>::BYTES);
            loaded.arrive_in(rank ^ 1);
            if rank == 1 {
                from.multicast(tile, [block::index().x as i32 / 2 * 4, 0], loaded, 0b11);
            }
        }
        loaded.wait(0);
        for (index, element) in list {
            *element = tile.at([index as u32 / 8 % 4, index as u32 % 8]).read();
        }
        cluster::sync();
    }
}
