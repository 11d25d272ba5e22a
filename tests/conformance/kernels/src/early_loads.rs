//! Kernels in which the compiler may start a load before the checks that come first in the source.

use warpsmith_device::*;

macro_rules! cases {
    (|$table:ident, $links:ident, $i:ident, $n:ident| $($name:ident: $link:ty $body:block)*) => {$(
        pub mod $name {
            use super::*;

            #[inline(always)]
            #[allow(unused_variables)]
            pub fn native($table: &[u32], $links: &[$link], $i: usize, $n: u32) -> u32 $body

            #[kernel]
            pub fn run(table: &[u32], links: &[$link], n: u32, out: Disjoint<u32>) {
                for (i, out) in out {
                    *out = native(table, links, i, n);
                }
            }
        }
    )*};
}

cases! { |table, links, i, n|
    checked_dividend: u32 {
        let (first, second) = (links[i], links[i + 1]);
        table[first as usize] ^ table[second as usize] ^ table[(first % n) as usize]
    }
    checked_divisor: u32 {
        if links[i] == 0 {
            return 7;
        }
        let pair = links[links[i + 1] as usize] ^ links[links[i + 2] as usize];
        pair ^ table[i % (table.len() / n as usize)]
    }
    checked_float: u32 {
        let (first, second) = (table[links[i + 1] as usize], f32::from_bits(links[i]));
        assert!(second < (table.len() - n as usize) as f32, "too far");
        first ^ table[second as usize] ^ table[links[i + 2] as usize]
    }
    long_indices: usize { (0..n as usize).fold(0, |all, k| all ^ table[links[i + k]]) }
}

/// Passes each thread's value round the block once for each row of `rows`, and mixes that row in.
#[kernel(block = 64)]
pub fn across_barriers(
    count: usize,
    rows: &[u32],
    out: Disjoint<u32>,
    mut ring: Shared<[u32; 64]>,
) {
    let (rank, mut value) = (thread::rank() as usize, 0_u32);
    for row in 0..count {
        ring.write().set(value);
        value = ring.read()[(rank + 1) % 64];
        if rank < 50 {
            value = value.rotate_left(1) ^ rows[row * 50 + rank];
        }
    }
    out.into_iter().for_each(|(_, out)| *out = value);
}
