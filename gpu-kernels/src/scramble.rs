use warpsmith_device::{Disjoint, kernel};

/// `value` after some rounds of mixing, each of which needs the one before.
pub fn scrambled(value: u32, rounds: u32) -> u32 {
    (0..rounds).fold(value, |x, round| (x ^ x >> 15).wrapping_mul(0x9E37_79B9).wrapping_add(round))
}

/// Scrambles each value in place. `rounds` sets how long that takes, compared with copying them.
#[kernel]
pub fn scramble(rounds: u32, values: Disjoint<u32>) {
    for (_, value) in values {
        *value = scrambled(*value, rounds);
    }
}
