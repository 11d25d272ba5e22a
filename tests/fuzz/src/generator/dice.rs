//! The random choices and fresh names that the generators of kernels share.

use fastrand::Rng;

pub(crate) struct Dice {
    pub(crate) rng: Rng,
    names: u32,
}

impl Dice {
    pub(crate) fn new(seed: u64) -> Self {
        Self { rng: Rng::with_seed(seed), names: 0 }
    }

    pub(crate) fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    pub(crate) fn one_in(&mut self, n: u8) -> bool {
        self.rng.u8(..n) == 0
    }

    pub(crate) fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }
}
