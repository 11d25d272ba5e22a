//! Views of any rank, planes, wide loads, tiles in fragments, and shared arrays of rows.

use warpsmith_device::atomic::Ordering::Relaxed;
use warpsmith_device::mma::Fragments;
use warpsmith_device::*;

/// A number that tells each index from all others.
pub fn code(index: &[usize]) -> u64 {
    index.iter().fold(1, |code, &place| code * 16 + place as u64)
}

#[kernel(instances(<1>, <4>, <9>))]
pub fn any_rank<const D: usize>(input: View<u64, D>, out: DisjointView<u64, D>) {
    for (index, out) in out {
        *out += input[index] + code(&index);
    }
}

#[kernel]
pub fn planes(line: DisjointPlanes<u64, 2>, image: DisjointPlanes<u64, 3, 2>) {
    for (i, [x, y]) in line {
        (*x, *y) = (*y + i as u64, *x);
    }
    for (index, [red, green, blue]) in image {
        (*red, *green, *blue) = (*green, *blue, *red + code(&index));
    }
}

#[kernel(instances(<f32, 4>, <u8, 8>, <u16, 3>))]
pub fn neighbours<T: Pod, const N: usize>(input: Matrix<T>, out: DisjointView<[T; N], 2>) {
    for (index, out) in out {
        *out = input.load(index);
    }
}

/// Writes each element's own place, in three ways.
#[kernel(block = 64)]
pub fn fragments(out: DisjointTiles<[usize; 2], 16, 16, Fragments>, way: u32) {
    let lane = warp::lane() as usize;
    let place = |k: usize| [k / 2 % 2 * 8 + lane / 4, k / 4 * 8 + lane % 4 * 2 + k % 2];
    for ([top, left], mut tile) in out {
        let value = |[row, column]: [usize; 2]| [top + row, left + column];
        match way {
            0 => (0..2).for_each(|half| {
                tile.store([0, 8 * half], [0, 1, 2, 3].map(|k| value(place(4 * half + k))))
            }),
            1 => tile.into_iter().for_each(|(index, out)| *out = value(index)),
            _ => (0..8).map(place).for_each(|index| {
                tile.element(index).into_iter().for_each(|out| *out = value(index))
            }),
        }
    }
}

#[kernel(block = 32)]
pub fn foreign_element(
    out: DisjointTiles<u32, 8, 8, Warp>,
    row: DisjointRows<u32, Warp>,
    in_tile: bool,
) {
    let lane = warp::lane() as usize;
    for (_, mut tile) in out {
        let index = if lane == 5 && in_tile { [1, 2] } else { [lane / 8, lane % 8] };
        *tile.element(index).unwrap_or(&mut 0) = 1;
    }
    for (_, mut row) in row {
        *row.element(if lane == 5 { 70 } else { lane }).unwrap_or(&mut 0) = 1;
    }
}

/// Counts the values by their two lowest digits, and gives the counts transposed.
#[kernel(block = 64)]
pub fn shared_rows(
    values: &[u32],
    mut counts: Shared<[[u32; 4]; 3]>,
    mut turned: Shared<[[[u32; 1]; 3]; 4]>,
    out: Slot<[[[u32; 1]; 3]; 4]>,
) {
    let atomics = counts.atomics();
    for i in block::stride(values.len()) {
        atomics[values[i] as usize / 4 % 3][values[i] as usize % 4].fetch_add(1, Relaxed);
    }
    let (counts, turned_cells) = (counts.cells(), turned.cells());
    for i in block::stride(12) {
        turned_cells[i % 4][i / 4][0].set(counts[i / 4][i % 4].replace(0));
    }
    out.set(*turned.read());
}
