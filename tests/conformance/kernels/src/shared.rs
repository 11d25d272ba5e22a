use warpsmith_device::atomic::Ordering::Relaxed;
use warpsmith_device::*;

/// Adds up what the arrays start with, then dirties them for the next block.
#[kernel]
pub fn initial(total: &Atomic<u32>, mut fixed: Shared<[u32; 100]>, mut sized: Shared<[u8]>) {
    total.fetch_add(fixed.read().iter().sum(), Relaxed);
    total.fetch_add(sized.read().iter().map(|&byte| u32::from(byte)).sum(), Relaxed);
    fixed.write().into_iter().for_each(|(_, word)| *word = 7);
    sized.write().into_iter().for_each(|(_, byte)| *byte = 7);
    assert_eq!((fixed.read()[99], sized.read()[0]), (7, 7));
}

/// Reverses `input` through `words`, while `bytes`, which comes before it, must stay as written.
#[kernel]
pub fn reverse(
    input: &[u64],
    out: Disjoint<u64>,
    mut bytes: Shared<[u8]>,
    mut words: Shared<[u64]>,
) {
    bytes.write().into_iter().for_each(|(_, byte)| *byte = 1);
    words.write().into_iter().for_each(|(i, word)| *word = input[i]);
    let (bytes, words) = (bytes.read(), words.read());
    for (i, out) in out {
        *out = words[words.len() - 1 - i] * u64::from(bytes[i % bytes.len()]);
    }
}

/// Each write is read by a neighbour before it is overwritten, which `noalias` would not see.
#[inline(never)]
fn pass_along(ring: &mut Shared<[u32; 64]>, value: u32) -> u32 {
    ring.write().set(value);
    let received = ring.read()[(thread::rank() as usize + 1) % 64];
    ring.write().set(0);
    received
}

#[kernel(block = 64)]
pub fn rotate(turns: u32, out: Disjoint<u32>, mut ring: Shared<[u32; 64]>) {
    let value = (0..turns).fold(thread::rank(), |value, _| pass_along(&mut ring, value));
    out.into_iter().for_each(|(_, out)| *out = value);
}

/// The same condition on both sides of a barrier, which must not be copied into its arms.
#[kernel(block = 64)]
pub fn guarded(input: &[u32], out: Disjoint<u32>, mut tile: Shared<[u32; 64]>) {
    let (i, n) = (thread::rank() as usize, input.len());
    let tile = tile.cells();
    if i < n {
        tile[i].set(input[i]);
    }
    block::sync();
    if i < n {
        out.into_iter().for_each(|(_, out)| *out = tile[n - 1 - i].get());
    }
}

#[kernel]
pub fn histogram(input: &[u8], counts: &[Atomic<u32>], mut local: Shared<[u32; 16]>) {
    let bins = local.atomics();
    for i in grid::stride(input.len()) {
        bins[usize::from(input[i] % 16)].fetch_add(1, Relaxed);
    }
    for (bin, count) in local.write() {
        counts[bin].fetch_add(*count, Relaxed);
    }
}

#[kernel(block = (8, 4))]
pub fn transpose(
    input: Matrix<u32>,
    out: DisjointTiles<u32, 8, 8>,
    mut tile: Shared<[[u32; 9]; 8]>,
) {
    for ([top, left], out) in out {
        for ([r, c], element) in tile.write_2d() {
            *element = input.get([left + r, top + c]).copied().unwrap_or(0);
        }
        let tile = tile.read();
        out.into_iter().for_each(|([r, c], out)| *out = tile[c][r]);
    }
}

/// An `Option` of a reference to the very start of shared memory.
#[kernel(block = 32)]
pub fn first_element(picks: &[u32], out: Disjoint<u32>, mut tile: Shared<[u32; 32]>) {
    tile.write().set(thread::rank() + 10);
    let tile = tile.read();
    let mut found = None;
    for &pick in picks {
        found = tile.get(pick as usize).or(found);
    }
    out.into_iter().for_each(|(_, out)| *out = found.copied().unwrap_or(99));
}
