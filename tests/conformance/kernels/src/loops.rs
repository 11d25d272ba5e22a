//! Loops whose bounds checks the compiler moves. Each writes as it goes, so that a test can see that
//! a panic comes from the same trip as on the host.
#![allow(clippy::needless_range_loop, clippy::explicit_counter_loop)]

use warpsmith_device::*;

pub type Case = fn(&[u32], [usize; 3], &mut u32);

macro_rules! cases {
    (|$data:ident, $a:ident, $b:ident, $n:ident, $see:ident| $($name:ident $body:block)*) => {
        $(
            #[allow(unused_variables)]
            pub fn $name($data: &[u32], [$a, $b, $n]: [usize; 3], trace: &mut u32) {
                let mut $see = |value: u32| *trace = trace.wrapping_mul(31).wrapping_add(value);
                $body
            }
        )*

        pub const CASES: &[Case] = &[$($name),*];

        #[kernel(block = 1)]
        pub fn run(case: usize, data: &[u32], numbers: [usize; 3], mut trace: Slot<u32>) {
            let Some(trace) = trace.get_mut() else { return };
            let mut cases = 0..;
            $(if cases.next() == Some(case) { $name(data, numbers, trace) })*
        }
    };
}

cases! { |data, a, b, n, see|
    row { for k in 0..n { see(data[a.wrapping_mul(b).wrapping_add(k)]) } }
    column { for k in 0..n { see(data[k.wrapping_mul(a).wrapping_add(b)]) } }
    neighbours { for k in a..n { see(data[k.wrapping_sub(1)] ^ data[k + 1]) } }
    mirrored { for k in 0..n { see(data[a.wrapping_sub(k)]) } }
    backwards { for k in (a..n).rev() { see(data[k.wrapping_add(b)]) } }
    stepped { for k in (a..n).step_by(b.max(1)) { see(data[k]) } }
    running { let mut at = a; for _ in 0..n { see(data[at]); at = at.wrapping_add(b) } }
    narrow { for k in 0..n as u32 { see(data[k.wrapping_mul(a as u32).wrapping_add(b as u32) as usize]) } }
    bytes { for k in 0..n { see(data[usize::from((k as u8).wrapping_add(a as u8))]) } }
    signed { for k in a as i32..n as i32 { see(data[k.wrapping_add(b as i32) as usize]) } }
    shifted { for k in 0..n { see(data[(k.wrapping_add(a) >> 1) / 3 * 2 + (k & 3) + k % 3]) } }
    nested { for i in 0..a.min(9) { for j in i..n { see(data[i.wrapping_mul(b).wrapping_add(j)]) } } }
    enumerated { for (k, x) in data[..n.min(data.len())].iter().enumerate() { see(x ^ data[k.wrapping_add(a)]) } }
    until_equal { let mut k = a; while k != n { see(data[k]); k = k.wrapping_add(1) } }
    with_break { for k in 0..n { if k == a { break; } see(data[k.wrapping_add(b)]) } }
    sliced { for k in 0..n { see(data[k..k.wrapping_add(a)].len() as u32) } }
    unrolled { unroll!(3, for k in 0..n { unroll!(for j in 0..2 { see(data[k.wrapping_mul(a).wrapping_add(j)]) }) }) }
}
