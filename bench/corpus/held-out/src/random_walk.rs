//! Monte Carlo walks on a lattice, which end at different times.

use warpsmith_device::*;

/// A linear congruential generator.
struct Lcg(u64);

impl Lcg {
    fn next(&mut self) -> u32 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.0 >> 32) as u32
    }
}

/// The mean number of steps in which `walks` walkers leave a disc, for each seed.
#[kernel(fma)]
pub fn random_walk(walks: u32, radius: i32, seeds: &[u32], means: Disjoint<f32>) {
    for (i, mean) in means {
        let mut random = Lcg(seeds[i].into());
        let mut steps = 0_u32;
        for _ in 0..walks {
            let (mut x, mut y) = (0_i32, 0_i32);
            while x * x + y * y < radius * radius {
                match random.next() >> 30 {
                    0 => x += 1,
                    1 => x -= 1,
                    2 => y += 1,
                    _ => y -= 1,
                }
                steps += 1;
            }
        }
        *mean = steps as f32 / walks as f32;
    }
}
