//! A sorting network in shared memory.

use warpsmith_device::*;

/// Sorts each row, whose length is a power of two up to 512, with a block for each.
#[kernel(block = 256)]
pub fn bitonic_sort(keys: &[u32], sorted: DisjointRows<u32, Block>, mut tile: Shared<[u32; 512]>) {
    let [_, len] = sorted.shape();
    for (row, sorted) in sorted {
        let tile = tile.cells();
        for i in block::stride(len) {
            tile[i].set(keys[row * len + i]);
        }
        block::sync();
        let mut size = 2;
        while size <= len {
            let mut gap = size / 2;
            while gap > 0 {
                for pair in block::stride(len / 2) {
                    let low = 2 * pair - (pair & (gap - 1));
                    let (a, b) = (tile[low].get(), tile[low + gap].get());
                    if (a > b) == (low & size == 0) {
                        tile[low].set(b);
                        tile[low + gap].set(a);
                    }
                }
                block::sync();
                gap /= 2;
            }
            size *= 2;
        }
        for (i, key) in sorted {
            *key = tile[i].get();
        }
    }
}
