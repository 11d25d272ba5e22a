//! Monte Carlo pricing of an option on an average.

use warpsmith_device::*;

struct Xorshift(u32);

impl Xorshift {
    /// A number above 0 and up to 1.
    fn uniform(&mut self) -> f32 {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 17;
        self.0 ^= self.0 << 5;
        ((self.0 >> 8) + 1) as f32 / 16_777_216.0
    }

    fn normal(&mut self) -> f32 {
        (-2.0 * self.uniform().ln()).sqrt() * (core::f32::consts::TAU * self.uniform()).cos()
    }
}

/// The payoff of a call on one path for each seed. The price starts at 1.
#[kernel(fma)]
pub fn asian_option(
    steps: u32,
    drift: f32,
    volatility: f32,
    strike: f32,
    seeds: &[u32],
    payoffs: Disjoint<f32>,
) {
    for (path, payoff) in payoffs {
        let mut random = Xorshift(seeds[path]);
        let (mut price, mut total) = (1.0, 0.0);
        for _ in 1..=steps {
            price *= (drift + volatility * random.normal()).exp();
            total += price;
        }
        *payoff = (total / steps as f32 - strike).max(0.0);
    }
}
